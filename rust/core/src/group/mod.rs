//! Sorts mutants into classes: by hash, then by proofs that members of two hash groups are close.

mod classes;
mod fingerprints;
mod numbering;

pub(crate) use classes::{Link, representatives};
pub(crate) use fingerprints::match_fingerprints;
pub(crate) use numbering::Numbering;
