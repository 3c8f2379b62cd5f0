//! What a test sees of a run, and how that is written as an outcome.

use crate::circuit::{Bit, Qubit, Readout};
use crate::pauli::{BitSet, Pauli};

/// The digits of an outcome, lowest first: one for each of `qubits`, one for each of `bits`, and one for all of `idle`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// The qubits that the test measures at the end.
    pub qubits: Vec<Qubit>,
    /// The circuit's own bits that it reads.
    pub bits: Vec<Bit>,
    /// Qubits that the original leaves alone, if mutants use many such. The test measures those that the circuit under
    /// test acts on, each in the basis of its input, and their digit is 1 if any has changed.
    pub idle: Vec<Qubit>,
    /// Whether the circuit's final measurements are carried out. Otherwise they are taken off.
    pub keeps_measurements: bool,
}

impl View {
    /// How many digits an outcome has.
    pub fn digits(&self) -> usize {
        self.qubits.len() + self.bits.len() + usize::from(!self.idle.is_empty())
    }

    /// All of them, as a mask.
    pub(super) fn all_digits(&self) -> u128 {
        u128::MAX.unbounded_shr(u128::BITS - self.digits() as u32)
    }

    pub(super) fn watches_idle(&self, qubit: Qubit) -> bool {
        self.idle.binary_search(&qubit).is_ok()
    }

    /// The digit that shows a bit, as a mask.
    pub(super) fn digit_of_bit(&self, bit: Bit) -> u128 {
        self.bits.binary_search(&bit).map_or(0, |at| 1 << (self.qubits.len() + at))
    }

    /// The digits that show a qubit of a circuit with these final measurements, as a mask.
    pub(super) fn digits_of_qubit(&self, qubit: Qubit, readout: &[(Bit, Qubit)]) -> u128 {
        let own = match self.qubits.binary_search(&qubit) {
            Ok(at) => 1 << at,
            Err(_) if self.watches_idle(qubit) => 1 << (self.digits() - 1),
            Err(_) => 0,
        };
        let measuring = readout.iter().filter(|(_, measured)| self.keeps_measurements && *measured == qubit);
        measuring.fold(own, |digits, (bit, _)| digits | self.digit_of_bit(*bit))
    }

    /// The digits of the bits that are set before the final measurements, unless one of those overwrites them.
    pub(super) fn digits_of_bits(&self, bits: &BitSet, readout: &Readout) -> u128 {
        let is_overwritten =
            |bit: Bit| self.keeps_measurements && readout.iter().any(|(last, _)| *last == bit);
        let set = self.bits.iter().filter(|bit| bits.has(**bit as usize) && !is_overwritten(**bit));
        set.map(|bit| self.digit_of_bit(*bit)).sum()
    }
}
