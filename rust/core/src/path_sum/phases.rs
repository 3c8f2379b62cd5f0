//! Functions from bits to angles, as decision diagrams whose edges add (Lai and Sastry, 1992).
//!
//! A phase that is a sum of terms can be constant with no two terms alike, as the seven of a Toffoli gate show. In this
//! form it has no node.

use foldhash::HashMap;

use super::boolean::{Diagrams, Function, STEP_COST, Variable};
use crate::budget::Attempt;
use crate::circuit::Angle;

pub const HALF_TURN: Angle = Angle::from_units(i64::MIN);
/// The memory of a step with its share of the tables, in amplitudes.
const STEP_SIZE: f64 = 8.0;

/// An angle that applies where a function holds.
pub type Term = (Function, Angle);

/// A constant, plus the function of a node. That is 0 where all variables are, and everywhere for node 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Phase {
    pub at_zero: Angle,
    node: u32,
}

impl Phase {
    pub fn is_constant(self) -> bool {
        self.node == 0
    }

    fn plus(self, angle: Angle) -> Self {
        Self { at_zero: self.at_zero + angle, ..self }
    }
}

/// A variable, the node where it is 0, and the phase where it is 1.
type Node = (Variable, u32, Phase);

/// The diagrams for one question, after which they are thrown away.
pub struct Phases<'a> {
    diagrams: &'a Diagrams<'a>,
    nodes: Vec<Node>,
    unique: HashMap<Node, u32>,
    terms: HashMap<Term, Phase>,
    sums: HashMap<(u32, u32, bool), Phase>,
}

impl<'a> Phases<'a> {
    pub fn new(diagrams: &'a Diagrams<'a>) -> Self {
        let (nodes, unique, terms, sums) = Default::default();
        Self { diagrams, nodes, unique, terms, sums }
    }

    /// How many steps it has taken.
    pub fn size(&self) -> usize {
        self.terms.len() + self.sums.len()
    }

    /// The highest variable of a phase, or 0 for a constant.
    pub fn top(&self, phase: Phase) -> Variable {
        if phase.is_constant() { 0 } else { self.nodes[phase.node as usize - 1].0 }
    }

    /// What a phase is where a variable is 0 and where it is 1. It must have no higher one.
    pub fn branches(&self, phase: Phase, variable: Variable) -> [Phase; 2] {
        if self.top(phase) != variable {
            return [phase; 2];
        }
        let (_, low, high) = self.nodes[phase.node as usize - 1];
        [Phase { node: low, ..phase }, high.plus(phase.at_zero)]
    }

    fn node(&mut self, variable: Variable, [low, high]: [Phase; 2]) -> Attempt<Phase> {
        self.diagrams.meter.spend(2.0 * STEP_COST)?;
        self.diagrams.meter.hold(STEP_SIZE * self.size() as f64)?;
        if low == high {
            return Ok(low);
        }
        let node = (variable, low.node, high.plus(-low.at_zero));
        let number = self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32
        });
        Ok(Phase { node: *number, ..low })
    }

    pub fn term(&mut self, (function, angle): Term) -> Attempt<Phase> {
        if function.at_zero() {
            return Ok(self.term((!function, -angle))?.plus(angle));
        }
        if function.is_constant() {
            return Ok(Phase::default());
        }
        if let Some(known) = self.terms.get(&(function, angle)) {
            return Ok(*known);
        }
        let variable = self.diagrams.top(function);
        let [low, high] = self.diagrams.branches(function, variable);
        let branches = [self.term((low, angle))?, self.term((high, angle))?];
        let phase = self.node(variable, branches)?;
        self.terms.insert((function, angle), phase);
        Ok(phase)
    }

    /// a + b, or a − b.
    pub fn add(&mut self, a: Phase, b: Phase, subtracts: bool) -> Attempt<Phase> {
        let (at_zero, key) = (a.at_zero + b.at_zero.signed(subtracts), (a.node, b.node, subtracts));
        let node = match self.sums.get(&key) {
            _ if b.is_constant() => a.node,
            _ if a.is_constant() && !subtracts => b.node,
            _ if a.node == b.node && subtracts => 0,
            Some(known) => known.node,
            None => {
                let variable = self.top(a).max(self.top(b));
                let [a, b] = [a, b].map(|phase| self.branches(phase.plus(-phase.at_zero), variable));
                let branches = [self.add(a[0], b[0], subtracts)?, self.add(a[1], b[1], subtracts)?];
                let sum = self.node(variable, branches)?;
                self.sums.insert(key, sum);
                sum.node
            }
        };
        Ok(Phase { at_zero, node })
    }

    /// The sum of some terms, if it is a constant plus half a turn where some function holds. That is 0 at zero.
    /// There may also be none because the partial sums grow too large.
    pub fn as_sign(&mut self, terms: &[Term]) -> Attempt<Option<Term>> {
        const MOST_STEPS: usize = 1 << 17;
        self.diagrams.meter.spend(4.0 * terms.len() as f64)?;
        // Most sums are seen to be no such thing at a few points.
        let doubled_at = |point: u32| {
            let holding =
                terms.iter().filter(|(function, _)| self.diagrams.samples(*function) >> point & 1 == 1);
            holding.fold(Angle::ZERO, |sum, (_, angle)| sum + *angle + *angle)
        };
        let first = doubled_at(0);
        if (1..u32::BITS).any(|point| doubled_at(point) != first) {
            return Ok(None);
        }
        let mut sum = Phase::default();
        for term in terms {
            let term = self.term(*term)?;
            sum = self.add(sum, term, false)?;
            if self.size() > MOST_STEPS {
                return Ok(None);
            }
        }
        Ok(self.sign_of(sum.node, &mut HashMap::default())?.map(|function| (function, sum.at_zero)))
    }

    fn sign_of(&self, node: u32, known: &mut HashMap<u32, Function>) -> Attempt<Option<Function>> {
        if node == 0 || known.contains_key(&node) {
            return Ok(Some(known.get(&node).copied().unwrap_or(Function::FALSE)));
        }
        let (variable, low, high) = self.nodes[node as usize - 1];
        if high.at_zero + high.at_zero == Angle::ZERO
            && let Some(low) = self.sign_of(low, known)?
            && let Some(rest) = self.sign_of(high.node, known)?
        {
            known.insert(
                node,
                self.diagrams.node(variable, [low, rest.negated_if(high.at_zero == HALF_TURN)])?,
            );
        }
        Ok(known.get(&node).copied())
    }

    /// For each node, the largest sum of the sizes of the angles along a path from it, in radians.
    pub fn extents(&self) -> Extents {
        let mut extents = vec![0.0];
        for (_, low, high) in &self.nodes {
            let through_high = high.at_zero.radians().abs() + extents[high.node as usize];
            extents.push(through_high.max(extents[*low as usize]));
        }
        Extents(extents)
    }
}

/// Bounds on the sizes of phases.
pub struct Extents(Vec<f64>);

impl Extents {
    /// No value of the phase is larger than this, in radians.
    pub fn of(&self, phase: Phase) -> f64 {
        phase.at_zero.radians().abs() + self.0[phase.node as usize]
    }
}
