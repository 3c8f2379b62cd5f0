//! The canonical form: a layered word, and an ending that says what the word acts on or what is done after it.

use crate::circuit::Readout;
use crate::pauli::{Item, Parities, Phased};

/// What goes with the word.
#[derive(Clone, Debug)]
pub enum Ending<P> {
    /// `unitary`: a Clifford operator follows the word. These are its rows for the qubits that it changes.
    Clifford(Vec<(usize, [Phased<P>; 2])>, Readout),
    /// `state`: the word acts on the state with these stabilisers, and with |0⟩ on the qubits that they omit.
    Stabilisers(Vec<Phased<P>>, Readout),
    /// `outcome`: the word acts on |0…0⟩ and these bits are read. Other bits keep what they hold.
    Bits(Parities<P>),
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
