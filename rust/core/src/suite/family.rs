//! An original and its mutants, made ready to be run on many inputs.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::view::View;
use crate::budget::{Attempt, Budget, Meter, Obstacle};
use crate::circuit::{Bit, Circuit, FIRST_HIDDEN, Op, Readout, Split, only_gates};
use crate::decide::{Binding, bound, finite_bindings, parameters};
use crate::mutants::{Edit, Edits, Mutant};
use crate::options::{Level, Measurements, Options};
use crate::sim::{PreparedGate, Vector};

/// How many sets of values are tried for a circuit with parameters.
const BINDINGS: usize = 4;

/// A circuit without parameters, by how it differs from the original under the same values.
pub struct Subject {
    pub qubits: usize,
    /// What makes its body, which is all but its final measurements, from the original's.
    pub edit: Edit,
    /// The operations that the edit puts in, if they are all gates.
    pub gates: Option<Vec<PreparedGate>>,
    pub readout: Readout,
}

/// All the circuits under one set of values.
pub struct Circuits {
    pub body: Vec<Op>,
    /// The same, if it is all gates.
    pub gates: Option<Vec<PreparedGate>>,
    pub original: Subject,
    pub mutants: Vec<Subject>,
}

pub struct Family<'a> {
    pub original: &'a Circuit,
    pub mutants: &'a [Mutant],
    pub options: Options<'a>,
    pub budget: Budget,
    pub view: View,
    /// One that is empty, if there are no parameters.
    pub bindings: Vec<Binding>,
    /// The circuits under each binding.
    pub circuits: Vec<Circuits>,
}

fn prepared(ops: &[Op], qubits: usize) -> Option<Vec<PreparedGate>> {
    Some(only_gates(ops).filter(|_| qubits <= Vector::MOST_QUBITS)?.iter().map(PreparedGate::new).collect())
}

impl Circuits {
    fn new(original: &Circuit, mutants: &[Mutant], values: &Binding) -> Self {
        let with_values = bound(original, values);
        let body = Split::as_written(original.qubits, &with_values.ops).body.into_owned();
        let subject = |circuit: &Circuit| {
            let (qubits, circuit) = (circuit.qubits.max(original.qubits), bound(circuit, values));
            let split = Split::as_written(qubits, &circuit.ops);
            let edit = Edits::between(&body, &split.body).joined(&body);
            Subject { qubits, gates: prepared(&edit.added, qubits), edit, readout: split.readout }
        };
        Self {
            gates: prepared(&body, original.qubits),
            original: subject(original),
            mutants: mutants.par_iter().map(|mutant| subject(&mutant.circuit(original))).collect(),
            body,
        }
    }

    fn view(&self, options: &Options) -> View {
        let ops = self.body.iter().chain(self.mutants.iter().flat_map(|mutant| &mutant.edit.added));
        let early: BTreeSet<Bit> = ops.flat_map(Op::bits).filter(|bit| *bit < FIRST_HIDDEN).collect();
        let readouts = self.mutants.iter().chain([&self.original]).flat_map(|subject| &subject.readout);
        View::new(options, self.original.qubits, &early, &readouts.map(|(bit, _)| *bit).collect())
    }
}

impl<'a> Family<'a> {
    pub fn new(
        original: &'a Circuit,
        mutants: &'a [Mutant],
        options: Options<'a>,
        budget: Budget,
    ) -> Attempt<Self> {
        let added = mutants.iter().flat_map(|mutant| mutant.edits.list()).flat_map(|edit| &edit.added);
        let ops: Vec<_> = original.ops.iter().chain(added).collect();
        let bindings: Vec<_> = match parameters(ops.iter().copied()).is_empty() {
            true => vec![Binding::new()],
            false => finite_bindings(&ops).take(BINDINGS).collect(),
        };
        let circuits: Vec<_> =
            bindings.iter().map(|values| Circuits::new(original, mutants, values)).collect();
        let view = circuits.first().ok_or(Obstacle::Undefined)?.view(&options);
        if original.qubits.max(view.digits()) > Vector::MOST_QUBITS {
            return Err(Obstacle::Width);
        }
        Ok(Self { original, mutants, options, budget, view, bindings, circuits })
    }

    /// What one run may cost.
    pub fn meter(&self) -> Meter {
        Meter::new(self.budget)
    }

    /// Whether a test chooses the basis that it measures in.
    pub fn has_bases(&self) -> bool {
        self.options.level != Level::Outcome
    }

    /// Whether a mutant differs in final measurements that count at this level, although a test takes them off.
    pub fn has_other_readout(&self, mutant: usize) -> bool {
        let Circuits { original, mutants, .. } = &self.circuits[0];
        self.has_bases()
            && self.options.measurements == Measurements::Keep
            && self.options.scope.observe.is_none()
            && mutants[mutant].readout != original.readout
    }

    /// The original's final measurements, if a test has to assert them.
    pub fn asserted_readout(&self) -> Option<Readout> {
        let is_needed = (0..self.mutants.len()).any(|mutant| self.has_other_readout(mutant));
        is_needed.then(|| self.circuits[0].original.readout.clone())
    }

    pub fn is_dynamic(&self) -> bool {
        let Circuits { gates, mutants, .. } = &self.circuits[0];
        gates.is_none() || mutants.iter().any(|mutant| mutant.gates.is_none())
    }
}
