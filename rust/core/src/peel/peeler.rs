//! Takes blocks off both ends of two circuits, in the order that loses least.
//!
//! A block is *exposed* once all between it and an end has been taken. Four kinds of move are tried, each only when
//! the ones before it are stuck:
//!
//! 1. An exposed block of each circuit, on the same wires, where the two match.
//! 2. A search for several blocks that match as a whole.
//! 3. The cheapest inexact move: a pair that nearly matches, or a block alone that is nearly a product. Compilers drop
//!    small rotations, but dropping one that has a partner would cost twice and gain nothing.
//! 4. A search that accepts inexact matches.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::between::{Between, BlockId, Move, Taken};
use super::blocks::{Block, Blocks};
use super::memo::{Inputs, Memo};
use super::negligible;
use super::search::{ENTRY_COST, Reach, search};
use super::single::{Single, size};
use crate::budget::Meter;
use crate::circuit::{Gate, Qubit};
use crate::sim::ROUNDING_PER_GATE;

/// Compilers drop rotations up to about this distance. Peeling goes past them under any tolerance, so that a large
/// fault is found among them.
pub const SMALL_ROTATION: f64 = 1e-3;
/// With more slack than this, and than the tolerance, little could be proved.
const MOST_SLACK: f64 = 0.03;

/// The work that a quick peeling may spend on searches at first, and what each block that it takes and each search that
/// succeeds add to that.
const FIRST_CREDIT: f64 = 1e6;
const CREDIT_PER_BLOCK: f64 = 5e3;
const CREDIT_PER_SUCCESS: f64 = 1e6;
/// The place of a fault is worth more searching than a verdict, which other methods can give too.
const LENIENT_CREDIT_PER_BLOCK: f64 = 1e5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Front,
    Back,
}

/// How hard to search where no two blocks match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Not at all.
    Pairs,
    /// Only for as long as searching pays.
    Quick,
    /// The same, but small rotations are dropped even from a narrow residue. That leaves the place of a fault alone.
    Lenient,
    /// Further, and for as long as the meter allows.
    Thorough,
}

/// An exposed block, from which a move may start.
type Seed = (End, BlockId);

pub struct Peeler<'a> {
    pub(super) sides: [&'a Blocks; 2],
    /// The end from which each block of each circuit was taken.
    pub(super) taken: [Vec<Option<End>>; 2],
    /// At each end, for each circuit and wire, the next block.
    heads: [[Vec<Option<u32>>; 2]; 2],
    pub(super) between: [Between; 2],
    pub(super) slack: f64,
    pub(super) tolerance: f64,
    blocks_left: usize,
    meter: &'a Meter,
}

/// The seeds that each kind of move has yet to try.
struct Agenda {
    fresh: Vec<Seed>,
    /// By the error of their best move, whose bits order as the number does.
    inexact: BinaryHeap<Reverse<(u64, Seed)>>,
    /// Each search, with the seeds that wait for it. One that fails there waits for the next.
    searches: Vec<(Reach, VecDeque<Seed>)>,
    credit: f64,
    effort: Effort,
    spares_narrow_residue: bool,
}

impl<'a> Peeler<'a> {
    /// `joined` has, for the front and for the back, the wire of the second circuit that each wire of the first
    /// corresponds to.
    pub fn new(sides: [&'a Blocks; 2], joined: [Vec<Qubit>; 2], tolerance: f64, meter: &'a Meter) -> Self {
        let ([a, b], [front, back]) = (sides, joined);
        let tails = a
            .tails
            .iter()
            .zip(&back)
            .map(|(tail, mate)| tail.adjoint() * b.tails[usize::from(*mate)])
            .collect();
        Self {
            sides,
            taken: sides.map(|side| vec![None; side.blocks.len()]),
            heads: [0, 1].map(|end| sides.map(|side| side.outermost[end].clone())),
            between: [Between::new(front, vec![Single::identity(); a.qubits()]), Between::new(back, tails)],
            slack: a.slack() + b.slack(),
            tolerance,
            blocks_left: a.blocks.len() + b.blocks.len(),
            meter,
        }
    }

    /// The wire of the second circuit that each wire of the first is now joined to, at one end.
    pub fn joined(&self, end: End) -> &[Qubit] {
        &self.between[end as usize].mates[0]
    }

    /// How many blocks are left on a wire of the first circuit. Anything else that is left there counts as one.
    pub fn left_on(&self, wire: Qubit) -> usize {
        let first = self.next_on(End::Front, 0, wire, &[]);
        let next = |id: &BlockId| {
            let block = self.block(*id);
            Some(BlockId { index: block.neighbours[0][block.place_of(wire)]?, ..*id })
                .filter(|id| self.is_left(*id))
        };
        std::iter::successors(first, next).count()
            + usize::from(size(&self.stray(wire.into())) > self.allowed())
    }

    /// What is left on a wire of the first circuit, if no block is.
    pub(super) fn stray(&self, wire: usize) -> Single {
        self.between[End::Back as usize].singles[wire]
            * self.between[End::Front as usize].singles[wire].adjoint()
    }

    pub fn blocks_left(&self) -> usize {
        self.blocks_left
    }

    /// The largest error of one move.
    pub(super) fn allowed(&self) -> f64 {
        let room = self.tolerance.max(MOST_SLACK) - self.slack;
        self.tolerance.max(SMALL_ROTATION).min(room)
    }

    /// Peels until it is stuck or the budget is spent. Where both `ends` could take a block, the first does.
    pub fn peel(&mut self, ends: &[End], effort: Effort) {
        let (exact, inexact) = (negligible(self.tolerance), self.allowed().min(SMALL_ROTATION / 4.0));
        let reach = |width, steps, allowed| (Reach { width, steps, allowed }, VecDeque::new());
        let (searches, credit) = match effort {
            Effort::Pairs => (Vec::new(), 0.0),
            Effort::Quick | Effort::Lenient => {
                (vec![reach(3, 12, exact), reach(5, 24, exact), reach(4, 16, inexact)], FIRST_CREDIT)
            }
            Effort::Thorough => {
                let wide = [reach(5, 32, inexact), reach(6, 300, exact), reach(6, 300, inexact)];
                ([&[reach(3, 12, exact), reach(5, 32, exact)], &wide[..]].concat(), self.meter.left())
            }
        };
        // A narrow residue has an exact distance, which any approximation would spoil. One end alone leaves no residue.
        let spares_narrow_residue = effort != Effort::Lenient && ends.len() == 2;
        let mut agenda = Agenda {
            fresh: Vec::new(),
            inexact: BinaryHeap::new(),
            searches,
            credit,
            effort,
            spares_narrow_residue,
        };
        // A move can clear the way for a seed that has failed, so all are tried again until none succeeds.
        loop {
            let before = self.blocks_left;
            for &end in ends {
                agenda.fresh = self.exposed(end);
                self.match_pairs(&mut agenda);
            }
            while self.blocks_left > 0 && self.make_a_harder_move(&mut agenda) {
                self.match_pairs(&mut agenda);
            }
            if self.blocks_left == before || self.blocks_left == 0 || self.is_narrow() {
                return;
            }
        }
    }

    fn match_pairs(&mut self, agenda: &mut Agenda) {
        let mut stuck = Vec::new();
        while let Some(seed) = agenda.fresh.pop() {
            match self.narrow_move(seed) {
                Some(trial) if trial.error <= negligible(self.tolerance) => {
                    self.commit(seed.0, trial, agenda)
                }
                Some(trial) => stuck.push((trial.error, seed)),
                None => {}
            }
        }
        stuck.retain(|(_, (_, id))| self.is_left(*id));
        stuck.sort_by_key(|(_, seed)| *seed);
        stuck.dedup_by_key(|(_, seed)| *seed);
        for (error, seed) in stuck {
            agenda.inexact.push(Reverse((error.to_bits(), seed)));
            agenda.searches.iter_mut().take(1).for_each(|(_, seeds)| seeds.push_back(seed));
        }
    }

    fn make_a_harder_move(&mut self, agenda: &mut Agenda) -> bool {
        const EXACT_SEARCHES: usize = 2;
        // What one gate leaves is no wider, and a search could only fail there.
        if agenda.effort == Effort::Quick && agenda.spares_narrow_residue && self.is_within(3) {
            return self.cheapest_move(agenda, self.tolerance * 1e-3);
        }
        if self.cheapest_move(agenda, self.tolerance * 1e-3)
            || (0..EXACT_SEARCHES).any(|kind| self.searched_move(agenda, kind))
        {
            return true;
        }
        !(agenda.spares_narrow_residue && self.is_narrow())
            && (self.cheapest_move(agenda, self.allowed())
                || (EXACT_SEARCHES..agenda.searches.len()).any(|kind| self.searched_move(agenda, kind)))
    }

    fn cheapest_move(&mut self, agenda: &mut Agenda, allowed: f64) -> bool {
        while let Some(&Reverse((bits, seed))) = agenda.inexact.peek() {
            if f64::from_bits(bits) > allowed {
                break;
            }
            agenda.inexact.pop();
            match self.narrow_move(seed) {
                Some(trial) if trial.error.to_bits() <= bits => {
                    self.commit(seed.0, trial, agenda);
                    return true;
                }
                Some(trial) => agenda.inexact.push(Reverse((trial.error.to_bits(), seed))),
                None => {}
            }
        }
        false
    }

    fn searched_move(&mut self, agenda: &mut Agenda, kind: usize) -> bool {
        let Some(&(reach, _)) = agenda.searches.get(kind) else { return false };
        while let Some((end, id)) = agenda.searches[kind].1.pop_front() {
            if !self.is_left(id) {
                continue;
            }
            let before = self.meter.spent();
            let found = search(self, end, id, reach, &self.meter.at_most(agenda.credit));
            agenda.credit -= self.meter.spent() - before;
            if let Ok(Some(trial)) = found
                && trial.error <= self.allowed()
            {
                self.commit(end, trial, agenda);
                agenda.credit += CREDIT_PER_SUCCESS;
                return true;
            }
            if let Some((_, next)) = agenda.searches.get_mut(kind + 1) {
                next.push_back((end, id));
            }
        }
        false
    }

    /// The best move on the two wires of a seed, if it is exposed: with its partner, or alone.
    fn narrow_move(&mut self, (end, id): Seed) -> Option<Taken> {
        if !self.is_left(id) || !self.is_exposed(end, id, &[]) {
            return None;
        }
        self.meter.spend(1e3 + 32.0 * ENTRY_COST).ok()?;
        let other = 1 - id.side;
        let mates =
            self.block(id).wires.map(|wire| self.between[end as usize].mates[id.side][usize::from(wire)]);
        let [first, second] = mates.map(|mate| self.next_on(end, other, mate, &[]));
        let paired = first.filter(|_| first == second).map(|partner| self.taking(end, &[id, partner]));
        Some(match paired {
            Some(paired) if paired.error <= negligible(self.tolerance) => paired,
            Some(paired) => {
                std::cmp::min_by(paired, self.taking(end, &[id]), |a, b| a.error.total_cmp(&b.error))
            }
            None => self.taking(end, &[id]),
        })
    }

    /// The move that takes blocks on the same two wires, at whatever cost.
    fn taking(&self, end: End, ids: &[BlockId]) -> Taken {
        thread_local!(static MOVES: Memo<Taken> = Memo::new());
        let (between, mut inputs) = (&self.between[end as usize], Inputs::default());
        for wire in self.block(ids[0]).wires {
            let slot = between.slot_of(ids[0].side, wire);
            inputs.words(&slot.map(u64::from)).numbers(between.singles[usize::from(slot[0])].as_slice());
        }
        for (id, block) in ids.iter().map(|id| (id, self.block(*id))) {
            inputs
                .words(&[end as u64, id.side as u64, block.wires[0].into()])
                .numbers(block.matrix.as_slice());
        }
        let work = || {
            let mut trial = Move::new();
            ids.iter().for_each(|id| _ = self.absorb(&mut trial, end, *id));
            trial.rejoin([0, 1]);
            trial.release_all();
            trial.taken
        };
        Taken { blocks: ids.into(), ..MOVES.with(|moves| moves.get(&inputs, work)) }
    }

    fn commit(&mut self, end: End, trial: Taken, agenda: &mut Agenda) {
        for &id in &trial.blocks {
            self.taken[id.side][id.index as usize] = Some(end);
            let Block { wires, neighbours, .. } = self.block(id);
            for (wire, next) in wires.iter().zip(neighbours[end as usize]) {
                self.heads[end as usize][id.side][usize::from(*wire)] = next;
            }
        }
        for (slot, single) in trial.freed {
            self.between[end as usize].set(slot, single);
            agenda
                .fresh
                .extend((0..2).filter_map(|side| Some((end, self.next_on(end, side, slot[side], &[])?))));
        }
        self.blocks_left -= trial.blocks.len();
        self.slack += trial.error + 2.0 * ROUNDING_PER_GATE * trial.blocks.len() as f64;
        let earned =
            if agenda.effort == Effort::Lenient { LENIENT_CREDIT_PER_BLOCK } else { CREDIT_PER_BLOCK };
        agenda.credit += earned * trial.blocks.len() as f64;
    }

    /// Whether the blocks that are left lie on so few wires that their product is cheap to have.
    fn is_narrow(&self) -> bool {
        self.is_within(Gate::MOST_QUBITS)
    }

    fn is_within(&self, wires: usize) -> bool {
        let has_blocks = |wire: &usize| {
            let slot = self.between[End::Front as usize].slot_of(0, *wire as Qubit);
            (0..2).any(|side| self.next_on(End::Front, side, slot[side], &[]).is_some())
        };
        (0..self.sides[0].qubits()).filter(has_blocks).nth(wires).is_none()
    }

    fn exposed(&self, end: End) -> Vec<Seed> {
        let wires = (0..self.sides[0].qubits()).flat_map(|wire| [(0, wire as Qubit), (1, wire as Qubit)]);
        wires.filter_map(|(side, wire)| Some((end, self.next_on(end, side, wire, &[])?))).collect()
    }

    fn is_left(&self, id: BlockId) -> bool {
        self.taken[id.side][id.index as usize].is_none()
    }

    pub(super) fn block(&self, id: BlockId) -> &'a Block {
        &self.sides[id.side].blocks[id.index as usize]
    }

    /// The next block on a wire, once those `on_trial` are taken too.
    pub(super) fn next_on(
        &self,
        end: End,
        side: usize,
        wire: Qubit,
        on_trial: &[BlockId],
    ) -> Option<BlockId> {
        let mut id = BlockId { side, index: self.heads[end as usize][side][usize::from(wire)]? };
        while on_trial.contains(&id) {
            let block = self.block(id);
            id.index = block.neighbours[end as usize][block.place_of(wire)]?;
        }
        self.is_left(id).then_some(id)
    }

    pub(super) fn is_exposed(&self, end: End, id: BlockId, on_trial: &[BlockId]) -> bool {
        self.block(id).wires.iter().all(|wire| self.next_on(end, id.side, *wire, on_trial) == Some(id))
    }

    /// The block itself if it is exposed, and otherwise an exposed one that it has to wait for.
    pub(super) fn first_obstacle(&self, end: End, mut id: BlockId, on_trial: &[BlockId]) -> BlockId {
        let in_the_way = |id: BlockId| {
            let mut heads = self
                .block(id)
                .wires
                .into_iter()
                .filter_map(|wire| self.next_on(end, id.side, wire, on_trial));
            heads.find(|head| *head != id)
        };
        while let Some(earlier) = in_the_way(id) {
            id = earlier;
        }
        id
    }

    /// Multiplies an exposed block into a trial's core, and gives the two slots that it touched.
    pub(super) fn absorb(&self, trial: &mut Move, end: End, id: BlockId) -> [usize; 2] {
        let block = self.block(id);
        // The first circuit acts on the rows of P·Q† or P†·Q, and the second on the columns.
        let matrix = match (end, id.side) {
            (End::Front, 0) => block.matrix,
            (End::Front, _) => block.matrix.conjugate(),
            (End::Back, 0) => block.matrix.adjoint(),
            (End::Back, _) => block.matrix.transpose(),
        };
        trial.absorb(&self.between[end as usize], id, block.wires, &matrix)
    }
}
