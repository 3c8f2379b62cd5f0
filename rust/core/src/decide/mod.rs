//! Decides what hashing leaves open.
//!
//! A *checker* takes a [`problem`] and gives either [`Bounds`] on a distance, with rounding and truncation inside
//! them, or a smaller problem. A verdict follows only if both bounds lie on one side of the tolerance. The
//! [`schedule`] says which checker is tried when. The [`shared`] checkers serve all the mutants of one original at
//! once. `docs/deciding.md` describes the methods.

mod bounds;
mod checkers;
mod compare;
mod deferral;
mod diagnosis;
mod event;
mod experiment;
mod explanation;
mod family;
mod input_witness;
mod layout;
mod open_layout;
mod peeled;
mod place;
mod plan;
mod problem;
mod schedule;
mod shared;
mod sweep;
mod trial;
mod window;
mod witness;
mod worst_input;

pub use bounds::Bounds;
pub(crate) use checkers::product_inputs::preparation;
pub use compare::{Comparison, check_original, compare};
pub use event::Event;
pub use explanation::Explanation;
pub(crate) use family::{Family, Member, Room};
pub use layout::{Layout, Placement};
pub use place::Place;
pub(crate) use schedule::{context, decide_family};
pub use trial::Binding;
pub(crate) use trial::{bound, finite_bindings, parameters, telling_inputs};
pub use witness::Witness;

#[cfg(test)]
pub(crate) use checkers::harness;
