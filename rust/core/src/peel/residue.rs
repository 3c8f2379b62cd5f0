//! What peeling leaves, as a small edit of the first circuit.
//!
//! Say that the first circuit is S·R·P, where P and S were peeled off, and that R′ is left of the second. With F
//! between them at the front and G at the back, the second is S·G·R′·F†·P. So it is the first with the window
//! R†·G·R′·F† put in after P.

use super::negligible;
use super::peeler::{End, Peeler};
use super::permutation::{identity, swaps_to};
use super::single::{Single, as_gate, size};
use super::unroute::Unrouted;
use crate::circuit::{Gate, GateOp, Qubit};
use crate::sim::{ROUNDING_PER_GATE, Subcircuit};

/// The difference between two circuits, on the wires of the first one's [`Unrouted`] form.
pub struct Residue {
    /// For each circuit, the end from which each of its unrouted gates was taken.
    pub taken: [Vec<Option<End>>; 2],
    /// What the second circuit has in place of the gates that are left of the first.
    pub replacement: Vec<GateOp>,
    /// The replacement, followed by the inverse of those gates.
    pub window: Subcircuit,
    /// The wires on which more is left than a small rotation, or failing that, anything.
    pub wires: Vec<[Qubit; 2]>,
    /// Whether nothing is left but small rotations on single wires.
    pub is_slight: bool,
    /// Whether a qubit ends on another wire in one circuit than in the other.
    pub moves_wires: bool,
    /// The sum of the distances of what is left on wires that have no block.
    pub size_of_strays: f64,
    /// A bound on the distance of the second circuit from the first with this edit.
    pub slack: f64,
}

impl Residue {
    pub fn of(peeler: &Peeler) -> Self {
        let [front, back] = &peeler.between;
        let taken = [0, 1].map(|side| {
            let end_of = |block: &Option<u32>| {
                block.map_or(Some(End::Back), |block| peeler.taken[side][block as usize])
            };
            peeler.sides[side].block_of.iter().map(end_of).collect::<Vec<_>>()
        });
        let [left, mut other] = [0, 1].map(|side| part(&peeler.sides[side].circuit, &taken[side], None));
        other.iter_mut().for_each(|gate| *gate = gate.renamed(|wire| front.mates[1][usize::from(wire)]));
        let destinations: Vec<_> =
            front.mates[0].iter().map(|mate| back.mates[1][usize::from(*mate)]).collect();
        other.extend(swaps_to(&destinations));

        let mut is_busy = vec![false; destinations.len()];
        left.iter()
            .chain(&other)
            .flat_map(GateOp::qubits)
            .for_each(|wire| is_busy[usize::from(*wire)] = true);
        let (busy, idle): (Vec<_>, Vec<_>) = (0..is_busy.len()).partition(|wire| is_busy[*wire]);
        let strays = idle.into_iter().map(|wire| (wire, peeler.stray(wire)));
        let (strays, dropped) = worth_keeping(strays, Gate::MOST_QUBITS.saturating_sub(busy.len()), peeler);

        let gate = |wire: usize, single: &Single| as_gate(single, wire as Qubit);
        let mut replacement: Vec<_> =
            busy.iter().map(|wire| gate(*wire, &front.singles[*wire].adjoint())).collect();
        replacement.extend(other);
        replacement.extend(busy.iter().map(|wire| gate(*wire, &back.singles[*wire])));
        replacement.extend(strays.iter().map(|(wire, single)| gate(*wire, single)));
        let window = replacement.iter().copied().chain(left.iter().rev().map(GateOp::inverse)).collect();

        let large = strays.iter().filter(|(_, single)| size(single) > peeler.allowed());
        let mut wires: Vec<_> = busy.into_iter().chain(large.map(|(wire, _)| *wire)).collect();
        let is_slight = wires.is_empty();
        if is_slight {
            wires.extend(strays.iter().map(|(wire, _)| *wire));
        }
        wires.sort_unstable();
        Self {
            taken,
            replacement,
            is_slight,
            moves_wires: destinations != identity(destinations.len()),
            size_of_strays: strays.iter().map(|(_, single)| size(single)).sum(),
            window: Subcircuit::new(window),
            wires: wires.into_iter().map(|wire| front.slot_of(0, wire as Qubit)).collect(),
            slack: peeler.slack + dropped + 4.0 * ROUNDING_PER_GATE * is_busy.len() as f64,
        }
    }

    /// The gates of the first circuit that were taken from one end, or with `None` those that are left.
    pub fn part(&self, first: &Unrouted, end: Option<End>) -> Vec<GateOp> {
        part(first, &self.taken[0], end)
    }

    /// The positions of the first circuit's gates that the window has to wait for, in rising order.
    pub fn light_cone(&self, first: &Unrouted) -> Vec<usize> {
        let mut is_reached = vec![false; first.ends.len()];
        self.window.qubits.iter().for_each(|wire| is_reached[usize::from(*wire)] = true);
        let mut cone = Vec::new();
        for (position, gate) in first.gates.iter().enumerate().rev() {
            let wires = gate.qubits().iter().map(|wire| usize::from(*wire));
            if self.taken[0][position] == Some(End::Front) && wires.clone().any(|wire| is_reached[wire]) {
                wires.for_each(|wire| is_reached[wire] = true);
                cone.push(position);
            }
        }
        cone.reverse();
        cone
    }

    /// The latest position in the first circuit's list of gates before which nothing has to wait for the window.
    pub fn latest_position(&self, first: &Unrouted) -> usize {
        let waits = |(gate, end): (&GateOp, &Option<End>)| {
            *end != Some(End::Front) && gate.qubits().iter().any(|wire| self.window.qubits.contains(wire))
        };
        first.gates.iter().zip(&self.taken[0]).position(waits).unwrap_or(first.gates.len())
    }
}

fn part(circuit: &Unrouted, taken: &[Option<End>], end: Option<End>) -> Vec<GateOp> {
    circuit.gates.iter().zip(taken).filter(|(_, from)| **from == end).map(|(gate, _)| *gate).collect()
}

/// Sorts the matrices on wires that have no block left. Those are kept that are too large to drop, and the largest of
/// the others for which there is `room` in a narrow window. Gives these, and the sum of the rest.
fn worth_keeping(
    strays: impl Iterator<Item = (usize, Single)>,
    room: usize,
    peeler: &Peeler,
) -> (Vec<(usize, Single)>, f64) {
    let mut sized: Vec<_> = strays.map(|stray| (size(&stray.1), stray)).collect();
    sized.sort_by(|a, b| b.0.total_cmp(&a.0));
    let above = |limit: f64| sized.partition_point(|(size, _)| *size > limit);
    let dropped = sized.split_off(above(peeler.allowed()).max(above(negligible(peeler.tolerance)).min(room)));
    (sized.into_iter().map(|(_, stray)| stray).collect(), dropped.iter().map(|(size, _)| size).sum())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::{Budget, Meter};
    use crate::circuit::matrix::{Complex, Matrix};
    use crate::circuit::only_gates;
    use crate::circuit::tests::random_gates;
    use crate::peel::{Blocks, Effort, inverted, lower::lower};
    use crate::read::qasm::tests::circuit;

    const QUBITS: usize = 6;

    fn peeled(circuits: [&[GateOp]; 2], ends: &[End], effort: Effort) -> (Blocks, Residue) {
        let [a, b] = circuits.map(|gates| Blocks::new(QUBITS, gates, 1e-12));
        let back =
            inverted(&a.circuit.ends).into_iter().map(|qubit| b.circuit.ends[usize::from(qubit)]).collect();
        let meter = Meter::new(Budget::DEFAULT);
        let mut peeler = Peeler::new([&a, &b], [identity(QUBITS), back], 1e-8, &meter);
        peeler.peel(ends, effort);
        let residue = Residue::of(&peeler);
        (a, residue)
    }

    /// The distance in operator norm at the phase of the trace, or at the best one nearby.
    fn distance(circuits: [&[GateOp]; 2]) -> f64 {
        let [a, b] = circuits.map(|gates| {
            let matrix =
                Subcircuit::new(gates.to_vec()).times(&identity(QUBITS), Matrix::identity(1 << QUBITS));
            nalgebra::DMatrix::from_row_slice(1 << QUBITS, 1 << QUBITS, matrix.entries())
        });
        let window = a.adjoint() * b;
        let window = &window * Complex::from_polar(1.0, -window.trace().arg());
        assert!(window.trace().re > 0.99 * window.nrows() as f64);
        let sines = ((&window - window.adjoint()) * Complex::new(0.0, -0.5)).symmetric_eigenvalues();
        (sines.max() - sines.min()) / 2.0
    }

    #[test]
    fn the_first_circuit_with_its_edit_is_within_the_slack_of_the_second() {
        let mut random = fastrand::Rng::with_seed(9);
        for round in 0..90 {
            let (first, mut second) = (random_gates(&mut random, QUBITS, 10), Vec::new());
            first.iter().for_each(|gate| lower(gate, &mut |part| second.push(part)));
            for _ in 0..round % 5 {
                let (a, step) = (random.u16(..6), random.u16(1..6));
                let gate = random.choice([Gate::Rx, Gate::Rzz, Gate::Cp, Gate::Cry, Gate::Swap]).unwrap();
                let (record, angle) = (gate.record(), random.choice([1e-7, 1e-4, 5e-4, 0.6]).unwrap());
                let fault =
                    GateOp::new(gate, &[a, (a + step) % 6][..record.qubits], &[angle][..record.angles]);
                second.insert(random.usize(..=second.len()), fault);
            }
            let ends = [&[End::Front, End::Back][..], &[End::Back, End::Front], &[End::Front]][round % 3];
            let effort = [Effort::Quick, Effort::Lenient][round % 2];
            let (blocks, residue) = peeled([&first, &second], ends, effort);
            let [front, back] = [End::Front, End::Back].map(|end| residue.part(&blocks.circuit, Some(end)));
            let edited =
                [front, residue.replacement, back, swaps_to(&inverted(&blocks.circuit.ends))].concat();
            assert!(distance([&edited, &second]) <= residue.slack + 1e-13, "{round}");
            assert!(round % 5 > 0 || (residue.window.gates.is_empty() && residue.slack < 1e-11), "{round}");
        }
    }

    #[test]
    fn a_search_matches_what_no_two_blocks_do() {
        let gates = |body: &str| only_gates(&circuit(QUBITS, body).ops).unwrap();
        for (first, second) in [
            ("cx q[0],q[1]; cx q[1],q[2];", "cx q[1],q[2]; cx q[0],q[1]; cx q[0],q[2];"),
            (
                "cz q[0],q[1]; cp(0.3) q[0],q[2]; cx q[0],q[3]; cz q[0],q[1];",
                "cx q[0],q[3]; cp(0.3) q[0],q[2];",
            ),
            ("ccx q[0],q[1],q[2];", "ccx q[1],q[0],q[2];"),
        ] {
            let is_cancelled = |second: &str, effort| {
                peeled([&gates(first), &gates(second)], &[End::Front, End::Back], effort)
                    .1
                    .window
                    .gates
                    .is_empty()
            };
            assert!(
                is_cancelled(second, Effort::Thorough) && !is_cancelled(second, Effort::Pairs),
                "{first}"
            );
            assert!(!is_cancelled(&second.replacen(';', "; rx(1e-6) q[2];", 1), Effort::Thorough), "{first}");
        }
    }
}
