//! A distance, as far as it is known.

use crate::budget::{Attempt, Obstacle};
use crate::verdict::{Proof, Verdict};

/// Bounds on the distance between two circuits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The distance is at least this.
    pub low: f64,
    /// The distance is at most this.
    pub high: f64,
    /// The distance itself, if it was computed.
    pub distance: Option<f64>,
    /// How the bounds were had.
    pub proof: Proof,
}

/// Distances below this are rounding, and are reported as zero.
const NOISE: f64 = 1e-14;

/// Whether a figure that may be off by `slack` is still worth reporting as it is.
pub fn is_lost_in(figure: f64, slack: f64) -> bool {
    slack <= 1e-10_f64.max(1e-6 * figure)
}

impl Bounds {
    pub(crate) fn computed(distance: f64, error: f64, proof: Proof) -> Self {
        let shown = if distance < NOISE { 0.0 } else { distance };
        Self { low: distance - error, high: distance + error, distance: Some(shown), proof }
    }

    pub(crate) fn at_most(high: f64, proof: Proof) -> Self {
        Self { low: 0.0, high, distance: None, proof }
    }

    pub(crate) fn at_least(low: f64, proof: Proof) -> Self {
        Self { low, high: f64::INFINITY, distance: None, proof }
    }

    /// What this says of a circuit within `radius` of the one examined, whose own distance is not known.
    pub(crate) fn widened(self, radius: f64) -> Self {
        Self { low: self.low - radius, high: self.high + radius, distance: None, ..self }
    }

    /// The same, where the circuit examined stands in for the true one. A slack that is lost in the distance's last
    /// digits leaves it known.
    pub(crate) fn with_slack(self, slack: f64) -> Self {
        Self {
            distance: self.distance.filter(|distance| is_lost_in(*distance, slack)),
            ..self.widened(slack)
        }
    }

    /// What this says of a distance that is no smaller.
    pub(crate) fn as_lower_bound(self) -> Self {
        Self::at_least(self.low, self.proof)
    }

    /// Bounds on a rising function of the distance.
    pub(crate) fn mapped(self, function: impl Fn(f64) -> f64) -> Self {
        Self {
            low: function(self.low),
            high: function(self.high),
            distance: self.distance.map(function),
            ..self
        }
    }

    /// The verdict that the bounds prove.
    pub fn verdict(&self, tolerance: f64) -> Verdict {
        if self.high <= tolerance {
            Verdict::Equivalent
        } else if self.low > tolerance {
            Verdict::Distinct
        } else {
            Verdict::Unknown
        }
    }

    /// Itself, if it proves a verdict.
    pub(crate) fn decisive(self, tolerance: f64) -> Attempt<Self> {
        if self.verdict(tolerance) == Verdict::Unknown { Err(Obstacle::Borderline) } else { Ok(self) }
    }
}
