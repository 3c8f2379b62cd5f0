//! Simulates the state that reaches a window, and measures how far the window moves it.

use crate::budget::{Attempt, Obstacle};
use crate::circuit::{GateOp, only_gates};
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Cut};
use crate::decide::sweep::Sweep;
use crate::decide::window::Window;
use crate::sim::Subcircuit;
use crate::verdict::Proof;

pub fn check<'a>(cut: &'a Cut, context: Context) -> Attempt<Answer<'a>> {
    displacement(&only_gates(cut.prefix).ok_or(Obstacle::NotTried)?, &cut.window, context).map(Answer::from)
}

/// How far `window` moves the state that `prefix` makes.
pub fn displacement(prefix: &[GateOp], window: &Subcircuit, context: Context) -> Attempt<Bounds> {
    let windows = &[Window { at: prefix.len(), operator: window.clone() }];
    let Context { options, meter, .. } = context;
    let moved =
        Sweep { gates: prefix, windows, tolerance: options.tolerance, meter, fingerprints: false }.run()[0]?;
    Ok(Bounds::computed(moved.distance, moved.error, Proof::Simulation))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;
    use crate::{Level, Verdict};

    #[test]
    fn it_decides_near_misses() {
        decides_windows(check, Level::State, &[Verdict::Equivalent, Verdict::Distinct]);
    }
}
