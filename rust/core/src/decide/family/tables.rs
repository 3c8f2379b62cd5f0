//! The total variation of each hash group from the original, from a table of all its outcomes.
//!
//! One walk goes backward through the original. It has the state at each position, and the gates after it as a fused
//! [`Tail`]. The mutants whose edits end there go through that tail four at a time.

use foldhash::HashMap;
use pulp::Arch;
use rayon::prelude::*;

use super::WHOLE_QUBITS;
use super::verdicts::Family;
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::Complex;
use crate::circuit::{Readout, only_gates};
use crate::decide::bounds::{Bounds, Relation};
use crate::decide::engines::outcome_table::{probabilities, rounding};
use crate::decide::engines::sweep::DENSE_QUBITS;
use crate::decide::pair::are_parallel;
use crate::decide::reduce::Aim;
use crate::random::gaussian;
use crate::sim::{Amplitude, Dense, Fingerprint, Lanes, PROBES, Simulator, Tail, is_clifford, weighted_sum};
use crate::simd::with_simd;
use crate::sum::{self, Sum};
use crate::verdict::Proof;

/// The share of the memory that the tail's tables may take.
const TAIL_SHARE: f64 = 1.0 / 8.0;
/// Fewer mutants than this do not repay the tail's tables, and are each run to the end.
const FEWEST_FOR_A_TAIL: usize = 12;
/// How many terms are added plainly. The rounding of a fingerprint grows with it.
const RUN: usize = 16;
/// The gap between two Gaussian fingerprints is below ‖p − q‖₂ / `SPREAD` with a probability of at most
/// `SPREAD`⁻⁶ / 6 = 3.8e-14.
const SPREAD: f64 = 128.0;
/// The share of the tolerance up to which fingerprints alone link two mutants.
const RADIUS: f64 = 1.0 / 8.0;

/// So much work for a table is well spent, even where less would prove a verdict.
const CHEAP: f64 = 1.5e5;

/// How many vectors are held at once, with the tables and weights.
const VECTORS: usize = 20;

/// The tail takes a mutant through its gates about four times as fast as they would one by one.
fn work(family: &Family) -> f64 {
    Dense::<Complex>::gate_cost(family.qubits) * (16 + family.gates().len() / 4) as f64
}

/// Above the width at which all are simulated whole, a Clifford circuit is left to the tableau.
pub fn cost(family: &Family) -> Option<f64> {
    (family.qubits <= DENSE_QUBITS).then(|| family.subject.parallel_statics())??;
    (family.qubits <= WHOLE_QUBITS || !family.gates().iter().all(is_clifford)).then(|| work(family))
}

/// It goes before the sweeps where they would cost more than all its tables, as for a few compiled mutants; and before
/// the probes where a table, which gives the distance, is cheap.
pub fn early_cost(family: &Family) -> Option<f64> {
    let (is_wide, cost) = (family.qubits > WHOLE_QUBITS, cost(family)?);
    let are_few = family.subject.done.peeled && family.undecided().count() <= if is_wide { 16 } else { 64 };
    (are_few || (is_wide && cost <= CHEAP)).then_some(cost)
}

pub fn run(family: &mut Family) {
    let (open, tolerance) = (family.open(), family.question.tolerance);
    let Ok(original) = family.accounts.spend(&open, |meter| Original::new(family, meter)) else { return };
    let (mut fingerprints, mut examined) = (Vec::new(), HashMap::default());
    family.by_groups(open, |family, members| {
        examined.extend(original.examine_all(family, members));
        let bounds = |member: &usize| {
            let found: &Examined = examined.get(member)?;
            fingerprints.extend(found.fingerprint.map(|fingerprint| (*member, fingerprint)));
            let error = found.rounding + rounding(&original.last);
            Bounds::computed(found.variation, error, Proof::Simulation).decisive(tolerance).ok()
        };
        members.iter().map(bounds).map(|bounds| bounds.ok_or(Obstacle::NotTried)).collect()
    });
    family.link(fingerprints, Relation::Equal, |(a, b, _)| {
        original.variation_between(&examined[&a], &examined[&b]).filter(|bound| *bound <= RADIUS * tolerance)
    });
}

/// What mutants are held against.
struct Original {
    last: Dense,
    probabilities: Vec<f64>,
    /// Seeded Gaussian weights for each outcome, if links are wanted. A distribution's fingerprint is their mean.
    weights: Vec<Lanes>,
    /// A bound on the rounding in a fingerprint.
    fingerprint_rounding: f64,
}

/// A mutant that has been run to the end of its edits.
struct Started {
    member: usize,
    state: Dense,
    readout: Readout,
}

struct Examined {
    variation: f64,
    /// A bound on the total variation between its computed distribution and its true one.
    rounding: f64,
    fingerprint: Option<Fingerprint>,
}

impl Original {
    fn new(family: &Family, meter: &Meter) -> Attempt<Self> {
        let readout = &family.original.readout;
        meter.hold((VECTORS << family.qubits) as f64)?;
        // The walk back costs as much again.
        meter.spend(Dense::<Complex>::gate_cost(family.qubits) * family.gates().len() as f64)?;
        let mut last = Dense::new(family.qubits, meter)?;
        last.apply_all(family.gates(), meter)?;
        let probabilities = probabilities(last.amplitudes().iter().copied(), readout);
        let (mut random, mut weights) = (fastrand::Rng::with_seed(0), Vec::new());
        if family.aim != Aim::Differences {
            weights.resize_with(probabilities.len(), || {
                Lanes::side_by_side((0..PROBES).map(|_| gaussian(&mut random)))
            });
        }
        let squares = weights.iter().map(|weights| weights.0.iter().map(Complex::norm_sqr).sum::<f64>());
        let fingerprint_rounding = sum::rounding(RUN) * squares.fold(0.0, f64::max).sqrt();
        Ok(Self { last, probabilities, weights, fingerprint_rounding })
    }

    /// What is found for some of `members`.
    fn examine_all(&self, family: &Family, members: &[usize]) -> Vec<(usize, Examined)> {
        let (accounts, has_tail) = (&family.accounts, members.len() >= FEWEST_FOR_A_TAIL);
        let end_of =
            |member: &usize| if has_tail { family.members[*member].span.end } else { family.gates().len() };
        let mut order = members.to_vec();
        order.sort_by_key(|member| std::cmp::Reverse(end_of(member)));
        let (mut state, mut tail) =
            (self.last.clone(), Tail::new(family.qubits, accounts.bytes * TAIL_SHARE));
        let (mut position, mut found) = (family.gates().len(), Vec::new());
        for here in order.chunk_by(|a, b| end_of(a) == end_of(b)) {
            let passed = &family.gates()[end_of(&here[0])..position];
            state.undo_all(passed, &Meter::of(f64::INFINITY, 0.0)).expect("it has been paid for");
            passed.iter().rev().for_each(|gate| tail.put_first(gate));
            position -= passed.len();
            let batches = here.par_chunks(Lanes::LANES).with_min_len((1 << 10) >> family.qubits.min(10));
            found.par_extend(batches.flat_map_iter(|batch| {
                let started = |member: &usize| {
                    accounts.spend(&[*member], |meter| start(family, *member, position, &state, meter)).ok()
                };
                self.finish(batch.iter().filter_map(started).collect(), &tail)
            }));
        }
        found
    }

    /// Runs mutants through the tail, side by side if there are several.
    fn finish(&self, batch: Vec<Started>, tail: &Tail) -> Vec<(usize, Examined)> {
        let error = |one: &Started| rounding(&one.state) + 2.0 * tail.error();
        if batch.len() <= 1 || tail.is_empty() {
            let alone = batch.into_iter().map(|one| {
                let (error, mut vector) = (error(&one), one.state.into_amplitudes());
                tail.apply(&mut vector);
                (one.member, self.examine(&probabilities(vector.into_iter(), &one.readout), error))
            });
            return alone.collect();
        }
        let at = |index: usize| Lanes::side_by_side(batch.iter().map(|one| one.state.amplitudes()[index]));
        let mut vector: Vec<_> = (0..self.last.amplitudes().len()).map(at).collect();
        tail.apply(&mut vector);
        let examine = |(k, one): (usize, &Started)| {
            let own = probabilities(vector.iter().map(|lanes| lanes.0[k]), &one.readout);
            (one.member, self.examine(&own, error(one)))
        };
        batch.iter().enumerate().map(examine).collect()
    }

    fn examine(&self, own: &[f64], rounding: f64) -> Examined {
        let (mut gaps, mut means) = (Sum::default(), Sum::<Lanes>::default());
        for (own, expected) in own.chunks(RUN).zip(self.probabilities.chunks(RUN)) {
            gaps += own.iter().zip(expected).map(|(p, q)| (p - q).abs()).sum::<f64>();
        }
        with_simd!(Arch::new(), |simd| for (own, weights) in own.chunks(RUN).zip(self.weights.chunks(RUN)) {
            means += weighted_sum(simd, weights, own);
        });
        let fingerprint = Fingerprint { space: 0, amplitudes: std::array::from_fn(|k| means.total().0[k]) };
        Examined {
            variation: gaps.total() / 2.0,
            rounding,
            fingerprint: (!self.weights.is_empty()).then_some(fingerprint),
        }
    }

    /// A bound on the total variation between two mutants. On N outcomes it is at most √N·‖p − q‖₂ / 2.
    fn variation_between(&self, a: &Examined, b: &Examined) -> Option<f64> {
        let pairs = a.fingerprint?.amplitudes.into_iter().zip(b.fingerprint?.amplitudes);
        let gap =
            pairs.map(|(a, b)| (a - b).norm_sqr()).sum::<f64>().sqrt() + 2.0 * self.fingerprint_rounding;
        Some((self.weights.len() as f64).sqrt() * SPREAD * gap / 2.0 + a.rounding + b.rounding)
    }
}

/// Runs a member to an `end` past its edits, given the original's state there.
fn start(family: &Family, member: usize, end: usize, reached: &Dense, meter: &Meter) -> Attempt<Started> {
    let (mutant, span) = (family.mutant(member)?, family.members[member].span.start..end);
    let readout = mutant.of(family.original).readout.clone();
    are_parallel(&family.original.readout, &readout).then_some(()).ok_or(Obstacle::NotTried)?;
    meter.spend(work(family))?;
    // The state before the edits is had from whichever side is nearer.
    let (mut state, from) = if span.len() < span.start {
        let mut state = reached.clone();
        state.undo_all(&family.gates()[span.clone()], meter)?;
        (state, span.start)
    } else {
        (Dense::new(family.qubits, meter)?, 0)
    };
    let own = only_gates(mutant.edits.apply(&family.original.body, from..span.end));
    state.apply_all(&own.ok_or(Obstacle::NotTried)?, meter)?;
    Ok(Started { member, state, readout })
}
