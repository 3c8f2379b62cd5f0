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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::Budget;
    use crate::decide::engine::Dense;

    /// Each qubit meets all those before it, with a swap and a gate on three qubits between some of the runs.
    fn runs(qubits: Qubit, interrupted: bool) -> Vec<GateOp> {
        let mut gates = Vec::new();
        for last in 0..qubits {
            gates.push(GateOp::new(Gate::Ry, &[last], &[0.3 + f64::from(last)]));
            for other in 0..last {
                gates.push(GateOp::new(Gate::Cp, &[last, other], &[0.9]));
                match (interrupted, other) {
                    (true, 2) => gates.push(GateOp::new(Gate::Swap, &[last, 1], &[])),
                    (true, 4) => gates.push(GateOp::new(Gate::Ccx, &[last, 0, 3], &[])),
                    _ => {}
                }
            }
        }
        gates
    }

    #[test]
    fn every_cut_reads_as_on_a_dense_vector() {
        let monitor = crate::Monitor::default();
        let meter = Meter::new(Budget::DEFAULT, &monitor);
        // Wide enough for the dense sums to be taken in pieces.
        let (mut roaming, mut dense) =
            (Roaming::new(15, 1e-8), Dense::with_gaussian_probes(15, &meter).unwrap());
        let spread = |qubit: Qubit| 2 * qubit;
        for gate in runs(8, true).iter().map(|gate| gate.renamed(spread)) {
            roaming.apply(&gate, &mut meter.clone()).unwrap();
            dense.apply(&gate, &mut meter.clone()).unwrap();
            let windows =
                [gate, GateOp::new(Gate::H, &gate.qubits()[..1], &[]), GateOp::new(Gate::Cy, &[14, 2], &[])]
                    .map(|gate| Window::of(0, vec![gate]));
            let windows = windows.each_ref();
            for (a, b) in roaming.read(&windows, &[], meter).into_iter().zip(dense.read(&windows, &[], meter))
            {
                assert!((a.unwrap().distance - b.unwrap().distance).abs() < 1e-10, "{gate:?}");
            }
        }
    }

    #[test]
    fn a_run_of_gates_costs_less_than_going_home_each_time() {
        let monitor = crate::Monitor::default();
        let start = Meter::new(Budget::DEFAULT, &monitor);
        let (gates, mut meters) = (runs(24, false), [start; 2]);
        Roaming::new(24, 1e-8).apply_all(&gates, &mut meters[0]).unwrap();
        Mps::new(24, 1e-8).apply_all(&gates, &mut meters[1]).unwrap();
        let [roaming, homing] = meters.map(|meter| start.work - meter.work);
        assert!(2.0 * roaming < homing, "{roaming} against {homing}");
    }
}
