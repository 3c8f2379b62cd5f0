//! The last resort: each hash group as a pair with the original.

use rayon::prelude::*;

use super::verdicts::Family;
use crate::budget::{Attempt, Obstacle};
use crate::decide::bounds::Bounds;
use crate::decide::pair::Done;
use crate::decide::reduce::Aim;

/// It waits for the third round, by which time the methods that share their work have mostly had their turn.
pub fn cost(family: &Family) -> Option<f64> {
    (family.aim == Aim::Everything).then_some(6e7)
}

pub fn run(family: &mut Family) {
    let mut finished = Vec::new();
    family.by_groups(family.undecided().collect(), |family, members| {
        let found: Vec<_> = members.par_iter().with_max_len(1).map(|member| alone(family, *member)).collect();
        finished.extend(
            members.iter().zip(&found).filter(|(_, (_, ran_out))| !ran_out).map(|(member, _)| *member),
        );
        found.into_iter().map(|(bounds, _)| bounds).collect()
    });
    finished.into_iter().for_each(|member| family.progress[member].is_closed = true);
}

/// A member's distance or why there is none, and whether more work might help.
fn alone(family: &Family, member: usize) -> (Attempt<Bounds>, bool) {
    let done =
        Done { swept: family.progress[member].is_swept, dropped_idle_wires: false, ..family.subject.done };
    let mut bounds = Err(Obstacle::Changed);
    let decided = family.accounts.spend(&[member], |meter| {
        let found = family.decide_pair(family.original, family.mutant(member)?, done, meter);
        bounds = found.cause().map_or(Ok(found.bounds), Err);
        found.decided()
    });
    (bounds, decided.is_err_and(|obstacle| obstacle == Obstacle::Work))
}
