//! Distributions as a table of every outcome's probability, from a dense vector.

use std::ops::AddAssign;

use crate::budget::{Attempt, Obstacle};
use crate::circuit::Readout;
use crate::circuit::matrix::Complex;
use crate::decide::event::Tally;
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair, Static};
use crate::sim::{Dense, Simulator, is_clifford};
use crate::sum::{self, Sum};

/// Up to this width a table is quicker than a tableau.
const NARROW: usize = 11;
/// Added to a cost, this is more than the first round allows.
const WAIT: f64 = 1e7;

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

/// A Clifford pair that is not narrow waits until the tableau has had its turn.
pub fn cost(pair: &Pair) -> Option<f64> {
    let is_for_tableau = |one: &Static| one.qubits > NARROW && one.gates.iter().all(is_clifford);
    Some(work(pair)? + if pair.statics()?.iter().all(is_for_tableau) { WAIT } else { 0.0 })
}

fn work(pair: &Pair) -> Option<f64> {
    let of = |one: &Static| (20.0 + Dense::<Complex>::gate_cost(one.qubits)) * (16 + one.gates.len()) as f64;
    let both = pair.parallel_statics()?;
    both.iter().all(|one| one.qubits <= super::MOST_DENSE_QUBITS).then(|| both.iter().map(of).sum())
}

pub fn run(pair: &Pair, Context { meter, .. }: &Context) -> Attempt<Finding> {
    meter.afford(work(pair).unwrap_or(0.0))?;
    let pair = pair.parallel_statics().ok_or(Obstacle::NotTried)?;
    let [a, b] = pair.each_ref().map(|circuit| {
        let mut state = Dense::new(circuit.qubits, meter)?;
        state.apply_all(&circuit.gates, meter)?;
        meter.book(16.0 * Dense::<Complex>::gate_cost(circuit.qubits));
        // The vector is given up as it is read, so that it and two tables are never held together.
        let error = rounding(&state);
        Ok((probabilities(state.into_amplitudes().into_iter(), &circuit.readout), error))
    });
    let ((a, error_a), (b, error_b)) = (a?, b?);
    let mut tally = Tally::default();
    for (index, (p, q)) in a.into_iter().zip(b).enumerate() {
        tally.add(p, q, || {
            (crate::pauli::ones(index as u64).map(|k| pair[0].readout[k].0).collect(), Vec::new())
        });
    }
    let (bounds, event) = tally.finish(error_a + error_b);
    Ok(Finding { event: Some(event), ..bounds.into() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::*;

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(run);
    }

    #[test]
    fn its_bounds_hold_on_a_flat_state() {
        bounds_hold_on_a_flat_state(run, 22);
    }
}
