//! Operations, expressions and formulas, to and from the tuples that `_core.pyi` describes.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use qcanon_core::circuit::classical::{Expression, Integer, Kind, Type, Value};
use qcanon_core::circuit::{
    Bit, Condition, FIRST_HIDDEN, Formula, Function, Gate, GateOp, Nested, Op, Opaque, Qubit, flow,
};
use qcanon_core::{Code, Error, limits};

use crate::errors::raise;

type ConditionTuple = Option<(Vec<(Bit, bool)>, bool)>;
pub type OpTuple = (String, Vec<Qubit>, Vec<f64>, Vec<Bit>, ConditionTuple);
type Any<'py> = Bound<'py, PyAny>;

fn parsed<T: std::str::FromStr>(word: &str) -> PyResult<T> {
    word.parse().map_err(|_| unknown(word))
}

fn unknown(word: &str) -> PyErr {
    PyValueError::new_err(format!("the core has no '{word}'"))
}

fn to_type(ty: &Any) -> PyResult<Type> {
    let (kind, width): (String, usize) = ty.extract()?;
    if width == 0 && kind == "int" {
        return Ok(Type::LITERAL);
    }
    limits::BITS.check(width).map_err(raise)?;
    Ok(Type { kind: parsed(&kind)?, width })
}

fn to_expression(tuple: &Any) -> PyResult<Expression> {
    let (tag, part) = (tuple.get_item(0)?.extract::<String>()?, |k: usize| tuple.get_item(k));
    let operand = |k: usize| to_expression(&part(k)?);
    match (tag.as_str(), tuple.len()?) {
        ("value", _) => match to_type(&part(1)?)? {
            Type { kind: Kind::Float, .. } => Value::real(part(2)?.extract()?),
            ty => Value::wrapped(ty, Integer::from_le_bytes(&part(2)?.extract::<Vec<u8>>()?)),
        }
        .map(Expression::from),
        ("load", _) => Ok(Expression::Load(to_type(&part(1)?)?, part(2)?.extract::<Vec<Bit>>()?.into())),
        ("cast", _) => operand(2)?.cast(to_type(&part(1)?)?),
        (operator, 2) => operand(1)?.unary(parsed(operator)?),
        (operator, _) => operand(1)?.binary(parsed(operator)?, operand(2)?),
    }
    .map_err(raise)
}

fn to_formula(value: &Any) -> PyResult<Formula> {
    let Ok(tuple) = value.cast::<PyTuple>() else { return Ok(value.extract::<f64>()?.into()) };
    let tag: String = tuple.get_item(0)?.extract()?;
    if tag == "parameter" {
        return Formula::parameter(&tuple.get_item(1)?.extract::<String>()?).map_err(raise);
    }
    let operands = tuple.iter().skip(1).map(|operand| to_formula(&operand)).collect::<PyResult<Vec<_>>>()?;
    match (tag.as_str(), &operands[..]) {
        ("+", _) => Ok(operands.iter().fold(Formula::default(), |sum, term| sum.plus(term))),
        ("*", _) => operands.iter().try_fold(Formula::from(1.0), |product, factor| product.times(factor)),
        ("**", [base, exponent]) => base.power(exponent),
        (function, operands) => {
            operands[0].apply(Function::named(function).ok_or_else(|| unknown(function))?)
        }
    }
    .and_then(Formula::finite)
    .map_err(raise)
}

/// Reads trees of operations, and notes whether scheme `c1` covers them.
#[derive(Default)]
pub struct Trees {
    pub needs_c2: bool,
}

impl Trees {
    /// `names` gives each of a body's qubits its number in the whole circuit.
    pub fn block(&mut self, ops: &Any, names: Option<&[Qubit]>) -> PyResult<Vec<Nested>> {
        ops.try_iter()?.map(|op| self.statement(&op?, names)).collect()
    }

    pub fn statement(&mut self, op: &Any, names: Option<&[Qubit]>) -> PyResult<Nested> {
        let op = op.cast::<PyTuple>()?;
        let name: String = op.get_item(0)?.extract()?;
        let named = |qubit: usize| {
            names.map_or(qubit.try_into().ok(), |names| names.get(qubit).copied()).unwrap_or(Qubit::MAX)
        };
        let qubits: Vec<_> = op.get_item(1)?.extract::<Vec<usize>>()?.into_iter().map(named).collect();
        let (angles, bits): (Vec<f64>, Vec<Bit>) = (op.get_item(2)?.extract()?, op.get_item(3)?.extract()?);
        let inner =
            match (op.len() > 5).then(|| op.get_item(5)).transpose()?.filter(|detail| !detail.is_none()) {
                Some(detail) => self.detailed(&detail, &qubits, &bits)?,
                None => Nested::Op(plain(&name, qubits, &angles, bits).map_err(raise)?),
            };
        Ok(match (op.get_item(4)?.extract::<ConditionTuple>()?, inner) {
            (Some((mut bits, negated)), Nested::Op(op)) => {
                bits.sort_unstable();
                Nested::Op(Op::If(Arc::new(Condition { bits, negated }), Arc::new(op)))
            }
            (_, inner) => inner,
        })
    }

    fn detailed(&mut self, detail: &Any, qubits: &[Qubit], bits: &[Bit]) -> PyResult<Nested> {
        let (tag, part) = (detail.get_item(0)?.extract::<String>()?, |k: usize| detail.get_item(k));
        self.needs_c2 |= tag != "if";
        let mut body = |ops: Any| self.block(&ops, Some(qubits).filter(|qubits| !qubits.is_empty()));
        Ok(match tag.as_str() {
            "if" | "switch" => {
                let case = |(test, ops): (Any, Any)| Ok((to_expression(&test)?, body(ops)?));
                let cases = part(1)?.extract::<Vec<_>>()?.into_iter().map(case).collect::<PyResult<_>>()?;
                Nested::Select(cases, body(part(2)?)?)
            }
            "while" => Nested::While(to_expression(&part(1)?)?, body(part(2)?)?),
            "rounds" => {
                Nested::Rounds(part(1)?.try_iter()?.map(|round| body(round?)).collect::<PyResult<_>>()?)
            }
            "break" => Nested::Break,
            "continue" => Nested::Continue,
            "store" => {
                Nested::Op(flow::assign(to_type(&part(1)?)?, bits, to_expression(&part(2)?)?).map_err(raise)?)
            }
            gate => {
                let angles =
                    part(1)?.try_iter()?.map(|angle| to_formula(&angle?)).collect::<PyResult<Vec<_>>>()?;
                Nested::Op(Op::gate(
                    library_gate(gate, qubits, angles.len()).map_err(raise)?,
                    qubits,
                    &angles,
                ))
            }
        })
    }
}

fn library_gate(name: &str, qubits: &[Qubit], angles: usize) -> qcanon_core::Result<Gate> {
    let fits = |gate: &Gate| (gate.record().qubits, gate.record().angles) == (qubits.len(), angles);
    Gate::named(name)
        .filter(fits)
        .ok_or_else(|| Error::new(Code::Invalid, format!("no operation '{name}' takes these operands")))
}

fn plain(name: &str, qubits: Vec<Qubit>, angles: &[f64], bits: Vec<Bit>) -> qcanon_core::Result<Op> {
    Ok(match (name, &qubits[..], &bits[..], name.strip_prefix("opaque:")) {
        ("measure", [qubit], [bit], _) => Op::Measure(*qubit, *bit),
        ("reset", [qubit], [], _) => Op::Reset(*qubit),
        (.., Some(label)) => Op::Opaque(Arc::new(Opaque { label: label.to_owned(), qubits, bits })),
        _ => Op::Gate(GateOp::new(library_gate(name, &qubits, angles.len())?, &qubits, angles)),
    })
}

/// An operation that OpenQASM 2 could not state is given as an opaque one.
pub fn to_tuple(op: &Op) -> OpTuple {
    let (condition, inner) = match op {
        Op::If(condition, inner) => (Some((condition.bits.clone(), condition.negated)), &**inner),
        _ => (None, op),
    };
    let (name, angles) = match inner {
        _ if op.bits().iter().any(|bit| *bit >= FIRST_HIDDEN) => {
            (format!("opaque:{}", inner.label()), &[][..])
        }
        Op::Gate(gate) => (gate.gate.record().name.to_owned(), &gate.angles[..gate.gate.record().angles]),
        Op::Measure(..) => ("measure".to_owned(), &[][..]),
        Op::Reset(_) => ("reset".to_owned(), &[][..]),
        Op::Opaque(opaque) => (format!("opaque:{}", opaque.label), &[][..]),
        other => (format!("opaque:{}", other.label()), &[][..]),
    };
    (name, op.qubits().to_vec(), angles.to_vec(), inner.bits(), condition)
}
