//! What a dense vector holds at one index.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};
use std::slice::{from_mut, from_ref};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

use super::simulator::PROBES;
use crate::circuit::matrix::Complex;
use crate::simd::Pack;

/// An amplitude of the state, and perhaps of some probes.
pub trait Amplitude:
    Pod + Default + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<Complex, Output = Self>
{
    /// How many vectors it serves.
    const LANES: usize;

    /// One of the packs that it is made of.
    #[inline(always)]
    fn pack<S: Simd>(&self, simd: S, part: usize) -> Pack<S> {
        Pack(simd, cast_slice(from_ref(self))[part])
    }

    #[inline(always)]
    fn set_pack<S: Simd>(&mut self, part: usize, pack: Pack<S>) {
        cast_slice_mut(from_mut(self))[part] = pack.1;
    }

    /// Adds to one of its packs, and gives the sum.
    #[inline(always)]
    fn add_pack<S: Simd>(&mut self, part: usize, term: Pack<S>) -> Pack<S> {
        let sum = self.pack(term.0, part) + term;
        self.set_pack(part, sum);
        sum
    }

    /// Multiplies it by a phase.
    #[inline(always)]
    fn turn<S: Simd>(&mut self, simd: S, phase: Complex) {
        for part in 0..Self::LANES / S::C64_LANES {
            self.set_pack(part, self.pack(simd, part) * phase);
        }
    }

    /// The state's amplitude alone.
    fn of_state(amplitude: Complex) -> Self;

    /// The state's amplitude.
    fn state(&self) -> Complex;

    /// The probes' amplitudes.
    fn probes(&self) -> Option<[Complex; PROBES]>;

    /// The conjugate of each amplitude, times `ket`.
    fn bra_times(self, ket: Complex) -> Self;
}

impl Amplitude for Complex {
    const LANES: usize = 1;

    fn of_state(amplitude: Complex) -> Self {
        amplitude
    }

    #[inline(always)]
    fn state(&self) -> Complex {
        *self
    }

    fn probes(&self) -> Option<[Complex; PROBES]> {
        None
    }

    #[inline(always)]
    fn bra_times(self, ket: Complex) -> Self {
        self.conj() * ket
    }
}

const WIDTH: usize = 1 + PROBES;

/// Four vectors side by side, such as the state and its probes, so that one SIMD operation serves all on any qubit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [Complex; WIDTH]);

impl Lanes {
    /// The amplitudes of up to four vectors.
    #[inline(always)]
    pub fn side_by_side(amplitudes: impl Iterator<Item = Complex>) -> Self {
        let mut lanes = Self::default();
        lanes.0.iter_mut().zip(amplitudes).for_each(|(lane, amplitude)| *lane = amplitude);
        lanes
    }

    /// The sum of the four amplitudes.
    #[inline(always)]
    pub fn total(self) -> Complex {
        (self.0[0] + self.0[2]) + (self.0[1] + self.0[3])
    }
}

impl Add for Lanes {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|k| self.0[k] + other.0[k]))
    }
}

impl Sub for Lanes {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|k| self.0[k] - other.0[k]))
    }
}

impl Mul<Complex> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: Complex) -> Self {
        Self(from_fn(|k| self.0[k] * by))
    }
}

impl Amplitude for Lanes {
    const LANES: usize = WIDTH;

    fn of_state(amplitude: Complex) -> Self {
        Self::side_by_side([amplitude].into_iter())
    }

    #[inline(always)]
    fn state(&self) -> Complex {
        self.0[0]
    }

    fn probes(&self) -> Option<[Complex; PROBES]> {
        self.0.last_chunk().copied()
    }

    #[inline(always)]
    fn bra_times(self, ket: Complex) -> Self {
        Self(from_fn(|k| self.0[k].conj() * ket))
    }
}
