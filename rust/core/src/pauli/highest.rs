//! For each column, the highest key among the Paulis that have it.
//!
//! A block with few columns set raises a table, column by column. A *crowded* one is filed whole, in the order of the
//! keys, since a question will meet one of the first few. Either way a block costs a few steps, whatever its weight.

use smallvec::{SmallVec, smallvec};

use super::{Pauli, ones};

/// A block with more columns than this is crowded.
const FEW: usize = 4;
/// At this length, the list of crowded blocks is cut down to those that are highest somewhere, which are 64 at most.
const LONGEST: usize = 128;

#[derive(Clone)]
pub struct Highest(SmallVec<[Block; 1]>);

#[derive(Clone)]
struct Block {
    by_column: [u64; 64],
    /// The highest key in `by_column`.
    top: u64,
    /// Keys with their columns, lowest first.
    crowded: Vec<(u64, u64)>,
    /// The columns of all those.
    covered: u64,
}

impl Block {
    #[inline]
    fn raise(&mut self, word: u64, key: u64) {
        if (0..FEW).fold(word, |word, _| word & word.wrapping_sub(1)) != 0 {
            return self.file(word, key);
        }
        ones(word).for_each(|column| self.by_column[column] = self.by_column[column].max(key));
        self.top = self.top.max(key);
    }

    fn file(&mut self, word: u64, key: u64) {
        if self.crowded.len() == LONGEST {
            let mut above = 0;
            for (_, word) in self.crowded.iter_mut().rev() {
                (*word, above) = (*word & !above, above | *word);
            }
            self.crowded.retain(|(_, word)| *word != 0);
        }
        self.crowded.reserve(LONGEST - self.crowded.len());
        let higher = self.crowded.iter().rev().take_while(|(other, _)| *other > key).count();
        self.crowded.insert(self.crowded.len() - higher, (key, word));
        self.covered |= word;
    }

    /// The highest of `floor` and the keys of the columns in `word`.
    #[inline]
    fn highest(&self, word: u64, mut floor: u64) -> u64 {
        if word & self.covered != 0 {
            let met = self.crowded.iter().rev().find(|(key, other)| *key <= floor || word & other != 0);
            floor = floor.max(met.map_or(0, |(key, _)| *key));
        }
        if self.top <= floor {
            floor
        } else {
            ones(word).map(|column| self.by_column[column]).fold(floor, u64::max)
        }
    }
}

impl Highest {
    pub fn new(qubits: usize) -> Self {
        Self(
            smallvec![Block { by_column: [0; 64], top: 0, crowded: Vec::new(), covered: 0 }; qubits.div_ceil(32)],
        )
    }

    #[inline]
    pub fn raise(&mut self, pauli: &impl Pauli, key: u64) {
        pauli.blocks().for_each(|(index, word)| self.0[index].raise(word, key));
    }

    /// The highest key of a Pauli that has Z where this has X, or X where this has Z; or 0.
    #[inline]
    pub fn opposite(&self, pauli: &impl Pauli) -> u64 {
        pauli.blocks().fold(0, |floor, (index, word)| self.0[index].highest(word.rotate_left(32), floor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pauli::{Wide, partner};

    #[test]
    fn it_agrees_with_a_plain_table() {
        let mut random = fastrand::Rng::with_seed(0);
        let (mut highest, mut table) = (Highest::new(64), [0; 128]);
        for round in 1..4000 {
            let (mut pauli, reach) = (Wide::default(), random.usize(1..=128));
            (0..1 << random.u8(..7)).for_each(|_| pauli.toggle(random.usize(..reach)));
            let expected = pauli.columns().map(|column| table[partner(column)]).max();
            assert_eq!(highest.opposite(&pauli), expected.unwrap_or(0));
            let key = round + random.u64(..300);
            highest.raise(&pauli, key);
            pauli.columns().for_each(|column| table[column] = table[column].max(key));
        }
    }
}
