//! OpenQASM 3 promotes narrow integers before it computes with them, as C does. Qiskit's expressions keep their type.
//!
//! An [`Expression`] computes in the type of its wider operand, so a promotion is a cast of one operand to a
//! whole number without a width. No program can write that cast, so it can be told from the program's own, and taken
//! out again where the result is stored in so few bits that it makes no difference.

use super::expression::Expression;
use super::operators::{Binary, Unary, common_type};
use super::value::{Kind, Type};
use crate::error::Result;

/// The width of an `int`. What is narrower is promoted.
const INT_WIDTH: usize = 64;

fn is_narrow(ty: Type) -> bool {
    ty.kind < Kind::Float && ty.width < INT_WIDTH
}

impl Expression {
    /// Its type. Where that depends on the values, as for a literal in `&`, it is the narrowest.
    pub fn ty(&self) -> Type {
        use Binary::*;
        match self {
            Self::Constant(value) => value.ty(),
            Self::Load(ty, _) | Self::Cast(ty, _) => *ty,
            Self::Unary(Unary::Not, _) => Type::BOOL,
            Self::Unary(Unary::Popcount, _) => Type::LITERAL,
            Self::Unary(Unary::Function(_), _) => Type::FLOAT,
            Self::Unary(Unary::Complement, operand) => operand.ty(),
            Self::Unary(Unary::Negate, operand) => {
                let ty = operand.ty();
                common_type(ty, ty)
            }
            Self::Binary(And | Or | Equal | Unequal | Less | AtMost | Greater | AtLeast, ..) => Type::BOOL,
            Self::Binary(Index, ..) => Type::BIT,
            Self::Binary(ShiftLeft | ShiftRight | RotateLeft | RotateRight, operands, _) => operands[0].ty(),
            Self::Binary(operator, operands, _) => match (operator, operands.each_ref().map(Self::ty)) {
                (_, [a, b]) if a.kind.max(b.kind) >= Kind::Float => std::cmp::max_by_key(a, b, |ty| ty.kind),
                (BitAnd | BitOr | BitXor, [Type::LITERAL, ty] | [ty, Type::LITERAL]) => ty,
                (BitAnd | BitOr | BitXor, [a, b]) => std::cmp::max_by_key(a, b, |ty| (ty.width, ty.kind)),
                (_, [a, b]) => common_type(a, b),
            },
        }
    }

    /// Whether it is a whole number: no float and no angle.
    pub fn is_whole(&self) -> bool {
        self.ty().kind < Kind::Float
    }

    /// Whether its last operator computes in a narrow type that the result may not fit.
    pub fn may_overflow(&self) -> bool {
        use Binary::*;
        match self {
            Self::Unary(Unary::Negate, _) | Self::Binary(Add | Subtract | Multiply | Power, ..) => {
                is_narrow(self.ty())
            }
            Self::Binary(Divide | Remainder, operands, _) => {
                is_narrow(self.ty()) && operands.iter().any(|operand| operand.ty().kind == Kind::Int)
            }
            _ => false,
        }
    }

    /// [`Self::unary`], with a narrow operand promoted.
    pub fn promoted_unary(self, operator: Unary) -> Result<Self> {
        let is_promoted = Self::Unary(operator, self.clone().into()).may_overflow();
        if is_promoted { self.cast(Type::LITERAL)? } else { self }.unary(operator)
    }

    /// [`Self::binary`], with narrow operands promoted.
    pub fn promoted_binary(self, operator: Binary, other: Self) -> Result<Self> {
        let is_promoted = Self::Binary(operator, [self.clone(), other.clone()].into(), 0).may_overflow();
        match is_promoted {
            false => self.binary(operator, other),
            // The cast of a constant would leave no trace.
            true if self.constant().is_some() => self.binary(operator, other.cast(Type::LITERAL)?),
            true => self.cast(Type::LITERAL)?.binary(operator, other),
        }
    }

    /// [`Self::cast`], without the promotions that the cast undoes.
    pub fn narrowed(self, ty: Type) -> Result<Self> {
        let keeps_low_bits = matches!(ty.kind, Kind::Bit | Kind::Int | Kind::Uint);
        if keeps_low_bits { self.modulo(ty.width) } else { self }.cast(ty)
    }

    /// An expression with the same lowest `width` bits. Those of a sum or a product depend on no higher ones.
    fn modulo(&self, width: usize) -> Self {
        use Binary::*;
        let plain = |operand: &Self, is_low_enough: bool| match operand {
            Self::Cast(Type::LITERAL, narrow) => Self::clone(narrow),
            other if is_low_enough => other.modulo(width),
            other => other.clone(),
        };
        let unpromoted = match self {
            Self::Unary(Unary::Negate, operand) => Self::Unary(Unary::Negate, plain(operand, true).into()),
            Self::Binary(operator @ (Add | Subtract | Multiply | Divide | Remainder), operands, _) => {
                let is_low_enough = matches!(operator, Add | Subtract | Multiply);
                let [a, b] = operands.each_ref().map(|operand| plain(operand, is_low_enough));
                a.binary(*operator, b).unwrap_or_else(|_| self.clone())
            }
            _ => return self.clone(),
        };
        let ty = unpromoted.ty();
        if ty.kind < Kind::Float && ty.width >= width { unpromoted } else { self.clone() }
    }
}
