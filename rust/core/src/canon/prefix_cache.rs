//! Folds a mutant by resuming its original's fold at the first step that differs.
//!
//! The state of a fold depends only on its starting frame and the steps so far. So a copy that was taken along
//! the original's steps is exactly what a mutant with the same steps would have reached.

use crate::circuit::{Op, Operands, PauliRotation};
use crate::pauli::{ErrorBudget, Fold, Folded, Frame, Pauli, Step};

/// How many copies are taken, how few steps may lie between two, and how long a circuit may be to get any.
const COPIES: usize = 16;
const LEAST_STRIDE: usize = 16;
const LONGEST: usize = 1 << 15;

enum CachedStep {
    Op(Op),
    Rotation(PauliRotation, Operands),
}

impl CachedStep {
    fn of(step: Step) -> Self {
        match step {
            Step::Op(op) => Self::Op(op.clone()),
            Step::Rotation(rotation, operands) => Self::Rotation(rotation, *operands),
        }
    }

    #[inline]
    fn is(&self, step: Step) -> bool {
        match (self, step) {
            (Self::Op(kept), Step::Op(op)) => kept.is(op),
            (Self::Rotation(kept, on), Step::Rotation(rotation, operands)) => {
                *kept == rotation && on == operands
            }
            _ => false,
        }
    }
}

/// The steps of one fold, and its state after every `stride` of them.
#[derive(Default)]
pub struct PrefixCache<P> {
    start: Frame<P>,
    steps: Vec<CachedStep>,
    stride: usize,
    copies: Vec<Fold<P>>,
}

/// What a fold does with a cache. One that is used must have been filled under the same options.
pub enum Caching<'a, P> {
    Off,
    Fill(&'a mut PrefixCache<P>),
    Use(&'a PrefixCache<P>),
}

impl<P: Pauli> Caching<'_, P> {
    /// The word of `steps`, or of their inverses, and the Clifford operator after it.
    #[inline]
    pub fn fold<'s>(
        self,
        start: Frame<P>,
        steps: impl ExactSizeIterator<Item = Step<'s>> + Clone,
        inverted: bool,
        budget: ErrorBudget,
    ) -> Folded<P> {
        let length = steps.len();
        let (mut fold, done) = match self {
            Self::Fill(cache) if length <= LONGEST => {
                let stride = length.div_ceil(COPIES).max(LEAST_STRIDE);
                *cache = PrefixCache {
                    start: start.clone(),
                    steps: steps.clone().map(CachedStep::of).collect(),
                    stride,
                    copies: Vec::new(),
                };
                let mut fold = Fold::new(start, length, budget);
                for (done, step) in (1..).zip(steps.clone()) {
                    fold.push(step, inverted);
                    cache.copies.extend((done % stride == 0).then(|| fold.clone()));
                }
                (fold, length)
            }
            Self::Use(cache) if !cache.copies.is_empty() && cache.start == start => {
                match cache.steps.iter().zip(steps.clone()).take_while(|(kept, step)| kept.is(*step)).count()
                    / cache.stride
                {
                    0 => (Fold::new(start, length, budget), 0),
                    strides => (cache.copies[strides - 1].clone(), strides * cache.stride),
                }
            }
            _ => (Fold::new(start, length, budget), 0),
        };
        steps.skip(done).for_each(|step| fold.push(step, inverted));
        fold.finish()
    }
}
