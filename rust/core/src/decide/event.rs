//! The total variation between two distributions, and an event that shows it.

use super::bounds::Bounds;
use crate::circuit::Bit;
use crate::question::LEAST_TOLERANCE;
use crate::sum::{self, Sum};
use crate::verdict::Proof;

/// An event whose probability differs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// The bits that read 1.
    pub ones: Vec<Bit>,
    /// The bits that may read anything. All others read 0.
    pub free: Vec<Bit>,
    /// Its probability under each circuit.
    pub probabilities: [f64; 2],
    /// The squared Hellinger distance 1 − Σ√(pq) between the two distributions, or a lower bound on it.
    pub hellinger: f64,
}

/// Whether two probabilities differ by more than rounding could explain.
///
/// At a total variation of t, some outcome changes by t times the larger of its probabilities. So two distinct
/// circuits always have an outcome that passes.
pub fn differ(p: f64, q: f64) -> bool {
    (p - q).abs() > LEAST_TOLERANCE / 2.0 * p.max(q)
}

impl Event {
    /// About how many shots of one circuit rule out the other, with 95% confidence.
    pub fn shots(&self) -> f64 {
        (20f64.ln() / (-2.0 * (-self.hellinger.min(1.0)).ln_1p())).ceil().max(1.0)
    }

    /// Whether it tells the two circuits apart.
    pub fn is_telling(&self) -> bool {
        differ(self.probabilities[0], self.probabilities[1])
    }

    /// Whether an event with these probabilities would be a better witness than this one.
    #[inline]
    pub(crate) fn is_beaten_by(&self, p: f64, q: f64) -> bool {
        (p - q).abs() > (self.probabilities[0] - self.probabilities[1]).abs() && differ(p, q)
    }
}

/// Sums over the parts of a partition of the outcomes, and remembers the part that differs most.
#[derive(Default)]
pub struct Tally {
    variation: Sum,
    event: Event,
}

impl Tally {
    /// Adds one part, whose ones and free bits `bits` gives.
    #[inline]
    pub fn add(&mut self, p: f64, q: f64, bits: impl FnOnce() -> (Vec<Bit>, Vec<Bit>)) {
        self.variation += (p - q).abs() / 2.0;
        self.event.hellinger += (p.sqrt() - q.sqrt()).powi(2) / 2.0;
        if self.event.is_beaten_by(p, q) {
            ((self.event.ones, self.event.free), self.event.probabilities) = (bits(), [p, q]);
        }
    }

    /// The bounds, given one on the total variation between the probabilities added and the true ones.
    pub fn finish(self, error: f64) -> (Bounds, Event) {
        (
            Bounds::computed(self.variation.total(), error + sum::rounding(sum::RUN), Proof::Simulation),
            self.event,
        )
    }
}
