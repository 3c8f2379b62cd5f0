//! What a mutant changed, in a tester's terms. It comes from the content, since file names often mislead.

use std::fmt::Write;

use crate::circuit::{Circuit, Op};
use crate::decide::Edit;
use crate::options::named_enum;

named_enum! {
    /// The kind of an edit.
    Operator, "operator" {
        /// The operations are the original's.
        None = "none",
        /// One was added.
        Add = "add",
        /// One was removed.
        Remove = "remove",
        /// One was replaced.
        Replace = "replace",
        /// One gate has other angles.
        Angle = "angle",
        /// Anything else.
        Several = "several",
    }
}

/// The edit that makes a mutant from its original.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// Its kind.
    pub operator: Operator,
    /// The index of the first operation that differs.
    pub position: u32,
    /// The name of the operation that was put in or else taken out, a space, and the edit as text.
    words: Box<str>,
}

/// Operations that are spelled out on each side of an edit.
const SHOWN: usize = 3;

fn name(op: &Op) -> &'static str {
    match op {
        Op::Gate(gate) => gate.gate.record().name,
        Op::Measure(..) => "measure",
        Op::Reset(_) => "reset",
        Op::If(_, op) => name(op),
        Op::Opaque(_) => "opaque",
    }
}

impl Change {
    /// A change from its four columns. `gate` has no space in it.
    pub fn new(operator: Operator, gate: &str, position: u32, text: &str) -> Self {
        Self { operator, position, words: [gate, " ", text].concat().into() }
    }

    /// The change between two circuits.
    pub fn between(original: &Circuit, mutant: &Circuit) -> Self {
        let Edit { at, removed, added } = Edit::between(&original.ops, &mutant.ops);
        let removed = &original.ops[at..][..removed];
        let (operator, gate) = match (removed, &added[..]) {
            ([], []) => (Operator::None, ""),
            ([], [new]) => (Operator::Add, name(new)),
            ([old], []) => (Operator::Remove, name(old)),
            ([Op::Gate(old)], [new @ Op::Gate(gate)])
                if (old.gate, old.operands) == (gate.gate, gate.operands) =>
            {
                (Operator::Angle, name(new))
            }
            ([_], [new]) => (Operator::Replace, name(new)),
            _ => (Operator::Several, ""),
        };
        let mut text = String::with_capacity(128);
        for (verb, ops) in [("remove", removed), ("add", &added)] {
            ops.iter().take(SHOWN).for_each(|op| _ = write!(text, "{verb} {op}; "));
            if ops.len() > SHOWN {
                _ = write!(text, "{verb} {} more; ", ops.len() - SHOWN);
            }
        }
        Self::new(operator, gate, at as u32, text.strip_suffix("; ").unwrap_or_default())
    }

    /// The operation's name, and the edit as text.
    pub fn gate_and_text(&self) -> (&str, &str) {
        self.words.split_once(' ').unwrap_or_default()
    }
}
