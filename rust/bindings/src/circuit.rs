//! Circuits and options.

use std::sync::Arc;

use pyo3::prelude::*;
use qcanon_core::circuit::{self, Scheme};
use qcanon_core::read::qasm::Lines;
use qcanon_core::{Word, limits};

use crate::errors::raise;
use crate::ops::{OpTuple, Trees, to_tuple};

#[pyclass(frozen, module = "qcanon._core")]
pub struct Options(pub qcanon_core::Options);

#[pymethods]
impl Options {
    #[new]
    fn new(level: &str, relabel: bool, measurements: &str, tolerance: f64) -> PyResult<Self> {
        let (level, measurements) =
            (Word::named(level).map_err(raise)?, Word::named(measurements).map_err(raise)?);
        qcanon_core::Options { level, relabel, measurements, tolerance }.checked().map(Self).map_err(raise)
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
