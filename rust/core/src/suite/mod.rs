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
//! `docs/suite.md` describes the method for users.

mod allotment;
mod basis;
mod candidates;
mod checks;
mod cover;
mod events;
mod family;
mod kernels;
mod runs;
mod statistics;
mod table;
mod view;
mod witnesses;

pub use candidates::Setting;
pub use checks::{Check, Test};
pub use events::Event;
pub use view::View;

use crate::budget::{Attempt, Budget};
use crate::circuit::{Circuit, Readout};
use crate::decide::Binding;
use crate::mutants::Mutant;
use crate::options::Options;
use family::Family;
use statistics::Risks;
use table::Table;

/// What a suite must achieve.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The most shots of one test.
    pub shots: u32,
    /// The highest probability with which any test may fail on the original.
    pub false_alarm: f64,
    /// The highest probability with which a mutant may survive a test that is said to kill it.
    pub miss: f64,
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
    /// Each mutant that no test kills, with the shots that it needs, which are infinite if no setting shows it.
    pub unkilled: Vec<(usize, Attempt<f64>)>,
    /// Mutants such that settings which can kill them all can kill all the others.
    pub dominators: Vec<usize>,
    /// How many settings were tried.
    pub tried: usize,
    /// Whether those are all that there are.
    pub tried_all: bool,
    /// No fewer of those settings kill the same mutants.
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
    budget: Budget,
) -> Attempt<Suite> {
    let family = Family::new(original, mutants, options, budget)?;
    // Each mutant brings at most one check, so this share of the false alarms is never too generous.
    let risks = Risks::new(goal.false_alarm / mutants.len().max(1) as f64, goal, options.tolerance);
    let (settings, tried_all) = candidates::settings(&family)?;
    let mut table = Table::new(&family, risks);
    table.add(settings)?;
    if !tried_all {
        witnesses::add(&mut table, is_distinct);
    }

    let rows = table.hardest_rows();
    let (dominators, killers) = cover::dominators(&rows);
    let cover = cover::smallest(&killers, table.settings.len(), budget.work);
    let (allotted, has_fewest_shots) = allotment::fewest_shots(&rows, &cover.chosen, budget.work);
    let tests = checks::tests(&table, &allotted, goal)?;

    let mut is_killed = vec![false; mutants.len()];
    tests.iter().flat_map(|test| &test.kills).for_each(|mutant| is_killed[*mutant] = true);
    let unkilled = (0..mutants.len()).filter(|mutant| !is_killed[*mutant]);
    Ok(Suite {
        unkilled: unkilled.map(|mutant| (mutant, table.shots_needed(mutant))).collect(),
        tests,
        dominators,
        tried: table.settings.len(),
        tried_all,
        at_least: cover.at_least,
        has_fewest_shots,
        readout: family.asserted_readout(),
        is_dynamic: family.is_dynamic(),
        bindings: family.bindings.clone(),
        view: family.view.clone(),
    })
}
