//! Takes the inputs one at a time, each as a pair of circuits that prepare it from |0…0⟩.
//!
//! One input can prove a difference. All of them together give the distance, where they are few. The states 0, 1, + and
//! r span the matrices on a qubit, so their products also bound what any state of a few qubits can show.

use std::f64::consts::SQRT_2;

use super::Reduction;
use crate::budget::{Attempt, Obstacle};
use crate::circuit::{Gate, GateOp, Op, Qubit, Split};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::mutants::Edited;
use crate::peel::identity;
use crate::question::{InputSet, LEAST_TOLERANCE, LETTERS, Label, Question};

/// How many seeded inputs follow the uniform ones.
const MIXED_INPUTS: usize = 6;
pub const CASES: usize = 4 + MIXED_INPUTS;
/// No more inputs of a basis than this are taken one at a time.
const MOST_INPUTS: f64 = 1024.0;
/// |0⟩⟨1| is a sum of the four states with weights of 2 + √2 in all. So the four matrix units of a qubit, which
/// together bound any input, weigh less than this.
const SPANNING_WEIGHT: f64 = 9.0;

/// The product state of a label in Qiskit's letters, where the k-th letter is for `qubits[k]`.
pub fn preparation(label: &[u8], qubits: &[Qubit]) -> Vec<GateOp> {
    let gates = |letter: &u8| match letter {
        b'1' => &[Gate::X][..],
        b'+' => &[Gate::H],
        b'-' => &[Gate::X, Gate::H],
        b'r' => &[Gate::H, Gate::S],
        b'l' => &[Gate::H, Gate::Sdg],
        _ => &[],
    };
    label
        .iter()
        .zip(qubits)
        .flat_map(|(letter, qubit)| gates(letter).iter().map(|gate| GateOp::new(*gate, &[*qubit], &[])))
        .collect()
}

/// A few inputs that show most differences.
pub fn telling_inputs(inputs: &InputSet, qubits: usize) -> Vec<Label> {
    let (list, uniform, letters): (_, &[u8], &[u8]) = match inputs {
        InputSet::Basis(list) => (list, b"01", b"01"),
        InputSet::Any(list) => (list, b"0+1r", LETTERS),
        InputSet::Listed(labels) => {
            return (0..labels.len().min(2 + MIXED_INPUTS))
                .map(|index| inputs.label(index, qubits))
                .collect();
        }
    };
    let (mut random, mut labels) = (fastrand::Rng::with_seed(0), Vec::new());
    for round in 0..uniform.len() + MIXED_INPUTS {
        let mut label = vec![b'0'; qubits];
        for qubit in list {
            label[usize::from(*qubit)] =
                *uniform.get(round).unwrap_or(&letters[random.usize(..letters.len())]);
        }
        if !labels.contains(&label) {
            labels.push(label);
        }
    }
    labels
}

/// Starts each circuit by preparing one input. That keeps the distance under that input.
fn on_input<'a>(pair: &'a Pair, label: Label, tolerance: f64) -> Reduction<'a> {
    let question =
        Question { tolerance, ..pair.question.asking(InputSet::ZEROS, pair.question.view.clone()) };
    let (qubits, prepared) = (label.len(), preparation(&label, &identity(label.len())));
    let change = move |circuit: Edited| {
        let body = prepared.iter().copied().map(Op::Gate).chain(circuit.body().into_iter().cloned());
        Some((Split::of(qubits, body.collect(), circuit.readout.clone()), 0.0))
    };
    let reduction = Reduction::by_circuit(pair, question, change).expect("any circuit can follow an input");
    Reduction { restate: Box::new(move |found| found.input = Some(label.clone())), ..reduction }
}

/// The verdict under one input.
fn decide_on(pair: &Pair, label: Label, tolerance: f64, context: &Context) -> Attempt<Finding> {
    let mut found = on_input(pair, label, tolerance).decide(pair, context)?;
    found.obstacles.remove(&Obstacle::NotTried);
    found.decided()
}

/// Whether there are inputs to choose from. Operators have a quicker way, and parameters get their values first.
fn suits(pair: &Pair) -> bool {
    !pair.question.starts_from_zeros() && !pair.is_of_operators() && !pair.has_parameters()
}

/// Prepares one of the few inputs that show most differences.
pub fn make<'a>(pair: &'a Pair, case: usize) -> Option<Reduction<'a>> {
    let inputs = Some(&pair.question.inputs).filter(|_| suits(pair))?;
    let reduction =
        on_input(pair, telling_inputs(inputs, pair.qubits()).into_iter().nth(case)?, pair.tolerance());
    Some(if inputs.count() == 1.0 { reduction } else { reduction.for_one_case(Obstacle::Inputs) })
}

/// What the first of some inputs that shows a difference shows, under that input. Each may take a `part` of the work.
pub fn first_difference(
    pair: &Pair,
    labels: impl IntoIterator<Item = Label>,
    part: f64,
    context: &Context,
) -> Attempt<Finding> {
    let (each, mut obstacle) = (context.meter.left() * part, Obstacle::NotTried);
    for label in labels {
        context.meter.afford(1.0)?;
        match decide_on(pair, label, pair.tolerance(), &context.at_most(each)) {
            Ok(found) if found.bounds.low > pair.tolerance() => return Ok(found),
            Err(Obstacle::Work) => obstacle = Obstacle::Work,
            _ => {}
        }
    }
    Err(obstacle)
}

/// The qubits that take any state, and those among them that a narrow edit acts on.
fn edited_inputs<'a>(pair: &'a Pair) -> Option<(&'a [Qubit], Vec<Qubit>)> {
    let InputSet::Any(list) = &pair.question.inputs else { return None };
    let mut edited = pair.window()?.operator.qubits.to_vec();
    edited.retain(|qubit| list.contains(qubit));
    (1..=2).contains(&edited.len()).then_some((list, edited))
}

pub fn nearby_cost(pair: &Pair) -> Option<f64> {
    suits(pair).then(|| edited_inputs(pair))?.map(|_| 1e4 * pair.length())
}

/// Tries every product state on the qubits of a narrow edit, with all other inputs in |+⟩ or in |0⟩. Those keep the
/// outcomes of a transform few, so that a slight difference stands out.
pub fn nearby(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (list, edited) = edited_inputs(pair).ok_or(Obstacle::NotTried)?;
    let around = |background: &u8| {
        let mut label = vec![b'0'; pair.qubits()];
        list.iter().for_each(|qubit| label[usize::from(*qubit)] = *background);
        products(label, &edited, LETTERS)
    };
    Ok(first_difference(pair, b"+0".iter().flat_map(around), 1.0 / 16.0, context)?
        .carried(Relation::AtLeast, 0.0))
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

/// Each input of a set. Where any state may come in, those are the products of `letters`.
pub fn each_of<'a>(
    inputs: &'a InputSet,
    qubits: usize,
    letters: &'a [u8],
) -> Box<dyn Iterator<Item = Label> + 'a> {
    match inputs {
        InputSet::Any(list) => Box::new(products(vec![b'0'; qubits], list, letters)),
        _ => Box::new((0..inputs.count() as usize).map(move |index| inputs.label(index, qubits))),
    }
}

/// How many inputs it takes to bound all, and how many times as large the distance may be as the largest of theirs.
fn spanning(inputs: &InputSet) -> (f64, f64) {
    match inputs {
        InputSet::Any(list) => (inputs.count().powi(2), SQRT_2 * SPANNING_WEIGHT.powi(list.len() as i32)),
        _ => (inputs.count(), 1.0),
    }
}

pub fn each_cost(pair: &Pair) -> Option<f64> {
    let (count, weight) = spanning(&pair.question.inputs);
    let is_few = count <= MOST_INPUTS || matches!(pair.question.inputs, InputSet::Listed(_));
    (suits(pair) && count > 1.0 && is_few && pair.tolerance() / weight >= LEAST_TOLERANCE)
        .then(|| count * (1e4 + 200.0 * pair.length()))
}

/// Decides each input of a small set, or of one that spans all the states of a few qubits.
pub fn each(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (weight, mut worst) = (spanning(&pair.question.inputs).1, None::<Finding>);
    for label in each_of(&pair.question.inputs, pair.qubits(), b"01+r") {
        worst = match (decide_on(pair, label, pair.tolerance() / weight, context), worst) {
            (Err(_), Some(worst)) if worst.bounds.low > pair.tolerance() => {
                return Ok(worst.carried(Relation::AtLeast, 0.0));
            }
            (found, None) => Some(found?),
            (found, Some(worst)) => Some(worst.or_worse(found?)),
        };
    }
    let worst = worst.expect("there is an input");
    let distance = worst.bounds.distance.filter(|_| weight == 1.0);
    Ok(Finding { bounds: Bounds { high: worst.bounds.high * weight, distance, ..worst.bounds }, ..worst })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::Verdict;
    use crate::decide::testing::*;

    const CHOSEN: &[&str] = &["basis", "any:0,2", "states:0+r,1-l"];

    #[test]
    fn a_few_inputs_prove_differences_and_nothing_else() {
        method_holds(cases(make, CASES), Kind::Static, &questions(CHOSEN), &[Verdict::Distinct]);
    }

    #[test]
    fn all_inputs_decide() {
        method_holds(each, Kind::Dynamic, &questions(CHOSEN), BOTH);
    }

    #[test]
    fn inputs_next_to_an_edit_show_a_phase() {
        let verdict = |gate: &str| {
            let bounds = on_pair(nearby, [&program(""), &program(gate)], at(Level::Unitary));
            bounds.map(|bounds| bounds.verdict(1e-8))
        };
        assert_eq!(verdict("cp(1e-7) q[0],q[2];"), Some(Verdict::Distinct));
        assert_eq!(verdict("cp(1e-9) q[0],q[2];"), None);
    }
}
