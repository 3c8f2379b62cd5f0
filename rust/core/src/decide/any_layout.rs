//! Under `--layout auto`, the distance is the least over all placements.
//!
//! One placement that is close enough proves `equivalent`. To prove `distinct`, the measurements must leave no choice
//! that matters, or the outcomes must differ, or the circuits must be so narrow that every placement can be tried.

use super::bounds::Bounds;
use super::diagnosis::Diagnosis;
use super::layout::Placement;
use super::problem::{Context, Finding, Pair, Problem, are_parallel};
use crate::budget::{Attempt, Obstacle};
use crate::circuit::Circuit;
use crate::options::{Level, Measurements};
use crate::peel::{identity, negligible};
use crate::verdict::Verdict;

/// The most placements that are tried one by one.
const MOST_PLACEMENTS: usize = 15_000;

/// The likeliest placement. It is the identity where there is nothing to go by.
pub fn likeliest(a: &Circuit, b: &Circuit, context: Context) -> Placement {
    let guess = Diagnosis::new([a, b], context).and_then(|diagnosis| diagnosis.placement());
    guess.map_or_else(|| Placement { initial: identity(a.qubits), last: identity(a.qubits) }, |(placement, _)| placement)
}

/// What holds for all placements, once the likeliest has not proved `equivalent`. Gives another one if that does.
pub fn beyond(likeliest: &Placement, a: &Circuit, b: &Circuit, context: Context) -> Attempt<(Finding, Option<Placement>)> {
    let Context { options, meter, .. } = context;
    let decide = |placement: &Placement, context: Context| {
        let placed = placement.undone(b, negligible(options.tolerance));
        let [a, b] = [a, &placed].map(|circuit| circuit.split(&context.options));
        context.decide(&Problem::Pair(Pair::between(&a, &b)))
    };
    let is_distinct = |found: &Finding| found.bounds.verdict(options.tolerance) == Verdict::Distinct;
    let at_least = |found: Finding| Finding { bounds: Bounds::at_least(found.bounds.low, found.bounds.proof), ..found };

    let [first, second] = [a, b].map(|circuit| circuit.split(&options));
    let sees_no_placement = options.measurements == Measurements::Keep && first.measures_something();
    let is_pinned = first.readout.len() == a.qubits
        && are_parallel(&first.readout, &second.readout)
        && first.readout.iter().zip(&second.readout).all(|((_, qubit), (_, wire))| likeliest.last[usize::from(*qubit)] == *wire)
        && Pair::between(&first, &second).is_static();
    let weaker = [(Level::State, is_pinned && options.level != Level::Outcome), (Level::Outcome, sees_no_placement)];
    for (level, _) in weaker.into_iter().filter(|(_, applies)| *applies) {
        if let Some(found) = decide(likeliest, context.at(level)).ok().filter(is_distinct) {
            return Ok((if level == options.level { found } else { at_least(found) }, None));
        }
    }

    // The wires that A does not use are placed too, since a compiler may move them in ways that are not seen as swaps.
    let wires = a.qubits.max(b.qubits);
    let lasts = Placement::arrangements(wires, wires, MOST_PLACEMENTS).ok_or(Obstacle::Placement)?;
    // From |0…0⟩, it does not matter where a qubit starts.
    let initials = if options.level == Level::Unitary { lasts.clone() } else { vec![identity(wires)] };
    let count = initials.len() * lasts.len();
    if count > MOST_PLACEMENTS {
        return Err(Obstacle::Placement);
    }
    let (context, mut nearest) = (context.at_most(meter.work / count as f64), None::<Attempt<Finding>>);
    for (initial, last) in initials.iter().flat_map(|initial| lasts.iter().map(move |last| (initial, last))) {
        let placement = Placement { initial: initial.clone(), last: last.clone() };
        nearest = Some(match (decide(&placement, context), nearest) {
            (Ok(found), _) if !is_distinct(&found) => return Ok((found, Some(placement))),
            (Ok(found), Some(Ok(so_far))) => Ok(std::cmp::min_by(so_far, found, |a, b| a.bounds.low.total_cmp(&b.bounds.low))),
            (_, Some(Err(obstacle))) => Err(obstacle),
            (found, _) => found,
        });
    }
    Ok((Finding { event: None, ..at_least(nearest.ok_or(Obstacle::Placement)??) }, None))
}
