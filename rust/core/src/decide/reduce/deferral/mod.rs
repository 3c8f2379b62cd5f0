//! Turns a dynamic circuit into a static one on more wires, by deferring its measurements.
//!
//! A measurement copies its qubit onto a fresh wire, its *record*, and a reset swaps a fresh wire in. Classical logic
//! computes further records, and a condition becomes a control. No record changes once it is written, and whatever is
//! not asked for is discarded in the end, which is all that measuring would have done.

mod writer;

use super::{Aim, Reduction};
use crate::budget::{Attempt, Obstacle};
use crate::circuit::{Bit, FIRST_HIDDEN, Op, Qubit, Split};
use crate::decide::bounds::Relation;
use crate::decide::finding::Finding;
use crate::decide::pair::Pair;
use crate::mutants::Edited;
use crate::peel::identity;
use crate::question::{Question, Start, View};
use writer::{FALSE, MOST_WIRES, NextUse, TRUE, Writer};

/// The static forms are as far apart as the circuits. There are none where a loop or a parameter is in the way.
pub fn make<'a>(pair: &'a Pair, _: usize) -> Option<Reduction<'a>> {
    (pair.is_dynamic() && !pair.has_parameters()).then_some(())?;
    let (deferral, qubits, mut question) = (Deferral::new(pair), pair.qubits(), pair.question.clone());
    // Where all that goes are resets of clean qubits, the states stay pure, and are compared as vectors.
    let adds_no_wire =
        |circuit: &Edited| deferral.of(*circuit).is_ok_and(|deferred| deferred.qubits == qubits);
    let is_pure = question.view == View::State && pair.circuits().iter().all(adds_no_wire);
    if question.view == View::State && !is_pure {
        question.view = View::Qubits(identity(qubits + deferral.bits.len()));
    }
    question.measures_padding = false;
    // Mixed states are told apart sooner by measuring the dynamic circuits, which needs fewer wires.
    let aim = if is_pure || question.sees_outcomes() { Aim::Shared } else { Aim::Closeness };
    let relation = if is_pure { Relation::AsTraceDistance } else { Relation::Equal };
    let change = move |circuit: Edited| {
        Some((deferral.of(circuit).ok().filter(|deferred| !is_pure || deferred.qubits == qubits)?, 0.0))
    };
    let restate =
        Box::new(move |found: &mut Finding| found.input.iter_mut().for_each(|label| label.truncate(qubits)));
    Some(Reduction { relation, restate, aim, ..Reduction::by_circuit(pair, question, change)? })
}

/// What the static forms of several circuits have in common, so that they can be compared.
struct Deferral<'a> {
    question: &'a Question,
    starts: Vec<Start>,
    /// The bits that are part of the state. Each ends on a wire of its own, just past the qubits.
    bits: Vec<Bit>,
}

impl<'a> Deferral<'a> {
    /// One for circuits that use no other qubits and bits than this pair does.
    fn new(pair: &'a Pair) -> Self {
        let mut bits: Vec<_> = pair.ops().flat_map(Op::bits).collect();
        bits.retain(|bit| *bit < FIRST_HIDDEN && pair.question.view == View::State);
        bits.sort_unstable();
        bits.dedup();
        Self { question: &pair.question, starts: pair.question.inputs.starts(pair.qubits()), bits }
    }

    /// The static form of a circuit. There is none if it has a loop, or anything else that gates cannot do.
    fn of(&self, circuit: Edited) -> Attempt<Split<'static>> {
        let (body, qubits, is_outcome) = (circuit.body(), self.starts.len(), self.question.sees_outcomes());
        let mut is_clean: Vec<_> = self.starts.iter().map(|start| *start == Start::Clean).collect();
        is_clean.resize(qubits + self.bits.len(), false);
        let mut writer = Writer { is_clean, ..Writer::default() };
        for (op, next_use) in body.iter().zip(self.next_uses(&body, circuit)) {
            writer.op(op, TRUE, next_use)?;
            if writer.is_clean.len() > MOST_WIRES {
                return Err(Obstacle::NotTried);
            }
        }

        let mut results: Vec<_> = writer.bits.iter().map(|(bit, signal)| (*bit, *signal)).collect();
        results.retain(|(bit, signal)| *bit < FIRST_HIDDEN && *signal != FALSE && self.question.sees_bits());
        results.sort_unstable();
        let mut readout = circuit.readout.clone();
        for (bit, signal) in results {
            if !is_outcome {
                let place = qubits + self.bits.binary_search(&bit).or(Err(Obstacle::NotTried))?;
                writer.add_onto(signal, place as Qubit);
            } else if circuit.readout.binary_search_by_key(&bit, |(bit, _)| *bit).is_err() {
                readout.push((bit, writer.wire_of(signal)));
            }
        }
        readout.sort_unstable();
        Ok(Split::of(writer.is_clean.len(), writer.gates.into_iter().map(Op::Gate).collect(), readout))
    }

    /// For each operation, what next becomes of its first qubit.
    fn next_uses(&self, body: &[&Op], circuit: Edited) -> Vec<NextUse> {
        let is_kept = |qubit: Qubit| match self.question.observed() {
            _ if self.question.sees_outcomes() => circuit.readout.iter().any(|(_, read)| *read == qubit),
            Some(observed) => observed.contains(&qubit),
            None => true,
        };
        let ends = identity(self.starts.len()).into_iter();
        let mut next: Vec<_> =
            ends.map(|qubit| if is_kept(qubit) { NextUse::Used } else { NextUse::Discarded }).collect();
        let mut next_uses = Vec::with_capacity(body.len());
        for op in body.iter().rev() {
            next_uses.push(op.qubits().first().map_or(NextUse::Used, |qubit| next[usize::from(*qubit)]));
            let own = if matches!(op, Op::Reset(_)) { NextUse::Reset } else { NextUse::Used };
            op.qubits().iter().for_each(|qubit| next[usize::from(*qubit)] = own);
        }
        next_uses.reverse();
        next_uses
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::*;
    use crate::{Level, Verdict};

    #[test]
    fn static_forms_are_as_far_apart_as_their_circuits() {
        method_holds(cases(make, 1), Kind::Dynamic, &questions(ALL_INPUTS), BOTH);
    }

    #[test]
    fn only_a_reset_of_a_clean_qubit_does_nothing() {
        let (plain, reset) = (program("h q[0];"), program("reset q; h q[0];"));
        let verdict = |level| on_pair(cases(make, 1), [&plain, &reset], at(level)).unwrap().verdict(1e-8);
        assert_eq!([Level::State, Level::Unitary].map(verdict), [Verdict::Equivalent, Verdict::Distinct]);
    }
}
