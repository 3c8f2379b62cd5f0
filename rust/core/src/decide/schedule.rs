//! Runs a table of methods in rounds, under a cap that grows fourfold, until the bounds decide.
//!
//! In each round, every method whose estimated cost is within its share of the cap gets that share to spend, in the
//! order of the table. One that runs out of work is tried again in the next round, and any other has had its turn. So
//! cheap methods come first, and a hopeless one costs no more than a small multiple of the one that decides. The
//! rounds do not depend on the budget, which only ends them: a larger budget never delays a verdict.

use super::family::{self, Family};
use super::finding::Finding;
use super::pair::{Context, Pair};
use super::reduce::Make;
use crate::budget::{Attempt, Obstacle};
use crate::circuit::Op;
use crate::verdict::Verdict;

/// The cap of the first round: a few milliseconds.
const FIRST_CAP: f64 = 4e6;
const GROWTH: f64 = 4.0;
/// How much more than its estimate a method gets, where the cap leaps to it.
const MARGIN: f64 = 1.5;
/// The first case of a reduction nearly always shows what any does, so each further one gets this part of its share.
const FURTHER_CASE: f64 = 1.0 / 8.0;
/// The work of starting on a pair, and what each operation adds to it.
const PAIR_COST: f64 = 2000.0;
const OPERATION_COST: f64 = 30.0;

/// One row of the table.
pub struct Method {
    /// What it does, in the words that users see among the steps of a proof.
    pub name: &'static str,
    /// Its part of each round's cap. A long shot has a small one, and a reduction that loses nothing a large one.
    pub share: f64,
    /// Whether no later row can be used on a pair that this one suits.
    pub is_exclusive: bool,
    pub action: Action,
}

/// A cost is an estimate of the work, for each member in the case of a family. There is none where a method does not suit.
pub enum Action {
    Pair {
        cost: fn(&Pair) -> Option<f64>,
        run: fn(&Pair, &Context) -> Attempt<Finding>,
    },
    Family {
        cost: fn(&Family) -> Option<f64>,
        run: fn(&mut Family),
    },
    /// Makes each of so many cases of a pair, or of a whole family.
    Both {
        make: Make,
        cases: usize,
        family_cases: usize,
    },
}

/// What becomes of a method after its turn in a round.
enum Turn {
    /// It wants another, once it may spend this much.
    Again(f64),
    Over,
    /// No method has anything more to do.
    Last,
}

/// Gives a `turn` to each case of each method, with what it may spend, for as long as any wants another.
fn in_rounds(
    table: &[Method],
    cases: fn(&Action) -> usize,
    mut turn: impl FnMut(&Method, usize, f64) -> Turn,
) {
    let all = table.iter().flat_map(|method| (0..cases(&method.action)).map(move |case| (method, case)));
    let (mut waiting, mut cap): (Vec<_>, _) = (all.collect(), FIRST_CAP);
    while !waiting.is_empty() {
        let mut due_at = vec![f64::INFINITY];
        for (method, case) in std::mem::take(&mut waiting) {
            let share = method.share * if case == 0 { 1.0 } else { FURTHER_CASE };
            match turn(method, case, cap * share) {
                Turn::Again(cost) => {
                    waiting.push((method, case));
                    due_at.push(cost / share);
                }
                Turn::Over => {}
                Turn::Last => return,
            }
        }
        // A method with no rival would only be stopped and started again, so the cap leaps to where it gets one.
        due_at.sort_by(f64::total_cmp);
        cap = due_at.get(1).map_or(cap, |rival| rival.max(cap * GROWTH));
    }
}

/// A verdict on a pair, or else the tightest bounds that were reached and all that stood in the way.
pub fn decide_pair(table: &[Method], pair: &Pair, context: &Context) -> Finding {
    context.meter.book(PAIR_COST + OPERATION_COST * pair.length());
    let suits = |method: &&Method| matches!(method.action, Action::Pair { cost, .. } if cost(pair).is_some());
    let exclusive = table.iter().filter(|method| method.is_exclusive).find(suits);
    let cases = |action: &Action| match action {
        Action::Pair { .. } => 1,
        Action::Family { .. } => 0,
        Action::Both { cases, .. } => *cases,
    };
    let mut known = Finding::from(Obstacle::NoMethod);
    if !pair.is_static && pair.ops().any(|op| matches!(op.unconditioned(), Op::Opaque(_))) {
        known.obstacles.insert(Obstacle::Opaque);
    }
    in_rounds(exclusive.map_or(table, std::slice::from_ref), cases, |method, case, allowance| {
        let (is_capped, own) = (allowance < context.meter.left(), context.at_most(allowance));
        let found = match method.action {
            Action::Pair { cost, run } => match cost(pair) {
                Some(cost) if cost > allowance => return Turn::Again(cost * MARGIN),
                cost => cost.map(|_| run(pair, &own)),
            },
            Action::Both { make, .. } => make(pair, case).map(|reduction| reduction.decide(pair, &own)),
            Action::Family { .. } => None,
        };
        let Some(found) = found else { return Turn::Over };
        let mut found = found.unwrap_or_else(Finding::from);
        found.steps.insert(0, method.name);
        if found.bounds.verdict(pair.tolerance()) != Verdict::Unknown {
            found.obstacles.clear();
            known = found;
            return Turn::Last;
        }
        let goes_on = is_capped && found.obstacles.remove(&Obstacle::Work);
        known.tighten(found, pair.question.ceiling);
        if goes_on { Turn::Again(0.0) } else { Turn::Over }
    });
    known
}

/// Bounds the distance of each member of a family, and links those that are close.
pub fn decide_family(table: &[Method], family: &mut Family) {
    let cases = |action: &Action| match action {
        Action::Pair { .. } => 0,
        Action::Family { .. } => 1,
        Action::Both { family_cases, .. } => *family_cases,
    };
    in_rounds(table, cases, |method, case, allowance| {
        let goes_on = match method.action {
            _ if family.undecided().next().is_none() => return Turn::Last,
            Action::Family { cost, run } => match cost(family) {
                Some(cost) if cost > allowance => return Turn::Again(cost * MARGIN),
                cost => cost.is_some() && family.take_turn(allowance, run),
            },
            Action::Both { make, .. } => {
                family.take_turn(allowance, |family| family::reduced::run(family, make, case))
            }
            Action::Pair { .. } => false,
        };
        if goes_on { Turn::Again(0.0) } else { Turn::Over }
    });
    family::classes::complete(family);
}
