//! Three ways to hold a state, behind one interface.
//!
//! | Engine | Cost grows with | Suits |
//! |---|---|---|
//! | [`Dense`] | qubits | anything narrow |
//! | [`Stabiliser`] | non-Clifford gates | Clifford circuits of any width |
//! | [`Mps`] | entanglement along the line of qubits | transforms, chains and shallow circuits |

mod dense;
mod kernel;
mod mps;
mod stabiliser;

pub use dense::Dense;
pub use kernel::Lanes;
pub use mps::{Mps, Roaming};
pub use stabiliser::{Cosets, Stabiliser, is_clifford};

use super::budget::{Attempt, Meter};
use super::window::Window;
use crate::circuit::GateOp;
use crate::circuit::matrix::Complex;

/// How many probe vectors make a print.
pub const PROBES: usize = 3;

/// A mutant's amplitudes against the probes, up to a common phase.
#[derive(Clone, Copy, Debug)]
pub struct Print {
    /// Prints can be compared only if this is the same.
    pub space: usize,
    pub amplitudes: [Complex; PROBES],
}

/// What a window does to a state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// The distance that it moves the state, up to phase.
    pub distance: f64,
    /// A bound on the error of `distance`.
    pub error: f64,
    /// A bound on the error of the moved state, as `print` and `twin` see it.
    pub drift: f64,
    pub print: Option<Print>,
    /// Another window that gives nearly the same state, and the distance between the two.
    pub twin: Option<(usize, f64)>,
}

/// A state that gates can be applied to, starting from |0…0⟩.
pub trait Engine {
    fn apply(&mut self, gate: &GateOp, meter: &mut Meter) -> Attempt<()>;

    /// One reading for each window, each with the whole `meter` to spend. `prefix` is what has been applied.
    fn read(&self, windows: &[&Window], prefix: &[GateOp], meter: Meter) -> Vec<Attempt<Reading>>;

    fn apply_all<'a>(
        &mut self,
        gates: impl IntoIterator<Item = &'a GateOp>,
        meter: &mut Meter,
    ) -> Attempt<()> {
        gates.into_iter().try_for_each(|gate| self.apply(gate, meter))
    }

    /// Applies the inverse of `gates`.
    fn undo_all(&mut self, gates: &[GateOp], meter: &mut Meter) -> Attempt<()> {
        gates.iter().rev().try_for_each(|gate| self.apply(&gate.inverse(), meter))
    }
}

/// A complex normal variate with E|z|² = 1.
fn gaussian(random: &mut fastrand::Rng) -> Complex {
    loop {
        let point = Complex::new(2.0 * random.f64() - 1.0, 2.0 * random.f64() - 1.0);
        let square = point.norm_sqr();
        if square > 0.0 && square < 1.0 {
            return point * (-libm::log(square) / square).sqrt();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::matrix::distance_up_to_phase;
    use crate::circuit::tests::random_gates;
    use crate::decide::Budget;
    use crate::pauli::{Narrow, Wide};

    #[test]
    fn every_engine_agrees_with_two_dense_vectors() {
        let (mut random, monitor) = (fastrand::Rng::with_seed(3), crate::Monitor::default());
        let meter = Meter::new(Budget::DEFAULT, &monitor);
        for _ in 0..40 {
            let prefix = random_gates(&mut random, 7, 25);
            let windows =
                [0, 1, 1, 1, 2, 2, 8].map(|count| Window::of(25, random_gates(&mut random, 7, count)));
            let state = |extra: &[GateOp]| {
                let mut state = Dense::<Complex>::new(7, &meter).unwrap();
                state.apply_all(prefix.iter().chain(extra), &mut meter.clone()).unwrap();
                state.amplitudes().to_vec()
            };
            let expected =
                windows.each_ref().map(|window| distance_up_to_phase(&state(&[]), &state(&window.gates)));
            macro_rules! check {
                ($($engine:expr),+) => {$(
                    let mut engine = $engine;
                    engine.apply_all(&prefix, &mut meter.clone()).unwrap();
                    for (reading, expected) in engine.read(&windows.each_ref(), &prefix, meter).into_iter().zip(expected) {
                        let Reading { distance, error, .. } = reading.unwrap();
                        assert!((distance - expected).abs() <= error + 1e-13 && error < 1e-9, "{}: {distance} ± {error}, not {expected}", stringify!($engine));
                    }
                )+};
            }
            check!(
                Dense::<Complex>::new(7, &meter).unwrap(),
                Dense::with_gaussian_probes(7, &meter).unwrap(),
                Stabiliser::<Narrow>::new(7, 1e-8),
                Stabiliser::<Wide>::new(7, 1e-8),
                Mps::new(7, 1e-8),
                Roaming::new(7, 1e-8)
            );
        }
    }
}
