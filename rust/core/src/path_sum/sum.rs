//! A sum over paths, kept in a form in which equal terms meet and each variable knows where it is used.
//!
//! The phase is held in three parts. Half turns are *signs*, one for each variable v, of the form π·v·g with g a function
//! of lower variables. That is canonical, and for Clifford gates it is a graph. Other angles are *terms* θ·g, one for
//! each function g. What has no path variable is the *diagonal*, which acts on the input and stands in no rule's way.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::boolean::{Diagrams, Function, Variable, Variables};
use super::phases::{HALF_TURN, Term};
use crate::budget::Attempt;
use crate::circuit::Angle;

/// The work of changing an entry, and its memory in amplitudes.
const ENTRY_COST: f64 = 40.0;
const ENTRY_SIZE: f64 = 12.0;
/// Angles are rounded to 2⁻¹² turn if only noise is in the way, or else to 2⁻⁴⁴ turn if only a double's rounding is.
const COARSE_BITS: u32 = 12;
const FINE_BITS: u32 = 44;
const ROUNDING: f64 = 2e-15;

/// The number of an entry.
pub type Id = u32;

/// What a function in a sum stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Qubit,
    /// A record that is still to be read.
    Bit,
    /// A record or a qubit that nothing will look at again.
    Discarded,
    /// A term. It is *free* if it holds the angle of a gate that no rule has relied on. Then a change to the term is a
    /// change to that gate, and moves the circuit by no more than half as much.
    Term {
        angle: Angle,
        is_free: bool,
    },
    /// The sign of a variable.
    Sign(Variable),
}

#[derive(Clone)]
pub struct Entry {
    pub function: Function,
    pub role: Role,
    pub paths: Variables,
}

/// √2^`scale` Σ_y exp(iφ) |wires⟩ on the inputs in `support`, and 0 on all others.
#[derive(Clone)]
pub struct PathSum<'a> {
    pub diagrams: &'a Diagrams<'a>,
    pub(super) entries: HashMap<Id, Entry>,
    next: Id,
    /// The variables that are summed over, each with the entries that have it.
    pub(super) uses: BTreeMap<Variable, SmallVec<[Id; 6]>>,
    terms: HashMap<Function, Id>,
    signs: HashMap<Variable, Id>,
    /// The variables to which a rule may newly apply.
    pub(super) pending: BTreeSet<Variable>,
    pub(super) diagonal: Vec<Term>,
    pub(super) constant: Angle,
    pub(super) scale: i32,
    pub(super) support: Function,
    /// The largest change to a free term, in radians, that counts as rounding.
    pub(super) noise: f64,
    /// How far all changes to the angles of gates have moved the circuits, in operator norm.
    pub slack: f64,
}

pub fn is_clifford(angle: Angle) -> bool {
    angle.units() << 2 == 0
}

impl<'a> PathSum<'a> {
    /// The number 1.
    pub fn new(diagrams: &'a Diagrams<'a>, noise: f64) -> Self {
        let (entries, next, uses, terms, signs, pending, diagonal, constant, scale, slack) =
            Default::default();
        let support = Function::TRUE;
        Self {
            diagrams,
            entries,
            next,
            uses,
            terms,
            signs,
            pending,
            diagonal,
            constant,
            scale,
            support,
            noise,
            slack,
        }
    }

    /// How many variables are summed over.
    pub fn variables(&self) -> usize {
        self.uses.len()
    }

    /// Sums over one more variable.
    pub(super) fn fresh(&mut self) -> Attempt<Function> {
        let variable = self.diagrams.fresh();
        self.declare(variable);
        self.diagrams.literal(variable)
    }

    pub(super) fn declare(&mut self, variable: Variable) {
        self.uses.insert(variable, SmallVec::new());
        self.pending.insert(variable);
    }

    pub(super) fn function(&self, id: Id) -> Function {
        self.entries[&id].function
    }

    pub(super) fn insert(&mut self, function: Function, role: Role) -> Attempt<Id> {
        let id = self.next;
        self.next += 1;
        self.diagrams.meter.hold(ENTRY_SIZE * self.entries.len() as f64 + self.diagonal.len() as f64)?;
        self.entries.insert(id, Entry { function: Function::FALSE, role, paths: Variables::new() });
        self.set(id, function).map(|()| id)
    }

    /// Gives an entry another function.
    pub(super) fn set(&mut self, id: Id, function: Function) -> Attempt<()> {
        let (entry, paths) = (self.entries.get_mut(&id).expect("it exists"), self.diagrams.paths(function));
        entry.function = function;
        if paths.is_empty() && entry.paths.is_empty() {
            return self.diagrams.meter.spend(ENTRY_COST / 8.0);
        }
        self.diagrams.meter.spend(ENTRY_COST + 6.0 * (paths.len() + entry.paths.len()) as f64)?;
        for lost in entry.paths.iter().filter(|variable| paths.binary_search(variable).is_err()) {
            self.uses.get_mut(lost).expect("it is summed over").retain(|other| *other != id);
        }
        for gained in paths.iter().filter(|variable| entry.paths.binary_search(variable).is_err()) {
            self.uses.get_mut(gained).expect("it is summed over").push(id);
        }
        self.pending.extend(entry.paths.iter().chain(&paths));
        entry.paths = paths;
        Ok(())
    }

    pub(super) fn set_role(&mut self, id: Id, role: Role) {
        let entry = self.entries.get_mut(&id).expect("it exists");
        entry.role = role;
        self.pending.extend(&entry.paths);
    }

    /// Takes an entry out, and gives its function.
    pub(super) fn remove(&mut self, id: Id) -> Attempt<Function> {
        let function = self.function(id);
        self.set(id, Function::FALSE)?;
        match self.entries.remove(&id).map(|entry| entry.role) {
            Some(Role::Term { .. }) => _ = self.terms.remove(&function),
            Some(Role::Sign(variable)) => _ = self.signs.remove(&variable),
            _ => {}
        }
        Ok(function)
    }

    /// Multiplies by −1 where a function holds: π·(g₀ ⊕ v·d) = π·g₀ + π·v·d.
    pub(super) fn add_sign(&mut self, mut function: Function) -> Attempt<()> {
        let diagrams = self.diagrams;
        while diagrams.has_paths(function) {
            let variable = diagrams.top(function);
            let [low, high] = diagrams.branches(function, variable);
            let sign = diagrams.node(variable, [Function::FALSE, diagrams.xor(low, high)?])?;
            match self.signs.get(&variable).copied() {
                Some(id) if self.function(id) == sign => _ = self.remove(id)?,
                Some(id) => self.set(id, diagrams.xor(self.function(id), sign)?)?,
                None => {
                    let id = self.insert(sign, Role::Sign(variable))?;
                    self.signs.insert(variable, id);
                }
            }
            function = low;
        }
        self.add_term((function, HALF_TURN), false)
    }

    /// Adds an angle to the phase where a function holds.
    pub(super) fn add_term(&mut self, (function, angle): Term, mut is_free: bool) -> Attempt<()> {
        // θ·¬g = θ − θ·g
        self.constant = self.constant + if function.at_zero() { angle } else { Angle::ZERO };
        let (function, added) = (function.plain(), angle.signed(function.at_zero()));
        if !self.diagrams.has_paths(function) {
            let angle = self.rounded(added, added, is_free);
            self.diagonal
                .extend((!function.is_constant() && angle != Angle::ZERO).then_some((function, angle)));
            return Ok(());
        }
        let mut angle = added;
        if let Some(id) = self.terms.get(&function).copied()
            && let Role::Term { angle: before, is_free: was_free } = self.entries[&id].role
        {
            (angle, is_free) = (angle + before, is_free || was_free);
            self.remove(id)?;
        }
        let angle = self.rounded(angle, added, is_free);
        if angle == Angle::ZERO || angle == HALF_TURN {
            return self.add_sign(if angle == HALF_TURN { function } else { Function::FALSE });
        }
        let variable = self.diagrams.top(function);
        let [rest, other] = self.diagrams.branches(function, variable);
        if is_clifford(angle) && other == !rest && !rest.is_constant() {
            // θ·(v ⊕ g) = θ·v + θ·g − 2θ·v·g
            self.add_sign(self.diagrams.node(variable, [Function::FALSE, rest])?)?;
            self.add_term((self.diagrams.literal(variable)?, angle), false)?;
            return self.add_term((rest, angle), false);
        }
        let id = self.insert(function, Role::Term { angle, is_free })?;
        self.terms.insert(function, id);
        Ok(())
    }

    /// The nearest plain fraction of a turn, if the term is free and that is very near. An `added` π/2ᵏ is no noise.
    fn rounded(&mut self, angle: Angle, added: Angle, is_free: bool) -> Angle {
        if !is_free || added.units().unsigned_abs().is_power_of_two() {
            return angle;
        }
        let offsets = [(COARSE_BITS, self.noise), (FINE_BITS, self.noise.min(ROUNDING))]
            .map(|(bits, most)| (Angle::from_units(angle.units() << bits >> bits), most));
        let found = offsets.into_iter().find(|(offset, most)| offset.radians().abs() <= *most);
        let offset = found.map_or(Angle::ZERO, |(offset, _)| offset);
        self.slack += offset.radians().abs() / 2.0;
        angle - offset
    }

    /// The entries that have a variable.
    pub(super) fn users(&self, variable: Variable) -> impl Iterator<Item = (Id, &Entry)> + Clone {
        self.uses[&variable].iter().map(|id| (*id, &self.entries[id]))
    }

    /// Puts a function in the place of a variable. Where a rule has relied on the variable's terms, none stays free.
    pub(super) fn substitute(&mut self, variable: Variable, by: Function, stay_free: bool) -> Attempt<()> {
        let (diagrams, mut terms, mut flips) = (self.diagrams, Vec::new(), Function::FALSE);
        // Everything is taken out before anything is put back, since a new term may meet an old one.
        for id in self.uses[&variable].clone() {
            let cofactors @ [low, high] = diagrams.cofactors(self.function(id), variable)?;
            match self.entries[&id].role {
                Role::Sign(_) => {
                    flips = diagrams.xor(flips, diagrams.xor(low, high)?)?;
                    if low == Function::FALSE { _ = self.remove(id)? } else { self.set(id, low)? }
                }
                Role::Term { angle, is_free } => {
                    terms.push(((diagrams.choice(by, cofactors)?, angle), is_free && stay_free));
                    self.remove(id)?;
                }
                _ => self.set(id, diagrams.choice(by, cofactors)?)?,
            }
        }
        self.add_sign(diagrams.and(by, flips)?)?;
        terms.into_iter().try_for_each(|(term, is_free)| self.add_term(term, is_free))
    }

    /// Keeps only the paths on which a variable equals a function of the others.
    pub(super) fn fix(&mut self, variable: Variable, value: Function, stay_free: bool) -> Attempt<()> {
        self.substitute(variable, value, stay_free)?;
        self.pending.remove(&variable);
        assert!(self.uses.remove(&variable).is_some_and(|users| users.is_empty()));
        Ok(())
    }

    /// Keeps only the paths on which a function is 0: [g = 0] = ½ Σ_z (−1)^(z·g).
    pub(super) fn constrain(&mut self, function: Function) -> Attempt<()> {
        if function != Function::FALSE {
            let mediator = self.fresh()?;
            self.scale -= 2;
            self.add_sign(self.diagrams.and(mediator, function)?)?;
        }
        Ok(())
    }

    /// Its terms and signs, oldest first, each with whether it is free.
    pub(super) fn phase_entries(&self, variables: impl Iterator<Item = Variable>) -> Vec<(Term, bool)> {
        let ids: BTreeSet<Id> = variables.flat_map(|variable| self.uses[&variable].clone()).collect();
        let as_term = |id: &Id| match self.entries[id] {
            Entry { function, role: Role::Term { angle, is_free }, .. } => Some(((function, angle), is_free)),
            Entry { function, role: Role::Sign(_), .. } => Some(((function, HALF_TURN), false)),
            _ => None,
        };
        ids.iter().filter_map(as_term).collect()
    }
}
