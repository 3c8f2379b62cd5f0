//! Writes a compiled circuit again, in the gates and the order that simulators are quickest on.
//!
//! A compiler turns one `cp` into a dozen native gates, hides that it is diagonal, and interleaves the runs of gates
//! that one qubit has with many others. Here each block that is a controlled phase in some basis becomes one `cp` again.
//! The walk goes from the last block to the first, and carries a *frame* on each wire: the matrix that has not been
//! written yet. Frames pass through the blocks that they can, and so gather at the start, where they cost least.

use std::collections::BinaryHeap;

use nalgebra::Vector3;

use super::blocks::Blocks;
use super::core::Core;
use super::permutation::{inverted, swaps_to};
use super::single::{Double, Single, as_gate, double_of, side_by_side, single_of, size};
use crate::circuit::matrix::{Complex, I, ONE, ZERO};
use crate::circuit::{Gate, GateOp, Qubit};
use crate::interrupt;
use crate::sim::ROUNDING_PER_GATE;

/// A bound on the rounding in taking one block apart, beyond the error that is measured.
const ROUNDING_PER_BLOCK: f64 = 8.0 * ROUNDING_PER_GATE;

/// Gates on one or two wires that stand for an unrouted circuit.
pub struct Resynthesis {
    pub gates: Vec<GateOp>,
    /// A bound on their distance from the circuit that the blocks were made of, apart from its renaming.
    pub slack: f64,
    /// The block that each was written for. The frames at the start have none.
    pub(super) written_for: Vec<Option<usize>>,
    /// For each block, the frames on its wires just before it. With those, the blocks up to there are the gates up to there.
    pub(super) frames: Vec<[Single; 2]>,
}

impl Resynthesis {
    /// The same operator up to phase. No block moves by more than `negligible`.
    pub fn of(blocks: &Blocks, negligible: f64) -> Self {
        let mut writer =
            Writer { frames: blocks.tails.clone(), written: Vec::new(), negligible, slack: blocks.slack() };
        let (gates_of, mut written_for) = (blocks.gates_by_block(), Vec::new());
        let mut frames = vec![[Single::identity(); 2]; blocks.blocks.len()];
        for index in backward_in_runs(blocks) {
            interrupt::poll();
            let block = &blocks.blocks[index];
            if !writer.write_as_phase(block.wires, &block.matrix) {
                gates_of[index].iter().rev().for_each(|gate| writer.write(&blocks.circuit.gates[*gate]));
            }
            written_for.resize(writer.written.len(), Some(index));
            frames[index] = block.wires.map(|wire| writer.frames[usize::from(wire)]);
        }
        (0..blocks.qubits()).rev().for_each(|wire| writer.write_frame(wire as Qubit));
        written_for.resize(writer.written.len(), None);
        let written = writer.written.into_iter().zip(written_for).rev();
        let (gates, written_for) = with_late_singles(blocks.qubits(), written).into_iter().unzip();
        Self { gates, slack: writer.slack, written_for, frames }
    }

    /// Its gates, and then the swaps that take each wire to the qubit that it ends on.
    pub fn on_qubits(self, blocks: &Blocks) -> Vec<GateOp> {
        [self.gates, swaps_to(&inverted(&blocks.circuit.ends))].concat()
    }
}

/// Holds each gate on one wire back until the next gate there, so that the gates of a block stand together.
fn with_late_singles<T: Clone>(qubits: usize, gates: impl Iterator<Item = (GateOp, T)>) -> Vec<(GateOp, T)> {
    let (mut held, mut ordered) = (vec![Vec::new(); qubits], Vec::new());
    for (gate, tag) in gates {
        if let [wire] = gate.qubits() {
            held[usize::from(*wire)].push((gate, tag));
        } else {
            gate.qubits().iter().for_each(|wire| ordered.append(&mut held[usize::from(*wire)]));
            ordered.push((gate, tag));
        }
    }
    ordered.into_iter().chain(held.into_iter().flatten()).collect()
}

/// The blocks, each after all that follow it in the circuit. The walk stays on one wire for as long as it can.
fn backward_in_runs(blocks: &Blocks) -> Vec<usize> {
    let blocks = &blocks.blocks;
    let mut followers: Vec<_> =
        blocks.iter().map(|block| block.neighbours[0].iter().flatten().count()).collect();
    let mut ready: BinaryHeap<_> = (0..blocks.len()).filter(|index| followers[*index] == 0).collect();
    let (mut order, mut run) = (Vec::with_capacity(blocks.len()), None);
    while let Some((index, along)) = run.take().or_else(|| ready.pop().map(|index| (index, None))) {
        order.push(index);
        let block = &blocks[index];
        let first = along.map_or(0, |wire| block.place_of(wire));
        for place in [first, 1 - first] {
            let Some(before) = block.neighbours[1][place].map(|before| before as usize) else { continue };
            followers[before] -= 1;
            match (followers[before], run) {
                (0, None) => run = Some((before, Some(block.wires[place]))),
                (0, Some(_)) => ready.push(before),
                _ => {}
            }
        }
    }
    order
}

/// The circuit from its end back to some cut: the frames, and then the gates that are written.
struct Writer {
    frames: Vec<Single>,
    /// The last gate comes first.
    written: Vec<GateOp>,
    negligible: f64,
    slack: f64,
}

impl Writer {
    fn write(&mut self, gate: &GateOp) {
        self.slack += ROUNDING_PER_GATE;
        let &[a, b] = gate.qubits() else {
            self.frames[usize::from(gate.operands[0])] *= single_of(gate);
            return;
        };
        if !self.write_as_phase([a, b], &double_of(gate, false)) {
            self.write_frame(a);
            self.write_frame(b);
            self.written.push(*gate);
        }
    }

    fn write_frame(&mut self, wire: Qubit) {
        let frame = std::mem::replace(&mut self.frames[usize::from(wire)], Single::identity());
        self.slack += ROUNDING_PER_GATE;
        match size(&frame) {
            rounding @ ..1e-14 => self.slack += rounding,
            _ => self.written.push(as_gate(&frame, wire)),
        }
    }

    /// Writes a block and the frames after it as new frames, a `cp`, and a change of basis on each wire that needs one.
    /// Says whether it could. The bases and the angle are only guesses, until what is left proves to be a product.
    fn write_as_phase(&mut self, wires: [Qubit; 2], block: &Double) -> bool {
        let whole = side_by_side(&wires.map(|wire| self.frames[usize::from(wire)])) * block;
        let changes =
            [0, 1].map(|place| change_of_basis(&whole, place, wires[place], self.negligible / 16.0));
        let bases = changes.map(|change| change.as_ref().map_or(Single::identity(), single_of));
        let rest = side_by_side(&bases).adjoint() * whole;
        let phase = GateOp::new(Gate::Cp, &wires, &[controlled_angle(&rest)]);
        let (singles, error) = Core::of(&(double_of(&phase, false).adjoint() * rest)).into_product();
        let is_exact = error <= self.negligible;
        if is_exact {
            self.slack += error + ROUNDING_PER_BLOCK;
            self.written.extend(changes.into_iter().flatten().chain([phase]));
            (0..2).for_each(|place| self.frames[usize::from(wires[place])] = singles[place].1);
        }
        is_exact
    }
}

/// The gate that takes Z to the axis that `block` keeps on one of its wires, unless Z is kept within `negligible`.
///
/// An axis is kept if its Pauli operator, taken back through the block, still acts on that wire alone.
fn change_of_basis(block: &Double, place: usize, wire: Qubit, negligible: f64) -> Option<GateOp> {
    let of_z = leak(block, place, Single::new(ONE, ZERO, ZERO, -ONE));
    if of_z.norm() <= negligible {
        return None;
    }
    let of_x = leak(block, place, Single::new(ZERO, ONE, ONE, ZERO));
    let of_y = leak(block, place, Single::new(ZERO, -I, I, ZERO));
    // Each entry of the leak is a linear equation for the axis. Two of them that are far from parallel fix it.
    let equations: [_; 16] =
        std::array::from_fn(|k| Vector3::new(of_x[k], of_y[k], of_z[k]).map(|entry| entry.re + entry.im));
    let longest = |vectors: [Vector3<f64>; 16]| {
        vectors.into_iter().max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared())).expect("sixteen")
    };
    let first = longest(equations);
    let axis = longest(equations.map(|other| first.cross(&other)));
    let axis = axis * axis.z.signum();
    let angles = [libm::atan2(libm::hypot(axis.x, axis.y), axis.z), libm::atan2(axis.y, axis.x), 0.0];
    Some(GateOp::new(Gate::U3, &[wire], &angles))
}

/// The part of an operator on one wire that acts on the other wire too, once it is taken back through a block.
fn leak(block: &Double, place: usize, operator: Single) -> Double {
    let on_its_wire = |operator: Single| {
        let mut singles = [Single::identity(); 2];
        singles[place] = operator;
        side_by_side(&singles)
    };
    let before = block.adjoint() * on_its_wire(operator) * block;
    let index = |own: usize, other: usize| own << place | other << (1 - place);
    let mean =
        |row, column| (0..2).map(|other| before[(index(row, other), index(column, other))] / 2.0).sum();
    before - on_its_wire(Single::from_fn(mean))
}

/// The angle θ of a matrix `cp(θ)`·(A ⊗ B). Read as 2 × 2 matrices, the sum of its outer rows and the sum of its inner
/// rows have determinants whose ratio is −e^{iθ}.
fn controlled_angle(matrix: &Double) -> f64 {
    let determinant = |first: usize, second: usize| -> Complex {
        let sum = matrix.row(first) + matrix.row(second);
        sum[0] * sum[3] - sum[1] * sum[2]
    };
    let ratio = -determinant(0, 3) * determinant(1, 2).conj();
    libm::atan2(ratio.im, ratio.re)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::only_gates;
    use crate::circuit::tests::random_gates;
    use crate::decide::testing::{measured, true_distance};
    use crate::read::qasm::tests::circuit;
    use crate::sim::is_clifford;

    fn resynthesis(qubits: usize, gates: &[GateOp], negligible: f64) -> (f64, Vec<GateOp>) {
        let blocks = Blocks::new(qubits, gates, negligible);
        let again = Resynthesis::of(&blocks, negligible);
        (again.slack, again.on_qubits(&blocks))
    }

    fn on_two_qubits(gates: &[GateOp]) -> Vec<Vec<Qubit>> {
        let pairs = gates.iter().map(|gate| gate.qubits().to_vec()).filter(|qubits| qubits.len() == 2);
        pairs.map(|pair| vec![pair[0].max(pair[1]), pair[0].min(pair[1])]).collect()
    }

    #[test]
    fn the_operator_stays_within_the_slack() {
        let mut random = fastrand::Rng::with_seed(6);
        for round in 0..200 {
            let mut gates = random_gates(&mut random, 5, round % 12);
            // Small rotations make blocks that are nearly a controlled phase, and axes that are nearly Z.
            for _ in 0..30 {
                let (a, step) = (random.u16(..3), random.u16(1..3));
                let kinds =
                    [Gate::Cx, Gate::Cz, Gate::Cp, Gate::Rxx, Gate::Swap, Gate::H, Gate::Rx, Gate::Rz];
                let (gate, angle) =
                    (random.choice(kinds).unwrap(), random.choice([1e-7, 1e-5, 0.6]).unwrap());
                let (qubits, angles) = (gate.record().qubits, gate.record().angles);
                gates.push(GateOp::new(gate, &[a, (a + step) % 3][..qubits], &[angle][..angles]));
            }
            let negligible = [1e-12, 1e-4][round % 2];
            let (slack, again) = resynthesis(5, &gates, negligible);
            let distance = true_distance(&measured(&gates, 0), &measured(&again, 0), Level::Unitary);
            assert!(distance <= slack + 1e-13 && slack < 30.0 * negligible, "{round}");
        }
    }

    #[test]
    fn a_fourier_transform_comes_back_from_native_gates_in_any_order() {
        let phase = |high: usize, low: usize| {
            let half = format!("pi/{}", 2 << (high - low));
            let cx = format!("h q[{low}]; cz q[{high}],q[{low}]; h q[{low}];");
            format!("rz({half}) q[{high}]; {cx} rz(-{half}) q[{low}]; {cx} rz({half}) q[{low}];")
        };
        let runs: Vec<_> = (1..5).flat_map(|high| (0..high).map(move |low| (high, low))).collect();
        let mut by_layers = runs.clone();
        by_layers.sort_by_key(|(high, low)| high + low);
        let text = by_layers.iter().map(|&(high, low)| match low + 1 == high {
            true => format!("{} h q[{high}];", phase(high, low)),
            false => phase(high, low),
        });
        let gates = only_gates(&circuit(5, &text.collect::<String>()).ops).unwrap();
        let again = resynthesis(5, &gates, 1e-12).1;
        let expected: Vec<_> = runs.iter().map(|(high, low)| vec![*high as Qubit, *low as Qubit]).collect();
        assert_eq!(on_two_qubits(&again), expected);
        // There is at most one change of basis and one frame for each qubit.
        assert!(again.len() <= runs.len() + 2 * 5);
    }

    #[test]
    fn a_clifford_circuit_stays_one() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..50 {
            let mut gates = random_gates(&mut random, 5, 100);
            gates.retain(is_clifford);
            assert!(resynthesis(5, &gates, 1e-12).1.iter().all(is_clifford));
        }
    }
}
