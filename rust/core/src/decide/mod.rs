//! Decides what hashing leaves open.
//!
//! A [`Pair`] is two circuits and a question about them, and a [`Family`] is an original with its mutants. A *method*
//! bounds their distance, with rounding and truncation inside the bounds, and a verdict follows only if both bounds lie
//! on one side of the tolerance. There are three kinds, each in a folder:
//!
//! | Folder | A method there |
//! |---|---|
//! | [`reduce`] | makes a smaller or plainer problem, has it decided, and carries the bounds back |
//! | [`engines`] | computes bounds for a pair |
//! | [`family`] | computes bounds for many mutants, with work that they share |
//!
//! The [`table`] lists them all, and the [`schedule`] runs it. A module uses only those declared before it here.

mod bounds;

mod event;

mod finding;

mod window;

mod light_cone;

mod pair;

pub mod reduce;

pub mod engines;

mod family;

mod schedule;

mod table;

mod judge;

mod signature;

#[cfg(test)]
pub mod testing;

pub use bounds::{Bounds, Relation, is_lost_in};
pub use event::Event;
pub use family::{Accounts, Family, Member, Room};
pub use finding::{Binding, Finding};
pub use judge::Judge;
pub use pair::{Done, Pair, are_parallel};
pub use reduce::bindings::{bound, finite_bindings, parameters};
pub use reduce::inputs::{preparation, telling_inputs};
pub use signature::{OVERLAP_SPREAD, Signature, signatures};
pub use table::SCHEDULES;
pub use window::Window;
