//! Decides any two circuits, with no help from a family of mutants.

use super::budget::{Attempt, Meter, Obstacle};
use super::finding::Finding;
use super::sweep::{DENSE_QUBITS, sweep};
use super::window::{Edit, Window, only_gates};
use super::{miter, outcome, spectrum};
use crate::circuit::matrix::{Matrix, distance_up_to_phase};
use crate::circuit::{Gate, GateOp, Op, Qubit, Split};
use crate::options::{Level, Measurements, Options};
use crate::verdict::{Proof, Verdict};

/// Windows up to this width get their exact `unitary` distance before any bound is tried.
const EXACT_QUBITS: usize = 7;
/// Product states that are tried as inputs, to prove two operators different.
const INPUTS: u64 = 12;

/// The product state of a label in Qiskit's letters, where the k-th letter is for `qubits[k]`.
pub fn preparation(label: &[u8], qubits: &[Qubit]) -> Vec<GateOp> {
    let gates = |letter: &u8| match letter {
        b'1' => &[Gate::X][..],
        b'+' => &[Gate::H],
        b'-' => &[Gate::X, Gate::H],
        b'r' => &[Gate::H, Gate::S],
        b'l' => &[Gate::H, Gate::Sdg],
        _ => &[],
    };
    label
        .iter()
        .zip(qubits)
        .flat_map(|(letter, qubit)| gates(letter).iter().map(|gate| GateOp::new(*gate, &[*qubit], &[])))
        .collect()
}

/// Seeded labels of product states: first the uniform ones, then mixed ones.
pub fn input_labels(qubits: usize) -> impl Iterator<Item = Vec<u8>> {
    let mixed = (0..INPUTS - 4).map(move |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..qubits).map(|_| b"+-rl01"[random.usize(..if seed % 2 == 0 { 4 } else { 6 })]).collect()
    });
    b"0+1r".iter().map(move |letter| vec![*letter; qubits]).chain(mixed)
}

/// Decides pairs under one set of options.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub options: Options,
    pub meter: Meter<'a>,
}

impl Judge<'_> {
    /// A finding that proves a verdict.
    pub fn pair(&self, a: &Split, b: &Split) -> Attempt<Finding> {
        if (self.options.level, self.options.measurements) == (Level::Outcome, Measurements::All)
            && a.qubits != b.qubits
        {
            // The idle qubits that pad the narrower circuit are measured too.
            let wider = if a.qubits > b.qubits { a } else { b };
            let [a, b] = [a, b].map(|circuit| Split { body: circuit.body.clone(), ..wider.clone() });
            return self.as_named(&a, &b);
        }
        if self.options.level != Level::Outcome && self.options.renames_qubits() {
            return self.under_renamings(a, b);
        }
        self.as_named(a, b)
    }

    fn as_named(&self, a: &Split, b: &Split) -> Attempt<Finding> {
        let Options { level, tolerance, .. } = self.options;
        let unitary = is_unitary(a) && is_unitary(b);
        let window = (a.readout == b.readout)
            .then(|| Window::new(&a.body, &Edit::between(&a.body, &b.body)))
            .flatten();
        let by_window = || self.by_window(&a.body, window.as_ref().ok_or(Obstacle::Dynamic)?);
        let proved_equal = || by_window().and_then(|finding| finding.upper_bound().decisive(tolerance));
        let by_outcomes = || outcome::compare(a, b, tolerance, self.meter).map(|(finding, _)| finding);
        match level {
            Level::Outcome if a.qubits.max(b.qubits) <= DENSE_QUBITS => {
                by_outcomes().or_else(|obstacle| proved_equal().map_err(|_| obstacle))
            }
            Level::Outcome => proved_equal().or_else(|_| by_outcomes()),
            _ if unitary && a.readout != b.readout => Ok(Finding::at_least(f64::INFINITY, Proof::Window)),
            _ if unitary => by_window(),
            // What follows the window may hide a difference, but cannot make one.
            _ => proved_equal()
                .or_else(|_| by_outcomes()?.lower_bound().decisive(tolerance).map_err(|_| Obstacle::Dynamic)),
        }
    }

    /// The distance just after the window: on all inputs at `unitary`, and otherwise on the state that reaches it.
    fn by_window(&self, body: &[Op], window: &Window) -> Attempt<Finding> {
        let tolerance = self.options.tolerance;
        let bound = || {
            Finding::at_most(miter::bound(window, tolerance, self.meter)?, Proof::Window).decisive(tolerance)
        };
        if self.options.level == Level::Unitary {
            let exact = || {
                if window.qubits.len() <= EXACT_QUBITS {
                    self.by_spectrum(window)
                } else {
                    Err(Obstacle::Work)
                }
            };
            return exact()
                .or_else(|_| bound())
                .or_else(|_| self.by_inputs(window))
                .or_else(|_| self.by_spectrum(window));
        }
        let simulated =
            || self.on_state(&only_gates(&body[..window.at]).ok_or(Obstacle::Dynamic)?, &window.gates);
        if window.qubits.len() > DENSE_QUBITS {
            bound().or_else(|_| simulated())
        } else {
            simulated().or_else(|obstacle| bound().map_err(|_| obstacle))
        }
    }

    /// How far `gates` move the state that `prefix` makes.
    pub fn on_state(&self, prefix: &[GateOp], gates: &[GateOp]) -> Attempt<Finding> {
        let reading =
            sweep(prefix, &[Window::of(prefix.len(), gates.to_vec())], self.options.tolerance, self.meter)
                [0]?;
        Finding::computed(reading.distance, reading.error, Proof::Simulation).decisive(self.options.tolerance)
    }

    /// The `unitary` distance from the window's matrix.
    pub fn by_spectrum(&self, window: &Window) -> Attempt<Finding> {
        let (qubits, tolerance) = (window.qubits.len(), self.options.tolerance);
        let entries = (2.0 * qubits as f64).exp2();
        self.meter.afford(entries * window.gates.len() as f64)?;
        self.meter.hold(8.0 * entries)?;
        let matrix = window.matrix();
        let rounding = window.rounding() * entries.powf(0.25);
        let frobenius = distance_up_to_phase(Matrix::identity(matrix.rows()).entries(), matrix.entries());
        let exact = self.meter.afford(spectrum::cost(qubits)).and_then(|()| {
            // The operator norm is at least the root mean square of the singular values.
            let found = spectrum::distance_from_identity(&matrix)
                .filter(|(distance, error)| distance + error + rounding >= frobenius / entries.powf(0.25));
            let (distance, error) = found.ok_or(Obstacle::Borderline)?;
            Finding::computed(distance, error + rounding, Proof::Window).decisive(tolerance)
        });
        exact.or_else(|obstacle| {
            Finding::at_most(frobenius + rounding, Proof::Window).decisive(tolerance).map_err(|_| obstacle)
        })
    }

    /// No input is moved further than the operator distance.
    fn by_inputs(&self, window: &Window) -> Attempt<Finding> {
        for label in input_labels(window.qubits.len()) {
            let finding = self.on_state(&preparation(&label, &window.qubits), &window.gates);
            match finding.and_then(|finding| finding.lower_bound().decisive(self.options.tolerance)) {
                Err(Obstacle::Borderline) => {}
                settled => return settled,
            }
        }
        Err(Obstacle::Work)
    }

    /// Tries each renaming of `b` that takes its measurements to those of `a`, sharing the work among them.
    fn under_renamings(&self, a: &Split, b: &Split) -> Attempt<Finding> {
        let tolerance = self.options.tolerance;
        let as_named = self.as_named(a, b);
        let Some((mut names, free)) = forced_names(a, b) else {
            return if is_unitary(a) && is_unitary(b) {
                as_named
            } else {
                as_named.and_then(|finding| finding.upper_bound().decisive(tolerance))
            };
        };
        let count: f64 = (1..=free.len()).map(|k| k as f64).product();
        if count > 1.0 && as_named.is_ok_and(|finding| finding.verdict(tolerance) == Verdict::Equivalent) {
            return as_named.map(Finding::upper_bound);
        }
        if let Err(obstacle) = self.meter.afford(count * 1e3 * (10 + a.body.len() + b.body.len()) as f64) {
            let (finding, _) = outcome::compare(a, b, tolerance, self.meter).map_err(|_| obstacle)?;
            return finding.lower_bound().decisive(tolerance).map_err(|_| obstacle);
        }
        let judge = Self { meter: self.meter.at_most(self.meter.work / count), ..*self };
        let mut nearest =
            Ok(Finding { distance: Some(f64::INFINITY), ..Finding::at_least(f64::INFINITY, Proof::Window) });
        // Counting with digits of rising base, and swapping by each digit, reaches every permutation once.
        for mut number in 0..count as usize {
            let before = names.clone();
            for k in 1..free.len() {
                names.swap(free[k], free[number % (k + 1)]);
                number /= k + 1;
            }
            let body = b.body.iter().map(|op| op.renamed(&|qubit| names[usize::from(qubit)])).collect();
            let found = judge.as_named(a, &Split { qubits: names.len(), body, readout: a.readout.clone() });
            names = before;
            if found.is_ok_and(|finding| finding.verdict(tolerance) == Verdict::Equivalent) {
                return found.map(|finding| if count > 1.0 { finding.upper_bound() } else { finding });
            }
            nearest = nearest.and_then(|so_far| {
                let Finding { low, high, distance, proof } = found?;
                let distance = distance.zip(so_far.distance).map(|(a, b)| a.min(b));
                Ok(Finding { low: low.min(so_far.low), high: high.min(so_far.high), distance, proof })
            });
        }
        nearest
    }
}

/// Whether a body has nothing but gates.
pub fn is_unitary(circuit: &Split) -> bool {
    circuit.body.iter().all(|op| op.as_gate().is_some())
}

/// A renaming of `b`'s qubits under which it measures as `a` does, and the qubits whose names may be exchanged.
fn forced_names(a: &Split, b: &Split) -> Option<(Vec<Qubit>, Vec<usize>)> {
    let qubits = a.qubits.max(b.qubits);
    let (mut names, mut taken) = (vec![None; qubits], vec![false; qubits]);
    for ((bit_a, name), (bit_b, qubit)) in a.readout.iter().zip(&b.readout) {
        let was_taken = std::mem::replace(&mut taken[usize::from(*name)], true);
        if bit_a != bit_b || names[usize::from(*qubit)].replace(*name) != was_taken.then_some(*name) {
            return None;
        }
    }
    let free = (0..qubits).filter(|qubit| names[*qubit].is_none()).collect();
    let mut spare = (0..qubits).filter(|name| !taken[*name]).map(|name| name as Qubit);
    let names = names.into_iter().map(|name| name.or_else(|| spare.next())).collect::<Option<_>>()?;
    (a.readout.len() == b.readout.len()).then_some((names, free))
}
