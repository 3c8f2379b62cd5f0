//! Proves two mixed states different by measuring them. No basis shows more than their trace distance.

use crate::budget::Attempt;
use crate::decide::problem::{Answer, Context, Pair};
use crate::decide::trial::{BASES, in_basis};
use crate::options::Level;
use crate::verdict::Verdict;

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let measured = context.under(context.options.scope, Level::Outcome).at_most(context.meter.work / 2.0);
    let telling = (0..BASES).find_map(|number| {
        let [a, b] =
            pair.circuits().map(|circuit| in_basis(circuit, pair.qubits(), number, &context.options));
        let bounds = measured.decide_between(&a, &b).ok()?.bounds;
        (bounds.verdict(context.options.tolerance) == Verdict::Distinct).then_some(bounds)
    });
    Ok(telling.map_or(Answer::Pass, |bounds| bounds.as_lower_bound().into()))
}
