//! The overlap of two matrix-product states, with a few qubits left open.
//!
//! All that lies to the left of each site, and all to its right, is multiplied out once. Opening some qubits then costs
//! only the sites between them.

use super::{Mps, OVERHEAD};
use crate::budget::{Attempt, Meter};
use crate::circuit::Qubit;
use crate::circuit::matrix::{Matrix, inner};

pub struct Overlap<'a> {
    ket: &'a Mps,
    /// For each site and value of its bit, the bra's matrix, as an adjoint, and the ket's.
    slices: Vec<[[Matrix; 2]; 2]>,
    /// The product of the sites before each bond, and the conjugate of that of the sites after it.
    before: Vec<Matrix>,
    after: Vec<Matrix>,
}

impl<'a> Overlap<'a> {
    /// Both states must have their qubits on the same sites.
    pub fn new(bra: &Mps, ket: &'a Mps, meter: &Meter) -> Attempt<Self> {
        assert_eq!(bra.line(), ket.line());
        let sites = 0..ket.tensors.len();
        let slices = sites
            .clone()
            .map(|site| [0, 1].map(|bit| [bra.slice(site, bit).adjoint(), ket.slice(site, bit)]));
        let mut overlap =
            Self { ket, slices: slices.collect(), before: vec![Matrix::identity(1)], after: Vec::new() };
        let mut after = vec![Matrix::identity(1)];
        for (site, mirror) in sites.clone().zip(sites.rev()) {
            meter.spend(2.0 * overlap.cost(site))?;
            overlap.before.push(overlap.summed(site, &overlap.before[site]));
            let [zero, one] = (overlap.slices[mirror].each_ref())
                .map(|[bra, ket]| &(&bra.adjoint() * &after[site]) * &ket.adjoint());
            after.push(zero + &one);
        }
        after.reverse();
        Ok(Self { after, ..overlap })
    }

    fn cost(&self, site: usize) -> f64 {
        let [bra, ket] = &self.slices[site][0];
        OVERHEAD + (4 * ket.entries().len() * bra.columns()) as f64
    }

    /// Takes a product one site further, with bit `a` for the bra and `b` for the ket.
    fn step(&self, site: usize, left: &Matrix, a: usize, b: usize) -> Matrix {
        &self.slices[site][a][0] * &(left * &self.slices[site][b][1])
    }

    fn summed(&self, site: usize, left: &Matrix) -> Matrix {
        self.step(site, left, 0, 0) + &self.step(site, left, 1, 1)
    }

    /// ⟨bra|(|a⟩⟨b| on `qubits`)|ket⟩ at (a, b).
    pub fn transitions(&self, qubits: &[Qubit], meter: &Meter) -> Attempt<Matrix> {
        let sites = || qubits.iter().map(|qubit| self.ket.site_of[usize::from(*qubit)]);
        let (first, end) = (sites().min().unwrap_or(0), sites().max().map_or(0, |last| last + 1));
        let mut open = vec![((0, 0), self.before[first].clone())];
        for site in first..end {
            meter.spend(open.len() as f64 * self.cost(site))?;
            let Some(k) = sites().position(|other| other == site) else {
                open.iter_mut().for_each(|(_, left)| *left = self.summed(site, left));
                continue;
            };
            let terms =
                open.iter().flat_map(|term| [(0, 0), (0, 1), (1, 0), (1, 1)].map(|bits| (term, bits)));
            open = terms
                .map(|(((row, column), left), (a, b))| {
                    ((row | a << k, column | b << k), self.step(site, left, a, b))
                })
                .collect();
        }
        let mut matrix = Matrix::zeros(1 << qubits.len(), 1 << qubits.len());
        open.iter()
            .for_each(|(entry, left)| matrix[*entry] = inner(self.after[end].entries(), left.entries()));
        Ok(matrix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Budget;
    use crate::circuit::Gate;
    use crate::circuit::matrix::Complex;
    use crate::circuit::tests::random_gates;
    use crate::sim::{Dense, Simulator};

    #[test]
    fn transitions_give_the_matrix_element_of_any_gate() {
        let (mut random, meter) = (fastrand::Rng::with_seed(0), Meter::new(Budget::DEFAULT));
        let [(bra, dense_bra), (ket, dense_ket)] = [(); 2].map(|()| {
            let (mut chain, mut dense) = (Mps::new(6, 1e-8), <Dense>::new(6, &meter).unwrap());
            for gate in random_gates(&mut random, 6, 60).iter().filter(|gate| gate.gate != Gate::Swap) {
                chain.apply(gate, &meter).and_then(|()| dense.apply(gate, &meter)).unwrap();
            }
            (chain.mirrored(), dense)
        });
        let overlap = Overlap::new(&bra, &ket, &meter).unwrap();
        for gate in random_gates(&mut random, 6, 40) {
            let mut moved = dense_ket.clone();
            moved.apply(&gate, &meter).unwrap();
            let terms = overlap.transitions(gate.qubits(), &meter).unwrap();
            let found: Complex =
                terms.entries().iter().zip(gate.full_matrix().entries()).map(|(a, b)| a * b).sum();
            assert!((found - inner(dense_bra.amplitudes(), moved.amplitudes())).norm() < 1e-11);
        }
    }
}
