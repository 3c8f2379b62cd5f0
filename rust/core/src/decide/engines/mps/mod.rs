//! Distributions of matrix-product states.
//!
//! The two states are lined up so that site k of each is read into the same bit. A [`tree`] of likely prefixes settles
//! peaked distributions; which end it has to start from depends on the circuit, so it tries both. The [`Difference`]
//! settles spread ones.

mod difference;
mod tree;

use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::{Complex, Matrix, ZERO};
use crate::circuit::{Bit, GateOp, Qubit, Readout};
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::sim::{LazySwaps, Mps};
use crate::verdict::Verdict;
use difference::Difference;

/// How many prefixes, and how many bundles of prefixes, are followed at first.
const FIRST_BEAM: usize = 64;
const FIRST_BUNDLES: usize = 8;
/// An upper bound of so many tolerances is nearly a proof.
const NEARLY: f64 = 32.0;
/// The share of the work for more bundles, and then for more prefixes. Few searches that fail at first succeed later.
const WIDER_SHARES: [f64; 2] = [1.0 / 4.0, 1.0 / 16.0];
/// The part of the memory that is kept for the copies of a state, in each order and with each centre.
pub const COPIES_SHARE: f64 = 3.0 / 4.0;

/// Pushes a row vector through a matrix.
pub fn advance(rest: &[Complex], slice: &Matrix) -> Vec<Complex> {
    let mut next = vec![ZERO; slice.columns()];
    for (row, amplitude) in rest.iter().enumerate() {
        next.iter_mut().zip(slice.row(row)).for_each(|(sum, entry)| *sum += amplitude * entry);
    }
    next
}

/// The least that it takes.
pub fn cost(pair: &Pair) -> Option<f64> {
    let both = pair.parallel_statics().filter(|[a, _]| !a.readout.is_empty() && !pair.awaits_peeling())?;
    Some(both.iter().map(|one| 500.0 * one.gates.len() as f64).sum())
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let [a, b] = pair.parallel_statics().ok_or(Obstacle::NotTried)?;
    let (tolerance, meter) = (pair.tolerance(), &context.meter.beside(context.meter.bytes * COPIES_SHARE));
    let first = state_of(a.qubits, &a.gates, tolerance, meter)?;
    let second = state_of(b.qubits, &b.gates, tolerance, meter)?;
    Reference::new(first, &a.readout, meter)?.compare(second, &b.readout, tolerance, meter)
}

/// The state that some gates make from |0…0⟩, up to a phase on each basis state.
pub fn state_of(qubits: usize, gates: &[GateOp], tolerance: f64, meter: &Meter) -> Attempt<Mps> {
    let mut state = LazySwaps::new(qubits, tolerance);
    state.apply_up_to_phases(gates, meter)?;
    state.settled(meter)
}

/// A state that others are held against, as read from each end of its line.
pub struct Reference([Reading; 2]);

/// A state whose measured qubits come first, with its centre on the first of them.
struct Reading {
    state: Mps,
    /// For each of those sites, its position in the readout, and its bit.
    order: Vec<usize>,
    bits: Vec<Bit>,
}

impl Reading {
    fn new(state: Mps, readout: &Readout, meter: &Meter) -> Attempt<Self> {
        let mut order: Vec<_> = (0..readout.len()).collect();
        order.sort_by_cached_key(|k| state.line().iter().position(|qubit| *qubit == readout[*k].1));
        let bits = order.iter().map(|k| readout[*k].0).collect();
        Ok(Self { state: line_up(state, readout, &order, meter)?, order, bits })
    }
}

fn line_up(mut state: Mps, readout: &Readout, order: &[usize], meter: &Meter) -> Attempt<Mps> {
    state.arrange(&order.iter().map(|k| readout[*k].1).collect::<Vec<Qubit>>(), meter)?;
    state.focus(0, meter).map(|()| state)
}

impl Reference {
    pub fn new(state: Mps, readout: &Readout, meter: &Meter) -> Attempt<Self> {
        let backward = Reading::new(state.mirrored(), readout, meter)?;
        Ok(Self([Reading::new(state, readout, meter)?, backward]))
    }

    /// Bounds on the total variation from another state, whose readout is parallel to this one's.
    pub fn compare(&self, other: Mps, readout: &Readout, tolerance: f64, meter: &Meter) -> Attempt<Finding> {
        let is_final = |found: &Finding| {
            found.bounds.verdict(tolerance) != Verdict::Unknown || found.bounds.distance.is_some()
        };
        let [forward, backward] = &self.0;
        let other = line_up(other, readout, &forward.order, meter)?;
        let states = [&forward.state, &other];
        let found = tree::search(states, &forward.bits, FIRST_BEAM, meter)?;
        if is_final(&found) {
            return Ok(found);
        }
        let mirrored = line_up(other.mirrored(), readout, &backward.order, meter)?;
        let mirrored = [&backward.state, &mirrored];
        let from_behind = tree::search(mirrored, &backward.bits, FIRST_BEAM, meter)?;
        if is_final(&from_behind) {
            return Ok(from_behind);
        }
        // Where the likeliest outcomes have left little in doubt, some more of them will do.
        let readings = [(found, states, &forward.bits), (from_behind, mirrored, &backward.bits)];
        let nearest = readings.into_iter().min_by(|a, b| a.0.bounds.high.total_cmp(&b.0.bounds.high));
        if let Some((found, states, bits)) =
            nearest.filter(|(found, ..)| found.bounds.high <= NEARLY * tolerance)
        {
            // The tail of a peak, as in phase estimation, falls as 1/k.
            let beam = (1.25 * FIRST_BEAM as f64 * found.bounds.high / tolerance) as usize;
            let meter = meter.at_most(meter.left() / 2.0);
            if let Ok(found) =
                widen(beam.max(2 * FIRST_BEAM), is_final, |beam| tree::search(states, bits, beam, &meter))
            {
                return Ok(found);
            }
        }
        let by_difference = Difference::new(states, &forward.bits, tolerance, meter).and_then(|difference| {
            let meter = meter.at_most(meter.left() * WIDER_SHARES[0]);
            widen(FIRST_BUNDLES, is_final, |bundles| difference.bound(bundles, &meter))
        });
        let meter = meter.at_most(meter.left() * WIDER_SHARES[1]);
        by_difference.or_else(|_| {
            widen(8 * FIRST_BEAM, is_final, |beam| tree::search(states, &forward.bits, beam, &meter))
        })
    }
}

/// Repeats a search, ever wider, until it finds enough or the work runs out.
fn widen(
    mut width: usize,
    is_final: impl Fn(&Finding) -> bool,
    search: impl Fn(usize) -> Attempt<Finding>,
) -> Attempt<Finding> {
    loop {
        let found = search(width)?;
        if is_final(&found) {
            return Ok(found);
        }
        width = width.checked_mul(8).ok_or(Obstacle::Work)?;
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::decide::testing::*;

    /// The two states of a problem, ready to be read, and their bits.
    pub fn lined_up(pair: &Pair, meter: &Meter) -> ([Mps; 2], Vec<Bit>) {
        let both = pair.statics().unwrap();
        let [a, b] =
            both.each_ref().map(|one| state_of(one.qubits, &one.gates, pair.tolerance(), meter).unwrap());
        let Reading { state, order, bits } = Reading::new(a, &both[0].readout, meter).unwrap();
        ([state, line_up(b, &both[1].readout, &order, meter).unwrap()], bits)
    }

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(run);
    }
}
