//! Cancels adjacent inverses and turns swaps into renamings of the wires.
//!
//! Dropping idle gates sees gates as written, so this first removes the differences that routing and padding
//! make. Each wire keeps a stack of its operations, and a cancellation uncovers the one below.

use super::{Gate, GateOp, Op, Qubit};

/// Operations on wires, which are named after the qubit that they start on.
pub struct Tidy {
    pub ops: Vec<Op>,
    /// The wire that ends on each qubit.
    pub wires: Vec<Qubit>,
}

impl Tidy {
    /// The same operations on qubits: without the padding, and followed by swaps that do the renaming.
    pub fn into_ops(self) -> Vec<Op> {
        let Self { mut ops, mut wires } = self;
        ops.retain(|op| op.as_gate().is_none_or(|gate| gate.gate != Gate::Id));
        // Undoing the renaming by swaps gives the swaps that make it, last one first.
        let length = ops.len();
        for qubit in 0..wires.len() {
            while usize::from(wires[qubit]) != qubit {
                let other = wires[qubit];
                ops.push(Op::Gate(GateOp::new(Gate::Swap, &[qubit as Qubit, other], &[])));
                wires.swap(qubit, other.into());
            }
        }
        ops[length..].reverse();
        ops
    }
}

const NONE: u32 = u32::MAX;

struct Stacks {
    ops: Vec<Op>,
    /// For each operation, what was on top of its wires before it.
    below: Vec<[u32; Gate::MOST_QUBITS]>,
    top: Vec<u32>,
}

impl Stacks {
    /// The gate that is last on all the wires of `gate`.
    #[inline]
    fn adjacent(&self, gate: &GateOp) -> Option<(usize, &GateOp)> {
        let last = self.top[usize::from(gate.operands[0])];
        let on_all = gate.qubits()[1..].iter().all(|wire| self.top[usize::from(*wire)] == last);
        Some((last as usize, self.ops.get(last as usize).filter(|_| on_all)?.as_gate()?))
    }

    #[inline]
    fn push(&mut self, op: Op) {
        let mut below = [NONE; Gate::MOST_QUBITS];
        for (k, wire) in op.qubits().iter().enumerate() {
            // Only gates are ever removed, so it does not matter what a wider operation leaves here.
            below[k.min(Gate::MOST_QUBITS - 1)] =
                std::mem::replace(&mut self.top[usize::from(*wire)], self.ops.len() as u32);
        }
        self.ops.push(op);
        self.below.push(below);
    }

    fn remove(&mut self, index: usize) {
        let op = std::mem::replace(&mut self.ops[index], Op::Gate(GateOp::new(Gate::Id, &[0], &[])));
        op.qubits()
            .iter()
            .zip(self.below[index])
            .for_each(|(wire, below)| self.top[usize::from(*wire)] = below);
    }
}

/// Tidies a body. A cancelled gate leaves an `id` in its place.
pub fn tidy(qubits: usize, body: &[Op]) -> Tidy {
    let mut wires: Vec<_> = (0..qubits).map(|qubit| qubit as Qubit).collect();
    let (ops, below) = (Vec::with_capacity(body.len()), Vec::with_capacity(body.len()));
    let mut stacks = Stacks { ops, below, top: vec![NONE; qubits] };
    for op in body {
        let Op::Gate(written) = op else {
            stacks.push(op.renamed(&|qubit| wires[usize::from(qubit)]));
            continue;
        };
        let [a, b, ..] = written.operands.map(usize::from);
        let gate = written.renamed(|qubit| wires[usize::from(qubit)]);
        match (gate.gate, stacks.adjacent(&gate)) {
            (Gate::Id, _) => {}
            (Gate::Swap, _) => wires.swap(a, b),
            (_, Some((index, last))) if gate.undoes(last) => stacks.remove(index),
            // cx b,a; cx a,b = cx a,b; swap a,b. A third cx then cancels, so three are a swap.
            (Gate::Cx, Some((index, last))) if last.gate == Gate::Cx => {
                stacks.remove(index);
                stacks.push(Op::Gate(gate));
                wires.swap(a, b);
            }
            _ => stacks.push(Op::Gate(gate)),
        }
    }
    Tidy { ops: stacks.ops, wires }
}
