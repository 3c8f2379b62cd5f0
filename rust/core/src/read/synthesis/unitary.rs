//! Gates together with their global phase, and their inverse.

use std::f64::consts::PI;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::circuit::{Formula, Gate, Op, Opaque, Qubit, Symbolic};

/// Library gates and opaque ones, first one first, times e^{i·`phase`}.
#[derive(Clone, Debug, Default)]
pub struct Unitary {
    pub ops: Vec<Op>,
    pub phase: Formula,
}

/// The gate and the angles of an operation, if it is a library gate.
pub(super) fn parts(op: &Op) -> Option<(Gate, SmallVec<[Formula; 4]>)> {
    match op {
        Op::Gate(op) => Some((
            op.gate,
            op.angles[..op.gate.record().angles].iter().map(|angle| Formula::from(*angle)).collect(),
        )),
        Op::Symbolic(op) => Some((op.gate, op.angles.iter().cloned().collect())),
        _ => None,
    }
}

impl Unitary {
    /// Appends a library gate. Its angles are kept as they are, since a full turn more is a phase.
    pub fn push(&mut self, gate: Gate, qubits: &[Qubit], angles: &[Formula]) {
        self.ops.push(if angles.iter().all(|angle| angle.number().is_some()) {
            Op::gate(gate, qubits, angles)
        } else {
            Op::Symbolic(Arc::new(Symbolic { gate, qubits: qubits.to_vec(), angles: angles.to_vec() }))
        });
    }

    /// Appends a gate of which only the label is known.
    pub fn push_opaque(&mut self, label: String, qubits: Vec<Qubit>) {
        self.ops.push(Op::Opaque(Arc::new(Opaque { label, qubits, bits: Vec::new() })));
    }

    /// Multiplies by e^{i·`phase`}.
    pub fn turn(&mut self, phase: &Formula) {
        self.phase = self.phase.plus(phase);
    }

    pub fn append(&mut self, mut later: Self) {
        self.ops.append(&mut later.ops);
        self.turn(&later.phase);
    }

    /// Drops the global phase, and with it the wrapping of angles in the operations from `start` on.
    pub fn forget_phase(&mut self, start: usize) {
        self.phase = Formula::default();
        for op in &mut self.ops[start..] {
            if let Op::Symbolic(gate) = op {
                *op = Op::gate(gate.gate, &gate.qubits, &gate.angles);
            }
        }
    }

    pub fn inverse(&self) -> Self {
        let mut inverse = Self { ops: Vec::with_capacity(self.ops.len()), phase: self.phase.scaled(-1.0) };
        for op in self.ops.iter().rev() {
            let Some((gate, angles)) = parts(op) else {
                inverse.push_opaque(format!("inv @ {}", op.label()), op.qubits().to_vec());
                continue;
            };
            let mut negated: SmallVec<[Formula; 4]> = angles.iter().map(|angle| angle.scaled(-1.0)).collect();
            match gate.inverse() {
                _ if gate == Gate::U2 => {
                    inverse.push(
                        gate,
                        op.qubits(),
                        &[negated[1].plus(&(-PI).into()), negated[0].plus(&PI.into())],
                    );
                }
                Some(undoing) => {
                    // Three angles or more are Euler angles, whose outer two change places.
                    if negated.len() >= 3 {
                        negated.swap(1, 2);
                    }
                    inverse.push(undoing, op.qubits(), &negated);
                }
                // The others are of order four.
                None => inverse.ops.extend(std::iter::repeat_n(op.clone(), 3)),
            }
        }
        inverse
    }
}
