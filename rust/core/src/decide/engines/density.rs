//! The trace distance of a few observed qubits in wide circuits, from their density matrices.

use nalgebra::DMatrix;

use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::Matrix;
use crate::circuit::{GateOp, Qubit, only_gates};
use crate::decide::bounds::Bounds;
use crate::decide::finding::Finding;
use crate::decide::light_cone::relevant;
use crate::decide::pair::{Context, Pair};
use crate::pauli::Wide;
use crate::sim::{LazySwaps, Overlap, ROUNDING_PER_GATE, Simulator, Spectrum, Stabiliser, Subcircuit};
use crate::verdict::Proof;

/// The least that it takes.
pub fn cost(pair: &Pair) -> Option<f64> {
    let is_few = (1..=Subcircuit::SMALL).contains(&pair.question.observed()?.len());
    (is_few && pair.is_static && pair.question.starts_from_zeros()).then(|| 50.0 * pair.length())
}

pub fn by_tableau(pair: &Pair, Context { meter, .. }: &Context) -> Attempt<Finding> {
    distance(pair, meter, |gates, observed| {
        let mut state = Stabiliser::<Wide>::new(pair.qubits(), pair.tolerance());
        state.apply_all(gates, meter)?;
        state.density(observed, meter)
    })
}

pub fn by_mps(pair: &Pair, Context { meter, .. }: &Context) -> Attempt<Finding> {
    distance(pair, meter, |gates, observed| {
        let (mut state, size) = (LazySwaps::new(pair.qubits(), pair.tolerance()), 1 << observed.len());
        state.apply_all(gates, &meter.beside(meter.bytes / 2.0))?;
        let state = state.state();
        let transitions = Overlap::new(state, state, meter)?.transitions(observed, meter)?;
        Ok((Matrix::from_fn(size, size, |row, column| transitions[(column, row)]), state.error()))
    })
}

/// `density` gives the state of the observed qubits, and a bound on the error of the vector that it came from.
fn distance(
    pair: &Pair,
    meter: &Meter,
    density: impl Fn(&[GateOp], &[Qubit]) -> Attempt<(Matrix, f64)>,
) -> Attempt<Finding> {
    let observed = pair.question.observed().unwrap_or_default();
    let size = 1 << observed.len();
    let [a, b] = relevant(pair.circuits(), &pair.question).map(|body| {
        let (matrix, error) = density(&only_gates(body).ok_or(Obstacle::NotTried)?, observed)?;
        let rounding = (size * (pair.qubits() + size)) as f64 * ROUNDING_PER_GATE;
        Ok((DMatrix::from_row_slice(size, size, matrix.entries()), 2.0 * error + rounding))
    });
    let ((a, error_a), (b, error_b)) = (a?, b?);
    let spectrum = Spectrum::of(&(a - b), meter)?;
    Ok(Bounds::computed(spectrum.trace_norm() / 2.0, spectrum.error + error_a + error_b, Proof::Simulation)
        .into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::testing::*;

    #[test]
    fn each_simulator_decides_near_misses() {
        let questions = ["1", "0,2", "0-2"].map(|observed| (Level::State, "zero", Some(observed)));
        for run in [by_tableau, by_mps] {
            method_holds(run, Kind::Static, &questions, BOTH);
        }
    }
}
