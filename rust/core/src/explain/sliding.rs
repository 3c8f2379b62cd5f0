//! Finds the point of a circuit from which its difference from another looks smallest, where no blocks match.
//!
//! Say that B is S·F·P and A is S·P, however each is spelled. Seen from a point that splits B into Q·R, the difference
//! is R·A†·Q. At the fault that folds into F alone. Each step away conjugates it by one more gate, so that it gains
//! rotations and qubits. Halving steps come near, and single steps find the point.

use std::ops::Range;

use crate::budget::Meter;
use crate::circuit::{GateOp, Op, Qubit, wires_of};
use crate::pauli::{Cycle, ErrorBudget, Fold, Frame, Pauli, Rotation, Step, Wide, qubit_of};

/// A word of this many rotations is quick to simulate.
const FEW_ROTATIONS: usize = 8;
/// A difference that has grown by this many rotations is far from the fault.
const MOST_GROWTH: usize = 64;

/// A position in `own` from which the difference folds into few rotations, and the difference as seen from there.
pub fn nearest(
    [own, other]: [&[GateOp]; 2],
    qubits: usize,
    noise: f64,
    merges_runs: bool,
    meter: &Meter,
) -> Option<(usize, Cycle)> {
    let seen_from = |at: usize| {
        let undone = |gates: &[GateOp]| gates.iter().rev().map(GateOp::inverse).collect::<Vec<_>>();
        let gates = [&undone(&own[..at])[..], other, &undone(&own[at..])].concat();
        let mut cycle = Cycle::new(qubits, &gates, noise, meter).ok()?;
        while merges_runs && cycle.merge_runs(noise, meter).ok()? {}
        Some((at, cycle))
    };
    let (mut best, mut step) = (seen_from(own.len() / 2)?, own.len() / 4);
    while step > 0 && best.1.rotations.len() > FEW_ROTATIONS {
        let around =
            [best.0.saturating_sub(step), own.len().min(best.0 + step)].into_iter().filter_map(seen_from);
        best = around
            .fold(best, |best, other| std::cmp::min_by_key(best, other, |(_, word)| word.rotations.len()));
        step /= 2;
    }
    Some(best)
}

/// A difference, and the positions from which it looks the same.
#[derive(Clone)]
pub struct Sight {
    pub positions: Range<usize>,
    pub word: Vec<Rotation<Wide>>,
    pub qubits: Vec<Qubit>,
    /// How many of its rotations are no Clifford gates.
    turns: usize,
}

impl Sight {
    fn new(at: usize, cycle: &Cycle) -> Option<Self> {
        let word = cycle.as_rotations(MOST_GROWTH)?;
        let touched =
            word.iter().flat_map(|rotation| rotation.axis.columns()).map(|column| qubit_of(column) as Qubit);
        Some(Self {
            positions: at..at + 1,
            qubits: wires_of([], touched),
            turns: cycle.rotations.len(),
            word,
        })
    }

    /// A gate that is missing or too many is one rotation, or a Clifford gate on two qubits.
    fn size(&self) -> (usize, usize) {
        (self.turns, self.qubits.len())
    }

    /// The same difference from the far side of a gate.
    fn past(&self, gate: &GateOp, at: usize, qubits: usize, noise: f64, meter: &Meter) -> Option<Self> {
        meter.spend(Cycle::STEP_COST * (2 + self.word.len() + qubits / 4) as f64).ok()?;
        let mut fold = Fold::new(Frame::identity(qubits), self.word.len(), ErrorBudget::new(noise, 1.0));
        fold.push(Step::Op(&Op::Gate(gate.inverse())), false);
        self.word.iter().for_each(|rotation| fold.push_about(rotation));
        fold.push(Step::Op(&Op::Gate(*gate)), false);
        let mut cycle = Cycle::of(fold.finish(), 0.0);
        while cycle.rotations.len() <= FEW_ROTATIONS && cycle.merge_runs(noise, meter).ok()? {}
        Self::new(at, &cycle)
    }
}

/// The smallest that the difference looks from any point of `own` near the fault, each time that it does.
pub fn smallest(
    circuits @ [own, _]: [&[GateOp]; 2],
    qubits: usize,
    noise: f64,
    merges_runs: bool,
    meter: &Meter,
) -> Option<Vec<Sight>> {
    let (start, cycle) = nearest(circuits, qubits, noise, merges_runs, &meter.at_most(0.7 * meter.left()))?;
    let first = Sight::new(start, &cycle).filter(|sight| sight.turns <= MOST_GROWTH)?;
    let mut best = vec![first.clone()];
    for is_forward in [true, false] {
        let (mut sight, mut at) = (first.clone(), start);
        let meter = meter.at_most(meter.left() * if is_forward { 0.5 } else { 1.0 });
        loop {
            let gate = if is_forward { own.get(at).copied() } else { own[..at].last().map(GateOp::inverse) };
            let next = gate.filter(|_| sight.turns <= best[0].turns + MOST_GROWTH).and_then(|gate| {
                at = if is_forward { at + 1 } else { at - 1 };
                match gate.qubits().iter().any(|qubit| sight.qubits.contains(qubit)) {
                    true => sight.past(&gate, at, qubits, noise, &meter).map(Some),
                    false => Some(None),
                }
            });
            if let Some(None) = next {
                sight.positions = sight.positions.start.min(at)..sight.positions.end.max(at + 1);
                continue;
            }
            if sight.size() <= best[0].size() {
                best.retain(|other| other.size() == sight.size());
                best.push(sight);
            }
            let Some(Some(next)) = next else { break };
            sight = next;
        }
    }
    Some(best)
}
