//! Proves two circuits with parameters different, by finding values for which they are.

use std::collections::BTreeSet;
use std::f64::consts::PI;
use std::sync::Arc;

use twox_hash::XxHash3_128;

use super::{Aim, Reduction};
use crate::budget::Obstacle;
use crate::circuit::{Circuit, Formula, Op, Split};
use crate::decide::finding::{Binding, Finding};
use crate::decide::pair::Pair;
use crate::mutants::Edited;

/// The range of the values in each case. Small ones suit every function, and large ones show a slight change of scale.
const RANGES: [(f64, f64); 8] =
    [(-PI, PI), (0.05, 0.95), (-PI, PI), (-0.95, 0.95), (1.0, 13.0), (-13.0, 13.0), (-1e3, 1e3), (-1e6, 1e6)];

pub const CASES: usize = RANGES.len();

/// Gives each parameter the value that it has in one case.
pub fn make<'a>(pair: &'a Pair, case: usize) -> Option<Reduction<'a>> {
    pair.has_parameters().then_some(())?;
    let reduction =
        Reduction::by_circuit(pair, pair.question.clone(), move |circuit| with_values(circuit, case))?;
    let restate =
        Box::new(move |found: &mut Finding| found.parameters = Some(seeded_binding(pair.ops(), case)));
    // Mutants that agree under the first binding are worth comparing.
    let aim = if case == 0 { Aim::Shared } else { Aim::Differences };
    Some(Reduction { restate, aim, ..reduction.for_one_case(Obstacle::Parameter) })
}

/// The names of the parameters of some operations.
pub fn parameters<'a>(ops: impl IntoIterator<Item = &'a Op>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for op in ops {
        op.for_each_symbolic(false, &mut |gate, _| {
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

/// A parameter's value in one case. It has four decimals, so that a person can type it.
fn seeded_value(name: &str, case: usize) -> f64 {
    let ((low, high), seed) = (RANGES[case], XxHash3_128::oneshot_with_seed(case as u64, name.as_bytes()));
    ((low + (high - low) * fastrand::Rng::with_seed(seed as u64).f64()) * 1e4).round() / 1e4
}

/// The values that one case gives to the parameters of some operations.
fn seeded_binding<'a>(ops: impl IntoIterator<Item = &'a Op>, case: usize) -> Binding {
    parameters(ops).into_iter().map(|name| (name.clone(), seeded_value(&name, case))).collect()
}

/// The seeded bindings under which every angle of some operations has a value.
pub fn finite_bindings(ops: &[&Op]) -> impl Iterator<Item = Binding> + use<> {
    let all = Split::of(0, ops.iter().copied().cloned().collect(), Vec::new());
    (0..CASES).filter_map(move |case| {
        with_values(Edited::unchanged(&all), case).map(|_| seeded_binding(all.body.iter(), case))
    })
}

/// A circuit with the values of one case, and a bound on how far rounding in its angles has moved it. There is none
/// if an angle has no value there.
pub fn with_values(circuit: Edited, case: usize) -> Option<(Split<'static>, f64)> {
    let mut slack = 0.0;
    let mut value_of = |angle: &Formula| {
        let (value, rounding) = angle.with_rounding(&|name| seeded_value(name, case));
        slack += rounding;
        value
    };
    let body = circuit.body().into_iter().map(|op| with_angles(op, &mut value_of)).collect();
    (slack < 1e-3).then(|| (Split::of(circuit.qubits, body, circuit.readout.clone()), slack))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::Verdict;
    use crate::decide::testing::*;

    #[test]
    fn it_proves_differences_and_nothing_else() {
        for (other, is_distinct) in [
            ("rx(t/2) q[0]; rx(t/2) q[0];", false),
            ("rx(t * (sin(s)**2 + cos(s)**2)) q[0];", false),
            ("rx(s) q[0];", true),
            ("rx(1.000000001 * t) q[0];", true),
            ("rx(sqrt(t*t)) q[0];", true),
            ("rx(t + log(s)) q[0];", true),
        ] {
            let bounds =
                on_pair(cases(make, CASES), [&program("rx(t) q[0];"), &program(other)], at(Level::Unitary));
            assert_eq!(
                bounds.map(|bounds| bounds.verdict(1e-8)),
                is_distinct.then_some(Verdict::Distinct),
                "{other}"
            );
        }
    }
}
