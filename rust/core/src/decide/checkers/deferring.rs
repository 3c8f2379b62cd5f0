//! Hands on two dynamic circuits as the static ones that their [`Deferral`] gives.

use crate::budget::Attempt;
use crate::decide::bounds::Bounds;
use crate::decide::deferral::Deferral;
use crate::decide::problem::{Answer, Context, Finding, Pair};

use super::forms;

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let circuits = pair.circuits();
    let deferral =
        Deferral::new(circuits.iter().flat_map(|circuit| circuit.body()), pair.qubits(), context.options);
    let (a, b) = (deferral.of(circuits[0])?, deferral.of(circuits[1])?);
    let is_pure = deferral.is_pure(&a) && deferral.is_pure(&b);
    let scope = deferral.scope(is_pure);
    let context = context.under(&scope, context.options.level);
    let found = match forms::distance(&Pair::between(&a, &b), context) {
        Some(bounds) => bounds.into(),
        None => context.decide_between(&a, &b)?,
    };
    let bounds = if is_pure { as_trace_distance(found.bounds) } else { found.bounds };
    Ok(Answer::Found(Finding { bounds, ..found }))
}

/// Bounds on the trace distance of two pure states, from those on their distance as vectors.
pub fn as_trace_distance(bounds: Bounds) -> Bounds {
    bounds.mapped(|distance| {
        let distance = distance.clamp(0.0, std::f64::consts::SQRT_2);
        distance * (1.0 - distance * distance / 4.0).sqrt()
    })
}
