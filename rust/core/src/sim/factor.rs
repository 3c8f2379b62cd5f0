//! Rank-revealing factorisation by Gram–Schmidt with pivoting.
//!
//! A matrix-product state here drops only what is negligible, so it has no need of singular values. This stops
//! as soon as the rank is found, knows exactly what it left out, and on matrices of a few dozen rows takes a
//! fraction of the time of a library's SVD.

use bytemuck::cast_slice_mut;
use pulp::{Arch, Simd};

use super::amplitude::{Amplitude, Lanes};
use crate::circuit::matrix::{Complex, Matrix, weight};
use crate::simd::with_simd;
use crate::sum::{RUN, Sum};

/// `matrix` ≈ `left` · `right`, where the rows of `right` are orthonormal.
pub struct Factors {
    pub left: Matrix,
    pub right: Matrix,
    /// The Frobenius norm of what was left out.
    pub dropped: f64,
}

/// ⟨bra|ket⟩ for two rows, which hold their entries four to a [`Lanes`].
#[inline(always)]
fn inner<S: Simd>(simd: S, bra: &[Lanes], ket: &[Lanes]) -> Complex {
    if bra.len() <= RUN {
        return plain_inner(simd, bra, ket);
    }
    let mut total = Sum::default();
    for (bra, ket) in bra.chunks(RUN).zip(ket.chunks(RUN)) {
        total += plain_inner(simd, bra, ket);
    }
    total.total()
}

#[inline(always)]
fn plain_inner<S: Simd>(simd: S, bra: &[Lanes], ket: &[Lanes]) -> Complex {
    let (mut straight, mut crosswise) = (Lanes::default(), Lanes::default());
    for (bra, ket) in bra.iter().zip(ket) {
        for part in 0..Lanes::LANES / S::C64_LANES {
            let (bra, ket) = (bra.pack(simd, part), ket.pack(simd, part));
            straight.add_pack(part, bra.part_by_part(ket));
            crosswise.add_pack(part, bra.part_by_part(ket.flipped()));
        }
    }
    let (straight, crosswise) = (straight.total(), crosswise.total());
    Complex::new(straight.re + straight.im, crosswise.re - crosswise.im)
}

/// Takes the component along the unit vector `unit` out of `row`. Gives it, and the weight of what is left. That is a
/// plain sum of squares, whose few digits serve to choose pivots and to say what is dropped.
#[inline(always)]
fn remove_component<S: Simd>(simd: S, row: &mut [Lanes], unit: &[Lanes]) -> (Complex, f64) {
    let (component, mut squares) = (inner(simd, unit, row), Lanes::default());
    for (entries, along) in row.iter_mut().zip(unit) {
        for part in 0..Lanes::LANES / S::C64_LANES {
            let left = entries.add_pack(part, along.pack(simd, part) * -component);
            squares.add_pack(part, left.part_by_part(left));
        }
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
    let (mut weights, mut rank) = (Vec::from_iter((0..rows).map(|row| weight(matrix.row(row)))), 0);
    // A row with no more than this left, such as an earlier pivot, is worth no more work.
    let spent = cutoff * cutoff / (16 * rows) as f64;
    with_simd!(Arch::new(), |simd| while rank < most && weights.iter().sum::<f64>() > cutoff * cutoff {
        let pivot = (0..rows).fold(0, |best, row| if weights[row] >= weights[best] { row } else { best });
        let (earlier, unit) = units[..(rank + 1) * length].split_at_mut(rank * length);
        unit.copy_from_slice(&rest[pivot * length..][..length]);
        // What is left of a row can be mostly rounding, which is not yet orthogonal to the earlier rows.
        for other in earlier.chunks_exact(length) {
            remove_component(simd, unit, other);
        }
        let size = inner(simd, unit, unit).re.sqrt();
        if size * size < weights[pivot] / 4.0 {
            break;
        }
        cast_slice_mut(unit).iter_mut().for_each(|part: &mut f64| *part *= 1.0 / size);
        for (row, entries) in rest.chunks_exact_mut(length).enumerate() {
            if weights[row] > spent {
                (left[(row, rank)], weights[row]) = remove_component(simd, entries, unit);
            }
        }
        rank += 1;
    });
    let rank = rank.max(1);
    if rank < most {
        left = Matrix::from_fn(rows, rank, |row, column| left[(row, column)]);
    }
    let right = Matrix::from_fn(rank, columns, |row, column| {
        units[row * length + column / Lanes::LANES].0[column % Lanes::LANES]
    });
    Factors { left, right, dropped: weights.iter().sum::<f64>().sqrt() }
}
