//! The smallest set of tests that kills a program's mutants.
//!
//! A test has a [`Setting`], which is an input and a basis to measure in, a number of shots, and [`Check`]s. A check
//! bounds how many of the shots may fall into an [`Event`], which is a set of outcomes.
//!
//! 1. `candidates` lists the settings that are worth trying, and `witnesses` adds one for each mutant that escapes them.
//! 2. `table` estimates, for each setting and mutant, the shots that tell the mutant from the original.
//! 3. `cover` chooses the fewest settings that kill every mutant, and `allotment` those with the fewest shots.
//! 4. `checks` writes each test's checks from exact binomial tails. What a test is said to kill rests on those alone.
//!
//! On a device, `noise` widens the probability of each event to a range, and all else stays the same.
//! `docs/suite.md` describes the method for users.

mod allotment;
mod asked;
mod basis;
mod candidates;
mod checks;
mod cover;
mod events;
mod kernels;
mod noise;
mod outcomes;
mod runs;
mod statistics;
mod table;
mod testbed;
mod view;
mod witnesses;

pub use candidates::Setting;
pub use checks::{Check, Test};
pub use noise::{Noise, Operation};
pub use outcomes::Event;
pub use view::View;

use crate::budget::{Attempt, Budget, Obstacle};
use crate::circuit::{Circuit, Readout};
use crate::mutants::Mutant;
use crate::question::Options;
use asked::{Asked, Binding};
use statistics::Risks;
use table::{Row, Table};
use testbed::Testbed;

/// What a suite must achieve.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The most shots of one test.
    pub shots: u32,
    /// The highest probability with which any test may fail on the original.
    pub false_alarm: f64,
    /// The highest probability with which a mutant may survive a test that is said to kill it.
    pub miss: f64,
    /// How far a probability of a mutant may be from that of another for which it stands.
    pub slack: f64,
}

/// Why no test kills a mutant.
#[derive(Clone, Copy, Debug)]
pub enum Survival {
    /// It takes about this many shots.
    Slight(f64),
    /// The noise can hide its difference, however many shots there are. It would be killed at this share of the rates
    /// within this many shots, unless its errors have no bound.
    Hidden(Option<(f64, f64)>),
    /// No setting that was tried shows a difference.
    Unseen,
    /// It could not be run, or its check could not be held.
    Blocked(Obstacle),
}

/// The tests of one program. Mutants are named by their positions in the list that was given.
#[derive(Clone, Debug)]
pub struct Suite {
    /// The tests.
    pub tests: Vec<Test>,
    /// What the digits of an outcome stand for.
    pub view: View,
    /// The values of the parameters that a [`Setting`] refers to.
    pub bindings: Vec<Binding>,
    /// The original's final measurements, if the first test has to assert them because a mutant has others.
    pub readout: Option<Readout>,
    /// Whether the original or a mutant measures before its end, resets or branches.
    pub is_dynamic: bool,
    /// The mutants that no test kills.
    pub unkilled: Vec<(usize, Survival)>,
    /// Mutants such that settings which can kill them all can kill all the others.
    pub dominators: Vec<usize>,
    /// How many settings were tried.
    pub tried: usize,
    /// Whether those are all that there are.
    pub tried_all: bool,
    /// No fewer tests in those settings kill the same mutants, whatever their checks.
    pub at_least: usize,
    /// Whether no other choice of as many settings is estimated to take fewer shots.
    pub has_fewest_shots: bool,
}

/// The tests that kill `mutants`, which should be one of each class. `is_distinct` says which are proved to
/// differ from the original. The `options` must not rename qubits.
///
/// Fails if the original cannot be simulated. The result depends neither on the machine nor on the threads.
pub fn design(
    original: &Circuit,
    mutants: &[Mutant],
    is_distinct: &[bool],
    options: Options,
    goal: Goal,
    noise: Option<&Noise>,
    budget: Budget,
) -> Attempt<Suite> {
    let testbed = Testbed::new(original, mutants, Asked::new(options, budget), noise)?;
    // Each mutant brings at most one check, so this share of the false alarms is never too generous.
    let risks = Risks::new(goal.false_alarm / mutants.len().max(1) as f64, goal);
    let (settings, tried_all) = candidates::settings(&testbed)?;
    let mut table = Table::new(&testbed, risks);
    table.add(settings)?;
    if !tried_all {
        witnesses::add(&mut table, is_distinct);
    }

    let rows = table.hardest_rows();
    let (dominators, killers) = cover::dominators(rows.iter().map(Row::killers).collect());
    let cover = cover::smallest(&killers, table.settings.len(), budget.work);
    let (allotted, has_fewest_shots) = allotment::fewest_shots(&rows, &cover.chosen, budget.work);
    let tests = checks::tests(&table, &allotted, goal)?;

    let mut is_killed = vec![false; mutants.len()];
    tests.iter().flat_map(|test| &test.kills).for_each(|mutant| is_killed[*mutant] = true);
    let unkilled = (0..mutants.len()).filter(|mutant| !is_killed[*mutant]);

    // A better test may kill where the estimates do not, so only the kills that are possible at all give a bound.
    let killed = (0..mutants.len()).filter(|mutant| is_killed[*mutant]);
    let (_, possible) =
        cover::dominators(killed.map(|mutant| (mutant, table.possible[mutant].clone())).collect());
    let is_same_problem = possible.len() == killers.len() && possible.iter().all(|one| killers.contains(one));
    let at_least = match is_same_problem {
        true => cover.at_least,
        false => cover::smallest(&possible, table.settings.len(), budget.work).at_least,
    };
    Ok(Suite {
        unkilled: unkilled.map(|mutant| (mutant, table.survival(mutant))).collect(),
        tests,
        dominators,
        tried: table.settings.len(),
        tried_all: tried_all && table.is_whole,
        at_least,
        has_fewest_shots,
        readout: testbed.asserted_readout(),
        is_dynamic: testbed.is_dynamic(),
        bindings: testbed.bindings.clone(),
        view: testbed.view.clone(),
    })
}
