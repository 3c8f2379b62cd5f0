//! The distributions of outcomes in one setting: the original's, and a mutant's beside it.

use std::sync::OnceLock;

use super::basis::Basis;
use super::candidates::Setting;
use super::kernels::{total, walsh_hadamard};
use super::runs::Ending;
use super::testbed::Testbed;
use crate::budget::Attempt;
use crate::circuit::matrix::Complex;
use crate::sim::Vector;
use crate::sum::sum;

/// An outcome that is less likely than this is taken to be impossible.
pub const IMPOSSIBLE: f64 = 1e-20;
/// Distributions have every outcome unless there are this many times more outcomes than amplitudes.
const SPARSENESS: f64 = 8.0;
/// Under noise they have every outcome of so many digits, and every subset of the digits is tried.
pub const FEW_DIGITS: usize = 6;

/// A set of outcomes. An outcome is a number whose binary digits a [`View`](super::View) explains.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Those that have an odd number of ones among these digits.
    Odd(u128),
    /// These, in rising order.
    Among(Vec<u128>),
}

#[derive(Default)]
pub struct Distribution {
    /// The probabilities of the outcomes that its [`Outcomes`] has.
    pub chances: Vec<f64>,
    /// The other outcomes with their probabilities, if there is noise. Without it their total is enough.
    others: Vec<(u128, f64)>,
    odd: OnceLock<Vec<f64>>,
}

impl Distribution {
    /// For each set of digits, the probability that their parity is odd. It must have every outcome.
    pub fn odd(&self) -> &[f64] {
        self.odd.get_or_init(|| {
            let mut means = self.chances.clone();
            walsh_hadamard(&mut means, usize::MAX);
            means.iter_mut().for_each(|mean| *mean = (1.0 - *mean) / 2.0);
            means
        })
    }

    /// The probabilities of the outcomes of these digits alone, each at the index that has the other digits 0.
    pub fn marginal(&self, digits: usize) -> [f64; 1 << FEW_DIGITS] {
        let mut marginal = [0.0; 1 << FEW_DIGITS];
        self.chances.iter().enumerate().for_each(|(outcome, chance)| marginal[outcome & digits] += chance);
        marginal
    }
}

/// The outcomes of one setting, and how likely the original makes them.
pub struct Outcomes<'a> {
    pub testbed: &'a Testbed<'a>,
    pub setting: &'a Setting,
    basis: Basis,
    /// The outcomes that distributions have, in rising order. With none, they have them all.
    listed: Option<Vec<u128>>,
    pub expected: Distribution,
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

impl<'a> Outcomes<'a> {
    /// From the original's ending on the setting's input.
    pub fn new(testbed: &'a Testbed, setting: &'a Setting, ending: &Ending) -> Attempt<Self> {
        let letters: Vec<_> = testbed.shared.iter().map(|qubit| setting.basis[usize::from(*qubit)]).collect();
        let basis = Basis::new(&letters);
        let mut new = Self { testbed, setting, basis, listed: None, expected: Distribution::default() };
        let (ending, original) = (new.turned(ending)?, testbed.unmutated());
        let amplitudes: usize = ending.iter().map(|(_, vector)| vector.size()).sum();
        let count = (testbed.view.digits() as f64).exp2();
        let is_dense =
            count <= SPARSENESS * amplitudes as f64 && testbed.asked.meter().hold(2.0 * count).is_ok();
        if !is_dense && !new.tries_subsets() {
            let mut listed = Vec::new();
            for_each_outcome(&ending, new.digits(original), |outcome, p| {
                listed.extend((p > IMPOSSIBLE).then_some(outcome))
            });
            listed.sort_unstable();
            listed.dedup();
            new.listed = Some(listed);
        }
        new.expected = new.measured(original, &ending);
        Ok(new)
    }

    pub fn is_noisy(&self) -> bool {
        self.testbed.subjects[0].cones.is_some()
    }

    /// Whether checks may look at any subset of the digits.
    pub fn tries_subsets(&self) -> bool {
        self.is_noisy() && self.testbed.view.digits() <= FEW_DIGITS
    }

    /// Whether distributions have every outcome, each at its own index.
    pub fn has_all(&self) -> bool {
        self.listed.is_none()
    }

    /// About what it takes, as does each distribution in its setting.
    pub fn bytes(&self) -> f64 {
        (3 * size_of_val(&self.expected.chances[..])) as f64
    }

    fn digits(&self, subject: usize) -> &'a [u128] {
        &self.testbed.subjects[subject].digits[..self.testbed.shared.len()]
    }

    fn turned(&self, ending: &Ending) -> Attempt<Ending> {
        let meter = self.testbed.asked.meter();
        ending.iter().map(|(settled, vector)| Ok((*settled, self.basis.turned(vector, &meter)?))).collect()
    }

    fn index(&self, outcome: u128) -> Option<usize> {
        self.listed.as_ref().map_or(Some(outcome as usize), |listed| listed.binary_search(&outcome).ok())
    }

    pub fn outcome(&self, index: usize) -> u128 {
        self.listed.as_ref().map_or(index as u128, |listed| listed[index])
    }

    fn measured(&self, subject: usize, ending: &Ending) -> Distribution {
        let (digits, mut found) = (self.digits(subject), Distribution::default());
        let count = self.listed.as_ref().map_or_else(|| 1 << self.testbed.view.digits(), Vec::len);
        let shows_qubits_in_order = digits.iter().enumerate().all(|(qubit, mask)| *mask == 1 << qubit);
        if let [(0, Vector::Dense(amplitudes))] = &ending[..]
            && self.has_all()
            && shows_qubits_in_order
        {
            found.chances = amplitudes.iter().map(Complex::norm_sqr).collect();
            found.chances.resize(count, 0.0);
            return found;
        }
        found.chances = vec![0.0; count];
        for_each_outcome(ending, digits, |outcome, p| match self.index(outcome) {
            Some(index) => found.chances[index] += p,
            None => found.others.extend((self.is_noisy() && p > 0.0).then_some((outcome, p))),
        });
        found
    }

    /// What a mutant with this ending shows.
    pub fn distribution(&self, mutant: usize, ending: &Ending) -> Attempt<Distribution> {
        match self.basis.is_plain() {
            true => Ok(self.measured(mutant, ending)),
            false => Ok(self.measured(mutant, &self.turned(ending)?)),
        }
    }

    /// The probability of an event. A set of outcomes must be of those that distributions have.
    pub fn chance(&self, event: &Event, found: &Distribution) -> f64 {
        match (event, &self.listed) {
            (Event::Odd(digits), None) => found.odd()[*digits as usize],
            (Event::Odd(digits), Some(listed)) => {
                let all = listed
                    .iter()
                    .copied()
                    .zip(found.chances.iter().copied())
                    .chain(found.others.iter().copied());
                sum(all.filter(|(outcome, _)| (outcome & digits).count_ones() % 2 == 1).map(|(_, p)| p))
            }
            (Event::Among(outcomes), _) => {
                sum(outcomes.iter().filter_map(|outcome| Some(found.chances[self.index(*outcome)?])))
            }
        }
    }

    /// The Bhattacharyya coefficient of the original's distribution and another.
    pub fn overlap(&self, found: &Distribution) -> f64 {
        total(&self.expected.chances, &found.chances, |p, q| (p * q).sqrt())
    }
}
