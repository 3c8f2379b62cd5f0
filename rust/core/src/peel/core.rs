//! The dense operator that stands between two circuits on the few wires where it is no product.
//!
//! Its rows belong to wires of the first circuit, and its columns to wires of the second. A *slot* is one wire of
//! each. Slot k has bit 2k of an entry's index for its row, and bit 2k + 1 for its column.

use nalgebra::Vector4;
use smallvec::{SmallVec, smallvec};

use super::single::{Double, Single, unitarised};
use crate::circuit::Qubit;
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO, weight};

/// Below this, an entanglement is lost in the rounding of the purity that it is computed from.
pub const ENTANGLEMENT_FLOOR: f64 = 1e-7;

/// A wire of each circuit.
pub type Slot = [Qubit; 2];

#[derive(Clone)]
pub struct Core {
    pub slots: SmallVec<[Slot; 8]>,
    entries: SmallVec<[Complex; 16]>,
}

/// A slot's own factor of a core.
pub struct Factored {
    pub single: Single,
    pub rest: Core,
    /// A bound on the distance of their product from the core, in operator norm.
    pub error: f64,
}

/// For each value of all other bits, the four indices at which bits `low` and `high` read 0, 1, 2 and 3.
#[inline]
fn quartets(length: usize, low: usize, high: usize) -> impl Iterator<Item = [usize; 4]> {
    let with_zero_at = |index: usize, bit: usize| index + (index >> bit << bit);
    (0..length / 4).map(move |others| {
        let base = with_zero_at(with_zero_at(others, low.min(high)), low.max(high));
        [base, base | 1 << low, base | 1 << high, base | 1 << low | 1 << high]
    })
}

impl Core {
    pub fn empty() -> Self {
        Self { slots: SmallVec::new(), entries: smallvec![ONE] }
    }

    /// A matrix on two wires, with its outputs as the rows.
    pub fn of(matrix: &Double) -> Self {
        let entry = |index: usize| matrix[(index & 1 | index >> 1 & 2, index >> 1 & 1 | index >> 2 & 2)];
        Self { slots: smallvec![[0, 0], [1, 1]], entries: (0..16).map(entry).collect() }
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// The slot that has this wire of one circuit.
    pub fn slot_of(&self, side: usize, wire: Qubit) -> Option<usize> {
        self.slots.iter().position(|slot| slot[side] == wire)
    }

    /// Takes in one more slot, and gives its number.
    pub fn widen(&mut self, slot: Slot, single: &Single) -> usize {
        let mut wider = SmallVec::with_capacity(4 * self.entries.len());
        for factor in single.iter() {
            wider.extend(self.entries.iter().map(|entry| entry * factor));
        }
        self.entries = wider;
        self.slots.push(slot);
        self.slots.len() - 1
    }

    /// Applies a matrix to one side's bits of two slots.
    pub fn apply(&mut self, side: usize, [k, l]: [usize; 2], matrix: &Double) {
        let entries = &mut self.entries[..];
        for indices in quartets(entries.len(), 2 * k + side, 2 * l + side) {
            let before = indices.map(|index| entries[index]);
            for (row, index) in indices.into_iter().enumerate() {
                entries[index] = (0..4).map(|column| matrix[(row, column)] * before[column]).sum();
            }
        }
    }

    /// Lets two slots trade their rows. The operator stays the same.
    pub fn trade_rows(&mut self, [k, l]: [usize; 2]) {
        for [_, one, other, _] in quartets(self.entries.len(), 2 * k, 2 * l) {
            self.entries.swap(one, other);
        }
        (self.slots[k][0], self.slots[l][0]) = (self.slots[l][0], self.slots[k][0]);
    }

    /// The Gram matrix of the row of one slot and the column of another. Its rank is 1 if the two form a factor.
    fn gram(&self, row: usize, column: usize) -> Double {
        let (entries, mut upper) = (&self.entries[..], [[ZERO; 4]; 4]);
        for indices in quartets(entries.len(), 2 * row, 2 * column + 1) {
            let values = indices.map(|index| entries[index]);
            for i in 0..4 {
                (i..4).for_each(|j| upper[i][j] += values[i] * values[j].conj());
            }
        }
        Double::from_fn(|i, j| if i <= j { upper[i][j] } else { upper[j][i].conj() })
    }

    /// How far the row of one slot and the column of another are from forming a factor: 0 if they do, and at most
    /// 0.62. A small value is about the root mean square of what factoring would lose.
    pub fn entanglement(&self, row: usize, column: usize) -> f64 {
        let gram = self.gram(row, column);
        let purity = weight(gram.as_slice()) / gram.trace().re.powi(2);
        ((1.0 - purity).max(0.0) / 2.0).sqrt()
    }

    /// The nearest product of a unitary matrix on slot `k` and an operator on the others.
    pub fn factored(&self, k: usize) -> Factored {
        let gram = self.gram(k, k);
        let heaviest = (0..4).max_by(|a, b| gram[(*a, *a)].re.total_cmp(&gram[(*b, *b)].re)).expect("four");
        let leading: Vector4<Complex> = gram * gram.column(heaviest);
        let single = unitarised(&Single::from_column_slice(leading.as_slice()));
        let (mut rest, mut lost) = (SmallVec::with_capacity(self.entries.len() / 4), self.entries.clone());
        for indices in quartets(self.entries.len(), 2 * k, 2 * k + 1) {
            let pairs = || indices.into_iter().zip(single.iter());
            let entry = pairs().map(|(index, factor)| factor.conj() * lost[index]).sum::<Complex>() / 2.0;
            pairs().for_each(|(index, factor)| lost[index] -= factor * entry);
            rest.push(entry);
        }
        let mut slots = self.slots.clone();
        slots.remove(k);
        Factored { single, rest: Self { slots, entries: rest }, error: norm_bound(&lost) }
    }

    /// All slots' own factors, and the error of taking the core for their product.
    pub fn into_product(mut self) -> (SmallVec<[(Slot, Single); 2]>, f64) {
        let (mut singles, mut total) = (SmallVec::new(), 0.0);
        while let Some(slot) = self.slots.first().copied() {
            let Factored { single, rest, error } = self.factored(0);
            singles.push((slot, single));
            (self, total) = (rest, total + error);
        }
        // What is left is a number, which should be a phase.
        (singles, total + (self.entries[0].norm_sqr().sqrt() - 1.0).abs())
    }
}

/// A bound on the operator norm of what a core's entries stand for.
///
/// The Frobenius norm will do for rounding. Anything larger deserves better, since hundreds are added up: the norm
/// of a power of M†M is at most its largest row sum, and the root of that is close to the truth.
fn norm_bound(entries: &[Complex]) -> f64 {
    const SQUARINGS: i32 = 3;
    let frobenius = weight(entries).sqrt();
    if frobenius < 1e-13 {
        return frobenius;
    }
    let slots = entries.len().ilog2() as usize / 2;
    let spread = |bits: usize| (0..slots).map(|k| (bits >> k & 1) << (2 * k)).sum::<usize>();
    let size = 1 << slots;
    let unit =
        Matrix::from_fn(size, size, |row, column| entries[spread(row) | spread(column) << 1] / frobenius);
    let power = (0..SQUARINGS).fold(&unit.adjoint() * &unit, |power, _| &power * &power);
    let row_sum = |row: usize| power.row(row).iter().map(|entry| entry.norm_sqr().sqrt()).sum::<f64>();
    let root = (0..=SQUARINGS).fold((0..size).map(row_sum).fold(0.0, f64::max), |root, _| root.sqrt());
    frobenius * (root * (1.0 + 1e-9)).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::{Gate, GateOp};
    use crate::peel::single::{double_of, side_by_side, single_of};

    fn turned(angle: f64) -> Single {
        single_of(&GateOp::new(Gate::U, &[0], &[angle, 2.0 * angle, 0.4]))
    }

    #[test]
    fn the_error_of_a_product_is_a_tight_bound() {
        for angle in [0.0, 1e-12, 1e-7, 1e-3, 0.1] {
            let coupling = double_of(&GateOp::new(Gate::Rzz, &[0, 1], &[angle]), false);
            let matrix =
                side_by_side(&[turned(0.3), turned(1.1)]) * coupling * side_by_side(&[turned(2.0); 2]);
            let (singles, error) = Core::of(&matrix).into_product();
            let product = side_by_side(&[singles[0].1, singles[1].1]);
            let phase = Complex::from_polar(1.0, product.dotc(&matrix).arg());
            let truth = (matrix - product * phase).singular_values().max();
            assert!(truth <= error + 1e-15 && error <= 1.05 * truth + 1e-14, "{angle}: {truth} {error}");
        }
    }

    #[test]
    fn a_swap_is_a_product_once_its_rows_are_traded() {
        let swap = double_of(&GateOp::new(Gate::Swap, &[0, 1], &[]), false);
        let mut core = Core::of(&(swap * side_by_side(&[turned(0.3), turned(1.1)])));
        assert!(core.entanglement(0, 0) > 0.6 && core.entanglement(1, 0) < ENTANGLEMENT_FLOOR);
        core.trade_rows([0, 1]);
        let (singles, error) = core.into_product();
        assert!(error < 1e-14 && singles[0].0 == [1, 0] && singles[1].0 == [0, 1]);
    }
}
