//! Typed values, and the casts between them.

use std::fmt;

use dashu_int::ops::BitTest;

use crate::circuit::angle::Angle;
use crate::error::{Code, Error, Result};
use crate::limits;

/// A whole number of any size.
pub type Integer = dashu_int::IBig;

/// A type without its width. In mixed arithmetic, the later kind wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "they are the language's own words")]
pub enum Kind {
    Bool,
    Bit,
    Int,
    Uint,
    Float,
    Angle,
}

/// A classical type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// What its bits mean.
    pub kind: Kind,
    /// How many bits it has.
    pub width: usize,
}

impl Type {
    /// True or false.
    pub const BOOL: Self = Self { kind: Kind::Bool, width: 1 };
    /// One bit.
    pub const BIT: Self = Self { kind: Kind::Bit, width: 1 };
    /// A double.
    pub const FLOAT: Self = Self { kind: Kind::Float, width: 64 };
    /// The type of a whole number as written. It is wider than any other, and never wraps.
    pub const LITERAL: Self = Self { kind: Kind::Int, width: usize::MAX };
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if [Self::BOOL, Self::LITERAL].contains(self) {
            write!(f, "{}", self.kind)
        } else {
            write!(f, "{}[{}]", self.kind, self.width)
        }
    }
}

/// A classical value.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Anything but a float. An angle of n bits counts in units of 2⁻ⁿ turn.
    Whole(Type, Integer),
    /// A finite float.
    Real(f64),
}

pub(super) fn invalid(message: impl Into<String>) -> Box<Error> {
    Error::new(Code::Invalid, message)
}

impl Value {
    /// A whole number as written.
    pub fn literal(number: impl Into<Integer>) -> Self {
        Self::Whole(Type::LITERAL, number.into())
    }

    /// True or false.
    pub fn truth(truth: bool) -> Self {
        Self::Whole(Type::BOOL, u8::from(truth).into())
    }

    /// A float. Fails unless it is finite.
    pub fn real(number: f64) -> Result<Self> {
        if number.is_finite() {
            return Ok(Self::Real(number));
        }
        Err(invalid("this is not a finite number; look for a division by zero or an overflow"))
    }

    /// `number` as a type that is no float holds it: without the bits that do not fit.
    pub fn wrapped(ty: Type, number: Integer) -> Result<Self> {
        if ty == Type::LITERAL {
            limits::INTEGER_BITS.check(number.bit_len())?;
            return Ok(Self::Whole(ty, number));
        }
        let modulus = Integer::ONE << ty.width;
        let low = number & (&modulus - Integer::ONE);
        let is_negative = ty.kind == Kind::Int && low.bit(ty.width - 1);
        Ok(Self::Whole(ty, if is_negative { low - modulus } else { low }))
    }

    /// The value of a type whose bits, lowest first, are these.
    pub fn from_bits(ty: Type, bits: impl Iterator<Item = bool>) -> Result<Self> {
        let mut number = dashu_int::UBig::ZERO;
        bits.enumerate().filter(|(_, set)| *set).for_each(|(position, _)| number.set_bit(position));
        match ty.kind {
            Kind::Float => Self::real(f64::from_bits(u64::try_from(number).unwrap_or(u64::MAX))),
            _ => Self::wrapped(ty, number.into()),
        }
    }

    /// One bit of the way that it is stored. A float is stored as a double.
    pub fn bit(&self, position: usize) -> bool {
        match self {
            Self::Whole(_, number) => (number >> position) & Integer::ONE == Integer::ONE,
            Self::Real(number) => position < 64 && number.to_bits() >> position & 1 == 1,
        }
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        if let Self::Whole(ty, _) = self { *ty } else { Type::FLOAT }
    }

    /// Whether it is not zero.
    pub fn is_true(&self) -> bool {
        match self {
            Self::Whole(_, number) => !number.is_zero(),
            Self::Real(number) => *number != 0.0,
        }
    }

    /// The nearest double. An angle is in radians, from 0 up to 2π.
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Whole(Type { kind: Kind::Angle, width }, units) => {
                libm::ldexp(units.to_f64().value(), -(*width as i32)) * std::f64::consts::TAU
            }
            Self::Whole(_, number) => number.to_f64().value(),
            Self::Real(number) => *number,
        }
    }

    /// The whole number that it is. Fails for a float or an angle.
    pub fn integer(&self) -> Result<&Integer> {
        match self {
            Self::Whole(ty, number) if ty.kind != Kind::Angle => Ok(number),
            _ => {
                Err(invalid(format!("need a whole number but got the {} {}", self.ty().kind, self.to_f64())))
            }
        }
    }

    /// The same, for an index or a size. Numbers too large for that are as good as infinite.
    pub fn small_integer(&self) -> Result<i64> {
        let number = self.integer()?;
        Ok(i64::try_from(number).unwrap_or(if *number < Integer::ZERO { i64::MIN } else { i64::MAX }))
    }

    /// The value as another type. Integers wrap, a float is cut toward zero, and an angle is rounded.
    pub fn cast(&self, to: Type) -> Result<Self> {
        match (self, to.kind) {
            _ if self.ty() == to => Ok(self.clone()),
            (_, Kind::Bool) => Ok(Self::truth(self.is_true())),
            (_, Kind::Float) => {
                Self::real(if to.width == 32 { f64::from(self.to_f64() as f32) } else { self.to_f64() })
            }
            (Self::Whole(from, units), Kind::Angle) if from.kind == Kind::Angle => {
                Self::wrapped(to, rescaled(units.clone(), from.width, to.width))
            }
            (Self::Whole(from, bits), Kind::Angle) if from.kind == Kind::Bit => {
                Self::wrapped(to, bits.clone())
            }
            (_, Kind::Angle) => {
                let units = Angle::from_radians(Self::real(self.to_f64())?.to_f64()).units() as u64;
                Self::wrapped(to, rescaled(units.into(), 64, to.width))
            }
            (Self::Whole(from, _), Kind::Int | Kind::Uint) if from.kind == Kind::Angle => Err(invalid(
                format!("an angle cannot be cast to {}; cast it to bit[{}] first", to.kind, from.width),
            )),
            (Self::Whole(_, number), _) => Self::wrapped(to, number.clone()),
            (Self::Real(number), Kind::Int | Kind::Uint) => {
                Self::wrapped(to, Integer::try_from(number.trunc()).expect("it is finite and whole"))
            }
            (Self::Real(_), Kind::Bit) => {
                Err(invalid("a float cannot be cast to bits; cast it to an int first"))
            }
        }
    }
}

/// A fraction of `from` binary digits as one of `to` digits, rounded to the nearest, and from a tie to the even.
fn rescaled(units: Integer, from: usize, to: usize) -> Integer {
    if to >= from {
        return units << (to - from);
    }
    let dropped = from - to;
    let is_odd = (&units >> dropped) & Integer::ONE;
    (units + (Integer::ONE << (dropped - 1)) - Integer::ONE + is_odd) >> dropped
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(Type::LITERAL, number) => write!(f, "{number}"),
            Self::Whole(ty, number) => write!(f, "{ty}({number})"),
            Self::Real(number) => write!(f, "{number:?}"),
        }
    }
}
