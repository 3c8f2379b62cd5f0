//! The `unitary` distance of every mutant with a small window, and the mutants that may be one operator.

use foldhash::HashMap;

use super::WHOLE_QUBITS;
use crate::circuit::{Gate, GateOp, Qubit};
use crate::decide::checkers::spectrum;
use crate::decide::family::Family;
use crate::decide::sweep::Sweep;
use crate::decide::window::Window;
use crate::sim::Fingerprint;

pub fn check(family: &mut Family) {
    let (context, relation) = (family.context, family.window_relation());
    let mut fingerprints = Vec::new();
    for batch in family.batches() {
        let (members, windows) = family.windows(&batch, true);
        // The same few gates are added everywhere, so most windows have been seen before, on other qubits.
        let mut known = HashMap::default();
        for (member, Window { operator, .. }) in members.iter().zip(&windows) {
            let operator = operator.within(&operator.qubits);
            let bits =
                |gate: &GateOp| (gate.gate, gate.adjoint, gate.operands, gate.angles.map(f64::to_bits));
            let key: Vec<_> = operator.gates.iter().map(bits).collect();
            if let Ok(bounds) = *known.entry(key).or_insert_with(|| spectrum::distance(&operator, context)) {
                family.offer(*member, relation.carry(bounds));
            }
        }
        if family.qubits <= WHOLE_QUBITS && family.aim.wants_links() {
            let found = members.into_iter().zip(on_a_generic_input(family, windows));
            fingerprints.extend(found.filter_map(|(member, fingerprint)| Some((member, fingerprint?))));
        }
    }
    family.link(fingerprints, |_| None);
}

/// The fingerprint of each mutant that moves one seeded product state. Operators that agree on it are worth comparing.
fn on_a_generic_input(
    family: &Family,
    mut windows: Vec<Window>,
) -> impl Iterator<Item = Option<Fingerprint>> + use<> {
    let mut random = fastrand::Rng::with_seed(0);
    let input = (0..family.qubits as Qubit)
        .map(|qubit| GateOp::new(Gate::U, &[qubit], &[1.0 + random.f64(), 6.0 * random.f64()]));
    let gates: Vec<_> = input.chain(family.gates().iter().copied()).collect();
    windows.iter_mut().for_each(|window| window.at += family.qubits);
    let (tolerance, meter) = (family.context.options.tolerance, family.context.meter);
    let found =
        Sweep { gates: &gates, windows: &windows, tolerance, meter, fingerprints: family.members.len() > 1 }
            .run();
    found.into_iter().map(move |moved| moved.ok().filter(|moved| moved.distance > tolerance)?.fingerprint)
}
