//! Under `--measurements all`, the idle qubits that pad the narrower circuit are measured too.

use std::borrow::Cow;

use crate::budget::Attempt;
use crate::circuit::Split;
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::mutants::{Edited, SplitMutant};

pub fn cost(pair: &Pair) -> Option<f64> {
    (pair.question.measures_padding && pair.original.qubits != pair.mutant.qubits).then_some(0.0)
}

/// Gives both circuits the width and the measurements of the wider.
pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let [a, b] = pair.circuits();
    let Edited { qubits, readout, .. } = if a.qubits > b.qubits { a } else { b };
    let original = Split {
        qubits,
        body: Cow::Borrowed(&pair.original.body),
        readout: readout.clone(),
        measures_last: false,
    };
    let mutant = SplitMutant { qubits, edits: pair.mutant.edits.clone(), readout: None };
    Ok(context.decide(&Pair::new(&original, Cow::Owned(mutant), pair.question.clone())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::*;
    use crate::{Level, Measurements, Options};

    #[test]
    fn both_circuits_get_the_measurements_of_the_wider() {
        let options = Options { measurements: Measurements::All, ..at(Level::Outcome) };
        let distance = |body| {
            on_pair(run, [&circuit(1, "x q[0];"), &circuit(3, body)], options).unwrap().distance.unwrap()
        };
        assert_eq!(distance("x q[0]; z q[2];"), 0.0);
        assert!((distance("x q[0]; h q[2];") - 0.5).abs() < 1e-12);
    }
}
