//! The rounding of angles for the hash.

use crate::circuit::Angle;
use crate::question::Options;

/// Bins of equal width, a power of two, into which angles are rounded.
#[derive(Clone, Copy)]
pub struct Grid {
    shift: u32,
}

impl Grid {
    /// Two words of `length` items that agree bin by bin are within length · width / 2 of each other, and that
    /// is held to half of the hash radius.
    pub fn new(length: usize, options: &Options) -> Self {
        let widest = Angle::from_radians(options.hash_radius() / length.max(1) as f64);
        Self { shift: widest.units().max(1).ilog2() }
    }

    /// Boundaries lie a third of a bin off the dyadic multiples of π, where the common angles are.
    pub fn bin(self, angle: Angle) -> i64 {
        (angle.units() + (1 << self.shift) / 3) >> self.shift
    }

    /// An angle within a bin.
    pub fn rounded(self, angle: Angle) -> Angle {
        Angle::from_units(self.bin(angle) << self.shift)
    }
}
