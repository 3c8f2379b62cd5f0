//! The long calls. They run on other threads, while the caller's stays free for Ctrl-C and progress.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use qcanon_core::Monitor;
use qcanon_core::corpus::{Entry, Program};
use qcanon_core::decide::{self, Budget};
use qcanon_core::dedup::Job;
use rayon::prelude::*;

use crate::circuit::{Circuit, Options};
use crate::corpus::{Corpus, to_reader};
use crate::errors::raise;
use crate::table::Table;

/// Room for Qiskit's readers, which recurse deeply, on top of our own frames.
const STACK_BYTES: usize = 16 << 20;

/// `jobs` threads, or for 0, one a core.
pub fn pool(jobs: usize) -> PyResult<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES).build();
    pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start {jobs} threads: {error}")))
}

/// Runs `work` on `jobs` threads, calling `tick` with the mutants done ten times a second.
fn watch<T: Send>(
    py: Python<'_>,
    jobs: usize,
    tick: impl Fn(Python<'_>, usize) -> PyResult<()> + Send,
    work: impl FnOnce(&Monitor) -> T + Send,
) -> PyResult<T> {
    let pool = pool(jobs)?;
    let monitor = &Monitor::default();
    py.detach(move || {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move |_| _ = sender.send(work(monitor)));
            loop {
                let result = receiver.recv_timeout(Duration::from_millis(100));
                Python::attach(|py| py.check_signals().and_then(|()| tick(py, monitor.done())))
                    .inspect_err(|_| monitor.stop())?;
                match result {
                    Ok(value) => return Ok(value),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("a worker thread failed"));
                    }
                }
            }
        })
    })
}

#[pyfunction]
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
) -> PyResult<Table> {
    let budget = Budget { work: budget, memory };
    let (method, total) = (method.parse().map_err(raise)?, corpus.inner.mutants());
    let tick = |py: Python<'_>, done| {
        progress.as_ref().map_or(Ok(()), |progress| progress.call1(py, (done, total)).map(drop))
    };
    watch(py, jobs, tick, |monitor| {
        Table(
            Job { options: options.0, method, budget, reader: &to_reader(&corpus.reader), monitor }
                .dedup(&corpus.inner),
        )
    })
}

#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    a: &Circuit,
    b: &Circuit,
    options: &Options,
    method: &str,
    budget: f64,
    memory: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let (method, budget) = (method.parse().map_err(raise)?, Budget { work: budget, memory });
    let found = watch(
        py,
        1,
        |_, _| Ok(()),
        |monitor| decide::compare(&a.0, &b.0, options.0, method, budget, monitor),
    )?;
    crate::comparison::to_dict(py, found.map_err(raise)?, &a.0, budget)
}

#[pyfunction]
pub fn read_only(py: Python<'_>, corpus: &Corpus, jobs: usize, parse: bool) -> PyResult<usize> {
    let reader = &to_reader(&corpus.reader);
    let read = |program: &Program, monitor: &Monitor| {
        let template =
            program.original.as_ref().filter(|_| parse).and_then(|entry| entry.template(reader).ok());
        let is_read = |entry: &&Entry| {
            if parse { entry.circuit(reader, template.as_ref()).is_ok() } else { entry.content().is_ok() }
        };
        program.mutants.par_iter().filter(|_| !monitor.is_stopped()).filter(is_read).count()
    };
    watch(
        py,
        jobs,
        |_, _| Ok(()),
        |monitor| corpus.inner.programs.par_iter().map(|program| read(program, monitor)).sum(),
    )
}
