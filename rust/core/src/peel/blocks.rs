//! An unrouted circuit as blocks on two wires, linked along each wire.

use super::single::{Double, Single};
use super::unroute::Unrouted;
use crate::circuit::{GateOp, Qubit};
use crate::sim::ROUNDING_PER_GATE;

/// A longest run of gates on two wires. It starts right after the block before it on each wire.
pub struct Block {
    pub wires: [Qubit; 2],
    pub matrix: Double,
    /// The block after it on each wire, and then the block before it. Peeling from the front follows the first.
    pub neighbours: [[Option<u32>; 2]; 2],
}

pub struct Blocks {
    pub circuit: Unrouted,
    pub blocks: Vec<Block>,
    /// The first block on each wire, and then the last.
    pub outermost: [Vec<Option<u32>>; 2],
    /// The product of the gates after the last block on each wire.
    pub tails: Vec<Single>,
    /// The block of each gate, unless it is in a tail.
    pub block_of: Vec<Option<u32>>,
}

impl Blocks {
    pub fn new(qubits: usize, gates: &[GateOp], negligible: f64) -> Self {
        let (circuit, products) = Unrouted::new(qubits, gates, negligible);
        let mut blocks = Vec::<Block>::with_capacity(products.blocks.len());
        let (mut first, mut last) = (vec![None; qubits], vec![None; qubits]);
        let mut block_of = vec![None; circuit.gates.len()];
        for (gate, own_block) in circuit.gates.iter().zip(&mut block_of) {
            let &[a, b] = gate.qubits() else { continue };
            let before = [a, b].map(|wire| last[usize::from(wire)]);
            let index = before[0].filter(|_| before[0] == before[1]).unwrap_or_else(|| {
                let index = blocks.len() as u32;
                for (wire, before) in [a, b].into_iter().zip(before) {
                    match before.map(|before: u32| &mut blocks[before as usize]) {
                        Some(before) => before.neighbours[0][before.place_of(wire)] = Some(index),
                        None => first[usize::from(wire)] = Some(index),
                    }
                    last[usize::from(wire)] = Some(index);
                }
                blocks.push(Block {
                    wires: [a, b],
                    matrix: products.blocks[blocks.len()],
                    neighbours: [[None; 2], before],
                });
                index
            });
            *own_block = Some(index);
        }
        // A gate on one wire belongs to the block of the next gate there.
        let mut next = vec![None; qubits];
        for (gate, block) in circuit.gates.iter().zip(&mut block_of).rev() {
            *block = block.or(next[usize::from(gate.operands[0])]);
            gate.qubits().iter().for_each(|wire| next[usize::from(*wire)] = *block);
        }
        Self { circuit, blocks, outermost: [first, last], tails: products.tails, block_of }
    }

    pub fn qubits(&self) -> usize {
        self.tails.len()
    }

    /// A bound on the distance of the blocks and tails from the circuit that they were made of.
    pub fn slack(&self) -> f64 {
        self.circuit.slack + self.circuit.gates.len() as f64 * ROUNDING_PER_GATE
    }

    /// The indices of the blocks on a wire, first one first.
    pub fn along(&self, wire: Qubit) -> impl Iterator<Item = usize> {
        let next = move |index: &u32| {
            let block = &self.blocks[*index as usize];
            block.neighbours[0][block.place_of(wire)]
        };
        std::iter::successors(self.outermost[0][usize::from(wire)], next).map(|index| index as usize)
    }

    /// The positions of the gates of each block, and after those, of each wire's tail.
    pub(super) fn gates_by_block(&self) -> Vec<Vec<usize>> {
        let mut gates_of = vec![Vec::new(); self.blocks.len() + self.qubits()];
        for (position, (gate, block)) in self.circuit.gates.iter().zip(&self.block_of).enumerate() {
            let tail = self.blocks.len() + usize::from(gate.operands[0]);
            gates_of[block.map_or(tail, |block| block as usize)].push(position);
        }
        gates_of
    }
}

impl Block {
    /// Which of its two wires this is.
    pub fn place_of(&self, wire: Qubit) -> usize {
        usize::from(self.wires[0] != wire)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;
    use crate::circuit::matrix::{Complex, distance_up_to_phase};
    use crate::circuit::tests::random_gates;
    use crate::decide::testing::{QUBITS, measured, operator, respelled};

    /// A matrix on some wires, as one on all.
    fn on_all(wires: &[Qubit], entry: impl Fn(usize, usize) -> Complex) -> DMatrix<Complex> {
        let local = |index: usize| wires.iter().rev().fold(0, |bits, wire| 2 * bits + (index >> wire & 1));
        let mask = wires.iter().map(|wire| 1 << wire).sum::<usize>();
        let whole = |row: usize, column| {
            if (row ^ column) & !mask == 0 { entry(local(row), local(column)) } else { 0.0.into() }
        };
        DMatrix::from_fn(1 << QUBITS, 1 << QUBITS, whole)
    }

    #[test]
    fn blocks_and_tails_multiply_to_the_gates_whether_or_not_they_are_looked_up() {
        for seed in (0..30).chain(0..30) {
            let mut random = fastrand::Rng::with_seed(seed);
            // Few wires make long blocks, of which many dissolve or are mirrored.
            let mut gates = random_gates(&mut random, QUBITS, 6);
            for _ in 0..40 {
                let wires = random.choice([[0, 1], [1, 0], [0, 1], [1, 0], [2, 1]]).unwrap();
                gates.insert(random.usize(..gates.len()), GateOp::new(crate::circuit::Gate::Cx, &wires, &[]));
            }
            let Blocks { circuit, blocks, tails, .. } = Blocks::new(QUBITS, &respelled(&gates), 1e-12);
            let doubles =
                blocks.iter().map(|block| on_all(&block.wires, |row, column| block.matrix[(row, column)]));
            let singles =
                (0..).zip(&tails).map(|(wire, tail)| on_all(&[wire], |row, column| tail[(row, column)]));
            let product = doubles.chain(singles).reduce(|product, next| next * product).unwrap();
            let right = operator(&measured(&circuit.gates, 0));
            assert!(distance_up_to_phase(product.as_slice(), right.as_slice()) < 1e-12, "{seed}");
        }
    }
}
