//! What a decision may cost. Work is counted, not timed, so that a verdict is the same on every machine.

use crate::interrupt;

/// The most that one step of one decision may use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// Work, in updates of one amplitude.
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

/// Why a pair stays `unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// The work ran out.
    Work,
    /// A state did not fit.
    Memory,
    /// A test would have more qubits and bits than an outcome has room for.
    Width,
    /// The error bounds of the distance lie on both sides of the tolerance.
    Borderline,
    /// An operation has no known effect.
    Opaque,
    /// No binding tells the circuits apart, and none of the proofs for all values applies.
    Parameter,
    /// A classical expression fails in a branch that can be reached.
    Undefined,
    /// No input that was tried tells the circuits apart, and there are too many to try them all.
    Inputs,
    /// No layout was found, and there are too many to try them all.
    Placement,
    /// A file no longer held the same circuit when it was read again.
    Changed,
    /// Only hashing was asked for.
    NotTried,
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
            Self::Changed => "the file changed during the run; run again".to_owned(),
            Self::NotTried => "the hashes differ; --method full decides".to_owned(),
        }
    }
}

/// A value, or what stood in its way.
pub type Attempt<T> = Result<T, Obstacle>;

/// What is left of a budget.
#[derive(Clone, Copy)]
pub struct Meter {
    pub work: f64,
    pub bytes: f64,
}

impl Meter {
    pub fn new(budget: Budget) -> Self {
        Self { work: budget.work, bytes: budget.bytes() as f64 }
    }

    /// A meter with no more than `work` left.
    pub fn at_most(self, work: f64) -> Self {
        Self { work: self.work.min(work), ..self }
    }

    /// Fails if `work` could not be spent.
    #[inline]
    pub fn afford(&self, work: f64) -> Attempt<()> {
        interrupt::poll();
        if work <= self.work { Ok(()) } else { Err(Obstacle::Work) }
    }

    #[inline]
    pub fn spend(&mut self, work: f64) -> Attempt<()> {
        self.afford(work).map(|()| self.work -= work)
    }

    /// Fails if this many amplitudes do not fit.
    #[inline]
    pub fn hold(&self, amplitudes: f64) -> Attempt<()> {
        if 16.0 * amplitudes <= self.bytes { Ok(()) } else { Err(Obstacle::Memory) }
    }
}
