//! At `unitary` and `state`, circuits that do not measure the same qubits into the same bits are distinct. That counts
//! as the largest distance that there is.

use crate::budget::Attempt;
use crate::decide::bounds::Bounds;
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::verdict::Proof;

pub fn cost(pair: &Pair) -> Option<f64> {
    (!pair.question.sees_outcomes() && pair.mutant.readout.is_some()).then_some(0.0)
}

pub fn run(_: &Pair, _: &Context) -> Attempt<Finding> {
    Ok(Bounds::at_least(f64::INFINITY, Proof::Window).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::Judge;
    use crate::decide::testing::*;

    #[test]
    fn only_other_final_measurements_are_distinct() {
        let suits = |body: &str, level| {
            let (judge, [a, b]) =
                (Judge::new(at(level), meter()), ["measure q->c;", body].map(|body| circuit(2, body)));
            cost(&judge.pair(&judge.split([&a, &b]))).is_some()
        };
        assert!(suits("measure q[1]->c[0]; measure q[0]->c[1];", Level::State));
        assert!(suits("measure q->c; s q[0];", Level::Unitary));
        assert!(!suits("measure q[1]->c[1];", Level::Outcome));
        assert!(!suits("x q[0]; measure q[1]->c[1]; measure q[0]->c[0];", Level::State));
    }
}
