//! Puts gates together, so that they take fewer passes over a dense vector.
//!
//! The gates that one qubit has in a row are multiplied. Controlled phases commute with one another, so each waits until
//! a gate that is not diagonal needs one of its qubits. All that wait for that qubit are then one pass.

use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO};
use crate::circuit::{GateOp, Qubit};

/// The most controlled phases that wait, since each further gate looks through them.
const MOST_WAITING: usize = 256;

/// What is applied to a vector in one go.
pub enum Pass<'a> {
    /// Gates, each with a matrix in place of its [`GateOp::target_matrix`].
    Gates(&'a [(GateOp, Matrix)]),
    /// Controlled phases between one qubit and several others.
    Phases(Qubit, &'a [(Qubit, Complex)]),
}

/// What is yet to be applied: a matrix on each of some qubits, and after those, controlled phases.
struct Waiting<F> {
    runs: Vec<(GateOp, Matrix)>,
    phases: Vec<(GateOp, Matrix)>,
    apply: F,
}

fn is_diagonal(matrix: &Matrix) -> bool {
    matches!(matrix.entries(), [_, ZERO, ZERO, _])
}

/// Calls `apply` with passes whose product is that of the gates.
pub fn in_passes<'a>(gates: impl IntoIterator<Item = &'a GateOp>, apply: impl FnMut(Pass)) {
    let mut waiting = Waiting { runs: Vec::new(), phases: Vec::new(), apply };
    gates.into_iter().for_each(|gate| waiting.push(*gate));
    while let Some(qubit) = waiting.most_phased() {
        waiting.apply_phases(qubit);
    }
    waiting.apply_runs(|_, _| true);
}

impl<F: FnMut(Pass)> Waiting<F> {
    fn push(&mut self, gate: GateOp) {
        let matrix = gate.target_matrix();
        match (gate.qubits(), matrix.entries()) {
            (&[qubit], _) => {
                if !is_diagonal(&matrix) {
                    self.apply_phases(qubit);
                }
                match self.runs.iter_mut().find(|(first, _)| first.operands[0] == qubit) {
                    Some((_, run)) => *run = &matrix * run,
                    None => self.runs.push((gate, matrix)),
                }
            }
            (&[control, _], [ONE, ZERO, ZERO, _]) => {
                self.phases.push((gate, matrix));
                if self.phases.len() > MOST_WAITING {
                    self.apply_phases(control);
                }
            }
            (qubits, _) => {
                qubits.iter().for_each(|qubit| self.apply_phases(*qubit));
                self.apply_runs(|qubit, _| qubits.contains(&qubit));
                (self.apply)(Pass::Gates(&[(gate, matrix)]));
            }
        }
    }

    fn apply_runs(&mut self, is_due: impl Fn(Qubit, &Matrix) -> bool) {
        let due: Vec<_> =
            self.runs.extract_if(.., |(first, matrix)| is_due(first.operands[0], matrix)).collect();
        (self.apply)(Pass::Gates(&due));
    }

    /// Applies the phases that wait for a qubit, after the runs that they do not commute with.
    fn apply_phases(&mut self, qubit: Qubit) {
        let due: Vec<_> = self.phases.extract_if(.., |(gate, _)| gate.qubits().contains(&qubit)).collect();
        let is_reached = |wire| due.iter().any(|(gate, _)| gate.qubits().contains(&wire));
        self.apply_runs(|wire, matrix| is_reached(wire) && !is_diagonal(matrix));
        if due.len() <= 2 {
            return (self.apply)(Pass::Gates(&due));
        }
        let partner = |gate: &GateOp| gate.operands[usize::from(gate.operands[0] == qubit)];
        let phases: Vec<_> = due.iter().map(|(gate, matrix)| (partner(gate), matrix[(1, 1)])).collect();
        (self.apply)(Pass::Phases(qubit, &phases));
    }

    /// The qubit of the oldest phase for which more of them wait.
    fn most_phased(&self) -> Option<Qubit> {
        let count =
            |qubit: &Qubit| self.phases.iter().filter(|(gate, _)| gate.qubits().contains(qubit)).count();
        self.phases.first()?.0.qubits().iter().copied().max_by_key(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::Gate;
    use crate::circuit::tests::random_gates;
    use crate::decide::testing::{QUBITS, measured, meter, operator};
    use crate::sim::{Dense, Simulator};

    #[test]
    fn fused_passes_give_the_state_of_the_plain_matrices() {
        let mut ladders = 0;
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut gates =
                Vec::from_iter((0..QUBITS as Qubit).map(|qubit| GateOp::new(Gate::H, &[qubit], &[])));
            for _ in 0..if seed == 0 { 2 * MOST_WAITING } else { 40 } {
                let mut qubits = [0, 1, 2, 3, 4];
                random.shuffle(&mut qubits);
                gates.push(match random.u8(..if seed == 0 { 6 } else { 9 }) {
                    ..5 => GateOp::new(Gate::Cp, &qubits[..2], &[random.f64()]),
                    5 => GateOp::new(Gate::Rz, &qubits[..1], &[random.f64()]),
                    6 => GateOp::new(Gate::U, &qubits[..1], &[random.f64(), 1.0, 2.0]),
                    _ => random_gates(&mut random, QUBITS, 1)[0],
                });
            }
            in_passes(&gates, |pass| ladders += usize::from(matches!(pass, Pass::Phases(..))));
            let mut state = Dense::<Complex>::new(QUBITS, &meter()).unwrap();
            state.apply_all(&gates, &meter()).unwrap();
            let right = operator(&measured(&gates, 0));
            assert!(
                state.amplitudes().iter().zip(right.iter()).all(|(a, b)| (a - b).norm() < 1e-13),
                "{seed}"
            );
        }
        assert!(ladders > 100, "{ladders}");
    }
}
