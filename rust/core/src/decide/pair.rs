//! Two circuits and a question about them, with the views of them that several methods need.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::bounds::Relation;
use super::finding::Finding;
use super::light_cone::{light_cone, relevant};
use super::window::Window;
use crate::budget::Meter;
use crate::circuit::{GateOp, Op, Readout, Split, only_gates, repeated, wires_of};
use crate::mutants::{Edit, Edited, SplitMutant};
use crate::question::{Question, View};
use crate::sim::{Subcircuit, position};

/// What has been done on the way to a pair, and would gain nothing a second time.
#[derive(Clone, Copy, Default)]
pub struct Done {
    pub hashed: bool,
    pub dropped_idle_wires: bool,
    pub peeled: bool,
    /// Whether its window has been tried on the state that reaches it.
    pub swept: bool,
}

pub struct Pair<'a> {
    pub original: Split<'a>,
    pub mutant: Cow<'a, SplitMutant>,
    pub question: Question,
    pub done: Done,
    /// Whether both have nothing but gates with known angles before their final measurements.
    pub is_static: bool,
    /// Set once a method has found how far the window moves the state, which spares the others that.
    pub displaced: OnceLock<()>,
    window: OnceLock<Option<Window>>,
    prefix: OnceLock<Option<Vec<GateOp>>>,
    statics: OnceLock<Option<[Static; 2]>>,
}

impl<'a> Pair<'a> {
    pub fn new(original: &'a Split, mutant: Cow<'a, SplitMutant>, question: Question) -> Self {
        let original =
            Split { body: Cow::Borrowed(&original.body), readout: original.readout.clone(), ..*original };
        Self::owning(original, mutant, question)
    }

    fn owning(original: Split<'a>, mutant: Cow<'a, SplitMutant>, question: Question) -> Self {
        let (done, displaced, window, prefix, statics) = Default::default();
        let mut pair =
            Self { original, mutant, question, done, is_static: false, displaced, window, prefix, statics };
        let is_static = pair.ops().all(|op| op.as_gate().is_some());
        pair.is_static = is_static;
        pair
    }

    /// The pair of two whole circuits.
    pub fn between(original: &'a Split, other: &Split, question: Question) -> Self {
        Self::new(original, Cow::Owned(SplitMutant::between(original, other)), question)
    }

    /// An original beside itself, which stands for a family whose widest circuit has so many qubits.
    pub fn of_family(original: &'a Split, qubits: usize, question: Question) -> Self {
        Self::new(
            original,
            Cow::Owned(SplitMutant { qubits, edits: Default::default(), readout: None }),
            question,
        )
    }

    /// The pair of a circuit that does nothing after a prefix, and one that does a window.
    pub fn of_window(prefix: Vec<Op>, window: &Subcircuit, qubits: usize, question: Question) -> Self {
        let edit = Edit {
            at: prefix.len(),
            removed: 0,
            added: window.gates.iter().copied().map(Op::Gate).collect(),
        };
        let mutant = SplitMutant { qubits, edits: edit.into(), readout: None };
        let pair = Self::owning(Split::of(qubits, prefix, Readout::new()), Cow::Owned(mutant), question);
        pair.after(Done { hashed: true, peeled: true, ..Done::default() })
    }

    pub fn after(self, done: Done) -> Self {
        Self { done, ..self }
    }

    pub fn circuits(&self) -> [Edited<'_>; 2] {
        [Edited::unchanged(&self.original), self.mutant.of(&self.original)]
    }

    /// The width of the wider circuit.
    pub fn qubits(&self) -> usize {
        self.original.qubits.max(self.mutant.qubits)
    }

    /// About how many operations the two have together.
    pub fn length(&self) -> f64 {
        (2 * self.original.body.len() + self.mutant.edits.added()) as f64
    }

    pub fn tolerance(&self) -> f64 {
        self.question.tolerance
    }

    /// Every operation that either has before its final measurements.
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.original.body.iter().chain(self.mutant.edits.list().iter().flat_map(|edit| &edit.added))
    }

    /// Whether either has anything but gates, with or without parameters, before its final measurements.
    pub fn is_dynamic(&self) -> bool {
        !self.is_static && !self.ops().all(Op::is_unitary)
    }

    pub fn has_parameters(&self) -> bool {
        let mut found = false;
        if !self.is_static {
            self.ops().for_each(|op| op.for_each_symbolic(false, &mut |_, _| found = true));
        }
        found
    }

    /// Whether its distance is that of two operators.
    pub fn is_of_operators(&self) -> bool {
        self.is_static && self.question.is_of_operators(self.qubits())
    }

    /// Whether its distance is that of two vectors, made from |0…0⟩.
    pub fn is_of_vectors(&self) -> bool {
        self.is_static && self.question.starts_from_zeros() && self.question.view == View::State
    }

    /// Whether its edits are those of a compiler, and have not been peeled.
    pub fn is_compiled(&self) -> bool {
        !self.done.peeled && !self.mutant.edits.is_few()
    }

    /// Whether a simulation from |0…0⟩ had better wait for peeling, which also finds a good order for the qubits.
    pub fn awaits_peeling(&self) -> bool {
        self.is_static && self.is_compiled() && self.question.is_simulated_whole()
    }

    /// What the window's distance from the identity, as an operator, says of the pair's.
    pub fn relation_to_operators(&self) -> Relation {
        if self.is_of_operators() { Relation::Equal } else { Relation::AtMost }
    }

    /// What the distance by which the window moves the state says of the pair's. Gates that follow the window cannot
    /// make a difference, but a measurement can hide one.
    pub fn relation_to_vectors(&self) -> Relation {
        if self.is_of_vectors() { Relation::Equal } else { Relation::AtMost }
    }

    /// The part in which the two differ, if that has only gates and they are measured alike.
    pub fn window(&self) -> Option<&Window> {
        let make = || Window::new(&self.original.body, &self.mutant.edits);
        self.window.get_or_init(|| self.mutant.readout.is_none().then(make)?).as_ref()
    }

    /// The gates that lead from |0…0⟩ to the window, if that is the one input and nothing else can reach the window.
    pub fn prefix(&self) -> Option<&[GateOp]> {
        let make = || {
            let Window { at, operator } = self.question.starts_from_zeros().then(|| self.window())??;
            only_gates(light_cone(
                self.original.body[..*at].iter().collect(),
                operator.qubits.iter().copied(),
            ))
        };
        self.prefix.get_or_init(make).as_deref()
    }

    /// The two circuits as gates and final measurements, if their outcomes from |0…0⟩ are what is asked about.
    pub fn statics(&self) -> Option<&[Static; 2]> {
        let make = || {
            (self.is_static && self.question.sees_outcomes() && self.question.starts_from_zeros())
                .then_some(())?;
            let ([a, b], [first, second]) = (relevant(self.circuits(), &self.question), self.circuits());
            Some([Static::new(only_gates(a)?, first.readout), Static::new(only_gates(b)?, second.readout)])
        };
        self.statics.get_or_init(make).as_ref()
    }

    /// The same, if they write the same bits, and each bit from a qubit of its own.
    pub fn parallel_statics(&self) -> Option<&[Static; 2]> {
        self.statics().filter(|[a, b]| are_parallel(&a.readout, &b.readout))
    }
}

/// A circuit of gates and final measurements, on just the qubits that it uses.
pub struct Static {
    pub qubits: usize,
    pub gates: Vec<GateOp>,
    pub readout: Readout,
}

impl Static {
    fn new(gates: Vec<GateOp>, readout: &Readout) -> Self {
        let used = wires_of(gates.iter().map(GateOp::qubits), readout.iter().map(|(_, qubit)| *qubit));
        Self {
            qubits: used.len(),
            gates: gates.iter().map(|gate| gate.renamed(|qubit| position(&used, qubit))).collect(),
            readout: readout.iter().map(|(bit, qubit)| (*bit, position(&used, *qubit))).collect(),
        }
    }
}

/// Whether two readouts write the same bits, and each bit from a qubit of its own.
pub fn are_parallel(a: &Readout, b: &Readout) -> bool {
    let is_one_to_one =
        |readout: &Readout| repeated(&readout.iter().map(|(_, qubit)| *qubit).collect::<Vec<_>>()).is_none();
    a.iter().map(|(bit, _)| bit).eq(b.iter().map(|(bit, _)| bit)) && is_one_to_one(a) && is_one_to_one(b)
}

/// Runs the table of methods on a pair.
pub type Schedule = fn(&Pair, &Context) -> Finding;

/// What a method works with: a meter, and the schedule for any smaller pairs that it makes.
pub struct Context {
    pub meter: Meter,
    pub schedule: Schedule,
}

impl Context {
    /// A verdict, or else the bounds that were reached and what stood in the way.
    pub fn decide(&self, pair: &Pair) -> Finding {
        (self.schedule)(pair, self)
    }

    /// The same context with no more than `work` to spend.
    pub fn at_most(&self, work: f64) -> Self {
        Self { meter: self.meter.at_most(work), schedule: self.schedule }
    }

    /// The same context with a part of what is left.
    pub fn share(&self, part: f64) -> Self {
        self.at_most(self.meter.left() * part)
    }
}
