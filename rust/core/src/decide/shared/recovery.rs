//! Gets the small edit back from mutants that were compiled on their own, so that they can share a sweep.
//!
//! Each is peeled against the original. Those whose residue a sweep can take form a family of their own, whose original
//! is the unrouted one, resynthesised for the simulators, and whose members put their residue into it.

use rayon::prelude::*;

use crate::budget::Attempt;
use crate::circuit::{GateOp, Op, Qubit, Split, only_gates};
use crate::decide::checkers::peeling::{
    blocks, on_sites, readout_on_sites, readout_on_wires, resynthesis, simulates_from_zeros,
};
use crate::decide::family::{Family, Member, Room};
use crate::decide::peeled::Compilations;
use crate::decide::schedule::decide_family;
use crate::decide::sweep::DENSE_QUBITS;
use crate::mutants::{Edit, SplitMutant};
use crate::options::{Level, Measurements};
use crate::peel::{Blocks, Effort, End, Resynthesis, identity};
use crate::sim::sites_for;

/// The share of the memory that residues may take. Any further ones are peeled again when they are needed.
const RESIDUES_SHARE: f64 = 1.0 / 4.0;

/// Up to this many small edits for each compiled mutant, peeling them too costs less than sweeping for them apart.
/// At `outcome` there are several sweeps to save.
fn near_per_compiled(level: Level) -> usize {
    if level == Level::Outcome { 16 } else { 1 }
}

/// A mutant as an edit of the unrouted original, and a bound on how far that is from the mutant itself.
struct Recovered {
    mutant: SplitMutant,
    slack: f64,
}

/// The member that one of the new family stands for, and a bound on their distance.
struct Source {
    member: usize,
    slack: f64,
}

/// The original, as mutants are peeled against it.
struct Original {
    blocks: Blocks,
    /// A bound on how far the blocks' circuit is from the original itself.
    slack: f64,
    /// The name that each wire has in the new family.
    sites: Vec<Qubit>,
}

impl Original {
    fn new(family: &Family) -> Attempt<Self> {
        let (qubits, context) = (family.qubits, family.context);
        if !simulates_from_zeros(&context.options) {
            return Ok(Self {
                blocks: blocks(qubits, family.gates(), context)?,
                slack: 0.0,
                sites: identity(qubits),
            });
        }
        let Resynthesis { gates, slack } = resynthesis(qubits, family.gates(), context)?;
        let blocks = blocks(qubits, &gates, context)?;
        let sites =
            sites_for(qubits, &blocks.circuit.gates, &readout_on_wires(&blocks, &family.original.readout));
        Ok(Self { blocks, slack, sites })
    }
}

pub fn check(family: &mut Family) {
    let options = family.context.options;
    let (near, mut chosen): (Vec<_>, Vec<_>) =
        family.open().partition(|member| family.members[*member].is_near());
    // Classes are found within a family, so the mutants that the compiler happened to treat alike stay with the rest.
    if near.len() < near_per_compiled(options.level) * chosen.len() {
        chosen.extend(near);
        chosen.sort_unstable();
    }
    let is_renamed = options.level != Level::Outcome && options.renames_qubits();
    if options.measurements == Measurements::All {
        chosen.retain(|member| family.members[*member].qubits == family.original.qubits);
    }
    if !chosen.is_empty() && !is_renamed {
        decide(family, &chosen);
    }
}

fn decide(family: &mut Family, chosen: &[usize]) {
    let Ok(first) = Original::new(family) else { return };
    let body = on_sites(&first.blocks.circuit.gates, &first.sites).into_iter().map(Op::Gate).collect();
    let readout = readout_on_sites(&readout_on_wires(&first.blocks, &family.original.readout), &first.sites);
    let original = Split { qubits: family.qubits, body, readout, measures_last: false };

    let room = Room::new((family.context.meter.bytes * RESIDUES_SHARE) as usize);
    let enrol = |(group, &member): (usize, &usize)| {
        let Recovered { mutant, slack } = recover(family, &first, member)?;
        let keep = room.takes(&mutant);
        Some((Source { member, slack }, Member::new(&original, mutant, None, keep).in_group(group)))
    };
    let (sources, members): (Vec<_>, Vec<_>) = chosen.par_iter().enumerate().filter_map(enrol).unzip();
    let again = |index: usize| Some(recover(family, &first, sources[index].member)?.mutant);
    let mut smaller =
        Family { is_recovered: true, ..Family::new(family.context, &original, &members, &again) };
    decide_family(&mut smaller);

    let Family { bounds, links, .. } = smaller;
    for (source, bounds) in sources.iter().zip(bounds) {
        if let Ok(bounds) = bounds {
            family.offer(source.member, bounds.with_slack(source.slack));
        }
    }
    for (a, b, bound) in links {
        let (a, b) = (&sources[a], &sources[b]);
        family.links.push((a.member, b.member, bound + a.slack + b.slack));
    }
}

fn recover(family: &Family, original: &Original, member: usize) -> Option<Recovered> {
    let first = &original.blocks;
    let mutant = family.mutant(member).ok()?;
    let circuit = mutant.of(family.original);
    let second = blocks(family.qubits, &only_gates(circuit.body())?, family.context).ok()?;
    let both =
        Compilations { blocks: [first, &second], readouts: [&family.original.readout, circuit.readout] };
    let residue = both.residue(&[End::Front, End::Back], Effort::Quick, family.context)?;
    // A dense vector takes a wide window as easily as a narrow one.
    let is_dense = family.qubits <= DENSE_QUBITS && simulates_from_zeros(&family.context.options);
    if !residue.window.is_small() && !is_dense {
        return None;
    }
    // The order of the original's list may put gates after the edit that it has to wait for. Those are done and undone.
    let at = residue.latest_position(&first.circuit);
    let late = residue.light_cone(&first.circuit).into_iter().filter(|position| *position >= at);
    let late: Vec<_> = late.map(|position| first.circuit.gates[position]).collect();
    let added =
        late.iter().chain(&residue.window.gates).copied().chain(late.iter().rev().map(GateOp::inverse));
    let added = on_sites(&added.collect::<Vec<_>>(), &original.sites);
    let edits = Edit { at, removed: 0, added: added.into_iter().map(Op::Gate).collect() }.into();
    Some(Recovered {
        mutant: SplitMutant { qubits: family.qubits, edits, readout: None },
        slack: residue.slack + original.slack,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::Gate;
    use crate::decide::checkers::harness::*;

    /// Both circuits start with qubits in the wrong places, so that the wires are renamed for the chain.
    #[test]
    fn a_recovered_mutant_is_as_far_from_its_original_as_before() {
        let placement = [[0, 3], [1, 3]].map(|qubits| GateOp::new(Gate::Swap, &qubits, &[]));
        let levels = [Level::Unitary, Level::State, Level::Outcome].into_iter().cycle();
        for (pair, level) in near_misses().zip(levels) {
            let circuits = pair.map(|gates| measured(&[&placement[..], &gates].concat(), 4));
            let context = context(level);
            let [original, mutant] = circuits.each_ref().map(|circuit| circuit.split(&context.options));
            let members = [Member::new(&original, SplitMutant::between(&original, &mutant), None, true)];
            let mut family = Family::new(context, &original, &members, &|_| None);
            decide(&mut family, &[0]);
            let truth = true_distance(&circuits[0], &circuits[1], level);
            assert_eq!(verdict_within(family.bounds[0].ok(), truth), right_verdict(truth));
        }
    }
}
