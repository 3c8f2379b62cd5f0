//! An original and its mutants, made ready to be run on many inputs.
//!
//! Only wires in use are simulated. All circuits are run on the *shared* wires, which are those of the original. A
//! mutant that acts on others has them as *spare* wires of its own, so the cost of a run does not grow with the
//! device. Settings and views have the user's numbers. A run numbers the shared wires from 0, and then the spare ones.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::asked::{Asked, Binding, Finals, bindings, bound, split};
use super::noise::{Cones, Noise};
use super::view::View;
use crate::budget::{Attempt, Obstacle};
use crate::circuit::{Bit, Circuit, FIRST_HIDDEN, Op, Qubit, Readout, only_gates};
use crate::mutants::{Edit, Edits, Mutant};
use crate::question::InputSet;
use crate::sim::{PreparedGate, Vector};

/// If all the circuits together use no more wires than this, they share them all.
const FEW_WIRES: usize = 8;

/// How one circuit ends and is looked at, whatever the values of its parameters.
pub struct Subject {
    pub spare: Vec<Qubit>,
    pub readout: Readout,
    /// For each wire of its runs, the digits that show it, as a mask.
    pub digits: Vec<u128>,
    /// Which of its errors reach which digits, if there is noise.
    pub cones: Option<Cones>,
}

/// What makes a circuit's body, which is all but its final measurements, from the original's.
pub struct Change {
    pub edit: Edit,
    /// The operations that the edit puts in, if they are all gates.
    pub gates: Option<Vec<PreparedGate>>,
}

/// All the circuits under one set of values, on the wires of their runs.
pub struct Circuits {
    pub body: Vec<Op>,
    /// The same, if it is all gates.
    pub gates: Option<Vec<PreparedGate>>,
    /// In the order of the subjects.
    pub changes: Vec<Change>,
}

pub struct Testbed<'a> {
    pub original: &'a Circuit,
    pub mutants: &'a [Mutant],
    pub asked: Asked<'a>,
    pub view: View,
    /// How many letters an input has.
    pub width: usize,
    pub shared: Vec<Qubit>,
    /// The spare wires of all the mutants.
    pub spare: Vec<Qubit>,
    /// The qubits whose basis a test chooses.
    pub turnable: Vec<Qubit>,
    /// The mutants, and last the original.
    pub subjects: Vec<Subject>,
    /// One that is empty, if there are no parameters.
    pub bindings: Vec<Binding>,
    /// The circuits under each binding.
    pub circuits: Vec<Circuits>,
}

/// A circuit as an edit of the original's body, and its final measurements.
type Parts = (Edit, Readout);

fn prepared(ops: &[Op], qubits: usize) -> Option<Vec<PreparedGate>> {
    Some(only_gates(ops).filter(|_| qubits <= Vector::MOST_QUBITS)?.iter().map(PreparedGate::new).collect())
}

/// A body with an edit made to it.
pub fn edited<'a>(body: &'a [Op], edit: &'a Edit) -> impl DoubleEndedIterator<Item = &'a Op> {
    body[..edit.at].iter().chain(&edit.added).chain(&body[edit.range().end..])
}

/// The wires that some operations act on, and those that final measurements do if they are carried out.
fn wires_of(asked: &Asked, ops: &[Op], readout: &Readout) -> BTreeSet<Qubit> {
    let measured = readout.iter().filter(|_| asked.finals() == Finals::Performed).map(|(_, qubit)| qubit);
    ops.iter().flat_map(Op::qubits).chain(measured).copied().collect()
}

/// The view of circuits that share some wires, and may have spare ones among the first `width`.
fn view(
    asked: &Asked,
    body: &[Op],
    parts: &[Parts],
    shared: &[Qubit],
    spare: &[Qubit],
    width: usize,
) -> View {
    let keeps_measurements = asked.finals() == Finals::Performed;
    let ops = body.iter().chain(parts.iter().flat_map(|(edit, _)| &edit.added));
    let finals = parts.iter().filter(|_| keeps_measurements).flat_map(|(_, readout)| readout);
    let bits: BTreeSet<Bit> = ops.flat_map(Op::bits).chain(finals.map(|(bit, _)| *bit)).collect();
    let is_shown = |qubit: &Qubit| asked.shows_qubit(*qubit);
    let idle = (0..width).map(|qubit| qubit as Qubit).filter(|qubit| shared.binary_search(qubit).is_err());
    View {
        qubits: shared.iter().copied().filter(is_shown).collect(),
        bits: bits
            .into_iter()
            .filter(|bit| *bit < FIRST_HIDDEN && asked.shows_bit(*bit as usize, width))
            .collect(),
        idle: if spare.iter().any(is_shown) { idle.filter(is_shown).collect() } else { Vec::new() },
        keeps_measurements,
    }
}

impl<'a> Testbed<'a> {
    pub fn new(
        original: &'a Circuit,
        mutants: &'a [Mutant],
        asked: Asked<'a>,
        noise: Option<&Noise>,
    ) -> Attempt<Self> {
        // A qubit whose measurement is carried out and read holds its bit, and no basis shows more of it than Z.
        let (mut pinned, performs) = (split(original).1, asked.finals() == Finals::Performed);
        pinned.retain(|_| performs && asked.reads_bits());
        let is_turnable = |qubit: Qubit| {
            asked.has_bases() && asked.shows_qubit(qubit) && pinned.iter().all(|(_, own)| *own != qubit)
        };
        // A measurement that is carried out before its qubit is turned is no longer final.
        let split = |circuit: &Circuit| {
            let (mut body, mut readout) = split(circuit);
            let early = readout.extract_if(.., |(_, qubit)| performs && is_turnable(*qubit));
            body.extend(early.map(|(bit, qubit)| Op::Measure(qubit, bit)));
            (body, readout)
        };
        let (body, readout) = split(original);
        let parts_of = |mutant: &Mutant| {
            let (own, readout) = split(&mutant.circuit(original));
            (Edits::between(&body, &own).joined(&body), readout)
        };
        let mut parts: Vec<Parts> = mutants.par_iter().map(parts_of).collect();

        let mut shared = wires_of(&asked, &body, &readout);
        let mut spare: BTreeSet<_> = parts
            .iter()
            .flat_map(|(edit, readout)| &wires_of(&asked, &edit.added, readout) - &shared)
            .collect();
        // Whether a wire has changed is seen in the basis of its input, which a test must be free to choose.
        let has_z_inputs = matches!(asked.inputs(original.qubits), InputSet::Basis(_));
        let can_watch =
            asked.has_bases() || has_z_inputs || !spare.iter().any(|qubit| asked.shows_qubit(*qubit));
        if shared.len() + spare.len() <= FEW_WIRES || !can_watch {
            shared.append(&mut spare);
        }
        let width = shared.union(&spare).last().map_or(0, |last| usize::from(*last) + 1).max(original.qubits);
        let (shared, spare) = (Vec::from_iter(shared), Vec::from_iter(spare));
        parts.push((Edits::default().joined(&body), readout));
        let view = view(&asked, &body, &parts, &shared, &spare, width);
        if shared.len().max(view.digits()) > Vector::MOST_QUBITS {
            return Err(Obstacle::Width);
        }

        let subject = |(edit, readout): &Parts| {
            let mut spare = Vec::from_iter(wires_of(&asked, &edit.added, readout));
            spare.retain(|qubit| shared.binary_search(qubit).is_err());
            let wires = || shared.iter().chain(&spare).copied();
            Subject {
                digits: wires().map(|qubit| view.digits_of_qubit(qubit, readout)).collect(),
                cones: noise.map(|noise| Cones::new(edited(&body, edit), readout, wires(), &view, noise)),
                readout: readout.clone(),
                spare,
            }
        };
        let subjects: Vec<_> = parts.par_iter().map(subject).collect();
        let added = parts.iter().flat_map(|(edit, _)| &edit.added);
        let bindings = bindings(&body.iter().chain(added).collect::<Vec<_>>());
        if bindings.is_empty() {
            return Err(Obstacle::Undefined);
        }
        let circuits = bindings.iter().map(|values| Circuits::new(&body, &parts, &subjects, &shared, values));
        Ok(Self {
            circuits: circuits.collect(),
            turnable: view.qubits.iter().copied().filter(|qubit| is_turnable(*qubit)).collect(),
            original,
            mutants,
            asked,
            view,
            width,
            shared,
            spare,
            subjects,
            bindings,
        })
    }

    /// The original's place among the subjects.
    pub fn unmutated(&self) -> usize {
        self.mutants.len()
    }

    /// Whether a mutant differs in final measurements that count at this level, although a test takes them off.
    pub fn has_other_readout(&self, mutant: usize) -> bool {
        self.asked.finals() == Finals::Asserted
            && self.subjects[mutant].readout != self.subjects[self.unmutated()].readout
    }

    /// The original's final measurements, if a test has to assert them.
    pub fn asserted_readout(&self) -> Option<Readout> {
        let is_needed = (0..self.mutants.len()).any(|mutant| self.has_other_readout(mutant));
        is_needed.then(|| self.subjects[self.unmutated()].readout.clone())
    }

    pub fn is_dynamic(&self) -> bool {
        let Circuits { gates, changes, .. } = &self.circuits[0];
        gates.is_none() || changes.iter().any(|change| change.gates.is_none())
    }
}

impl Circuits {
    fn new(body: &[Op], parts: &[Parts], subjects: &[Subject], shared: &[Qubit], values: &Binding) -> Self {
        let for_a_run = |ops: &[Op], spare: &[Qubit]| {
            let among_spare =
                |qubit| shared.len() + spare.binary_search(&qubit).expect("it is shared or spare");
            let wire = |qubit| shared.binary_search(&qubit).unwrap_or_else(|_| among_spare(qubit)) as Qubit;
            let ops = ops.iter().map(|op| op.renamed(&wire)).collect();
            bound(&Circuit { ops, ..Circuit::default() }, values).ops
        };
        let change = |((edit, _), subject): (&Parts, &Subject)| {
            let added = for_a_run(&edit.added, &subject.spare);
            Change { gates: prepared(&added, subject.digits.len()), edit: Edit { added, ..*edit } }
        };
        let body = for_a_run(body, &[]);
        let changes = parts.par_iter().zip(subjects).map(change).collect();
        Self { gates: prepared(&body, shared.len()), body, changes }
    }
}
