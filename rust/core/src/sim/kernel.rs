//! The loops over dense vectors.

use std::array::from_fn;
use std::cell::Cell;
use std::ops::{Mul, Range};

use bytemuck::cast_slice_mut;
use pulp::{Arch, Simd};

use super::amplitude::Amplitude;
use crate::circuit::matrix::{Complex, I, Matrix, ONE, ZERO};
use crate::circuit::{GateOp, Qubit, repeated};
use crate::interrupt;
use crate::simd::{Pack, with_simd};
use crate::sum::{RUN, Sum};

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

/// `arch`, if an operation on these bits of an index treats any four neighbouring numbers alike.
fn arch_for<A: Amplitude>(arch: Arch, mask: usize) -> Arch {
    if (mask * A::LANES).is_multiple_of(4) { arch } else { Arch::Scalar }
}

/// A vector as packs. Its methods take indices of the vector itself.
struct Packs<'a, S: Simd> {
    simd: S,
    cells: &'a [Cell<S::c64s>],
    lanes: usize,
}

impl<'a, S: Simd> Packs<'a, S> {
    #[inline(always)]
    fn of<A: Amplitude>(simd: S, vector: &'a mut [A]) -> Self {
        Self { simd, cells: Cell::from_mut(cast_slice_mut(vector)).as_slice_of_cells(), lanes: A::LANES }
    }

    /// Puts what `update` makes of them in place of the N packs at `offsets` from each base.
    #[inline(always)]
    fn transform<const N: usize>(
        &self,
        mask: usize,
        offsets: [usize; N],
        update: impl Fn([Pack<S>; N]) -> [Pack<S>; N],
    ) {
        let in_packs = |index: usize| index * self.lanes / S::C64_LANES;
        let offsets = offsets.map(in_packs);
        for base in bases(self.cells.len(), in_packs(mask)) {
            let mut packs = [Pack::zero(self.simd); N];
            for k in 0..N {
                packs[k].1 = self.cells[base + offsets[k]].get();
            }
            let packs = update(packs);
            for k in 0..N {
                self.cells[base + offsets[k]].set(packs[k].1);
            }
        }
    }

    /// Applies a matrix where the bits of `mask` read as the two `offsets` do.
    #[inline(always)]
    fn mix<T: Copy>(&self, mask: usize, offsets: [usize; 2], matrix: [T; 4])
    where
        Pack<S>: Mul<T, Output = Pack<S>>,
    {
        self.transform(
            mask,
            offsets,
            #[inline(always)]
            |[a, b]| mixed(a, b, matrix),
        );
    }

    /// Applies a matrix on each of three qubits.
    #[inline(always)]
    fn mix_three<T: Copy>(&self, qubits: [Qubit; 3], [first, second, third]: [[T; 4]; 3])
    where
        Pack<S>: Mul<T, Output = Pack<S>>,
    {
        let offsets = from_fn(|local| spread(local, &qubits));
        self.transform(
            offsets[7],
            offsets,
            #[inline(always)]
            |[a, b, c, d, e, f, g, h]| {
                let ([a, b], [c, d]) = (mixed(a, b, first), mixed(c, d, first));
                let ([e, f], [g, h]) = (mixed(e, f, first), mixed(g, h, first));
                let ([a, c], [b, d]) = (mixed(a, c, second), mixed(b, d, second));
                let ([e, g], [f, h]) = (mixed(e, g, second), mixed(f, h, second));
                let ([a, e], [b, f]) = (mixed(a, e, third), mixed(b, f, third));
                let ([c, g], [d, h]) = (mixed(c, g, third), mixed(d, h, third));
                [a, b, c, d, e, f, g, h]
            },
        );
    }

    #[inline(always)]
    fn apply(&self, gate: &GateOp, matrix: &Matrix) {
        let (controls, targets) = gate.qubits().split_at(gate.gate.record().controls);
        let (mask, on, size) =
            (spread(usize::MAX, gate.qubits()), spread(usize::MAX, controls), matrix.rows());
        let at = |local: usize| on | spread(local, targets);
        let is_diagonal =
            matrix.entries().iter().enumerate().all(|(k, entry)| *entry == ZERO || k % (size + 1) == 0);
        match *matrix.entries() {
            _ if is_diagonal => {
                for (local, phase) in
                    (0..size).map(|k| (k, matrix[(k, k)])).filter(|(_, phase)| *phase != ONE)
                {
                    self.transform(
                        mask,
                        [at(local)],
                        #[inline(always)]
                        |[a]| [a * phase],
                    );
                }
            }
            [ZERO, ONE, ONE, ZERO] => self.transform(mask, [at(0), at(1)], |[a, b]| [b, a]),
            [p, q, r, s] if is_real(matrix) => self.mix(mask, [at(0), at(1)], [p.re, q.re, r.re, s.re]),
            [p, q, r, s] => self.mix(mask, [at(0), at(1)], [p, q, r, s]),
            [ONE, _, _, _, _, _, ONE, _, _, ONE, _, _, _, _, _, ONE] => {
                self.transform(mask, [at(1), at(2)], |[a, b]| [b, a])
            }
            _ => {
                let rows: [[Complex; 4]; 4] = from_fn(|row| from_fn(|column| matrix[(row, column)]));
                self.transform(
                    mask,
                    from_fn(at),
                    #[inline(always)]
                    |packs @ [a, b, c, d]| {
                        let mut images = packs;
                        for (image, row) in images.iter_mut().zip(&rows) {
                            *image = a * row[0] + b * row[1] + c * row[2] + d * row[3];
                        }
                        images
                    },
                );
            }
        }
    }
}

/// The product of a matrix with two amplitudes.
#[inline(always)]
fn mixed<S: Simd, T: Copy>(a: Pack<S>, b: Pack<S>, [p, q, r, s]: [T; 4]) -> [Pack<S>; 2]
where
    Pack<S>: Mul<T, Output = Pack<S>>,
{
    [a * p + b * q, a * r + b * s]
}

fn is_real(matrix: &Matrix) -> bool {
    matrix.entries().iter().all(|entry| entry.im == 0.0)
}

/// Applies a gate.
pub fn apply<A: Amplitude>(arch: Arch, vector: &mut [A], gate: &GateOp) {
    apply_with(arch, vector, gate, &gate.target_matrix());
}

/// Applies a gate whose [`GateOp::target_matrix`] is at hand.
pub fn apply_with<A: Amplitude>(arch: Arch, vector: &mut [A], gate: &GateOp, matrix: &Matrix) {
    let arch = arch_for::<A>(arch, spread(usize::MAX, gate.qubits()));
    with_simd!(arch, |simd| Packs::of(simd, vector).apply(gate, matrix));
}

/// The same for several. A long vector waits for memory and not for arithmetic, so three in a row that are on one qubit
/// each share a pass.
pub fn apply_all<A: Amplitude>(arch: Arch, vector: &mut [A], mut gates: &[(GateOp, Matrix)]) {
    let qubits_of = |three: &[(GateOp, Matrix); 3]| three.each_ref().map(|(gate, _)| gate.operands[0]);
    let are_apart = |three: &&[(GateOp, Matrix); 3]| {
        three.iter().all(|(gate, _)| gate.qubits().len() == 1) && repeated(&qubits_of(three)).is_none()
    };
    while let [(gate, matrix), others @ ..] = gates {
        interrupt::poll();
        let Some(three) = gates.first_chunk().filter(are_apart) else {
            apply_with(arch, vector, gate, matrix);
            gates = others;
            continue;
        };
        let (qubits, matrices) =
            (qubits_of(three), three.each_ref().map(|(_, matrix)| from_fn(|k| matrix.entries()[k])));
        let arch = arch_for::<A>(arch, spread(usize::MAX, &qubits));
        if three.iter().all(|(_, matrix)| is_real(matrix)) {
            let matrices = matrices.map(|matrix| matrix.map(|entry| entry.re));
            with_simd!(arch, |simd| Packs::of(simd, vector).mix_three(qubits, matrices));
        } else {
            with_simd!(arch, |simd| Packs::of(simd, vector).mix_three(qubits, matrices));
        }
        gates = &gates[3..];
    }
}

/// For each value of some qubits, the product of the phases of those that are 1.
pub fn phase_products(qubits: Range<Qubit>, phases: &[(Qubit, Complex)]) -> Vec<Complex> {
    let mut products = Vec::with_capacity(1 << qubits.len());
    products.push(ONE);
    for qubit in qubits {
        let own = phases.iter().filter(|(other, _)| *other == qubit).map(|(_, phase)| phase);
        let (phase, half) = (own.product::<Complex>(), products.len());
        products.extend_from_within(..);
        products[half..].iter_mut().for_each(|product| *product *= phase);
    }
    products
}

/// Multiplies each amplitude whose index has the bits `on` by the `phase` of that index.
pub fn turn<A: Amplitude>(arch: Arch, vector: &mut [A], on: usize, phase: impl Fn(usize) -> Complex) {
    with_simd!(arch_for::<A>(arch, 1), |simd| for base in bases(vector.len(), on) {
        vector[base | on].turn(simd, phase(base | on));
    });
}

/// Σ `weights[k]` · `vector[k]`, added plainly.
#[inline(always)]
pub fn weighted_sum<S: Simd, A: Amplitude>(simd: S, vector: &[A], weights: &[f64]) -> A {
    let mut sum = A::default();
    for (amplitude, weight) in vector.iter().zip(weights) {
        for part in 0..A::LANES / S::C64_LANES {
            sum.add_pack(part, amplitude.pack(simd, part) * *weight);
        }
    }
    sum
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
    let mut tile = [0; TILE];
    with_simd!(arch_for::<A>(arch, 1), |simd| loop {
        let length = tile.iter_mut().zip(&mut bases).map(|(slot, base)| *slot = base).count();
        if length == 0 {
            break;
        }
        for (totals, offsets) in totals.as_chunks_mut().0.iter_mut().zip(offsets.as_chunks().0) {
            add_transitions(simd, totals, vector, &tile[..length], offsets);
        }
    });
    totals.truncate(entries.len());
    totals
}

/// Adds the products of the bras and the kets at some `offsets` from each base.
#[inline(always)]
fn add_transitions<S: Simd, A: Amplitude>(
    simd: S,
    totals: &mut [A; ABREAST],
    vector: &[A],
    bases: &[usize],
    offsets: &[(usize, usize); ABREAST],
) {
    // The two parts of the kets are summed apart, which takes only products with real numbers.
    let mut sums = [[A::default(); 2]; ABREAST];
    for part in 0..A::LANES / S::C64_LANES {
        let mut packs = [[Pack::zero(simd); 2]; ABREAST];
        for base in bases {
            for ([by_re, by_im], (bra, ket)) in packs.iter_mut().zip(offsets) {
                let (bra, ket) = (vector[base + bra].pack(simd, part), vector[base + ket].state());
                (*by_re, *by_im) = (*by_re + bra * ket.re, *by_im + bra * ket.im);
            }
        }
        for (sum, pack) in sums.as_flattened_mut().iter_mut().zip(packs.as_flattened()) {
            sum.set_pack(part, *pack);
        }
    }
    for (total, [by_re, by_im]) in totals.iter_mut().zip(sums) {
        *total = *total + (by_re.bra_times(ONE) + by_im.bra_times(I));
    }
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
    use crate::sim::Lanes;
    use crate::simd::every_arch;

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
            let found = Vec::from_iter(every_arch().into_iter().map(|arch| {
                let (mut single, mut lanes) =
                    (vector.clone(), vector.iter().map(|a| Lanes::of_state(*a)).collect::<Vec<_>>());
                apply(arch, &mut single, &gate);
                apply(arch, &mut lanes, &gate);
                assert!(single.iter().zip(&lanes).all(|(a, b)| *a == b.state()));
                (transitions(arch, &lanes, lanes.len(), qubits, &[(0, 1)]), single)
            }));
            assert!(found.iter().all(|one| *one == found[0]));
            assert!(found[0].1.iter().zip(&expected).all(|(a, b)| (a - b).norm() < 1e-13), "{gate:?}");
            vector = expected;
        }
    }
}
