//! Cancels two compilations of one circuit against each other, from both ends.
//!
//! ```text
//! gates → unroute → blocks → peeler → residue
//! ```
//!
//! Each circuit loses its swaps, and is gathered into *blocks*: longest runs of gates on two wires. Routing and
//! resynthesis change neither the blocks nor their matrices, but for a matrix on each wire where two of them meet.
//! The peeler takes matching blocks off both circuits for as long as all that stands between the parts taken is one
//! such matrix a wire. What it cannot take is the *residue*: nothing for a sound compilation, and otherwise the fault.
//!
//! Every approximation is measured in operator norm, and added to a total that is called the *slack*.

mod between;
mod blocks;
mod core;
mod cut;
mod ends;
mod growth;
mod lower;
mod memo;
mod peeler;
mod permutation;
mod placement;
mod residue;
mod resynthesis;
mod search;
mod single;
mod unroute;

pub use blocks::Blocks;
pub use cut::Cuts;
pub use ends::Dag;
pub use lower::rotation_gates;
pub use peeler::{Effort, End, Peeler, SMALL_ROTATION};
pub use permutation::{all_permutations, completed, identity, inverted, swaps_to};
pub use placement::matching_wires;
pub use residue::Residue;
pub use resynthesis::Resynthesis;
pub use single::{single_of, size};
pub use unroute::Unrouted;

/// An approximation this small is made at once, with no search for an exact way.
pub fn negligible(tolerance: f64) -> f64 {
    (tolerance * 1e-4).clamp(2e-14, 1e-9)
}
