//! What peeling shows of two circuits that are not equivalent: where, how little, or under which layout.

use super::checkers::peeling;
use super::layout::Placement;
use super::peeled::Compilations;
use super::problem::Context;
use crate::circuit::{Circuit, GateOp, Op, Readout};
use crate::peel::{Blocks, Effort, End, Residue};

/// Two circuits that have nothing but gates before their final measurements.
pub struct Diagnosis<'a> {
    pub context: Context<'a>,
    pub gates: [Vec<GateOp>; 2],
    /// The position of each gate among its circuit's operations.
    pub positions: [Vec<usize>; 2],
    pub blocks: [Blocks; 2],
    readouts: [Readout; 2],
    /// The width of the first.
    qubits: usize,
}

impl<'a> Diagnosis<'a> {
    pub fn new(circuits: [&Circuit; 2], context: Context<'a>) -> Option<Self> {
        let splits = circuits.map(|circuit| circuit.split(&context.options));
        if !splits.iter().flat_map(|split| split.body.iter()).all(|op| op.as_gate().is_some()) {
            return None;
        }
        let gates =
            circuits.map(|circuit| circuit.ops.iter().filter_map(Op::as_gate).copied().collect::<Vec<_>>());
        let positions = circuits.map(|circuit| {
            (0..circuit.ops.len()).filter(|at| circuit.ops[*at].as_gate().is_some()).collect()
        });
        let wires = circuits[0].qubits.max(circuits[1].qubits);
        let [a, b] = gates.each_ref().map(|gates| peeling::blocks(wires, gates, context).ok());
        let (readouts, qubits) = (splits.map(|split| split.readout), circuits[0].qubits);
        Some(Self { context, gates, positions, blocks: [a?, b?], readouts, qubits })
    }

    fn compilations(&self) -> Compilations<'_> {
        Compilations { blocks: self.blocks.each_ref(), readouts: self.readouts.each_ref() }
    }

    /// What is left once every small rotation has been passed. The first of `ends` goes as far as it can.
    pub fn residue(&self, ends: [End; 2]) -> Option<Residue> {
        self.compilations().residue(&ends, Effort::Lenient, self.context)
    }

    /// The same, with this gate of one circuit left out.
    pub fn residue_without(&self, side: usize, gate: usize) -> Option<Residue> {
        let others = [&self.gates[side][..gate], &self.gates[side][gate + 1..]].concat();
        let (changed, mut both) =
            (peeling::blocks(self.blocks[0].qubits(), &others, self.context).ok()?, self.compilations());
        both.blocks[side] = &changed;
        both.residue(&[End::Front, End::Back], Effort::Lenient, self.context)
    }

    /// See [`Placement::guess`].
    pub fn placement(&self) -> Option<(Placement, bool)> {
        Placement::guess(self.compilations(), self.qubits, self.context).ok()
    }
}
