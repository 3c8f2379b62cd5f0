//! Single amplitudes ⟨x|U|0…0⟩ of a circuit too wide for its state, by variable elimination.
//!
//! A wire has one binary *variable* from each gate that can change its value to the next. An amplitude is the sum, over
//! all values of the variables, of the product of one matrix entry for each gate. The input and the outcome fix the
//! first and the last variable of each wire. The others are summed out one at a time, each from just the factors that
//! have it. In a Fourier transform or a shallow circuit, those factors never have more than a few variables.

use std::array::from_fn;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::subcircuit::{ROUNDING_PER_GATE, Subcircuit, Support};
use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::matrix::{Complex, Matrix, ZERO};
use crate::circuit::{Gate, GateOp};

/// How many outcomes are worked on side by side.
pub const OUTCOMES: usize = 8;
/// The most variables of a factor.
const MOST_VARIABLES: usize = 12;
/// The work for one entry of a factor, and for one gate of a plan.
const ENTRY_COST: f64 = 40.0;
const GATE_COST: f64 = 60.0;
/// The most by which rounding may bend the distribution of a draw, in total variation.
const MOST_BIAS: f64 = 1e-5;

/// The values of one qubit. Bit k belongs to outcome k.
pub type Values = u8;
/// Free variables, in rising order.
type Scope = SmallVec<[u32; MOST_VARIABLES]>;

/// A gate or a small subcircuit.
pub struct Step {
    qubits: Support,
    matrix: Matrix,
    /// Bit k says whether it can change the value of its k-th qubit.
    changes: usize,
    is_swap: bool,
}

impl Step {
    fn new(qubits: Support, matrix: Matrix, is_swap: bool) -> Self {
        let places = matrix.entries().iter().enumerate().filter(|(_, entry)| **entry != ZERO);
        let changes =
            places.fold(0, |changes, (at, _)| changes | (at / matrix.rows()) ^ (at % matrix.rows()));
        Self { qubits, matrix, changes, is_swap }
    }

    pub fn of_gate(gate: &GateOp) -> Self {
        Self::new(gate.qubits().into(), gate.full_matrix(), gate.gate == Gate::Swap)
    }

    pub fn of_subcircuit(subcircuit: &Subcircuit) -> Self {
        Self::new(subcircuit.qubits.clone(), subcircuit.matrix(), false)
    }

    /// The qubits that it can change.
    fn changed(&self) -> impl Iterator<Item = usize> {
        let places = self.qubits.iter().enumerate().filter(|(k, _)| self.changes >> k & 1 == 1);
        places.map(|(_, qubit)| usize::from(*qubit))
    }
}

/// A sum of products for each outcome. `size` is the same sum of their absolute values, which bounds the rounding.
#[derive(Clone, Copy)]
struct Sums {
    re: [f64; OUTCOMES],
    im: [f64; OUTCOMES],
    size: [f64; OUTCOMES],
}

impl Sums {
    fn of(values: [Complex; OUTCOMES]) -> Self {
        let (re, im) = (values.map(|value| value.re), values.map(|value| value.im));
        Self { re, im, size: from_fn(|k| (re[k] * re[k] + im[k] * im[k]).sqrt()) }
    }

    fn times(&self, other: &Self) -> Self {
        Self {
            re: from_fn(|k| self.re[k] * other.re[k] - self.im[k] * other.im[k]),
            im: from_fn(|k| self.re[k] * other.im[k] + self.im[k] * other.re[k]),
            size: from_fn(|k| self.size[k] * other.size[k]),
        }
    }

    fn plus(&self, other: &Self) -> Self {
        let add = |a: &[f64; OUTCOMES], b: &[f64; OUTCOMES]| from_fn(|k| a[k] + b[k]);
        Self {
            re: add(&self.re, &other.re),
            im: add(&self.im, &other.im),
            size: add(&self.size, &other.size),
        }
    }
}

/// A function of some free variables. Bit k of an index is the value of the k-th.
#[derive(Clone)]
struct Factor {
    scope: Scope,
    entries: Vec<Sums>,
}

impl Factor {
    /// Multiplies it by a function of `scope`, which is given by its `entry` at each index.
    fn multiply(&mut self, scope: &Scope, entry: impl Fn(usize) -> Sums) {
        for variable in scope {
            if let Err(place) = self.scope.binary_search(variable) {
                let without = |index: usize| index & ((1 << place) - 1) | index >> (place + 1) << place;
                self.entries =
                    (0..2 * self.entries.len()).map(|index| self.entries[without(index)]).collect();
                self.scope.insert(place, *variable);
            }
        }
        let places = scope.iter().flat_map(|variable| self.scope.binary_search(variable));
        let own = places.fold(0, |mask, place| mask | 1 << place);
        let others = (self.entries.len() - 1) & !own;
        for (index, spread) in subsets(own).enumerate() {
            let factor = entry(index);
            subsets(others)
                .for_each(|rest| self.entries[spread | rest] = self.entries[spread | rest].times(&factor));
        }
    }

    /// Its sum over its first variable.
    fn summed(mut self) -> Self {
        self.scope.remove(0);
        Self { entries: self.entries.chunks(2).map(|pair| pair[0].plus(&pair[1])).collect(), ..self }
    }
}

/// The numbers whose bits are all in `mask`, in rising order.
fn subsets(mask: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), move |last: &usize| {
        (*last != mask).then(|| last.wrapping_sub(mask) & mask)
    })
}

#[derive(Clone, Copy)]
enum Variable {
    Input,
    /// It has the value of this qubit in the outcome.
    Output(u32),
    /// It is summed out in this place of the order.
    Free(u32),
}

/// A step, with the variable before it and the one after it on each of its qubits.
struct Placed<'a> {
    step: &'a Step,
    variables: SmallVec<[[u32; 2]; 4]>,
}

/// The variables of a circuit, and the order in which they are summed out.
pub struct Plan<'a> {
    steps: Vec<Placed<'a>>,
    variables: Vec<Variable>,
    free: usize,
    /// The qubits that end on the variable of an input.
    unchanged: Vec<usize>,
    /// The work of one call of [`Self::amplitudes`].
    pub work: f64,
}

/// The amplitudes of some outcomes.
#[derive(Clone, Copy)]
pub struct Amplitudes {
    pub values: [Complex; OUTCOMES],
    /// Bounds on the rounding in each, if the matrices of the steps are taken as exact.
    pub errors: [f64; OUTCOMES],
}

impl<'a> Plan<'a> {
    /// It fails if a factor would have too many variables.
    pub fn new(qubits: usize, steps: impl IntoIterator<Item = &'a Step>, meter: &Meter) -> Attempt<Self> {
        let mut plan = Self {
            steps: Vec::new(),
            variables: vec![Variable::Input],
            free: 0,
            unchanged: Vec::new(),
            work: 0.0,
        };
        let mut current = vec![0; qubits];
        for step in steps {
            if step.is_swap {
                current.swap(step.qubits[0].into(), step.qubits[1].into());
                continue;
            }
            let mut variables: SmallVec<[[u32; 2]; 4]> =
                step.qubits.iter().map(|qubit| [current[usize::from(*qubit)]; 2]).collect();
            for qubit in step.changed() {
                current[qubit] = plan.variables.len() as u32;
                plan.variables.push(Variable::Free(current[qubit]));
            }
            variables
                .iter_mut()
                .zip(&step.qubits)
                .for_each(|([_, after], qubit)| *after = current[usize::from(*qubit)]);
            plan.steps.push(Placed { step, variables });
        }
        for (qubit, last) in current.into_iter().enumerate() {
            match last {
                0 => plan.unchanged.push(qubit),
                _ => plan.variables[last as usize] = Variable::Output(qubit as u32),
            }
        }
        meter.spend(GATE_COST * plan.steps.len() as f64)?;
        plan.choose_order()?;
        Ok(plan)
    }

    fn scope(&self, placed: &Placed) -> Scope {
        let free = |variable: &u32| match self.variables[*variable as usize] {
            Variable::Free(number) => Some(number),
            _ => None,
        };
        let mut scope: Scope = placed.variables.as_flattened().iter().filter_map(free).collect();
        scope.sort_unstable();
        scope.dedup();
        scope
    }

    /// Always takes the variable that shares a factor with the fewest others, and numbers them in that order.
    fn choose_order(&mut self) -> Attempt<()> {
        let mut neighbours = vec![Scope::new(); self.variables.len()];
        let join = |neighbours: &mut [Scope], scope: &Scope| {
            for (one, other) in scope.iter().flat_map(|one| scope.iter().map(move |other| (one, other))) {
                if let Err(place) = neighbours[*one as usize].binary_search(other) {
                    neighbours[*one as usize].insert(place, *other);
                }
            }
        };
        for placed in &self.steps {
            let scope = self.scope(placed);
            join(&mut neighbours, &scope);
            self.work += ENTRY_COST * f64::from(1 << scope.len());
        }
        let mut waiting: BinaryHeap<_> = neighbours.iter().map(Scope::len).zip(0u32..).map(Reverse).collect();
        while let Some(Reverse((count, variable))) = waiting.pop() {
            if count == 0 || count != neighbours[variable as usize].len() {
                continue;
            }
            (count <= MOST_VARIABLES).then_some(()).ok_or(Obstacle::NotTried)?;
            let mut others = std::mem::take(&mut neighbours[variable as usize]);
            others.retain(|other| *other != variable);
            others.iter().for_each(|other| neighbours[*other as usize].retain(|one| *one != variable));
            join(&mut neighbours, &others);
            waiting.extend(others.iter().map(|other| Reverse((neighbours[*other as usize].len(), *other))));
            self.variables[variable as usize] = Variable::Free(self.free as u32);
            self.free += 1;
            self.work += ENTRY_COST * f64::from(8 + (1 << count));
        }
        Ok(())
    }

    /// The amplitudes of the outcomes that have these values on each qubit.
    pub fn amplitudes(&self, outcomes: &[Values], meter: &Meter) -> Attempt<Amplitudes> {
        meter.spend(self.work)?;
        let possible = self.unchanged.iter().fold(!0, |all, qubit| all & !outcomes[*qubit]);
        let start = Sums::of(from_fn(|k| f64::from(possible >> k & 1).into()));
        // Each variable has the product of the factors in which it is the first. The last product has no variable.
        let mut products = vec![Factor { scope: Scope::new(), entries: vec![start] }; self.free + 1];
        let first = |scope: &Scope| scope.first().map_or(self.free, |first| *first as usize);
        for placed in &self.steps {
            let scope = self.scope(placed);
            products[first(&scope)].multiply(&scope, |index| self.entry(placed, &scope, index, outcomes));
        }
        for variable in 0..self.free {
            let sum = std::mem::replace(
                &mut products[variable],
                Factor { scope: Scope::new(), entries: Vec::new() },
            )
            .summed();
            products[first(&sum.scope)].multiply(&sum.scope, |index| sum.entries[index]);
        }
        let (total, rounding) = (
            products[self.free].entries[0],
            ROUNDING_PER_GATE * (self.steps.len() + 2 * self.free + 1) as f64,
        );
        Ok(Amplitudes {
            values: from_fn(|k| Complex::new(total.re[k], total.im[k])),
            // The second term covers whatever has underflowed.
            errors: total.size.map(|size| size * rounding + 1e-140),
        })
    }

    /// A step's matrix entry for each outcome, where bit k of `index` is the value of the k-th variable of its scope.
    fn entry(&self, placed: &Placed, scope: &Scope, index: usize, outcomes: &[Values]) -> Sums {
        let values = |variable: u32| match self.variables[variable as usize] {
            Variable::Input => 0,
            Variable::Output(qubit) => outcomes[qubit as usize],
            Variable::Free(number) => {
                (index >> scope.partition_point(|other| *other < number) & 1) as Values * !0
            }
        };
        let (mut places, width) = ([0; OUTCOMES], placed.variables.len());
        for (operand, [before, after]) in placed.variables.iter().map(|pair| pair.map(values)).enumerate() {
            for (k, place) in places.iter_mut().enumerate() {
                *place |= (usize::from(after >> k & 1) << width | usize::from(before >> k & 1)) << operand;
            }
        }
        Sums::of(places.map(|place| placed.step.matrix.entries()[place]))
    }
}

/// Draws outcomes of a circuit gate by gate, after Bravyi, Gosset and Liu, "How to simulate quantum measurement without
/// computing marginals": after each gate, the values that it can change are drawn again, given all the others.
///
/// They are independent, and [`bias`] bounds how far their distribution is from the true one.
pub fn draw(
    qubits: usize,
    steps: &[Step],
    random: &mut fastrand::Rng,
    meter: &Meter,
) -> Attempt<Vec<Values>> {
    let (mut outcomes, mut bent) = (vec![0; qubits], [0.0; OUTCOMES]);
    for (done, step) in steps.iter().enumerate().filter(|(_, step)| step.changes != 0) {
        if step.is_swap {
            outcomes.swap(step.qubits[0].into(), step.qubits[1].into());
            continue;
        }
        let plan = Plan::new(qubits, &steps[..=done], meter)?;
        let choices = plan.amplitudes_over(&mut outcomes, &Vec::from_iter(step.changed()), meter)?;
        for (k, bent) in bent.iter_mut().enumerate() {
            let total: f64 = choices.iter().map(|choice| choice.values[k].norm_sqr()).sum();
            let mut left = random.f64() * total;
            let is_chosen = |choice: &Amplitudes| {
                left -= choice.values[k].norm_sqr();
                left < 0.0
            };
            let chosen = choices.iter().position(is_chosen).ok_or(Obstacle::Borderline)?;
            *bent += 4.0 * choices.iter().map(|choice| choice.errors[k]).sum::<f64>() / total.sqrt();
            (*bent <= MOST_BIAS).then_some(()).ok_or(Obstacle::Borderline)?;
            for (place, qubit) in step.changed().enumerate() {
                outcomes[qubit] = outcomes[qubit] & !(1 << k) | ((chosen >> place & 1) << k) as Values;
            }
        }
    }
    Ok(outcomes)
}

impl Plan<'_> {
    /// The amplitudes for each choice of values on some qubits, whose own values are overwritten. Bit k of a choice is
    /// the value of the k-th.
    pub fn amplitudes_over(
        &self,
        outcomes: &mut [Values],
        qubits: &[usize],
        meter: &Meter,
    ) -> Attempt<Vec<Amplitudes>> {
        let of_choice = |choice: usize| {
            qubits
                .iter()
                .enumerate()
                .for_each(|(k, qubit)| outcomes[*qubit] = (choice >> k & 1) as Values * !0);
            self.amplitudes(outcomes, meter)
        };
        (0..1 << qubits.len()).map(of_choice).collect()
    }
}

/// A bound on the total variation between a draw from so many steps and the circuit's true distribution. The second
/// term is the paper's bound for matrices that are not quite exact.
pub fn bias(steps: usize) -> f64 {
    MOST_BIAS + 16.0 * ROUNDING_PER_GATE * (steps * steps) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::tests::random_gates;
    use crate::sim::{Dense, Simulator};

    fn circuit(seed: u64, qubits: usize, length: usize) -> (Vec<Step>, Vec<Complex>, Meter) {
        let (gates, meter) =
            (random_gates(&mut fastrand::Rng::with_seed(seed), qubits, length), Meter::of(1e12, 1e9));
        let mut state: Dense = Dense::new(qubits, &meter).unwrap();
        state.apply_all(&gates, &meter).unwrap();
        (gates.iter().map(Step::of_gate).collect(), state.amplitudes().to_vec(), meter)
    }

    fn index_of(outcomes: &[Values], k: usize) -> usize {
        outcomes.iter().enumerate().map(|(qubit, values)| usize::from(values >> k & 1) << qubit).sum()
    }

    #[test]
    fn amplitudes_are_those_of_the_state_vector() {
        for seed in 0..200 {
            let ((steps, state, meter), mut random) =
                (circuit(seed, 6, seed as usize % 25), fastrand::Rng::with_seed(seed));
            let outcomes: Vec<_> = (0..6).map(|_| random.u8(..) & random.u8(..)).collect();
            let found = Plan::new(6, &steps, &meter).unwrap().amplitudes(&outcomes, &meter).unwrap();
            for k in 0..OUTCOMES {
                assert!(
                    (found.values[k] - state[index_of(&outcomes, k)]).norm_sqr() < 1e-26
                        && found.errors[k] < 1e-10
                );
            }
        }
    }

    #[test]
    fn draws_follow_the_distribution() {
        for seed in 0..4 {
            let ((steps, state, meter), mut random) = (circuit(seed, 5, 16), fastrand::Rng::with_seed(seed));
            let mut shares = [0.0; 32];
            for _ in 0..250 {
                let outcomes = draw(5, &steps, &mut random, &meter).unwrap();
                (0..OUTCOMES).for_each(|k| shares[index_of(&outcomes, k)] += 1.0 / 2000.0);
            }
            for (share, chance) in shares.iter().zip(state.iter().map(Complex::norm_sqr)) {
                assert!(
                    (share - chance).abs() <= 5.0 * (chance / 2000.0).sqrt() + 1e-9,
                    "{share} for {chance}"
                );
            }
        }
    }
}
