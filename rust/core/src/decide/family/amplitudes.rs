//! Proves wide mutants distinct from a few amplitudes each, with no state ever held.
//!
//! Outcomes are drawn from the original, eight at a time. Their amplitudes in each mutant come from variable elimination,
//! and [`sampling`](super::sampling) turns the changes into bounds. Each of the four looks at the draws so far errs with
//! a probability below 1e-13.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::WHOLE_QUBITS;
use super::sampling::{Change, least_mean, sampled_shift, shift};
use super::verdicts::Family;
use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::{Complex, distance_up_to_phase};
use crate::circuit::only_gates;
use crate::decide::bounds::Bounds;
use crate::decide::engines::sweep::DENSE_QUBITS;
use crate::decide::reduce::Aim;
use crate::decide::window::Window;
use crate::sim::elimination::{OUTCOMES, Plan, Step, Values, bias, draw};
use crate::sim::{ROUNDING_PER_GATE, is_clifford};
use crate::verdict::Proof;

const LOOKS: usize = 4;
/// How many members are held as steps at once.
const BATCH: usize = 64;
/// An outcome has an amplitude for each value of the qubits that are not measured.
const MOST_UNMEASURED: usize = 3;

/// It gives no distance and no class, so it is for states and outcomes that are too many to tabulate. A Clifford circuit
/// is left to the tableau.
pub fn cost(family: &Family) -> Option<f64> {
    let suits = match family.subject.statics() {
        Some(_) => family.qubits > WHOLE_QUBITS && unmeasured(family).len() <= MOST_UNMEASURED,
        None => family.qubits > DENSE_QUBITS && family.subject.is_of_vectors(),
    };
    let is_wanted = suits && family.aim != Aim::Closeness && family.is_pinned();
    (is_wanted && !family.gates.as_ref()?.iter().all(is_clifford)).then_some(0.0)
}

/// Compiled mutants come in small families, for which the sweeps that `outcome` needs are dear. So there it goes first.
pub fn compiled_cost(family: &Family) -> Option<f64> {
    (family.subject.done.peeled && family.question.sees_outcomes()).then(|| cost(family))?
}

fn unmeasured(family: &Family) -> Vec<usize> {
    let mut is_hidden = vec![family.question.sees_outcomes(); family.qubits];
    family.original.readout.iter().for_each(|(_, qubit)| is_hidden[usize::from(*qubit)] = false);
    (0..family.qubits).filter(|qubit| is_hidden[*qubit]).collect()
}

/// What one circuit has at one outcome.
#[derive(Clone, Copy)]
struct Seen {
    /// The amplitude, or where some qubits are not measured, the square root of the probability.
    amplitude: Complex,
    error: f64,
}

/// The outcomes that have been drawn up to some look.
#[derive(Clone)]
struct Draws<'a> {
    qubits: usize,
    steps: &'a [Step],
    unmeasured: Vec<usize>,
    /// The latest, side by side.
    latest: Vec<Values>,
    /// The original at each of them all.
    original: Vec<Seen>,
    /// The first draw of each outcome, which is given by the value of each qubit.
    firsts: BTreeMap<Vec<u8>, usize>,
}

/// A member that is being looked at.
struct Mutant {
    member: usize,
    /// The stretch of the original that its own steps replace.
    span: Range<usize>,
    steps: Vec<Step>,
    /// A bound on the rounding in the matrices of its own steps.
    rounding: f64,
    seen: Vec<Seen>,
}

impl Mutant {
    /// A small window is one step. In place of a wide one, the member's own gates serve.
    fn new(family: &Family, member: usize) -> Option<Self> {
        let (mutant, body) = (family.mutant(member).ok()?, &family.original.body);
        let Window { at, operator } = Window::new(body, &mutant.edits)?;
        let (span, steps, rounding) = if operator.is_small() {
            (at..at, vec![Step::of_subcircuit(&operator)], operator.rounding())
        } else {
            let span = family.members[member].span.clone();
            let gates = only_gates(mutant.edits.apply(body, span.clone()))?;
            (span, gates.iter().map(Step::of_gate).collect(), ROUNDING_PER_GATE * gates.len() as f64)
        };
        Some(Self { member, span, steps, rounding, seen: Vec::new() })
    }
}

pub fn run(family: &mut Family) {
    let members = family.batches(|progress| !progress.is_probed).concat();
    if members.is_empty() {
        return;
    }
    let steps: Vec<_> = family.gates().iter().map(Step::of_gate).collect();
    let (of_outcomes, tolerance) = (family.question.sees_outcomes(), family.question.tolerance);
    let (mut looks, mut random) = (Vec::new(), fastrand::Rng::with_seed(0));
    for batch in members.chunks(BATCH) {
        let mut open: Vec<_> = batch.iter().filter_map(|member| Mutant::new(family, *member)).collect();
        for look in 0..LOOKS {
            if open.is_empty() {
                break;
            }
            if look == looks.len() {
                let payers: Vec<_> = open.iter().map(|mutant| mutant.member).collect();
                let mut draws = looks.last().cloned().unwrap_or_else(|| Draws::new(family, &steps));
                if family.accounts.spend(&payers, |meter| draws.extend(&mut random, meter)).is_err() {
                    return;
                }
                looks.push(draws);
            }
            let draws: &Draws = &looks[look];
            let examine = |mutant: &mut Mutant| {
                let seen = family.accounts.spend(&[mutant.member], |meter| draws.of_mutant(mutant, meter));
                mutant.seen.extend(seen.ok()?);
                let slack = 4.0 * (ROUNDING_PER_GATE * steps.len() as f64 + mutant.rounding);
                let (low, is_promising) = draws.bound(&mutant.seen, of_outcomes, tolerance);
                Some((Bounds::at_least(low - slack, Proof::Simulation), is_promising))
            };
            let mut found = open.par_iter_mut().with_min_len(16).map(examine).collect::<Vec<_>>().into_iter();
            open.retain(|Mutant { member, .. }| {
                let Some((bounds, is_promising)) = found.next().flatten() else { return false };
                family.offer(*member, bounds);
                family.progress[*member].is_probed = true;
                is_promising && family.bounds[*member].is_err()
            });
        }
    }
}

impl<'a> Draws<'a> {
    fn new(family: &Family, steps: &'a [Step]) -> Self {
        let (qubits, unmeasured) = (family.qubits, unmeasured(family));
        Self { qubits, steps, unmeasured, latest: Vec::new(), original: Vec::new(), firsts: BTreeMap::new() }
    }

    fn extend(&mut self, random: &mut fastrand::Rng, meter: &Meter) -> Attempt<()> {
        let plan = Plan::new(self.qubits, self.steps, meter)?;
        // Drawing takes about this much, so there is no use in starting with less.
        meter.afford(plan.work * self.qubits as f64)?;
        self.latest = draw(self.qubits, self.steps, random, meter)?;
        self.unmeasured.iter().for_each(|qubit| self.latest[*qubit] = 0);
        for k in 0..OUTCOMES {
            let outcome = self.latest.iter().map(|values| values >> k & 1).collect();
            self.firsts.entry(outcome).or_insert(self.original.len() + k);
        }
        self.original.extend(self.seen(&plan, meter)?);
        Ok(())
    }

    fn of_mutant(&self, mutant: &Mutant, meter: &Meter) -> Attempt<[Seen; OUTCOMES]> {
        let steps = [&self.steps[..mutant.span.start], &mutant.steps, &self.steps[mutant.span.end..]];
        self.seen(&Plan::new(self.qubits, steps.into_iter().flatten(), meter)?, meter)
    }

    fn seen(&self, plan: &Plan, meter: &Meter) -> Attempt<[Seen; OUTCOMES]> {
        let parts = plan.amplitudes_over(&mut self.latest.clone(), &self.unmeasured, meter)?;
        Ok(std::array::from_fn(|k| Seen {
            amplitude: match &parts[..] {
                [whole] => whole.values[k],
                _ => parts.iter().map(|part| part.values[k].norm_sqr()).sum::<f64>().sqrt().into(),
            },
            error: parts.iter().map(|part| 2.0 * part.errors[k]).sum(),
        }))
    }

    /// A lower bound on a mutant's distance, and whether its changes are so large that more draws could prove more.
    fn bound(&self, mutant: &[Seen], of_outcomes: bool, tolerance: f64) -> (f64, bool) {
        let (all, firsts, bias) = (0..mutant.len(), self.firsts.values().copied(), bias(self.steps.len()));
        if of_outcomes {
            let change = |k: usize| {
                let (before, after) = (self.original[k], mutant[k]);
                Change::new((before.amplitude, after.amplitude), before.error.max(after.error))
            };
            let is_large = |change: Change| shift([change]) > 4.0 * tolerance * change.before.powi(2);
            let low = shift(firsts.map(change)).max(sampled_shift(all.clone().map(change), bias));
            return (low, all.map(change).any(is_large));
        }
        // Each amplitude is divided by the original's, so that the squares of the changes have a mean of at most the
        // square of the distance. It takes two draws to show a change of phase.
        let of_pair = |k: usize| self.gap(mutant, [k, k + 1], true).powi(2) / 2.0;
        let samples: Vec<_> = all.step_by(2).map(of_pair).collect();
        let sampled = least_mean(samples.iter().copied(), 2.0 * bias).sqrt();
        (
            self.gap(mutant, firsts, false).max(sampled),
            samples.iter().any(|sample| sample.sqrt() > 4.0 * tolerance),
        )
    }

    /// The least distance, up to phase, between the two circuits' amplitudes at some draws.
    fn gap(&self, mutant: &[Seen], draws: impl IntoIterator<Item = usize>, is_relative: bool) -> f64 {
        let (mut before, mut after, mut error) = (Vec::new(), Vec::new(), 0.0);
        for (original, mutant) in draws.into_iter().map(|k| (self.original[k], mutant[k])) {
            let unit = if is_relative { original.amplitude.norm_sqr().sqrt() + original.error } else { 1.0 };
            before.push(original.amplitude / unit);
            after.push(mutant.amplitude / unit);
            error += (original.error + mutant.error) / unit;
        }
        (distance_up_to_phase(&before, &after) - 2.0 * error).max(0.0)
    }
}
