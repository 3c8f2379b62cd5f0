//! Takes the inputs one at a time, each as a pair of circuits that prepare it from |0…0⟩.
//!
//! One input can prove a difference. All of them together give the distance, where they are few. The states 0, 1, + and
//! r span the matrices on a qubit, so their products also bound what any state of a few qubits can show.

use std::f64::consts::SQRT_2;

use crate::budget::Attempt;
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Finding, Pair};
use crate::decide::trial::{telling_inputs, with_input};
use crate::decide::window::Window;
use crate::options::{InputSet, LETTERS, Label, Level, Options};
use crate::verdict::Verdict;

/// The share of the budget for each input that is only tried, and for each of the many next to an edit.
const SHARE: f64 = 1.0 / 8.0;
const NEARBY_SHARE: f64 = 1.0 / 128.0;
/// No more inputs of a basis than this are taken one at a time.
const MOST_INPUTS: f64 = 1024.0;
/// |0⟩⟨1| is a sum of the four states with weights of 2 + √2 in all. So the four matrix units of a qubit, which
/// together bound any input, weigh less than this.
const SPANNING_WEIGHT: f64 = 9.0;

/// What is found on one input.
pub fn on_input(pair: &Pair, label: Label, context: Context) -> Attempt<Finding> {
    let (scope, level) = (context.options.scope.without_inputs(), context.options.level.max(Level::State));
    let [a, b] = pair.circuits().map(|circuit| with_input(circuit, &label));
    let mut found = context.under(&scope, level).decide_between(&a, &b)?;
    found.trial.input = Some(label);
    Ok(found)
}

/// What the first of some inputs that shows a difference shows. Fails if none of them could be decided.
pub fn first_difference(
    pair: &Pair,
    labels: impl IntoIterator<Item = Label>,
    context: Context,
) -> Attempt<Option<Finding>> {
    let mut nothing = None;
    for label in labels {
        match on_input(pair, label, context) {
            Ok(found) if found.bounds.verdict(context.options.tolerance) == Verdict::Distinct => {
                return Ok(Some(found));
            }
            Ok(_) => nothing = Some(Ok(None)),
            Err(obstacle) => nothing = nothing.or(Some(Err(obstacle))),
        }
    }
    nothing.unwrap_or(Ok(None))
}

fn as_answer<'a>(found: Option<Finding>) -> Answer<'a> {
    found.map_or(Answer::Pass, |found| {
        Answer::Found(Finding { bounds: found.bounds.as_lower_bound(), ..found })
    })
}

/// Tries a few inputs that show most differences.
pub fn some<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let labels = telling_inputs(&context.options.inputs(pair.qubits()), pair.qubits());
    first_difference(pair, labels, context.at_most(context.meter.work * SHARE)).map(as_answer)
}

/// Tries every product state on the qubits of a narrow edit, with all other inputs in |+⟩ or in |0⟩. Those keep the
/// outcomes of a transform few, so that a slight difference stands out.
pub fn nearby<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let window = Window::new(&pair.original.body, &pair.mutant.edits);
    let (InputSet::Any(list), Some(Window { operator, .. })) =
        (context.options.inputs(pair.qubits()), window)
    else {
        return Ok(Answer::Pass);
    };
    let edited: Vec<_> = operator.qubits.iter().copied().filter(|qubit| list.contains(qubit)).collect();
    if !(1..=2).contains(&edited.len()) {
        return Ok(Answer::Pass);
    }
    let around = |background: &u8| {
        let mut label = vec![b'0'; pair.qubits()];
        list.iter().for_each(|qubit| label[usize::from(*qubit)] = *background);
        products(label, &edited, LETTERS)
    };
    first_difference(pair, b"+0".iter().flat_map(around), context.at_most(context.meter.work * NEARBY_SHARE))
        .map(as_answer)
}

/// `label` with each choice of `letters` on some qubits.
fn products<'a>(label: Label, qubits: &'a [u16], letters: &'a [u8]) -> impl Iterator<Item = Label> {
    (0..letters.len().saturating_pow(qubits.len() as u32)).map(move |mut number| {
        let mut label = label.clone();
        for qubit in qubits {
            label[usize::from(*qubit)] = letters[number % letters.len()];
            number /= letters.len();
        }
        label
    })
}

/// Inputs of which one shows any difference that there is.
pub fn spanning<'a>(inputs: &'a InputSet, qubits: usize) -> Box<dyn Iterator<Item = Label> + 'a> {
    match inputs {
        InputSet::Any(list) => Box::new(products(vec![b'0'; qubits], list, b"01+r")),
        _ => Box::new((0..inputs.count() as usize).map(move |index| inputs.label(index, qubits))),
    }
}

/// Decides each input of a small set, or of one that spans all the states of a few qubits.
pub fn all<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let (inputs, options) = (context.options.inputs(pair.qubits()), context.options);
    let (count, weight) = match &inputs {
        InputSet::Any(list) => (inputs.count().powi(2), SQRT_2 * SPANNING_WEIGHT.powi(list.len() as i32)),
        _ => (inputs.count(), 1.0),
    };
    let tolerance = options.tolerance / weight;
    if (count > MOST_INPUTS && !matches!(inputs, InputSet::Listed(_))) || tolerance < Options::LEAST_TOLERANCE
    {
        return Ok(Answer::Pass);
    }
    let each = context.within(tolerance).at_most(context.meter.work * 4.0 / count);
    let mut worst: Option<Finding> = None;
    for label in spanning(&inputs, pair.qubits()) {
        let found = match on_input(pair, label, each) {
            Err(_) if worst.as_ref().is_some_and(|worst| worst.bounds.low > options.tolerance) => {
                return Ok(as_answer(worst));
            }
            found => found?,
        };
        worst = Some(worst.map_or(found.clone(), |so_far| so_far.or_worse(found)));
    }
    let worst = worst.expect("there is an input");
    let bounds = if weight > 1.0 {
        Bounds { high: worst.bounds.high * weight, distance: None, ..worst.bounds }
    } else {
        worst.bounds
    };
    Ok(Answer::Found(Finding { bounds, ..worst }))
}

/// Where any state may come in on every qubit and nothing is discarded, the question is that of `unitary`.
pub fn as_operators<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    context.on_operators().decide_between(&pair.original, &pair.circuits()[1].to_split()).map(Answer::Found)
}
