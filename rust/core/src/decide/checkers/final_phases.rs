//! Bounds the distance of two distributions where the circuits differ only just before they are measured.
//!
//! A compiler drops the phase gates that stand there. Peeled from the front alone, the second circuit is the first
//! followed by an operator M. The part of M that keeps the value of each measured qubit changes no outcome. If the rest
//! has the norm ε, then M is within ε + ε² of a unitary operator that keeps them all.

use super::peeling::readout_on_wires;
use crate::circuit::{GateOp, Qubit};
use crate::decide::bounds::Bounds;
use crate::decide::peeled::Compilations;
use crate::decide::problem::Context;
use crate::peel::{Effort, End};
use crate::sim::Subcircuit;
use crate::verdict::Proof;

pub fn distance(both: Compilations, effort: Effort, context: Context) -> Option<Bounds> {
    let (residue, first) = (both.residue(&[End::Front], effort, context)?, &both.blocks[0].circuit);
    // Only gates on one wire were taken from the back.
    let mut tails = residue.part(first, Some(End::Back));
    tails.retain(|gate| residue.window.qubits.contains(&gate.operands[0]));
    let ending = [residue.part(first, None), tails.clone()].concat();
    let undone = ending.iter().rev().map(GateOp::inverse);
    let operator = Subcircuit::new(undone.chain(residue.replacement).chain(tails).collect());
    let measured: Vec<_> = readout_on_wires(both.blocks[0], both.readouts[0]).iter().map(|(_, wire)| *wire).collect();
    let parts = operator.factors().into_iter().map(|factor| visible_part(&factor, &measured));
    Some(Bounds::at_most(residue.slack + parts.sum::<Option<f64>>()?, Proof::Window))
}

/// A bound on how far an operator is from one that keeps the values of the `measured` qubits, if it is small.
fn visible_part(operator: &Subcircuit, measured: &[Qubit]) -> Option<f64> {
    if !operator.qubits.iter().any(|qubit| measured.contains(qubit)) {
        return Some(0.0);
    }
    let matrix = operator.is_small().then(|| operator.matrix())?;
    let places = operator.qubits.iter().enumerate().filter(|(_, qubit)| measured.contains(qubit));
    let (mask, size) = (places.map(|(k, _)| 1 << k).sum::<usize>(), matrix.rows());
    let changing = matrix.entries().iter().enumerate().filter(|(at, _)| ((at / size) ^ (at % size)) & mask != 0);
    let norm = changing.map(|(_, entry)| entry.norm_sqr()).sum::<f64>().sqrt() + operator.rounding();
    Some(norm + norm * norm)
}
