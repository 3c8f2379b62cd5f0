//! Gets the small edit back from mutants that were compiled on their own, so that they can share a sweep.
//!
//! Each is peeled against the original. They form a family of their own, whose original is the unrouted one,
//! resynthesised for the simulators. A member puts its residue into that, or if no sweep can take the residue, is
//! resynthesised itself.

use super::reduced::through;
use super::verdicts::Family;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::{GateOp, Split, only_gates};
use crate::decide::engines::sweep::DENSE_QUBITS;
use crate::decide::pair::{Done, Pair};
use crate::decide::reduce::Reduction;
use crate::decide::reduce::compilations::{Compilations, blocks, renamed_readout};
use crate::decide::reduce::resynthesis::{Line, resynthesised};
use crate::mutants::{Edit, Edits, SplitMutant};
use crate::peel::{Effort, End, Residue};

/// Up to this width, taking circuits whole costs little more than peeling them, and always gives a distance.
fn narrow_qubits(family: &Family) -> usize {
    if family.question.starts_from_zeros() { 9 } else { 7 }
}

/// The members that are peeled: those that were compiled, and the others too unless they are many more. Classes are
/// found within a family, so the mutants that the compiler happened to treat alike had better stay with the rest.
fn chosen(family: &Family) -> Vec<usize> {
    const NEAR_PER_COMPILED: usize = 16;
    let mut open = family.open();
    let near = open.iter().filter(|member| family.members[**member].is_near).count();
    if near >= NEAR_PER_COMPILED * (open.len() - near) {
        open.retain(|member| !family.members[*member].is_near);
    }
    open
}

pub fn cost(family: &Family) -> Option<f64> {
    (family.has_sweeps()
        && !family.subject.done.peeled
        && family.is_pinned()
        && family.qubits > narrow_qubits(family))
    .then_some(0.0)
}

pub fn run(family: &mut Family) {
    let (members, subject) = (chosen(family), family.subject);
    if members.is_empty() {
        return;
    }
    let Ok(reduction) = family.accounts.spend(&members, |meter| reduction(subject, meter)) else { return };
    let carried = through(family, &reduction, &members);
    for (member, bounds) in members.into_iter().zip(&carried.bounds) {
        bounds.iter().for_each(|bounds| family.offer(member, *bounds));
    }
    carried.link(family, reduction.relation);
}

fn reduction<'a>(subject: &'a Pair, meter: &Meter) -> Attempt<Reduction<'a>> {
    let (qubits, question, before) = (subject.qubits(), &subject.question, &subject.original);
    let again =
        resynthesised(qubits, &only_gates(before.body.iter()).ok_or(Obstacle::NotTried)?, question, meter)?;
    let first = blocks(qubits, &again.gates, question.tolerance, meter)?;
    let line = Line::new(
        qubits,
        &first.circuit.gates,
        &renamed_readout(&before.readout, &first.circuit.ends),
        question,
    );
    let original = Split::of(qubits, line.ops(&first.circuit.gates), line.readout.clone());
    let recover = move |original: &Split, mutant: &SplitMutant, meter: &Meter| {
        let circuit = mutant.of(before);
        let second = blocks(
            qubits,
            &only_gates(circuit.body()).ok_or(Obstacle::NotTried)?,
            question.tolerance,
            meter,
        )?;
        let both = Compilations { blocks: [&first, &second], readouts: [&before.readout, circuit.readout] };
        // Searching is dear where it fails, and most mutants need none.
        let peeled = |effort| both.residue(&[End::Front, End::Back], effort, question, meter);
        let is_good =
            |residue: &Residue| residue.window.is_small() && residue.slack <= question.tolerance / 2.0;
        let residue = peeled(Effort::Pairs).filter(is_good).or_else(|| peeled(Effort::Quick));
        // A dense vector takes a wide window as easily as a narrow one.
        let is_dense = qubits <= DENSE_QUBITS && question.starts_from_zeros();
        let Some(residue) = residue.filter(|residue| residue.window.is_small() || is_dense) else {
            let (gates, slack) = both.second_whole(question, meter)?;
            let edits = Edits::between(&original.body, &line.ops(&gates));
            return Ok((SplitMutant { qubits, edits, readout: None }, slack + again.slack));
        };
        // The order of the original's list may put gates after the edit that it has to wait for. Those are done and undone.
        let at = residue.latest_position(&first.circuit);
        let late = residue.light_cone(&first.circuit).into_iter().filter(|position| *position >= at);
        let late: Vec<_> = late.map(|position| first.circuit.gates[position]).collect();
        let undone: Vec<_> = late.iter().rev().map(GateOp::inverse).collect();
        let edits =
            Edit { at, removed: 0, added: line.ops(late.iter().chain(&residue.window.gates).chain(&undone)) }
                .into();
        Ok((SplitMutant { qubits, edits, readout: None }, residue.slack + again.slack))
    };
    let done = Done { peeled: true, hashed: true, ..subject.done };
    Ok(Reduction { done, ..Reduction::new(question.clone(), original, Box::new(recover)) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::Gate;
    use crate::decide::family::tests::run_on;
    use crate::decide::testing::*;

    /// Both circuits start with qubits in the wrong places, so that the wires are renamed for the simulator.
    #[test]
    fn a_recovered_mutant_is_as_far_from_its_original_as_before() {
        let placement = [[0, 3], [1, 3]].map(|qubits| GateOp::new(Gate::Swap, &qubits, &[]));
        let levels = [Level::Unitary, Level::State, Level::Outcome].into_iter().cycle();
        for (pair, level) in near_misses().zip(levels) {
            let [a, b] = pair.map(|gates| measured(&[&placement[..], &gates].concat(), 4));
            let truth = true_distance(&a, &b, level);
            assert_eq!(verdict_within(run_on(run, at(level), &a, &[b]).0[0], truth), right_verdict(truth));
        }
    }
}
