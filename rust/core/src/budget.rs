//! What a decision may cost. Work is counted, not timed, so that a verdict is the same on every machine.

use std::cell::Cell;
use std::rc::Rc;

use rayon::prelude::*;

use crate::interrupt;

/// The work of updating one amplitude of a dense vector. A unit of work takes a few nanoseconds.
pub const AMPLITUDE_COST: f64 = 0.125;

/// The most that one decision may use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// Work, in units of about one multiplication with its bookkeeping.
    pub work: f64,
    /// Memory for simulation, in MiB a thread.
    pub memory: usize,
}

impl Budget {
    /// A few seconds, and two vectors of 23 qubits.
    pub const DEFAULT: Self = Self { work: 1e9, memory: 256 };

    pub(crate) fn bytes(self) -> usize {
        self.memory.saturating_mul(1 << 20)
    }
}

/// Why a pair stays `unknown`. Where several stand in the way, the last one here is the one to tell the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Obstacle {
    /// The method does not suit the circuits, or only hashing was asked for.
    NotTried,
    /// Every method that suits the circuits has run to its end.
    NoMethod,
    /// The work ran out.
    Work,
    /// A state did not fit.
    Memory,
    /// A test would have more qubits and bits than an outcome has room for.
    Width,
    /// No input that was tried tells the circuits apart, and there are too many to try them all.
    Inputs,
    /// No binding tells the circuits apart, and none of the proofs for all values applies.
    Parameter,
    /// No layout was found, and there are too many to try them all.
    Placement,
    /// No renaming was found, and there are too many to try them all.
    Renaming,
    /// An operation has no known effect.
    Opaque,
    /// A classical expression fails in a branch that can be reached.
    Undefined,
    /// The error bounds of the distance lie on both sides of the tolerance.
    Borderline,
    /// A file no longer held the same circuit when it was read again.
    Changed,
}

impl Obstacle {
    /// The reason, with the option that may get past it.
    pub fn detail(self, budget: Budget) -> String {
        match self {
            Self::Work => format!("the work limit of {:e} ran out; raise --budget", budget.work),
            Self::Memory => format!("the simulation needs more than the memory limit of {} MiB; raise --memory", budget.memory),
            Self::Width => "tests can be written for at most 128 qubits and bits; test a part of the circuit".to_owned(),
            Self::Borderline => "the distance is too close to the tolerance to call; change --tolerance".to_owned(),
            Self::Opaque => "an opaque gate or an input variable has no known effect; define it".to_owned(),
            Self::Parameter => "they agree for every value that was tried, but no proof covers all values of the parameters; bind some, or raise --budget".to_owned(),
            Self::Undefined => "a classical expression has no value for some measured bits; look for a division by zero".to_owned(),
            Self::Inputs => "they agree on every input that was tried, but there are too many to try all; name fewer qubits in --inputs, or raise --budget".to_owned(),
            Self::Placement => "no placement was found under which they agree, and there are too many to try all; give --layout INITIAL:FINAL for every wire".to_owned(),
            Self::Renaming => "no renaming was found under which they agree, and there are too many to try all; measure more qubits, or give compare --layout".to_owned(),
            Self::NoMethod => "every method that suits these circuits has run to its end, so more budget would not help; compare a smaller part of them".to_owned(),
            Self::Changed => "the file changed during the run; run again".to_owned(),
            Self::NotTried => "the hashes differ; --method full decides".to_owned(),
        }
    }
}

/// A value, or what stood in its way.
pub type Attempt<T> = Result<T, Obstacle>;

/// The account of one decision. A meter can be narrowed but not copied, so all work is paid from the one budget. It
/// cannot leave its thread either, which keeps the order of payments the same at any number of threads.
pub struct Meter {
    spent: Rc<Cell<f64>>,
    /// What `spent` may reach.
    limit: f64,
    /// The memory that is free.
    pub bytes: f64,
}

impl Meter {
    pub fn new(budget: Budget) -> Self {
        Self::of(budget.work, budget.bytes() as f64)
    }

    /// A new account.
    pub fn of(work: f64, bytes: f64) -> Self {
        Self { spent: Rc::default(), limit: work, bytes }
    }

    /// All that the account has paid.
    pub fn spent(&self) -> f64 {
        self.spent.get()
    }

    pub fn left(&self) -> f64 {
        (self.limit - self.spent()).max(0.0)
    }

    /// A meter on the same account, with no more than `work` left.
    pub fn at_most(&self, work: f64) -> Self {
        Self { spent: self.spent.clone(), limit: self.limit.min(self.spent() + work), bytes: self.bytes }
    }

    /// A meter on the same account, while so many bytes are kept for something else.
    pub fn beside(&self, bytes: f64) -> Self {
        Self { bytes: self.bytes - bytes, ..self.at_most(f64::INFINITY) }
    }

    /// Does jobs on several threads, each with an equal part of the work that is left.
    pub fn side_by_side<I: IndexedParallelIterator, T: Send>(
        &self,
        jobs: I,
        work: impl Fn(I::Item, &Self) -> Attempt<T> + Sync,
    ) -> Attempt<Vec<T>> {
        let (each, bytes) = (self.left() / jobs.len() as f64, self.bytes);
        let on_its_own = |job| {
            let meter = Self::of(each, bytes);
            (work(job, &meter), meter.spent())
        };
        let (results, spent): (Vec<_>, Vec<f64>) = jobs.map(on_its_own).unzip();
        self.book(spent.into_iter().sum());
        results.into_iter().collect()
    }

    /// Fails if `work` could not be spent.
    #[inline]
    pub fn afford(&self, work: f64) -> Attempt<()> {
        interrupt::poll();
        if self.spent() + work <= self.limit { Ok(()) } else { Err(Obstacle::Work) }
    }

    /// Pays for work that is about to be done.
    #[inline]
    pub fn spend(&self, work: f64) -> Attempt<()> {
        self.afford(work).map(|()| self.book(work))
    }

    /// Pays for work that has been done, or that is done in any case.
    #[inline]
    pub fn book(&self, work: f64) {
        self.spent.set(self.spent() + work);
    }

    /// Fails if this many amplitudes do not fit.
    #[inline]
    pub fn hold(&self, amplitudes: f64) -> Attempt<()> {
        if 16.0 * amplitudes <= self.bytes { Ok(()) } else { Err(Obstacle::Memory) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_narrower_meter_spends_is_gone_from_the_whole() {
        let whole = Meter::of(10.0, 64.0);
        let part = whole.at_most(4.0).beside(32.0);
        assert_eq!(
            (part.spend(5.0), part.spend(3.0), part.hold(3.0)),
            (Err(Obstacle::Work), Ok(()), Err(Obstacle::Memory))
        );
        assert_eq!((part.left(), whole.left(), whole.at_most(9.0).left()), (1.0, 7.0, 7.0));
    }
}
