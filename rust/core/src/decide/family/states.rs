//! The `state` distance of every mutant from one sweep, which also shows the mutants that end in one state.
//!
//! Linking by fingerprints is randomised, and errs with a probability below 3.2e-14 a pair.

use super::verdicts::Family;
use crate::budget::Meter;
use crate::circuit::matrix::Complex;
use crate::decide::bounds::Bounds;
use crate::decide::engines::MOST_DENSE_QUBITS;
use crate::decide::engines::sweep::{DENSE_QUBITS, Engine, Sweep};
use crate::decide::reduce::Aim;
use crate::sim::{Dense, Displacement, Lanes, is_clifford};
use crate::verdict::Proof;

/// Gaussian fingerprints that agree to this share of the tolerance prove their states within [`RADIUS`] of it.
/// States further apart come as close with a probability below (GAP / RADIUS)⁵ = 3.2e-14.
const GAP: f64 = 1.0 / 4000.0;
const RADIUS: f64 = 1.0 / 8.0;

/// Where qubits are discarded, it can only show that circuits are close.
pub fn cost(family: &Family) -> Option<f64> {
    let is_of_use = family.question.observed().is_none() || family.aim != Aim::Differences;
    let has_windows = family
        .undecided()
        .any(|member| family.members[member].keeps_readout && !family.progress[member].is_swept);
    (family.gates.is_some() && family.question.starts_from_zeros() && is_of_use && has_windows).then_some(0.0)
}

/// The work of taking a vector and its probes through the original.
fn vector_cost(family: &Family) -> f64 {
    Dense::<Lanes>::gate_cost(family.qubits) * family.gates().len() as f64
}

/// The members share that work. A Clifford circuit waits until the tableau has had its turn.
pub fn narrow_cost(family: &Family) -> Option<f64> {
    cost(family).filter(|_| family.qubits <= DENSE_QUBITS)?;
    let wait = if family.gates().iter().all(is_clifford) { 1e8 } else { 0.0 };
    Some(wait + vector_cost(family) / family.undecided().count() as f64)
}

/// A wide vector is tried only once the other simulators have failed with as much work.
pub fn wide_cost(family: &Family) -> Option<f64> {
    cost(family).and_then(|_| affordable_cost(family))
}

/// The work of a wide vector without probes, if the budget and the memory can pay for one.
fn affordable_cost(family: &Family) -> Option<f64> {
    let is_wide = family.gates.is_some() && (DENSE_QUBITS + 1..=MOST_DENSE_QUBITS).contains(&family.qubits);
    let cost = is_wide.then(|| vector_cost(family) / 4.0)?;
    let fits = Dense::<Complex>::fits(family.qubits, &Meter::of(0.0, family.accounts.bytes)).is_ok();
    (fits && family.undecided().map(|member| family.accounts.left(member)).sum::<f64>() >= cost)
        .then_some(cost)
}

pub fn by_vector(family: &mut Family) {
    run(family, Engine::Vector);
}

pub fn by_tableau(family: &mut Family) {
    run(family, Engine::Tableau);
}

pub fn by_mps(family: &mut Family) {
    instead_of_vectors(family, |family| run(family, Engine::Mps));
}

/// Runs a method on matrix-product states. Where a wide vector would do too, it is given up at a few times the cost of
/// that, and before it has taken the budget that the vector needs.
pub fn instead_of_vectors(family: &mut Family, method: impl FnOnce(&mut Family)) {
    let left = family.undecided().map(|member| family.accounts.left(member)).fold(0.0, f64::max);
    let limit = affordable_cost(family)
        .filter(|cost| *cost < left)
        .map(|cost| f64::min(16.0 * cost, (left - cost) / 4.0));
    let limit = limit.filter(|limit| *limit < family.accounts.allowance);
    family.accounts.allowance = limit.unwrap_or(family.accounts.allowance);
    method(family);
    *family.accounts.ran_out.get_mut() &= limit.is_none();
}

fn run(family: &mut Family, engine: Engine) {
    let (tolerance, relation) =
        (family.question.tolerance, family.unless_renamed(family.subject.relation_to_vectors()));
    let only_small =
        engine != Engine::Vector || family.qubits > DENSE_QUBITS || family.question.sees_outcomes();
    let step = if engine == Engine::Vector { f64::INFINITY } else { family.accounts.allowance };
    let (mut fingerprints, mut state_errors) = (Vec::new(), vec![0.0; family.members.len()]);
    let batches = family.batches(|progress| !progress.is_swept);
    for batch in &batches {
        let (members, windows) = family.windows(batch, only_small);
        let several = family.aim != Aim::Differences && (batches.len() > 1 || windows.len() > 1);
        let sweep =
            Sweep { gates: family.gates(), windows: &windows, tolerance, step, fingerprints: several };
        let found = family.accounts.spend(&members, |meter| Ok(sweep.run(engine, meter))).unwrap_or_default();
        members
            .iter()
            .zip(&found)
            .for_each(|(member, moved)| state_errors[*member] = moved.map_or(0.0, |moved| moved.state_error));
        for (&member, moved) in members.iter().zip(found) {
            let Ok(Displacement { distance, error, fingerprint, twin, .. }) = family.accounts.noted(moved)
            else {
                continue;
            };
            // A distance that is too close to the tolerance is left for a simulator with more digits.
            family.progress[member].is_swept = (distance - tolerance).abs() > error;
            family.offer(member, relation.carry(Bounds::computed(distance, error, Proof::Window), 0.0));
            if distance + error > tolerance {
                fingerprints.extend(fingerprint.map(|fingerprint| (member, fingerprint)));
                let twin = twin.map(|(other, gap)| (members[other], gap));
                family.links.extend(
                    twin.map(|(other, gap)| {
                        (other, member, gap + state_errors[member] + state_errors[other])
                    }),
                );
            }
        }
    }
    family.link(fingerprints, relation, |(a, b, gap)| {
        (gap <= GAP * tolerance).then(|| RADIUS * tolerance + state_errors[a] + state_errors[b])
    });
}
