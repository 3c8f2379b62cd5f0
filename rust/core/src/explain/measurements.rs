//! Which final measurement differs between two circuits, and why.

use crate::circuit::{Bit, Circuit, Gate, Op, Qubit, Readout};
use crate::decide::Judge;
use crate::question::Level;

/// A bit into which two circuits do not finally measure the same qubit.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// The bit.
    pub bit: Bit,
    /// The qubit that each finally measures into it.
    pub qubits: [Option<Qubit>; 2],
    /// Where a circuit measures into the bit, but not finally, the position of the operation that is to blame: a later
    /// one that uses the bit or the qubit, or the measurement itself if it is under a condition.
    pub blamed: [Option<usize>; 2],
    /// Whether the two were proved equivalent with every measurement carried out.
    pub passes_performed: bool,
}

impl Mismatch {
    /// One that makes the circuits distinct. A bit that only one of them measures last comes first, since no renaming
    /// of the qubits mends that.
    pub(super) fn find(circuits: [&Circuit; 2], judge: &Judge) -> Option<Self> {
        let [a, b] = (judge.options.level != Level::Outcome)
            .then(|| judge.split(circuits))?
            .map(|split| split.readout);
        let qubit_in = |readout: &Readout, bit| {
            Some(readout[readout.binary_search_by_key(&bit, |(bit, _)| *bit).ok()?].1)
        };
        let differing = a
            .iter()
            .chain(&b)
            .map(|(bit, _)| (*bit, [qubit_in(&a, *bit), qubit_in(&b, *bit)]))
            .filter(|(_, [a, b])| a != b);
        let (bit, qubits) = differing.min_by_key(|(bit, qubits)| (!qubits.contains(&None), *bit))?;
        (qubits.contains(&None) || !judge.options.renames_qubits()).then_some(())?;
        Some(Self {
            bit,
            qubits,
            passes_performed: false,
            blamed: [0, 1].map(|side| qubits[side].is_none().then(|| blamed(circuits[side], bit))?),
        })
    }
}

fn blamed(circuit: &Circuit, bit: Bit) -> Option<usize> {
    let at = circuit
        .ops
        .iter()
        .rposition(|op| matches!(op.unconditioned(), Op::Measure(_, own) if *own == bit))?;
    let Op::Measure(mut qubit, _) = circuit.ops[at] else { return Some(at) };
    (at + 1..circuit.ops.len()).find(|later| {
        let op = &circuit.ops[*later];
        match (op.as_gate().map(|gate| gate.gate), op.qubits()) {
            (Some(Gate::Swap), &[a, b]) if qubit == a || qubit == b => qubit = a + b - qubit,
            (Some(Gate::Id), _) => {}
            (_, qubits) => {
                return op.bits().contains(&bit)
                    || (qubits.contains(&qubit) && !matches!(op, Op::Measure(..)));
            }
        }
        false
    })
}
