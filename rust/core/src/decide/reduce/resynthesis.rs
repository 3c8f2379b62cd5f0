//! Makes a compiled circuit cheaper to simulate: in fewer gates, and with its qubits in a better order.
//!
//! Both happen only where circuits are run from |0…0⟩ and no qubit is known by its name.

use super::compilations::{blocks, renamed_readout};
use crate::budget::{Attempt, Meter};
use crate::circuit::{GateOp, Op, Qubit, Readout};
use crate::peel::{Resynthesis, identity, negligible};
use crate::question::Question;
use crate::sim::sites_for;

/// The same operator, with a bound on the error of the change.
pub fn resynthesised(
    qubits: usize,
    gates: &[GateOp],
    question: &Question,
    meter: &Meter,
) -> Attempt<(Vec<GateOp>, f64)> {
    if !question.is_simulated_whole() {
        return Ok((gates.to_vec(), 0.0));
    }
    let blocks = blocks(qubits, gates, question.tolerance, meter)?;
    let again = Resynthesis::of(&blocks, negligible(question.tolerance));
    let slack = again.slack;
    Ok((again.on_qubits(&blocks), slack))
}

/// A site for each wire, along the line of a matrix-product state.
pub struct Line {
    sites: Vec<Qubit>,
    /// The measurements that it was made for, on their sites.
    pub readout: Readout,
}

impl Line {
    pub fn new(qubits: usize, gates: &[GateOp], readout: &Readout, question: &Question) -> Self {
        let sites =
            if question.is_simulated_whole() { sites_for(qubits, gates, readout) } else { identity(qubits) };
        Self { readout: renamed_readout(readout, &sites), sites }
    }

    /// Some gates, on their sites.
    pub fn ops<'a>(&self, gates: impl IntoIterator<Item = &'a GateOp>) -> Vec<Op> {
        gates.into_iter().map(|gate| Op::Gate(gate.renamed(|wire| self.sites[usize::from(wire)]))).collect()
    }
}
