//! The last resort: each hash group as a pair with the original.

use rayon::prelude::*;

use crate::budget::Attempt;
use crate::decide::bounds::Bounds;
use crate::decide::family::Family;
use crate::decide::problem::{Outcomes, Pair, Problem};
use crate::decide::sweep::DENSE_QUBITS;
use crate::options::Level;

/// The share of the budget for a wide mutant whose state differs while no probe sees its outcomes differ. A
/// program can have hundreds, and few yield to more work.
const LEFTOVER_SHARE: f64 = 1.0 / 16.0;

pub fn check(family: &mut Family) {
    family.by_groups(|family, members| {
        members.par_iter().with_max_len(1).map(|member| alone(family, *member)).collect()
    });
}

fn alone(family: &Family, member: usize) -> Attempt<Bounds> {
    let (context, mutant) = (family.context, family.mutant(member)?);
    let pair = Pair { is_peeled: family.is_recovered, ..Pair::new(family.original, &mutant) };
    let finding = if context.options.level == Level::Outcome && family.window_seen[member] {
        let share = if family.qubits > DENSE_QUBITS { LEFTOVER_SHARE } else { 1.0 };
        context.at_most(context.meter.work * share).decide(&Problem::Outcomes(Outcomes::new(pair.circuits())))
    } else {
        context.decide(&Problem::Pair(pair))
    };
    finding.map(|finding| finding.bounds)
}
