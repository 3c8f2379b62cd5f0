//! Rank-revealing factorisation by Gram–Schmidt with pivoting.
//!
//! A matrix-product state here drops only what is negligible, so it has no need of singular values. This stops
//! as soon as the rank is found, knows exactly what it left out, and on matrices of a few dozen rows takes a
//! fraction of the time of a library's SVD.

use pulp::Arch;

use super::kernel::{Amplitude, Lanes};
use crate::circuit::matrix::{Complex, Matrix};
use crate::simd::vectorised;
use crate::sum::{RUN, Sum};

/// `matrix` ≈ `left` · `right`, where the rows of `right` are orthonormal.
pub struct Factors {
    pub left: Matrix,
    pub right: Matrix,
    /// The Frobenius norm of what was left out.
    pub dropped: f64,
}

/// Σ `term(a, b)` over two rows, which hold their entries four to a [`Lanes`].
#[inline(always)]
fn sum_of(a: &[Lanes], b: &[Lanes], term: impl Fn(Lanes, Lanes) -> Lanes) -> Complex {
    if a.len() <= RUN {
        return plain_sum_of(a, b, &term);
    }
    let mut total = Sum::default();
    for (a, b) in a.chunks(RUN).zip(b.chunks(RUN)) {
        total += plain_sum_of(a, b, &term);
    }
    total.total()
}

#[inline(always)]
fn plain_sum_of(a: &[Lanes], b: &[Lanes], term: &impl Fn(Lanes, Lanes) -> Lanes) -> Complex {
    let mut run = Lanes::default();
    for (a, b) in a.iter().zip(b) {
        run = run + term(*a, *b);
    }
    run.total()
}

#[inline(always)]
fn weight(row: &[Lanes]) -> f64 {
    let squares = sum_of(
        row,
        row,
        #[inline(always)]
        |entries, _| entries.squares(),
    );
    squares.re + squares.im
}

/// Takes the component along the unit vector `unit` out of `row`. Gives it, and the weight of what is left. That is a
/// plain sum of squares, whose few digits serve to choose pivots and to say what is dropped.
#[inline(always)]
fn remove_component(row: &mut [Lanes], unit: &[Lanes]) -> (Complex, f64) {
    let component = sum_of(
        unit,
        row,
        #[inline(always)]
        |bras, kets| bras.bras_times(kets),
    );
    let mut squares = Lanes::default();
    for (entries, along) in row.iter_mut().zip(unit) {
        *entries = *entries - *along * component;
        squares = squares + entries.squares();
    }
    let squares = squares.total();
    (component, squares.re + squares.im)
}

/// Factors with the least rank, at least 1, that this method finds within `cutoff` of `matrix`.
pub fn factor(matrix: Matrix, cutoff: f64) -> Factors {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    let (most, length) = (rows.min(columns), columns.div_ceil(Lanes::LANES));
    let mut rest = Vec::with_capacity(rows * length);
    for row in 0..rows {
        rest.extend(
            matrix.row(row).chunks(Lanes::LANES).map(|entries| Lanes::side_by_side(entries.iter().copied())),
        );
    }
    let (mut left, mut units) = (Matrix::zeros(rows, most), vec![Lanes::default(); most * length]);
    let (mut weights, mut rank) = (Vec::from_iter(rest.chunks(length).map(weight)), 0);
    // A row with no more than this left, such as an earlier pivot, is worth no more work.
    let spent = cutoff * cutoff / (16 * rows) as f64;
    vectorised(
        Arch::new(),
        #[inline(always)]
        || {
            while rank < most && weights.iter().sum::<f64>() > cutoff * cutoff {
                let pivot =
                    (0..rows).fold(0, |best, row| if weights[row] >= weights[best] { row } else { best });
                let (earlier, unit) = units[..(rank + 1) * length].split_at_mut(rank * length);
                unit.copy_from_slice(&rest[pivot * length..][..length]);
                // What is left of a row can be mostly rounding, which is not yet orthogonal to the earlier rows.
                for other in earlier.chunks_exact(length) {
                    remove_component(unit, other);
                }
                let size = weight(unit).sqrt();
                if size * size < weights[pivot] / 4.0 {
                    break;
                }
                unit.iter_mut().for_each(|entries| *entries = *entries * (1.0 / size));
                for (row, entries) in rest.chunks_exact_mut(length).enumerate() {
                    if weights[row] > spent {
                        (left[(row, rank)], weights[row]) = remove_component(entries, unit);
                    }
                }
                rank += 1;
            }
        },
    );
    let rank = rank.max(1);
    if rank < most {
        left = Matrix::from_fn(rows, rank, |row, column| left[(row, column)]);
    }
    let right = Matrix::from_fn(rank, columns, |row, column| {
        units[row * length + column / Lanes::LANES].lane(column % Lanes::LANES)
    });
    Factors { left, right, dropped: weights.iter().sum::<f64>().sqrt() }
}
