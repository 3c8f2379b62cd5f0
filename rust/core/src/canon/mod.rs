//! The canonical form and its hash.
//!
//! ```text
//! tidy → drop idle gates → fold into Pauli rotations → trim by level → layer → relabel → encode
//! ```
//!
//! Every step is an identity at the level asked for, but for two approximations: noise is snapped away, for at
//! most a quarter of the hash radius a circuit, and angles are rounded, for at most half of it a pair. So equal
//! bytes mean a distance within [`Options::hash_radius`]. `docs/canonical-form.md` has the argument in full.

mod blockers;
mod encode;
mod form;
mod idle;
mod ledger;
mod parity;
mod relabel;
mod trail;
mod view;
mod word;

use std::fmt;

pub(crate) use idle::Step;
pub(crate) use ledger::Ledger;
pub(crate) use parity::{Parities, flip_span};
pub(crate) use relabel::mix;
pub use view::{Canonical, Vertex};
pub(crate) use word::{Fold, Item};

use crate::circuit::{Circuit, Split};
use crate::options::Options;
use crate::pauli::{Narrow, Wide};
use form::Form;
use trail::{Guide, Trail};

/// The version of the canonical form. Any change to the bytes of any circuit takes a new one.
pub const SCHEME: &str = "c1";

/// XXH3-128 of a circuit's canonical bytes. It prints with its scheme, as in `c1:09af…`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hash {
    scheme: [u8; 2],
    digest: [u8; 16],
}

impl Hash {
    fn of(bytes: &[u8]) -> Self {
        let scheme = SCHEME.as_bytes().try_into().expect("a scheme has two letters");
        Self { scheme, digest: twox_hash::XxHash3_128::oneshot(bytes).to_be_bytes() }
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [letter, number] = self.scheme.map(char::from);
        write!(f, "{letter}{number}:{:032x}", u128::from_be_bytes(self.digest))
    }
}

/// Reads a hash of any scheme. Hashes of two schemes are never equal.
impl std::str::FromStr for Hash {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(scheme, digits): (&str, &str)| {
            let digest = u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 32)?.to_be_bytes();
            Some(Self { scheme: scheme.as_bytes().try_into().ok()?, digest })
        };
        text.split_once(':').and_then(read).ok_or("a hash is a scheme, a colon and 32 hex digits")
    }
}

/// The canonical hash. Circuits with one hash are equivalent under `options`; different hashes prove nothing.
///
/// ```
/// use qcanon_core::{Options, canon::hash, qasm};
///
/// let read = |text: &str| qasm::parse(text.as_bytes(), &qasm::no_includes).unwrap();
/// let (plain, idle) = (read("qreg q[2]; sx q[0];"), read("qreg q[2]; CX q[1],q[0]; sx q[0];"));
/// assert_eq!(hash(&plain, &Options::default()), hash(&idle, &Options::default()));
/// ```
pub fn hash(circuit: &Circuit, options: &Options) -> Hash {
    hash_split(&circuit.split(options), options)
}

pub(crate) fn hash_split(circuit: &Split, options: &Options) -> Hash {
    hash_guided(circuit, options, Guide::Alone, Guide::Alone)
}

fn hash_guided(circuit: &Split, options: &Options, narrow: Guide<Narrow>, wide: Guide<Wide>) -> Hash {
    Hash::of(&if circuit.qubits <= Narrow::QUBITS {
        encode::encode(&Form::new(circuit, options, narrow), options)
    } else {
        encode::encode(&Form::new(circuit, options, wide), options)
    })
}

/// Hashes circuits as [`hash`] does, but sooner where they resemble an original.
pub(crate) struct Hasher {
    options: Options,
    narrow: Trail<Narrow>,
    wide: Trail<Wide>,
    /// The original's own hash.
    pub original: Option<Hash>,
}

impl Hasher {
    pub fn new(original: Option<&Split>, options: Options) -> Self {
        let (mut narrow, mut wide) = Default::default();
        let original = original
            .map(|original| hash_guided(original, &options, Guide::Lay(&mut narrow), Guide::Lay(&mut wide)));
        Self { options, narrow, wide, original }
    }

    pub fn hash(&self, circuit: &Split) -> Hash {
        hash_guided(circuit, &self.options, Guide::Follow(&self.narrow), Guide::Follow(&self.wide))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::Op;
    use crate::circuit::tests::random_gates;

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
                ops: random_gates(&mut random, qubits, 120).into_iter().map(Op::Gate).collect(),
            };
            let hasher = Hasher::new(Some(&original.split(&options)), options);
            assert_eq!(hasher.original, Some(hash(&original, &options)));
            for at in 0..120 {
                let mut mutant = original.clone();
                let added = if at % 10 == 0 {
                    Op::Measure(1, 0)
                } else {
                    Op::Gate(random_gates(&mut random, qubits, 1)[0])
                };
                mutant.ops.splice(at..at + random.usize(..2), random.bool().then_some(added));
                assert_eq!(hasher.hash(&mutant.split(&options)), hash(&mutant, &options));
            }
        }
    }
}
