//! Qiskit's instructions as operations, where each is a library gate with numbers for angles, a measurement or a reset.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyTuple, PyType};
use qcanon_core::circuit::{Angles, Bit, Gate, GateOp, Op, Operands, Qubit};

type Any<'py> = Bound<'py, PyAny>;

/// What the instructions of one class are.
#[derive(Clone, Copy)]
enum Class {
    /// A gate, and the state that its controls must have if that can be changed.
    Gate(Gate, Option<usize>),
    Measure,
    Reset,
    Nothing,
}

impl Class {
    fn described(description: Any) -> Option<Self> {
        let (name, control_state): (PyBackedStr, _) = description.extract().ok()?;
        Some(match &*name {
            "measure" => Self::Measure,
            "reset" => Self::Reset,
            "" => Self::Nothing,
            gate => Self::Gate(Gate::named(gate)?, control_state),
        })
    }
}

/// Fills `numbers` with the numbers of these qubits or bits, if they are as many.
fn number<'py, T: TryFrom<usize>>(
    wires: Any<'py>,
    places: &Bound<'py, PyDict>,
    numbers: &mut [T],
) -> Option<()> {
    let wires = wires.cast_into::<PyTuple>().ok().filter(|wires| wires.len() == numbers.len())?;
    for (slot, wire) in numbers.iter_mut().zip(wires.iter_borrowed()) {
        *slot = places.get_item(wire).ok()??.extract::<usize>().ok()?.try_into().ok()?;
    }
    Some(())
}

fn angles_of(operation: &Any, count: usize) -> Option<Angles> {
    let mut angles = Angles::default();
    if count > 0 {
        let values = operation.getattr(intern!(operation.py(), "params")).ok()?.cast_into::<PyList>().ok()?;
        (values.len() == count).then_some(())?;
        for (angle, value) in angles.iter_mut().zip(values) {
            (value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>()).then_some(())?;
            *angle = value.extract().ok()?;
        }
    }
    Some(angles)
}

/// The operations of `steps`, or `None` at anything else. `_core.pyi` describes the arguments.
pub fn operations<'py>(
    steps: &Bound<'py, PyList>,
    classes: &Bound<'py, PyDict>,
    places: &Bound<'py, PyDict>,
) -> Option<Vec<Op>> {
    let (py, mut ops) = (steps.py(), Vec::with_capacity(steps.len()));
    let mut met: Vec<(Bound<PyType>, Class)> = Vec::new();
    for step in steps {
        let operation = step.getattr(intern!(py, "operation")).ok()?;
        let kind = operation.get_type();
        let class = match met.iter().find(|(known, _)| known.is(&kind)) {
            Some((_, class)) => *class,
            None => {
                let class = Class::described(classes.get_item(&kind).ok()??)?;
                met.push((kind, class));
                class
            }
        };
        let qubits =
            |numbers: &mut [Qubit]| number(step.getattr(intern!(py, "qubits")).ok()?, places, numbers);
        let mut operands = Operands::default();
        ops.push(match class {
            Class::Nothing => continue,
            Class::Reset => qubits(&mut operands[..1]).map(|()| Op::Reset(operands[0]))?,
            Class::Measure => {
                let mut bit: [Bit; 1] = [0];
                number(step.getattr(intern!(py, "clbits")).ok()?, places, &mut bit)?;
                qubits(&mut operands[..1]).map(|()| Op::Measure(operands[0], bit[0]))?
            }
            Class::Gate(gate, control_state) => {
                if let Some(closed) = control_state {
                    let state: usize = operation.getattr(intern!(py, "ctrl_state")).ok()?.extract().ok()?;
                    (state == closed).then_some(())?;
                }
                let record = gate.record();
                qubits(&mut operands[..record.qubits])?;
                Op::Gate(GateOp::new(
                    gate,
                    &operands,
                    &angles_of(&operation, record.angles)?[..record.angles],
                ))
            }
        });
    }
    Some(ops)
}
