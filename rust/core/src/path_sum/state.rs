//! What a circuit makes, as a pure state of what is seen and what is hidden, and the overlaps of two such states.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::boolean::Function;
use super::sum::{Id, PathSum, Role};
use crate::budget::Attempt;
use crate::circuit::{Bit, Qubit};

/// Something that can be looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Output {
    Qubit(Qubit),
    Bit(Bit),
    /// The other half of the Bell pair with which a qubit began.
    Reference(Qubit),
}

/// A unit vector for each basis input. Tracing out the hidden wires, and measuring the bits, gives the circuit's state.
#[derive(Clone)]
pub struct State<'a> {
    pub sum: PathSum<'a>,
    /// An output that is not here is 0.
    pub(super) seen: BTreeMap<Output, Function>,
    pub(super) hidden: Vec<Function>,
}

impl<'a> State<'a> {
    /// Leaves out the hidden wires that hold nothing, or nothing but what is classical in any case.
    pub(super) fn new(sum: PathSum<'a>, seen: &BTreeMap<Output, Id>, has_classical_inputs: bool) -> Self {
        let seen: BTreeMap<_, _> = seen.iter().map(|(name, id)| (*name, sum.function(*id))).collect();
        let discarded = sum.entries.iter().filter(|(_, entry)| entry.role == Role::Discarded);
        let discarded: BTreeMap<_, _> = discarded.map(|(id, entry)| (*id, entry.function.plain())).collect();
        let mut state = Self { sum, seen, hidden: Vec::new() };
        let mut known: BTreeSet<_> = state.records().into_iter().chain([Function::FALSE]).collect();
        let is_news = |function: &Function| {
            known.insert(*function) && (!has_classical_inputs || state.sum.diagrams.has_paths(*function))
        };
        state.hidden = discarded.into_values().filter(is_news).collect();
        state
    }

    /// The functions whose values tell the parts of the mixture apart. A pure state has none.
    pub fn records(&self) -> Vec<Function> {
        let bits = self.seen.iter().filter(|(name, _)| matches!(name, Output::Bit(_))).map(|(_, bit)| bit);
        let all: BTreeSet<_> = bits.chain(&self.hidden).map(|record| record.plain()).collect();
        all.into_iter().filter(|record| !record.is_constant()).collect()
    }

    /// ⟨self|other⟩ for each basis input, with the hidden wires paired in their order. If that has size 1, the two
    /// states are the same. Any pairing would prove as much, since the hidden wires may be changed at will.
    pub fn overlap(&self, other: &Self) -> Attempt<PathSum<'a>> {
        let hidden = |state: &Self, k: usize| state.hidden.get(k).copied().unwrap_or(Function::FALSE);
        let paired =
            (0..self.hidden.len().max(other.hidden.len())).map(|k| [hidden(self, k), hidden(other, k)]);
        self.joined(other, paired.collect())
    }

    /// The overlap of what is seen in two parts of the mixtures. Bit k of a part is the value of record k.
    pub fn overlap_of_parts(&self, other: &Self, parts: [usize; 2]) -> Attempt<PathSum<'a>> {
        let value = |side: usize, k: usize| Function::constant(parts[side] >> k & 1 == 1);
        let own = self.records().into_iter().enumerate().map(|(k, record)| [record, value(0, k)]);
        let others = other.records().into_iter().enumerate().map(|(k, record)| [value(1, k), record]);
        self.joined(other, own.chain(others).collect())
    }

    /// The conjugate of this sum times the other, on the paths where all that is seen and each of some pairs is equal.
    fn joined(&self, other: &Self, mut equal: Vec<[Function; 2]>) -> Attempt<PathSum<'a>> {
        let (own, diagrams) = (&self.sum, self.sum.diagrams);
        let mut sum = PathSum::new(diagrams, own.noise);
        sum.multiply(&other.sum, other.sum.uses.keys().copied())?;
        sum.scale = own.scale + other.sum.scale;
        sum.slack += own.slack + other.sum.slack;
        sum.constant = sum.constant + other.sum.constant - own.constant;
        sum.diagonal.extend(own.diagonal.iter().map(|(function, angle)| (*function, -*angle)));
        sum.diagonal.extend(&other.sum.diagonal);

        let (mut names, mut known) = (HashMap::default(), HashMap::default());
        for variable in own.uses.keys() {
            names.insert(*variable, diagrams.top(sum.fresh()?));
        }
        for ((function, angle), is_free) in own.phase_entries(own.uses.keys().copied()) {
            sum.add_term((diagrams.renamed(function, &names, &mut known)?, -angle), is_free)?;
        }
        let outputs: BTreeSet<_> = self.seen.keys().chain(other.seen.keys()).collect();
        let held = |name| [self, other].map(|state| state.seen.get(name).copied().unwrap_or(Function::FALSE));
        equal.extend(outputs.into_iter().map(held));
        for [ours, theirs] in equal {
            sum.constrain(diagrams.xor(diagrams.renamed(ours, &names, &mut known)?, theirs)?)?;
        }
        sum.reduce().map(|()| sum)
    }
}
