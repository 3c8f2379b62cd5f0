//! Compares the canonical forms of two circuits that a reduction has made, or that were hashed under two schemes.
//! Equal forms put them within the radius of a hash.

use crate::budget::{Attempt, Obstacle};
use crate::canon::Hasher;
use crate::circuit::Scheme;
use crate::decide::bounds::Bounds;
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::mutants::Edited;
use crate::verdict::Proof;

/// The work of folding one operation on a few qubits.
const OPERATION_COST: f64 = 50.0;

fn work(pair: &Pair) -> f64 {
    OPERATION_COST * pair.length() * (1.0 + pair.qubits() as f64 / 32.0)
}

pub fn cost(pair: &Pair) -> Option<f64> {
    (!pair.done.hashed || pair.has_parameters()).then(|| work(pair))
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    context.meter.spend(work(pair))?;
    let [a, b] = pair.question.with_options(pair.qubits(), |options| {
        let hasher = Hasher::new(None, options);
        pair.circuits().map(|circuit: Edited| hasher.digest(circuit.padded(pair.qubits()), Scheme::C2).hash)
    });
    (a == b)
        .then(|| Bounds::at_most(pair.question.hash_radius(), Proof::Window).into())
        .ok_or(Obstacle::NotTried)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;
    use crate::decide::testing::*;

    #[test]
    fn equal_forms_are_close_under_every_scope() {
        for kind in [Kind::Static, Kind::Toffoli] {
            let method = |circuits: [&_; 2], options: crate::Options| on_pair(run, circuits, options);
            assert!(holds(method, kind, &questions(ALL_INPUTS), &[Verdict::Equivalent]) >= 0.7);
        }
    }
}
