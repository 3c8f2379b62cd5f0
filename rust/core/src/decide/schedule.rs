//! Which checker is tried when.
//!
//! Each kind of problem has a list of steps, which are taken in order until one proves a verdict. Exact methods come
//! first where they are cheap, since they also give a distance.

use super::checkers::{
    bases, bindings, branches, chains, cosets, deferring, edit_by_edit, folding, forms, grid, inputs,
    measurements, miter, padding, peeling, product_inputs, reduced, reductions, renamings, spectrum, state,
    table,
};
use super::family::{Aim, Family, Member};
use super::plan::Plan;
use super::problem::{Context, Cut, Finding, Outcomes, Pair, Problem, are_parallel};
use super::shared::{self, WHOLE_QUBITS};
use super::sweep::{DENSE_QUBITS, tableau_trial};
use super::trial::parameters;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::GateOp;
use crate::circuit::matrix::Complex;
use crate::options::{InputSet, Level, Measurements, Options};
use crate::sim::{Dense, PROBES, is_clifford};

/// Windows up to this width get their exact `unitary` distance before any bound is tried.
const SPECTRUM_QUBITS: usize = 7;
/// Up to this width, a table of all outcomes is quicker than even a trial of the tableau.
const TABLE_QUBITS: usize = 12;

/// Up to this many amplitudes over all inputs, a family is run on every input, which gives each distance.
const EXPERIMENT_AMPLITUDES: f64 = 1024.0;
/// What a checker may spend that comes early only because it may be quick.
const BRIEF: f64 = 3e7;
/// What simulating a wide residue may cost before a thorough search tries to make it narrow.
const BEFORE_SEARCH: f64 = 2e8;

/// A unit of work on a chain takes about this many times as long as one on a dense vector.
const CHAIN_COST: f64 = 6.0;

type SharedChecker = fn(&mut Family);

/// The checkers for all the mutants of one original. Each takes those that the earlier ones left open.
fn for_family(family: &Family) -> Vec<SharedChecker> {
    let mut steps = match &family.gates {
        Some(gates) if !family.context.options.is_scoped() => for_static_family(family, gates),
        _ => for_other_family(family),
    };
    if family.aim == Aim::Everything {
        steps.push(shared::one_by_one::check);
    }
    steps
}

fn for_static_family(family: &Family, gates: &[GateOp]) -> Vec<SharedChecker> {
    let (level, mut steps) = (family.context.options.level, Vec::<SharedChecker>::new());
    if !family.is_recovered && family.qubits > narrow_qubits(level) {
        steps.push(shared::recovery::check);
    }
    steps.push(if level == Level::Unitary { shared::operators::check } else { shared::states::check });
    if level == Level::Outcome {
        let clifford = gates.iter().all(is_clifford);
        // Probes give no distance, so narrow circuits do without them unless none is wanted.
        let least_qubits = if family.aim == Aim::Differences { PROBES } else { WHOLE_QUBITS };
        if family.qubits > least_qubits && family.measures_every_qubit() && !clifford {
            steps.push(shared::probes::check);
        }
        if family.qubits <= if clifford { WHOLE_QUBITS } else { DENSE_QUBITS } {
            steps.push(shared::tables::check);
        } else if family.aim == Aim::Everything {
            steps.push(shared::chains::check);
        }
    }
    steps
}

/// Where there are parameters, a scope or more than gates, each step takes one of those away.
fn for_other_family(family: &Family) -> Vec<SharedChecker> {
    let (options, is_static) = (family.context.options, family.gates.is_some());
    if options.level != Level::Outcome && options.renames_qubits() {
        return Vec::new();
    }
    if !parameters(family.original.body.iter()).is_empty() {
        return vec![shared::derived::with_bindings];
    }
    if is_static && asks_for_operators(&options, family.qubits) {
        return vec![shared::derived::as_operators];
    }
    if amplitudes(&options, family.qubits) <= EXPERIMENT_AMPLITUDES {
        return vec![shared::experiments::check];
    }
    let mut steps = Vec::<SharedChecker>::new();
    match is_static {
        false => steps.push(shared::derived::deferred),
        true if !family.aim.wants_links() => {}
        true if options.starts_from_zeros() => steps.push(shared::states::check),
        true => steps.push(shared::operators::check),
    }
    match options.starts_from_zeros() {
        _ if !family.aim.wants_differences() => {}
        false => steps.push(shared::derived::on_inputs),
        true if options.level != Level::Outcome => steps.push(shared::derived::in_bases),
        true => {}
    }
    steps
}

/// Whether the question is that of `unitary`, in other words.
fn asks_for_operators(options: &Options, qubits: usize) -> bool {
    let takes_any = matches!(options.inputs(qubits), InputSet::Any(list) if list.len() == qubits);
    takes_any && options.level != Level::Outcome && !options.discards_qubits()
}

/// How many amplitudes it takes to run circuits of this width on every input.
fn amplitudes(options: &Options, qubits: usize) -> f64 {
    options.inputs(qubits).count() * (qubits as f64).exp2()
}

fn for_pair<'a, 'p>(pair: &Pair<'p>, options: &Options) -> Plan<'a, Pair<'p>> {
    let plan = Plan::new(Obstacle::Work);
    let measures_padding =
        options.measurements == Measurements::All && pair.original.qubits != pair.mutant.qubits;
    if options.level == Level::Outcome && measures_padding {
        return plan.rely_on(padding::check);
    }
    if options.level != Level::Outcome && options.renames_qubits() {
        return plan.rely_on(renamings::check);
    }
    if options.level != Level::Outcome && pair.mutant.readout.is_some() {
        return plan.rely_on(measurements::check);
    }
    match pair.is_static() {
        true if !options.is_scoped() => for_static_pair(pair, options),
        true if asks_for_operators(options, pair.qubits()) => plan.rely_on(inputs::as_operators),
        false if pair.has_parameters() => for_parameters(),
        _ => for_other_pair(pair, options),
    }
}

fn for_parameters<'a, 'p>() -> Plan<'a, Pair<'p>> {
    (Plan::new(Obstacle::Parameter).briefly(reductions::to_window, BRIEF).briefly(grid::check_window, BRIEF))
        .rely_on(bindings::check)
        .then(forms::check)
        .then(grid::check_window)
        .then(grid::check)
        .then(peeling::thoroughly)
        .then(edit_by_edit::check)
}

/// For dynamic circuits, and for any under a scope.
fn for_other_pair<'a, 'p>(pair: &Pair<'p>, options: &Options) -> Plan<'a, Pair<'p>> {
    let (is_static, from_zeros) = (pair.is_static(), options.starts_from_zeros());
    let is_narrow =
        amplitudes(options, pair.qubits()) <= if from_zeros { (DENSE_QUBITS as f64).exp2() } else { 4096.0 };
    let mut plan = Plan::new(if from_zeros { Obstacle::Work } else { Obstacle::Inputs });
    if is_narrow {
        plan = plan.rely_on(branches::check);
    }
    plan = plan.briefly(reductions::to_window, BRIEF);
    let is_compiled = !pair.is_peeled && !pair.mutant.edits.is_near(&pair.original.body);
    if is_compiled {
        plan = plan.then(peeling::quickly).then(folding::check_pair);
    }
    plan = plan.briefly(branches::check, if is_narrow { 0.0 } else { BRIEF });
    if !is_static {
        plan = plan.then(deferring::check);
    }
    // The checker to rely on is the one whose obstacle is the true cause.
    plan = match (from_zeros, is_narrow) {
        (true, _) if options.level == Level::Outcome => plan,
        (true, _) => plan.then(reduced::check).then(bases::check),
        (false, true) => plan.then(inputs::some),
        (false, false) => plan.rely_on(inputs::some).then(miter::check).then(inputs::nearby),
    };
    plan = match (from_zeros, is_narrow) {
        (true, true) => plan,
        (true, false) => plan.rely_on(branches::check),
        (false, true) => plan.then(inputs::all),
        (false, false) => plan.then(branches::check).then(inputs::all),
    };
    if is_compiled {
        plan = plan.then(peeling::thoroughly);
    }
    plan.then(reductions::to_window).then(edit_by_edit::check)
}

fn for_static_pair<'a, 'p>(pair: &Pair<'p>, options: &Options) -> Plan<'a, Pair<'p>> {
    let plan = Plan::new(Obstacle::Work);
    let directly = |plan: Plan<'a, Pair<'p>>| match options.level {
        Level::Outcome if pair.qubits() <= DENSE_QUBITS => {
            plan.rely_on(reductions::to_outcomes).then(reductions::to_window)
        }
        Level::Outcome => plan.then(reductions::to_window).rely_on(reductions::to_outcomes),
        _ => plan.rely_on(reductions::to_window),
    };
    let by_peeling = |plan: Plan<'a, Pair<'p>>| {
        let plan = plan.then(peeling::quickly).then(folding::check_pair);
        plan.briefly(peeling::and_simulate, BEFORE_SEARCH).then(peeling::thoroughly)
    };
    let plan = if pair.is_peeled || pair.mutant.edits.is_near(&pair.original.body) {
        directly(plan)
    } else if pair.qubits() <= narrow_qubits(options.level) {
        by_peeling(directly(plan))
    } else if Member::is_small(&pair.mutant) {
        // A few edits far apart are no compilation, but peeling may yet shorten what lies between them.
        let mut plan = plan.briefly(reductions::to_window, BRIEF);
        if options.level == Level::Outcome {
            plan = plan.briefly(reductions::to_outcomes, BRIEF);
        }
        directly(by_peeling(plan))
    } else {
        directly(by_peeling(plan))
    };
    plan.then(edit_by_edit::check)
}

/// Up to this width, taking two circuits whole costs little more than peeling them, and always gives a distance.
fn narrow_qubits(level: Level) -> usize {
    if level == Level::Unitary { SPECTRUM_QUBITS } else { TABLE_QUBITS }
}

fn for_cut<'a, 'p>(cut: &Cut<'p>, options: &Options) -> Plan<'a, Cut<'p>> {
    let (plan, qubits) = (Plan::new(Obstacle::Work), cut.window.qubits.len());
    match options.level {
        Level::Unitary if qubits <= SPECTRUM_QUBITS => {
            plan.rely_on(spectrum::check).then(folding::check).then(product_inputs::check)
        }
        Level::Unitary => plan.then(folding::check).then(product_inputs::check).rely_on(spectrum::check),
        _ if qubits <= DENSE_QUBITS => plan.rely_on(state::check).then(folding::check),
        _ => plan.then(folding::check).rely_on(state::check),
    }
}

fn for_outcomes<'a, 'p>(outcomes: &Outcomes<'p>, context: Context) -> Plan<'a, Outcomes<'p>> {
    let plan = Plan::new(Obstacle::Work);
    let Some([a, b]) = &outcomes.statics else { return plan.rely_on(branches::check_outcomes) };
    let dense = if are_parallel(&a.readout, &b.readout) { table::check } else { branches::check_outcomes };
    let gates = a.gates.len() + b.gates.len();
    let trial = tableau_trial(gates);
    match a.qubits.max(b.qubits) {
        ..=TABLE_QUBITS => plan.rely_on(dense).briefly(cosets::check, trial),
        qubits if qubits <= DENSE_QUBITS => {
            plan.briefly(cosets::check, trial).then(dense).rely_on(chains::check)
        }
        // A chain may take about as long as a table would, before the table is made.
        qubits => {
            let by_table = Dense::<Complex>::gate_cost(qubits) * gates as f64;
            let plan = plan.briefly(cosets::check, trial);
            match by_table <= context.meter.work && Dense::<Complex>::fits(qubits, &context.meter).is_ok() {
                true => plan.briefly(chains::check, by_table / CHAIN_COST).then(dense).rely_on(chains::check),
                false => plan.rely_on(chains::check).then(dense),
            }
        }
    }
}

/// The context in which problems are decided by this schedule.
pub fn context(options: Options, meter: Meter) -> Context {
    Context { options, meter, schedule: decide }
}

/// Runs the shared checkers on a family.
pub fn decide_family(family: &mut Family) {
    for_family(family).into_iter().for_each(|check| check(family));
}

fn decide(problem: &Problem, context: Context) -> Attempt<Finding> {
    match problem {
        Problem::Pair(pair) => for_pair(pair, &context.options).run(pair, context),
        Problem::Cut(cut) => {
            let has_one_state =
                context.options.starts_from_zeros() && cut.prefix.iter().all(|op| op.as_gate().is_some());
            let context = if has_one_state { context } else { context.on_operators() };
            for_cut(cut, &context.options).run(cut, context)
        }
        Problem::Outcomes(outcomes) => for_outcomes(outcomes, context).run(outcomes, context),
    }
}
