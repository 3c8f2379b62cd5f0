//! Distributions of nearly Clifford circuits, which are flat on a few cosets of a subspace.
//!
//! A coset of V and one of W meet exactly if they lie in one coset of V + W, and then in |V ∩ W| outcomes. So
//! the overlap Σ min(p, q) is a short sum, however many outcomes there are.

use std::collections::BTreeMap;

use crate::Proof;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::Bit;
use crate::decide::bounds::Bounds;
use crate::decide::event::Event;
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair, Static};
use crate::pauli::{BitSet, Echelon, Narrow, Pauli, Wide};
use crate::sim::{Cosets, Simulator, Stabiliser};
use crate::sum::{self, Sum};

/// Outcomes that are tried from each coset once one has been found whose probability differs.
const TRIES: usize = 8;

struct Flat {
    space: Echelon<BitSet>,
    /// The probability of each coset, by its reduced member.
    atoms: BTreeMap<BitSet, f64>,
}

fn reduced(space: &Echelon<BitSet>, outcome: &BitSet) -> BitSet {
    let mut outcome = outcome.clone();
    space.reduce(&mut outcome);
    outcome
}

impl Flat {
    fn new(cosets: &Cosets) -> Self {
        let space = cosets.directions.iter().cloned().collect();
        Self { atoms: cosets.atoms.iter().map(|(member, p)| (reduced(&space, member), *p)).collect(), space }
    }

    fn probability(&self, outcome: &BitSet) -> f64 {
        self.atoms
            .get(&reduced(&self.space, outcome))
            .map_or(0.0, |p| p * (-(self.space.rows().len() as f64)).exp2())
    }
}

fn cosets<P: Pauli>(circuit: &Static, tolerance: f64, meter: &Meter) -> Attempt<Cosets> {
    let mut state = Stabiliser::<P>::new(circuit.qubits, tolerance);
    state.apply_all(&circuit.gates, meter)?;
    state.cosets(&circuit.readout, meter)
}

/// The least that it takes.
pub fn cost(pair: &Pair) -> Option<f64> {
    Some(pair.statics()?.iter().map(|one| 50.0 * one.gates.len() as f64).sum())
}

pub fn run(pair: &Pair, Context { meter, .. }: &Context) -> Attempt<Finding> {
    let [a, b] = pair.statics().ok_or(Obstacle::NotTried)?;
    let cosets = if a.qubits.max(b.qubits) <= Narrow::QUBITS { cosets::<Narrow> } else { cosets::<Wide> };
    let (a, b) = (cosets(a, pair.tolerance(), meter)?, cosets(b, pair.tolerance(), meter)?);
    let flats = [Flat::new(&a), Flat::new(&b)];
    let sum: Echelon<_> = a.directions.iter().chain(&b.directions).cloned().collect();
    // The share of a coset of V that one coset of W meets is |V ∩ W| / |V| = |W| / |V + W|.
    let shares = [&b, &a].map(|other| (other.directions.len() as f64 - sum.rows().len() as f64).exp2());
    let mut meeting = BTreeMap::<BitSet, [Vec<f64>; 2]>::new();
    for (side, flat) in flats.iter().enumerate() {
        flat.atoms.iter().for_each(|(member, p)| {
            meeting.entry(reduced(&sum, member)).or_default()[side].push(p * shares[side])
        });
    }
    let (mut overlap, mut fidelity) = (Sum::default(), 0.0);
    for [ps, qs] in meeting.values() {
        meter.spend((ps.len() * qs.len()) as f64)?;
        for (p, q) in ps.iter().flat_map(|p| qs.iter().map(move |q| (*p, *q))) {
            overlap += p.min(q);
            fidelity += (p * q).sqrt();
        }
    }
    let variation = f64::max(1.0 - overlap.total(), 0.0);
    let bounds = Bounds::computed(variation, a.error + b.error + sum::rounding(sum::RUN), Proof::Simulation);
    let hellinger = f64::max(1.0 - fidelity, variation * variation / 2.0);
    let event = (bounds.low > 0.0).then(|| Event { hellinger, ..telling_outcome(&flats) });
    Ok(Finding { event, ..bounds.into() })
}

/// An outcome whose probability differs, if there is any.
///
/// Within a coset of one distribution's subspace V, the other's probability is constant on each coset of V ∩ W, and
/// it is zero on all but as many of them as it has atoms. So one more try than that is sure to be enough.
fn telling_outcome(flats: &[Flat; 2]) -> Event {
    let mut best = Event::default();
    for (own, other) in [(&flats[0], &flats[1]), (&flats[1], &flats[0])] {
        let mut span = other.space.clone();
        let steps: Vec<_> =
            own.space.rows().iter().filter(|row| span.insert((*row).clone()).is_none()).collect();
        for mut outcome in own.atoms.keys().cloned() {
            for tried in 1..=other.atoms.len().max(TRIES) + 1 {
                let [p, q] = flats.each_ref().map(|flat| flat.probability(&outcome));
                if best.is_beaten_by(p, q) {
                    (best.ones, best.probabilities) =
                        (outcome.columns().map(|bit| bit as Bit).collect(), [p, q]);
                }
                // A Gray code reaches each combination of the steps once.
                match steps.get(tried.trailing_zeros() as usize) {
                    Some(step) if tried < TRIES || !best.is_telling() => outcome.xor(step),
                    _ => break,
                }
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::testing::*;

    #[test]
    fn it_decides_near_misses() {
        decides_outcomes(run);
    }

    #[test]
    fn its_bounds_hold_on_a_flat_state() {
        bounds_hold_on_a_flat_state(run, 14);
    }

    #[test]
    fn one_parity_among_many_coins_gives_a_telling_outcome() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..300 {
            let coins: String = (0..39).map(|qubit| format!("h q[{qubit}];")).collect();
            let parity: String =
                random.choose_multiple(0..39, 4).iter().map(|k| format!("cx q[{k}],q[39];")).collect();
            let [a, b] = ["", &parity].map(|more| circuit(40, &format!("{coins} {more} measure q->c;")));
            let Finding { bounds, event, .. } = finding(run, [&a, &b], at(Level::Outcome)).unwrap();
            let [p, q] = event.unwrap().probabilities;
            assert_eq!((bounds.distance, (p - q).abs()), (Some(0.5), 0.5f64.powi(39)));
        }
    }
}
