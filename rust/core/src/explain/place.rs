//! The place at which two circuits differ, as operations that a user can look up.
//!
//! A fault on one wire slides along the gates that it commutes with, so peeling from the front finds the last point at
//! which it could be, and peeling from the back the first. All between is shown, unless one gate is proved to blame.

use std::ops::Range;

use super::diagnosis::Diagnosis;
use super::sliding::{Sight, smallest};
use crate::circuit::{Circuit, GateOp, Qubit, wires_of};
use crate::decide::Judge;
use crate::decide::engines::{folding, spectrum};
use crate::mutants::Edits;
use crate::peel::{End, Residue, Unrouted, identity, negligible, single_of, size};

/// A residue on more wires than this is no place.
const MOST_WIRES: usize = 12;
/// The most gates that are left out, one at a time, to see whether one is to blame.
const MOST_SUSPECTS: usize = 4;
/// A difference that is on more qubits than this from every point is no single fault.
const MOST_SLID_QUBITS: usize = 4;

/// What is left of two circuits once all that matches has been cancelled.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The qubits of the first circuit on which they differ there.
    pub qubits: Vec<Qubit>,
    /// For each circuit, the positions of its operations there.
    pub ops: [Vec<usize>; 2],
    /// The distance between the two as operators, leaving aside small rotations elsewhere.
    pub distance: Option<f64>,
}

impl Place {
    /// The operations that some edits take out and put in.
    pub fn of_edits(a: &Circuit, edits: &Edits) -> Self {
        let (mut place, mut shift) = (Self::default(), 0);
        for edit in edits.list() {
            let at = edit.at.saturating_add_signed(shift);
            place.ops[0].extend(edit.range());
            place.ops[1].extend(at..at + edit.added.len());
            place.qubits.extend(a.ops[edit.range()].iter().chain(&edit.added).flat_map(|op| op.qubits()));
            shift += edit.added.len() as isize - edit.removed as isize;
        }
        place.qubits.sort_unstable();
        place.qubits.dedup();
        place
    }

    /// The operations around a residue, if that is narrow.
    pub(super) fn of_residue(diagnosis: &Diagnosis, residue: &Residue) -> Option<Self> {
        if !(1..=MOST_WIRES).contains(&residue.wires.len()) {
            return None;
        }
        let distance = residue.window.is_small().then(|| spectrum::exactly(&residue.window)).flatten();
        let first = &diagnosis.blocks[0].circuit;
        let first_left = residue.taken[0].iter().position(Option::is_none).map(|at| first.origins[at]);
        let after_cone = || residue.light_cone(first).last().map_or(0, |at| first.origins[*at] + 1);
        let cut = first_left.unwrap_or_else(after_cone);
        let holders = first.wires_after(|position| position < cut);
        let mut qubits = identity(holders.len());
        qubits.retain(|qubit| residue.wires.iter().any(|[wire, _]| *wire == holders[usize::from(*qubit)]));

        let gates =
            distance.and_then(|distance| culprit(diagnosis, residue, distance)).unwrap_or_else(|| {
                let is_on_one_wire = residue.window.gates.iter().all(|gate| gate.qubits().len() == 1);
                let other_way = is_on_one_wire.then(|| diagnosis.residue([End::Back, End::Front])).flatten();
                let other_way = other_way.filter(|other| other.wires == residue.wires);
                [0, 1].map(|side| gates_around(diagnosis, side, residue, other_way.as_ref()))
            });
        let ops =
            [0, 1].map(|side| gates[side].iter().map(|gate| diagnosis.positions[side][*gate]).collect());
        Some(Self { qubits, ops, distance })
    }

    /// The gates of the second circuit on either side of each point from which the difference looks smallest.
    pub(super) fn by_sliding(diagnosis: &Diagnosis, judge: &Judge) -> Option<Self> {
        let ([a, b], unrouted) = (&diagnosis.gates, &diagnosis.blocks[1].circuit);
        let (noise, meter) = (negligible(judge.options.tolerance), &judge.context.meter);
        let is_one_fault = |sights: &Vec<Sight>| (1..=MOST_SLID_QUBITS).contains(&sights[0].qubits.len());
        let sights = [false, true].into_iter().find_map(|merges_runs| {
            smallest([b, a], unrouted.ends.len(), noise, merges_runs, meter).filter(is_one_fault)
        })?;
        let (mut gates, mut qubits) = (Vec::new(), Vec::new());
        for sight in &sights {
            let meets = |at: &usize| b[*at].qubits().iter().any(|qubit| sight.qubits.contains(qubit));
            gates.extend((0..sight.positions.start).rfind(meets));
            gates.extend((sight.positions.end - 1..b.len()).find(meets));
            let wires = unrouted.wires_after(|position| position < sight.positions.start as u32);
            qubits.extend(sight.qubits.iter().map(|qubit| wires[usize::from(*qubit)]));
        }
        gates.sort_unstable();
        gates.dedup();
        Some(Self {
            qubits: wires_of([], qubits),
            ops: [Vec::new(), gates.iter().map(|gate| diagnosis.positions[1][*gate]).collect()],
            distance: spectrum::exactly(&folding::word_gates(&sights[0].word, unrouted.ends.len())),
        })
    }

    /// How many operations it has.
    pub(super) fn length(&self) -> usize {
        self.ops[0].len() + self.ops[1].len()
    }
}

/// The gates on one qubit that are as far from the identity as the circuits are from each other, if they are few.
pub fn suspects(diagnosis: &Diagnosis, distance: f64, slack: f64) -> Vec<(usize, usize)> {
    let fits = |gate: &GateOp| {
        gate.qubits().len() == 1 && (size(&single_of(gate)) - distance).abs() <= slack + 1e-12
    };
    let fitting = |side: usize| {
        (0..diagnosis.gates[side].len())
            .filter(move |at| fits(&diagnosis.gates[side][*at]))
            .map(move |at| (side, at))
    };
    let found: Vec<_> = fitting(1).chain(fitting(0)).take(MOST_SUSPECTS + 1).collect();
    if found.len() > MOST_SUSPECTS { Vec::new() } else { found }
}

/// A gate without which nothing large is left.
fn culprit(diagnosis: &Diagnosis, residue: &Residue, distance: f64) -> Option<[Vec<usize>; 2]> {
    let is_to_blame = |(side, gate): &(usize, usize)| {
        diagnosis.residue_without(*side, *gate).is_some_and(|rest| {
            rest.slack + rest.size_of_strays < residue.slack + distance / 2.0 && rest.is_slight
        })
    };
    let (side, gate) = suspects(diagnosis, distance, residue.slack).into_iter().find(is_to_blame)?;
    Some([0, 1].map(|own| if own == side { vec![gate] } else { Vec::new() }))
}

/// The gates of one circuit that act on the wires of a residue, between what was peeled off at the two ends.
fn gates_around(
    diagnosis: &Diagnosis,
    side: usize,
    residue: &Residue,
    other_way: Option<&Residue>,
) -> Vec<usize> {
    let circuit = &diagnosis.blocks[side].circuit;
    let mut stretches = vec![0..0; circuit.ends.len()];
    for wire in residue.wires.iter().map(|slot| slot[side]) {
        let own = stretch(circuit, &residue.taken[side], wire);
        let other = other_way.map_or(own.clone(), |other| stretch(circuit, &other.taken[side], wire));
        stretches[usize::from(wire)] = own.start.min(other.start)..own.end.max(other.end);
    }
    let (mut wire_on, mut renamings) = (identity(circuit.ends.len()), circuit.renamings.iter().peekable());
    let mut found = Vec::new();
    for (position, gate) in (0..).zip(&diagnosis.gates[side]) {
        if gate
            .qubits()
            .iter()
            .any(|qubit| stretches[usize::from(wire_on[usize::from(*qubit)])].contains(&position))
        {
            found.push(position as usize);
        }
        while let Some((_, [a, b])) = renamings.next_if(|(after, _)| *after == position) {
            wire_on.swap(usize::from(*a), usize::from(*b));
        }
    }
    found
}

/// The positions on a wire after the last block that was taken from the front, and before the first from the back.
fn stretch(circuit: &Unrouted, taken: &[Option<End>], wire: Qubit) -> Range<u32> {
    let origins = |end: End| {
        let gates = circuit.gates.iter().zip(taken).zip(&circuit.origins);
        let bounding = move |gate: &GateOp| gate.qubits().len() == 2 && gate.qubits().contains(&wire);
        gates
            .filter(move |((gate, from), _)| **from == Some(end) && bounding(gate))
            .map(|(_, origin)| *origin)
    };
    // A gate on three qubits makes several blocks, so the gates at both bounds may have a part in between.
    origins(End::Front).next_back().unwrap_or(0)
        ..origins(End::Back).next().map_or(u32::MAX, |origin| origin + 1)
}
