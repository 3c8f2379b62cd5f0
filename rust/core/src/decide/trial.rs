//! One run out of the many that a question covers: one input, one value for each parameter, one basis to measure in.
//!
//! Each is a way to make a simpler circuit from a given one. No trial moves two circuits further apart than they are.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;
use std::sync::Arc;

use twox_hash::XxHash3_128;

use super::checkers::product_inputs::preparation;
use super::sweep::DENSE_QUBITS;
use crate::circuit::{Bit, Circuit, FIRST_HIDDEN, Formula, Gate, GateOp, Op, Qubit, Split, Symbolic};
use crate::mutants::Edited;
use crate::options::{InputSet, LETTERS, Label, Options};
use crate::peel::identity;

/// A value for each parameter.
pub type Binding = BTreeMap<String, f64>;

/// The run on which a difference was found, as far as the question left a choice.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    pub input: Option<Label>,
    pub parameters: Option<Binding>,
}

/// A circuit that prepares an input from |0…0⟩ first.
pub fn with_input(circuit: Edited, label: &[u8]) -> Split<'static> {
    let prepared = preparation(label, &identity(label.len())).into_iter().map(Op::Gate);
    let body = prepared.chain(circuit.body().into_iter().cloned()).collect();
    Split::of(circuit.qubits.max(label.len()), body, circuit.readout.clone())
}

/// How many seeded inputs follow the uniform ones.
const MIXED_INPUTS: usize = 6;

/// A few inputs that show most differences.
pub fn telling_inputs(inputs: &InputSet, qubits: usize) -> Vec<Label> {
    let (list, uniform, letters): (_, &[u8], &[u8]) = match inputs {
        InputSet::Basis(list) => (list, b"01", b"01"),
        InputSet::Any(list) => (list, b"0+1r", LETTERS),
        InputSet::Listed(labels) => {
            return (0..labels.len().min(2 + MIXED_INPUTS))
                .map(|index| inputs.label(index, qubits))
                .collect();
        }
    };
    let (mut random, mut labels) = (fastrand::Rng::with_seed(0), Vec::new());
    for round in 0..uniform.len() + MIXED_INPUTS {
        let mut label = vec![b'0'; qubits];
        for qubit in list {
            label[usize::from(*qubit)] =
                *uniform.get(round).unwrap_or(&letters[random.usize(..letters.len())]);
        }
        if !labels.contains(&label) {
            labels.push(label);
        }
    }
    labels
}

/// How many bases [`in_basis`] has.
pub const BASES: u64 = 4;

/// A circuit that ends by measuring the qubits whose state is compared, each in the `number`-th of some seeded bases.
///
/// A generic basis shows nearly every difference. Wide circuits get Pauli bases, which keep a tableau small.
pub fn in_basis(circuit: Edited, qubits: usize, number: u64, options: &Options) -> Split<'static> {
    let seen = options.scope.observe.clone().unwrap_or_else(|| identity(qubits));
    let mut random = fastrand::Rng::with_seed(number);
    let turn = |qubit: &Qubit| {
        let angles = match if number < 2 { number } else { random.u64(..3) } {
            _ if qubits <= DENSE_QUBITS => [0.6 + 2.0 * random.f64(), 0.0, 6.0 * random.f64()],
            0 => [0.0; 3],
            1 => [PI / 2.0, 0.0, PI],
            _ => [PI / 2.0, 0.0, PI / 2.0],
        };
        Op::Gate(GateOp::new(Gate::U, &[*qubit], &angles))
    };
    let body = circuit.body().into_iter().cloned().chain(seen.iter().map(turn)).collect();
    // The results go into the last bits that there are, beside the circuit's own.
    Split::of(qubits, body, (FIRST_HIDDEN - seen.len() as Bit..).zip(seen).collect())
}

/// Calls `visit` with each gate of `op` that has parameters, and with whether it is inside a loop.
pub fn for_each_symbolic<'a>(op: &'a Op, in_loop: bool, visit: &mut impl FnMut(&'a Symbolic, bool)) {
    match op {
        Op::Symbolic(gate) => visit(gate, in_loop),
        Op::If(_, inner) => for_each_symbolic(inner, in_loop, visit),
        Op::While(inner) => inner.body.iter().for_each(|op| for_each_symbolic(op, true, visit)),
        _ => {}
    }
}

/// The names of the parameters of some operations.
pub fn parameters<'a>(ops: impl IntoIterator<Item = &'a Op>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for op in ops {
        for_each_symbolic(op, false, &mut |gate, _| {
            gate.angles
                .iter()
                .for_each(|angle| angle.for_each_parameter(&mut |name| _ = names.insert(name.to_owned())))
        });
    }
    names
}

/// `op` with a number for each angle.
pub fn with_angles(op: &Op, value_of: &mut impl FnMut(&Formula) -> f64) -> Op {
    let mut op = op.clone();
    match &mut op {
        Op::Symbolic(gate) => return Op::Gate(gate.with_angles(value_of)),
        Op::If(_, inner) => *inner = with_angles(inner, value_of).into(),
        Op::While(inner) => {
            Arc::make_mut(inner).body.iter_mut().for_each(|op| *op = with_angles(op, value_of))
        }
        _ => {}
    }
    op
}

/// A circuit with these values for its parameters.
pub fn bound(circuit: &Circuit, values: &Binding) -> Circuit {
    let mut value_of = |angle: &Formula| angle.evaluate(&|name| values.get(name).copied().unwrap_or(0.0));
    Circuit { ops: circuit.ops.iter().map(|op| with_angles(op, &mut value_of)).collect(), ..*circuit }
}

/// The range of the values in each round. Small ones suit every function, and large ones show a slight change of scale.
const RANGES: [(f64, f64); 8] =
    [(-PI, PI), (0.05, 0.95), (-PI, PI), (-0.95, 0.95), (1.0, 13.0), (-13.0, 13.0), (-1e3, 1e3), (-1e6, 1e6)];

/// How many rounds [`seeded_value`] has.
pub const BINDINGS: usize = RANGES.len();

/// A parameter's value in one round. It has four decimals, so that a person can type it.
fn seeded_value(name: &str, round: usize) -> f64 {
    let ((low, high), seed) = (RANGES[round], XxHash3_128::oneshot_with_seed(round as u64, name.as_bytes()));
    ((low + (high - low) * fastrand::Rng::with_seed(seed as u64).f64()) * 1e4).round() / 1e4
}

/// The values that one round gives to the parameters of some operations.
pub fn seeded_binding<'a>(ops: impl IntoIterator<Item = &'a Op>, round: usize) -> Binding {
    parameters(ops).into_iter().map(|name| (name.clone(), seeded_value(&name, round))).collect()
}

/// The seeded bindings under which every angle of some operations has a value.
pub fn finite_bindings(ops: &[&Op]) -> impl Iterator<Item = Binding> + use<> {
    let all = Split::of(0, ops.iter().copied().cloned().collect(), Vec::new());
    (0..BINDINGS).filter_map(move |round| {
        with_values(Edited::unchanged(&all), round).map(|_| seeded_binding(all.body.iter(), round))
    })
}

/// One of those for two circuits, if they have parameters.
pub fn any_binding(circuits: [&Circuit; 2]) -> Option<Binding> {
    let ops = || circuits.iter().flat_map(|circuit| &circuit.ops);
    parameters(ops()).first()?;
    finite_bindings(&ops().collect::<Vec<_>>()).next()
}

/// A circuit with the values of one round, and a bound on how far rounding in its angles has moved it. There is none
/// if an angle has no value there.
pub fn with_values(circuit: Edited, round: usize) -> Option<(Split<'static>, f64)> {
    let mut slack = 0.0;
    let mut value_of = |angle: &Formula| {
        let (value, rounding) = angle.with_rounding(&|name| seeded_value(name, round));
        slack += rounding;
        value
    };
    let body = circuit.body().into_iter().map(|op| with_angles(op, &mut value_of)).collect();
    (slack < 1e-3).then(|| (Split::of(circuit.qubits, body, circuit.readout.clone()), slack))
}
