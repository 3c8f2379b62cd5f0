//! Cancels adjacent inverses and turns swaps into renamings of the wires.
//!
//! Dropping idle gates sees gates as written, so this first removes the differences that routing and padding
//! make. Each wire keeps a stack of its operations, and a cancellation uncovers the one below.

use super::{Gate, GateOp, Op, Qubit};

/// Operations on wires, which are named after the qubit that they start on.
pub struct Tidy {
    /// The operations, unless they are those that were given.
    pub rewritten: Option<Vec<Op>>,
    /// The wire that ends on each qubit.
    pub wires: Vec<Qubit>,
}

/// The tidied operations on qubits: without what cancelled, and followed by swaps that do the renaming.
pub fn tidied(qubits: usize, ops: &[Op]) -> Vec<Op> {
    let Tidy { rewritten, mut wires } = tidy(qubits, &ops.iter().collect::<Vec<_>>());
    let mut ops = rewritten.unwrap_or_else(|| ops.to_vec());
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

    /// Puts the newest operation on top of its wires.
    #[inline]
    fn stack_newest(&mut self) {
        let index = self.below.len();
        self.below.push([NONE; Gate::MOST_QUBITS]);
        for (k, wire) in self.ops[index].qubits().iter().enumerate() {
            // Only gates are ever removed, so it does not matter what a wider operation leaves here.
            self.below[index][k.min(Gate::MOST_QUBITS - 1)] =
                std::mem::replace(&mut self.top[usize::from(*wire)], index as u32);
        }
    }

    fn remove(&mut self, index: usize) {
        let op = std::mem::replace(&mut self.ops[index], Op::Gate(GateOp::new(Gate::Id, &[0], &[])));
        op.qubits()
            .iter()
            .zip(self.below[index])
            .for_each(|(wire, below)| self.top[usize::from(*wire)] = below);
    }
}

/// Whether a rule of [`tidy`] applies to two gates, if nothing stands between them.
#[inline]
pub fn would_combine(first: &GateOp, second: &GateOp) -> bool {
    let is_on_the_same_wires = || first.qubits().iter().all(|wire| second.qubits().contains(wire));
    second.undoes(first) || ((first.gate, second.gate) == (Gate::Cx, Gate::Cx) && is_on_the_same_wires())
}

/// Whether no rule of [`tidy`] applies, which is the usual case and needs no copy to see.
fn is_tidy(qubits: usize, body: &[&Op]) -> bool {
    let mut top = vec![usize::MAX; qubits];
    body.iter().enumerate().all(|(index, op)| {
        let (mut last, mut on_all) = (None, true);
        for wire in op.qubits() {
            let below = std::mem::replace(&mut top[usize::from(*wire)], index);
            on_all &= *last.get_or_insert(below) == below;
        }
        let Op::Gate(gate) = op else { return true };
        let adjacent = last.filter(|_| on_all).and_then(|last| body.get(last)?.as_gate());
        !matches!(gate.gate, Gate::Id | Gate::Swap) && !adjacent.is_some_and(|last| would_combine(last, gate))
    })
}

/// Tidies a body. A cancelled gate leaves an `id` in its place.
pub fn tidy(qubits: usize, body: &[&Op]) -> Tidy {
    let mut wires: Vec<_> = (0..qubits).map(|qubit| qubit as Qubit).collect();
    if is_tidy(qubits, body) {
        return Tidy { rewritten: None, wires };
    }
    let (ops, below) = (Vec::with_capacity(body.len()), Vec::with_capacity(body.len()));
    let mut stacks = Stacks { ops, below, top: vec![NONE; qubits] };
    let mut renamed = false;
    for op in body {
        // Copying first and deciding afterwards is much the quicker, since nearly every operation stays.
        op.copy_to(&mut stacks.ops);
        if renamed && let Some(copy) = stacks.ops.last_mut() {
            copy.rename(&|qubit| wires[usize::from(qubit)]);
        }
        let (Op::Gate(written), Some(Op::Gate(newest))) = (op, stacks.ops.last()) else {
            stacks.stack_newest();
            continue;
        };
        let gate = if renamed { newest } else { written };
        let (stays, removed, swaps) = match (gate.gate, stacks.adjacent(gate)) {
            (Gate::Id, _) => (false, None, false),
            (Gate::Swap, _) => (false, None, true),
            (_, Some((index, last))) if gate.undoes(last) => (false, Some(index), false),
            // cx b,a; cx a,b = cx a,b; swap a,b. A third cx then cancels, so three are a swap.
            (Gate::Cx, Some((index, last))) if last.gate == Gate::Cx => (true, Some(index), true),
            _ => (true, None, false),
        };
        if let Some(index) = removed {
            stacks.remove(index);
        }
        if swaps {
            wires.swap(written.operands[0].into(), written.operands[1].into());
            renamed = true;
        }
        if stays { stacks.stack_newest() } else { _ = stacks.ops.pop() }
    }
    Tidy { rewritten: Some(stacks.ops), wires }
}
