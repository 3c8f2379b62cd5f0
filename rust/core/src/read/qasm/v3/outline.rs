//! A program's control flow as a tree, for those who need its branches as they were written.
//!
//! The interpreter works on a flat list of operations. When it keeps an outline, each branch and loop that depends on
//! a measurement is set aside as a tree, and one opaque operation stands in for it in the list.

use std::sync::Arc;

use super::syntax::Jump;
use crate::circuit::classical::Expression;
use crate::circuit::{Bit, Nested, Op, Opaque, flow};

/// The trees that have been set aside. The label of a stand-in is `#` and its tree's position here.
#[derive(Default)]
pub struct Outline(Vec<Option<Nested>>);

impl Outline {
    /// The stand-in lists each use of a bit in the tree, so that renaming its bits renames the tree's.
    fn stand_in(&mut self, mut tree: Nested) -> Op {
        if let Nested::Op(op) = tree {
            return op;
        }
        let mut bits = Vec::new();
        tree.rename_bits(&mut |bit| {
            bits.push(bit);
            bit
        });
        let label = format!("#{}", self.0.len());
        self.0.push(Some(tree));
        Op::Opaque(Arc::new(Opaque { label, qubits: Vec::new(), bits }))
    }

    fn take(&mut self, op: &Op) -> Option<Nested> {
        let Op::Opaque(stand_in) = op else { return None };
        let mut tree = self.0.get_mut(stand_in.label.strip_prefix('#')?.parse::<usize>().ok()?)?.take()?;
        let mut bits = stand_in.bits.iter();
        tree.rename_bits(&mut |bit| bits.next().copied().unwrap_or(bit));
        Some(tree)
    }

    /// The operations, with each tree back in its place.
    pub fn block(&mut self, ops: Vec<Op>) -> Vec<Nested> {
        ops.into_iter().map(|op| self.take(&op).unwrap_or(Nested::Op(op))).collect()
    }

    /// What stands for [`flow::select`].
    pub fn select(&mut self, cases: Vec<(Expression, Vec<Op>)>, default: Vec<Op>) -> Op {
        let cases = cases.into_iter().map(|(test, body)| (test, self.block(body))).collect();
        let default = self.block(default);
        self.stand_in(Nested::Select(cases, default))
    }

    /// What stands for [`flow::repeat`].
    pub fn repeat(&mut self, test: Expression, body: Vec<Op>) -> Op {
        let mut body = self.block(body);
        // A `continue` that ends the body needs no loop of its own to leave.
        if let Some(Nested::Rounds(rounds)) = body.last_mut()
            && !rounds.iter().any(|round| has_break(round))
        {
            let round: Vec<_> = rounds.drain(..).flatten().collect();
            body.pop();
            body.extend(round);
        }
        self.stand_in(Nested::While(test, body))
    }

    /// What stands for [`flow::leave_on`]: a loop of one round, which is left wherever `ops` set the flag.
    pub fn leave_on(&mut self, flag: Bit, jump: Jump, ops: Vec<Op>) -> Vec<Op> {
        let (mut body, mut jumps) = (self.block(ops), Jumps { flag, is_flag_read: false });
        // To leave a loop that nothing follows is to leave the whole.
        let mut last = body.pop_if(|last| matches!(last, Nested::While(..) | Nested::Rounds(_)));
        for round in last.iter_mut().flat_map(Nested::blocks_mut) {
            jumps.replace(round, &[Nested::Break]);
        }
        let own = if jump == Jump::Continue { Nested::Continue } else { Nested::Break };
        let is_left = jumps.replace(&mut body, &[own]);
        body.extend(last);
        if is_left {
            body = vec![Nested::Rounds(vec![body])];
        }
        let cleared = jumps.is_flag_read.then(|| flow::set(flag, false));
        cleared.into_iter().chain(body.into_iter().map(|tree| self.stand_in(tree))).collect()
    }
}

/// Whether the body of a loop has a `break` of its own.
fn has_break(block: &[Nested]) -> bool {
    block.iter().any(|statement| match statement {
        Nested::Select(cases, default) => cases.iter().any(|(_, body)| has_break(body)) || has_break(default),
        other => matches!(other, Nested::Break),
    })
}

/// Turns the setting of a flag into a jump.
struct Jumps {
    flag: Bit,
    is_flag_read: bool,
}

impl Jumps {
    /// Puts `jump` wherever the block sets the flag, and says whether it does. From within an inner loop that takes
    /// two steps: a `break` with the flag set, and after that loop, a test of the flag.
    fn replace(&mut self, block: &mut Vec<Nested>, jump: &[Nested]) -> bool {
        let (set, mut found) = (flow::set(self.flag, true), false);
        let from_inner_loop = [Nested::Op(set.clone()), Nested::Break];
        for mut statement in std::mem::take(block) {
            if matches!(&statement, Nested::Op(op) if *op == set) {
                block.extend_from_slice(jump);
                found = true;
                continue;
            }
            let is_loop = matches!(statement, Nested::While(..) | Nested::Rounds(_));
            let mut is_left = false;
            for body in statement.blocks_mut() {
                is_left |= self.replace(body, if is_loop { &from_inner_loop } else { jump });
            }
            block.push(statement);
            if is_left && is_loop {
                block.push(Nested::Select(vec![(Expression::bit(self.flag), jump.to_vec())], Vec::new()));
                self.is_flag_read = true;
            }
            found |= is_left;
        }
        found
    }
}
