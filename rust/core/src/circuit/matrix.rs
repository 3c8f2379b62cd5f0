//! Small dense complex matrices: gates, and operators on a few qubits.
//!
//! Bit k of a row or column index is the k-th qubit, as in Qiskit.

use std::ops::{Add, Index, IndexMut, Mul};

use pulp::Arch;
use smallvec::{SmallVec, smallvec};

use crate::simd::{add_multiple, with_simd};
use crate::sum::{RUN, Sum, sum};

/// A complex amplitude.
pub type Complex = num_complex::Complex64;

/// The amplitude 0.
pub const ZERO: Complex = Complex::new(0.0, 0.0);
/// The amplitude 1.
pub const ONE: Complex = Complex::new(1.0, 0.0);
/// The imaginary unit.
pub const I: Complex = Complex::new(0.0, 1.0);

/// A row-major matrix that needs no allocation up to 4 × 4.
#[derive(Debug, PartialEq)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    entries: SmallVec<[Complex; 16]>,
}

/// Copies the entries in one piece, which a derived `clone` would not.
impl Clone for Matrix {
    fn clone(&self) -> Self {
        Self { entries: SmallVec::from_slice(&self.entries), ..*self }
    }
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, entries: smallvec![ZERO; rows * columns] }
    }

    /// The matrix whose entry at (row, column) is given by `entry`.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> Complex) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for row in 0..rows {
            for (column, slot) in matrix.row_mut(row).iter_mut().enumerate() {
                *slot = entry(row, column);
            }
        }
        matrix
    }

    /// The identity.
    pub fn identity(size: usize) -> Self {
        let mut matrix = Self::zeros(size, size);
        (0..size).for_each(|k| matrix[(k, k)] = ONE);
        matrix
    }

    /// A square matrix, written row by row.
    pub fn square<const N: usize>(rows: [[Complex; N]; N]) -> Self {
        Self { rows: N, columns: N, entries: SmallVec::from_slice(rows.as_flattened()) }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All entries, row by row.
    pub fn entries(&self) -> &[Complex] {
        &self.entries
    }

    /// All entries, row by row.
    pub fn entries_mut(&mut self) -> &mut [Complex] {
        &mut self.entries
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[Complex] {
        &self.entries[row * self.columns..][..self.columns]
    }

    /// One row.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [Complex] {
        &mut self.entries[row * self.columns..][..self.columns]
    }

    /// The same entries, cut into rows of another length.
    pub fn with_columns(self, columns: usize) -> Self {
        Self { rows: self.entries.len() / columns, columns, entries: self.entries }
    }

    /// The conjugate transpose.
    pub fn adjoint(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self[(column, row)].conj())
    }
}

/// Σ `term(a, b)`, with rounding within [`crate::sum::rounding`].
#[inline(always)]
fn sum_of(a: &[Complex], b: &[Complex], term: impl Fn(Complex, Complex) -> Complex + Copy) -> Complex {
    if a.len() <= RUN {
        return plain_sum_of(a, b, term);
    }
    let mut sum = Sum::default();
    for (a, b) in a.chunks(RUN).zip(b.chunks(RUN)) {
        sum += plain_sum_of(a, b, term);
    }
    sum.total()
}

/// Σ `term(a, b)`, in four partial sums that the compiler can keep in one SIMD register.
#[inline(always)]
fn plain_sum_of(a: &[Complex], b: &[Complex], term: impl Fn(Complex, Complex) -> Complex) -> Complex {
    let ((a_pairs, a_rest), (b_pairs, b_rest)) = (a.as_chunks::<2>(), b.as_chunks::<2>());
    let mut sums = [ZERO; 2];
    for (a, b) in a_pairs.iter().zip(b_pairs) {
        sums = [sums[0] + term(a[0], b[0]), sums[1] + term(a[1], b[1])];
    }
    a_rest.iter().zip(b_rest).fold(sums[0] + sums[1], |sum, (a, b)| sum + term(*a, *b))
}

/// ⟨bra|ket⟩, for vectors of one length.
#[inline(always)]
pub fn inner(bra: &[Complex], ket: &[Complex]) -> Complex {
    debug_assert_eq!(bra.len(), ket.len());
    sum_of(bra, ket, |a, b| a.conj() * b)
}

/// The squared length of a vector.
#[inline(always)]
pub fn weight(vector: &[Complex]) -> f64 {
    let squares = sum_of(vector, vector, |a, _| Complex::new(a.re * a.re, a.im * a.im));
    squares.re + squares.im
}

/// The phase of a number, or 1 if it is zero.
pub fn phase_of(value: Complex) -> Complex {
    let length = value.norm_sqr().sqrt();
    if length < 1e-150 { ONE } else { value / length }
}

/// The least ‖b − e^{iφ}a‖ over all phases. It is summed from differences, because 1 − |⟨a|b⟩| has no digits
/// left at the distances that matter.
pub fn distance_up_to_phase(a: &[Complex], b: &[Complex]) -> f64 {
    let phase = phase_of(inner(a, b));
    sum(a.iter().zip(b).map(|(a, b)| (b - phase * a).norm_sqr())).sqrt()
}

impl Index<(usize, usize)> for Matrix {
    type Output = Complex;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &Complex {
        &self.entries[row * self.columns + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut Complex {
        &mut self.entries[row * self.columns + column]
    }
}

impl Add<&Matrix> for Matrix {
    type Output = Matrix;

    fn add(mut self, other: &Matrix) -> Matrix {
        self.entries.iter_mut().zip(other.entries()).for_each(|(sum, entry)| *sum += entry);
        self
    }
}

impl Mul for &Matrix {
    type Output = Matrix;

    fn mul(self, right: &Matrix) -> Matrix {
        assert_eq!(self.columns, right.rows);
        let mut product = Matrix::zeros(self.rows, right.columns);
        with_simd!(Arch::new(), |simd| for row in 0..self.rows {
            let sums = product.row_mut(row);
            for (inner, &weight) in self.row(row).iter().enumerate().filter(|(_, weight)| **weight != ZERO) {
                add_multiple(simd, sums, weight, right.row(inner));
            }
        });
        product
    }
}
