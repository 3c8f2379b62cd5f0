//! The budget of each member of a family. A member pays for its own work, and for an equal part of any that it shares.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::budget::{Attempt, Meter, Obstacle};

/// One thread at a time works for a member, so its payments come in one order at any number of threads.
pub struct Accounts {
    /// The work that each member has left, as the bits of a number.
    left: Vec<AtomicU64>,
    /// The memory that is free.
    pub bytes: f64,
    /// What each member may spend on the method whose turn it is.
    pub allowance: f64,
    /// Whether that method has run out of work for some member.
    pub ran_out: AtomicBool,
}

impl Accounts {
    pub fn new(work: impl IntoIterator<Item = f64>, bytes: f64) -> Self {
        let left = work.into_iter().map(|work| work.to_bits().into()).collect();
        Self { left, bytes, allowance: f64::INFINITY, ran_out: false.into() }
    }

    pub fn left(&self, member: usize) -> f64 {
        f64::from_bits(self.left[member].load(Relaxed))
    }

    /// What a member may spend in this turn.
    pub fn allowed(&self, member: usize) -> f64 {
        self.left(member).min(self.allowance)
    }

    /// Divides the cost of some work among members.
    pub fn pay(&self, members: &[usize], work: f64) {
        for &member in members {
            self.left[member]
                .store((self.left(member) - work / members.len() as f64).max(0.0).to_bits(), Relaxed);
        }
    }

    /// Passes a result on, and remembers if it is that the work ran out.
    pub fn noted<T>(&self, result: Attempt<T>) -> Attempt<T> {
        result.inspect_err(|obstacle| _ = self.ran_out.fetch_or(*obstacle == Obstacle::Work, Relaxed))
    }

    /// Does some work for some members, on a meter that holds what they may spend together.
    pub fn spend<T>(&self, members: &[usize], work: impl FnOnce(&Meter) -> Attempt<T>) -> Attempt<T> {
        let least = members.iter().map(|member| self.allowed(*member)).reduce(f64::min).unwrap_or(0.0);
        let meter = Meter::of(least * members.len() as f64, self.bytes);
        let result = work(&meter);
        self.pay(members, meter.spent());
        self.noted(result)
    }
}
