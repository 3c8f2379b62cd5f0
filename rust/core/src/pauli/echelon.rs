//! Gaussian elimination over GF(2), on rows that may carry more than their bits.

use super::{Pauli, Phased};
use crate::interrupt;

/// Something that can be eliminated by its bits, and carries the rest along.
pub trait Row: Clone {
    /// How the bits are stored.
    type Bits: Pauli;

    /// The bits that pivots are chosen from.
    fn bits(&self) -> &Self::Bits;

    /// Adds another row to this one.
    fn add(&mut self, other: &Self);
}

impl<P: Pauli> Row for P {
    type Bits = P;

    fn bits(&self) -> &P {
        self
    }

    fn add(&mut self, other: &Self) {
        self.xor(other);
    }
}

/// Rows must commute with one another, as stabilisers do.
impl<P: Pauli> Row for Phased<P> {
    type Bits = P;

    fn bits(&self) -> &P {
        &self.pauli
    }

    fn add(&mut self, other: &Self) {
        self.multiply(other);
    }
}

impl<P: Pauli, R: Row> Row for (P, R) {
    type Bits = P;

    fn bits(&self) -> &P {
        &self.0
    }

    fn add(&mut self, other: &Self) {
        self.0.xor(&other.0);
        self.1.add(&other.1);
    }
}

/// Independent rows, each with its lowest column as its pivot.
#[derive(Clone, Debug)]
pub struct Echelon<R: Row> {
    rows: Vec<R>,
    pivots: R::Bits,
    row_of_pivot: Vec<u32>,
}

impl<R: Row> Default for Echelon<R> {
    fn default() -> Self {
        Self { rows: Vec::new(), pivots: R::Bits::default(), row_of_pivot: Vec::new() }
    }
}

impl<R: Row> Echelon<R> {
    /// The rows, in the order of their insertion.
    pub fn rows(&self) -> &[R] {
        &self.rows
    }

    /// Adds rows to `row` until it has none of their pivots. Its bits then depend only on its coset.
    #[inline]
    pub fn reduce(&self, row: &mut R) {
        self.reduce_from(row, 0);
    }

    #[inline]
    fn reduce_from(&self, row: &mut R, mut from: usize) {
        interrupt::poll();
        loop {
            let pivot_in = |(index, word): (usize, u64)| {
                let allowed = if index == from / 64 { u64::MAX << (from % 64) } else { u64::MAX };
                let hits = word & allowed & self.pivots.block(index);
                (hits != 0).then(|| index * 64 + hits.trailing_zeros() as usize)
            };
            let blocks = row.bits().blocks();
            let Some(pivot) = blocks.skip_while(|block| block.0 < from / 64).find_map(pivot_in) else {
                return;
            };
            row.add(&self.rows[self.row_of_pivot[pivot] as usize]);
            from = pivot;
        }
    }

    /// Adds a row. If it depends on the others, gives back what is left of it, whose bits are empty.
    #[inline]
    pub fn insert(&mut self, mut row: R) -> Option<R> {
        self.reduce(&mut row);
        let Some(pivot) = row.bits().columns().next() else { return Some(row) };
        if self.row_of_pivot.len() <= pivot {
            self.row_of_pivot.resize((pivot + 1).next_multiple_of(64), 0);
            self.rows.reserve(32);
        }
        self.row_of_pivot[pivot] = self.rows.len() as u32;
        self.pivots.toggle(pivot);
        self.rows.push(row);
        None
    }

    /// The reduced echelon form, which depends only on the span.
    pub fn into_reduced(mut self) -> Vec<R> {
        let pivots: Vec<_> = self.pivots.columns().collect();
        let mut reduced = Vec::with_capacity(pivots.len());
        for pivot in pivots.into_iter().rev() {
            let at = self.row_of_pivot[pivot] as usize;
            let mut row = self.rows[at].clone();
            self.reduce_from(&mut row, pivot + 1);
            self.rows[at] = row.clone();
            reduced.push(row);
        }
        reduced.reverse();
        reduced
    }
}

impl<R: Row> FromIterator<R> for Echelon<R> {
    fn from_iter<T: IntoIterator<Item = R>>(rows: T) -> Self {
        let mut echelon = Self::default();
        rows.into_iter().for_each(|row| _ = echelon.insert(row));
        echelon
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pauli::Wide;

    #[test]
    fn the_reduced_form_depends_only_on_the_span() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut rows = vec![Wide::default(); 40];
        rows.iter_mut().for_each(|row| (0..6).for_each(|_| row.toggle(random.usize(..200))));
        let reduced = |rows: &[Wide]| rows.iter().cloned().collect::<Echelon<_>>().into_reduced();
        let before = reduced(&rows);
        for _ in 0..300 {
            random.shuffle(&mut rows);
            let other = rows[1].clone();
            rows[0].xor(&other);
        }
        assert_eq!(reduced(&rows), before);
        assert_ne!(reduced(&rows[1..]), before);
    }
}
