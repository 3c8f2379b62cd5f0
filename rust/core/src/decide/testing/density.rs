//! What the tests of dynamic circuits and scopes share: seeded cases, and their true distances from density matrices.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::harness::{Run, at, on_pair, operator, respelled};
use crate::circuit::matrix::Complex;
use crate::circuit::tests::random_gates;
use crate::circuit::{Circuit, FIRST_HIDDEN, Gate, GateOp, Op, Qubit};
use crate::decide::bounds::Bounds;
use crate::question::{Inputs, Level, Options, Scope};
use crate::read::qasm;
use crate::verdict::Verdict;

const QUBITS: usize = 3;
const SIZE: usize = 1 << QUBITS;

type Density = DMatrix<Complex>;
/// The state that goes with each set of bits that are 1.
type State = BTreeMap<Vec<u32>, Density>;

/// A circuit on three qubits `q` and three bits `c`, in OpenQASM 3, with the parameters `s` and `t`.
pub fn program(body: &str) -> Circuit {
    let head = "OPENQASM 3; include \"stdgates.inc\"; input float s; input float t; qubit[3] q; bit[3] c;";
    qasm::parse(format!("{head} {body}").as_bytes(), &qasm::no_includes).unwrap()
}

fn with_bit(bits: &[u32], bit: u32, value: bool) -> Vec<u32> {
    let mut bits: Vec<_> =
        bits.iter().copied().filter(|other| *other != bit).chain(value.then_some(bit)).collect();
    bits.sort_unstable();
    bits
}

fn step(op: &Op, bits: Vec<u32>, state: Density) -> Vec<(Vec<u32>, Density)> {
    // |to⟩⟨from| on one qubit.
    let jump = |qubit: Qubit, from: usize, to: usize| {
        let is_entry = |row: usize, column: usize| {
            column >> qubit & 1 == from && row == column & !(1 << qubit) | to << qubit
        };
        let jump = Density::from_fn(SIZE, SIZE, |row, column| f64::from(is_entry(row, column)).into());
        &jump * &state * jump.adjoint()
    };
    match op {
        Op::Gate(_) => {
            let gate = operator(&Circuit { qubits: QUBITS, ops: vec![op.clone()], ..Circuit::default() });
            vec![(bits, &gate * state * gate.adjoint())]
        }
        Op::Measure(qubit, bit) => {
            (0..2).map(|k| (with_bit(&bits, *bit, k == 1), jump(*qubit, k, k))).collect()
        }
        Op::Reset(qubit) => vec![(bits, jump(*qubit, 0, 0) + jump(*qubit, 1, 0))],
        Op::If(test, op)
            if test.bits.iter().all(|(bit, value)| bits.contains(bit) == *value) != test.negated =>
        {
            step(op, bits, state)
        }
        Op::If(..) => vec![(bits, state)],
        Op::Assign(assignment) => {
            let value = assignment.value.evaluate(&|bit| bits.contains(&bit)).unwrap();
            vec![(
                assignment
                    .bits
                    .iter()
                    .enumerate()
                    .fold(bits.clone(), |bits, (k, bit)| with_bit(&bits, *bit, value.bit(k))),
                state,
            )]
        }
        _ => panic!("the oracle does not know {op}"),
    }
}

fn gathered(parts: impl Iterator<Item = (Vec<u32>, Density)>) -> State {
    let mut state = State::new();
    for (bits, part) in parts {
        *state.entry(bits).or_insert_with(|| Density::zeros(part.nrows(), part.nrows())) += &part;
    }
    state
}

/// What a test sees of a circuit on one input. Its last two operations must be its final measurements.
fn seen(circuit: &Circuit, label: &[u8], options: &Options) -> State {
    let (half, turn) = (Complex::from(0.5f64.sqrt()), Complex::i());
    let amplitudes = |letter: u8| match letter {
        b'0' | b'1' => [letter == b'0', letter == b'1'].map(|is| Complex::from(f64::from(is))),
        b'+' => [half, half],
        b'-' => [half, -half],
        b'r' => [half, half * turn],
        _ => [half, -half * turn],
    };
    let input = DVector::from_fn(SIZE, |index, _| {
        (0..QUBITS).map(|k| amplitudes(label[k])[index >> k & 1]).product::<Complex>()
    });
    let (is_outcome, observe) = (options.level == Level::Outcome, &options.scope.observe);
    let ops = &circuit.ops[..circuit.ops.len() - if is_outcome && observe.is_none() { 0 } else { 2 }];
    let state = ops.iter().fold(State::from([(Vec::new(), &input * input.adjoint())]), |state, op| {
        gathered(state.into_iter().flat_map(|(bits, part)| step(op, bits, part)))
    });
    let kept = observe
        .as_ref()
        .map_or(if is_outcome { 0 } else { SIZE - 1 }, |list| list.iter().map(|qubit| 1 << qubit).sum());
    gathered(state.into_iter().map(|(mut bits, part)| {
        bits.retain(|bit| observe.is_none() && *bit < FIRST_HIDDEN);
        let mut reduced = Density::zeros(SIZE, SIZE);
        for (row, column) in (0..SIZE * SIZE).map(|k| (k / SIZE, k % SIZE)) {
            if (row ^ column) & if is_outcome { SIZE - 1 } else { !kept } == 0 {
                reduced[(row & kept, column & kept)] += part[(row, column)];
            }
        }
        (bits, reduced)
    }))
}

/// Bounds on the true distance. They meet, unless any state may come in.
pub fn true_bounds(a: &Circuit, b: &Circuit, options: &Options) -> [f64; 2] {
    let (letters, qubits): (&[u8], _) = match &options.scope.inputs {
        Inputs::Usual | Inputs::Listed(_) => (b"0", &None),
        Inputs::Basis(qubits) => (b"01", qubits),
        Inputs::Any(qubits) => (b"01+r", qubits),
    };
    let mut labels = vec![vec![b'0'; QUBITS]];
    for qubit in qubits.clone().unwrap_or(vec![0, 1, 2]).into_iter().map(usize::from) {
        let with = |label: &Vec<u8>, letter: u8| [&label[..qubit], &[letter], &label[qubit + 1..]].concat();
        labels =
            labels.iter().flat_map(|label| letters.iter().map(move |letter| with(label, *letter))).collect();
    }
    if let Inputs::Listed(listed) = &options.scope.inputs {
        labels = listed.to_vec();
    }
    let on_input = |label: &Vec<u8>| {
        let negated = seen(b, label, options).into_iter().map(|(bits, part)| (bits, -part));
        let difference = gathered(seen(a, label, options).into_iter().chain(negated));
        let rounded = |part: Density| part.map(|entry| if entry.norm() < 1e-18 { 0.0.into() } else { entry });
        difference.into_values().map(|part| rounded(part).symmetric_eigenvalues().abs().sum()).sum::<f64>()
            / 2.0
    };
    let worst = labels.iter().map(on_input).fold(0.0, f64::max);
    let is_static =
        [a, b].iter().all(|circuit| circuit.ops[..circuit.ops.len() - 2].iter().all(Op::is_unitary));
    let is_pure = is_static && options.level != Level::Outcome && options.scope.observe.is_none();
    let worst = if is_pure { 2.0 * (worst.min(1.0).asin() / 2.0).sin() } else { worst };
    [worst, if letters.len() == 4 { 100.0 * worst } else { worst }]
}

/// What the circuits of a case are made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Static,
    Dynamic,
    Toffoli,
}

/// An original, and a respelling with one gate more, which is nothing, too slight, slight or large.
pub fn near_miss(kind: Kind, seed: u64) -> [Circuit; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut choose = |statements: &[&str]| {
        let mut order = ["q[0]", "q[1]", "q[2]"];
        random.shuffle(&mut order);
        let text = statements[random.usize(..statements.len())].replace('A', order[0]).replace('B', order[1]);
        program(&text.replace('C', order[2]).replace('K', &random.usize(..3).to_string())).ops
    };
    let dynamic = [
        "c[K] = measure A; h A;",
        "c[K] = measure A; reset A; sx A;",
        "reset A; ry(1) A;",
        "if (c[K]) u3(1,2,3) A;",
        "if (c != 2) cswap A,B,C;",
        "if (c[0] ^ c[1]) { t A; } else { y B; }",
        "if (c[1] || c[2]) { c[K] = measure A; reset B; } h A;",
    ];
    let mut ops: Vec<_> = (0..8)
        .flat_map(|k| match kind {
            Kind::Toffoli => choose(&["ccx A,B,C;", "cx A,B;", "x A;", "cswap A,B,C;"]),
            Kind::Dynamic if k == 1 => choose(&["ry(1) A; c[1] = measure A; cx A,B;"]),
            Kind::Dynamic if k % 2 == 1 => choose(&dynamic),
            _ => random_gates(&mut fastrand::Rng::with_seed(8 * seed + k), QUBITS, 1)
                .into_iter()
                .map(Op::Gate)
                .collect(),
        })
        .collect();
    // This keeps every earlier measurement from being final.
    ops.extend(program(if kind == Kind::Toffoli { "x q;" } else { "sx q;" }).ops);
    let respell = |op: &Op| {
        op.as_gate().map_or(vec![op.clone()], |gate| respelled(&[*gate]).into_iter().map(Op::Gate).collect())
    };
    let mut second: Vec<Vec<_>> = ops.iter().map(respell).collect();
    let (gate, angle) = ([Gate::Ry, Gate::Rz][random.usize(..2)], [0.0, 1e-13, 1e-4, 0.7][seed as usize % 4]);
    second.insert(
        random.usize(..=second.len()),
        vec![Op::Gate(GateOp::new(gate, &[random.u16(..3)], &[angle]))],
    );
    let finals = program("c[0] = measure q[0]; c[2] = measure q[1];");
    [ops, second.concat()].map(|ops| Circuit { ops: [ops, finals.ops.clone()].concat(), ..finals.clone() })
}

/// A level, inputs and observed qubits.
pub type Asked = (Level, &'static str, Option<&'static str>);

/// Each of some inputs, at `state` and at `outcome`, with and without observed qubits.
pub fn questions(inputs: &[&'static str]) -> Vec<Asked> {
    let views =
        [Level::State, Level::Outcome].into_iter().flat_map(|level| [(level, None), (level, Some("0,2"))]);
    views.flat_map(|(level, observe)| inputs.iter().map(move |inputs| (level, *inputs, observe))).collect()
}

pub const ALL_INPUTS: &[&str] = &["zero", "basis", "basis:1", "any:0,2", "states:0+r,1-l"];

/// Holds a method to near misses. Its bounds must hold the truth, and it may prove only the verdicts in `proves`. Gives
/// the share of those that it does prove.
#[must_use]
pub fn holds(
    method: impl Fn([&Circuit; 2], Options) -> Option<Bounds>,
    kind: Kind,
    questions: &[Asked],
    proves: &[Verdict],
) -> f64 {
    let (mut due, mut proved) = (0, 0);
    for (number, (level, inputs, observe)) in questions.iter().enumerate() {
        let scope = Scope::new(*level, Some(inputs), *observe).unwrap();
        let options = Options { scope: &scope, ..at(*level) };
        for seed in (0..8).map(|k| 8 * number as u64 + k) {
            let [a, b] = near_miss(kind, seed);
            let [low, high] = true_bounds(&a, &b, &options);
            let right = if low > 1e-8 { Verdict::Distinct } else { Verdict::Equivalent };
            due += usize::from(proves.contains(&right));
            let Some(bounds) = method([&a, &b], options) else { continue };
            let is_held =
                bounds.low <= high * (1.0 + 1e-7) + 1e-13 && low * (1.0 - 1e-7) - 1e-13 <= bounds.high;
            assert!(is_held, "seed {seed}, {level:?} {inputs} {observe:?}: {low} to {high}, but {bounds:?}");
            let verdict = bounds.verdict(1e-8);
            assert!(verdict == Verdict::Unknown || proves.contains(&verdict));
            proved += usize::from(verdict != Verdict::Unknown);
        }
    }
    proved as f64 / due as f64
}

/// The same for a method of pairs, which must prove nine in ten.
pub fn method_holds(run: impl Run, kind: Kind, questions: &[Asked], proves: &[Verdict]) {
    assert!(holds(|circuits, options| on_pair(run, circuits, options), kind, questions, proves) >= 0.9);
}

pub const BOTH: &[Verdict] = &[Verdict::Equivalent, Verdict::Distinct];
