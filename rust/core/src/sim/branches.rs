//! Runs a dynamic circuit on dense vectors, by following each result of each measurement and reset.
//!
//! A *branch* is all the runs that have reached one step with the same bits. Its state is a mixture Σ|v⟩⟨v| of vectors
//! that are not normalised, so its weight is its probability. Branches advance in step, which lets them meet, and a
//! mixture is cut down to its rank. Where that would take too much memory, one branch at a time is run to its end.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use pulp::Arch;

use super::factor::{Factors, factor};
use super::kernel;
use super::subcircuit::ROUNDING_PER_GATE;
use crate::budget::{AMPLITUDE_COST, Attempt, Meter, Obstacle};
use crate::circuit::classical::{Expression, Value};
use crate::circuit::matrix::{Complex, Matrix, ZERO, weight};
use crate::circuit::{Bit, Condition, FIRST_HIDDEN, Gate, GateOp, Op, Qubit};
use crate::pauli::{BitSet, Pauli};

/// A vector that is less likely than this is not followed, and counts as error. That is how a loop ends.
const NEGLIGIBLE: f64 = 1e-22;
/// The work of a step, apart from its amplitudes.
const OVERHEAD: f64 = 100.0;
/// A mixture of no more vectors than this is not worth cutting down.
const FEW_VECTORS: usize = 4;

/// Sets one bit of a set.
pub fn write_bit(bits: &mut BitSet, bit: Bit, value: bool) {
    if bits.has(bit as usize) != value {
        bits.toggle(bit as usize);
    }
}

fn meets(bits: &BitSet, condition: &Condition) -> bool {
    condition.bits.iter().all(|(bit, value)| bits.has(*bit as usize) == *value) != condition.negated
}

fn value(bits: &BitSet, expression: &Expression) -> Attempt<Value> {
    expression.evaluate(&|bit| bits.has(bit as usize)).or(Err(Obstacle::Undefined))
}

/// What `op` comes to, given the conditions on it.
fn effective<'a>(bits: &BitSet, op: &'a Op) -> Option<&'a Op> {
    let Op::If(condition, op) = op else { return Some(op) };
    effective(bits, op).filter(|_| meets(bits, condition))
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

/// Where a branch stands. Branches are taken in this order.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    /// The operation of the circuit that the next step belongs to.
    operation: usize,
    /// How many rounds of loops it has run within that operation.
    rounds: usize,
    step: usize,
    bits: BitSet,
}

#[derive(Default)]
struct Mixture {
    vectors: Vec<Vec<Complex>>,
    /// How many there were after it was last cut down.
    rank: usize,
    rounding: f64,
}

/// How far the ends of a run may be from the true ones.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    /// The probability that was not followed.
    pub skipped: f64,
    /// A bound on the rounding in a vector of length 1.
    pub rounding: f64,
}

/// A circuit that is ready to run.
pub struct Branches {
    steps: Vec<Step>,
    /// The operation that each step belongs to, and one more for the end.
    operations: Vec<usize>,
    /// The last operation that uses each bit that is no part of the result.
    last_uses: HashMap<Bit, usize>,
}

/// What is called with the bits and with each vector of a branch that has ended.
pub type Ending<'a> = &'a mut dyn FnMut(&BitSet, Vec<Complex>, &Meter) -> Attempt<()>;

impl Branches {
    /// Unless it `keeps_bits`, all of them are cleared at the end, as the hidden ones always are.
    pub fn new(ops: impl Iterator<Item = Op>, keeps_bits: bool) -> Self {
        let (mut steps, mut operations, mut last_uses) = (Vec::new(), Vec::new(), HashMap::default());
        for (index, op) in ops.enumerate() {
            let passing = op.bits().into_iter().filter(|bit| !keeps_bits || *bit >= FIRST_HIDDEN);
            last_uses.extend(passing.map(|bit| (bit, index)));
            compile(op, &mut steps);
            operations.resize(steps.len(), index);
        }
        operations.push(usize::MAX);
        Self { steps, operations, last_uses }
    }

    /// Runs it from `start`, where qubit k is bit k of an index.
    pub fn follow(&self, start: Vec<Complex>, meter: &Meter, end: Ending) -> Attempt<Loss> {
        let mut run =
            Run { circuit: self, open: BTreeMap::new(), length: start.len(), held: 0, loss: Loss::default() };
        run.put(&Position::default(), 0, Mixture { vectors: vec![start], ..Mixture::default() });
        loop {
            let amplitudes = ((run.held + 1) * (run.length + 8)) as f64;
            meter.hold(amplitudes)?;
            let in_step = meter.hold(4.0 * amplitudes).is_ok();
            let next = if in_step { run.open.pop_first() } else { run.open.pop_last() };
            let Some((position, mixture)) = next else { return Ok(run.loss) };
            run.held -= mixture.vectors.len();
            let mixture = run.cut_down(mixture, meter)?;
            run.advance(position, mixture, meter, end)?;
        }
    }
}

struct Run<'a> {
    circuit: &'a Branches,
    open: BTreeMap<Position, Mixture>,
    length: usize,
    /// How many vectors the open branches have.
    held: usize,
    loss: Loss,
}

impl Run<'_> {
    /// Files a branch that goes on at `step`.
    fn put(&mut self, from: &Position, step: usize, mixture: Mixture) {
        let operation = self.circuit.operations[step];
        let rounds =
            if operation == from.operation { from.rounds + usize::from(step < from.step) } else { 0 };
        let mut bits = from.bits.clone();
        let is_spent =
            |bit: &usize| self.circuit.last_uses.get(&(*bit as Bit)).is_some_and(|last| *last < operation);
        from.bits.columns().filter(is_spent).for_each(|bit| bits.toggle(bit));
        self.held += mixture.vectors.len();
        let joined = self.open.entry(Position { operation, rounds, step, bits }).or_default();
        (joined.rank, joined.rounding) =
            (joined.rank.max(mixture.rank), joined.rounding.max(mixture.rounding));
        joined.vectors.extend(mixture.vectors);
    }

    /// The same state from fewer vectors, once their number has doubled.
    fn cut_down(&mut self, mixture: Mixture, meter: &Meter) -> Attempt<Mixture> {
        let count = mixture.vectors.len();
        if count <= FEW_VECTORS.max(2 * mixture.rank) || meter.hold((3 * count * self.length) as f64).is_err()
        {
            return Ok(mixture);
        }
        meter.spend((self.length * count * count.min(self.length)) as f64)?;
        let columns = Matrix::from_fn(self.length, count, |row, column| mixture.vectors[column][row]);
        let Factors { left, dropped, .. } = factor(columns, NEGLIGIBLE.sqrt());
        self.loss.skipped += dropped * dropped;
        let vector = |column: usize| (0..self.length).map(|row| left[(row, column)]).collect();
        let rounding = mixture.rounding + count as f64 * ROUNDING_PER_GATE;
        Ok(Mixture { vectors: (0..left.columns()).map(vector).collect(), rank: left.columns(), rounding })
    }

    /// Takes a branch through its gates, and then through one step that may split it or change its bits.
    fn advance(&mut self, mut at: Position, mut mixture: Mixture, meter: &Meter, end: Ending) -> Attempt<()> {
        let (work, first) = ((mixture.vectors.len() * self.length) as f64 * AMPLITUDE_COST, at.step);
        while let Some(step) = self.circuit.steps.get(at.step) {
            meter.spend(OVERHEAD)?;
            let op = match step {
                Step::Op(op) => effective(&at.bits, op),
                Step::Jump(to) => {
                    self.put(&at, *to, mixture);
                    return Ok(());
                }
                Step::LeaveUnless(conditions, test, to) => {
                    let stays =
                        conditions.iter().all(|one| meets(&at.bits, one)) && value(&at.bits, test)?.is_true();
                    self.put(&at, if stays { at.step + 1 } else { *to }, mixture);
                    return Ok(());
                }
            };
            match op {
                None => {}
                Some(Op::Gate(gate)) => {
                    meter.spend(work)?;
                    mixture.vectors.iter_mut().for_each(|vector| kernel::apply(Arch::new(), vector, gate));
                    mixture.rounding += ROUNDING_PER_GATE;
                }
                // Other branches get the chance to join this one before it splits.
                Some(Op::Measure(..) | Op::Reset(_)) if at.step > first => {
                    self.put(&at, at.step, mixture);
                    return Ok(());
                }
                Some(Op::Measure(qubit, bit)) => return self.split(at, mixture, *qubit, Some(*bit), meter),
                Some(Op::Reset(qubit)) => return self.split(at, mixture, *qubit, None, meter),
                Some(Op::Assign(assignment)) => {
                    let value = value(&at.bits, &assignment.value)?;
                    meter.spend(OVERHEAD * (1 + assignment.bits.len() / 8) as f64)?;
                    assignment
                        .bits
                        .iter()
                        .enumerate()
                        .for_each(|(k, bit)| write_bit(&mut at.bits, *bit, value.bit(k)));
                }
                Some(Op::Symbolic(_)) => return Err(Obstacle::Parameter),
                Some(Op::Opaque(_) | Op::If(..) | Op::While(_)) => return Err(Obstacle::Opaque),
            }
            at.step += 1;
        }
        self.loss.rounding = self.loss.rounding.max(mixture.rounding);
        let mut bits = at.bits;
        self.circuit.last_uses.keys().for_each(|bit| write_bit(&mut bits, *bit, false));
        mixture.vectors.into_iter().try_for_each(|vector| end(&bits, vector, meter))
    }

    /// Measures a qubit into a bit, or else resets it.
    fn split(
        &mut self,
        mut at: Position,
        mixture: Mixture,
        qubit: Qubit,
        bit: Option<Bit>,
        meter: &Meter,
    ) -> Attempt<()> {
        meter.spend((4 * mixture.vectors.len() * self.length) as f64)?;
        for (result, mut vectors) in [(false, mixture.vectors.clone()), (true, mixture.vectors)] {
            vectors.retain_mut(|vector| {
                let others =
                    vector.iter_mut().enumerate().filter(|(index, _)| (index >> qubit & 1 == 1) != result);
                others.for_each(|(_, amplitude)| *amplitude = ZERO);
                if result && bit.is_none() {
                    kernel::apply(Arch::new(), vector, &GateOp::new(Gate::X, &[qubit], &[]));
                }
                let probability = weight(vector);
                self.loss.skipped += if probability > NEGLIGIBLE { 0.0 } else { probability };
                probability > NEGLIGIBLE
            });
            if let Some(bit) = bit {
                write_bit(&mut at.bits, bit, result);
            }
            if !vectors.is_empty() {
                self.put(
                    &at,
                    at.step + 1,
                    Mixture { vectors, rank: mixture.rank, rounding: mixture.rounding },
                );
            }
        }
        Ok(())
    }
}
