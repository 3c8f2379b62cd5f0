//! Boolean functions as reduced ordered binary decision diagrams (Bryant, 1986), so equal functions are equal numbers.
//!
//! Higher variables are nearer the root, and path variables are above all inputs. So a new variable costs one node.

use std::cell::{Cell, RefCell};
use std::ops::Not;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::budget::{Attempt, Meter};

/// The inputs count from 1, and the path variables follow them.
pub type Variable = u32;
/// Some variables, in rising order.
pub type Variables = SmallVec<[Variable; 4]>;

/// The work of a step that is not in the cache.
pub const STEP_COST: f64 = 12.0;
/// The memory of a node with its share of the tables, in amplitudes.
const NODE_SIZE: f64 = 5.0;
/// A cache of more entries than this is slower than the steps that it saves.
const LARGEST_CACHE: usize = 1 << 19;

/// A node, and in the lowest bit whether it is negated. A node's own function is 0 where all variables are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Function(u32);

impl Function {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }

    /// Its value where all variables are 0.
    pub fn at_zero(self) -> bool {
        self.0 & 1 == 1
    }

    /// Itself or its negation, whichever is 0 where all variables are.
    pub fn plain(self) -> Self {
        Self(self.0 & !1)
    }

    pub fn negated_if(self, negated: bool) -> Self {
        Self(self.0 ^ u32::from(negated))
    }
}

impl Not for Function {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    variable: Variable,
    branches: [Function; 2],
    /// Its values at 32 fixed, scattered points.
    samples: u32,
}

/// An operation and its two operands.
type Query = [u32; 3];
const AND: u32 = 1;
const XOR: u32 = 2;
const FIXED: u32 = 3;

/// All the functions of one comparison.
pub struct Diagrams<'a> {
    pub meter: &'a Meter,
    pub inputs: Variable,
    last: Cell<Variable>,
    nodes: RefCell<Vec<Node>>,
    unique: RefCell<HashMap<(Variable, [Function; 2]), Function>>,
    /// The latest answer for each hash of a query.
    cache: RefCell<Vec<(Query, Function)>>,
}

impl<'a> Diagrams<'a> {
    pub fn new(inputs: Variable, meter: &'a Meter) -> Self {
        let (nodes, cache) = (vec![Node::default()].into(), vec![Default::default(); 1 << 8].into());
        Self { meter, inputs, last: inputs.into(), nodes, unique: RefCell::default(), cache }
    }

    /// A path variable above all others.
    pub fn fresh(&self) -> Variable {
        self.last.set(self.last.get() + 1);
        self.last.get()
    }

    pub fn literal(&self, variable: Variable) -> Attempt<Function> {
        self.node(variable, [Function::FALSE, Function::TRUE])
    }

    #[inline]
    fn root(&self, function: Function) -> Node {
        self.nodes.borrow()[function.0 as usize / 2]
    }

    /// The highest variable of a function, or 0 for a constant.
    #[inline]
    pub fn top(&self, function: Function) -> Variable {
        self.root(function).variable
    }

    pub fn has_paths(&self, function: Function) -> bool {
        self.top(function) > self.inputs
    }

    /// What a function is where a variable is 0 and where it is 1. It must have no higher one.
    #[inline]
    pub fn branches(&self, function: Function, variable: Variable) -> [Function; 2] {
        match self.root(function) {
            node if node.variable == variable => {
                node.branches.map(|part| part.negated_if(function.at_zero()))
            }
            _ => [function; 2],
        }
    }

    /// Its values at the same 32 points as any other function's.
    pub fn samples(&self, function: Function) -> u32 {
        if function.at_zero() { !self.root(function).samples } else { self.root(function).samples }
    }

    /// The function with these branches, which have only lower variables.
    pub fn node(&self, variable: Variable, [low, high]: [Function; 2]) -> Attempt<Function> {
        if low == high {
            return Ok(low);
        }
        let (negated, count) = (low.at_zero(), self.nodes.borrow().len());
        let branches = [low, high].map(|part| part.negated_if(negated));
        let new = Function(2 * count as u32);
        let found = *self.unique.borrow_mut().entry((variable, branches)).or_insert(new);
        if found == new {
            let ones = fastrand::Rng::with_seed(variable.into()).u32(..);
            let samples = !ones & self.samples(branches[0]) | ones & self.samples(branches[1]);
            self.nodes.borrow_mut().push(Node { variable, branches, samples });
            if count > self.cache.borrow().len() && count < LARGEST_CACHE {
                *self.cache.borrow_mut() = vec![Default::default(); 4 * (count - 1).next_power_of_two()];
            }
            self.meter.hold(if count < 1 << 30 { NODE_SIZE * count as f64 } else { f64::INFINITY })?;
        }
        Ok(found.negated_if(negated))
    }

    #[inline]
    fn cached(&self, query: Query, answer: impl FnOnce() -> Attempt<Function>) -> Attempt<Function> {
        let mix = |hash: u64, part: &u32| (hash ^ u64::from(*part)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (query.iter().fold(0, mix) >> 32) as usize;
        let place = || hash & (self.cache.borrow().len() - 1);
        let (asked, known) = self.cache.borrow()[place()];
        if asked == query {
            return Ok(known);
        }
        self.meter.spend(STEP_COST)?;
        let (found, place) = (answer()?, place());
        self.cache.borrow_mut()[place] = (query, found);
        Ok(found)
    }

    /// Applies an operation to the branches of two functions.
    #[inline]
    fn by_branches(
        &self,
        [a, b]: [Function; 2],
        operation: impl Fn(Function, Function) -> Attempt<Function>,
    ) -> Attempt<Function> {
        let variable = self.top(a).max(self.top(b));
        let (a, b) = (self.branches(a, variable), self.branches(b, variable));
        self.node(variable, [operation(a[0], b[0])?, operation(a[1], b[1])?])
    }

    pub fn and(&self, a: Function, b: Function) -> Attempt<Function> {
        match [a.min(b), a.max(b)] {
            [a, b] if a == Function::TRUE || a == b => Ok(b),
            [a, b] if a == Function::FALSE || a == !b => Ok(Function::FALSE),
            [a, b] => self.cached([AND, a.0, b.0], || self.by_branches([a, b], |a, b| self.and(a, b))),
        }
    }

    pub fn xor(&self, a: Function, b: Function) -> Attempt<Function> {
        let sum = match [a.min(b).plain(), a.max(b).plain()] {
            [Function::FALSE, other] => other,
            [a, b] if a == b => Function::FALSE,
            [a, b] => self.cached([XOR, a.0, b.0], || self.by_branches([a, b], |a, b| self.xor(a, b)))?,
        };
        Ok(sum.negated_if(a.at_zero() != b.at_zero()))
    }

    /// The second of two functions where a condition holds, and the first elsewhere.
    pub fn choice(&self, condition: Function, [low, high]: [Function; 2]) -> Attempt<Function> {
        self.xor(low, self.and(condition, self.xor(low, high)?)?)
    }

    /// What a function is where any one variable is 0, and where it is 1.
    pub fn cofactors(&self, function: Function, variable: Variable) -> Attempt<[Function; 2]> {
        Ok([self.fixed(function, variable, false)?, self.fixed(function, variable, true)?])
    }

    fn fixed(&self, function: Function, variable: Variable, value: bool) -> Attempt<Function> {
        let node = self.root(function);
        if node.variable <= variable {
            return Ok(self.branches(function, variable)[usize::from(value)]);
        }
        let found = self.cached([FIXED + u32::from(value), function.plain().0, variable], || {
            let [low, high] = node.branches;
            self.node(node.variable, [self.fixed(low, variable, value)?, self.fixed(high, variable, value)?])
        })?;
        Ok(found.negated_if(function.at_zero()))
    }

    /// Where flipping a variable flips the function. That is everywhere if the function is *linear* in it.
    pub fn derivative(&self, function: Function, variable: Variable) -> Attempt<Function> {
        let [low, high] = self.cofactors(function, variable)?;
        self.xor(low, high)
    }

    /// The variable that a function is, up to negation.
    pub fn as_variable(&self, function: Function) -> Option<Variable> {
        let node = self.root(function);
        (node.branches == [Function::FALSE, Function::TRUE]).then_some(node.variable)
    }

    /// Splits a function into the path variables at its root in which it is linear, highest first, and the rest.
    pub fn leading_parity(&self, mut function: Function) -> (Variables, Function) {
        let mut variables = Variables::new();
        while let Node { variable, branches: [low, high], .. } = self.root(function)
            && variable > self.inputs
            && low == !high
        {
            variables.push(variable);
            function = low.negated_if(function.at_zero());
        }
        (variables, function)
    }

    /// The path variables of a function.
    pub fn paths(&self, function: Function) -> Variables {
        let (mut variables, rest) = self.leading_parity(function);
        if self.has_paths(rest) {
            let (mut seen, mut open) = (HashSet::default(), vec![rest]);
            while let Some(next) = open.pop() {
                if self.has_paths(next) && seen.insert(next.plain()) {
                    variables.push(self.top(next));
                    open.extend(self.root(next).branches);
                }
            }
        }
        self.meter.book(2.0 * variables.len() as f64);
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// The same function of other path variables, which must be in the same order.
    pub fn renamed(
        &self,
        function: Function,
        names: &HashMap<Variable, Variable>,
        known: &mut HashMap<Function, Function>,
    ) -> Attempt<Function> {
        let Node { variable, branches: [low, high], .. } = self.root(function);
        let Some(name) = names.get(&variable) else { return Ok(function) };
        if !known.contains_key(&function.plain()) {
            self.meter.spend(STEP_COST)?;
            let branches = [self.renamed(low, names, known)?, self.renamed(high, names, known)?];
            known.insert(function.plain(), self.node(*name, branches)?);
        }
        Ok(known[&function.plain()].negated_if(function.at_zero()))
    }

    /// Values of some variables, highest first, under which a function holds whatever the others are. It must hold somewhere.
    pub fn example(&self, mut function: Function, random: &mut fastrand::Rng) -> Vec<(Variable, bool)> {
        let mut values = Vec::new();
        while !function.is_constant() {
            let variable = self.top(function);
            let [low, high] = self.branches(function, variable);
            let value = low == Function::FALSE || high != Function::FALSE && random.bool();
            values.push((variable, value));
            function = if value { high } else { low };
        }
        values
    }
}
