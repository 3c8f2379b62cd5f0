//! The table of methods. Within a round they take their turns in this order, so those that give the distance itself
//! stand before those that only bound it. `docs/deciding.md` describes each.

use super::engines::{
    branches, cosets, density, folding, hashes, measurements, miter, mps, outcome_table, path_sum,
    pauli_measurements, spectrum, state, uniform,
};
use super::family::{self as shared, Family, Schedules};
use super::finding::Finding;
use super::pair::{Context, Pair};
use super::reduce::{
    Make, bases, bindings, deferral, edit_by_edit, grid, idle_wires, inputs, padding, peeling,
    product_inputs, renamings,
};
use super::schedule::{self, Action, Method};
use crate::budget::Attempt;

/// The share of a method that has no rival.
const WHOLE: f64 = f64::INFINITY;

#[rustfmt::skip]
const METHODS: &[Method] = &[
    // What must be settled before a pair can be examined. The first of these that suits it is the only one to run.
    first("measure the wires that pad the narrower circuit", WHOLE, padding::cost, padding::run),
    first("drop the idle wires", WHOLE, idle_wires::cost, idle_wires::run),
    first("try each renaming of the qubits", 16.0, renamings::cost, renamings::run),
    first("compare the final measurements", WHOLE, measurements::cost, measurements::run),

    family("drop the idle wires", WHOLE, shared::idle_wires::cost, shared::idle_wires::run),
    family("cancel the blocks that match", WHOLE, shared::peeling::cost, shared::peeling::run),
    family("run every input and branch", 1.0, shared::branches::cost, shared::branches::run),
    family("sum the amplitudes of a few outcomes", 0.125, shared::amplitudes::compiled_cost, shared::amplitudes::run),
    family("tabulate every outcome", 16.0, shared::tables::early_cost, shared::tables::run),
    family("take the eigenvalues of each window", 16.0, shared::operators::cost, shared::operators::run),
    family("sweep a narrow state vector", 16.0, shared::states::narrow_cost, shared::states::by_vector),
    family("sweep a stabiliser tableau", 0.004, shared::states::cost, shared::states::by_tableau),
    family("sweep a matrix-product state", 64.0, shared::states::cost, shared::states::by_mps),
    family("sweep a wide state vector", 1.0, shared::states::wide_cost, shared::states::by_vector),
    family("probe a few likely outcomes", 64.0, shared::probes::cost, shared::probes::run),
    family("sum the amplitudes of a few outcomes", 0.125, shared::amplitudes::cost, shared::amplitudes::run),
    family("tabulate every outcome", 16.0, shared::tables::cost, shared::tables::run),
    family("read the outcomes of matrix-product states", 64.0, shared::mps::cost, shared::mps::run),

    pair("tabulate every outcome", 1.0, outcome_table::cost, outcome_table::run),
    pair("run every input and branch", 1.0, branches::cost, branches::run),
    pair("apply the difference to a state vector", 1.0, state::vector_cost, state::by_vector),
    pair("take the eigenvalues of the difference", 1.0, spectrum::cost, spectrum::run),
    pair("show that all outcomes are equally likely", 1.0, uniform::cost, uniform::run),
    pair("bound each edit alone", 0.25, edit_by_edit::cost, edit_by_edit::run),
    pair(path_sum::NAME, 32.0, path_sum::first_cost, path_sum::run),
    pair("cancel the blocks that match", 64.0, peeling::narrow_cost, peeling::to_narrow_residue),
    pair("compare the canonical forms", 1.0, hashes::cost, hashes::run),
    pair("read the outcomes of stabiliser tableaus", 0.0625, cosets::cost, cosets::run),
    pair("apply the difference to a stabiliser tableau", 0.0625, state::tableau_cost, state::by_tableau),
    pair("read the observed qubits from stabiliser tableaus", 0.0625, density::cost, density::by_tableau),
    pair("fold the difference into Pauli rotations", 4.0, folding::cost, folding::run),
    pair("move the Pauli measurements to the end", 4.0, pauli_measurements::cost, pauli_measurements::run),
    pair(path_sum::NAME, 2.0, path_sum::cost, path_sum::run),
    pair("cancel the blocks that match, and leave the rest", 4.0, peeling::simulation_cost, peeling::to_any_residue),
    pair("apply the difference to a matrix-product state", 1.0, state::mps_cost, state::by_mps),
    pair("read the outcomes of matrix-product states", 1.0, mps::cost, mps::run),
    pair("read the observed qubits from matrix-product states", 1.0, density::cost, density::by_mps),
    pair("fold the difference, and merge its runs on one qubit", 0.5, folding::merging_cost, folding::merging),
    pair(path_sum::NAME, 0.125, path_sum::last_cost, path_sum::run),
    pair("try product states on the difference", 0.5, product_inputs::cost, product_inputs::run),

    pair("cover the parameters of the difference with a grid", 1.0, grid::cost, grid::over_window),
    both("bind the parameters", 1.0, bindings::make, bindings::CASES, 2),
    both("defer the measurements", 4.0, deferral::make, 1, 1),
    both("prepare one input", 0.5, inputs::make, inputs::CASES, inputs::CASES),
    both("measure in one basis", 0.5, bases::make, bases::CASES, 2),
    pair("ask a SAT solver for an input that differs", 1.0, miter::cost, miter::run),
    pair("try the inputs next to the edit", 0.25, inputs::nearby_cost, inputs::nearby),
    pair("decide each input", 1.0, inputs::each_cost, inputs::each),
    pair("cover the parameters with a grid", 1.0, grid::cost, grid::over_all),
    pair("search for groups of blocks that match", 0.5, peeling::search_cost, peeling::by_search),

    family("decide each mutant alone", 1.0, shared::alone::cost, shared::alone::run),
];

/// A method for one pair.
const fn pair(
    name: &'static str,
    share: f64,
    cost: fn(&Pair) -> Option<f64>,
    run: fn(&Pair, &Context) -> Attempt<Finding>,
) -> Method {
    Method { name, share, is_exclusive: false, action: Action::Pair { cost, run } }
}

/// A method for one pair, which rules out all others.
const fn first(
    name: &'static str,
    share: f64,
    cost: fn(&Pair) -> Option<f64>,
    run: fn(&Pair, &Context) -> Attempt<Finding>,
) -> Method {
    Method { is_exclusive: true, ..pair(name, share, cost, run) }
}

/// A method for all the open members of a family.
const fn family(
    name: &'static str,
    share: f64,
    cost: fn(&Family) -> Option<f64>,
    run: fn(&mut Family),
) -> Method {
    Method { name, share, is_exclusive: false, action: Action::Family { cost, run } }
}

/// A reduction with so many cases for a pair, and so many for a family.
const fn both(name: &'static str, share: f64, make: Make, cases: usize, family_cases: usize) -> Method {
    Method { name, share, is_exclusive: false, action: Action::Both { make, cases, family_cases } }
}

/// The table, as it is run on a pair and on a family.
pub const SCHEDULES: Schedules = Schedules {
    pair: |pair, context| schedule::decide_pair(METHODS, pair, context),
    family: |family| schedule::decide_family(METHODS, family),
};

#[cfg(test)]
mod tests {
    use crate::budget::Meter;
    use crate::circuit::Circuit;
    use crate::circuit::tests::random_gates;
    use crate::decide::Judge;
    use crate::decide::testing::*;
    use crate::{Level, Options, Scope, Verdict};

    /// Static pairs from narrow to hopeless, and dynamic ones under every kind of question.
    fn check_each(check: impl Fn([&Circuit; 2], Options)) {
        for (seed, qubits) in [3, 8, 13, 16, 19, 22, 30].into_iter().enumerate() {
            let mut random = fastrand::Rng::with_seed(seed as u64);
            let gates = random_gates(&mut random, qubits, 6 * qubits);
            let edited =
                [&gates[..4 * qubits], &random_gates(&mut random, qubits, 1), &gates[4 * qubits..]].concat();
            for (other, level) in [
                (respelled(&edited), Level::Unitary),
                (edited.clone(), Level::State),
                (edited, Level::Outcome),
            ] {
                let [a, b] = [&gates, &other].map(|gates| Circuit {
                    qubits,
                    bits: qubits,
                    ..measured(gates, qubits as u16)
                });
                check([&a, &b], at(level));
            }
        }
        for (seed, (level, inputs, observe)) in questions(ALL_INPUTS).into_iter().enumerate() {
            let ([a, b], scope) =
                (near_miss(Kind::Dynamic, seed as u64), Scope::new(level, Some(inputs), observe).unwrap());
            check([&a, &b], Options { scope: &scope, ..at(level) });
        }
    }

    #[test]
    fn work_follows_the_budget_and_a_larger_one_never_delays_a_verdict() {
        check_each(|circuits, options| {
            let (mut decided, reading) = (None, 1e3 * (circuits[0].ops.len() + circuits[1].ops.len()) as f64);
            for budget in [0.0, 1e5, 1e6, 1e7, 4e7] {
                let judge = Judge::new(options, Meter::of(budget, meter().bytes));
                let (verdict, spent) =
                    (judge.decide(circuits).bounds.verdict(1e-8), judge.context.meter.spent());
                assert!(spent <= budget + reading, "{spent} of {budget}");
                match decided {
                    Some((before, work)) => {
                        assert!(verdict == before && spent <= 3.0 * work + 1e6, "{work}, then {spent}")
                    }
                    None => decided = (verdict != Verdict::Unknown).then_some((verdict, spent)),
                }
            }
        });
    }
}
