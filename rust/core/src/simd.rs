//! Runs a loop with the widest instructions that the processor has.
//!
//! A loop is compiled for each instruction set, and `pulp` chooses one at run time. The compiler vectorises complex
//! arithmetic badly, so such loops work on a [`Pack`]. No multiply and add are fused, and sums are taken in one order, so
//! every width gives the same bits.

use std::ops::{Add, Mul, Sub};
use std::slice::{from_mut, from_ref};

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use num_complex::Complex64 as Complex;
use pulp::{Simd, WithSimd};

/// `with_simd!(arch, |simd| work)` does `work` as compiled for `arch`. All that it calls must be `#[inline(always)]`.
macro_rules! with_simd {
    ($arch:expr, |$simd:ident| $work:expr) => {
        match $arch {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => $crate::simd::compiled_for(
                $simd,
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => $crate::simd::compiled_for(
                $simd,
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => $crate::simd::compiled_for(
                $simd,
                #[inline(always)]
                || $work,
            ),
            _ => {
                let $simd = pulp::Scalar::new();
                $work
            }
        }
    };
}
pub(crate) use with_simd;

/// Handing `pulp` the closure itself would call it through a shim that is not inlined, and so is compiled for the
/// baseline.
#[inline(always)]
pub fn compiled_for<T>(simd: impl Simd, work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);

    impl<T, F: FnOnce() -> T> WithSimd for Work<F> {
        type Output = T;

        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> T {
            (self.0)()
        }
    }

    simd.vectorize(Work(work))
}

/// As many complex numbers as one register holds: one, two or four.
#[derive(Clone, Copy)]
pub struct Pack<S: Simd>(pub S, pub S::c64s);

impl<S: Simd> Pack<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self(simd, S::c64s::zeroed())
    }

    /// The products of the real parts, and those of the imaginary ones.
    #[inline(always)]
    pub fn part_by_part(mut self, other: Self) -> Self {
        let others: &[S::f64s] = cast_slice(from_ref(&other.1));
        for (own, other) in cast_slice_mut(from_mut(&mut self.1)).iter_mut().zip(others) {
            *own = self.0.mul_f64s(*own, *other);
        }
        self
    }

    /// Each number with its real and imaginary parts exchanged.
    #[inline(always)]
    pub fn flipped(self) -> Self {
        Self(self.0, self.0.swap_re_im_c64s(self.1))
    }

    #[inline(always)]
    fn scaled(self, re: f64, im: f64) -> Self {
        self.part_by_part(Self(self.0, self.0.splat_c64s(Complex::new(re, im))))
    }
}

impl<S: Simd> Add for Pack<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0, self.0.add_c64s(self.1, other.1))
    }
}

impl<S: Simd> Sub for Pack<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0, self.0.sub_c64s(self.1, other.1))
    }
}

impl<S: Simd> Mul<f64> for Pack<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f64) -> Self {
        self.scaled(by, by)
    }
}

impl<S: Simd> Mul<Complex> for Pack<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: Complex) -> Self {
        self * by.re + self.flipped().scaled(-by.im, by.im)
    }
}

/// Adds `weight` times each of `terms` to `sums`.
#[inline(always)]
pub fn add_multiple<S: Simd>(simd: S, sums: &mut [Complex], weight: Complex, terms: &[Complex]) {
    let ((sums, last_sums), (terms, last_terms)) = (S::as_mut_simd_c64s(sums), S::as_simd_c64s(terms));
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = (Pack(simd, *sum) + Pack(simd, *term) * weight).1;
    }
    for (sum, term) in last_sums.iter_mut().zip(last_terms) {
        *sum += term * weight;
    }
}

/// Every instruction set that this processor has.
#[cfg(test)]
pub fn every_arch() -> Vec<pulp::Arch> {
    let mut all = vec![pulp::Arch::Scalar, pulp::Arch::new()];
    #[cfg(target_arch = "x86_64")]
    all.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
    all
}
