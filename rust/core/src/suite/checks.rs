//! From the chosen settings to tests, with exact probabilities.
//!
//! Each mutant is left to one setting. There the hardest is taken first, and brings a new event only if no earlier one
//! shows it, which keeps a test short. The false alarms are shared equally among all the bounds of all the tests. Then
//! a test gets the fewest shots at which each bound still catches its mutants.

use super::Goal;
use super::allotment::Allotment;
use super::candidates::Setting;
use super::events::Events;
use super::noise::Exposure;
use super::outcomes::{Distribution, Event, Outcomes};
use super::runs::Run;
use super::statistics::{ROUNDING, at_least, bisect, boundary, catches, least_failing};
use super::table::Table;
use crate::budget::Attempt;

/// The share of the memory for the distributions of the mutants that wait for their checks.
const WAITING_SHARE: f64 = 1.0 / 8.0;
/// What an outcome in a check takes, here and as the text that the user gets.
const OUTCOME_BYTES: f64 = 128.0;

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
    /// Its probability in the original, without noise.
    pub probability: f64,
    /// The least count that passes.
    pub least: u32,
    /// The greatest.
    pub most: u32,
}

/// An upper bound on a count that is yet to be set. A lower bound is an upper one on the other outcomes.
#[derive(Clone, Copy)]
struct Side {
    /// The greatest probability in the original.
    expected: f64,
    /// The least probability in a mutant that it must catch.
    nearest: f64,
}

/// A check that is yet to get its bounds.
struct Draft {
    event: Event,
    /// The digits that it depends on.
    digits: u128,
    probability: f64,
    /// For mutants in which the event is rarer, and for those in which it is more common.
    sides: [Option<Side>; 2],
}

/// A probability as each of the two sides sees it.
fn on_both_sides(probability: f64) -> [f64; 2] {
    [1.0 - probability, probability]
}

impl Draft {
    /// The least that a mutant gives each side, in any member of its class and under any errors.
    fn least_chances(&self, events: &Events, mutant: usize, found: &Distribution, slack: f64) -> [f64; 2] {
        let exposure = events.exposure(mutant, self.digits);
        on_both_sides(events.outcomes.chance(&self.event, found)).map(|chance| exposure.least(chance) - slack)
    }

    fn must_catch(&mut self, least_chances: [f64; 2], original: Exposure) {
        let most = on_both_sides(self.probability).map(|chance| original.most(chance).max(0.0) + ROUNDING);
        let side = usize::from(least_chances[1] - most[1] > least_chances[0] - most[0]);
        let side_so_far = self.sides[side].get_or_insert(Side { expected: most[side], nearest: 1.0 });
        side_so_far.nearest = side_so_far.nearest.min(least_chances[side]);
    }
}

/// A setting with the original's run in it. Only one is held at a time.
struct Writing<'a> {
    table: &'a Table<'a>,
    run: Run<'a>,
    events: Events<'a>,
}

impl<'a> Writing<'a> {
    fn new(table: &'a Table, setting: usize) -> Attempt<Self> {
        let setting = &table.settings[setting];
        let run = Run::new(table.testbed, setting.binding, &setting.input)?;
        Ok(Self { table, events: Events::new(Outcomes::new(table.testbed, setting, &run.ending)?), run })
    }

    /// Chooses events that show `mutants`, the hardest first, within about `shots`. Their sets of outcomes come out of
    /// `room`, and a mutant is passed over if its set does not fit.
    fn drafts(&self, mutants: &[usize], shots: f32, room: &mut usize) -> Vec<Draft> {
        let (testbed, risks, events) = (self.table.testbed, &self.table.risks, &self.events);
        let at_once = (testbed.asked.bytes() * WAITING_SHARE / events.outcomes.bytes()) as usize;
        let mut drafts: Vec<Draft> = Vec::new();
        for mutants in mutants.chunks(at_once.max(1)) {
            let all = self
                .run
                .each(mutants, |mutant, ending| Ok((mutant, events.outcomes.distribution(mutant, &ending)?)));
            for (mutant, found) in all.into_iter().flatten() {
                let shows_it = |draft: &Draft| {
                    let chances = [draft.probability, events.outcomes.chance(&draft.event, &found)];
                    risks.shots(&events.contrast(mutant, draft.digits, chances)) <= shots
                };
                let at = drafts.iter().position(shows_it).unwrap_or(drafts.len());
                if at == drafts.len() {
                    let choice = events.best(mutant, &found, risks).choice;
                    let event = events.event(choice, &found);
                    if let Event::Among(outcomes) = &event {
                        let Some(left) = room.checked_sub(outcomes.len()) else { continue };
                        *room = left;
                    }
                    let probability = events.outcomes.chance(&event, &events.outcomes.expected);
                    drafts.push(Draft {
                        event,
                        digits: events.digits(choice),
                        probability,
                        sides: [None; 2],
                    });
                }
                let draft = &mut drafts[at];
                let least_chances = draft.least_chances(events, mutant, &found, risks.slack);
                draft.must_catch(least_chances, events.exposure(testbed.unmutated(), draft.digits));
            }
        }
        drafts
    }

    /// The test of these drafts, with the fewest shots at which each still catches its mutants.
    fn test(&self, drafts: Vec<Draft>, estimate: u32, false_alarm: f64, goal: Goal, is_first: bool) -> Test {
        let is_enough = |shots| {
            sides(&drafts).all(|side| catches(shots, [side.expected, side.nearest], false_alarm, goal.miss))
        };
        let shots = bisect(1, if is_enough(estimate) { estimate } else { goal.shots }, is_enough);
        let failing_count = |side: Side| least_failing(shots, side.expected, false_alarm);
        let failing =
            drafts.iter().map(|draft| draft.sides.map(|side| side.map_or(shots + 1, failing_count)));
        let failing: Vec<_> = failing.collect();
        // On each side, the least probability that is caught often enough. Above 1, there is none.
        let least_caught =
            |count| boundary(0.0, 2.0, |chance| 1.0 - at_least(count, shots, chance) <= goal.miss);
        let caught_from: Vec<_> = failing.iter().map(|counts| counts.map(least_caught)).collect();

        let (testbed, slack) = (self.table.testbed, self.table.risks.slack);
        let mut kills = Vec::from_iter(0..testbed.mutants.len());
        let is_caught = self.run.each(&kills, |mutant, ending| {
            let found = self.events.outcomes.distribution(mutant, &ending)?;
            Ok(drafts.iter().zip(&caught_from).any(|(draft, caught_from)| {
                let chances = draft.least_chances(&self.events, mutant, &found, slack);
                chances.iter().zip(caught_from).any(|(chance, from)| chance >= from)
            }))
        });
        kills.retain(|mutant| {
            is_caught[*mutant] == Ok(true) || (is_first && testbed.has_other_readout(*mutant))
        });
        let check = |(Draft { event, probability, .. }, failing): (Draft, [u32; 2])| Check {
            event,
            probability,
            least: shots + 1 - failing[0],
            most: failing[1] - 1,
        };
        let checks = drafts.into_iter().zip(failing).map(check).collect();
        Test { setting: self.events.outcomes.setting.clone(), shots, checks, kills }
    }
}

fn sides(drafts: &[Draft]) -> impl Iterator<Item = &Side> {
    drafts.iter().flat_map(|draft| draft.sides.iter().flatten())
}

/// The mutants that are left to each setting, the hardest first. Each goes where it has the most shots to spare.
fn share_out(table: &Table, allotment: &Allotment) -> Vec<Vec<usize>> {
    let mut shares = vec![Vec::new(); allotment.len()];
    let to_sample = |mutant: &usize| table.can_kill(*mutant) && !table.testbed.has_other_readout(*mutant);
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

/// A test for each setting of the allotment that kills something.
pub fn tests(table: &Table, allotment: &Allotment, goal: Goal) -> Attempt<Vec<Test>> {
    let (mut drafts, mut room) = (Vec::new(), (table.testbed.asked.bytes() / OUTCOME_BYTES) as usize);
    for ((setting, shots), share) in allotment.iter().zip(share_out(table, allotment)) {
        drafts.push(Writing::new(table, *setting)?.drafts(&share, *shots, &mut room));
    }
    let bounds: usize = drafts.iter().map(|drafts| sides(drafts).count()).sum();
    let (false_alarm, mut tests) = (goal.false_alarm / bounds.max(1) as f64, Vec::new());
    for ((setting, shots), drafts) in allotment.iter().zip(drafts) {
        let estimate = (*shots as u32).min(goal.shots);
        let test = Writing::new(table, *setting)?.test(drafts, estimate, false_alarm, goal, tests.is_empty());
        tests.extend((!test.kills.is_empty()).then_some(test));
    }
    Ok(tests)
}
