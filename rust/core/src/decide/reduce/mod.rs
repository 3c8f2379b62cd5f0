//! Methods that make a smaller or plainer problem, have it decided, and carry the bounds back.
//!
//! Most are a [`Reduction`], which treats the original once and then each mutant by itself, and so serves a pair and a
//! family alike. The others split a pair into many cases, all of which count.

pub mod bases;
pub mod bindings;
pub mod compilations;
pub mod deferral;
pub mod edit_by_edit;
mod final_phases;
pub mod grid;
pub mod idle_wires;
pub mod inputs;
pub mod padding;
pub mod peeling;
pub mod product_inputs;
pub mod renamings;
pub mod resynthesis;

use std::borrow::Cow;

use super::bounds::Relation;
use super::finding::Finding;
use super::pair::{Context, Done, Pair};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::Split;
use crate::mutants::{Edited, SplitMutant};
use crate::question::Question;

/// The work of copying one operation, and of finding the edits among the copies.
const COPY_COST: f64 = 30.0;

/// What is worth proving of a reduced family, since it carries back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// Every verdict and link, at the cost of taking members one by one.
    Everything,
    /// The verdicts and links that shared work gives.
    Shared,
    /// Only the proofs of `distinct` among those.
    Differences,
    /// Only the proofs of `equivalent` and the links among those.
    Closeness,
}

/// Takes the reduced original and a mutant to the reduced mutant, with a bound on how far that has moved the distance.
type OnMutant<'a> = Box<dyn Fn(&Split, &SplitMutant, &Meter) -> Attempt<(SplitMutant, f64)> + Sync + 'a>;

/// Makes one case of a reduction, if it suits a pair.
pub type Make = for<'a> fn(&'a Pair, usize) -> Option<Reduction<'a>>;

/// A problem that stands for another.
pub struct Reduction<'a> {
    pub question: Question,
    pub original: Split<'static>,
    pub mutant: OnMutant<'a>,
    /// How the distance relates to the reduced one.
    pub relation: Relation,
    /// Puts the evidence of a reduced pair in the terms of the pair itself.
    pub restate: Box<dyn Fn(&mut Finding) + Sync + 'a>,
    /// What is in the way if the reduced pair is decided, and the pair is not.
    pub shortfall: Obstacle,
    pub aim: Aim,
    pub done: Done,
}

impl<'a> Reduction<'a> {
    /// One that keeps the distance.
    pub fn new(question: Question, original: Split<'static>, mutant: OnMutant<'a>) -> Self {
        let (relation, restate, shortfall) =
            (Relation::Equal, Box::new(|_: &mut Finding| {}), Obstacle::NotTried);
        Self {
            question,
            original,
            mutant,
            relation,
            restate,
            shortfall,
            aim: Aim::Everything,
            done: Done::default(),
        }
    }

    /// One that makes the same `change` to each whole circuit. That also gives a bound on the error of the change.
    pub fn by_circuit(
        pair: &'a Pair,
        question: Question,
        change: impl Fn(Edited) -> Option<(Split<'static>, f64)> + Sync + 'a,
    ) -> Option<Self> {
        let ((original, slack), before) = (change(Edited::unchanged(&pair.original))?, &pair.original);
        let mutant = move |original: &Split, mutant: &SplitMutant, meter: &Meter| {
            meter.spend(COPY_COST * (original.body.len() + mutant.edits.added()) as f64)?;
            let (changed, own_slack) = change(mutant.of(before)).ok_or(Obstacle::NotTried)?;
            Ok((SplitMutant::between(original, &changed), slack + own_slack))
        };
        Some(Self { aim: Aim::Shared, ..Self::new(question, original, Box::new(mutant)) })
    }

    /// The same for one case out of many, which can only prove a difference.
    pub fn for_one_case(self, shortfall: Obstacle) -> Self {
        Self { relation: Relation::AtLeast, aim: Aim::Differences, shortfall, ..self }
    }

    /// What deciding the reduced pair shows of `pair`.
    pub fn decide(&self, pair: &Pair, context: &Context) -> Attempt<Finding> {
        let (mutant, slack) = (self.mutant)(&self.original, &pair.mutant, &context.meter)?;
        let reduced = Pair::new(&self.original, Cow::Owned(mutant), self.question.clone());
        let mut found = context.decide(&reduced.after(self.done));
        if found.obstacles.is_empty() {
            found.obstacles.insert(self.shortfall);
        }
        (self.restate)(&mut found);
        Ok(found.carried(self.relation, slack))
    }
}
