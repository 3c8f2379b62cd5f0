//! Bounds on the total variation between two matrix-product states, by reading their bits one after another.
//!
//! Only the likeliest prefixes are followed. Those set aside and those completed partition the outcomes, which
//! gives a lower bound, and the probability set aside limits how much more there can be.

use super::{Event, Static, Tally};
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO, weight};
use crate::circuit::{Bit, Qubit};
use crate::decide::budget::{Attempt, Meter, Obstacle};
use crate::decide::engine::{Engine, Mps};
use crate::decide::finding::Finding;
use crate::pauli::{BitSet, Pauli};
use crate::verdict::Verdict;

/// How many prefixes are followed at first, and what share of the work a wider search may take.
const FIRST_BEAM: usize = 64;
const SHARE: f64 = 1.0 / 16.0;

struct Prefix {
    ones: BitSet,
    /// What is left of each state. Its weight is the prefix's probability.
    rests: [Vec<Complex>; 2],
    probabilities: [f64; 2],
}

pub(super) fn compare(pair: [&Static; 2], tolerance: f64, mut meter: Meter) -> Attempt<(Finding, Event)> {
    let [a, b] = pair.map(|circuit| {
        let mut state = Mps::new(circuit.qubits, tolerance);
        state.apply_all(&circuit.gates, &mut meter).map(|()| state)
    });
    let mut states = [a?, b?];
    let mut order: Vec<_> = (0..pair[0].readout.len()).collect();
    order.sort_by_cached_key(|k| states[0].line().iter().position(|qubit| *qubit == pair[0].readout[*k].1));
    for (state, circuit) in states.iter_mut().zip(pair) {
        state.arrange(&order.iter().map(|k| circuit.readout[*k].1).collect::<Vec<Qubit>>(), &mut meter)?;
        state.focus(0, &mut meter)?;
    }
    let bits: Vec<_> = order.iter().map(|k| pair[0].readout[*k].0).collect();
    let (mut beam, mut meter) = (FIRST_BEAM, meter.at_most(meter.work * SHARE));
    loop {
        let (finding, event) = search(&states, &bits, beam, &mut meter)?;
        if finding.verdict(tolerance) != Verdict::Unknown || finding.distance.is_some() {
            return Ok((finding, event));
        }
        beam = beam.checked_mul(16).ok_or(Obstacle::Work)?;
    }
}

/// Pushes a row vector through a matrix.
pub(super) fn advance(rest: &[Complex], slice: &Matrix) -> Vec<Complex> {
    let mut next = vec![ZERO; slice.columns()];
    for (row, amplitude) in rest.iter().enumerate() {
        next.iter_mut().zip(slice.row(row)).for_each(|(sum, entry)| *sum += amplitude * entry);
    }
    next
}

fn search(states: &[Mps; 2], bits: &[Bit], beam: usize, meter: &mut Meter) -> Attempt<(Finding, Event)> {
    let (mut tally, mut hidden) = (Tally::default(), 0.0);
    let mut prefixes =
        vec![Prefix { ones: BitSet::default(), rests: [vec![ONE], vec![ONE]], probabilities: [1.0; 2] }];
    for (site, bit) in bits.iter().enumerate() {
        let slices = [0, 1].map(|value| states.each_ref().map(|state| state.slice(site, value)));
        let size: usize = slices[0].iter().map(|slice| slice.entries().len()).sum();
        meter.spend((2 * prefixes.len() * (size + 100)) as f64)?;
        meter.hold((3 * prefixes.len() * (slices[0][0].columns() + slices[0][1].columns() + 12)) as f64)?;
        for Prefix { mut ones, rests, .. } in std::mem::take(&mut prefixes) {
            for slices in &slices {
                let rests = [0, 1].map(|side| advance(&rests[side], &slices[side]));
                prefixes.push(Prefix {
                    ones: ones.clone(),
                    probabilities: rests.each_ref().map(|rest| weight(rest)),
                    rests,
                });
                ones.toggle(*bit as usize);
            }
        }
        let likelihood = |prefix: &Prefix| prefix.probabilities[0].min(prefix.probabilities[1]);
        prefixes.sort_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
        let free = &bits[site + 1..];
        let kept = if free.is_empty() {
            0
        } else {
            prefixes.iter().take(beam).take_while(|prefix| likelihood(prefix) > 1e-24).count()
        };
        for Prefix { ones, probabilities: [p, q], .. } in prefixes.drain(kept..) {
            hidden += if free.is_empty() { 0.0 } else { p.min(q) };
            tally.add(p, q, || (ones.columns().map(|bit| bit as Bit).collect(), free.to_vec()));
        }
    }
    let (finding, event) = tally.finish(2.0 * (states[0].error() + states[1].error()));
    let distance = finding.distance.filter(|distance| hidden <= 1e-14 + 1e-6 * distance);
    Ok((Finding { high: finding.high + hidden, distance, ..finding }, event))
}
