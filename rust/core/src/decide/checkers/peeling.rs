//! Peels two compilations against each other, and hands on the first one with what is left as a small edit.

use std::borrow::Cow;

use crate::budget::Attempt;
use crate::circuit::{GateOp, Op, Readout, Split, only_gates};
use crate::decide::bounds::Bounds;
use crate::decide::peeled::Compilations;
use crate::decide::problem::{Answer, Context, Cut, Finding, Pair, Problem, Relation};
use crate::mutants::{Edit, SplitMutant};
use crate::options::Level;
use crate::peel::{Blocks, Effort, End, Residue, negligible};
use crate::verdict::{Proof, Verdict};

use super::final_phases;

/// The work of putting one gate into a block.
const GATE_COST: f64 = 150.0;

/// Passes unless next to nothing is left.
pub fn quickly<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    check(pair, Effort::Quick, context)
}

pub fn thoroughly<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    check(pair, Effort::Thorough, context)
}

pub fn blocks(qubits: usize, gates: &[GateOp], context: Context) -> Attempt<Blocks> {
    context.meter.afford(GATE_COST * gates.len() as f64)?;
    Ok(Blocks::new(qubits, gates, negligible(context.options.tolerance)))
}

fn check<'a>(pair: &'a Pair, effort: Effort, context: Context) -> Attempt<Answer<'a>> {
    let circuits = pair.circuits();
    let [Some(a), Some(b)] = circuits.map(|circuit| only_gates(circuit.body())) else {
        return edited_stretch(pair, effort, context);
    };
    let (a, b) = (blocks(pair.qubits(), &a, context)?, blocks(pair.qubits(), &b, context)?);
    let both = Compilations { blocks: [&a, &b], readouts: circuits.map(|circuit| circuit.readout) };
    let Some(residue) = both.residue(&[End::Front, End::Back], effort, context) else {
        return Ok(Answer::Pass);
    };
    if residue.window.gates.is_empty() {
        return Ok(Bounds::at_most(residue.slack, Proof::Window).into());
    }
    if context.options.level == Level::Outcome
        && let Some(bounds) = final_phases::distance(both, effort, context)
        && bounds.verdict(context.options.tolerance) == Verdict::Equivalent
    {
        return Ok(bounds.into());
    }
    if effort == Effort::Quick && !residue.window.is_small() {
        return Ok(Answer::Pass);
    }
    let smaller = Problem::Pair(as_pair(&a, &pair.original.readout, &residue));
    if !context.options.discards_qubits() {
        return Ok(Answer::Reduced(smaller, Relation::Within(residue.slack)));
    }
    // The observed qubits are now known by the wires that they end on.
    let mut scope = context.options.scope.clone();
    if let Some(observed) = &mut scope.observe {
        observed.iter_mut().for_each(|qubit| *qubit = a.circuit.ends[usize::from(*qubit)]);
        observed.sort_unstable();
    }
    let found = context.under(&scope, context.options.level).decide(&smaller)?;
    Ok(Answer::Found(Finding { bounds: found.bounds.with_slack(residue.slack), ..found }))
}

/// The measurements of a circuit, on the wires of its blocks.
pub fn readout_on_wires(blocks: &Blocks, readout: &Readout) -> Readout {
    readout.iter().map(|(bit, qubit)| (*bit, blocks.circuit.ends[usize::from(*qubit)])).collect()
}

/// The first circuit without its routing, and its mutant. Only the light cone of the edit stands before it.
fn as_pair<'a>(first: &Blocks, readout: &Readout, residue: &Residue) -> Pair<'a> {
    let circuit = &first.circuit;
    let mut stage: Vec<_> = residue.taken[0].iter().map(|end| if end.is_none() { 1 } else { 2 }).collect();
    let cone = residue.light_cone(circuit);
    cone.iter().for_each(|position| stage[*position] = 0);
    let mut order: Vec<_> = (0..stage.len()).collect();
    order.sort_by_key(|position| stage[*position]);
    let body = Cow::Owned(order.into_iter().map(|position| Op::Gate(circuit.gates[position])).collect());
    let qubits = first.qubits();
    let original = Split { qubits, body, readout: readout_on_wires(first, readout), measures_last: false };
    let removed = stage.iter().filter(|stage| **stage == 1).count();
    let edit =
        Edit { at: cone.len(), removed, added: residue.replacement.iter().copied().map(Op::Gate).collect() };
    let mutant = SplitMutant { qubits, edits: edit.into(), readout: None };
    Pair { original: Cow::Owned(original), mutant: Cow::Owned(mutant), is_peeled: true }
}

/// In circuits that have more than gates, the stretch from the first edit to the last may still have nothing else.
/// The circuits are no further apart than its two forms are as operators.
fn edited_stretch<'a>(pair: &Pair, effort: Effort, context: Context) -> Attempt<Answer<'a>> {
    let (body, edits) = (&pair.original.body, &pair.mutant.edits);
    let span = edits.span(body);
    let stretches =
        (only_gates(&body[span.clone()]), only_gates(edits.apply(body, span)), &pair.mutant.readout);
    let (Some(a), Some(b), None) = stretches else { return Ok(Answer::Pass) };
    let context = context.on_operators();
    let (a, b) = (blocks(pair.qubits(), &a, context)?, blocks(pair.qubits(), &b, context)?);
    let both = Compilations { blocks: [&a, &b], readouts: [&pair.original.readout; 2] };
    let Some(Residue { window, slack, .. }) = both.residue(&[End::Front, End::Back], effort, context) else {
        return Ok(Answer::Pass);
    };
    let bounds = context.decide(&Problem::Cut(Cut { prefix: &[], window }))?.bounds;
    Ok(Relation::AtMost.carry(bounds.with_slack(slack)).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::Circuit;
    use crate::decide::checkers::harness::*;

    #[test]
    fn the_pair_that_it_hands_on_is_as_far_apart_as_the_one_that_it_took() {
        for (pair, level) in
            near_misses().zip([Level::Unitary, Level::State, Level::Outcome].into_iter().cycle())
        {
            let circuits = pair.map(|gates| measured(&gates, 4));
            let truth = true_distance(&circuits[0], &circuits[1], level);
            let [a, b] = circuits.each_ref().map(|circuit| circuit.split(&context(level).options));
            match quickly(&Pair::between(&a, &b), context(level)).unwrap() {
                Answer::Found(found) => {
                    assert_eq!(verdict_within(Some(found.bounds), truth), Verdict::Equivalent)
                }
                Answer::Reduced(Problem::Pair(smaller), Relation::Within(slack)) => {
                    let [a, b] = smaller.circuits().map(|circuit| {
                        let measurements =
                            circuit.readout.iter().map(|(bit, qubit)| Op::Measure(*qubit, *bit));
                        Circuit {
                            ops: circuit.body().into_iter().cloned().chain(measurements).collect(),
                            ..circuits[0]
                        }
                    });
                    assert!((true_distance(&a, &b, level) - truth).abs() <= slack + 1e-13 && slack < 1e-10);
                }
                _ => panic!("it passed"),
            }
        }
    }
}
