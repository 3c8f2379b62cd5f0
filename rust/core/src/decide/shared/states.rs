//! The `state` distance of every mutant from one sweep, which also shows the mutants that end in one state.

use crate::decide::bounds::Bounds;
use crate::decide::checkers::spectrum;
use crate::decide::family::Family;
use crate::decide::problem::Relation;
use crate::decide::sweep::{DENSE_QUBITS, Sweep};
use crate::options::{Level, Options};
use crate::sim::Displacement;
use crate::verdict::Proof;

/// Gaussian fingerprints that agree to this share of the tolerance prove their states within [`RADIUS`] of it.
/// States further apart come as close with a probability below (GAP / RADIUS)⁵ = 3.2e-14.
const GAP: f64 = 1.0 / 4000.0;
const RADIUS: f64 = 1.0 / 8.0;

pub fn check(family: &mut Family) {
    let (context, relation) = (family.context, family.window_relation());
    let Options { level, tolerance, .. } = context.options;
    let only_small = level != Level::State || family.qubits > DENSE_QUBITS;
    let (mut fingerprints, mut state_errors) = (Vec::new(), vec![0.0; family.members.len()]);
    let batches = family.batches();
    for batch in &batches {
        let (members, windows) = family.windows(batch, only_small);
        let several = family.aim.wants_links() && (batches.len() > 1 || windows.len() > 1);
        let sweep = Sweep {
            gates: family.gates(),
            windows: &windows,
            tolerance,
            meter: context.meter,
            fingerprints: several,
        };
        let found = sweep.run();
        for (member, moved) in members.iter().zip(&found) {
            state_errors[*member] = moved.map_or(0.0, |moved| moved.state_error);
        }
        for ((&member, window), moved) in members.iter().zip(&windows).zip(found) {
            match moved {
                Ok(Displacement { distance, error, fingerprint, twin, .. }) => {
                    family.window_seen[member] = true;
                    family.offer(member, relation.carry(Bounds::computed(distance, error, Proof::Window)));
                    if distance + error > tolerance {
                        fingerprints.extend(fingerprint.map(|fingerprint| (member, fingerprint)));
                        let twin = twin.map(|(other, gap)| (members[other], gap));
                        let link =
                            |(other, gap)| (other, member, gap + state_errors[member] + state_errors[other]);
                        family.links.extend(twin.map(link));
                    }
                }
                // Every simulator has failed, so all that is left to try is the window on its own.
                Err(obstacle) if relation == Relation::Equal => {
                    family.bounds[member] = Err(obstacle);
                    if let Ok(bounds) = spectrum::distance(&window.operator, context) {
                        family.offer(member, Relation::AtMost.carry(bounds));
                    }
                }
                Err(_) => {}
            }
        }
    }
    family.link(fingerprints, |(a, b, gap)| {
        (gap <= GAP * tolerance).then(|| RADIUS * tolerance + state_errors[a] + state_errors[b])
    });
}
