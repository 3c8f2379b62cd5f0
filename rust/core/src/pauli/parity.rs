//! Sorts measured bits into fair coins and parities.
//!
//! Say the state only ever flips qubits within a span of X patterns. A product of observables whose own pattern
//! lies outside that span has expectation zero. So a bit whose pattern is independent of the span and of the
//! earlier bits' is a fair coin, and all that is left of the distribution is that of each other bit's parity with
//! some of the coins.

use super::{BitSet, Echelon, Frame, Pauli, Phased};
use crate::circuit::{Bit, Readout};

/// The observable that gives the sum, modulo 2, of one bit and some coins.
#[derive(Clone, Debug)]
pub struct Parity<P> {
    /// The bit.
    pub bit: Bit,
    /// The coins, which are all lower bits.
    pub coins: BitSet,
    /// The observable, on the input side: +1 where the sum is even.
    pub observable: Phased<P>,
}

/// The measured bits, each either a coin or a parity, in rising order.
#[derive(Clone, Debug, Default)]
pub struct Parities<P> {
    /// Bits that are fair and independent of one another and of the parities.
    pub coins: Vec<Bit>,
    /// The other bits.
    pub parities: Vec<Parity<P>>,
}

/// The span of the X patterns of `axes`.
pub fn flip_span<'a, P: Pauli>(qubits: usize, axes: impl Iterator<Item = &'a P>) -> Echelon<P> {
    let mut span = Echelon::default();
    for axis in axes {
        if span.rows().len() == qubits {
            break;
        }
        span.insert(axis.flips());
    }
    span
}

impl<P: Pauli> Parities<P> {
    /// Sorts the bits of `readout`, which follows `frame`, for a state whose flips lie in `span`.
    pub fn new(frame: &Frame<P>, readout: &Readout, span: &Echelon<P>) -> Self {
        let mut sorted = Self { coins: Vec::new(), parities: Vec::with_capacity(readout.len()) };
        let mut coins = Echelon::<(P, (BitSet, Phased<P>))>::default();
        for &(bit, qubit) in readout {
            let observable = frame.z(qubit).clone();
            let mut outside = P::default();
            if span.rows().len() < frame.rows.len() {
                outside = observable.pauli.flips();
                span.reduce(&mut outside);
            }
            if outside.is_identity() {
                sorted.parities.push(Parity { bit, coins: BitSet::default(), observable });
                continue;
            }
            match coins.insert((outside, (BitSet::single(bit as usize), observable))) {
                None => sorted.coins.push(bit),
                Some((_, (mut coins, observable))) => {
                    coins.toggle(bit as usize);
                    sorted.parities.push(Parity { bit, coins, observable });
                }
            }
        }
        sorted
    }
}
