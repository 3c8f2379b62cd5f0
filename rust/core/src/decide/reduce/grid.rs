//! Proves two circuits equivalent for all values of a few parameters, from a grid of values.
//!
//! A rotation by θ acts on a density matrix through cos θ and sin θ. So where the angles are whole multiples of one step
//! in each atom, what a test sees is a trigonometric polynomial, whose degree D is the sum of those multiples. It is
//! determined by 2D + 1 evenly spaced values, and is nowhere larger than the largest of them times the Lebesgue
//! constant of that interpolation. Atoms that are functions of one another are taken as independent, which covers more.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_2_PI, SQRT_2, TAU};

use super::bindings::with_angles;
use crate::budget::{Attempt, Obstacle};
use crate::circuit::{Formula, Op, Readout, Split};
use crate::decide::bounds::Bounds;
use crate::decide::finding::Finding;
use crate::decide::light_cone::relevant;
use crate::decide::pair::{Context, Pair};
use crate::question::{LEAST_TOLERANCE, Question};
use crate::sim::ROUNDING_PER_GATE;
use crate::verdict::Proof;

/// The least work of one point.
const POINT_COST: f64 = 1e4;
/// The step of an atom is its least coefficient, or up to this many times smaller.
const FINEST_DIVISION: u8 = 12;

/// How many points it takes is only seen on the way.
pub fn cost(pair: &Pair) -> Option<f64> {
    pair.has_parameters().then_some(POINT_COST)
}

/// Takes the stretch from the first edit to the last as an operator, which leaves out most parameters.
pub fn over_window(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (body, edits) = (&pair.original.body, &pair.mutant.edits);
    let span = edits.span(body);
    let stretches: [Vec<_>; 2] = [body[span.clone()].iter().collect(), edits.apply(body, span).collect()];
    if pair.mutant.readout.is_some() || !stretches.iter().flatten().all(|op| op.is_unitary()) {
        return Err(Obstacle::NotTried);
    }
    over_grid(
        stretches,
        [&Readout::new(); 2],
        pair.qubits(),
        &pair.question.of_operators(pair.qubits()),
        context,
    )
}

/// Takes all that can bear on the distance.
pub fn over_all(pair: &Pair, context: &Context) -> Attempt<Finding> {
    let (circuits, question) = (pair.circuits(), &pair.question);
    over_grid(
        relevant(circuits, question),
        circuits.map(|circuit| circuit.readout),
        pair.qubits(),
        question,
        context,
    )
}

/// The values that one atom takes.
struct Axis {
    spacing: f64,
    points: usize,
}

impl Axis {
    /// For an atom that has these coefficients in the rotations of each circuit, if they have a common step.
    fn new(coefficients: &[Vec<f64>; 2]) -> Option<Self> {
        let all = || coefficients.iter().flatten();
        let least = all().copied().fold(f64::INFINITY, f64::min);
        let mut steps = (1..=FINEST_DIVISION).map(|parts| least / f64::from(parts));
        let step = steps.find(|step| all().all(|times| (times / step).fract() == 0.0))?;
        let degree =
            coefficients.iter().map(|side| side.iter().map(|times| times / step).sum()).fold(0.0, f64::max);
        let points = 2.0 * degree + 1.0;
        Some(Self { spacing: TAU / points / step, points: points as usize })
    }

    fn lebesgue_constant(&self) -> f64 {
        1.0 + FRAC_2_PI * libm::log(self.points as f64)
    }
}

/// An axis for each atom, by its text. A loop has no degree.
fn axes(bodies: &[Vec<&Op>; 2]) -> Option<BTreeMap<String, Axis>> {
    let (mut coefficients, mut has_loop) = (BTreeMap::<String, [Vec<f64>; 2]>::new(), false);
    for (side, op) in (0..2).flat_map(|side| bodies[side].iter().map(move |op| (side, op))) {
        op.for_each_symbolic(false, &mut |gate, in_loop| {
            has_loop |= in_loop;
            for (atom, times) in gate.rotations().flat_map(|(_, formula)| formula.terms) {
                coefficients.entry(atom.text().to_owned()).or_default()[side].push(times.abs());
            }
        });
    }
    let axes = coefficients.into_iter().map(|(atom, coefficients)| Some((atom, Axis::new(&coefficients)?)));
    axes.collect::<Option<_>>().filter(|_| !has_loop)
}

fn over_grid(
    bodies: [Vec<&Op>; 2],
    readouts: [&Readout; 2],
    qubits: usize,
    question: &Question,
    context: &Context,
) -> Attempt<Finding> {
    let axes = axes(&bodies).ok_or(Obstacle::NotTried)?;
    let points: f64 = axes.values().map(|axis| axis.points as f64).product();
    context.meter.afford(points * (POINT_COST + 100.0 * (bodies[0].len() + bodies[1].len()) as f64))?;
    // Interpolation bounds the trace distance, and that of two vectors is at most √2 times as large.
    let weight = SQRT_2 * axes.values().map(Axis::lebesgue_constant).product::<f64>();
    let (tolerance, mut high) = (question.tolerance / weight / 2.0, 0f64);
    if tolerance < LEAST_TOLERANCE {
        return Err(Obstacle::NotTried);
    }
    for mut number in 0..points as usize {
        let mut values = BTreeMap::new();
        for (atom, axis) in &axes {
            values.insert(atom.as_str(), (number % axis.points) as f64 * axis.spacing);
            number /= axis.points;
        }
        let mut rounding = 0.0;
        let mut value_of = |angle: &Formula| {
            angle.terms.iter().fold(angle.constant, |sum, (atom, times)| {
                // An atom that is in no rotation only turns the global phase.
                let term = times * values.get(atom.text()).unwrap_or(&0.0);
                rounding += ROUNDING_PER_GATE * (sum.abs() + term.abs());
                sum + term
            })
        };
        let [a, b] = [0, 1].map(|side| {
            let body = bodies[side].iter().map(|op| with_angles(op, &mut value_of)).collect();
            Split::of(qubits, body, readouts[side].clone())
        });
        let bounds = context
            .decide(&Pair::between(&a, &b, Question { tolerance, ..question.clone() }))
            .decided()?
            .bounds;
        if bounds.high > tolerance {
            return Err(Obstacle::NotTried);
        }
        high = high.max(bounds.high + rounding);
    }
    Ok(Bounds::at_most(high * weight, Proof::Window).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::decide::testing::*;

    #[test]
    fn it_proves_identities_and_is_not_fooled_by_aliases() {
        for (a, b, level, is_equivalent) in [
            (
                "crz(t) q[0],q[1];",
                "rz(t/2) q[1]; cx q[0],q[1]; rz(-t/2) q[1]; cx q[0],q[1];",
                Level::Unitary,
                true,
            ),
            ("u3(s,t,0) q[0]; h q[1];", "h q[1]; ry(s) q[0]; p(t) q[0];", Level::Unitary, true),
            ("ry(t) q[0]; cry(s) q[0],q[1];", "rx(-t) q[0]; crx(s) q[0],q[1];", Level::Outcome, true),
            ("ry(t) q[0]; cry(s) q[0],q[1];", "rx(-t) q[0]; crx(s) q[0],q[1];", Level::State, false),
            ("rx(t) q[0];", "rx(4*t) q[0];", Level::State, false),
            ("rx(t) q[0];", "rx(t + 1e-7) q[0];", Level::State, false),
            ("crx(t) q[0],q[1];", "crx(t + 2*pi) q[0],q[1];", Level::Unitary, false),
            ("rx(3*t) q[0];", "", Level::State, false),
        ] {
            let [a, b] = [a, b].map(|body| program(&format!("{body} c = measure q;")));
            let proves = |run: fn(&Pair, &Context) -> _| {
                on_pair(run, [&a, &b], at(level)).is_some_and(|bounds| bounds.high <= 1e-8)
            };
            assert_eq!(proves(over_all), is_equivalent);
            assert_eq!(proves(over_window), is_equivalent && level == Level::Unitary);
        }
    }
}
