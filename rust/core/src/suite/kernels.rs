//! The loops over all outcomes, which are run once for each mutant in each setting.

use std::ops::{Add, Sub};

use pulp::Arch;

use crate::simd::with_simd;
use crate::sum::{RUN, Sum};

/// How many running totals a loop keeps, so that it need not wait for each addition.
const LANES: usize = 8;

/// Replaces each two entries that are `half` apart by their sum and their difference.
#[inline(always)]
fn butterflies<T: Copy + Add<Output = T> + Sub<Output = T>>(values: &mut [T], half: usize) {
    for block in values.chunks_exact_mut(2 * half) {
        let (low, high) = block.split_at_mut(half);
        low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
    }
}

/// Applies a Hadamard gate, without its factor, to each binary digit of the index that is set in `digits`.
///
/// On all digits, entry k becomes the sum of all entries, each with the sign of its index's parity on the digits k.
pub fn walsh_hadamard<T: Copy + Add<Output = T> + Sub<Output = T>>(values: &mut [T], digits: usize) {
    with_simd!(Arch::new(), |_simd| {
        for half in (0..values.len().ilog2()).map(|digit| 1 << digit).filter(|half| digits & half != 0) {
            // Short blocks are only quick if the compiler knows their length.
            match half {
                1 => butterflies(values, 1),
                2 => butterflies(values, 2),
                4 => butterflies(values, 4),
                8 => butterflies(values, 8),
                _ => butterflies(values, half),
            }
        }
    });
}

/// The sum of `term` over the entries of two lists, side by side.
pub fn total(first: &[f64], second: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let mut total = Sum::default();
    with_simd!(Arch::new(), |_simd| {
        for (first, second) in first.chunks(RUN * LANES).zip(second.chunks(RUN * LANES)) {
            let (first, first_rest) = first.as_chunks::<LANES>();
            let (second, second_rest) = second.as_chunks::<LANES>();
            let mut lanes = [0.0; LANES];
            for (p, q) in first.iter().zip(second) {
                (0..LANES).for_each(|lane| lanes[lane] += term(p[lane], q[lane]));
            }
            let rest = first_rest.iter().zip(second_rest).map(|(p, q)| term(*p, *q));
            total += lanes.into_iter().chain(rest).sum::<f64>();
        }
    });
    total.total()
}

/// The first index at which two lists of probabilities are easiest to tell apart.
pub fn most_telling(first: &[f64], second: &[f64]) -> usize {
    // The score is the squared gap over its variance. The last term keeps rounding from winning where both are 0 or 1.
    let parts = |p: &f64, q: &f64| ((p - q) * (p - q), (p + q) * (2.0 - p - q) + 1e-13);
    let (mut best, mut best_score) = (0, 0.0);
    with_simd!(Arch::new(), |_simd| {
        for (block, (first, second)) in first.chunks(RUN).zip(second.chunks(RUN)).enumerate() {
            let entries = || first.iter().zip(second).map(|(p, q)| parts(p, q));
            // Few blocks hold a new best, and this test of that has no branch.
            if entries().fold(false, |any, (gap, variance)| any | (gap > best_score * variance)) {
                for (index, (gap, variance)) in entries().enumerate() {
                    if gap > best_score * variance {
                        (best, best_score) = (block * RUN + index, gap / variance * (1.0 + 1e-9));
                    }
                }
            }
        }
    });
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chances(random: &mut fastrand::Rng, count: usize) -> Vec<f64> {
        (0..count).map(|_| random.f64()).collect()
    }

    #[test]
    fn the_transform_is_the_sum_with_signs() {
        let mut random = fastrand::Rng::with_seed(1);
        for digits in [0, 0b1, 0b10_0110, 0b11_1111, usize::MAX] {
            let before = chances(&mut random, 64);
            let mut after = before.clone();
            walsh_hadamard(&mut after, digits);
            for (k, found) in after.iter().enumerate() {
                let mixed = (0..64).filter(|index| (index ^ k) & !digits == 0);
                let sign = |index: usize| (-1f64).powi((index & k & digits).count_ones() as i32);
                let expected: f64 = mixed.map(|index| sign(index) * before[index]).sum();
                assert!((found - expected).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn every_entry_counts_at_any_length() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in [1, 7, 8, 65, 512, 1031] {
            let first = chances(&mut random, count);
            let squares: f64 = first.iter().map(|p| p * p).sum();
            assert!((total(&first, &first, |p, q| p * q) - squares).abs() < 1e-10);
            for changed in [0, count / 2, count - 1] {
                let mut second: Vec<_> = first.iter().map(|p| p * 0.9999).collect();
                second[changed] = (first[changed] + 0.5) % 1.0;
                assert_eq!(most_telling(&first, &second), changed);
            }
        }
    }
}
