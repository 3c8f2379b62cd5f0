//! How many shots tell two probabilities apart.
//!
//! [`Risks::shots`] is a quick estimate that errs on the high side, and serves to choose tests. [`at_least`] is exact,
//! and backs every promise.

use super::noise::Exposure;
use super::{Goal, Survival};

/// A bound on the rounding in the probability of an event.
pub const ROUNDING: f64 = 1e-13;
/// A smaller difference between two probabilities may be rounding.
const LEAST_GAP: f64 = 1e-12;
/// An estimate that is less than this many times the most shots is checked exactly.
const NEARLY: f32 = 1.25;
/// The least share of the rates of error that is worth naming.
const LEAST_SHARE: f64 = 1e-15;

/// The first whole number from `low` to `high` for which `holds`, which it must for `high`. If `holds` can turn false
/// again, the result is still one for which it is true.
pub fn bisect(mut low: u32, mut high: u32, holds: impl Fn(u32) -> bool) -> u32 {
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    high
}

/// The same for a real number between `outside`, for which `holds` is false, and `inside`.
pub fn boundary(mut outside: f64, mut inside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..60 {
        let middle = (outside + inside) / 2.0;
        if holds(middle) { inside = middle } else { outside = middle }
    }
    inside
}

/// The probability that an event of probability `p` comes up `count` times or more in `shots`.
pub fn at_least(count: u32, shots: u32, p: f64) -> f64 {
    if count == 0 || count > shots || !(0.0 < p && p < 1.0) {
        return f64::from(u8::from(count == 0 || (count <= shots && p >= 1.0)));
    }
    let (k, n) = (f64::from(count), f64::from(shots));
    if k < n * p {
        return 1.0 - at_least(shots - count + 1, shots, 1.0 - p);
    }
    let ways = libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0);
    let mut term = libm::exp(ways + k * libm::log(p) + (n - k) * libm::log1p(-p));
    let mut total = 0.0;
    // The terms only fall from here on.
    for k in (count..=shots).map(f64::from) {
        total += term;
        term *= (n - k) / (k + 1.0) * p / (1.0 - p);
        if term <= total * 1e-17 {
            break;
        }
    }
    total
}

/// How far above its mean a normal variate lies with this probability, in standard deviations.
fn deviations(probability: f64) -> f64 {
    boundary(0.0, 40.0, |z| libm::erfc(z / std::f64::consts::SQRT_2) / 2.0 <= probability)
}

/// The least count that an event of probability `p` reaches no more often than `false_alarm`.
pub fn least_failing(shots: u32, p: f64, false_alarm: f64) -> u32 {
    bisect(0, shots + 1, |count| at_least(count, shots, p) <= false_alarm)
}

/// Whether a bound on the count of an event of probability `p` catches a rise to `q`, within both risks.
pub fn catches(shots: u32, [p, q]: [f64; 2], false_alarm: f64, miss: f64) -> bool {
    1.0 - at_least(least_failing(shots, p, false_alarm), shots, q) <= miss * (1.0 - 1e-6)
}

/// One event in the original and in a mutant.
#[derive(Clone, Copy, Default)]
pub struct Contrast {
    /// Its probability in each, without noise.
    pub chances: [f64; 2],
    /// The errors that can reach it in each.
    pub exposures: [Exposure; 2],
}

impl Contrast {
    fn gap(&self) -> f64 {
        (self.chances[0] - self.chances[1]).abs()
    }

    pub fn shows_anything(&self) -> bool {
        self.gap() > 2.0 * LEAST_GAP
    }

    /// A measure of how much noise it stands.
    pub fn clarity(&self) -> f64 {
        let weight = self.exposures[0].weight() + self.exposures[1].weight();
        if self.shows_anything() { self.gap() / (weight + 1e-9).min(1e15) } else { 0.0 }
    }

    /// Of the event or its opposite, whichever the mutant favours: the most that it can have in the original, and the
    /// least in the mutant.
    fn rise(&self) -> [f64; 2] {
        let [p, q] = self.chances;
        let (p, q) = if q > p { (p, q) } else { (1.0 - p, 1.0 - q) };
        [self.exposures[0].most(p).max(0.0) + ROUNDING, self.exposures[1].least(q).min(1.0)]
    }

    fn scaled(&self, share: f64) -> Self {
        Self { exposures: self.exposures.map(|exposure| exposure.scaled(share)), ..*self }
    }
}

/// What one check may get wrong.
#[derive(Clone, Copy)]
pub struct Risks {
    false_alarm: f64,
    miss: f64,
    /// The standard deviations that the two risks add up to.
    separation: f64,
    /// How far a probability of a mutant may be from that of the mutant which stands for its class.
    pub slack: f64,
    /// The most shots of a test.
    pub most_shots: f32,
    /// The greatest overlap of two distributions that any test within the shots can tell apart.
    most_overlap: f64,
}

impl Risks {
    pub fn new(false_alarm: f64, goal: Goal) -> Self {
        let separation = deviations(false_alarm) + deviations(goal.miss);
        // The overlap of n shots is that of one to the nth power. No test lowers it, and that of its verdicts is this.
        let (alarm, miss) = (goal.false_alarm.max(goal.miss), goal.miss);
        let of_verdicts = (alarm * (1.0 - miss)).sqrt() + (miss * (1.0 - alarm)).sqrt();
        let most_overlap = libm::pow(of_verdicts, 1.0 / f64::from(goal.shots)) + ROUNDING;
        let (slack, most_shots) = (goal.slack + ROUNDING, goal.shots as f32);
        Self { false_alarm, miss, separation, slack, most_shots, most_overlap }
    }

    /// False only if no test whatever can tell distributions of this overlap apart, within the shots and the risks.
    pub fn may_tell(&self, overlap: f64) -> bool {
        overlap <= self.most_overlap
    }

    /// An estimate of the shots for a contrast, or the most shots if it is a little over those and they are enough.
    pub fn sharpened(&self, estimate: f32, contrast: &Contrast) -> f32 {
        let is_enough = || {
            let [p, q] = contrast.rise();
            catches(self.most_shots as u32, [p, q - self.slack], self.false_alarm, self.miss)
        };
        let is_near = self.most_shots < estimate && estimate < NEARLY * self.most_shots;
        if is_near && is_enough() { self.most_shots } else { estimate }
    }

    /// What it takes to see a contrast that the noise can hide.
    pub fn under_noise(&self, contrast: &Contrast) -> Survival {
        // Noise that halves a gap takes four times the shots.
        let shots = self
            .most_shots
            .max(4.0 * self.shots(&Contrast { chances: contrast.chances, ..Contrast::default() }));
        let is_enough = |share: f64| self.shots(&contrast.scaled(share)) <= shots;
        let most = || libm::exp(boundary(0.0, libm::log(LEAST_SHARE), |log| is_enough(libm::exp(log))));
        Survival::Hidden(is_enough(LEAST_SHARE).then(|| (most(), shots.into())))
    }

    /// The shots that tell the mutant from the original by this event.
    pub fn shots(&self, contrast: &Contrast) -> f32 {
        let [p, q] = contrast.rise();
        if q - p <= LEAST_GAP {
            return f32::INFINITY;
        }
        // Within the slack nothing can be promised of a whole class, but the figure still tells how hard it is.
        if q - p <= 2.0 * self.slack {
            return (self.shots_for_rise(p, q) as f32).max(2.0 * self.most_shots);
        }
        self.shots_for_rise(p, q - self.slack) as f32
    }

    fn shots_for_rise(&self, p: f64, q: f64) -> f64 {
        // The original all but never shows the event, so the test fails if it comes up at all.
        let until_seen = (libm::log(self.miss) / libm::log1p(-q)).ceil().max(1.0);
        if until_seen * p <= self.false_alarm {
            return until_seen;
        }
        // The mutant all but always shows it, so the test fails if nothing else comes up.
        let until_missed = (libm::log(self.false_alarm) / libm::log(p)).ceil().max(1.0);
        if until_missed * (1.0 - q) <= self.miss {
            return until_missed;
        }
        // The arcsine of the root of a share has a variance of 1/4n. The last term allows for counts being whole, and
        // for their skew where a probability is near 0 or 1.
        let angle = libm::asin(q.sqrt()) - libm::asin(p.sqrt());
        ((self.separation / (2.0 * angle)).powi(2) + 6.0 / (q - p)).ceil()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The distribution of a count, built up one shot at a time.
    fn counts(shots: u32, p: f64) -> Vec<f64> {
        (0..shots).fold(vec![1.0], |before, _| {
            let at = |k: usize| before.get(k).unwrap_or(&0.0);
            (0..=before.len()).map(|k| at(k) * (1.0 - p) + at(k.wrapping_sub(1)) * p).collect()
        })
    }

    #[test]
    fn tails_are_exact() {
        for (shots, p) in [(1, 0.3), (7, 0.5), (60, 1e-9), (200, 0.97), (300, 0.2), (5, 0.0), (5, 1.0)] {
            let counts = counts(shots, p);
            for count in 0..=shots + 1 {
                let expected: f64 = counts[count as usize..].iter().sum();
                let error = (at_least(count, shots, p) - expected).abs();
                assert!(error <= 1e-10 * expected + 1e-300, "{count} of {shots} at {p}");
            }
        }
    }

    #[test]
    fn the_estimate_is_enough_and_not_far_too_many() {
        let chances = [0.0, 1e-6, 1e-3, 0.01, 0.05, 0.25, 0.5, 0.52, 0.9, 0.999, 1.0];
        let mut pairs: Vec<_> = chances.iter().flat_map(|p| chances.map(|q| (*p, q))).collect();
        let mut random = fastrand::Rng::with_seed(0);
        let mut skewed = || 1.0 / (1.0 + libm::exp(16.0 * random.f64() - 8.0));
        pairs.extend((0..1000).map(|_| (skewed(), skewed())).filter(|(p, q)| q - p > 1e-3));
        for (false_alarm, miss) in [(0.01, 0.01), (1e-5, 0.01), (1e-9, 1e-4), (0.05, 0.2)] {
            let risks = Risks::new(false_alarm, Goal { shots: 10_000, false_alarm, miss, slack: 1e-8 });
            for (p, q) in pairs.iter().copied().filter(|(p, q)| p < q) {
                let is_enough = |shots: u32| {
                    // Checks allow for rounding too, which matters where `p` is the risk itself.
                    let is_rare = |count| at_least(count, shots, p + ROUNDING) <= false_alarm;
                    let count = bisect(0, shots + 1, is_rare);
                    1.0 - at_least(count, shots, q) <= miss
                };
                let shots = risks.shots(&Contrast { chances: [p, q], ..Contrast::default() }) as u32;
                assert!(is_enough(shots), "{p} {q} {false_alarm} {miss}: {shots}");
                assert!(!is_enough(shots / 6), "{p} {q} {false_alarm} {miss}: {shots}");

                // No number of shots that does tell them apart is ruled out.
                let fewest = bisect(1, shots, is_enough);
                let overlap = (p * q).sqrt() + ((1.0 - p) * (1.0 - q)).sqrt();
                let within = |shots| Risks::new(false_alarm, Goal { shots, false_alarm, miss, slack: 0.0 });
                assert!(within(fewest).may_tell(overlap), "{p} {q} {false_alarm} {miss}: {fewest}");
            }
        }
    }
}
