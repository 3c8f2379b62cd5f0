//! Folds a mutant by resuming its original's fold at the first step that differs.
//!
//! The state of a fold depends only on its starting frame and the steps so far. So a copy that was taken along
//! the original's steps is exactly what a mutant with the same steps would have reached.

use super::Ledger;
use super::idle::Step;
use super::word::{Fold, Item};
use crate::circuit::{Op, Operands, Turn};
use crate::pauli::{Frame, Pauli};

/// How many copies are taken, how few steps may lie between two, and how long a circuit may be to get any.
const COPIES: usize = 16;
const LEAST_STRIDE: usize = 16;
const LONGEST: usize = 1 << 15;

enum Kept {
    Op(Op),
    Turn(Turn, Operands),
}

impl Kept {
    fn of(step: Step) -> Self {
        match step {
            Step::Op(op) => Self::Op(op.clone()),
            Step::Turn(turn, operands) => Self::Turn(turn, *operands),
        }
    }

    #[inline]
    fn is(&self, step: Step) -> bool {
        match (self, step) {
            (Self::Op(kept), Step::Op(op)) => kept.is(op),
            (Self::Turn(kept, on), Step::Turn(turn, operands)) => *kept == turn && on == operands,
            _ => false,
        }
    }
}

/// The steps of one fold, and its state after every `stride` of them.
#[derive(Default)]
pub struct Trail<P> {
    start: Frame<P>,
    steps: Vec<Kept>,
    stride: usize,
    copies: Vec<Fold<P>>,
}

/// What a fold does with a trail. One that is followed must have been laid under the same options.
pub enum Guide<'a, P> {
    Alone,
    Lay(&'a mut Trail<P>),
    Follow(&'a Trail<P>),
}

impl<P: Pauli> Guide<'_, P> {
    /// The word of `steps`, or of their inverses, and the Clifford operator after it.
    #[inline]
    pub fn fold<'s>(
        self,
        start: Frame<P>,
        steps: impl ExactSizeIterator<Item = Step<'s>> + Clone,
        inverted: bool,
        ledger: Ledger,
    ) -> (Vec<Item<P>>, Frame<P>) {
        let length = steps.len();
        let (mut fold, done) = match self {
            Self::Lay(trail) if length <= LONGEST => {
                let stride = length.div_ceil(COPIES).max(LEAST_STRIDE);
                *trail = Trail {
                    start: start.clone(),
                    steps: steps.clone().map(Kept::of).collect(),
                    stride,
                    copies: Vec::new(),
                };
                let mut fold = Fold::new(start, length, ledger);
                for (done, step) in (1..).zip(steps.clone()) {
                    fold.push(step, inverted);
                    trail.copies.extend((done % stride == 0).then(|| fold.clone()));
                }
                (fold, length)
            }
            Self::Follow(trail) if !trail.copies.is_empty() && trail.start == start => {
                match trail.steps.iter().zip(steps.clone()).take_while(|(kept, step)| kept.is(*step)).count()
                    / trail.stride
                {
                    0 => (Fold::new(start, length, ledger), 0),
                    strides => (trail.copies[strides - 1].clone(), strides * trail.stride),
                }
            }
            _ => (Fold::new(start, length, ledger), 0),
        };
        steps.skip(done).for_each(|step| fold.push(step, inverted));
        fold.finish()
    }
}
