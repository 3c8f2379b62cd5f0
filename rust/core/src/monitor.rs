//! Lets another thread watch a run, and stop it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Shared between a run and whoever watches it.
#[derive(Debug, Default)]
pub struct Monitor {
    /// Each mutant counts once when it is read, and once more when it has its row.
    halves: AtomicUsize,
    stopped: AtomicBool,
}

impl Monitor {
    /// How many mutants' worth of work is finished.
    pub fn done(&self) -> usize {
        self.halves.load(Relaxed) / 2
    }

    pub(crate) fn advance(&self, halves: usize) {
        self.halves.fetch_add(halves, Relaxed);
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
