//! What a suite is asked for. This is the one file of `suite` that knows the options and calls on `decide`.

use crate::budget::{Budget, Meter};
use crate::circuit::{Circuit, Op, Qubit, Readout};
use crate::compare::compare;
use crate::decide::{finite_bindings, parameters};
use crate::explain::Witness;
use crate::question::{InputSet, Label, Level, Measurements, Options};
use crate::verdict::Method;

pub(super) use crate::decide::{Binding, bound, preparation, telling_inputs};

/// How many sets of values are tried for a circuit with parameters.
const BINDINGS: usize = 4;
/// The share of the memory for a run's two vectors. Its copies, its outcomes and the original's take the rest.
const RUN_SHARE: f64 = 1.0 / 4.0;
/// The share of the work for the search for one witness.
const WITNESS_SHARE: f64 = 1.0 / 16.0;

/// What a test does with a circuit's final measurements.
#[derive(Clone, Copy, PartialEq)]
pub enum Finals {
    /// It takes them off, and fails if they are not the original's.
    Asserted,
    /// It takes them off.
    Dropped,
    /// It carries them out.
    Performed,
}

#[derive(Clone, Copy)]
pub struct Asked<'a> {
    options: Options<'a>,
    budget: Budget,
}

/// A meter for a search that holds no state.
pub fn work_meter(work: f64) -> Meter {
    Meter::of(work, 0.0)
}

/// A circuit without its final measurements, and those. Everything else stays as written, since a test runs it so.
pub fn split(circuit: &Circuit) -> (Vec<Op>, Readout) {
    let readout = circuit.split(&Options::default()).readout;
    let mut awaited: Vec<_> = readout.iter().map(|(bit, _)| *bit).collect();
    // Nothing uses a bit after its final measurement.
    let mut is_final = |op: &Op| match op {
        Op::Measure(_, bit) => awaited.binary_search(bit).map(|at| awaited.remove(at)).is_ok(),
        _ => false,
    };
    let mut body: Vec<_> = circuit.ops.iter().rev().filter(|op| !is_final(op)).cloned().collect();
    body.reverse();
    (body, readout)
}

/// The values to try for the parameters of some operations. Without parameters there is one set, which is empty.
pub fn bindings(ops: &[&Op]) -> Vec<Binding> {
    match parameters(ops.iter().copied()).is_empty() {
        true => vec![Binding::new()],
        false => finite_bindings(ops).take(BINDINGS).collect(),
    }
}

impl<'a> Asked<'a> {
    pub fn new(options: Options<'a>, budget: Budget) -> Self {
        Self { options, budget }
    }

    pub fn work(&self) -> f64 {
        self.budget.work
    }

    /// The memory of one thread.
    pub fn bytes(&self) -> f64 {
        self.budget.bytes() as f64
    }

    /// What one run of one circuit may cost.
    pub fn meter(&self) -> Meter {
        Meter::of(self.work(), self.bytes() * RUN_SHARE)
    }

    /// Whether a test chooses the basis that it measures in.
    pub fn has_bases(&self) -> bool {
        self.options.level != Level::Outcome
    }

    pub fn inputs(&self, qubits: usize) -> InputSet {
        self.options.inputs(qubits)
    }

    /// Whether a test may measure this qubit at the end.
    pub fn shows_qubit(&self, qubit: Qubit) -> bool {
        match &self.options.scope.observe {
            Some(observed) => observed.binary_search(&qubit).is_ok(),
            None => self.has_bases() || self.options.measurements == Measurements::All,
        }
    }

    /// Whether it may read this bit of a circuit of so many qubits.
    pub fn shows_bit(&self, bit: usize, qubits: usize) -> bool {
        // Measuring qubit i into bit i overwrites what was there.
        let is_overwritten = !self.has_bases() && self.options.measurements == Measurements::All;
        self.reads_bits() && !(is_overwritten && bit < qubits)
    }

    pub fn reads_bits(&self) -> bool {
        self.options.scope.observe.is_none()
    }

    pub fn finals(&self) -> Finals {
        match (self.options.measurements, self.has_bases(), self.reads_bits()) {
            (Measurements::Keep, true, true) => Finals::Asserted,
            (Measurements::Keep | Measurements::Perform, false, true) => Finals::Performed,
            (Measurements::Perform, true, _) => Finals::Performed,
            _ => Finals::Dropped,
        }
    }

    /// A product state on which two circuits without parameters differ, if `compare` gives one.
    pub fn witness_input(&self, a: &Circuit, b: &Circuit) -> Option<Label> {
        let budget = Budget { work: self.work() * WITNESS_SHARE, memory: self.budget.memory.div_ceil(2) };
        let label =
            match compare([a, b], None, self.options, Method::Full, budget).ok()?.explanation.witness? {
                Witness::Input { label, undo: 0, .. } | Witness::Outcome { label: Some(label), .. } => label,
                Witness::Outcome { label: None, .. } => "0".repeat(a.qubits),
                _ => return None,
            };
        Some(label.bytes().rev().take(a.qubits).collect())
    }
}
