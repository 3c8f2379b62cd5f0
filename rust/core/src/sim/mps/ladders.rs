//! Puts commuting gates in the order that suits a chain.
//!
//! Diagonal gates commute with one another, so each can wait until some other gate needs one of its qubits. All that wait
//! for that qubit then form a *ladder*, which it climbs in one walk along the line. Those that are still waiting at the
//! end change no outcome.

use super::LazySwaps;
use crate::budget::{Attempt, Meter};
use crate::circuit::{GateOp, Qubit};
use crate::sim::Simulator;

fn is_diagonal(gate: &GateOp) -> bool {
    let mut flips = 0;
    gate.for_each_rotation(|rotation| flips |= rotation.x);
    flips == 0
}

impl LazySwaps {
    /// Applies gates, up to a phase on each basis state.
    pub fn apply_up_to_phases(&mut self, gates: &[GateOp], meter: &Meter) -> Attempt<()> {
        let (mut waiting, mut is_done) =
            (vec![Vec::new(); self.state().line().len()], vec![false; gates.len()]);
        for (index, gate) in gates.iter().enumerate() {
            if gate.qubits().len() == 2 && is_diagonal(gate) {
                gate.qubits().iter().for_each(|qubit| waiting[usize::from(*qubit)].push(index));
                continue;
            }
            for &qubit in gate.qubits().iter().filter(|_| !is_diagonal(gate)) {
                let mut ladder = std::mem::take(&mut waiting[usize::from(qubit)]);
                ladder.retain(|rung| !std::mem::replace(&mut is_done[*rung], true));
                ladder.sort_by_key(|rung| self.way_to_partner(qubit, &gates[*rung]));
                self.apply_all(ladder.iter().map(|rung| &gates[*rung]), meter)?;
            }
            self.apply(gate, meter)?;
        }
        Ok(())
    }

    /// The side on which a gate's other qubit lies, and how far away it is.
    fn way_to_partner(&self, qubit: Qubit, gate: &GateOp) -> (bool, usize) {
        let partner = gate.operands[usize::from(gate.operands[0] == qubit)];
        let [from, to] = [qubit, partner].map(|qubit| self.state().site_of[usize::from(qubit)]);
        (from < to, from.abs_diff(to))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Budget;
    use crate::circuit::matrix::Matrix;
    use crate::circuit::tests::random_gates;
    use crate::sim::Dense;

    #[test]
    fn every_outcome_keeps_its_probability() {
        for seed in 0..30 {
            let (mut random, meter) = (fastrand::Rng::with_seed(seed), Meter::new(Budget::DEFAULT));
            let mut gates = random_gates(&mut random, 5, 150);
            gates.retain(|gate| is_diagonal(gate) || random.u8(..3) == 0);
            let (mut chain, mut dense) = (LazySwaps::new(5, 1e-8), <Dense>::new(5, &meter).unwrap());
            chain.apply_up_to_phases(&gates, &meter).unwrap();
            dense.apply_all(&gates, &meter).unwrap();
            for (index, expected) in dense.amplitudes().iter().enumerate() {
                let slices = (chain.state().line().iter().enumerate())
                    .map(|(site, qubit)| chain.state().slice(site, index >> qubit & 1));
                let found = slices.fold(Matrix::identity(1), |product, slice| &product * &slice)[(0, 0)];
                assert!((found.norm_sqr() - expected.norm_sqr()).abs() < 1e-11);
            }
        }
    }
}
