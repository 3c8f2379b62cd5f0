//! The end of a circuit, fused once so that many states can be run through it.
//!
//! A *monomial* gate takes each basis state to one other, with a phase: `cx`, `swap`, `ccx`, `cp`, `rz` and the like.
//! Any number of them make one table, which costs a single pass over the vector. Gates are put in front one by one, so
//! a walk backward through a circuit has the tail of every position for the price of one simulation.

use pulp::Arch;
use smallvec::SmallVec;

use super::kernel::{self, Amplitude, Lanes, bases, spread};
use super::subcircuit::ROUNDING_PER_GATE;
use crate::circuit::GateOp;
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO};
use crate::interrupt;
use crate::simd::vectorised;

/// Fewer gates than this are quicker one by one than as a table.
const FEWEST_FUSED: usize = 3;
/// How many stages a gate may pass on its way to one that it can join.
const REACH: usize = 64;

pub struct Tail {
    qubits: usize,
    /// The last stage comes first.
    stages: Vec<Stage>,
    /// How many more tables fit in memory.
    room: usize,
    error: f64,
}

/// One gate, or a run of monomial ones.
#[derive(Default)]
struct Stage {
    /// Its qubits, as a mask.
    touched: usize,
    is_monomial: bool,
    /// The gates, last one first and each with its target matrix, for as long as there is no table.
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

impl Table {
    fn put_first(&mut self, gate: &GateOp, length: usize) {
        let (images, qubits) = (images(gate).expect("the gate is monomial"), gate.qubits());
        let all = images
            .iter()
            .enumerate()
            .map(|(from, &(to, phase))| (spread(from, qubits), spread(to, qubits), phase));
        let moves: Vec<_> = all.filter(|(from, to, phase)| from != to || *phase != ONE).collect();
        if self.targets.is_empty() && moves.iter().any(|(from, to, _)| from != to) {
            self.targets = (0..length as u32).collect();
        }
        if self.phases.is_empty() && moves.iter().any(|(.., phase)| *phase != ONE) {
            self.phases = vec![ONE; length];
        }
        let mask = spread(usize::MAX, qubits);
        pull_back(&mut self.targets, mask, &moves, |target, _| target);
        pull_back(&mut self.phases, mask, &moves, |later, phase| later * phase);
    }

    fn apply<A: Amplitude>(&self, vector: &mut Vec<A>, spare: &mut Vec<A>) {
        vectorised(
            Arch::new(),
            #[inline(always)]
            || {
                for (amplitude, phase) in vector.iter_mut().zip(&self.phases) {
                    *amplitude = *amplitude * *phase;
                }
                if !self.targets.is_empty() {
                    spare.resize(vector.len(), A::default());
                    for (amplitude, target) in vector.iter().zip(&self.targets) {
                        spare[*target as usize] = *amplitude;
                    }
                    std::mem::swap(vector, spare);
                }
            },
        );
    }
}

/// Gives each basis state the entry of the one that it moves to, combined with the phase that it gains.
fn pull_back<T: Copy + Default>(
    list: &mut [T],
    mask: usize,
    moves: &[(usize, usize, Complex)],
    combine: impl Fn(T, Complex) -> T,
) {
    if list.is_empty() {
        return;
    }
    let mut held = vec![T::default(); moves.len()];
    for base in bases(list.len(), mask) {
        held.iter_mut()
            .zip(moves)
            .for_each(|(held, (_, to, phase))| *held = combine(list[base + to], *phase));
        held.iter().zip(moves).for_each(|(held, (from, ..))| list[base + from] = *held);
    }
}

impl Tail {
    /// An empty tail, whose tables may take this many bytes.
    pub fn new(qubits: usize, bytes: f64) -> Self {
        let table_bytes = (size_of::<u32>() + size_of::<Complex>()) << qubits;
        Self { qubits, stages: Vec::new(), room: bytes as usize / table_bytes, error: 0.0 }
    }

    /// A bound on the rounding that it adds to a unit vector.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// Puts a gate before all the others. It commutes with the stages that have none of its qubits, so it may pass them.
    pub fn put_first(&mut self, gate: &GateOp) {
        interrupt::poll();
        self.error += ROUNDING_PER_GATE;
        let (touched, is_monomial, count) =
            (spread(usize::MAX, gate.qubits()), images(gate).is_some(), self.stages.len());
        let passed =
            self.stages.iter().rev().take(REACH).take_while(|stage| stage.touched & touched == 0).count();
        let joinable = ((count - passed).saturating_sub(1)..count).find(|at| self.stages[*at].is_monomial);
        let at = joinable.filter(|_| is_monomial).unwrap_or_else(|| {
            // A new run stays in front and other gates go behind it, so that it can grow.
            let at = if is_monomial { count } else { count - passed };
            self.stages.insert(at, Stage { is_monomial, ..Stage::default() });
            at
        });
        let stage = &mut self.stages[at];
        stage.touched |= touched;
        stage.gates.push((*gate, gate.target_matrix()));
        if stage.gates.len() >= FEWEST_FUSED && self.room > 0 {
            (stage.table, self.room) = (Some(Table::default()), self.room - 1);
        }
        if let Some(table) = &mut stage.table {
            stage.gates.drain(..).for_each(|(gate, _)| table.put_first(&gate, 1 << self.qubits));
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
            vector.iter_mut().zip(&all).for_each(|(amplitude, lanes)| *amplitude = lanes.lane(k));
        }
    }

    pub fn apply<A: Amplitude>(&self, vector: &mut Vec<A>) {
        let mut spare = Vec::new();
        for stage in self.stages.iter().rev() {
            interrupt::poll();
            for (gate, matrix) in stage.gates.iter().rev() {
                kernel::apply_with(Arch::new(), vector, gate, matrix);
            }
            stage.table.iter().for_each(|table| table.apply(vector, &mut spare));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::Gate;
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
