//! Proves wide mutants distinct from a few amplitudes each, with no state ever held.
//!
//! Outcomes are drawn from the original, eight at a time. Their amplitudes in each mutant come from variable elimination,
//! and [`sampling`](super::sampling) turns the changes into bounds. Each of the four looks at the draws so far errs with
//! a probability below 1e-13. A mutant may spare all the likely outcomes, so the neighbours of one are looked at too.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::WHOLE_QUBITS;
use super::sampling::{Change, least_mean, sampled_shift, shift};
use super::verdicts::Family;
use crate::budget::{Attempt, Meter, Obstacle};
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
/// A relative change of so many tolerances is worth more draws.
const PROMISING: f64 = 4.0;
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

/// Eight outcomes side by side: the values of each qubit.
type Outcomes = Vec<Values>;

/// What one circuit has at one outcome.
#[derive(Clone, Copy)]
struct Seen {
    /// The amplitude, or where some qubits are not measured, the square root of the probability.
    amplitude: Complex,
    error: f64,
}

/// What the original and a mutant have at one outcome.
type Both = [Seen; 2];

/// A member without a verdict.
struct Candidate {
    member: usize,
    /// Both circuits at each draw so far.
    drawn: Vec<Both>,
    /// Whether its changes there are so large that more draws could prove more.
    is_promising: bool,
}

struct Original {
    steps: Vec<Step>,
    unmeasured: Vec<usize>,
    of_outcomes: bool,
}

pub fn run(family: &mut Family) {
    let (steps, of_outcomes) =
        (family.gates().iter().map(Step::of_gate).collect(), family.question.sees_outcomes());
    let original = Original { steps, unmeasured: unmeasured(family), of_outcomes };
    let members = family.batches(|progress| !progress.is_probed).concat().into_iter();
    let mut open: Vec<_> =
        members.map(|member| Candidate { member, drawn: Vec::new(), is_promising: true }).collect();
    let (tolerance, mut random, mut firsts) =
        (family.question.tolerance, fastrand::Rng::with_seed(0), BTreeMap::new());
    for look in 0..LOOKS {
        let Ok((drawn, seen)) = original.share(family, &open, |plan, meter| {
            // Drawing takes about this much, so there is no use in starting with less.
            meter.afford(plan.work * family.qubits as f64)?;
            let drawn = [draw(family.qubits, &original.steps, &mut random, meter)?];
            Ok((drawn.clone(), original.seen(plan, &drawn, meter)?))
        }) else {
            return;
        };
        for k in 0..OUTCOMES {
            firsts.entry(original.outcome(&drawn[0], k)).or_insert(look * OUTCOMES + k);
        }
        original.examine(family, &mut open, &drawn, &seen, |candidate, both| {
            candidate.drawn.extend(both);
            let (sampled, largest) = original.sampled_bound(&candidate.drawn);
            candidate.is_promising = largest > PROMISING * tolerance;
            sampled.max(original.certain_bound(firsts.values().map(|k| candidate.drawn[*k])))
        });
        if look == 0 {
            let likeliest = (0..OUTCOMES)
                .max_by(|a, b| seen[*a].amplitude.norm_sqr().total_cmp(&seen[*b].amplitude.norm_sqr()));
            let (around, count) = original.neighbours(&original.outcome(&drawn[0], likeliest.unwrap_or(0)));
            if let Ok(seen) = original.share(family, &open, |plan, meter| original.seen(plan, &around, meter))
            {
                original.examine(family, &mut open, &around, &seen[..count], |_, both| {
                    original.certain_bound(both)
                });
            }
        }
        open.retain(|candidate| candidate.is_promising);
    }
}

impl Original {
    /// Does some work on its plan, for all the candidates.
    fn share<T>(
        &self,
        family: &Family,
        open: &[Candidate],
        work: impl FnOnce(&Plan, &Meter) -> Attempt<T>,
    ) -> Attempt<T> {
        let payers: Vec<_> = open.iter().map(|candidate| candidate.member).collect();
        (!payers.is_empty()).then_some(()).ok_or(Obstacle::NotTried)?;
        family.accounts.spend(&payers, |meter| work(&Plan::new(family.qubits, &self.steps, meter)?, meter))
    }

    /// The k-th of some outcomes, as the value of each qubit. Those that are not measured have 0.
    fn outcome(&self, outcomes: &Outcomes, k: usize) -> Vec<bool> {
        let mut values: Vec<_> = outcomes.iter().map(|values| values >> k & 1 == 1).collect();
        self.unmeasured.iter().for_each(|qubit| values[*qubit] = false);
        values
    }

    /// An outcome with each measured qubit flipped in turn, and how many that makes.
    fn neighbours(&self, outcome: &[bool]) -> (Vec<Outcomes>, usize) {
        let measured: Vec<_> = (0..outcome.len()).filter(|qubit| !self.unmeasured.contains(qubit)).collect();
        let flipping = |qubits: &[usize]| {
            let mut outcomes: Outcomes = outcome.iter().map(|value| Values::from(*value) * !0).collect();
            qubits.iter().enumerate().for_each(|(k, qubit)| outcomes[*qubit] ^= 1 << k);
            outcomes
        };
        (measured.chunks(OUTCOMES).map(flipping).collect(), measured.len())
    }

    /// What the circuit of a plan has at some outcomes.
    fn seen(&self, plan: &Plan, all: &[Outcomes], meter: &Meter) -> Attempt<Vec<Seen>> {
        let mut seen = Vec::new();
        for outcomes in all {
            let parts = plan.amplitudes_over(&mut outcomes.clone(), &self.unmeasured, meter)?;
            seen.extend((0..OUTCOMES).map(|k| Seen {
                amplitude: match &parts[..] {
                    [whole] => whole.values[k],
                    _ => parts.iter().map(|part| part.values[k].norm_sqr()).sum::<f64>().sqrt().into(),
                },
                error: parts.iter().map(|part| 2.0 * part.errors[k]).sum(),
            }));
        }
        Ok(seen)
    }

    /// The same for a member, with a bound on how far rounding in the matrices of the steps has moved its distance. A
    /// small window is one step. In place of a wide one, the member's own gates serve.
    fn of_member(
        &self,
        family: &Family,
        member: usize,
        outcomes: &[Outcomes],
        meter: &Meter,
    ) -> Attempt<(Vec<Seen>, f64)> {
        let (mutant, body) = (family.mutant(member)?, &family.original.body);
        let Window { at, operator } = Window::new(body, &mutant.edits).ok_or(Obstacle::NotTried)?;
        let (span, own, rounding) = if operator.is_small() {
            (at..at, vec![Step::of_subcircuit(&operator)], operator.rounding())
        } else {
            let span = family.members[member].span.clone();
            let gates = only_gates(mutant.edits.apply(body, span.clone())).ok_or(Obstacle::NotTried)?;
            (span, gates.iter().map(Step::of_gate).collect(), ROUNDING_PER_GATE * gates.len() as f64)
        };
        let steps = [&self.steps[..span.start], &own, &self.steps[span.end..]];
        let seen =
            self.seen(&Plan::new(family.qubits, steps.into_iter().flatten(), meter)?, outcomes, meter)?;
        Ok((seen, 4.0 * (ROUNDING_PER_GATE * self.steps.len() as f64 + rounding)))
    }

    /// Gives each candidate the lower `bound` from some outcomes, at which the original has `seen`. Keeps those that
    /// could be examined, and are still open.
    fn examine(
        &self,
        family: &mut Family,
        open: &mut Vec<Candidate>,
        outcomes: &[Outcomes],
        seen: &[Seen],
        bound: impl Fn(&mut Candidate, Vec<Both>) -> f64 + Sync,
    ) {
        let low = |candidate: &mut Candidate| {
            let member = candidate.member;
            let found =
                family.accounts.spend(&[member], |meter| self.of_member(family, member, outcomes, meter));
            let (own, slack) = found.ok()?;
            Some(
                bound(candidate, seen.iter().zip(own).map(|(before, after)| [*before, after]).collect())
                    - slack,
            )
        };
        let mut lows = open.par_iter_mut().with_min_len(16).map(low).collect::<Vec<_>>().into_iter();
        open.retain(|Candidate { member, .. }| {
            let Some(low) = lows.next().flatten() else { return false };
            family.offer(*member, Bounds::at_least(low, Proof::Simulation));
            family.progress[*member].is_probed = true;
            family.bounds[*member].is_err()
        });
    }

    /// A lower bound on the distance, from outcomes that all differ.
    fn certain_bound(&self, outcomes: impl IntoIterator<Item = Both>) -> f64 {
        if self.of_outcomes { shift(outcomes.into_iter().map(change)) } else { gap(outcomes, false) }
    }

    /// A lower bound on the distance from independent draws, and the largest relative change among them.
    fn sampled_bound(&self, drawn: &[Both]) -> (f64, f64) {
        let bias = bias(self.steps.len());
        if self.of_outcomes {
            let changes = || drawn.iter().copied().map(change);
            return (sampled_shift(changes(), bias), changes().map(Change::relative).fold(0.0, f64::max));
        }
        // Each amplitude is divided by the original's, so that the squares of the changes have a mean of at most the
        // square of the distance. It takes two draws to show a change of phase.
        let samples = || drawn.chunks(2).map(|two| gap(two.iter().copied(), true).powi(2) / 2.0);
        (least_mean(samples(), 2.0 * bias).sqrt(), samples().fold(0.0, f64::max).sqrt())
    }
}

fn change([before, after]: Both) -> Change {
    Change::new((before.amplitude, after.amplitude), before.error.max(after.error))
}

/// The least distance, up to phase, between the two circuits' amplitudes at some outcomes.
fn gap(outcomes: impl IntoIterator<Item = Both>, is_relative: bool) -> f64 {
    let (mut before, mut after, mut error) = (Vec::new(), Vec::new(), 0.0);
    for [original, mutant] in outcomes {
        let unit = if is_relative { original.amplitude.norm_sqr().sqrt() + original.error } else { 1.0 };
        before.push(original.amplitude / unit);
        after.push(mutant.amplitude / unit);
        error += (original.error + mutant.error) / unit;
    }
    (distance_up_to_phase(&before, &after) - 2.0 * error).max(0.0)
}
