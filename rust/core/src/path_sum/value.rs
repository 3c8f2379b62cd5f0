//! What a sum with no wires comes to: a number if it has no inputs, and otherwise a function of them.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::boolean::{Function, Variable};
use super::phases::{Phase, Phases, Term};
use super::sum::PathSum;
use crate::budget::{Attempt, Obstacle};
use crate::circuit::Angle;
use crate::circuit::matrix::Complex;

/// No sum over more variables than this is worked out case by case.
const MOST_VARIABLES: usize = 512;
/// The work of one case, apart from its entries.
const CASE_COST: f64 = 300.0;

/// Values for some of the inputs. The first is one on which much depends.
pub type Clue = Vec<(Variable, bool)>;

/// A number, and a bound on its rounding.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub number: Complex,
    pub error: f64,
}

impl Value {
    fn times(self, other: Self) -> Self {
        let (number, sizes) = (self.number * other.number, [self, other].map(|value| value.number.norm()));
        let carried = sizes[0] * other.error + sizes[1] * self.error + self.error * other.error;
        Self { number, error: carried + 2.0 * f64::EPSILON * sizes[0] * sizes[1] }
    }

    fn plus(self, other: Self) -> Self {
        let number = self.number + other.number;
        Self { number, error: self.error + other.error + f64::EPSILON * number.norm() }
    }
}

impl PathSum<'_> {
    /// Multiplies by the sum over some variables of another, which share no entry with the rest of its variables.
    pub(super) fn multiply(
        &mut self,
        other: &Self,
        variables: impl Iterator<Item = Variable> + Clone,
    ) -> Attempt<()> {
        variables.clone().for_each(|variable| self.declare(variable));
        other
            .phase_entries(variables)
            .into_iter()
            .try_for_each(|(term, is_free)| self.add_term(term, is_free))
    }

    /// Whether it has size 1 on every input.
    pub fn is_a_phase(&self) -> bool {
        self.variables() == 0 && self.support == Function::TRUE && self.scale == 0
    }

    /// The value of a reduced sum with no inputs. Unconnected parts multiply, and each is split on its busiest variable.
    pub fn value(&self) -> Attempt<Value> {
        if self.support == Function::FALSE {
            return Ok(Value { number: 0.0.into(), error: 0.0 });
        }
        if self.variables() > MOST_VARIABLES || self.diagrams.inputs > 0 {
            return Err(Obstacle::NotTried);
        }
        let (size, (sin, cos)) =
            (libm::exp2(f64::from(self.scale) / 2.0), libm::sincos(self.constant.radians()));
        let mut product = Value { number: Complex::new(cos, sin) * size, error: 8.0 * f64::EPSILON * size };
        for part in self.parts() {
            let busiest =
                *part.iter().max_by_key(|variable| self.uses[variable].len()).expect("no part is empty");
            let case = |value: bool| {
                self.diagrams.meter.spend(CASE_COST)?;
                // The cases must be of one and the same sum, so none of them may round an angle.
                let mut sum = Self::new(self.diagrams, 0.0);
                sum.multiply(self, part.iter().copied())?;
                sum.fix(busiest, Function::constant(value), false)?;
                sum.reduce()?;
                sum.value()
            };
            product = product.times(case(false)?.plus(case(true)?));
        }
        Ok(product)
    }

    /// The variables, in groups that share no entry.
    fn parts(&self) -> Vec<Vec<Variable>> {
        let (mut left, mut parts) = (BTreeSet::from_iter(self.uses.keys().copied()), Vec::new());
        while let Some(first) = left.pop_first() {
            let (mut part, mut next) = (vec![first], 0);
            while let Some(variable) = part.get(next).copied() {
                let neighbours = self.users(variable).flat_map(|(_, entry)| &entry.paths);
                part.extend(neighbours.filter(|other| left.remove(other)));
                next += 1;
            }
            parts.push(part);
        }
        parts
    }

    /// A bound on how far the diagonal is from a constant, in radians, and an input at which flipping the first
    /// variable changes it.
    ///
    /// The diagonal is written as Σ v·dᵥ, where dᵥ has only variables below v. Unlike one diagram for the whole, that
    /// stays small for a quadratic form.
    pub fn spread(&self) -> Attempt<(f64, Clue)> {
        let (mut phases, mut slopes) = (Phases::new(self.diagrams), BTreeMap::<Variable, Phase>::new());
        for term in merged(&self.diagonal) {
            let mut rest = phases.term(term)?;
            while !rest.is_constant() {
                let variable = phases.top(rest);
                let ([low, high], slope) =
                    (phases.branches(rest, variable), slopes.entry(variable).or_default());
                let own = phases.add(high, low, true)?;
                (*slope, rest) = (phases.add(*slope, own, false)?, low);
            }
        }
        let (extents, mut clue) = (phases.extents(), Clue::new());
        let spread = slopes.values().map(|slope| extents.of(*slope)).sum();
        let steepest = slopes.iter().max_by(|a, b| extents.of(*a.1).total_cmp(&extents.of(*b.1)));
        if let Some((variable, mut slope)) = steepest.map(|(variable, slope)| (*variable, *slope)) {
            // The slope is the whole effect of its variable where all higher ones are 0.
            clue.extend((variable..=self.diagrams.inputs).map(|higher| (higher, false)));
            while !slope.is_constant() {
                let variable = phases.top(slope);
                let [low, high] = phases.branches(slope, variable);
                let value = extents.of(high) > extents.of(low);
                clue.push((variable, value));
                slope = if value { high } else { low };
            }
        }
        Ok((spread, clue))
    }

    /// Inputs on which what is left of the sum comes into play: where it is 0, where the paths of a variable
    /// cancel, and where its entries hold or do not.
    pub fn clues(&self, count: usize, random: &mut fastrand::Rng) -> Attempt<Vec<Clue>> {
        let mut left: Vec<_> =
            self.phase_entries(self.uses.keys().copied()).iter().map(|(term, _)| term.0).collect();
        random.shuffle(&mut left);
        let slopes = self.uses.keys().rev().take(count / 2).map(|variable| self.slope(*variable));
        let cancelling = slopes.collect::<Attempt<Vec<_>>>()?.into_iter().flatten().map(|(flips, _)| flips);
        let functions = std::iter::once(!self.support)
            .chain(cancelling)
            .chain(left.into_iter().flat_map(|one| [one, !one]));
        let clue = |function: Function| {
            let mut clue = self.diagrams.example(function, random);
            clue.retain(|(variable, _)| *variable <= self.diagrams.inputs);
            Some(clue).filter(|clue| !clue.is_empty() || function == Function::TRUE)
        };
        Ok(functions.filter(|function| *function != Function::FALSE).filter_map(clue).take(count).collect())
    }
}

/// One term for each function, in the order in which they first came.
fn merged(terms: &[Term]) -> impl Iterator<Item = Term> {
    let mut totals = HashMap::<Function, Angle>::default();
    for (function, angle) in terms {
        totals.entry(*function).and_modify(|total| *total = *total + *angle).or_insert(*angle);
    }
    let total = move |(function, _): &Term| Some((*function, totals.remove(function)?));
    terms.iter().filter_map(total).filter(|(_, angle)| *angle != Angle::ZERO)
}
