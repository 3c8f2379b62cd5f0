//! Circuits: flat lists of library gates, measurements, resets and whatever else a file holds.
//!
//! Readers write out gate definitions and broadcasts and drop barriers and delays, so two files that say the
//! same thing in the same order give equal circuits.

mod angle;
mod gates;
pub mod matrix;
mod readout;
mod rotation;
mod tidy;

use std::fmt::{self, Write};
use std::sync::Arc;

pub use angle::Angle;
pub use gates::{Angles, Gate, Record};
pub use readout::{Readout, Split};
pub use rotation::PauliRotation;
pub(crate) use tidy::{Tidy, tidied, tidy};

use crate::error::{Code, Error, Result, counted};
use crate::limits;
use gates::Inverse;
use matrix::Matrix;

/// A qubit's position among all declared qubits.
pub type Qubit = u16;
/// A classical bit's position among all declared bits.
pub type Bit = u32;
/// The operands of a gate. Those that it does not take are zero.
pub type Operands = [Qubit; Gate::MOST_QUBITS];

/// A library gate on given qubits.
#[derive(Clone, Copy, Debug)]
pub struct GateOp {
    /// Which gate.
    pub gate: Gate,
    /// Whether this is the gate's inverse. Readers never set it.
    pub adjoint: bool,
    /// Its operands, controls first.
    pub operands: Operands,
    /// Its angles.
    pub angles: Angles,
}

/// Without branches, since finding an edit compares whole circuits that are nearly all equal.
impl PartialEq for GateOp {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let angles = self.angles.iter().zip(&other.angles).fold(true, |same, (a, b)| same & (a == b));
        angles
            & (self.gate == other.gate)
            & (self.adjoint == other.adjoint)
            & (self.operands == other.operands)
    }
}

impl GateOp {
    /// The gate on `qubits`, which must be as many as it takes, as must `angles`.
    pub fn new(gate: Gate, qubits: &[Qubit], angles: &[f64]) -> Self {
        let mut op = Self { gate, adjoint: false, operands: Operands::default(), angles: Angles::default() };
        op.operands.iter_mut().zip(qubits).for_each(|(slot, qubit)| *slot = *qubit);
        // Adding zero turns −0 into 0, so that equal gates print and hash alike.
        op.angles.iter_mut().zip(angles).for_each(|(slot, angle)| *slot = angle + 0.0);
        op
    }

    /// The qubits that it acts on, controls first.
    #[inline]
    pub fn qubits(&self) -> &[Qubit] {
        &self.operands[..self.gate.record().qubits]
    }

    /// The gate that undoes it.
    pub fn inverse(&self) -> Self {
        Self { adjoint: !self.adjoint, ..*self }
    }

    /// The same gate on other qubits.
    #[inline]
    pub fn renamed(&self, mut name: impl FnMut(Qubit) -> Qubit) -> Self {
        let mut op = *self;
        op.operands[..self.gate.record().qubits].iter_mut().for_each(|qubit| *qubit = name(*qubit));
        op
    }

    /// Whether it is written as the inverse of `other`.
    #[inline]
    pub fn undoes(&self, other: &Self) -> bool {
        if self.operands != other.operands {
            return false;
        }
        if self.adjoint != other.adjoint {
            return (self.gate, self.angles) == (other.gate, other.angles);
        }
        let [theta, phi, lambda, gamma] = other.angles.map(|angle| -angle);
        match other.gate.record().inverse {
            Inverse::Negated => (self.gate, self.angles) == (other.gate, [theta, phi, lambda, gamma]),
            Inverse::Euler => (self.gate, self.angles) == (other.gate, [theta, lambda, phi, gamma]),
            Inverse::Gate(gate) => self.gate == gate,
            Inverse::NotInLibrary => false,
        }
    }

    /// What it does to the qubits after its controls, where those are all |1⟩.
    pub fn target_matrix(&self) -> Matrix {
        let matrix = (self.gate.record().matrix)(&self.angles);
        if self.adjoint { matrix.adjoint() } else { matrix }
    }

    /// Its matrix on all its operands; bit k of an index is operand k.
    pub fn full_matrix(&self) -> Matrix {
        let (target, controls) = (self.target_matrix(), self.gate.record().controls);
        let mut full = Matrix::identity(target.rows() << controls);
        let lift = |index: usize| (index << controls) | ((1 << controls) - 1);
        for row in 0..target.rows() {
            (0..target.rows()).for_each(|column| full[(lift(row), lift(column))] = target[(row, column)]);
        }
        full
    }

    /// Its name and angles, as in `rz(0.25)`.
    pub fn head(&self) -> String {
        let record = self.gate.record();
        let head = with_angles(record.name, &self.angles[..record.angles]);
        if self.adjoint { format!("inv @ {head}") } else { head }
    }
}

/// `name(angle,…)`, with the shortest digits that read back as the same angles.
pub(crate) fn with_angles(name: &str, angles: &[f64]) -> String {
    let mut text = String::with_capacity(name.len() + 24 * angles.len());
    text.push_str(name);
    for (k, angle) in angles.iter().enumerate() {
        _ = write!(text, "{}{}", if k == 0 { '(' } else { ',' }, angle + 0.0);
    }
    text.extend((!angles.is_empty()).then_some(')'));
    text
}

/// A test on classical bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The bits, in rising order, with the value that each must have.
    pub bits: Vec<(Bit, bool)>,
    /// Whether the test passes when they do *not* all have those values.
    pub negated: bool,
}

/// An operation whose effect is not known. Two with the same label are taken to be the same operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opaque {
    /// Its name and parameters.
    pub label: String,
    /// The qubits that it may act on.
    pub qubits: Vec<Qubit>,
    /// The bits that it may read or write.
    pub bits: Vec<Bit>,
}

/// One step of a circuit.
#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub enum Op {
    /// A library gate.
    Gate(GateOp),
    /// A measurement of a qubit into a bit.
    Measure(Qubit, Bit),
    /// A reset to |0⟩.
    Reset(Qubit),
    /// An operation that runs only if a condition holds.
    If(Arc<Condition>, Arc<Op>),
    /// An opaque gate, a gate with an unbound parameter, or control flow that was not unrolled.
    Opaque(Arc<Opaque>),
}

impl Op {
    /// The qubits that it acts on.
    #[inline]
    pub fn qubits(&self) -> &[Qubit] {
        match self {
            Self::Gate(gate) => gate.qubits(),
            Self::Measure(qubit, _) | Self::Reset(qubit) => std::slice::from_ref(qubit),
            Self::If(_, op) => op.qubits(),
            Self::Opaque(opaque) => &opaque.qubits,
        }
    }

    /// The classical bits that it reads or writes.
    pub fn bits(&self) -> Vec<Bit> {
        match self {
            Self::Gate(_) | Self::Reset(_) => Vec::new(),
            Self::Measure(_, bit) => vec![*bit],
            Self::If(condition, op) => condition.bits.iter().map(|(bit, _)| *bit).chain(op.bits()).collect(),
            Self::Opaque(opaque) => opaque.bits.clone(),
        }
    }

    /// The same as `==`, with the common case inlined for loops over whole circuits.
    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        if let (Self::Gate(a), Self::Gate(b)) = (self, other) { a == b } else { self == other }
    }

    /// Appends a copy to `ops`. A gate is copied in one piece, which is three times as quick as `clone`.
    #[inline(always)]
    pub(crate) fn copy_to(&self, ops: &mut Vec<Self>) {
        if let Self::Gate(gate) = self { ops.push(Self::Gate(*gate)) } else { ops.push(self.clone()) }
    }

    /// The gate, if it is one and has no condition.
    #[inline]
    pub fn as_gate(&self) -> Option<&GateOp> {
        if let Self::Gate(gate) = self { Some(gate) } else { None }
    }

    /// The same operation on other qubits.
    pub fn renamed(&self, name: &impl Fn(Qubit) -> Qubit) -> Self {
        let mut op = self.clone();
        op.rename(name);
        op
    }

    /// Moves it to other qubits.
    #[inline]
    pub fn rename(&mut self, name: &impl Fn(Qubit) -> Qubit) {
        let qubits = match self {
            Self::Gate(gate) => &mut gate.operands[..gate.gate.record().qubits],
            Self::Measure(qubit, _) | Self::Reset(qubit) => std::slice::from_mut(qubit),
            Self::If(_, op) => return Arc::make_mut(op).rename(name),
            Self::Opaque(opaque) => &mut Arc::make_mut(opaque).qubits,
        };
        qubits.iter_mut().for_each(|qubit| *qubit = name(*qubit));
    }

    /// Everything about it but its qubits. Different operations have different labels.
    pub fn label(&self) -> String {
        match self {
            Self::Gate(gate) => gate.head(),
            Self::Measure(_, bit) => format!("c[{bit}] = measure"),
            Self::Reset(_) => "reset".to_owned(),
            Self::If(condition, op) => {
                let test = |(bit, value): &(Bit, bool)| format!("{}c[{bit}]", if *value { "" } else { "!" });
                let tests: Vec<_> = condition.bits.iter().map(test).collect();
                let word = if condition.negated { "unless" } else { "if" };
                format!("{word} ({}) {}", tests.join(" && "), op.label())
            }
            Self::Opaque(opaque) => {
                let bits: String = opaque.bits.iter().map(|bit| format!(" c[{bit}]")).collect();
                format!("opaque \"{}\"{bits}", opaque.label.replace('\\', "\\\\").replace('"', "\\\""))
            }
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.label())?;
        let separators = std::iter::once("").chain(std::iter::repeat(","));
        separators.zip(self.qubits()).try_for_each(|(separator, qubit)| write!(f, "{separator}q[{qubit}]"))
    }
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
                } else if op.bits().iter().any(|bit| *bit as usize >= bits) {
                    format!("is outside the circuit's {}", counted(bits, "bit"))
                } else {
                    continue;
                };
            return Err(Error::new(Code::Invalid, format!("{op} {fault}")));
        }
        Ok(Self { qubits, bits, ops })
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
    ops.into_iter().map(|op| op.as_gate().copied()).collect()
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
            let gate = *random.choice(Gate::ALL).unwrap();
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
