//! Proves that two circuits measure the same Paulis after the same rotations, however they carry the measurements out.
//!
//! With its Clifford gates moved to the end, a circuit is a word R of rotations among measurements of Paulis. Where each
//! measurement commutes with all that follows it, they may all come last. Litinski's transformation writes circuits so.
//! If R′·R† is a Clifford operator that takes the one circuit's Paulis to the other's, the outcomes agree on every input.

use std::collections::BTreeMap;

use crate::budget::{Attempt, Meter, Obstacle};
use crate::circuit::{Angle, Bit, FIRST_HIDDEN, Op};
use crate::decide::bounds::Bounds;
use crate::decide::finding::Finding;
use crate::decide::pair::{Context, Pair};
use crate::mutants::Edited;
use crate::pauli::{Cycle, ErrorBudget, Fold, Frame, Item, Pauli, Phased, Rotation, Wide};
use crate::peel::negligible;
use crate::verdict::Proof;

/// The work of testing whether two Paulis commute.
const TEST_COST: f64 = 3.0;

/// A circuit as rotations, and then the Pauli that each bit is measured from.
struct Measured {
    word: Vec<Rotation<Wide>>,
    bits: BTreeMap<Bit, Phased<Wide>>,
}

fn work(pair: &Pair) -> f64 {
    Cycle::STEP_COST * pair.length() * (1.0 + pair.qubits() as f64 / 32.0)
}

pub fn cost(pair: &Pair) -> Option<f64> {
    let only_measures = || pair.ops().all(|op| matches!(op, Op::Gate(_) | Op::Measure(..)));
    (!pair.is_static && pair.question.sees_outcomes() && only_measures()).then(|| work(pair))
}

pub fn run(pair: &Pair, context: &Context) -> Attempt<Finding> {
    context.meter.spend(work(pair))?;
    let mut budget = ErrorBudget::new(negligible(pair.tolerance()), pair.tolerance());
    let [a, b] = pair.circuits().map(|circuit| measured(circuit, pair, &mut budget, &context.meter));
    let (a, b) = (a?, b?);
    let mut fold = Fold::new(Frame::identity(pair.qubits()), a.word.len(), budget);
    let undone = a.word.into_iter().rev().map(|rotation| Rotation { angle: -rotation.angle, ..rotation });
    undone.chain(b.word).for_each(|rotation| fold.push_about(&rotation));
    let left = fold.finish();

    let agrees = |(bit, ours): (&Bit, &Phased<Wide>)| {
        b.bits.get(bit).is_some_and(|theirs| left.frame.pull_back_any(theirs) == *ours)
    };
    if a.bits.len() != b.bits.len() || !a.bits.iter().all(agrees) {
        return Err(Obstacle::NotTried);
    }
    // A rotation that commutes with every measurement does not show, once those that do are taken out.
    context.meter.spend(TEST_COST * (left.items.len() * a.bits.len()) as f64)?;
    let size = |item: &Item<Wide>| match item {
        Item::Rotation(rotation) if a.bits.values().any(|own| own.pauli.anticommutes(&rotation.axis)) => {
            rotation.angle.radians().abs() / 2.0
        }
        _ => 0.0,
    };
    Ok(Bounds::at_most(left.moved + left.items.iter().map(size).sum::<f64>(), Proof::Window).into())
}

fn measured(circuit: Edited, pair: &Pair, budget: &mut ErrorBudget, meter: &Meter) -> Attempt<Measured> {
    let finals: Vec<_> = circuit.readout.iter().map(|(bit, qubit)| Op::Measure(*qubit, *bit)).collect();
    let (body, mut frame) = (circuit.body(), Frame::<Wide>::identity(pair.qubits()));
    let (mut found, mut earlier) = (Measured { word: Vec::new(), bits: BTreeMap::new() }, Vec::<Wide>::new());
    for (at, op) in body.iter().copied().chain(&finals).enumerate() {
        let before = found.word.len();
        let mut own = None;
        match op {
            Op::Gate(gate) if frame.shortcut(gate) => {}
            Op::Gate(gate) => gate.for_each_rotation(|rotation| {
                let image = frame.pull_back(rotation, &gate.operands);
                let (quarters, rest) = budget.snap(rotation.angle).split_quarters();
                frame.quarter_turns(rotation, &gate.operands, &image, quarters);
                if rest != Angle::ZERO {
                    found.word.push(Rotation { angle: rest.signed(image.is_negative()), axis: image.pauli });
                }
            }),
            Op::Measure(qubit, bit) => {
                own = Some(frame.z(*qubit).pauli.clone());
                if *bit < FIRST_HIDDEN && (at >= body.len() || pair.question.sees_bits()) {
                    found.bits.insert(*bit, frame.z(*qubit).clone());
                }
            }
            _ => return Err(Obstacle::NotTried),
        }
        for axis in found.word[before..].iter().map(|rotation| &rotation.axis).chain(&own) {
            meter.spend(TEST_COST * earlier.len() as f64)?;
            if earlier.iter().any(|other| other.anticommutes(axis)) {
                return Err(Obstacle::NotTried);
            }
        }
        earlier.extend(own);
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::testing::*;
    use crate::{Level, Verdict};

    #[test]
    fn only_measurements_that_commute_with_what_follows_come_last() {
        let plain = program(
            "h q[0]; t q[0]; rx(0.3) q[1]; h q[0]; cx q[0],q[1]; c[0] = measure q[0]; c[1] = measure q[1];",
        );
        let by_paulis = |first: &str, between: &str| {
            let second = "h q[0]; cx q[1],q[0]; c[1] = measure q[0]; cx q[1],q[0]; h q[0];";
            program(&format!(
                "rx(0.3) q[1]; rx(pi/4) q[0]; {first} c[0] = measure q[0]; {between} h q[0]; {second}"
            ))
        };
        for (first, between, verdict) in [
            ("", "", Verdict::Equivalent),
            ("t q[0];", "rz(0.2) q[1];", Verdict::Equivalent),
            ("x q[0];", "", Verdict::Unknown),
            ("ry(1e-6) q[0];", "", Verdict::Unknown),
            ("", "rx(0.2) q[0];", Verdict::Unknown),
            ("", "h q[0];", Verdict::Unknown),
            ("h q[1]; c[1] = measure q[1]; h q[1];", "", Verdict::Unknown),
        ] {
            let (other, options) = (by_paulis(first, between), at(Level::Outcome));
            let said = verdict_within(
                on_pair(run, [&plain, &other], options),
                true_bounds(&plain, &other, &options)[0],
            );
            assert_eq!(said, verdict, "{first} {between}");
        }
    }
}
