//! What a checker is asked, and what it may answer.

use std::borrow::Cow;

use super::bounds::{Bounds, is_lost_in};
use super::event::Event;
use crate::budget::{Attempt, Meter};
use crate::circuit::{GateOp, Op, Readout, Split, only_gates, repeated};
use crate::mutants::{Edited, SplitMutant};
use crate::options::{Level, Options};
use crate::sim::{Subcircuit, position, support};

/// A distance that is to be held against the tolerance.
pub enum Problem<'a> {
    Pair(Pair<'a>),
    Cut(Cut<'a>),
    Outcomes(Outcomes<'a>),
}

/// The distance between two circuits, at the level of the options.
pub struct Pair<'a> {
    pub original: Cow<'a, Split<'a>>,
    pub mutant: Cow<'a, SplitMutant>,
    /// Whether it is what peeling has left of another pair.
    pub is_peeled: bool,
}

impl<'a> Pair<'a> {
    pub fn new(original: &'a Split<'a>, mutant: &'a SplitMutant) -> Self {
        Self { original: Cow::Borrowed(original), mutant: Cow::Borrowed(mutant), is_peeled: false }
    }

    /// The pair of two whole circuits.
    pub fn between(original: &'a Split<'a>, other: &Split) -> Self {
        let mutant = Cow::Owned(SplitMutant::between(original, other));
        Self { original: Cow::Borrowed(original), mutant, is_peeled: false }
    }

    pub fn circuits(&self) -> [Edited<'_>; 2] {
        [Edited::unchanged(&self.original), self.mutant.of(&self.original)]
    }

    /// The width of the wider circuit.
    pub fn qubits(&self) -> usize {
        self.original.qubits.max(self.mutant.qubits)
    }

    /// Whether both have nothing but gates before their final measurements.
    pub fn is_static(&self) -> bool {
        let added = self.mutant.edits.list().iter().flat_map(|edit| &edit.added);
        self.original.body.iter().chain(added).all(|op| op.as_gate().is_some())
    }

    /// What the distance of a window says of the pair's. Whatever follows the window cannot make a difference, but
    /// a measurement can hide one.
    pub fn window_relation(&self, level: Level) -> Relation {
        if level != Level::Outcome && self.is_static() { Relation::Equal } else { Relation::AtMost }
    }
}

/// How far a window moves what reaches it: any state at `unitary`, and otherwise the one that `prefix` makes.
pub struct Cut<'a> {
    pub prefix: &'a [Op],
    pub window: Subcircuit,
}

/// The total variation between the outcomes of two circuits.
pub struct Outcomes<'a> {
    pub circuits: [Edited<'a>; 2],
    /// The same two, if neither has anything but gates before its final measurements.
    pub statics: Option<[Static; 2]>,
}

impl<'a> Outcomes<'a> {
    pub fn new(circuits: [Edited<'a>; 2]) -> Self {
        let statics = Static::new(circuits[0]).zip(Static::new(circuits[1])).map(Into::into);
        Self { circuits, statics }
    }
}

/// A circuit of gates and final measurements, on just the qubits that it uses.
pub struct Static {
    pub qubits: usize,
    pub gates: Vec<GateOp>,
    pub readout: Readout,
}

impl Static {
    fn new(circuit: Edited) -> Option<Self> {
        let gates = only_gates(circuit.body())?;
        let mut used = support(&gates).to_vec();
        used.extend(circuit.readout.iter().map(|(_, qubit)| *qubit));
        used.sort_unstable();
        used.dedup();
        Some(Self {
            qubits: used.len(),
            gates: gates.iter().map(|gate| gate.renamed(|qubit| position(&used, qubit))).collect(),
            readout: circuit.readout.iter().map(|(bit, qubit)| (*bit, position(&used, *qubit))).collect(),
        })
    }
}

/// Whether two readouts write the same bits, and each bit from a qubit of its own.
pub fn are_parallel(a: &Readout, b: &Readout) -> bool {
    let is_one_to_one =
        |readout: &Readout| repeated(&readout.iter().map(|(_, qubit)| *qubit).collect::<Vec<_>>()).is_none();
    a.iter().map(|(bit, _)| bit).eq(b.iter().map(|(bit, _)| bit)) && is_one_to_one(a) && is_one_to_one(b)
}

/// Bounds on a distance, with the evidence that a user could check.
#[derive(Clone, Debug)]
pub struct Finding {
    pub bounds: Bounds,
    /// Where outcomes were compared, the event whose probability differs most.
    pub event: Option<Event>,
}

/// How the distance of a problem relates to that of the smaller one which stands for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    /// The two differ by no more than this.
    Within(f64),
    AtMost,
    AtLeast,
}

impl Relation {
    /// What bounds on the smaller problem say of the larger.
    pub fn carry(self, bounds: Bounds) -> Bounds {
        match self {
            Self::Equal => bounds,
            Self::Within(slack) => bounds.with_slack(slack),
            Self::AtMost => Bounds::at_most(bounds.high, bounds.proof),
            Self::AtLeast => Bounds::at_least(bounds.low, bounds.proof),
        }
    }

    /// Whether an event of the smaller problem is one of the larger, with the same probabilities.
    pub fn keeps(self, event: &Event) -> bool {
        match self {
            Self::Equal | Self::AtLeast => true,
            Self::Within(slack) => is_lost_in((event.probabilities[0] - event.probabilities[1]).abs(), slack),
            Self::AtMost => false,
        }
    }
}

/// What a checker makes of a problem.
pub enum Answer<'a> {
    /// Bounds, which need not prove a verdict.
    Found(Finding),
    /// A smaller problem, for the next checkers.
    Reduced(Problem<'a>, Relation),
    /// The method does not suit this problem.
    Pass,
}

impl From<Bounds> for Answer<'_> {
    fn from(bounds: Bounds) -> Self {
        Self::Found(Finding { bounds, event: None })
    }
}

/// What a checker works under.
#[derive(Clone, Copy)]
pub struct Context {
    pub options: Options,
    /// What it may spend.
    pub meter: Meter,
    /// The schedule, for a checker that has to put together the answers to several smaller problems.
    pub schedule: fn(&Problem, Context) -> Attempt<Finding>,
}

impl Context {
    /// A finding that proves a verdict.
    pub fn decide(self, problem: &Problem) -> Attempt<Finding> {
        (self.schedule)(problem, self)
    }

    /// The same context at another level.
    pub fn at(self, level: Level) -> Self {
        Self { options: Options { level, ..self.options }, ..self }
    }

    /// The same context with no more than `work` to spend.
    pub fn at_most(self, work: f64) -> Self {
        Self { meter: self.meter.at_most(work), ..self }
    }
}
