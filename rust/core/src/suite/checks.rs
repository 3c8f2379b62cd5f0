//! From the chosen settings to tests, with exact probabilities.
//!
//! Each mutant is left to one setting. There the hardest is taken first, and brings a new event only if no earlier one
//! shows it, which keeps a test short. The false alarms are shared equally among all the bounds of all the tests. Then
//! a test gets the fewest shots at which each bound still catches its mutants.

use rayon::prelude::*;

use super::Goal;
use super::allotment::Allotment;
use super::candidates::Setting;
use super::events::{Event, Reference};
use super::runs::Run;
use super::statistics::{ROUNDING, at_least, bisect, boundary};
use super::table::Table;
use crate::budget::Attempt;

/// A test passes if each of its checks does.
#[derive(Clone, Debug)]
pub struct Test {
    /// How it runs the circuit.
    pub setting: Setting,
    /// How often.
    pub shots: u32,
    /// What it asserts of the outcomes.
    pub checks: Vec<Check>,
    /// The mutants that pass it with no more than the goal's probability.
    pub kills: Vec<usize>,
}

/// Bounds on the number of shots that fall into an event.
#[derive(Clone, Debug)]
pub struct Check {
    /// The event.
    pub event: Event,
    /// Its probability in the original.
    pub probability: f64,
    /// The least count that passes.
    pub least: u32,
    /// The greatest.
    pub most: u32,
}

/// An upper bound on a count that is yet to be set. A lower bound is an upper one on the other outcomes.
#[derive(Clone, Copy)]
struct Side {
    /// The probability in the original, rounded up.
    expected: f64,
    /// The least probability in a mutant that it must catch.
    nearest: f64,
}

impl Side {
    /// The least count that fails.
    fn failing(&self, shots: u32, false_alarm: f64) -> u32 {
        bisect(0, shots + 1, |count| at_least(count, shots, self.expected) <= false_alarm)
    }
}

/// A check that is yet to get its bounds.
struct Draft {
    event: Event,
    probability: f64,
    /// For mutants in which the event is rarer, and for those in which it is more common.
    sides: [Option<Side>; 2],
}

/// A probability as each of the two sides sees it.
fn on_both_sides(probability: f64) -> [f64; 2] {
    [1.0 - probability, probability]
}

impl Draft {
    fn must_catch(&mut self, probability: f64, slack: f64) {
        let side = usize::from(probability > self.probability);
        let expected = on_both_sides(self.probability)[side].max(0.0) + ROUNDING;
        let side_so_far = self.sides[side].get_or_insert(Side { expected, nearest: 1.0 });
        side_so_far.nearest = side_so_far.nearest.min(on_both_sides(probability)[side] - slack);
    }
}

/// A test that is being written.
struct Writing<'a> {
    table: &'a Table<'a>,
    setting: &'a Setting,
    run: Run<'a>,
    reference: Reference<'a>,
    drafts: Vec<Draft>,
}

impl<'a> Writing<'a> {
    /// Chooses events that show `mutants`, the hardest first, within about `shots`.
    fn new(table: &'a Table, setting: &'a Setting, mutants: &[usize], shots: f32) -> Attempt<Self> {
        let (family, risks) = (table.family, &table.risks);
        let run = Run::new(family, setting.binding, &setting.input)?;
        let reference = Reference::new(family, &run.circuits.original, &run.ending, &setting.basis)?;
        let at_once = family.meter().bytes as usize / (16 * reference.expected.size());
        let mut drafts: Vec<Draft> = Vec::new();
        for mutants in mutants.chunks(at_once.max(1)) {
            let all =
                run.each(mutants, |one, ending| reference.distribution(&run.circuits.mutants[one], &ending));
            for found in all.iter().flatten() {
                let chance = |draft: &Draft| reference.chance(&draft.event, found);
                let earlier =
                    drafts.iter().position(|draft| risks.shots(draft.probability, chance(draft)) <= shots);
                let at = earlier.unwrap_or_else(|| {
                    let event = reference.event(reference.best_choice(found, risks).0, found);
                    let probability = reference.chance(&event, &reference.expected);
                    drafts.push(Draft { event, probability, sides: [None; 2] });
                    drafts.len() - 1
                });
                let probability = chance(&drafts[at]);
                drafts[at].must_catch(probability, risks.slack);
            }
        }
        Ok(Self { table, setting, run, reference, drafts })
    }

    fn sides(&self) -> impl Iterator<Item = &Side> {
        self.drafts.iter().flat_map(|draft| draft.sides.iter().flatten())
    }

    fn fewest_shots(&self, estimate: u32, false_alarm: f64, goal: Goal) -> u32 {
        let catches = |side: &Side, shots| at_least(side.failing(shots, false_alarm), shots, side.nearest);
        let is_enough =
            |shots| self.sides().all(|side| 1.0 - catches(side, shots) <= goal.miss * (1.0 - 1e-6));
        bisect(1, if is_enough(estimate) { estimate } else { goal.shots }, is_enough)
    }

    fn finish(self, estimate: u32, false_alarm: f64, goal: Goal, asserts_readout: bool) -> Test {
        let shots = self.fewest_shots(estimate, false_alarm, goal);
        let (mut checks, mut caught_from) = (Vec::new(), Vec::new());
        for Draft { event, probability, sides } in self.drafts {
            let failing = sides.map(|side| side.map_or(shots + 1, |side| side.failing(shots, false_alarm)));
            // On each side, the least probability that is caught often enough. Above 1, there is none.
            let is_caught = |count, chance| 1.0 - at_least(count, shots, chance) <= goal.miss;
            caught_from.push(failing.map(|count| boundary(0.0, 2.0, |chance| is_caught(count, chance))));
            checks.push(Check { event, probability, least: shots + 1 - failing[0], most: failing[1] - 1 });
        }

        let (family, slack) = (self.table.family, self.table.risks.slack);
        let mutants: Vec<_> = (0..family.mutants.len()).collect();
        let killed = self.run.each(&mutants, |mutant, ending| {
            let found = self.reference.distribution(&self.run.circuits.mutants[mutant], &ending)?;
            Ok(checks.iter().zip(&caught_from).any(|(check, caught_from)| {
                let chances = on_both_sides(self.reference.chance(&check.event, &found));
                chances.iter().zip(caught_from).any(|(chance, from)| chance - slack >= *from)
            }))
        });
        let is_killed = |mutant: &usize| {
            killed[*mutant] == Ok(true) || (asserts_readout && family.has_other_readout(*mutant))
        };
        Test {
            setting: self.setting.clone(),
            shots,
            kills: mutants.into_iter().filter(is_killed).collect(),
            checks,
        }
    }
}

/// The mutants that are left to each setting, the hardest first. Each goes where it has the most shots to spare.
fn share_out(table: &Table, allotment: &Allotment) -> Vec<Vec<usize>> {
    let mut shares = vec![Vec::new(); allotment.len()];
    let to_sample = |mutant: &usize| table.can_kill(*mutant) && !table.family.has_other_readout(*mutant);
    for mutant in (0..table.least.len()).filter(to_sample) {
        let load = |at: &usize| table.columns[allotment[*at].0][mutant] / allotment[*at].1;
        let at = (0..allotment.len()).min_by(|a, b| load(a).total_cmp(&load(b))).expect("it is a cover");
        shares[at].push(mutant);
    }
    for (share, (setting, _)) in shares.iter_mut().zip(allotment) {
        share.sort_by(|a, b| table.columns[*setting][*b].total_cmp(&table.columns[*setting][*a]));
    }
    shares
}

/// A test for each setting of the allotment.
pub fn tests(table: &Table, allotment: &Allotment, goal: Goal) -> Attempt<Vec<Test>> {
    let writings = allotment.par_iter().zip(share_out(table, allotment));
    let writings =
        writings.map(|((at, shots), share)| Writing::new(table, &table.settings[*at], &share, *shots));
    let writings: Vec<_> = writings.collect::<Attempt<_>>()?;
    let bounds: usize = writings.iter().map(|writing| writing.sides().count()).sum();
    let false_alarm = goal.false_alarm / bounds.max(1) as f64;
    let finish = |(index, (writing, (_, shots))): (usize, (Writing, &(usize, f32)))| {
        writing.finish((*shots as u32).min(goal.shots), false_alarm, goal, index == 0)
    };
    Ok(writings.into_par_iter().zip(allotment).enumerate().map(finish).collect())
}
