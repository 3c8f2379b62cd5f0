//! Something on which two distinct circuits differ, that a user can run for themselves.

use super::checkers::measurements;
use super::diagnosis::Diagnosis;
use super::event::Event;
use super::input_witness;
use super::problem::{Context, Outcomes, Pair, Problem};
use super::sweep::DENSE_QUBITS;
use crate::circuit::{Bit, Circuit, Qubit, Split};
use crate::mutants::Edited;
use crate::options::{Level, Measurements, Options};
use crate::peel::Residue;
use crate::verdict::Verdict;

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
    /// An outcome, and the number of bits that it has.
    Outcome(Event, usize),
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
            Self::Outcome(event, _) => event.is_telling(),
            Self::Measurements(_, [a, b]) => a != b,
        }
    }
}

/// An outcome where there is one, since a test can see it, and otherwise a measurement or an input. `event` is the
/// one that came with the verdict, if any did. Two compilations come with what peeling has left of them.
pub fn find(
    circuits @ [a, b]: [&Circuit; 2],
    event: Option<Event>,
    peeled: Option<(&Diagnosis, &Residue)>,
    context: Context,
) -> Option<Witness> {
    let options = context.options;
    // Simulating two wide compilations whole seldom ends, and their verdict does not rest on it.
    let is_wide = peeled.is_some() && a.qubits.max(b.qubits) > DENSE_QUBITS;
    let context = if is_wide { context.at_most(context.meter.work * COMPILATIONS_SHARE) } else { context };
    let checked = |witness: Option<Witness>| witness.filter(|witness| witness.is_telling(options.tolerance));
    let measured = if options.measurements == Measurements::All { a.qubits.max(b.qubits) } else { 0 };
    let event = event.filter(|_| options.level == Level::Outcome).or_else(|| telling_event(a, b, context));
    if let Some(witness) =
        checked(event.map(|event| Witness::Outcome(event, a.bits.max(b.bits).max(measured))))
    {
        return Some(witness);
    }
    let (a, b) = (a.split(&options), b.split(&options));
    let pair = Pair::between(&a, &b);
    // One input cannot show that every renaming fails.
    if options.renames_qubits() || !pair.is_static() {
        return None;
    }
    if let Some((bit, qubits)) = measurements::mismatch(&a.readout, &b.readout) {
        return checked(Some(Witness::Measurements(bit, qubits)));
    }
    checked(input_witness::find(circuits, peeled, context))
}

fn telling_event(a: &Circuit, b: &Circuit, context: Context) -> Option<Event> {
    let options = Options { level: Level::Outcome, ..context.options };
    let circuits = [a, b].map(|circuit| circuit.split(&options));
    if !circuits.iter().any(Split::measures_something) {
        return None;
    }
    let outcomes = Outcomes::new(circuits.each_ref().map(Edited::unchanged));
    let finding = Context { options, ..context }.decide(&Problem::Outcomes(outcomes)).ok()?;
    finding.event.filter(|_| finding.bounds.verdict(options.tolerance) == Verdict::Distinct)
}
