//! Runs each hash group of a narrow family on every input and through every branch, beside one run of the original.

use rayon::prelude::*;

use super::verdicts::Family;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::decide::bounds::Relation;
use crate::decide::engines::branches::experiment::Experiment;
use crate::decide::engines::branches::worst_input;
use crate::decide::reduce::Aim;
use crate::mutants::Edited;

/// With more amplitudes than this over all inputs, a few inputs and the sweeps are quicker.
const MOST_AMPLITUDES: f64 = 1024.0;

pub fn cost(family: &Family) -> Option<f64> {
    let experiment = Experiment::on_all(family.qubits, family.question);
    let suits = !family.has_sweeps() && !family.subject.has_parameters() && family.is_pinned();
    (suits && experiment.amplitudes() <= MOST_AMPLITUDES).then(|| experiment.cost(family.original.body.len()))
}

pub fn run(family: &mut Family) {
    let (experiment, open) = (Experiment::on_all(family.qubits, family.question), family.open());
    let batch = 0..experiment.inputs.count() as usize;
    let run = |circuit: Edited, meter: &Meter| {
        experiment.run(&circuit.body(), circuit.readout, batch.clone(), meter)
    };
    let once =
        |meter: &Meter| run(Edited::unchanged(family.original), &meter.at_most(family.accounts.allowance));
    let Ok(original) = family.accounts.spend(&open, once) else { return };
    let examine = |family: &Family, member: usize, meter: &Meter| -> Attempt<_> {
        let output = run(family.mutant(member)?.of(family.original), &meter.beside(original.bytes))?;
        let found = worst_input::distance(&experiment, [&original, &output], batch.clone(), meter)?;
        let fingerprint = (family.aim != Aim::Differences)
            .then(|| experiment.fingerprint(&output, batch.len().next_power_of_two()));
        Ok((found.bounds.decisive(family.question.tolerance)?, fingerprint))
    };
    let mut fingerprints = Vec::new();
    family.by_groups(open, |family, members| {
        let found: Vec<_> = members
            .par_iter()
            .map(|member| family.accounts.spend(&[*member], |meter| examine(family, *member, meter)))
            .collect();
        fingerprints
            .extend(members.iter().zip(&found).filter_map(|(member, found)| Some((*member, found.ok()?.1?))));
        found.into_iter().map(|found| found.map(|(bounds, _)| bounds).or(Err(Obstacle::NotTried))).collect()
    });
    family.link(fingerprints, Relation::Equal, |_| None);
}
