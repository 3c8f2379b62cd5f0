//! Matrices on one wire and on two. Their global phase never matters.

use nalgebra::{Matrix2, Matrix4};

use crate::circuit::matrix::{Complex, I, phase_of};
use crate::circuit::{Gate, GateOp, Qubit};

/// An operator on one wire.
pub type Single = Matrix2<Complex>;
/// An operator on two wires. The first is the low bit of an index.
pub type Double = Matrix4<Complex>;

pub fn single_of(gate: &GateOp) -> Single {
    Single::from_row_slice(gate.target_matrix().entries())
}

/// The matrix of a gate on two qubits, taken in the order of its operands or in reverse.
pub fn double_of(gate: &GateOp, is_reversed: bool) -> Double {
    let mut matrix = Double::from_row_slice(gate.full_matrix().entries());
    if is_reversed {
        matrix.swap_rows(1, 2);
        matrix.swap_columns(1, 2);
    }
    matrix
}

/// Each of two operators on its own wire.
pub fn side_by_side([first, second]: &[Single; 2]) -> Double {
    second.kronecker(first)
}

/// The first column (α, β) of the nearest matrix of the form [[α, −β*], [β, α*]], with the phase divided out.
fn special_column(matrix: &Single) -> (Complex, Complex) {
    let determinant = phase_of(matrix.m11 * matrix.m22 - matrix.m12 * matrix.m21);
    // Halfway between a phase and 1 lies its square root. Near −1, the form that loses no digits is the other one.
    let root =
        if determinant.re >= 0.0 { phase_of(1.0 + determinant) } else { I * phase_of(1.0 - determinant) };
    let special = matrix * root.conj();
    let (alpha, beta) = (special.m11 + special.m22.conj(), special.m21 - special.m12.conj());
    let length = (alpha.norm_sqr() + beta.norm_sqr()).sqrt();
    if length < 1e-100 { (1.0.into(), 0.0.into()) } else { (alpha / length, beta / length) }
}

/// A unitary matrix, which is close to a multiple of `matrix` if any is.
pub fn unitarised(matrix: &Single) -> Single {
    let (alpha, beta) = special_column(matrix);
    Single::new(alpha, -beta.conj(), beta, alpha.conj())
}

/// The distance of a unitary matrix from the identity, up to phase, in operator norm.
pub fn size(matrix: &Single) -> f64 {
    let (alpha, beta) = special_column(matrix);
    ((1.0 - alpha.re.abs()).powi(2) + alpha.im * alpha.im + beta.norm_sqr()).sqrt()
}

/// A unitary matrix as a gate.
pub fn as_gate(matrix: &Single, wire: Qubit) -> GateOp {
    let (alpha, beta) = special_column(matrix);
    let length = |entry: Complex| entry.norm_sqr().sqrt();
    let argument = |entry: Complex| libm::atan2(entry.im, entry.re);
    // The argument of an entry that is only rounding is free. This choice keeps the angles of a Clifford gate whole.
    let (of_alpha, of_beta) = match (length(alpha) < f64::EPSILON, length(beta) < f64::EPSILON) {
        (true, _) => (-argument(beta), argument(beta)),
        (_, true) => (argument(alpha), argument(alpha)),
        _ => (argument(alpha), argument(beta)),
    };
    let theta = 2.0 * libm::atan2(length(beta), length(alpha));
    GateOp::new(Gate::U3, &[wire], &[theta, of_beta - of_alpha, -of_alpha - of_beta])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::matrix::distance_up_to_phase;

    #[test]
    fn a_matrix_comes_back_from_its_gate() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let mut angle = || random.choice([0.0, 1e-17, 1e-9, std::f64::consts::PI, 0.7, -2.9]).unwrap();
            let gate = GateOp::new(Gate::U, &[0], &[angle(), angle(), angle()]);
            let matrix = single_of(&gate) * Complex::from_polar(1.0, angle());
            for again in [single_of(&as_gate(&matrix, 0)), unitarised(&(matrix * Complex::from(0.3)))] {
                assert!(distance_up_to_phase(matrix.as_slice(), again.as_slice()) < 2e-15, "{gate:?}");
            }
        }
    }

    #[test]
    fn the_size_of_a_rotation_has_its_closed_form() {
        for (gate, angle) in [(Gate::Rx, 1e-11), (Gate::P, 0.3), (Gate::Ry, 3.0), (Gate::P, -3.1)] {
            let found = size(&single_of(&GateOp::new(gate, &[0], &[angle])));
            assert!((found / (2.0 * f64::sin(angle.abs() / 4.0)) - 1.0).abs() < 1e-12);
        }
    }
}
