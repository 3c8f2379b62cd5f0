//! Gets the small edit back from mutants that were compiled on their own, so that they can share a sweep.
//!
//! Each is peeled against the original. Those that leave a narrow residue form a family of their own, whose original
//! is the unrouted one, and whose members put their residue into it.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::circuit::{GateOp, Op, Split, only_gates};
use crate::decide::checkers::peeling::{blocks, readout_on_wires};
use crate::decide::family::{Family, Member};
use crate::decide::peeled::Compilations;
use crate::decide::schedule::decide_family;
use crate::mutants::{Edit, SplitMutant};
use crate::options::{Level, Measurements};
use crate::peel::{Blocks, Effort, End};

/// A mutant as an edit of the unrouted original, and a bound on how far that is from the mutant itself.
struct Recovered {
    member: usize,
    mutant: SplitMutant,
    slack: f64,
}

pub fn check(family: &mut Family) {
    let options = family.context.options;
    let (near, mut chosen): (Vec<_>, Vec<_>) =
        family.open().partition(|member| family.members[*member].is_near());
    // Classes are found within a family, so a few mutants that the compiler happened to treat alike stay with the rest.
    if near.len() < chosen.len() {
        chosen.extend(near);
        chosen.sort_unstable();
    }
    let is_renamed = options.level != Level::Outcome && options.renames_qubits();
    if options.measurements == Measurements::All {
        chosen.retain(|member| family.members[*member].qubits == family.original.qubits);
    }
    if chosen.is_empty() || is_renamed {
        return;
    }
    let Ok(first) = blocks(family.qubits, family.gates(), family.context) else { return };
    let recovered: Vec<_> = chosen.par_iter().filter_map(|member| recover(family, &first, *member)).collect();

    let body = Cow::Owned(first.circuit.gates.iter().copied().map(Op::Gate).collect());
    let readout = readout_on_wires(&first, &family.original.readout);
    let original = Split { qubits: family.qubits, body, readout, measures_last: false };
    let member = |(group, one): (usize, &Recovered)| {
        Member::new(&original, one.mutant.clone(), None, true).in_group(group)
    };
    let members: Vec<_> = recovered.iter().enumerate().map(member).collect();
    let mut smaller =
        Family { is_recovered: true, ..Family::new(family.context, &original, &members, &|_| None) };
    decide_family(&mut smaller);
    for (one, bounds) in recovered.iter().zip(smaller.bounds) {
        if let Ok(bounds) = bounds {
            family.offer(one.member, bounds.with_slack(one.slack));
        }
    }
    for (a, b, bound) in smaller.links {
        let (a, b) = (&recovered[a], &recovered[b]);
        family.links.push((a.member, b.member, bound + a.slack + b.slack));
    }
}

fn recover(family: &Family, first: &Blocks, member: usize) -> Option<Recovered> {
    let mutant = family.mutant(member).ok()?;
    let circuit = mutant.of(family.original);
    let second = blocks(family.qubits, &only_gates(circuit.body())?, family.context).ok()?;
    let both =
        Compilations { blocks: [first, &second], readouts: [&family.original.readout, circuit.readout] };
    let residue = both.residue(&[End::Front, End::Back], Effort::Quick, family.context)?;
    if !residue.window.is_small() {
        return None;
    }
    // The order of the original's list may put gates after the edit that it has to wait for. Those are done and undone.
    let at = residue.latest_position(&first.circuit);
    let late = residue.light_cone(&first.circuit).into_iter().filter(|position| *position >= at);
    let late: Vec<_> = late.map(|position| first.circuit.gates[position]).collect();
    let added =
        late.iter().chain(&residue.window.gates).copied().chain(late.iter().rev().map(GateOp::inverse));
    let edits = Edit { at, removed: 0, added: added.map(Op::Gate).collect() }.into();
    Some(Recovered {
        member,
        mutant: SplitMutant { qubits: family.qubits, edits, readout: None },
        slack: residue.slack,
    })
}
