//! The call back into Python, for the formats that the core does not read.

use pyo3::exceptions::{PyKeyboardInterrupt, PySystemExit};
use pyo3::prelude::*;
use qcanon_core::circuit;
use qcanon_core::read::Format;

use crate::circuit::Circuit;
use crate::errors::from_exception;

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
