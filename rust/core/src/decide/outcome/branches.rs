//! Distributions of dynamic circuits, by following each result of each measurement and reset on a dense vector.

use std::collections::BTreeMap;

use super::{Event, Tally};
use crate::circuit::matrix::{ZERO, weight};
use crate::circuit::{Bit, Gate, GateOp, Op, Qubit, Split};
use crate::decide::budget::{Attempt, Meter, Obstacle};
use crate::decide::engine::{Dense, Engine};
use crate::decide::finding::Finding;
use crate::decide::window::position;
use crate::pauli::{BitSet, Pauli};

/// A branch that is less likely than this is not followed, and counts as error.
const NEGLIGIBLE: f64 = 1e-26;
/// The work of a step or an outcome, apart from its amplitudes.
const OVERHEAD: f64 = 100.0;

/// The rest of a run. Its vector is not normalised: its weight is its probability.
#[derive(Clone)]
struct Branch {
    next: usize,
    state: Dense,
    bits: BitSet,
}

fn write(bits: &mut BitSet, bit: Bit, value: bool) {
    if bits.has(bit as usize) != value {
        bits.toggle(bit as usize);
    }
}

impl Branch {
    /// What `op` comes to here, given the conditions on it.
    fn effective<'a>(&self, op: &'a Op) -> Option<&'a Op> {
        let Op::If(condition, op) = op else { return Some(op) };
        let holds = condition.bits.iter().all(|(bit, value)| self.bits.has(*bit as usize) == *value);
        self.effective(op).filter(|_| holds != condition.negated)
    }

    fn projected(mut self, qubit: Qubit, value: bool) -> Self {
        let amplitudes = self.state.amplitudes_mut().iter_mut().enumerate();
        amplitudes
            .filter(|(index, _)| (index >> qubit & 1 == 1) != value)
            .for_each(|(_, amplitude)| *amplitude = ZERO);
        self
    }
}

/// The probability of each outcome, and a bound on the error in total variation.
fn distribution(circuit: &Split, meter: &mut Meter) -> Attempt<(BTreeMap<BitSet, f64>, f64)> {
    let mut used: Vec<_> = circuit
        .body
        .iter()
        .flat_map(Op::qubits)
        .chain(circuit.readout.iter().map(|(_, qubit)| qubit))
        .copied()
        .collect();
    used.sort_unstable();
    used.dedup();
    let ops: Vec<_> = circuit.body.iter().map(|op| op.renamed(&|qubit| position(&used, qubit))).collect();
    let mut open = vec![Branch { next: 0, state: Dense::new(used.len(), meter)?, bits: BitSet::default() }];
    let length = (used.len() as f64).exp2();
    let (mut outcomes, mut skipped, mut rounding) = (BTreeMap::new(), 0.0, 0f64);
    while let Some(mut branch) = open.pop() {
        meter.spend(OVERHEAD)?;
        meter.hold((open.len() + 2) as f64 * (length + 8.0) + 6.0 * outcomes.len() as f64)?;
        let Some(op) = ops.get(branch.next) else {
            rounding = rounding.max(super::table::rounding(&branch.state));
            for (index, amplitude) in
                branch.state.amplitudes().iter().enumerate().filter(|(_, amplitude)| **amplitude != ZERO)
            {
                meter.spend(OVERHEAD)?;
                meter.hold(length + 6.0 * outcomes.len() as f64)?;
                let mut bits = branch.bits.clone();
                circuit.readout.iter().for_each(|(bit, qubit)| {
                    write(&mut bits, *bit, index >> position(&used, *qubit) & 1 == 1)
                });
                *outcomes.entry(bits).or_insert(0.0) += amplitude.norm_sqr();
            }
            continue;
        };
        branch.next += 1;
        match branch.effective(op) {
            None => open.push(branch),
            Some(Op::Gate(gate)) => branch.state.apply(gate, meter).map(|()| open.push(branch))?,
            Some(op @ (Op::Measure(qubit, _) | Op::Reset(qubit))) => {
                meter.spend(4.0 * length)?;
                for (mut child, value) in
                    [(branch.clone().projected(*qubit, false), false), (branch.projected(*qubit, true), true)]
                {
                    match op {
                        Op::Measure(_, bit) => write(&mut child.bits, *bit, value),
                        _ if value => child.state.apply(&GateOp::new(Gate::X, &[*qubit], &[]), meter)?,
                        _ => {}
                    }
                    let probability = weight(child.state.amplitudes());
                    if probability > NEGLIGIBLE { open.push(child) } else { skipped += probability }
                }
            }
            Some(Op::Opaque(_) | Op::If(..)) => return Err(Obstacle::Opaque),
        }
    }
    Ok((outcomes, skipped + rounding))
}

pub(super) fn compare(a: &Split, b: &Split, mut meter: Meter) -> Attempt<(Finding, Event)> {
    let ((a, error_a), (mut b, error_b)) = (distribution(a, &mut meter)?, distribution(b, &mut meter)?);
    let mut tally = Tally::default();
    let event = |outcome: &BitSet| (outcome.columns().map(|bit| bit as Bit).collect(), Vec::new());
    a.iter().for_each(|(outcome, p)| tally.add(*p, b.remove(outcome).unwrap_or(0.0), || event(outcome)));
    b.iter().for_each(|(outcome, q)| tally.add(0.0, *q, || event(outcome)));
    Ok(tally.finish(error_a + error_b))
}
