//! Proves two operators different by finding a product state that the window moves.
//!
//! No input is moved further than the operator distance, and one state costs far less than a matrix.

use super::state::displacement;
use crate::budget::Attempt;
use crate::circuit::{Gate, GateOp, Qubit};
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Cut};
use crate::sim::Subcircuit;

/// How many product states are tried.
const INPUTS: u64 = 12;

pub fn check<'a>(cut: &'a Cut, context: Context) -> Attempt<Answer<'a>> {
    Ok(distance(&cut.window, context)?.map_or(Answer::Pass, Answer::from))
}

/// A lower bound above the tolerance, if one of the inputs gives it.
pub fn distance(window: &Subcircuit, context: Context) -> Attempt<Option<Bounds>> {
    for label in input_labels(window.qubits.len()) {
        let moved = displacement(&preparation(&label, &window.qubits), window, context)?;
        if moved.low > context.options.tolerance {
            return Ok(Some(Bounds::at_least(moved.low, moved.proof)));
        }
    }
    Ok(None)
}

/// The product state of a label in Qiskit's letters, where the k-th letter is for `qubits[k]`.
pub fn preparation(label: &[u8], qubits: &[Qubit]) -> Vec<GateOp> {
    let gates = |letter: &u8| match letter {
        b'1' => &[Gate::X][..],
        b'+' => &[Gate::H],
        b'-' => &[Gate::X, Gate::H],
        b'r' => &[Gate::H, Gate::S],
        b'l' => &[Gate::H, Gate::Sdg],
        _ => &[],
    };
    label
        .iter()
        .zip(qubits)
        .flat_map(|(letter, qubit)| gates(letter).iter().map(|gate| GateOp::new(*gate, &[*qubit], &[])))
        .collect()
}

/// Seeded labels of product states: first the uniform ones, then mixed ones.
pub fn input_labels(qubits: usize) -> impl Iterator<Item = Vec<u8>> {
    let mixed = (0..INPUTS - 4).map(move |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..qubits).map(|_| b"+-rl01"[random.usize(..if seed % 2 == 0 { 4 } else { 6 })]).collect()
    });
    b"0+1r".iter().map(move |letter| vec![*letter; qubits]).chain(mixed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;
    use crate::{Level, Verdict};

    #[test]
    fn it_proves_differences_and_nothing_else() {
        decides_windows(check, Level::Unitary, &[Verdict::Distinct]);
    }
}
