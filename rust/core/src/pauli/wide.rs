//! Paulis on any number of qubits, as a sorted list of blocks.
//!
//! A light operator lists only the blocks that are not empty, so it costs the same at any width. A heavy one lists the
//! empty blocks between them too. Its list is then *unbroken*, and a block is found by its index without a merge.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::{Narrow, Pauli, X_BITS, ones};

type Blocks = SmallVec<[(u32, u64); 2]>;

/// An operator is heavy if it has at least this many blocks that are not empty, and one in every so many that it spans.
const HEAVY: usize = 8;

/// A Pauli on any number of qubits. It needs no allocation while it lies within two blocks.
#[derive(Debug, Default)]
pub struct Wide(Blocks);

impl Clone for Wide {
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl PartialEq for Wide {
    fn eq(&self, other: &Self) -> bool {
        self.blocks().eq(other.blocks())
    }
}

impl Eq for Wide {}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Wide {
    fn cmp(&self, other: &Self) -> Ordering {
        self.blocks().cmp(other.blocks())
    }
}

impl Hash for Wide {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.blocks().for_each(|block| block.hash(state));
    }
}

/// The index of the first block, if the list is unbroken.
#[inline]
fn unbroken_from(blocks: &[(u32, u64)]) -> Option<u32> {
    let (first, last) = (blocks.first()?.0, blocks.last()?.0);
    ((last - first) as usize + 1 == blocks.len()).then_some(first)
}

/// The exclusive-or of two lists, without empty blocks.
fn merged(mut left: &[(u32, u64)], mut right: &[(u32, u64)]) -> Blocks {
    let mut merged = Blocks::with_capacity(left.len().max(right.len()));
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
    merged.extend(left.iter().chain(right).copied().filter(|block| block.1 != 0));
    merged
}

impl Wide {
    /// The letters of a narrow Pauli, with that of qubit k on `wires[k]`. The wires are in rising order.
    #[inline]
    pub fn spread(narrow: &Narrow, wires: &[u16]) -> Self {
        let (word, mut blocks) = (narrow.block(0), Blocks::new());
        for qubit in ones((word | word >> 32) & X_BITS) {
            let (index, letter) =
                (u32::from(wires[qubit] / 32), (word >> qubit & (1 << 32 | 1)) << (wires[qubit] % 32));
            match blocks.last_mut() {
                Some(last) if last.0 == index => last.1 |= letter,
                _ => blocks.push((index, letter)),
            }
        }
        Self(blocks)
    }

    #[inline]
    fn xor_block(&mut self, index: u32, word: u64) {
        match self.0.binary_search_by_key(&index, |block| block.0) {
            Ok(at) if self.0[at].1 == word => _ = self.0.remove(at),
            Ok(at) => self.0[at].1 ^= word,
            Err(at) => self.0.insert(at, (index, word)),
        }
    }

    /// Lists the empty blocks if it is heavy, and drops them if it is not.
    fn settle(&mut self) {
        let (Some(&(first, _)), Some(&(last, _))) = (self.0.first(), self.0.last()) else { return };
        let (count, span) = (self.blocks().count(), (last - first) as usize + 1);
        if count < HEAVY || count * HEAVY < span {
            self.0.retain(|block| block.1 != 0);
        } else if self.0.len() < span {
            let mut filled: Blocks = (first..=last).map(|index| (index, 0)).collect();
            self.0.iter().for_each(|block| filled[(block.0 - first) as usize] = *block);
            self.0 = filled;
        }
    }
}

impl Pauli for Wide {
    #[inline]
    fn blocks(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().filter(|block| block.1 != 0).map(|&(index, word)| (index as usize, word))
    }

    #[inline]
    fn block(&self, index: usize) -> u64 {
        match unbroken_from(&self.0) {
            Some(first) => self.0.get(index.wrapping_sub(first as usize)).map_or(0, |block| block.1),
            None => {
                self.0.binary_search_by_key(&(index as u32), |block| block.0).map_or(0, |at| self.0[at].1)
            }
        }
    }

    #[inline]
    fn toggle(&mut self, column: usize) {
        self.xor_block((column / 64) as u32, 1 << (column % 64));
    }

    fn xor(&mut self, other: &Self) {
        let (blocks, others) = (&mut self.0[..], &other.0[..]);
        let (Some(low), Some(high)) = (others.first(), others.last()) else { return };
        match unbroken_from(blocks) {
            Some(first) if first <= low.0 && ((high.0 - first) as usize) < blocks.len() => {
                let mut has_emptied = false;
                for (index, word) in others {
                    let block = &mut blocks[(index - first) as usize];
                    has_emptied |= (block.1 == *word) & (*word != 0);
                    block.1 ^= word;
                }
                if has_emptied {
                    self.settle();
                }
            }
            _ if others.len() == 1 => self.xor_block(low.0, low.1),
            _ => {
                self.0 = merged(blocks, others);
                self.settle();
            }
        }
    }

    fn masked(&self, mask: impl Fn(usize) -> u64) -> Self {
        let blocks = self.0.iter().map(|&(index, word)| (index, word & mask(index as usize)));
        let mut masked = Self(blocks.collect());
        masked.settle();
        masked
    }

    #[inline]
    fn for_shared_blocks(&self, other: &Self, mut visit: impl FnMut(u64, u64)) {
        let (mut left, mut right) = (&self.0[..], &other.0[..]);
        let from = |blocks: &[(u32, u64)], first: u32, index: u32| {
            blocks.get(index.wrapping_sub(first) as usize).copied()
        };
        match (unbroken_from(left), unbroken_from(right)) {
            (Some(a), Some(b)) => {
                let (left, right) =
                    (left.get(b.saturating_sub(a) as usize..), right.get(a.saturating_sub(b) as usize..));
                left.unwrap_or_default()
                    .iter()
                    .zip(right.unwrap_or_default())
                    .for_each(|(a, b)| visit(a.1, b.1));
            }
            (Some(first), None) => {
                right.iter().for_each(|b| from(left, first, b.0).into_iter().for_each(|a| visit(a.1, b.1)))
            }
            (None, Some(first)) => {
                left.iter().for_each(|a| from(right, first, a.0).into_iter().for_each(|b| visit(a.1, b.1)))
            }
            (None, None) => {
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
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::hash::BuildHasher;

    use super::*;
    use crate::pauli::partner;

    #[test]
    fn light_and_heavy_operators_behave_as_sets_of_columns() {
        let mut random = fastrand::Rng::with_seed(0);
        let of = |columns: &BTreeSet<usize>| {
            let mut pauli = Wide::default();
            columns.iter().for_each(|column| pauli.toggle(*column));
            pauli
        };
        let mut pool = vec![(Wide::default(), BTreeSet::new()); 6];
        for _ in 0..5000 {
            let (k, first, reach) = (random.usize(..pool.len()), random.usize(..2000), 1 << random.u8(6..13));
            let fresh: BTreeSet<_> =
                (0..1 << random.u8(..6)).map(|_| first + random.usize(..reach)).collect();
            let (other, others) =
                if random.u8(..4) == 0 { (of(&fresh), fresh) } else { random.choice(&pool).unwrap().clone() };
            let (pauli, columns) = &mut pool[k];
            let clashes = columns.iter().filter(|column| others.contains(&partner(**column))).count();
            assert_eq!(pauli.anticommutes(&other), clashes % 2 == 1);
            assert_eq!(
                (pauli.crosses(&other), (*pauli).cmp(&other)),
                (of(columns).crosses(&of(&others)), of(columns).0.cmp(&of(&others).0))
            );
            pauli.xor(&other);
            *columns = &*columns ^ &others;
            assert!(pauli.columns().eq(columns.iter().copied()) && *pauli == of(columns));
            assert!(others.iter().all(|column| pauli.has(*column) == columns.contains(column)));
            let hasher = foldhash::fast::FixedState::default();
            assert_eq!(hasher.hash_one(&*pauli), hasher.hash_one(of(columns)));
        }
    }
}
