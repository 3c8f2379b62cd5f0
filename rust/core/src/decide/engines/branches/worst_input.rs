//! The distance of two outputs under the worst of their inputs.
//!
//! Listed inputs are compared one by one. Where any state may come in, the difference J of the two outputs under an
//! input that is entangled with the outside determines the answer, but its trace norm is only the *mean* over inputs.
//! The worst input's distance is at most ½‖Tr|J|‖, where the trace is over the output. Weighting the input by that
//! partial trace, again and again, brings the two bounds together (Watrous, *The Theory of Quantum Information*, 3.3,
//! has the program of which they are feasible points).

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::SQRT_2;
use std::ops::Range;

use nalgebra::DMatrix;

use super::experiment::{Experiment, Output};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::Bit;
use crate::circuit::matrix::{Complex, distance_up_to_phase};
use crate::decide::bounds::{Bounds, is_lost_in};
use crate::decide::event::Tally;
use crate::decide::finding::Finding;
use crate::pauli::{BitSet, Pauli};
use crate::sim::{ROUNDING_PER_GATE, Spectrum};
use crate::sum::{self, Sum};
use crate::verdict::{Proof, Verdict};

/// The input is weighted at most this often.
const ROUNDS: usize = 60;
/// The share of a weighting that stays spread over all inputs, which keeps it invertible.
const SPREAD: f64 = 1e-2;

/// What two outputs of one batch show.
pub fn distance(
    experiment: &Experiment,
    outputs: [&Output; 2],
    batch: Range<usize>,
    meter: &Meter,
) -> Attempt<Finding> {
    let [a, b] = outputs;
    let rounding = a.loss.rounding + b.loss.rounding + (experiment.qubits + 4) as f64 * ROUNDING_PER_GATE;
    let (skipped, columns) = (a.loss.skipped + b.loss.skipped, batch.len().next_power_of_two());
    if experiment.is_entangled() {
        let error = 2.0 * rounding * (columns as f64).sqrt() + skipped;
        return over_all_states(experiment, outputs, error, meter).map(Finding::from);
    }
    let error = 2.0 * rounding + skipped + sum::rounding(experiment.kept_size());
    let mut worst = (0, Bounds::computed(0.0, 0.0, Proof::Simulation));
    let mut high = 0f64;
    let variations = variations(outputs, columns);
    for (column, variation) in variations.iter().enumerate().take(batch.len()) {
        let (distance, own_error) = match experiment.question.sees_outcomes() {
            true => (variation.total(), sum::rounding(sum::RUN)),
            false => of_states(outputs, column, [columns, experiment.kept_size()], meter)?,
        };
        let bounds = Bounds::computed(distance, error + own_error, Proof::Simulation);
        high = high.max(bounds.high);
        if column == 0 || bounds.low > worst.1.low + error {
            worst = (column, bounds);
        }
    }
    let mut found = Finding::from(Bounds { high, ..worst.1 });
    found.input = Some(experiment.label(batch.start + worst.0));
    if experiment.question.sees_outcomes() && found.bounds.low > 0.0 {
        let mut tally = Tally::default();
        for (outcome, sums) in side_by_side(&a.probabilities, &b.probabilities) {
            let [p, q] = sums.map(|sums| sums.get(worst.0).map_or(0.0, |sum| sum.total()));
            tally.add(p, q, || (outcome.columns().map(|bit| bit as Bit).collect(), Vec::new()));
        }
        found.event = Some(tally.finish(0.0).1);
    }
    Ok(found)
}

/// Each key of either map, with what each has for it.
fn side_by_side<'a, T>(
    a: &'a BTreeMap<BitSet, Vec<T>>,
    b: &'a BTreeMap<BitSet, Vec<T>>,
) -> impl Iterator<Item = (&'a BitSet, [&'a [T]; 2])> {
    let keys: BTreeSet<_> = a.keys().chain(b.keys()).collect();
    keys.into_iter().map(move |key| (key, [a, b].map(|map| map.get(key).map_or(&[][..], Vec::as_slice))))
}

/// The total variation under each input.
fn variations([a, b]: [&Output; 2], columns: usize) -> Vec<Sum> {
    let mut variations = vec![Sum::default(); columns];
    for (_, sums) in side_by_side(&a.probabilities, &b.probabilities) {
        for (column, variation) in variations.iter_mut().enumerate() {
            let [p, q] = sums.map(|sums| sums.get(column).map_or(0.0, |sum| sum.total()));
            *variation += (p - q).abs() / 2.0;
        }
    }
    variations
}

/// The distance of the two states under one input, and a bound on the error of this computation.
fn of_states(
    [a, b]: [&Output; 2],
    column: usize,
    [columns, size]: [usize; 2],
    meter: &Meter,
) -> Attempt<(f64, f64)> {
    let (mut distance, mut error) = (0.0, 0.0);
    for (_, mixtures) in side_by_side(&a.mixtures, &b.mixtures) {
        let [own, other] =
            mixtures.map(|all| all.iter().skip(column).step_by(columns).copied().collect::<Vec<_>>());
        if a.is_pure && b.is_pure {
            return Ok((distance_up_to_phase(&own, &other), 0.0));
        }
        let spectrum = Spectrum::of_difference(&own, &other, size, meter)?;
        (distance, error) = (distance + spectrum.trace_norm() / 2.0, error + spectrum.error / 2.0);
    }
    Ok((distance, error))
}

fn over_all_states(
    experiment: &Experiment,
    [a, b]: [&Output; 2],
    error: f64,
    meter: &Meter,
) -> Attempt<Bounds> {
    let (inputs, question) = (experiment.inputs.count() as usize, experiment.question);
    let parts = side_by_side(&a.mixtures, &b.mixtures)
        .map(|(_, [own, other])| Spectrum::of_difference(own, other, inputs * experiment.kept_size(), meter));
    let parts = parts.collect::<Attempt<Vec<_>>>()?;
    let error = error + parts.iter().map(|part| part.error / 2.0).sum::<f64>();
    let is_pure = a.is_pure && b.is_pure;
    let measure = |trace: f64| if is_pure { vector_distance(trace) } else { trace };
    let as_bounds = |low: f64, high: f64| {
        let nearest = Bounds::computed(measure(low), 0.0, Proof::Simulation);
        let distance = nearest.distance.filter(|_| is_lost_in(measure(low), measure(high) - measure(low)));
        Bounds { low: measure(low - error), high: measure(high + error), distance, ..nearest }
    };

    let half_norm = parts.iter().map(Spectrum::trace_norm).sum::<f64>() / 2.0;
    // At `outcome` the outside is not looked at, so the mean is no lower bound. One outcome on its best input is.
    let is_outcome = question.sees_outcomes();
    let of_one_outcome =
        || parts.iter().filter_map(|part| Some(part.largest(f64::abs)?.1)).fold(0.0, f64::max);
    let (mut low, mut high) =
        (if is_outcome { of_one_outcome() } else { half_norm / inputs as f64 }, half_norm.min(1.0));
    let mut weighting = DMatrix::identity(inputs, inputs) / Complex::from(inputs as f64);
    for round in 0..ROUNDS {
        let verdict = as_bounds(low, high).verdict(question.tolerance);
        // The first round is cheap where the inputs are few, and often gives the distance itself.
        if verdict == Verdict::Equivalent || (verdict == Verdict::Distinct && (round > 0 || inputs > 32)) {
            break;
        }
        let found = match weighted(&parts, &weighting, meter) {
            Err(Obstacle::Work) if verdict == Verdict::Unknown => return Err(Obstacle::Work),
            Err(_) => break,
            Ok(found) => found,
        };
        low = low.max(if is_outcome && round == 0 {
            best_variation(&parts, meter).unwrap_or(0.0)
        } else {
            0.0
        });
        (low, high) = (if is_outcome { low } else { low.max(found.low) }, high.min(found.high));
        weighting = found.next;
    }
    Ok(as_bounds(low, high))
}

/// The distance of two pure states as vectors, from their trace distance.
fn vector_distance(trace: f64) -> f64 {
    let trace = trace.clamp(0.0, 1.0);
    trace * SQRT_2 / (1.0 + (1.0 - trace * trace).sqrt()).sqrt()
}

/// What one weighting of the inputs shows, and the next one to try.
struct Weighted {
    low: f64,
    high: f64,
    next: DMatrix<Complex>,
}

fn weighted(parts: &[Spectrum], weighting: &DMatrix<Complex>, meter: &Meter) -> Attempt<Weighted> {
    let (inputs, weights) = (weighting.nrows(), Spectrum::of(weighting, meter)?);
    let (root, inverse_root) = (weights.mapped(f64::sqrt), weights.mapped(|weight| 1.0 / weight.sqrt()));
    let (mut traced, mut error) = (DMatrix::zeros(inputs, inputs), 0.0);
    for part in parts {
        let length = part.vectors.nrows();
        meter.spend((2 * length * inputs * part.values.len()) as f64)?;
        // A vector, read as a matrix with a row for each input, is weighted from the left.
        let as_matrix = |spectrum: &Spectrum, k: usize| {
            DMatrix::from_column_slice(inputs, length / inputs, spectrum.vectors.column(k).as_slice())
                * Complex::from(spectrum.values[k].abs().sqrt())
        };
        let mut sides = [Vec::new(), Vec::new()];
        for (k, value) in part.values.iter().enumerate() {
            sides[usize::from(*value < 0.0)].extend((&root * as_matrix(part, k)).iter());
        }
        let spectrum = Spectrum::of_difference(&sides[0], &sides[1], length, meter)?;
        (0..spectrum.values.len())
            .map(|k| as_matrix(&spectrum, k))
            .for_each(|one| traced += &one * one.adjoint());
        error += spectrum.error;
    }
    let (norm, unweighted) =
        (traced.trace().re, Spectrum::of(&(&inverse_root * &traced * &inverse_root), meter)?);
    let largest = unweighted.largest(f64::abs).map_or(0.0, |(_, value)| value) + unweighted.error;
    // Undoing the weighting magnifies each error by up to the inverse of the least weight.
    let magnified = (error + norm * (weights.error + 1e-14)) * inputs as f64 / SPREAD;
    let spread = DMatrix::identity(inputs, inputs) * Complex::from(SPREAD / inputs as f64);
    let next = traced * Complex::from((1.0 - SPREAD) / norm) + spread;
    Ok(Weighted { low: (norm * (1.0 - 1e-12) - error) / 2.0, high: (largest + magnified) / 2.0, next })
}

/// The total variation under a good input: the best for one outcome, then the best for all that it makes likelier.
fn best_variation(parts: &[Spectrum], meter: &Meter) -> Attempt<f64> {
    let peaks = parts
        .iter()
        .filter_map(|part| part.largest(f64::abs).map(|(k, value)| (part.vectors.column(k), value)));
    let Some((first, _)) = peaks.max_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(0.0) };
    let (mut input, mut best) = (first.into_owned(), 0f64);
    for _ in 0..3 {
        meter.spend(parts.iter().map(|part| (input.len().pow(2) * part.values.len()) as f64).sum())?;
        let shift = |part: &&Spectrum| {
            part.vectors
                .ad_mul(&input)
                .iter()
                .zip(&part.values)
                .map(|(a, value)| value * a.norm_sqr())
                .sum::<f64>()
        };
        let gaining = parts.iter().filter(|part| shift(part) > 0.0).map(|part| part.mapped(|value| value));
        let event = Spectrum::of(
            &gaining.fold(DMatrix::zeros(input.len(), input.len()), |sum, one| sum + one),
            meter,
        )?;
        let Some((k, value)) = event.largest(f64::abs) else { break };
        (input, best) = (event.vectors.column(k).into_owned(), best.max(value - event.error));
    }
    Ok(best)
}
