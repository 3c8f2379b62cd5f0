//! Finds the highest layer in which something anticommutes with a Pauli. Layers count from 1.

use super::blockers::{CREDIT_PER_AXIS, FIRST_CREDIT};
use super::highest::Highest;
use super::{Narrow, Pauli};
use crate::interrupt;

/// Axes, each in a layer.
pub trait Layers<P> {
    fn insert(&mut self, axis: &P, layer: u32);

    /// The highest layer that holds an axis which anticommutes with `axis`, if that is above `floor`, and else `floor`.
    fn blocker(&mut self, axis: &P, floor: u32) -> u32;
}

/// Layers of any size. As in [`Blockers`](super::Blockers), the highest axis of each column is where a search starts.
pub struct Listed<P> {
    /// Each axis, with the index of the previous one of its layer. Index 0 stands for none.
    axes: Vec<(P, u32)>,
    last_of_layer: Vec<u32>,
    /// For each column, the layer and index of the highest axis that has it, as one number.
    highest: Highest,
    credit: usize,
}

impl<P: Pauli> Listed<P> {
    pub fn new(qubits: usize) -> Self {
        Self {
            axes: vec![Default::default()],
            last_of_layer: vec![0],
            highest: Highest::new(qubits),
            credit: FIRST_CREDIT,
        }
    }

    fn blocks_in(&mut self, layer: u32, axis: &P) -> bool {
        let mut index = self.last_of_layer[layer as usize];
        while index != 0 {
            let (other, previous) = &self.axes[index as usize];
            if self.credit == 0 || other.anticommutes(axis) {
                return true;
            }
            self.credit -= 1;
            index = *previous;
        }
        false
    }
}

impl<P: Pauli> Layers<P> for Listed<P> {
    fn insert(&mut self, axis: &P, layer: u32) {
        let index = self.axes.len() as u32;
        self.highest.raise(axis, u64::from(layer) << 32 | u64::from(index));
        self.last_of_layer.resize(self.last_of_layer.len().max(layer as usize + 1), 0);
        self.axes.push((axis.clone(), std::mem::replace(&mut self.last_of_layer[layer as usize], index)));
        self.credit += CREDIT_PER_AXIS;
    }

    fn blocker(&mut self, axis: &P, floor: u32) -> u32 {
        interrupt::poll();
        let key = self.highest.opposite(axis);
        let ceiling = (key >> 32) as u32;
        if ceiling <= floor || self.axes[key as u32 as usize].0.anticommutes(axis) {
            return ceiling.max(floor);
        }
        (floor + 1..=ceiling).rev().find(|layer| self.blocks_in(*layer, axis)).unwrap_or(floor)
    }
}

/// How many axes are compared at once.
const ABREAST: usize = 64;

/// Layers of a few narrow axes, which are compared many at a time and without a branch.
pub struct Packed {
    groups: Vec<Group>,
    count: usize,
}

#[derive(Clone)]
struct Group {
    x: [u32; ABREAST],
    z: [u32; ABREAST],
    layers: [u32; ABREAST],
    /// The highest layer here and in all earlier groups.
    top: u32,
}

const EMPTY: Group = Group { x: [0; ABREAST], z: [0; ABREAST], layers: [0; ABREAST], top: 0 };

/// It adds up the parities of the nibbles, which vectorises better than counting bits does.
#[inline(always)]
fn has_odd_parity(word: u32) -> bool {
    const NIBBLES: u32 = 0x1111_1111;
    let pairs = word ^ word >> 1;
    ((pairs ^ pairs >> 2) & NIBBLES).wrapping_mul(NIBBLES) >> 28 & 1 == 1
}

impl Packed {
    /// There is none for so many axes that [`Listed`] could run out of credit, and so give other layers.
    pub fn new(qubits: usize, axes: usize) -> Option<Self> {
        (qubits <= Narrow::QUBITS && axes <= FIRST_CREDIT.isqrt())
            .then(|| Self { groups: vec![EMPTY; axes.div_ceil(ABREAST)], count: 0 })
    }
}

impl<P: Pauli> Layers<P> for Packed {
    #[inline(always)]
    fn insert(&mut self, axis: &P, layer: u32) {
        let top = self.groups[self.count.saturating_sub(1) / ABREAST].top.max(layer);
        let (group, k, word) = (&mut self.groups[self.count / ABREAST], self.count % ABREAST, axis.block(0));
        (group.x[k], group.z[k], group.layers[k], group.top) = (word as u32, (word >> 32) as u32, layer, top);
        self.count += 1;
    }

    #[inline(always)]
    fn blocker(&mut self, axis: &P, mut floor: u32) -> u32 {
        let (x, z) = (axis.block(0) as u32, (axis.block(0) >> 32) as u32);
        for group in self.groups[..self.count.div_ceil(ABREAST)].iter().rev() {
            if group.top <= floor {
                break;
            }
            let mut highest = 0;
            for k in 0..ABREAST {
                let clashes = (x & group.z[k]) ^ (z & group.x[k]);
                highest = highest.max(if has_odd_parity(clashes) { group.layers[k] } else { 0 });
            }
            floor = floor.max(highest);
        }
        floor
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_find_the_highest_layer_that_anticommutes() {
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (qubits, most_letters) = (random.usize(1..=32), random.usize(1..12));
            let (mut listed, mut packed) = (Listed::new(qubits), Packed::new(qubits, 200).unwrap());
            let mut all = Vec::<(Vec<u8>, u32)>::new();
            for _ in 0..200 {
                let (mut letters, mut axis) = (vec![0; qubits], Narrow::default());
                (0..most_letters).for_each(|_| letters[random.usize(..qubits)] = random.u8(..4));
                for (qubit, half) in (0..qubits).flat_map(|qubit| [(qubit, 0), (qubit, 1)]) {
                    (letters[qubit] >> half & 1 == 1).then(|| axis.toggle(qubit + 32 * half));
                }
                let clashes =
                    |other: &[u8]| letters.iter().zip(other).filter(|(a, b)| *a * *b != 0 && a != b).count();
                let floor = random.u32(..3);
                let blockers = all.iter().filter(|(other, _)| clashes(other) % 2 == 1);
                let right = blockers.map(|(_, layer)| *layer).fold(floor, u32::max);
                assert_eq!([listed.blocker(&axis, floor), packed.blocker(&axis, floor)], [right; 2]);
                listed.insert(&axis, right + 1);
                packed.insert(&axis, right + 1);
                all.push((letters, right + 1));
            }
        }
    }
}
