//! Corpora, and the reading of single circuits.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use qcanon_core::Error;
use qcanon_core::circuit::Nested;
use qcanon_core::read::corpus::{self, Entry, Input, Place, Program};
use qcanon_core::read::qasm::Lines;

use crate::circuit::Circuit;
use crate::errors::{from_exception, raise};
use crate::reader::{PythonHost, Warnings, call_reader};
use crate::space::{ProgramTuple, to_program};
use crate::statements;
use crate::threads::Watch;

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

/// Up to this size, a file is read sooner than anyone could press Ctrl-C, unless Python reads it.
const QUICK_BYTES: u64 = 1 << 20;

fn read_entry(py: Python<'_>, entry: &Entry, reader: &Py<PyAny>) -> PyResult<Circuit> {
    let is_quick = match &entry.place {
        Place::File(path) => path.metadata().is_ok_and(|file| file.len() <= QUICK_BYTES),
        place => matches!(place, Place::Circuit(_)),
    };
    let circuit = if is_quick {
        let stop = OnceLock::new();
        let here = |format, path: &str, content: &[u8]| {
            let read = Python::attach(|py| call_reader(reader.bind(py), format, path, content));
            read.unwrap_or_else(|exception| Err(Error::unreadable(path, stop.get_or_init(|| exception))))
        };
        let warnings = Warnings::default();
        let circuit = py.detach(|| entry.circuit_with_lines(&PythonHost(here, &warnings)));
        warnings.issue(py)?;
        stop.into_inner().map_or(Ok(circuit), Err)?
    } else {
        Watch { reader: Some(reader), ..Watch::default() }
            .run(py, |reader| entry.circuit_with_lines(reader))?
    };
    circuit.map(|(circuit, lines)| Circuit(Arc::new(circuit), lines)).map_err(raise)
}

#[pyclass(module = "qcanon._core")]
#[derive(Default)]
pub struct Finder(corpus::Finder);

#[pymethods]
impl Finder {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn read(&mut self, input: &Bound<'_, PyAny>, reader: Py<PyAny>) -> PyResult<Circuit> {
        let entry = match to_input(input)? {
            Input::Entry(entry) => entry,
            Input::Path(path) if path.is_file() => Entry::file(path),
            // Listing an archive, or waiting for a pipe, can take long.
            path => Watch::default().run(input.py(), |_| self.0.entry(path))?,
        };
        read_entry(input.py(), &entry, &reader)
    }
}

#[pyfunction]
pub fn read(input: &Bound<'_, PyAny>, reader: Py<PyAny>) -> PyResult<Circuit> {
    Finder::default().read(input, reader)
}

#[pyfunction]
pub fn path_text(path: PathBuf) -> String {
    corpus::path_text(&path).into_owned()
}

#[pyfunction]
pub fn text_path(text: &str) -> OsString {
    corpus::text_path(text).into()
}

#[pyfunction]
pub fn included_files(path: PathBuf) -> Vec<OsString> {
    corpus::included_files(&path).into_iter().map(PathBuf::into_os_string).collect()
}

/// A name, perhaps another original, further mutants, a program, and the mutants that are taken from it.
type Part<'py> = (String, Option<Bound<'py, PyAny>>, Vec<Bound<'py, PyAny>>, usize, Vec<usize>);

#[pyclass(frozen, module = "qcanon._core")]
pub struct Corpus {
    pub inner: corpus::Corpus,
    pub reader: Py<PyAny>,
}

impl Corpus {
    pub fn program(&self, program: usize) -> PyResult<&Program> {
        self.inner.programs.get(program).ok_or_else(|| PyIndexError::new_err("no such program"))
    }

    pub fn entry(&self, program: usize, mutant: Option<usize>) -> PyResult<&Entry> {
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
        let original = original.as_ref().map(to_input).transpose()?;
        let inner = Watch { reader: Some(&reader), ..Watch::default() }
            .run(py, |host| corpus::Corpus::open(inputs, original, host))?
            .map_err(raise)?;
        Ok(Self { inner, reader })
    }

    #[staticmethod]
    fn of_edits(programs: Vec<ProgramTuple>, by_path: bool, reader: Py<PyAny>) -> PyResult<Self> {
        let programs =
            programs.into_iter().map(|program| to_program(program, by_path)).collect::<PyResult<_>>()?;
        Ok(Self { inner: corpus::Corpus { programs, files: Vec::new() }, reader })
    }

    fn __len__(&self) -> usize {
        self.inner.mutants()
    }

    fn programs(&self) -> Vec<(&str, Option<&str>, usize)> {
        let programs = self.inner.programs.iter();
        programs
            .map(|program| {
                (&*program.name, program.original.as_ref().map(|entry| &*entry.path), program.mutants.count())
            })
            .collect()
    }

    fn files(&self) -> Vec<&OsStr> {
        self.inner.files.iter().map(|path| path.as_os_str()).collect()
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

    fn outline<'py>(
        &self,
        py: Python<'py>,
        program: usize,
        mutant: Option<usize>,
    ) -> PyResult<(Circuit, Vec<Bound<'py, PyAny>>)> {
        let entry = self.entry(program, mutant)?;
        let (circuit, tree) = Watch { reader: Some(&self.reader), ..Watch::default() }
            .run(py, |reader| entry.circuit_with_tree(reader))?
            .map_err(raise)?;
        let tree = tree.unwrap_or_else(|| circuit.ops.iter().cloned().map(Nested::Op).collect());
        Ok((Circuit(Arc::new(circuit), Lines::default()), statements::block(py, &tree)?))
    }

    fn has_dynamic_mismatch(&self, py: Python<'_>, program: usize) -> PyResult<bool> {
        let Program { original, mutants, .. } = self.program(program)?;
        Watch { reader: Some(&self.reader), ..Watch::default() }.run(py, |reader| {
            let (mut readouts, mut is_dynamic) = (HashSet::new(), false);
            for circuit in
                original.iter().chain(mutants.iter()).filter_map(|entry| entry.circuit(reader).ok())
            {
                let split = circuit.split(&Default::default());
                is_dynamic |= !split.body.iter().all(|op| op.is_unitary());
                readouts.insert(split.readout);
            }
            is_dynamic && readouts.len() > 1
        })
    }

    fn select(&self, py: Python<'_>, parts: Vec<(usize, Option<Vec<usize>>)>) -> PyResult<Self> {
        let part = |(index, chosen): (usize, Option<Vec<usize>>)| {
            let Program { name, original, mutants } = self.program(index)?;
            let chosen = chosen.unwrap_or_else(|| (0..mutants.len()).collect());
            let mutants = chosen
                .into_iter()
                .map(|mutant| self.entry(index, Some(mutant)).cloned())
                .collect::<PyResult<Vec<_>>>()?
                .into();
            Ok(Program { name: name.clone(), original: original.clone(), mutants })
        };
        let programs = parts.into_iter().map(part).collect::<PyResult<_>>()?;
        Ok(Self { inner: corpus::Corpus { programs, files: Vec::new() }, reader: self.reader.clone_ref(py) })
    }

    fn included(&self, program: usize, mutant: Option<usize>) -> PyResult<Vec<(String, Vec<u8>)>> {
        self.entry(program, mutant)?.included().map_err(raise)
    }

    fn assembled(&self, py: Python<'_>, parts: Vec<Part<'_>>) -> PyResult<Self> {
        let part = |(name, original, given, index, chosen): Part| {
            let entry = |input: &Bound<'_, PyAny>| Ok(corpus::Finder::default().entry(to_input(input)?));
            let own = chosen.into_iter().map(|mutant| self.entry(index, Some(mutant)).cloned());
            let mutants = given.iter().map(entry).chain(own).collect::<PyResult<Vec<_>>>()?.into();
            let original = match original {
                Some(original) => Some(entry(&original)?),
                None => self.program(index)?.original.clone(),
            };
            Ok(Program { name, original, mutants })
        };
        let programs = parts.into_iter().map(part).collect::<PyResult<_>>()?;
        Ok(Self { inner: corpus::Corpus { programs, files: Vec::new() }, reader: self.reader.clone_ref(py) })
    }

    fn digests(&self, py: Python<'_>, program: usize) -> PyResult<Vec<Option<String>>> {
        let Program { original, mutants, .. } = self.program(program)?;
        let entries = std::iter::once(original.as_ref()).chain(mutants.iter().map(Some));
        Watch { reader: Some(&self.reader), ..Watch::default() }
            .run(py, |reader| entries.map(|entry| Some(format!("{:032x}", entry?.digest(reader)?))).collect())
    }
}
