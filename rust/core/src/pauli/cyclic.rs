//! Shortens a word of rotations from both ends, up to conjugation.
//!
//! Folding B and then A† cancels the two from the middle outward, which peels off the ends of the circuits. Their
//! starts stand at the two ends of the word. Moving the first half of the word to the back is a conjugation, which
//! changes no eigenvalue, and it brings those together. Where angles differ a little, the smallest differences are
//! rounded away first, so that a small rotation meets its partner before it could be dropped.

use super::compress::clifford_rotations;
use super::{ErrorBudget, Fold, Folded, Frame, Item, Rotation, Step, Wide};
use crate::budget::{Attempt, Meter};
use crate::circuit::{GateOp, Op};

/// An operator that is conjugate to a circuit: some rotations, followed by a Clifford operator.
pub struct Cycle {
    pub rotations: Vec<Rotation<Wide>>,
    pub frame: Frame<Wide>,
    /// A bound on how far rounding angles has moved it.
    pub slack: f64,
}

impl Cycle {
    /// The work of folding one gate or one rotation.
    pub const STEP_COST: f64 = 100.0;

    /// Folds gates into the same operator. An angle within `noise` of a multiple of π/4 is taken for that multiple.
    pub fn new(qubits: usize, gates: &[GateOp], noise: f64, meter: &Meter) -> Attempt<Self> {
        meter.spend(Self::STEP_COST * gates.len() as f64)?;
        let mut fold = Fold::new(Frame::identity(qubits), gates.len(), ErrorBudget::new(noise, 1.0));
        gates.iter().for_each(|gate| fold.push(Step::Op(&Op::Gate(*gate)), false));
        Ok(Self::of(fold.finish(), 0.0))
    }

    /// What a fold of gates has made, after some earlier `slack`.
    pub fn of(Folded { items, frame, moved }: Folded<Wide>, slack: f64) -> Self {
        let rotation = |item| match item {
            Item::Rotation(rotation) => rotation,
            Item::Symbolic(_) | Item::Node(_) => unreachable!("only gates were folded"),
        };
        Self { rotations: items.into_iter().map(rotation).collect(), frame, slack: slack + moved }
    }

    /// Turns the word round and folds it again, for as long as that shortens it.
    pub fn shorten(&mut self, noise: f64, meter: &Meter) -> Attempt<()> {
        // A turn by one half can part what the next brings together.
        let mut idle_turns = 0;
        while idle_turns < 2 && !self.rotations.is_empty() {
            let (length, qubits) = (self.rotations.len(), self.frame.rows.len());
            meter.spend(Self::STEP_COST * (length + qubits) as f64 * (1.0 + qubits as f64 / 32.0))?;
            let (first, second) = self.rotations.split_at(length / 2);
            let mut fold = Fold::new(Frame::identity(qubits), length, ErrorBudget::new(noise, 1.0));
            second.iter().for_each(|rotation| fold.push_about(rotation));
            fold.push_clifford(&self.frame);
            first.iter().for_each(|rotation| fold.push_about(rotation));
            *self = Self::of(fold.finish(), self.slack);
            idle_turns = if self.rotations.len() < length { 0 } else { idle_turns + 1 };
        }
        Ok(())
    }

    /// The whole operator as rotations, unless its Clifford part takes more than `most`.
    pub fn as_rotations(&self, most: usize) -> Option<Vec<Rotation<Wide>>> {
        Some([&self.rotations[..], &clifford_rotations(&self.frame, most)?].concat())
    }

    /// The least noise above `noise` at which an angle would be rounded.
    pub fn next_noise(&self, noise: f64) -> Option<f64> {
        let offsets =
            self.rotations.iter().map(|rotation| rotation.angle.past_nearest_eighth().radians().abs());
        offsets.filter(|offset| *offset > noise).min_by(f64::total_cmp)
    }

    /// A bound on the distance of the rotations from the identity.
    pub fn size_of_rotations(&self) -> f64 {
        self.rotations.iter().map(|rotation| rotation.angle.radians().abs() / 2.0).sum()
    }
}
