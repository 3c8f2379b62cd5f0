//! Runs a circuit on a sum over paths.
//!
//! Each qubit and bit is discarded at its last use, and the sum is reduced there and at each Hadamard gate. So a gadget
//! is gone before the next one begins.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};

use super::boolean::{Diagrams, Function, Variable};
use super::phases::HALF_TURN;
use super::state::{Output, State};
use super::sum::{Id, PathSum, Role};
use crate::budget::{Attempt, Obstacle};
use crate::circuit::classical::monomials;
use crate::circuit::{Angle, Assignment, Bit, Gate, GateOp, Op, PauliRotation, Qubit};
use crate::pauli::ones;

const QUARTER_TURN: Angle = Angle::from_units(1 << 62);
/// The work of an operation, apart from what it changes.
const OPERATION_COST: f64 = 12.0;
/// An expression of more bits than this is not tabulated.
const MOST_OPERANDS: usize = 12;
/// Bounds on how far reading a gate's angles as integers moves it: for each radian, and for the gate.
const DRIFT: f64 = 1e-16;
const LAST_UNITS: f64 = 1e-17;

/// What a qubit starts as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Begin {
    /// The basis state that an input variable names.
    Input(Variable),
    /// One of Qiskit's letters.
    Letter(u8),
    /// Half of a Bell pair, whose other half is looked at in the end.
    Entangled,
}

/// How circuits are run.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub diagrams: &'a Diagrams<'a>,
    pub begins: &'a [Begin],
    /// The qubits that are looked at in the end.
    pub observed: &'a [Qubit],
    /// Whether each basis input counts by itself, so that a record of it is no loss.
    pub has_classical_inputs: bool,
    /// The largest change to an angle, in radians, that counts as rounding.
    pub noise: f64,
    /// A circuit that needs more path variables at one time does not suit.
    pub most_variables: usize,
}

/// An operation, and what is of no use after it.
struct Step<'a> {
    op: &'a Op,
    last_uses: Vec<Output>,
}

impl<'a> Run<'a> {
    /// The state in which a circuit leaves the observed qubits and some of its bits.
    pub fn of(&self, ops: &[&Op], seen_bits: &[Bit]) -> Attempt<State<'a>> {
        self.diagrams.meter.spend(OPERATION_COST * (ops.len() + self.begins.len()) as f64)?;
        let (steps, is_needed) = self.steps(ops, seen_bits);
        let (sum, qubits) = (PathSum::new(self.diagrams, self.noise), vec![None; self.begins.len()]);
        let mut machine = Machine { sum, qubits, bits: HashMap::default(), settled: 0 };
        let mut seen = BTreeMap::new();
        for (qubit, begin) in (0..=Qubit::MAX).zip(self.begins) {
            seen.extend(machine.begin(qubit, *begin)?.map(|id| (Output::Reference(qubit), id)));
            if !is_needed[qubit.into()] {
                machine.discard(Output::Qubit(qubit));
            }
        }
        for Step { op, last_uses } in steps.iter().rev() {
            machine.op(op, Function::TRUE)?;
            last_uses.iter().for_each(|wire| machine.discard(*wire));
            if !last_uses.is_empty() {
                machine.reduce()?;
            }
            if machine.sum.variables() > self.most_variables {
                return Err(Obstacle::NotTried);
            }
        }
        machine.reduce()?;
        let qubits =
            self.observed.iter().map(|qubit| (Output::Qubit(*qubit), machine.qubits[usize::from(*qubit)]));
        let bits = seen_bits.iter().map(|bit| (Output::Bit(*bit), machine.bits.get(bit).copied()));
        seen.extend(qubits.chain(bits).filter_map(|(name, id)| Some((name, id?))));
        Ok(State::new(machine.sum, &seen, self.has_classical_inputs))
    }

    /// The operations that can bear on what is seen, last one first, and the qubits whose first values can.
    fn steps<'o>(&self, ops: &[&'o Op], seen_bits: &[Bit]) -> (Vec<Step<'o>>, FixedBitSet) {
        let mut qubits = FixedBitSet::with_capacity(self.begins.len());
        qubits.extend(self.observed.iter().map(|qubit| usize::from(*qubit)));
        let (mut bits, mut steps) = (HashSet::from_iter(seen_bits.iter().copied()), Vec::new());
        for op in ops.iter().rev() {
            let (own, mut last_uses) = (op.qubits().iter().map(|qubit| usize::from(*qubit)), Vec::new());
            let is_local = matches!(op.unconditioned(), Op::Gate(_) | Op::Reset(_));
            if is_local && own.clone().all(|qubit| !qubits[qubit]) {
                continue;
            }
            match op {
                Op::Gate(gate) if gate.gate == Gate::Swap => {
                    let [a, b] = [0, 1].map(|k| usize::from(gate.operands[k]));
                    let was_needed = qubits[a];
                    qubits.copy_bit(b, a);
                    qubits.set(b, was_needed);
                }
                Op::Reset(qubit) => qubits.remove((*qubit).into()),
                _ => {
                    last_uses.extend(
                        own.filter(|qubit| !qubits.put(*qubit)).map(|qubit| Output::Qubit(qubit as _)),
                    );
                    last_uses.extend(op.bits().into_iter().filter(|bit| bits.insert(*bit)).map(Output::Bit));
                    if let Op::Measure(_, bit) = op {
                        bits.remove(bit);
                    }
                }
            }
            steps.push(Step { op, last_uses });
        }
        (steps, qubits)
    }
}

/// A sum, and the entry of each qubit and bit. One that has none is 0.
struct Machine<'a> {
    sum: PathSum<'a>,
    qubits: Vec<Option<Id>>,
    bits: HashMap<Bit, Id>,
    /// How many diagonal terms there were when the sum last had no variable.
    settled: usize,
}

impl Machine<'_> {
    fn value(&self, qubit: Qubit) -> Function {
        self.qubits[usize::from(qubit)].map_or(Function::FALSE, |id| self.sum.function(id))
    }

    fn bit(&self, bit: Bit) -> Function {
        self.bits.get(&bit).map_or(Function::FALSE, |id| self.sum.function(*id))
    }

    fn set(&mut self, qubit: Qubit, function: Function) -> Attempt<()> {
        match &mut self.qubits[usize::from(qubit)] {
            Some(id) => self.sum.set(*id, function),
            unset => self.sum.insert(function, Role::Qubit).map(|id| *unset = Some(id)),
        }
    }

    /// Prepares a qubit, and gives the other half of a Bell pair.
    fn begin(&mut self, qubit: Qubit, begin: Begin) -> Attempt<Option<Id>> {
        let value = match begin {
            Begin::Letter(b'0') => return Ok(None),
            Begin::Letter(b'1') => Function::TRUE,
            Begin::Input(variable) => self.sum.diagrams.literal(variable)?,
            _ => {
                self.sum.scale -= 1;
                self.sum.fresh()?
            }
        };
        self.set(qubit, value)?;
        let angle = match begin {
            Begin::Letter(b'-') => HALF_TURN,
            Begin::Letter(b'r') => QUARTER_TURN,
            Begin::Letter(b'l') => -QUARTER_TURN,
            _ => Angle::ZERO,
        };
        self.sum.add_term((value, angle), false)?;
        (begin == Begin::Entangled).then(|| self.sum.insert(value, Role::Qubit)).transpose()
    }

    /// Leaves a qubit or a bit at 0, and what it held where nothing will look.
    fn discard(&mut self, wire: Output) {
        let id = match wire {
            Output::Bit(bit) => self.bits.remove(&bit),
            Output::Qubit(qubit) | Output::Reference(qubit) => self.qubits[usize::from(qubit)].take(),
        };
        id.into_iter().for_each(|id| self.sum.set_role(id, Role::Discarded));
    }

    fn reduce(&mut self) -> Attempt<()> {
        self.sum.reduce()?;
        if self.sum.variables() == 0 {
            self.sum.settle(self.settled)?;
            self.settled = self.sum.diagonal.len();
        }
        Ok(())
    }

    /// Carries out an operation where `active`, a function of the bits, holds.
    fn op(&mut self, op: &Op, mut active: Function) -> Attempt<()> {
        let diagrams = self.sum.diagrams;
        match op {
            _ if active == Function::FALSE => Ok(()),
            Op::Gate(gate) => {
                // A rule may change the variables of the condition, so the rules wait for the end of the gate.
                let before = self.sum.variables();
                self.gate(gate, active)?;
                if self.sum.variables() > before { self.reduce() } else { Ok(()) }
            }
            Op::If(condition, inner) => {
                let mut tests = condition.bits.iter().map(|(bit, value)| self.bit(*bit).negated_if(!value));
                let holds = tests.try_fold(Function::TRUE, |all, test| diagrams.and(all, test))?;
                active = diagrams.and(active, holds.negated_if(condition.negated))?;
                self.op(inner, active)
            }
            Op::Measure(qubit, bit) => self.store(*bit, self.value(*qubit), active),
            Op::Reset(qubit) => {
                self.sum.insert(diagrams.and(active, self.value(*qubit))?, Role::Discarded)?;
                self.set(*qubit, diagrams.and(!active, self.value(*qubit))?)
            }
            Op::Assign(assignment) => self.assign(assignment, active),
            Op::Symbolic(_) | Op::Opaque(_) | Op::While(_) => Err(Obstacle::NotTried),
        }
    }

    fn store(&mut self, bit: Bit, value: Function, active: Function) -> Attempt<()> {
        let record = self.sum.insert(self.sum.diagrams.choice(active, [self.bit(bit), value])?, Role::Bit)?;
        self.discard(Output::Bit(bit));
        self.bits.insert(bit, record);
        Ok(())
    }

    /// Tabulates the value over the bits that it reads, and takes each of its own bits as a sum of products.
    fn assign(&mut self, assignment: &Assignment, active: Function) -> Attempt<()> {
        let (diagrams, mut operands) = (self.sum.diagrams, assignment.value.bits());
        operands.retain(|bit| !self.bit(*bit).is_constant());
        operands.sort_unstable();
        operands.dedup();
        if operands.len() > MOST_OPERANDS {
            return Err(Obstacle::NotTried);
        }
        diagrams.meter.spend((((100 + assignment.bits.len()) << operands.len()) as f64) + OPERATION_COST)?;
        let value_at = |row: usize| {
            let holds =
                |bit| operands.binary_search(&bit).map_or(self.bit(bit).at_zero(), |k| row >> k & 1 == 1);
            assignment.value.evaluate(&holds).or(Err(Obstacle::NotTried))
        };
        let table = (0..1 << operands.len()).map(value_at).collect::<Attempt<Vec<_>>>()?;
        let operands: Vec<_> = operands.iter().map(|bit| self.bit(*bit)).collect();
        for (k, bit) in assignment.bits.iter().enumerate() {
            let mut value = Function::FALSE;
            for factors in monomials(table.iter().map(|value| value.bit(k)).collect()) {
                let product =
                    ones(factors as u64).try_fold(Function::TRUE, |all, k| diagrams.and(all, operands[k]))?;
                value = diagrams.xor(value, product)?;
            }
            self.store(*bit, value, active)?;
        }
        Ok(())
    }

    fn flip(&mut self, qubit: Qubit, condition: Function) -> Attempt<()> {
        self.set(qubit, self.sum.diagrams.xor(self.value(qubit), condition)?)
    }

    /// Where `active` holds and some qubits are all 1.
    fn controlled(&self, active: Function, controls: &[Qubit]) -> Attempt<Function> {
        controls.iter().try_fold(active, |all, control| self.sum.diagrams.and(all, self.value(*control)))
    }

    /// H|g⟩ = Σ_y (−1)^(y·g) |y⟩ / √2.
    fn hadamard(&mut self, qubit: Qubit) -> Attempt<()> {
        let path = self.sum.fresh()?;
        self.sum.scale -= 1;
        self.sum.add_sign(self.sum.diagrams.and(path, self.value(qubit))?)?;
        self.set(qubit, path)
    }

    fn turn(&mut self, qubit: Qubit, angle: Angle) -> Attempt<()> {
        self.sum.add_term((self.value(qubit), angle), false)
    }

    fn gate(&mut self, gate: &GateOp, active: Function) -> Attempt<()> {
        let (diagrams, is_sure) = (self.sum.diagrams, active == Function::TRUE);
        match (gate.gate, gate.qubits()) {
            (Gate::X | Gate::Cx | Gate::Ccx | Gate::C3x | Gate::C4x, [controls @ .., target]) => {
                self.flip(*target, self.controlled(active, controls)?)
            }
            (Gate::Cz, both) => self.sum.add_sign(self.controlled(active, both)?),
            (Gate::H, [qubit]) if is_sure => self.hadamard(*qubit),
            (Gate::Swap, [a, b]) if is_sure => {
                self.qubits.swap((*a).into(), (*b).into());
                Ok(())
            }
            (Gate::Swap | Gate::Cswap, [controls @ .., a, b]) => {
                let differ = diagrams.xor(self.value(*a), self.value(*b))?;
                let both_flip = diagrams.and(self.controlled(active, controls)?, differ)?;
                self.flip(*a, both_flip).and_then(|()| self.flip(*b, both_flip))
            }
            _ => {
                let radians: f64 = gate.angles.iter().map(|angle| angle.abs().min(64.0)).sum();
                self.sum.slack += if radians == 0.0 { 0.0 } else { DRIFT * radians + LAST_UNITS };
                let mut outcome = Ok(());
                gate.for_each_rotation(|rotation| {
                    outcome = outcome.and_then(|()| self.rotation(rotation, gate.qubits(), active));
                });
                outcome
            }
        }
    }

    /// The sum modulo 2 of the qubits in a mask.
    fn parity(&self, mask: u8, qubits: &[Qubit]) -> Attempt<Function> {
        ones(mask.into())
            .try_fold(Function::FALSE, |sum, k| self.sum.diagrams.xor(sum, self.value(qubits[k])))
    }

    fn rotation(&mut self, rotation: PauliRotation, qubits: &[Qubit], active: Function) -> Attempt<()> {
        let (diagrams, PauliRotation { x, z, angle }) = (self.sum.diagrams, rotation);
        let among = |mask: u8| ones(mask.into()).map(|k| qubits[k]);
        if angle == HALF_TURN {
            self.sum.add_sign(diagrams.and(active, self.parity(z, qubits)?)?)?;
            return among(x).try_for_each(|qubit| self.flip(qubit, active));
        }
        // H·S† takes Y to Z, and H takes X there.
        among(x & z).try_for_each(|qubit| self.turn(qubit, -QUARTER_TURN))?;
        if x == rotation.support()
            && x.is_power_of_two()
            && active == Function::TRUE
            && angle + angle == HALF_TURN
        {
            // A quarter turn about X is S†·H·S†.
            let qubit = qubits[x.trailing_zeros() as usize];
            self.turn(qubit, -angle)
                .and_then(|()| self.hadamard(qubit))
                .and_then(|()| self.turn(qubit, -angle))?;
        } else {
            among(x).try_for_each(|qubit| self.hadamard(qubit))?;
            let parity = self.parity(rotation.support(), qubits)?;
            if active == Function::TRUE {
                self.sum.add_term((parity, angle), true)?;
            } else {
                // 2·c·g = c + g − (c ⊕ g), in the terms that a controlled gate has.
                let half = Angle::from_units(angle.units() / 2);
                for term in [(active, half), (parity, half), (diagrams.xor(active, parity)?, -half)] {
                    self.sum.add_term(term, true)?;
                }
            }
            among(x).try_for_each(|qubit| self.hadamard(qubit))?;
        }
        among(x & z).try_for_each(|qubit| self.turn(qubit, QUARTER_TURN))
    }
}
