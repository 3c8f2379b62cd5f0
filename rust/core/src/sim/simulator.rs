//! What every simulator does: follow a circuit, and say how far further gates would move its state.

use super::subcircuit::Subcircuit;
use crate::budget::{Attempt, Meter};
use crate::circuit::GateOp;
use crate::circuit::matrix::Complex;

/// How many probes make a fingerprint. A probe is a fixed vector, usually a random one, that states are compared with.
pub const PROBES: usize = 3;

/// A state's overlaps with the probes. States that are equal up to phase have fingerprints that are.
#[derive(Clone, Copy, Debug)]
pub struct Fingerprint {
    /// Names the probes. Two fingerprints can be compared only if this is the same.
    pub space: u64,
    pub amplitudes: [Complex; PROBES],
}

/// What a subcircuit would do to a state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Displacement {
    /// The distance between the state before and the state after, up to phase.
    pub distance: f64,
    /// A bound on the error of `distance`.
    pub error: f64,
    /// A bound on how far the computed state after is from the true one. `fingerprint` and `twin` describe the
    /// computed state, so whatever is concluded from them must allow for this.
    pub state_error: f64,
    /// The fingerprint of the state after.
    pub fingerprint: Option<Fingerprint>,
    /// Another of the subcircuits that gives nearly the same state, and the distance between the two states.
    pub twin: Option<(usize, f64)>,
}

/// A state that gates can be applied to, starting from |0…0⟩.
pub trait Simulator {
    fn apply(&mut self, gate: &GateOp, meter: &Meter) -> Attempt<()>;

    /// What each subcircuit would do, for no more than `each` work apiece. `prefix` is what has been applied.
    fn displace(
        &self,
        subcircuits: &[&Subcircuit],
        prefix: &[GateOp],
        meter: &Meter,
        each: f64,
    ) -> Vec<Attempt<Displacement>>;

    fn apply_all<'a>(&mut self, gates: impl IntoIterator<Item = &'a GateOp>, meter: &Meter) -> Attempt<()> {
        gates.into_iter().try_for_each(|gate| self.apply(gate, meter))
    }

    /// Applies the inverse of `gates`.
    fn undo_all(&mut self, gates: &[GateOp], meter: &Meter) -> Attempt<()> {
        self.apply_all(&Vec::from_iter(gates.iter().rev().map(GateOp::inverse)), meter)
    }
}
