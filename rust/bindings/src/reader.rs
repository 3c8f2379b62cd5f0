//! The call back into Python, for the formats that the core does not read.

use std::collections::BTreeMap;
use std::sync::Mutex;

use pyo3::exceptions::{PyKeyboardInterrupt, PySystemExit};
use pyo3::prelude::*;
use qcanon_core::read::Format;
use qcanon_core::read::corpus::Host;
use qcanon_core::{Error, circuit};

use crate::circuit::Circuit;
use crate::errors::{from_exception, warn};

/// Warnings that wait for the end of a call. Of those with one message, the first by path is kept.
#[derive(Default)]
pub struct Warnings(Mutex<BTreeMap<String, Error>>);

impl Warnings {
    pub fn issue(self, py: Python<'_>) -> PyResult<()> {
        self.0.into_inner().unwrap_or_default().values().try_for_each(|warning| warn(py, warning))
    }
}

/// A way to reach Python's readers, and a place for warnings.
pub struct PythonHost<'a, F>(pub F, pub &'a Warnings);

impl<F: Fn(Format, &str, &[u8]) -> qcanon_core::Result<circuit::Circuit> + Sync> Host for PythonHost<'_, F> {
    fn read(&self, format: Format, path: &str, content: &[u8]) -> qcanon_core::Result<circuit::Circuit> {
        self.0(format, path, content)
    }

    fn warn(&self, warning: Error) {
        let mut kept = self.1.0.lock().expect("no holder of the lock panics");
        if kept.get(&warning.message).is_none_or(|first| warning.path < first.path) {
            kept.insert(warning.message.clone(), warning);
        }
    }
}

/// The circuit in a file, or that file's error. Only a request to stop the program comes back as an exception.
pub fn call_reader(
    reader: &Bound<'_, PyAny>,
    format: Format,
    path: &str,
    content: &[u8],
) -> PyResult<qcanon_core::Result<circuit::Circuit>> {
    let py = reader.py();
    let read = || -> PyResult<_> {
        let circuit = reader.call1((<&str>::from(format), path, content))?;
        Ok(circuit::Circuit::clone(&circuit.cast::<Circuit>()?.get().0))
    };
    match read() {
        Err(stop)
            if stop.is_instance_of::<PyKeyboardInterrupt>(py) || stop.is_instance_of::<PySystemExit>(py) =>
        {
            Err(stop)
        }
        read => Ok(read.map_err(|error| from_exception(error.value(py)))),
    }
}
