//! Decides Toffoli networks on basis inputs at any width, by asking a SAT solver for an input on which they differ.
//!
//! Gates are gathered into small blocks that take each basis state to one other, so a Toffoli gate counts however it is
//! spelled. A gate that is left over may give any basis state that its matrix reaches. If the two circuits still agree
//! in every case, they are equivalent. An input that the solver finds is only a candidate, and is simulated.

use std::collections::{BTreeMap, VecDeque};

use batsat::Lit;

use super::inputs::on_input;
use crate::budget::{Attempt, Meter};
use crate::circuit::classical::monomials;
use crate::circuit::matrix::{Matrix, ONE};
use crate::circuit::{GateOp, Qubit, only_gates};
use crate::decide::bounds::Bounds;
use crate::decide::experiment::relevant;
use crate::decide::problem::{Answer, Context, Finding, Pair};
use crate::options::{InputSet, Level};
use crate::pauli::ones;
use crate::peel::{identity, negligible};
use crate::sim::{Logic, Subcircuit, support};
use crate::verdict::{Proof, Verdict};

/// The most gates in a block.
const LONGEST_BLOCK: usize = 96;
/// A circuit with more gates left over than this is no Toffoli network.
const MOST_LEFT_OVER: usize = 16;
/// How many inputs from the solver are simulated.
const CANDIDATES: usize = 8;

/// A few gates, as what they make of each basis state of their qubits.
struct Block {
    qubits: Vec<Qubit>,
    images: Vec<Vec<usize>>,
    /// A bound on the norm of the entries that were taken for zero.
    slack: f64,
    /// A bound on how far it is from a plain permutation, up to one phase.
    phases: f64,
}

impl Block {
    fn new(qubits: Vec<Qubit>, matrix: &Matrix, gates: usize, cutoff: f64) -> Self {
        let (mut images, mut ignored, mut phases) = (vec![Vec::new(); matrix.rows()], 0.0, 0f64);
        let mut first = None;
        for (at, entry) in matrix.entries().iter().enumerate() {
            if entry.norm_sqr() > cutoff * cutoff {
                images[at % matrix.rows()].push(at / matrix.rows());
                phases = phases.max((entry / *first.get_or_insert(*entry) - ONE).norm_sqr().sqrt());
            } else {
                ignored += entry.norm_sqr();
            }
        }
        let rounding = (gates * matrix.rows()) as f64 * f64::EPSILON;
        Self { qubits, images, slack: 2.0 * f64::sqrt(ignored) + rounding, phases }
    }

    fn is_permutation(&self) -> bool {
        self.images.iter().all(|images| images.len() == 1)
    }

    /// Replaces the values on its wires by what it makes of them.
    fn apply(&self, wires: &mut [Lit], logic: &mut Logic) {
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
    }

    /// Its k-th output: a sum of products of its inputs, or a new unknown if they do not determine it.
    fn output(&self, k: usize, inputs: &[Lit], logic: &mut Logic) -> Lit {
        let value = |images: &Vec<usize>| {
            images.iter().all(|image| (image ^ images[0]) >> k & 1 == 0).then_some(images[0] >> k & 1 == 1)
        };
        let Some(table) = self.images.iter().map(value).collect() else { return logic.unknown() };
        monomials(table).fold(!logic.truth, |sum, factors| {
            let product =
                ones(factors as u64).fold(logic.truth, |all, factor| logic.and(all, inputs[factor]));
            logic.xor(sum, product)
        })
    }
}

/// The circuit as blocks, unless too many of them are no permutations.
fn blocks(gates: Vec<GateOp>, cutoff: f64, meter: &mut Meter) -> Attempt<Option<Vec<Block>>> {
    let (mut gates, mut blocks, mut left_over) = (VecDeque::from(gates), Vec::new(), 0);
    while !gates.is_empty() && left_over <= MOST_LEFT_OVER {
        let (block, length) = leading_block(&gates, cutoff, meter)?;
        left_over += usize::from(!block.is_permutation());
        gates.drain(..length);
        blocks.push(block);
    }
    Ok(gates.is_empty().then_some(blocks))
}

/// The shortest run of leading gates that is a permutation, or else the first gate alone, and its length.
fn leading_block(gates: &VecDeque<GateOp>, cutoff: f64, meter: &mut Meter) -> Attempt<(Block, usize)> {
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

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let (options, mut meter, qubits) = (context.options, context.meter, pair.qubits());
    let (inputs, is_any) = match options.inputs(qubits) {
        InputSet::Basis(list) => (list, false),
        InputSet::Any(list) => (list, true),
        InputSet::Listed(_) => return Ok(Answer::Pass),
    };
    let [Some(a), Some(b)] = relevant(pair.circuits(), &options).map(only_gates) else {
        return Ok(Answer::Pass);
    };
    let cutoff = negligible(options.tolerance);
    let Some(a) = blocks(a, cutoff, &mut meter)? else { return Ok(Answer::Pass) };
    let Some(b) = blocks(b, cutoff, &mut meter)? else { return Ok(Answer::Pass) };

    let mut logic = Logic::new(meter);
    let unknowns: Vec<_> = inputs.iter().map(|_| logic.unknown()).collect();
    let mut start = vec![!logic.truth; qubits];
    inputs.iter().zip(&unknowns).for_each(|(qubit, unknown)| start[usize::from(*qubit)] = *unknown);
    // What each circuit gives for each bit that is read, or for each qubit that is compared.
    let mut results = BTreeMap::<u32, [Lit; 2]>::new();
    for (side, (blocks, circuit)) in [&a, &b].into_iter().zip(pair.circuits()).enumerate() {
        let mut wires = start.clone();
        blocks.iter().for_each(|block| block.apply(&mut wires, &mut logic));
        let compared = options.scope.observe.clone().unwrap_or_else(|| identity(qubits));
        let seen = match options.level {
            Level::Outcome => circuit.readout.clone(),
            _ => compared.into_iter().map(|qubit| (qubit.into(), qubit)).collect(),
        };
        for (name, qubit) in seen {
            results.entry(name).or_insert([!logic.truth; 2])[side] = wires[usize::from(qubit)];
        }
    }
    let differences: Vec<_> = results.into_values().map(|[a, b]| logic.xor(a, b)).collect();
    logic.require(differences);

    for candidate in 0..CANDIDATES {
        let Some(values) = logic.solve(&unknowns)? else {
            return Ok(agreement(a.iter().chain(&b), is_any, context)
                .filter(|_| candidate == 0)
                .map_or(Answer::Pass, Answer::from));
        };
        let mut label = vec![b'0'; qubits];
        inputs
            .iter()
            .zip(&values)
            .for_each(|(qubit, value)| label[usize::from(*qubit)] = b"01"[usize::from(*value)]);
        let found = on_input(pair, label, context)?;
        if found.bounds.verdict(options.tolerance) == Verdict::Distinct {
            return Ok(Answer::Found(Finding { bounds: found.bounds.as_lower_bound(), ..found }));
        }
        logic.require(
            unknowns.iter().zip(values).map(|(unknown, value)| if value { !*unknown } else { *unknown }),
        );
    }
    Ok(Answer::Pass)
}

/// What follows from agreement on every basis input. It carries over to superpositions only if the results are
/// measured, or if no qubit is discarded and no phase arises.
fn agreement<'a>(
    blocks: impl Iterator<Item = &'a Block> + Clone,
    is_any: bool,
    context: Context,
) -> Option<Bounds> {
    let slack: f64 = blocks.clone().map(|block| block.slack).sum();
    if !is_any {
        return Some(Bounds::at_most(2.0 * slack, Proof::Window));
    }
    let is_measured = context.options.level == Level::Outcome;
    let phases: f64 = blocks.clone().map(|block| if is_measured { 0.0 } else { block.phases }).sum();
    let carries = blocks.clone().all(Block::is_permutation) && !context.options.discards_qubits();
    carries.then(|| Bounds::at_most(2.0 * slack + phases, Proof::Window))
}
