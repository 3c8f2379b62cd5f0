//! Circuits: flat lists of library gates, measurements, resets and whatever else a file holds.
//!
//! Readers write out gate definitions and broadcasts and drop barriers and delays, so two files that say the
//! same thing in the same order give equal circuits.

mod angle;
pub mod classical;
pub mod flow;
mod formula;
mod gate_op;
mod gates;
pub mod matrix;
mod nested;
mod op;
mod readout;
mod rotation;
mod tidy;
mod wires;

pub use angle::Angle;
pub use formula::{Atom, Formula, Function, Meaning};
pub(crate) use gate_op::with_angles;
pub use gate_op::{GateOp, Operands};
pub use gates::{Angles, Gate, Record};
pub use nested::{Flattener, Nested};
pub use op::{Assignment, Condition, Loop, Op, Opaque, Symbolic};
pub use readout::{Readout, Split};
pub use rotation::PauliRotation;
pub(crate) use tidy::{Tidy, tidied, tidy, would_combine};
pub(crate) use wires::wires_of;
pub use wires::{Bit, FIRST_HIDDEN, Qubit};

use crate::error::{Code, Error, Result, counted};
use crate::limits;

/// The version of the canonical form that a circuit is hashed under. A released one never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Scheme {
    /// Gates with known angles, measurements, resets, opaque gates, and conditions that compare bits with a constant.
    #[default]
    C1,
    /// A circuit that was written with a parameter or with any other control flow, even if none of that is left.
    C2,
}

/// A circuit whose qubits start in one register and whose bits start in another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Circuit {
    /// How many qubits it declares.
    pub qubits: usize,
    /// How many classical bits it declares.
    pub bits: usize,
    /// Its operations, first one first.
    pub ops: Vec<Op>,
    /// The scheme that it is hashed under.
    pub scheme: Scheme,
}

impl Circuit {
    /// A circuit built elsewhere than in the parser, held to the same rules and limits.
    pub fn checked(qubits: usize, bits: usize, ops: Vec<Op>) -> Result<Self> {
        limits::QUBITS.check(qubits)?;
        limits::BITS.check(bits)?;
        limits::OPERATIONS.check(ops.len())?;
        for op in &ops {
            let inner = if let Op::If(_, inner) = op { inner } else { op };
            let fault =
                if inner.as_gate().is_some_and(|gate| gate.angles.iter().any(|angle| !angle.is_finite())) {
                    "has an angle that is not finite; give it a finite one".to_owned()
                } else if repeated(op.qubits()).is_some() {
                    "has a repeated qubit; give it distinct qubits".to_owned()
                } else if op.qubits().iter().any(|qubit| usize::from(*qubit) >= qubits) {
                    format!("is outside the circuit's {}", counted(qubits, "qubit"))
                } else if op.bits().iter().any(|bit| (bits as Bit..FIRST_HIDDEN).contains(bit)) {
                    format!("is outside the circuit's {}", counted(bits, "bit"))
                } else {
                    continue;
                };
            return Err(Error::new(Code::Invalid, format!("{op} {fault}")));
        }
        Ok(Self { qubits, bits, ops, scheme: Scheme::C1 })
    }

    /// The same for a tree of control flow, whose variables take the first `variable_bits` hidden bits.
    pub fn from_tree(
        qubits: usize,
        bits: usize,
        tree: Vec<Nested>,
        variable_bits: usize,
        scheme: Scheme,
    ) -> Result<Self> {
        let mut flattener = Flattener::default();
        flattener.hidden.several(variable_bits)?;
        let mut circuit = Self { scheme, ..Self::checked(qubits, bits, flattener.block(tree)?)? };
        if flattener.hidden.count > 0 {
            flow::renumber_hidden_bits(&mut circuit.ops);
            circuit.scheme = Scheme::C2;
        }
        Ok(circuit)
    }

    /// The number of operations on the longest path through its qubits, measurements aside.
    pub fn depth(&self) -> usize {
        let mut depths = vec![0; self.qubits];
        for op in self.ops.iter().filter(|op| !matches!(op, Op::Measure(..))) {
            let depth = 1 + op.qubits().iter().map(|qubit| depths[usize::from(*qubit)]).max().unwrap_or(0);
            op.qubits().iter().for_each(|qubit| depths[usize::from(*qubit)] = depth);
        }
        depths.into_iter().max().unwrap_or(0)
    }
}

/// The gates of a list that has nothing else.
pub(crate) fn only_gates<'a>(ops: impl IntoIterator<Item = &'a Op>) -> Option<Vec<GateOp>> {
    let mut ops = ops.into_iter();
    // Collecting into an `Option` would not know the length.
    let mut gates = Vec::with_capacity(ops.size_hint().0);
    ops.try_for_each(|op| op.as_gate().map(|gate| gates.push(*gate))).map(|()| gates)
}

/// The position of a qubit that also stands earlier in the list.
pub(crate) fn repeated(qubits: &[Qubit]) -> Option<usize> {
    if qubits.len() <= 16 {
        return (1..qubits.len()).find(|&k| qubits[..k].contains(&qubits[k]));
    }
    let mut seen = foldhash::HashSet::default();
    qubits.iter().position(|qubit| !seen.insert(qubit))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn random_gates(random: &mut fastrand::Rng, qubits: usize, count: usize) -> Vec<GateOp> {
        let gate = |_| {
            let fitting: Vec<_> = Gate::ALL.iter().filter(|gate| gate.record().qubits <= qubits).collect();
            let gate = *random.choice(fitting).unwrap();
            let mut order: Vec<_> = (0..qubits as Qubit).collect();
            random.shuffle(&mut order);
            let angles = [(); 4].map(|()| {
                if random.bool() {
                    random.f64() * 7.0
                } else {
                    f64::from(random.u8(..8)) * std::f64::consts::FRAC_PI_4
                }
            });
            GateOp::new(gate, &order[..gate.record().qubits], &angles[..gate.record().angles])
        };
        (0..count).map(gate).collect()
    }
}
