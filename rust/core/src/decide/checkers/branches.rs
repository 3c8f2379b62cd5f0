//! Distributions of dynamic circuits, by following each result of each measurement and reset on a dense vector.

use std::collections::BTreeMap;

use super::table;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::{ZERO, weight};
use crate::circuit::{Bit, Gate, GateOp, Op, Qubit};
use crate::decide::event::Tally;
use crate::decide::problem::{Answer, Context, Finding, Outcomes};
use crate::mutants::Edited;
use crate::pauli::{BitSet, Pauli};
use crate::sim::{Dense, Simulator, position};
use crate::sum::Sum;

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
fn distribution(circuit: Edited, meter: &mut Meter) -> Attempt<(BTreeMap<BitSet, Sum>, f64)> {
    let body = circuit.body();
    let mut used: Vec<_> = body
        .iter()
        .flat_map(|op| op.qubits())
        .chain(circuit.readout.iter().map(|(_, qubit)| qubit))
        .copied()
        .collect();
    used.sort_unstable();
    used.dedup();
    let ops: Vec<_> = body.iter().map(|op| op.renamed(&|qubit| position(&used, qubit))).collect();
    let mut open = vec![Branch { next: 0, state: Dense::new(used.len(), meter)?, bits: BitSet::default() }];
    let length = (used.len() as f64).exp2();
    let (mut outcomes, mut skipped, mut rounding) = (BTreeMap::<_, Sum>::new(), 0.0, 0f64);
    while let Some(mut branch) = open.pop() {
        meter.spend(OVERHEAD)?;
        meter.hold((open.len() + 2) as f64 * (length + 8.0) + 7.0 * outcomes.len() as f64)?;
        let Some(op) = ops.get(branch.next) else {
            rounding = rounding.max(table::rounding(&branch.state));
            for (index, amplitude) in
                branch.state.amplitudes().iter().enumerate().filter(|(_, amplitude)| **amplitude != ZERO)
            {
                meter.spend(OVERHEAD)?;
                meter.hold(length + 7.0 * outcomes.len() as f64)?;
                let mut bits = branch.bits.clone();
                circuit.readout.iter().for_each(|(bit, qubit)| {
                    write(&mut bits, *bit, index >> position(&used, *qubit) & 1 == 1)
                });
                *outcomes.entry(bits).or_default() += amplitude.norm_sqr();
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

pub fn check<'a>(outcomes: &'a Outcomes, Context { mut meter, .. }: Context) -> Attempt<Answer<'a>> {
    let (a, error_a) = distribution(outcomes.circuits[0], &mut meter)?;
    let (mut b, error_b) = distribution(outcomes.circuits[1], &mut meter)?;
    let mut tally = Tally::default();
    let event = |outcome: &BitSet| (outcome.columns().map(|bit| bit as Bit).collect(), Vec::new());
    a.iter().for_each(|(outcome, p)| {
        tally.add(p.total(), b.remove(outcome).unwrap_or_default().total(), || event(outcome))
    });
    b.iter().for_each(|(outcome, q)| tally.add(0.0, q.total(), || event(outcome)));
    let (bounds, event) = tally.finish(error_a + error_b);
    Ok(Answer::Found(Finding { bounds, event: Some(event) }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::checkers::harness::*;

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(check);
    }

    #[test]
    fn its_bounds_hold_on_a_flat_state() {
        bounds_hold_on_a_flat_state(check, 21);
    }

    #[test]
    fn it_follows_measurements_resets_and_conditions() {
        let coin = circuit(2, "ry(1) q[0]; measure q[0]->c[0];");
        let distance = |body: &str| {
            let dynamic = circuit(2, &format!("ry(1) q[1]; measure q[1]->c[0]; {body} measure q[0]->c[0];"));
            on_outcomes(check, [&coin, &dynamic], context(Level::Outcome)).unwrap().bounds.distance.unwrap()
        };
        assert_eq!(distance("h q[0]; reset q[0]; if(c==1) x q[0];"), 0.0);
        assert!((distance("if(c==0) x q[0];") - 1f64.cos()).abs() < 1e-14);
    }
}
