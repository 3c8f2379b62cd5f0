//! Boolean functions of some unknown bits, as clauses for a SAT solver.
//!
//! Equal gates on equal operands are one literal, and (a ⊕ b) ⊕ b is a again. So what two circuits compute alike, and
//! most of what they uncompute, never reaches the solver.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, Var, lbool};
use foldhash::HashMap;

use crate::budget::{Attempt, Meter, Obstacle};

/// The work of a conflict, and what each variable adds to it.
const CONFLICT_COST: f64 = 2000.0;
const CONFLICT_COST_PER_VARIABLE: f64 = 4.0;

/// Counts the solver's conflicts against the budget.
struct Conflicts {
    meter: Meter,
    cost: f64,
}

impl Callbacks for Conflicts {
    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.meter.book(self.cost);
    }

    fn stop(&self) -> bool {
        self.meter.afford(0.0).is_err()
    }
}

pub struct Logic {
    solver: Solver<Conflicts>,
    /// The literal that is always true.
    pub truth: Lit,
    ands: HashMap<[Lit; 2], Lit>,
    xors: HashMap<[Var; 2], Lit>,
}

impl Logic {
    pub fn new(meter: &Meter) -> Self {
        let mut solver =
            Solver::new(Default::default(), Conflicts { meter: meter.at_most(f64::INFINITY), cost: 0.0 });
        let truth = Lit::new(solver.new_var_default(), true);
        let mut logic = Self { solver, truth, ands: HashMap::default(), xors: HashMap::default() };
        logic.require([truth]);
        logic
    }

    /// A new unknown.
    pub fn unknown(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    /// Requires that one of the literals is true.
    pub fn require(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut clause.into_iter().collect());
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let [a, b] = [a.min(b), a.max(b)];
        if a == self.truth || a == b {
            return b;
        }
        if a == !self.truth || a == !b {
            return !self.truth;
        }
        if let Some(known) = self.ands.get(&[a, b]) {
            return *known;
        }
        let both = self.unknown();
        [vec![!both, a], vec![!both, b], vec![both, !a, !b]]
            .into_iter()
            .for_each(|clause| self.require(clause));
        self.ands.insert([a, b], both);
        both
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let is_inverted = a.sign() != b.sign();
        let [a, b] = [a.min(b), a.max(b)].map(|literal| Lit::new(literal.var(), true));
        let sum = match self.xors.get(&[a.var(), b.var()]) {
            _ if a == b => !self.truth,
            _ if a == self.truth => !b,
            Some(known) => *known,
            None => {
                let sum = self.unknown();
                for clause in [[!a, !b, !sum], [a, b, !sum], [a, !b, sum], [!a, b, sum]] {
                    self.require(clause);
                }
                // Each of the three is the sum of the other two.
                self.xors.extend([
                    ([a.var(), b.var()], sum),
                    ([a.var(), sum.var()], b),
                    ([b.var(), sum.var()], a),
                ]);
                sum
            }
        };
        if is_inverted { !sum } else { sum }
    }

    /// Values of the `wanted` literals under which `goal` and all requirements hold, or none if that cannot be.
    pub fn solve(&mut self, goal: Lit, wanted: &[Lit]) -> Attempt<Option<Vec<bool>>> {
        self.solver.cb_mut().cost =
            CONFLICT_COST + CONFLICT_COST_PER_VARIABLE * f64::from(self.solver.num_vars());
        let answer = self.solver.solve_limited(&[goal]);
        if answer == lbool::TRUE {
            Ok(Some(wanted.iter().map(|literal| self.solver.value_lit(*literal) == lbool::TRUE).collect()))
        } else if answer == lbool::FALSE {
            Ok(None)
        } else {
            Err(Obstacle::Work)
        }
    }
}
