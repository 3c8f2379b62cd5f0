//! What stands between the parts that have been peeled off two circuits, and a trial of peeling more.
//!
//! If P and Q have been taken off the fronts of the first and the second circuit, then P·Q† stands between them. At
//! the back it is P†·Q. Either way it is a product of one-wire matrices, each from a wire of the second circuit to a
//! wire of the first.

use smallvec::SmallVec;

use super::core::{Core, ENTANGLEMENT_FLOOR, Factored, Slot};
use super::permutation::inverted;
use super::single::{Double, Single};
use crate::circuit::Qubit;

pub struct Between {
    /// For each wire of the first circuit, the wire of the second that it is joined to; and the other way round.
    pub mates: [Vec<Qubit>; 2],
    /// The matrix at each wire of the first circuit.
    pub singles: Vec<Single>,
}

impl Between {
    pub fn new(mates: Vec<Qubit>, singles: Vec<Single>) -> Self {
        let backwards = inverted(&mates);
        Self { mates: [mates, backwards], singles }
    }

    pub fn set(&mut self, [a, b]: Slot, single: Single) {
        (self.mates[0][usize::from(a)], self.mates[1][usize::from(b)]) = (b, a);
        self.singles[usize::from(a)] = single;
    }

    pub fn slot_of(&self, side: usize, wire: Qubit) -> Slot {
        let mate = self.mates[side][usize::from(wire)];
        if side == 0 { [wire, mate] } else { [mate, wire] }
    }
}

/// A block of one of the two circuits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId {
    pub side: usize,
    pub index: u32,
}

/// Blocks that are taken off together.
#[derive(Clone, Default)]
pub struct Taken {
    pub blocks: SmallVec<[BlockId; 4]>,
    /// The slots that they touch, with what then stands on each.
    pub freed: SmallVec<[(Slot, Single); 2]>,
    /// The error of taking what stands there for such a product.
    pub error: f64,
}

/// Some more blocks taken off, on trial. They may be taken for good once all slots have left the core again.
#[derive(Clone)]
pub struct Move {
    pub taken: Taken,
    pub core: Core,
    /// The entanglement of each slot of the core.
    entanglements: SmallVec<[f64; 8]>,
}

impl Move {
    pub fn new() -> Self {
        Self { taken: Taken::default(), core: Core::empty(), entanglements: SmallVec::new() }
    }

    /// How far the core is from coming apart.
    pub fn score(&self) -> f64 {
        self.entanglements.iter().map(|entanglement| 1.0 + entanglement).sum()
    }

    /// The slot of a wire, which joins the core if it is not there yet.
    fn slot_for(&mut self, between: &Between, side: usize, wire: Qubit) -> usize {
        self.core.slot_of(side, wire).unwrap_or_else(|| {
            let (slot, single) = match self.taken.freed.iter().position(|(slot, _)| slot[side] == wire) {
                Some(freed) => self.taken.freed.swap_remove(freed),
                None => {
                    let slot = between.slot_of(side, wire);
                    (slot, between.singles[usize::from(slot[0])])
                }
            };
            self.entanglements.push(0.0);
            self.core.widen(slot, &single)
        })
    }

    /// Multiplies a block into the core, and gives the two slots that it touched.
    pub fn absorb(
        &mut self,
        between: &Between,
        id: BlockId,
        wires: [Qubit; 2],
        matrix: &Double,
    ) -> [usize; 2] {
        let slots = wires.map(|wire| self.slot_for(between, id.side, wire));
        self.core.apply(id.side, slots, matrix);
        self.taken.blocks.push(id);
        slots
    }

    /// Joins the wires of two slots straight or crosswise, whichever leaves them less entangled. So it does not matter
    /// whether a compiler has left a swap in a block.
    pub fn rejoin(&mut self, [k, l]: [usize; 2]) {
        let both = |rows: [usize; 2]| {
            let first = self.core.entanglement(rows[0], k);
            [first, if self.core.slots.len() == 2 { first } else { self.core.entanglement(rows[1], l) }]
        };
        let mut best = both([k, l]);
        if best[0].min(best[1]) > ENTANGLEMENT_FLOOR {
            let crosswise = both([l, k]);
            // A slot that is nearly free counts for more than two that are a little less entangled.
            let merit = |pair: [f64; 2]| pair[0].sqrt() + pair[1].sqrt();
            if merit(crosswise) < merit(best) - 1e-6 {
                self.core.trade_rows([k, l]);
                best = crosswise;
            }
        }
        [self.entanglements[k], self.entanglements[l]] = best;
    }

    /// Takes each of two slots out of the core, if that costs no more than `allowed`.
    pub fn release(&mut self, [k, l]: [usize; 2], allowed: f64) {
        for slot in [k.max(l), k.min(l)] {
            if self.core.slots.len() > 1 && self.entanglements[slot] <= allowed + ENTANGLEMENT_FLOOR {
                let Factored { single, rest, error } = self.core.factored(slot);
                if error <= allowed {
                    self.taken.freed.push((self.core.slots[slot], single));
                    self.entanglements.remove(slot);
                    (self.core, self.taken.error) = (rest, self.taken.error + error);
                }
            }
        }
        if self.core.slots.len() == 1 {
            self.release_all();
        }
    }

    /// Takes the core for a product, at whatever cost.
    pub fn release_all(&mut self) {
        let (singles, error) = std::mem::replace(&mut self.core, Core::empty()).into_product();
        self.taken.freed.extend(singles);
        self.entanglements.clear();
        self.taken.error += error;
    }
}
