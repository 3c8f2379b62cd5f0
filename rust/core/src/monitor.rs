//! Lets another thread watch a run, and stop it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Shared between a run and whoever watches it.
#[derive(Debug, Default)]
pub struct Monitor {
    done: AtomicUsize,
    stopped: AtomicBool,
}

impl Monitor {
    /// How many mutants are finished.
    pub fn done(&self) -> usize {
        self.done.load(Relaxed)
    }

    pub(crate) fn advance(&self, mutants: usize) {
        self.done.fetch_add(mutants, Relaxed);
    }

    /// Asks the run to end soon. Its result is then incomplete, and must be dropped.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether the run has been asked to end.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }
}
