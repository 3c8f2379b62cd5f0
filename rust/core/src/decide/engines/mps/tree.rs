//! Bounds on the total variation between two matrix-product states, by reading their bits one after another.
//!
//! Only the likeliest prefixes are followed. Those set aside and those completed partition the outcomes, which
//! gives a lower bound, and the probability set aside limits how much more there can be.

use crate::budget::{Attempt, Meter};
use crate::circuit::Bit;
use crate::circuit::matrix::{Matrix, weight};
use crate::decide::bounds::Bounds;
use crate::decide::event::Tally;
use crate::decide::finding::Finding;
use crate::pauli::{BitSet, Pauli};
use crate::sim::{Mps, write_bit};
use crate::sum::Sum;

/// Follows `beam` prefixes. Site k of each state is read into `bits[k]`, and the first is the centre.
pub fn search(states: [&Mps; 2], bits: &[Bit], beam: usize, meter: &Meter) -> Attempt<Finding> {
    let (mut tally, mut hidden) = (Tally::default(), Sum::default());
    // Each prefix has the bits that read 1, and a row of what is left of each state. Its weight is the probability.
    let (mut ones, mut rests) = (vec![BitSet::default()], [Matrix::identity(1), Matrix::identity(1)]);
    for (site, bit) in bits.iter().enumerate() {
        let slices = states.map(|state| state.slices(site));
        let size: usize = slices.iter().map(|slices| slices.entries().len()).sum();
        meter.spend((ones.len() * (size / 2 + 100)) as f64)?;
        meter.hold((2 * ones.len() * (slices[0].columns() + slices[1].columns() + 12)) as f64)?;
        // Row 2k + b is the k-th prefix followed by b.
        let longer =
            [0, 1].map(|side| (&rests[side] * &slices[side]).with_columns(slices[side].columns() / 2));
        let ones_of = |row: usize| {
            let mut ones = ones[row / 2].clone();
            write_bit(&mut ones, *bit, row % 2 == 1);
            ones
        };
        let mut rows = Vec::from_iter(
            (0..2 * ones.len()).map(|row| (row, longer.each_ref().map(|all| weight(all.row(row))))),
        );
        let likelihood = |(_, [p, q]): &(usize, [f64; 2])| p.min(*q);
        rows.sort_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
        let free = &bits[site + 1..];
        let most = if free.is_empty() { 0 } else { beam };
        let kept = rows.iter().take(most).take_while(|row| likelihood(row) > 1e-24).count();
        for (row, [p, q]) in rows.drain(kept..) {
            hidden += if free.is_empty() { 0.0 } else { p.min(q) };
            tally.add(p, q, || (ones_of(row).columns().map(|bit| bit as Bit).collect(), free.to_vec()));
        }
        rests = longer.map(|all| Matrix::from_fn(kept, all.columns(), |k, column| all[(rows[k].0, column)]));
        ones = rows.iter().map(|(row, _)| ones_of(*row)).collect();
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
