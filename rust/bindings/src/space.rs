//! Tables of single edits, and the programs that are made of them.

use std::sync::Arc;

use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyInt;
use qcanon_core::circuit::Nested;
use qcanon_core::mutants::{self, Number, SingleEdit};
use qcanon_core::read::corpus::{Choice, Entry, Members, Place, Program};

use crate::circuit::Circuit;
use crate::errors::raise;
use crate::ops::Trees;

type Any<'py> = Bound<'py, PyAny>;

fn to_number(number: &Any) -> PyResult<Number> {
    match number.extract::<u64>() {
        Ok(small) => Ok(small.into()),
        Err(_) => number.str()?.to_str()?.parse().map_err(|_| PyValueError::new_err("no mutant's number")),
    }
}

fn to_edit(edit: &Any, is_spliced: bool) -> PyResult<SingleEdit> {
    let (name, at, removed, line): (String, usize, usize, Option<Any>) = edit.extract()?;
    let added =
        match line.filter(|_| is_spliced).map(|op| Trees::default().statement(&op, None)).transpose()? {
            None => None,
            Some(Nested::Op(op)) => Some(op),
            Some(_) => return Err(PyValueError::new_err("control flow cannot be spliced")),
        };
    Ok(SingleEdit { name: name.into(), at, removes: removed > 0, added })
}

#[pyclass(frozen, module = "qcanon._core")]
pub struct Space(Arc<mutants::Space>);

impl Space {
    fn number(&self, number: &Any) -> PyResult<Number> {
        let number = Some(to_number(number)?).filter(|number| number < self.0.size());
        number.ok_or_else(|| PyIndexError::new_err("no such mutant"))
    }
}

#[pymethods]
impl Space {
    #[new]
    fn new(sites: Vec<Vec<Any>>, order: usize, original: Option<&Circuit>) -> PyResult<Self> {
        let site = |edits: &Vec<Any>| {
            let mut site = Vec::with_capacity(edits.len());
            edits
                .iter()
                .try_for_each(|edit| to_edit(edit, original.is_some()).map(|edit| site.push(edit)))?;
            Ok(site)
        };
        let sites = sites.iter().map(site).collect::<PyResult<_>>()?;
        let space = mutants::Space::new(sites, order, original.map(|original| original.0.clone()));
        Ok(Self(space.map_err(raise)?.into()))
    }

    #[getter]
    fn size<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        py.get_type::<PyInt>().call1((self.0.size().to_string(),))
    }

    fn under_one_scheme(&self) -> Self {
        Self(self.0.under_one_scheme().into())
    }

    fn choices(&self, number: &Any) -> PyResult<Vec<(usize, usize)>> {
        Ok(self.0.choices(&self.number(number)?).into_vec())
    }

    fn name(&self, number: &Any) -> PyResult<String> {
        let mut name = String::new();
        self.0.write_name(&self.number(number)?, &mut name);
        Ok(name)
    }
}

/// A program's name, its original's path and text, the folder of its mutants, their space, and their numbers.
pub type ProgramTuple<'py> = (String, String, Vec<u8>, String, PyRef<'py, Space>, Option<Vec<Any<'py>>>);

pub fn to_program(program: ProgramTuple, by_path: bool) -> PyResult<Program> {
    let (name, path, text, folder, space, numbers) = program;
    let numbers =
        numbers.map(|numbers| numbers.iter().map(to_number).collect::<PyResult<_>>()).transpose()?;
    let choice = numbers.map_or(Choice::All, if by_path { Choice::Sample } else { Choice::Sequence });
    let mutants = Members::of_space(folder, space.0.clone(), choice).map_err(raise)?;
    Ok(Program {
        name,
        original: Some(Entry { path: path.into(), place: Place::Bytes(text.into()) }),
        mutants,
    })
}
