//! Something on which two distinct circuits differ, that a user can run for themselves.

use super::bounds::Bounds;
use super::checkers::product_inputs::{input_labels, preparation};
use super::checkers::{measurements, state};
use super::event::Event;
use super::problem::{Context, Outcomes, Pair, Problem};
use super::window::Window;
use crate::circuit::{Bit, Circuit, Qubit, only_gates};
use crate::mutants::{Edited, Edits};
use crate::options::{Level, Measurements, Options};
use crate::verdict::Verdict;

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
/// one that came with the verdict, if any did.
pub fn find(a: &Circuit, b: &Circuit, event: Option<Event>, context: Context) -> Option<Witness> {
    let options = context.options;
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
    checked(match measurements::mismatch(&a.readout, &b.readout) {
        Some((bit, qubits)) => Some(Witness::Measurements(bit, qubits)),
        None => telling_input(&pair, Window::new(&a.body, &Edits::between(&a.body, &b.body))?, context),
    })
}

fn telling_event(a: &Circuit, b: &Circuit, context: Context) -> Option<Event> {
    let options = Options { level: Level::Outcome, ..context.options };
    let circuits = [a, b].map(|circuit| circuit.split(&options));
    let outcomes = Outcomes::new(circuits.each_ref().map(Edited::unchanged));
    let finding = Context { options, ..context }.decide(&Problem::Outcomes(outcomes)).ok()?;
    finding.event.filter(|_| finding.bounds.verdict(options.tolerance) == Verdict::Distinct)
}

/// Tries product states at the start of the circuit and, at `unitary`, just before the window.
fn telling_input(pair: &Pair, window: Window, context: Context) -> Option<Witness> {
    let prefix = only_gates(&pair.original.body[..window.at])?;
    let qubits: Vec<_> = (0..pair.qubits()).map(|qubit| qubit as Qubit).collect();
    let tries = if context.options.level == Level::Unitary { usize::MAX } else { 1 };
    for undo in [0, window.at].into_iter().take(tries) {
        for label in input_labels(qubits.len()).take(tries) {
            let gates = [&preparation(&label, &qubits), &prefix[undo..]].concat();
            match state::displacement(&gates, &window.operator, context) {
                Ok(Bounds { low, distance: Some(distance), .. }) if low > context.options.tolerance => {
                    let label = label.iter().rev().map(|letter| char::from(*letter)).collect();
                    return Some(Witness::Input { label, undo, distance });
                }
                Ok(_) => {}
                Err(_) => break,
            }
        }
    }
    None
}
