//! Control flow as a flat list of operations.
//!
//! The result of each test goes into a hidden bit, and every operation of a branch gets that bit as its condition. A
//! `break` sets another hidden bit, under which the rest of the loop is skipped. Only a `while` loop stays nested. So
//! an edit inside a branch is as small as any other.
//!
//! A test that compares bits with a constant, and whose branches leave those bits alone, needs no hidden bit.

use std::sync::Arc;

use foldhash::HashMap;

use super::classical::{Binary, Expression, Integer, Kind, Type, Unary, Value};
use super::op::{Assignment, Condition, Loop, Op};
use super::wires::{Bit, FIRST_HIDDEN};
use crate::error::Result;
use crate::limits;

/// Hands out hidden bits. Each starts at 0, and is handed out once.
#[derive(Clone, Debug, Default)]
pub struct HiddenBits {
    /// How many have been handed out.
    pub count: usize,
}

impl HiddenBits {
    /// Several new bits.
    pub fn several(&mut self, count: usize) -> Result<Vec<Bit>> {
        self.count += count;
        limits::HIDDEN_BITS.check(self.count)?;
        Ok((self.count - count..self.count).map(|number| FIRST_HIDDEN + number as Bit).collect())
    }

    /// One new bit.
    pub fn one(&mut self) -> Result<Bit> {
        self.several(1).map(|bits| bits[0])
    }
}

/// Numbers the hidden bits in the order of their first use, so that it does not matter how a reader handed them out.
pub fn renumber_hidden_bits(ops: &mut [Op]) {
    let mut names = HashMap::default();
    let mut name = |bit: Bit| {
        let next = FIRST_HIDDEN + names.len() as Bit;
        if bit < FIRST_HIDDEN { bit } else { *names.entry(bit).or_insert(next) }
    };
    ops.iter_mut().for_each(|op| *op = op.with_bits(&mut name));
}

/// Stores a value in bits, lowest first, as a type of their number.
pub fn assign(ty: Type, bits: &[Bit], value: Expression) -> Result<Op> {
    Ok(Op::Assign(Arc::new(Assignment { bits: bits.to_vec(), value: value.cast(ty)? })))
}

/// Sets or clears one bit.
pub fn set(bit: Bit, to: bool) -> Op {
    Op::Assign(Arc::new(Assignment { bits: vec![bit], value: Value::truth(to).into() }))
}

impl Condition {
    fn of_bit(bit: Bit, value: bool) -> Self {
        Self { bits: vec![(bit, value)], negated: false }
    }

    /// The test as a condition, if it only compares bits with a constant. One on no bits is always or never met.
    pub(crate) fn of(test: &Expression) -> Option<Self> {
        match test {
            Expression::Load(Type::BIT | Type::BOOL, bits) => Some(Self::of_bit(bits[0], true)),
            Expression::Unary(Unary::Not, operand) => Self::of(operand).map(Self::opposite),
            Expression::Binary(operator @ (Binary::Equal | Binary::Unequal), operands, _) => {
                let [Expression::Load(ty, bits), Expression::Constant(value)] = &**operands else {
                    return None;
                };
                let number = value
                    .integer()
                    .ok()
                    .filter(|_| matches!(ty.kind, Kind::Bool | Kind::Bit | Kind::Uint))?;
                let mut equal = Self {
                    bits: (0..).zip(bits.iter()).map(|(k, bit)| (*bit, value.bit(k))).collect(),
                    negated: false,
                };
                equal.bits.sort_unstable();
                equal.bits.dedup();
                // A slice such as `c[{0, 0}]` can ask one bit for both values.
                let contradicts = equal.bits.windows(2).any(|pair| pair[0].0 == pair[1].0);
                if contradicts || number >> bits.len() != Integer::ZERO {
                    equal = Self { bits: Vec::new(), negated: true };
                }
                Some(if *operator == Binary::Equal { equal } else { equal.opposite() })
            }
            _ => None,
        }
    }

    /// That of one bit stays unnegated, so that it can be joined with others.
    pub(crate) fn opposite(self) -> Self {
        match self.bits[..] {
            [(bit, value)] if !self.negated => Self::of_bit(bit, !value),
            _ => Self { negated: !self.negated, ..self },
        }
    }

    /// Each operation under this condition and its own, unless one writes a tested bit or the two cannot be joined.
    fn joined_with(self, ops: &[Op]) -> Option<Vec<Op>> {
        if self.bits.is_empty() {
            return Some(if self.negated { Vec::new() } else { ops.to_vec() });
        }
        let own = Arc::new(self);
        let wanted =
            |bit: Bit| own.bits.binary_search_by_key(&bit, |test| test.0).ok().map(|at| own.bits[at].1);
        let mut joined = Vec::with_capacity(ops.len());
        for op in ops {
            let (inner, op) = if let Op::If(inner, op) = op { (Some(inner), &**op) } else { (None, op) };
            if op.bits().into_iter().any(|bit| wanted(bit).is_some()) {
                return None;
            }
            let condition = match inner {
                None => own.clone(),
                Some(inner) if inner.negated || own.negated => return None,
                Some(inner) if inner.bits.iter().any(|(bit, value)| wanted(*bit) == Some(!value)) => continue,
                Some(inner) => {
                    let mut bits = [&own.bits[..], &inner.bits].concat();
                    bits.sort_unstable();
                    bits.dedup();
                    Arc::new(Self { bits, negated: false })
                }
            };
            joined.push(Op::If(condition, Arc::new(op.clone())));
        }
        Some(joined)
    }

    fn guard(self, ops: impl IntoIterator<Item = Op>) -> impl Iterator<Item = Op> {
        let condition = Arc::new(self);
        ops.into_iter().map(move |op| Op::If(condition.clone(), Arc::new(op)))
    }
}

/// Runs the body of the first case whose test is true, and otherwise `default`.
pub fn select(
    cases: Vec<(Expression, Vec<Op>)>,
    default: Vec<Op>,
    hidden: &mut HiddenBits,
) -> Result<Vec<Op>> {
    if let [(test, then)] = &cases[..]
        && let Some(condition) = Condition::of(test)
        && let Some(then) = condition.clone().joined_with(then)
        && let Some(otherwise) = condition.opposite().joined_with(&default)
    {
        return Ok([then, otherwise].concat());
    }
    limits::CASES.check(cases.len())?;
    // All tests come first, since a body may change what they read.
    let (mut tests, mut bodies, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for (test, body) in cases {
        let result = hidden.one()?;
        tests.push(assign(Type::BOOL, &[result], test)?);
        bodies.extend(
            Condition { bits: [&failed[..], &[(result, true)]].concat(), negated: false }.guard(body),
        );
        failed.push((result, false));
    }
    Ok(tests
        .into_iter()
        .chain(bodies)
        .chain(Condition { bits: failed, negated: false }.guard(default))
        .collect())
}

/// Repeats `body` while `test` is true.
pub fn repeat(test: Expression, body: Vec<Op>) -> Op {
    let mut qubits: Vec<_> = body.iter().flat_map(Op::qubits).copied().collect();
    let mut positions = HashMap::default();
    qubits.retain(|qubit| {
        let next = positions.len() as u16;
        *positions.entry(*qubit).or_insert(next) == next
    });
    let body = body.iter().map(|op| op.renamed(&|qubit| positions[&qubit])).collect();
    Op::While(Arc::new(Loop { test, body, qubits }))
}

/// Makes `ops` end early: once one of them has set `flag`, the others are skipped.
pub fn leave_on(flag: Bit, ops: &mut Vec<Op>) -> Result<()> {
    let Some(first) = ops.iter().position(|op| op.bits().contains(&flag)) else { return Ok(()) };
    ops[first..].iter_mut().try_for_each(|op| leave_loop_on(flag, op))?;
    let rest = ops.split_off(first + 1);
    ops.extend(Condition::of_bit(flag, false).guard(rest));
    Ok(())
}

fn leave_loop_on(flag: Bit, op: &mut Op) -> Result<()> {
    match op {
        Op::If(_, inner) if inner.bits().contains(&flag) => leave_loop_on(flag, Arc::make_mut(inner)),
        Op::While(inner) if inner.body.iter().any(|op| op.bits().contains(&flag)) => {
            let inner = Arc::make_mut(inner);
            inner.test = Expression::bit(flag).unary(Unary::Not)?.binary(Binary::And, inner.test.clone())?;
            leave_on(flag, &mut inner.body)
        }
        _ => Ok(()),
    }
}
