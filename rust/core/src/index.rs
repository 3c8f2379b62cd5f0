//! What an index keeps of a circuit. The file itself is Python's work.

use rayon::prelude::*;

use crate::circuit::Circuit;
use crate::decide::signatures;
pub use crate::decide::{OVERLAP_SPREAD, Signature};
use crate::mutants::SplitMutant;
use crate::question::Options;
use crate::read::corpus::{Entry, Program, Reader};
use crate::read::{common_prefix, common_suffix};

/// The most mutants whose edits are held at once.
const BATCH_MUTANTS: usize = 4096;

/// A file, as what it does not share with another.
pub struct Difference {
    /// The number of bytes at the start that the two share.
    pub prefix: usize,
    /// The file's own bytes.
    pub middle: Vec<u8>,
    /// The number of bytes at the end that they share.
    pub suffix: usize,
}

impl Difference {
    /// That of `bytes` from `base`.
    pub fn between(base: &[u8], bytes: &[u8]) -> Self {
        let prefix = common_prefix(base, bytes);
        let suffix = common_suffix(&base[prefix..], &bytes[prefix..]);
        Self { prefix, middle: bytes[prefix..bytes.len() - suffix].to_vec(), suffix }
    }
}

/// The signature of each mutant that can be read.
pub fn signatures_of(program: &Program, options: &Options, reader: Reader) -> Vec<Option<Signature>> {
    let template =
        program.original.iter().chain(program.mutants.iter()).find_map(|one| one.template(reader).ok());
    let template = template.unwrap_or_else(|| Circuit::default().into());
    let split = template.circuit().split(options);
    let read = |entry: &Entry| {
        Some(entry.mutant(reader, &template).ok()?.split(template.circuit(), &split, options))
    };
    let of_batch = |entries: &[Entry]| {
        let mutants: Vec<Option<SplitMutant>> = entries.par_iter().map(read).collect();
        let mut found = signatures(&split, &Vec::from_iter(mutants.iter().flatten()), options).into_iter();
        mutants.iter().map(|mutant| mutant.as_ref().and_then(|_| found.next())).collect::<Vec<_>>()
    };
    program.mutants.chunks(BATCH_MUTANTS).flat_map(of_batch).collect()
}
