//! Looks up the arithmetic on a block instead of doing it again.
//!
//! A compiler writes the same few blocks over and over, and mutants that were compiled alike share nearly all of theirs.
//! Each thread remembers its latest results by a 128-bit digest of all that they were computed from, so no result depends
//! on what is remembered.

use std::cell::RefCell;

use bytemuck::cast_slice;
use foldhash::HashMap;
use smallvec::SmallVec;
use twox_hash::XxHash3_128;

use crate::circuit::GateOp;
use crate::circuit::matrix::Complex;

/// When there are this many results, all are forgotten. They take a few hundred bytes each.
const MOST_RESULTS: usize = 4096;

/// All that a result is computed from.
#[derive(Default)]
pub struct Inputs(SmallVec<[u64; 96]>);

impl Inputs {
    #[inline]
    pub fn numbers(&mut self, numbers: &[Complex]) -> &mut Self {
        self.words(cast_slice(numbers))
    }

    #[inline]
    pub fn words(&mut self, words: &[u64]) -> &mut Self {
        self.0.extend_from_slice(words);
        self
    }

    /// A gate, whatever its qubits.
    #[inline]
    pub fn gate(&mut self, gate: &GateOp) -> &mut Self {
        self.words(&[gate.gate as u64, gate.adjoint.into()]).words(cast_slice(&gate.angles))
    }
}

/// Results of one kind.
pub struct Memo<T>(RefCell<HashMap<u128, T>>);

impl<T: Clone> Memo<T> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    /// What `work` gives, which must depend on nothing but the `inputs`.
    #[inline]
    pub fn get(&self, inputs: &Inputs, work: impl FnOnce() -> T) -> T {
        let mut results = self.0.borrow_mut();
        if results.len() == MOST_RESULTS {
            results.clear();
        }
        results.entry(XxHash3_128::oneshot(cast_slice(&inputs.0))).or_insert_with(work).clone()
    }
}
