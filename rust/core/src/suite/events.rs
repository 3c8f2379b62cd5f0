//! The events by which a mutant's distribution can be told from the original's.
//!
//! A test should be short to read, so the events are of a few plain kinds that serve many mutants each: a parity, one
//! outcome, and the original's likeliest or possible outcomes. Only a mutant that escapes those gets a set of its own.
//! Under noise, events on few digits are tried too, since fewer errors reach them.

use std::sync::OnceLock;

use super::kernels::{most_telling, total};
use super::noise::Exposure;
use super::outcomes::{Distribution, Event, IMPOSSIBLE, Outcomes};
use super::statistics::{Contrast, Risks};

/// The probabilities that the sets of the likeliest outcomes add up to.
const LIKELY: [f64; 3] = [0.5, 0.9, 0.99];
/// A set of no more outcomes is as easy to read as a parity.
const FEW_OUTCOMES: usize = 8;
/// A set of more outcomes is a last resort.
const MANY_OUTCOMES: usize = 1024;

/// An event in brief. Most are only weighed, and never spelled out.
#[derive(Clone, Copy)]
pub enum Choice {
    /// The outcomes that are likelier than this in the original.
    Above(f64),
    /// The parity of these digits.
    Odd(u128),
    /// The outcome at this index of a [`Distribution`].
    Single(usize),
    /// The outcomes that are rarer in the mutant.
    Rarer,
    /// The outcomes that a rule picks by their probabilities on these digits alone, in the original and the mutant.
    On(usize, fn(f64, f64) -> bool),
}

#[inline(always)]
fn is_rarer(expected: f64, found: f64) -> bool {
    found < expected * (1.0 - 1e-12)
}

fn is_possible(expected: f64, _: f64) -> bool {
    expected > IMPOSSIBLE
}

/// The outcomes that are likelier than `floor` in the original.
struct LikelySet {
    floor: f64,
    size: usize,
    probability: f64,
}

/// The best of the events that have been weighed for one mutant.
pub struct Best {
    /// That which shows it soonest. Of several that are as good, the first is the easiest to read.
    pub choice: Choice,
    pub contrast: Contrast,
    pub shots: f32,
    /// That which stands the most noise.
    pub clearest: Contrast,
}

/// The events of one setting.
pub struct Events<'a> {
    pub outcomes: Outcomes<'a>,
    /// The possible outcomes, and then the likeliest ones.
    sets: Vec<LikelySet>,
    /// For each set of digits, the weight of the original's errors that reach it.
    weights: OnceLock<Vec<f64>>,
}

fn likely_sets(chances: &[f64]) -> Vec<LikelySet> {
    let mut falling = chances.to_vec();
    falling.sort_unstable_by(|a, b| b.total_cmp(a));
    let least_chance = |share: &f64| {
        let mut total = 0.0;
        // Outcomes that are equally likely stay together.
        falling.iter().find(|p| (total += **p, total >= *share).1).map(|p| p * (1.0 - 1e-9))
    };
    let set = |floor: f64| LikelySet {
        floor,
        size: falling.partition_point(|p| *p > floor),
        probability: total(chances, chances, |p, _| if p > floor { p } else { 0.0 }),
    };
    let floors = [IMPOSSIBLE].into_iter().chain(LIKELY.iter().rev().filter_map(least_chance));
    let mut sets: Vec<_> = floors.map(set).collect();
    sets.dedup_by_key(|set| set.size);
    sets
}

/// The events of one setting, as they are weighed for one mutant.
struct Weighing<'a> {
    events: &'a Events<'a>,
    mutant: usize,
    found: &'a Distribution,
    risks: &'a Risks,
    best: Best,
}

impl Weighing<'_> {
    /// Weighs an event that has the probability `p` in the original and `q` in the mutant.
    fn weigh(&mut self, choice: Choice, p: f64, q: f64) {
        let contrast = self.events.contrast(self.mutant, self.events.digits(choice), [p, q]);
        let shots = self.risks.shots(&contrast);
        if shots < self.best.shots {
            self.best = Best { choice, contrast, shots, ..self.best };
        }
        if contrast.clarity() > self.best.clearest.clarity() {
            self.best.clearest = contrast;
        }
    }

    fn is_killed(&self) -> bool {
        self.best.shots <= self.risks.most_shots
    }

    fn likely_sets(&mut self, sizes: impl std::ops::RangeBounds<usize>) {
        let (p, q) = (&self.events.outcomes.expected.chances, &self.found.chances);
        for LikelySet { floor, probability, .. } in
            self.events.sets.iter().filter(|set| sizes.contains(&set.size))
        {
            self.weigh(
                Choice::Above(*floor),
                *probability,
                total(p, q, |p, q| if p > *floor { q } else { 0.0 }),
            );
        }
    }

    fn parity(&mut self, digits: u128) {
        let (outcomes, event) = (&self.events.outcomes, Event::Odd(digits));
        let [p, q] = [&outcomes.expected, self.found].map(|one| outcomes.chance(&event, one));
        if p != q {
            self.weigh(Choice::Odd(digits), p, q);
        }
    }

    /// The parities that noise leaves the most of: at the given rates, and as the rates fall.
    fn sheltered_parities(&mut self) {
        let outcomes = &self.events.outcomes;
        if !outcomes.has_all() {
            let digits = outcomes.testbed.view.digits();
            (0..digits).for_each(|digit| self.parity(1 << digit));
            if !self.is_killed() {
                (0..digits).for_each(|high| (0..high).for_each(|low| self.parity(1 << high | 1 << low)));
            }
            return;
        }
        let (p, q, weights) = (outcomes.expected.odd(), self.found.odd(), self.events.weights());
        let scores: [fn(f64, f64) -> f64; 2] =
            [|gap, weight| gap - weight, |gap, weight| gap / (weight + 1e-9)];
        for score in scores {
            let scored =
                (1..p.len()).map(|digits| (digits, score((p[digits] - q[digits]).abs(), weights[digits])));
            let best = scored.reduce(|best, next| if next.1 > best.1 + 1e-9 { next } else { best });
            best.into_iter().for_each(|(digits, _)| self.parity(digits as u128));
        }
    }

    fn subsets(&mut self) {
        let expected = &self.events.outcomes.expected;
        for digits in (1..expected.chances.len()).filter(|digits| digits.count_ones() > 1) {
            let [p, q] = [expected, self.found].map(|one| one.marginal(digits));
            for picks in [is_possible, is_rarer] {
                let picked = || (0..=digits).filter(|outcome| picks(p[*outcome], q[*outcome]));
                let [p, q] = [&p, &q].map(|chances| picked().map(|outcome| chances[outcome]).sum::<f64>());
                // A smaller gap than that of the clearest event, under no less noise, is of no use.
                let weight = self.events.weights()[digits];
                if p - q > weight.min(weight * self.best.clearest.clarity()) / 2.0 {
                    self.weigh(Choice::On(digits, picks), p, q);
                }
            }
        }
    }

    fn all(mut self) -> Best {
        let outcomes = &self.events.outcomes;
        let (p, q) = (&outcomes.expected.chances, &self.found.chances);
        self.likely_sets(..=FEW_OUTCOMES);
        if outcomes.has_all() {
            self.parity(most_telling(outcomes.expected.odd(), self.found.odd()) as u128);
        }
        if p.len() > 1 {
            let index = most_telling(p, q);
            self.weigh(Choice::Single(index), p[index], q[index]);
        }
        self.likely_sets(FEW_OUTCOMES + 1..=MANY_OUTCOMES);
        if !self.is_killed() {
            self.likely_sets(MANY_OUTCOMES + 1..);
        }
        if !self.best.clearest.shows_anything() {
            return self.best;
        }
        if outcomes.is_noisy() {
            self.sheltered_parities();
        }
        if outcomes.tries_subsets() {
            self.subsets();
        }
        if !self.is_killed() {
            let expected = total(p, q, |p, q| if is_rarer(p, q) { p } else { 0.0 });
            self.weigh(Choice::Rarer, expected, total(p, q, |p, q| if is_rarer(p, q) { q } else { 0.0 }));
        }
        self.best
    }
}

impl<'a> Events<'a> {
    pub fn new(outcomes: Outcomes<'a>) -> Self {
        Self { sets: likely_sets(&outcomes.expected.chances), outcomes, weights: OnceLock::new() }
    }

    /// The digits that an event depends on.
    pub fn digits(&self, choice: Choice) -> u128 {
        match choice {
            Choice::Odd(digits) => digits,
            Choice::On(digits, _) => digits as u128,
            _ => self.outcomes.testbed.view.all_digits(),
        }
    }

    /// The errors of one circuit that can reach these digits.
    pub fn exposure(&self, subject: usize, digits: u128) -> Exposure {
        let cones = self.outcomes.testbed.subjects[subject].cones.as_ref();
        cones.map_or_else(Exposure::default, |cones| cones.exposure(self.outcomes.setting, digits))
    }

    fn weights(&self) -> &[f64] {
        let weight = |digits| self.exposure(self.outcomes.testbed.unmutated(), digits as u128).weight();
        self.weights.get_or_init(|| (0..self.outcomes.expected.chances.len()).map(weight).collect())
    }

    /// Of an event on these digits, which has these probabilities in the original and in a mutant.
    pub fn contrast(&self, mutant: usize, digits: u128, chances: [f64; 2]) -> Contrast {
        let subjects = [self.outcomes.testbed.unmutated(), mutant];
        Contrast { chances, exposures: subjects.map(|subject| self.exposure(subject, digits)) }
    }

    /// The events that best show a mutant with this distribution.
    pub fn best(&self, mutant: usize, found: &Distribution, risks: &Risks) -> Best {
        let (choice, nothing) = (Choice::Rarer, Contrast::default());
        let best = Best { choice, contrast: nothing, shots: f32::INFINITY, clearest: nothing };
        Weighing { events: self, mutant, found, risks, best }.all()
    }

    /// Spells out the choice for a mutant.
    pub fn event(&self, choice: Choice, found: &Distribution) -> Event {
        let (outcomes, expected) = (&self.outcomes, &self.outcomes.expected);
        let (p, q) = (&expected.chances, &found.chances);
        let among = |has: &dyn Fn(usize) -> bool| {
            Event::Among(
                (0..p.len()).filter(|index| has(*index)).map(|index| outcomes.outcome(index)).collect(),
            )
        };
        match choice {
            Choice::Above(floor) => among(&|index| p[index] > floor),
            Choice::Odd(digits) => Event::Odd(digits),
            Choice::Single(index) => Event::Among(vec![outcomes.outcome(index)]),
            Choice::Rarer => among(&|index| is_rarer(p[index], q[index])),
            Choice::On(digits, picks) => {
                let [p, q] = [expected, found].map(|one| one.marginal(digits));
                among(&|outcome| picks(p[outcome & digits], q[outcome & digits]))
            }
        }
    }
}
