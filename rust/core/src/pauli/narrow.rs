//! Paulis on up to 32 qubits, in one word.

use super::{Pauli, ones};

/// A Pauli on up to 32 qubits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Narrow(u64);

impl Narrow {
    /// The most qubits that it holds.
    pub const QUBITS: usize = 32;
}

impl Pauli for Narrow {
    #[inline]
    fn blocks(&self) -> impl Iterator<Item = (usize, u64)> {
        (self.0 != 0).then_some((0, self.0)).into_iter()
    }

    #[inline]
    fn block(&self, index: usize) -> u64 {
        if index == 0 { self.0 } else { 0 }
    }

    #[inline]
    fn toggle(&mut self, column: usize) {
        self.0 ^= 1 << column;
    }

    #[inline]
    fn xor(&mut self, other: &Self) {
        self.0 ^= other.0;
    }

    #[inline]
    fn masked(&self, mask: impl Fn(usize) -> u64) -> Self {
        Self(self.0 & mask(0))
    }

    #[inline]
    fn for_shared_blocks(&self, other: &Self, mut visit: impl FnMut(u64, u64)) {
        visit(self.0, other.0);
    }

    #[inline]
    fn columns(&self) -> impl Iterator<Item = usize> {
        ones(self.0)
    }
}
