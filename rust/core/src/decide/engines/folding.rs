//! Bounds a wide window's distance from the identity by peeling it as a word of Pauli rotations.
//!
//! Folding sees through changes of gate set, routing, commutation and any rewriting of Clifford gates. What is left
//! of a sound compilation is a few small rotations, whose sum is a bound. What is left of a fault has few independent
//! axes, so it fits on a few qubits, where its distance is exact.

use super::spectrum;
use crate::budget::{Attempt, Obstacle};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::decide::reduce::product_inputs::moved_input;
use crate::pauli::{Cycle, Frame, Pauli, Rotation, Wide, compressed, x_column, z_column};
use crate::peel::{SMALL_ROTATION, negligible, rotation_gates};
use crate::sim::Subcircuit;
use crate::verdict::Proof;

/// A residue on this many qubits gets its exact distance.
const NARROW: usize = 6;
/// One on more than this is no smaller than the window was.
const WIDE: usize = 64;
/// Each round of peeling rounds away differences this many times as large as the smallest one left.
const NOISE_STEP: f64 = 4.0;

pub fn cost(pair: &Pair) -> Option<f64> {
    Some(Cycle::STEP_COST * 2.0 * pair.window()?.operator.gates.len() as f64)
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    fold(pair, false, context)
}

/// Only a compiler merges the gates on a qubit.
pub fn merging_cost(pair: &Pair) -> Option<f64> {
    cost(pair).filter(|_| !pair.mutant.edits.is_few())
}

/// The same, where runs of rotations may also have been merged by Euler's angles.
pub fn merging(pair: &Pair, context: &Context) -> Attempt<Finding> {
    fold(pair, true, context)
}

fn fold(pair: &Pair, merges_runs: bool, context: &Context) -> Attempt<Finding> {
    let window = &pair.window().ok_or(Obstacle::NotTried)?.operator;
    let (window, tolerance, meter) = (window.within(&window.qubits), pair.tolerance(), &context.meter);
    let mut noise = negligible(tolerance);
    let mut cycle = Cycle::new(window.qubits.len(), &window.gates, noise, meter)?;
    loop {
        cycle.shorten(noise, meter)?;
        let is_slight = cycle.frame == Frame::identity(window.qubits.len());
        let sum = if is_slight { cycle.slack + cycle.size_of_rotations() } else { f64::INFINITY };
        let by_sum = Finding::from(Bounds::at_most(sum, Proof::Window));
        if sum <= tolerance {
            return Ok(by_sum);
        }
        if let Some(narrow) = as_gates(&cycle, NARROW) {
            return Ok(Finding::from(spectrum::distance(&narrow, tolerance, meter)?)
                .carried(pair.relation_to_operators(), cycle.slack));
        }
        if merges_runs && cycle.merge_runs(noise, meter)? {
            continue;
        }
        let most = tolerance.max(SMALL_ROTATION);
        if let Some(next) = cycle.next_noise(noise).filter(|next| *next <= most && cycle.slack <= most) {
            noise = most.min(NOISE_STEP * next);
            continue;
        }
        // A residue with fewer gates than the window had is worth simulating.
        let is_shorter = |residue: &Subcircuit| {
            !merges_runs && pair.is_of_operators() && residue.gates.len() < window.gates.len()
        };
        let Some(residue) = as_gates(&cycle, WIDE).filter(is_shorter) else { return Ok(by_sum) };
        return Ok(match moved_input(&residue, &pair.question, &context.share(0.25)) {
            Ok(moved) => moved.carried(Relation::AtLeast, cycle.slack),
            Err(obstacle) => Finding { obstacles: [obstacle].into(), ..by_sum },
        });
    }
}

/// Gates on at most `qubits` qubits that have the eigenvalues of the residue.
fn as_gates(cycle: &Cycle, qubits: usize) -> Option<Subcircuit> {
    let (word, qubits) = compressed(&cycle.as_rotations(4 * qubits)?, qubits)?;
    Some(word_gates(&word, qubits))
}

/// A word of rotations on so many qubits, as gates.
pub fn word_gates(word: &[Rotation<Wide>], qubits: usize) -> Subcircuit {
    let gates = |Rotation { axis, angle }: &Rotation<Wide>| {
        let letter =
            |qubit: usize| u8::from(axis.has(x_column(qubit))) | u8::from(axis.has(z_column(qubit))) << 1;
        let letters = (0..qubits).map(|qubit| (qubit as _, letter(qubit))).filter(|(_, letter)| *letter != 0);
        rotation_gates(&letters.collect::<Vec<_>>(), angle.radians())
    };
    Subcircuit::new(word.iter().flat_map(gates).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::Verdict;
    use crate::decide::testing::*;

    #[test]
    fn it_decides_near_misses() {
        decides_windows(run, Level::Unitary, &[Verdict::Equivalent, Verdict::Distinct]);
    }
}
