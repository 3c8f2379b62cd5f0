//! A Toffoli network as Boolean functions of its inputs.
//!
//! Gates are gathered into small blocks that take each basis state to one other, so a Toffoli gate counts however it is
//! spelled. A gate that is left over may give any basis state that its matrix reaches.

use std::collections::VecDeque;

use batsat::Lit;

use super::logic::Logic;
use super::subcircuit::{Subcircuit, support};
use crate::budget::{Attempt, Meter};
use crate::circuit::classical::monomials;
use crate::circuit::matrix::{Matrix, ONE};
use crate::circuit::{GateOp, Qubit};
use crate::pauli::ones;

/// The most gates in a block.
const LONGEST_BLOCK: usize = 96;
/// A circuit with more gates left over than this is no Toffoli network.
const MOST_LEFT_OVER: usize = 16;

/// A circuit as blocks.
pub struct Network(Vec<Block>);

impl Network {
    /// There is none if too many gates are left over. Entries of a matrix up to `cutoff` are taken for zero.
    pub fn new(gates: Vec<GateOp>, cutoff: f64, meter: &Meter) -> Attempt<Option<Self>> {
        let (mut gates, mut blocks, mut left_over) = (VecDeque::from(gates), Vec::new(), 0);
        while !gates.is_empty() && left_over <= MOST_LEFT_OVER {
            let (block, length) = leading_block(&gates, cutoff, meter)?;
            left_over += usize::from(!block.is_permutation());
            gates.drain(..length);
            blocks.push(block);
        }
        Ok(gates.is_empty().then_some(Self(blocks)))
    }

    /// Replaces the value on each wire by what the circuit makes of them. Gives the parity of the number of blocks that
    /// turn the phase, which is a hint at where it changes.
    pub fn apply(&self, wires: &mut [Lit], logic: &mut Logic) -> Lit {
        self.0.iter().fold(!logic.truth, |parity, block| {
            let turns = block.apply(wires, logic);
            logic.xor(parity, turns)
        })
    }

    /// A bound, in operator norm, on all that was taken for zero.
    pub fn slack(&self) -> f64 {
        self.0.iter().map(|block| block.slack).sum()
    }

    /// If no gate is left over, a bound on how far its phases are from being all the same.
    pub fn phases(&self) -> Option<f64> {
        self.0.iter().map(|block| block.is_permutation().then_some(block.phases)).sum()
    }
}

/// A few gates, as what they make of each basis state of their qubits.
struct Block {
    qubits: Vec<Qubit>,
    images: Vec<Vec<usize>>,
    /// Whether each basis state gets another phase than the first does.
    turns: Vec<bool>,
    slack: f64,
    phases: f64,
}

impl Block {
    fn new(qubits: Vec<Qubit>, matrix: &Matrix, gates: usize, cutoff: f64) -> Self {
        let size = matrix.rows();
        let (mut images, mut turns) = (vec![Vec::new(); size], vec![false; size]);
        let (mut first, mut ignored, mut phases) = (None, 0.0, 0f64);
        for (input, output) in (0..size).flat_map(|input| (0..size).map(move |output| (input, output))) {
            let entry = matrix[(output, input)];
            if entry.norm_sqr() > cutoff * cutoff {
                let turn = (entry / *first.get_or_insert(entry) - ONE).norm_sqr().sqrt();
                images[input].push(output);
                (turns[input], phases) = (turn > cutoff, phases.max(turn));
            } else {
                ignored += entry.norm_sqr();
            }
        }
        Self {
            qubits,
            images,
            turns,
            slack: 2.0 * f64::sqrt(ignored) + (gates * size) as f64 * f64::EPSILON,
            phases,
        }
    }

    fn is_permutation(&self) -> bool {
        self.images.iter().all(|images| images.len() == 1)
    }

    /// Replaces the values on its wires by what it makes of them, and gives whether it turns the phase.
    fn apply(&self, wires: &mut [Lit], logic: &mut Logic) -> Lit {
        let before: Vec<_> = self.qubits.iter().map(|qubit| wires[usize::from(*qubit)]).collect();
        let after: Vec<_> = (0..before.len()).map(|k| self.output(k, &before, logic)).collect();
        let is_not = |literals: &[Lit], value: usize| {
            literals
                .iter()
                .enumerate()
                .map(|(k, one)| if value >> k & 1 == 1 { !*one } else { *one })
                .collect::<Vec<_>>()
        };
        for (input, images) in self.images.iter().enumerate().filter(|_| !self.is_permutation()) {
            for output in (0..self.images.len()).filter(|output| !images.contains(output)) {
                logic.require([is_not(&before, input), is_not(&after, output)].concat());
            }
        }
        self.qubits.iter().zip(after).for_each(|(qubit, value)| wires[usize::from(*qubit)] = value);
        function(self.turns.clone(), &before, logic)
    }

    /// Its k-th output, which is a new unknown if its inputs do not determine it.
    fn output(&self, k: usize, inputs: &[Lit], logic: &mut Logic) -> Lit {
        let value = |images: &Vec<usize>| {
            images.iter().all(|image| (image ^ images[0]) >> k & 1 == 0).then_some(images[0] >> k & 1 == 1)
        };
        match self.images.iter().map(value).collect() {
            Some(table) => function(table, inputs, logic),
            None => logic.unknown(),
        }
    }
}

/// The function of some operands that has this truth table.
fn function(table: Vec<bool>, operands: &[Lit], logic: &mut Logic) -> Lit {
    monomials(table).fold(!logic.truth, |sum, factors| {
        let product = ones(factors as u64).fold(logic.truth, |all, factor| logic.and(all, operands[factor]));
        logic.xor(sum, product)
    })
}

/// The shortest run of leading gates that is a permutation, or else the first gate alone, and its length.
fn leading_block(gates: &VecDeque<GateOp>, cutoff: f64, meter: &Meter) -> Attempt<(Block, usize)> {
    let (mut first, mut qubits, mut matrix) = (None, Vec::new(), Matrix::identity(1));
    for length in 1..=gates.len().min(LONGEST_BLOCK) {
        let mut new = length - 1..length;
        if !gates[length - 1].qubits().iter().all(|qubit| qubits.contains(qubit)) {
            qubits = support(gates.range(..length)).to_vec();
            if qubits.len() > Subcircuit::SMALL {
                break;
            }
            (matrix, new) = (Matrix::identity(1 << qubits.len()), 0..length);
        }
        meter.spend((200 + matrix.entries().len() * (1 + new.len())) as f64)?;
        matrix = Subcircuit::new(gates.range(new).copied().collect()).times(&qubits, matrix);
        let block = Block::new(qubits.clone(), &matrix, length, cutoff);
        if block.is_permutation() {
            return Ok((block, length));
        }
        first.get_or_insert(block);
    }
    Ok((first.expect("one gate is small"), 1))
}
