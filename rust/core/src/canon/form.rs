//! The canonical form: a layered word, and an ending that says what the word acts on or what is done after it.

use crate::circuit::Readout;
use crate::pauli::{BitSet, Item, Parities, Phased};

/// What goes with the word.
#[derive(Clone, Debug)]
pub enum Ending<P> {
    /// `unitary`: a Clifford operator follows the word. These are its rows for the qubits that it changes.
    Clifford(Vec<(usize, [Phased<P>; 2])>, Readout),
    /// `state`: the word acts on the state with these stabilisers, and with |0⟩ on the qubits that they omit.
    Stabilisers(Vec<Phased<P>>, Readout),
    /// `outcome`: the word acts on |0…0⟩ and these bits are read. Other bits keep what they hold.
    Bits(Parities<P>),
    /// Any level, under chosen inputs or observed qubits.
    Observables {
        /// The bits that are read, or the qubits whose state is compared.
        seen: Vec<u32>,
        /// A basis of the observables whose expectation may be other than zero.
        live: Vec<Observable<P>>,
        /// The final measurements, unless they are what is seen.
        readout: Readout,
    },
}

/// A Pauli operator on what is seen.
#[derive(Clone, Debug)]
pub struct Observable<P> {
    /// Its factors. Number k is the k-th bit that is seen, or 2k and 2k + 1 are X and Z of the k-th qubit.
    pub factors: BitSet,
    /// What it is just after the word.
    pub image: Phased<P>,
}

/// A circuit in canonical form.
#[derive(Clone, Debug)]
pub struct Form<P> {
    /// The word, each item with its layer, in canonical order.
    pub items: Vec<(u32, Item<P>)>,
    /// The rest.
    pub ending: Ending<P>,
    /// A bound on its distance from the circuit, before any angle is rounded.
    pub moved: f64,
}
