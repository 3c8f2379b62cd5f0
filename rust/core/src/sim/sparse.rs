//! A state as the list of its nonzero amplitudes, for as long as they are few.
//!
//! A reversible circuit keeps a basis input at one term, so it costs a few instructions a gate at any width. Once the
//! terms fill a share of the whole vector, the state becomes that vector.

use pulp::Arch;
use smallvec::{SmallVec, smallvec};

use super::kernel;
use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO};
use crate::circuit::{GateOp, Qubit};

/// A basis state, in which qubit k is bit k, and its amplitude.
type Term = (u128, Complex);

/// The work of one term in one gate, in updates of a dense amplitude.
const TERM_COST: usize = 16;
/// So many terms stay a list at any width.
const FEW_TERMS: usize = 4;
/// A term of less weight is what rounding has left of a cancellation.
const NEGLIGIBLE: f64 = 1e-28;

/// A gate with what either form of a state needs of it.
pub struct PreparedGate {
    gate: GateOp,
    matrix: Matrix,
    controls: u128,
    targets: u128,
    /// Each basis state of the targets, with the terms that it goes to.
    images: SmallVec<[(u128, SmallVec<[Term; 2]>); 2]>,
}

fn spread(local: usize, qubits: &[Qubit]) -> u128 {
    qubits.iter().enumerate().map(|(k, qubit)| ((local >> k & 1) as u128) << qubit).sum()
}

impl PreparedGate {
    /// Its qubits must be below [`Vector::MOST_QUBITS`].
    pub fn new(gate: &GateOp) -> Self {
        let (controls, targets) = gate.qubits().split_at(gate.gate.record().controls);
        let matrix = gate.target_matrix();
        let image = |column: usize| {
            let terms = (0..matrix.rows()).map(|row| (spread(row, targets), matrix[(row, column)]));
            (spread(column, targets), terms.filter(|(_, entry)| entry.norm_sqr() > NEGLIGIBLE).collect())
        };
        let images = (0..matrix.columns()).map(image).collect();
        let (controls, targets) = (spread(usize::MAX, controls), spread(usize::MAX, targets));
        Self { gate: *gate, matrix, controls, targets, images }
    }

    /// The terms that one term goes to.
    fn image(&self, (index, amplitude): Term) -> impl Iterator<Item = Term> {
        let is_on = index & self.controls == self.controls;
        let image = self.images.iter().find(|(from, _)| is_on && *from == index & self.targets);
        let moved = image.into_iter().flat_map(|(_, terms)| terms);
        let moved = moved.map(move |(to, entry)| (index & !self.targets | to, amplitude * entry));
        moved.chain((!is_on).then_some((index, amplitude)))
    }

    fn apply(&self, terms: &mut SmallVec<[Term; 2]>) {
        if self.images.iter().all(|(_, image)| image.len() == 1) {
            return terms.iter_mut().for_each(|term| *term = self.image(*term).next().expect("it has one"));
        }
        *terms = terms.iter().flat_map(|term| self.image(*term)).collect();
        terms.sort_by_key(|(index, _)| *index);
        terms.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            first.1 += if is_same { later.1 } else { ZERO };
            is_same
        });
        terms.retain(|(_, amplitude)| amplitude.norm_sqr() > NEGLIGIBLE);
    }
}

/// A pure state, in whichever form is quicker.
#[derive(Clone)]
pub enum Vector {
    /// Its terms, and the number of qubits.
    Sparse(SmallVec<[Term; 2]>, usize),
    Dense(Vec<Complex>),
}

impl Vector {
    pub const MOST_QUBITS: usize = u128::BITS as usize;

    /// |0…0⟩.
    pub fn new(qubits: usize) -> Self {
        Self::Sparse(smallvec![(0, ONE)], qubits)
    }

    /// How many amplitudes it holds.
    pub fn size(&self) -> usize {
        match self {
            Self::Sparse(terms, _) => terms.len(),
            Self::Dense(amplitudes) => amplitudes.len(),
        }
    }

    /// The work of one gate.
    pub fn gate_cost(&self) -> f64 {
        (self.size() * if matches!(self, Self::Dense(_)) { 1 } else { TERM_COST }) as f64
    }

    /// All its amplitudes, if two such vectors fit.
    pub fn into_dense(self, meter: &Meter) -> Attempt<Vec<Complex>> {
        match self {
            Self::Dense(amplitudes) => Ok(amplitudes),
            Self::Sparse(terms, qubits) => {
                meter.hold(2.0 * (qubits as f64).exp2())?;
                let mut amplitudes = vec![ZERO; 1 << qubits];
                terms.into_iter().for_each(|(index, amplitude)| amplitudes[index as usize] = amplitude);
                Ok(amplitudes)
            }
        }
    }

    pub fn apply(&mut self, gate: &PreparedGate, meter: &Meter) -> Attempt<()> {
        meter.spend(self.gate_cost())?;
        match self {
            Self::Dense(amplitudes) => kernel::apply_with(Arch::new(), amplitudes, &gate.gate, &gate.matrix),
            Self::Sparse(terms, qubits) => {
                gate.apply(terms);
                if terms.len() > FEW_TERMS {
                    let cost = (terms.len() * TERM_COST) as f64;
                    meter.hold(cost)?;
                    if cost > (*qubits as f64).exp2() {
                        *self = Self::Dense(self.clone().into_dense(meter)?);
                    }
                }
            }
        }
        Ok(())
    }

    pub fn apply_all(&mut self, gates: &[PreparedGate], meter: &Meter) -> Attempt<()> {
        gates.iter().try_for_each(|gate| self.apply(gate, meter))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Budget;
    use crate::circuit::Gate;
    use crate::circuit::tests::random_gates;
    use crate::sim::{Dense, Simulator};

    #[test]
    fn agrees_with_a_dense_vector_before_and_after_it_becomes_one() {
        let (mut random, meter) = (fastrand::Rng::with_seed(1), Meter::new(Budget::DEFAULT));
        let mut stayed_sparse = 0;
        for count in 0..60 {
            let gates = random_gates(&mut random, 9, count);
            let (mut vector, mut dense) = (Vector::new(9), Dense::<Complex>::new(9, &meter).unwrap());
            vector.apply_all(&gates.iter().map(PreparedGate::new).collect::<Vec<_>>(), &meter).unwrap();
            dense.apply_all(&gates, &meter).unwrap();
            stayed_sparse += usize::from(matches!(vector, Vector::Sparse(..)));
            let found = vector.into_dense(&meter).unwrap();
            assert!(found.iter().zip(dense.amplitudes()).all(|(a, b)| (a - b).norm() < 1e-12));
        }
        assert!((10..55).contains(&stayed_sparse), "{stayed_sparse}");
    }

    #[test]
    fn a_reversible_circuit_keeps_one_term_at_any_width() {
        let gates =
            [(Gate::X, &[0][..]), (Gate::Cx, &[0, 127]), (Gate::Ccx, &[0, 127, 64]), (Gate::Cx, &[1, 2])];
        let gates = gates.map(|(gate, qubits)| PreparedGate::new(&GateOp::new(gate, qubits, &[])));
        let mut vector = Vector::new(128);
        vector.apply_all(&gates, &Meter::new(Budget::DEFAULT)).unwrap();
        assert!(matches!(vector, Vector::Sparse(terms, _) if terms[..] == [(1 | 1 << 64 | 1 << 127, ONE)]));
    }
}
