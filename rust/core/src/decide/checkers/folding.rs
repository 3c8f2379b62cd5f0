//! Bounds a wide window's distance from the identity by peeling it as a word of Pauli rotations.
//!
//! Folding sees through changes of gate set, routing, commutation and any rewriting of Clifford gates. What is left
//! of a sound compilation is a few small rotations, whose sum is a bound. What is left of a fault has few independent
//! axes, so it fits on a few qubits, where its distance is exact.

use super::{product_inputs, spectrum};
use crate::budget::Attempt;
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Cut, Pair, Relation};
use crate::decide::window::Window;
use crate::options::Level;
use crate::pauli::{Cycle, Frame, Pauli, Rotation, Wide, compressed, x_column, z_column};
use crate::peel::{SMALL_ROTATION, negligible, rotation_gates};
use crate::sim::Subcircuit;
use crate::verdict::{Proof, Verdict};

/// A residue on this many qubits gets its exact distance.
const NARROW: usize = 6;
/// One on more than this is no smaller than the window was.
const WIDE: usize = 64;
/// Each round of peeling rounds away differences this many times as large as the smallest one left.
const NOISE_STEP: f64 = 4.0;

pub fn check<'a>(cut: &'a Cut, context: Context) -> Attempt<Answer<'a>> {
    let relation = if context.options.level == Level::Unitary { Relation::Equal } else { Relation::AtMost };
    Ok(distance(&cut.window, context)?.map_or(Answer::Pass, |bounds| relation.carry(bounds).into()))
}

/// The same for the window of a pair, without the other checkers of windows.
pub fn check_pair<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let window =
        Window::new(&pair.original.body, &pair.mutant.edits).filter(|_| pair.mutant.readout.is_none());
    let Some(Window { operator, .. }) = window else { return Ok(Answer::Pass) };
    let level = context.options.level;
    let relation =
        if level == Level::Unitary { pair.window_relation(&context.options) } else { Relation::AtMost };
    Ok(distance(&operator, context)?.map_or(Answer::Pass, |bounds| relation.carry(bounds).into()))
}

/// Bounds on a window's distance from the identity, in operator norm.
fn distance(window: &Subcircuit, context: Context) -> Attempt<Option<Bounds>> {
    let (window, tolerance, mut meter) =
        (window.within(&window.qubits), context.options.tolerance, context.meter);
    let mut noise = negligible(tolerance);
    let mut cycle = Cycle::new(window.qubits.len(), &window.gates, noise, &mut meter)?;
    loop {
        cycle.shorten(noise, &mut meter)?;
        let by_sum = (cycle.frame == Frame::identity(window.qubits.len()))
            .then(|| Bounds::at_most(cycle.slack + cycle.size_of_rotations(), Proof::Window));
        if by_sum.is_some_and(|bounds| bounds.verdict(tolerance) == Verdict::Equivalent) {
            return Ok(by_sum);
        }
        if let Some(narrow) = as_gates(&cycle, NARROW) {
            return Ok(Some(spectrum::distance(&narrow, context)?.with_slack(cycle.slack)));
        }
        let most = tolerance.max(SMALL_ROTATION);
        match cycle.next_noise(noise).filter(|next| *next <= most && cycle.slack <= most) {
            Some(next) => noise = most.min(NOISE_STEP * next),
            None if context.options.level != Level::Unitary => return Ok(by_sum),
            None => return Ok(moved_input(&cycle, window.gates.len(), context).or(by_sum)),
        }
    }
}

/// A lower bound from simulating the residue, if that has fewer gates than the window had.
fn moved_input(cycle: &Cycle, most_gates: usize, context: Context) -> Option<Bounds> {
    let residue = as_gates(cycle, WIDE).filter(|residue| residue.gates.len() < most_gates)?;
    Some(product_inputs::distance(&residue, context).ok()??.with_slack(cycle.slack))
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
    use crate::decide::checkers::harness::*;

    #[test]
    fn it_decides_near_misses() {
        decides_windows(check, Level::Unitary, &[Verdict::Equivalent, Verdict::Distinct]);
    }
}
