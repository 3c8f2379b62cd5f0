//! Two circuits, with reasons that a user can check.

use super::budget::{Attempt, Budget, Meter, Obstacle};
use super::finding::Finding;
use super::outcome::{self, Event};
use super::pair::{Judge, input_labels, is_unitary, preparation};
use super::window::{Edit, Window, only_gates};
use crate::Monitor;
use crate::canon::{self, Hash};
use crate::circuit::{Bit, Circuit, Qubit, Split};
use crate::error::{Code, Error, Result};
use crate::options::{Level, Options};
use crate::verdict::{Method, Proof, Verdict};

/// Something on which two circuits differ.
#[derive(Clone, Debug, PartialEq)]
pub enum Witness {
    /// An input state.
    Input {
        /// A product state in Qiskit's letters, highest qubit first.
        label: String,
        /// How many of the first circuit's leading gates to undo on that state, to get the input.
        undo: usize,
        /// The distance between the two outputs.
        distance: f64,
    },
    /// An outcome, and the number of bits that it has.
    Outcome(Event, usize),
    /// A bit that is not measured from the same qubit.
    Measurements(Bit, [Option<Qubit>; 2]),
}

/// All that was found for a pair.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The verdict at the level asked for.
    pub verdict: Verdict,
    /// What proves it, or what stood in the way.
    pub finding: std::result::Result<Finding, Obstacle>,
    /// The two canonical hashes.
    pub hashes: [Hash; 2],
    /// The strongest level at which the two were proved equivalent.
    pub agree_at: Option<Level>,
    /// How the second circuit's operations come from the first's, if they differ.
    pub edit: Option<Edit>,
    /// For a distinct pair, something that shows it.
    pub witness: Option<Witness>,
}

/// Refuses an original that has no outcomes to compare.
pub fn check_original(original: &Split, options: &Options) -> Result<()> {
    if options.level != Level::Outcome || original.measures_something() {
        return Ok(());
    }
    Err(Error::new(
        Code::Option,
        "the original measures nothing, so it has no outcomes; pass --measurements all",
    ))
}

/// Compares `b` with the original `a`. Fails only if `a` has no outcomes and those were asked about.
pub fn compare(
    a: &Circuit,
    b: &Circuit,
    options: Options,
    method: Method,
    budget: Budget,
    monitor: &Monitor,
) -> Result<Comparison> {
    check_original(&a.split(&options), &options)?;
    let meter = Meter::new(budget, monitor);
    let decide = |level: Level, meter: Meter| -> Attempt<Finding> {
        let options = Options { level, ..options };
        let (a, b) = (a.split(&options), b.split(&options));
        check_original(&a, &options).map_err(|_| Obstacle::NotTried)?;
        match method {
            _ if canon::hash_split(&a, &options) == canon::hash_split(&b, &options) => {
                Ok(Finding::at_most(options.hash_radius(), Proof::Hash))
            }
            Method::Hash => Err(Obstacle::NotTried),
            Method::Full => Judge { options, meter }.pair(&a, &b),
        }
    };
    let verdict_of = |finding: Attempt<Finding>| {
        finding.map_or(Verdict::Unknown, |finding| finding.verdict(options.tolerance))
    };
    let finding = decide(options.level, meter);
    let verdict = verdict_of(finding);
    // The other levels are asked about only as an aside, and so with less patience.
    let aside = meter.at_most(meter.work / 8.0);
    let agree_at = [Level::Unitary, Level::State, Level::Outcome].into_iter().find(|level| {
        match (level.cmp(&options.level), verdict) {
            (std::cmp::Ordering::Equal, _) => verdict == Verdict::Equivalent,
            (std::cmp::Ordering::Less, Verdict::Distinct) => false,
            _ => verdict_of(decide(*level, aside)) == Verdict::Equivalent,
        }
    });
    let witness = (verdict == Verdict::Distinct).then(|| witness(a, b, Judge { options, meter })).flatten();
    let (hashes, edit) = (
        [a, b].map(|circuit| canon::hash(circuit, &options)),
        (a.ops != b.ops).then(|| Edit::between(&a.ops, &b.ops)),
    );
    Ok(Comparison { verdict, finding, hashes, agree_at, edit, witness })
}

/// An outcome where there is one, since a test can see it, and otherwise a measurement or an input.
fn witness(a: &Circuit, b: &Circuit, judge: Judge) -> Option<Witness> {
    let Judge { options, meter } = judge;
    let measured = Options { level: Level::Outcome, ..options };
    if let Ok((finding, event)) =
        outcome::compare(&a.split(&measured), &b.split(&measured), options.tolerance, meter)
        && finding.verdict(options.tolerance) == Verdict::Distinct
    {
        let written =
            if options.measurements == crate::Measurements::All { a.qubits.max(b.qubits) } else { 0 };
        return Some(Witness::Outcome(event, a.bits.max(b.bits).max(written)));
    }
    let (a, b) = (a.split(&options), b.split(&options));
    // One input cannot show that every renaming fails.
    if options.renames_qubits() || !is_unitary(&a) || !is_unitary(&b) {
        return None;
    }
    let qubits_of = |bit: Bit| {
        [&a, &b].map(|circuit| {
            circuit.readout.binary_search_by_key(&bit, |entry| entry.0).ok().map(|at| circuit.readout[at].1)
        })
    };
    let mut bits = a.readout.iter().chain(&b.readout).map(|(bit, _)| (*bit, qubits_of(*bit)));
    match bits.find(|(_, [a, b])| a != b) {
        Some((bit, qubits)) => Some(Witness::Measurements(bit, qubits)),
        None => telling_input(&a, &b, judge),
    }
}

/// Tries product states at the start of the circuit and, at `unitary`, just before the window.
fn telling_input(a: &Split, b: &Split, judge: Judge) -> Option<Witness> {
    let window = Window::new(&a.body, &Edit::between(&a.body, &b.body))?;
    let (prefix, tolerance) = (only_gates(&a.body[..window.at])?, judge.options.tolerance);
    let qubits: Vec<_> = (0..a.qubits.max(b.qubits)).map(|qubit| qubit as Qubit).collect();
    let tries = if judge.options.level == Level::Unitary { usize::MAX } else { 1 };
    for undo in [0, window.at].into_iter().take(tries) {
        for label in input_labels(qubits.len()).take(tries) {
            let gates = [&preparation(&label, &qubits), &prefix[undo..]].concat();
            match judge.on_state(&gates, &window.gates) {
                Ok(Finding { low, distance: Some(distance), .. }) if low > tolerance => {
                    return Some(Witness::Input {
                        label: label.iter().rev().map(|letter| char::from(*letter)).collect(),
                        undo,
                        distance,
                    });
                }
                Ok(_) | Err(Obstacle::Borderline) => {}
                Err(_) => break,
            }
        }
    }
    None
}
