//! A distance, as far as it is known.

use std::f64::consts::SQRT_2;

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
    /// What is known before any work is done.
    pub(crate) const NOTHING: Self =
        Self { low: 0.0, high: f64::INFINITY, distance: None, proof: Proof::Window };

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

    /// Bounds on a rising function of the distance.
    pub(crate) fn mapped(self, function: impl Fn(f64) -> f64) -> Self {
        Self {
            low: function(self.low),
            high: function(self.high),
            distance: self.distance.map(function),
            ..self
        }
    }

    /// The same, within the range that a distance can have.
    pub(crate) fn up_to(self, ceiling: f64) -> Self {
        self.mapped(|distance| distance.clamp(0.0, ceiling))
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

/// How a distance relates to that of a problem which stands for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    AtMost,
    AtLeast,
    /// It is the trace distance of two pure states, whose distance as vectors is the other.
    AsTraceDistance,
}

impl Relation {
    /// What bounds on the other problem say, if it stands for this one but for some `slack`.
    pub fn carry(self, bounds: Bounds, slack: f64) -> Bounds {
        let bounds = bounds.with_slack(slack);
        match self {
            Self::Equal => bounds,
            Self::AtMost => Bounds::at_most(bounds.high, bounds.proof),
            Self::AtLeast => Bounds::at_least(bounds.low, bounds.proof),
            Self::AsTraceDistance => {
                bounds.up_to(SQRT_2).mapped(|distance| distance * (1.0 - distance * distance / 4.0).sqrt())
            }
        }
    }
}
