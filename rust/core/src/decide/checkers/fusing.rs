//! Bounds a wide window's distance from the identity by multiplying neighbouring gates into small matrices.
//!
//! That sees through the resynthesis of runs of one- and two-qubit gates, which changes every angle. A block that
//! has become a product comes apart again, and one that has become the identity goes.

use crate::budget::{Attempt, Meter};
use crate::circuit::matrix::{Matrix, ZERO, distance_up_to_phase, inner, weight};
use crate::circuit::{Gate, Qubit};
use crate::decide::bounds::Bounds;
use crate::decide::problem::{Answer, Context, Cut};
use crate::sim::{ROUNDING_PER_GATE, Subcircuit, covers, position};
use crate::verdict::Proof;

pub fn check<'a>(cut: &'a Cut, context: Context) -> Attempt<Answer<'a>> {
    let (window, mut meter) = (cut.window.within(&cut.window.qubits), context.meter);
    let (stacks, noise) = (vec![Vec::new(); window.qubits.len()], context.options.tolerance / 16.0);
    let mut fuser = Fuser { blocks: Vec::new(), stacks, noise, spent: 0.0 };
    for gate in window.gates.iter().filter(|gate| gate.gate != Gate::Id) {
        let alone = Subcircuit::new(vec![*gate]);
        fuser.push(Block { qubits: alone.qubits.to_vec(), matrix: alone.matrix() }, &mut meter)?;
    }
    // Separated factors are unitary only to within the noise, so the terms may compound as well as add.
    let bound = (fuser.spent + fuser.blocks.iter().flatten().map(Block::size).sum::<f64>()).exp_m1();
    Ok(Bounds::at_most(bound, Proof::Window).into())
}

/// A matrix on a few qubits, which are in rising order.
struct Block {
    qubits: Vec<Qubit>,
    matrix: Matrix,
}

impl Block {
    /// Its matrix on a list of qubits that has all of its own.
    fn on(&self, qubits: &[Qubit]) -> Matrix {
        let places: Vec<_> = self.qubits.iter().map(|qubit| position(qubits, *qubit)).collect();
        let mask: usize = places.iter().map(|place| 1 << place).sum();
        let own = |index: usize| places.iter().enumerate().map(|(k, place)| (index >> place & 1) << k).sum();
        let size = 1 << qubits.len();
        Matrix::from_fn(size, size, |row, column| {
            if (row ^ column) & !mask == 0 { self.matrix[(own(row), own(column))] } else { ZERO }
        })
    }

    /// This block followed by `later`, where one covers the other.
    fn then(&self, later: &Self) -> Self {
        let qubits = if covers(&self.qubits, &later.qubits) { &self.qubits } else { &later.qubits };
        Self { qubits: qubits.clone(), matrix: &later.on(qubits) * &self.on(qubits) }
    }

    /// The nearest product of a matrix on qubit `k` and one on the rest, with its distance from the block.
    fn separated(&self, k: usize) -> (Self, Self, f64) {
        let half = self.matrix.rows() / 2;
        let index = |rest: usize, bit: usize| (rest >> k << (k + 1)) | bit << k | (rest & ((1 << k) - 1));
        let quarters = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(a, b)| {
            Matrix::from_fn(half, half, |row, column| self.matrix[(index(row, a), index(column, b))])
        });
        let mut rest = quarters
            .iter()
            .max_by(|a, b| weight(a.entries()).total_cmp(&weight(b.entries())))
            .expect("there are four")
            .clone();
        let scale = (half as f64 / weight(rest.entries())).sqrt();
        rest.entries_mut().iter_mut().for_each(|entry| *entry *= scale);
        let single =
            Matrix::from_fn(2, 2, |a, b| inner(rest.entries(), quarters[2 * a + b].entries()) / half as f64);
        let mut others = self.qubits.clone();
        let (single, rest) =
            (Self { qubits: vec![others.remove(k)], matrix: single }, Self { qubits: others, matrix: rest });
        let product = &single.on(&self.qubits) * &rest.on(&self.qubits);
        (single, rest, distance_up_to_phase(product.entries(), self.matrix.entries()))
    }

    /// The Frobenius distance from the identity, which bounds that in operator norm.
    fn size(&self) -> f64 {
        distance_up_to_phase(Matrix::identity(self.matrix.rows()).entries(), self.matrix.entries())
    }
}

/// A stack of blocks on each wire.
struct Fuser {
    blocks: Vec<Option<Block>>,
    stacks: Vec<Vec<usize>>,
    noise: f64,
    spent: f64,
}

impl Fuser {
    fn is_last_on(&self, index: usize, qubits: &[Qubit]) -> bool {
        qubits.iter().all(|qubit| self.stacks[usize::from(*qubit)].last() == Some(&index))
    }

    /// A last block of one of `block`'s wires that nothing follows, and that covers it or that it covers.
    fn take_neighbour(&mut self, block: &Block) -> Option<Block> {
        let mut tops =
            block.qubits.iter().filter_map(|qubit| self.stacks[usize::from(*qubit)].last().copied());
        let index = tops.find(|index| {
            self.blocks[*index].as_ref().is_some_and(|other| {
                (covers(&block.qubits, &other.qubits) || covers(&other.qubits, &block.qubits))
                    && self.is_last_on(*index, &other.qubits)
            })
        })?;
        let taken = self.blocks[index].take()?;
        taken.qubits.iter().for_each(|qubit| _ = self.stacks[usize::from(*qubit)].pop());
        Some(taken)
    }

    fn push(&mut self, block: Block, meter: &mut Meter) -> Attempt<()> {
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            meter.spend(2e3 + (block.qubits.len() << (2 * block.qubits.len() + 4)) as f64)?;
            let mut splits =
                (0..block.qubits.len()).filter(|_| block.qubits.len() > 1).map(|k| block.separated(k));
            if block.size() <= self.noise {
                self.spent += block.size();
            } else if let Some((single, rest, gap)) = splits.find(|(_, _, gap)| *gap <= self.noise) {
                self.spent += gap;
                pending.extend([single, rest]);
            } else if let Some(earlier) = self.take_neighbour(&block) {
                self.spent += ROUNDING_PER_GATE;
                pending.push(earlier.then(&block));
            } else {
                block
                    .qubits
                    .iter()
                    .for_each(|qubit| self.stacks[usize::from(*qubit)].push(self.blocks.len()));
                self.blocks.push(Some(block));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decide::checkers::harness::*;
    use crate::{Level, Verdict};

    #[test]
    fn it_proves_equivalence_and_nothing_else() {
        cancels_equal_windows(check);
    }

    #[test]
    fn it_sees_through_another_choice_of_euler_angles() {
        let a = circuit(
            2,
            "cx q[0],q[1]; rz(pi/2) q[0]; rx(0.8) q[0]; rz(-pi/2) q[0]; ry(0.3) q[0]; cx q[1],q[0];",
        );
        let verdict = |angle: f64| {
            let b = circuit(2, &format!("h q[1]; cz q[0],q[1]; h q[1]; u3({angle},0,0) q[0]; cx q[1],q[0];"));
            verdict_within(
                on_cut(check, [&a, &b], context(Level::Unitary)),
                true_distance(&a, &b, Level::Unitary),
            )
        };
        assert_eq!([-0.5, -0.5000001].map(verdict), [Verdict::Equivalent, Verdict::Unknown]);
    }
}
