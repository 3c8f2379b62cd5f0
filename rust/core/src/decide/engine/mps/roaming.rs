//! A matrix-product state in which one qubit may stay away from its place on the line.
//!
//! A transform has one qubit meet all the others in turn. Taking it home after each gate costs as many swaps as
//! the line is long, where leaving it beside its last partner costs one. The order of the line then depends on
//! the gates so far, so this serves only where no second state has to line up with it.

use super::Mps;
use crate::circuit::{Gate, GateOp, Qubit};
use crate::decide::budget::{Attempt, Meter};
use crate::decide::engine::{Engine, Reading};
use crate::decide::window::Window;

pub struct Roaming {
    state: Mps,
    /// The qubit that is away, and the site that it left.
    away: Option<(Qubit, usize)>,
    /// The qubits of the last gate that had two.
    last_pair: Option<[Qubit; 2]>,
}

impl Roaming {
    pub fn new(qubits: usize, tolerance: f64) -> Self {
        Self { state: Mps::new(qubits, tolerance), away: None, last_pair: None }
    }

    fn go_home(&mut self, meter: &mut Meter) -> Attempt<()> {
        self.away.take().map_or(Ok(()), |(qubit, home)| self.state.carry(qubit, home, meter))
    }

    /// Makes two qubits neighbours. One that was also in the last pair is likely to be in the next, so it moves.
    fn meet(&mut self, pair: [Qubit; 2], meter: &mut Meter) -> Attempt<()> {
        let last = self.last_pair.replace(pair);
        let repeated = pair.into_iter().find(|qubit| last.is_some_and(|last| last.contains(qubit)));
        if self.away.is_some_and(|(qubit, _)| !pair.contains(&qubit)) {
            self.go_home(meter)?;
        }
        let Some(mover) = self.away.map(|(qubit, _)| qubit).or(repeated) else { return Ok(()) };
        let partner = pair[usize::from(pair[0] == mover)];
        let [from, goal] = [mover, partner].map(|qubit| self.state.site_of[usize::from(qubit)]);
        let to = if from < goal { goal - 1 } else { goal + 1 };
        if to != from {
            self.away.get_or_insert((mover, from));
        }
        self.state.carry(mover, to, meter)
    }
}

impl Engine for Roaming {
    fn apply(&mut self, gate: &GateOp, meter: &mut Meter) -> Attempt<()> {
        match *gate.qubits() {
            [_] => {}
            [a, b] if gate.gate != Gate::Swap => self.meet([a, b], meter)?,
            _ => self.go_home(meter)?,
        }
        self.state.apply(gate, meter)
    }

    fn read(&self, windows: &[&Window], _: &[GateOp], meter: Meter) -> Vec<Attempt<Reading>> {
        self.state.read_all(windows, meter)
    }
}
