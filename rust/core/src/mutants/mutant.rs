//! A mutant as it was read, and as hashing and deciding see it: with its final measurements split off.

use super::edit::Edits;
use crate::circuit::{Circuit, Op, Readout, Scheme, Split};
use crate::question::Options;

/// A circuit, given by how it differs from an original.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutant {
    /// How many qubits it declares.
    pub qubits: usize,
    /// How many classical bits it declares.
    pub bits: usize,
    /// The scheme that it is hashed under.
    pub scheme: Scheme,
    /// What makes its operations from the original's.
    pub edits: Edits,
}

impl Mutant {
    /// `circuit` as a mutant of `original`.
    pub fn between(original: &Circuit, circuit: &Circuit) -> Self {
        Self {
            qubits: circuit.qubits,
            bits: circuit.bits,
            scheme: circuit.scheme,
            edits: Edits::between(&original.ops, &circuit.ops),
        }
    }

    /// The whole circuit.
    pub fn circuit(&self, original: &Circuit) -> Circuit {
        let ops = self.edits.apply(&original.ops, 0..original.ops.len()).cloned().collect();
        Circuit { qubits: self.qubits, bits: self.bits, ops, scheme: self.scheme }
    }

    /// Splits off its final measurements. `split` is that of the `original`, under the same options.
    pub(crate) fn split(self, original: &Circuit, split: &Split, options: &Options) -> SplitMutant {
        let is_measurement = |op: &Op| matches!(op, Op::Measure(..));
        let stays_before_the_measurements = self
            .edits
            .list()
            .iter()
            .all(|edit| edit.range().end <= split.body.len() && !edit.added.iter().any(is_measurement));
        if split.measures_last && stays_before_the_measurements && self.qubits == split.qubits {
            return SplitMutant::new(split, self.qubits, self.edits, None);
        }
        SplitMutant::between(split, &self.circuit(original).split(options))
    }
}

/// A mutant, given by how its body and its final measurements differ from the original's.
#[derive(Clone, Debug)]
pub struct SplitMutant {
    pub qubits: usize,
    /// What makes its body from the original's.
    pub edits: Edits,
    /// Its final measurements, if they are not the original's.
    pub readout: Option<Readout>,
}

impl SplitMutant {
    fn new(original: &Split, qubits: usize, mut edits: Edits, readout: Option<Readout>) -> Self {
        edits.put_double_first(&original.body);
        Self { qubits, edits, readout }
    }

    /// `circuit` as a mutant of `original`.
    pub fn between(original: &Split, circuit: &Split) -> Self {
        let readout = (circuit.readout != original.readout).then(|| circuit.readout.clone());
        Self::new(original, circuit.qubits, Edits::between(&original.body, &circuit.body), readout)
    }

    /// The circuit that it is.
    pub fn of<'a>(&'a self, original: &'a Split) -> Edited<'a> {
        let readout = self.readout.as_ref().unwrap_or(&original.readout);
        Edited { qubits: self.qubits, before: &original.body, edits: Some(&self.edits), readout }
    }
}

/// A view of a split circuit that borrows its operations from an original and from its edits.
#[derive(Clone, Copy)]
pub struct Edited<'a> {
    pub qubits: usize,
    before: &'a [Op],
    edits: Option<&'a Edits>,
    pub readout: &'a Readout,
}

impl<'a> Edited<'a> {
    pub fn unchanged(circuit: &'a Split) -> Self {
        Self { qubits: circuit.qubits, before: &circuit.body, edits: None, readout: &circuit.readout }
    }

    /// The same circuit with idle qubits up to this width.
    pub fn padded(self, qubits: usize) -> Self {
        Self { qubits, ..self }
    }

    /// The edits that make it from this very body.
    pub fn edits_of(&self, body: &[Op]) -> Option<&'a Edits> {
        self.edits.filter(|_| std::ptr::eq(self.before, body))
    }

    /// Everything but the final measurements.
    pub fn body(&self) -> Vec<&'a Op> {
        let Some(edits) = self.edits else { return self.before.iter().collect() };
        let mut body = Vec::with_capacity(self.before.len() + edits.added());
        edits.pieces(self.before, 0..self.before.len()).for_each(|piece| body.extend(piece));
        body
    }

    /// A copy, to serve as an original in its turn.
    pub fn to_split(self) -> Split<'static> {
        Split::of(self.qubits, self.body().into_iter().cloned().collect(), self.readout.clone())
    }
}
