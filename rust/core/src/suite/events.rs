//! The original's distribution in one setting, and the events by which a mutant's can be told from it.
//!
//! A test should be short to read, so the events are of a few plain kinds that serve many mutants each: a parity, one
//! outcome, and the original's likeliest or possible outcomes. Only a mutant that escapes those gets a set of its own.

use std::f64::consts::FRAC_PI_2;
use std::sync::OnceLock;

use super::family::{Family, Subject};
use super::runs::Ending;
use super::statistics::Risks;
use crate::budget::Attempt;
use crate::circuit::{Gate, GateOp, Qubit};
use crate::sim::{PreparedGate, Vector};

/// An outcome that is less likely than this is taken to be impossible.
const IMPOSSIBLE: f64 = 1e-20;
/// The probabilities that the sets of the likeliest outcomes add up to.
const LIKELY: [f64; 3] = [0.5, 0.9, 0.99];
/// A set of no more outcomes is as easy to read as a parity.
const FEW_OUTCOMES: usize = 8;

/// A set of outcomes. An outcome is a number whose binary digits a [`View`](super::View) explains.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Those that have an odd number of ones among these digits.
    Odd(u128),
    /// These, in rising order.
    Among(Vec<u128>),
}

/// Replaces each entry k by the sum of all entries, each with the sign of its index's parity on the digits k.
pub fn walsh_hadamard(values: &mut [f64]) {
    for half in (0..values.len().ilog2()).map(|digit| 1 << digit) {
        for block in values.chunks_exact_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
}

/// The probabilities of the outcomes that a [`Reference`] has. The rest of the probability lies elsewhere.
pub struct Distribution {
    chances: Vec<f64>,
    odd: OnceLock<Vec<f64>>,
}

impl Distribution {
    /// For each set of digits, the probability that their parity is odd. It must have every outcome.
    fn odd(&self) -> &[f64] {
        self.odd.get_or_init(|| {
            let mut means = self.chances.clone();
            walsh_hadamard(&mut means);
            means.iter_mut().for_each(|mean| *mean = (1.0 - *mean) / 2.0);
            means
        })
    }

    /// How many numbers it may come to hold.
    pub fn size(&self) -> usize {
        2 * self.chances.len()
    }
}

/// The index at which two lists of probabilities are easiest to tell apart.
fn most_telling(first: &[f64], second: &[f64]) -> usize {
    let (mut best, mut best_score) = (0, 0.0);
    for (index, (p, q)) in first.iter().zip(second).enumerate() {
        // The squared gap over its variance. The last term keeps rounding from winning where both are 0 or 1.
        let (gap, variance) = ((p - q) * (p - q), (p + q) * (2.0 - p - q) + 1e-13);
        if gap > best_score * variance {
            (best, best_score) = (index, gap / variance * (1.0 + 1e-9));
        }
    }
    best
}

/// What the original shows in one setting.
pub struct Reference<'a> {
    family: &'a Family<'a>,
    /// The gates that turn the basis into Z.
    rotations: Vec<PreparedGate>,
    /// The outcomes that distributions have, in rising order. With none, they have them all.
    listed: Option<Vec<u128>>,
    pub expected: Distribution,
    /// The possible outcomes and then the likeliest ones, each with their probability.
    sets: Vec<(Event, f64)>,
}

/// Calls `add` with the outcome and the probability of each amplitude.
fn for_each_outcome(ending: &Ending, digits: &[u128], mut add: impl FnMut(u128, f64)) {
    for (settled, vector) in ending {
        match vector {
            Vector::Sparse(terms, _) => {
                for (index, amplitude) in terms {
                    let ones = digits.iter().enumerate().filter(|(qubit, _)| index >> qubit & 1 == 1);
                    add(ones.fold(*settled, |outcome, (_, mask)| outcome | mask), amplitude.norm_sqr());
                }
            }
            Vector::Dense(amplitudes) => {
                // Counting up to an index whose lowest 1 is qubit k flips the qubits up to k.
                let flips =
                    digits.iter().scan(0, |flips, mask| Some(*flips | mask).inspect(|all| *flips = *all));
                let (flips, mut outcome): (Vec<_>, _) = (flips.chain([0]).collect(), *settled);
                for (index, amplitude) in amplitudes.iter().enumerate() {
                    add(outcome, amplitude.norm_sqr());
                    outcome ^= flips[index.trailing_ones() as usize];
                }
            }
        }
    }
}

impl<'a> Reference<'a> {
    /// `basis` has a letter for each qubit.
    pub fn new(family: &'a Family, original: &Subject, ending: &Ending, basis: &[u8]) -> Attempt<Self> {
        let rotation = |(qubit, letter): (usize, &u8)| match letter {
            b'X' => Some(GateOp::new(Gate::H, &[qubit as Qubit], &[])),
            b'Y' => Some(GateOp::new(Gate::Rx, &[qubit as Qubit], &[FRAC_PI_2])),
            _ => None,
        };
        let rotations = basis.iter().enumerate().filter_map(rotation).map(|gate| PreparedGate::new(&gate));
        let expected = Distribution { chances: Vec::new(), odd: OnceLock::new() };
        let mut new =
            Self { family, rotations: rotations.collect(), listed: None, expected, sets: Vec::new() };
        let ending = new.rotated(ending)?;
        let amplitudes: usize = ending.iter().map(|(_, vector)| vector.size()).sum();
        if (family.view.digits() as f64).exp2() > (FEW_OUTCOMES * amplitudes) as f64 {
            let (digits, mut listed) =
                (family.view.digits_of_qubits(original.qubits, &original.readout), vec![]);
            for_each_outcome(&ending, &digits, |outcome, p| {
                listed.extend((p > IMPOSSIBLE).then_some(outcome))
            });
            listed.sort_unstable();
            listed.dedup();
            new.listed = Some(listed);
        }
        new.expected = new.measured(original, &ending);
        new.sets = new.likely_sets();
        Ok(new)
    }

    fn rotated(&self, ending: &Ending) -> Attempt<Ending> {
        let (mut ending, mut meter) = (ending.clone(), self.family.meter());
        ending.iter_mut().try_for_each(|(_, vector)| vector.apply_all(&self.rotations, &mut meter))?;
        Ok(ending)
    }

    fn index(&self, outcome: u128) -> Option<usize> {
        self.listed.as_ref().map_or(Some(outcome as usize), |listed| listed.binary_search(&outcome).ok())
    }

    fn outcome(&self, index: usize) -> u128 {
        self.listed.as_ref().map_or(index as u128, |listed| listed[index])
    }

    fn measured(&self, subject: &Subject, ending: &Ending) -> Distribution {
        let view = &self.family.view;
        let mut chances = vec![0.0; self.listed.as_ref().map_or_else(|| 1 << view.digits(), Vec::len)];
        for_each_outcome(ending, &view.digits_of_qubits(subject.qubits, &subject.readout), |outcome, p| {
            if let Some(index) = self.index(outcome) {
                chances[index] += p;
            }
        });
        Distribution { chances, odd: OnceLock::new() }
    }

    /// What a circuit with this ending shows in the same setting.
    pub fn distribution(&self, subject: &Subject, ending: &Ending) -> Attempt<Distribution> {
        match self.rotations.is_empty() {
            true => Ok(self.measured(subject, ending)),
            false => Ok(self.measured(subject, &self.rotated(ending)?)),
        }
    }

    fn among(&self, has: impl Fn(usize) -> bool) -> Event {
        let indices = (0..self.expected.chances.len()).filter(|index| has(*index));
        Event::Among(indices.map(|index| self.outcome(index)).collect())
    }

    fn likely_sets(&self) -> Vec<(Event, f64)> {
        let (chances, mut falling) = (&self.expected.chances, self.expected.chances.clone());
        falling.sort_by(|a, b| b.total_cmp(a));
        let least_chance = |share: &f64| {
            let mut total = 0.0;
            // Outcomes that are equally likely stay together.
            falling.iter().find(|p| (total += **p, total >= *share).1).map(|p| p * (1.0 - 1e-9))
        };
        let floors = [IMPOSSIBLE].into_iter().chain(LIKELY.iter().rev().filter_map(least_chance));
        let mut sets: Vec<_> = floors.map(|floor| self.among(|index| chances[index] > floor)).collect();
        sets.dedup();
        sets.into_iter()
            .map(|set| (self.chance(&set, &self.expected), set))
            .map(|(p, set)| (set, p))
            .collect()
    }

    /// The probability of one of its events.
    pub fn chance(&self, event: &Event, distribution: &Distribution) -> f64 {
        match event {
            Event::Odd(digits) => distribution.odd()[*digits as usize],
            Event::Among(outcomes) => {
                outcomes.iter().filter_map(|outcome| Some(distribution.chances[self.index(*outcome)?])).sum()
            }
        }
    }

    /// The event that shows a mutant soonest, and the shots that it takes.
    pub fn best_event(&self, found: &Distribution, risks: &Risks) -> (std::borrow::Cow<'_, Event>, f32) {
        use std::borrow::Cow::{Borrowed, Owned};
        let shots = |event: &Event, p: f64| risks.shots(p, self.chance(event, found));
        let own = |event: Event| (shots(&event, self.chance(&event, &self.expected)), Owned(event));
        let sets = |are_few: bool| {
            let is_few = |set: &Event| matches!(set, Event::Among(all) if all.len() <= FEW_OUTCOMES);
            let chosen = self.sets.iter().filter(move |(set, _)| is_few(set) == are_few);
            chosen.map(|(set, p)| (shots(set, *p), Borrowed(set)))
        };
        let (p, q) = (&self.expected.chances, &found.chances);
        let parity = (self.listed.is_none())
            .then(|| own(Event::Odd(most_telling(self.expected.odd(), found.odd()) as u128)));
        let single = (p.len() > 1).then(|| own(Event::Among(vec![self.outcome(most_telling(p, q))])));
        // Of several that are as good, the first is the easiest to read.
        let plain = sets(true).chain(parity).chain(single).chain(sets(false));
        let mut best = plain.min_by(|a, b| a.0.total_cmp(&b.0)).expect("some outcome is possible");
        if best.0 > risks.most_shots && best.0.is_finite() {
            let tailored = own(self.among(|index| q[index] < p[index] * (1.0 - 1e-12)));
            best = if tailored.0 < best.0 { tailored } else { best };
        }
        (best.1, best.0)
    }
}
