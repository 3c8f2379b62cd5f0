//! Guesses which wire of a compiled circuit carries each wire of its source.
//!
//! How entangling a block is does not depend on what stands between blocks. So along two wires that correspond, the
//! same figures follow one another, and the blocks that have them lead on to further wires that correspond. The
//! guess proves nothing: whoever uses it still has to decide the pair.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::blocks::Blocks;
use super::core::Core;
use super::peeler::{Effort, End, Peeler};
use super::permutation::{completed, identity};
use super::single::size;
use crate::budget::{Attempt, Meter};
use crate::circuit::Qubit;

/// Blocks less entangling than this may have been dropped, and figures that differ by less are taken to agree.
const FAINT: f64 = 2e-3;
/// The work of following one block.
const STEP_COST: f64 = 50.0;

/// The blocks along each wire that are not faint: how entangling each is, and its other wire.
type Itineraries = Vec<Vec<(f64, Qubit)>>;

fn itineraries(blocks: &Blocks) -> Itineraries {
    let mut along = vec![Vec::new(); blocks.qubits()];
    for block in &blocks.blocks {
        let ([a, b], entanglement) = (block.wires, Core::of(&block.matrix).entanglement(0, 0));
        if entanglement > FAINT {
            along[usize::from(a)].push((entanglement, b));
            along[usize::from(b)].push((entanglement, a));
        }
    }
    along
}

/// Wires that are taken to correspond, from the first circuit to the second and back.
#[derive(Clone)]
struct Matching([Vec<Option<Qubit>>; 2]);

impl Matching {
    fn join(&mut self, wire: Qubit, mate: Qubit) {
        (self.0[0][usize::from(wire)], self.0[1][usize::from(mate)]) = (Some(mate), Some(wire));
    }

    /// Follows these wires and their mates block by block, all at one pace, for as long as they agree. Joins the wires
    /// that they lead to, and gives the number of blocks that agreed.
    fn spread(&mut self, from: impl Iterator<Item = Qubit>, along: &[Itineraries; 2]) -> usize {
        let (mut walks, mut agreed) = (from.map(|wire| (usize::from(wire), 0)).collect::<VecDeque<_>>(), 0);
        while let Some((wire, step)) = walks.pop_front() {
            let mate = usize::from(self.0[0][wire].expect("only joined wires are followed"));
            let (Some(&(one, next)), Some(&(other, next_mate))) =
                (along[0][wire].get(step), along[1][mate].get(step))
            else {
                continue;
            };
            match (self.0[0][usize::from(next)], self.0[1][usize::from(next_mate)]) {
                _ if (one - other).abs() > FAINT => continue,
                (None, None) => {
                    self.join(next, next_mate);
                    walks.push_back((next.into(), 0));
                }
                (known, _) if known == Some(next_mate) => {}
                _ => continue,
            }
            agreed += 1;
            walks.push_back((wire, step + 1));
        }
        agreed
    }

    fn free_mates(&self) -> impl Iterator<Item = Qubit> {
        identity(self.0[1].len()).into_iter().filter(|mate| self.0[1][usize::from(*mate)].is_none())
    }

    fn completed(&self) -> Vec<Qubit> {
        completed(&self.0[0], &identity(self.0[0].len()))
    }
}

/// For each wire of the first circuit, a wire of the second. Some are `known` already.
pub fn matching_wires(
    sides: [&Blocks; 2],
    known: &[Option<Qubit>],
    tolerance: f64,
    meter: &Meter,
) -> Attempt<Vec<Qubit>> {
    let (along, mut wires) = (sides.map(itineraries), identity(known.len()));
    let mut matching = Matching([vec![None; known.len()], vec![None; known.len()]]);
    let known = || (0..).zip(known).filter_map(|(wire, mate)| Some((wire, (*mate)?)));
    known().for_each(|(wire, mate)| matching.join(wire, mate));
    matching.spread(known().map(|(wire, _)| wire), &along);
    // Idle wires come last, when the others have taken theirs.
    let has_blocks = |side: usize, wire: Qubit| sides[side].outermost[0][usize::from(wire)].is_some();
    let tail = |side: usize, wire: Qubit| sides[side].tails[usize::from(wire)];
    wires.sort_by_key(|wire| (Reverse(along[0][usize::from(*wire)].len()), size(&tail(0, *wire)) < FAINT));
    for wire in wires {
        if matching.0[0][usize::from(wire)].is_some() {
            continue;
        }
        meter.spend(STEP_COST * along[0].len() as f64)?;
        if has_blocks(0, wire) {
            matching = best_extension(&matching, wire, sides, &along, tolerance, meter)?;
        } else {
            let gap = |mate: Qubit| (size(&(tail(0, wire).adjoint() * tail(1, mate))) / tolerance) as u64;
            let mate =
                matching.free_mates().min_by_key(|mate| (has_blocks(1, *mate), gap(*mate), *mate != wire));
            matching.join(wire, mate.expect("the widths are equal"));
        }
    }
    Ok(matching.completed())
}

/// Joins `wire` to the mate from which the agreement spreads furthest. Where a symmetry leaves several, peeling tells
/// them apart by their gates on one wire.
fn best_extension(
    matching: &Matching,
    wire: Qubit,
    sides: [&Blocks; 2],
    along: &[Itineraries; 2],
    tolerance: f64,
    meter: &Meter,
) -> Attempt<Matching> {
    let (mut best, mut most) = (Vec::new(), 0);
    for mate in matching.free_mates() {
        let mut extended = matching.clone();
        extended.join(wire, mate);
        let agreed = extended.spread([wire].into_iter(), along);
        meter.spend(STEP_COST * (agreed + along[0].len() / 8) as f64)?;
        if agreed > most {
            (best, most) = (Vec::new(), agreed);
        }
        best.extend((agreed == most).then_some(extended));
    }
    let mut nearest = (usize::MAX, 0);
    for (index, extended) in best.iter().enumerate().filter(|_| best.len() > 1) {
        let mates = extended.completed();
        let mut peeler = Peeler::new(sides, [mates.clone(), mates], tolerance, meter);
        peeler.peel(&[End::Front], Effort::Pairs);
        meter.spend(STEP_COST * along[0].len() as f64)?;
        let is_new = |wire: &Qubit| matching.0[0][usize::from(*wire)] != extended.0[0][usize::from(*wire)];
        let unsettled =
            identity(along[0].len()).into_iter().filter(is_new).map(|wire| peeler.left_on(wire)).sum();
        nearest = nearest.min((unsettled, index));
        if unsettled == 0 {
            break;
        }
    }
    Ok(best.swap_remove(nearest.1))
}
