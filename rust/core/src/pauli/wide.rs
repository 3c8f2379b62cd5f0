//! Paulis on any number of qubits, as a sorted list of the blocks that are not empty.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Pauli;

/// A Pauli on any number of qubits. It needs no allocation while it lies within two blocks.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wide(SmallVec<[(u32, u64); 2]>);

impl Clone for Wide {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Wide {
    #[inline]
    fn xor_block(&mut self, index: u32, word: u64) {
        match self.0.binary_search_by_key(&index, |block| block.0) {
            Ok(at) if self.0[at].1 == word => _ = self.0.remove(at),
            Ok(at) => self.0[at].1 ^= word,
            Err(at) => self.0.insert(at, (index, word)),
        }
    }
}

impl Pauli for Wide {
    #[inline]
    fn blocks(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().map(|&(index, word)| (index as usize, word))
    }

    #[inline]
    fn block(&self, index: usize) -> u64 {
        self.0.binary_search_by_key(&(index as u32), |block| block.0).map_or(0, |at| self.0[at].1)
    }

    #[inline]
    fn toggle(&mut self, column: usize) {
        self.xor_block((column / 64) as u32, 1 << (column % 64));
    }

    fn xor(&mut self, other: &Self) {
        if let [(index, word)] = other.0[..] {
            return self.xor_block(index, word);
        }
        if self.0.iter().map(|block| block.0).eq(other.0.iter().map(|block| block.0)) {
            self.0.iter_mut().zip(&other.0).for_each(|(block, other)| block.1 ^= other.1);
            return self.0.retain(|block| block.1 != 0);
        }
        let (mut left, mut right) = (&self.0[..], &other.0[..]);
        let mut merged = SmallVec::with_capacity(left.len().max(right.len()));
        while let ([a, after_a @ ..], [b, after_b @ ..]) = (left, right) {
            let block;
            (block, left, right) = match a.0.cmp(&b.0) {
                Ordering::Less => (*a, after_a, right),
                Ordering::Greater => (*b, left, after_b),
                Ordering::Equal => ((a.0, a.1 ^ b.1), after_a, after_b),
            };
            if block.1 != 0 {
                merged.push(block);
            }
        }
        merged.extend_from_slice(left);
        merged.extend_from_slice(right);
        self.0 = merged;
    }

    fn masked(&self, mask: impl Fn(usize) -> u64) -> Self {
        let blocks = self.0.iter().map(|&(index, word)| (index, word & mask(index as usize)));
        Self(blocks.filter(|block| block.1 != 0).collect())
    }

    #[inline]
    fn for_shared_blocks(&self, other: &Self, mut visit: impl FnMut(u64, u64)) {
        let (mut left, mut right) = (&self.0[..], &other.0[..]);
        while let ([a, after_a @ ..], [b, after_b @ ..]) = (left, right) {
            (left, right) = match a.0.cmp(&b.0) {
                Ordering::Less => (after_a, right),
                Ordering::Greater => (left, after_b),
                Ordering::Equal => {
                    visit(a.1, b.1);
                    (after_a, after_b)
                }
            };
        }
    }
}
