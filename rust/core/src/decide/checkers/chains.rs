//! Distributions of matrix-product states.
//!
//! The two states are lined up so that site k of each is read into the same bit. A [`tree`] of likely prefixes settles
//! peaked distributions; which end it has to start from depends on the circuit, so it tries both. The [`Difference`]
//! settles spread ones.

use super::difference::Difference;
use super::tree;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::{Bit, GateOp, Qubit, Readout};
use crate::decide::problem::{Answer, Context, Finding, Outcomes, are_parallel};
use crate::sim::{LazySwaps, Mps};
use crate::verdict::Verdict;

/// How many prefixes, and how many bundles of prefixes, are followed at first.
const FIRST_BEAM: usize = 64;
const FIRST_BUNDLES: usize = 8;
/// The share of the work that wider searches may take.
const WIDER_SHARE: f64 = 1.0 / 16.0;

pub fn check<'a>(outcomes: &'a Outcomes, Context { options, mut meter, .. }: Context) -> Attempt<Answer<'a>> {
    let Some([a, b]) = outcomes.statics.as_ref().filter(|[a, b]| are_parallel(&a.readout, &b.readout)) else {
        return Ok(Answer::Pass);
    };
    let first = run(a.qubits, &a.gates, options.tolerance, &mut meter)?;
    let second = run(b.qubits, &b.gates, options.tolerance, &mut meter)?;
    let reference = Reference::new(first, &a.readout, &mut meter)?;
    reference.compare(second, &b.readout, options.tolerance, meter).map(Answer::Found)
}

/// The state that some gates make from |0…0⟩, up to a phase on each basis state.
pub fn run(qubits: usize, gates: &[GateOp], tolerance: f64, meter: &mut Meter) -> Attempt<Mps> {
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
    fn new(state: Mps, readout: &Readout, meter: &mut Meter) -> Attempt<Self> {
        let mut order: Vec<_> = (0..readout.len()).collect();
        order.sort_by_cached_key(|k| state.line().iter().position(|qubit| *qubit == readout[*k].1));
        let bits = order.iter().map(|k| readout[*k].0).collect();
        Ok(Self { state: line_up(state, readout, &order, meter)?, order, bits })
    }
}

fn line_up(mut state: Mps, readout: &Readout, order: &[usize], meter: &mut Meter) -> Attempt<Mps> {
    state.arrange(&order.iter().map(|k| readout[*k].1).collect::<Vec<Qubit>>(), meter)?;
    state.focus(0, meter).map(|()| state)
}

impl Reference {
    pub fn new(state: Mps, readout: &Readout, meter: &mut Meter) -> Attempt<Self> {
        let backward = Reading::new(state.mirrored(), readout, meter)?;
        Ok(Self([Reading::new(state, readout, meter)?, backward]))
    }

    /// Bounds on the total variation from another state, whose readout is parallel to this one's.
    pub fn compare(
        &self,
        other: Mps,
        readout: &Readout,
        tolerance: f64,
        mut meter: Meter,
    ) -> Attempt<Finding> {
        let is_final = |found: &Finding| {
            found.bounds.verdict(tolerance) != Verdict::Unknown || found.bounds.distance.is_some()
        };
        let [forward, backward] = &self.0;
        let other = line_up(other, readout, &forward.order, &mut meter)?;
        let states = [&forward.state, &other];
        let found = tree::search(states, &forward.bits, FIRST_BEAM, &mut meter)?;
        if is_final(&found) {
            return Ok(found);
        }
        let mirrored = line_up(other.mirrored(), readout, &backward.order, &mut meter)?;
        let found = tree::search([&backward.state, &mirrored], &backward.bits, FIRST_BEAM, &mut meter)?;
        if is_final(&found) {
            return Ok(found);
        }
        let wider = meter.at_most(meter.work * WIDER_SHARE);
        let by_difference =
            Difference::new(states, &forward.bits, tolerance, &mut meter).and_then(|difference| {
                widen(FIRST_BUNDLES, wider, is_final, |bundles, meter| difference.bound(bundles, meter))
            });
        by_difference.or_else(|_| {
            widen(8 * FIRST_BEAM, wider, is_final, |beam, meter| {
                tree::search(states, &forward.bits, beam, meter)
            })
        })
    }
}

/// Repeats a search, ever wider, until it finds enough or the work runs out.
fn widen(
    mut width: usize,
    mut meter: Meter,
    is_final: impl Fn(&Finding) -> bool,
    search: impl Fn(usize, &mut Meter) -> Attempt<Finding>,
) -> Attempt<Finding> {
    loop {
        let found = search(width, &mut meter)?;
        if is_final(&found) {
            return Ok(found);
        }
        width = width.checked_mul(8).ok_or(Obstacle::Work)?;
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;

    /// The two states of a problem, ready to be read, and their bits.
    pub fn lined_up(
        outcomes: &Outcomes,
        Context { options, mut meter, .. }: Context,
    ) -> ([Mps; 2], Vec<Bit>) {
        let pair = outcomes.statics.as_ref().unwrap();
        let [a, b] =
            pair.each_ref().map(|one| run(one.qubits, &one.gates, options.tolerance, &mut meter).unwrap());
        let Reading { state, order, bits } = Reading::new(a, &pair[0].readout, &mut meter).unwrap();
        ([state, line_up(b, &pair[1].readout, &order, &mut meter).unwrap()], bits)
    }

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(check);
    }
}
