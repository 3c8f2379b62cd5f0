//! Proves two operators different by finding a product state that the window moves.
//!
//! No input is moved further than the operator distance, and one state costs far less than a matrix.

use super::inputs::preparation;
use crate::budget::{Attempt, Obstacle};
use crate::circuit::{GateOp, Op};
use crate::decide::bounds::Relation;
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::question::{InputSet, Question, View};
use crate::sim::{Subcircuit, support};

/// How many product states are tried.
const INPUTS: u64 = 12;

pub fn cost(pair: &Pair) -> Option<f64> {
    Some(100.0 * pair.is_of_operators().then(|| pair.window())??.operator.gates.len() as f64)
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    moved_input(&pair.window().ok_or(Obstacle::NotTried)?.operator, &pair.question, context)
}

/// A lower bound above the tolerance, if one of the inputs gives it.
pub fn moved_input(window: &Subcircuit, question: &Question, context: &Context) -> Attempt<Finding> {
    for label in input_labels(window.qubits.len()) {
        let moved = displacement(&preparation(&label, &window.qubits), window, question, context)?;
        if moved.bounds.low > question.tolerance {
            return Ok(Finding { input: None, ..moved.carried(Relation::AtLeast, 0.0) });
        }
    }
    Err(Obstacle::NotTried)
}

/// How far `window` moves the state that `prefix` makes from |0…0⟩.
pub fn displacement(
    prefix: &[GateOp],
    window: &Subcircuit,
    question: &Question,
    context: &Context,
) -> Attempt<Finding> {
    let qubits = support(prefix.iter().chain(&window.gates)).last().map_or(1, |last| usize::from(*last) + 1);
    let (prefix, question) =
        (prefix.iter().copied().map(Op::Gate).collect(), question.asking(InputSet::ZEROS, View::State));
    context.decide(&Pair::of_window(prefix, window, qubits, question)).decided()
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
    use crate::decide::testing::*;
    use crate::{Level, Verdict};

    #[test]
    fn it_proves_differences_and_nothing_else() {
        decides_windows(run, Level::Unitary, &[Verdict::Distinct]);
    }
}
