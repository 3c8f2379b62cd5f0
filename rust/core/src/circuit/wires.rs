//! The names of qubits and classical bits.

use std::fmt;

use crate::limits;

/// A qubit's position among all declared qubits.
pub type Qubit = u16;
/// A classical bit's position among all declared bits, or from [`FIRST_HIDDEN`] on, a hidden bit.
pub type Bit = u32;

/// Hidden bits hold a program's own variables, and the results of its tests. They are no part of its outcome.
pub const FIRST_HIDDEN: Bit = limits::BITS.most as Bit;

/// The qubits that some operations act on, and some more, in rising order.
pub fn wires_of<'a>(
    ops: impl IntoIterator<Item = &'a [Qubit]>,
    more: impl IntoIterator<Item = Qubit>,
) -> Vec<Qubit> {
    let mut is_used = fixedbitset::FixedBitSet::new();
    ops.into_iter().flatten().copied().chain(more).for_each(|wire| is_used.grow_and_insert(wire.into()));
    is_used.ones().map(|wire| wire as Qubit).collect()
}

/// A bit as text: `c[3]`, or for a hidden one `v[3]`.
pub struct BitName(pub Bit);

impl BitName {
    /// Several bits, as in `{c[0],c[1]}`.
    pub fn list(bits: &[Bit]) -> String {
        format!("{{{}}}", bits.iter().map(|bit| Self(*bit).to_string()).collect::<Vec<_>>().join(","))
    }
}

impl fmt::Display for BitName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.checked_sub(FIRST_HIDDEN) {
            Some(hidden) => write!(f, "v[{hidden}]"),
            None => write!(f, "c[{}]", self.0),
        }
    }
}
