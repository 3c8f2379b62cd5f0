//! Hashes circuits, and sooner where they resemble an original. Each shortcut gives the very form of the plain path.

use super::build::error_budget;
use super::encode::encode;
use super::form::Form;
use super::hash::Hash;
use super::prefix_cache::{self, Caching, PrefixCache};
use super::splice::Splicer;
use super::wires_in_use::WiresInUse;
use crate::circuit::{Scheme, Split};
use crate::mutants::{Edit, Edited, SplitMutant};
use crate::pauli::{Item, Narrow, Pauli, Wide};
use crate::question::Options;

/// A hash, and what it rounds away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest {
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
        Self { hash: Hash::of(scheme, &encode(form, scheme, options)), exact_angles }
    }

    /// The same for a form on just the wires in use. One that has named its qubits itself is already the true one.
    fn on_wires(form: Form<Narrow>, wires: &WiresInUse, scheme: Scheme, options: &Options) -> Self {
        if options.renames_qubits() {
            Self::of(&form, scheme, options)
        } else {
            Self::of(&wires.spread(form), scheme, options)
        }
    }
}

/// What is kept of the fold of an original, to resume from.
struct Folding<P> {
    qubits: usize,
    cache: PrefixCache<P>,
    splicer: Option<Splicer>,
}

impl<P: Pauli> Folding<P> {
    fn new(original: &Split, options: &Options) -> Self {
        let mut cache = PrefixCache::default();
        Form::new(Edited::unchanged(original), options, Caching::Fill(&mut cache));
        let is_short = original.body.len() <= prefix_cache::LONGEST;
        let splicer = is_short.then(|| Splicer::new(original, options, error_budget(options))).flatten();
        Self { qubits: original.qubits, cache, splicer }
    }

    /// The form of a circuit that a lone `edit` may make from the original. There is none if the edit comes to nothing,
    /// and such a circuit `may_be_the_original`.
    fn form(
        &self,
        circuit: Edited,
        edit: Option<&Edit>,
        may_be_the_original: bool,
        options: &Options,
    ) -> Option<Form<P>> {
        let splicer = self.splicer.as_ref().filter(|_| circuit.qubits == self.qubits);
        let spliced = match splicer
            .zip(edit)
            .and_then(|(splicer, edit)| Some((splicer.splice(edit)?, splicer)))
        {
            Some((splice, _))
                if may_be_the_original && splice.removed.is_empty() && splice.added.is_none() =>
            {
                return None;
            }
            Some((splice, splicer)) => Form::spliced(&splice, splicer, &self.cache, circuit.readout, options),
            None => None,
        };
        Some(spliced.unwrap_or_else(|| Form::new(circuit, options, Caching::Use(&self.cache))))
    }
}

/// An original, as its mutants are hashed.
struct Original<'a> {
    circuit: &'a Split<'a>,
    scheme: Scheme,
    digest: Digest,
    narrow: Option<Folding<Narrow>>,
    wide: Option<Folding<Wide>>,
    /// For a wide one, its wires in use and itself on just those, if they are few. `narrow` is then the fold of that.
    in_use: Option<(WiresInUse, Split<'static>)>,
}

pub struct Hasher<'a> {
    options: Options<'a>,
    original: Option<Original<'a>>,
}

impl<'a> Hasher<'a> {
    pub fn new(original: Option<(&'a Split, Scheme)>, options: Options<'a>) -> Self {
        let mut hasher = Self { options: options.simplified(), original: None };
        let (options, is_wide) = (&hasher.options, |circuit: &Split| circuit.qubits > Narrow::QUBITS);
        hasher.original = original.map(|(circuit, scheme)| {
            let unchanged = Edited::unchanged(circuit);
            let in_use = WiresInUse::of(unchanged, options).map(|wires| (wires.circuit(unchanged), wires));
            let narrow =
                in_use.as_ref().map(|(circuit, _)| circuit).or((!is_wide(circuit)).then_some(circuit));
            Original {
                circuit,
                scheme,
                digest: hasher.digest(unchanged, scheme),
                narrow: narrow.map(|circuit| Folding::new(circuit, options)),
                wide: is_wide(circuit).then(|| Folding::new(circuit, options)),
                in_use: in_use.map(|(circuit, wires)| (wires, circuit)),
            }
        });
        hasher
    }

    /// The original's own hash.
    pub fn original(&self) -> Option<Hash> {
        self.original.as_ref().map(|original| original.digest.hash)
    }

    pub fn digest(&self, circuit: Edited, scheme: Scheme) -> Digest {
        let (options, original) = (&self.options, self.original.as_ref());
        if let Some(digest) = original.and_then(|original| original.resumed(circuit, scheme, options)) {
            return digest;
        }
        if let Some(wires) = WiresInUse::of(circuit, options) {
            let form = Form::new(Edited::unchanged(&wires.circuit(circuit)), options, Caching::Off);
            return Digest::on_wires(form, &wires, scheme, options);
        }
        match circuit.qubits {
            ..=Narrow::QUBITS => {
                Digest::of(&Form::<Narrow>::new(circuit, options, Caching::Off), scheme, options)
            }
            _ => Digest::of(&Form::<Wide>::new(circuit, options, Caching::Off), scheme, options),
        }
    }
}

impl Original<'_> {
    /// A mutant's digest, from one of the original's folds if that is of use.
    fn resumed(&self, circuit: Edited, scheme: Scheme, options: &Options) -> Option<Digest> {
        let edits = circuit.edits_of(&self.circuit.body)?;
        let is_alike = scheme == self.scheme && *circuit.readout == self.circuit.readout;
        let digest = if let Some((wires, compact)) = &self.in_use {
            let Some(edits) = wires.edits(edits).filter(|_| is_alike) else {
                // One that a compiler has moved to other wires is better folded on its own.
                return edits.is_few().then(|| self.resumed_wide(circuit, is_alike, scheme, options))?;
            };
            let mutant = SplitMutant { qubits: compact.qubits, edits, readout: None };
            let form = self.narrow.as_ref()?.form(mutant.of(compact), mutant.edits.lone(), true, options);
            form.map(|form| Digest::on_wires(form, wires, scheme, options))
        } else if circuit.qubits <= Narrow::QUBITS {
            self.narrow
                .as_ref()?
                .form(circuit, edits.lone(), is_alike, options)
                .map(|form| Digest::of(&form, scheme, options))
        } else {
            return self.resumed_wide(circuit, is_alike, scheme, options);
        };
        Some(digest.unwrap_or(self.digest))
    }

    fn resumed_wide(
        &self,
        circuit: Edited,
        is_alike: bool,
        scheme: Scheme,
        options: &Options,
    ) -> Option<Digest> {
        let edit = circuit.edits_of(&self.circuit.body)?.lone();
        let form = self.wide.as_ref()?.form(circuit, edit, is_alike, options);
        Some(form.map_or(self.digest, |form| Digest::of(&form, scheme, options)))
    }
}
