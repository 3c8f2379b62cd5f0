//! Runs an original and its mutants on one input, sharing what the runs have in common.
//!
//! While the original's state stays sparse, one walk goes forward and each mutant leaves it at its edit. Otherwise one
//! walk goes backward, and the mutants go through the fused [`Tail`] of the original side by side. A mutant that is
//! dynamic, or wider than the original, is run alone.

use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::family::{Circuits, Family, Subject};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::Complex;
use crate::circuit::{GateOp, Op, Qubit, only_gates};
use crate::decide::preparation;
use crate::sim::{Amplitude, Branches, Lanes, PreparedGate, Tail, Vector};

/// The share of the memory that the tail's tables may take.
const TAIL_SHARE: f64 = 1.0 / 8.0;

/// The state before the final measurements, as a mixture of vectors whose weights are their probabilities. Each has
/// the digits of the outcome that its branch has already settled.
pub type Ending = SmallVec<[(u128, Vector); 1]>;

/// The circuits of one binding, on one input.
pub struct Run<'a> {
    family: &'a Family<'a>,
    pub circuits: &'a Circuits,
    preparation: Vec<GateOp>,
    /// How the original ends.
    pub ending: Ending,
}

impl<'a> Run<'a> {
    /// Runs the original.
    pub fn new(family: &'a Family, binding: usize, input: &[u8]) -> Attempt<Self> {
        let preparation = preparation(input, &(0..input.len() as Qubit).collect::<Vec<_>>());
        let mut run =
            Self { family, circuits: &family.circuits[binding], preparation, ending: Ending::new() };
        run.ending = run.alone(&run.circuits.original)?;
        Ok(run)
    }

    fn start(&self, qubits: usize, meter: &mut Meter) -> Attempt<Vector> {
        let mut vector = Vector::new(qubits);
        self.preparation.iter().try_for_each(|gate| vector.apply(&PreparedGate::new(gate), meter))?;
        Ok(vector)
    }

    /// Runs one circuit from its start.
    pub fn alone(&self, subject: &Subject) -> Attempt<Ending> {
        if subject.qubits > Vector::MOST_QUBITS {
            return Err(Obstacle::Width);
        }
        let (mut meter, edit) = (self.family.meter(), &subject.edit);
        let mut vector = self.start(subject.qubits, &mut meter)?;
        if let (Some(gates), Some(own)) = (&self.circuits.gates, &subject.gates) {
            let parts = [&gates[..edit.at], own, &gates[edit.range().end..]];
            parts.into_iter().try_for_each(|part| vector.apply_all(part, &mut meter))?;
            return Ok(smallvec![(0, vector)]);
        }
        let body = &self.circuits.body;
        let ops = body[..edit.at].iter().chain(&edit.added).chain(&body[edit.range().end..]).cloned();
        let (view, mut ending) = (&self.family.view, Ending::new());
        let start = vector.into_dense(&meter)?;
        Branches::new(ops, !view.bits.is_empty()).follow(start, &mut meter, &mut |bits, vector, meter| {
            meter.hold(((ending.len() + 1) * vector.len()) as f64)?;
            ending.push((view.digits_of_bits(bits, &subject.readout), Vector::Dense(vector)));
            Ok(())
        })?;
        Ok(ending)
    }

    /// What `look` makes of the ending of each of `mutants`, in their order.
    pub fn each<T: Send>(
        &self,
        mutants: &[usize],
        look: impl Fn(usize, Ending) -> Attempt<T> + Sync,
    ) -> Vec<Attempt<T>> {
        let subject = |place: &usize| &self.circuits.mutants[mutants[*place]];
        let shares_the_walk = |place: &usize| {
            let Subject { gates, qubits, .. } = subject(place);
            self.circuits.gates.is_some() && gates.is_some() && *qubits == self.circuits.original.qubits
        };
        let (sharing, lone): (Vec<_>, Vec<_>) = (0..mutants.len()).partition(shares_the_walk);
        let sharing: Vec<_> = sharing.into_iter().map(|place| (place, subject(&place))).collect();
        let look = |place: usize, ending: Attempt<Ending>| {
            (place, ending.and_then(|ending| look(mutants[place], ending)))
        };
        let mut found = match (&self.ending[..], &self.circuits.gates) {
            ([(_, Vector::Dense(last))], Some(gates)) => self.walk_backward(last, gates, sharing, &look),
            (_, Some(gates)) => self.walk_forward(gates, sharing, &look),
            (_, None) => Vec::new(),
        };
        found.par_extend(lone.into_par_iter().map(|place| look(place, self.alone(subject(&place)))));
        found.sort_by_key(|(place, _)| *place);
        found.into_iter().map(|(_, value)| value).collect()
    }

    fn walk_forward<T>(
        &self,
        gates: &[PreparedGate],
        mut subjects: Vec<(usize, &Subject)>,
        look: &impl Fn(usize, Attempt<Ending>) -> T,
    ) -> Vec<T> {
        subjects.sort_by_key(|(_, subject)| subject.edit.at);
        let mut walk = self.family.meter();
        let mut state =
            self.start(self.circuits.original.qubits, &mut walk).expect("the original has been run");
        let mut position = 0;
        let mut finish = |Subject { edit, gates: own, .. }: &Subject| {
            state.apply_all(&gates[std::mem::replace(&mut position, edit.at)..edit.at], &mut walk)?;
            let (mut vector, mut meter) = (state.clone(), walk);
            vector.apply_all(own.as_ref().expect("it is all gates"), &mut meter)?;
            vector.apply_all(&gates[edit.range().end..], &mut meter)?;
            Ok(smallvec![(0, vector)])
        };
        subjects.into_iter().map(|(place, subject)| look(place, finish(subject))).collect()
    }

    fn walk_backward<T: Send>(
        &self,
        last: &[Complex],
        gates: &[PreparedGate],
        mut subjects: Vec<(usize, &Subject)>,
        look: &(impl Fn(usize, Attempt<Ending>) -> T + Sync),
    ) -> Vec<T> {
        let end_of = |(_, subject): &(usize, &Subject)| subject.edit.range().end;
        subjects.sort_by_key(|one| std::cmp::Reverse(end_of(one)));
        let (meter, body, qubits) = (self.family.meter(), &self.circuits.body, self.circuits.original.qubits);
        let (mut state, mut tail) =
            (Vector::Dense(last.to_vec()), Tail::new(qubits, meter.bytes * TAIL_SHARE));
        let together =
            if meter.hold((4 * Lanes::LANES * last.len()) as f64).is_ok() { Lanes::LANES } else { 1 };
        let (mut position, mut found) = (gates.len(), Vec::new());
        for here in subjects.chunk_by(|a, b| end_of(a) == end_of(b)) {
            let passed = &body[end_of(&here[0])..position];
            undo(&mut state, passed);
            passed.iter().rev().filter_map(Op::as_gate).for_each(|gate| tail.put_first(gate));
            position -= passed.len();
            let edited = |Subject { edit, gates: own, .. }: &Subject| {
                let mut vector = state.clone();
                undo(&mut vector, &body[edit.range()]);
                vector.apply_all(own.as_ref().expect("it is all gates"), &mut { meter })?;
                vector.into_dense(&meter)
            };
            let batches = here.par_chunks(together).with_min_len((1 << 10) >> qubits.min(10));
            found.par_extend(batches.flat_map_iter(|batch| {
                let mut vectors: Vec<_> = batch.iter().map(|(_, subject)| edited(subject)).collect();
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
    let mut unlimited = Meter { work: f64::INFINITY, bytes: 0.0 };
    for gate in only_gates(ops).expect("they are all gates").iter().rev() {
        vector.apply(&PreparedGate::new(&gate.inverse()), &mut unlimited).expect("it takes no more room");
    }
}
