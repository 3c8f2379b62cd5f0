//! The last resort: each hash group as a pair with the original.

use rayon::prelude::*;

use super::states;
use super::verdicts::Family;
use crate::budget::Attempt;
use crate::decide::bounds::Bounds;
use crate::decide::pair::Done;
use crate::decide::reduce::Aim;

/// It waits for the third round, by which time the methods that share their work have had their turn, and for a wide
/// state vector that the budget could pay for.
pub fn cost(family: &Family) -> Option<f64> {
    let affordable = |cost: &f64| family.undecided().any(|member| *cost <= family.accounts.left(member));
    (family.aim == Aim::Everything)
        .then(|| states::wide_cost(family).filter(affordable).unwrap_or(0.0).max(6e7))
}

/// A pair has rounds of its own, so each gets all the work that its member has left.
pub fn run(family: &mut Family) {
    family.accounts.allowance = f64::INFINITY;
    family.by_groups(family.undecided().collect(), |family, members| {
        members.par_iter().with_max_len(1).map(|member| alone(family, *member)).collect()
    });
    family.progress.iter_mut().for_each(|progress| progress.is_closed = true);
}

fn alone(family: &Family, member: usize) -> Attempt<Bounds> {
    // A residue is put in among the original's gates. A member that replaces some of them has resisted peeling so far.
    let peeled = family.subject.done.peeled && family.members[member].span.is_empty();
    let done = Done {
        swept: family.progress[member].is_swept,
        peeled,
        dropped_idle_wires: false,
        ..family.subject.done
    };
    family.accounts.spend(&[member], |meter| {
        let found = family.decide_pair(family.original, family.mutant(member)?, done, meter);
        found.cause().map_or(Ok(found.bounds), Err)
    })
}
