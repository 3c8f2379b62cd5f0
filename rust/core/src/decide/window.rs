//! Isolates the part in which two circuits differ.
//!
//! Write them as S·G·P and S·G′·P. The suffix S changes no distance, so all lies in the window W = G†G′: the
//! `unitary` distance is that of W from the identity, and the `state` distance that of WP|0⟩ from P|0⟩.

use smallvec::SmallVec;

use super::engine::Dense;
use crate::circuit::matrix::Matrix;
use crate::circuit::{Gate, GateOp, Op, Qubit, tidy};

/// How one list of operations is made from another.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// The length of the common prefix.
    pub at: usize,
    /// How many operations go.
    pub removed: usize,
    /// What takes their place.
    pub added: Vec<Op>,
}

impl Edit {
    /// The edit that is left once the common prefix and suffix are stripped.
    pub fn between(before: &[Op], after: &[Op]) -> Self {
        let at = before.iter().zip(after).take_while(|(a, b)| a.is(b)).count();
        let (before, after) = (&before[at..], &after[at..]);
        let suffix = before.iter().rev().zip(after.iter().rev()).take_while(|(a, b)| a.is(b)).count();
        Self { at, removed: before.len() - suffix, added: after[..after.len() - suffix].to_vec() }
    }

    /// The same edit, but where it doubles an operation, the new copy comes first. That is the cut at which other
    /// edits of this operation are read, so they can share the work.
    pub(crate) fn before_its_double(mut self, before: &[Op]) -> Self {
        if let (0, [added], [.., last]) = (self.removed, &self.added[..], &before[..self.at]) {
            self.at -= usize::from(added.is(last));
        }
        self
    }

    /// The edited list, from the edit on.
    pub(crate) fn tail<'a>(&'a self, before: &'a [Op]) -> impl Iterator<Item = &'a Op> + Clone {
        self.added.iter().chain(&before[self.at + self.removed..])
    }

    /// The edited list.
    pub(crate) fn applied(&self, before: &[Op]) -> Vec<Op> {
        before[..self.at].iter().chain(self.tail(before)).cloned().collect()
    }
}

/// The gates of a list that has nothing else.
pub fn only_gates<'a>(ops: impl IntoIterator<Item = &'a Op>) -> Option<Vec<GateOp>> {
    ops.into_iter().map(|op| op.as_gate().copied()).collect()
}

/// The qubits that some gates act on, in rising order.
pub fn support<'a>(gates: impl IntoIterator<Item = &'a GateOp>) -> SmallVec<[Qubit; 8]> {
    let mut qubits = SmallVec::<[Qubit; 8]>::new();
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

/// The operator W = G†G′ of an edit.
#[derive(Clone, Debug)]
pub struct Window {
    /// The length of the prefix before it.
    pub at: usize,
    pub gates: Vec<GateOp>,
    /// The qubits of `gates`, in rising order.
    pub qubits: SmallVec<[Qubit; 8]>,
}

/// A bound on the rounding that one gate adds to a unit vector.
pub const ROUNDING_PER_GATE: f64 = 4.0 * f64::EPSILON;

impl Window {
    /// The window of an edit that adds and removes only gates.
    pub fn new(before: &[Op], edit: &Edit) -> Option<Self> {
        let mut gates = only_gates(&edit.added)?;
        for op in before[edit.at..][..edit.removed].iter().rev() {
            gates.push(op.as_gate()?.inverse());
        }
        Some(Self::of(edit.at, if gates.len() > 2 { cancelled(gates) } else { gates }))
    }

    pub fn of(at: usize, gates: Vec<GateOp>) -> Self {
        Self { at, qubits: support(&gates), gates }
    }

    /// Whether it is cheapest to treat as a matrix.
    pub fn is_small(&self) -> bool {
        self.qubits.len() <= Gate::MOST_QUBITS
    }

    /// The same gates, with each qubit named by its position in `qubits`.
    pub fn within(&self, qubits: &[Qubit]) -> Self {
        Self::of(
            self.at,
            self.gates.iter().map(|gate| gate.renamed(|qubit| position(qubits, qubit))).collect(),
        )
    }

    /// W · `matrix`, where bit k of a row index is `qubits[k]`. The number of columns is a power of two.
    pub fn times(&self, qubits: &[Qubit], mut matrix: Matrix) -> Matrix {
        let shift = matrix.columns().ilog2() as Qubit;
        for gate in &self.gates {
            Dense::apply_to(matrix.entries_mut(), &gate.renamed(|qubit| position(qubits, qubit) + shift));
        }
        matrix
    }

    /// W as a matrix on its own qubits.
    pub fn matrix(&self) -> Matrix {
        self.times(&self.qubits, Matrix::identity(1 << self.qubits.len()))
    }

    /// A bound on the rounding in its product.
    pub fn rounding(&self) -> f64 {
        (self.gates.len() + 4) as f64 * ROUNDING_PER_GATE
    }
}

/// Cancels G′ against G† from the middle outward, which leaves only the light cones of the differences.
fn cancelled(gates: Vec<GateOp>) -> Vec<GateOp> {
    let qubits = support(&gates).last().map_or(0, |last| usize::from(*last) + 1);
    let ops = tidy(qubits, &gates.into_iter().map(Op::Gate).collect::<Vec<_>>()).into_ops();
    ops.iter().filter_map(Op::as_gate).copied().collect()
}
