//! What a method finds: bounds, with the evidence for them.

use std::collections::{BTreeMap, BTreeSet};

use super::bounds::{Bounds, Relation, is_lost_in};
use super::event::Event;
use crate::budget::{Attempt, Obstacle};
use crate::question::Label;

/// A value for each parameter.
pub type Binding = BTreeMap<String, f64>;

/// Bounds on a distance, which need not prove a verdict.
#[derive(Clone, Debug)]
pub struct Finding {
    pub bounds: Bounds,
    /// The names of the methods that gave them, outermost first.
    pub steps: Vec<&'static str>,
    /// Where outcomes were compared, the event whose probability differs most.
    pub event: Option<Event>,
    /// The input under which the lower bound holds, if there was a choice.
    pub input: Option<Label>,
    /// The same for the values of the parameters.
    pub parameters: Option<Binding>,
    /// All that stopped a method. A decision has some exactly if it is `unknown`.
    pub obstacles: BTreeSet<Obstacle>,
}

impl From<Bounds> for Finding {
    fn from(bounds: Bounds) -> Self {
        Self {
            bounds,
            steps: Vec::new(),
            event: None,
            input: None,
            parameters: None,
            obstacles: BTreeSet::new(),
        }
    }
}

impl From<Obstacle> for Finding {
    fn from(obstacle: Obstacle) -> Self {
        Self { obstacles: [obstacle].into(), ..Bounds::NOTHING.into() }
    }
}

impl Finding {
    /// The obstacle to tell the user of.
    pub fn cause(&self) -> Option<Obstacle> {
        self.obstacles.last().copied()
    }

    /// Whether more work might get further.
    pub fn ran_out(&self) -> bool {
        self.obstacles.contains(&Obstacle::Work)
    }

    /// Itself, if it is a decision with a verdict.
    pub fn decided(self) -> Attempt<Self> {
        if self.ran_out() { Err(Obstacle::Work) } else { self.cause().map_or(Ok(self), Err) }
    }

    /// What it says of a problem that its own stands for, but for some `slack`.
    pub fn carried(mut self, relation: Relation, slack: f64) -> Self {
        let keeps =
            |event: &Event| is_lost_in((event.probabilities[0] - event.probabilities[1]).abs(), slack);
        self.event.take_if(|event| relation == Relation::AtMost || !keeps(event));
        if matches!(relation, Relation::AtMost | Relation::AtLeast) {
            self.obstacles.remove(&Obstacle::Borderline);
        }
        Self { bounds: relation.carry(self.bounds, slack), ..self }
    }

    /// What this and another, each for some of the inputs, say of the worst of all those inputs.
    pub fn or_worse(self, other: Self) -> Self {
        let (worse, better) = if other.bounds.low > self.bounds.low { (other, self) } else { (self, other) };
        let distance = match (worse.bounds.distance, better.bounds.distance) {
            (Some(a), Some(b)) => Some(a.max(b)),
            (known, _) => known.filter(|_| better.bounds.high <= worse.bounds.low),
        };
        let high = worse.bounds.high.max(better.bounds.high);
        Self { bounds: Bounds { high, distance, ..worse.bounds }, ..worse }
    }

    /// Takes in what another method has found of the same distance.
    pub fn tighten(&mut self, other: Self, ceiling: f64) {
        let (own, new) = (self.bounds.up_to(ceiling), other.bounds.up_to(ceiling));
        if new.low > own.low || new.high < own.high {
            let unlisted: Vec<_> =
                other.steps.into_iter().filter(|step| !self.steps.contains(step)).collect();
            self.steps.extend(unlisted);
        }
        self.bounds = Bounds { low: own.low.max(new.low), high: own.high.min(new.high), ..own };
        self.obstacles.extend(other.obstacles);
        self.obstacles.extend(new.distance.map(|_| Obstacle::Borderline));
    }
}
