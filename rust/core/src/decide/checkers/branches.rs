//! Distributions of dynamic circuits, by following each result of each measurement and reset on a dense vector.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::table;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::classical::{Expression, Value};
use crate::circuit::matrix::{ZERO, weight};
use crate::circuit::{Bit, Condition, FIRST_HIDDEN, Gate, GateOp, Op, Qubit};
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
        self.effective(op).filter(|_| self.meets(condition))
    }

    fn meets(&self, condition: &Condition) -> bool {
        condition.bits.iter().all(|(bit, value)| self.bits.has(*bit as usize) == *value) != condition.negated
    }

    fn value(&self, expression: &Expression) -> Attempt<Value> {
        expression.evaluate(&|bit| self.bits.has(bit as usize)).or(Err(Obstacle::Undefined))
    }

    fn projected(mut self, qubit: Qubit, value: bool) -> Self {
        let amplitudes = self.state.amplitudes_mut().iter_mut().enumerate();
        amplitudes
            .filter(|(index, _)| (index >> qubit & 1 == 1) != value)
            .for_each(|(_, amplitude)| *amplitude = ZERO);
        self
    }
}

/// One step of a circuit whose loops have been written as jumps.
enum Step {
    Op(Op),
    /// Goes on at a position, unless all the conditions and then the test hold.
    LeaveUnless(Vec<Arc<Condition>>, Expression, usize),
    Jump(usize),
}

/// Appends the steps of `op`.
fn compile(op: Op, steps: &mut Vec<Step>) {
    let (mut conditions, mut inner) = (Vec::new(), &op);
    while let Op::If(condition, guarded) = inner {
        conditions.push(condition.clone());
        inner = guarded;
    }
    let Op::While(repeated) = inner else { return steps.push(Step::Op(op)) };
    // The conditions are tested once, before the loop, and its own test before each round.
    let start = steps.len();
    steps.extend([Step::Jump(0), Step::Jump(0)]);
    repeated
        .body
        .iter()
        .for_each(|op| compile(op.renamed(&|qubit| repeated.qubits[usize::from(qubit)]), steps));
    steps.push(Step::Jump(start + 1));
    steps[start] = Step::LeaveUnless(conditions, Value::truth(true).into(), steps.len());
    steps[start + 1] = Step::LeaveUnless(Vec::new(), repeated.test.clone(), steps.len());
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
    let mut steps = Vec::new();
    body.iter().for_each(|op| compile(op.renamed(&|qubit| position(&used, qubit)), &mut steps));
    let mut open = vec![Branch { next: 0, state: Dense::new(used.len(), meter)?, bits: BitSet::default() }];
    let length = (used.len() as f64).exp2();
    let (mut outcomes, mut skipped, mut rounding) = (BTreeMap::<_, Sum>::new(), 0.0, 0f64);
    while let Some(mut branch) = open.pop() {
        meter.spend(OVERHEAD)?;
        meter.hold((open.len() + 2) as f64 * (length + 8.0) + 7.0 * outcomes.len() as f64)?;
        let Some(step) = steps.get(branch.next) else {
            rounding = rounding.max(table::rounding(&branch.state));
            for (index, amplitude) in
                branch.state.amplitudes().iter().enumerate().filter(|(_, amplitude)| **amplitude != ZERO)
            {
                meter.spend(OVERHEAD)?;
                meter.hold(length + 7.0 * outcomes.len() as f64)?;
                let mut bits =
                    branch.bits.masked(|block| if 64 * block < FIRST_HIDDEN as usize { u64::MAX } else { 0 });
                circuit.readout.iter().for_each(|(bit, qubit)| {
                    write(&mut bits, *bit, index >> position(&used, *qubit) & 1 == 1)
                });
                *outcomes.entry(bits).or_default() += amplitude.norm_sqr();
            }
            continue;
        };
        branch.next += 1;
        let op = match step {
            Step::Op(op) => branch.effective(op),
            Step::LeaveUnless(conditions, test, _)
                if conditions.iter().all(|one| branch.meets(one)) && branch.value(test)?.is_true() =>
            {
                None
            }
            Step::LeaveUnless(.., to) | Step::Jump(to) => {
                branch.next = *to;
                None
            }
        };
        match op {
            None => open.push(branch),
            Some(Op::Assign(assignment)) => {
                let value = branch.value(&assignment.value)?;
                meter.spend(OVERHEAD * (1 + assignment.bits.len() / 8) as f64)?;
                assignment
                    .bits
                    .iter()
                    .enumerate()
                    .for_each(|(k, bit)| write(&mut branch.bits, *bit, value.bit(k)));
                open.push(branch);
            }
            Some(Op::Symbolic(_)) => return Err(Obstacle::Parameter),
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
            Some(Op::Opaque(_) | Op::If(..) | Op::While(_)) => return Err(Obstacle::Opaque),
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
