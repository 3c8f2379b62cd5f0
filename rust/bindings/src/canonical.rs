//! Canonical forms.

use pyo3::prelude::*;
use qcanon_core::canon;

use crate::circuit::{Circuit, Options};
use crate::errors::raise;
use crate::threads::Watch;

/// Up to this many qubits times operations, a form is made sooner than anyone could press Ctrl-C.
const QUICK_SIZE: usize = 1 << 16;

type VertexTuple = (u32, Option<String>, Vec<String>, Option<f64>);

#[pyclass(frozen, module = "qcanon._core")]
pub struct Canonical(canon::Canonical);

#[pymethods]
impl Canonical {
    #[new]
    fn new(py: Python<'_>, circuit: &Circuit, options: &Options) -> PyResult<Self> {
        let build = || canon::Canonical::new(&circuit.0, &options.get());
        let built = if circuit.0.qubits * circuit.0.ops.len() <= QUICK_SIZE {
            py.detach(build)
        } else {
            Watch::default().run(py, |_| build())?
        };
        built.map(Self).map_err(raise)
    }

    fn hash(&self) -> String {
        self.0.hash().to_string()
    }

    fn encoded(&self) -> &[u8] {
        self.0.bytes()
    }

    fn text(&self) -> String {
        self.0.text()
    }

    fn nodes(&self) -> Vec<VertexTuple> {
        self.0
            .vertices()
            .into_iter()
            .map(|vertex| (vertex.layer, vertex.label, vertex.paulis, vertex.angle))
            .collect()
    }

    fn edges(&self, py: Python<'_>) -> PyResult<Vec<(usize, usize)>> {
        Watch::default().run(py, |_| self.0.edges())
    }
}
