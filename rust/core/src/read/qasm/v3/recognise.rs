//! Recognises a definition that only spells out a gate of the library.
//!
//! Qiskit writes `rzz` as itself in OpenQASM 2, but with a definition in version 3. Taking that definition for the
//! library's gate gives the circuit one hash in both. A definition that differs in the least keeps its own meaning:
//! its angles must be simple fractions of its arguments and of π, which no small change leaves them, and its matrix
//! must be the library gate's.

use std::f64::consts::PI;
use std::sync::Arc;

use super::libraries::{Meaning, is_standard};
use super::state::{Body, Interpreter};
use super::syntax::GateDefinition;
use crate::circuit::matrix::distance_up_to_phase;
use crate::circuit::{Formula, Gate, GateOp, Op, Qubit};
use crate::read::synthesis::{Unitary, matrix_of};

/// Too few gates, and angles too coarse, to come within rounding of an operator without being it.
const MOST_GATES: usize = 64;
const FINEST_FRACTION: f64 = 16.0;
const GENERIC_ANGLES: [f64; 4] = [0.731_058_578_6, -2.502_907_875_1, 4.669_201_609_1, 1.202_056_903_1];

fn is_simple(angle: &Formula) -> bool {
    let is_fraction = |number: f64| number.abs() <= 8.0 && (number * FINEST_FRACTION).fract() == 0.0;
    let turns = (angle.constant / PI * FINEST_FRACTION).round() / FINEST_FRACTION;
    let is_argument = |text: &str| text.starts_with("\"#");
    turns * PI == angle.constant
        && angle.terms.iter().all(|(atom, times)| is_argument(atom.text()) && is_fraction(*times))
}

impl Interpreter<'_> {
    pub fn recognise(&mut self, definition: &Arc<GateDefinition>) -> Option<Gate> {
        let name = if definition.name == "c3sx" { "c3sqrtx" } else { &definition.name };
        let gate = Gate::named(name).filter(|_| self.globals.has_stdgates && !is_standard(name))?;
        let (count, qubits) = (gate.record().angles, (0..gate.record().qubits as Qubit).collect::<Vec<_>>());
        if (definition.angles.len(), definition.qubits.len()) != (count, qubits.len()) {
            return None;
        }
        let meaning = Meaning::Defined {
            gate: definition.clone(),
            same: None,
            body: Body::Gate(usize::MAX),
            file: usize::MAX,
        };
        let mut body = |angles: Vec<Formula>| -> Option<Unitary> {
            self.apart(false, |inner| inner.expand(&meaning, &angles, &qubits)).ok()
        };

        let symbolic =
            body((0..count).map(|k| Formula::parameter(&format!("#{k}")).ok()).collect::<Option<_>>()?)?;
        let has_simple_angles = |op: &Op| match op {
            Op::Gate(op) => op.angles.iter().all(|angle| is_simple(&Formula::from(*angle))),
            Op::Symbolic(op) => op.angles.iter().all(is_simple),
            _ => false,
        };
        if symbolic.ops.len() > MOST_GATES || !symbolic.ops.iter().all(has_simple_angles) {
            return None;
        }
        let own = matrix_of(
            &body(GENERIC_ANGLES[..count].iter().map(|angle| Formula::from(*angle)).collect())?,
            &qubits,
        )?;
        let library = GateOp::new(gate, &qubits, &GENERIC_ANGLES[..count]).full_matrix();
        (distance_up_to_phase(own.entries(), library.entries()) < 1e-13).then_some(gate)
    }
}
