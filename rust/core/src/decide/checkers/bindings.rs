//! Proves two circuits with parameters different, by finding values for which they are.

use crate::budget::Attempt;
use crate::decide::problem::{Answer, Context, Pair};
use crate::decide::trial::{BINDINGS, seeded_binding, with_values};
use crate::verdict::Verdict;

/// The share of the budget for each binding after the first, which nearly always shows what any does.
const SHARE: f64 = 1.0 / 8.0;

/// Fails if no binding could be decided.
pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let mut nothing = None;
    for round in 0..BINDINGS {
        let [Some((a, slack_a)), Some((b, slack_b))] =
            pair.circuits().map(|circuit| with_values(circuit, round))
        else {
            continue;
        };
        let share = if nothing.is_some() { SHARE } else { 1.0 };
        match context.at_most(context.meter.work * share).decide_between(&a, &b) {
            Err(obstacle) => nothing = nothing.or(Some(Err(obstacle))),
            Ok(mut found) => {
                found.bounds = found.bounds.widened(slack_a + slack_b).as_lower_bound();
                if found.bounds.verdict(context.options.tolerance) == Verdict::Distinct {
                    let bodies = pair.circuits().map(|circuit| circuit.body());
                    found.trial.parameters = Some(seeded_binding(bodies.into_iter().flatten(), round));
                    return Ok(Answer::Found(found));
                }
                nothing = Some(Ok(Answer::Pass));
            }
        }
    }
    nothing.unwrap_or(Ok(Answer::Pass))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::checkers::density::*;
    use crate::decide::checkers::harness::*;

    #[test]
    fn it_proves_differences_and_nothing_else() {
        for (other, is_distinct) in [
            ("rx(t/2) q[0]; rx(t/2) q[0];", false),
            ("rx(t * (sin(s)**2 + cos(s)**2)) q[0];", false),
            ("rx(s) q[0];", true),
            ("rx(1.000000001 * t) q[0];", true),
            ("rx(sqrt(t*t)) q[0];", true),
            ("rx(t + log(s)) q[0];", true),
        ] {
            let bounds = on_pair(check, [&program("rx(t) q[0];"), &program(other)], context(Level::Unitary));
            assert_eq!(
                bounds.map(|bounds| bounds.verdict(1e-8)),
                is_distinct.then_some(Verdict::Distinct),
                "{other}"
            );
        }
    }
}
