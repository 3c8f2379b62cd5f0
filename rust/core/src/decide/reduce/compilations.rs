//! Two circuits peeled against each other, with the freedom that a level of equivalence gives.
//!
//! At `unitary`, each qubit of one circuit stands for the same qubit of the other, at the start and at the end. From
//! |0…0⟩ the qubits at the start are all alike, so any may stand for any. At `outcome`, two qubits correspond at the end
//! if they are measured into the same bit.

use std::cmp::Reverse;

use crate::budget::{Attempt, Meter};
use crate::circuit::{GateOp, Qubit, Readout};
use crate::decide::pair::are_parallel;
use crate::peel::{
    Blocks, Effort, End, Peeler, Residue, Resynthesis, completed, identity, inverted, negligible,
};
use crate::question::Question;

/// The work of putting one gate into a block.
pub const GATE_COST: f64 = 40.0;

/// A circuit without its routing, as blocks.
pub fn blocks(qubits: usize, gates: &[GateOp], tolerance: f64, meter: &Meter) -> Attempt<Blocks> {
    meter.spend(GATE_COST * gates.len() as f64)?;
    Ok(Blocks::new(qubits, gates, negligible(tolerance)))
}

/// The measurements of a circuit, with each qubit `q` renamed to `names[q]`.
pub fn renamed_readout(readout: &Readout, names: &[Qubit]) -> Readout {
    readout.iter().map(|(bit, qubit)| (*bit, names[usize::from(*qubit)])).collect()
}

/// Two circuits of one width, with their final measurements.
#[derive(Clone, Copy)]
pub struct Compilations<'a> {
    pub blocks: [&'a Blocks; 2],
    pub readouts: [&'a Readout; 2],
}

impl Compilations<'_> {
    /// The smallest residue that peeling from these `ends` leaves, unless the measurements do not correspond.
    pub fn residue(
        self,
        ends: &[End],
        effort: Effort,
        question: &Question,
        meter: &Meter,
    ) -> Option<Residue> {
        let mut best: Option<(usize, Residue)> = None;
        let joinings = self.joinings(question)?;
        let each = meter.left() / joinings.len() as f64;
        for joined in joinings {
            let meter = meter.at_most(each);
            let mut peeler = Peeler::new(self.blocks, joined, question.tolerance, &meter);
            peeler.peel(ends, effort);
            let residue = Residue::of(&peeler);
            if residue.window.is_small() {
                return Some(residue);
            }
            let size = peeler.blocks_left() + residue.window.qubits.len();
            best = best.filter(|(least, _)| *least <= size).or(Some((size, residue)));
        }
        best.map(|(_, residue)| residue)
    }

    /// The second circuit resynthesised, on wires that end as the first one's do, with a bound on the error. It may start
    /// on any wires, so this is only for circuits that are simulated whole.
    pub fn second_whole(self, question: &Question) -> Option<(Vec<GateOp>, f64)> {
        let names = inverted(
            &question.is_simulated_whole().then(|| self.joinings(question))??[0][End::Back as usize],
        );
        let Resynthesis { gates, slack, .. } =
            Resynthesis::of(self.blocks[1], negligible(question.tolerance));
        Some((gates.iter().map(|gate| gate.renamed(|wire| names[usize::from(wire)])).collect(), slack))
    }

    /// The ways of joining the wires, at the front and at the back, that are worth trying.
    fn joinings(self, question: &Question) -> Option<Vec<[Vec<Qubit>; 2]>> {
        let [a, b] = self.blocks.map(|blocks| &blocks.circuit.ends);
        let same = identity(a.len());
        let mut mates = vec![None; a.len()];
        let mut join =
            |one: Qubit, other: Qubit| mates[usize::from(a[usize::from(one)])] = Some(b[usize::from(other)]);
        match self.readouts {
            [first, second] if question.sees_outcomes() && are_parallel(first, second) => {
                first.iter().zip(second).for_each(|((_, one), (_, other))| join(*one, *other));
            }
            [first, second] if first == second => same.iter().for_each(|qubit| join(*qubit, *qubit)),
            _ => return None,
        }
        let as_named = [same.clone(), completed(&mates, &same)];
        if !question.starts_from_zeros() {
            return Some(vec![as_named]);
        }
        let by_ends = completed(&mates, &self.by_traffic(&mates));
        let mut joinings = vec![[by_ends.clone(), by_ends], as_named];
        joinings.dedup();
        Some(joinings)
    }

    /// A guess at the mates of wires that have none: the busiest for the busiest.
    fn by_traffic(self, mates: &[Option<Qubit>]) -> Vec<Qubit> {
        let mut is_single = [mates.iter().map(Option::is_none).collect(), vec![true; mates.len()]];
        mates.iter().flatten().for_each(|mate| is_single[1][usize::from(*mate)] = false);
        let [first, second] = [0, 1].map(|side| {
            let mut wires = identity(mates.len());
            wires.retain(|wire| is_single[side][usize::from(*wire)]);
            wires.sort_by_cached_key(|wire| Reverse(self.blocks[side].along(*wire).count()));
            wires
        });
        let mut guess = identity(mates.len());
        first.into_iter().zip(second).for_each(|(wire, mate)| guess[usize::from(wire)] = mate);
        guess
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Level;
    use crate::circuit::tests::random_gates;
    use crate::circuit::{Circuit, Gate, Op};
    use crate::decide::testing::*;

    #[test]
    fn the_second_circuit_whole_is_as_far_from_the_first_on_the_first_s_wires() {
        let circuit = |gates: &[GateOp], readout: &Readout| {
            let mut circuit: Circuit = measured(gates, 0);
            circuit.ops.extend(readout.iter().map(|(bit, qubit)| Op::Measure(*qubit, *bit)));
            circuit
        };
        for (seed, level) in (0..60).zip([Level::State, Level::Outcome].into_iter().cycle()) {
            let mut random = fastrand::Rng::with_seed(seed);
            let [(a, first), (b, second)] = [(); 2].map(|()| {
                let (mut gates, mut qubits) = (random_gates(&mut random, QUBITS, 12), identity(QUBITS));
                random.shuffle(&mut qubits);
                gates.extend(qubits.windows(2).take(3).map(|pair| GateOp::new(Gate::Swap, pair, &[])));
                (gates, Readout::from_iter((0..3).zip(qubits).filter(|_| level == Level::Outcome)))
            });
            let [own, other] = [&a, &b].map(|gates| Blocks::new(QUBITS, gates, 1e-12));
            let both = Compilations { blocks: [&own, &other], readouts: [&first, &second] };
            let (moved, _) = both.second_whole(&Question::new(&at(level), QUBITS)).unwrap();
            let readout = renamed_readout(&first, &own.circuit.ends);
            let found =
                true_distance(&circuit(&own.circuit.gates, &readout), &circuit(&moved, &readout), level);
            assert!(
                (found - true_distance(&circuit(&a, &first), &circuit(&b, &second), level)).abs() < 1e-10,
                "{seed}"
            );
        }
    }
}
