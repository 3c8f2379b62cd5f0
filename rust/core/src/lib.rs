//! Canonical forms, hashes and equivalence decisions for quantum circuits.
//!
//! ```text
//! read → mutants → canon → decide → group → results
//!                            ↑
//!                           sim
//! ```
//!
//! [`dedup`] runs that pipeline, [`compare`] decides one pair and [`explain`]s it, and [`suite`] chooses tests for the classes that it finds.
//! A module uses only those declared before it here, which `tests/layers.rs` checks.
//! Nothing here knows of Python. The one promise that outranks all others is that `equivalent` is never false.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod error;

pub mod interrupt;

pub mod limits;

mod question;

mod verdict;

mod budget;

mod random;

mod simd;

mod sum;

pub mod circuit;

mod pauli;

pub mod mutants;

pub mod read;

pub mod canon;

mod sim;

mod peel;

mod path_sum;

mod group;

mod decide;

pub mod layout;

pub mod explain;

pub mod compare;

pub mod suite;

pub mod results;

pub mod dedup;

mod routed;

pub mod index;

pub use budget::{Budget, Obstacle};
pub use decide::{Binding, Bounds, Event};
pub use error::{Code, Error, Result};
pub use question::{Level, Measurements, Options, Output, Scope, Word, qubit_list};
pub use verdict::{Method, Proof, Verdict};
