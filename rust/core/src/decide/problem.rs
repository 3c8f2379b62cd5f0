//! What a checker is asked, and what it may answer.

use std::borrow::Cow;

use super::bounds::{Bounds, is_lost_in};
use super::event::Event;
use super::trial::{Trial, parameters};
use crate::budget::{Attempt, Meter};
use crate::circuit::{GateOp, Op, Readout, Split, only_gates, repeated};
use crate::mutants::{Edited, SplitMutant};
use crate::question::{Level, Measurements, Options, Scope};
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
    /// Whether peeling would gain nothing, as where it is what peeling has left of another pair.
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

    /// Every operation that either has before its final measurements.
    fn ops(&self) -> impl Iterator<Item = &Op> {
        self.original.body.iter().chain(self.mutant.edits.list().iter().flat_map(|edit| &edit.added))
    }

    /// Whether both have nothing but gates with known angles before their final measurements.
    pub fn is_static(&self) -> bool {
        self.ops().all(|op| op.as_gate().is_some())
    }

    /// Whether either has anything but gates, with or without parameters, before its final measurements.
    pub fn is_dynamic(&self) -> bool {
        !self.ops().all(Op::is_unitary)
    }

    pub fn has_parameters(&self) -> bool {
        !parameters(self.ops()).is_empty()
    }

    /// What the distance of a window says of the pair's. Gates that follow the window cannot make a difference, but
    /// a measurement can hide one, and so can a scope.
    pub fn window_relation(&self, options: &Options) -> Relation {
        let is_all_seen = options.level != Level::Outcome && !options.is_scoped() && self.is_static();
        if is_all_seen { Relation::Equal } else { Relation::AtMost }
    }
}

/// How far a window moves what reaches it: the state that `prefix` makes from |0…0⟩, or any state where that is not
/// the only input or the prefix has more than gates.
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
    /// The input and the parameters under which the lower bound holds.
    pub trial: Trial,
}

impl Finding {
    /// What this and another, each for some of the inputs, say of the worst of all those inputs.
    pub fn or_worse(self, other: Self) -> Self {
        let (worse, better) = if other.bounds.low > self.bounds.low { (other, self) } else { (self, other) };
        let distance = match (worse.bounds.distance, better.bounds.distance) {
            (Some(a), Some(b)) => Some(a.max(b)),
            (known, _) => known.filter(|_| better.bounds.high <= worse.bounds.low),
        };
        Self {
            bounds: Bounds { high: worse.bounds.high.max(better.bounds.high), distance, ..worse.bounds },
            ..worse
        }
    }
}

impl From<Bounds> for Finding {
    fn from(bounds: Bounds) -> Self {
        Self { bounds, event: None, trial: Trial::default() }
    }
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
        Self::Found(bounds.into())
    }
}

/// What a checker works under.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub options: Options<'a>,
    /// What it may spend.
    pub meter: Meter,
    /// The schedule, for a checker that has to put together the answers to several smaller problems.
    pub schedule: fn(&Problem, Context) -> Attempt<Finding>,
}

impl Context<'_> {
    /// A finding that proves a verdict.
    pub fn decide(self, problem: &Problem) -> Attempt<Finding> {
        (self.schedule)(problem, self)
    }

    /// The same for two whole circuits.
    pub fn decide_between(self, a: &Split, b: &Split) -> Attempt<Finding> {
        self.decide(&Problem::Pair(Pair::between(a, b)))
    }

    /// The context for circuits that a checker has made, which are to be taken just as they are.
    pub fn under(self, scope: &Scope, level: Level) -> Context<'_> {
        let (tolerance, measurements) = (self.options.tolerance, Measurements::Keep);
        let options = Options { level, relabel: false, measurements, tolerance, scope };
        Context { options, meter: self.meter, schedule: self.schedule }
    }

    /// The context in which circuits are compared as operators, which bounds every other distance.
    pub fn on_operators(self) -> Context<'static> {
        self.under(Scope::USUAL, Level::Unitary)
    }

    /// The same context with another tolerance.
    pub fn within(self, tolerance: f64) -> Self {
        Self { options: Options { tolerance, ..self.options }, ..self }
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
