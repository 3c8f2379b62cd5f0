//! One pass over a circuit that reads every window at its own cut, on the first engine that can.

use super::budget::{Attempt, Meter, Obstacle};
use super::engine::{Dense, Engine, Lanes, Reading, Roaming, Stabiliser, is_clifford};
use super::window::{Window, position, support};
use crate::circuit::GateOp;
use crate::circuit::matrix::Complex;
use crate::pauli::{Narrow, Wide};

/// Up to this width, a dense vector is about as quick as anything, and it gives every mutant a print.
pub const DENSE_QUBITS: usize = 17;
/// What the tableau may spend on a step of a circuit that is not Clifford, before another engine is tried.
pub const TABLEAU_TRIAL: f64 = 2e5;

#[derive(Clone, Copy)]
enum Choice {
    Dense,
    Tableau(f64),
    Mps(f64),
}

/// The engines to try, by the circuit's width and gates.
fn choices(qubits: usize, gates: &[GateOp], windows: &[Window], meter: Meter) -> Vec<Choice> {
    let clifford = gates.iter().all(is_clifford);
    if qubits <= DENSE_QUBITS && !(clifford && windows.iter().all(Window::is_small)) {
        return vec![Choice::Dense, Choice::Tableau(f64::INFINITY), Choice::Mps(f64::INFINITY)];
    }
    let length = gates.len() + windows.iter().map(|window| window.gates.len()).max().unwrap_or(0);
    let dense = Dense::<Complex>::fits(qubits, &meter)
        .map_or(f64::INFINITY, |()| Dense::<Complex>::gate_cost(qubits) * length as f64);
    let tableau = TABLEAU_TRIAL + 1e3 * length as f64;
    vec![Choice::Tableau(tableau), Choice::Mps(dense), Choice::Dense, Choice::Tableau(meter.work / 8.0)]
}

/// What each window does to the state that the first `window.at` of `gates` make from |0…0⟩.
///
/// The step from one cut to the next has the whole `meter` to spend, and so has each window.
pub fn sweep(gates: &[GateOp], windows: &[Window], tolerance: f64, meter: Meter) -> Vec<Attempt<Reading>> {
    let gates = &gates[..windows.iter().map(|window| window.at).max().unwrap_or(0)];
    let used = support(gates.iter().chain(windows.iter().flat_map(|window| &window.gates)));
    let qubits = used.len();
    if used.last().is_some_and(|last| usize::from(*last) >= qubits) {
        let gates: Vec<_> = gates.iter().map(|gate| gate.renamed(|qubit| position(&used, qubit))).collect();
        return sweep(
            &gates,
            &windows.iter().map(|window| window.within(&used)).collect::<Vec<_>>(),
            tolerance,
            meter,
        );
    }
    let mut readings = vec![Err(Obstacle::Work); windows.len()];
    let mut lacked_memory = false;
    for choice in choices(qubits, gates, windows, meter) {
        let pass = Pass { gates, windows, tolerance, readings: &mut readings };
        if pass.open().is_empty() {
            break;
        }
        match choice {
            Choice::Dense if windows.len() > 1 && Dense::<Lanes>::fits(qubits, &meter).is_ok() => {
                pass.run(Dense::with_gaussian_probes(qubits, &meter), meter);
            }
            Choice::Dense => pass.run(Dense::<Complex>::new(qubits, &meter), meter),
            Choice::Tableau(work) if qubits <= Narrow::QUBITS => {
                pass.run(Ok(Stabiliser::<Narrow>::new(qubits, tolerance)), meter.at_most(work))
            }
            Choice::Tableau(work) => {
                pass.run(Ok(Stabiliser::<Wide>::new(qubits, tolerance)), meter.at_most(work))
            }
            Choice::Mps(work) => {
                pass.run(Ok(Roaming::new(qubits, tolerance)), meter.at_most(work));
                lacked_memory = readings.iter().any(|reading| matches!(reading, Err(Obstacle::Memory)));
            }
        }
    }
    // The matrix-product state is the engine that more budget helps most, so its limit is the one to name.
    let obstacle = if lacked_memory { Obstacle::Memory } else { Obstacle::Work };
    readings.into_iter().map(|reading| reading.map_err(|_| obstacle)).collect()
}

/// One engine's turn at the windows that are still open.
pub struct Pass<'a> {
    pub gates: &'a [GateOp],
    pub windows: &'a [Window],
    pub tolerance: f64,
    pub readings: &'a mut [Attempt<Reading>],
}

impl Pass<'_> {
    fn open(&self) -> Vec<usize> {
        let is_open = |index: &usize| {
            !self.readings[*index]
                .is_ok_and(|reading| (reading.distance - self.tolerance).abs() > reading.error)
        };
        let mut open: Vec<_> = (0..self.windows.len()).filter(is_open).collect();
        open.sort_by_key(|index| self.windows[*index].at);
        open
    }

    pub fn run(self, mut engine: Attempt<impl Engine>, meter: Meter) {
        let mut applied = 0;
        for cut in self.open().chunk_by(|a, b| self.windows[*a].at == self.windows[*b].at) {
            let at = self.windows[cut[0]].at;
            engine = engine.and_then(|mut engine| {
                engine.apply_all(&self.gates[applied..at], &mut meter.clone()).map(|()| engine)
            });
            applied = at;
            let windows: Vec<_> = cut.iter().map(|index| &self.windows[*index]).collect();
            let readings = match &engine {
                Ok(engine) => engine.read(&windows, &self.gates[..at], meter),
                Err(obstacle) => vec![Err(*obstacle); cut.len()],
            };
            for (index, reading) in cut.iter().zip(readings) {
                if reading.is_ok() || self.readings[*index].is_err() {
                    self.readings[*index] = reading.map(|reading| Reading {
                        twin: reading.twin.map(|(k, gap)| (cut[k], gap)),
                        ..reading
                    });
                }
            }
        }
    }
}
