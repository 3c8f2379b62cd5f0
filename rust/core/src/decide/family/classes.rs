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
use crate::decide::bounds::Bounds;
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
/// One of few classes may spend this much on each of the two instead, if that is more.
const WORK_PER_FAMILY: [f64; 2] = [3e7, 5e8];

pub fn complete(family: &mut Family) {
    if family.aim != Aim::Everything || family.qubits > WHOLE_QUBITS {
        return;
    }
    let mut pending = unsorted(family);
    let mut credit = WORK_PER_FAMILY[1].max(8.0 * WORK_PER_CLASS * pending.len() as f64);
    family.accounts.allowance = WORK_PER_CLASS.max(WORK_PER_FAMILY[0] / pending.len() as f64);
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
    let is_mixed = |some: &[(usize, u64)]| {
        let space = |(member, _): &(usize, u64)| compared_in[&family.members[*member].group];
        some.len() > 1 && some.iter().any(|one| space(one).is_none() || space(one) != space(&some[0]))
    };
    if !is_mixed(&marked) {
        return Vec::new();
    }
    let groups: Vec<_> = family.members.iter().map(|member| member.group).collect();
    let (leaders, mut seen) = (
        representatives(&groups, &family.links, question.hash_radius(), question.tolerance),
        HashSet::default(),
    );
    marked.retain(|(member, _)| seen.insert(leaders[groups[*member]]));

    // Close circuits are about as far from the original. That tells nothing where only some distances are of vectors.
    let is_one_measure =
        question.sees_outcomes() || marked.iter().all(|(member, _)| family.members[*member].is_static);
    let bounds = |member: usize| {
        family.bounds[member]
            .ok()
            .filter(|_| is_one_measure)
            .unwrap_or(Bounds::NOTHING)
            .up_to(question.ceiling)
    };
    marked.sort_by(|a, b| a.1.cmp(&b.1).then(bounds(a.0).low.total_cmp(&bounds(b.0).low)));
    let mut reach = 0f64;
    let may_be_close = |a: &(usize, u64), b: &(usize, u64)| {
        reach = reach.max(bounds(a.0).high);
        let is_within = a.1 == b.1 && bounds(b.0).low <= reach + question.tolerance;
        reach = if is_within { reach } else { 0.0 };
        is_within
    };
    marked.chunk_by(may_be_close).filter(|some| is_mixed(some)).flatten().copied().collect()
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
