//! Puts a word of rotations on as few qubits as its axes need.
//!
//! A fault that was pulled back through a circuit has axes on many qubits, but only a few independent ones. Any
//! other Paulis that multiply and commute as those do give an operator with the same eigenvalues.

use super::echelon::Row;
use super::frame::{letter_of, turn};
use super::{Echelon, Frame, Pauli, Phased, Rotation, Wide, partner, qubit_of, x_column, z_column};
use crate::circuit::Angle;

const QUARTER: Angle = Angle::from_units(1 << 62);
const HALF: Angle = Angle::from_units(i64::MIN);

/// A Clifford operator as rotations, first one first, unless that takes more than `most`. Their axes span no more
/// than what the operator moves, and one Pauli for its signs.
pub fn clifford_rotations(frame: &Frame<Wide>, most: usize) -> Option<Vec<Rotation<Wide>>> {
    let mut frame = frame.clone();
    let columns: Vec<_> =
        (0..frame.rows.len()).flat_map(|qubit| [x_column(qubit), z_column(qubit)]).collect();
    let mut rotations = Vec::new();
    while let Some(&column) = columns.iter().find(|column| !shift(&frame, **column).is_identity()) {
        // With a quarter turn put before it, the operator moves less. The inverse turn makes up for that.
        for axis in undoing_axes(&frame, column) {
            let about = Phased::hermitian(axis.clone(), false);
            for row in frame.rows.iter_mut().flatten().filter(|row| row.pauli.anticommutes(&axis)) {
                turn(row, &about, 1);
            }
            rotations.push(Rotation { axis, angle: -QUARTER });
        }
        if rotations.len() > most {
            return None;
        }
    }
    let mut signs = Wide::default();
    let negated = columns.iter().filter(|column| row(&frame, **column).is_negative());
    negated.for_each(|column| signs.toggle(partner(*column)));
    rotations.extend((!signs.is_identity()).then_some(Rotation { axis: signs, angle: HALF }));
    Some(rotations)
}

fn row(frame: &Frame<Wide>, column: usize) -> &Phased<Wide> {
    &frame.rows[qubit_of(column)][letter_of(column)]
}

/// The product of a one-column Pauli and its image.
fn shift(frame: &Frame<Wide>, column: usize) -> Wide {
    let mut shift = row(frame, column).pauli.clone();
    shift.toggle(column);
    shift
}

/// Quarter turns that leave alone all that the frame does, and make it leave alone one more Pauli or two.
///
/// If P anticommutes with its image, one turn about their product takes the image back to P. The Pauli of `column` is
/// tried, then one that anticommutes with its shift, then their product. If none will do, three turns mend both.
fn undoing_axes(frame: &Frame<Wide>, column: usize) -> Vec<Wide> {
    let first = shift(frame, column);
    let other = partner(first.columns().next().expect("the column is moved"));
    let second = shift(frame, other);
    let mut both = first.clone();
    both.xor(&second);
    if first.has(partner(column)) {
        vec![first]
    } else if second.has(partner(other)) {
        vec![second]
    } else if !second.has(partner(column)) {
        vec![both]
    } else {
        vec![first, second, both]
    }
}

/// A Pauli, with the one that takes its place.
#[derive(Clone)]
struct Mapped {
    source: Phased<Wide>,
    image: Phased<Wide>,
}

impl Row for Mapped {
    type Bits = Wide;

    fn bits(&self) -> &Wide {
        &self.source.pauli
    }

    fn add(&mut self, other: &Self) {
        self.source.multiply(&other.source);
        self.image.multiply(&other.image);
    }
}

/// A word with the same eigenvalues, and the number of its qubits, unless that is above `most_qubits`.
pub fn compressed(word: &[Rotation<Wide>], most_qubits: usize) -> Option<(Vec<Rotation<Wide>>, usize)> {
    let mut span = Echelon::default();
    for rotation in word {
        span.insert(rotation.axis.clone());
        if span.rows().len() > 2 * most_qubits {
            return None;
        }
    }
    let (basis, qubits) = symplectic_basis(span.rows().to_vec());
    let image = |rotation: &Rotation<Wide>| {
        let source = Phased::hermitian(rotation.axis.clone(), false);
        let mut mapped = Mapped { source, image: Phased::default() };
        basis.reduce(&mut mapped);
        // The axis times some Paulis is now iᵏ. So its image is iᵏ over their images, and Hermitian.
        mapped.image.rotate_phase(4 - mapped.source.phase);
        Rotation { angle: rotation.angle.signed(mapped.image.is_negative()), axis: mapped.image.pauli }
    };
    (qubits <= most_qubits).then(|| (word.iter().map(image).collect(), qubits))
}

/// Gram–Schmidt for commutation: each pair that anticommutes becomes Z and X of a qubit, and each Pauli that commutes
/// with all the others becomes Z of one. Gives the map, and the number of qubits.
fn symplectic_basis(mut independent: Vec<Wide>) -> (Echelon<Mapped>, usize) {
    let (mut basis, mut qubits) = (Echelon::default(), 0);
    let mut map = |source: Wide, column: usize| {
        let [source, image] = [source, Wide::single(column)].map(|pauli| Phased::hermitian(pauli, false));
        basis.insert(Mapped { source, image });
    };
    while let Some(z) = independent.pop() {
        if let Some(at) = independent.iter().position(|other| other.anticommutes(&z)) {
            let x = independent.swap_remove(at);
            for other in &mut independent {
                for (one, its_partner) in [(&z, &x), (&x, &z)] {
                    if other.anticommutes(one) {
                        other.xor(its_partner);
                    }
                }
            }
            map(x, x_column(qubits));
        }
        map(z, z_column(qubits));
        qubits += 1;
    }
    (basis, qubits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::{Gate, GateOp, Op};
    use crate::pauli::{ErrorBudget, Fold, Step};

    fn fold(qubits: usize) -> Fold<Wide> {
        Fold::new(Frame::identity(qubits), 0, ErrorBudget::new(0.0, 0.0))
    }

    fn cliffords(random: &mut fastrand::Rng, qubits: u16, count: usize) -> Vec<GateOp> {
        let gate = |_| {
            let gate = random.choice([Gate::H, Gate::S, Gate::Cx, Gate::Cz, Gate::Swap, Gate::Y]).unwrap();
            let (a, step) = (random.u16(..qubits), random.u16(1..qubits));
            GateOp::new(gate, &[a, (a + step) % qubits][..gate.record().qubits], &[])
        };
        (0..count).map(gate).collect()
    }

    fn frame_of(qubits: usize, gates: impl IntoIterator<Item = GateOp>) -> Frame<Wide> {
        let mut fold = fold(qubits);
        gates.into_iter().for_each(|gate| fold.push(Step::Op(&Op::Gate(gate)), false));
        fold.finish().frame
    }

    #[test]
    fn the_rotations_of_a_clifford_operator_fold_back_into_it() {
        let mut random = fastrand::Rng::with_seed(5);
        for count in 0..200 {
            let (frame, mut again) = (frame_of(6, cliffords(&mut random, 6, count % 40)), fold(6));
            clifford_rotations(&frame, 100).unwrap().iter().for_each(|rotation| again.push_about(rotation));
            assert_eq!(again.finish().frame, frame);
        }
    }

    #[test]
    fn one_gate_stays_narrow_however_it_is_conjugated() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..50 {
            let (around, gate) = (cliffords(&mut random, 70, 900), cliffords(&mut random, 70, 1));
            let back = around.iter().rev().map(GateOp::inverse);
            let frame = frame_of(70, around.iter().copied().chain(gate).chain(back));
            assert!(compressed(&clifford_rotations(&frame, 4).unwrap(), 3).is_some());
        }
    }
}
