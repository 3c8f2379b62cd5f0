//! Methods that compute bounds for one pair. Each has a `cost`, which is none where it does not suit, and a way to run.

pub mod branches;
pub mod cosets;
pub mod density;
pub mod folding;
pub mod hashes;
pub mod measurements;
pub mod miter;
pub mod mps;
pub mod outcome_table;
pub mod path_sum;
pub mod pauli_measurements;
pub mod spectrum;
pub mod state;
pub mod sweep;
pub mod uniform;

/// No machine holds a dense vector of more qubits than this, so more budget is no advice to give.
pub const MOST_DENSE_QUBITS: usize = 36;
