//! Distributions as a table of every outcome's probability, from a dense vector.

use std::ops::AddAssign;

use crate::budget::Attempt;
use crate::circuit::Readout;
use crate::circuit::matrix::Complex;
use crate::decide::event::Tally;
use crate::decide::problem::{Answer, Context, Finding, Outcomes, are_parallel};
use crate::sim::{Dense, Simulator};
use crate::sum::{self, Sum};

/// The probabilities of the outcomes of a one-to-one readout. Bit k of an index is the readout's k-th bit.
pub fn probabilities(amplitudes: impl Iterator<Item = Complex>, readout: &Readout) -> Vec<f64> {
    let squares: Vec<_> = amplitudes.map(|amplitude| amplitude.norm_sqr()).collect();
    match squares.len() >> readout.len() {
        1 if (0..).zip(readout).all(|(k, (_, qubit))| k == *qubit) => squares,
        ..=sum::RUN => tabulate::<f64>(&squares, readout),
        _ => tabulate::<Sum>(&squares, readout).into_iter().map(Sum::total).collect(),
    }
}

fn tabulate<T: Clone + Default + AddAssign<f64>>(squares: &[f64], readout: &Readout) -> Vec<T> {
    let outcome = |index: usize| {
        readout.iter().enumerate().map(|(k, (_, qubit))| (index >> qubit & 1) << k).sum::<usize>()
    };
    let run = squares.len().min(64);
    let low: Vec<_> = (0..run).map(outcome).collect();
    let mut table = vec![T::default(); 1 << readout.len()];
    for (k, squares) in squares.chunks(run).enumerate() {
        let high = outcome(k * run);
        squares.iter().zip(&low).for_each(|(square, low)| table[high | low] += *square);
    }
    table
}

/// A bound on the total variation that rounding adds to a state's table.
pub fn rounding(state: &Dense) -> f64 {
    2.0 * state.error() + sum::rounding(state.amplitudes().len())
}

pub fn check<'a>(outcomes: &'a Outcomes, Context { mut meter, .. }: Context) -> Attempt<Answer<'a>> {
    let Some(pair) = outcomes.statics.as_ref().filter(|[a, b]| are_parallel(&a.readout, &b.readout)) else {
        return Ok(Answer::Pass);
    };
    meter.afford(
        pair.iter()
            .map(|circuit| Dense::<Complex>::gate_cost(circuit.qubits) * circuit.gates.len() as f64)
            .sum(),
    )?;
    let [a, b] = pair.each_ref().map(|circuit| {
        let mut state = Dense::new(circuit.qubits, &meter)?;
        state.apply_all(&circuit.gates, &mut meter)?;
        Ok((probabilities(state.amplitudes().iter().copied(), &circuit.readout), rounding(&state)))
    });
    let ((a, error_a), (b, error_b)) = (a?, b?);
    let mut tally = Tally::default();
    for (index, (p, q)) in a.into_iter().zip(b).enumerate() {
        tally.add(p, q, || {
            (crate::pauli::ones(index as u64).map(|k| pair[0].readout[k].0).collect(), Vec::new())
        });
    }
    let (bounds, event) = tally.finish(error_a + error_b);
    Ok(Answer::Found(Finding { event: Some(event), ..bounds.into() }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(check);
    }

    #[test]
    fn its_bounds_hold_on_a_flat_state() {
        bounds_hold_on_a_flat_state(check, 22);
    }
}
