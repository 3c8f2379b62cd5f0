//! Under `--measurements all`, the idle qubits that pad the narrower circuit are measured too.

use std::borrow::Cow;

use crate::budget::Attempt;
use crate::circuit::Split;
use crate::decide::problem::{Answer, Context, Pair, Problem, Relation};
use crate::mutants::SplitMutant;

/// Gives both circuits the width and the measurements of the wider.
pub fn check<'a>(pair: &'a Pair, _: Context) -> Attempt<Answer<'a>> {
    let [a, b] = pair.circuits();
    let wider = if a.qubits > b.qubits { a } else { b };
    let (qubits, readout) = (wider.qubits, wider.readout.clone());
    let original = Split { qubits, body: Cow::Borrowed(&pair.original.body), readout, measures_last: false };
    let mutant = SplitMutant { qubits, edits: pair.mutant.edits.clone(), readout: None };
    let padded = Pair { original: Cow::Owned(original), mutant: Cow::Owned(mutant), is_peeled: false };
    Ok(Answer::Reduced(Problem::Pair(padded), Relation::Equal))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;
    use crate::{Level, Measurements};

    #[test]
    fn both_circuits_get_the_measurements_of_the_wider() {
        let mut context = context(Level::Outcome);
        context.options.measurements = Measurements::All;
        let circuits = [circuit(1, "x q[0];"), circuit(3, "h q[2];")];
        let [a, b] = circuits.each_ref().map(|circuit| circuit.split(&context.options));
        let pair = Pair::between(&a, &b);
        let Ok(Answer::Reduced(Problem::Pair(padded), Relation::Equal)) = check(&pair, context) else {
            panic!()
        };
        for (padded, before) in padded.circuits().into_iter().zip([&a, &b]) {
            assert_eq!((padded.qubits, padded.readout), (3, &b.readout));
            assert!(padded.body().into_iter().eq(before.body.iter()));
        }
    }
}
