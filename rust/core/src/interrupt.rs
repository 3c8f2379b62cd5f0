//! Stops a computation from outside, as Ctrl-C must.
//!
//! Every loop that can run long calls [`poll`]. Once the thread's [`Interrupt`] has been raised, that unwinds to
//! [`Interrupt::catch`], through `rayon` if need be. So no function has to pass on "stopped" as a result, and no
//! half-finished value can be mistaken for an answer.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// How many interrupts in this process are raised. While there is none, polling costs one load.
static RAISED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static HEEDED: RefCell<Option<Arc<Interrupt>>> = const { RefCell::new(None) };
}

/// The switch that stops one computation.
#[derive(Debug, Default)]
pub struct Interrupt(AtomicBool);

/// What an interrupted computation unwinds with.
struct Stopped;

impl Interrupt {
    /// Makes the calling thread stop when this is raised. Each thread of a computation calls it once.
    pub fn heed(self: &Arc<Self>) {
        HEEDED.set(Some(self.clone()));
    }

    /// Asks the threads that heed it to stop.
    pub fn raise(&self) {
        if !self.0.swap(true, Relaxed) {
            RAISED.fetch_add(1, Relaxed);
        }
    }

    /// The result of `work`, or `None` if it was interrupted.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Option<T> {
        match catch_unwind(AssertUnwindSafe(work)) {
            Ok(value) => Some(value),
            Err(cause) if cause.is::<Stopped>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        RAISED.fetch_sub(usize::from(*self.0.get_mut()), Relaxed);
    }
}

/// Leaves the computation if this thread has been asked to stop.
#[inline]
pub fn poll() {
    #[cold]
    fn look() {
        if HEEDED.with_borrow(|heeded| heeded.as_ref().is_some_and(|interrupt| interrupt.0.load(Relaxed))) {
            resume_unwind(Box::new(Stopped));
        }
    }

    if RAISED.load(Relaxed) != 0 {
        look();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_threads_that_heed_an_interrupt_stop() {
        let interrupt = Arc::new(Interrupt::default());
        interrupt.raise();
        assert_eq!(Interrupt::catch(poll), Some(()));
        let heeding = std::thread::spawn(move || {
            interrupt.heed();
            Interrupt::catch(poll)
        });
        assert_eq!(heeding.join().unwrap(), None);
    }
}
