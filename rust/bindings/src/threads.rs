//! Long calls run on other threads, while the caller's stays free for Ctrl-C, progress and Python's readers.
//!
//! Python delivers signals only to its main thread, and runs one thread at a time anyway. So a worker that meets a
//! file which only Python can read hands it back to the caller's thread, where Ctrl-C can stop the reading.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use qcanon_core::circuit::Circuit;
use qcanon_core::interrupt::Interrupt;
use qcanon_core::read::Format;
use qcanon_core::read::corpus::Reader;
use qcanon_core::{Code, Error};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::reader::{PythonHost, Warnings, call_reader};

const TICK: Duration = Duration::from_millis(100);
/// Room for the searches that recurse.
const STACK_BYTES: usize = 16 << 20;

/// `jobs` threads, or for 0, one a core, that stop when `interrupt` is raised.
pub fn pool(jobs: usize, interrupt: Arc<Interrupt>) -> PyResult<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES);
    let pool = builder.start_handler(move |_| interrupt.heed()).build();
    pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start {jobs} threads: {error}")))
}

/// What the workers send to the caller's thread.
enum Message<T> {
    Read { format: Format, path: String, content: Vec<u8>, reply: Sender<qcanon_core::Result<Circuit>> },
    Finished(T),
}

/// How a long call is run.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub jobs: usize,
    /// The Python function that reads the formats which the core does not.
    pub reader: Option<&'a Py<PyAny>>,
    /// Called ten times a second, and at the end. An error from it stops the work.
    pub tick: &'a (dyn Fn(Python<'_>) -> PyResult<()> + Sync),
}

impl Default for Watch<'_> {
    fn default() -> Self {
        Self { jobs: 1, reader: None, tick: &|_| Ok(()) }
    }
}

impl Watch<'_> {
    /// The result of `work`, or the exception that stopped it.
    pub fn run<T: Send>(self, py: Python<'_>, work: impl FnOnce(Reader) -> T + Send) -> PyResult<T> {
        let interrupt = Arc::new(Interrupt::default());
        let pool = pool(self.jobs, interrupt.clone())?;
        let warnings = Warnings::default();
        let value = py.detach(|| {
            let warnings = &warnings;
            pool.in_place_scope(|scope| {
                let (sender, receiver) = channel();
                scope.spawn(move |_| {
                    let reader = |format, path: &str, content: &[u8]| {
                        let (reply, answer) = channel();
                        _ = sender.send(Message::Read {
                            format,
                            path: path.into(),
                            content: content.into(),
                            reply,
                        });
                        answer.recv().unwrap_or_else(|_| Err(Error::new(Code::Io, "the run was stopped")))
                    };
                    if let Some(value) = Interrupt::catch(|| work(&PythonHost(reader, warnings))) {
                        _ = sender.send(Message::Finished(value));
                    }
                });
                self.serve(receiver).inspect_err(|_| interrupt.raise())
            })
        })?;
        warnings.issue(py).map(|()| value)
    }

    fn serve<T>(&self, receiver: Receiver<Message<T>>) -> PyResult<T> {
        let tick = || Python::attach(|py| py.check_signals().and_then(|()| (self.tick)(py)));
        let mut last_tick = Instant::now();
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(Message::Finished(value)) => return tick().map(|()| value),
                Ok(Message::Read { format, path, content, reply }) => {
                    let reader = self.reader.expect("work that reads is given a reader");
                    _ = reply
                        .send(Python::attach(|py| call_reader(reader.bind(py), format, &path, &content))?);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("a worker thread failed"));
                }
            }
            if last_tick.elapsed() >= TICK {
                tick()?;
                last_tick = Instant::now();
            }
        }
    }
}
