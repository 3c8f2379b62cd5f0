//! Circuits and options.

use std::sync::Arc;

use pyo3::prelude::*;
use qcanon_core::circuit::{self, Bit, Condition, Gate, GateOp, Op, Opaque, Qubit};
use qcanon_core::{Code, Error, Word, limits};

use crate::errors::raise;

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

pub type OpTuple<Q> = (String, Vec<Q>, Vec<f64>, Vec<Bit>, Option<(Vec<(Bit, bool)>, bool)>);

pub fn from_tuple((name, qubits, angles, bits, condition): OpTuple<usize>) -> qcanon_core::Result<Op> {
    let qubits: Vec<_> =
        qubits.into_iter().map(|qubit| Qubit::try_from(qubit).unwrap_or(Qubit::MAX)).collect();
    let fits = |gate: &Gate| (gate.record().qubits, gate.record().angles) == (qubits.len(), angles.len());
    let op = match (name.as_str(), &qubits[..], &bits[..]) {
        ("measure", [qubit], [bit]) => Op::Measure(*qubit, *bit),
        ("reset", [qubit], []) => Op::Reset(*qubit),
        _ => match (name.strip_prefix("opaque:"), Gate::named(&name).filter(fits)) {
            (Some(label), _) => Op::Opaque(Arc::new(Opaque { label: label.to_owned(), qubits, bits })),
            (_, Some(gate)) => Op::Gate(GateOp::new(gate, &qubits, &angles)),
            _ => {
                return Err(Error::new(Code::Invalid, format!("no operation '{name}' takes these operands")));
            }
        },
    };
    let Some((mut bits, negated)) = condition else { return Ok(op) };
    bits.sort_unstable();
    Ok(Op::If(Arc::new(Condition { bits, negated }), Arc::new(op)))
}

fn to_tuple(op: &Op) -> OpTuple<Qubit> {
    let (name, angles) = match op {
        Op::Gate(gate) => (gate.gate.record().name.to_owned(), &gate.angles[..gate.gate.record().angles]),
        Op::Measure(..) => ("measure".to_owned(), &[][..]),
        Op::Reset(_) => ("reset".to_owned(), &[][..]),
        Op::Opaque(opaque) => (format!("opaque:{}", opaque.label), &[][..]),
        Op::If(condition, op) => {
            let (name, qubits, angles, bits, _) = to_tuple(op);
            return (name, qubits, angles, bits, Some((condition.bits.clone(), condition.negated)));
        }
    };
    (name, op.qubits().to_vec(), angles.to_vec(), op.bits(), None)
}

#[pyclass(frozen, module = "qcanon._core")]
pub struct Circuit(pub Arc<circuit::Circuit>);

#[pymethods]
impl Circuit {
    #[new]
    fn new(qubits: usize, bits: usize, ops: Vec<OpTuple<usize>>) -> PyResult<Self> {
        limits::QUBITS.check(qubits).map_err(raise)?;
        let ops = ops.into_iter().map(from_tuple).collect::<Result<_, _>>().map_err(raise)?;
        Ok(Self(circuit::Circuit::checked(qubits, bits, ops).map_err(raise)?.into()))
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

    fn ops(&self) -> Vec<OpTuple<Qubit>> {
        self.0.ops.iter().map(to_tuple).collect()
    }
}
