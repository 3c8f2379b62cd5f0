//! Strips the gates that two circuits share exactly at either end, in whatever order their lists have them.
//!
//! If the one is S·A·P and the other S·B·P, the other is the one with the window A†B put in after P. That takes no
//! arithmetic, and for most mutants that were compiled like their original, the window is on a few qubits.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::circuit::{GateOp, Op, Qubit};
use crate::sim::Subcircuit;

/// A circuit, with the positions of the gates on each qubit.
pub struct Dag {
    gates: Vec<GateOp>,
    on_qubit: Vec<Vec<usize>>,
}

/// The part of a [`Dag`] that another circuit does not share.
pub struct Middle<'a> {
    dag: &'a Dag,
    /// For each qubit, those of its gates that are left.
    left: Vec<Range<usize>>,
    /// What the other circuit has in their place.
    others: Vec<&'a GateOp>,
}

impl Dag {
    pub fn new(qubits: usize, gates: Vec<GateOp>) -> Self {
        let mut on_qubit = vec![Vec::new(); qubits];
        for (position, gate) in gates.iter().enumerate() {
            gate.qubits().iter().for_each(|qubit| on_qubit[usize::from(*qubit)].push(position));
        }
        Self { gates, on_qubit }
    }

    /// There is none unless the other circuit has nothing but gates.
    pub fn middle<'a>(&'a self, other: &[&'a Op]) -> Option<Middle<'a>> {
        let others = other.iter().map(|op| op.as_gate()).collect::<Option<_>>()?;
        let mut middle =
            Middle { dag: self, left: self.on_qubit.iter().map(|own| 0..own.len()).collect(), others };
        middle.strip(Range::next);
        middle.strip(Range::next_back);
        Some(middle)
    }
}

impl Middle<'_> {
    /// Strips from the end at which `take` takes. The other's gates are gone through as they stand, and then reversed.
    fn strip(&mut self, take: impl Fn(&mut Range<usize>) -> Option<usize>) {
        let (Dag { gates, on_qubit }, left) = (self.dag, &mut self.left);
        let mut is_stuck = vec![false; left.len()];
        self.others.retain(|gate| {
            let qubits = || gate.qubits().iter().map(|qubit| usize::from(*qubit));
            let next = |qubit: usize| {
                take(&mut left[qubit].clone()).filter(|_| !is_stuck[qubit]).map(|k| on_qubit[qubit][k])
            };
            let own = next(gate.operands[0].into());
            let is_shared = own.is_some_and(|own| gates[own] == **gate)
                && qubits().skip(1).all(|qubit| next(qubit) == own);
            qubits().for_each(
                |qubit| if is_shared { _ = take(&mut left[qubit]) } else { is_stuck[qubit] = true },
            );
            !is_shared
        });
        self.others.reverse();
    }

    /// Whether the gate at a position was stripped from the front.
    pub fn is_before(&self, position: usize) -> bool {
        let qubit = usize::from(self.dag.gates[position].operands[0]);
        self.dag.on_qubit[qubit].get(self.left[qubit].start).is_none_or(|first| position < *first)
    }

    /// The window A†B, with each qubit renamed, unless it is on more than `most` of them.
    pub fn window(&self, most: usize, name: impl Fn(Qubit) -> Qubit) -> Option<Subcircuit> {
        self.left.iter().filter(|left| !left.is_empty()).nth(most).is_none().then_some(())?;
        let on_each = self.dag.on_qubit.iter().zip(&self.left).flat_map(|(all, left)| &all[left.clone()]);
        let undone = BTreeSet::from_iter(on_each)
            .into_iter()
            .rev()
            .map(|position| self.dag.gates[*position].inverse());
        let gates = self.others.iter().copied().copied().chain(undone).map(|gate| gate.renamed(&name));
        Some(Subcircuit::new(gates.collect())).filter(|window| window.qubits.len() <= most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::matrix::distance_up_to_phase;
    use crate::circuit::tests::random_gates;
    use crate::decide::testing::{QUBITS, measured, operator};

    #[test]
    fn the_window_after_the_front_makes_the_other_circuit() {
        for seed in 0..100 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut gates = random_gates(&mut random, QUBITS, 60);
            gates.retain(|gate| gate.qubits().len() <= 2);
            let (mut others, at) = (gates.clone(), random.usize(..gates.len()));
            let removed = others
                .splice(at..at + random.usize(..2), random_gates(&mut random, QUBITS, seed as usize % 2))
                .count();
            for at in (0..200).map(|_| random.usize(1..gates.len() - 1)) {
                if others[at].qubits().iter().all(|qubit| !others[at - 1].qubits().contains(qubit)) {
                    others.swap(at - 1, at);
                }
            }
            let (dag, other) = (Dag::new(QUBITS, gates.clone()), measured(&others, 0));
            let middle = dag.middle(&Vec::from_iter(&other.ops)).unwrap();
            let window = middle.window(QUBITS, |qubit| qubit).unwrap();
            assert!(window.gates.len() <= removed + seed as usize % 2, "{seed}");

            let part = |is_before| {
                (0..gates.len()).filter(|at| middle.is_before(*at) == is_before).map(|at| gates[at]).collect()
            };
            let edited = measured(&[part(true), window.gates, part(false)].concat(), 0);
            assert!(
                distance_up_to_phase(operator(&edited).as_slice(), operator(&other).as_slice()) < 1e-12,
                "{seed}"
            );
        }
    }
}
