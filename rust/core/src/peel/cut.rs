//! Carries a window from a cut through a compiled circuit to a position in its [`Resynthesis`].
//!
//! Between two blocks, the two circuits differ by a frame on each wire. So the window is wrapped in what leads from the
//! position to the cut: any earlier gates that the list has later, the inverse of the frames, and the gates of a block
//! that the cut goes through. After the window, all that is undone.

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::Blocks;
use super::resynthesis::Resynthesis;
use super::single::as_gate;
use crate::circuit::{GateOp, Qubit};
use crate::sim::Subcircuit;

/// A circuit as blocks and as their resynthesis, on the same wires.
pub struct Cuts {
    pub blocks: Blocks,
    pub resynthesis: Resynthesis,
    gates_of: Vec<Vec<usize>>,
}

impl Cuts {
    pub fn new(blocks: Blocks, negligible: f64) -> Self {
        Self { resynthesis: Resynthesis::of(&blocks, negligible), gates_of: blocks.gates_by_block(), blocks }
    }

    /// A position among the resynthesised gates and the gates to put in there, which do what `window` does at a cut.
    /// `is_before` says which of the unrouted gates come before that.
    pub fn carry(&self, window: &Subcircuit, is_before: impl Fn(usize) -> bool) -> (usize, Vec<GateOp>) {
        let is_done = |block: usize| self.gates_of[block].last().is_some_and(|last| is_before(*last));
        let (mut frames, mut begun) = (BTreeMap::new(), BTreeSet::new());
        let gates = &self.blocks.circuit.gates;
        for &wire in &window.qubits {
            let index = self.blocks.along(wire).find(|block| !is_done(*block));
            let own = &self.gates_of[index.unwrap_or(self.blocks.blocks.len() + usize::from(wire))];
            let mut own = Vec::from_iter(own.iter().copied().filter(|gate| is_before(*gate)));
            // The block's other wire counts only once a gate has joined the two.
            let is_joined = own.iter().any(|gate| gates[*gate].qubits().len() == 2);
            own.retain(|gate| is_joined || gates[*gate].operands[0] == wire);
            begun.extend(own);
            match index {
                Some(index) => {
                    let both =
                        self.blocks.blocks[index].wires.into_iter().zip(self.resynthesis.frames[index]);
                    frames.extend(both.filter(|(own, _)| is_joined || *own == wire));
                }
                None => _ = frames.insert(wire, self.blocks.tails[usize::from(wire)]),
            }
        }
        let (at, mut way) = self.position(frames.keys().copied().collect(), is_done);
        way.extend(frames.iter().map(|(wire, frame)| as_gate(frame, *wire).inverse()));
        way.extend(begun.into_iter().map(|gate| gates[gate]));
        let back = way.iter().rev().map(GateOp::inverse);
        (at, way.iter().chain(&window.gates).copied().chain(back).collect())
    }

    /// The first position at which something waits for some wires, and the later gates that those wait for.
    fn position(&self, mut wires: BTreeSet<Qubit>, is_done: impl Fn(usize) -> bool) -> (usize, Vec<GateOp>) {
        let Resynthesis { gates, written_for, .. } = &self.resynthesis;
        let is_earlier = |position: usize| written_for[position].is_none_or(&is_done);
        let meets = |position: usize, wires: &BTreeSet<_>| {
            gates[position].qubits().iter().any(|wire| wires.contains(wire))
        };
        let at = (0..gates.len()).find(|at| meets(*at, &wires) && !is_earlier(*at)).unwrap_or(gates.len());
        let mut late = Vec::new();
        for position in (at..gates.len()).rev() {
            if meets(position, &wires) && is_earlier(position) {
                wires.extend(gates[position].qubits());
                late.push(gates[position]);
            }
        }
        late.reverse();
        (at, late)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::matrix::distance_up_to_phase;
    use crate::circuit::tests::random_gates;
    use crate::decide::testing::{QUBITS, measured, operator, respelled};

    #[test]
    fn a_window_does_in_the_resynthesis_what_it_does_at_any_cut() {
        for seed in 0..150 {
            let mut random = fastrand::Rng::with_seed(seed);
            let cuts = Cuts::new(
                Blocks::new(QUBITS, &respelled(&random_gates(&mut random, QUBITS, 12)), 1e-12),
                1e-12,
            );
            let (gates, mut is_stopped) = (&cuts.blocks.circuit.gates, [false; QUBITS]);
            let is_before = Vec::from_iter(gates.iter().map(|gate| {
                let stops = random.usize(..gates.len()) < 2
                    || gate.qubits().iter().any(|wire| is_stopped[usize::from(*wire)]);
                gate.qubits().iter().for_each(|wire| is_stopped[usize::from(*wire)] = stops);
                !stops
            }));
            let window = Subcircuit::new(random_gates(&mut random, QUBITS, 1));
            let part = |wanted| {
                gates.iter().zip(&is_before).filter(|(_, is)| **is == wanted).map(|(gate, _)| *gate).collect()
            };
            let right = [part(true), window.gates.clone(), part(false)].concat();

            let ((at, added), mut edited) =
                (cuts.carry(&window, |gate| is_before[gate]), cuts.resynthesis.gates.clone());
            edited.splice(at..at, added);
            let [right, edited] = [right, edited].map(|gates| operator(&measured(&gates, 0)));
            assert!(distance_up_to_phase(right.as_slice(), edited.as_slice()) < 1e-10, "{seed}");
        }
    }
}
