//! Sums whose rounding does not grow with their length.
//!
//! Adding 2ⁿ nearly equal terms one after another rounds the same way each time, so the error grows like 2ⁿ and not
//! like its square root: 1e-10 on a flat state of 22 qubits. Every sum over amplitudes or outcomes therefore goes
//! through [`Sum`]. A hot loop may first add up to [`RUN`] terms plainly.

use std::ops::{Add, AddAssign, Sub};

/// The most terms that may be added plainly before they go into a [`Sum`].
pub const RUN: usize = 64;

/// A bound on the rounding in a sum of this many products, as a share of the sum of their magnitudes.
pub fn rounding(terms: usize) -> f64 {
    (terms.min(RUN) + 8) as f64 * f64::EPSILON / 2.0
}

/// A running total that keeps what each addition rounds away (Knuth's two-sum).
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum<T = f64> {
    rounded: T,
    lost: T,
}

impl<T: Copy + Add<Output = T>> Sum<T> {
    #[inline(always)]
    pub fn total(self) -> T {
        self.rounded + self.lost
    }
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> AddAssign<T> for Sum<T> {
    #[inline(always)]
    fn add_assign(&mut self, term: T) {
        let rounded = self.rounded + term;
        let taken = rounded - self.rounded;
        self.lost = self.lost + ((self.rounded - (rounded - taken)) + (term - taken));
        self.rounded = rounded;
    }
}

/// The total of `terms`.
#[inline(always)]
pub fn sum<T: Copy + Default + Add<Output = T> + Sub<Output = T>>(terms: impl IntoIterator<Item = T>) -> T {
    let mut sum = Sum::default();
    for term in terms {
        sum += term;
    }
    sum.total()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_terms_add_up_to_their_multiple() {
        let (term, count) = (0.1 / f64::from(1 << 22), 1 << 22);
        let terms = || std::iter::repeat_n(term, count);
        assert!((terms().sum::<f64>() - 0.1).abs() > 100.0 * rounding(count));
        assert_eq!(sum(terms()), 0.1);
    }
}
