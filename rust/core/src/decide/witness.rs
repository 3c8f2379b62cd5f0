//! Something on which two distinct circuits differ, that a user can run for themselves.

use super::checkers::product_inputs::{input_labels, preparation};
use super::checkers::{measurements, state};
use super::diagnosis::Diagnosis;
use super::event::Event;
use super::problem::{Context, Outcomes, Pair, Problem};
use super::sweep::DENSE_QUBITS;
use super::window::Window;
use crate::circuit::{Bit, Circuit, GateOp, Qubit, Split, only_gates};
use crate::mutants::{Edited, Edits};
use crate::options::{Level, Measurements, Options};
use crate::peel::{Residue, identity};
use crate::sim::{Subcircuit, support};
use crate::verdict::Verdict;

/// The share of the budget for a witness to two wide compilations.
const COMPILATIONS_SHARE: f64 = 1.0 / 16.0;
/// The work that an input at the very start is worth, where one further on would do.
const SHORT_SIMULATION: f64 = 2e5;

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
    [a, b]: [&Circuit; 2],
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
    let whole = || {
        let Window { at, operator } = Window::new(&a.body, &Edits::between(&a.body, &b.body))?;
        let names = identity(pair.qubits());
        let starts = [(0, only_gates(&a.body[..at])?), (at, Vec::new())];
        let mut starts = starts.into_iter().map(|(undo, lead_in)| Start { undo, lead_in, wires: names.clone() });
        starts.find_map(|start| start.telling_input(&operator, 0.0, context))
    };
    let around_residue = || peeled.and_then(|(diagnosis, residue)| input_to_residue(diagnosis, residue, context));
    // A narrow pair gives the witness whose distance is exact.
    checked(if is_wide { around_residue().or_else(whole) } else { whole().or_else(around_residue) })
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

/// A point of the first circuit at which a product state is put in.
struct Start {
    /// How many of its gates lie before that point.
    undo: usize,
    /// The gates from there to the window.
    lead_in: Vec<GateOp>,
    /// The wire that each qubit holds there.
    wires: Vec<Qubit>,
}

impl Start {
    /// Tries product states: at `unitary` several, and otherwise only |0…0⟩ at the very start.
    fn telling_input(&self, window: &Subcircuit, slack: f64, context: Context) -> Option<Witness> {
        let tries = if context.options.level == Level::Unitary { usize::MAX } else { usize::from(self.undo == 0) };
        let reached = support(self.lead_in.iter().chain(&window.gates));
        for label in input_labels(self.wires.len()).take(tries) {
            let mut gates = preparation(&label, &self.wires);
            gates.retain(|gate| reached.contains(&gate.operands[0]));
            gates.extend(&self.lead_in);
            let bounds = state::displacement(&gates, window, context).ok()?;
            if let Some(distance) = bounds.distance.filter(|_| bounds.low - slack > context.options.tolerance) {
                let label = label.iter().rev().map(|letter| char::from(*letter)).collect();
                return Some(Witness::Input { label, undo: self.undo, distance });
            }
        }
        None
    }
}

/// Tries product states at the start of the circuit, and then just before a narrow residue.
fn input_to_residue(diagnosis: &Diagnosis, residue: &Residue, context: Context) -> Option<Witness> {
    let first = &diagnosis.blocks[0].circuit;
    let cone = residue.window.is_small().then(|| residue.light_cone(first))?;
    let mut latest = first.origins.get(residue.latest_position(first)).copied().unwrap_or(diagnosis.gates[0].len() as u32);
    // Within a block that has dissolved, the circuit and its unrouted form do not agree.
    while let Some(block) = first.dissolved.iter().find(|block| block.start < latest && latest <= block.end) {
        latest = block.start;
    }
    let from = |undo: u32, context: Context| {
        let lead_in = cone.iter().filter(|at| first.origins[**at] >= undo).map(|at| first.gates[*at]).collect();
        let start = Start { undo: undo as usize, lead_in, wires: first.wires_at(undo) };
        start.telling_input(&residue.window, residue.slack + 2.0 * first.slack, context)
    };
    let has_choice = context.options.level == Level::Unitary;
    from(0, if has_choice { context.at_most(SHORT_SIMULATION) } else { context }).or_else(|| from(latest, context))
}
