//! Bounds on the total variation between two matrix-product states, however spread their distributions are.
//!
//! The difference d = p − q is itself a chain of small real matrices. It is built from the last site to the first in
//! an orthonormal basis, so that what p and q share cancels without loss of digits. Each prefix of an outcome is then a
//! short vector v. The sum F(v) of |d| over its continuations is a seminorm, and the scale is such that F(v) ≤ ‖v‖.
//!
//! There are too many prefixes to follow, but F(v ± w) ≤ F(v) + F(w), with equality if v and w are parallel. So prefixes
//! that point much the same way are added into one *bundle*. What is left at the end is a lower bound on Σ|d|, and the
//! parts that stood across their bundles limit how much more there can be.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::advance;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::Bit;
use crate::circuit::matrix::{Complex, Matrix, ONE, inner, weight};
use crate::decide::bounds::Bounds;
use crate::decide::event::Event;
use crate::decide::finding::Finding;
use crate::sim::{Factors, Mps, factor};
use crate::verdict::Proof;

/// The share of the tolerance that truncating the difference may cost.
const TRUNCATION_SHARE: f64 = 1.0 / 64.0;

type Vector = Vec<Complex>;

pub struct Difference<'a> {
    states: [&'a Mps; 2],
    bits: &'a [Bit],
    /// The vector of the empty prefix.
    start: Vector,
    /// For each site and value of its bit, the matrix that takes a prefix's vector on.
    steps: Vec<[Matrix; 2]>,
    /// A bound on the sum of |d| for what this chain gets wrong.
    error: f64,
}

/// A Hermitian matrix as the real one Re H + Im H, which has the same Frobenius norm.
fn packed(hermitian: &Matrix) -> impl Iterator<Item = Complex> {
    hermitian.entries().iter().map(|entry| (entry.re + entry.im).into())
}

fn unpacked(entries: &[Complex], size: usize) -> Matrix {
    Matrix::from_fn(size, size, |row, column| {
        let (here, opposite) = (entries[row * size + column].re, entries[column * size + row].re);
        Complex::new(here + opposite, here - opposite) / 2.0
    })
}

impl<'a> Difference<'a> {
    /// Site k of each state is read into `bits[k]`.
    ///
    /// For each state, a continuation leaves a Hermitian matrix on the bond before it. `basis` has these, as pairs, for
    /// orthonormal combinations of the continuations. With the states' centres on the last site that is read, an error
    /// in such a matrix costs no more than its trace norm over all prefixes together.
    pub fn new(states: [&'a Mps; 2], bits: &'a [Bit], tolerance: f64, meter: &Meter) -> Attempt<Self> {
        let last = bits.len().checked_sub(1).ok_or(Obstacle::NotTried)?;
        let mut centred = states.map(Mps::clone);
        centred.iter_mut().try_for_each(|state| state.focus(last, meter))?;
        let mut basis =
            vec![centred.each_ref().map(|state| Matrix::identity(state.slice(last, 0).columns()))];
        let (mut steps, mut error) = (Vec::new(), 4.0 * (centred[0].error() + centred[1].error()));
        for site in (0..=last).rev() {
            let slices = [0, 1].map(|bit| centred.each_ref().map(|state| state.slice(site, bit)));
            let [first, second] = slices[0].each_ref().map(Matrix::rows);
            let (length, rank) = (first * first + second * second, basis.len());
            let products: usize =
                slices[0].iter().map(|slice| slice.entries().len() * (slice.rows() + slice.columns())).sum();
            meter.spend((2 * rank * (products + 2 * rank * length + 500)) as f64)?;
            meter.hold((10 * rank * length) as f64)?;

            // One column for each value of the bit and each pair of the basis.
            let mut spanned = Matrix::zeros(length, 2 * rank);
            for (column, (slices, pair)) in
                slices.iter().flat_map(|slices| basis.iter().map(move |pair| (slices, pair))).enumerate()
            {
                let [a, b] = [0, 1].map(|side| &(&slices[side] * &pair[side]) * &slices[side].adjoint());
                packed(&a)
                    .chain(packed(&b))
                    .enumerate()
                    .for_each(|(row, entry)| spanned[(row, column)] = entry * SQRT_2);
            }
            let to_trace_norm = ((first + second) as f64).sqrt();
            let rounding =
                (first + second + rank + 8) as f64 * f64::EPSILON * weight(spanned.entries()).sqrt();
            let cutoff =
                (TRUNCATION_SHARE * tolerance / (bits.len() as f64 * to_trace_norm)).max(rounding / 16.0);
            let Factors { left, right, dropped } = factor(spanned, cutoff);
            error += to_trace_norm * (dropped + rounding);
            if error > 1.0 {
                return Err(Obstacle::NotTried);
            }
            let step = |bit: usize| {
                Matrix::from_fn(right.rows(), rank, |row, k| right[(row, bit * rank + k)] * FRAC_1_SQRT_2)
            };
            steps.push([step(0), step(1)]);
            let columns = left.adjoint();
            let pair =
                |entries: &[Complex]| [unpacked(entries, first), unpacked(&entries[first * first..], second)];
            basis = (0..columns.rows()).map(|k| pair(columns.row(k))).collect();
        }
        steps.reverse();
        let start = basis.iter().map(|[p, q]| p[(0, 0)] - q[(0, 0)]).collect();
        Ok(Self { states, bits, start, steps, error })
    }

    /// The bounds that so many bundles give.
    pub fn bound(&self, bundles: usize, meter: &Meter) -> Attempt<Finding> {
        let total = |vectors: &[Vector]| vectors.iter().map(|vector| length(vector)).sum::<f64>();
        let mut vectors = vec![self.start.clone()];
        let (mut high, mut across, mut error) = (total(&vectors), 0.0, self.error);
        for steps in &self.steps {
            let (count, rank) = (2 * vectors.len(), steps[0].columns());
            meter.spend(
                (count * (steps[0].entries().len() + (rank + 10) * count.min(bundles) + 100)) as f64,
            )?;
            meter.hold((3 * count * (rank + 2)) as f64)?;
            error += (count + rank + 8) as f64 * f64::EPSILON * total(&vectors);
            vectors = vectors
                .iter()
                .flat_map(|vector| steps.each_ref().map(|step| advance(vector, step)))
                .collect();
            high = high.min(across + total(&vectors));
            if count > bundles {
                across += bundle(&mut vectors, bundles);
            }
        }
        let low = (total(&vectors) - error) / 2.0;
        let event = Event { hellinger: low.max(0.0).powi(2) / 2.0, ..self.telling_outcome() };
        let bounds = Bounds { high: (high + error) / 2.0, ..Bounds::at_least(low, Proof::Simulation) };
        Ok(Finding { event: Some(event), ..bounds.into() })
    }

    /// The outcome at the end of the way that always goes where more of the difference lies.
    fn telling_outcome(&self) -> Event {
        let (mut vector, mut rests, mut ones) = (self.start.clone(), [vec![ONE], vec![ONE]], Vec::new());
        for (site, steps) in self.steps.iter().enumerate() {
            let [zero, one] = steps.each_ref().map(|step| advance(&vector, step));
            let is_one = weight(&one) > weight(&zero);
            vector = if is_one { one } else { zero };
            rests = [0, 1].map(|side| advance(&rests[side], &self.states[side].slice(site, is_one.into())));
            ones.extend(is_one.then_some(self.bits[site]));
        }
        ones.sort_unstable();
        Event { ones, probabilities: rests.map(|rest| weight(&rest)), ..Event::default() }
    }
}

fn length(vector: &[Complex]) -> f64 {
    weight(vector).sqrt()
}

/// Adds vectors, each with a sign, into at most `most` bundles. Gives a bound on how much of ΣF that can lose.
fn bundle(vectors: &mut Vec<Vector>, most: usize) -> f64 {
    // Each new bundle forms around the vector that has lost most so far. `along` is its component along its bundle.
    let lengths: Vec<_> = vectors.iter().map(|vector| length(vector)).collect();
    let (mut along, mut home, mut count) = (vec![0.0f64; vectors.len()], vec![0; vectors.len()], 0);
    while count < most {
        let loss = |k: usize| lengths[k] - along[k].abs();
        let Some(centre) =
            (0..vectors.len()).filter(|k| loss(*k) > 0.0).max_by(|a, b| loss(*a).total_cmp(&loss(*b)))
        else {
            break;
        };
        for (k, vector) in vectors.iter().enumerate() {
            let component =
                if k == centre { lengths[k] } else { inner(&vectors[centre], vector).re / lengths[centre] };
            if component.abs() > along[k].abs() {
                (along[k], home[k]) = (component, count);
            }
        }
        count += 1;
    }
    let mut sums = vec![vec![Complex::default(); vectors[0].len()]; count.max(1)];
    for (k, vector) in vectors.iter().enumerate() {
        sums[home[k]].iter_mut().zip(vector).for_each(|(sum, entry)| *sum += entry * along[k].signum());
    }
    // For v = αu + r, F(v) ≤ |α|·F(u) + ‖r‖. The αs of one bundle u, with their signs, add up to 1.
    let (mut shares, mut lost) = (vec![0.0; sums.len()], 0.0);
    for (vector, home) in vectors.iter().zip(home) {
        let share = inner(&sums[home], vector).re / weight(&sums[home]).max(f64::MIN_POSITIVE);
        shares[home] += share.abs();
        lost += vector
            .iter()
            .zip(&sums[home])
            .map(|(entry, sum)| (entry - sum * share).norm_sqr())
            .sum::<f64>()
            .sqrt();
    }
    lost += sums.iter().zip(shares).map(|(sum, share)| (share - 1.0).max(0.0) * length(sum)).sum::<f64>();
    *vectors = sums;
    lost
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::tests::random_gates;
    use crate::circuit::{Gate, GateOp, Qubit};
    use crate::decide::engines::mps::tests::lined_up;
    use crate::decide::pair::{Context, Pair};
    use crate::decide::testing::*;
    use crate::{Level, Verdict};

    fn run<const BUNDLES: usize>(pair: &Pair, Context { meter, .. }: &Context) -> Attempt<Finding> {
        let ([a, b], bits) = lined_up(pair, meter);
        Difference::new([&a, &b], &bits, pair.tolerance(), meter)?.bound(BUNDLES, meter)
    }

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(run::<8>);
    }

    #[test]
    fn its_bounds_hold_with_few_bundles_and_meet_with_many() {
        for seed in 0..150 {
            let mut random = fastrand::Rng::with_seed(seed);
            let generic = (0..QUBITS as Qubit).map(|qubit| GateOp::new(Gate::U, &[qubit], &[1.1, 0.6, 0.4]));
            let first: Vec<_> = generic.chain(random_gates(&mut random, QUBITS, 15)).collect();
            let second = [&first[..], &random_gates(&mut random, QUBITS, 2)].concat();
            let count = random.u16(3..=5);
            let [a, b] = [first, second].map(|gates| measured(&gates, count));
            let truth = true_distance(&a, &b, Level::Outcome);
            let [.., exact] = [run::<1>, run::<2>, run::<4>, run::<32>].map(|run| {
                let bounds = finding(run, [&a, &b], at(Level::Outcome)).unwrap().bounds;
                verdict_within(Some(bounds), truth);
                bounds
            });
            assert!(exact.high - exact.low < 1e-9, "{exact:?}");
        }
    }

    /// Sixty coins, of which one is biased a little, so that no outcome moves by more than 1e-25.
    #[test]
    fn it_resolves_the_tolerance_on_a_flat_distribution() {
        let coins: String = (0..60).map(|qubit| format!("h q[{qubit}];")).collect();
        let fair = circuit(60, &format!("{coins} measure q->c;"));
        for (angle, verdict) in [(1.8e-8, Verdict::Equivalent), (2.2e-8, Verdict::Distinct)] {
            let biased = circuit(60, &format!("{coins} cz q[30],q[31]; ry({angle:e}) q[9]; measure q->c;"));
            let found = finding(run::<8>, [&fair, &biased], at(Level::Outcome)).unwrap();
            assert_eq!(verdict_within(Some(found.bounds), angle / 2.0), verdict);
        }
    }
}
