//! Gets the small edit back from mutants that were compiled on their own, so that they can share a sweep.
//!
//! They form a family of their own, whose original is the unrouted one, resynthesised for the simulators. A member puts a
//! window into that: what is left once the exact ends are stripped, or else its residue from peeling. If no sweep can
//! take either, the member is resynthesised itself.

use super::reduced::through;
use super::verdicts::Family;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::{Op, Readout, Split, only_gates};
use crate::decide::engines::sweep::DENSE_QUBITS;
use crate::decide::pair::{Done, Pair};
use crate::decide::reduce::Reduction;
use crate::decide::reduce::compilations::{Compilations, GATE_COST, blocks, renamed_readout};
use crate::decide::reduce::resynthesis::Line;
use crate::mutants::{Edit, Edits, SplitMutant};
use crate::peel::{Cuts, Dag, Effort, End, Residue, negligible};
use crate::sim::{ROUNDING_PER_GATE, Subcircuit};

/// The most qubits of one common gate. Where the exact ends leave more, peeling is likely to leave fewer.
const NARROW_WINDOW: usize = 3;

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
    let gates = only_gates(before.body.iter()).ok_or(Obstacle::NotTried)?;
    let cuts = Cuts::new(blocks(qubits, &gates, question.tolerance, meter)?, negligible(question.tolerance));
    let (again, ends) = (&cuts.resynthesis.gates, &cuts.blocks.circuit.ends);
    let line = Line::new(qubits, again, &renamed_readout(&before.readout, ends), question);
    let original = Split::of(qubits, line.ops(again), line.readout.clone());
    let compiled = Compiled { subject, dag: Dag::new(qubits, gates), cuts, line };
    let recover = move |original: &Split, mutant: &SplitMutant, meter: &Meter| {
        let circuit = mutant.of(before);
        let body = circuit.body();
        meter.spend(GATE_COST / 4.0 * body.len() as f64)?;
        let (edits, slack) = match mutant.readout.is_none().then(|| compiled.by_exact_ends(&body)).flatten() {
            Some(edits) => (edits, 0.0),
            None => compiled.by_peeling(original, body, circuit.readout, meter)?,
        };
        // The resynthesis stands in both circuits, and frames are rounded to gates.
        let slack = slack + 2.0 * compiled.cuts.resynthesis.slack + 8.0 * ROUNDING_PER_GATE * qubits as f64;
        Ok((SplitMutant { qubits, edits, readout: None }, slack))
    };
    let done = Done { peeled: true, hashed: true, ..subject.done };
    Ok(Reduction { done, ..Reduction::new(question.clone(), original, Box::new(recover)) })
}

/// A compiled original, in each form that its mutants are held against.
struct Compiled<'a> {
    subject: &'a Pair<'a>,
    dag: Dag,
    cuts: Cuts,
    line: Line,
}

impl Compiled<'_> {
    fn putting_in(&self, window: &Subcircuit, is_before: impl Fn(usize) -> bool) -> Edits {
        let (at, gates) = self.cuts.carry(window, is_before);
        Edit { at, removed: 0, added: self.line.ops(&gates) }.into()
    }

    fn by_exact_ends(&self, body: &[&Op]) -> Option<Edits> {
        let (middle, unrouted) = (self.dag.middle(body)?, &self.cuts.blocks.circuit);
        let has_run = |position: u32| middle.is_before(position as usize);
        // A block that dissolved has no gates left to cut between.
        unrouted.dissolved.iter().all(|block| has_run(block.start) == has_run(block.end)).then_some(())?;
        let wires = unrouted.wires_after(has_run);
        let window = middle.window(NARROW_WINDOW, |qubit| wires[usize::from(qubit)])?;
        Some(self.putting_in(&window, |gate| has_run(unrouted.origins[gate])))
    }

    /// The edits, and a bound on their error.
    fn by_peeling(
        &self,
        original: &Split,
        body: Vec<&Op>,
        readout: &Readout,
        meter: &Meter,
    ) -> Attempt<(Edits, f64)> {
        let (qubits, question) = (self.subject.qubits(), &self.subject.question);
        let own = blocks(qubits, &only_gates(body).ok_or(Obstacle::NotTried)?, question.tolerance, meter)?;
        let both = Compilations {
            blocks: [&self.cuts.blocks, &own],
            readouts: [&self.subject.original.readout, readout],
        };
        // Searching is dear where it fails, and most mutants need none.
        let peeled = |effort| both.residue(&[End::Front, End::Back], effort, question, meter);
        let is_good =
            |residue: &Residue| residue.window.is_small() && residue.slack <= question.tolerance / 2.0;
        let residue = peeled(Effort::Pairs).filter(is_good).or_else(|| peeled(Effort::Quick));
        // A dense vector takes a wide window as easily as a narrow one.
        let is_dense = qubits <= DENSE_QUBITS && question.starts_from_zeros();
        if let Some(Residue { window, taken, slack, .. }) =
            residue.filter(|residue| residue.window.is_small() || is_dense)
        {
            return Ok((self.putting_in(&window, |gate| taken[0][gate] == Some(End::Front)), slack));
        }
        let (gates, slack) = both.second_whole(question).ok_or(Obstacle::NotTried)?;
        Ok((Edits::between(&original.body, &self.line.ops(&gates)), slack))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::{Gate, GateOp};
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
