//! Proves outcomes different for a whole family of mutants in one sweep, when every qubit is measured.
//!
//! For a few likely outcomes b of the original U, the probe U†|b⟩ goes through the gates beside the state. Its
//! overlap with a window's image is then that mutant's amplitude at b, and no event's probability can move by
//! more than the total variation.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::WHOLE_QUBITS;
use super::sampling::{Change, sampled_shift, shift};
use super::states::instead_of_vectors;
use super::verdicts::Family;
use crate::budget::{Attempt, Meter};
use crate::circuit::GateOp;
use crate::circuit::matrix::{Complex, ONE, weight};
use crate::decide::bounds::Bounds;
use crate::decide::engines::mps::{advance, state_of};
use crate::decide::engines::sweep::{DENSE_QUBITS, Sweep};
use crate::decide::reduce::Aim;
use crate::decide::window::Window;
use crate::sim::{Dense, LazySwaps, Mps, Overlap, PROBES, Simulator, is_clifford};
use crate::verdict::Proof;

/// Probes give no distance, so narrow circuits do without them unless none is wanted.
pub fn cost(family: &Family) -> Option<f64> {
    let least_qubits = if family.aim == Aim::Differences { PROBES } else { WHOLE_QUBITS };
    (family.qubits > least_qubits && family.aim != Aim::Closeness).then(|| family.subject.statics())??;
    (family.measures_every_qubit() && !family.gates().iter().all(is_clifford)).then_some(0.0)
}

pub fn run(family: &mut Family) {
    instead_of_vectors(family, probe);
}

fn probe(family: &mut Family) {
    for batch in family.batches(|progress| !progress.is_probed) {
        let (members, windows) = family.windows(&batch, true);
        if windows.is_empty() {
            continue;
        }
        let lower_bounds = family.accounts.spend(&members, |meter| match family.qubits {
            ..=DENSE_QUBITS => on_vectors(family.qubits, family.gates(), &windows, meter),
            _ => on_mps(family, &windows, &meter.beside(meter.bytes * (1.0 - 1.0 / DRAWS as f64))),
        });
        for (member, low) in members.into_iter().zip(lower_bounds.unwrap_or_default()) {
            family.offer(member, Bounds::at_least(low, Proof::Simulation));
        }
    }
}

/// How many outcomes are drawn from a matrix-product state.
const DRAWS: usize = 6;

fn on_vectors(qubits: usize, gates: &[GateOp], windows: &[Window], meter: &Meter) -> Attempt<Vec<f64>> {
    meter.hold(f64::from(12 << qubits))?;
    let mut state = Dense::new(qubits, meter)?;
    state.apply_all(gates, meter)?;
    let amplitudes = state.amplitudes();
    // A seeded handicap keeps the choice from falling on neighbours where the distribution is flat.
    let mut random = fastrand::Rng::with_seed(0);
    let mut outcomes: Vec<_> = amplitudes
        .iter()
        .enumerate()
        .map(|(index, a)| (a.norm_sqr() * (1.0 + random.f64()), index))
        .collect();
    outcomes.select_nth_unstable_by(PROBES - 1, |a, b| b.0.total_cmp(&a.0));
    let mut probes =
        Dense::with_probes(qubits, meter, |probe, index| f64::from(outcomes[probe].1 == index).into())?;
    probes.undo_all(gates, meter)?;
    let (probe_error, simulator) = (probes.error(), Ok(probes.restarted()));
    let found = Sweep { gates, windows, tolerance: 0.0, step: f64::INFINITY, fingerprints: true }
        .pass(simulator, meter);
    let before = || outcomes.iter().map(|(_, outcome)| amplitudes[*outcome]);
    let bounds = found.into_iter().map(|moved| {
        let moved = moved.unwrap_or_default();
        moved.fingerprint.map_or(0.0, |fingerprint| {
            let error = 2.0 * (state.error() + probe_error + moved.state_error) + 1e-13;
            shift(before().zip(fingerprint.amplitudes).map(|pair| Change::new(pair, error)))
        })
    });
    Ok(bounds.collect())
}

/// Draws an outcome, site by site, from a state whose centre is its first site.
fn draw(state: &Mps, random: &mut fastrand::Rng) -> (Vec<bool>, Complex) {
    let mut rest = vec![ONE];
    let bits = (0..state.line().len()).map(|site| {
        let [zero, one] = [0, 1].map(|bit| advance(&rest, &state.slice(site, bit)));
        let bit = random.f64() * (weight(&zero) + weight(&one)) >= weight(&zero);
        rest = if bit { one } else { zero };
        bit
    });
    (bits.collect(), rest[0])
}

fn on_mps(family: &Family, windows: &[Window], meter: &Meter) -> Attempt<Vec<f64>> {
    let (qubits, gates, tolerance) = (family.qubits, family.gates(), family.question.tolerance);
    // No one state may take more than one member could pay for.
    let step = || meter.at_most(family.accounts.allowance);
    let mut last = state_of(qubits, gates, tolerance, &step())?;
    last.focus(0, meter)?;
    let mut random = fastrand::Rng::with_seed(0);
    let draws: Vec<_> = (0..DRAWS).map(|_| draw(&last, &mut random)).collect();
    let drawn: BTreeMap<_, _> = draws.iter().cloned().collect();
    let probe_of_draw: Vec<_> =
        draws.iter().map(|(bits, _)| drawn.range::<Vec<_>, _>(..bits).count()).collect();
    let probe = |bits: &Vec<bool>, meter: &Meter| {
        let mut probe = LazySwaps::from(last.basis_state(bits));
        probe.undo_all(gates, meter)?;
        probe.settled(meter).map(LazySwaps::from)
    };
    let for_all_probes = || meter.at_most(family.accounts.allowance * DRAWS as f64);
    let mut probes = for_all_probes().side_by_side(Vec::from_iter(drawn.keys()).into_par_iter(), probe)?;

    let mut places = BTreeMap::<_, BTreeMap<_, Vec<usize>>>::new();
    for (index, window) in windows.iter().enumerate() {
        places.entry(window.at).or_default().entry(&window.operator.qubits[..]).or_default().push(index);
    }
    let (mut state, mut applied, mut bounds) =
        (LazySwaps::new(qubits, tolerance), 0, vec![0.0; windows.len()]);
    for (at, supports) in places {
        let passed = &gates[std::mem::replace(&mut applied, at)..at];
        state.apply_all(passed, &step())?;
        // For each probe, the transitions on each set of qubits.
        let advance = |probe: &mut LazySwaps, meter: &Meter| {
            probe.apply_all(passed, meter)?;
            let overlap = Overlap::new(probe.state(), state.state(), meter)?;
            supports.keys().map(|qubits| overlap.transitions(qubits, meter)).collect::<Attempt<Vec<_>>>()
        };
        let transitions = for_all_probes().side_by_side(probes.par_iter_mut(), advance)?;
        let probe_error = probes.iter().map(|probe| probe.state().error()).fold(0.0, f64::max);
        for (support, members) in supports.values().enumerate() {
            for &index in members {
                let operator = &windows[index].operator;
                let matrix = operator.matrix();
                let after = (transitions.iter()).map(|terms| {
                    terms[support].entries().iter().zip(matrix.entries()).map(|(a, b)| a * b).sum()
                });
                let pairs: Vec<_> = drawn.values().copied().zip(after).collect();
                let error = 2.0 * (last.error() + state.state().error() + probe_error + operator.rounding());
                let sampled =
                    sampled_shift(probe_of_draw.iter().map(|probe| Change::new(pairs[*probe], error)), 0.0);
                bounds[index] =
                    shift(pairs.into_iter().map(|pair| Change::new(pair, error))).max(sampled - error);
            }
        }
    }
    Ok(bounds)
}
