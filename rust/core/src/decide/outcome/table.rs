//! Distributions as a table of every outcome's probability, from a dense vector.

use super::{Event, Static, Tally};
use crate::circuit::Readout;
use crate::circuit::matrix::Complex;
use crate::decide::budget::{Attempt, Meter};
use crate::decide::engine::{Dense, Engine};
use crate::decide::finding::Finding;

/// The probabilities of the outcomes of a one-to-one readout. Bit k of an index is the readout's k-th bit.
pub fn probabilities(state: &Dense, readout: &Readout) -> Vec<f64> {
    let amplitudes = state.amplitudes();
    let outcome = |index: usize| {
        readout.iter().enumerate().map(|(k, (_, qubit))| (index >> qubit & 1) << k).sum::<usize>()
    };
    let run = amplitudes.len().min(64);
    let low: Vec<_> = (0..run).map(outcome).collect();
    let mut table = vec![0.0; 1 << readout.len()];
    for (k, amplitudes) in amplitudes.chunks(run).enumerate() {
        let high = outcome(k * run);
        amplitudes.iter().zip(&low).for_each(|(amplitude, low)| table[high | low] += amplitude.norm_sqr());
    }
    table
}

/// A bound on the total variation that rounding adds to a state's table.
pub fn rounding(state: &Dense) -> f64 {
    2.0 * state.error() + (state.amplitudes().len() as f64).sqrt() * f64::EPSILON
}

pub(super) fn compare(pair: [&Static; 2], mut meter: Meter) -> Attempt<(Finding, Event)> {
    meter.afford(
        pair.iter()
            .map(|circuit| Dense::<Complex>::gate_cost(circuit.qubits) * circuit.gates.len() as f64)
            .sum(),
    )?;
    let [a, b] = pair.map(|circuit| {
        let mut state = Dense::new(circuit.qubits, &meter)?;
        state.apply_all(&circuit.gates, &mut meter)?;
        Ok((probabilities(&state, &circuit.readout), rounding(&state)))
    });
    let ((a, error_a), (b, error_b)) = (a?, b?);
    let mut tally = Tally::default();
    for (index, (p, q)) in a.into_iter().zip(b).enumerate() {
        tally.add(p, q, || {
            (crate::pauli::ones(index as u64).map(|k| pair[0].readout[k].0).collect(), Vec::new())
        });
    }
    Ok(tally.finish(error_a + error_b))
}
