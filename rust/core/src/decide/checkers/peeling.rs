//! Peels two compilations against each other, and hands on the first one with what is left as a small edit.

use std::borrow::Cow;

use crate::budget::Attempt;
use crate::circuit::{GateOp, Op, Qubit, Readout, Split, only_gates};
use crate::decide::bounds::Bounds;
use crate::decide::peeled::Compilations;
use crate::decide::problem::{Answer, Context, Cut, Finding, Pair, Problem, Relation};
use crate::mutants::{Edit, SplitMutant};
use crate::options::{Level, Options};
use crate::peel::{Blocks, Effort, End, Residue, Resynthesis, negligible};
use crate::sim::sites_for;
use crate::verdict::{Proof, Verdict};

use super::final_phases;

/// The work of putting one gate into a block.
const GATE_COST: f64 = 150.0;

/// Passes unless next to nothing is left.
pub fn quickly<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    check(pair, Effort::Quick, true, context)
}

/// Hands on whatever a quick peeling leaves, where a simulation can take it from there.
pub fn and_simulate<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    if !simulates_from_zeros(&context.options) {
        return Ok(Answer::Pass);
    }
    check(pair, Effort::Quick, false, context)
}

pub fn thoroughly<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    check(pair, Effort::Thorough, false, context)
}

pub fn blocks(qubits: usize, gates: &[GateOp], context: Context) -> Attempt<Blocks> {
    context.meter.afford(GATE_COST * gates.len() as f64)?;
    Ok(Blocks::new(qubits, gates, negligible(context.options.tolerance)))
}

/// With `only_small`, it passes where what is left of the two circuits is more than a small window.
fn check<'a>(pair: &'a Pair, effort: Effort, only_small: bool, context: Context) -> Attempt<Answer<'a>> {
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
    if only_small && !residue.window.is_small() {
        return Ok(Answer::Pass);
    }
    let (smaller, slack) = as_pair(&a, &pair.original.readout, &residue, context)?;
    let smaller = Problem::Pair(smaller);
    if !context.options.discards_qubits() {
        return Ok(Answer::Reduced(smaller, Relation::Within(slack)));
    }
    // The observed qubits are now known by the wires that they end on.
    let mut scope = context.options.scope.clone();
    if let Some(observed) = &mut scope.observe {
        observed.iter_mut().for_each(|qubit| *qubit = a.circuit.ends[usize::from(*qubit)]);
        observed.sort_unstable();
    }
    let found = context.under(&scope, context.options.level).decide(&smaller)?;
    Ok(Answer::Found(Finding { bounds: found.bounds.with_slack(slack), ..found }))
}

/// The measurements of a circuit, on the wires of its blocks.
pub fn readout_on_wires(blocks: &Blocks, readout: &Readout) -> Readout {
    readout_on_sites(readout, &blocks.circuit.ends)
}

/// The first circuit without its routing, and its mutant. Only the light cone of the edit stands before it. Gives
/// these, and a bound on how far their distance is from that of the two circuits.
fn as_pair<'a>(
    first: &Blocks,
    readout: &Readout,
    residue: &Residue,
    context: Context,
) -> Attempt<(Pair<'a>, f64)> {
    let (circuit, qubits) = (&first.circuit, first.qubits());
    let mut stage_of: Vec<_> = residue.taken[0].iter().map(|end| if end.is_none() { 1 } else { 2 }).collect();
    residue.light_cone(circuit).into_iter().for_each(|position| stage_of[position] = 0);
    let mut parts = [Vec::new(), Vec::new(), Vec::new(), residue.replacement.clone()];
    circuit.gates.iter().zip(stage_of).for_each(|(gate, stage)| parts[stage].push(*gate));

    let (mut readout, mut slack) = (readout_on_wires(first, readout), residue.slack);
    if simulates_from_zeros(&context.options) {
        for part in &mut parts {
            let again = resynthesis(qubits, part, context)?;
            // The parts before and after the edit stand in both circuits.
            (*part, slack) = (again.gates, slack + 2.0 * again.slack);
        }
        let sites = sites_for(qubits, &parts[..3].concat(), &readout);
        parts.iter_mut().for_each(|part| *part = on_sites(part, &sites));
        readout = readout_on_sites(&readout, &sites);
    }
    let [before, removed, after, added] = parts.map(|part| Vec::from_iter(part.into_iter().map(Op::Gate)));
    let edit = Edit { at: before.len(), removed: removed.len(), added: added.into_iter().collect() };
    let body = Cow::Owned([before, removed, after].concat());
    let original = Split { qubits, body, readout, measures_last: false };
    let mutant = SplitMutant { qubits, edits: edit.into(), readout: None };
    Ok((Pair { original: Cow::Owned(original), mutant: Cow::Owned(mutant), is_peeled: true }, slack))
}

/// Whether circuits will be simulated, and no option knows a qubit by its name.
pub fn simulates_from_zeros(options: &Options) -> bool {
    options.level != Level::Unitary && !options.is_scoped()
}

/// The same circuit in gates that are cheaper to simulate, with a bound on the error of the change.
pub fn resynthesis(qubits: usize, gates: &[GateOp], context: Context) -> Attempt<Resynthesis> {
    Ok(Resynthesis::of(&blocks(qubits, gates, context)?, negligible(context.options.tolerance)))
}

/// The gates with each wire `w` renamed to `sites[w]`.
pub fn on_sites(gates: &[GateOp], sites: &[Qubit]) -> Vec<GateOp> {
    gates.iter().map(|gate| gate.renamed(|wire| sites[usize::from(wire)])).collect()
}

/// The measurements with each wire `w` renamed to `sites[w]`.
pub fn readout_on_sites(readout: &Readout, sites: &[Qubit]) -> Readout {
    readout.iter().map(|(bit, qubit)| (*bit, sites[usize::from(*qubit)])).collect()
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
