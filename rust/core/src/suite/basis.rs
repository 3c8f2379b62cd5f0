//! Turns a state so that measuring in Z shows what X or Y would have.
//!
//! X takes a Hadamard gate, and Y takes S† before it. On a dense vector all the S† gates are one pass over it, and
//! all the Hadamard gates one transform.

use super::kernels::walsh_hadamard;
use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::Complex;
use crate::circuit::{Gate, GateOp, Qubit};
use crate::sim::{PreparedGate, Vector};

pub struct Basis {
    letters: Vec<u8>,
    /// For a vector that stays sparse.
    gates: Vec<PreparedGate>,
}

impl Basis {
    /// `letters` has `X`, `Y` or `Z` for each qubit.
    pub fn new(letters: &[u8]) -> Self {
        let gates = letters.iter().enumerate().flat_map(|(qubit, letter)| {
            let gates: &[Gate] = match letter {
                b'X' => &[Gate::H],
                b'Y' => &[Gate::Sdg, Gate::H],
                _ => &[],
            };
            gates.iter().map(move |gate| PreparedGate::new(&GateOp::new(*gate, &[qubit as Qubit], &[])))
        });
        Self { letters: letters.to_vec(), gates: gates.collect() }
    }

    /// Whether it is Z on every qubit.
    pub fn is_plain(&self) -> bool {
        self.gates.is_empty()
    }

    /// The qubits that have one of these letters, as a mask.
    fn qubits(&self, letters: &[u8]) -> u128 {
        let chosen = self.letters.iter().enumerate().filter(|(_, letter)| letters.contains(letter));
        chosen.map(|(qubit, _)| 1 << qubit).sum()
    }

    fn turned_dense(&self, amplitudes: &[Complex]) -> Vector {
        let turning = self.qubits(b"XY") as usize;
        let (ys, factor) = (self.qubits(b"Y") as usize, 0.5f64.powi(turning.count_ones() as i32).sqrt());
        // Each S† that finds its qubit 1 is a quarter turn.
        let phases = [0, 1, 2, 3].map(|turns| (-Complex::I).powu(turns) * factor);
        let phase = |index: usize| phases[(index & ys).count_ones() as usize % 4];
        let mut turned: Vec<_> =
            amplitudes.iter().enumerate().map(|(index, one)| one * phase(index)).collect();
        walsh_hadamard(&mut turned, turning);
        Vector::Dense(turned)
    }

    pub fn turned(&self, vector: &Vector, meter: &Meter) -> Attempt<Vector> {
        let growth = f64::from(self.qubits(b"XY").count_ones()).exp2();
        match vector {
            Vector::Dense(amplitudes) => Ok(self.turned_dense(amplitudes)),
            Vector::Sparse(_, qubits)
                if growth > 1.0 && vector.gate_cost() * growth > (*qubits as f64).exp2() =>
            {
                Ok(self.turned_dense(&vector.clone().into_dense(meter)?))
            }
            Vector::Sparse(..) => {
                let mut turned = vector.clone();
                turned.apply_all(&self.gates, meter).map(|()| turned)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Budget;
    use crate::circuit::tests::random_gates;

    #[test]
    fn every_form_of_a_vector_turns_as_by_the_gates() {
        let (mut random, meter) = (fastrand::Rng::with_seed(1), Meter::new(Budget::DEFAULT));
        for count in 0..60 {
            let gates: Vec<_> = random_gates(&mut random, 8, count).iter().map(PreparedGate::new).collect();
            let mut vector = Vector::new(8);
            vector.apply_all(&gates, &meter).unwrap();
            let letters: Vec<_> = (0..8).map(|_| b"XYZZ"[random.usize(..4)]).collect();
            let basis = Basis::new(&letters);
            let found = basis.turned(&vector, &meter).unwrap().into_dense(&meter).unwrap();
            vector.apply_all(&basis.gates, &meter).unwrap();
            let expected = vector.into_dense(&meter).unwrap();
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).norm() < 1e-12));
        }
    }
}
