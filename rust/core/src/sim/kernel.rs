//! The loops over dense vectors.

use std::cell::Cell;
use std::ops::{Add, Mul, Sub};

use pulp::Arch;

use super::simulator::PROBES;
use crate::circuit::matrix::{Complex, Matrix, ONE, ZERO};
use crate::circuit::{GateOp, Qubit};
use crate::simd::vectorised;
use crate::sum::{RUN, Sum};

/// What a dense vector holds at one index: an amplitude of the state, and perhaps of some probes.
pub trait Amplitude:
    Copy
    + Default
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Complex, Output = Self>
    + Mul<f64, Output = Self>
{
    /// How many vectors it serves.
    const LANES: usize;

    /// The state's amplitude alone.
    fn of_state(amplitude: Complex) -> Self;

    /// The state's amplitude.
    fn state(&self) -> Complex;

    /// The probes' amplitudes.
    fn probes(&self) -> Option<[Complex; PROBES]>;

    /// The conjugate of each amplitude, times `ket`.
    fn bra_times(self, ket: Complex) -> Self;
}

impl Amplitude for Complex {
    const LANES: usize = 1;

    fn of_state(amplitude: Complex) -> Self {
        amplitude
    }

    #[inline(always)]
    fn state(&self) -> Complex {
        *self
    }

    fn probes(&self) -> Option<[Complex; PROBES]> {
        None
    }

    #[inline(always)]
    fn bra_times(self, ket: Complex) -> Self {
        self.conj() * ket
    }
}

const WIDTH: usize = 1 + PROBES;

/// Four vectors side by side, such as the state and its probes, so that one SIMD operation serves all on any qubit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes {
    re: [f64; WIDTH],
    im: [f64; WIDTH],
}

impl Lanes {
    /// Sets one probe's amplitude.
    pub fn set_probe(&mut self, probe: usize, amplitude: Complex) {
        (self.re[1 + probe], self.im[1 + probe]) = (amplitude.re, amplitude.im);
    }

    /// The amplitudes of up to four vectors.
    #[inline(always)]
    pub fn side_by_side(amplitudes: impl Iterator<Item = Complex>) -> Self {
        let mut lanes = Self::default();
        for (k, amplitude) in (0..WIDTH).zip(amplitudes) {
            (lanes.re[k], lanes.im[k]) = (amplitude.re, amplitude.im);
        }
        lanes
    }

    /// The conjugate of each amplitude, times that of the same vector in `kets`.
    #[inline(always)]
    pub fn bras_times(self, kets: Self) -> Self {
        Self::each(|k| {
            (
                self.re[k] * kets.re[k] + self.im[k] * kets.im[k],
                self.re[k] * kets.im[k] - self.im[k] * kets.re[k],
            )
        })
    }

    /// The squares of the real parts and of the imaginary ones.
    #[inline(always)]
    pub fn squares(self) -> Self {
        Self::each(|k| (self.re[k] * self.re[k], self.im[k] * self.im[k]))
    }

    /// The sum of the four amplitudes.
    #[inline(always)]
    pub fn total(self) -> Complex {
        (self.lane(0) + self.lane(2)) + (self.lane(1) + self.lane(3))
    }

    /// The amplitude of one of the vectors.
    #[inline(always)]
    pub fn lane(&self, k: usize) -> Complex {
        Complex::new(self.re[k], self.im[k])
    }

    #[inline(always)]
    fn each(lane: impl Fn(usize) -> (f64, f64)) -> Self {
        let mut lanes = Self::default();
        for k in 0..WIDTH {
            (lanes.re[k], lanes.im[k]) = lane(k);
        }
        lanes
    }
}

impl Add for Lanes {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::each(|k| (self.re[k] + other.re[k], self.im[k] + other.im[k]))
    }
}

impl Sub for Lanes {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::each(|k| (self.re[k] - other.re[k], self.im[k] - other.im[k]))
    }
}

impl Mul<Complex> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: Complex) -> Self {
        Self::each(|k| (self.re[k] * by.re - self.im[k] * by.im, self.re[k] * by.im + self.im[k] * by.re))
    }
}

impl Mul<f64> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f64) -> Self {
        Self::each(|k| (self.re[k] * by, self.im[k] * by))
    }
}

impl Amplitude for Lanes {
    const LANES: usize = WIDTH;

    fn of_state(amplitude: Complex) -> Self {
        Self::each(|k| if k == 0 { (amplitude.re, amplitude.im) } else { (0.0, 0.0) })
    }

    #[inline(always)]
    fn state(&self) -> Complex {
        Complex::new(self.re[0], self.im[0])
    }

    fn probes(&self) -> Option<[Complex; PROBES]> {
        Some(std::array::from_fn(|k| Complex::new(self.re[1 + k], self.im[1 + k])))
    }

    #[inline(always)]
    fn bra_times(self, ket: Complex) -> Self {
        Self::each(|k| (self.re[k] * ket.re + self.im[k] * ket.im, self.re[k] * ket.im - self.im[k] * ket.re))
    }
}

/// The index whose bits at `qubits` are those of `local`, and whose other bits are zero.
#[inline(always)]
pub fn spread(local: usize, qubits: &[Qubit]) -> usize {
    qubits.iter().enumerate().map(|(k, qubit)| (local >> k & 1) << qubit).sum()
}

/// The indices below `length` that are zero at every bit of `mask`.
#[inline(always)]
pub fn bases(length: usize, mask: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), move |base| {
        Some(((base | mask) + 1) & !mask).filter(|next| *next < length)
    })
}

/// Calls `update` on the N amplitudes at `offsets` from each base. It must be inlined, or it is compiled for the
/// baseline.
#[inline(always)]
fn transform<A, const N: usize>(
    vector: &mut [A],
    mask: usize,
    offsets: [usize; N],
    update: impl Fn([&Cell<A>; N]),
) {
    let cells = Cell::from_mut(vector).as_slice_of_cells();
    for base in bases(cells.len(), mask) {
        update(offsets.map(|offset| &cells[base + offset]));
    }
}

/// Exchanges two amplitudes, without the check for overlap that `Cell::swap` makes.
#[inline(always)]
fn exchange<A: Copy>(first: &Cell<A>, second: &Cell<A>) {
    first.set(second.replace(first.get()));
}

/// Replaces two amplitudes by their product with a matrix.
#[inline(always)]
fn mix<A: Amplitude + Mul<T, Output = A>, T: Copy>([first, second]: [&Cell<A>; 2], [p, q, r, s]: [T; 4]) {
    let (a, b) = (first.get(), second.get());
    first.set(a * p + b * q);
    second.set(a * r + b * s);
}

/// Applies a gate.
pub fn apply<A: Amplitude>(arch: Arch, vector: &mut [A], gate: &GateOp) {
    apply_with(arch, vector, gate, &gate.target_matrix());
}

/// Applies a gate whose [`GateOp::target_matrix`] is at hand.
pub fn apply_with<A: Amplitude>(arch: Arch, vector: &mut [A], gate: &GateOp, matrix: &Matrix) {
    let (controls, targets) = gate.qubits().split_at(gate.gate.record().controls);
    let (mask, on) = (spread(usize::MAX, gate.qubits()), spread(usize::MAX, controls));
    let at = |local: usize| on | spread(local, targets);
    let size = matrix.rows();
    let is_diagonal =
        matrix.entries().iter().enumerate().all(|(k, entry)| *entry == ZERO || k % (size + 1) == 0);
    vectorised(
        arch,
        #[inline(always)]
        || match *matrix.entries() {
            _ if is_diagonal => {
                for (local, phase) in
                    (0..size).map(|k| (k, matrix[(k, k)])).filter(|(_, phase)| *phase != ONE)
                {
                    transform(
                        vector,
                        mask,
                        [at(local)],
                        #[inline(always)]
                        |[a]| a.set(a.get() * phase),
                    );
                }
            }
            [ZERO, ONE, ONE, ZERO] => transform(
                vector,
                mask,
                [at(0), at(1)],
                #[inline(always)]
                |[a, b]| exchange(a, b),
            ),
            [p, q, r, s] if [p, q, r, s].iter().all(|entry| entry.im == 0.0) => {
                transform(
                    vector,
                    mask,
                    [at(0), at(1)],
                    #[inline(always)]
                    |pair| mix(pair, [p.re, q.re, r.re, s.re]),
                );
            }
            [p, q, r, s] => transform(
                vector,
                mask,
                [at(0), at(1)],
                #[inline(always)]
                |pair| mix(pair, [p, q, r, s]),
            ),
            [ONE, _, _, _, _, _, ONE, _, _, ONE, _, _, _, _, _, ONE] => transform(
                vector,
                mask,
                [at(1), at(2)],
                #[inline(always)]
                |[a, b]| exchange(a, b),
            ),
            _ => {
                let m: [[Complex; 4]; 4] =
                    std::array::from_fn(|row| std::array::from_fn(|column| matrix[(row, column)]));
                transform(
                    vector,
                    mask,
                    [at(0), at(1), at(2), at(3)],
                    #[inline(always)]
                    |cells| {
                        let [a, b, c, d] = [cells[0].get(), cells[1].get(), cells[2].get(), cells[3].get()];
                        for (cell, row) in cells.into_iter().zip(&m) {
                            cell.set(a * row[0] + b * row[1] + c * row[2] + d * row[3]);
                        }
                    },
                );
            }
        },
    );
}

/// Bases that are visited together, so that all sums over them find them in the nearest cache.
const TILE: usize = RUN;
/// Sums that are taken in one loop, so that no addition has to wait for the one before it.
const ABREAST: usize = 4;
/// The most amplitudes that [`transitions`] may sum over. At most half are bases, so it adds up to [`RUN`] tiles.
pub const LONGEST_SPAN: usize = 2 * RUN * TILE;

/// For each (a, b), ⟨v|(|a⟩⟨b| on `qubits`)|state⟩, where v is the state and each probe. The sum
/// runs over the bases below `span`.
pub fn transitions<A: Amplitude>(
    arch: Arch,
    vector: &[A],
    span: usize,
    qubits: &[Qubit],
    entries: &[(usize, usize)],
) -> Vec<A> {
    let mut offsets: Vec<_> = entries.iter().map(|&(a, b)| (spread(a, qubits), spread(b, qubits))).collect();
    offsets.resize(entries.len().next_multiple_of(ABREAST), (0, 0));
    let mut totals = vec![A::default(); offsets.len()];
    let mut bases = bases(span, spread(usize::MAX, qubits));
    vectorised(
        arch,
        #[inline(always)]
        || {
            let mut tile = [0; TILE];
            loop {
                let length = tile.iter_mut().zip(&mut bases).map(|(slot, base)| *slot = base).count();
                if length == 0 {
                    return;
                }
                for (totals, offsets) in
                    totals.as_chunks_mut::<ABREAST>().0.iter_mut().zip(offsets.as_chunks::<ABREAST>().0)
                {
                    let mut sums = [A::default(); ABREAST];
                    for base in &tile[..length] {
                        for k in 0..ABREAST {
                            let (bra, ket) = offsets[k];
                            sums[k] = sums[k] + vector[base + bra].bra_times(vector[base + ket].state());
                        }
                    }
                    (0..ABREAST).for_each(|k| totals[k] = totals[k] + sums[k]);
                }
            }
        },
    );
    totals.truncate(entries.len());
    totals
}

/// ‖(`matrix` on `qubits`)|state⟩‖.
pub fn image_length<A: Amplitude>(vector: &[A], qubits: &[Qubit], matrix: &Matrix) -> f64 {
    let terms = |row: usize| matrix.row(row).iter().enumerate().filter(|(_, entry)| **entry != ZERO);
    let rows: Vec<Vec<_>> = (0..matrix.rows())
        .map(|row| terms(row).map(|(k, entry)| (spread(k, qubits), *entry)).collect())
        .collect();
    let mut total = Sum::default();
    for base in bases(vector.len(), spread(usize::MAX, qubits)) {
        let image = |row: &Vec<(usize, Complex)>| -> Complex {
            row.iter().map(|(offset, entry)| entry * vector[base + offset].state()).sum()
        };
        total += rows.iter().map(|row| image(row).norm_sqr()).sum::<f64>();
    }
    total.total().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::tests::random_gates;
    use crate::random::gaussian;

    #[test]
    fn every_width_gives_the_product_with_the_full_matrix() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut vector: Vec<_> = (0..1 << 8).map(|_| gaussian(&mut random)).collect();
        for gate in random_gates(&mut random, 8, 400) {
            let (matrix, qubits) = (gate.full_matrix(), gate.qubits());
            let mut expected = vector.clone();
            for base in bases(vector.len(), spread(usize::MAX, qubits)) {
                for row in 0..matrix.rows() {
                    let terms = matrix
                        .row(row)
                        .iter()
                        .enumerate()
                        .map(|(k, entry)| entry * vector[base + spread(k, qubits)]);
                    expected[base + spread(row, qubits)] = terms.sum();
                }
            }
            let [scalar, widest] = [Arch::Scalar, Arch::new()].map(|arch| {
                let (mut single, mut lanes) =
                    (vector.clone(), vector.iter().map(|a| Lanes::of_state(*a)).collect::<Vec<_>>());
                apply(arch, &mut single, &gate);
                apply(arch, &mut lanes, &gate);
                assert!(single.iter().zip(&lanes).all(|(a, b)| *a == b.state()));
                (transitions(arch, &lanes, lanes.len(), qubits, &[(0, 1)]), single)
            });
            assert_eq!(scalar, widest);
            assert!(scalar.1.iter().zip(&expected).all(|(a, b)| (a - b).norm() < 1e-13), "{gate:?}");
            vector = expected;
        }
    }
}
