//! A dynamic circuit as a tester sees it: operations, each under the conditions of the `if`s around it.
//!
//! A flat list hides that. Tests go through hidden bits, whose numbers all shift when one `if` goes, and a loop is a
//! single operation. Here each test stands in place of its bit, hidden bits lose their numbers, and loops are opened.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use crate::circuit::classical::{Expression, Type};
use crate::circuit::{Assignment, Bit, Condition, FIRST_HIDDEN, Loop, Op};

/// Something that must hold for an operation to run.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Requirement {
    text: String,
    /// How many bits it reads.
    bits: usize,
}

/// An operation that has no condition and no body, and what must hold for it to run.
pub struct Step {
    pub op: Op,
    pub requirements: Vec<Requirement>,
}

impl Step {
    /// How many bits decide whether it runs.
    pub fn deciding_bits(&self) -> usize {
        self.requirements.iter().map(|requirement| requirement.bits).sum()
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.op == other.op && self.requirements == other.requirements
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> = self.requirements.iter().map(|requirement| &*requirement.text).collect();
        match texts[..] {
            [] => {}
            [only] if only.starts_with("!(") => write!(f, "unless {} ", &only[1..])?,
            _ => write!(f, "if ({}) ", texts.join(" && "))?,
        }
        write!(f, "{}", self.op)
    }
}

fn unnumbered(bit: Bit) -> Bit {
    bit.min(FIRST_HIDDEN)
}

/// Follows a circuit from its start.
#[derive(Clone, Default)]
pub struct Walk {
    /// For each hidden bit that holds the result of a test, what it means for it to be clear, and to be set.
    tests: HashMap<Bit, [Vec<Requirement>; 2]>,
}

impl Walk {
    /// Notes the tests of operations whose steps are not wanted.
    pub fn skip(&mut self, ops: &[Op]) {
        for op in ops {
            match op {
                Op::If(_, inner) => self.skip(std::slice::from_ref(inner)),
                Op::Assign(assignment) => _ = self.note_test(assignment),
                _ => {}
            }
        }
    }

    /// The steps of the operations that come next.
    pub fn steps<'a>(mut self, ops: impl IntoIterator<Item = &'a Op>) -> Vec<Step> {
        let mut steps = Vec::new();
        ops.into_iter().for_each(|op| self.add(op, Vec::new(), &mut steps));
        steps
    }

    fn add(&mut self, op: &Op, mut requirements: Vec<Requirement>, steps: &mut Vec<Step>) {
        match op {
            Op::If(condition, inner) => {
                requirements.extend(self.requirements(condition));
                self.add(inner, requirements, steps);
            }
            Op::Assign(assignment) if self.note_test(assignment) => {}
            Op::While(inner) => {
                let test = inner.test.with_bits(&mut unnumbered);
                let head = Op::While(Arc::new(Loop { test, body: Vec::new(), qubits: Vec::new() }));
                steps.push(Step { op: head, requirements: sorted(requirements.clone()) });
                for op in &inner.body {
                    let op = op.renamed(&|position| inner.qubits[usize::from(position)]);
                    self.add(&op, requirements.clone(), steps);
                }
            }
            _ => steps.push(Step { op: op.with_bits(&mut unnumbered), requirements: sorted(requirements) }),
        }
    }

    /// Says whether the assignment is a test.
    fn note_test(&mut self, Assignment { bits, value }: &Assignment) -> bool {
        let [bit @ (FIRST_HIDDEN..)] = bits[..] else { return false };
        if value.constant().is_some() {
            self.tests.remove(&bit);
            return false;
        }
        let value = if let Expression::Cast(Type::BOOL, inner) = value { inner } else { value };
        let meanings = match Condition::of(value) {
            Some(condition) => [condition.clone().opposite(), condition].map(|one| self.requirements(&one)),
            None => {
                let (text, bits) = (value.with_bits(&mut unnumbered).to_string(), value.bits().len());
                [format!("!({text})"), text].map(|text| vec![Requirement { text, bits }])
            }
        };
        self.tests.insert(bit, meanings);
        true
    }

    fn requirements(&self, condition: &Condition) -> Vec<Requirement> {
        let of_bit = |&(bit, value): &(Bit, bool)| match self.tests.get(&bit) {
            Some(meanings) => meanings[usize::from(value)].clone(),
            None => {
                let name = if bit < FIRST_HIDDEN { format!("c[{bit}]") } else { "v".to_owned() };
                vec![Requirement { text: if value { name } else { format!("!{name}") }, bits: 1 }]
            }
        };
        let all: Vec<_> = condition.bits.iter().flat_map(of_bit).collect();
        if !condition.negated {
            return all;
        }
        let texts: Vec<_> = all.iter().map(|requirement| &*requirement.text).collect();
        let bits = all.iter().map(|requirement| requirement.bits).sum();
        vec![Requirement { text: format!("!({})", texts.join(" && ")), bits }]
    }
}

/// In one order, however the `if`s are nested. Single bits come in rising order.
fn sorted(mut requirements: Vec<Requirement>) -> Vec<Requirement> {
    requirements.sort_by_cached_key(|requirement| {
        let text = requirement.text.trim_start_matches('!');
        (text.len(), text.to_owned())
    });
    requirements.dedup();
    requirements
}
