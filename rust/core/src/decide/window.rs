//! Isolates the part in which two circuits differ.
//!
//! Write them as S·G·P and S·G′·P. The suffix S changes no distance, so all lies in the window W = G†G′: the
//! `unitary` distance is that of W from the identity, and the `state` distance that of WP|0⟩ from P|0⟩.

use crate::circuit::{GateOp, Op, only_gates, tidied};
use crate::mutants::Edits;
use crate::sim::{Subcircuit, support};

/// The operator W = G†G′ of some edits, and where it stands.
#[derive(Clone, Debug)]
pub struct Window {
    /// The length of the prefix before it.
    pub at: usize,
    pub operator: Subcircuit,
}

impl Window {
    /// The window from the first edit to the last, if there is nothing but gates in it.
    pub fn new(before: &[Op], edits: &Edits) -> Option<Self> {
        let span = edits.span(before);
        let mut gates = only_gates(edits.apply(before, span.clone()))?;
        for op in before[span.clone()].iter().rev() {
            gates.push(op.as_gate()?.inverse());
        }
        let gates = if gates.len() > 2 { cancelled(gates) } else { gates };
        Some(Self { at: span.start, operator: Subcircuit::new(gates) })
    }
}

/// Cancels G′ against G† from the middle outward, which leaves only the light cones of the differences.
fn cancelled(gates: Vec<GateOp>) -> Vec<GateOp> {
    let qubits = support(&gates).last().map_or(0, |last| usize::from(*last) + 1);
    let ops = tidied(qubits, &gates.into_iter().map(Op::Gate).collect::<Vec<_>>());
    ops.iter().filter_map(Op::as_gate).copied().collect()
}
