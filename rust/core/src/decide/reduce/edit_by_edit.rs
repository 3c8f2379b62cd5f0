//! Bounds the distance of a mutant with several edits by the distance of each edit alone.
//!
//! Make the edits one at a time, the last one first. Each then has the original's own prefix before it, so it moves
//! the circuit exactly as far as it would alone. By the triangle inequality, the whole distance is at most the sum
//! of these steps, and at least any one of them less all the others. What lies between the edits is never simulated
//! twice, and may be anything.

use crate::budget::{Attempt, Obstacle};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::decide::window::Window;
use crate::question::{InputSet, View};
use crate::verdict::Proof;

/// With more edits than this, the two are different compilations, whose parts are unlikely to correspond.
const MOST_EDITS: usize = 32;

pub fn cost(pair: &Pair) -> Option<f64> {
    // What a compiler has changed in a few places had better be peeled first.
    let (edits, wait) = (pair.mutant.edits.list().len(), if pair.is_compiled() { 1e7 } else { 0.0 });
    ((2..=MOST_EDITS).contains(&edits) && pair.mutant.readout.is_none())
        .then(|| wait + 30.0 * edits as f64 * pair.length())
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (body, qubits, mut steps) = (&pair.original.body, pair.qubits(), Vec::new());
    for edit in pair.mutant.edits.list() {
        let Window { at, operator } = Window::new(body, &edit.clone().into()).ok_or(Obstacle::NotTried)?;
        // Unless one known state reaches the edit, it is bounded as an operator.
        let (prefix, question) =
            match pair.question.starts_from_zeros() && body[..at].iter().all(|op| op.as_gate().is_some()) {
                true => (body[..at].to_vec(), pair.question.asking(InputSet::ZEROS, View::State)),
                false => (Vec::new(), pair.question.of_operators(qubits)),
            };
        steps.push(context.decide(&Pair::of_window(prefix, &operator, qubits, question)).decided()?.bounds);
    }
    let others =
        |one: usize| steps.iter().enumerate().filter(move |(k, _)| *k != one).map(|(_, step)| step.high);
    let low = steps.iter().enumerate().map(|(k, step)| step.low - others(k).sum::<f64>()).fold(0.0, f64::max);
    let bounds = Bounds { low, ..Bounds::at_most(steps.iter().map(|step| step.high).sum(), Proof::Window) };
    let relation = if pair.is_of_vectors() { Relation::Equal } else { pair.relation_to_operators() };
    Ok(relation.carry(bounds, 0.0).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::*;
    use crate::{Level, Verdict};

    #[test]
    fn it_decides_unless_the_edits_could_cancel() {
        let middle = "cx q[0],q[1]; ry(0.4) q[1]; cx q[1],q[2]; rx(0.9) q[2]; t q[0];";
        let with = |first: f64, last: f64| {
            circuit(3, &format!("h q[0]; rz({first:e}) q[0]; {middle} rz({last:e}) q[0]; h q[1];"))
        };
        for level in [Level::Unitary, Level::State] {
            for (first, last, verdict) in [
                (4e-9, 6e-9, Verdict::Equivalent),
                (1e-9, 0.3, Verdict::Distinct),
                (0.3, -0.1, Verdict::Distinct),
                (0.3, -0.3, Verdict::Unknown),
                (1.5e-8, 1.5e-8, Verdict::Unknown),
            ] {
                let (a, b) = (with(0.0, 0.0), with(first, last));
                assert_eq!(
                    verdict_within(on_pair(run, [&a, &b], at(level)), true_distance(&a, &b, level)),
                    verdict
                );
            }
        }
    }
}
