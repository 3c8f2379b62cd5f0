//! What a mutant changed, in a tester's terms. It comes from the content, since file names often mislead.

use std::fmt::Write;

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::edit::Edits;
use crate::circuit::Op;
use crate::error::counted;
use crate::options::Word;

/// The kind of an edit.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Operator {
    /// The operations are the original's.
    None,
    /// One was added.
    Add,
    /// One was removed.
    Remove,
    /// One was replaced.
    Replace,
    /// One gate has other angles.
    Angle,
    /// Anything else.
    Several,
}

impl Word for Operator {
    const WHAT: &str = "operator";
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
/// Edits that are spelled out.
const SHOWN_EDITS: usize = 4;

fn name(op: &Op) -> &'static str {
    match op {
        Op::Gate(gate) => gate.gate.record().name,
        Op::Measure(..) => "measure",
        Op::Reset(_) => "reset",
        Op::If(_, op) => name(op),
        Op::Opaque(_) => "opaque",
        Op::Symbolic(gate) => gate.gate.record().name,
        Op::Assign(_) => "assign",
        Op::While(_) => "while",
    }
}

/// The kind of one edit, and the name of the operation that it puts in or else takes out.
fn classify(removed: &[Op], added: &[Op]) -> (Operator, &'static str) {
    match (removed, added) {
        ([], [new]) => (Operator::Add, name(new)),
        ([old], []) => (Operator::Remove, name(old)),
        ([Op::Gate(old)], [new @ Op::Gate(gate)])
            if (old.gate, old.operands) == (gate.gate, gate.operands) =>
        {
            (Operator::Angle, name(new))
        }
        ([Op::Symbolic(old)], [new @ Op::Symbolic(gate)])
            if (old.gate, &old.qubits) == (gate.gate, &gate.qubits) =>
        {
            (Operator::Angle, name(new))
        }
        ([_], [new]) => (Operator::Replace, name(new)),
        _ => (Operator::Several, ""),
    }
}

impl Change {
    /// A change from its four columns. `gate` has no space in it.
    pub fn new(operator: Operator, gate: &str, position: u32, text: &str) -> Self {
        Self { operator, position, words: [gate, " ", text].concat().into() }
    }

    /// The change that `edits` make to the operations of an original.
    pub fn of(original: &[Op], edits: &Edits) -> Self {
        let (operator, gate) = match edits.list() {
            [] => (Operator::None, ""),
            [edit] => classify(&original[edit.range()], &edit.added),
            _ => (Operator::Several, ""),
        };
        let mut text = String::with_capacity(128);
        for edit in edits.list().iter().take(SHOWN_EDITS) {
            for (verb, ops) in [("remove", &original[edit.range()]), ("add", &edit.added)] {
                ops.iter().take(SHOWN).for_each(|op| _ = write!(text, "{verb} {op}; "));
                if ops.len() > SHOWN {
                    _ = write!(text, "{verb} {} more; ", ops.len() - SHOWN);
                }
            }
        }
        if edits.list().len() > SHOWN_EDITS {
            _ = write!(text, "and {}; ", counted(edits.list().len() - SHOWN_EDITS, "more edit"));
        }
        Self::new(
            operator,
            gate,
            edits.span(original).start as u32,
            text.strip_suffix("; ").unwrap_or_default(),
        )
    }

    /// The operation's name, and the edit as text.
    pub fn gate_and_text(&self) -> (&str, &str) {
        self.words.split_once(' ').unwrap_or_default()
    }
}
