//! A library gate on given qubits, with given angles.

use std::fmt::Write;

use super::gates::{Angles, Gate, Inverse};
use super::matrix::Matrix;
use super::wires::Qubit;

/// The operands of a gate. Those that it does not take are zero.
pub type Operands = [Qubit; Gate::MOST_QUBITS];

/// A library gate on given qubits.
#[derive(Clone, Copy, Debug)]
pub struct GateOp {
    /// Which gate.
    pub gate: Gate,
    /// Whether this is the gate's inverse. Readers never set it.
    pub adjoint: bool,
    /// Its operands, controls first.
    pub operands: Operands,
    /// Its angles.
    pub angles: Angles,
}

/// Without branches, since finding an edit compares whole circuits that are nearly all equal.
impl PartialEq for GateOp {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let angles = self.angles.iter().zip(&other.angles).fold(true, |same, (a, b)| same & (a == b));
        angles
            & (self.gate == other.gate)
            & (self.adjoint == other.adjoint)
            & (self.operands == other.operands)
    }
}

impl GateOp {
    /// The gate on `qubits`, which must be as many as it takes, as must `angles`.
    pub fn new(gate: Gate, qubits: &[Qubit], angles: &[f64]) -> Self {
        let mut op = Self { gate, adjoint: false, operands: Operands::default(), angles: Angles::default() };
        op.operands.iter_mut().zip(qubits).for_each(|(slot, qubit)| *slot = *qubit);
        // Adding zero turns −0 into 0, so that equal gates print and hash alike.
        op.angles.iter_mut().zip(angles).for_each(|(slot, angle)| *slot = angle + 0.0);
        op
    }

    /// The qubits that it acts on, controls first.
    #[inline]
    pub fn qubits(&self) -> &[Qubit] {
        &self.operands[..self.gate.record().qubits]
    }

    /// All of it, in a form that can be hashed.
    pub fn key(&self) -> (Gate, bool, Operands, [u64; 4]) {
        (self.gate, self.adjoint, self.operands, self.angles.map(f64::to_bits))
    }

    /// The gate that undoes it.
    pub fn inverse(&self) -> Self {
        Self { adjoint: !self.adjoint, ..*self }
    }

    /// The same gate on other qubits.
    #[inline]
    pub fn renamed(&self, mut name: impl FnMut(Qubit) -> Qubit) -> Self {
        let mut op = *self;
        op.operands[..self.gate.record().qubits].iter_mut().for_each(|qubit| *qubit = name(*qubit));
        op
    }

    /// Whether it is written as the inverse of `other`.
    #[inline]
    pub fn undoes(&self, other: &Self) -> bool {
        if self.operands != other.operands {
            return false;
        }
        if self.adjoint != other.adjoint {
            return (self.gate, self.angles) == (other.gate, other.angles);
        }
        let [theta, phi, lambda, gamma] = other.angles.map(|angle| -angle);
        match other.gate.record().inverse {
            Inverse::Negated => (self.gate, self.angles) == (other.gate, [theta, phi, lambda, gamma]),
            Inverse::Euler => (self.gate, self.angles) == (other.gate, [theta, lambda, phi, gamma]),
            Inverse::Gate(gate) => self.gate == gate,
            Inverse::NotInLibrary => false,
        }
    }

    /// What it does to the qubits after its controls, where those are all |1⟩.
    pub fn target_matrix(&self) -> Matrix {
        let matrix = (self.gate.record().matrix)(&self.angles);
        if self.adjoint { matrix.adjoint() } else { matrix }
    }

    /// Its matrix on all its operands; bit k of an index is operand k.
    pub fn full_matrix(&self) -> Matrix {
        let (target, controls) = (self.target_matrix(), self.gate.record().controls);
        let mut full = Matrix::identity(target.rows() << controls);
        let lift = |index: usize| (index << controls) | ((1 << controls) - 1);
        for row in 0..target.rows() {
            (0..target.rows()).for_each(|column| full[(lift(row), lift(column))] = target[(row, column)]);
        }
        full
    }

    /// Its name and angles, as in `rz(0.25)`.
    pub fn head(&self) -> String {
        let record = self.gate.record();
        let head = with_angles(record.name, &self.angles[..record.angles]);
        if self.adjoint { format!("inv @ {head}") } else { head }
    }
}

/// `name(angle,…)`, with the shortest digits that read back as the same angles.
pub(crate) fn with_angles(name: &str, angles: &[f64]) -> String {
    let mut text = String::with_capacity(name.len() + 24 * angles.len());
    text.push_str(name);
    for (k, angle) in angles.iter().enumerate() {
        _ = write!(text, "{}{}", if k == 0 { '(' } else { ',' }, angle + 0.0);
    }
    text.extend((!angles.is_empty()).then_some(')'));
    text
}
