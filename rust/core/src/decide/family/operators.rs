//! The `unitary` distance of every mutant with a small window, and the mutants that may be one operator.

use foldhash::HashMap;

use super::WHOLE_QUBITS;
use super::verdicts::Family;
use crate::budget::Meter;
use crate::circuit::{Gate, GateOp, Qubit};
use crate::decide::engines::spectrum;
use crate::decide::engines::sweep::{Engine, Sweep};
use crate::decide::reduce::Aim;
use crate::decide::window::Window;
use crate::sim::Fingerprint;

/// Unless the operators are what is asked about, it can only show that circuits are close.
pub fn cost(family: &Family) -> Option<f64> {
    let is_of_use = family.subject.is_of_operators() || family.aim != Aim::Differences;
    (family.gates.is_some() && !family.question.starts_from_zeros() && is_of_use).then_some(0.0)
}

pub fn run(family: &mut Family) {
    let (tolerance, relation) =
        (family.question.tolerance, family.unless_renamed(family.subject.relation_to_operators()));
    let mut fingerprints = Vec::new();
    for batch in family.batches(|_| true) {
        let (members, windows) = family.windows(&batch, true);
        // The same few gates are added everywhere, so most windows have been seen before, on other qubits.
        let mut known = HashMap::default();
        for (member, Window { operator, .. }) in members.iter().zip(&windows) {
            let operator = operator.within(&operator.qubits);
            let key: Vec<_> = operator.gates.iter().map(GateOp::key).collect();
            let distance = |meter: &Meter| spectrum::distance(&operator, tolerance, meter);
            if let Ok(bounds) =
                *known.entry(key).or_insert_with(|| family.accounts.spend(&[*member], distance))
            {
                family.offer(*member, relation.carry(bounds, 0.0));
            }
        }
        if family.qubits <= WHOLE_QUBITS && family.aim != Aim::Differences && family.members.len() > 1 {
            let found =
                family.accounts.spend(&members, |meter| Ok(on_a_generic_input(family, windows, meter)));
            fingerprints.extend(
                members
                    .into_iter()
                    .zip(found.into_iter().flatten())
                    .filter_map(|(member, found)| Some((member, found?))),
            );
        }
    }
    family.link(fingerprints, relation, |_| None);
}

/// The fingerprint of each mutant that moves one seeded product state. Operators that agree on it are worth comparing.
fn on_a_generic_input(family: &Family, mut windows: Vec<Window>, meter: &Meter) -> Vec<Option<Fingerprint>> {
    let mut random = fastrand::Rng::with_seed(0);
    let input = (0..family.qubits as Qubit)
        .map(|qubit| GateOp::new(Gate::U, &[qubit], &[1.0 + random.f64(), 6.0 * random.f64()]));
    let gates: Vec<_> = input.chain(family.gates().iter().copied()).collect();
    windows.iter_mut().for_each(|window| window.at += family.qubits);
    let tolerance = family.question.tolerance;
    let found =
        Sweep { gates: &gates, windows: &windows, tolerance, step: f64::INFINITY, fingerprints: true }
            .run(Engine::Vector, meter);
    found
        .into_iter()
        .map(|moved| moved.ok().filter(|moved| moved.distance > tolerance)?.fingerprint)
        .collect()
}
