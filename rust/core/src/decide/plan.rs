//! A list of checkers, which are tried in order until one proves a verdict.

use super::problem::{Answer, Context, Finding};
use crate::budget::{Attempt, Obstacle};
use crate::verdict::Verdict;

type Checker<'a, P> = fn(&'a P, Context) -> Attempt<Answer<'a>>;

struct Step<'a, P> {
    check: Checker<'a, P>,
    most_work: f64,
    /// Whether what stops this checker is what the user is told.
    is_main: bool,
}

/// The steps for one problem. Each has the whole budget, unless it is only tried briefly.
pub struct Plan<'a, P> {
    steps: Vec<Step<'a, P>>,
    /// Why the problem stays open, if nothing stops the main checker and yet it proves no verdict.
    otherwise: Obstacle,
}

impl<'a, P> Plan<'a, P> {
    pub fn new(otherwise: Obstacle) -> Self {
        Self { steps: Vec::new(), otherwise }
    }

    fn with(mut self, step: Step<'a, P>) -> Self {
        self.steps.push(step);
        self
    }

    /// Adds the main checker: the one that more budget would help most.
    pub fn rely_on(self, check: Checker<'a, P>) -> Self {
        self.with(Step { check, most_work: f64::INFINITY, is_main: true })
    }

    pub fn then(self, check: Checker<'a, P>) -> Self {
        self.briefly(check, f64::INFINITY)
    }

    pub fn briefly(self, check: Checker<'a, P>, most_work: f64) -> Self {
        self.with(Step { check, most_work, is_main: false })
    }

    pub fn run(self, problem: &'a P, context: Context) -> Attempt<Finding> {
        let (mut obstacle, mut is_borderline) = (self.otherwise, false);
        for step in self.steps {
            match step.take(problem, context) {
                Ok(Some(found)) if found.bounds.verdict(context.options.tolerance) != Verdict::Unknown => {
                    return Ok(found);
                }
                Ok(found) => is_borderline |= found.is_some_and(|found| found.bounds.distance.is_some()),
                Err(stopped_by) if step.is_main => obstacle = stopped_by,
                Err(_) => {}
            }
        }
        Err(if is_borderline { Obstacle::Borderline } else { obstacle })
    }
}

impl<'a, P> Step<'a, P> {
    /// What the checker finds, by itself or through the smaller problem that it hands on.
    fn take(&self, problem: &'a P, context: Context) -> Attempt<Option<Finding>> {
        let context = context.at_most(self.most_work);
        Ok(match (self.check)(problem, context)? {
            Answer::Pass => None,
            Answer::Found(finding) => Some(finding),
            Answer::Reduced(smaller, relation) => {
                let Finding { bounds, event, trial } = context.decide(&smaller)?;
                Some(Finding {
                    bounds: relation.carry(bounds),
                    event: event.filter(|event| relation.keeps(event)),
                    trial,
                })
            }
        })
    }
}
