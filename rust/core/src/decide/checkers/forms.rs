//! Compares the canonical forms of two circuits that another checker has made, or that were hashed under two schemes.

use crate::budget::Attempt;
use crate::canon::Hasher;
use crate::circuit::Scheme;
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Pair};
use crate::verdict::Proof;

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    Ok(distance(pair, context).map_or(Answer::Pass, Answer::from))
}

/// The radius of a hash, if the two have one.
pub fn distance(pair: &Pair, context: Context) -> Option<Bounds> {
    let hasher = Hasher::new(None, context.options);
    let [a, b] = pair.circuits().map(|circuit| hasher.digest(circuit, Scheme::C2).hash);
    (a == b).then(|| Bounds::at_most(context.options.hash_radius(), Proof::Window))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;
    use crate::circuit::Circuit;
    use crate::decide::checkers::density::*;

    #[test]
    fn equal_forms_are_close_under_every_scope() {
        let method = |circuits: [&Circuit; 2], context: Context| {
            let [a, b] = circuits.map(|circuit| circuit.split(&context.options));
            distance(&Pair::between(&a, &b), context)
        };
        for kind in [Kind::Static, Kind::Toffoli] {
            assert!(holds(method, kind, &questions(ALL_INPUTS), &[Verdict::Equivalent]) >= 0.7);
        }
    }
}
