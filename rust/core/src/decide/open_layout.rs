//! Where a layout leaves a choice, the distance is the least over all the placements that it allows.
//!
//! One placement that is close enough proves `equivalent`. To prove `distinct`, the choice must not matter, or every
//! placement must be tried.

use super::diagnosis::Diagnosis;
use super::layout::{Layout, Placement};
use super::problem::{Context, Finding, Pair, are_parallel};
use crate::budget::{Attempt, Obstacle};
use crate::circuit::Circuit;
use crate::options::{Level, Measurements};
use crate::peel::{all_permutations, identity, negligible};
use crate::verdict::Verdict;

/// The most placements that are tried one by one.
const MOST_PLACEMENTS: usize = 15_000;
/// The most ways in which the spare wires of a given layout are made to end.
const MOST_ENDINGS: usize = 24;

/// A circuit, one that is said to be routed from it, and what is known of the layout.
#[derive(Clone, Copy)]
pub struct Routing<'a> {
    pub source: &'a Circuit,
    pub routed: &'a Circuit,
    pub layout: &'a Layout,
    pub context: Context<'a>,
}

/// What holds over all the placements, and another than the likeliest if that one proves `equivalent`.
pub type Least = (Finding, Option<Placement>);

impl Routing<'_> {
    /// The placement to try first. It is the identity where there is nothing to go by.
    pub fn likeliest(self) -> Placement {
        if let Layout::Given(placement) = self.layout {
            return placement.clone();
        }
        let guess =
            Diagnosis::new([self.source, self.routed], self.context).and_then(|both| both.placement());
        let same = || identity(self.source.qubits);
        guess.map_or_else(|| Placement { initial: same(), last: same() }, |(placement, _)| placement)
    }

    /// Goes on from what was `found` under the likeliest placement, which was not `equivalent`.
    pub fn least(self, likeliest: &Placement, found: Attempt<Finding>) -> Attempt<Least> {
        match self.layout {
            Layout::Given(_) => self.over_spare_wires(likeliest, found),
            Layout::Auto => {
                self.regardless(likeliest, found).map_or_else(|| self.over_all(), |found| Ok((found, None)))
            }
        }
    }

    /// A layout does not say where the spare wires end. Only an operator shows that, and one that takes part in nothing
    /// but swaps has to end where it is seen to.
    fn over_spare_wires(self, given: &Placement, found: Attempt<Finding>) -> Attempt<Least> {
        let options = self.context.options;
        // Any permutation is at least √2 from the identity, but a trace distance is at most 1.
        let [a, b] = [self.source, self.routed].map(|circuit| circuit.split(&options));
        let apart = if Pair::between(&a, &b).is_dynamic() { 1.0 } else { std::f64::consts::SQRT_2 };
        let is_too_close = |found: &Finding| found.bounds.high + options.tolerance < apart;
        if options.level != Level::Unitary || options.has_inputs() || found.as_ref().is_ok_and(is_too_close) {
            return Ok((found?, None));
        }
        let (whole, unsure) = given.with_spare_wires(self.routed, negligible(options.tolerance));
        if unsure.len() < 2 {
            return Ok((found?, None));
        }
        let Some(orders) = all_permutations(unsure.len(), MOST_ENDINGS) else {
            let found = self.distinct_at(Level::State, given).ok_or(Obstacle::Placement)?;
            return Ok((as_lower_bound(found), None));
        };
        self.over(orders.into_iter().map(|order| {
            let mut last = whole.last.clone();
            unsure.iter().zip(order).for_each(|(spare, k)| last[*spare] = whole.last[unsure[usize::from(k)]]);
            Placement { initial: whole.initial.clone(), last }
        }))
    }

    /// A difference that no placement can mend: in the outcomes, or in a state of which every qubit is measured.
    fn regardless(self, likeliest: &Placement, found: Attempt<Finding>) -> Option<Finding> {
        let options = self.context.options;
        if options.has_inputs() || options.scope.observe.is_some() {
            return None;
        }
        let [a, b] = [self.source, self.routed].map(|circuit| circuit.split(&options));
        let follows =
            |((_, qubit), (_, wire)): (&(_, u16), &(_, u16))| likeliest.last[usize::from(*qubit)] == *wire;
        let is_pinned = options.level != Level::Outcome
            && a.readout.len() == a.qubits
            && are_parallel(&a.readout, &b.readout)
            && a.readout.iter().zip(&b.readout).all(follows)
            && Pair::between(&a, &b).is_static();
        let has_outcomes = matches!(options.measurements, Measurements::Keep | Measurements::Perform)
            && a.measures_something();
        let levels = [is_pinned.then_some(Level::State), has_outcomes.then_some(Level::Outcome)];
        levels.into_iter().flatten().find_map(|level| match level == options.level {
            true => found.clone().ok(),
            false => self.distinct_at(level, likeliest).map(as_lower_bound),
        })
    }

    fn over_all(self) -> Attempt<Least> {
        let wires = self.source.qubits.max(self.routed.qubits);
        let lasts = all_permutations(wires, MOST_PLACEMENTS).ok_or(Obstacle::Placement)?;
        // From |0…0⟩, it does not matter where a qubit starts.
        let initials =
            if self.context.options.starts_from_zeros() { vec![identity(wires)] } else { lasts.clone() };
        if initials.len() * lasts.len() > MOST_PLACEMENTS {
            return Err(Obstacle::Placement);
        }
        let ending = |initial: &Vec<_>| {
            lasts
                .iter()
                .map(|last| Placement { initial: initial.clone(), last: last.clone() })
                .collect::<Vec<_>>()
        };
        self.over(initials.iter().flat_map(ending).collect::<Vec<_>>().into_iter())
    }

    /// Tries each placement, on a share of the budget.
    fn over(self, placements: impl ExactSizeIterator<Item = Placement>) -> Attempt<Least> {
        let context = self.context.at_most(self.context.meter.work / placements.len() as f64);
        let (mut nearest, mut obstacle) = (None::<Finding>, None);
        for placement in placements {
            match self.decide(&placement, context) {
                Ok(found) if found.bounds.verdict(context.options.tolerance) == Verdict::Equivalent => {
                    return Ok((found, Some(placement)));
                }
                Ok(found) => {
                    nearest = nearest.filter(|so_far| so_far.bounds.low <= found.bounds.low).or(Some(found))
                }
                Err(stopped_by) => obstacle = Some(stopped_by),
            }
        }
        match (nearest, obstacle) {
            (Some(nearest), None) => Ok((as_lower_bound(nearest), None)),
            _ => Err(obstacle.unwrap_or(Obstacle::Placement)),
        }
    }

    fn distinct_at(self, level: Level, placement: &Placement) -> Option<Finding> {
        let found = self.decide(placement, self.context.at(level)).ok();
        found.filter(|found| found.bounds.verdict(self.context.options.tolerance) == Verdict::Distinct)
    }

    fn decide(self, placement: &Placement, context: Context) -> Attempt<Finding> {
        let placed = placement.undone(self.routed, negligible(context.options.tolerance));
        let [a, b] = [self.source, &placed].map(|circuit| circuit.split(&context.options));
        context.decide_between(&a, &b)
    }
}

fn as_lower_bound(found: Finding) -> Finding {
    Finding { trial: found.trial, ..found.bounds.as_lower_bound().into() }
}
