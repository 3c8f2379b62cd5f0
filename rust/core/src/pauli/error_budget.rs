//! The error budget: a running total of the approximations made, and a limit on it.

use crate::circuit::Angle;

/// Lets rounding noise be treated as zero, but only while the sum of it all stays within an allowance.
/// Once that is spent, nothing more is snapped: the form finds fewer matches and stays sound.
#[derive(Clone, Copy, Debug)]
pub struct ErrorBudget {
    /// The largest deviation, in radians, that counts as noise.
    pub noise: f64,
    noise_units: u64,
    allowance: f64,
    /// The distance moved so far, in operator norm or on the state.
    pub spent: f64,
}

impl ErrorBudget {
    /// A budget of which nothing is spent.
    pub fn new(noise: f64, allowance: f64) -> Self {
        Self { noise, noise_units: Angle::from_radians(noise).units().unsigned_abs(), allowance, spent: 0.0 }
    }

    /// Books `distance` if the allowance covers it, and says whether it did.
    #[inline]
    pub fn spend(&mut self, distance: f64) -> bool {
        let covered = self.spent + distance <= self.allowance;
        self.spent += if covered { distance } else { 0.0 };
        covered
    }

    /// The nearest multiple of an eighth of a turn, if only noise separates `angle` from it.
    #[inline]
    pub fn snap(&mut self, angle: Angle) -> Angle {
        let offset = angle.past_nearest_eighth();
        let is_noise = (1..=self.noise_units).contains(&offset.units().unsigned_abs());
        if is_noise && self.spend(offset.radians().abs() / 2.0) { angle - offset } else { angle }
    }
}
