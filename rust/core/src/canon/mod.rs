//! The canonical form and its hash.
//!
//! ```text
//! tidy → drop idle gates → fold into Pauli rotations → trim by level → layer → relabel → encode
//! ```
//!
//! Every step is an identity at the level asked for, but for two approximations: noise is snapped away, for at
//! most a quarter of the hash radius a circuit, and angles are rounded, for at most half of it a pair. So equal
//! bytes mean a distance within [`Options::hash_radius`]. `docs/canonical-form.md` has the argument in full.

mod build;
mod encode;
mod form;
mod grid;
mod hash;
mod hasher;
mod idle;
mod layers;
mod prefix_cache;
mod relabel;
mod scoped;
mod splice;
mod view;
mod wires_in_use;

pub use hash::Hash;
pub use view::{Canonical, Vertex};

pub(crate) use hasher::{Digest, Hasher};

use crate::circuit::Circuit;
use crate::mutants::Edited;
use crate::question::Options;

/// The canonical hash. Circuits with one hash are equivalent under `options`; different hashes prove nothing.
///
/// ```
/// use qcanon_core::{Options, canon::hash, read::qasm};
///
/// let read = |text: &str| qasm::parse(text.as_bytes(), &qasm::no_includes).unwrap();
/// let (plain, idle) = (read("qreg q[2]; sx q[0];"), read("qreg q[2]; CX q[1],q[0]; sx q[0];"));
/// assert_eq!(hash(&plain, &Options::default()), hash(&idle, &Options::default()));
/// ```
pub fn hash(circuit: &Circuit, options: &Options) -> Hash {
    Hasher::new(None, *options).digest(Edited::unchanged(&circuit.split(options)), circuit.scheme).hash
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::Op;
    use crate::circuit::Scheme;
    use crate::circuit::tests::random_gates;
    use crate::mutants::Mutant;

    #[test]
    fn resuming_gives_the_hash_of_the_plain_path() {
        let mut random = fastrand::Rng::with_seed(5);
        for (level, qubits) in [Level::Unitary, Level::State, Level::Outcome]
            .into_iter()
            .flat_map(|level| [(level, 6), (level, 40)])
        {
            let options = Options { level, measurements: crate::Measurements::All, ..Options::default() };
            let original = Circuit {
                qubits,
                bits: 1,
                scheme: Scheme::C1,
                ops: random_gates(&mut random, qubits, 120).into_iter().map(Op::Gate).collect(),
            };
            let split = original.split(&options);
            let hasher = Hasher::new(Some((&split, Scheme::C1)), options);
            assert_eq!(hasher.original(), Some(hash(&original, &options)));
            for at in 0..120 {
                let mut mutant = original.clone();
                let added = if at % 10 == 0 {
                    Op::Measure(1, 0)
                } else {
                    Op::Gate(random_gates(&mut random, qubits, 1)[0])
                };
                mutant.ops.splice(at..at + random.usize(..2), random.bool().then_some(added));
                let edits = Mutant::between(&original, &mutant).split(&original, &split, &options);
                assert_eq!(hasher.digest(edits.of(&split), Scheme::C1).hash, hash(&mutant, &options));
            }
        }
    }
}
