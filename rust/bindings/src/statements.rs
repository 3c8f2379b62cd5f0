//! Trees of operations as the tuples that `_core.pyi` describes: the way back from `ops.rs`.

use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use qcanon_core::circuit::classical::{Expression, Type, Unary, Value};
use qcanon_core::circuit::{Bit, Formula, Meaning, Nested, Op, Qubit};

use crate::ops::Trees;

type Any<'py> = Bound<'py, PyAny>;

/// A whole number as written has the width 0 here.
fn type_tuple(ty: Type) -> (String, usize) {
    (ty.kind.to_string(), if ty == Type::LITERAL { 0 } else { ty.width })
}

/// Narrow arithmetic gets a cast to its own type, since OpenQASM 3 would promote it.
fn expression<'py>(py: Python<'py>, whole: &Expression) -> PyResult<Any<'py>> {
    let tuple = outermost(py, whole)?;
    if whole.may_overflow() {
        ("cast", type_tuple(whole.ty()), tuple).into_bound_py_any(py)
    } else {
        Ok(tuple)
    }
}

fn outermost<'py>(py: Python<'py>, whole: &Expression) -> PyResult<Any<'py>> {
    let part = |operand| expression(py, operand);
    match whole {
        Expression::Constant(Value::Real(number)) => {
            ("value", type_tuple(Type::FLOAT), number).into_bound_py_any(py)
        }
        Expression::Constant(Value::Whole(ty, number)) => {
            ("value", type_tuple(*ty), PyBytes::new(py, &number.to_le_bytes())).into_bound_py_any(py)
        }
        Expression::Load(ty, bits) => {
            ("load", type_tuple(*ty), PyTuple::new(py, bits.iter())?).into_bound_py_any(py)
        }
        Expression::Cast(ty, operand) if *ty == operand.ty() => {
            ("cast", type_tuple(*ty), outermost(py, operand)?).into_bound_py_any(py)
        }
        Expression::Cast(ty, operand) => ("cast", type_tuple(*ty), part(operand)?).into_bound_py_any(py),
        Expression::Unary(Unary::Function(function), operand) => {
            (function.to_string(), part(operand)?).into_bound_py_any(py)
        }
        Expression::Unary(operator, operand) => (operator.to_string(), part(operand)?).into_bound_py_any(py),
        Expression::Binary(operator, operands, _) => {
            (operator.to_string(), part(&operands[0])?, part(&operands[1])?).into_bound_py_any(py)
        }
    }
}

fn formula<'py>(py: Python<'py>, whole: &Formula) -> PyResult<Any<'py>> {
    if let Some(number) = whole.number() {
        return number.into_bound_py_any(py);
    }
    let part = |operand| formula(py, operand);
    let mut sum = vec!["+".into_bound_py_any(py)?, whole.constant.into_bound_py_any(py)?];
    for (atom, times) in &whole.terms {
        let atom = match atom.meaning() {
            Meaning::Parameter(name) => ("parameter", name).into_bound_py_any(py),
            Meaning::Function(function, x) => (function.to_string(), part(x)?).into_bound_py_any(py),
            Meaning::Product(a, b) => ("*", part(a)?, part(b)?).into_bound_py_any(py),
            Meaning::Power(a, b) => ("**", part(a)?, part(b)?).into_bound_py_any(py),
        };
        sum.push(("*", times, atom?).into_bound_py_any(py)?);
    }
    PyTuple::new(py, sum).map(Bound::into_any)
}

fn type_of_stored(value: &Expression) -> PyResult<Type> {
    match value {
        Expression::Constant(value) => Ok(value.ty()),
        Expression::Load(ty, _) | Expression::Cast(ty, _) => Ok(*ty),
        _ => Err(PyValueError::new_err("an assignment has no type")),
    }
}

fn flow<'py>(py: Python<'py>, bits: &[Bit], detail: impl IntoPyObject<'py>) -> PyResult<Any<'py>> {
    ("flow", (), (), bits, py.None(), detail).into_bound_py_any(py)
}

fn operation<'py>(py: Python<'py>, op: &Op) -> PyResult<Any<'py>> {
    let plain = |name: &str, angles: &[f64]| {
        (name, op.qubits(), angles, op.bits(), py.None(), py.None()).into_bound_py_any(py)
    };
    match op {
        Op::Gate(gate) => plain(gate.gate.record().name, &gate.angles[..gate.gate.record().angles]),
        Op::Measure(..) => plain("measure", &[]),
        Op::Reset(_) => plain("reset", &[]),
        Op::Opaque(opaque) => plain(&format!("opaque:{}", opaque.label), &[]),
        Op::Symbolic(gate) => {
            let name = gate.gate.record().name;
            let angles = gate.angles.iter().map(|angle| formula(py, angle)).collect::<PyResult<Vec<_>>>()?;
            (name, op.qubits(), (), (), py.None(), (name, angles)).into_bound_py_any(py)
        }
        Op::Assign(assignment) => {
            let (ty, value) = (type_of_stored(&assignment.value)?, expression(py, &assignment.value)?);
            flow(py, &assignment.bits, ("store", type_tuple(ty), value))
        }
        Op::If(..) => guarded(py, &[Nested::Op(op.clone())]),
        Op::While(inner) => {
            let placed = |op: &Op| Nested::Op(op.renamed(&|at: Qubit| inner.qubits[usize::from(at)]));
            statement(py, &Nested::While(inner.test.clone(), inner.body.iter().map(placed).collect()))
        }
    }
}

/// The operations that a reader wrote out for one conditioned statement.
fn guarded<'py>(py: Python<'py>, ops: &[Nested]) -> PyResult<Any<'py>> {
    let (mut test, mut body) = (None, Vec::new());
    for op in ops {
        if let Nested::Op(Op::If(condition, inner)) = op {
            test = Some((&condition.bits, condition.negated));
            body.push(Nested::Op(Op::clone(inner)));
        }
    }
    flow(py, &[], ("each", test, block(py, &body)?))
}

fn statement<'py>(py: Python<'py>, tree: &Nested) -> PyResult<Any<'py>> {
    match tree {
        Nested::Op(op) => operation(py, op),
        Nested::Select(cases, default) => {
            let case = |(test, body): &(_, Vec<_>)| Ok((expression(py, test)?, block(py, body)?));
            let cases = cases.iter().map(case).collect::<PyResult<Vec<_>>>()?;
            flow(py, &[], (if cases.len() == 1 { "if" } else { "switch" }, cases, block(py, default)?))
        }
        Nested::While(test, body) => flow(py, &[], ("while", expression(py, test)?, block(py, body)?)),
        Nested::Rounds(rounds) => {
            let rounds = rounds.iter().map(|round| block(py, round)).collect::<PyResult<Vec<_>>>()?;
            flow(py, &[], ("rounds", rounds))
        }
        Nested::Break => flow(py, &[], ("break",)),
        Nested::Continue => flow(py, &[], ("continue",)),
    }
}

pub fn block<'py>(py: Python<'py>, trees: &[Nested]) -> PyResult<Vec<Any<'py>>> {
    let are_one_statement = |a: &Nested, b: &Nested| match (a, b) {
        (Nested::Op(Op::If(a, _)), Nested::Op(Op::If(b, _))) => Arc::ptr_eq(a, b),
        _ => false,
    };
    let convert = |run: &[Nested]| if let [only] = run { statement(py, only) } else { guarded(py, run) };
    trees.chunk_by(are_one_statement).map(convert).collect()
}

#[pyfunction]
pub fn normalised<'py>(statements: &Any<'py>) -> PyResult<Vec<Any<'py>>> {
    block(statements.py(), &Trees::default().block(statements, None)?)
}
