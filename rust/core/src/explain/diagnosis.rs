//! What peeling shows of two circuits that are not equivalent: where, how little, or under which layout.

use crate::circuit::{Circuit, GateOp, Op, Readout};
use crate::decide::Judge;
use crate::decide::reduce::compilations::{Compilations, blocks};
use crate::layout::Placement;
use crate::peel::{Blocks, Effort, End, Residue};
use crate::question::Question;

/// Two circuits that have nothing but gates before their final measurements.
pub struct Diagnosis<'a> {
    judge: Judge<'a>,
    question: Question,
    pub gates: [Vec<GateOp>; 2],
    /// The position of each gate among its circuit's operations.
    pub positions: [Vec<usize>; 2],
    pub blocks: [Blocks; 2],
    readouts: [Readout; 2],
    /// The width of the first.
    qubits: usize,
}

impl<'a> Diagnosis<'a> {
    pub fn new(circuits: [&Circuit; 2], judge: Judge<'a>) -> Option<Self> {
        let splits = judge.split(circuits);
        if !splits.iter().flat_map(|split| split.body.iter()).all(|op| op.as_gate().is_some()) {
            return None;
        }
        let gates =
            circuits.map(|circuit| circuit.ops.iter().filter_map(Op::as_gate).copied().collect::<Vec<_>>());
        let positions = circuits.map(|circuit| {
            (0..circuit.ops.len()).filter(|at| circuit.ops[*at].as_gate().is_some()).collect()
        });
        let wires = circuits[0].qubits.max(circuits[1].qubits);
        let question = Question::new(&judge.options, wires);
        let [a, b] =
            gates.each_ref().map(|gates| blocks(wires, gates, question.tolerance, &judge.context.meter).ok());
        let (readouts, qubits) = (splits.map(|split| split.readout), circuits[0].qubits);
        Some(Self { judge, question, gates, positions, blocks: [a?, b?], readouts, qubits })
    }

    fn compilations(&self) -> Compilations<'_> {
        Compilations { blocks: self.blocks.each_ref(), readouts: self.readouts.each_ref() }
    }

    /// What is left once every small rotation has been passed. The first of `ends` goes as far as it can.
    pub fn residue(&self, ends: [End; 2]) -> Option<Residue> {
        self.compilations().residue(&ends, Effort::Lenient, &self.question, &self.judge.context.meter)
    }

    /// The same, with this gate of one circuit left out.
    pub fn residue_without(&self, side: usize, gate: usize) -> Option<Residue> {
        let others = [&self.gates[side][..gate], &self.gates[side][gate + 1..]].concat();
        let (changed, mut both) = (
            blocks(self.blocks[0].qubits(), &others, self.question.tolerance, &self.judge.context.meter)
                .ok()?,
            self.compilations(),
        );
        both.blocks[side] = &changed;
        both.residue(&[End::Front, End::Back], Effort::Lenient, &self.question, &self.judge.context.meter)
    }

    /// See [`Placement::guess`].
    pub fn placement(&self) -> Option<(Placement, bool)> {
        Placement::guess(self.compilations(), self.qubits, self.question.tolerance, &self.judge.context.meter)
            .ok()
    }
}
