//! A matrix-product state that puts off swapping a qubit back.
//!
//! A gate on two distant qubits needs swaps to make them neighbours, and as many to restore the order. In a Fourier
//! transform one qubit has a gate with each of the others, one after another. Leaving it beside its last partner
//! until that run ends costs one swap a gate, where restoring the order each time costs as many as there are qubits.
//! The order of the sites then depends on the gates so far, so two such states can be compared site by site only if they
//! have been through the same gates, or once they have settled.

use super::Mps;
use crate::budget::{Attempt, Meter};
use crate::circuit::{Gate, GateOp, Qubit};
use crate::sim::simulator::{Displacement, Simulator};
use crate::sim::subcircuit::Subcircuit;

#[derive(Clone)]
pub struct LazySwaps {
    state: Mps,
    /// The qubit that is away, and the site that it left.
    away: Option<(Qubit, usize)>,
    /// The qubits of the last gate that had two.
    last_pair: Option<[Qubit; 2]>,
}

impl From<Mps> for LazySwaps {
    fn from(state: Mps) -> Self {
        Self { state, away: None, last_pair: None }
    }
}

impl LazySwaps {
    pub fn new(qubits: usize, tolerance: f64) -> Self {
        Self::from(Mps::new(qubits, tolerance))
    }

    pub fn state(&self) -> &Mps {
        &self.state
    }

    /// The state, with every qubit back in its place.
    pub fn settled(mut self, meter: &Meter) -> Attempt<Mps> {
        self.go_home(meter).map(|()| self.state)
    }

    fn go_home(&mut self, meter: &Meter) -> Attempt<()> {
        self.away.take().map_or(Ok(()), |(qubit, home)| self.state.carry(qubit, home, meter))
    }

    /// Makes two qubits neighbours. One that was also in the last pair is likely to be in the next, so it moves.
    fn meet(&mut self, pair: [Qubit; 2], meter: &Meter) -> Attempt<()> {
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

impl Simulator for LazySwaps {
    fn apply(&mut self, gate: &GateOp, meter: &Meter) -> Attempt<()> {
        match *gate.qubits() {
            [_] => {}
            [a, b] if gate.gate != Gate::Swap => self.meet([a, b], meter)?,
            _ => self.go_home(meter)?,
        }
        self.state.apply(gate, meter)
    }

    fn displace(
        &self,
        subcircuits: &[&Subcircuit],
        _: &[GateOp],
        meter: &Meter,
        each: f64,
    ) -> Vec<Attempt<Displacement>> {
        self.state.displace_by_each(subcircuits, meter, each)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Budget;
    use crate::sim::Dense;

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
        let meter = Meter::new(Budget::DEFAULT);
        // Wide enough for the dense sums to be taken in pieces.
        let (mut lazy_swaps, mut dense) =
            (LazySwaps::new(15, 1e-8), Dense::with_gaussian_probes(15, &meter).unwrap());
        let spread = |qubit: Qubit| 2 * qubit;
        for gate in runs(8, true).iter().map(|gate| gate.renamed(spread)) {
            lazy_swaps.apply(&gate, &meter).unwrap();
            dense.apply(&gate, &meter).unwrap();
            let subcircuits =
                [gate, GateOp::new(Gate::H, &gate.qubits()[..1], &[]), GateOp::new(Gate::Cy, &[14, 2], &[])]
                    .map(|gate| Subcircuit::new(vec![gate]));
            let subcircuits = subcircuits.each_ref();
            for (a, b) in lazy_swaps
                .displace(&subcircuits, &[], &meter, f64::INFINITY)
                .into_iter()
                .zip(dense.displace(&subcircuits, &[], &meter, f64::INFINITY))
            {
                assert!((a.unwrap().distance - b.unwrap().distance).abs() < 1e-10, "{gate:?}");
            }
        }
    }

    #[test]
    fn a_run_of_gates_costs_less_than_going_home_each_time() {
        let (gates, meters) = (runs(24, false), [(); 2].map(|()| Meter::new(Budget::DEFAULT)));
        LazySwaps::new(24, 1e-8).apply_all(&gates, &meters[0]).unwrap();
        Mps::new(24, 1e-8).apply_all(&gates, &meters[1]).unwrap();
        let [lazy_swaps, homing] = meters.map(|meter| meter.spent());
        assert!(2.0 * lazy_swaps < homing, "{lazy_swaps} against {homing}");
    }
}
