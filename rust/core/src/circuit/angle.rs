//! Angles as fixed-point fractions of a turn, so that sums are exact and do not depend on order.

use std::f64::consts::TAU;
use std::ops::{Add, Neg, Sub};

/// An angle modulo one turn, in units of 2⁻⁶⁴ turn (3.4e-19 rad).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Angle(i64);

const RADIANS_PER_UNIT: f64 = TAU / 18_446_744_073_709_551_616.0;
const FRACTION_BITS: u64 = (1 << 52) - 1;
/// ⌈2¹²⁷ / m⌉, where `TAU` is m · 2⁻⁵⁰.
const INVERSE_TAU: u128 = (1u128 << 127).div_ceil((TAU.to_bits() & FRACTION_BITS | 1 << 52) as u128);

impl Angle {
    /// No rotation.
    pub const ZERO: Self = Self(0);
    /// An eighth of a turn, the angle of a T gate.
    pub const EIGHTH: Self = Self(1 << 61);

    /// Converts a finite angle, rounding to the nearest unit.
    ///
    /// The double nearest to π stands for π, so `pi/2` is a quarter turn exactly. That reading drifts by
    /// 4e-17 of the angle, so large angles are first reduced by the true 2π.
    pub fn from_radians(radians: f64) -> Self {
        let radians =
            if radians.abs() > 64.0 { libm::atan2(libm::sin(radians), libm::cos(radians)) } else { radians };
        let bits = radians.abs().to_bits();
        let shift = 1075 + 13 - (bits >> 52) as u32;
        if shift >= 128 {
            return Self::ZERO;
        }
        let product = u128::from(bits & FRACTION_BITS | 1 << 52) * INVERSE_TAU;
        let magnitude = Self((((product >> (shift - 1)) + 1) >> 1) as i64);
        if radians < 0.0 { -magnitude } else { magnitude }
    }

    /// The angle in [−π, π).
    pub fn radians(self) -> f64 {
        self.0 as f64 * RADIANS_PER_UNIT
    }

    /// The angle in units of 2⁻⁶⁴ turn.
    pub fn units(self) -> i64 {
        self.0
    }

    /// The angle of that many units of 2⁻⁶⁴ turn.
    pub const fn from_units(units: i64) -> Self {
        Self(units)
    }

    /// Negates the angle if `negative`.
    #[inline]
    pub fn signed(self, negative: bool) -> Self {
        if negative { -self } else { self }
    }

    /// Splits off whole quarter turns (0 to 3), leaving a rest in (−π/4, π/4].
    #[inline]
    pub fn split_quarters(self) -> (u8, Self) {
        let quarters = (self.0.wrapping_add(Self::EIGHTH.0 - 1) as u64 >> 62) as i64;
        (quarters as u8, Self(self.0.wrapping_sub(quarters << 62)))
    }

    /// The signed distance from the nearest multiple of an eighth of a turn.
    #[inline]
    pub fn past_nearest_eighth(self) -> Self {
        Self(self.0 << 3 >> 3)
    }
}

impl Add for Angle {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn halvings_of_pi_are_exact() {
        for halvings in 1..60 {
            let radians = PI / (1u64 << halvings) as f64;
            assert_eq!(Angle::from_radians(radians), Angle(1 << (63 - halvings)));
            assert_eq!(Angle::from_radians(-radians), Angle(-1 << (63 - halvings)));
        }
        assert_eq!(Angle::from_radians(4.0 * PI), Angle::ZERO);
    }

    #[test]
    fn angles_of_any_size_keep_their_sine() {
        for radians in [0.0, 5e-324, 1e-19, 0.3, -7.0, 63.9, 64.1, 1e10, -1e17, 1e300] {
            assert!((Angle::from_radians(radians).radians().sin() - f64::sin(radians)).abs() < 4e-15);
        }
    }

    #[test]
    fn the_tie_at_an_eighth_is_always_positive() {
        assert_eq!(Angle::EIGHTH.split_quarters(), (0, Angle::EIGHTH));
        assert_eq!((-Angle::EIGHTH).split_quarters(), (3, Angle::EIGHTH));
    }
}
