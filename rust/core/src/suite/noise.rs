//! How far a device's errors can move the probability of an event.
//!
//! An error can reach the digits of an event only from within their *light cone*: the operations from which a path of
//! wires leads to them. There, let g be the chance that no gate errs, and r that no readout does.
//!
//! If errors struck only at random, an event of probability m would keep at least r·g·m. Amplitude damping is worse,
//! since it bends the state even when no decay happens. But both kinds, at a rate p, have a Kraus operator a·1 + B with
//! a = (1 − p)^¼ and ‖B‖ ≤ 1 − a. Multiplied out along the circuit, these leave the event an amplitude of at least
//! g^¼·√m − (1 − g^¼), and so a probability of at least r·(g^¼·(1 + √m) − 1)². The same bound on the other outcomes
//! gives the most that the event can have. It holds for all lower rates too.

use std::collections::{BTreeMap, BTreeSet};

use super::candidates::Setting;
use super::view::View;
use crate::circuit::{Bit, Circuit, Op, Qubit, Readout};
use crate::mutants::Mutant;

/// The name of a gate, `measure` or `reset`, with its qubits.
pub type Operation = (&'static str, Vec<Qubit>);

/// What a test adds to a circuit, to prepare its qubits and to measure them.
const ADDED: [&str; 5] = ["x", "h", "s", "sdg", "measure"];

/// The highest chance of an error at each operation. One that is not listed may always err.
pub struct Noise(pub BTreeMap<Operation, f64>);

fn operation(op: &Op) -> Option<Operation> {
    let name = match op.unconditioned() {
        Op::Gate(gate) => gate.gate.record().name,
        Op::Symbolic(gate) => gate.gate.record().name,
        Op::Measure(..) => "measure",
        Op::Reset(_) => "reset",
        // A loop may run any number of rounds, so its errors have no bound.
        _ => return None,
    };
    Some((name, op.qubits().to_vec()))
}

impl Noise {
    /// The operations that tests of these circuits may run.
    pub fn operations(original: &Circuit, mutants: &[Mutant]) -> BTreeSet<Operation> {
        let added = mutants.iter().flat_map(|mutant| mutant.edits.list()).flat_map(|edit| &edit.added);
        let ops = || original.ops.iter().chain(added.clone());
        let wires: BTreeSet<_> = ops().flat_map(Op::qubits).collect();
        let by_tests = wires.into_iter().flat_map(|qubit| ADDED.map(|name| (name, vec![*qubit])));
        ops().filter_map(operation).chain(by_tests).collect()
    }

    /// The negative logarithm of the chance of no error, so that weights add up.
    fn weight(&self, operation: Option<Operation>) -> f64 {
        -libm::log1p(-operation.and_then(|one| self.0.get(&one).copied()).unwrap_or(1.0))
    }
}

/// The weight of the errors in a light cone: −ln g and −ln r. The default is no noise.
#[derive(Clone, Copy, Default)]
pub struct Exposure {
    gates: f64,
    readouts: f64,
}

impl Exposure {
    pub fn weight(self) -> f64 {
        self.gates + self.readouts
    }

    /// At least the exposure at this share of every rate.
    pub fn scaled(self, share: f64) -> Self {
        Self { gates: self.gates * share, readouts: self.readouts * share }
    }

    /// The least probability of an event that has `ideal` without noise.
    pub fn least(self, ideal: f64) -> f64 {
        if self.weight() == 0.0 {
            return ideal;
        }
        let amplitude = libm::exp(-self.gates / 4.0) * (1.0 + ideal.clamp(0.0, 1.0).sqrt()) - 1.0;
        libm::exp(-self.readouts) * amplitude.max(0.0).powi(2)
    }

    /// Its greatest.
    pub fn most(self, ideal: f64) -> f64 {
        if self.weight() == 0.0 { ideal } else { 1.0 - self.least(1.0 - ideal) }
    }
}

/// The two ends of a wire, where a test adds operations.
struct Ends {
    qubit: Qubit,
    /// The digits that an error reaches from its start, and those that show its end.
    reached: u128,
    shown: u128,
    /// Whether it is measured in the basis of its input.
    is_idle: bool,
    /// The weights of the [`ADDED`] operations on it.
    weights: [f64; 5],
}

/// The light cones of one circuit.
pub struct Cones {
    /// Sets of digits, each with the weight of the operations that reach just those.
    gates: Vec<(u128, f64)>,
    ends: Vec<Ends>,
}

impl Cones {
    /// Of a circuit on these `wires`, given as its body and its final measurements.
    pub(super) fn new<'a>(
        body: impl DoubleEndedIterator<Item = &'a Op>,
        readout: &Readout,
        wires: impl Iterator<Item = Qubit>,
        view: &View,
        noise: &Noise,
    ) -> Self {
        // Where a test measures qubits itself, the final measurements that it carries out come before that.
        let measures_qubits = !(view.qubits.is_empty() && view.idle.is_empty());
        let (early, last) =
            readout.split_at(if view.keeps_measurements && measures_qubits { readout.len() } else { 0 });
        let shown: BTreeMap<_, _> = wires.map(|qubit| (qubit, view.digits_of_qubit(qubit, last))).collect();
        let (mut of_qubit, mut of_bit) = (shown.clone(), BTreeMap::<Bit, u128>::new());
        let mut gates = BTreeMap::<u128, f64>::new();
        let mut pass = |op: &Op| {
            let of_written = |bit| view.digit_of_bit(bit) | of_bit.get(&bit).unwrap_or(&0);
            let written = op.unconditioned().bits().into_iter().map(of_written);
            let reached =
                op.qubits().iter().map(|qubit| of_qubit[qubit]).chain(written).fold(0, |a, b| a | b);
            of_qubit.extend(op.qubits().iter().map(|qubit| (*qubit, reached)));
            op.bits().into_iter().for_each(|bit| *of_bit.entry(bit).or_default() |= reached);
            if !op.qubits().is_empty() {
                *gates.entry(reached).or_default() += noise.weight(operation(op));
            }
        };
        early.iter().rev().for_each(|(bit, qubit)| pass(&Op::Measure(*qubit, *bit)));
        body.rev().for_each(pass);
        let ends = shown.into_iter().map(|(qubit, shown)| Ends {
            qubit,
            reached: of_qubit[&qubit],
            shown,
            is_idle: view.watches_idle(qubit),
            weights: ADDED.map(|name| noise.weight(Some((name, vec![qubit])))),
        });
        Self { gates: gates.into_iter().collect(), ends: ends.collect() }
    }

    /// The errors that can reach these digits in a setting.
    pub(super) fn exposure(&self, setting: &Setting, digits: u128) -> Exposure {
        let within = self.gates.iter().filter(|(reached, _)| reached & digits != 0);
        let mut exposure = Exposure { gates: within.map(|(_, weight)| weight).sum(), readouts: 0.0 };
        for Ends { qubit, reached, shown, is_idle, weights: [x, h, s, sdg, measure] } in &self.ends {
            let (input, basis) = (setting.input[usize::from(*qubit)], setting.basis[usize::from(*qubit)]);
            if reached & digits != 0 {
                exposure.gates += match input {
                    b'1' => *x,
                    b'+' => *h,
                    b'-' => x + h,
                    b'r' => h + s,
                    b'l' => h + sdg,
                    _ => 0.0,
                };
            }
            if shown & digits != 0 {
                exposure.readouts += measure;
                exposure.gates += match if *is_idle { input } else { basis } {
                    b'X' | b'+' | b'-' => *h,
                    b'Y' | b'r' | b'l' => sdg + h,
                    _ => 0.0,
                };
            }
        }
        exposure
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damping_stays_within_a_bound_that_random_errors_alone_would_break() {
        let (rate, mut breaks_the_plain_bound) = (0.1_f64, false);
        let exposure = Exposure { gates: -(1.0 - rate).ln(), readouts: 0.0 };
        let angles = || (0..64).map(|step| f64::from(step) * std::f64::consts::PI / 32.0);
        for (state, axis) in angles().flat_map(|state| angles().map(move |axis| (state, axis))) {
            let along = |x: f64, z: f64| (1.0 + x * axis.sin() + z * axis.cos()) / 2.0;
            let ideal = along(state.sin(), state.cos());
            let damped = along(state.sin() * (1.0 - rate).sqrt(), state.cos() * (1.0 - rate) + rate);
            assert!(exposure.least(ideal) <= damped + 1e-12 && damped <= exposure.most(ideal) + 1e-12);
            assert!(exposure.least(ideal) <= (1.0 - rate) * ideal + 1e-12);
            breaks_the_plain_bound |= damped < (1.0 - rate) * ideal - 1e-3;
        }
        assert!(breaks_the_plain_bound);
    }
}
