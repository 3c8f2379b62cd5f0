//! Finds what an edit does to its original's steps, without tidying the mutant or dropping its idle gates.
//!
//! Both of those stages are local. Tidying acts only where two neighbours combine, and idle gates are found only on
//! wires whose state is still followed. An edit that makes no such neighbours and touches no such wire leaves every other
//! step as it was, so it can be spliced into the original's. Any other edit takes the plain path.

use std::iter::repeat_n;
use std::ops::Range;

use super::idle::Tracker;
use crate::circuit::{Gate, GateOp, Op, Qubit, Split, tidy, would_combine};
use crate::mutants::Edit;
use crate::pauli::ErrorBudget;
use crate::question::{Level, Options};

/// A change to the original's steps.
pub struct Splice {
    pub removed: Range<usize>,
    pub added: Option<Op>,
}

/// What tidying and dropping idle gates have made of an original. Positions are those of its body.
pub struct Splicer {
    /// Its operations on wires. Swaps and identities are gone.
    on_wires: Vec<Option<Op>>,
    /// How many steps come before each position.
    steps_before: Vec<usize>,
    /// For each qubit, the position of each swap that moves it, and the wire that it has from there on.
    moves: Vec<Vec<(usize, Qubit)>>,
    /// For each wire, the positions of its operations.
    positions: Vec<Vec<usize>>,
    /// For each wire, the first position at which its state is no longer followed.
    lost_from: Vec<usize>,
    /// The wire that ends on each qubit.
    pub wires: Vec<Qubit>,
    /// The distance that dropping idle gates has cost.
    pub moved: f64,
}

impl Splicer {
    /// There is none under a scope, or if some of the original's own gates combine.
    pub fn new(original: &Split, options: &Options, budget: ErrorBudget) -> Option<Self> {
        let (body, qubits) = (&original.body[..], original.qubits);
        let mut wires: Vec<_> = (0..qubits).map(|qubit| qubit as Qubit).collect();
        let (mut on_wires, mut moves, mut positions) =
            (Vec::new(), vec![Vec::new(); qubits], vec![Vec::new(); qubits]);
        for (position, op) in body.iter().enumerate() {
            on_wires.push(match op.as_gate().map(|gate| (gate.gate, gate.operands)) {
                Some((Gate::Id, _)) => None,
                Some((Gate::Swap, [a, b, ..])) => {
                    wires.swap(a.into(), b.into());
                    [a, b]
                        .map(usize::from)
                        .into_iter()
                        .for_each(|qubit| moves[qubit].push((position, wires[qubit])));
                    None
                }
                _ => Some(op.renamed(&|qubit| wires[usize::from(qubit)])),
            });
        }
        if options.is_scoped() || tidy(qubits, &Vec::from_iter(on_wires.iter().flatten())).rewritten.is_some()
        {
            return None;
        }

        let is_clean = options.level != Level::Unitary;
        let mut tracker = Tracker::new(repeat_n(is_clean, qubits), body.len(), budget);
        let (mut steps_before, mut lost_from) =
            (vec![0], vec![if is_clean { usize::MAX } else { 0 }; qubits]);
        for (position, op) in on_wires.iter().enumerate() {
            op.iter().for_each(|op| tracker.push(op));
            steps_before.push(tracker.length());
            for &wire in op.iter().flat_map(Op::qubits) {
                positions[usize::from(wire)].push(position);
                let lost = &mut lost_from[usize::from(wire)];
                *lost = if tracker.follows(wire) { *lost } else { (*lost).min(position + 1) };
            }
        }
        let moved = tracker.spent();
        drop(tracker);
        Some(Self { on_wires, steps_before, moves, positions, lost_from, wires, moved })
    }

    /// The splice that gives a mutant's steps, if it adds, removes or replaces one gate and nothing follows from that.
    pub fn splice(&self, edit: &Edit) -> Option<Splice> {
        let removed = match &self.on_wires[edit.range()] {
            [] => None,
            [Some(Op::Gate(gate))] => Some(gate),
            _ => return None,
        };
        let added = match &edit.added[..] {
            [] | [Op::Gate(GateOp { gate: Gate::Id, .. })] => None,
            [Op::Gate(gate)] if gate.gate != Gate::Swap => {
                Some(gate.renamed(|qubit| self.wire_at(edit.at, qubit)))
            }
            _ => return None,
        };
        let makes_neighbours_combine = wires_of(removed).iter().chain(wires_of(added.as_ref())).any(|wire| {
            let [before, after] = self.neighbours(*wire, edit.range());
            match added.as_ref().filter(|gate| gate.qubits().contains(wire)) {
                None => combine(before, after),
                between => combine(before, between) || combine(between, after),
            }
        });
        // A gate without rotations, such as rz(0), is nothing on any wire.
        let added = added.filter(has_rotations);
        let is_followed = |wire: &Qubit| edit.at < self.lost_from[usize::from(*wire)];
        if makes_neighbours_combine
            || wires_of(removed).iter().chain(wires_of(added.as_ref())).any(is_followed)
        {
            return None;
        }
        let removed = self.steps_before[edit.at]..self.steps_before[edit.range().end];
        Some(Splice { removed, added: added.map(Op::Gate) })
    }

    fn wire_at(&self, position: usize, qubit: Qubit) -> Qubit {
        let moves = &self.moves[usize::from(qubit)];
        moves[..moves.partition_point(|(at, _)| *at < position)].last().map_or(qubit, |(_, wire)| *wire)
    }

    /// The operations on a wire just before and just after a stretch, where they are gates.
    fn neighbours(&self, wire: Qubit, stretch: Range<usize>) -> [Option<&GateOp>; 2] {
        let positions = &self.positions[usize::from(wire)];
        let (earlier, later) = positions.split_at(positions.partition_point(|at| *at < stretch.start));
        [earlier.last(), later.iter().find(|at| **at >= stretch.end)]
            .map(|at| self.on_wires[*at?].as_ref()?.as_gate())
    }
}

fn wires_of(gate: Option<&GateOp>) -> &[Qubit] {
    gate.map_or(&[], GateOp::qubits)
}

fn combine(first: Option<&GateOp>, second: Option<&GateOp>) -> bool {
    first.zip(second).is_some_and(|(first, second)| would_combine(first, second))
}

fn has_rotations(gate: &GateOp) -> bool {
    let mut any = false;
    gate.for_each_rotation(|_| any = true);
    any
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canon::Hasher;
    use crate::circuit::Scheme;
    use crate::circuit::tests::random_gates;
    use crate::mutants::SplitMutant;

    /// A gate that is likely to meet its inverse, a swap or nothing at all; or now and then any gate, or a reset.
    fn operation(random: &mut fastrand::Rng, qubits: usize) -> Op {
        let mut operands = [0, 1, qubits as Qubit - 1, 2];
        random.shuffle(&mut operands);
        let gate = random
            .choice([Gate::Cx, Gate::Cx, Gate::H, Gate::Swap, Gate::Id, Gate::Rz, Gate::Ry, Gate::Rzz])
            .unwrap();
        let angles = [random.choice([0.0, 0.3, -0.3, std::f64::consts::PI]).unwrap()];
        match random.u8(..24) {
            0 => Op::Reset(operands[0]),
            1..8 => Op::Gate(random_gates(random, 5, 1)[0]),
            _ => Op::Gate(GateOp::new(
                gate,
                &operands[..gate.record().qubits],
                &angles[..gate.record().angles],
            )),
        }
    }

    #[test]
    fn a_spliced_mutant_has_the_digest_of_the_plain_path() {
        let (mut random, mut spliced) = (fastrand::Rng::with_seed(0), 0);
        for round in 0..300 {
            let (level, qubits) =
                ([Level::Unitary, Level::State, Level::Outcome][round % 3], [5, 40][round % 2]);
            let options = Options { level, ..Options::default() };
            let body: Vec<_> = (0..random.usize(5..50)).map(|_| operation(&mut random, qubits)).collect();
            let original = Split::of(qubits, body.clone(), vec![(0, 0), (1, 2)]);
            let (hasher, plain) =
                (Hasher::new(Some((&original, Scheme::default())), options), Hasher::new(None, options));
            let splicer = Splicer::new(&original, &options, crate::canon::build::error_budget(&options));
            for _ in 0..60 {
                let added = (0..random.usize(..2)).map(|_| operation(&mut random, qubits)).collect();
                let edits = Edit { at: random.usize(..body.len()), removed: random.usize(..2), added }.into();
                let mutant =
                    SplitMutant { qubits, edits, readout: (random.u8(..9) == 0).then(|| vec![(0, 1)]) };
                spliced += splicer.iter().filter_map(|splicer| splicer.splice(mutant.edits.lone()?)).count();
                let mutant = mutant.of(&original);
                assert_eq!(
                    hasher.digest(mutant, Scheme::default()),
                    plain.digest(mutant, Scheme::default()),
                    "{round}"
                );
            }
        }
        assert!(spliced > 4000, "{spliced}");
    }
}
