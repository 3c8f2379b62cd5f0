//! Two numbers that equivalent circuits share, by which an index picks the few classes worth deciding.
//!
//! Both depend on the circuit and the options alone, and indexes store them, so their definitions are frozen.
//!
//! The *overlap* is |⟨p|U|a⟩ / ⟨p|a⟩|, for a fixed product input a and a fixed product probe p. An idle wire adds a
//! factor of 1, so padding does not change it. The probe is taken back through the original once. One sweep then gives
//! the overlap of every mutant.

use std::collections::BTreeMap;

use super::engines::sweep::Sweep;
use super::window::Window;
use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::Complex;
use crate::circuit::{Gate, GateOp, Qubit, Split, only_gates, wires_of};
use crate::mutants::SplitMutant;
use crate::question::{InputSet, Measurements, Options, Question, View};
use crate::random::mix;
use crate::sim::{Dense, Simulator, position};

/// The most wires in use of a circuit that has an overlap.
const MOST_WIRES: usize = 14;
/// The overlaps of two circuits differ by at most this many times their distance: the probe's norm is below 2⁷, and
/// that counts three times where each uses wires that the other does not.
pub const OVERLAP_SPREAD: f64 = 384.0;

/// What a circuit shares with all that are equivalent to it.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// A digest of the final measurements where they must match, and otherwise 0.
    pub measurements: i64,
    /// There is none for a wide or dynamic circuit, or unless the whole state is compared.
    pub overlap: Option<f64>,
}

/// The signature of each mutant.
pub fn signatures(original: &Split, mutants: &[&SplitMutant], options: &Options) -> Vec<Signature> {
    let question =
        Question::new(options, mutants.iter().map(|one| one.qubits).fold(original.qubits, usize::max));
    let is_whole = question.view == View::State && question.renaming.is_none();
    let measurements = |mutant: &SplitMutant| {
        let readout = mutant.of(original).readout.iter();
        let digest =
            readout.fold(0, |digest, (bit, qubit)| mix(mix(digest ^ *bit as u64) ^ u64::from(*qubit)));
        if is_whole && options.measurements == Measurements::Keep { digest as i64 } else { 0 }
    };
    let mut found: Vec<_> =
        mutants.iter().map(|one| Signature { measurements: measurements(one), overlap: None }).collect();
    let free: &[Qubit] = match &question.inputs {
        InputSet::Any(qubits) => qubits,
        InputSet::Listed(_) if !question.starts_from_zeros() => return found,
        _ => &[],
    };
    let Some(gates) = only_gates(original.body.iter()).filter(|_| is_whole) else { return found };
    let own = wires_of(gates.iter().map(GateOp::qubits), []);
    if own.len() > MOST_WIRES {
        return found;
    }
    let mut by_wires = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for (member, mutant) in mutants.iter().enumerate() {
        let Some(window) = Window::new(&original.body, &mutant.edits) else { continue };
        let (members, windows) =
            by_wires.entry(wires_of([&own[..]], window.operator.qubits.iter().copied())).or_default();
        members.push(member);
        windows.push(window);
    }
    for (wires, (members, windows)) in by_wires.into_iter().filter(|(wires, _)| wires.len() <= MOST_WIRES) {
        let overlaps = overlaps(&gates, &windows, &wires, free).unwrap_or_default();
        members.into_iter().zip(overlaps).for_each(|(member, overlap)| found[member].overlap = overlap);
    }
    found
}

/// A rotation of a wire by 1.1 to 1.5 radians, about an axis of its own.
fn tilt(wire: Qubit, purpose: u64) -> GateOp {
    let drawn = |k: u64| mix(u64::from(wire) << 2 | purpose << 1 | k) as f64 / u64::MAX as f64;
    GateOp::new(Gate::U, &[wire], &[1.1 + 0.4 * drawn(0), 6.0 * drawn(1)])
}

/// The overlap of the gates with each window. The `free` qubits take any input.
fn overlaps(
    gates: &[GateOp],
    windows: &[Window],
    wires: &[Qubit],
    free: &[Qubit],
) -> Attempt<Vec<Option<f64>>> {
    let meter = &Meter::of(f64::INFINITY, f64::INFINITY);
    let placed = |gate: &GateOp| gate.renamed(|qubit| position(wires, qubit));
    let input: Vec<_> =
        wires.iter().filter(|wire| free.contains(wire)).map(|wire| placed(&tilt(*wire, 0))).collect();
    let tilts: Vec<_> = wires.iter().map(|wire| placed(&tilt(*wire, 1))).collect();
    let gates: Vec<_> = input.iter().copied().chain(gates.iter().map(placed)).collect();

    let mut probe = Dense::<Complex>::new(wires.len(), meter)?;
    probe.apply_all(tilts.iter().chain(&input), meter)?;
    probe.undo_all(&gates, meter)?;
    let with_input: f64 = tilts.iter().map(|tilt| (tilt.angles[0] / 2.0).cos()).product();

    let within = |one: &Window| Window { at: one.at + input.len(), operator: one.operator.within(wires) };
    let windows: Vec<_> = windows.iter().map(within).collect();
    let sweep =
        Sweep { gates: &gates, windows: &windows, tolerance: 0.0, step: f64::INFINITY, fingerprints: true };
    let moved =
        sweep.pass(Dense::with_probes(wires.len(), meter, |_, index| probe.amplitudes()[index]), meter);
    let overlaps =
        moved.into_iter().map(|moved| Some(moved.ok()?.fingerprint?.amplitudes[0].norm_sqr().sqrt()));
    Ok(overlaps.map(|overlap| Some(overlap? / with_input)).collect())
}
