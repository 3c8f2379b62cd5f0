//! Drops the wires that a whole family leaves [idle](crate::decide::reduce::idle_wires).

use rayon::prelude::*;

use super::reduced::through;
use super::verdicts::Family;
use crate::circuit::{Qubit, wires_of};
use crate::decide::reduce::idle_wires::{Wires, of_mutant, of_original};

/// Mutants that need more wires than this beyond the original's are kept apart, so that they do not slow the others.
const FEW_MORE: usize = 2;

pub fn cost(family: &Family) -> Option<f64> {
    of_original(family.subject).map(|_| 0.0)
}

pub fn run(family: &mut Family) {
    let Some(own) = of_original(family.subject) else { return };
    let members: Vec<_> = family.undecided().filter(|member| !family.needs_padding(*member)).collect();
    let with_others =
        |member: usize| Some((member, of_mutant(family.original, &own, &*family.mutant(member).ok()?)));
    let all: Vec<_> = members.into_par_iter().filter_map(with_others).collect();
    let wires_for = |some: &[(usize, Vec<Qubit>)]| {
        Wires::new(family.subject, &own, wires_of(some.iter().map(|(_, others)| &others[..]), []))
    };
    let parts = if wires_for(&all).kept() <= own.len() + FEW_MORE {
        vec![all]
    } else {
        <[Vec<_>; 2]>::from(all.into_iter().partition(|(_, others)| others.is_empty())).into()
    };
    let parts: Vec<_> = parts.into_iter().map(|part| (wires_for(&part), part)).collect();
    for (wires, part) in parts {
        let width =
            |(member, _): &(usize, _)| Some(wires.width_for(family.original, &*family.mutant(*member).ok()?));
        let widths = part.par_iter().filter(|(_, others)| !others.is_empty()).filter_map(width);
        let qubits = widths.max().unwrap_or(wires.kept().max(1));
        if qubits < family.qubits {
            let (reduction, members) = (
                wires.reduction(family.subject, qubits),
                Vec::from_iter(part.iter().map(|(member, _)| *member)),
            );
            let carried = through(family, &reduction, &members);
            for (member, bounds) in members.into_iter().zip(&carried.bounds) {
                (family.bounds[member], family.progress[member].is_closed) = (*bounds, true);
            }
            carried.link(family, reduction.relation);
        }
    }
}
