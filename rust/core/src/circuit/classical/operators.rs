//! Arithmetic, logic and comparison.
//!
//! Whole numbers divide toward zero, and wrap at the width of the wider operand. Angles wrap at a full turn.

use dashu_int::ops::{Abs, BitTest};

use super::value::{Integer, Kind, Type, Value, invalid};
use crate::circuit::formula::Function;
use crate::error::Result;
use crate::limits;

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
#[expect(missing_docs, reason = "each has its sign beside it")]
pub enum Unary {
    #[strum(serialize = "-")]
    Negate,
    #[strum(serialize = "!")]
    Not,
    #[strum(serialize = "~")]
    Complement,
    #[strum(serialize = "popcount")]
    Popcount,
    #[strum(disabled)]
    Function(Function),
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::Display)]
#[expect(missing_docs, reason = "each has its sign beside it")]
#[rustfmt::skip]
pub enum Binary {
    #[strum(serialize = "+")] Add,
    #[strum(serialize = "-")] Subtract,
    #[strum(serialize = "*")] Multiply,
    #[strum(serialize = "/")] Divide,
    #[strum(serialize = "%")] Remainder,
    #[strum(serialize = "**")] Power,
    #[strum(serialize = "<<")] ShiftLeft,
    #[strum(serialize = ">>")] ShiftRight,
    #[strum(serialize = "rotl")] RotateLeft,
    #[strum(serialize = "rotr")] RotateRight,
    #[strum(serialize = "&")] BitAnd,
    #[strum(serialize = "|")] BitOr,
    #[strum(serialize = "^")] BitXor,
    #[strum(serialize = "&&")] And,
    #[strum(serialize = "||")] Or,
    #[strum(serialize = "==")] Equal,
    #[strum(serialize = "!=")] Unequal,
    #[strum(serialize = "<")] Less,
    #[strum(serialize = "<=")] AtMost,
    #[strum(serialize = ">")] Greater,
    #[strum(serialize = ">=")] AtLeast,
    /// One bit of the left operand. A negative position counts from its top.
    #[strum(serialize = "[]")] Index,
}

/// The type and the bits of a value that is no float.
fn pattern(value: &Value) -> Result<(Type, &Integer)> {
    match value {
        Value::Whole(ty, number) => Ok((*ty, number)),
        Value::Real(_) => Err(invalid("a float has no bits to work on; cast it to an int or an angle")),
    }
}

/// The width of a value and its bits as a number that is not negative. A literal counts as 64 bits wide.
fn unsigned(value: &Value) -> Result<(usize, Integer)> {
    let (ty, number) = pattern(value)?;
    let width = if ty == Type::LITERAL { number.bit_len().max(64) } else { ty.width };
    Ok((width, number & ((Integer::ONE << width) - Integer::ONE)))
}

/// The type in which two whole numbers are added or multiplied. Single bits and truths count as plain integers.
pub(super) fn common_type(a: Type, b: Type) -> Type {
    let number = |ty: Type| match ty.kind {
        Kind::Bool | Kind::Bit if ty.width == 1 => Type::LITERAL,
        Kind::Bit => Type { kind: Kind::Uint, ..ty },
        _ => ty,
    };
    std::cmp::max_by_key(number(a), number(b), |ty| (ty.width, ty.kind))
}

/// The type of one operand of `&`, `|` or `^`. A literal takes that of the `other`, if it is unsigned and wide enough,
/// so that `~(c & 3)` has as many bits as `c`. Qiskit writes its typed constants as such literals.
fn as_mask(own: Type, number: &Integer, other: Type) -> Type {
    let fits = *number >= Integer::ZERO && number.bit_len() <= other.width;
    if own == Type::LITERAL && fits && matches!(other.kind, Kind::Bit | Kind::Uint) { other } else { own }
}

impl Unary {
    /// Its value.
    pub fn apply(self, value: &Value) -> Result<Value> {
        match (self, value) {
            (Self::Not, _) => Ok(Value::truth(!value.is_true())),
            (Self::Negate, Value::Real(number)) => Ok(Value::Real(-number)),
            (Self::Negate, Value::Whole(ty, number)) => Value::wrapped(common_type(*ty, *ty), -number),
            (Self::Complement, _) => pattern(value).and_then(|(ty, number)| Value::wrapped(ty, !number)),
            (Self::Popcount, _) => Ok(Value::literal(unsigned(value)?.1.into_parts().1.count_ones())),
            (Self::Function(function), _) => Value::real(function.apply(value.to_f64())),
        }
    }
}

impl Binary {
    /// Its value.
    pub fn apply(self, a: &Value, b: &Value) -> Result<Value> {
        use Binary::*;
        match self {
            And => Ok(Value::truth(a.is_true() && b.is_true())),
            Or => Ok(Value::truth(a.is_true() || b.is_true())),
            Equal | Unequal | Less | AtMost | Greater | AtLeast => self.compare(a, b),
            BitAnd | BitOr | BitXor => {
                let ((own, a), (other, b)) = (pattern(a)?, pattern(b)?);
                let (own, other) = (as_mask(own, a, other), as_mask(other, b, own));
                let ty = std::cmp::max_by_key(own, other, |ty| (ty.kind == Kind::Angle, ty.width, ty.kind));
                Value::wrapped(
                    ty,
                    if self == BitAnd {
                        a & b
                    } else if self == BitOr {
                        a | b
                    } else {
                        a ^ b
                    },
                )
            }
            ShiftLeft | ShiftRight | RotateLeft | RotateRight | Index => {
                self.move_bits(a, b.small_integer()?)
            }
            _ if a.ty().kind == Kind::Angle || b.ty().kind == Kind::Angle => self.on_angles(a, b),
            _ if a.ty().kind == Kind::Float || b.ty().kind == Kind::Float => {
                self.on_reals(a.to_f64(), b.to_f64())
            }
            _ => self.on_integers(common_type(a.ty(), b.ty()), a.integer()?, b.integer()?),
        }
    }

    fn compare(self, a: &Value, b: &Value) -> Result<Value> {
        let order = match common_angle(a, b) {
            Some(ty) => pattern(&a.cast(ty)?)?.1.cmp(pattern(&b.cast(ty)?)?.1),
            None => match (a, b) {
                (Value::Whole(_, a), Value::Whole(_, b)) => a.cmp(b),
                _ => (a.to_f64() + 0.0).total_cmp(&(b.to_f64() + 0.0)),
            },
        };
        Ok(Value::truth(match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            _ => order.is_ge(),
        }))
    }

    fn move_bits(self, value: &Value, by: i64) -> Result<Value> {
        let ((ty, number), (width, bits)) = (pattern(value)?, unsigned(value)?);
        let turned = by.rem_euclid(width as i64) as usize;
        match self {
            Self::Index if (-(width as i64)..width as i64).contains(&by) => {
                Ok(Value::Whole(Type::BIT, u8::from(value.bit(turned)).into()))
            }
            Self::Index => Err(invalid(format!("bit {by} is out of range: the value has {width} bits"))),
            Self::RotateLeft => Value::wrapped(ty, &bits << turned | bits >> (width - turned)),
            Self::RotateRight => Value::wrapped(ty, &bits >> turned | bits << (width - turned)),
            _ if by < 0 => Err(invalid(format!("cannot shift by {by}; shift the other way"))),
            Self::ShiftLeft => {
                Value::wrapped(ty, number << (by as usize).min(ty.width).min(limits::INTEGER_BITS.most + 1))
            }
            _ => Value::wrapped(ty, number >> by as usize),
        }
    }

    fn on_reals(self, a: f64, b: f64) -> Result<Value> {
        Value::real(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a % b,
            _ => libm::pow(a, b),
        })
    }

    fn on_integers(self, ty: Type, a: &Integer, b: &Integer) -> Result<Value> {
        let number = match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide | Self::Remainder if b.is_zero() => {
                return Err(invalid("this is a division by zero"));
            }
            Self::Divide => a / b,
            Self::Remainder => a % b,
            _ if *b < Integer::ZERO => return self.on_reals(a.to_f64().value(), b.to_f64().value()),
            _ if a.abs() <= Integer::ONE => a.pow(if b.is_zero() { 0 } else { 2 - usize::from(b.bit(0)) }),
            _ => {
                let exponent = usize::try_from(b).unwrap_or(usize::MAX);
                limits::INTEGER_BITS.check((a.abs().bit_len() - 1).saturating_mul(exponent))?;
                a.pow(exponent)
            }
        };
        Value::wrapped(ty, number)
    }

    /// Where the language gives an operation on angles no meaning, they count as their radians.
    fn on_angles(self, a: &Value, b: &Value) -> Result<Value> {
        let ty = common_angle(a, b).expect("one is an angle");
        let units = |value: &Value| Ok::<_, Box<crate::Error>>(pattern(&value.cast(ty)?)?.1.clone());
        match (self, a.integer(), b.integer()) {
            (Self::Add | Self::Subtract, ..) => self.on_integers(ty, &units(a)?, &units(b)?),
            (Self::Multiply | Self::Divide, _, Ok(count)) => self.on_integers(ty, &units(a)?, count),
            (Self::Multiply, Ok(count), _) => self.on_integers(ty, count, &units(b)?),
            (Self::Divide, ..) if a.ty().kind == b.ty().kind => {
                self.on_integers(Type { kind: Kind::Uint, ..ty }, &units(a)?, &units(b)?)
            }
            _ => self.on_reals(a.to_f64(), b.to_f64()),
        }
    }
}

/// The wider type of those that are angles.
fn common_angle(a: &Value, b: &Value) -> Option<Type> {
    [a.ty(), b.ty()].into_iter().filter(|ty| ty.kind == Kind::Angle).max_by_key(|ty| ty.width)
}
