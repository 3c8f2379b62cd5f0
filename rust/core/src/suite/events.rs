//! The original's distribution in one setting, and the events by which a mutant's can be told from it.
//!
//! A test should be short to read, so the events are of a few plain kinds that serve many mutants each: a parity, one
//! outcome, and the original's likeliest or possible outcomes. Only a mutant that escapes those gets a set of its own.

use std::sync::OnceLock;

use super::basis::Basis;
use super::family::{Family, Subject};
use super::kernels::{most_telling, total, walsh_hadamard};
use super::runs::Ending;
use super::statistics::Risks;
use crate::budget::Attempt;
use crate::circuit::matrix::Complex;
use crate::sim::Vector;
use crate::sum::sum;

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

/// An event in brief. Most are only weighed, and never spelled out.
#[derive(Clone, Copy)]
pub enum Choice {
    /// The outcomes that are likelier than this in the original.
    Above(f64),
    /// The parity of these digits.
    Odd(usize),
    /// The outcome at this index of a [`Distribution`].
    Single(usize),
    /// The outcomes that are rarer in the mutant.
    Rarer,
}

#[inline(always)]
fn is_rarer(expected: f64, found: f64) -> bool {
    found < expected * (1.0 - 1e-12)
}

/// The outcomes that are likelier than `floor` in the original.
struct LikelySet {
    floor: f64,
    size: usize,
    probability: f64,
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
            walsh_hadamard(&mut means, usize::MAX);
            means.iter_mut().for_each(|mean| *mean = (1.0 - *mean) / 2.0);
            means
        })
    }

    /// How many numbers it may come to hold.
    pub fn size(&self) -> usize {
        2 * self.chances.len()
    }
}

/// What the original shows in one setting.
pub struct Reference<'a> {
    family: &'a Family<'a>,
    basis: Basis,
    /// The outcomes that distributions have, in rising order. With none, they have them all.
    listed: Option<Vec<u128>>,
    pub expected: Distribution,
    sets: Vec<LikelySet>,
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
        let expected = Distribution { chances: Vec::new(), odd: OnceLock::new() };
        let mut new = Self { family, basis: Basis::new(basis), listed: None, expected, sets: Vec::new() };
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
        let mut meter = self.family.meter();
        ending
            .iter()
            .map(|(settled, vector)| Ok((*settled, self.basis.turned(vector, &mut meter)?)))
            .collect()
    }

    fn index(&self, outcome: u128) -> Option<usize> {
        self.listed.as_ref().map_or(Some(outcome as usize), |listed| listed.binary_search(&outcome).ok())
    }

    fn outcome(&self, index: usize) -> u128 {
        self.listed.as_ref().map_or(index as u128, |listed| listed[index])
    }

    fn measured(&self, subject: &Subject, ending: &Ending) -> Distribution {
        let view = &self.family.view;
        let digits = view.digits_of_qubits(subject.qubits, &subject.readout);
        let shows_qubits_in_order = self.listed.is_none()
            && view.digits() == digits.len()
            && digits.iter().enumerate().all(|(qubit, mask)| *mask == 1 << qubit);
        let chances = match &ending[..] {
            [(0, Vector::Dense(amplitudes))] if shows_qubits_in_order => {
                amplitudes.iter().map(Complex::norm_sqr).collect()
            }
            _ => {
                let mut chances =
                    vec![0.0; self.listed.as_ref().map_or_else(|| 1 << view.digits(), Vec::len)];
                for_each_outcome(ending, &digits, |outcome, p| {
                    if let Some(index) = self.index(outcome) {
                        chances[index] += p;
                    }
                });
                chances
            }
        };
        Distribution { chances, odd: OnceLock::new() }
    }

    /// What a circuit with this ending shows in the same setting.
    pub fn distribution(&self, subject: &Subject, ending: &Ending) -> Attempt<Distribution> {
        match self.basis.is_plain() {
            true => Ok(self.measured(subject, ending)),
            false => Ok(self.measured(subject, &self.rotated(ending)?)),
        }
    }

    /// The sets of the possible outcomes and then of the likeliest ones.
    fn likely_sets(&self) -> Vec<LikelySet> {
        let (chances, mut falling) = (&self.expected.chances, self.expected.chances.clone());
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

    /// The probability of one of its events.
    pub fn chance(&self, event: &Event, distribution: &Distribution) -> f64 {
        match event {
            Event::Odd(digits) => distribution.odd()[*digits as usize],
            Event::Among(outcomes) => {
                sum(outcomes.iter().filter_map(|outcome| Some(distribution.chances[self.index(*outcome)?])))
            }
        }
    }

    /// The kind of event that shows a mutant soonest, and the shots that it takes.
    pub fn best_choice(&self, found: &Distribution, risks: &Risks) -> (Choice, f32) {
        let (p, q) = (&self.expected.chances, &found.chances);
        let likely = |are_few: bool| {
            self.sets.iter().filter(move |set| (set.size <= FEW_OUTCOMES) == are_few).map(|set| {
                let (floor, expected) = (set.floor, set.probability);
                let chance = total(p, q, |p, q| if p > floor { q } else { 0.0 });
                (Choice::Above(floor), risks.shots(expected, chance))
            })
        };
        let telling = |choice: fn(usize) -> Choice, p: &[f64], q: &[f64]| {
            let index = most_telling(p, q);
            (choice(index), risks.shots(p[index], q[index]))
        };
        let parity = self.listed.is_none().then(|| telling(Choice::Odd, self.expected.odd(), found.odd()));
        let single = (p.len() > 1).then(|| telling(Choice::Single, p, q));
        // Of several that are as good, the first is the easiest to read.
        let plain = likely(true).chain(parity).chain(single).chain(likely(false));
        let best = plain.min_by(|a, b| a.1.total_cmp(&b.1)).expect("some outcome is possible");
        if best.1 <= risks.most_shots || best.1.is_infinite() {
            return best;
        }
        let expected = total(p, q, |p, q| if is_rarer(p, q) { p } else { 0.0 });
        let shots = risks.shots(expected, total(p, q, |p, q| if is_rarer(p, q) { q } else { 0.0 }));
        if shots < best.1 { (Choice::Rarer, shots) } else { best }
    }

    /// Spells out the choice for a mutant.
    pub fn event(&self, choice: Choice, found: &Distribution) -> Event {
        let (p, q) = (&self.expected.chances, &found.chances);
        let among = |has: &dyn Fn(usize) -> bool| {
            Event::Among((0..p.len()).filter(|index| has(*index)).map(|index| self.outcome(index)).collect())
        };
        match choice {
            Choice::Above(floor) => among(&|index| p[index] > floor),
            Choice::Odd(digits) => Event::Odd(digits as u128),
            Choice::Single(index) => Event::Among(vec![self.outcome(index)]),
            Choice::Rarer => among(&|index| is_rarer(p[index], q[index])),
        }
    }
}
