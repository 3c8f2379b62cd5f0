//! The rules that take variables out of a sum. Each leaves the state of the qubits and bits exactly as it is.
//!
//! All rest on the *slope* of a variable y, which is φ(y = 1) − φ(y = 0), having the form α + π·Q with α constant.
//!
//! | Rule | Where y is on | Identity |
//! |---|---|---|
//! | interference | no wire, α = 0 | Σ_y (−1)^(y·Q) = 2·[Q = 0], which is solved for another variable |
//! | quarter turn | no wire, α = ±π/2 | Σ_y e^(iαy) (−1)^(y·Q) = √2·e^(iα/2)·e^(−iαQ) |
//! | gadget | one discarded wire, alone | Σ_y e^(iαy) (−1)^(y·Q) \|y⟩ = √2·P(α)·H·\|Q⟩, and gates on that wire do not matter |
//! | gathering | anything | the terms that have y are their value at y = 0, plus y·(α + π·Q) |
//! | pivot | anything | Σ_y F(y) = Σ_y F(y ⊕ g), chosen so that a wire or a term is y alone |
//!
//! The pivots are Gaussian elimination: they leave on no wire and in no term each variable that can be so.

use super::boolean::{Function, Variable};
use super::phases::{HALF_TURN, Phases, Term};
use super::sum::{Entry, Id, PathSum, Role, is_clifford};
use crate::budget::Attempt;
use crate::circuit::Angle;

/// The work of looking at a variable, and what each of its uses adds.
const LOOK_COST: f64 = 15.0;
const USE_COST: f64 = 3.0;

impl Entry {
    fn is_wire(&self) -> bool {
        matches!(self.role, Role::Qubit | Role::Bit | Role::Discarded)
    }

    /// Whether it keeps its variables from being summed out as those of Clifford gates are.
    fn is_binding(&self) -> bool {
        self.is_wire() || matches!(self.role, Role::Term { angle, .. } if !is_clifford(angle))
    }
}

impl PathSum<'_> {
    /// Applies the rules for as long as any applies, newest variable first.
    pub fn reduce(&mut self) -> Attempt<()> {
        while self.support != Function::FALSE
            && let Some(variable) = self.pending.pop_last()
        {
            self.diagrams.meter.spend(LOOK_COST + USE_COST * self.uses[&variable].len() as f64)?;
            _ = self.sum_out(variable)?
                || self.drop_gadget(variable)?
                || self.gather(variable)?
                || self.pivot(variable)?;
        }
        Ok(())
    }

    /// Q and α, if the slope has that form.
    pub(super) fn slope(&self, variable: Variable) -> Attempt<Option<Term>> {
        let Some((mut flips, angle)) = self.slope_of_terms(variable)? else { return Ok(None) };
        for (_, entry) in self.users(variable).filter(|(_, entry)| matches!(entry.role, Role::Sign(_))) {
            flips = self.diagrams.xor(flips, self.diagrams.derivative(entry.function, variable)?)?;
        }
        Ok(Some((flips, angle)))
    }

    /// The same without the signs.
    fn slope_of_terms(&self, variable: Variable) -> Attempt<Option<Term>> {
        let (diagrams, mut terms) = (self.diagrams, Vec::new());
        for (_, entry) in self.users(variable) {
            if let Role::Term { angle, .. } = entry.role {
                let [low, high] = diagrams.cofactors(entry.function, variable)?;
                terms.extend([(high, angle), (low, -angle)]);
            }
        }
        // Only finer angles can make up for fine ones, so this order keeps the partial sums small.
        terms.sort_by_key(|(_, angle)| angle.units().trailing_zeros());
        Phases::new(diagrams).as_sign(&terms)
    }

    /// The rule of gathering. It clears away what a gate under many controls leaves on controls in superposition.
    /// Terms on parities are left as they are, since another circuit's may yet meet them.
    pub(super) fn gather(&mut self, variable: Variable) -> Attempt<bool> {
        let diagrams = self.diagrams;
        let terms = || self.users(variable).filter(|(_, entry)| matches!(entry.role, Role::Term { .. }));
        if terms().count() < 2 || terms().all(|(_, entry)| self.is_parity(entry)) {
            return Ok(false);
        }
        let Some((flips, angle)) = self.slope_of_terms(variable)? else { return Ok(false) };
        let (literal, mut rest) = (diagrams.literal(variable)?, Vec::new());
        for (id, role) in terms().map(|(id, entry)| (id, entry.role)).collect::<Vec<_>>() {
            if let Role::Term { angle, .. } = role {
                rest.push((diagrams.cofactors(self.remove(id)?, variable)?[0], angle));
            }
        }
        self.add_sign(diagrams.and(literal, flips)?)?;
        rest.into_iter()
            .chain([(literal, angle)])
            .try_for_each(|term| self.add_term(term, false))
            .map(|()| true)
    }

    fn is_parity(&self, entry: &Entry) -> bool {
        !self.diagrams.has_paths(self.diagrams.leading_parity(entry.function).1)
    }

    /// The rules of interference and of the quarter turn.
    pub(super) fn sum_out(&mut self, variable: Variable) -> Attempt<bool> {
        if self.users(variable).any(|(_, entry)| entry.is_wire()) {
            return Ok(false);
        }
        let Some((flips, angle)) = self.slope(variable)?.filter(|(_, angle)| is_clifford(*angle)) else {
            return Ok(false);
        };
        if angle + angle == HALF_TURN {
            self.fix(variable, Function::FALSE, false)?;
            self.scale += 1;
            self.constant = self.constant + Angle::from_units(angle.units() / 2);
            return self.add_term((flips, -angle), false).map(|()| true);
        }
        let must_vanish = flips.negated_if(angle == HALF_TURN);
        let solution = self.solved(must_vanish)?;
        if solution.is_none() && self.diagrams.has_paths(must_vanish) {
            return Ok(false);
        }
        self.fix(variable, Function::FALSE, false)?;
        self.scale += 2;
        match solution {
            Some((other, value)) => self.fix(other, value, true)?,
            None => self.support = self.diagrams.and(self.support, !must_vanish)?,
        }
        Ok(true)
    }

    /// The newest path variable in which a function is linear, and the value of it that makes the function 0.
    fn solved(&self, function: Function) -> Attempt<Option<(Variable, Function)>> {
        for variable in self.diagrams.paths(function).into_iter().rev() {
            let [low, high] = self.diagrams.cofactors(function, variable)?;
            if low == !high {
                return Ok(Some((variable, low)));
            }
        }
        Ok(None)
    }

    /// The rule of the gadget. First each discarded wire loses what another record holds too.
    pub(super) fn drop_gadget(&mut self, variable: Variable) -> Attempt<bool> {
        let wires = self.users(variable).filter(|(_, entry)| entry.is_wire()).map(|(id, _)| id);
        if wires.clone().all(|id| self.entries[&id].role != Role::Discarded) {
            return Ok(false);
        }
        let wires: Vec<Id> = wires.collect();
        let [wire] = wires[..] else { return self.drop_copy(variable, &wires) };
        if self.diagrams.as_variable(self.function(wire)).is_none() {
            return Ok(false);
        }
        let Some((flips, _)) = self.slope(variable)? else { return Ok(false) };
        self.remove(wire)?;
        if !flips.is_constant() {
            self.insert(flips, Role::Discarded)?;
        }
        self.scale += 1;
        self.fix(variable, Function::FALSE, false).map(|()| true)
    }

    /// A record is classical, so adding it to a discarded wire changes nothing that can be seen.
    fn drop_copy(&mut self, variable: Variable, wires: &[Id]) -> Attempt<bool> {
        let with_role =
            |roles: &'static [Role]| wires.iter().filter(|id| roles.contains(&self.entries[id].role));
        self.diagrams.meter.spend(USE_COST * wires.len().pow(2) as f64)?;
        for record in with_role(&[Role::Bit, Role::Discarded]) {
            let held = self.function(*record);
            let is_alone = self.diagrams.as_variable(held).is_some();
            for wire in with_role(&[Role::Discarded]).filter(|wire| *wire != record) {
                let own = self.function(*wire);
                if own.plain() == held.plain() {
                    return self.remove(*wire).map(|_| true);
                }
                if is_alone && self.diagrams.derivative(own, variable)? == Function::TRUE {
                    return self.set(*wire, self.diagrams.xor(own, held)?).map(|()| true);
                }
            }
        }
        Ok(false)
    }

    /// The rule of the pivot, for a variable that nothing binding is alone yet. Only parities of path variables serve,
    /// since any other would put its inverse into all that the variable is in.
    pub(super) fn pivot(&mut self, variable: Variable) -> Attempt<bool> {
        let diagrams = self.diagrams;
        let binding = || self.users(variable).map(|(_, entry)| entry).filter(|entry| entry.is_binding());
        if binding().any(|entry| diagrams.as_variable(entry.function).is_some()) {
            return Ok(false);
        }
        let parities = binding().filter(|entry| self.is_parity(entry));
        let best = parities.min_by_key(|entry| (entry.role == Role::Discarded, entry.paths.len()));
        let Some(function) = best.map(|entry| entry.function) else { return Ok(false) };
        self.substitute(variable, function.plain(), true).map(|()| true)
    }

    /// Drops the diagonal terms from some position on if they cancel, as those of a Toffoli gate do.
    pub(super) fn settle(&mut self, from: usize) -> Attempt<()> {
        if let Some((flips, _)) = Phases::new(self.diagrams).as_sign(&self.diagonal[from..])? {
            self.diagonal.truncate(from);
            self.add_sign(flips)?;
        }
        Ok(())
    }
}
