//! Something on which two distinct circuits differ, that a user can run for themselves.

use super::checkers::{inputs, measurements};
use super::diagnosis::Diagnosis;
use super::event::Event;
use super::input_witness;
use super::problem::{Context, Finding, Outcomes, Pair, Problem};
use super::sweep::DENSE_QUBITS;
use super::trial::telling_inputs;
use crate::circuit::{Bit, Circuit, Qubit, Split};
use crate::mutants::Edited;
use crate::options::{LETTERS, Level, Measurements, Options, label_text};
use crate::peel::Residue;
use crate::verdict::Verdict;

/// The most inputs that are tried, which is every product state of five qubits.
const MOST_INPUTS: usize = 7776;
/// The share of the budget for a witness to two wide compilations.
const COMPILATIONS_SHARE: f64 = 1.0 / 16.0;

/// Something on which two circuits differ.
#[derive(Clone, Debug, PartialEq)]
pub enum Witness {
    /// An input state.
    Input {
        /// A product state in Qiskit's letters, highest qubit first.
        label: String,
        /// How many of the first circuit's leading gates to undo on that state, to get the input.
        undo: usize,
        /// The distance between the two outputs.
        distance: f64,
    },
    /// An outcome.
    Outcome {
        /// Its bits and its probabilities.
        event: Event,
        /// How many bits it has.
        bits: usize,
        /// The input, as for [`Self::Input`], if there was a choice.
        label: Option<String>,
    },
    /// A bit that is not measured from the same qubit.
    Measurements(Bit, [Option<Qubit>; 2]),
}

impl Witness {
    /// Whether it shows that the final states from |0…0⟩ differ.
    pub(super) fn starts_from_zeros(&self) -> bool {
        matches!(self, Self::Input { label, undo: 0, .. } if label.bytes().all(|letter| letter == b'0'))
    }

    /// Whether its own figures show a difference.
    fn is_telling(&self, tolerance: f64) -> bool {
        match self {
            Self::Input { distance, .. } => *distance > tolerance,
            Self::Outcome { event, .. } => event.is_telling(),
            Self::Measurements(_, [a, b]) => a != b,
        }
    }
}

/// An outcome where there is one, since a test can see it, and otherwise a measurement or an input. The circuits have
/// no parameters. Two compilations come with what peeling has left of them.
pub fn find(
    circuits @ [a, b]: [&Circuit; 2],
    found: &Finding,
    peeled: Option<(&Diagnosis, &Residue)>,
    context: Context,
) -> Option<Witness> {
    let options = context.options;
    // Simulating two wide compilations whole seldom ends, and their verdict does not rest on it.
    let is_wide = peeled.is_some() && a.qubits.max(b.qubits) > DENSE_QUBITS && !options.is_scoped();
    let context = if is_wide { context.at_most(context.meter.work * COMPILATIONS_SHARE) } else { context };
    let checked = |witness: Option<Witness>| witness.filter(|witness| witness.is_telling(options.tolerance));
    let measured = if options.measurements == Measurements::All { a.qubits.max(b.qubits) } else { 0 };
    let bits = options.scope.observe.as_ref().map_or(a.bits.max(b.bits).max(measured), Vec::len);
    if !options.is_scoped() {
        let event = found
            .event
            .clone()
            .filter(|_| options.level == Level::Outcome)
            .or_else(|| telling_event(a, b, context));
        if let Some(witness) = checked(event.map(|event| Witness::Outcome { event, bits, label: None })) {
            return Some(witness);
        }
    }
    let (a, b) = (a.split(&options), b.split(&options));
    let pair = Pair::between(&a, &b);
    // One input cannot show that every renaming fails.
    if options.renames_qubits() {
        return None;
    }
    let mismatch = measurements::mismatch(&a.readout, &b.readout).filter(|_| options.level != Level::Outcome);
    checked(match mismatch {
        Some((bit, qubits)) => Some(Witness::Measurements(bit, qubits)),
        None if pair.is_static() && !options.is_scoped() => input_witness::find(circuits, peeled, context),
        _ => among_inputs(circuits, found, bits, context),
    })
}

/// One of the inputs that the question covers, with its own distance or else with an outcome.
fn among_inputs(circuits: [&Circuit; 2], found: &Finding, bits: usize, context: Context) -> Option<Witness> {
    let [a, b] = circuits.map(|circuit| circuit.split(&context.options));
    let pair = Pair::between(&a, &b);
    let (qubits, set) = (pair.qubits(), context.options.inputs(pair.qubits()));
    // A checker may have worked on more wires than the circuits have.
    let known = found.trial.input.iter().map(|label| label[..qubits.min(label.len())].to_vec());
    let mut known = known.chain(telling_inputs(&set, qubits));
    let mut others = inputs::each_of(&set, qubits, LETTERS).take(MOST_INPUTS);
    let search = |labels: &mut dyn Iterator<Item = _>, context| {
        inputs::first_difference(&pair, labels, context).ok().flatten()
    };
    let each = context.at_most(context.meter.work / MOST_INPUTS as f64);
    let mut shown = search(&mut known, context).or_else(|| search(&mut others, each))?;
    let label = shown.trial.input.take()?;
    if context.options.level != Level::Outcome {
        if let Some(distance) = shown.bounds.distance {
            return Some(Witness::Input { label: label_text(&label), undo: 0, distance });
        }
        let measured = context.at(Level::Outcome);
        let [a, b] = circuits.map(|circuit| circuit.split(&measured.options));
        shown = inputs::first_difference(&Pair::between(&a, &b), [label.clone()], measured).ok()??;
    }
    Some(Witness::Outcome { event: shown.event?, bits, label: Some(label_text(&label)) })
}

fn telling_event(a: &Circuit, b: &Circuit, context: Context) -> Option<Event> {
    let options = Options { level: Level::Outcome, ..context.options };
    let circuits = [a, b].map(|circuit| circuit.split(&options));
    if !circuits.iter().any(Split::measures_something) {
        return None;
    }
    let pair = Pair::between(&circuits[0], &circuits[1]);
    let outcomes = Outcomes::new(circuits.each_ref().map(Edited::unchanged));
    let problem = if pair.is_static() { Problem::Outcomes(outcomes) } else { Problem::Pair(pair) };
    let finding = Context { options, ..context }.decide(&problem).ok()?;
    finding.event.filter(|_| finding.bounds.verdict(options.tolerance) == Verdict::Distinct)
}
