//! What a mutant changed, in a tester's terms. It comes from the content, since file names often mislead.

use std::cmp::Ordering;
use std::fmt::{Display, Write};
use std::slice::from_ref;
use std::sync::Arc;

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::edit::Edits;
use super::steps::{Step, Walk};
use crate::circuit::Op;
use crate::error::counted;
use crate::question::Word;

/// The kind of an edit.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Operator {
    /// The operations are the original's.
    None,
    /// One was added, or a condition was.
    Add,
    /// One was removed, or a condition was.
    Remove,
    /// One was replaced, or a condition was.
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
    words: Arc<str>,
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
        ([old @ (Op::Gate(_) | Op::Symbolic(_))], [new @ (Op::Gate(_) | Op::Symbolic(_))])
            if (name(old), old.qubits()) == (name(new), new.qubits()) =>
        {
            (Operator::Angle, name(new))
        }
        ([_], [new]) => (Operator::Replace, name(new)),
        _ => (Operator::Several, ""),
    }
}

/// Appends "verb item; " for the first few items.
fn spell(text: &mut String, verb: &str, items: &[impl Display]) {
    items.iter().take(SHOWN).for_each(|item| _ = write!(text, "{verb} {item}; "));
    if items.len() > SHOWN {
        _ = write!(text, "{verb} {} more; ", items.len() - SHOWN);
    }
}

/// The `steps` that are left when each of the `others` has taken away one with the same key.
fn without<'a>(steps: &[&'a Step], others: &[&Step], key: impl Fn(&Step) -> String) -> Vec<&'a Step> {
    let mut counts = foldhash::HashMap::<_, isize>::default();
    others.iter().for_each(|step| *counts.entry(key(step)).or_default() += 1);
    let is_left = |step: &&Step| {
        let count = counts.entry(key(step)).or_default();
        *count -= 1;
        *count < 0
    };
    steps.iter().copied().filter(is_left).collect()
}

/// The kind of an edit that puts the operations of `removed` under other conditions, if it is one. Where an `if` is
/// dropped, its `else` goes with it.
fn classify_condition(removed: &[&Step], added: &[&Step]) -> Option<Operator> {
    let fewest_bits = |steps: &[&Step]| steps.iter().map(|step| step.deciding_bits()).min();
    let is_one_for_one = removed.len() == added.len();
    match fewest_bits(added)?.cmp(&fewest_bits(removed)?) {
        _ if !without(added, removed, |step| step.op.to_string()).is_empty() => None,
        Ordering::Less => Some(Operator::Remove),
        Ordering::Equal => is_one_for_one.then_some(Operator::Replace),
        Ordering::Greater => is_one_for_one.then_some(Operator::Add),
    }
}

/// The kind, the name and the text of edits to control flow, where its steps tell more than the list does.
fn in_control_flow(original: &[Op], edits: &Edits) -> Option<(Operator, &'static str, String)> {
    let touched = || edits.list().iter().flat_map(|edit| original[edit.range()].iter().chain(&edit.added));
    touched().find(|op| matches!(op, Op::If(..) | Op::Assign(_) | Op::While(_)))?;
    let mut span = edits.span(original);
    // A test that changes has its effect on later operations, which may look as they did.
    if touched().any(|op| name(op) == "assign") {
        span.end = original.len();
    }
    let mut walk = Walk::default();
    walk.skip(&original[..span.start]);
    let (old, new) = (walk.clone().steps(&original[span.clone()]), walk.steps(edits.apply(original, span)));
    let prefix = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[prefix..], &new[prefix..]);
    let suffix = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let [mut removed, mut added] = [old, new].map(|steps| Vec::from_iter(&steps[..steps.len() - suffix]));

    let (operator, gate) = match (&removed[..], &added[..]) {
        ([], [new]) => (Operator::Add, name(&new.op)),
        ([old], []) => (Operator::Remove, name(&old.op)),
        ([old], [new]) if old.op != new.op => classify(from_ref(&old.op), from_ref(&new.op)),
        _ => {
            (removed, added) =
                (without(&removed, &added, Step::to_string), without(&added, &removed, Step::to_string));
            match classify_condition(&removed, &added) {
                Some(operator) => (operator, "if"),
                // As listed, the edit would be the whole loop.
                None if touched().any(|op| name(op) == "while") && removed.len() + added.len() > 1 => {
                    (Operator::Several, "")
                }
                None => return None,
            }
        }
    };
    let mut text = String::new();
    spell(&mut text, "remove", &removed);
    spell(&mut text, "add", &added);
    Some((operator, gate, text))
}

/// The same for any edits, from the operations as they are listed.
fn as_listed(original: &[Op], edits: &Edits) -> (Operator, &'static str, String) {
    let (operator, gate) = match edits.list() {
        [] => (Operator::None, ""),
        [edit] => classify(&original[edit.range()], &edit.added),
        _ => (Operator::Several, ""),
    };
    let mut text = String::with_capacity(128);
    for edit in edits.list().iter().take(SHOWN_EDITS) {
        spell(&mut text, "remove", &original[edit.range()]);
        spell(&mut text, "add", &edit.added);
    }
    if edits.list().len() > SHOWN_EDITS {
        _ = write!(text, "and {}; ", counted(edits.list().len() - SHOWN_EDITS, "more edit"));
    }
    (operator, gate, text)
}

impl Change {
    /// A change from its four columns. `gate` has no space in it.
    pub fn new(operator: Operator, gate: &str, position: u32, text: &str) -> Self {
        Self { operator, position, words: [gate, " ", text].concat().into() }
    }

    /// The change that `edits` make to the operations of an original.
    pub fn of(original: &[Op], edits: &Edits) -> Self {
        let (operator, gate, text) =
            in_control_flow(original, edits).unwrap_or_else(|| as_listed(original, edits));
        Self::new(
            operator,
            gate,
            edits.span(original).start as u32,
            text.strip_suffix("; ").unwrap_or_default(),
        )
    }

    /// Lets changes that read alike hold their words once.
    pub fn share_words<'a>(changes: impl Iterator<Item = &'a mut Self>) {
        let mut known = foldhash::HashMap::default();
        for Self { words, .. } in changes {
            *words = Arc::clone(known.entry(words.clone()).or_insert_with(|| words.clone()));
        }
    }

    /// The operation's name, and the edit as text.
    pub fn gate_and_text(&self) -> (&str, &str) {
        self.words.split_once(' ').unwrap_or_default()
    }
}
