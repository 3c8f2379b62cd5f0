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
use crate::sim::{Mps, Overlap, ROUNDING_PER_GATE, Simulator, Spectrum, Stabiliser, Subcircuit};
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
        let transitions = Overlap::new(&state, &state, &mut meter)?.transitions(observed, &mut meter)?;
        Ok((Matrix::from_fn(size, size, |row, column| transitions[(column, row)]), state.error()))
    };
    let (matrix, error) =
        by_tableau(context.meter.at_most(tableau_trial(gates.len()))).or_else(|_| by_chain(context.meter))?;
    let rounding = (size * (qubits + size)) as f64 * ROUNDING_PER_GATE;
    Ok((DMatrix::from_row_slice(size, size, matrix.entries()), 2.0 * error + rounding))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::tests::random_gates;
    use crate::decide::checkers::density::*;
    use crate::decide::checkers::harness::*;

    const QUESTIONS: [Question; 3] = [
        (Level::State, "zero", Some("1")),
        (Level::State, "zero", Some("0,2")),
        (Level::State, "zero", Some("0-2")),
    ];

    #[test]
    fn it_decides_near_misses() {
        checker_holds(check, Kind::Static, &QUESTIONS, BOTH);
    }

    #[test]
    fn both_simulators_give_one_matrix() {
        let (gates, mut meter) =
            (random_gates(&mut fastrand::Rng::with_seed(1), 5, 14), context(Level::State).meter);
        let (mut tableau, mut chain) = (Stabiliser::<Wide>::new(5, 1e-8), Mps::new(5, 1e-8));
        tableau.apply_all(&gates, &mut meter).and_then(|()| chain.apply_all(&gates, &mut meter)).unwrap();
        let own = tableau.density(&[1, 2, 4], &mut meter).unwrap().0;
        let transposed =
            Overlap::new(&chain, &chain, &mut meter).unwrap().transitions(&[1, 2, 4], &mut meter).unwrap();
        assert!((0..64).all(|k| (own[(k / 8, k % 8)] - transposed[(k % 8, k / 8)]).norm() < 1e-12));
    }
}
