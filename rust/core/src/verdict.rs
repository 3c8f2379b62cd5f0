//! What is known of a pair of circuits, and how.

use crate::options::named_enum;

named_enum! {
    /// The answer for one circuit against another.
    Verdict, "verdict" {
        /// Proved to be within the tolerance.
        Equivalent = "equivalent",
        /// Proved to be past the tolerance.
        Distinct = "distinct",
        /// Neither could be proved.
        Unknown = "unknown",
        /// One of the two could not be read.
        Error = "error",
    }
}

named_enum! {
    /// What established a verdict.
    Proof, "proof" {
        /// The canonical hashes are equal.
        Hash = "hash",
        /// The part in which the circuits differ was examined on its own.
        Window = "window",
        /// States or distributions were computed.
        Simulation = "simulation",
        /// The transpiled circuits match, which inherits the transpiler's approximations.
        Transpiler = "transpiler",
    }
}

named_enum! {
    /// How far to go for a verdict.
    Method, "method" {
        /// Hash, and decide what that leaves open.
        Full = "full",
        /// Only hash.
        Hash = "hash",
    }
}
