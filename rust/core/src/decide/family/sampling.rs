//! Lower bounds on a distance from a few outcomes: certain ones, and randomised ones from outcomes that were drawn.
//!
//! Wide distributions can be so flat that no single outcome moves by the tolerance. There the outcomes are drawn from
//! the original's distribution p, so that the relative change |q(b)/p(b) − 1| has a mean of at most twice the total
//! variation, and Markov's inequality turns several large changes into a proof.

use crate::circuit::matrix::Complex;

/// The probability with which [`least_mean`] may be too high.
const RISK: f64 = 1e-13;

/// The absolute value of an outcome's amplitude before and after an edit, and a bound on the error of each.
#[derive(Clone, Copy)]
pub struct Change {
    pub before: f64,
    pub after: f64,
    pub error: f64,
}

impl Change {
    pub fn new((before, after): (Complex, Complex), error: f64) -> Self {
        Self { before: before.norm_sqr().sqrt(), after: after.norm_sqr().sqrt(), error }
    }

    /// The least change in the probability, as a part of what it was.
    pub fn relative(self) -> f64 {
        shift([self]) / (self.before + self.error).powi(2)
    }
}

/// The most probability that a set of different outcomes gains or loses, which the total variation is no less than.
pub fn shift(changes: impl IntoIterator<Item = Change>) -> f64 {
    let (mut gained, mut lost) = (0.0, 0.0);
    for Change { before, after, error } in changes {
        let (gain, doubt) = (after * after - before * before, 2.0 * error * (before + after + error));
        gained += f64::max(gain - doubt, 0.0);
        lost += f64::max(-gain - doubt, 0.0);
    }
    f64::max(gained, lost)
}

/// A lower bound on the total variation, from independent draws that are within `bias` of the original's distribution.
pub fn sampled_shift(changes: impl IntoIterator<Item = Change>, bias: f64) -> f64 {
    least_mean(changes.into_iter().map(Change::relative), bias) / 2.0
}

/// A lower bound on the mean of a variable that is never negative, from n independent samples whose distribution is
/// within `bias` of its own.
///
/// At a mean of m, some k of them reach x with a probability of at most C(n, k)·(m/x)ᵏ, and these binomials sum to less
/// than 2ⁿ. Samples are cut off, so that a bias cannot move their mean by much.
pub fn least_mean(samples: impl Iterator<Item = f64>, bias: f64) -> f64 {
    const CUT_OFF: f64 = 4.0;
    let mut samples: Vec<_> =
        samples.map(|sample| if sample > 0.0 { sample.min(CUT_OFF) } else { 0.0 }).collect();
    samples.sort_by(|a, b| b.total_cmp(a));
    let risk = RISK / libm::exp2(samples.len() as f64);
    let bounds = (1..).zip(samples).map(|(k, sample): (u32, _)| sample * libm::pow(risk, 1.0 / f64::from(k)));
    bounds.fold(0.0, |most, bound| f64::max(most, bound - CUT_OFF * bias))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_large_samples_prove_no_large_mean() {
        let mut random = fastrand::Rng::with_seed(0);
        for chance in [0.02, 0.1, 0.5, 1.0] {
            let mut bound = || least_mean((0..16).map(|_| f64::from(random.f64() < chance)), 0.0);
            let highest = (0..2000).map(|_| bound()).fold(0.0, f64::max);
            assert!(highest <= chance && (highest > 0.05 || chance < 1.0), "{highest} at {chance}");
        }
    }
}
