//! Results, which stay in Rust until a column is asked for.

use std::collections::{BTreeMap, HashSet};

use pyo3::exceptions::{PyIndexError, PyKeyError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList, PyString};
use qcanon_core::mutants::Change;
use qcanon_core::results;
use qcanon_core::{Verdict, Word};

use crate::corpus::Corpus;
use crate::errors::raise;
use crate::threads::pool;

#[pyclass(module = "qcanon._core")]
pub struct Table(pub results::Table);

impl Table {
    fn section(&mut self, program: usize) -> PyResult<&mut results::Section> {
        self.0.sections.get_mut(program).ok_or_else(|| PyIndexError::new_err("no such program"))
    }
}

#[pymethods]
impl Table {
    fn __len__(&self) -> usize {
        self.0.sections.iter().map(|section| section.rows.len()).sum()
    }

    #[new]
    fn new(columns: &Bound<'_, PyDict>) -> PyResult<Self> {
        let columns = columns
            .iter()
            .map(|(name, cells)| Ok((name.extract()?, cells.extract()?)))
            .collect::<PyResult<_>>()?;
        results::Table::from_columns(columns).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn joined(tables: Vec<PyRef<'_, Self>>) -> PyResult<Self> {
        let (first, rest) =
            tables.split_first().ok_or_else(|| PyValueError::new_err("there are no tables to join"))?;
        let mut joined = first.0.clone();
        rest.iter().try_for_each(|table| joined.append(&table.0)).map_err(raise)?;
        Ok(Self(joined))
    }

    fn record(&mut self, corpus: &Corpus, options: String) {
        self.0.options = options;
        for (section, program) in self.0.sections.iter_mut().zip(&corpus.inner.programs) {
            section.original = program.original.as_ref().map(|entry| entry.path.to_string());
        }
    }

    fn rename(&mut self, program: usize, name: String, classes: Vec<Option<u32>>) -> PyResult<()> {
        let section = self.section(program)?;
        section.program = name;
        section.rows.iter_mut().zip(classes).for_each(|(row, class)| row.class = class);
        Ok(())
    }

    fn describe(
        &mut self,
        program: usize,
        mutant: usize,
        edit: (String, String, u32, String),
    ) -> PyResult<()> {
        let change = Change::new(Word::named(&edit.0).map_err(raise)?, &edit.1, edit.2, &edit.3);
        let row = self.section(program)?.rows.get_mut(mutant);
        row.ok_or_else(|| PyIndexError::new_err("no such row"))?.change = Some(change);
        Ok(())
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.columns().map(|column| (column.name(), <&str>::from(column.kind()))).into_py_dict(py)
    }

    fn texts<'py>(&self, py: Python<'py>, column: &str) -> PyResult<Bound<'py, PyList>> {
        let column = self
            .0
            .columns()
            .find(|found| found.name() == column)
            .ok_or_else(|| PyKeyError::new_err(column.to_owned()))?;
        let (texts, mut text) = (PyList::empty(py), String::new());
        let mut last = PyString::new(py, "");
        for place in self.0.places() {
            text.clear();
            column.write(&mut text, &place);
            // Runs of one value share one object.
            if last != text.as_str() {
                last = PyString::new(py, &text);
            }
            texts.append(&last)?;
        }
        Ok(texts)
    }

    fn classes(&self) -> Vec<u8> {
        self.0.rows().flat_map(|(_, row)| row.class.map_or(-1, i64::from).to_ne_bytes()).collect()
    }

    fn distances(&self) -> Vec<u8> {
        self.0.rows().flat_map(|(_, row)| row.distance.unwrap_or(f64::NAN).to_ne_bytes()).collect()
    }

    fn counts(&self) -> BTreeMap<&'static str, usize> {
        let count = |verdict| self.0.rows().filter(|(_, row)| row.verdict == Some(verdict)).count();
        let (mutants, left) = (self.__len__(), self.0.unique().count());
        let (equivalent, errors) = (count(Verdict::Equivalent), count(Verdict::Error));
        BTreeMap::from([
            ("programs", self.0.sections.len()),
            ("mutants", mutants),
            ("equivalent", equivalent),
            ("duplicates", mutants - equivalent - errors - left),
            ("left", left),
            ("errors", errors),
            ("unknown", count(Verdict::Unknown)),
        ])
    }

    fn unique(&self) -> Vec<String> {
        self.0.unique().collect()
    }

    fn errors(&self, most: usize) -> Vec<&str> {
        let mut seen = HashSet::new();
        let failed = self.0.rows().filter(|(_, row)| row.verdict == Some(Verdict::Error));
        failed
            .filter_map(|(_, row)| Some(row.detail.as_ref()?.as_str()))
            .filter(|detail| seen.insert(*detail))
            .take(most)
            .collect()
    }

    fn write_csv(&self, write: &Bound<'_, PyAny>, jobs: usize) -> PyResult<()> {
        self.0.write_csv(&pool(jobs, Default::default())?, |piece| {
            write.py().check_signals()?;
            write.call1((piece,)).map(drop)
        })
    }
}
