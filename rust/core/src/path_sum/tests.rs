//! Each rule is held to sums that are worked out path by path, and each gate to its matrix.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use super::boolean::Function;
use super::phases::HALF_TURN;
use super::state::Output;
use super::sum::{Id, PathSum, Role};
use super::*;
use crate::budget::Attempt;
use crate::circuit::matrix::Complex;
use crate::circuit::tests::random_gates;
use crate::circuit::{Angle, Circuit, Op};
use crate::decide::testing::{meter, operator};

const INPUTS: u32 = 2;

/// The value of a function where variable v has `values[v]`.
fn holds(diagrams: &Diagrams, mut function: Function, values: &BTreeMap<Variable, bool>) -> bool {
    while !function.is_constant() {
        let variable = diagrams.top(function);
        function = diagrams.branches(function, variable)[usize::from(values[&variable])];
    }
    function == Function::TRUE
}

/// For each input and path, the values of all variables and the amplitude.
fn paths(sum: &PathSum) -> Vec<(usize, BTreeMap<Variable, bool>, Complex)> {
    let variables: Vec<_> = (1..=sum.diagrams.inputs).chain(sum.uses.keys().copied()).collect();
    let path = |number: usize| {
        let values =
            variables.iter().enumerate().map(|(k, variable)| (*variable, number >> k & 1 == 1)).collect();
        let own = sum.entries.values().map(|entry| match entry.role {
            Role::Term { angle, .. } => (entry.function, angle.radians()),
            Role::Sign(_) => (entry.function, PI),
            _ => (Function::FALSE, 0.0),
        });
        let terms = own.chain(sum.diagonal.iter().map(|(function, angle)| (*function, angle.radians())));
        let phase: f64 = terms.filter(|term| holds(sum.diagrams, term.0, &values)).map(|term| term.1).sum();
        let size = f64::from(holds(sum.diagrams, sum.support, &values)) * 2f64.sqrt().powi(sum.scale);
        (
            number % (1 << sum.diagrams.inputs),
            values,
            Complex::from_polar(size, phase + sum.constant.radians()),
        )
    };
    (0..1 << variables.len()).map(path).collect()
}

type Meaning = BTreeMap<[(usize, Vec<bool>); 2], Complex>;

/// The entries of the channel from the inputs to the qubits and bits. With nothing discarded, those of the operator too.
fn meaning(sum: &PathSum) -> Meaning {
    let wires = |roles: &[Role], values: &BTreeMap<Variable, bool>| {
        let own: BTreeMap<&Id, _> =
            sum.entries.iter().filter(|(_, entry)| roles.contains(&entry.role)).collect();
        own.values().map(|entry| holds(sum.diagrams, entry.function, values)).collect::<Vec<_>>()
    };
    let mut parts = BTreeMap::<_, BTreeMap<_, Complex>>::new();
    for (input, values, amplitude) in paths(sum) {
        let part = parts.entry(wires(&[Role::Bit, Role::Discarded], &values)).or_default();
        *part.entry((input, wires(&[Role::Qubit, Role::Bit], &values))).or_default() += amplitude;
    }
    let mut meaning = Meaning::new();
    for (records, part) in &parts {
        for (row, one) in part {
            for (column, other) in part {
                *meaning.entry([row.clone(), column.clone()]).or_default() += one * other.conj();
            }
            if records.is_empty() {
                meaning.insert([row.clone(), (usize::MAX, Vec::new())], *one);
            }
        }
    }
    meaning
}

fn assert_same(before: &Meaning, after: &Meaning, keeps_phase: bool, seed: u64) {
    for key in before.keys().chain(after.keys()).filter(|key| keeps_phase || key[1].0 != usize::MAX) {
        let [a, b] = [before, after].map(|meaning| meaning.get(key).copied().unwrap_or_default());
        assert!((a - b).norm() < 1e-9, "seed {seed}: {a} became {b}");
    }
}

/// A sum over four variables with wires in these roles. Some of its terms only just keep a rule from applying.
fn random_sum<'a>(diagrams: &'a Diagrams, roles: &[Role], seed: u64) -> Attempt<PathSum<'a>> {
    let (mut random, mut sum) = (fastrand::Rng::with_seed(seed), PathSum::new(diagrams, 0.0));
    let mut literals =
        (1..=diagrams.inputs).map(|input| diagrams.literal(input)).collect::<Attempt<Vec<_>>>()?;
    for _ in 0..4 {
        literals.push(sum.fresh()?);
    }
    let function = |random: &mut fastrand::Rng| {
        let parts =
            [(); 3].map(|()| literals[random.usize(..literals.len())].negated_if(random.u8(..4) == 0));
        match random.u8(..8) {
            0..3 => Ok(parts[0]),
            3..7 => diagrams.xor(parts[0], parts[1]),
            _ => diagrams.xor(parts[0], diagrams.and(parts[1], parts[2])?),
        }
    };
    for role in roles {
        sum.insert(function(&mut random)?, *role)?;
    }
    for _ in 0..4 {
        sum.add_sign(diagrams.and(function(&mut random)?, function(&mut random)?)?)?;
        let angle = random.choice([PI / 2.0, PI / 2.0, -PI / 2.0, PI / 4.0, PI / 2.0 + 1e-6, 0.7]).unwrap();
        sum.add_term((function(&mut random)?, Angle::from_radians(angle)), false)?;
    }
    Ok(sum)
}

fn rule_holds(roles: &[Role], rule: fn(&mut PathSum, Variable) -> Attempt<bool>) {
    let (meter, mut applied) = (meter(), 0);
    for seed in 0..400 {
        let diagrams = Diagrams::new(INPUTS, &meter);
        let sum = random_sum(&diagrams, roles, seed).unwrap();
        let before = meaning(&sum);
        for variable in sum.uses.keys() {
            let mut changed = sum.clone();
            if rule(&mut changed, *variable).unwrap() {
                assert_same(&before, &meaning(&changed), !roles.contains(&Role::Discarded), seed);
                applied += 1;
            }
        }
    }
    assert!(applied > 30, "{applied}");
}

#[test]
fn summing_a_variable_out_keeps_the_operator() {
    rule_holds(&[Role::Qubit], |sum, variable| sum.sum_out(variable));
}

#[test]
fn gathering_keeps_the_operator() {
    let meter = meter();
    for seed in 0..60 {
        let (diagrams, miss) =
            (Diagrams::new(INPUTS, &meter), Angle::from_radians([0.0, 1e-7][seed as usize % 2]));
        let mut sum = random_sum(&diagrams, &[Role::Qubit], seed).unwrap();
        let [a, b, c] = [(); 3].map(|()| sum.fresh().unwrap());
        // θ·g + θ·c − θ·(g ⊕ c) − 2θ·g·c = 0, for g = a·b
        let (both, angle) = (diagrams.and(a, b).unwrap(), Angle::from_radians(0.1 * seed as f64 + 0.1));
        let [either, all] = [diagrams.xor(both, c), diagrams.and(both, c)].map(Result::unwrap);
        for term in [
            (both, angle),
            (c, angle + angle),
            (either, -angle),
            (all, miss - angle - angle - [Angle::ZERO, HALF_TURN][seed as usize / 2 % 2]),
        ] {
            sum.add_term(term, false).unwrap();
        }
        let before = meaning(&sum);
        assert_eq!(sum.gather(diagrams.top(c)).unwrap(), miss == Angle::ZERO);
        assert_same(&before, &meaning(&sum), true, seed);
    }
}

#[test]
fn a_pivot_keeps_the_operator() {
    rule_holds(&[Role::Qubit, Role::Qubit], |sum, variable| sum.pivot(variable));
}

#[test]
fn dropping_a_gadget_or_a_copy_keeps_the_channel() {
    rule_holds(&[Role::Qubit, Role::Discarded], |sum, variable| sum.drop_gadget(variable));
    rule_holds(&[Role::Qubit, Role::Bit, Role::Discarded, Role::Discarded], |sum, variable| {
        sum.drop_gadget(variable)
    });
}

#[test]
fn a_value_is_the_sum_of_its_paths() {
    let meter = meter();
    for seed in 0..200 {
        let diagrams = Diagrams::new(0, &meter);
        let mut sum = random_sum(&diagrams, &[], seed).unwrap();
        let whole: Complex = paths(&sum).iter().map(|path| path.2).sum();
        let value = sum.reduce().and_then(|()| sum.value()).unwrap();
        assert!((value.number - whole).norm() <= value.error + 1e-13 && value.error < 1e-12, "{seed}");
    }
}

#[test]
fn the_spread_bounds_the_diagonal_and_its_clue_shows_it() {
    let meter = meter();
    for seed in 0..100 {
        let (diagrams, mut random) = (Diagrams::new(4, &meter), fastrand::Rng::with_seed(seed));
        let mut sum = PathSum::new(&diagrams, 0.0);
        for _ in 0..3 {
            // θ·a + θ·b − θ·(a ⊕ b) − 2θ·a·b = 0
            let ([a, b], angle) =
                ([(); 2].map(|()| diagrams.literal(random.u32(1..5)).unwrap()), random.f64());
            let [either, both] = [diagrams.xor(a, b), diagrams.and(a, b)].map(Result::unwrap);
            let miss = [0.0, 1e-7][seed as usize % 2];
            for (function, angle) in [(a, angle), (b, angle), (either, -angle), (both, miss - 2.0 * angle)] {
                sum.add_term((function, Angle::from_radians(angle)), false).unwrap();
            }
        }
        let (phases, (spread, clue)) = (paths(&sum), sum.spread().unwrap());
        let between = |one: usize, other: usize| (phases[one].2 / phases[other].2).arg().abs();
        assert!(
            (0..16).all(|input| between(input, 0) <= spread + 1e-14) && (seed % 2 == 1 || spread < 1e-16)
        );
        if seed % 2 == 1 {
            let input: usize =
                clue.iter().map(|(variable, value)| usize::from(*value) << (variable - 1)).sum();
            assert!(between(input, input ^ 1 << (clue[0].0 - 1)) > 9e-8, "{seed}");
        }
    }
}

#[test]
fn gates_run_as_their_matrices_do() {
    let (meter, observed) = (meter(), [0, 1, 2, 3, 4]);
    for seed in 0..160 {
        let (qubits, count) = [(5, 1), (2, 3)][seed as usize % 2];
        let gates = random_gates(&mut fastrand::Rng::with_seed(seed), qubits, count);
        let circuit =
            Circuit { qubits, ops: gates.into_iter().map(Op::Gate).collect(), ..Circuit::default() };
        let (diagrams, begins) =
            (Diagrams::new(qubits as u32, &meter), (1..=qubits as u32).map(Begin::Input).collect::<Vec<_>>());
        let (diagrams, begins, observed) = (&diagrams, &begins[..], &observed[..qubits]);
        let run =
            Run { diagrams, begins, observed, has_classical_inputs: false, noise: 1e-12, most_variables: 16 };
        let state = run.of(&circuit.ops.iter().collect::<Vec<_>>(), &[]).unwrap();
        let (right, mut found) =
            (operator(&circuit), nalgebra::DMatrix::<Complex>::zeros(1 << qubits, 1 << qubits));
        for (input, values, amplitude) in paths(&state.sum) {
            let bit = |qubit: &u16| {
                usize::from(holds(diagrams, state.seen[&Output::Qubit(*qubit)], &values)) << qubit
            };
            found[(observed.iter().map(bit).sum::<usize>(), input)] += amplitude;
        }
        let phase = Complex::from_polar(1.0, right.dotc(&found).arg());
        assert!((right * phase - found).norm() < 1e-12, "{:?}", circuit.ops);
    }
}
