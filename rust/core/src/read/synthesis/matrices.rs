//! From gates to their matrix and back, and fractional powers in between.

use std::f64::consts::PI;

use nalgebra::DMatrix;

use super::unitary::Unitary;
use crate::circuit::matrix::{Complex, I, Matrix, ONE, ZERO};
use crate::circuit::{Formula, Gate, Qubit};
use crate::error::{Code, Error, Result};
use crate::{interrupt, limits};

/// A matrix may be this far from unitary, as one is that was typed with few digits.
const UNITARITY: f64 = 1e-4;
/// An eigenvalue this close to −1 is −1, whose phase is +π.
const BRANCH_CUT: f64 = 1e-12;

/// The matrix of gates that have neither a parameter nor an opaque part. Bit k of an index is `qubits[k]`.
pub fn matrix_of(unitary: &Unitary, qubits: &[Qubit]) -> Option<Matrix> {
    let size = 1 << qubits.len();
    let mut product = Matrix::identity(size);
    for op in &unitary.ops {
        interrupt::poll();
        let (gate, local) = (op.as_gate()?, op.as_gate()?.full_matrix());
        let places: Vec<_> = gate
            .qubits()
            .iter()
            .map(|qubit| qubits.iter().position(|other| other == qubit))
            .collect::<Option<_>>()?;
        let spread = |index: usize| {
            places.iter().enumerate().map(|(k, place)| (index >> k & 1) << place).sum::<usize>()
        };
        let mut next = Matrix::zeros(size, size);
        for base in (0..size).filter(|base| base & spread(usize::MAX) == 0) {
            for (k, weight) in local.entries().iter().enumerate().filter(|(_, weight)| **weight != ZERO) {
                let (to, from) = (base | spread(k / local.rows()), base | spread(k % local.rows()));
                next.row_mut(to)
                    .iter_mut()
                    .zip(product.row(from))
                    .for_each(|(sum, entry)| *sum += weight * entry);
            }
        }
        product = next;
    }
    let phase = Complex::cis(unitary.phase.number()?);
    product.entries_mut().iter_mut().for_each(|entry| *entry *= phase);
    Some(product)
}

/// Gates on `qubits` to a power: by repeating them if it is whole, and otherwise through their matrix. What has no
/// matrix, or too large a one, becomes an opaque gate.
pub fn raised(gates: Unitary, exponent: &Formula, qubits: &[Qubit]) -> Result<Unitary> {
    let mut result = Unitary::default();
    if let Some(count) = exponent.number().filter(|count| count.fract() == 0.0) {
        let (once, count) = (if count < 0.0 { gates.inverse() } else { gates }, count.abs());
        limits::OPERATIONS.check(once.ops.len().saturating_mul(count as usize))?;
        result.ops.extend(once.ops.iter().cycle().take(once.ops.len() * count as usize).cloned());
        result.turn(&once.phase.scaled(count).finite()?);
        return Ok(result);
    }
    let matrix = (qubits.len() <= limits::MATRIX_QUBITS.most).then(|| matrix_of(&gates, qubits)).flatten();
    if let Some((matrix, exponent)) = matrix.zip(exponent.number()) {
        return from_matrix(&power(&matrix, exponent), qubits);
    }
    let local = |qubit| qubits.iter().position(|other| *other == qubit).unwrap_or_default() as Qubit;
    let body: String = gates.ops.iter().map(|op| format!(" {};", op.renamed(&local))).collect();
    limits::FILE_BYTES.check(64 * body.len())?;
    result.push_opaque(format!("pow({exponent}) @ {{ gphase({});{body} }}", gates.phase), qubits.to_vec());
    Ok(result)
}

/// The principal power of a unitary matrix: the phase of each eigenvalue, from above −π up to π, is multiplied.
///
/// The eigenvectors are those of a Cayley transform, which is Hermitian, so that they are orthogonal even where
/// eigenvalues coincide. Its pole is put where the cosines of the phases show that no eigenvalue is near.
pub(super) fn power(matrix: &Matrix, exponent: f64) -> Matrix {
    let size = matrix.rows();
    let (unitary, identity) =
        (DMatrix::from_row_slice(size, size, matrix.entries()), DMatrix::identity(size, size));
    let hermitian = |matrix: DMatrix<Complex>| {
        let cleared = |part: f64| if part.abs() < 1e-20 { 0.0 } else { part / 2.0 };
        (&matrix + matrix.adjoint()).map(|entry| Complex::new(cleared(entry.re), cleared(entry.im)))
    };
    let cosines = hermitian(unitary.clone()).symmetric_eigenvalues();
    let mut phases: Vec<_> =
        cosines.iter().map(|cos| libm::acos(cos.clamp(-1.0, 1.0))).chain([0.0, PI]).collect();
    phases.sort_by(f64::total_cmp);
    let gap =
        phases.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0]))).expect("there are two");
    let turned = &unitary * Complex::cis(PI - (gap[0] + gap[1]) / 2.0);
    let cayley =
        (&identity + &turned).lu().solve(&((identity - turned) * I)).expect("the pole is no eigenvalue");
    let vectors = hermitian(cayley).symmetric_eigen().eigenvectors;
    let raised = (vectors.adjoint() * unitary * &vectors)
        .diagonal()
        .map(|value| Complex::cis(exponent * if value.arg() < BRANCH_CUT - PI { PI } else { value.arg() }));
    let result = &vectors * DMatrix::from_diagonal(&raised) * vectors.adjoint();
    Matrix::from_fn(size, size, |row, column| result[(row, column)])
}

/// The unitary matrix nearest to one that is nearly so, by Newton's iteration.
fn nearest_unitary(matrix: &Matrix) -> Result<Matrix> {
    let (mut matrix, identity) = (matrix.clone(), Matrix::identity(matrix.rows()));
    for _ in 0..3 {
        let gram = &matrix.adjoint() * &matrix;
        let is_within =
            |limit: f64| gram.entries().iter().zip(identity.entries()).all(|(a, b)| (a - b).norm() <= limit);
        if !is_within(UNITARITY) {
            return Err(Error::new(Code::Invalid, "a gate's matrix is not unitary; give it a unitary one"));
        } else if is_within(1e-15) {
            break;
        }
        let size = matrix.rows();
        matrix = &matrix
            * &Matrix::from_fn(size, size, |row, column| {
                1.5 * identity[(row, column)] - 0.5 * gram[(row, column)]
            });
    }
    Ok(matrix)
}

/// Gates for a matrix, where bit k of an index is `qubits[k]`.
///
/// Rotations between two basis states clear the matrix entry by entry. In the order of a Gray code, neighbouring
/// states differ in one qubit, so each rotation is a gate on that qubit under the control of all the others.
pub fn from_matrix(matrix: &Matrix, qubits: &[Qubit]) -> Result<Unitary> {
    let (mut matrix, gray) = (nearest_unitary(matrix)?, |k: usize| k ^ k >> 1);
    let (size, mut clearing) = (matrix.rows(), Unitary::default());
    for column in 0..size {
        for k in (column + 1..size).rev() {
            interrupt::poll();
            let (kept, cleared) = (gray(k - 1), gray(k));
            let (a, b) = (matrix[(kept, gray(column))], matrix[(cleared, gray(column))]);
            if b.norm() <= f64::EPSILON {
                continue;
            }
            // A phase on the upper state lines the two entries up, and a real rotation then merges them.
            let (low, high, sign) = if kept < cleared { (kept, cleared, 1.0) } else { (cleared, kept, -1.0) };
            let phase = sign * (a.arg() - b.arg());
            let half = -sign * libm::atan2(b.norm(), a.norm());
            let (sin, cos) = libm::sincos(half);
            for at in 0..size {
                let (zero, one) = (matrix[(low, at)], matrix[(high, at)] * Complex::cis(phase));
                (matrix[(low, at)], matrix[(high, at)]) = (cos * zero - sin * one, sin * zero + cos * one);
            }
            let target = (low ^ high).ilog2() as usize;
            on_state(&mut clearing, qubits, high, |gates| {
                let controls = [&qubits[..target], &qubits[target + 1..]].concat();
                gates.control(
                    &controls,
                    Gate::U3,
                    &qubits[target..=target],
                    &[2.0 * half, 0.0, phase].map(Formula::from),
                );
            });
            limits::OPERATIONS.check(clearing.ops.len())?;
        }
    }
    // What is left is diagonal.
    let overall = matrix[(0, 0)];
    let mut gates = Unitary { ops: Vec::new(), phase: overall.arg().into() };
    for state in (1..size).filter(|state| matrix[(*state, *state)] / overall != ONE) {
        on_state(&mut gates, qubits, state, |gates| {
            gates.control_phase(qubits, &(matrix[(state, state)] / overall).arg().into())
        });
    }
    gates.append(clearing.inverse());
    Ok(gates)
}

/// Has `append` add gates between flips that turn the basis `state` into all ones.
fn on_state(gates: &mut Unitary, qubits: &[Qubit], state: usize, append: impl FnOnce(&mut Unitary)) {
    let flip = |gates: &mut Unitary| {
        (0..qubits.len())
            .filter(|k| state >> k & 1 == 0)
            .for_each(|k| gates.push(Gate::X, &qubits[k..=k], &[]));
    };
    flip(gates);
    append(gates);
    flip(gates);
}
