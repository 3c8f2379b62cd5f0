//! The total variation between the outcomes of two circuits, by whichever way suits them.

mod branches;
mod cosets;
pub mod probes;
pub mod table;
mod tree;

use super::budget::{Attempt, Meter, Obstacle};
use super::finding::Finding;
use super::sweep::{DENSE_QUBITS, TABLEAU_TRIAL};
use super::window::{only_gates, position, support};
use crate::circuit::{Bit, GateOp, Readout, Split};
use crate::pauli::{Narrow, Wide};

/// An event whose probability differs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// The bits that read 1.
    pub ones: Vec<Bit>,
    /// The bits that may read anything. All others read 0.
    pub free: Vec<Bit>,
    /// Its probability under each circuit.
    pub probabilities: [f64; 2],
    /// The squared Hellinger distance 1 − Σ√(pq) between the two distributions, or a lower bound on it.
    pub hellinger: f64,
}

impl Event {
    /// About how many shots of one circuit rule out the other, with 95% confidence.
    pub fn shots(&self) -> f64 {
        (20f64.ln() / (-2.0 * (-self.hellinger.min(1.0)).ln_1p())).ceil().max(1.0)
    }
}

/// Sums over the parts of a partition of the outcomes, and remembers the part that differs most.
#[derive(Default)]
struct Tally {
    variation: f64,
    event: Event,
}

impl Tally {
    /// Adds one part, whose ones and free bits `bits` gives.
    #[inline]
    fn add(&mut self, p: f64, q: f64, bits: impl FnOnce() -> (Vec<Bit>, Vec<Bit>)) {
        self.variation += (p - q).abs() / 2.0;
        self.event.hellinger += (p.sqrt() - q.sqrt()).powi(2) / 2.0;
        let [best_p, best_q] = self.event.probabilities;
        if (p - q).abs() > (best_p - best_q).abs() {
            ((self.event.ones, self.event.free), self.event.probabilities) = (bits(), [p, q]);
        }
    }

    fn finish(self, error: f64) -> (Finding, Event) {
        (Finding::computed(self.variation, error + 1e-14, crate::Proof::Simulation), self.event)
    }
}

/// A circuit of gates and final measurements, on just the qubits that it uses.
pub struct Static {
    qubits: usize,
    gates: Vec<GateOp>,
    readout: Readout,
}

impl Static {
    pub fn new(circuit: &Split) -> Option<Self> {
        let gates = only_gates(circuit.body.iter())?;
        let mut used = support(&gates).to_vec();
        used.extend(circuit.readout.iter().map(|(_, qubit)| *qubit));
        used.sort_unstable();
        used.dedup();
        Some(Self {
            qubits: used.len(),
            gates: gates.iter().map(|gate| gate.renamed(|qubit| position(&used, qubit))).collect(),
            readout: circuit.readout.iter().map(|(bit, qubit)| (*bit, position(&used, *qubit))).collect(),
        })
    }
}

/// Whether two readouts write the same bits, and each from as many different qubits.
pub fn are_parallel(a: &Readout, b: &Readout) -> bool {
    let is_one_to_one = |readout: &Readout| {
        crate::circuit::repeated(&readout.iter().map(|(_, qubit)| *qubit).collect::<Vec<_>>()).is_none()
    };
    a.iter().map(|(bit, _)| bit).eq(b.iter().map(|(bit, _)| bit)) && is_one_to_one(a) && is_one_to_one(b)
}

/// A finding that decides the pair at `outcome`, and the event that differs most.
pub fn compare(a: &Split, b: &Split, tolerance: f64, meter: Meter) -> Attempt<(Finding, Event)> {
    let decisive =
        |found: Attempt<(Finding, Event)>| found.and_then(|found| found.0.decisive(tolerance).map(|_| found));
    let Some((first, second)) = Static::new(a).zip(Static::new(b)) else {
        return decisive(branches::compare(a, b, meter));
    };
    let (pair, qubits) = ([&first, &second], first.qubits.max(second.qubits));
    let parallel = are_parallel(&a.readout, &b.readout);
    let dense =
        || decisive(if parallel { table::compare(pair, meter) } else { branches::compare(a, b, meter) });
    let tableau = |work: f64| {
        let compare =
            if qubits <= Narrow::QUBITS { cosets::compare::<Narrow> } else { cosets::compare::<Wide> };
        decisive(compare(pair, tolerance, meter.at_most(work)))
    };
    let tree =
        || if parallel { decisive(tree::compare(pair, tolerance, meter)) } else { Err(Obstacle::Work) };
    let trial = TABLEAU_TRIAL + 1e3 * (first.gates.len() + second.gates.len()) as f64;
    if qubits <= DENSE_QUBITS - 5 {
        return dense().or_else(|obstacle| tableau(trial).map_err(|_| obstacle));
    }
    let quick = if qubits <= DENSE_QUBITS {
        tableau(trial).or_else(|_| dense()).or_else(|_| tree())
    } else {
        tableau(trial).or_else(|_| tree())
    };
    quick.or_else(|obstacle| {
        dense().map_err(|other| if other == Obstacle::Borderline { other } else { obstacle })
    })
}
