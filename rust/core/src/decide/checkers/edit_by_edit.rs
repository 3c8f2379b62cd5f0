//! Bounds the distance of a mutant with several edits by the distance of each edit alone.
//!
//! Make the edits one at a time, the last one first. Each then has the original's own prefix before it, so it moves
//! the circuit exactly as far as it would alone. By the triangle inequality, the whole distance is at most the sum
//! of these steps, and at least any one of them less all the others. What lies between the edits is never simulated
//! twice, and may be anything.

use crate::budget::Attempt;
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Cut, Pair, Problem};
use crate::decide::window::Window;
use crate::verdict::Proof;

/// With more edits than this, the two are different compilations, whose parts are unlikely to correspond.
const MOST_EDITS: usize = 32;

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let (body, edits) = (&pair.original.body, pair.mutant.edits.list());
    if !(2..=MOST_EDITS).contains(&edits.len()) || pair.mutant.readout.is_some() {
        return Ok(Answer::Pass);
    }
    let mut steps = Vec::new();
    for edit in edits {
        let Some(Window { at, operator }) = Window::new(body, &edit.clone().into()) else {
            return Ok(Answer::Pass);
        };
        let cut = Problem::Cut(Cut { prefix: &body[..at], window: operator });
        steps.push(context.at_most(context.meter.work / edits.len() as f64).decide(&cut)?.bounds);
    }
    let others =
        |one: usize| steps.iter().enumerate().filter(move |(k, _)| *k != one).map(|(_, step)| step.high);
    let low = steps.iter().enumerate().map(|(k, step)| step.low - others(k).sum::<f64>()).fold(0.0, f64::max);
    let bounds = Bounds { low, ..Bounds::at_most(steps.iter().map(|step| step.high).sum(), Proof::Window) };
    Ok(pair.window_relation(&context.options).carry(bounds).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;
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
                    verdict_within(on_pair(check, [&a, &b], context(level)), true_distance(&a, &b, level)),
                    verdict
                );
            }
        }
    }
}
