//! A Clifford operator C, held as the tableau that pulls each Pauli P back to C†PC.
//!
//! Since exp(−iθP/2)·C = C·exp(−iθC†PC/2), pulling an axis back moves its rotation in front of all the
//! Clifford gates so far. Appending a gate touches only the rows of its own qubits.

use super::{Pauli, Phased, ones, partner, qubit_of, x_column, z_column};
use crate::circuit::{Gate, GateOp, Operands, PauliRotation};

/// The Clifford gates of a circuit so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame<P> {
    /// C†X C and C†Z C for each qubit.
    pub rows: Vec<[Phased<P>; 2]>,
}

const X: usize = 0;
const Z: usize = 1;

/// Whether a column stands for X or for Z.
pub(super) fn letter_of(column: usize) -> usize {
    column / 32 % 2
}

/// What quarter turns about `axis` make of a row that anticommutes with it.
#[inline]
pub(super) fn turn<P: Pauli>(row: &mut Phased<P>, axis: &Phased<P>, quarters: u8) {
    if quarters != 2 {
        row.multiply(axis);
    }
    // The row was multiplied on the right, and iAP = −iPA.
    row.rotate_phase(4 - quarters);
}

impl<P: Pauli> Frame<P> {
    /// The rows of a qubit that nothing has touched.
    #[inline]
    pub fn untouched(qubit: usize) -> [Phased<P>; 2] {
        [x_column(qubit), z_column(qubit)].map(|column| Phased { pauli: P::single(column), phase: 0 })
    }

    /// The identity.
    pub fn identity(qubits: usize) -> Self {
        Self { rows: (0..qubits).map(Self::untouched).collect() }
    }

    /// C†Z C for one qubit.
    pub fn z(&self, qubit: impl Into<usize>) -> &Phased<P> {
        &self.rows[qubit.into()][Z]
    }

    /// C†PC, for the axis P of a rotation on `operands`.
    #[inline]
    pub fn pull_back(&self, rotation: PauliRotation, operands: &Operands) -> Phased<P> {
        let mut image =
            Phased { pauli: P::default(), phase: (rotation.x & rotation.z).count_ones() as u8 & 3 };
        ones(rotation.x.into()).for_each(|k| image.multiply(&self.rows[usize::from(operands[k])][X]));
        ones(rotation.z.into()).for_each(|k| image.multiply(&self.rows[usize::from(operands[k])][Z]));
        image
    }

    /// C†PC, for any P.
    pub fn pull_back_any(&self, pauli: &Phased<P>) -> Phased<P> {
        let mut image = Phased { pauli: P::default(), phase: pauli.phase };
        // Each qubit's X comes before its Z, and the images of other qubits commute with both.
        for column in pauli.pauli.columns() {
            image.multiply(&self.rows[qubit_of(column)][letter_of(column)]);
        }
        image
    }

    /// What [`quarter_turns`](Self::quarter_turns) does, for any axis.
    pub fn quarter_turns_about(&mut self, axis: &P, image: &Phased<P>, quarters: u8) {
        for column in axis.columns().filter(|_| quarters != 0).map(partner) {
            turn(&mut self.rows[qubit_of(column)][letter_of(column)], image, quarters);
        }
    }

    /// Appends whole quarter turns about the axis A of `rotation`, whose pull-back is `image`.
    ///
    /// A quarter turn takes each P that anticommutes with A to iAP.
    #[inline]
    pub fn quarter_turns(
        &mut self,
        rotation: PauliRotation,
        operands: &Operands,
        image: &Phased<P>,
        quarters: u8,
    ) {
        if quarters == 0 {
            return;
        }
        for (mask, letter) in [(rotation.z, X), (rotation.x, Z)] {
            for k in ones(mask.into()) {
                turn(&mut self.rows[usize::from(operands[k])][letter], image, quarters);
            }
        }
    }

    /// Appends `op` if it is one of the common gates that have a rule of their own, and says whether it was.
    #[inline]
    pub fn shortcut(&mut self, op: &GateOp) -> bool {
        let (a, b) = (usize::from(op.operands[0]), usize::from(op.operands[1]));
        match op.gate {
            Gate::H => self.rows[a].swap(X, Z),
            Gate::Swap => self.rows.swap(a, b),
            Gate::Cx | Gate::Cz => {
                let [a, b] = self.rows.get_disjoint_mut([a, b]).expect("operands are distinct");
                let (kept, changed) = if op.gate == Gate::Cx { (X, Z) } else { (Z, X) };
                a[X].multiply(&b[kept]);
                b[changed].multiply(&a[Z]);
            }
            _ => return false,
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pauli::Narrow;

    #[test]
    fn shortcuts_agree_with_quarter_turns() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut quick, mut plain) = (Frame::<Narrow>::identity(3), Frame::identity(3));
        for _ in 0..200 {
            let gate = random.choice([Gate::H, Gate::S, Gate::Cx, Gate::Cz, Gate::Swap]).unwrap();
            let mut qubits = [0, 1, 2];
            random.shuffle(&mut qubits);
            let op = GateOp::new(gate, &qubits[..gate.record().qubits], &[]);
            let by_rotations = |frame: &mut Frame<Narrow>| {
                op.for_each_rotation(|rotation| {
                    let image = frame.pull_back(rotation, &op.operands);
                    frame.quarter_turns(rotation, &op.operands, &image, rotation.angle.split_quarters().0);
                });
            };
            by_rotations(&mut plain);
            if !quick.shortcut(&op) {
                by_rotations(&mut quick);
            }
            assert_eq!(quick, plain);
        }
    }
}
