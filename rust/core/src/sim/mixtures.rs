//! The difference of two mixed states, as its eigenvalues and eigenvectors.
//!
//! A mixture Σ|v⟩⟨v| is given by its vectors, end to end. Two mixtures of few vectors are compared within the span of
//! those, so the cost follows their rank and not their dimension.

use nalgebra::DMatrix;

use super::factor::{Factors, factor};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::{Complex, Matrix, weight};

/// A Hermitian matrix as V·diag(`values`)·V†.
pub struct Spectrum {
    pub values: Vec<f64>,
    /// V, whose columns are orthonormal.
    pub vectors: DMatrix<Complex>,
    /// A bound on how far that product is from the matrix, in trace norm.
    pub error: f64,
}

impl Spectrum {
    /// That of a Hermitian matrix. The solver's answer is multiplied out again, so its error is measured.
    pub fn of(matrix: &DMatrix<Complex>, meter: &Meter) -> Attempt<Self> {
        let (size, norm) = (matrix.nrows(), matrix.norm());
        if norm <= f64::EPSILON {
            return Ok(Self {
                values: Vec::new(),
                vectors: DMatrix::zeros(size, 0),
                error: norm * (size as f64).sqrt(),
            });
        }
        meter.spend(500.0 + 8.0 * (size as f64).powi(3))?;
        // The solver squares entries, and gives nonsense once those underflow.
        let scaled = |part: f64| if part.abs() < 1e-20 * norm { 0.0 } else { part / norm };
        let solved = matrix.map(|entry| Complex::new(scaled(entry.re), scaled(entry.im)));
        let solved = solved.try_symmetric_eigen(f64::EPSILON, 200 * size).ok_or(Obstacle::Borderline)?;
        let values = solved.eigenvalues.iter().map(|value| value * norm).collect();
        let spectrum = Self { values, vectors: solved.eigenvectors, error: 0.0 };
        let skew = (spectrum.vectors.adjoint() * &spectrum.vectors - DMatrix::identity(size, size)).norm();
        let error = ((spectrum.mapped(|value| value) - matrix).norm() + skew * norm) * (size as f64).sqrt();
        if error.is_finite() { Ok(Self { error, ..spectrum }) } else { Err(Obstacle::Borderline) }
    }

    /// That of Σ|a⟩⟨a| − Σ|b⟩⟨b|, for vectors of this `length`.
    pub fn of_difference(a: &[Complex], b: &[Complex], length: usize, meter: &Meter) -> Attempt<Self> {
        let (count, size) = ((a.len() + b.len()) / length, (weight(a) + weight(b)).sqrt());
        meter.spend((2 * length * count * count.min(length)) as f64)?;
        meter.hold((3 * length * count + 4 * count.min(length).pow(2)) as f64)?;
        let rounding = 4.0 * f64::EPSILON * size * size * ((count + length) as f64).sqrt();
        let difference = |a: &[Complex], b: &[Complex], length: usize| {
            let [a, b] = [a, b].map(|side| DMatrix::from_column_slice(length, side.len() / length, side));
            &a * a.adjoint() - &b * b.adjoint()
        };
        if count >= length {
            let spectrum = Self::of(&difference(a, b, length), meter)?;
            return Ok(Self { error: spectrum.error + rounding, ..spectrum });
        }
        let mut both = Matrix::zeros(count.max(1), length);
        both.entries_mut().iter_mut().zip(a.iter().chain(b)).for_each(|(slot, entry)| *slot = *entry);
        let Factors { left, right, dropped } = factor(both, 4.0 * f64::EPSILON * size);
        let (a, b) = left.entries().split_at(a.len() / length * left.columns());
        let Self { values, vectors, error } = Self::of(&difference(a, b, left.columns()), meter)?;
        let basis = DMatrix::from_column_slice(length, right.rows(), right.entries());
        Ok(Self {
            values,
            vectors: basis * vectors,
            error: error + rounding + dropped * (2.0 * size + dropped),
        })
    }

    /// The sum of the magnitudes of its eigenvalues.
    pub fn trace_norm(&self) -> f64 {
        self.values.iter().map(|value| value.abs()).sum()
    }

    /// The position and the value of the eigenvalue for which `size` is largest.
    pub fn largest(&self, size: impl Fn(f64) -> f64) -> Option<(usize, f64)> {
        self.values.iter().map(|value| size(*value)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The matrix with the same eigenvectors, and a function of each eigenvalue.
    pub fn mapped(&self, change: impl Fn(f64) -> f64) -> DMatrix<Complex> {
        let mut scaled = self.vectors.clone();
        scaled
            .column_iter_mut()
            .zip(&self.values)
            .for_each(|(mut column, value)| column.scale_mut(change(*value)));
        scaled * self.vectors.adjoint()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Budget;

    #[test]
    fn two_pure_states_differ_by_the_sine_of_their_angle_at_any_scale() {
        for (angle, length) in [0.7, 1e-5, 1e-11].into_iter().flat_map(|angle| [(angle, 2), (angle, 64)]) {
            let state = |angle: f64| {
                let entry = |k: usize| Complex::from_polar([angle.cos(), angle.sin()][k % 2], k as f64);
                (0..length).map(|k| entry(k) / (length as f64 / 2.0).sqrt()).collect::<Vec<_>>()
            };
            let meter = Meter::new(Budget::DEFAULT);
            let spectrum = Spectrum::of_difference(&state(0.3), &state(0.3 + angle), length, &meter).unwrap();
            assert!((spectrum.trace_norm() - 2.0 * f64::sin(angle)).abs() <= spectrum.error);
            assert!(spectrum.error < 1e-13);
        }
    }
}
