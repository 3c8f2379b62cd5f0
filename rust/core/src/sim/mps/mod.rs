//! The state as a matrix-product state, with a bound on all that truncation has cost.
//!
//! One site is the centre, and the tensors on either side of it are isometries. So what is dropped at the centre
//! is exactly the distance moved, and merged sites there are a factor of their qubits' reduced state. Qubits that
//! a gate joins are swapped together and back, which keeps the order of the line. A `swap` only renames sites.

mod displace;
mod ladders;
mod lazy_swaps;
mod line;
mod overlap;

use smallvec::SmallVec;

pub use lazy_swaps::LazySwaps;
pub use line::sites_for;
pub use overlap::Overlap;

use super::factor::{Factors, factor};
use super::simulator::{Displacement, Simulator};
use super::subcircuit::{ROUNDING_PER_GATE, Subcircuit};
use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO};
use crate::circuit::{Gate, GateOp, Qubit};

#[derive(Clone)]
pub struct Mps {
    /// Each site's tensor. A row is a left bond and a bit, and a column is a right bond.
    tensors: Vec<Matrix>,
    site_of: Vec<usize>,
    qubit_at: Vec<Qubit>,
    centre: usize,
    entries: usize,
    cutoff: f64,
    error: f64,
}

/// Qubits, each with a site.
type Homes = SmallVec<[(Qubit, usize); 5]>;

/// The work of one factorisation, apart from its arithmetic.
const OVERHEAD: f64 = 500.0;

impl Mps {
    pub fn new(qubits: usize, tolerance: f64) -> Self {
        Self {
            tensors: vec![Matrix::from_fn(2, 1, |bit, _| [ONE, ZERO][bit]); qubits],
            site_of: (0..qubits).collect(),
            qubit_at: (0..qubits).map(|qubit| qubit as Qubit).collect(),
            centre: 0,
            entries: 2 * qubits,
            cutoff: (tolerance * 1e-5).clamp(2e-15, 1e-10),
            error: 0.0,
        }
    }

    /// The basis state with these `bits`, site by site, on the same line as this one.
    pub fn basis_state(&self, bits: &[bool]) -> Self {
        let tensors = bits
            .iter()
            .map(|set| Matrix::from_fn(2, 1, |bit, _| if bit == usize::from(*set) { ONE } else { ZERO }));
        Self { tensors: tensors.collect(), centre: 0, entries: 2 * bits.len(), error: 0.0, ..self.clone() }
    }

    /// The same state, with its line read from the other end.
    pub fn mirrored(&self) -> Self {
        let last = self.tensors.len().saturating_sub(1);
        let mirror = |tensor: &Matrix| {
            Matrix::from_fn(2 * tensor.columns(), tensor.rows() / 2, |row, left| {
                tensor[(2 * left + row % 2, row / 2)]
            })
        };
        Self {
            tensors: self.tensors.iter().rev().map(mirror).collect(),
            site_of: self.site_of.iter().map(|site| last - site).collect(),
            qubit_at: self.qubit_at.iter().rev().copied().collect(),
            centre: last - self.centre,
            ..*self
        }
    }

    /// A bound on the distance from the exact state.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// The qubits, site by site.
    pub fn line(&self) -> &[Qubit] {
        &self.qubit_at
    }

    /// One site's matrix for one value of its bit.
    pub fn slice(&self, site: usize, bit: usize) -> Matrix {
        let tensor = &self.tensors[site];
        Matrix::from_fn(tensor.rows() / 2, tensor.columns(), |left, right| tensor[(2 * left + bit, right)])
    }

    /// Its matrices for both values, side by side.
    pub fn slices(&self, site: usize) -> Matrix {
        self.tensors[site].clone().with_columns(2 * self.tensors[site].columns())
    }

    fn store(&mut self, site: usize, tensor: Matrix, bond: usize) {
        self.entries = self.entries + tensor.entries().len() - self.tensors[site].entries().len();
        self.tensors[site] = tensor.with_columns(bond);
    }

    /// The tensors of `count` sites from `first` on, multiplied together.
    fn merged(&self, first: usize, count: usize, meter: &Meter) -> Attempt<Matrix> {
        (first + 1..first + count).try_fold(self.tensors[first].clone(), |block, site| {
            let next = &self.tensors[site];
            meter.spend((block.rows() * next.entries().len()) as f64)?;
            meter.hold((2 * self.entries + 12 * block.rows() * next.columns()) as f64)?;
            Ok((&block * &self.slices(site)).with_columns(next.columns()))
        })
    }

    /// Two factors of `matrix`, of which the left one is the isometry if `rightward`, and otherwise the right one.
    fn split(&mut self, matrix: Matrix, rightward: bool, meter: &Meter) -> Attempt<(Matrix, Matrix)> {
        let size = 2.0 * matrix.entries().len() as f64;
        meter.afford(size * matrix.rows().min(matrix.columns()) as f64)?;
        let Factors { left, right, dropped } =
            factor(if rightward { matrix.adjoint() } else { matrix }, self.cutoff);
        meter.spend(OVERHEAD + size * right.rows() as f64)?;
        // Each entry has been through one projection for each unit of rank.
        self.error += dropped + ROUNDING_PER_GATE + right.rows() as f64 * f64::EPSILON / 2.0;
        Ok(if rightward { (right.adjoint(), left.adjoint()) } else { (left, right) })
    }

    /// Moves the centre to `site`.
    pub fn focus(&mut self, site: usize, meter: &Meter) -> Attempt<()> {
        while self.centre != site {
            let (here, rightward) = (self.centre, site > self.centre);
            let (tensor, bond) = (self.tensors[here].clone(), self.tensors[here].columns());
            self.centre = if rightward { here + 1 } else { here - 1 };
            if rightward && bond > 1 {
                let (isometry, carried) = self.split(tensor, true, meter)?;
                let (next, far) = (self.tensors[here + 1].clone(), self.tensors[here + 1].columns());
                self.store(here + 1, &carried * &next.with_columns(2 * far), far);
                self.store(here, isometry, carried.rows());
            } else if !rightward && tensor.rows() > 2 {
                let (carried, isometry) = self.split(tensor.with_columns(2 * bond), false, meter)?;
                self.store(here - 1, &self.tensors[here - 1] * &carried, carried.columns());
                self.store(here, isometry, bond);
            }
        }
        Ok(())
    }

    /// Exchanges the qubits at `site` and the next, leaving the centre on the side that `rightward` names.
    fn exchange(&mut self, site: usize, rightward: bool, meter: &Meter) -> Attempt<()> {
        self.focus(self.centre.clamp(site, site + 1), meter)?;
        let bond = self.tensors[site + 1].columns();
        if self.tensors[site].rows() == 2 && self.tensors[site].columns() == 1 && bond == 1 {
            meter.spend(10.0)?;
            self.tensors.swap(site, site + 1);
        } else {
            let block = self.merged(site, 2, meter)?;
            let crossed = Matrix::from_fn(block.rows(), bond, |row, column| {
                block[(row & !3 | [0, 2, 1, 3][row & 3], column)]
            });
            let (left, right) = self.split(crossed.with_columns(2 * bond), rightward, meter)?;
            self.store(site + 1, right, bond);
            self.store(site, left, self.tensors[site + 1].rows() / 2);
        }
        self.centre = site + usize::from(rightward);
        self.rename(self.qubit_at[site], self.qubit_at[site + 1]);
        Ok(())
    }

    fn rename(&mut self, a: Qubit, b: Qubit) {
        self.qubit_at.swap(self.site_of[usize::from(a)], self.site_of[usize::from(b)]);
        self.site_of.swap(a.into(), b.into());
    }

    /// Moves a qubit to `site`.
    fn carry(&mut self, qubit: Qubit, site: usize, meter: &Meter) -> Attempt<()> {
        let from = self.site_of[usize::from(qubit)];
        (from..site).try_for_each(|at| self.exchange(at, true, meter))?;
        (site..from).rev().try_for_each(|at| self.exchange(at, false, meter))
    }

    /// Puts these qubits on the first sites, in this order.
    pub fn arrange(&mut self, qubits: &[Qubit], meter: &Meter) -> Attempt<()> {
        qubits.iter().enumerate().try_for_each(|(site, qubit)| self.carry(*qubit, site, meter))
    }

    /// Brings qubits together around the middle one, with the centre among them. Gives the first of their
    /// sites, and each qubit with the site that it left, in the order of the moves.
    fn gather(&mut self, qubits: &[Qubit], meter: &Meter) -> Attempt<(usize, Homes)> {
        let mut homes: Homes =
            qubits.iter().map(|qubit| (*qubit, self.site_of[usize::from(*qubit)])).collect();
        homes.sort_unstable_by_key(|(_, site)| *site);
        let middle = qubits.len() / 2;
        let first = homes[middle].1 - middle;
        let order = (0..middle).rev().chain(middle + 1..qubits.len());
        order.clone().try_for_each(|k| self.carry(homes[k].0, first + k, meter))?;
        self.focus(self.centre.clamp(first, first + qubits.len() - 1), meter)?;
        Ok((first, order.map(|k| homes[k]).collect()))
    }

    /// For each row index over `qubits`, the same bits in the order of the sites from `first` on.
    fn site_order(&self, first: usize, qubits: &[Qubit]) -> Vec<usize> {
        let last = first + qubits.len() - 1;
        let bit = |index: usize, k: usize| (index >> k & 1) << (last - self.site_of[usize::from(qubits[k])]);
        (0..1 << qubits.len()).map(|index| (0..qubits.len()).map(|k| bit(index, k)).sum()).collect()
    }

    /// A factor F of the reduced state FF† of gathered qubits, with bit k of a row index for `qubits[k]`.
    fn gathered(&self, first: usize, qubits: &[Qubit], meter: &Meter) -> Attempt<Matrix> {
        let (block, order) = (self.merged(first, qubits.len(), meter)?, self.site_order(first, qubits));
        let (size, bond) = (order.len(), block.columns());
        Ok(Matrix::from_fn(size, block.entries().len() / size, |row, column| {
            block[(column / bond * size + order[row], column % bond)]
        }))
    }

    /// The inverse of [`gathered`](Self::gathered).
    fn scatter(&mut self, first: usize, qubits: &[Qubit], factor: &Matrix, meter: &Meter) -> Attempt<()> {
        let (order, last) = (self.site_order(first, qubits), first + qubits.len() - 1);
        let (size, bond) = (order.len(), self.tensors[last].columns());
        let mut block = Matrix::zeros(factor.entries().len() / bond, bond);
        for (row, place) in order.iter().enumerate() {
            factor
                .row(row)
                .chunks(bond)
                .enumerate()
                .for_each(|(left, run)| block.row_mut(left * size + place).copy_from_slice(run));
        }
        for site in first..last {
            let isometry;
            (isometry, block) = self.split(block.with_columns(bond << (last - site)), true, meter)?;
            self.store(site, isometry, block.rows());
        }
        self.store(last, block, bond);
        self.centre = last;
        Ok(())
    }
}

impl Simulator for Mps {
    fn apply(&mut self, gate: &GateOp, meter: &Meter) -> Attempt<()> {
        let qubits = gate.qubits();
        if gate.gate == Gate::Swap {
            self.rename(qubits[0], qubits[1]);
        } else if let [qubit] = qubits {
            let (matrix, tensor) = (gate.full_matrix(), &mut self.tensors[self.site_of[usize::from(*qubit)]]);
            meter.spend((20 + tensor.entries().len()) as f64)?;
            let entry = |row: usize, column| -> Complex {
                (0..2).map(|bit| matrix[(row & 1, bit)] * tensor[(row & !1 | bit, column)]).sum()
            };
            *tensor = Matrix::from_fn(tensor.rows(), tensor.columns(), entry);
            self.error += ROUNDING_PER_GATE;
        } else {
            let (first, moves) = self.gather(qubits, meter)?;
            let moved = &gate.full_matrix() * &self.gathered(first, qubits, meter)?;
            self.scatter(first, qubits, &moved, meter)?;
            moves.into_iter().rev().try_for_each(|(qubit, home)| self.carry(qubit, home, meter))?;
        }
        Ok(())
    }

    fn displace(
        &self,
        subcircuits: &[&Subcircuit],
        _: &[GateOp],
        meter: &Meter,
        each: f64,
    ) -> Vec<Attempt<Displacement>> {
        self.displace_by_each(subcircuits, meter, each)
    }
}
