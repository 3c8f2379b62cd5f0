//! Runs an original and its mutants on one input, sharing what the runs have in common.
//!
//! While the original's state stays sparse, one walk goes forward and each mutant leaves it at its edit. Otherwise one
//! walk goes backward, and the mutants go through the fused [`Tail`] of the original side by side. A mutant that is
//! dynamic, or has spare wires, is run alone.

use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::asked::{preparation, work_meter};
use super::testbed::{Change, Circuits, Subject, Testbed, edited};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::{Complex, ZERO};
use crate::circuit::{GateOp, Op, Qubit, only_gates};
use crate::sim::{Amplitude, Branches, Lanes, PreparedGate, Tail, Vector};

/// The share of the memory that the tail's tables may take.
const TAIL_SHARE: f64 = 1.0 / 8.0;

/// The state of the shared wires before the final measurements, as a mixture of vectors whose weights are their probabilities. Each has
/// the digits of the outcome that its branch has already settled.
pub type Ending = SmallVec<[(u128, Vector); 1]>;

/// The circuits of one binding, on one input.
pub struct Run<'a> {
    testbed: &'a Testbed<'a>,
    circuits: &'a Circuits,
    input: &'a [u8],
    /// How the original ends.
    pub ending: Ending,
}

/// A vector as one for each value of the wires from `shared` on, with that value.
fn parted(vector: Vector, shared: usize) -> Vec<(u128, Vector)> {
    match vector {
        Vector::Dense(amplitudes) => {
            let blocks = (0..).zip(amplitudes.chunks(1 << shared));
            let possible = blocks.filter(|(_, block)| block.iter().any(|amplitude| *amplitude != ZERO));
            possible.map(|(value, block)| (value, Vector::Dense(block.to_vec()))).collect()
        }
        Vector::Sparse(mut terms, _) => {
            terms.sort_by_key(|(index, _)| *index);
            let part = |terms: &[(u128, Complex)]| {
                let low = terms.iter().map(|(index, amplitude)| (index % (1 << shared), *amplitude));
                (terms[0].0 >> shared, Vector::Sparse(low.collect(), shared))
            };
            terms.chunk_by(|a, b| a.0 >> shared == b.0 >> shared).map(part).collect()
        }
    }
}

impl<'a> Run<'a> {
    /// Runs the original.
    pub fn new(testbed: &'a Testbed, binding: usize, input: &'a [u8]) -> Attempt<Self> {
        let mut run = Self { testbed, circuits: &testbed.circuits[binding], input, ending: Ending::new() };
        run.ending = run.alone(testbed.unmutated())?;
        Ok(run)
    }

    /// The gates that put the input on some wires, the first of which is wire `first` of a run.
    fn preparation(&self, wires: &[Qubit], first: usize) -> Vec<GateOp> {
        let letters: Vec<_> = wires.iter().map(|qubit| self.input[usize::from(*qubit)]).collect();
        preparation(&letters, &(first as Qubit..).take(wires.len()).collect::<Vec<_>>())
    }

    fn start(&self, spare: &[Qubit], meter: &Meter) -> Attempt<Vector> {
        let wires = [&self.testbed.shared, spare].concat();
        let mut vector = Vector::new(wires.len());
        self.preparation(&wires, 0)
            .iter()
            .try_for_each(|gate| vector.apply(&PreparedGate::new(gate), meter))?;
        Ok(vector)
    }

    /// Runs one circuit from its start.
    pub fn alone(&self, subject: usize) -> Attempt<Ending> {
        let (Change { edit, gates: own }, meter) =
            (&self.circuits.changes[subject], self.testbed.asked.meter());
        let (subject, view) = (&self.testbed.subjects[subject], &self.testbed.view);
        if subject.digits.len() > Vector::MOST_QUBITS {
            return Err(Obstacle::Width);
        }
        let (mut vector, mut ending) = (self.start(&subject.spare, &meter)?, Ending::new());
        if let (Some(gates), Some(own)) = (&self.circuits.gates, own) {
            let parts = [&gates[..edit.at], own, &gates[edit.range().end..]];
            parts.into_iter().try_for_each(|part| vector.apply_all(part, &meter))?;
            ending.push((0, vector));
        } else {
            let branches = Branches::new(edited(&self.circuits.body, edit).cloned(), !view.bits.is_empty());
            branches.follow(vector.into_dense(&meter)?, &meter, &mut |bits, vector, meter| {
                meter.hold(((ending.len() + 1) * vector.len()) as f64)?;
                ending.push((view.digits_of_bits(bits, &subject.readout), Vector::Dense(vector)));
                Ok(())
            })?;
        }
        if subject.spare.is_empty() { Ok(ending) } else { self.with_spare_measured(ending, subject, &meter) }
    }

    /// Measures a mutant's spare wires, which leaves a state of the shared ones.
    fn with_spare_measured(&self, ending: Ending, subject: &Subject, meter: &Meter) -> Attempt<Ending> {
        let (shared, view) = (self.testbed.shared.len(), &self.testbed.view);
        // With its preparation undone, a wire that has not changed is 0.
        let watched = (shared..).zip(&subject.spare).filter(|(_, qubit)| view.watches_idle(**qubit));
        let undoing = watched.flat_map(|(wire, qubit)| self.preparation(&[*qubit], wire).into_iter().rev());
        let undoing: Vec<_> = undoing.map(|gate| PreparedGate::new(&gate.inverse())).collect();
        let mut measured = Ending::new();
        for (settled, mut vector) in ending {
            vector.apply_all(&undoing, meter)?;
            for (value, part) in parted(vector, shared) {
                let ones =
                    subject.digits[shared..].iter().enumerate().filter(|(wire, _)| value >> wire & 1 == 1);
                measured.push((ones.fold(settled, |settled, (_, digits)| settled | digits), part));
            }
        }
        Ok(measured)
    }

    /// What `look` makes of the ending of each of `mutants`, in their order.
    pub fn each<T: Send>(
        &self,
        mutants: &[usize],
        look: impl Fn(usize, Ending) -> Attempt<T> + Sync,
    ) -> Vec<Attempt<T>> {
        let change = |place: usize| (place, &self.circuits.changes[mutants[place]]);
        let shares_the_walk = |place: &usize| {
            let has_no_spare = self.testbed.subjects[mutants[*place]].spare.is_empty();
            self.circuits.gates.is_some() && change(*place).1.gates.is_some() && has_no_spare
        };
        let (sharing, lone): (Vec<_>, Vec<_>) = (0..mutants.len()).partition(shares_the_walk);
        let sharing: Vec<_> = sharing.into_iter().map(change).collect();
        let look = |place: usize, ending: Attempt<Ending>| {
            (place, ending.and_then(|ending| look(mutants[place], ending)))
        };
        let mut found = match (&self.ending[..], &self.circuits.gates) {
            ([(_, Vector::Dense(last))], Some(gates)) => self.walk_backward(last, gates, sharing, &look),
            (_, Some(gates)) => self.walk_forward(gates, sharing, &look),
            (_, None) => Vec::new(),
        };
        found.par_extend(lone.into_par_iter().map(|place| look(place, self.alone(mutants[place]))));
        found.sort_by_key(|(place, _)| *place);
        found.into_iter().map(|(_, value)| value).collect()
    }

    fn walk_forward<T>(
        &self,
        gates: &[PreparedGate],
        mut changes: Vec<(usize, &Change)>,
        look: &impl Fn(usize, Attempt<Ending>) -> T,
    ) -> Vec<T> {
        changes.sort_by_key(|(_, change)| change.edit.at);
        let walk = self.testbed.asked.meter();
        let mut state = self.start(&[], &walk).expect("the original has been run");
        let mut position = 0;
        let mut finish = |Change { edit, gates: own, .. }: &Change| {
            state.apply_all(&gates[std::mem::replace(&mut position, edit.at)..edit.at], &walk)?;
            let (mut vector, meter) = (state.clone(), self.testbed.asked.meter());
            vector.apply_all(own.as_ref().expect("it is all gates"), &meter)?;
            vector.apply_all(&gates[edit.range().end..], &meter)?;
            Ok(smallvec![(0, vector)])
        };
        changes.into_iter().map(|(place, change)| look(place, finish(change))).collect()
    }

    fn walk_backward<T: Send>(
        &self,
        last: &[Complex],
        gates: &[PreparedGate],
        mut changes: Vec<(usize, &Change)>,
        look: &(impl Fn(usize, Attempt<Ending>) -> T + Sync),
    ) -> Vec<T> {
        let end_of = |(_, change): &(usize, &Change)| change.edit.range().end;
        changes.sort_by_key(|one| std::cmp::Reverse(end_of(one)));
        let (asked, body, qubits) = (self.testbed.asked, &self.circuits.body, self.testbed.shared.len());
        let (mut state, mut tail) =
            (Vector::Dense(last.to_vec()), Tail::new(qubits, asked.bytes() * TAIL_SHARE));
        let together =
            if asked.meter().hold((4 * Lanes::LANES * last.len()) as f64).is_ok() { Lanes::LANES } else { 1 };
        let (mut position, mut found) = (gates.len(), Vec::new());
        for here in changes.chunk_by(|a, b| end_of(a) == end_of(b)) {
            let passed = &body[end_of(&here[0])..position];
            undo(&mut state, passed);
            passed.iter().rev().filter_map(Op::as_gate).for_each(|gate| tail.put_first(gate));
            position -= passed.len();
            let with_edit = |Change { edit, gates: own, .. }: &Change| {
                let mut vector = state.clone();
                undo(&mut vector, &body[edit.range()]);
                vector.apply_all(own.as_ref().expect("it is all gates"), &asked.meter())?;
                vector.into_dense(&asked.meter())
            };
            let batches = here.par_chunks(together).with_min_len((1 << 10) >> qubits.min(10));
            found.par_extend(batches.flat_map_iter(|batch| {
                let mut vectors: Vec<_> = batch.iter().map(|(_, change)| with_edit(change)).collect();
                tail.apply_side_by_side(&mut vectors.iter_mut().flatten().collect::<Vec<_>>());
                let endings = vectors.into_iter().map(|vector| Ok(smallvec![(0, Vector::Dense(vector?))]));
                batch.iter().zip(endings).map(|((place, _), ending)| look(*place, ending))
            }));
        }
        found
    }
}

/// Takes a dense vector back through gates that the original has been through.
fn undo(vector: &mut Vector, ops: &[Op]) {
    let unlimited = work_meter(f64::INFINITY);
    for gate in only_gates(ops).expect("they are all gates").iter().rev() {
        vector.apply(&PreparedGate::new(&gate.inverse()), &unlimited).expect("it takes no more room");
    }
}
