//! Expressions over classical bits.

use std::fmt;
use std::sync::Arc;

use super::operators::{Binary, Unary};
use super::value::{Kind, Type, Value};
use crate::circuit::wires::{Bit, BitName};
use crate::error::Result;
use crate::limits;

/// A value that may depend on classical bits. The constructors work out at once whatever does not.
#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// A value.
    Constant(Value),
    /// These bits, lowest first, read as a type.
    Load(Type, Arc<[Bit]>),
    /// An operator and its operand.
    Unary(Unary, Arc<Self>),
    /// An operator and its operands, and how many operators of this kind the whole has.
    Binary(Binary, Arc<[Self; 2]>, usize),
    /// A value as another type.
    Cast(Type, Arc<Self>),
}

impl From<Value> for Expression {
    fn from(value: Value) -> Self {
        Self::Constant(value)
    }
}

impl Expression {
    /// Whether one bit is set.
    pub fn bit(bit: Bit) -> Self {
        Self::Load(Type::BIT, [bit].into())
    }

    /// An operator applied to `self`.
    pub fn unary(self, operator: Unary) -> Result<Self> {
        match self {
            Self::Constant(value) => operator.apply(&value).map(Self::Constant),
            _ => Ok(Self::Unary(operator, self.into())),
        }
    }

    /// An operator between `self` and `other`.
    pub fn binary(self, operator: Binary, other: Self) -> Result<Self> {
        if let (Self::Constant(a), Self::Constant(b)) = (&self, &other) {
            return operator.apply(a, b).map(Self::Constant);
        }
        let size = self.size() + other.size() + 1;
        limits::EXPRESSION.check(size)?;
        Ok(Self::Binary(operator, [self, other].into(), size))
    }

    /// The same value as another type.
    pub fn cast(self, ty: Type) -> Result<Self> {
        match self {
            Self::Constant(value) => value.cast(ty).map(Self::Constant),
            Self::Load(own, _) | Self::Cast(own, _) if own == ty && ty.kind != Kind::Float => Ok(self),
            _ => Ok(Self::Cast(ty, self.into())),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Constant(_) | Self::Load(..) => 0,
            Self::Unary(_, operand) | Self::Cast(_, operand) => 1 + operand.size(),
            Self::Binary(.., size) => *size,
        }
    }

    /// Its value, if that depends on no bit.
    pub fn constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    /// Its value where `is_set` tells the bits. Fails for such things as a division by zero.
    pub fn evaluate(&self, is_set: &impl Fn(Bit) -> bool) -> Result<Value> {
        match self {
            Self::Constant(value) => Ok(value.clone()),
            Self::Load(ty, bits) => Value::from_bits(*ty, bits.iter().map(|bit| is_set(*bit))),
            Self::Unary(operator, operand) => operator.apply(&operand.evaluate(is_set)?),
            Self::Cast(ty, operand) => operand.evaluate(is_set)?.cast(*ty),
            Self::Binary(operator, operands, _) => {
                let first = operands[0].evaluate(is_set)?;
                match (operator, first.is_true()) {
                    (Binary::And, false) | (Binary::Or, true) => Ok(Value::truth(first.is_true())),
                    _ => operator.apply(&first, &operands[1].evaluate(is_set)?),
                }
            }
        }
    }

    /// The bits that it reads, in rising order.
    pub fn bits(&self) -> Vec<Bit> {
        let (mut bits, mut open) = (Vec::new(), vec![self]);
        while let Some(expression) = open.pop() {
            match expression {
                Self::Constant(_) => {}
                Self::Load(_, loaded) => bits.extend(loaded.iter()),
                Self::Unary(_, operand) | Self::Cast(_, operand) => open.push(operand),
                Self::Binary(_, operands, _) => open.extend(operands.iter()),
            }
        }
        bits.sort_unstable();
        bits.dedup();
        bits
    }

    /// The same expression over other bits.
    pub fn with_bits(&self, name: &mut dyn FnMut(Bit) -> Bit) -> Self {
        match self {
            Self::Constant(_) => self.clone(),
            Self::Load(ty, bits) => Self::Load(*ty, bits.iter().map(|bit| name(*bit)).collect()),
            Self::Unary(operator, operand) => Self::Unary(*operator, operand.with_bits(name).into()),
            Self::Cast(ty, operand) => Self::Cast(*ty, operand.with_bits(name).into()),
            Self::Binary(operator, operands, size) => Self::Binary(
                *operator,
                operands.each_ref().map(|operand| operand.with_bits(name)).into(),
                *size,
            ),
        }
    }
}

/// Different expressions have different texts, which hashes rely on.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Load(Type::BIT, bits) => write!(f, "{}", BitName(bits[0])),
            Self::Load(ty, bits) => write!(f, "{}{}", ty.kind, BitName::list(bits)),
            Self::Unary(Unary::Function(function), operand) => write!(f, "{function}({operand})"),
            Self::Unary(operator, operand) => write!(f, "{operator}({operand})"),
            Self::Cast(ty, operand) => write!(f, "{ty}({operand})"),
            Self::Binary(operator, operands, _) => write!(f, "({} {operator} {})", operands[0], operands[1]),
        }
    }
}
