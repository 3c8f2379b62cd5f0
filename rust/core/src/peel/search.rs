//! Looks for blocks that can be taken off together, although no two of them match.
//!
//! A compiler commutes gates and rewrites small groups of them. Starting from one block, the search multiplies further
//! ones into a dense core, always going on from the least entangled core so far, until one comes apart.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::between::{BlockId, Move, Taken};
use super::peeler::{End, Peeler};
use crate::budget::{Attempt, Meter};
use crate::random::mix;

/// The work of taking a block into a core, for each of the core's entries.
pub const ENTRY_COST: f64 = 20.0;

/// How far a search goes.
#[derive(Clone, Copy)]
pub struct Reach {
    /// The most wires of the core.
    pub width: usize,
    /// How many cores it goes on from.
    pub steps: usize,
    /// The largest error with which a wire may leave the core.
    pub allowed: f64,
}

/// Blocks that can be taken off with `seed`.
pub fn search(
    peeler: &Peeler,
    end: End,
    seed: BlockId,
    reach: Reach,
    meter: &Meter,
) -> Attempt<Option<Taken>> {
    let (mut trials, mut seen) = (Vec::new(), HashSet::default());
    let mut best = BinaryHeap::new();
    let (mut trial, mut next) = (Move::new(), vec![seed]);
    for _ in 0..=reach.steps {
        let set = trial.taken.blocks.iter().fold(0, |set, id| set ^ name(*id));
        for id in next.into_iter().filter(|id| seen.insert(set ^ name(*id))) {
            let mut further = trial.clone();
            let slots = peeler.absorb(&mut further, end, id);
            meter.spend(1e3 + ENTRY_COST * further.core.entries() as f64)?;
            further.rejoin(slots);
            further.release(slots, reach.allowed);
            if further.core.slots.is_empty() {
                return Ok(Some(further.taken));
            }
            // Scores are rounded, so that among equals the newest wins on every machine.
            best.push((Reverse((further.score() * 1e6) as u64), trials.len()));
            trials.push(Some(further));
        }
        let Some((_, index)) = best.pop() else { break };
        trial = trials[index].take().expect("each is taken once");
        next = candidates(peeler, end, &trial, reach.width);
    }
    Ok(None)
}

/// A number for a block, such that the exclusive-or of several stands for their set.
fn name(id: BlockId) -> u64 {
    mix(2 + 2 * u64::from(id.index) + id.side as u64)
}

/// The blocks that could be taken next, that touch the core, and that keep it within `width`.
///
/// Where the next block on a wire of the core has to wait for another one, that one is a candidate too.
fn candidates(peeler: &Peeler, end: End, trial: &Move, width: usize) -> Vec<BlockId> {
    let mut found = Vec::new();
    for (slot, side) in trial.core.slots.iter().flat_map(|slot| [(slot, 0), (slot, 1)]) {
        let Some(next) = peeler.next_on(end, side, slot[side], &trial.taken.blocks) else { continue };
        let id = peeler.first_obstacle(end, next, &trial.taken.blocks);
        let outside = |wire: &&_| trial.core.slot_of(side, **wire).is_none();
        if trial.core.slots.len() + peeler.block(id).wires.iter().filter(outside).count() <= width {
            found.push(id);
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
