//! The calls that compare circuits.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use qcanon_core::dedup::{Job, Progress};
use qcanon_core::read::corpus::{Entry, Program, Reader};
use qcanon_core::{Budget, Method, Word};
use rayon::prelude::*;

use crate::circuit::{Circuit, Options};
use crate::comparison::to_dict;
use crate::corpus::Corpus;
use crate::errors::raise;
use crate::table::Table;
use crate::threads::Watch;

#[pyfunction]
#[pyo3(signature = (corpus, options, method, budget, memory, jobs, progress, any_layout = false))]
#[expect(clippy::too_many_arguments, reason = "they mirror the Python function")]
pub fn dedup(
    py: Python<'_>,
    corpus: &Corpus,
    options: &Options,
    method: &str,
    budget: f64,
    memory: usize,
    jobs: usize,
    progress: Option<Py<PyAny>>,
    any_layout: bool,
) -> PyResult<Table> {
    let budget = Budget { work: budget, memory };
    let (method, total) = (Word::named(method).map_err(raise)?, corpus.inner.mutants());
    let counter = &Progress::default();
    let tick = |py: Python<'_>| {
        progress.as_ref().map_or(Ok(()), |progress| progress.call1(py, (counter.done(), total)).map(drop))
    };
    Watch { jobs, reader: Some(&corpus.reader), tick: &tick }.run(py, |reader| {
        let job = Job { options: options.get(), method, budget, reader, progress: counter };
        Table(if any_layout { job.dedup_routed(&corpus.inner) } else { job.dedup(&corpus.inner) })
    })
}

#[pyfunction]
pub fn misplaced(
    py: Python<'_>,
    corpus: &Corpus,
    table: &Table,
    options: &Options,
    jobs: usize,
) -> PyResult<Option<String>> {
    let (method, budget, progress) = (Method::Full, Budget::DEFAULT, &Progress::default());
    Watch { jobs, reader: Some(&corpus.reader), ..Watch::default() }.run(py, |reader| {
        let job = Job { options: options.get(), method, budget, reader, progress };
        job.misplaced(&corpus.inner, &table.0).map(|path| path.to_string())
    })
}

#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    a: &Circuit,
    b: &Circuit,
    options: &Options,
    method: &str,
    budget: (f64, usize),
    layout: Option<&str>,
) -> PyResult<Bound<'py, PyDict>> {
    let layout = layout.map(str::parse).transpose().map_err(raise)?;
    let (method, budget) = (Word::named(method).map_err(raise)?, Budget { work: budget.0, memory: budget.1 });
    let found = Watch::default().run(py, |_| {
        qcanon_core::compare::compare([&a.0, &b.0], layout.as_ref(), options.get(), method, budget)
    })?;
    to_dict(py, found.map_err(raise)?, [a, b], budget)
}

#[pyfunction]
pub fn read_only(py: Python<'_>, corpus: &Corpus, jobs: usize, parse: bool) -> PyResult<usize> {
    let read = |program: &Program, reader: Reader| {
        let template =
            program.original.as_ref().filter(|_| parse).and_then(|entry| entry.template(reader).ok());
        let is_read = |entry: &&Entry| match &template {
            Some(template) => entry.mutant(reader, template).is_ok(),
            None if parse => entry.circuit(reader).is_ok(),
            None => entry.content().is_ok(),
        };
        program.mutants.entries().par_iter().filter(is_read).count()
    };
    Watch { jobs, reader: Some(&corpus.reader), ..Watch::default() }
        .run(py, |reader| corpus.inner.programs.par_iter().map(|program| read(program, reader)).sum())
}
