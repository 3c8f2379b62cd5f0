//! What a test sees of a run, and how that is written as an outcome.

use std::collections::BTreeSet;

use crate::circuit::{Bit, Qubit, Readout};
use crate::options::{Level, Measurements, Options};
use crate::pauli::{BitSet, Pauli};

/// The digits of an outcome, lowest first: one for each of `qubits`, and then one for each of `bits`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// The qubits that the test measures at the end.
    pub qubits: Vec<Qubit>,
    /// The circuit's own bits that it reads.
    pub bits: Vec<Bit>,
    /// Whether the circuit's final measurements are carried out. Otherwise they are taken off.
    pub keeps_measurements: bool,
}

impl View {
    /// The view of circuits of `qubits` qubits, which between them write `early` bits before their final measurements
    /// and `last` bits in them.
    pub(super) fn new(options: &Options, qubits: usize, early: &BTreeSet<Bit>, last: &BTreeSet<Bit>) -> Self {
        if let Some(observed) = &options.scope.observe {
            return Self { qubits: observed.clone(), ..Self::default() };
        }
        let (all, bits) = ((0..qubits as Qubit).collect(), early.iter().copied());
        match (options.level, options.measurements) {
            (Level::Outcome, Measurements::Keep | Measurements::Perform) => Self {
                qubits: Vec::new(),
                bits: early.union(last).copied().collect(),
                keeps_measurements: true,
            },
            (Level::Outcome, Measurements::Ignore) => Self { bits: bits.collect(), ..Self::default() },
            // Measuring qubit i into bit i overwrites what was there.
            (Level::Outcome, Measurements::All) => Self {
                qubits: all,
                bits: bits.filter(|bit| *bit as usize >= qubits).collect(),
                ..Self::default()
            },
            _ => Self { qubits: all, bits: bits.collect(), ..Self::default() },
        }
    }

    /// How many digits an outcome has.
    pub fn digits(&self) -> usize {
        self.qubits.len() + self.bits.len()
    }

    /// Each bit with its digit, as a mask.
    fn bit_digits(&self) -> impl Iterator<Item = (Bit, u128)> {
        self.bits.iter().zip(self.qubits.len()..).map(|(bit, place)| (*bit, 1 << place))
    }

    /// For each qubit of a circuit with these final measurements, the digits that show it, as a mask.
    pub(super) fn digits_of_qubits(&self, qubits: usize, readout: &Readout) -> Vec<u128> {
        let mut masks = vec![0; qubits];
        self.qubits.iter().enumerate().for_each(|(place, qubit)| masks[usize::from(*qubit)] = 1 << place);
        for (bit, digit) in self.bit_digits().filter(|_| self.keeps_measurements) {
            if let Ok(at) = readout.binary_search_by_key(&bit, |(bit, _)| *bit) {
                masks[usize::from(readout[at].1)] |= digit;
            }
        }
        masks
    }

    /// The digits of the bits that are set before the final measurements, unless one of those overwrites them.
    pub(super) fn digits_of_bits(&self, bits: &BitSet, readout: &Readout) -> u128 {
        let is_overwritten =
            |bit: Bit| self.keeps_measurements && readout.iter().any(|(last, _)| *last == bit);
        let set = self.bit_digits().filter(|(bit, _)| bits.has(*bit as usize) && !is_overwritten(*bit));
        set.map(|(_, digit)| digit).sum()
    }
}
