//! The end of a circuit, fused once so that many states can be run through it.
//!
//! A *monomial* gate takes each basis state to one other, with a phase: `cx`, `swap`, `ccx`, `cp`, `rz` and the like.
//! Any number of them make one table, which costs a single pass over the vector. Gates are put in front one by one, so
//! a walk backward through a circuit has the tail of every position for the price of one simulation.

use pulp::Arch;
use smallvec::SmallVec;

use super::amplitude::{Amplitude, Lanes};
use super::kernel::{self, bases, spread};
use super::subcircuit::ROUNDING_PER_GATE;
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO};
use crate::circuit::{Gate, GateOp};
use crate::interrupt;

/// Fewer gates than this are quicker one by one than as a table.
const FEWEST_FUSED: usize = 3;
/// How many stages a gate may pass on its way to one that it can join, and how many gates a stage may list.
const REACH: usize = 64;

pub struct Tail {
    qubits: usize,
    /// The last stage comes first.
    stages: Vec<Stage>,
    /// How many more tables fit in memory.
    room: usize,
    error: f64,
}

/// A run of gates, which are all monomial or none.
#[derive(Default)]
struct Stage {
    /// Its qubits, as a mask.
    touched: usize,
    is_monomial: bool,
    /// The gates, each with its target matrix, for as long as there is no table.
    gates: Vec<(GateOp, Matrix)>,
    table: Option<Table>,
}

/// Basis state k goes to `targets[k]`, with the phase `phases[k]`. A list that would change nothing is empty.
#[derive(Default)]
struct Table {
    targets: Vec<u32>,
    phases: Vec<Complex>,
}

/// For each column of a monomial gate's matrix, the row of its one entry, and that entry.
fn images(gate: &GateOp) -> Option<SmallVec<[(usize, Complex); 8]>> {
    let matrix = gate.full_matrix();
    let image = |column: usize| {
        let mut entries =
            (0..matrix.rows()).map(|row| (row, matrix[(row, column)])).filter(|(_, entry)| *entry != ZERO);
        entries.next().filter(|_| entries.next().is_none())
    };
    (0..matrix.columns()).map(image).collect()
}

impl Stage {
    fn has_room_for(&self, is_monomial: bool) -> bool {
        self.is_monomial == is_monomial && self.gates.len() < REACH
    }
}

impl Table {
    fn put_first(&mut self, gate: &GateOp, matrix: &Matrix, length: usize) {
        let (images, qubits) = (images(gate).expect("the gate is monomial"), gate.qubits());
        if self.phases.is_empty() && images.iter().any(|(_, phase)| *phase != ONE) {
            self.phases = vec![ONE; length];
        }
        // Each basis state gets the entries of the one that it moves to, and the phase that it gains on the way.
        if !self.phases.is_empty() {
            let transposed =
                Matrix::from_fn(matrix.rows(), matrix.rows(), |row, column| matrix[(column, row)]);
            kernel::apply_with(Arch::new(), &mut self.phases, gate, &transposed);
        }
        let moves = images.iter().enumerate().filter(|(from, (to, _))| from != to);
        let moves: Vec<_> =
            moves.map(|(from, (to, _))| (spread(from, qubits), spread(*to, qubits))).collect();
        if moves.is_empty() {
            return;
        }
        if self.targets.is_empty() {
            self.targets = (0..length as u32).collect();
        }
        let mut held = vec![0; moves.len()];
        for base in bases(length, spread(usize::MAX, qubits)) {
            held.iter_mut().zip(&moves).for_each(|(held, (_, to))| *held = self.targets[base + to]);
            held.iter().zip(&moves).for_each(|(held, (from, _))| self.targets[base + from] = *held);
        }
    }

    fn apply<A: Amplitude>(&self, vector: &mut Vec<A>, spare: &mut Vec<A>) {
        if !self.phases.is_empty() {
            kernel::turn(Arch::new(), vector, 0, |index| self.phases[index]);
        }
        if !self.targets.is_empty() {
            spare.resize(vector.len(), A::default());
            vector
                .iter()
                .zip(&self.targets)
                .for_each(|(amplitude, target)| spare[*target as usize] = *amplitude);
            std::mem::swap(vector, spare);
        }
    }
}

impl Tail {
    /// An empty tail, whose tables may take this many bytes.
    pub fn new(qubits: usize, bytes: f64) -> Self {
        let table_bytes = (size_of::<u32>() + size_of::<Complex>()) << qubits;
        Self { qubits, stages: Vec::new(), room: bytes as usize / table_bytes, error: 0.0 }
    }

    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// A bound on the rounding that it adds to a unit vector.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// Puts a gate before all the others. It commutes with the stages that have none of its qubits, so it may pass them.
    pub fn put_first(&mut self, gate: &GateOp) {
        interrupt::poll();
        // Its phases can join tables, which leaves a real matrix.
        if let (Gate::U | Gate::U3, false, [theta, phi, lambda, _]) = (gate.gate, gate.adjoint, gate.angles) {
            let parts = [(Gate::P, phi), (Gate::Ry, theta), (Gate::P, lambda)].into_iter();
            let parts = parts.filter(|(_, angle)| *angle != 0.0);
            return parts
                .for_each(|(part, angle)| self.put_first(&GateOp::new(part, gate.qubits(), &[angle])));
        }
        self.error += ROUNDING_PER_GATE;
        let (touched, is_monomial, count) =
            (spread(usize::MAX, gate.qubits()), images(gate).is_some(), self.stages.len());
        let passed =
            self.stages.iter().rev().take(REACH).take_while(|stage| stage.touched & touched == 0).count();
        let reachable = (count - passed).saturating_sub(1)..count;
        let joinable = reachable.into_iter().find(|at| self.stages[*at].has_room_for(is_monomial));
        let at = joinable.unwrap_or_else(|| {
            // A new run stays in front and other gates go behind it, so that it can grow.
            let at = if is_monomial { count } else { count - passed };
            self.stages.insert(at, Stage { is_monomial, ..Stage::default() });
            at
        });
        let stage = &mut self.stages[at];
        stage.touched |= touched;
        stage.gates.insert(0, (*gate, gate.target_matrix()));
        if is_monomial && stage.gates.len() >= FEWEST_FUSED && self.room > 0 {
            (stage.table, self.room) = (Some(Table::default()), self.room - 1);
        }
        if let Some(table) = &mut stage.table {
            stage
                .gates
                .drain(..)
                .rev()
                .for_each(|(gate, matrix)| table.put_first(&gate, &matrix, 1 << self.qubits));
        }
    }

    /// Takes up to four vectors through it at once.
    pub fn apply_side_by_side(&self, vectors: &mut [&mut Vec<Complex>]) {
        if vectors.len() <= 1 {
            return vectors.iter_mut().for_each(|vector| self.apply(vector));
        }
        let at = |index: usize| Lanes::side_by_side(vectors.iter().map(|vector| vector[index]));
        let mut all: Vec<_> = (0..1 << self.qubits).map(at).collect();
        self.apply(&mut all);
        for (k, vector) in vectors.iter_mut().enumerate() {
            vector.iter_mut().zip(&all).for_each(|(amplitude, lanes)| *amplitude = lanes.0[k]);
        }
    }

    pub fn apply<A: Amplitude>(&self, vector: &mut Vec<A>) {
        let mut spare = Vec::new();
        for stage in self.stages.iter().rev() {
            interrupt::poll();
            kernel::apply_all(Arch::new(), vector, &stage.gates);
            stage.table.iter().for_each(|table| table.apply(vector, &mut spare));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::tests::random_gates;
    use crate::random::gaussian;

    #[test]
    fn it_does_what_its_gates_do_with_any_room_for_tables() {
        for (seed, bytes) in (0..30).zip([0.0, 3e3, 1e6].into_iter().cycle()) {
            let mut random = fastrand::Rng::with_seed(seed);
            let (gates, mut tail) = (random_gates(&mut random, 6, 60), Tail::new(6, bytes));
            let start: Vec<_> = (0..1 << 6).map(|_| gaussian(&mut random)).collect();
            for at in (0..gates.len()).rev() {
                tail.put_first(&gates[at]);
                let (mut fused, mut plain) = (start.clone(), start.clone());
                tail.apply(&mut fused);
                gates[at..].iter().for_each(|gate| kernel::apply(Arch::Scalar, &mut plain, gate));
                assert!(fused.iter().zip(&plain).all(|(a, b)| (a - b).norm() < 1e-13), "{seed} {at}");
            }
        }
    }

    #[test]
    fn a_ladder_is_one_stage_although_other_gates_are_written_among_it() {
        let mut tail = Tail::new(6, 1e6);
        for control in (0..6).rev() {
            tail.put_first(&GateOp::new(Gate::H, &[control], &[]));
            (control + 1..6)
                .for_each(|target| tail.put_first(&GateOp::new(Gate::Cx, &[control, target], &[])));
        }
        assert_eq!(tail.stages.iter().filter(|stage| stage.is_monomial).count(), 1);
    }
}
