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
    /// The index of its first block, if it has a block at every index from there to the end of `other`, which starts no
    /// earlier. That is usual for heavy operators, and spares a merge.
    #[inline]
    fn spans(&self, other: &Self) -> Option<u32> {
        let (first, last) = (self.0.first()?.0, self.0.last()?.0);
        let is_unbroken = (last - first) as usize + 1 == self.0.len();
        (is_unbroken && first <= other.0.first()?.0 && other.0.last()?.0 <= last).then_some(first)
    }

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
        if let Some(&(found, word)) = self.0.get(index)
            && found as usize == index
        {
            return word;
        }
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
        if let Some(first) = self.spans(other) {
            let (blocks, mut has_emptied) = (&mut self.0[..], false);
            for (index, word) in &other.0 {
                let block = &mut blocks[(index - first) as usize];
                block.1 ^= word;
                has_emptied |= block.1 == 0;
            }
            if has_emptied {
                self.0.retain(|block| block.1 != 0);
            }
            return;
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
        if let Some(first) = self.spans(other) {
            return right.iter().for_each(|(index, word)| visit(left[(index - first) as usize].1, *word));
        }
        if let Some(first) = other.spans(self) {
            return left.iter().for_each(|(index, word)| visit(*word, right[(index - first) as usize].1));
        }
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
