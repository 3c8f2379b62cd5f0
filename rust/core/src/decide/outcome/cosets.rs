//! Distributions of nearly Clifford circuits, which are flat on a few cosets of a subspace.
//!
//! A coset of V and one of W meet exactly if they lie in one coset of V + W, and then in |V ∩ W| outcomes. So
//! the overlap Σ min(p, q) is a short sum, however many outcomes there are.

use std::collections::BTreeMap;

use super::{Event, Static};
use crate::Proof;
use crate::circuit::Bit;
use crate::decide::budget::{Attempt, Meter};
use crate::decide::engine::{Cosets, Engine, Stabiliser};
use crate::decide::finding::Finding;
use crate::pauli::{BitSet, Echelon, Pauli};

/// Outcomes that are tried from each coset, in search of one whose probability differs.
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

pub(super) fn compare<P: Pauli>(
    pair: [&Static; 2],
    tolerance: f64,
    mut meter: Meter,
) -> Attempt<(Finding, Event)> {
    let [a, b] = pair.map(|circuit| {
        let mut state = Stabiliser::<P>::new(circuit.qubits, tolerance);
        state.apply_all(&circuit.gates, &mut meter)?;
        state.cosets(&circuit.readout, &mut meter)
    });
    let (a, b) = (a?, b?);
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
    let (mut overlap, mut fidelity) = (0.0, 0.0);
    for [ps, qs] in meeting.values() {
        meter.spend((ps.len() * qs.len()) as f64)?;
        for (p, q) in ps.iter().flat_map(|p| qs.iter().map(move |q| (*p, *q))) {
            (overlap, fidelity) = (overlap + p.min(q), fidelity + (p * q).sqrt());
        }
    }
    let variation = f64::max(1.0 - overlap, 0.0);
    let rounding = (a.atoms.len() + b.atoms.len() + 8) as f64 * f64::EPSILON;
    let event =
        Event { hellinger: f64::max(1.0 - fidelity, variation * variation / 2.0), ..telling_outcome(&flats) };
    Ok((Finding::computed(variation, a.error + b.error + rounding, Proof::Simulation), event))
}

fn telling_outcome(flats: &[Flat; 2]) -> Event {
    let mut random = fastrand::Rng::with_seed(0);
    let mut best = Event::default();
    for flat in flats {
        for (mut outcome, _) in flat.atoms.clone() {
            for _ in 0..TRIES {
                let [p, q] = flats.each_ref().map(|flat| flat.probability(&outcome));
                if (p - q).abs() > (best.probabilities[0] - best.probabilities[1]).abs() {
                    (best.ones, best.probabilities) =
                        (outcome.columns().map(|bit| bit as Bit).collect(), [p, q]);
                }
                flat.space
                    .rows()
                    .iter()
                    .filter(|_| random.bool())
                    .for_each(|direction| outcome.xor(direction));
            }
        }
    }
    best
}
