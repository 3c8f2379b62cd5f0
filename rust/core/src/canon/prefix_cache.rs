//! Folds a mutant by resuming its original's fold at the first step that differs.
//!
//! The state of a fold depends only on its starting frame and the steps so far. So a copy that was taken along
//! the original's steps is exactly what a mutant with the same steps would have reached.

use super::splice::Splice;
use crate::circuit::{Op, Operands, PauliRotation};
use crate::pauli::{ErrorBudget, Fold, Folded, Frame, Pauli, Step};

/// How many copies are taken, how few steps may lie between two, and how long a circuit may be to get any.
const COPIES: usize = 16;
const LEAST_STRIDE: usize = 16;
pub const LONGEST: usize = 1 << 15;
/// Room for the rotations that an edit adds.
const SPARE: usize = 32;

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
    fn step(&self) -> Step<'_> {
        match self {
            Self::Op(op) => Step::Op(op),
            Self::Rotation(rotation, operands) => Step::Rotation(*rotation, operands),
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

/// The steps of one fold, and its state at the start and after every `stride` of them.
#[derive(Default)]
pub struct PrefixCache<P> {
    start: Frame<P>,
    steps: Vec<CachedStep>,
    stride: usize,
    copies: Vec<Fold<P>>,
}

impl<P: Pauli> PrefixCache<P> {
    /// A fold that has taken up to `shared` of the steps, and how many it has.
    #[inline]
    fn resume(&self, shared: usize) -> Option<(Fold<P>, usize)> {
        let strides = shared.checked_div(self.stride)?;
        let done = strides * self.stride;
        Some((self.copies[strides].resumed(self.steps.len() - done + SPARE), done))
    }

    /// What [`Caching::fold`] gives for the steps that filled this cache, with a splice. They are held in the order of
    /// the fold, which is the reverse of the splice's if `inverted`.
    pub fn fold_spliced(&self, Splice { removed, added }: &Splice, inverted: bool) -> Option<Folded<P>> {
        let start = if inverted { self.steps.len().checked_sub(removed.end)? } else { removed.start };
        let (mut fold, done) = self.resume(start)?;
        let mut push_all =
            |steps: &[CachedStep]| steps.iter().for_each(|step| fold.push(step.step(), inverted));
        push_all(&self.steps[done..start]);
        push_all(added.clone().map(CachedStep::Op).as_slice());
        push_all(&self.steps[start + removed.len()..]);
        Some(fold.finish())
    }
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
                cache.copies.push(fold.clone());
                for (done, step) in (1..).zip(steps.clone()) {
                    fold.push(step, inverted);
                    cache.copies.extend((done % stride == 0).then(|| fold.clone()));
                }
                (fold, length)
            }
            Self::Use(cache) if !cache.copies.is_empty() && cache.start == start => {
                let shared =
                    cache.steps.iter().zip(steps.clone()).take_while(|(kept, step)| kept.is(*step)).count();
                cache.resume(shared).expect("the cache is filled")
            }
            _ => (Fold::new(start, length, budget), 0),
        };
        steps.skip(done).for_each(|step| fold.push(step, inverted));
        fold.finish()
    }
}
