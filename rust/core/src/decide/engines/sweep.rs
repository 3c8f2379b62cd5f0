//! One pass over a circuit that tries every window on the state that reaches it.

use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::Complex;
use crate::circuit::{GateOp, wires_of};
use crate::decide::window::Window;
use crate::pauli::{Narrow, Wide};
use crate::random::mix;
use crate::sim::{Dense, Displacement, Lanes, LazySwaps, Simulator, Stabiliser, position};

/// Up to this width, a dense vector is about as quick as anything, and it gives every mutant a fingerprint.
pub const DENSE_QUBITS: usize = 17;
/// How many gates make one step of a sweep.
const STEP_GATES: usize = 256;

/// How the state is held.
#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Vector,
    Tableau,
    Mps,
}

/// Windows on one circuit.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub gates: &'a [GateOp],
    pub windows: &'a [Window],
    pub tolerance: f64,
    /// The most work for one window, or for one step along the circuit. The meter of a large family has far more, which
    /// a state that keeps growing would use up in vain.
    pub step: f64,
    /// Whether fingerprints are worth paying for.
    pub fingerprints: bool,
}

impl Sweep<'_> {
    /// What each window does to the state that the gates before it make from |0…0⟩.
    pub fn run(self, engine: Engine, meter: &Meter) -> Vec<Attempt<Displacement>> {
        let gates = &self.gates[..self.windows.iter().map(|window| window.at).max().unwrap_or(0)];
        let in_windows = self.windows.iter().flat_map(|window| window.operator.qubits.iter().copied());
        let used = wires_of(gates.iter().map(GateOp::qubits), in_windows);
        let mut found = if used.last().is_some_and(|last| usize::from(*last) >= used.len()) {
            let gates: Vec<_> =
                gates.iter().map(|gate| gate.renamed(|qubit| position(&used, qubit))).collect();
            let within = |window: &Window| Window { at: window.at, operator: window.operator.within(&used) };
            let windows: Vec<_> = self.windows.iter().map(within).collect();
            Sweep { gates: &gates, windows: &windows, ..self }.run_on(used.len(), engine, meter)
        } else {
            self.run_on(used.len(), engine, meter)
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

    fn run_on(self, qubits: usize, engine: Engine, meter: &Meter) -> Vec<Attempt<Displacement>> {
        match engine {
            Engine::Vector if self.fingerprints && Dense::<Lanes>::fits(qubits, meter).is_ok() => {
                self.pass(Dense::with_gaussian_probes(qubits, meter), meter)
            }
            Engine::Vector => self.pass(Dense::<Complex>::new(qubits, meter), meter),
            Engine::Tableau if qubits <= Narrow::QUBITS => {
                self.pass(Ok(Stabiliser::<Narrow>::new(qubits, self.tolerance)), meter)
            }
            Engine::Tableau => self.pass(Ok(Stabiliser::<Wide>::new(qubits, self.tolerance)), meter),
            Engine::Mps => self.on_mps(qubits, meter),
        }
    }

    /// A window whose distance is too close to the tolerance is read again, with as little truncation as can be.
    fn on_mps(self, qubits: usize, meter: &Meter) -> Vec<Attempt<Displacement>> {
        // A window is read from copies of the state.
        let meter = &meter.beside(meter.bytes / 2.0);
        let mut found = self.pass(Ok(LazySwaps::new(qubits, self.tolerance)), meter);
        let is_close = |moved: Displacement| (moved.distance - self.tolerance).abs() <= moved.error;
        let close = Vec::from_iter((0..found.len()).filter(|index| found[*index].is_ok_and(is_close)));
        let windows = &Vec::from_iter(close.iter().map(|index| self.windows[*index].clone()));
        for (index, finer) in
            close.into_iter().zip(Sweep { windows, ..self }.pass(Ok(LazySwaps::new(qubits, 0.0)), meter))
        {
            if let (Ok(moved), Ok(Displacement { distance, error, .. })) = (&mut found[index], finer) {
                (moved.distance, moved.error) = (distance, error);
            }
        }
        found
    }

    /// Takes one simulator through the circuit.
    pub fn pass(&self, mut simulator: Attempt<impl Simulator>, meter: &Meter) -> Vec<Attempt<Displacement>> {
        let mut order: Vec<_> = (0..self.windows.len()).collect();
        order.sort_by_key(|index| self.windows[*index].at);
        let (mut applied, mut found) = (0, vec![Ok(Displacement::default()); order.len()]);
        for here in order.chunk_by(|a, b| self.windows[*a].at == self.windows[*b].at) {
            let at = self.windows[here[0]].at;
            for step in self.gates[std::mem::replace(&mut applied, at)..at].chunks(STEP_GATES) {
                simulator = simulator.and_then(|mut simulator| {
                    simulator.apply_all(step, &meter.at_most(self.step)).map(|()| simulator)
                });
            }
            let operators: Vec<_> = here.iter().map(|index| &self.windows[*index].operator).collect();
            let displacements = match &simulator {
                Ok(simulator) => simulator.displace(&operators, &self.gates[..at], meter, self.step),
                Err(obstacle) => vec![Err(*obstacle); here.len()],
            };
            for (index, moved) in here.iter().zip(displacements) {
                found[*index] = moved
                    .map(|moved| Displacement { twin: moved.twin.map(|(k, gap)| (here[k], gap)), ..moved });
            }
        }
        found
    }
}
