//! The trace distance of a few observed qubits in wide circuits, from their density matrices.

use nalgebra::DMatrix;

use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::{Complex, Matrix};
use crate::circuit::{GateOp, Qubit, only_gates};
use crate::decide::bounds::Bounds;
use crate::decide::experiment::relevant;
use crate::decide::problem::{Answer, Context, Pair};
use crate::decide::sweep::tableau_trial;
use crate::pauli::Wide;
use crate::sim::{Mps, ROUNDING_PER_GATE, Simulator, Spectrum, Stabiliser, Subcircuit};
use crate::verdict::Proof;

pub fn check<'a>(pair: &'a Pair, context: Context) -> Attempt<Answer<'a>> {
    let observed = context.options.scope.observe.as_deref().unwrap_or_default();
    let [Some(a), Some(b)] = relevant(pair.circuits(), &context.options).map(only_gates) else {
        return Ok(Answer::Pass);
    };
    if !(1..=Subcircuit::SMALL).contains(&observed.len()) {
        return Ok(Answer::Pass);
    }
    let [a, b] = [a, b].map(|gates| density(pair.qubits(), &gates, observed, context));
    let ((a, error_a), (b, error_b)) = (a?, b?);
    let spectrum = Spectrum::of(&(a - b), &mut context.meter.clone())?;
    Ok(Bounds::computed(spectrum.trace_norm() / 2.0, spectrum.error + error_a + error_b, Proof::Simulation)
        .into())
}

/// The state of the observed qubits, from the first simulator that can give it, and a bound on its error.
fn density(
    qubits: usize,
    gates: &[GateOp],
    observed: &[Qubit],
    context: Context,
) -> Attempt<(DMatrix<Complex>, f64)> {
    let (tolerance, size) = (context.options.tolerance, 1 << observed.len());
    let by_tableau = |mut meter: Meter| {
        let mut state = Stabiliser::<Wide>::new(qubits, tolerance);
        state.apply_all(gates, &mut meter)?;
        state.density(observed, &mut context.meter.clone())
    };
    let by_chain = |mut meter: Meter| {
        let mut state = Mps::new(qubits, tolerance);
        state.apply_all(gates, &mut meter)?;
        let transitions = state.transitions(&state, observed, &mut meter)?;
        Ok((Matrix::from_fn(size, size, |row, column| transitions[(column, row)]), state.error()))
    };
    let (matrix, error) =
        by_tableau(context.meter.at_most(tableau_trial(gates.len()))).or_else(|_| by_chain(context.meter))?;
    let rounding = (size * (qubits + size)) as f64 * ROUNDING_PER_GATE;
    Ok((DMatrix::from_row_slice(size, size, matrix.entries()), 2.0 * error + rounding))
}
