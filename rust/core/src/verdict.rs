//! What is known of a pair of circuits, and how.

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::question::Word;

/// The answer for one circuit against another.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    /// Proved to be within the tolerance.
    Equivalent,
    /// Proved to be past the tolerance.
    Distinct,
    /// Neither could be proved.
    Unknown,
    /// One of the two could not be read.
    Error,
}

impl Word for Verdict {
    const WHAT: &str = "verdict";
}

/// What established a verdict.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Proof {
    /// The canonical hashes are equal.
    Hash,
    /// The part in which the circuits differ was examined on its own.
    Window,
    /// States or distributions were computed.
    Simulation,
    /// The transpiled circuits match, which inherits the transpiler's approximations.
    Transpiler,
}

impl Word for Proof {
    const WHAT: &str = "proof";
}

/// How far to go for a verdict.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    /// Hash, and decide what that leaves open.
    Full,
    /// Only hash.
    Hash,
}

impl Word for Method {
    const WHAT: &str = "method";
}
