//! Rank-revealing factorisation by Gram–Schmidt with pivoting.
//!
//! A matrix-product state here drops only what is negligible, so it has no need of singular values. This stops
//! as soon as the rank is found, knows exactly what it left out, and on matrices of a few dozen rows takes a
//! fraction of the time of a library's SVD.

use pulp::Arch;

use crate::circuit::matrix::{Complex, Matrix, inner, weight};
use crate::simd::vectorised;

/// `matrix` ≈ `left` · `right`, where the rows of `right` are orthonormal.
pub struct Factors {
    pub left: Matrix,
    pub right: Matrix,
    /// The Frobenius norm of what was left out.
    pub dropped: f64,
}

/// Takes the component along the unit vector `unit` out of `vector`, and gives it.
#[inline(always)]
fn remove_component(vector: &mut [Complex], unit: &[Complex]) -> Complex {
    let component = inner(unit, vector);
    vector.iter_mut().zip(unit).for_each(|(entry, along)| *entry -= component * along);
    component
}

/// Factors with the least rank, at least 1, that this method finds within `cutoff` of `matrix`.
pub fn factor(mut matrix: Matrix, cutoff: f64) -> Factors {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    let most = rows.min(columns);
    let (mut left, mut right) = (Matrix::zeros(rows, most), Matrix::zeros(most, columns));
    let mut weights: Vec<_> = (0..rows).map(|row| weight(matrix.row(row))).collect();
    let mut rank = 0;
    while rank < most && weights.iter().sum::<f64>() > cutoff * cutoff {
        let pivot = (0..rows).max_by(|a, b| weights[*a].total_cmp(&weights[*b])).expect("a matrix has rows");
        let (earlier, unit) = right.entries_mut()[..(rank + 1) * columns].split_at_mut(rank * columns);
        unit.copy_from_slice(matrix.row(pivot));
        // What is left of a row can be mostly rounding, which is not yet orthogonal to the earlier rows.
        earlier.chunks(columns).for_each(|other| _ = remove_component(unit, other));
        let length = weight(unit).sqrt();
        if length * length < weights[pivot] / 4.0 {
            break;
        }
        unit.iter_mut().for_each(|entry| *entry /= length);
        vectorised(
            Arch::new(),
            #[inline(always)]
            || {
                for (row, entries) in matrix.entries_mut().chunks_exact_mut(columns).enumerate() {
                    if weights[row] > 0.0 {
                        left[(row, rank)] = remove_component(entries, unit);
                        weights[row] = weight(entries);
                    }
                }
            },
        );
        rank += 1;
    }
    let rank = rank.max(1);
    if rank < most {
        left = Matrix::from_fn(rows, rank, |row, column| left[(row, column)]);
        right = Matrix::from_fn(rank, columns, |row, column| right[(row, column)]);
    }
    Factors { left, right, dropped: weights.iter().sum::<f64>().sqrt() }
}
