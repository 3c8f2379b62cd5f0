//! Peels two compilations against each other, and decides the first one with what is left as a small edit.
//!
//! The distance changes by no more than the slack of the peeling, which is added to both bounds.

use std::borrow::Cow;

use super::compilations::{Compilations, GATE_COST, blocks, renamed_readout};
use super::final_phases;
use super::resynthesis::{Line, resynthesised};
use crate::budget::{Attempt, Obstacle};
use crate::circuit::{GateOp, Split, only_gates, wires_of};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Done, Pair};
use crate::mutants::{Edit, SplitMutant};
use crate::peel::{Blocks, Effort, End, Residue};
use crate::question::View;
use crate::verdict::Proof;

/// Added to a cost, this is more than the first round allows.
const WAIT: f64 = 3e8;

/// One short edit is its own residue.
pub fn cost(pair: &Pair) -> Option<f64> {
    (!pair.done.peeled && !pair.mutant.edits.is_near(&pair.original.body))
        .then(|| 8.0 * GATE_COST * pair.length())
}

/// A few edits far apart are no compilation, so they wait for the second round.
pub fn narrow_cost(pair: &Pair) -> Option<f64> {
    cost(pair).map(|cost| if pair.is_compiled() { cost } else { cost + WAIT })
}

/// Gives up unless next to nothing is left.
pub fn to_narrow_residue(pair: &Pair, context: &Context) -> Attempt<Finding> {
    peel(pair, Effort::Quick, true, context)
}

pub fn simulation_cost(pair: &Pair) -> Option<f64> {
    cost(pair).filter(|_| pair.is_static && pair.question.is_simulated_whole())
}

/// Leaves whatever a quick peeling cannot cancel to a simulation.
pub fn to_any_residue(pair: &Pair, context: &Context) -> Attempt<Finding> {
    peel(pair, Effort::Quick, false, context)
}

/// A search is worth starting only with room for some hundreds of steps.
pub fn search_cost(pair: &Pair) -> Option<f64> {
    cost(pair).map(|cost| cost + 4e6)
}

pub fn by_search(pair: &Pair, context: &Context) -> Attempt<Finding> {
    peel(pair, Effort::Thorough, false, context)
}

/// In circuits that have more than gates, the stretch from the first edit to the last may still have nothing else. The
/// circuits are no further apart than its two forms are as operators.
fn stretches(pair: &Pair) -> Option<[Vec<GateOp>; 2]> {
    let (body, edits) = (&pair.original.body, &pair.mutant.edits);
    let span = if pair.is_static {
        0..body.len()
    } else {
        pair.mutant.readout.is_none().then(|| edits.span(body))?
    };
    Some([only_gates(&body[span.clone()])?, only_gates(edits.apply(body, span))?])
}

fn peel(pair: &Pair, effort: Effort, only_narrow: bool, context: &Context) -> Attempt<Finding> {
    let (qubits, of_operators) = (pair.qubits(), pair.question.of_operators(pair.qubits()));
    let question = if pair.is_static { &pair.question } else { &of_operators };
    let [a, b] = stretches(pair)
        .ok_or(Obstacle::NotTried)?
        .map(|gates| blocks(qubits, &gates, pair.tolerance(), &context.meter));
    let (a, b, half) = (a?, b?, context.share(0.5).meter);
    let both = Compilations { blocks: [&a, &b], readouts: pair.circuits().map(|circuit| circuit.readout) };
    let allowed = half.left();
    let residue =
        both.residue(&[End::Front, End::Back], effort, question, &half).ok_or(Obstacle::NotTried)?;
    if residue.window.gates.is_empty() {
        return Ok(Bounds::at_most(residue.slack, Proof::Window).into());
    }
    if question.sees_outcomes()
        && let Some(bounds) = final_phases::distance(both, effort, question, &half)
        && bounds.high <= pair.tolerance()
    {
        return Ok(bounds.into());
    }
    // A peeling that has used much of its work may have been cut short.
    let shortfall = if half.left() < allowed * 0.75 { Obstacle::Work } else { Obstacle::NotTried };
    let mut found = match residue.window.is_small() {
        false if only_narrow => return Err(shortfall),
        _ if pair.is_static => as_small_edit(pair, &a, &residue, context)?,
        _ => {
            let window = Pair::of_window(Vec::new(), &residue.window, qubits, of_operators);
            context.decide(&window).carried(Relation::AtMost, residue.slack)
        }
    };
    found.obstacles.insert(shortfall);
    Ok(found)
}

/// Decides the first circuit without its routing, against its mutant. Only the light cone of the edit stands before it.
fn as_small_edit(pair: &Pair, first: &Blocks, residue: &Residue, context: &Context) -> Attempt<Finding> {
    let (circuit, qubits, mut question) = (&first.circuit, first.qubits(), pair.question.clone());
    let mut stage_of: Vec<_> = residue.taken[0].iter().map(|end| if end.is_none() { 1 } else { 2 }).collect();
    residue.light_cone(circuit).into_iter().for_each(|position| stage_of[position] = 0);
    let mut parts = [Vec::new(), Vec::new(), Vec::new(), residue.replacement.clone()];
    circuit.gates.iter().zip(stage_of).for_each(|(gate, stage)| parts[stage].push(*gate));
    let mut slack = residue.slack;
    for part in &mut parts {
        let (again, own_slack) = resynthesised(qubits, part, &question, &context.meter)?;
        // The parts before and after the edit stand in both circuits.
        (*part, slack) = (again, slack + 2.0 * own_slack);
    }
    // Qubits are now known by the wires that they end on.
    if let View::Qubits(observed) = &mut question.view {
        *observed = wires_of([], observed.iter().map(|qubit| circuit.ends[usize::from(*qubit)]));
    }
    let gates = parts[..3].concat();
    let line = Line::new(qubits, &gates, &renamed_readout(&pair.original.readout, &circuit.ends), &question);
    let edit = Edit { at: parts[0].len(), removed: parts[1].len(), added: line.ops(&parts[3]) };
    let original = Split::of(qubits, line.ops(&gates), line.readout);
    let smaller =
        Pair::new(&original, Cow::Owned(SplitMutant { qubits, edits: edit.into(), readout: None }), question);
    Ok(context
        .decide(&smaller.after(Done { hashed: true, peeled: true, ..Done::default() }))
        .carried(Relation::Equal, slack))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::testing::*;

    #[test]
    fn the_residue_is_as_far_from_the_identity_as_the_circuits_are_apart() {
        let levels = [Level::Unitary, Level::State, Level::Outcome].into_iter().cycle();
        for ((pair, level), run) in
            near_misses().zip(levels).zip([to_narrow_residue, by_search].into_iter().cycle())
        {
            let [a, b] = pair.map(|gates| measured(&gates, 4));
            let truth = true_distance(&a, &b, level);
            assert_eq!(verdict_within(on_pair(run, [&a, &b], at(level)), truth), right_verdict(truth));
        }
    }
}
