//! The total variation of each hash group from the original, from a table of all its outcomes.
//!
//! Mutants are taken in the order of their edits, so that they share the simulation of what comes before.

use rayon::prelude::*;

use crate::budget::{Attempt, Obstacle};
use crate::circuit::matrix::Complex;
use crate::decide::bounds::Bounds;
use crate::decide::checkers::table::{probabilities, rounding};
use crate::decide::family::Family;
use crate::decide::problem::are_parallel;
use crate::sim::{Dense, Fingerprint, PROBES, Simulator};
use crate::sum::{RUN, Sum};
use crate::verdict::Proof;

/// The mutants that one thread takes in one go.
const PIECE_MUTANTS: usize = 128;

pub fn check(family: &mut Family) {
    let Ok(original) = Original::new(family) else { return };
    let tolerance = family.context.options.tolerance;
    let mut fingerprints = Vec::new();
    family.by_groups(|family, members| {
        let mut bounds = vec![Err(Obstacle::NotTried); members.len()];
        for (index, found, fingerprint) in original.examine_all(family, members) {
            bounds[index] = found.decisive(tolerance).or(Err(Obstacle::NotTried));
            fingerprints.push((members[index], fingerprint));
        }
        bounds
    });
    family.link(fingerprints, |_| None);
}

/// What mutants are held against.
struct Original {
    start: Dense,
    probabilities: Vec<f64>,
    rounding: f64,
    /// Seeded weights for each outcome. A distribution's fingerprint is their mean.
    weights: Vec<[f64; PROBES]>,
}

impl Original {
    fn new(family: &Family) -> Attempt<Self> {
        let (meter, readout) = (family.context.meter, &family.original.readout);
        if !are_parallel(readout, readout) {
            return Err(Obstacle::NotTried);
        }
        let start = Dense::new(family.qubits, &meter)?;
        let mut last = start.clone();
        last.apply_all(family.gates(), &mut meter.clone())?;
        let probabilities = probabilities(&last, readout);
        let mut random = fastrand::Rng::with_seed(0);
        let weights = probabilities.iter().map(|_| [(); PROBES].map(|()| random.f64())).collect();
        Ok(Self { start, probabilities, rounding: rounding(&last), weights })
    }

    /// What is found for some of `members`, each with its position among them, in that order.
    fn examine_all(&self, family: &Family, members: &[usize]) -> Vec<(usize, Bounds, Fingerprint)> {
        let mut order: Vec<_> = members.iter().copied().enumerate().collect();
        order.sort_by_key(|(_, member)| family.members[*member].at);
        let pieces = order.par_chunks(PIECE_MUTANTS).with_max_len(1).flat_map_iter(|piece| {
            let (mut prefix, mut applied) = (self.start.clone(), 0);
            piece.iter().filter_map(move |&(index, member)| {
                let at = family.members[member].at;
                let gates = &family.gates()[std::mem::replace(&mut applied, at)..at];
                prefix
                    .apply_all(gates, &mut family.context.meter.clone())
                    .expect("the whole original fit the budget");
                self.examine(family, member, prefix.clone())
                    .map(|(bounds, fingerprint)| (index, bounds, fingerprint))
            })
        });
        let mut found: Vec<_> = pieces.collect();
        found.sort_unstable_by_key(|(index, ..)| *index);
        found
    }

    /// Runs a member on from `state`, which is what reaches its first edit.
    fn examine(&self, family: &Family, member: usize, mut state: Dense) -> Option<(Bounds, Fingerprint)> {
        let (mutant, body, mut meter) =
            (family.mutant(member).ok()?, &family.original.body, family.context.meter);
        let readout = mutant.of(family.original).readout;
        are_parallel(&family.original.readout, readout).then_some(())?;
        let mut rest = mutant.edits.apply(body, family.members[member].at..body.len());
        rest.try_for_each(|op| state.apply(op.as_gate()?, &mut meter).ok())?;

        let own = probabilities(&state, readout);
        let (mut variation, mut means) = (Sum::default(), [0.0; PROBES]);
        for ((own, expected), weights) in
            own.chunks(RUN).zip(self.probabilities.chunks(RUN)).zip(self.weights.chunks(RUN))
        {
            let mut run = 0.0;
            for ((p, q), weights) in own.iter().zip(expected).zip(weights) {
                run += (p - q).abs() / 2.0;
                (0..PROBES).for_each(|k| means[k] += p * weights[k]);
            }
            variation += run;
        }
        let bounds = Bounds::computed(variation.total(), rounding(&state) + self.rounding, Proof::Simulation);
        Some((bounds, Fingerprint { space: 0, amplitudes: means.map(Complex::from) }))
    }
}
