//! Drops the wires on which no circuit acts, so that cost follows the wires in use. No distance changes.
//!
//! An idle wire holds the same state in every circuit, whatever the input. A final measurement of it goes too, if all
//! the circuits make it and nothing else uses its bit. Where only the measurements tell wires apart, those that only a mutant uses
//! move onto those that it leaves idle, so two placements of one circuit take no more room than either.

use super::Reduction;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::{Op, Qubit, Readout, Split, wires_of};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Done, Pair};
use crate::mutants::SplitMutant;
use crate::question::InputSet;
use crate::sim::position;

/// The wires that some operations act on, and those whose final measurement overwrites a bit of theirs.
fn needed_by<'a>(ops: impl Iterator<Item = &'a Op> + Clone, readout: &Readout) -> Vec<Qubit> {
    let read_into = |bit| Some(readout[readout.binary_search_by_key(&bit, |(bit, _)| *bit).ok()?].1);
    wires_of(ops.clone().map(Op::qubits), ops.flat_map(Op::bits).filter_map(read_into))
}

/// The wires that are needed whatever the mutants do, unless that is all of them.
pub fn of_original(pair: &Pair) -> Option<Vec<Qubit>> {
    if pair.done.dropped_idle_wires {
        return None;
    }
    // A witness must be one of the listed inputs, so their letters stay.
    let labels = if let InputSet::Listed(labels) = &pair.question.inputs { &labels[..] } else { &[] };
    let lettered = labels.iter().flat_map(|label| (0..).zip(label).filter(|(_, letter)| **letter != b'0'));
    let own = needed_by(pair.original.body.iter(), &pair.original.readout);
    Some(wires_of([&own[..]], lettered.map(|(wire, _)| wire))).filter(|own| own.len() < pair.qubits())
}

/// The wires that a mutant needs beyond the original's `own`.
pub fn of_mutant(original: &Split, own: &[Qubit], mutant: &SplitMutant) -> Vec<Qubit> {
    let (ours, theirs) = (&original.readout, mutant.of(original).readout);
    let mut wires = needed_by(mutant.edits.list().iter().flat_map(|edit| &edit.added), ours);
    for (one, other) in [(ours, theirs), (theirs, ours)].into_iter().filter(|_| mutant.readout.is_some()) {
        wires.extend(one.iter().filter(|entry| other.binary_search(entry).is_err()).map(|(_, wire)| *wire));
    }
    wires_of([], wires.into_iter().filter(|wire| own.binary_search(wire).is_err()))
}

/// The wires that are left of an original and some of its mutants.
pub struct Wires {
    /// Those that keep their order, and are named by their positions.
    kept: Vec<Qubit>,
    /// Those that may take any name.
    movable: Vec<Qubit>,
}

impl Wires {
    /// For mutants that between them need `others` beyond the original's `own`.
    pub fn new(pair: &Pair, own: &[Qubit], others: Vec<Qubit>) -> Self {
        let read = wires_of([], pair.original.readout.iter().map(|(_, wire)| *wire));
        // Moving rules out the renamings under which two circuits overlap less, so it must be that none of them is closer.
        let question = &pair.question;
        let is_forced = own.iter().all(|wire| read.binary_search(wire).is_ok());
        let may_move = question.ignores_names()
            && (is_forced || (question.sees_outcomes() && question.starts_from_zeros()));
        let (movable, fixed): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|wire| may_move && read.binary_search(wire).is_err());
        Self { kept: wires_of([own], fixed), movable }
    }

    pub fn kept(&self) -> usize {
        self.kept.len()
    }

    fn is_needed(&self, wire: Qubit) -> bool {
        self.kept.binary_search(&wire).or(self.movable.binary_search(&wire)).is_ok()
    }

    /// The wires that a mutant needs: those that are kept, and those that have to move.
    fn used_by(&self, original: &Split, mutant: &SplitMutant) -> (Vec<Qubit>, Vec<Qubit>) {
        if self.movable.is_empty() {
            return Default::default();
        }
        let circuit = mutant.of(original);
        let read = circuit.readout.iter().map(|(_, wire)| *wire).filter(|wire| self.is_needed(*wire));
        let used = wires_of(circuit.body().into_iter().map(Op::qubits), read);
        used.into_iter().partition(|wire| self.kept.binary_search(wire).is_ok())
    }

    /// The width that it takes to hold a mutant.
    pub fn width_for(&self, original: &Split, mutant: &SplitMutant) -> usize {
        let (staying, moving) = self.used_by(original, mutant);
        self.kept.len().max(staying.len() + moving.len()).max(1)
    }

    fn readout(&self, readout: &Readout, name: impl Fn(Qubit) -> Qubit) -> Readout {
        readout
            .iter()
            .filter(|(_, wire)| self.is_needed(*wire))
            .map(|(bit, wire)| (*bit, name(*wire)))
            .collect()
    }

    /// The reduction to this many wires.
    pub fn reduction<'a>(&'a self, pair: &'a Pair, qubits: usize) -> Reduction<'a> {
        let (before, place) = (&pair.original, |wire: Qubit| position(&self.kept, wire));
        let body = before.body.iter().map(|op| op.renamed(&place)).collect();
        let original = Split::of(qubits, body, self.readout(&before.readout, place));
        let mutant = move |original: &Split, mutant: &SplitMutant, _: &Meter| {
            let (staying, moving) = self.used_by(before, mutant);
            let is_vacant = |place: &Qubit| {
                self.kept.get(usize::from(*place)).is_none_or(|wire| staying.binary_search(wire).is_err())
            };
            let vacant: Vec<_> = (0..).filter(is_vacant).take(moving.len()).collect();
            let name = |wire: Qubit| moving.binary_search(&wire).map_or_else(|_| place(wire), |k| vacant[k]);
            let readout = mutant
                .readout
                .as_ref()
                .map(|own| self.readout(own, name))
                .filter(|own| *own != original.readout);
            Ok((SplitMutant { qubits, edits: mutant.edits.renamed(&name), readout }, 0.0))
        };
        let restate = move |found: &mut Finding| {
            let letter = |label: &[u8], wire| self.kept.binary_search(&wire).map_or(b'0', |at| label[at]);
            found.input = found
                .input
                .take()
                .map(|label| (0..pair.qubits() as Qubit).map(|wire| letter(&label, wire)).collect());
        };
        let mut question = pair.question.on(&self.kept);
        if pair.question.is_of_operators(pair.qubits()) {
            question.inputs = question.of_operators(qubits).inputs;
        }
        let done = Done { dropped_idle_wires: true, ..pair.done };
        Reduction { restate: Box::new(restate), done, ..Reduction::new(question, original, Box::new(mutant)) }
    }
}

/// What is left of a pair, and its width, if that is less than it was.
fn of_pair(pair: &Pair) -> Option<(Wires, usize)> {
    let own = of_original(pair)?;
    let wires = Wires::new(pair, &own, of_mutant(&pair.original, &own, &pair.mutant));
    let qubits = wires.width_for(&pair.original, &pair.mutant);
    (qubits < pair.qubits()).then_some((wires, qubits))
}

pub fn cost(pair: &Pair) -> Option<f64> {
    of_pair(pair).map(|_| 0.0)
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (wires, qubits) = of_pair(pair).ok_or(Obstacle::NotTried)?;
    wires.reduction(pair, qubits).decide(pair, context)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::Circuit;
    use crate::decide::testing::*;
    use crate::{Level, Options, Scope};

    fn moved(circuit: &Circuit, wires: [Qubit; 3]) -> Circuit {
        let ops = circuit.ops.iter().map(|op| op.renamed(&|qubit| wires[usize::from(qubit)])).collect();
        Circuit { qubits: 90, ops, ..*circuit }
    }

    #[test]
    fn circuits_on_a_device_are_as_far_apart_as_on_their_own_wires() {
        let method = |circuits: [&Circuit; 2], options: Options| {
            let spread = |text: &str| text.replace('2', "70").replace('1', "40");
            let text = options.scope.to_string();
            let (inputs, observe) = text.split_once(';').unwrap();
            let (inputs, observe) = (spread(inputs.trim_end_matches(':')), spread(observe));
            let given = |text| Some(text).filter(|text: &&String| !text.is_empty()).map(String::as_str);
            let scope = &Scope::new(options.level, given(&inputs), given(&observe)).unwrap();
            let [a, b] = circuits.map(|circuit| moved(circuit, [0, 40, 70]));
            on_pair(run, [&a, &b], Options { scope, ..options })
        };
        for kind in [Kind::Static, Kind::Dynamic] {
            assert!(holds(method, kind, &questions(&["zero", "basis", "any:0,2"]), BOTH) >= 0.9);
        }
    }

    #[test]
    fn two_placements_take_no_more_wires_than_one_where_names_do_not_matter() {
        let (own, other) = (
            program("h q[0]; cx q[0],q[1]; t q[2]; c = measure q;"),
            program("ry(1) q[0]; cx q[0],q[1]; t q[2]; c = measure q;"),
        );
        let [a, b] = [moved(&own, [3, 4, 5]), moved(&other, [80, 3, 7])];
        let width_is = |qubits| {
            move |pair: &Pair, context: &Context| {
                assert_eq!(of_pair(pair).unwrap().1, qubits);
                run(pair, context)
            }
        };
        on_pair(width_is(5), [&a, &b], at(Level::State));
        for options in [at(Level::Outcome), Options { relabel: true, ..at(Level::State) }] {
            let distance = on_pair(width_is(3), [&a, &b], options).unwrap().distance.unwrap();
            assert!((distance - true_distance(&own, &other, options.level)).abs() < 1e-12);
        }
    }

    #[test]
    fn a_measurement_of_an_idle_wire_stays_where_it_overwrites_a_bit() {
        let [a, b] = ["", "x q[0];"]
            .map(|flip| circuit(9, &format!("{flip} measure q[0]->c[1]; reset q[0]; measure q[5]->c[1];")));
        assert_eq!(on_pair(run, [&a, &b], at(Level::Outcome)).unwrap().distance, Some(0.0));
    }
}
