//! At `unitary` and `state`, circuits that do not measure the same qubits into the same bits are distinct.

use crate::budget::Attempt;
use crate::circuit::{Bit, Qubit, Readout};
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Pair};
use crate::verdict::Proof;

pub fn check<'a>(pair: &'a Pair, _: Context) -> Attempt<Answer<'a>> {
    let [a, b] = pair.circuits();
    Ok(mismatch(a.readout, b.readout)
        .map_or(Answer::Pass, |_| Bounds::at_least(f64::INFINITY, Proof::Window).into()))
}

/// A bit that the two do not measure from the same qubit, with the qubit that each does measure into it.
pub fn mismatch(a: &Readout, b: &Readout) -> Option<(Bit, [Option<Qubit>; 2])> {
    let qubit_in = |readout: &Readout, bit: Bit| {
        readout.binary_search_by_key(&bit, |(bit, _)| *bit).ok().map(|at| readout[at].1)
    };
    let mut bits = a.iter().chain(b).map(|(bit, _)| (*bit, [qubit_in(a, *bit), qubit_in(b, *bit)]));
    bits.find(|(_, [a, b])| a != b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;
    use crate::{Level, Verdict};

    #[test]
    fn only_other_measurements_are_distinct() {
        let verdict = |body: &str| {
            let [a, b] = ["measure q->c;", body].map(|body| circuit(2, body));
            on_pair(check, [&a, &b], context(Level::State)).map(|bounds| bounds.verdict(1e-8))
        };
        assert_eq!(verdict("measure q[1]->c[0]; measure q[0]->c[1];"), Some(Verdict::Distinct));
        assert_eq!(verdict("measure q[1]->c[1];"), Some(Verdict::Distinct));
        assert_eq!(verdict("x q[0]; measure q[1]->c[1]; measure q[0]->c[0];"), None);
    }
}
