//! Three ways to hold a state, behind one interface.
//!
//! | Simulator | Cost grows with | Suits |
//! |---|---|---|
//! | [`Dense`] | qubits | anything narrow |
//! | [`Stabiliser`] | non-Clifford gates | Clifford circuits of any width |
//! | [`Mps`] | entanglement along the line of qubits | transforms, chains and shallow circuits |
//!
//! [`Branches`] runs dynamic circuits, a [`Spectrum`] compares mixed states, and a [`Network`] follows every basis state at once.
//! A [`Tail`] takes many dense vectors through the same gates, and a [`Vector`] stays a list of terms while it has few.
//! [`elimination`] gives single amplitudes, and holds no state.

mod amplitude;
mod branches;
mod dense;
pub mod elimination;
mod factor;
mod fusion;
mod kernel;
mod logic;
mod mixtures;
mod mps;
mod network;
mod simulator;
mod sparse;
mod stabiliser;
mod subcircuit;
mod tail;

pub use amplitude::{Amplitude, Lanes};
pub use branches::{Branches, Loss, write_bit};
pub use dense::Dense;
pub use factor::{Factors, factor};
pub use kernel::weighted_sum;
pub use logic::Logic;
pub use mixtures::Spectrum;
pub use mps::{LazySwaps, Mps, Overlap, sites_for};
pub use network::Network;
pub use simulator::{Displacement, Fingerprint, PROBES, Simulator};
pub use sparse::{PreparedGate, Vector};
pub use stabiliser::{Cosets, Stabiliser, is_clifford};
pub use subcircuit::{ROUNDING_PER_GATE, Subcircuit, position, support};
pub use tail::Tail;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::{Budget, Meter};
    use crate::circuit::matrix::{Complex, distance_up_to_phase};
    use crate::circuit::tests::random_gates;
    use crate::circuit::{Gate, GateOp, Qubit};
    use crate::pauli::{Narrow, Wide};

    #[test]
    fn every_simulator_agrees_with_two_dense_vectors() {
        let mut random = fastrand::Rng::with_seed(3);
        let meter = Meter::new(Budget::DEFAULT);
        for _ in 0..40 {
            let prefix = random_gates(&mut random, 7, 25);
            let subcircuits =
                [0, 1, 1, 1, 2, 2, 8].map(|count| Subcircuit::new(random_gates(&mut random, 7, count)));
            let state = |extra: &[GateOp]| {
                let mut state = Dense::<Complex>::new(7, &meter).unwrap();
                state.apply_all(prefix.iter().chain(extra), &meter).unwrap();
                state.amplitudes().to_vec()
            };
            let expected = subcircuits
                .each_ref()
                .map(|subcircuit| distance_up_to_phase(&state(&[]), &state(&subcircuit.gates)));
            macro_rules! check {
                ($($simulator:expr),+) => {$(
                    let mut simulator = $simulator;
                    simulator.apply_all(&prefix, &meter).unwrap();
                    for (displacement, expected) in simulator.displace(&subcircuits.each_ref(), &prefix, &meter, f64::INFINITY).into_iter().zip(expected) {
                        let Displacement { distance, error, .. } = displacement.unwrap();
                        assert!((distance - expected).abs() <= error + 1e-13 && error < 1e-9, "{}: {distance} ± {error}, not {expected}", stringify!($simulator));
                    }
                )+};
            }
            check!(
                Dense::<Complex>::new(7, &meter).unwrap(),
                Dense::with_gaussian_probes(7, &meter).unwrap(),
                Stabiliser::<Narrow>::new(7, 1e-8),
                Stabiliser::<Wide>::new(7, 1e-8),
                Mps::new(7, 1e-8),
                LazySwaps::new(7, 1e-8)
            );
        }
    }

    /// A product state in which all 2ⁿ amplitudes have one size, so that the roundings in a sum over them line up.
    fn flat(qubits: Qubit) -> Vec<GateOp> {
        (0..qubits)
            .flat_map(|qubit| [Gate::H, Gate::T].map(|gate| GateOp::new(gate, &[qubit], &[])))
            .collect()
    }

    /// On a flat state, rz(θ) on k qubits has the overlap cosᵏ(θ/2). This form of the distance loses no digits.
    fn flat_distance(angle: f64, qubits: usize) -> f64 {
        let log_cos = (-2.0 * (angle / 4.0).sin().powi(2)).ln_1p();
        (-2.0 * (qubits as f64 * log_cos).exp_m1()).sqrt()
    }

    fn bounds_hold_on_a_flat_state(qubits: Qubit, mut simulator: impl Simulator) {
        let meter = Meter::new(Budget { work: 1e12, memory: 1024 });
        simulator.apply_all(&flat(qubits), &meter).unwrap();
        for (angle, count) in [1e-13, 3e-4, 0.7].into_iter().flat_map(|angle| [(angle, 1), (angle, 6)]) {
            // The phase gate is rz with a global phase, which has to be found from a sum over all amplitudes.
            let gates = (0..count).map(|qubit| GateOp::new(Gate::P, &[qubit], &[angle]));
            let minus_i = [Gate::X, Gate::Y, Gate::Z].map(|gate| GateOp::new(gate, &[0], &[]));
            let rz_then_undone = [Gate::Rz, Gate::P].into_iter().zip([0.9, -0.9]);
            let phase = rz_then_undone.map(|(gate, angle)| GateOp::new(gate, &[0], &[angle])).chain(minus_i);
            let subcircuit = Subcircuit::new(gates.chain(phase).collect());
            let found = simulator.displace(&[&subcircuit], &flat(qubits), &meter, f64::INFINITY)[0].unwrap();
            let miss = (found.distance - flat_distance(angle, count.into())).abs();
            assert!(miss <= found.error && found.error < 1e-11, "{qubits} {angle} {count}: {miss} {found:?}");
        }
    }

    #[test]
    fn error_bounds_hold_on_flat_states() {
        let meter = Meter::new(Budget::DEFAULT);
        for qubits in [6, 14, 22] {
            bounds_hold_on_a_flat_state(qubits, Dense::<Complex>::new(qubits.into(), &meter).unwrap());
            bounds_hold_on_a_flat_state(qubits, LazySwaps::new(qubits.into(), 1e-12));
        }
        bounds_hold_on_a_flat_state(18, Dense::with_gaussian_probes(18, &meter).unwrap());
        bounds_hold_on_a_flat_state(14, Stabiliser::<Narrow>::new(14, 1e-12));
    }

    #[test]
    fn error_bounds_hold_after_a_long_way_out_and_back() {
        fn check(mut simulator: impl Simulator, there: &[GateOp]) {
            let meter = Meter::new(Budget { work: 1e12, memory: 256 });
            simulator.apply_all(there, &meter).unwrap();
            simulator.undo_all(there, &meter).unwrap();
            // The state is |0…0⟩ again, which no z moves, so any distance is rounding.
            for qubit in 0..8 {
                let z = Subcircuit::new(vec![GateOp::new(Gate::Z, &[qubit], &[])]);
                let found = simulator.displace(&[&z], &[], &meter, f64::INFINITY)[0].unwrap();
                assert!(found.distance <= found.error && found.error < 1e-9, "{found:?}");
            }
        }
        let there = random_gates(&mut fastrand::Rng::with_seed(8), 8, 150);
        check(Dense::<Complex>::new(8, &Meter::new(Budget::DEFAULT)).unwrap(), &there);
        check(Stabiliser::<Narrow>::new(8, 1e-12), &there);
        check(LazySwaps::new(8, 1e-12), &there);
    }
}
