//! Compares the canonical forms of two circuits that another checker has made.

use crate::canon::Hasher;
use crate::circuit::Scheme;
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Context, Pair};
use crate::verdict::Proof;

/// The radius of a hash, if the two have one.
pub fn distance(pair: &Pair, context: Context) -> Option<Bounds> {
    let hasher = Hasher::new(None, context.options);
    let [a, b] = pair.circuits().map(|circuit| hasher.digest(circuit, Scheme::C2).hash);
    (a == b).then(|| Bounds::at_most(context.options.hash_radius(), Proof::Window))
}
