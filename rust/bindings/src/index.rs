//! What an index keeps of the circuits of a corpus.

use pyo3::prelude::*;
use qcanon_core::index::{Difference, signatures_of};
use qcanon_core::read::corpus::{Entry, Reader};
use rayon::prelude::*;

use crate::circuit::Options;
use crate::corpus::Corpus;
use crate::threads::Watch;

type Signature = (i64, Option<f64>);

#[pyfunction]
pub fn signatures(
    py: Python<'_>,
    corpus: &Corpus,
    options: &Options,
    jobs: usize,
) -> PyResult<Vec<Vec<Option<Signature>>>> {
    Watch { jobs, reader: Some(&corpus.reader), ..Watch::default() }.run(py, |reader| {
        let programs = corpus.inner.programs.par_iter().with_max_len(1);
        let found = programs.map(|program| signatures_of(program, &options.get(), reader));
        found
            .map(|all| all.into_iter().map(|one| one.map(|one| (one.measurements, one.overlap))).collect())
            .collect()
    })
}

/// A digest, and unless the file includes others, its difference from the base.
type Stored = ([u8; 16], Option<(usize, Vec<u8>, usize)>);

#[pyfunction]
pub fn differences(
    py: Python<'_>,
    corpus: &Corpus,
    program: usize,
    base: &[u8],
    jobs: usize,
) -> PyResult<Vec<Option<Stored>>> {
    let entries = &corpus.program(program)?.mutants;
    let stored = |entry: &Entry, reader: Reader| {
        let (digest, bytes) = entry.digest_and_content(reader)?;
        let difference = bytes.map(|bytes| Difference::between(base, &bytes));
        Some((digest.to_be_bytes(), difference.map(|one| (one.prefix, one.middle, one.suffix))))
    };
    Watch { jobs, reader: Some(&corpus.reader), ..Watch::default() }
        .run(py, |reader| entries.par_iter().map(|entry| stored(entry, reader)).collect())
}
