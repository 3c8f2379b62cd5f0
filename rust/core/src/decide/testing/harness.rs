//! What the tests of static circuits share: seeded pairs, and their true distances by plain linear algebra.

use std::collections::BTreeMap;

use nalgebra::DMatrix;

use crate::budget::{Attempt, Budget, Meter, Obstacle};
use crate::circuit::matrix::Complex;
use crate::circuit::tests::random_gates;
use crate::circuit::{Circuit, Gate, GateOp, Op, Qubit};
use crate::decide::bounds::Bounds;
use crate::decide::pair::{Context, Pair};
use crate::decide::reduce::Make;
use crate::decide::{Finding, Judge};
use crate::question::{Level, Options};
pub use crate::read::qasm::tests::circuit;
use crate::verdict::Verdict;

pub const QUBITS: usize = 5;

pub fn at(level: Level) -> Options<'static> {
    Options { level, ..Options::default() }
}

pub fn meter() -> Meter {
    Meter::new(Budget::DEFAULT)
}

/// Some gates, and then qubit k measured into bit k for the first `measured` qubits.
pub fn measured(gates: &[GateOp], measured: Qubit) -> Circuit {
    let measurements = (0..measured).map(|qubit| Op::Measure(qubit, qubit.into()));
    Circuit {
        qubits: QUBITS,
        bits: QUBITS,
        scheme: Default::default(),
        ops: gates.iter().copied().map(Op::Gate).chain(measurements).collect(),
    }
}

/// The same operator, with each `cx` spelled through `cz`, and each gate on one qubit as its rotations.
pub fn respelled(gates: &[GateOp]) -> Vec<GateOp> {
    let mut spelled = Vec::new();
    for gate in gates {
        match *gate.qubits() {
            [a, b] if gate.gate == Gate::Cx => {
                let h = GateOp::new(Gate::H, &[b], &[]);
                spelled.extend([h, GateOp::new(Gate::Cz, &[a, b], &[]), h]);
            }
            [qubit] => gate.for_each_rotation(|rotation| {
                let about = [Gate::Rx, Gate::Rz, Gate::Ry][usize::from(rotation.letter(0) - 1)];
                spelled.push(GateOp::new(about, &[qubit], &[rotation.angle.radians()]));
            }),
            _ => spelled.push(*gate),
        }
    }
    spelled
}

/// Pairs of gate lists. Each second one is its first respelled, with a rotation added that is nothing, a little
/// below the tolerance, a little above it, or large.
pub fn near_misses() -> impl Iterator<Item = [Vec<GateOp>; 2]> {
    (0..60).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let generic = |qubit| GateOp::new(Gate::U, &[qubit], &[1.0 + f64::from(qubit) / 7.0, 0.6, 0.4]);
        let first: Vec<_> =
            (0..QUBITS as Qubit).map(generic).chain(random_gates(&mut random, QUBITS, 12)).collect();
        let mut second = respelled(&first);
        let nudge = GateOp::new(Gate::Ry, &[random.u16(..3)], &[[0.0, 1e-9, 1e-5, 0.7][seed as usize % 4]]);
        second.insert(random.usize(..=second.len()), nudge);
        [first, second]
    })
}

/// The operator of a circuit's gates, entry by entry.
pub fn operator(circuit: &Circuit) -> DMatrix<Complex> {
    let size = 1 << circuit.qubits;
    let mut product = DMatrix::identity(size, size);
    for gate in circuit.ops.iter().filter_map(Op::as_gate) {
        let local =
            |index: usize| gate.qubits().iter().rev().fold(0, |bits, qubit| 2 * bits + (index >> qubit & 1));
        let (matrix, mask) =
            (gate.full_matrix(), gate.qubits().iter().map(|qubit| 1 << qubit).sum::<usize>());
        let entry = |row: usize, column: usize| {
            if (row ^ column) & !mask == 0 { matrix[(local(row), local(column))] } else { 0.0.into() }
        };
        product = DMatrix::from_fn(size, size, entry) * product;
    }
    product
}

/// The probability of each value of the bits, for a circuit whose measurements are final.
pub fn distribution(circuit: &Circuit) -> BTreeMap<usize, f64> {
    let mut probabilities = BTreeMap::new();
    for (index, amplitude) in operator(circuit).column(0).iter().enumerate() {
        let bit = |op: &Op| if let Op::Measure(qubit, bit) = op { (index >> qubit & 1) << bit } else { 0 };
        *probabilities.entry(circuit.ops.iter().map(bit).sum()).or_default() += amplitude.norm_sqr();
    }
    probabilities
}

pub fn true_distance(a: &Circuit, b: &Circuit, level: Level) -> f64 {
    let (u, v) = (operator(a), operator(b));
    match level {
        Level::Unitary => {
            // Close to a phase, the eigenvalues come from the Hermitian generator, which keeps their digits.
            let window = u.adjoint() * v;
            let window = &window * Complex::from_polar(1.0, -window.trace().arg());
            let generator = (&window - window.adjoint()) * Complex::new(0.0, -0.5);
            let sines = generator.symmetric_eigenvalues();
            assert!(window.trace().re > 0.9 * window.nrows() as f64, "this oracle is for near misses");
            2.0 * ((sines.max().asin() - sines.min().asin()) / 4.0).sin()
        }
        Level::State => {
            let phase = Complex::from_polar(1.0, u.column(0).dotc(&v.column(0)).arg());
            (v.column(0) - u.column(0) * phase).norm()
        }
        Level::Outcome => {
            let (p, q) = (distribution(a), distribution(b));
            let of = |of: &BTreeMap<usize, f64>, outcome| of.get(&outcome).copied().unwrap_or(0.0);
            (0..1 << a.bits).map(|outcome| (of(&p, outcome) - of(&q, outcome)).abs() / 2.0).sum()
        }
    }
}

/// The verdict that `bounds` prove, once they are seen to hold the true distance.
pub fn verdict_within(bounds: Option<Bounds>, truth: f64) -> Verdict {
    const ORACLE_ROUNDING: f64 = 1e-13;
    let Some(bounds) = bounds else { return Verdict::Unknown };
    assert!(
        bounds.low - ORACLE_ROUNDING <= truth && truth <= bounds.high + ORACLE_ROUNDING,
        "{truth}: {bounds:?}"
    );
    bounds.verdict(Options::default().tolerance)
}

pub fn right_verdict(truth: f64) -> Verdict {
    if truth <= Options::default().tolerance { Verdict::Equivalent } else { Verdict::Distinct }
}

/// A way to run a method on a pair.
pub trait Run: Fn(&Pair, &Context) -> Attempt<Finding> + Copy {}

impl<F: Fn(&Pair, &Context) -> Attempt<Finding> + Copy> Run for F {}

/// A reduction as a method: the first of its cases that proves a verdict.
pub fn cases(make: Make, count: usize) -> impl Run {
    move |pair: &Pair, context: &Context| {
        let mut found = (0..count).filter_map(|case| make(pair, case)?.decide(pair, context).ok());
        found.find(|found| found.bounds.decisive(pair.tolerance()).is_ok()).ok_or(Obstacle::NotTried)
    }
}

/// What one method finds.
pub fn finding(run: impl Run, circuits: [&Circuit; 2], options: Options) -> Option<Finding> {
    let judge = Judge::new(options, Meter::new(Budget { work: 1e11, ..Budget::DEFAULT }));
    run(&judge.pair(&judge.split(circuits)), &judge.context).ok()
}

pub fn on_pair(run: impl Run, circuits: [&Circuit; 2], options: Options) -> Option<Bounds> {
    finding(run, circuits, options).map(|finding| finding.bounds)
}

/// Holds a method of windows to every near miss. It must prove those verdicts that are in `proves`.
pub fn decides_windows(run: impl Run, level: Level, proves: &[Verdict]) {
    for pair in near_misses() {
        let [a, b] = pair.map(|gates| measured(&gates, 0));
        let truth = true_distance(&a, &b, level);
        let (said, right) = (verdict_within(on_pair(run, [&a, &b], at(level)), truth), right_verdict(truth));
        assert_eq!(said, if proves.contains(&right) { right } else { Verdict::Unknown }, "{truth}");
    }
}

/// Holds a method of outcomes to every near miss, and replays its events.
pub fn decides_outcomes(run: impl Run) {
    for (pair, count) in near_misses().zip([3, 5, 4].into_iter().cycle()) {
        let [a, b] = pair.map(|gates| measured(&gates, count));
        let truth = true_distance(&a, &b, Level::Outcome);
        let Finding { bounds, event, .. } = finding(run, [&a, &b], at(Level::Outcome)).unwrap();
        assert_eq!(verdict_within(Some(bounds), truth), right_verdict(truth));
        if right_verdict(truth) == Verdict::Distinct {
            let event = event.filter(|event| event.is_telling()).unwrap();
            let mask = |bits: &[u32]| bits.iter().map(|bit| 1 << bit).sum::<usize>();
            for (circuit, claimed) in [&a, &b].into_iter().zip(event.probabilities) {
                let parts = distribution(circuit).into_iter();
                let inside = parts.filter(|(outcome, _)| outcome & !mask(&event.free) == mask(&event.ones));
                assert!((inside.map(|(_, p)| p).sum::<f64>() - claimed).abs() < 1e-12);
            }
        }
    }
}

/// Holds a method of outcomes to a closed form, at the least tolerance, on a flat state of which one qubit is
/// measured. Each probability is then a sum of 2ⁿ⁻¹ equal terms.
pub fn bounds_hold_on_a_flat_state(run: impl Run, qubits: usize) {
    let others: String = (1..qubits).map(|qubit| format!("h q[{qubit}]; t q[{qubit}];")).collect();
    let flat = |others: &str, angle: f64| {
        circuit(qubits, &format!("ry({angle:e}) q[0]; {others} measure q[0]->c[0];"))
    };
    let options = Options { tolerance: 1e-12, ..at(Level::Outcome) };
    let (angle, shifted) = (1.1, 1.1 + 1e-11);
    let bounds = finding(run, [&flat(&others, angle), &flat("", shifted)], options).unwrap().bounds;
    let truth = f64::sin((angle + shifted) / 2.0) * f64::sin((shifted - angle) / 2.0);
    assert!(bounds.low <= truth && truth <= bounds.high && bounds.low > 1e-12, "{truth}: {bounds:?}");
}
