//! Completes the classes of a narrow family, whatever its inputs, its measurements and the methods that decided it.
//!
//! One member of each class so far is run on a few inputs. Those whose fingerprints match are compared as a pair, so
//! every link is proved. A match that proves false goes into another round, with other inputs, among those that matched
//! the same member.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::WHOLE_QUBITS;
use super::verdicts::Family;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::decide::engines::branches::experiment::Experiment;
use crate::decide::reduce::Aim;
use crate::decide::reduce::bindings::{CASES, with_values};
use crate::group::{match_fingerprints, representatives};
use crate::question::{InputSet, LETTERS, Label, Question};
use crate::sim::Fingerprint;

/// How many inputs a round has, where there is a choice.
const INPUTS: usize = 4;
/// A family may spend this much for each class on fingerprints, and eight times as much on comparisons.
const WORK_PER_CLASS: f64 = 5e5;
/// One of few classes may spend this much on each of the two, if that is more.
const WORK_PER_FAMILY: f64 = 5e8;

pub fn complete(family: &mut Family) {
    if family.aim != Aim::Everything || family.qubits > WHOLE_QUBITS {
        return;
    }
    let mut pending = unsorted(family);
    let mut credit = WORK_PER_FAMILY.max(8.0 * WORK_PER_CLASS * pending.len() as f64);
    family.accounts.allowance = WORK_PER_CLASS.max(WORK_PER_FAMILY / pending.len() as f64);
    for round in 0.. {
        let question =
            Question { inputs: drawn(family.question, family.qubits, round), ..family.question.clone() };
        let experiment = Experiment::on_all(family.qubits, &question);
        let mark = |&(member, space): &(usize, u64)| {
            let marked =
                family.accounts.spend(&[member], |meter| fingerprint(family, &experiment, member, meter));
            Some((member, Fingerprint { space, ..marked.ok()? }))
        };
        let matches =
            match_fingerprints(pending.par_iter().filter_map(mark).collect(), 4.0 * question.tolerance);
        if matches.is_empty() || credit <= 0.0 {
            break;
        }
        let left = |family: &Family| matches.iter().map(|(_, b, _)| family.accounts.left(*b)).sum::<f64>();
        let before = left(family);
        let apart =
            family.confirm(matches.iter().map(|(a, b, _)| (*a, *b)).collect(), credit / matches.len() as f64);
        credit -= before - left(family);
        pending = apart.into_iter().map(|(leader, member)| (member, leader as u64)).collect();
    }
    family.progress.iter_mut().for_each(|progress| progress.compared_in = Some(0));
}

/// The first member of each class that may have a link missing, with a number for its final measurements.
fn unsorted(family: &Family) -> Vec<(usize, u64)> {
    let (question, mut compared_in) = (family.question, HashMap::default());
    let counts = |member: &usize| !family.is_equivalent(*member) && !family.needs_padding(*member);
    let members: Vec<_> = (0..family.members.len()).filter(counts).collect();
    for &member in &members {
        let space = compared_in.entry(family.members[member].group).or_insert(None);
        *space = space.or(family.progress[member].compared_in);
    }
    // Circuits that must measure alike, and do not, are never close.
    let measurements = |member: usize| match family.members[member].keeps_readout
        || question.sees_outcomes()
        || question.renaming.is_some()
    {
        true => 0,
        false => family.mutant(member).map_or(0, |mutant| FixedState::default().hash_one(&mutant.readout)),
    };
    let mut marked: Vec<_> = members.into_iter().map(|member| (member, measurements(member))).collect();
    let (mut first_space, mut is_mixed) = (HashMap::default(), HashSet::default());
    for (member, measurements) in &marked {
        let space = compared_in[&family.members[*member].group];
        if space.is_none() || *first_space.entry(*measurements).or_insert(space) != space {
            is_mixed.insert(*measurements);
        }
    }
    marked.retain(|(_, measurements)| is_mixed.contains(measurements));
    if marked.len() > 1 {
        let groups: Vec<_> = family.members.iter().map(|member| member.group).collect();
        let (leaders, mut seen) = (
            representatives(&groups, &family.links, question.hash_radius(), question.tolerance),
            HashSet::default(),
        );
        marked.retain(|(member, _)| seen.insert(leaders[groups[*member]]));
    }
    if marked.len() > 1 { marked } else { Vec::new() }
}

/// The inputs of one round. Where any qubit may be renamed, each gives all of them one letter.
fn drawn(question: &Question, qubits: usize, round: u64) -> InputSet {
    let mut random = fastrand::Rng::with_seed(round);
    let draw = |_| -> Label {
        let (list, letters) = match &question.inputs {
            InputSet::Basis(list) => (list, &LETTERS[..2]),
            InputSet::Any(list) => (list, LETTERS),
            InputSet::Listed(labels) => return question.inputs.label(random.usize(..labels.len()), qubits),
        };
        let (mut label, common) = (vec![b'0'; qubits], letters[random.usize(..letters.len())]);
        for qubit in list {
            label[usize::from(*qubit)] =
                if question.ignores_names() { common } else { letters[random.usize(..letters.len())] };
        }
        label
    };
    if question.starts_from_zeros() {
        InputSet::ZEROS
    } else {
        InputSet::Listed((0..INPUTS).map(draw).collect())
    }
}

/// A member's fingerprint, under the first binding that gives each of its angles a value.
fn fingerprint(
    family: &Family,
    experiment: &Experiment,
    member: usize,
    meter: &Meter,
) -> Attempt<Fingerprint> {
    meter.afford(experiment.cost(family.original.body.len()))?;
    let (mutant, inputs) = (family.mutant(member)?, experiment.inputs.count() as usize);
    let (circuit, _) = (0..CASES)
        .find_map(|case| with_values(mutant.of(family.original), case))
        .ok_or(Obstacle::Parameter)?;
    let output = experiment.run(&Vec::from_iter(circuit.body.iter()), &circuit.readout, 0..inputs, meter)?;
    Ok(experiment.fingerprint(&output, inputs))
}
