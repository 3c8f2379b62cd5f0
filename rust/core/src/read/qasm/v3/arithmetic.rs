//! Operators and casts on operands that may be parameters or durations.
//!
//! A parameter is a real number in a formula. A formula can say that an angle wraps, and that a number is rounded to a
//! narrow angle. It cannot say how the quotient of such an angle is cut, so that is refused.

use super::state::{Operand, invalid};
use crate::circuit::classical::{Binary, Expression, Kind, Type, Unary, Value};
use crate::circuit::{Formula, Function};
use crate::error::Result;

/// An angle of this many bits is rounded no more than a double is.
const EXACT_ANGLE_BITS: usize = 53;

pub fn cast(operand: Operand, to: Type) -> Result<Operand> {
    match operand {
        Operand::Symbolic(formula, from) if to == from || to == Type::FLOAT => {
            Ok(Operand::Symbolic(formula, to))
        }
        Operand::Symbolic(formula, from) if to.kind == Kind::Angle && rounds(from, to) => {
            Ok(Operand::Symbolic(in_angle(formula, from, to)?, to))
        }
        Operand::Symbolic(formula, _) if to.kind == Kind::Angle => symbolic(formula, to),
        operand => operand.classical()?.narrowed(to).map(Operand::Classical),
    }
}

/// Whether a value loses digits in an angle of the type `to`.
fn rounds(from: Type, to: Type) -> bool {
    to.width < EXACT_ANGLE_BITS && (from.kind != Kind::Angle || from.width > to.width)
}

/// A formula as an angle of the type `to` holds it, but for whole turns.
pub fn in_angle(formula: Formula, from: Type, to: Type) -> Result<Formula> {
    if rounds(from, to) { formula.apply(Function::Round(to.width as u8)) } else { Ok(formula) }
}

fn unrounded(formula: Formula, ty: Type) -> Result<Formula> {
    if ty.width >= EXACT_ANGLE_BITS {
        return Ok(formula);
    }
    Err(invalid(format!("this rounds a parameter to {ty}; use a float, or an angle without a size")))
}

fn symbolic(formula: Formula, ty: Type) -> Result<Operand> {
    Ok(match ty.kind {
        Kind::Angle => Operand::Symbolic(formula.apply(Function::Wrap)?, ty),
        _ => Operand::Symbolic(formula.finite()?, Type::FLOAT),
    })
}

pub fn unary(operator: Unary, operand: Operand) -> Result<Operand> {
    match (operator, operand) {
        (Unary::Negate, Operand::Duration) => Ok(Operand::Duration),
        (Unary::Negate, Operand::Symbolic(formula, ty)) => symbolic(formula.scaled(-1.0), ty),
        (Unary::Function(function), Operand::Symbolic(formula, _)) => {
            symbolic(formula.apply(function)?, Type::FLOAT)
        }
        (_, operand) => operand.classical()?.promoted_unary(operator).map(Operand::Classical),
    }
}

pub fn binary(left: Operand, operator: Binary, right: Operand) -> Result<Operand> {
    use Binary::*;
    match (left, right) {
        (Operand::Classical(a), Operand::Classical(b)) => {
            a.promoted_binary(operator, b).map(Operand::Classical)
        }
        (Operand::Duration, _) | (_, Operand::Duration)
            if matches!(operator, Add | Subtract | Multiply | Divide) =>
        {
            Ok(Operand::Duration)
        }
        (left, right) => with_parameter(left, operator, right),
    }
}

/// As for known values, the result is an angle just where the language says so.
fn with_parameter(left: Operand, operator: Binary, right: Operand) -> Result<Operand> {
    use Binary::*;
    let ((a, own), (b, other)) = (as_formula(&left)?, as_formula(&right)?);
    let angle = [own, other].into_iter().filter(|ty| ty.kind == Kind::Angle).max_by_key(|ty| ty.width);
    let has_whole_number = own.kind.min(other.kind) < Kind::Float;
    match (operator, angle) {
        (Add | Subtract, _) => {
            let term = |operand, formula| match angle {
                Some(ty) => as_angle(operand, ty),
                None => Ok(formula),
            };
            let (a, b) = (term(left, a)?, term(right, b)?);
            let b = if operator == Add { b } else { b.scaled(-1.0) };
            symbolic(a.plus(&b), angle.unwrap_or(Type::FLOAT))
        }
        (Multiply, Some(ty)) if has_whole_number => symbolic(a.times(&b)?, ty),
        (Multiply, _) => symbolic(a.times(&b)?, Type::FLOAT),
        (Divide, _) if own.kind == Kind::Angle && has_whole_number => {
            symbolic(unrounded(a.over(&b)?, own)?, own)
        }
        (Divide, _) if own.kind != Kind::Angle || other.kind != Kind::Angle => {
            symbolic(a.over(&b)?, Type::FLOAT)
        }
        (Power, _) => symbolic(a.power(&b)?, Type::FLOAT),
        _ => Err(invalid(format!("this '{operator}' cannot take a parameter; give the parameter a value"))),
    }
}

/// A term of a sum of angles. The sum is wrapped, so its terms need not be.
fn as_angle(operand: Operand, ty: Type) -> Result<Formula> {
    match operand {
        Operand::Symbolic(formula, from) => in_angle(formula, from, ty),
        known if ty.width < EXACT_ANGLE_BITS => as_formula(&cast(known, ty)?).map(|(formula, _)| formula),
        known => as_formula(&known).map(|(formula, _)| formula),
    }
}

fn as_formula(operand: &Operand) -> Result<(Formula, Type)> {
    match operand {
        Operand::Symbolic(formula, ty) => Ok((formula.clone(), *ty)),
        Operand::Classical(Expression::Constant(value)) => Ok((Formula::from(value.to_f64()), value.ty())),
        other => Err(other.is_not("a number that is known before the circuit runs")),
    }
}

/// A warning, if measured bits are read as a signed integer and compared with what they hold only without the sign.
pub fn never_equal(measured: &Operand, known: &Operand) -> Option<&'static str> {
    let (
        Operand::Classical(Expression::Cast(ty, _) | Expression::Load(ty, _)),
        Operand::Classical(Expression::Constant(Value::Whole(_, number))),
    ) = (measured, known)
    else {
        return None;
    };
    (ty.kind == Kind::Int && number >> (ty.width - 1) == 1.into()).then_some(
        "these are never equal, since the highest bit of an int is its sign; use uint to count without one",
    )
}
