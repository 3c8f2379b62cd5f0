//! The core's readers, for text that Python already holds.

use std::path::PathBuf;

use pyo3::prelude::*;
use qcanon_core::Error;
use qcanon_core::read::{Format, Native, qasm};

use crate::circuit::Circuit;
use crate::errors::raise;

#[pyfunction]
pub fn format_of(content: &[u8]) -> &'static str {
    Format::detect("", content).0.into()
}

#[pyfunction]
pub fn parse(py: Python<'_>, text: &str, folder: PathBuf) -> PyResult<Circuit> {
    let include =
        |name: &str| std::fs::read(folder.join(name)).map_err(|cause| Error::unreadable(name, cause));
    py.detach(|| qasm::parse(text.as_bytes(), &include))
        .map(|circuit| Circuit(circuit.into(), Default::default()))
        .map_err(raise)
}

#[pyfunction]
pub fn native_instruction(name: &str) -> Option<&'static str> {
    Native::named(name).map(Into::into)
}

#[pyfunction]
pub fn names_before_export(names: Vec<String>) -> Vec<String> {
    qasm::names_before_export(&names)
}
