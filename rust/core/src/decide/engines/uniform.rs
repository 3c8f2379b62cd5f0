//! Proves that two circuits make all outcomes equally likely on every basis input, as a Fourier transform does.
//!
//! It holds where no two paths ever meet. The state is then an even superposition of one basis state for each value of
//! some *free* qubits. A gate like `h` keeps that form if its qubit is not free yet, and makes it so. A gate that permutes
//! basis states, with any phases, keeps it too if it spares the free qubits or only permutes their values.

use crate::budget::{Attempt, Obstacle};
use crate::circuit::{Gate, GateOp, Op, Readout};
use crate::decide::bounds::Bounds;
use crate::decide::finding::Finding;
use crate::decide::light_cone::relevant;
use crate::decide::pair::{Context, Pair, are_parallel};
use crate::pauli::ones;
use crate::peel::negligible;
use crate::question::InputSet;
use crate::sim::ROUNDING_PER_GATE;
use crate::verdict::Proof;

/// The work of reading one gate's matrix.
const GATE_COST: f64 = 50.0;

/// What determines a qubit's value within the superposition.
#[derive(Clone, Copy, PartialEq)]
enum Value {
    /// The input alone.
    Fixed,
    Free,
    /// The input and the free qubits.
    Derived,
}

/// From one input, a simulation is as quick and gives the distance.
pub fn cost(pair: &Pair) -> Option<f64> {
    let (question, [a, b]) = (&pair.question, pair.circuits());
    let has_basis_inputs = matches!(question.inputs, InputSet::Basis(_)) && !question.starts_from_zeros();
    (pair.is_static && question.sees_outcomes() && has_basis_inputs && are_parallel(a.readout, b.readout))
        .then(|| GATE_COST * pair.length())
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    context.meter.spend(cost(pair).ok_or(Obstacle::NotTried)?)?;
    let both = relevant(pair.circuits(), &pair.question).into_iter().zip(pair.circuits());
    let errors = both.map(|(body, circuit)| distance_from_uniform(&body, circuit.readout, pair));
    Ok(Bounds::at_most(errors.sum::<Option<f64>>().ok_or(Obstacle::NotTried)?, Proof::Window).into())
}

/// A bound on the total variation from the uniform distribution, if no paths meet and all that is measured is free.
fn distance_from_uniform(body: &[&Op], readout: &Readout, pair: &Pair) -> Option<f64> {
    let (mut values, mut slack) = (vec![Value::Fixed; pair.qubits()], 0.0);
    for op in body {
        let error =
            follow(op.as_gate()?, &mut values).filter(|error| *error <= negligible(pair.tolerance()))?;
        slack += 2.0 * error + ROUNDING_PER_GATE;
    }
    readout.iter().all(|(_, qubit)| values[usize::from(*qubit)] == Value::Free).then_some(slack)
}

/// Takes the values through a gate. Gives about how far that is from one of the two kinds, unless paths could meet.
fn follow(gate: &GateOp, values: &mut [Value]) -> Option<f64> {
    let (matrix, wires) =
        (gate.full_matrix(), Vec::from_iter(gate.qubits().iter().copied().map(usize::from)));
    let weights = matrix.entries().iter().map(|entry| entry.norm_sqr());
    let (large, small): (Vec<_>, Vec<_>) =
        weights.clone().enumerate().partition(|(_, weight)| *weight > 0.75);
    if large.len() < matrix.rows() {
        let &[wire] = &wires[..] else { return None };
        let was_free = std::mem::replace(&mut values[wire], Value::Free) == Value::Free;
        return (!was_free).then(|| weights.map(|weight| (weight - 0.5).abs()).sum());
    }
    let changes =
        large.iter().fold(0, |changes, (at, _)| changes | (at / matrix.rows()) ^ (at % matrix.rows()));
    let changed = Vec::from_iter(ones(changes as u64).map(|operand| wires[operand]));
    let has = |wires: &[usize], value: Value| wires.iter().any(|wire| values[*wire] == value);
    if gate.gate == Gate::Swap {
        values.swap(wires[0], wires[1]);
    } else if has(&changed, Value::Free) {
        (!has(&changed, Value::Fixed) && !has(&wires, Value::Derived)).then_some(())?;
    } else if has(&wires, Value::Free) || has(&wires, Value::Derived) {
        changed.iter().for_each(|wire| values[*wire] = Value::Derived);
    }
    Some(small.iter().map(|(_, weight)| weight).sum::<f64>().sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::*;
    use crate::{Level, Options, Scope, Verdict};

    #[test]
    fn a_gate_whose_weights_round_to_both_sides_of_large_is_of_neither_kind() {
        for phase in (0..200).map(|step| f64::from(step) / 40.0) {
            let gate = GateOp::new(Gate::U, &[0], &[std::f64::consts::FRAC_PI_3, phase]);
            assert!(follow(&gate, &mut [Value::Fixed]).unwrap() > 0.5, "{phase}");
        }
    }

    #[test]
    fn it_proves_only_what_holds_on_every_basis_input() {
        use Gate::*;
        let scope = Scope::new(Level::Outcome, Some("basis"), None).unwrap();
        let (options, mut proved) = (Options { scope: &scope, ..at(Level::Outcome) }, 0);
        for seed in 0..1500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let plain = Vec::from_iter((0..QUBITS as u16).map(|qubit| GateOp::new(H, &[qubit], &[])));
            let mut gates = plain.clone();
            for _ in 0..random.usize(1..7) {
                let (mut qubits, kinds) =
                    ([0, 1, 2, 3, 4], [Cx, Cx, Ccx, Cswap, Swap, Cp, Rx, Ry, Ch, Rxx, Rccx, U]);
                random.shuffle(&mut qubits);
                let (kind, turns) =
                    (random.choice(kinds).unwrap(), random.choice([0.5, 0.500001, 1.0, 0.999999, 1.0 / 3.0]));
                let angles = [turns.unwrap() * std::f64::consts::PI, random.f64(), 0.0];
                let gate =
                    GateOp::new(kind, &qubits[..kind.record().qubits], &angles[..kind.record().angles]);
                gates.insert(random.usize(..=gates.len()), gate);
            }
            let [a, b] = [plain, gates].map(|gates| measured(&gates, 3 + seed as u16 % 3));
            if on_pair(run, [&a, &b], options)
                .is_some_and(|bounds| bounds.verdict(1e-8) == Verdict::Equivalent)
            {
                proved += 1;
                let size = 1 << (3 + seed % 3);
                for column in operator(&b).column_iter() {
                    let probability = |outcome| {
                        column.iter().skip(outcome).step_by(size).map(|a| a.norm_sqr()).sum::<f64>()
                    };
                    assert!(
                        (0..size).all(|outcome| (probability(outcome) * size as f64 - 1.0).abs() < 1e-12),
                        "{seed}"
                    );
                }
            }
        }
        assert!((300..1200).contains(&proved), "{proved}");
    }
}
