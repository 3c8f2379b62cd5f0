//! Shortens the runs of a word that act as gates on one qubit do.
//!
//! Two Paulis that anticommute, and their product, multiply as X, Y and Z. So any run of rotations about them is three,
//! by Euler's angles. A compiler that merges the gates on a qubit makes that step, and folding alone cannot undo it.

use std::f64::consts::FRAC_PI_2;

use nalgebra::Quaternion;

use super::{Cycle, ErrorBudget, Fold, Frame, Pauli, Phased, Rotation, Wide};
use crate::budget::{Attempt, Meter};
use crate::circuit::Angle;

/// How far ahead the rest of a run is looked for, and how many rotations may have to wait for it.
const REACH: usize = 256;
const MOST_WAITING: usize = 12;
/// The work of testing whether two Paulis commute, and of finding a run's angles.
const TEST_COST: f64 = 3.0;
const ANGLES_COST: f64 = 1000.0;

/// A rotation about one of three axes that multiply as X, Y and Z do, in radians.
type Turn = (usize, f64);

impl Cycle {
    /// Rewrites each run that can do with fewer rotations, and says whether any could. It stays the same operator.
    pub fn merge_runs(&mut self, noise: f64, meter: &Meter) -> Attempt<bool> {
        let (mut word, mut slack, mut start) = (self.rotations.clone(), None, 0);
        while start < word.len() {
            if let Some(moved) = merge_run(&mut word, start, noise, meter)? {
                slack = Some(slack.unwrap_or(self.slack) + moved);
            }
            start += 1;
        }
        let (Some(slack), qubits) = (slack, self.frame.rows.len()) else { return Ok(false) };
        meter.spend(Self::STEP_COST * (word.len() + qubits) as f64 * (1.0 + qubits as f64 / 32.0))?;
        let mut fold = Fold::new(Frame::identity(qubits), word.len(), ErrorBudget::new(noise, 1.0));
        word.iter().for_each(|rotation| fold.push_about(rotation));
        fold.push_clifford(&self.frame);
        *self = Self::of(fold.finish(), slack);
        Ok(true)
    }
}

/// Merges the run that begins at a rotation, if that shortens it. Gives a bound on how far that has moved the word.
fn merge_run(
    word: &mut Vec<Rotation<Wide>>,
    start: usize,
    noise: f64,
    meter: &Meter,
) -> Attempt<Option<f64>> {
    let (mut axes, mut run, mut end) =
        (vec![Phased::hermitian(word[start].axis.clone(), false)], vec![start], start);
    // The rotations in between go before the run, unless they have to wait for a part of it.
    let mut waiting = Vec::<usize>::new();
    for at in start + 1..word.len().min(start + REACH) {
        meter.spend(TEST_COST * (2 + waiting.len()) as f64)?;
        let axis = &word[at].axis;
        let (waits, meets) = (
            waiting.iter().any(|other| word[*other].axis.anticommutes(axis)),
            axes.iter().any(|own| own.pauli.anticommutes(axis)),
        );
        if meets && axes.len() == 1 {
            let (second, mut third) = (Phased::hermitian(axis.clone(), false), axes[0].clone());
            third.multiply(&second);
            third.rotate_phase(3);
            axes.extend([second, third]);
        }
        match axes.iter().any(|own| own.pauli == *axis) {
            true if !waits => {
                run.push(at);
                end = at;
            }
            false if !waits && !meets => {}
            false if waiting.len() < MOST_WAITING => waiting.push(at),
            _ => break,
        }
    }
    if run.len() < 3 || axes.len() < 3 {
        return Ok(None);
    }
    meter.spend(ANGLES_COST)?;
    let turn = |rotation: &Rotation<Wide>| {
        let axis = axes.iter().position(|own| own.pauli == rotation.axis).expect("it is of the run");
        (axis, rotation.angle.signed(axes[axis].is_negative()).radians())
    };
    let turns: Vec<_> = run.iter().map(|at| turn(&word[*at])).collect();
    let (whole, count) =
        (product(&turns), |turns: &[Turn]| turns.iter().filter(|turn| !is_clifford(turn.1, noise)).count());
    let spellings = (0..3).flat_map(|outer| (0..3).map(move |last| euler_turns(whole, outer, last, noise)));
    let best = spellings.min_by_key(|spelling| count(spelling)).expect("there are nine");
    if count(&best) >= count(&turns) {
        return Ok(None);
    }
    let merged = best.map(|(axis, radians)| Rotation {
        axis: axes[axis].pauli.clone(),
        angle: Angle::from_radians(radians).signed(axes[axis].is_negative()),
    });
    let before = (start..=end).filter(|at| !run.contains(at) && !waiting.contains(at));
    let after = waiting.iter().copied().filter(|at| *at < end);
    let stretch: Vec<_> =
        before.map(|at| word[at].clone()).chain(merged).chain(after.map(|at| word[at].clone())).collect();
    meter.book(word.len() as f64);
    word.splice(start..=end, stretch);
    let moved = (whole - product(&best)).norm().min((whole + product(&best)).norm());
    Ok(Some(moved + 8.0 * f64::EPSILON * (run.len() + best.len()) as f64))
}

fn is_clifford(radians: f64, noise: f64) -> bool {
    Angle::from_radians(radians).split_quarters().1.radians().abs() <= noise
}

/// The product of some turns, first one first. Its norm is that of the operator.
fn product(turns: &[Turn]) -> Quaternion<f64> {
    turns.iter().fold(Quaternion::identity(), |product, (axis, radians)| {
        let (sin, cos) = libm::sincos(radians / 2.0);
        let mut turn = Quaternion::from_real(cos);
        turn[*axis] = sin;
        turn * product
    })
}

/// Turns about an `outer` axis, the next and the outer again, and a quarter turn about the `last`.
fn euler_turns(whole: Quaternion<f64>, outer: usize, last: usize, noise: f64) -> [Turn; 4] {
    let rest = product(&[(last, -FRAC_PI_2)]) * whole;
    let [a, b, c] = [0, 1, 2].map(|k| rest[(outer + k) % 3]);
    let (cos, sin) = (libm::hypot(rest.w, a), libm::hypot(b, c));
    // Where only their sum or their difference counts, one of the outer turns is left out.
    let (sum, difference) = match (libm::atan2(a, rest.w), libm::atan2(c, b)) {
        (sum, _) if sin <= noise => (sum, sum),
        (_, difference) if cos <= noise => (difference, difference),
        both => both,
    };
    [
        (outer, sum - difference),
        ((outer + 1) % 3, 2.0 * libm::atan2(sin, cos)),
        (outer, sum + difference),
        (last, FRAC_PI_2),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::{Gate, GateOp};
    use crate::decide::engines::folding::word_gates;
    use crate::decide::testing::*;

    #[test]
    fn merging_runs_keeps_the_operator() {
        let mut merged = 0;
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let gate = |_| {
                let (gate, first) = (
                    random.choice([Gate::Rx, Gate::Ry, Gate::Rz, Gate::Rz, Gate::Rzz, Gate::Cx]).unwrap(),
                    random.u16(..3),
                );
                GateOp::new(
                    gate,
                    &[first, (first + 1) % 3][..gate.record().qubits],
                    &[random.f64()][..gate.record().angles],
                )
            };
            let gates: Vec<_> = (0..24).map(gate).collect();
            let mut cycle = Cycle::new(3, &gates, 1e-12, &meter()).unwrap();
            merged += usize::from(cycle.merge_runs(1e-12, &meter()).unwrap());
            let after = word_gates(&cycle.as_rotations(20).unwrap(), 3).gates;
            let [a, b] =
                [&gates, &after].map(|gates| crate::circuit::Circuit { qubits: 3, ..measured(gates, 0) });
            assert!(
                true_distance(&a, &b, Level::Unitary) <= cycle.slack + 1e-13 && cycle.slack < 1e-11,
                "{seed}"
            );
        }
        assert!(merged > 15, "{merged}");
    }
}
