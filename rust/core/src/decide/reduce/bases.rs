//! Proves two mixed states different by measuring them. No basis shows more than their trace distance.

use std::f64::consts::PI;

use super::Reduction;
use crate::budget::Obstacle;
use crate::circuit::{Bit, FIRST_HIDDEN, Gate, GateOp, Op, Qubit, Split};
use crate::decide::pair::Pair;
use crate::mutants::Edited;
use crate::peel::identity;
use crate::question::{InputSet, View};

/// How many seeded bases there are.
pub const CASES: usize = 4;
/// Up to this width a generic basis is used, which shows nearly every difference. Wider circuits get Pauli bases, which
/// keep a tableau small.
const GENERIC_QUBITS: usize = 17;

/// Ends each circuit by measuring the qubits whose state is compared.
pub fn make<'a>(pair: &'a Pair, case: usize) -> Option<Reduction<'a>> {
    let (question, qubits) = (&pair.question, pair.qubits());
    let (seen, view) = match &question.view {
        _ if !question.starts_from_zeros() || pair.has_parameters() => return None,
        View::Qubits(observed) => (observed.clone(), View::FinalBits),
        View::State if pair.is_dynamic() => (identity(qubits), View::Bits),
        _ => return None,
    };
    let mut random = fastrand::Rng::with_seed(case as u64);
    let turn = |qubit: &Qubit| {
        let angles = match if case < 2 { case } else { random.usize(..3) } {
            _ if qubits <= GENERIC_QUBITS => [0.6 + 2.0 * random.f64(), 0.0, 6.0 * random.f64()],
            0 => [0.0; 3],
            1 => [PI / 2.0, 0.0, PI],
            _ => [PI / 2.0, 0.0, PI / 2.0],
        };
        Op::Gate(GateOp::new(Gate::U, &[*qubit], &angles))
    };
    let turns: Vec<_> = seen.iter().map(turn).collect();
    // The results go into the last bits that there are, beside the circuit's own.
    let readout: Vec<_> = (FIRST_HIDDEN - seen.len() as Bit..).zip(seen).collect();
    let change = move |circuit: Edited| {
        Some((
            Split::of(qubits, circuit.body().into_iter().chain(&turns).cloned().collect(), readout.clone()),
            0.0,
        ))
    };
    let reduction = Reduction::by_circuit(pair, question.asking(InputSet::ZEROS, view), change)?;
    Some(Reduction {
        restate: Box::new(|found| found.event = None),
        ..reduction.for_one_case(Obstacle::NotTried)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::Verdict;
    use crate::decide::testing::*;

    #[test]
    fn it_proves_differences_and_nothing_else() {
        let questions = [None, Some("0,2"), Some("1")].map(|observe| (Level::State, "zero", observe));
        method_holds(cases(make, CASES), Kind::Dynamic, &questions, &[Verdict::Distinct]);
    }
}
