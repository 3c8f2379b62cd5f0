//! Takes the routing out of a circuit.
//!
//! Gates are multiplied into blocks on two wires. A block that has become a product of one-wire matrices *dissolves*
//! into them. So does one that is such a product and a swap, and the swap becomes a renaming of the wires. A compiler
//! may also merge a swap into a neighbouring block, so of each block U and SWAP·U, the less entangling is kept.

use std::ops::Range;

use foldhash::HashMap;

use super::growth::{Grown, grown};
use super::lower::lower;
use super::permutation::{identity, inverted};
use super::single::{Double, Single, side_by_side, single_of};
use crate::circuit::{Gate, GateOp, Qubit};
use crate::interrupt;
use crate::sim::ROUNDING_PER_GATE;

/// A circuit as gates on one or two *wires*, followed by a renaming. A wire is named after the qubit that it starts on.
#[derive(Clone, Debug)]
pub struct Unrouted {
    pub gates: Vec<GateOp>,
    /// For each gate, the position in the circuit of the one that it comes from. They never fall.
    pub origins: Vec<u32>,
    /// The wire that ends on each qubit.
    pub ends: Vec<Qubit>,
    /// A bound on the distance from the circuit.
    pub slack: f64,
    /// Each time that two qubits trade their wires: the position of the gate after which they do, and the qubits.
    pub renamings: Vec<(u32, [Qubit; 2])>,
    /// The positions of the first and the last gate of each block that dissolved.
    pub dissolved: Vec<Range<u32>>,
}

/// The gates of an [`Unrouted`] circuit, multiplied together.
pub struct Products {
    /// Each longest run on two wires, with the gates on one wire that lead up to it, in the order of their first gates
    /// on two. That gate's first operand is the low bit.
    pub blocks: Vec<Double>,
    /// The gates after the last block on each wire.
    pub tails: Vec<Single>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Kept,
    Erased,
    /// A swap that is carried out by renaming.
    Renaming,
    /// The last gate of a block that is less entangling with a swap after it.
    Mirrored,
}

/// A gate on the circuit's own qubits.
struct Step {
    gate: GateOp,
    origin: u32,
    role: Role,
}

/// A block, from its first gate on two wires to its last.
struct Open {
    wires: [Qubit; 2],
    matrix: Double,
    /// What was loose on each wire before it.
    leading: [Single; 2],
    /// It is empty once the block has dissolved.
    steps: Range<usize>,
    prefers_mirror: bool,
}

#[derive(Clone)]
struct Wire {
    /// The product of the gates since the last block.
    loose: Single,
    /// The blocks on it and the steps on it, oldest first. Dissolving a block uncovers the one before.
    blocks: Vec<usize>,
    steps: Vec<u32>,
}

struct Unrouter {
    steps: Vec<Step>,
    blocks: Vec<Open>,
    wires: Vec<Wire>,
    wire_on: Vec<Qubit>,
    /// The matrix of each gate on one qubit so far.
    singles: HashMap<(Gate, bool, [u64; 4]), Single>,
    dissolved: Vec<Range<u32>>,
    negligible: f64,
    slack: f64,
}

impl Unrouted {
    /// A block dissolves if it is no further than `negligible` from a product.
    pub fn new(qubits: usize, gates: &[GateOp], negligible: f64) -> (Self, Products) {
        let wire = Wire { loose: Single::identity(), blocks: Vec::new(), steps: Vec::new() };
        let mut unrouter = Unrouter {
            steps: Vec::with_capacity(gates.len()),
            blocks: Vec::new(),
            wires: vec![wire; qubits],
            wire_on: identity(qubits),
            singles: HashMap::default(),
            dissolved: Vec::new(),
            negligible,
            slack: 0.0,
        };
        for (origin, gate) in (0..).zip(gates) {
            interrupt::poll();
            lower(gate, &mut |part| unrouter.push(part, origin));
        }
        unrouter.finish()
    }

    /// The wire on each qubit once the gates at some positions have run.
    pub fn wires_after(&self, has_run: impl Fn(u32) -> bool) -> Vec<Qubit> {
        let mut wires = identity(self.ends.len());
        for (_, [a, b]) in self.renamings.iter().filter(|(position, _)| has_run(*position)) {
            wires.swap(usize::from(*a), usize::from(*b));
        }
        wires
    }
}

impl Unrouter {
    fn wire(&mut self, qubit: Qubit) -> &mut Wire {
        &mut self.wires[usize::from(self.wire_on[usize::from(qubit)])]
    }

    fn record(&mut self, gate: GateOp, origin: u32) {
        let step = self.steps.len() as u32;
        gate.qubits().iter().for_each(|qubit| self.wire(*qubit).steps.push(step));
        self.steps.push(Step { gate, origin, role: Role::Kept });
    }

    fn rename(&mut self, [a, b]: [Qubit; 2], origin: u32) {
        self.wire_on.swap(a.into(), b.into());
        self.steps.push(Step { gate: GateOp::new(Gate::Swap, &[a, b], &[]), origin, role: Role::Renaming });
    }

    fn push(&mut self, gate: GateOp, origin: u32) {
        match (gate.gate, gate.qubits()) {
            (Gate::Id, _) => {}
            (Gate::Swap, &[a, b]) => self.rename([a, b], origin),
            (_, &[a, b]) => self.push_double(gate, [a, b], origin),
            _ => self.push_single(gate, origin),
        }
    }

    fn push_single(&mut self, gate: GateOp, origin: u32) {
        self.record(gate, origin);
        let key = (gate.gate, gate.adjoint, gate.angles.map(f64::to_bits));
        let matrix = *self.singles.entry(key).or_insert_with(|| single_of(&gate));
        let wire = self.wire(gate.operands[0]);
        wire.loose = matrix * wire.loose;
    }

    fn push_double(&mut self, gate: GateOp, mut qubits: [Qubit; 2], origin: u32) {
        let step = self.steps.len();
        self.record(gate, origin);
        let tops = qubits.map(|qubit| self.wire(qubit).blocks.last().copied());
        let shared = tops[0].filter(|_| tops[0] == tops[1]);
        let is_reversed =
            shared.is_some_and(|index| self.blocks[index].wires[0] != self.wire_on[usize::from(qubits[0])]);
        if is_reversed {
            qubits.reverse();
        }
        let loose = qubits.map(|qubit| std::mem::replace(&mut self.wire(qubit).loose, Single::identity()));
        let Grown { matrix, prefers_mirror, factors } =
            grown(shared.map(|index| (&self.blocks[index].matrix, &loose)), &gate, is_reversed);
        let index = shared.unwrap_or_else(|| {
            let (index, wires) = (self.blocks.len(), qubits.map(|qubit| self.wire_on[usize::from(qubit)]));
            qubits.iter().for_each(|qubit| self.wire(*qubit).blocks.push(index));
            self.blocks.push(Open { wires, matrix, leading: loose, steps: step..step, prefers_mirror });
            index
        });
        let block = &mut self.blocks[index];
        (block.matrix, block.prefers_mirror, block.steps.end) = (matrix, prefers_mirror, step + 1);
        if let Some((singles, error)) = factors.filter(|(_, error)| *error <= self.negligible) {
            self.slack += error;
            self.dissolve(index, qubits, singles, origin);
        }
    }

    /// Puts a gate on each wire, and perhaps a renaming, in place of the newest block of those wires.
    fn dissolve(&mut self, index: usize, qubits: [Qubit; 2], singles: [(GateOp, f64); 2], origin: u32) {
        let Open { wires, leading, prefers_mirror, .. } = self.blocks[index];
        let first = std::mem::take(&mut self.blocks[index].steps).start;
        for (k, qubit) in qubits.into_iter().enumerate() {
            let wire = &mut self.wires[usize::from(wires[k])];
            wire.blocks.pop();
            wire.loose = leading[k];
            while let Some(step) = wire.steps.pop_if(|step| *step as usize >= first) {
                self.steps[step as usize].role = Role::Erased;
                self.slack += ROUNDING_PER_GATE;
            }
            match singles[k] {
                (_, rounding @ ..1e-14) => self.slack += rounding,
                (gate, _) => self.push_single(gate.renamed(|_| qubit), origin),
            }
        }
        if prefers_mirror {
            self.rename(qubits, origin);
        }
        self.dissolved.push(self.steps[first].origin..origin);
    }

    fn finish(mut self) -> (Unrouted, Products) {
        let mut blocks = Vec::new();
        for block in self.blocks.iter().filter(|block| !block.steps.is_empty()) {
            let mut matrix = block.matrix * side_by_side(&block.leading);
            if block.prefers_mirror {
                self.steps[block.steps.end - 1].role = Role::Mirrored;
                matrix.swap_rows(1, 2);
            }
            blocks.push(matrix);
        }
        let mut wire_on = identity(self.wires.len());
        let (mut gates, mut origins) =
            (Vec::with_capacity(self.steps.len()), Vec::with_capacity(self.steps.len()));
        let mut renamings = Vec::new();
        for Step { gate, origin, role } in self.steps {
            let on_wires = gate.renamed(|qubit| wire_on[usize::from(qubit)]);
            match role {
                Role::Kept => gates.push(on_wires),
                // U is SWAP·U, followed by a swap that the renaming carries out.
                Role::Mirrored => gates.extend([on_wires, GateOp::new(Gate::Swap, on_wires.qubits(), &[])]),
                Role::Erased | Role::Renaming => {}
            }
            origins.resize(gates.len(), origin);
            if matches!(role, Role::Mirrored | Role::Renaming) {
                let [a, b, ..] = gate.operands;
                wire_on.swap(a.into(), b.into());
                renamings.push((origin, [a, b]));
            }
        }
        let tail = |qubit: Qubit| self.wires[usize::from(self.wire_on[usize::from(qubit)])].loose;
        let tails = inverted(&wire_on).into_iter().map(tail).collect();
        let circuit = Unrouted {
            gates,
            origins,
            ends: wire_on,
            slack: self.slack,
            renamings,
            dissolved: self.dissolved,
        };
        (circuit, Products { blocks, tails })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::matrix::{Matrix, distance_up_to_phase};
    use crate::circuit::only_gates;
    use crate::circuit::tests::random_gates;
    use crate::peel::{inverted, swaps_to};
    use crate::read::qasm::tests::circuit;
    use crate::sim::Subcircuit;

    #[test]
    fn the_operator_stays_the_same() {
        let mut random = fastrand::Rng::with_seed(4);
        for round in 0..300 {
            // Few kinds of gates on few wires, so that blocks dissolve inside blocks that dissolve.
            let mut gates = random_gates(&mut random, 5, round % 4);
            for _ in 0..40 {
                let (a, step) = (random.u16(..3), random.u16(1..3));
                let gate =
                    random.choice([Gate::Cx, Gate::Cx, Gate::Cx, Gate::Swap, Gate::T, Gate::X]).unwrap();
                gates.push(GateOp::new(gate, &[a, (a + step) % 3][..gate.record().qubits], &[]));
            }
            let (unrouted, _) = Unrouted::new(5, &gates, 1e-12);
            let again = [unrouted.gates.clone(), swaps_to(&inverted(&unrouted.ends))].concat();
            let [a, b] =
                [gates, again].map(|gates| Subcircuit::new(gates).times(&identity(5), Matrix::identity(32)));
            assert!(distance_up_to_phase(a.entries(), b.entries()) < 1e-12 && unrouted.slack < 1e-12);
        }
    }

    #[test]
    fn a_swap_goes_however_it_is_written_and_a_near_miss_stays() {
        let unrouted = |angle: &str| {
            let swap = format!("cx q[0],q[1]; h q[0]; cz q[1],q[0]; rz({angle}) q[1]; h q[0]; cx q[0],q[1];");
            Unrouted::new(3, &only_gates(&circuit(3, &format!("{swap} cx q[1],q[2];")).ops).unwrap(), 1e-12).0
        };
        assert_eq!(unrouted("0").gates, [GateOp::new(Gate::Cx, &[0, 2], &[])]);
        assert_eq!(unrouted("0").ends, [1, 0, 2]);
        assert!(unrouted("1e-9").dissolved.is_empty());
    }
}
