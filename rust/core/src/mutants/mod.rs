//! A mutant is its original and a list of edits.
//!
//! The reader finds the edits, once. Hashing, deciding and describing all work from them, so that neither the
//! memory of a mutant nor the search for its difference grows with the length of its circuit.

mod change;
mod edit;
mod mutant;
mod space;
mod steps;

pub use change::{Change, Operator};
pub use edit::{Edit, Edits};
pub use mutant::Mutant;
pub(crate) use mutant::{Edited, SplitMutant};
pub use space::{Number, SingleEdit, Space};
