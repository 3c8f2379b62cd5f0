//! Proves two circuits with parameters different, by finding values for which they are.

use crate::budget::Attempt;
use crate::decide::problem::{Answer, Context, Pair};
use crate::decide::trial::{BINDINGS, parameters, seeded_value, with_values};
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
                    let names = parameters(pair.circuits().iter().flat_map(|circuit| circuit.body()));
                    let valued = names.into_iter().map(|name| (name.clone(), seeded_value(&name, round)));
                    found.trial.parameters = Some(valued.collect());
                    return Ok(Answer::Found(found));
                }
                nothing = Some(Ok(Answer::Pass));
            }
        }
    }
    nothing.unwrap_or(Ok(Answer::Pass))
}
