//! One pass over a circuit that tries every window on the state that reaches it, with the first simulator that can.

use super::window::Window;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::GateOp;
use crate::circuit::matrix::Complex;
use crate::pauli::{Narrow, Wide};
use crate::random::mix;
use crate::sim::{
    Dense, Displacement, Lanes, LazySwaps, Simulator, Stabiliser, is_clifford, position, support,
};

/// Up to this width, a dense vector is about as quick as anything, and it gives every mutant a fingerprint.
pub const DENSE_QUBITS: usize = 17;

/// What the tableau may spend on this many gates that are not all Clifford, before another simulator is tried.
pub fn tableau_trial(gates: usize) -> f64 {
    2e5 + 1e3 * gates as f64
}

/// A simulator, with the most work that it may spend on one step.
#[derive(Clone, Copy)]
enum Choice {
    Dense,
    Tableau(f64),
    Mps(f64),
}

/// Windows on one circuit.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub gates: &'a [GateOp],
    pub windows: &'a [Window],
    pub tolerance: f64,
    /// The step from one window's position to the next has all of this to spend, and so has each window.
    pub meter: Meter,
    /// Whether fingerprints are worth paying for.
    pub fingerprints: bool,
}

impl Sweep<'_> {
    /// What each window does to the state that the gates before it make from |0…0⟩.
    pub fn run(self) -> Vec<Attempt<Displacement>> {
        let gates = &self.gates[..self.windows.iter().map(|window| window.at).max().unwrap_or(0)];
        let used = support(gates.iter().chain(self.windows.iter().flat_map(|window| &window.operator.gates)));
        let mut found = if used.last().is_some_and(|last| usize::from(*last) >= used.len()) {
            let gates: Vec<_> =
                gates.iter().map(|gate| gate.renamed(|qubit| position(&used, qubit))).collect();
            let within = |window: &Window| Window { at: window.at, operator: window.operator.within(&used) };
            let windows: Vec<_> = self.windows.iter().map(within).collect();
            Sweep { gates: &gates, windows: &windows, ..self }.run_on(used.len())
        } else {
            Sweep { gates, ..self }.run_on(used.len())
        };
        // A sweep over other qubits has other probes.
        let space = used.iter().fold(0, |space, qubit| mix(space ^ u64::from(*qubit)));
        found
            .iter_mut()
            .flatten()
            .flat_map(|moved| &mut moved.fingerprint)
            .for_each(|one| one.space ^= space);
        found
    }

    /// The simulators to try, by the circuit's width and gates.
    fn choices(&self, qubits: usize) -> Vec<Choice> {
        let operators = || self.windows.iter().map(|window| &window.operator);
        let suits_tableau =
            self.gates.iter().all(is_clifford) && operators().all(|operator| operator.is_small());
        if qubits <= DENSE_QUBITS && !suits_tableau {
            return vec![Choice::Dense, Choice::Tableau(f64::INFINITY), Choice::Mps(f64::INFINITY)];
        }
        let length = self.gates.len() + operators().map(|operator| operator.gates.len()).max().unwrap_or(0);
        let dense = Dense::<Complex>::fits(qubits, &self.meter)
            .map_or(f64::INFINITY, |()| Dense::<Complex>::gate_cost(qubits) * length as f64);
        let last_try = Choice::Tableau(self.meter.work / 8.0);
        vec![Choice::Tableau(tableau_trial(length)), Choice::Mps(dense), Choice::Dense, last_try]
    }

    fn run_on(self, qubits: usize) -> Vec<Attempt<Displacement>> {
        let Self { tolerance, meter, .. } = self;
        let limited = |work: f64| Self { meter: meter.at_most(work), ..self };
        let mut found = vec![Err(Obstacle::Work); self.windows.len()];
        let mut lacked_memory = false;
        for choice in self.choices(qubits) {
            match choice {
                _ if !found.iter().any(|moved| self.is_open(moved)) => break,
                Choice::Dense
                    if self.wants_fingerprints(&found) && Dense::<Lanes>::fits(qubits, &meter).is_ok() =>
                {
                    self.pass(Dense::with_gaussian_probes(qubits, &meter), &mut found);
                }
                Choice::Dense => self.pass(Dense::<Complex>::new(qubits, &meter), &mut found),
                Choice::Tableau(work) if qubits <= Narrow::QUBITS => {
                    limited(work).pass(Ok(Stabiliser::<Narrow>::new(qubits, tolerance)), &mut found);
                }
                Choice::Tableau(work) => {
                    limited(work).pass(Ok(Stabiliser::<Wide>::new(qubits, tolerance)), &mut found)
                }
                Choice::Mps(work) => {
                    limited(work).pass(Ok(LazySwaps::new(qubits, tolerance)), &mut found);
                    lacked_memory = found.iter().any(|moved| matches!(moved, Err(Obstacle::Memory)));
                }
            }
        }
        // More budget helps the matrix-product state most, so its limit is the one to name.
        let obstacle = if lacked_memory { Obstacle::Memory } else { Obstacle::Work };
        found.into_iter().map(|moved| moved.map_err(|_| obstacle)).collect()
    }

    /// Windows that an earlier simulator has read, but found too close to the tolerance, need only more digits.
    fn wants_fingerprints(&self, found: &[Attempt<Displacement>]) -> bool {
        self.fingerprints && found.iter().any(Result::is_err)
    }

    fn is_open(&self, moved: &Attempt<Displacement>) -> bool {
        !moved.is_ok_and(|moved| (moved.distance - self.tolerance).abs() > moved.error)
    }

    /// Takes one simulator through the circuit, for the windows that `found` leaves open.
    pub fn pass(&self, mut simulator: Attempt<impl Simulator>, found: &mut [Attempt<Displacement>]) {
        let mut open: Vec<_> = (0..self.windows.len()).filter(|index| self.is_open(&found[*index])).collect();
        open.sort_by_key(|index| self.windows[*index].at);
        let mut applied = 0;
        for here in open.chunk_by(|a, b| self.windows[*a].at == self.windows[*b].at) {
            let at = self.windows[here[0]].at;
            simulator = simulator.and_then(|mut simulator| {
                simulator.apply_all(&self.gates[applied..at], &mut self.meter.clone()).map(|()| simulator)
            });
            applied = at;
            let operators: Vec<_> = here.iter().map(|index| &self.windows[*index].operator).collect();
            let displacements = match &simulator {
                Ok(simulator) => simulator.displace(&operators, &self.gates[..at], self.meter),
                Err(obstacle) => vec![Err(*obstacle); here.len()],
            };
            for (index, moved) in here.iter().zip(displacements) {
                if moved.is_ok() || found[*index].is_err() {
                    found[*index] = moved.map(|moved| Displacement {
                        twin: moved.twin.map(|(k, gap)| (here[k], gap)),
                        ..moved
                    });
                }
            }
        }
    }
}
