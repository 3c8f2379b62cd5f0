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
mod idle;
mod layers;
mod prefix_cache;
mod relabel;
mod scoped;
mod splice;
mod view;

pub use hash::Hash;
pub use view::{Canonical, Vertex};

use crate::circuit::{Circuit, Readout, Scheme, Split};
use crate::mutants::Edited;
use crate::pauli::{Item, Narrow, Pauli, Wide};
use crate::question::Options;
use form::Form;
use prefix_cache::{Caching, PrefixCache};
use splice::Splicer;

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

/// A hash, and what it rounds away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digest {
    pub hash: Hash,
    /// A checksum of the angles to their last digits, unless the form made an approximation that could show.
    /// Circuits that share this as well as the hash are one circuit but for rounding, and so share their distances.
    pub exact_angles: Option<u64>,
}

impl Digest {
    /// Approximations up to this size are no more than a simulation's own rounding.
    const UNSEEN: f64 = 1e-13;
    /// The bits of an angle, 1.1e-14 rad in all, that the checksum leaves out.
    const NOISE_BITS: u32 = 15;

    fn of<P: Pauli>(form: &Form<P>, scheme: Scheme, options: &Options) -> Self {
        let checksum = form.items.iter().fold(0u64, |checksum, (_, item)| {
            let Item::Rotation(rotation) = item else { return checksum };
            // As in the grid, the boundaries lie off the dyadic multiples of π.
            let digits = (rotation.angle.units() + (1 << Self::NOISE_BITS) / 3) >> Self::NOISE_BITS;
            (checksum.rotate_left(23) ^ digits as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
        let exact_angles = (form.moved <= Self::UNSEEN).then_some(checksum);
        Self { hash: Hash::of(scheme, &encode::encode(form, scheme, options)), exact_angles }
    }
}

/// Hashes circuits, and sooner where they resemble an original.
pub(crate) struct Hasher<'a> {
    options: Options<'a>,
    narrow: PrefixCache<Narrow>,
    wide: PrefixCache<Wide>,
    splicer: Option<Splicer<'a>>,
    /// The original's digest, with the two things beside its steps that it depends on.
    unchanged: Option<(Digest, Scheme, &'a Readout)>,
    /// The original's own hash.
    pub original: Option<Hash>,
}

impl<'a> Hasher<'a> {
    pub fn new(original: Option<(&'a Split, Scheme)>, options: Options<'a>) -> Self {
        let options = options.simplified();
        let (mut narrow, mut wide) = Default::default();
        let unchanged = original.map(|(original, scheme)| {
            let circuit = Edited::unchanged(original);
            let digest = if circuit.qubits <= Narrow::QUBITS {
                Digest::of(&Form::new(circuit, &options, Caching::Fill(&mut narrow)), scheme, &options)
            } else {
                Digest::of(&Form::new(circuit, &options, Caching::Fill(&mut wide)), scheme, &options)
            };
            (digest, scheme, &original.readout)
        });
        let splicer = (original.filter(|(original, _)| original.body.len() <= prefix_cache::LONGEST))
            .and_then(|(original, _)| Splicer::new(original, &options, build::error_budget(&options)));
        Self {
            options,
            narrow,
            wide,
            splicer,
            unchanged,
            original: unchanged.map(|(digest, ..)| digest.hash),
        }
    }

    pub fn digest(&self, circuit: Edited, scheme: Scheme) -> Digest {
        if circuit.qubits <= Narrow::QUBITS {
            self.digest_with(&self.narrow, circuit, scheme)
        } else {
            self.digest_with(&self.wide, circuit, scheme)
        }
    }

    fn digest_with<P: Pauli>(&self, cache: &PrefixCache<P>, circuit: Edited, scheme: Scheme) -> Digest {
        let options = &self.options;
        let splice = self.splicer.as_ref().and_then(|splicer| Some((splicer.splice(circuit)?, splicer)));
        if let Some(((splice, _), (digest, own_scheme, readout))) = splice.as_ref().zip(self.unchanged)
            && (splice.removed.is_empty() && splice.added.is_none())
            && (own_scheme, readout) == (scheme, circuit.readout)
        {
            return digest;
        }
        let form = (splice
            .and_then(|(splice, splicer)| Form::spliced(&splice, splicer, cache, circuit.readout, options)))
        .unwrap_or_else(|| Form::new(circuit, options, Caching::Use(cache)));
        Digest::of(&form, scheme, options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::Op;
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
            assert_eq!(hasher.original, Some(hash(&original, &options)));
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
