//! The outcomes of wide mutants that no probe has told apart, as matrix-product states.
//!
//! Mutants are taken in the order of their edits, so that they share the simulation of what comes before, and all are
//! held against one run of the original.

use rayon::prelude::*;

use super::WHOLE_QUBITS;
use super::states::instead_of_vectors;
use super::verdicts::Family;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::only_gates;
use crate::decide::bounds::Bounds;
use crate::decide::engines::cosets;
use crate::decide::engines::mps::{COPIES_SHARE, Reference, state_of};
use crate::decide::pair::Context;
use crate::decide::reduce::Aim;
use crate::sim::{LazySwaps, Simulator};

/// It takes what the tables of outcomes have left.
pub fn cost(family: &Family) -> Option<f64> {
    let is_wide = family.aim == Aim::Everything && family.qubits > WHOLE_QUBITS;
    let [original, _] = is_wide.then(|| family.subject.parallel_statics())??;
    (!original.readout.is_empty()).then_some(0.0)
}

pub fn run(family: &mut Family) {
    let open: Vec<_> = family
        .undecided()
        .filter(|member| {
            family.progress[*member].is_swept
                || (family.members[*member].keeps_readout
                    && (family.members[*member].is_near || family.subject.done.peeled))
        })
        .collect();
    // Where the original is nearly Clifford, the tableau gives each mutant's distance.
    let by_tableau = |meter: &Meter| {
        let meter = meter.at_most(2e5 + 1e3 * family.subject.length());
        Ok(cosets::run(family.subject, &Context { meter, schedule: family.schedules.pair }).is_ok())
    };
    if !open.is_empty() && family.accounts.spend(&open, by_tableau) == Ok(false) {
        instead_of_vectors(family, |family| decide(family, open));
    }
}

pub(super) fn decide(family: &mut Family, open: Vec<usize>) {
    let reference = family.accounts.spend(&open, |meter| {
        let meter = &meter.at_most(family.accounts.allowance).beside(meter.bytes * COPIES_SHARE);
        Reference::new(
            state_of(family.qubits, family.gates(), family.question.tolerance, meter)?,
            &family.original.readout,
            meter,
        )
    });
    if let Ok(reference) = reference {
        family.by_groups(open, |family, members| examine_all(family, &reference, members));
    }
}

fn examine_all(family: &Family, reference: &Reference, members: &[usize]) -> Vec<Attempt<Bounds>> {
    let (accounts, start_of) = (&family.accounts, |member: usize| family.members[member].span.start);
    let mut order: Vec<_> = members.iter().copied().enumerate().collect();
    order.sort_by_key(|(_, member)| start_of(*member));
    let (mut prefix, mut applied, mut shared) =
        (LazySwaps::new(family.qubits, family.question.tolerance), 0, 0.0);
    // The reference went without its last diagonal gates, and had the others in another order. So a prefix may cost
    // more than the whole did, and the members from there on stay open.
    let started = order.into_iter().map_while(|(index, member)| {
        let passed = &family.gates()[std::mem::replace(&mut applied, start_of(member))..applied];
        let meter = Meter::of(accounts.allowed(member), accounts.bytes * (1.0 - COPIES_SHARE));
        let advanced = accounts.noted(prefix.apply_all(passed, &meter));
        shared += meter.spent();
        advanced.ok().map(|()| (index, member, prefix.clone()))
    });
    let examined = |(index, member, state)| {
        Some((
            index,
            accounts.spend(&[member], |meter| examine(family, reference, member, state, meter)).ok()?,
        ))
    };
    let found: Vec<_> = started.fuse().par_bridge().filter_map(examined).collect();
    accounts.pay(members, shared);
    let mut bounds = vec![Err(Obstacle::NotTried); members.len()];
    found.into_iter().for_each(|(index, found)| bounds[index] = Ok(found));
    bounds
}

/// Runs a member on from `state`, which is what reaches its first edit.
fn examine(
    family: &Family,
    reference: &Reference,
    member: usize,
    mut state: LazySwaps,
    meter: &Meter,
) -> Attempt<Bounds> {
    let (mutant, body, tolerance) =
        (family.mutant(member)?, &family.original.body, family.question.tolerance);
    let rest = mutant.edits.apply(body, family.members[member].span.start..body.len());
    let meter = &meter.beside(meter.bytes * COPIES_SHARE);
    state.apply_up_to_phases(&only_gates(rest).ok_or(Obstacle::NotTried)?, meter)?;
    reference
        .compare(state.settled(meter)?, &family.original.readout, tolerance, meter)?
        .bounds
        .decisive(tolerance)
}
