//! Circuits and options.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use qcanon_core::circuit::{self, Scheme};
use qcanon_core::read::qasm::Lines;
use qcanon_core::{Level, Scope, Word, limits};

use crate::errors::raise;
use crate::instructions::operations;
use crate::ops::{OpTuple, Trees, to_tuple};

#[pyclass(frozen, module = "qcanon._core")]
pub struct Options(qcanon_core::Options<'static>, Scope);

impl Options {
    pub fn get(&self) -> qcanon_core::Options<'_> {
        qcanon_core::Options { scope: &self.1, ..self.0 }
    }
}

#[pymethods]
impl Options {
    #[new]
    #[pyo3(signature = (level, relabel, measurements, tolerance, inputs = None, observe = None))]
    fn new(
        level: &str,
        relabel: bool,
        measurements: &str,
        tolerance: f64,
        inputs: Option<&str>,
        observe: Option<&str>,
    ) -> PyResult<Self> {
        let (level, measurements) =
            (Word::named(level).map_err(raise)?, Word::named(measurements).map_err(raise)?);
        let scope = Scope::new(level, inputs, observe).map_err(raise)?;
        let options = Self(
            qcanon_core::Options { level, relabel, measurements, tolerance, scope: Scope::USUAL },
            scope,
        );
        options.get().checked().map_err(raise)?;
        Ok(options)
    }

    #[staticmethod]
    fn qubit_list(text: &str, option: &str) -> PyResult<Vec<u16>> {
        qcanon_core::qubit_list(text, option).map_err(raise)
    }

    #[staticmethod]
    fn spelled(inputs: Option<&str>, observe: Option<&str>) -> PyResult<(Option<String>, Option<String>)> {
        Ok(Scope::new(Level::State, inputs, observe).map_err(raise)?.spelled().into())
    }
}

#[pyclass(frozen, module = "qcanon._core")]
pub struct Circuit(pub Arc<circuit::Circuit>, pub Lines);

#[pymethods]
impl Circuit {
    #[new]
    #[pyo3(signature = (qubits, bits, ops, variable_bits = 0))]
    fn new(qubits: usize, bits: usize, ops: &Bound<'_, PyAny>, variable_bits: usize) -> PyResult<Self> {
        limits::QUBITS.check(qubits).map_err(raise)?;
        let mut trees = Trees::default();
        let tree = trees.block(ops, None)?;
        let scheme = if trees.needs_c2 { Scheme::C2 } else { Scheme::C1 };
        Ok(Self(
            circuit::Circuit::from_tree(qubits, bits, tree, variable_bits, scheme).map_err(raise)?.into(),
            Lines::default(),
        ))
    }

    #[staticmethod]
    fn of_instructions<'py>(
        qubits: usize,
        bits: usize,
        steps: &Bound<'py, PyList>,
        classes: &Bound<'py, PyDict>,
        places: &Bound<'py, PyDict>,
    ) -> Option<Self> {
        let circuit = circuit::Circuit::checked(qubits, bits, operations(steps, classes, places)?).ok()?;
        Some(Self(circuit.into(), Lines::default()))
    }

    #[getter]
    fn qubits(&self) -> usize {
        self.0.qubits
    }

    #[getter]
    fn bits(&self) -> usize {
        self.0.bits
    }

    fn depth(&self) -> usize {
        self.0.depth()
    }

    fn ops(&self) -> Vec<OpTuple> {
        self.0.ops.iter().map(to_tuple).collect()
    }
}
