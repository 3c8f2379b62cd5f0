//! Where a layout leaves a choice, the distance is the least over all the placements that it allows.
//!
//! One placement that is close enough proves `equivalent`. To prove `distinct`, the choice must not matter, or every
//! placement must be tried.

use crate::budget::Obstacle;
use crate::circuit::Circuit;
use crate::decide::{Bounds, Finding, Judge, Relation, are_parallel};
use crate::explain::Diagnosis;
use crate::layout::{Layout, Placement};
use crate::peel::{all_permutations, identity, negligible};
use crate::question::{Inputs, Level, Measurements, Options, Scope};
use crate::verdict::Proof;

/// The most placements that are tried one by one.
const MOST_PLACEMENTS: usize = 15_000;
/// The most ways in which the spare wires of a given layout are made to end.
const MOST_ENDINGS: usize = 24;
/// Most placements are soon ruled out, so each may take this many times its even share of the work.
const FIRST_COME: f64 = 8.0;

/// A circuit, one that is said to be routed from it, and what is known of the layout.
#[derive(Clone, Copy)]
pub struct Routing<'a> {
    pub source: &'a Circuit,
    pub routed: &'a Circuit,
    pub layout: &'a Layout,
    pub judge: &'a Judge<'a>,
}

/// What holds over all the placements, and another than the likeliest if that one proves `equivalent`.
pub type Least = (Finding, Option<Placement>);

impl Routing<'_> {
    fn allows(self, placement: &Placement) -> bool {
        placement.missing_wire([self.source, self.routed], self.judge.options.scope).is_none()
    }

    /// The placement to try first. It is the identity where there is nothing to go by.
    pub fn likeliest(self) -> Placement {
        if let Layout::Given(placement) = self.layout {
            return placement.clone();
        }
        let guess = Diagnosis::new([self.source, self.routed], self.judge.share(0.5))
            .and_then(|both| both.placement());
        let same = || Placement { initial: identity(self.source.qubits), last: identity(self.source.qubits) };
        guess.map(|(placement, _)| placement).filter(|placement| self.allows(placement)).unwrap_or_else(same)
    }

    /// Goes on from what was `found` under the likeliest placement, which was not `equivalent`.
    pub fn least(self, likeliest: &Placement, found: Finding) -> Least {
        match self.layout {
            Layout::Given(_) => self.over_spare_wires(likeliest, found),
            Layout::Auto => {
                self.regardless(likeliest, found).map_or_else(|| self.over_all(), |found| (found, None))
            }
        }
    }

    /// A layout does not say where the spare wires end. That shows only if they take inputs and are then looked at. One
    /// that takes part in nothing but swaps has to end where it is seen to.
    fn over_spare_wires(self, given: &Placement, found: Finding) -> Least {
        let options = self.judge.options.simplified();
        let take_inputs = matches!(options.scope.inputs, Inputs::Basis(None) | Inputs::Any(None))
            || (options.level == Level::Unitary && !options.has_inputs());
        let are_seen = options.scope.observe.is_none()
            && (options.level != Level::Outcome || options.measurements == Measurements::All);
        // A permutation moves some basis state by 1 or more in every measure.
        let is_too_close = found.bounds.high + options.tolerance < 1.0;
        let (whole, unsure) = given.with_spare_wires(self.routed, negligible(options.tolerance));
        if !take_inputs || !are_seen || is_too_close || unsure.len() < 2 {
            return (found, None);
        }
        let Some(orders) = all_permutations(unsure.len(), MOST_ENDINGS) else {
            // While the spare wires are clean, their order makes no difference.
            let scopes =
                [options.scope.without_inputs(), options.scope.fixed_at(options.level, self.source.qubits)];
            let with_clean_spares =
                |scope| Options { level: options.level.max(Level::State), scope, ..options };
            let found = scopes
                .iter()
                .find_map(|scope| self.distinct_under(with_clean_spares(scope), given, self.judge));
            return (found.unwrap_or_else(|| Obstacle::Placement.into()), None);
        };
        self.over(orders.into_iter().map(|order| {
            let mut last = whole.last.clone();
            unsure.iter().zip(order).for_each(|(spare, k)| last[*spare] = whole.last[unsure[usize::from(k)]]);
            Placement { initial: whole.initial.clone(), last }
        }))
    }

    /// A difference that no placement can mend: in the outcomes, or in a state of which every qubit is measured.
    fn regardless(self, likeliest: &Placement, found: Finding) -> Option<Finding> {
        let options = self.judge.options;
        if options.has_inputs() || options.scope.observed_qubits().next().is_some() {
            return None;
        }
        let splits @ [a, b] = &self.judge.split([self.source, self.routed]);
        let follows =
            |((_, qubit), (_, wire)): (&(_, u16), &(_, u16))| likeliest.last[usize::from(*qubit)] == *wire;
        let is_pinned = options.level != Level::Outcome
            && a.readout.len() == a.qubits
            && are_parallel(&a.readout, &b.readout)
            && a.readout.iter().zip(&b.readout).all(follows)
            && self.judge.pair(splits).is_static;
        let has_outcomes = matches!(options.measurements, Measurements::Keep | Measurements::Perform)
            && a.measures_something();
        let levels = [is_pinned.then_some(Level::State), has_outcomes.then_some(Level::Outcome)];
        levels.into_iter().flatten().find_map(|level| match level == options.level {
            true => Some(found.clone()).filter(|found| found.obstacles.is_empty() || level == Level::Outcome),
            false => self.distinct_under(Options { level, ..options }, likeliest, self.judge),
        })
    }

    fn over_all(self) -> Least {
        let wires = self.source.qubits.max(self.routed.qubits);
        let lasts = all_permutations(wires, MOST_PLACEMENTS).unwrap_or_default();
        // From |0…0⟩, it does not matter where a qubit starts.
        let is_free = self.judge.options.starts_from_zeros();
        if lasts.is_empty() || (!is_free && lasts.len().pow(2) > MOST_PLACEMENTS) {
            return (Obstacle::Placement.into(), None);
        }
        let ending = |last: &Vec<_>| {
            let initials = if is_free { std::slice::from_ref(last) } else { &lasts[..] };
            initials
                .iter()
                .map(|initial| Placement { initial: initial.clone(), last: last.clone() })
                .collect::<Vec<_>>()
        };
        self.over(
            lasts
                .iter()
                .flat_map(ending)
                .filter(|placement| self.allows(placement))
                .collect::<Vec<_>>()
                .into_iter(),
        )
    }

    /// Tries each placement, on a share of the budget.
    fn over(self, placements: impl ExactSizeIterator<Item = Placement>) -> Least {
        let (mut nearest, count) =
            (Finding::from(Bounds::at_least(f64::INFINITY, Proof::Window)), placements.len());
        // One state with another letter on each wire rules out most placements, for far less than an operator costs.
        let (options, letters) =
            (self.judge.options, b"+r0-l1".iter().cycle().take(self.source.qubits).copied());
        let scope = &Scope { inputs: Inputs::Listed([letters.collect()].into()), ..Scope::default() };
        let is_of_operators =
            options.level == Level::Unitary && !options.is_scoped() && !options.renames_qubits();
        let screening = is_of_operators.then_some(Options { level: Level::State, scope, ..options });
        for (tried, placement) in placements.enumerate() {
            let judge = self.judge.share((FIRST_COME / (count - tried) as f64).min(1.0));
            let mut found = (screening.and_then(|options| self.distinct_under(options, &placement, &judge)))
                .unwrap_or_else(|| self.decide(&placement, &judge));
            if found.bounds.high <= self.judge.options.tolerance {
                return (found, Some(placement));
            }
            if found.bounds.low < nearest.bounds.low {
                std::mem::swap(&mut found, &mut nearest);
            }
            nearest.obstacles.extend(found.obstacles);
        }
        (as_lower_bound(nearest), None)
    }

    /// A proof of `distinct` under weaker options.
    fn distinct_under(self, options: Options, placement: &Placement, judge: &Judge) -> Option<Finding> {
        Some(as_lower_bound(self.decide(placement, &judge.under(options, 0.5))))
            .filter(|found| found.obstacles.is_empty() && found.bounds.low > options.tolerance)
    }

    fn decide(self, placement: &Placement, judge: &Judge) -> Finding {
        judge.decide([self.source, &placement.undone(self.routed, negligible(judge.options.tolerance))])
    }
}

fn as_lower_bound(found: Finding) -> Finding {
    Finding { bounds: Relation::AtLeast.carry(found.bounds, 0.0), event: None, ..found }
}
