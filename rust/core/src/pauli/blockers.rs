//! Finds whether a Pauli anticommutes with anything at the end of a word, in time that does not grow with the word.
//!
//! For each column the last axis that has it is remembered. That bounds the search from above, and is nearly always the
//! answer itself.

use super::Pauli;
use super::highest::Highest;
use crate::interrupt;

/// Comparisons that any circuit may make, and those that each axis adds. Once they are spent, a search that
/// runs long ends in "blocked", which may cost a match but never soundness.
pub(super) const FIRST_CREDIT: usize = 1 << 24;
pub(super) const CREDIT_PER_AXIS: usize = 256;

/// Axes by their positions, which count from 1.
#[derive(Clone)]
pub struct Blockers<P> {
    axes: Vec<P>,
    last: Highest,
    credit: usize,
}

impl<P: Pauli> Blockers<P> {
    pub fn new(qubits: usize, capacity: usize) -> Self {
        let mut axes = Vec::with_capacity(capacity + 1);
        axes.push(P::default());
        Self { axes, last: Highest::new(qubits), credit: FIRST_CREDIT }
    }

    /// A copy, with room for so many more axes.
    pub fn with_room(&self, count: usize) -> Self {
        let mut axes = Vec::with_capacity(self.axes.len() + count);
        axes.extend_from_slice(&self.axes);
        Self { axes, last: self.last.clone(), credit: self.credit }
    }

    /// Appends an axis, and gives its position.
    #[inline]
    pub fn push(&mut self, axis: P) -> u32 {
        let position = self.axes.len() as u32;
        self.last.raise(&axis, position.into());
        self.axes.push(axis);
        self.credit += CREDIT_PER_AXIS;
        position
    }

    /// Takes an axis out.
    #[inline]
    pub fn take(&mut self, position: u32) -> P {
        std::mem::take(&mut self.axes[position as usize])
    }

    /// Whether an axis after `position` anticommutes with `axis`.
    #[inline(always)]
    pub fn blocks(&mut self, axis: &P, position: u32) -> bool {
        let (first, last) = (position as usize + 1, self.last.opposite(axis) as usize);
        first <= last && (self.axes[last].anticommutes(axis) || self.search(axis, first, last))
    }

    #[inline(never)]
    fn search(&mut self, axis: &P, first: usize, last: usize) -> bool {
        interrupt::poll();
        let within_credit = self.axes[first..=last].iter().rev().take(self.credit);
        let passed = within_credit.take_while(|other| !other.anticommutes(axis)).count();
        self.credit -= passed;
        first + passed <= last
    }
}
