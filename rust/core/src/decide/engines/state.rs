//! Simulates the state that reaches a window, and measures how far the window moves it.
//!
//! The bounds include all that the simulator rounds and truncates.

use super::sweep::{Engine, Sweep};
use crate::budget::{Attempt, Obstacle};
use crate::circuit::matrix::Complex;
use crate::circuit::{GateOp, wires_of};
use crate::decide::bounds::Bounds;
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::decide::window::Window;
use crate::sim::Dense;
use crate::verdict::Proof;

/// The gates that are simulated.
fn gates<'a>(pair: &'a Pair) -> Option<impl Iterator<Item = &'a GateOp> + Clone> {
    (!pair.done.swept && pair.displaced.get().is_none()).then_some(())?;
    Some(pair.prefix()?.iter().chain(&pair.window()?.operator.gates))
}

pub fn vector_cost(pair: &Pair) -> Option<f64> {
    let gates = gates(pair)?;
    let qubits = wires_of(gates.clone().map(GateOp::qubits), []).len();
    (qubits <= super::MOST_DENSE_QUBITS)
        .then(|| (20.0 + Dense::<Complex>::gate_cost(qubits)) * (32 + gates.count()) as f64)
}

pub fn by_vector(pair: &Pair, context: &Context) -> Attempt<Finding> {
    context.meter.afford(vector_cost(pair).unwrap_or(0.0))?;
    run(pair, Engine::Vector, context)
}

/// The least that a tableau takes.
pub fn tableau_cost(pair: &Pair) -> Option<f64> {
    Some(50.0 * gates(pair)?.count() as f64)
}

pub fn by_tableau(pair: &Pair, context: &Context) -> Attempt<Finding> {
    run(pair, Engine::Tableau, context)
}

/// The least that a matrix-product state takes.
pub fn mps_cost(pair: &Pair) -> Option<f64> {
    Some(500.0 * gates(pair).filter(|_| !pair.awaits_peeling())?.count() as f64)
}

pub fn by_mps(pair: &Pair, context: &Context) -> Attempt<Finding> {
    run(pair, Engine::Mps, context)
}

fn run(pair: &Pair, engine: Engine, context: &Context) -> Attempt<Finding> {
    let (gates, window) = pair.prefix().zip(pair.window()).ok_or(Obstacle::NotTried)?;
    let windows = &[Window { at: gates.len(), operator: window.operator.clone() }];
    let sweep =
        Sweep { gates, windows, tolerance: pair.tolerance(), step: f64::INFINITY, fingerprints: false };
    let moved = sweep.run(engine, &context.meter)[0]?;
    let bounds = Bounds::computed(moved.distance, moved.error, Proof::Simulation);
    if bounds.decisive(pair.tolerance()).is_ok() {
        _ = pair.displaced.set(());
    }
    Ok(Finding::from(bounds).carried(pair.relation_to_vectors(), 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::testing::*;

    #[test]
    fn each_simulator_decides_near_misses() {
        for run in [by_vector, by_tableau, by_mps] {
            decides_windows(run, Level::State, BOTH);
        }
    }

    #[test]
    fn a_window_is_the_whole_distance_only_where_nothing_can_hide_it() {
        for (level, rest, is_whole) in
            [(Level::State, "", true), (Level::State, "reset q[0];", false), (Level::Outcome, "", false)]
        {
            let [a, b] = ["", "t q[1];"].map(|edit| circuit(2, &format!("h q; {edit} x q[0]; {rest}")));
            let bounds = on_pair(by_vector, [&a, &b], at(level)).unwrap();
            assert!((bounds.high - 0.390).abs() < 1e-3 && (bounds.low > 0.0) == is_whole, "{bounds:?}");
        }
    }
}
