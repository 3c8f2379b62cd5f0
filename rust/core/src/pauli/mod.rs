//! Bit-packed Pauli operators, the linear algebra over them, and circuits folded into rotations about them.
//!
//! A block is a word for 32 qubits: their X bits in the low half, their Z bits in the high half. Circuits of
//! up to 32 qubits use one [`Narrow`] block. Wider ones use [`Wide`], which lists its blocks,
//! so that a local operator costs the same at any width. The two order and encode alike.

mod blockers;
mod compress;
mod cyclic;
mod echelon;
mod error_budget;
mod fold;
mod frame;
mod highest;
pub mod layers;
mod narrow;
mod parity;
mod runs;
mod wide;

use std::fmt::{Debug, Write};
use std::hash::Hash;

pub use blockers::Blockers;
pub use compress::compressed;
pub use cyclic::Cycle;
pub use echelon::Echelon;
pub use error_budget::ErrorBudget;
pub use fold::{Fold, Folded, Item, Node, Rotation, Step};
pub use frame::Frame;
pub use narrow::Narrow;
pub use parity::{Parities, flip_span};
pub use wide::Wide;

/// The X bits of a block.
pub const X_BITS: u64 = 0xffff_ffff;

/// A set of small numbers, one to a column.
pub type BitSet = Wide;

/// The column that holds a qubit's X bit.
#[inline]
pub fn x_column(qubit: usize) -> usize {
    qubit / 32 * 64 + qubit % 32
}

/// The column that holds a qubit's Z bit.
#[inline]
pub fn z_column(qubit: usize) -> usize {
    x_column(qubit) + 32
}

/// The other column of the same qubit.
#[inline]
pub fn partner(column: usize) -> usize {
    column ^ 32
}

/// The qubit that a column belongs to.
#[inline]
pub fn qubit_of(column: usize) -> usize {
    column / 64 * 32 + column % 32
}

/// How many columns a table needs for this many qubits.
pub fn column_count(qubits: usize) -> usize {
    qubits.div_ceil(32) * 64
}

/// The positions of the ones in a word, lowest first.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// A product of X, Y and Z on some qubits, with no phase. The default is the identity.
pub trait Pauli: Clone + Debug + Default + Eq + Hash + Ord + Send + Sync + 'static {
    /// The blocks that are not empty, with their indices, lowest first.
    fn blocks(&self) -> impl Iterator<Item = (usize, u64)>;

    /// One block.
    fn block(&self, index: usize) -> u64;

    /// Flips one column.
    fn toggle(&mut self, column: usize);

    /// Multiplies by `other`, ignoring phase.
    fn xor(&mut self, other: &Self);

    /// Keeps the bits that `mask` gives for each block index.
    fn masked(&self, mask: impl Fn(usize) -> u64) -> Self;

    /// Calls `visit` with both words of each block that neither has empty, and perhaps of others.
    fn for_shared_blocks(&self, other: &Self, visit: impl FnMut(u64, u64));

    /// The operator with one column set.
    #[inline]
    fn single(column: usize) -> Self {
        let mut pauli = Self::default();
        pauli.toggle(column);
        pauli
    }

    /// Whether one column is set.
    #[inline]
    fn has(&self, column: usize) -> bool {
        self.block(column / 64) >> (column % 64) & 1 == 1
    }

    /// The columns that are set, lowest first.
    #[inline]
    fn columns(&self) -> impl Iterator<Item = usize> {
        self.blocks().flat_map(|(index, word)| ones(word).map(move |bit| index * 64 + bit))
    }

    /// Whether it is the identity.
    #[inline]
    fn is_identity(&self) -> bool {
        self.blocks().next().is_none()
    }

    /// The qubits that it flips, as a product of X.
    #[inline]
    fn flips(&self) -> Self {
        self.masked(|_| X_BITS)
    }

    /// Whether it flips no qubit.
    #[inline]
    fn is_diagonal(&self) -> bool {
        self.blocks().all(|(_, word)| word & X_BITS == 0)
    }

    /// Whether the two anticommute.
    #[inline]
    fn anticommutes(&self, other: &Self) -> bool {
        let mut clashes = 0;
        self.for_shared_blocks(other, |a, b| clashes ^= a & b.rotate_left(32));
        clashes.count_ones() & 1 == 1
    }

    /// Whether moving the X part of `other` leftward past this one's Z part gives a minus sign.
    #[inline]
    fn crosses(&self, other: &Self) -> bool {
        let mut clashes = 0;
        self.for_shared_blocks(other, |a, b| clashes ^= a >> 32 & b);
        clashes.count_ones() & 1 == 1
    }

    /// How many qubits have Y, modulo 256.
    #[inline]
    fn y_count(&self) -> u8 {
        self.blocks().map(|(_, word)| (word >> 32 & word).count_ones()).sum::<u32>() as u8
    }

    /// The same letters on the qubits that `names` gives.
    #[inline]
    fn renamed(&self, names: &[usize]) -> Self {
        let mut renamed = Self::default();
        self.columns().for_each(|column| renamed.toggle(x_column(names[qubit_of(column)]) | column & 32));
        renamed
    }

    /// Its letters, as in `X0 Z3`.
    fn spelled(&self) -> String {
        let mut text = String::new();
        for (index, word) in self.blocks() {
            for bit in ones((word | word >> 32) & X_BITS) {
                let letter =
                    ["I", "X", "Z", "Y"][((word >> bit & 1) | (word >> 32 >> bit & 1) << 1) as usize];
                _ = write!(text, "{}{letter}{}", if text.is_empty() { "" } else { " " }, index * 32 + bit);
            }
        }
        if text.is_empty() { "I".to_owned() } else { text }
    }
}

/// The operator iᵏ · Xˣ · Zᶻ, for k = `phase` and the bits of `pauli`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Phased<P> {
    /// The X and Z bits.
    pub pauli: P,
    /// The power of i, from 0 to 3.
    pub phase: u8,
}

impl<P: Pauli> Phased<P> {
    /// The Hermitian operator with these letters and sign.
    #[inline]
    pub fn hermitian(pauli: P, negative: bool) -> Self {
        Self { phase: pauli.y_count().wrapping_add(2 * u8::from(negative)) & 3, pauli }
    }

    /// Whether it is minus the product of its letters. It must be Hermitian.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.phase.wrapping_sub(self.pauli.y_count()) & 2 == 2
    }

    /// Multiplies by `other` on the right.
    #[inline]
    pub fn multiply(&mut self, other: &Self) {
        self.phase = (self.phase + other.phase + 2 * u8::from(self.pauli.crosses(&other.pauli))) & 3;
        self.pauli.xor(&other.pauli);
    }

    /// Multiplies by iᵏ.
    #[inline]
    pub fn rotate_phase(&mut self, k: u8) {
        self.phase = (self.phase + k) & 3;
    }

    /// Its sign and letters, as in `-X0 Z3`.
    pub fn spelled(&self) -> String {
        format!("{}{}", if self.is_negative() { '-' } else { '+' }, self.pauli.spelled())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn letters<P: Pauli>(columns: &[usize]) -> Phased<P> {
        let mut pauli = P::default();
        columns.iter().for_each(|column| pauli.toggle(*column));
        Phased::hermitian(pauli, false)
    }

    fn x_times_y_is_iz<P: Pauli>(qubit: usize) {
        let (x, z) = (x_column(qubit), z_column(qubit));
        let mut product = letters::<P>(&[x]);
        assert!(product.pauli.anticommutes(&P::single(z)) && !product.pauli.anticommutes(&P::single(x)));
        product.multiply(&letters(&[x, z]));
        assert_eq!(product, Phased { pauli: P::single(z), phase: 1 });
        assert_eq!(letters::<P>(&[x, z]).spelled(), format!("+Y{qubit}"));
    }

    #[test]
    fn both_widths_follow_the_pauli_algebra() {
        x_times_y_is_iz::<Narrow>(31);
        x_times_y_is_iz::<Wide>(0);
        x_times_y_is_iz::<Wide>(100);
    }
}
