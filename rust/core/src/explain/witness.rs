//! Something on which two distinct circuits differ, that a user can run for themselves.

use super::diagnosis::Diagnosis;
use super::input_witness;
use super::measurements::Mismatch;
use crate::circuit::{Bit, Circuit, Qubit, Split};
use crate::decide::engines::path_sum;
use crate::decide::reduce::inputs::{each_of, first_difference};
use crate::decide::{Done, Event, Finding, Judge, telling_inputs};
use crate::peel::Residue;
use crate::question::{LETTERS, Level, Measurements, label_text};

/// The most inputs that are tried, which is every product state of five qubits.
const MOST_INPUTS: usize = 7776;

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
    pub(crate) fn starts_from_zeros(&self) -> bool {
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
    judge: &Judge,
) -> Option<Witness> {
    let options = judge.options;
    let checked = |witness: Option<Witness>| witness.filter(|witness| witness.is_telling(options.tolerance));
    let measured = if options.measurements == Measurements::All { a.qubits.max(b.qubits) } else { 0 };
    let observed = options.scope.observe.as_ref().map_or(options.scope.with_bits.len(), Vec::len);
    let bits = if observed > 0 { observed } else { a.bits.max(b.bits).max(measured) };
    if !options.is_scoped() {
        let event = found.event.clone().filter(|_| options.level == Level::Outcome);
        let event = event.or_else(|| telling_event(circuits, &judge.at(Level::Outcome, 0.75)));
        if let Some(witness) = checked(event.map(|event| Witness::Outcome { event, bits, label: None })) {
            return Some(witness);
        }
    }
    checked(match Mismatch::find(circuits, judge) {
        Some(Mismatch { bit, qubits, .. }) => Some(Witness::Measurements(bit, qubits)),
        // One input cannot show that every renaming fails.
        None if options.renames_qubits() => None,

        None => by_path_sum(circuits, found, judge).or_else(|| {
            match !options.is_scoped() && judge.pair(&judge.split(circuits)).is_static {
                true => input_witness::find(circuits, peeled, judge),
                false => among_inputs(circuits, found, bits, judge),
            }
        }),
    })
}

/// The input that a sum over paths has found, which may be beyond every simulation.
fn by_path_sum(circuits: [&Circuit; 2], found: &Finding, judge: &Judge) -> Option<Witness> {
    (found.steps.last() == Some(&path_sum::NAME) && judge.options.level != Level::Outcome).then_some(())?;
    let splits = judge.split(circuits);
    let pair = judge.pair(&splits);
    let mut label = found.input.clone().or(pair.question.starts_from_zeros().then(Vec::new))?;
    label.resize(pair.qubits(), b'0');
    let bounds = path_sum::on_input(&pair, &label, &judge.context.share(0.5).meter).ok()?;
    let distance = bounds.distance.filter(|_| bounds.low > pair.tolerance())?;
    Some(Witness::Input { label: label_text(&label), undo: 0, distance })
}

/// One of the inputs that the question covers, with its own distance or else with an outcome.
fn among_inputs(circuits: [&Circuit; 2], found: &Finding, bits: usize, judge: &Judge) -> Option<Witness> {
    let splits = judge.split(circuits);
    let pair = judge.pair(&splits);
    let (qubits, set) = (pair.qubits(), &pair.question.inputs);
    let known = found.input.iter().cloned().chain(telling_inputs(set, qubits));
    let others = || {
        first_difference(&pair, each_of(set, qubits, LETTERS).take(MOST_INPUTS), 1.0 / 256.0, &judge.context)
    };
    let mut shown = first_difference(&pair, known, 0.5, &judge.context).or_else(|_| others()).ok()?;
    let label = shown.input.take()?;
    if judge.options.level != Level::Outcome {
        if let Some(distance) = shown.bounds.distance {
            return Some(Witness::Input { label: label_text(&label), undo: 0, distance });
        }
        let measured = judge.at(Level::Outcome, 1.0);
        shown = first_difference(
            &measured.pair(&measured.split(circuits)),
            [label.clone()],
            1.0,
            &measured.context,
        )
        .ok()?;
    }
    Some(Witness::Outcome { event: shown.event?, bits, label: Some(label_text(&label)) })
}

fn telling_event(circuits: [&Circuit; 2], judge: &Judge) -> Option<Event> {
    let splits = judge.split(circuits);
    splits.iter().any(Split::measures_something).then_some(())?;
    // The states are known to differ, which is all that the hashes or the window could tell.
    let found = judge.decide_after(&splits, Done { hashed: true, swept: true, ..Done::default() });
    found.event.filter(|_| found.bounds.low > judge.options.tolerance)
}
