//! Under `--relabel`, the distance is the least over all renamings of the qubits.
//!
//! The measurements fix the name of each measured qubit, and the qubits of --inputs keep theirs. Every order of the
//! others is tried, on a share of the budget.

use crate::budget::Attempt;
use crate::circuit::{Qubit, Split};
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Pair, Relation};
use crate::options::{InputSet, Level, Options};
use crate::peel::identity;
use crate::verdict::{Proof, Verdict};

/// The least work that one renaming takes for each operation.
const OPERATION_COST: f64 = 1e3;

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let (a, b) = (&*pair.original, &pair.circuits()[1].to_split());
    let as_named = Context { options: Options { relabel: false, ..context.options }, ..context };
    let decide = |b: &Split, context: Context| Ok(context.decide_between(a, b)?.bounds);
    let is_equivalent = |bounds: Bounds| bounds.verdict(context.options.tolerance) == Verdict::Equivalent;
    let Some((names, free)) = forced_names(a, b, &context.options) else {
        // No renaming makes the measurements agree.
        return Ok(decide(b, as_named)?.into());
    };
    let count: f64 = (1..=free.len()).map(|k| k as f64).product();
    // Finding one renaming that is close enough does not show that it is the closest.
    let relation = if count > 1.0 { Relation::AtMost } else { Relation::Equal };
    if count > 1.0
        && let Ok(bounds) = decide(b, as_named)
        && is_equivalent(bounds)
    {
        return Ok(Relation::AtMost.carry(bounds).into());
    }
    if let Err(obstacle) =
        context.meter.afford(count * OPERATION_COST * (10 + a.body.len() + b.body.len()) as f64)
    {
        // No renaming changes the outcomes.
        let found = as_named.at(Level::Outcome).decide_between(a, b).map_err(|_| obstacle)?;
        return if is_equivalent(found.bounds) {
            Err(obstacle)
        } else {
            Ok(Relation::AtLeast.carry(found.bounds).into())
        };
    }
    let mut nearest =
        Ok(Bounds { distance: Some(f64::INFINITY), ..Bounds::at_least(f64::INFINITY, Proof::Window) });
    for number in 0..count as usize {
        let names = permuted(names.clone(), &free, number);
        let body = b.body.iter().map(|op| op.renamed(&|qubit| names[usize::from(qubit)])).collect();
        let renamed = Split { qubits: names.len(), body, readout: a.readout.clone(), measures_last: false };
        match decide(&renamed, as_named.at_most(context.meter.work / count)) {
            Ok(bounds) if is_equivalent(bounds) => return Ok(relation.carry(bounds).into()),
            found => nearest = nearest.and_then(|so_far| Ok(least(so_far, found?))),
        }
    }
    nearest.map(Answer::from)
}

/// Bounds on the smaller of two distances.
fn least(a: Bounds, b: Bounds) -> Bounds {
    let distance = a.distance.zip(b.distance).map(|(a, b)| a.min(b));
    Bounds { low: a.low.min(b.low), high: a.high.min(b.high), distance, proof: b.proof }
}

/// Counting with digits of rising base, and swapping by each digit, reaches every order of the `free` qubits once.
fn permuted(mut names: Vec<Qubit>, free: &[usize], mut number: usize) -> Vec<Qubit> {
    for k in 1..free.len() {
        names.swap(free[k], free[number % (k + 1)]);
        number /= k + 1;
    }
    names
}

/// A renaming of `b`'s qubits under which it measures as `a` does, and the qubits whose names may be exchanged.
fn forced_names(a: &Split, b: &Split, options: &Options) -> Option<(Vec<Qubit>, Vec<usize>)> {
    let qubits = a.qubits.max(b.qubits);
    let (mut names, mut taken) = (vec![None; qubits], vec![false; qubits]);
    let inputs = match options.inputs(qubits) {
        _ if !options.has_inputs() => Vec::new(),
        InputSet::Basis(list) | InputSet::Any(list) => list,
        InputSet::Listed(labels) => identity(labels[0].len()),
    };
    for qubit in inputs {
        (names[usize::from(qubit)], taken[usize::from(qubit)]) = (Some(qubit), true);
    }
    for ((bit_a, name), (bit_b, qubit)) in a.readout.iter().zip(&b.readout) {
        let was_taken = std::mem::replace(&mut taken[usize::from(*name)], true);
        if bit_a != bit_b || names[usize::from(*qubit)].replace(*name) != was_taken.then_some(*name) {
            return None;
        }
    }
    let free = (0..qubits).filter(|qubit| names[*qubit].is_none()).collect();
    let mut spare = (0..qubits).filter(|name| !taken[*name]).map(|name| name as Qubit);
    let names = names.into_iter().map(|name| name.or_else(|| spare.next())).collect::<Option<_>>()?;
    (a.readout.len() == b.readout.len()).then_some((names, free))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;

    #[test]
    fn it_finds_the_renaming_and_keeps_near_misses_apart() {
        let mut context = context(Level::State);
        context.options.relabel = true;
        for [first, second] in near_misses().take(16) {
            // The two measured qubits keep their names, and the others go round.
            let renamed: Vec<_> =
                second.iter().map(|gate| gate.renamed(|qubit| [0, 1, 3, 4, 2][usize::from(qubit)])).collect();
            let [a, b, renamed] = [first, second, renamed].map(|gates| measured(&gates, 2));
            let truth = true_distance(&a, &b, Level::State);
            assert_eq!(verdict_within(on_pair(check, [&a, &renamed], context), truth), right_verdict(truth));
        }
    }
}
