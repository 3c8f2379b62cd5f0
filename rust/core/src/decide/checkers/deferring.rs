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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::density::*;
    use crate::decide::checkers::harness::*;
    use crate::{Level, Verdict};

    #[test]
    fn static_forms_are_as_far_apart_as_their_circuits() {
        checker_holds(check, Kind::Dynamic, &questions(ALL_INPUTS), BOTH);
    }

    #[test]
    fn only_a_reset_of_a_clean_qubit_does_nothing() {
        let (plain, reset) = (program("h q[0];"), program("reset q; h q[0];"));
        let verdict = |level| on_pair(check, [&plain, &reset], context(level)).unwrap().verdict(1e-8);
        assert_eq!([Level::State, Level::Unitary].map(verdict), [Verdict::Equivalent, Verdict::Distinct]);
    }
}
