//! Finds an input that two circuits take to different states.
//!
//! A product state at the very start is the simplest to use. At `unitary` any input will do, so where the start is too
//! far from the difference to simulate, the product state is put in next to it, and the gates before are undone.

use super::diagnosis::Diagnosis;
use super::sliding::nearest;
use super::witness::Witness;
use crate::circuit::{Circuit, GateOp, Op, Qubit, only_gates};
use crate::decide::engines::folding;
use crate::decide::engines::sweep::DENSE_QUBITS;
use crate::decide::reduce::product_inputs::{displacement, input_labels};
use crate::decide::{Judge, Window, is_lost_in, preparation};
use crate::mutants::Edits;

use crate::peel::{Residue, identity, negligible};
use crate::question::{Level, Question, label_text};
use crate::sim::{Subcircuit, support};

/// The work that an input at the very start is worth, where one further on would do.
const SHORT_SIMULATION: f64 = 1e5;
/// The largest share of a witness's distance that may be in doubt, where no exact one is found.
const MOST_DOUBT: f64 = 1.0 / 20.0;

/// Two compilations come with what peeling has left of them.
pub fn find(
    circuits: [&Circuit; 2],
    peeled: Option<(&Diagnosis, &Residue)>,
    judge: &Judge,
) -> Option<Witness> {
    let qubits = circuits[0].qubits.max(circuits[1].qubits);
    let plainly = || through_window(circuits, qubits, judge);
    let Some((diagnosis, residue)) = peeled else { return plainly() };
    let nearby = || match residue.window.is_small() {
        true => next_to_residue(diagnosis, residue, judge),
        false => through_folding(&diagnosis.gates, qubits, judge),
    };
    if support(diagnosis.gates.iter().flatten()).len() > DENSE_QUBITS
        && (is_lost_in(0.0, residue.slack) || !residue.window.is_small())
    {
        nearby().or_else(plainly)
    } else {
        plainly().or_else(nearby)
    }
}

/// A point of the first circuit at which a product state is put in, and the difference as seen from there.
struct Start<'a> {
    /// How many of its gates lie before that point.
    undo: usize,
    /// The wire that each qubit holds there.
    wires: Vec<Qubit>,
    /// The gates from there to the window.
    lead_in: Vec<GateOp>,
    window: &'a Subcircuit,
    /// A bound on what has been approximated.
    slack: f64,
}

impl Start<'_> {
    /// Tries product states: at `unitary` several, and otherwise only |0…0⟩ at the very start.
    fn telling_input(&self, judge: &Judge) -> Option<Witness> {
        let tries =
            if judge.options.level == Level::Unitary { usize::MAX } else { usize::from(self.undo == 0) };
        let reached = support(self.lead_in.iter().chain(&self.window.gates));
        for label in input_labels(self.wires.len()).take(tries) {
            let mut gates = preparation(&label, &self.wires);
            gates.retain(|gate| reached.contains(&gate.operands[0]));
            gates.extend(&self.lead_in);
            let bounds = displacement(&gates, self.window, &Question::new(&judge.options, 0), &judge.context)
                .ok()?
                .bounds;
            if bounds.low - self.slack > judge.options.tolerance && self.slack <= MOST_DOUBT * bounds.low {
                return Some(Witness::Input {
                    label: label_text(&label),
                    undo: self.undo,
                    distance: bounds.distance?,
                });
            }
        }
        None
    }
}

/// Simulates all from the first difference to the last.
fn through_window(circuits: [&Circuit; 2], qubits: usize, judge: &Judge) -> Option<Witness> {
    let gates =
        |circuit: &Circuit| circuit.ops.iter().filter(|op| !matches!(op, Op::Measure(..))).cloned().collect();
    let [a, b]: [Vec<_>; 2] = circuits.map(gates);
    let Window { at, operator } = Window::new(&a, &Edits::between(&a, &b))?;
    let from = |undo, lead_in, judge: &Judge| {
        Start { undo, wires: identity(qubits), lead_in, window: &operator, slack: 0.0 }.telling_input(judge)
    };
    from(0, only_gates(&a[..at])?, &judge.share(0.75))
        .or_else(|| (at > 0).then(|| from(at, Vec::new(), judge))?)
}

/// Simulates only the light cone of a narrow residue.
fn next_to_residue(diagnosis: &Diagnosis, residue: &Residue, judge: &Judge) -> Option<Witness> {
    let first = &diagnosis.blocks[0].circuit;
    let (cone, all) = (residue.light_cone(first), diagnosis.gates[0].len() as u32);
    let mut latest = first.origins.get(residue.latest_position(first)).copied().unwrap_or(all);
    // Within a block that has dissolved, the circuit and its unrouted form do not agree.
    while let Some(block) = first.dissolved.iter().find(|block| block.start < latest && latest <= block.end) {
        latest = block.start;
    }
    let from = |undo: u32, judge: &Judge| {
        let lead_in =
            cone.iter().filter(|at| first.origins[**at] >= undo).map(|at| first.gates[*at]).collect();
        let (wires, slack) =
            (first.wires_after(|position| position < undo), residue.slack + 2.0 * first.slack);
        Start { undo: undo as usize, wires, lead_in, window: &residue.window, slack }.telling_input(judge)
    };
    let has_choice = judge.options.level == Level::Unitary && latest > 0;
    let at_the_start = judge.context.at_most(if has_choice { SHORT_SIMULATION } else { f64::INFINITY });
    from(0, &Judge { options: judge.options, context: at_the_start }).or_else(|| from(latest, judge))
}

/// Where no blocks match, starts from a point of the first circuit near the fault.
fn through_folding([a, b]: &[Vec<GateOp>; 2], qubits: usize, judge: &Judge) -> Option<Witness> {
    if judge.options.level != Level::Unitary {
        return None;
    }
    let (undo, word) =
        nearest([a, b], qubits, negligible(judge.options.tolerance), false, &judge.context.meter)?;
    let window = folding::word_gates(&word.as_rotations(qubits)?, qubits);
    Start { undo, wires: identity(qubits), lead_in: Vec::new(), window: &window, slack: word.slack }
        .telling_input(judge)
}
