//! Finds the last thing that a Pauli anticommutes with, in time that does not grow with the circuit.
//!
//! Axes are filed under ranks: their position in a word, or their layer. For each column the highest axis that
//! has it is remembered. That bounds the search from above, and is nearly always the answer itself.

use super::Pauli;
use super::highest::Highest;
use crate::interrupt;

/// Comparisons that any circuit may make, and those that each axis adds. Once they are spent, a search that
/// runs long ends in "blocked", which may cost a match but never soundness.
const FIRST_CREDIT: usize = 1 << 24;
const CREDIT_PER_AXIS: usize = 256;

/// Axes under ranks, which count from 1.
#[derive(Clone)]
pub struct Blockers<P> {
    /// Each axis, with the index of the previous one of its rank. Index 0 stands for none.
    axes: Vec<(P, u32)>,
    last_of_rank: Vec<u32>,
    /// For each column, the rank and index of the highest axis that has it, as one number.
    highest: Highest,
    credit: usize,
}

impl<P: Pauli> Blockers<P> {
    pub fn new(qubits: usize, capacity: usize) -> Self {
        let (mut axes, mut last_of_rank) =
            (Vec::with_capacity(capacity + 1), Vec::with_capacity(capacity + 1));
        axes.push((P::default(), 0));
        last_of_rank.push(0);
        Self { axes, last_of_rank, highest: Highest::new(qubits), credit: FIRST_CREDIT }
    }

    /// Makes room for so many more axes.
    pub fn reserve(&mut self, count: usize) {
        self.axes.reserve(count);
        self.last_of_rank.reserve(count);
    }

    /// Files an axis, and gives its index.
    #[inline]
    pub fn insert(&mut self, axis: P, rank: u32) -> u32 {
        let index = self.axes.len() as u32;
        let key = u64::from(rank) << 32 | u64::from(index);
        self.highest.raise(&axis, key);
        while self.last_of_rank.len() <= rank as usize {
            self.last_of_rank.push(0);
        }
        self.axes.push((axis, std::mem::replace(&mut self.last_of_rank[rank as usize], index)));
        self.credit += CREDIT_PER_AXIS;
        index
    }

    /// Files an axis above all others, and gives its index, which is also its rank if all were filed so.
    #[inline]
    pub fn push(&mut self, axis: P) -> u32 {
        self.insert(axis, self.last_of_rank.len() as u32)
    }

    /// Takes an axis out.
    #[inline]
    pub fn take(&mut self, index: u32) -> P {
        std::mem::take(&mut self.axes[index as usize].0)
    }

    /// The highest rank above `floor` that holds an axis which anticommutes with `axis`.
    #[inline(always)]
    pub fn blocker(&mut self, axis: &P, floor: u32) -> Option<u32> {
        let key = self.highest.opposite(axis);
        let ceiling = (key >> 32) as u32;
        if ceiling <= floor {
            None
        } else if self.axes[key as u32 as usize].0.anticommutes(axis) {
            Some(ceiling)
        } else {
            self.search(axis, floor, ceiling)
        }
    }

    #[inline(never)]
    fn search(&mut self, axis: &P, floor: u32, ceiling: u32) -> Option<u32> {
        interrupt::poll();
        (floor + 1..ceiling + 1).rev().find(|rank| {
            let mut index = self.last_of_rank[*rank as usize];
            while index != 0 {
                let (other, previous) = &self.axes[index as usize];
                if self.credit == 0 || other.anticommutes(axis) {
                    return true;
                }
                self.credit -= 1;
                index = *previous;
            }
            false
        })
    }
}
