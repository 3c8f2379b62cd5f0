//! The outcomes of wide mutants that no probe has told apart, as matrix-product states.
//!
//! Mutants are taken in the order of their edits, so that they share the simulation of what comes before, and all are
//! held against one run of the original.

use rayon::prelude::*;

use crate::budget::{Attempt, Obstacle};
use crate::circuit::only_gates;
use crate::decide::bounds::Bounds;
use crate::decide::checkers::chains::{Reference, run};
use crate::decide::checkers::cosets;
use crate::decide::family::Family;
use crate::decide::problem::{Outcomes, are_parallel};
use crate::decide::sweep::tableau_trial;
use crate::mutants::Edited;
use crate::sim::{LazySwaps, Simulator};

pub fn check(family: &mut Family) {
    let readout = &family.original.readout;
    if family.open().any(|member| family.window_seen[member])
        && are_parallel(readout, readout)
        && !suits_the_tableau(family)
    {
        decide(family);
    }
}

pub(super) fn decide(family: &mut Family) {
    let (readout, mut meter) = (&family.original.readout, family.context.meter);
    let Ok(reference) = run(family.qubits, family.gates(), family.context.options.tolerance, &mut meter)
        .and_then(|state| Reference::new(state, readout, &mut meter))
    else {
        return;
    };
    family.by_groups(|family, members| examine_all(family, &reference, members));
}

/// Whether the original is nearly Clifford. The tableau then gives each mutant's distance.
fn suits_the_tableau(family: &Family) -> bool {
    let itself = Outcomes::new([Edited::unchanged(family.original); 2]);
    cosets::check(&itself, family.context.at_most(tableau_trial(2 * family.gates().len()))).is_ok()
}

fn examine_all(family: &Family, reference: &Reference, members: &[usize]) -> Vec<Attempt<Bounds>> {
    let start_of = |member: usize| family.members[member].span.start;
    let mut order: Vec<_> = members.iter().copied().enumerate().collect();
    order.retain(|(_, member)| family.window_seen[*member]);
    order.sort_by_key(|(_, member)| start_of(*member));
    let (mut prefix, mut applied) = (LazySwaps::new(family.qubits, family.context.options.tolerance), 0);
    // The reference went without its last diagonal gates, and had the others in another order. So a prefix may cost
    // more than the whole did, and the members from there on stay open.
    let started = order.into_iter().map_while(|(index, member)| {
        let passed = &family.gates()[std::mem::replace(&mut applied, start_of(member))..applied];
        prefix.apply_all(passed, &mut family.context.meter.clone()).ok()?;
        Some((index, member, prefix.clone()))
    });
    let found: Vec<_> = (started.fuse().par_bridge())
        .filter_map(|(index, member, state)| Some((index, examine(family, reference, member, state)?)))
        .collect();
    let mut bounds = vec![Err(Obstacle::NotTried); members.len()];
    found.into_iter().for_each(|(index, found)| bounds[index] = Ok(found));
    bounds
}

/// Runs a member on from `state`, which is what reaches its first edit.
fn examine(family: &Family, reference: &Reference, member: usize, mut state: LazySwaps) -> Option<Bounds> {
    let (mutant, body) = (family.mutant(member).ok()?, &family.original.body);
    let (tolerance, mut meter) = (family.context.options.tolerance, family.context.meter);
    let rest = only_gates(mutant.edits.apply(body, family.members[member].span.start..body.len()))?;
    state.apply_up_to_phases(&rest, &mut meter).ok()?;
    let found =
        reference.compare(state.settled(&mut meter).ok()?, &family.original.readout, tolerance, meter);
    found.ok()?.bounds.decisive(tolerance).ok()
}
