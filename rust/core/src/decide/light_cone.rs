//! Drops the operations that cannot reach what is looked at.
//!
//! Whatever acts only on qubits that are then discarded leaves the state of the others as it is. So walking backward
//! from the qubits that are seen, a gate or a reset counts only if it meets one that counts. No distance changes.

use crate::circuit::{Op, Qubit, Readout};
use crate::mutants::Edited;
use crate::question::{Question, View};

/// The operations of two circuits that can bear on their distance.
pub fn relevant<'a>(circuits: [Edited<'a>; 2], question: &Question) -> [Vec<&'a Op>; 2] {
    if question.view != View::State {
        return circuits.map(|circuit| light_cone(circuit.body(), seen(circuit.readout, question)));
    }
    // The same gates at the end move both states alike.
    let [mut a, mut b] = circuits.map(|circuit| circuit.body());
    while a.last().zip(b.last()).is_some_and(|(a, b)| a.is_unitary() && a.is(b)) {
        (_, _) = (a.pop(), b.pop());
    }
    [a, b]
}

/// The qubits that are looked at in the end, where that is not all of them.
pub fn seen<'a>(readout: &'a Readout, question: &'a Question) -> impl Iterator<Item = Qubit> {
    let measured = readout.iter().map(|(_, qubit)| *qubit).filter(|_| question.sees_outcomes());
    measured.chain(question.observed().unwrap_or_default().iter().copied())
}

/// The operations that write a bit, and those that can reach one of them or a qubit that is seen.
pub fn light_cone(mut body: Vec<&Op>, seen: impl Iterator<Item = Qubit>) -> Vec<&Op> {
    let mut reached: foldhash::HashSet<_> = seen.collect();
    body.reverse();
    body.retain(|op| {
        let bare = op.unconditioned();
        let is_local = bare.is_unitary() || matches!(bare, Op::Reset(_));
        let matters = !is_local || op.qubits().iter().any(|qubit| reached.contains(qubit));
        reached.extend(op.qubits().iter().filter(|_| matters));
        matters
    });
    body.reverse();
    body
}
