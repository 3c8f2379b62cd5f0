//! Corpora, and the reading of single circuits.

use std::sync::Arc;

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use qcanon_core::circuit;
use qcanon_core::corpus::{self, Entry, Format, Input, Place, Program};

use crate::circuit::Circuit;
use crate::errors::{from_exception, raise};

fn to_input(input: &Bound<'_, PyAny>) -> PyResult<Input> {
    let Ok((name, content)) = input.extract::<(String, Bound<'_, PyAny>)>() else {
        return Ok(Input::Path(input.extract()?));
    };
    let place = if let Ok(bytes) = content.cast::<PyBytes>() {
        Place::Bytes(bytes.as_bytes().into())
    } else if let Ok(circuit) = content.cast::<Circuit>() {
        Place::Circuit(circuit.get().0.clone())
    } else {
        Place::Broken(from_exception(&content))
    };
    Ok(Input::Entry(Entry { path: name.into(), place }))
}

/// A Python function as a reader that any thread may call.
pub fn to_reader(
    reader: &Py<PyAny>,
) -> impl Fn(Format, &str, &[u8]) -> qcanon_core::Result<circuit::Circuit> + Sync {
    move |format, path, content| {
        Python::attach(|py| {
            let read = || -> PyResult<_> {
                let circuit = reader.bind(py).call1((format.name(), path, content))?;
                Ok(circuit::Circuit::clone(&circuit.cast::<Circuit>()?.get().0))
            };
            read().map_err(|error| from_exception(error.value(py)))
        })
    }
}

fn read_entry(py: Python<'_>, entry: &Entry, reader: &Py<PyAny>) -> PyResult<Circuit> {
    py.detach(|| entry.circuit(&to_reader(reader), None))
        .map(|circuit| Circuit(Arc::new(circuit)))
        .map_err(raise)
}

#[pyfunction]
pub fn read(input: &Bound<'_, PyAny>, reader: Py<PyAny>) -> PyResult<Circuit> {
    let (py, input) = (input.py(), to_input(input)?);
    read_entry(py, &py.detach(|| input.into_entry()), &reader)
}

#[pyclass(frozen, module = "qcanon._core")]
pub struct Corpus {
    pub inner: corpus::Corpus,
    pub reader: Py<PyAny>,
}

impl Corpus {
    fn program(&self, program: usize) -> PyResult<&Program> {
        self.inner.programs.get(program).ok_or_else(|| PyIndexError::new_err("no such program"))
    }

    fn entry(&self, program: usize, mutant: Option<usize>) -> PyResult<&Entry> {
        let program = self.program(program)?;
        let entry = mutant.map_or(program.original.as_ref(), |mutant| program.mutants.get(mutant));
        entry.ok_or_else(|| PyIndexError::new_err("no such circuit"))
    }
}

#[pymethods]
impl Corpus {
    #[new]
    fn new(
        py: Python<'_>,
        inputs: Vec<Bound<'_, PyAny>>,
        original: Option<Bound<'_, PyAny>>,
        reader: Py<PyAny>,
    ) -> PyResult<Self> {
        let inputs = inputs.iter().map(to_input).collect::<PyResult<_>>()?;
        let original = original.as_ref().map(to_input).transpose()?.map(Input::into_entry);
        Ok(Self { inner: py.detach(|| corpus::Corpus::open(inputs, original)).map_err(raise)?, reader })
    }

    fn __len__(&self) -> usize {
        self.inner.mutants()
    }

    fn programs(&self) -> Vec<(&str, Option<&str>, usize)> {
        let programs = self.inner.programs.iter();
        programs
            .map(|program| {
                (&*program.name, program.original.as_ref().map(|entry| &*entry.path), program.mutants.len())
            })
            .collect()
    }

    fn paths(&self, program: usize) -> PyResult<Vec<&str>> {
        Ok(self.program(program)?.mutants.iter().map(|entry| &*entry.path).collect())
    }

    fn content(&self, program: usize, mutant: Option<usize>) -> PyResult<Vec<u8>> {
        Ok(self.entry(program, mutant)?.content().map_err(raise)?.into_owned())
    }

    fn circuit(&self, py: Python<'_>, program: usize, mutant: Option<usize>) -> PyResult<Circuit> {
        read_entry(py, self.entry(program, mutant)?, &self.reader)
    }

    fn select(&self, py: Python<'_>, parts: Vec<(usize, Option<Vec<usize>>)>) -> PyResult<Self> {
        let part = |(index, chosen): (usize, Option<Vec<usize>>)| {
            let Program { name, original, mutants } = self.program(index)?;
            let chosen = chosen.unwrap_or_else(|| (0..mutants.len()).collect());
            let mutants = chosen
                .into_iter()
                .map(|mutant| self.entry(index, Some(mutant)).cloned())
                .collect::<PyResult<_>>()?;
            Ok(Program { name: name.clone(), original: original.clone(), mutants })
        };
        let programs = parts.into_iter().map(part).collect::<PyResult<_>>()?;
        Ok(Self { inner: corpus::Corpus { programs }, reader: self.reader.clone_ref(py) })
    }

    fn digests(&self, py: Python<'_>, program: usize) -> PyResult<Vec<Option<String>>> {
        let Program { original, mutants, .. } = self.program(program)?;
        let entries = std::iter::once(original.as_ref()).chain(mutants.iter().map(Some));
        let reader = to_reader(&self.reader);
        Ok(py.detach(|| entries.map(|entry| Some(format!("{:032x}", entry?.digest(&reader)?))).collect()))
    }
}
