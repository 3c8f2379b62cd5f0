//! Writes measurements, resets and classical logic as gates on further wires.

use foldhash::HashMap;

use crate::budget::{Attempt, Obstacle};
use crate::circuit::classical::monomials;
use crate::circuit::{Assignment, Bit, Gate, GateOp, Op, Qubit};
use crate::pauli::ones;
use crate::peel::rotation_gates;

/// No method is of use on more wires than this.
pub const MOST_WIRES: usize = 1 << 12;
/// An expression of more measured bits than this is not tabulated.
const MOST_OPERANDS: usize = 12;

/// A measured qubit that is not used again can be its own record.
#[derive(Clone, Copy, PartialEq)]
pub enum NextUse {
    Used,
    Reset,
    Discarded,
}

/// A classical value: what a record holds, or else 0, and whether that is inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signal(Option<Qubit>, bool);

pub const FALSE: Signal = Signal(None, false);
pub const TRUE: Signal = Signal(None, true);

impl Signal {
    fn inverted_if(self, inverted: bool) -> Self {
        Self(self.0, self.1 != inverted)
    }
}

#[derive(Default)]
pub struct Writer {
    pub gates: Vec<GateOp>,
    /// For each wire so far, whether it is a qubit that is known to be |0⟩.
    pub is_clean: Vec<bool>,
    pub bits: HashMap<Bit, Signal>,
    pub ands: HashMap<[Signal; 2], Signal>,
}

impl Writer {
    fn fresh(&mut self) -> Qubit {
        self.is_clean.push(false);
        (self.is_clean.len() - 1) as Qubit
    }

    fn bit(&self, bit: Bit) -> Signal {
        self.bits.get(&bit).copied().unwrap_or(FALSE)
    }

    /// Writes gates that take each of some signals to be the plain value of its record.
    fn under(&mut self, signals: &[Signal], gates: impl IntoIterator<Item = GateOp>) {
        let flips = signals.iter().filter_map(|signal| signal.0.filter(|_| signal.1));
        let flips: Vec<_> = flips.map(|wire| GateOp::new(Gate::X, &[wire], &[])).collect();
        self.gates.extend(flips.iter().copied().chain(gates).chain(flips.iter().copied()));
    }

    pub fn add_onto(&mut self, signal: Signal, wire: Qubit) {
        self.gates.extend(signal.0.map(|record| GateOp::new(Gate::Cx, &[record, wire], &[])));
        self.gates.extend(signal.1.then(|| GateOp::new(Gate::X, &[wire], &[])));
    }

    pub fn wire_of(&mut self, signal: Signal) -> Qubit {
        if let Signal(Some(record), false) = signal {
            return record;
        }
        let wire = self.fresh();
        self.add_onto(signal, wire);
        wire
    }

    fn and(&mut self, a: Signal, b: Signal) -> Signal {
        let both = [a.min(b), a.max(b)];
        match both {
            [TRUE, other] => other,
            [FALSE, _] => FALSE,
            [Signal(Some(one), _), Signal(Some(other), _)] if one != other => {
                self.ands.get(&both).copied().unwrap_or_else(|| {
                    let record = self.fresh();
                    self.under(&both, [GateOp::new(Gate::Ccx, &[one, other, record], &[])]);
                    *self.ands.entry(both).or_insert(Signal(Some(record), false))
                })
            }
            _ if a == b => a,
            _ => FALSE,
        }
    }

    /// The sum of some signals, modulo 2.
    fn xor(&mut self, signals: &[Signal]) -> Signal {
        let records: Vec<_> = signals.iter().filter_map(|signal| signal.0).collect();
        let record = match records[..] {
            [] | [_] => records.first().copied(),
            _ => {
                let sum = self.fresh();
                records.iter().for_each(|record| self.add_onto(Signal(Some(*record), false), sum));
                Some(sum)
            }
        };
        Signal(record, signals.iter().fold(false, |inverted, signal| inverted != signal.1))
    }

    /// Sets a bit to a value that is 0 unless `active` holds, and leaves it alone otherwise.
    fn store(&mut self, bit: Bit, value: Signal, active: Signal) {
        let old = self.and(self.bit(bit), active.inverted_if(true));
        let new = self.xor(&[old, value]);
        self.bits.insert(bit, new);
    }

    /// Writes an operation that runs where `active` holds.
    pub fn op(&mut self, op: &Op, active: Signal, next_use: NextUse) -> Attempt<()> {
        match op {
            _ if active == FALSE => {}
            Op::If(condition, inner) => {
                let tests: Vec<_> =
                    condition.bits.iter().map(|(bit, value)| self.bit(*bit).inverted_if(!value)).collect();
                let holds = tests.into_iter().fold(TRUE, |all, test| self.and(all, test));
                let active = self.and(active, holds.inverted_if(condition.negated));
                self.op(inner, active, NextUse::Used)?;
            }
            Op::Gate(gate) => {
                gate.qubits().iter().for_each(|qubit| self.is_clean[usize::from(*qubit)] = false);
                self.under(
                    &[active],
                    active.0.map_or_else(|| vec![*gate], |control| controlled(gate, control)),
                );
            }
            Op::Measure(qubit, bit) if self.is_clean[usize::from(*qubit)] => self.store(*bit, FALSE, active),
            Op::Reset(qubit) if self.is_clean[usize::from(*qubit)] => {}
            Op::Measure(qubit, bit) => {
                let record = match next_use {
                    NextUse::Discarded => *qubit,
                    NextUse::Reset => self.take(*qubit, TRUE),
                    NextUse::Used => {
                        let copy = self.fresh();
                        self.under(&[active], controlled_by(active, Gate::Cx, Gate::Ccx, [*qubit, copy]));
                        copy
                    }
                };
                self.store(*bit, Signal(Some(record), false), active);
            }
            Op::Reset(qubit) => _ = self.take(*qubit, active),
            Op::Assign(assignment) => self.assign(assignment, active)?,
            Op::Symbolic(_) => return Err(Obstacle::Parameter),
            Op::Opaque(_) => return Err(Obstacle::Opaque),
            Op::While(_) => return Err(Obstacle::NotTried),
        }
        Ok(())
    }

    /// Moves a qubit's state onto a fresh wire.
    fn take(&mut self, qubit: Qubit, active: Signal) -> Qubit {
        let wire = self.fresh();
        self.under(&[active], controlled_by(active, Gate::Swap, Gate::Cswap, [qubit, wire]));
        self.is_clean[usize::from(qubit)] = active == TRUE;
        wire
    }

    /// Tabulates the value over the records that it reads, and computes each of its bits as a sum of products.
    fn assign(&mut self, assignment: &Assignment, active: Signal) -> Attempt<()> {
        let mut records: Vec<_> =
            assignment.value.bits().into_iter().filter_map(|bit| self.bit(bit).0).collect();
        records.sort_unstable();
        records.dedup();
        if records.len() > MOST_OPERANDS {
            return Err(Obstacle::NotTried);
        }
        let value_at = |row: usize| {
            let holds = |record: Qubit| records.binary_search(&record).is_ok_and(|k| row >> k & 1 == 1);
            assignment.value.evaluate(&|bit| self.bit(bit).0.is_some_and(holds) != self.bit(bit).1)
        };
        let table = (0..1 << records.len())
            .map(value_at)
            .collect::<Result<Vec<_>, _>>()
            .or(Err(Obstacle::NotTried))?;
        for (k, bit) in assignment.bits.iter().enumerate() {
            let product = |factors: usize| {
                ones(factors as u64)
                    .fold(active, |all, factor| self.and(all, Signal(Some(records[factor]), false)))
            };
            let products: Vec<_> =
                monomials(table.iter().map(|value| value.bit(k)).collect()).map(product).collect();
            let value = self.xor(&products);
            self.store(*bit, value, active);
            if self.is_clean.len() > MOST_WIRES {
                return Err(Obstacle::NotTried);
            }
        }
        Ok(())
    }
}

/// A gate on two wires, or its controlled form where `active` has a record.
fn controlled_by(active: Signal, plain: Gate, controlled: Gate, [a, b]: [Qubit; 2]) -> [GateOp; 1] {
    [active
        .0
        .map_or(GateOp::new(plain, &[a, b], &[]), |control| GateOp::new(controlled, &[control, a, b], &[]))]
}

/// Gates that do `gate` where a record holds 1, up to a phase on the record.
fn controlled(gate: &GateOp, control: Qubit) -> Vec<GateOp> {
    let operands: Vec<_> = [control].iter().chain(gate.qubits()).copied().collect();
    match gate.gate {
        Gate::X => return vec![GateOp::new(Gate::Cx, &operands, &[])],
        Gate::Y => return vec![GateOp::new(Gate::Cy, &operands, &[])],
        Gate::Cx => return vec![GateOp::new(Gate::Ccx, &operands, &[])],
        _ => {}
    }
    let mut gates = Vec::new();
    gate.for_each_rotation(|rotation| {
        let mut letters: Vec<_> =
            ones(rotation.support().into()).map(|k| (gate.operands[k], rotation.letter(k))).collect();
        let angle = rotation.angle.radians();
        if let [(target, 2)] = letters[..] {
            return gates.push(GateOp::new(Gate::Cp, &[control, target], &[angle]));
        }
        // Half of the rotation, and half that the control reverses.
        gates.extend(rotation_gates(&letters, angle / 2.0));
        letters.insert(0, (control, 2));
        gates.extend(rotation_gates(&letters, -angle / 2.0));
    });
    gates
}
