//! Bounds on the total variation between two matrix-product states, by reading their bits one after another.
//!
//! Only the likeliest prefixes are followed. Those set aside and those completed partition the outcomes, which
//! gives a lower bound, and the probability set aside limits how much more there can be.

use crate::budget::{Attempt, Meter};
use crate::circuit::Bit;
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO, weight};
use crate::decide::bounds::Bounds;
use crate::decide::event::Tally;
use crate::decide::finding::Finding;
use crate::pauli::{BitSet, Pauli};
use crate::sim::Mps;
use crate::sum::Sum;

struct Prefix {
    ones: BitSet,
    /// What is left of each state. Its weight is the prefix's probability.
    rests: [Vec<Complex>; 2],
    probabilities: [f64; 2],
}

/// Pushes a row vector through a matrix.
pub fn advance(rest: &[Complex], slice: &Matrix) -> Vec<Complex> {
    let mut next = vec![ZERO; slice.columns()];
    for (row, amplitude) in rest.iter().enumerate() {
        next.iter_mut().zip(slice.row(row)).for_each(|(sum, entry)| *sum += amplitude * entry);
    }
    next
}

/// Follows `beam` prefixes. Site k of each state is read into `bits[k]`, and the first is the centre.
pub fn search(states: [&Mps; 2], bits: &[Bit], beam: usize, meter: &Meter) -> Attempt<Finding> {
    let (mut tally, mut hidden) = (Tally::default(), Sum::default());
    let mut prefixes =
        vec![Prefix { ones: BitSet::default(), rests: [vec![ONE], vec![ONE]], probabilities: [1.0; 2] }];
    for (site, bit) in bits.iter().enumerate() {
        let slices = [0, 1].map(|value| states.map(|state| state.slice(site, value)));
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
    let (bounds, event) = tally.finish(2.0 * (states[0].error() + states[1].error()));
    let hidden: f64 = hidden.total();
    let distance = bounds.distance.filter(|distance| hidden <= 1e-14 + 1e-6 * distance);
    Ok(Finding { event: Some(event), ..Bounds { high: bounds.high + hidden, distance, ..bounds }.into() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::engines::mps::tests::lined_up;
    use crate::decide::pair::{Context, Pair};
    use crate::decide::testing::*;

    fn run(pair: &Pair, Context { meter, .. }: &Context) -> Attempt<Finding> {
        let ([a, b], bits) = lined_up(pair, meter);
        search([&a, &b], &bits, 64, meter)
    }

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(run);
    }

    #[test]
    fn its_bounds_hold_on_a_flat_state() {
        bounds_hold_on_a_flat_state(run, 22);
    }
}
