//! Canonical forms, hashes and equivalence decisions for quantum circuits.
//!
//! ```text
//! corpus → qasm → circuit → canon → decide → dedup
//! ```
//!
//! Nothing here knows of Python. The one promise that outranks all others is that `equivalent` is never false.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

pub mod canon;
pub mod circuit;
pub mod corpus;
pub mod decide;
pub mod dedup;
mod error;
pub mod limits;
mod monitor;
mod options;
mod pauli;
pub mod qasm;
mod verdict;

pub use error::{Code, Error, Result};
pub use monitor::Monitor;
pub use options::{Level, Measurements, Options};
pub use verdict::{Method, Proof, Verdict};
