//! Exact library gates for what the library lacks: controls, inverses, powers and matrices.
//!
//! Nothing here approximates or needs an ancilla. Global phases are carried along, since a control makes gates of them.

mod controls;
mod matrices;
mod unitary;

pub use matrices::{from_matrix, matrix_of, raised};
pub use unitary::Unitary;

#[cfg(test)]
mod tests {
    use super::matrices::power;
    use super::*;
    use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO};
    use crate::circuit::tests::random_gates;
    use crate::circuit::{Gate, GateOp, Op, Qubit};

    fn assert_close(a: &Matrix, b: &Matrix, what: impl std::fmt::Debug) {
        let gap = a.entries().iter().zip(b.entries()).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max);
        assert!(gap < 1e-12, "{what:?}: {gap}");
    }

    fn matrix(unitary: &Unitary, qubits: usize) -> Matrix {
        matrix_of(unitary, &(0..qubits as Qubit).collect::<Vec<_>>()).unwrap()
    }

    fn samples() -> impl Iterator<Item = (Unitary, Matrix)> {
        Gate::ALL.iter().map(|&gate| {
            let record = gate.record();
            let op =
                GateOp::new(gate, &[0, 1, 2, 3, 4][..record.qubits], &[7.3, -1.1, 4.5, 0.7][..record.angles]);
            let mut phased = op.full_matrix();
            phased.entries_mut().iter_mut().for_each(|entry| *entry *= Complex::cis(0.4));
            (Unitary { ops: vec![Op::Gate(op)], phase: 0.4.into() }, phased)
        })
    }

    #[test]
    fn every_gate_is_inverted_with_its_phase() {
        for (unitary, expected) in samples() {
            let qubits = expected.rows().ilog2() as usize;
            assert_close(&matrix(&unitary.inverse(), qubits), &expected.adjoint(), &unitary.ops);
        }
    }

    #[test]
    fn every_gate_is_controlled_with_its_phase() {
        for ((unitary, inner), count) in
            samples().flat_map(|sample| [1, 2, 3, 5, 7].map(|count| (sample.clone(), count)))
        {
            let (size, own) = (inner.rows(), inner.rows().ilog2() as usize);
            if own + count > 8 {
                continue;
            }
            let controls: Vec<_> = (own..own + count).map(|qubit| qubit as Qubit).collect();
            let first = (size << count) - size;
            let expected = Matrix::from_fn(size << count, size << count, |row, column| match (row, column) {
                _ if row >= first && column >= first => inner[(row - first, column - first)],
                _ => {
                    if row == column {
                        ONE
                    } else {
                        ZERO
                    }
                }
            });
            assert_close(
                &matrix(&unitary.controlled(&controls).unwrap(), own + count),
                &expected,
                (&unitary.ops, count),
            );
        }
    }

    #[test]
    fn matrices_and_their_roots_come_back_whole() {
        let mut random = fastrand::Rng::with_seed(10);
        let generic = (0..10).map(|_| Unitary {
            ops: random_gates(&mut random, 5, 6).into_iter().map(Op::Gate).collect(),
            phase: 1.0.into(),
        });
        for whole in samples().map(|(_, matrix)| matrix).chain(generic.map(|unitary| matrix(&unitary, 5))) {
            let qubits: Vec<_> = (0..whole.rows().ilog2() as Qubit).collect();
            assert_close(&matrix(&from_matrix(&whole, &qubits).unwrap(), qubits.len()), &whole, "itself");
            let root = power(&whole, 0.5);
            assert_close(&(&root * &root), &whole, "its root");
        }
    }

    #[test]
    fn a_root_of_minus_one_is_the_principal_one() {
        let of = |gate| GateOp::new(gate, &[0], &[]).full_matrix();
        assert_close(&power(&of(Gate::X), 0.5), &of(Gate::Sx), "x");
        assert_close(&power(&of(Gate::Z), -0.25), &of(Gate::Tdg), "z");
    }
}
