//! Control flow as a tree, the way that Qiskit holds it.

use super::classical::Expression;
use super::flow::{self, HiddenBits};
use super::op::Op;
use super::wires::Bit;
use crate::error::{Code, Error, Result};
use crate::limits;

/// One statement of a tree.
#[derive(Clone)]
pub enum Nested {
    /// An operation.
    Op(Op),
    /// The body of the first case whose test is true, or else the default.
    Select(Vec<(Expression, Vec<Nested>)>, Vec<Nested>),
    /// A `while` loop.
    While(Expression, Vec<Nested>),
    /// A `for` loop, round by round.
    Rounds(Vec<Vec<Nested>>),
    /// Leaves the innermost loop.
    Break,
    /// Leaves its current round.
    Continue,
}

impl Nested {
    /// The blocks directly inside it.
    pub fn blocks_mut(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::Select(cases, default) => cases.iter_mut().map(|(_, body)| body).chain([default]).collect(),
            Self::While(_, body) => vec![body],
            Self::Rounds(rounds) => rounds.iter_mut().collect(),
            Self::Op(_) | Self::Break | Self::Continue => Vec::new(),
        }
    }

    /// Moves it to other bits. `name` meets them in a fixed order.
    pub fn rename_bits(&mut self, name: &mut dyn FnMut(Bit) -> Bit) {
        match self {
            Self::Op(op) => *op = op.with_bits(name),
            Self::Select(cases, _) => cases.iter_mut().for_each(|(test, _)| *test = test.with_bits(name)),
            Self::While(test, _) => *test = test.with_bits(name),
            Self::Rounds(_) | Self::Break | Self::Continue => {}
        }
        self.blocks_mut().into_iter().flatten().for_each(|inner| inner.rename_bits(name));
    }
}

/// Turns trees into lists.
#[derive(Default)]
pub struct Flattener {
    /// The hidden bits. Those of the tree's own variables must have been handed out.
    pub hidden: HiddenBits,
    /// For each open loop, the flags that `break` and `continue` set, once one of them has been met.
    flags: Vec<[Option<Bit>; 2]>,
    /// How many of the open loops are `while` loops.
    whiles: usize,
}

const BREAK: usize = 0;
const CONTINUE: usize = 1;

impl Flattener {
    /// The operations of a block.
    pub fn block(&mut self, block: Vec<Nested>) -> Result<Vec<Op>> {
        let mut ops = Vec::with_capacity(block.len());
        for statement in block {
            match statement {
                Nested::Op(op) => ops.push(op),
                Nested::Select(cases, default) => {
                    let cases = cases
                        .into_iter()
                        .map(|(test, body)| Ok((test, self.block(body)?)))
                        .collect::<Result<_>>()?;
                    let default = self.block(default)?;
                    ops.extend(flow::select(cases, default, &mut self.hidden)?);
                }
                Nested::While(test, body) => {
                    self.whiles += 1;
                    let repeated = self.in_loop(vec![body], |round| vec![flow::repeat(test, round)])?;
                    self.whiles -= 1;
                    // A loop that runs only once finds its `break` flag clear, as in OpenQASM.
                    let first = if self.whiles == 0 { repeated.len() - 1 } else { 0 };
                    ops.extend_from_slice(&repeated[first..]);
                }
                Nested::Rounds(rounds) => ops.extend(self.in_loop(rounds, |rounds| rounds)?),
                Nested::Break => ops.push(self.jump(BREAK)?),
                Nested::Continue => ops.push(self.jump(CONTINUE)?),
            }
            limits::OPERATIONS.check(ops.len())?;
        }
        Ok(ops)
    }

    fn jump(&mut self, kind: usize) -> Result<Op> {
        let outside = || Error::new(Code::Invalid, "a break or continue stands outside any loop");
        let flag = &mut self.flags.last_mut().ok_or_else(outside)?[kind];
        Ok(flow::set(*flag.insert(flag.map_or_else(|| self.hidden.one(), Ok)?), true))
    }

    fn in_loop(
        &mut self,
        rounds: Vec<Vec<Nested>>,
        repeat: impl FnOnce(Vec<Op>) -> Vec<Op>,
    ) -> Result<Vec<Op>> {
        self.flags.push([None; 2]);
        let mut ops = Vec::new();
        for round in rounds {
            let round = self.block(round)?;
            ops.extend(self.left_by(CONTINUE, round)?);
        }
        let ops = self.left_by(BREAK, repeat(ops));
        self.flags.pop();
        ops
    }

    /// `ops`, ending early at a jump of this kind.
    fn left_by(&mut self, kind: usize, mut ops: Vec<Op>) -> Result<Vec<Op>> {
        if let Some(flag) = self.flags.last_mut().and_then(|flags| flags[kind].take()) {
            flow::leave_on(flag, &mut ops)?;
            ops.insert(0, flow::set(flag, false));
        }
        Ok(ops)
    }
}
