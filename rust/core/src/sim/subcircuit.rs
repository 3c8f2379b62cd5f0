//! A list of gates, taken as one operator on the qubits that it touches.

use pulp::Arch;
use smallvec::SmallVec;

use super::kernel;
use crate::circuit::matrix::Matrix;
use crate::circuit::{Gate, GateOp, Qubit};
use crate::interrupt;

/// A bound on the rounding that one gate adds to a unit vector.
pub const ROUNDING_PER_GATE: f64 = 4.0 * f64::EPSILON;

/// Qubits in rising order.
pub type Support = SmallVec<[Qubit; 8]>;

/// The qubits that some gates act on.
pub fn support<'a>(gates: impl IntoIterator<Item = &'a GateOp>) -> Support {
    let mut qubits = Support::new();
    for qubit in gates.into_iter().flat_map(GateOp::qubits) {
        if let Err(at) = qubits.binary_search(qubit) {
            qubits.insert(at, *qubit);
        }
    }
    qubits
}

/// A qubit's position in a sorted list that has it.
pub fn position(qubits: &[Qubit], qubit: Qubit) -> Qubit {
    qubits.partition_point(|other| *other < qubit) as Qubit
}

/// Whether `qubits` has all of `others`.
pub fn covers(qubits: &[Qubit], others: &[Qubit]) -> bool {
    others.iter().all(|qubit| qubits.contains(qubit))
}

/// Gates, first one first, with the qubits that they act on.
#[derive(Clone, Debug)]
pub struct Subcircuit {
    pub gates: Vec<GateOp>,
    pub qubits: Support,
}

impl Subcircuit {
    /// The most qubits of a small one.
    pub const SMALL: usize = Gate::MOST_QUBITS;

    pub fn new(gates: Vec<GateOp>) -> Self {
        Self { qubits: support(&gates), gates }
    }

    /// Whether it is cheapest to treat as a matrix.
    pub fn is_small(&self) -> bool {
        self.qubits.len() <= Self::SMALL
    }

    /// The same gates, with each qubit named by its position in `qubits`.
    pub fn within(&self, qubits: &[Qubit]) -> Self {
        Self::new(self.gates.iter().map(|gate| gate.renamed(|qubit| position(qubits, qubit))).collect())
    }

    /// The parts of it that share no qubit with one another.
    pub fn factors(&self) -> Vec<Self> {
        let place = |qubit: &Qubit| usize::from(position(&self.qubits, *qubit));
        let mut part_of: Vec<_> = (0..self.qubits.len()).collect();
        for gate in &self.gates {
            let joined = part_of[place(&gate.operands[0])];
            for other in gate.qubits()[1..].iter().map(place) {
                let old = part_of[other];
                if old != joined {
                    part_of.iter_mut().filter(|part| **part == old).for_each(|part| *part = joined);
                }
            }
        }
        let mut parts = vec![Vec::new(); self.qubits.len()];
        self.gates.iter().for_each(|gate| parts[part_of[place(&gate.operands[0])]].push(*gate));
        parts.into_iter().filter(|gates| !gates.is_empty()).map(Self::new).collect()
    }

    /// Its product with `matrix`, where bit k of a row index is `qubits[k]`. The number of columns is a power of two.
    pub fn times(&self, qubits: &[Qubit], mut matrix: Matrix) -> Matrix {
        let shift = matrix.columns().ilog2() as Qubit;
        for gate in &self.gates {
            interrupt::poll();
            let gate = gate.renamed(|qubit| position(qubits, qubit) + shift);
            kernel::apply(Arch::new(), matrix.entries_mut(), &gate);
        }
        matrix
    }

    /// Its matrix on its own qubits.
    pub fn matrix(&self) -> Matrix {
        self.times(&self.qubits, Matrix::identity(1 << self.qubits.len()))
    }

    /// A bound on the rounding in its product.
    pub fn rounding(&self) -> f64 {
        (self.gates.len() + 4) as f64 * ROUNDING_PER_GATE
    }
}
