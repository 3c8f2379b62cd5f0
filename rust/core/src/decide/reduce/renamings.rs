//! Under `--relabel`, the distance is the least over all renamings of the qubits.
//!
//! The measurements fix the name of each measured qubit, and the qubits of --inputs keep theirs. Every order of the
//! others is tried.

use crate::budget::{Attempt, Obstacle};
use crate::circuit::{Qubit, Split};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::peel::{completed, identity};
use crate::question::{InputSet, Question, View};

/// The least work that one renaming takes for each operation.
const OPERATION_COST: f64 = 100.0;
/// More renamings than this are not tried under any budget.
const MOST_RENAMINGS: f64 = 1e8;

pub fn cost(pair: &Pair) -> Option<f64> {
    pair.question.renaming.as_ref().map(|_| 0.0)
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (a, b) = (&pair.original, &pair.circuits()[1].to_split());
    let as_named = Question { renaming: None, ..pair.question.clone() };
    let Some((names, free)) = forced_names(a, b, pair.question.renaming.as_deref().unwrap_or_default())
    else {
        // No renaming makes the measurements agree.
        return Ok(context.decide(&Pair::between(a, b, as_named)));
    };
    let under = |number: usize, context: &Context| {
        let names = permuted(names.clone(), &free, number);
        let body = b.body.iter().map(|op| op.renamed(&|qubit| names[usize::from(qubit)])).collect();
        context.decide(&Pair::between(a, &Split::of(names.len(), body, a.readout.clone()), as_named.clone()))
    };
    let count: f64 = (1..=free.len()).map(|k| k as f64).product();
    let mut nearest = under(0, &context.share(if count > 1.0 { 0.25 } else { 1.0 }));
    if count == 1.0 {
        return Ok(nearest);
    }
    let is_close = |found: &Finding| found.bounds.high <= pair.tolerance();
    if !is_close(&nearest) && context.meter.afford(count * OPERATION_COST * (20.0 + pair.length())).is_err() {
        // No renaming changes the outcomes, if the inputs do not move with it.
        let outcomes = Pair::between(a, b, as_named.asking(pinned_inputs(&pair.question), View::Bits));
        let mut found = context.share(0.25).decide(&outcomes).carried(Relation::AtLeast, 0.0);
        found.obstacles.insert(if count > MOST_RENAMINGS { Obstacle::Renaming } else { Obstacle::Work });
        found.obstacles.extend(nearest.obstacles);
        return Ok(found);
    }
    let each = context.meter.left() / count;
    for number in 1..count as usize {
        if is_close(&nearest) {
            break;
        }
        let mut found = under(number, &context.at_most(each));
        if !is_close(&found) {
            found.bounds = least(nearest.bounds, found.bounds);
            found.obstacles.extend(nearest.obstacles);
        }
        nearest = found;
    }
    // Finding one renaming that is close enough does not show that it is the closest.
    let relation = if is_close(&nearest) { Relation::AtMost } else { Relation::Equal };
    Ok(Finding { event: None, input: None, parameters: None, ..nearest.carried(relation, 0.0) })
}

/// The inputs that no renaming changes.
fn pinned_inputs(question: &Question) -> InputSet {
    if question.ignores_names() { InputSet::ZEROS } else { question.inputs.clone() }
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
fn forced_names(a: &Split, b: &Split, pinned: &[Qubit]) -> Option<(Vec<Qubit>, Vec<usize>)> {
    let qubits = a.qubits.max(b.qubits);
    let (mut names, mut taken) = (vec![None; qubits], vec![false; qubits]);
    for &qubit in pinned {
        (names[usize::from(qubit)], taken[usize::from(qubit)]) = (Some(qubit), true);
    }
    for ((bit_a, name), (bit_b, qubit)) in a.readout.iter().zip(&b.readout) {
        let was_taken = std::mem::replace(&mut taken[usize::from(*name)], true);
        if bit_a != bit_b || names[usize::from(*qubit)].replace(*name) != was_taken.then_some(*name) {
            return None;
        }
    }
    let free = (0..qubits).filter(|qubit| names[*qubit].is_none()).collect();
    // A qubit that is free to keep its name does so at first.
    let names = completed(&names, &identity(qubits));
    (a.readout.len() == b.readout.len()).then_some((names, free))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::testing::*;

    #[test]
    fn it_finds_the_renaming_and_keeps_near_misses_apart() {
        let options = crate::Options { relabel: true, ..at(Level::State) };
        for [first, second] in near_misses().take(16) {
            // The two measured qubits keep their names, and the others go round.
            let renamed: Vec<_> =
                second.iter().map(|gate| gate.renamed(|qubit| [0, 1, 3, 4, 2][usize::from(qubit)])).collect();
            let [a, b, renamed] = [first, second, renamed].map(|gates| measured(&gates, 2));
            let truth = true_distance(&a, &b, Level::State);
            assert_eq!(verdict_within(on_pair(run, [&a, &renamed], options), truth), right_verdict(truth));
        }
    }
}
