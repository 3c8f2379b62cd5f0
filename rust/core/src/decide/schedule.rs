//! Which checker is tried when.
//!
//! Each kind of problem has a list of steps, which are taken in order until one proves a verdict. Exact methods come
//! first where they are cheap, since they also give a distance.

use super::checkers::{
    branches, cosets, edit_by_edit, folding, measurements, padding, peeling, product_inputs, reductions,
    renamings, spectrum, state, table, tree,
};
use super::family::Family;
use super::problem::{Answer, Context, Cut, Finding, Outcomes, Pair, Problem, are_parallel};
use super::shared::{self, WHOLE_QUBITS};
use super::sweep::{DENSE_QUBITS, tableau_trial};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::options::{Level, Measurements, Options};
use crate::sim::is_clifford;
use crate::verdict::Verdict;

/// Windows up to this width get their exact `unitary` distance before any bound is tried.
const SPECTRUM_QUBITS: usize = 7;
/// Up to this width, a table of all outcomes is quicker than even a trial of the tableau.
const TABLE_QUBITS: usize = 12;

/// The checkers for all the mutants of one original. Each takes those that the earlier ones left open.
fn for_family(family: &Family) -> Vec<fn(&mut Family)> {
    let mut steps: Vec<fn(&mut Family)> = Vec::new();
    if family.gates.is_some()
        && !family.is_recovered
        && family.qubits > narrow_qubits(family.context.options.level)
    {
        steps.push(shared::recovery::check);
    }
    match (&family.gates, family.context.options.level) {
        (None, _) => {}
        (Some(_), Level::Unitary) => steps.push(shared::operators::check),
        (Some(_), Level::State) => steps.push(shared::states::check),
        (Some(gates), Level::Outcome) => {
            let clifford = gates.iter().all(is_clifford);
            steps.push(shared::states::check);
            if family.qubits > WHOLE_QUBITS && family.measures_every_qubit() && !clifford {
                steps.push(shared::probes::check);
            }
            if family.qubits <= if clifford { WHOLE_QUBITS } else { DENSE_QUBITS } {
                steps.push(shared::tables::check);
            }
        }
    }
    steps.push(shared::one_by_one::check);
    steps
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
    let plan = match options.level {
        Level::Outcome => plan,
        _ if pair.is_static() => plan.then(measurements::check),
        _ => Plan::new(Obstacle::Dynamic),
    };
    let directly = |plan: Plan<'a, Pair<'p>>| match options.level {
        Level::Outcome if pair.qubits() <= DENSE_QUBITS => {
            plan.rely_on(reductions::to_outcomes).then(reductions::to_window)
        }
        Level::Outcome => plan.then(reductions::to_window).rely_on(reductions::to_outcomes),
        _ if pair.is_static() => plan.rely_on(reductions::to_window),
        _ => plan.then(reductions::to_window).rely_on(reductions::to_outcomes),
    };
    let by_peeling = |plan: Plan<'a, Pair<'p>>| {
        plan.then(peeling::quickly).then(folding::check_pair).then(peeling::thoroughly)
    };
    let plan = if pair.is_peeled || pair.mutant.edits.is_near(&pair.original.body) {
        directly(plan)
    } else if pair.qubits() <= narrow_qubits(options.level) {
        by_peeling(directly(plan))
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

fn for_outcomes<'a, 'p>(outcomes: &Outcomes<'p>) -> Plan<'a, Outcomes<'p>> {
    let plan = Plan::new(Obstacle::Work);
    let Some([a, b]) = &outcomes.statics else { return plan.rely_on(branches::check) };
    let dense = if are_parallel(&a.readout, &b.readout) { table::check } else { branches::check };
    let trial = tableau_trial(a.gates.len() + b.gates.len());
    match a.qubits.max(b.qubits) {
        ..=TABLE_QUBITS => plan.rely_on(dense).briefly(cosets::check, trial),
        qubits if qubits <= DENSE_QUBITS => {
            plan.briefly(cosets::check, trial).then(dense).rely_on(tree::check)
        }
        _ => plan.briefly(cosets::check, trial).rely_on(tree::check).then(dense),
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
        Problem::Cut(cut) => for_cut(cut, &context.options).run(cut, context),
        Problem::Outcomes(outcomes) => for_outcomes(outcomes).run(outcomes, context),
    }
}

type Checker<'a, P> = fn(&'a P, Context) -> Attempt<Answer<'a>>;

struct Step<'a, P> {
    check: Checker<'a, P>,
    most_work: f64,
    /// Whether what stops this checker is what the user is told.
    is_main: bool,
}

/// The steps for one problem. Each has the whole budget, unless it is only tried briefly.
struct Plan<'a, P> {
    steps: Vec<Step<'a, P>>,
    /// Why the problem stays open, if nothing stops the main checker and yet it proves no verdict.
    otherwise: Obstacle,
}

impl<'a, P> Plan<'a, P> {
    fn new(otherwise: Obstacle) -> Self {
        Self { steps: Vec::new(), otherwise }
    }

    fn with(mut self, step: Step<'a, P>) -> Self {
        self.steps.push(step);
        self
    }

    /// Adds the main checker: the one that more budget would help most.
    fn rely_on(self, check: Checker<'a, P>) -> Self {
        self.with(Step { check, most_work: f64::INFINITY, is_main: true })
    }

    fn then(self, check: Checker<'a, P>) -> Self {
        self.briefly(check, f64::INFINITY)
    }

    fn briefly(self, check: Checker<'a, P>, most_work: f64) -> Self {
        self.with(Step { check, most_work, is_main: false })
    }

    fn run(self, problem: &'a P, context: Context) -> Attempt<Finding> {
        let (mut obstacle, mut is_borderline) = (self.otherwise, false);
        for step in self.steps {
            match step.take(problem, context) {
                Ok(Some(found)) if found.bounds.verdict(context.options.tolerance) != Verdict::Unknown => {
                    return Ok(found);
                }
                Ok(found) => is_borderline |= found.is_some_and(|found| found.bounds.distance.is_some()),
                Err(stopped_by) if step.is_main => obstacle = stopped_by,
                Err(_) => {}
            }
        }
        Err(if is_borderline { Obstacle::Borderline } else { obstacle })
    }
}

impl<'a, P> Step<'a, P> {
    /// What the checker finds, by itself or through the smaller problem that it hands on.
    fn take(&self, problem: &'a P, context: Context) -> Attempt<Option<Finding>> {
        let context = context.at_most(self.most_work);
        Ok(match (self.check)(problem, context)? {
            Answer::Pass => None,
            Answer::Found(finding) => Some(finding),
            Answer::Reduced(smaller, relation) => {
                let Finding { bounds, event } = decide(&smaller, context)?;
                Some(Finding {
                    bounds: relation.carry(bounds),
                    event: event.filter(|event| relation.keeps(event)),
                })
            }
        })
    }
}
