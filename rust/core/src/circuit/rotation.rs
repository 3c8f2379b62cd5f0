//! Gates lowered to Pauli rotations.
//!
//! A control is the projector (1 − Z)/2, so a factor with k controls is 2ᵏ commuting rotations. Each record's
//! factors are multiplied out once.

use std::sync::LazyLock;

use super::gates::{Amount, Factor};
use super::{Angle, Formula, Gate, GateOp, Symbolic};

/// The rotation exp(−iθP/2) on the operands of a gate. Bit k of each mask belongs to operand k, and both
/// bits together mean Y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PauliRotation {
    /// The operands on which P has X or Y.
    pub x: u8,
    /// The operands on which P has Z or Y.
    pub z: u8,
    /// θ.
    pub angle: Angle,
}

impl PauliRotation {
    /// The operands that it acts on.
    pub fn support(self) -> u8 {
        self.x | self.z
    }

    /// The letter on one operand: 0 for I, 1 for X, 2 for Z and 3 for Y.
    pub fn letter(self, operand: usize) -> u8 {
        (self.x >> operand & 1) | (self.z >> operand & 1) << 1
    }

    /// Whether two rotations on the same operands commute.
    pub fn commutes_with(self, other: Self) -> bool {
        ((self.x & other.z) ^ (self.z & other.x)).count_ones().is_multiple_of(2)
    }

    /// The rotation that undoes it.
    pub fn inverse(self) -> Self {
        Self { angle: -self.angle, ..self }
    }
}

/// A rotation whose angle is fixed, or else a multiple of one of the gate's angles.
struct Term {
    rotation: PauliRotation,
    multiple: Option<(usize, f64)>,
}

static TERMS: LazyLock<Vec<Vec<Term>>> = LazyLock::new(|| {
    let terms_of =
        |gate: &Gate| gate.record().factors.iter().flat_map(|factor| expand(*gate, factor)).collect();
    Gate::ALL.iter().map(terms_of).collect()
});

fn expand(gate: Gate, factor: &Factor) -> impl Iterator<Item = Term> {
    let first = gate.record().qubits - factor.axis.len();
    let mask = |letters: &str| -> u8 {
        factor
            .axis
            .char_indices()
            .filter(|(_, letter)| letters.contains(*letter))
            .map(|(k, _)| 1 << (first + k))
            .sum()
    };
    let (x, z) = (mask("XY"), mask("ZY"));
    (0..1u8 << factor.controls).filter(move |subset| x | z | subset != 0).filter_map(move |subset| {
        let share = (-1f64).powi(subset.count_ones() as i32) / f64::from(1 << factor.controls);
        let (angle, multiple) = match factor.amount {
            Amount::Fixed(radians) => (Angle::from_radians(radians * share), None),
            Amount::Angle(index, _) if index >= gate.record().angles => return None,
            Amount::Angle(index, times) => (Angle::ZERO, Some((index, times * share))),
        };
        Some(Term { rotation: PauliRotation { x, z: z | subset, angle }, multiple })
    })
}

impl GateOp {
    /// Calls `visit` with each of the gate's rotations, first one first. Their product is the gate, up to
    /// global phase.
    #[inline]
    pub fn for_each_rotation(&self, mut visit: impl FnMut(PauliRotation)) {
        let terms = &TERMS[self.gate as usize];
        let mut last = (usize::MAX, 0.0, Angle::ZERO);
        for k in 0..terms.len() {
            let term = &terms[if self.adjoint { terms.len() - 1 - k } else { k }];
            let angle = term.multiple.map_or(term.rotation.angle, |(index, times)| {
                if (index, times.abs()) != (last.0, last.1) {
                    last = (index, times.abs(), Angle::from_radians(self.angles[index] * times.abs()));
                }
                last.2.signed(times < 0.0)
            });
            if angle != Angle::ZERO {
                visit(PauliRotation { angle: angle.signed(self.adjoint), ..term.rotation });
            }
        }
    }
}

impl Symbolic {
    /// The gate's rotations, first one first. Each turns by its own angle and by a formula that has no constant.
    pub fn rotations(&self) -> impl DoubleEndedIterator<Item = (PauliRotation, Formula)> {
        TERMS[self.gate as usize].iter().map(|term| match term.multiple {
            None => (term.rotation, Formula::default()),
            Some((index, times)) => {
                let Formula { constant, terms } = self.angles[index].scaled(times);
                let rotation = PauliRotation { angle: Angle::from_radians(constant), ..term.rotation };
                (rotation, Formula { constant: 0.0, terms })
            }
        })
    }

    /// The gate with a number for each of its angles.
    pub fn with_angles(&self, value_of: impl FnMut(&Formula) -> f64) -> GateOp {
        GateOp::new(self.gate, &self.qubits, &self.angles.iter().map(value_of).collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::matrix::{I, Matrix, ONE, ZERO};

    fn matrix_of(rotation: PauliRotation, size: usize) -> Matrix {
        let (sin, cos) = (rotation.angle.radians() / 2.0).sin_cos();
        Matrix::from_fn(size, size, |row, column| {
            let phase = I.powu(
                (rotation.x & rotation.z).count_ones() + 2 * (rotation.z as usize & column).count_ones(),
            );
            let pauli = if row == column ^ rotation.x as usize { phase } else { ZERO };
            (if row == column { ONE * cos } else { ZERO }) - I * sin * pauli
        })
    }

    fn assert_is_a_phase(matrix: &Matrix, gate: Gate) {
        let identity = Matrix::identity(matrix.rows());
        for (entry, unit) in matrix.entries().iter().zip(identity.entries()) {
            assert!((entry - matrix[(0, 0)] * unit).norm() < 1e-14, "{gate:?}");
        }
    }

    fn samples() -> impl Iterator<Item = GateOp> {
        Gate::ALL.iter().flat_map(|&gate| {
            let record = gate.record();
            let op =
                GateOp::new(gate, &[0, 1, 2, 3, 4][..record.qubits], &[7.3, -1.1, 4.5, 0.7][..record.angles]);
            [op, op.inverse()]
        })
    }

    #[test]
    fn rotations_multiply_to_the_matrix() {
        for op in samples() {
            let mut product = op.full_matrix().adjoint();
            op.for_each_rotation(|rotation| product = &matrix_of(rotation, product.rows()) * &product);
            assert_is_a_phase(&product, op.gate);
        }
    }

    #[test]
    fn only_true_inverses_undo() {
        let mut pairs = 0;
        for first in samples() {
            let [theta, phi, lambda, gamma] = first.angles.map(|angle| -angle);
            for angles in [first.angles, [theta, phi, lambda, gamma], [theta, lambda, phi, gamma]] {
                for second in samples().map(|op| GateOp { angles, ..op }).filter(|op| op.undoes(&first)) {
                    assert_is_a_phase(&(&second.full_matrix() * &first.full_matrix()), first.gate);
                    pairs += 1;
                }
            }
        }
        assert!(pairs > 2 * Gate::ALL.len());
    }
}
