//! Decides what hashing leaves open.
//!
//! Every procedure here gives bounds on a distance, with its rounding and truncation inside them, and a verdict
//! follows only if both bounds lie on one side of the tolerance. `docs/deciding.md` describes the route.

mod budget;
mod classes;
mod compare;
mod engine;
mod family;
mod finding;
mod miter;
mod outcome;
mod pair;
mod spectrum;
mod sweep;
mod window;

pub(crate) use budget::Meter;
pub use budget::{Budget, Obstacle};
pub(crate) use classes::representatives;
pub use compare::{Comparison, Witness, check_original, compare};
pub(crate) use family::{Family, Mutant};
pub use finding::Finding;
pub use outcome::Event;
pub(crate) use pair::Judge;
pub use window::Edit;
