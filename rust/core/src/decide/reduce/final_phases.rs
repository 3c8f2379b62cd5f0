//! Bounds the distance of two distributions where the circuits differ only just before they are measured.
//!
//! A compiler drops the phase gates that stand there. Peeled from the front alone, the second circuit is the first
//! followed by an operator M. The part of M that keeps the value of each measured qubit changes no outcome. If the rest
//! has the norm ε, then M is within ε + ε² of a unitary operator that keeps them all.

use super::compilations::{Compilations, renamed_readout};
use crate::budget::Meter;
use crate::circuit::{GateOp, Qubit};
use crate::decide::bounds::Bounds;
use crate::peel::{Effort, End};
use crate::question::Question;
use crate::sim::Subcircuit;
use crate::verdict::Proof;

pub fn distance(both: Compilations, effort: Effort, question: &Question, meter: &Meter) -> Option<Bounds> {
    let (residue, first) = (both.residue(&[End::Front], effort, question, meter)?, &both.blocks[0].circuit);
    // Only gates on one wire were taken from the back.
    let mut tails = residue.part(first, Some(End::Back));
    tails.retain(|gate| residue.window.qubits.contains(&gate.operands[0]));
    let ending = [residue.part(first, None), tails.clone()].concat();
    let undone = ending.iter().rev().map(GateOp::inverse);
    let operator = Subcircuit::new(undone.chain(residue.replacement).chain(tails).collect());
    let measured: Vec<_> =
        renamed_readout(both.readouts[0], &first.ends).iter().map(|(_, wire)| *wire).collect();
    let parts = operator.factors().into_iter().map(|factor| visible_part(&factor, &measured));
    Some(Bounds::at_most(residue.slack + parts.sum::<Option<f64>>()?, Proof::Window))
}

/// A bound on how far an operator is from one that keeps the values of the `measured` qubits, if it is small.
fn visible_part(operator: &Subcircuit, measured: &[Qubit]) -> Option<f64> {
    if !operator.qubits.iter().any(|qubit| measured.contains(qubit)) {
        return Some(0.0);
    }
    let matrix = operator.is_small().then(|| operator.matrix())?;
    let places = operator.qubits.iter().enumerate().filter(|(_, qubit)| measured.contains(qubit));
    let (mask, size) = (places.map(|(k, _)| 1 << k).sum::<usize>(), matrix.rows());
    let changing =
        matrix.entries().iter().enumerate().filter(|(at, _)| ((at / size) ^ (at % size)) & mask != 0);
    let norm = changing.map(|(_, entry)| entry.norm_sqr()).sum::<f64>().sqrt() + operator.rounding();
    Some(norm + norm * norm)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::only_gates;
    use crate::decide::reduce::compilations::blocks;
    use crate::decide::testing::*;
    use crate::{Level, Verdict};

    #[test]
    fn only_what_no_measurement_sees_may_differ() {
        let (options, start) =
            (at(Level::Outcome), "h q; ry(0.4) q; cx q[0],q[1]; rx(0.3) q[1]; cx q[1],q[2]; ry(1) q;");
        let with = |end: &str| {
            circuit(4, &format!("{start} {end} measure q[0]->c[0]; measure q[1]->c[1]; measure q[2]->c[2];"))
        };
        for (end, verdict) in [
            ("t q[0]; rzz(0.8) q[0],q[2];", Verdict::Equivalent),
            ("h q[3]; cx q[2],q[3];", Verdict::Equivalent),
            ("t q[0]; rx(1e-9) q[0];", Verdict::Equivalent),
            ("t q[0]; rx(1e-6) q[0];", Verdict::Unknown),
            ("cx q[3],q[2];", Verdict::Unknown),
            ("x q[1];", Verdict::Unknown),
        ] {
            let circuits = [with(end), with("")];
            let splits = circuits.each_ref().map(|circuit| circuit.split(&options));
            let sides = splits
                .each_ref()
                .map(|split| blocks(4, &only_gates(split.body.iter()).unwrap(), 1e-8, &meter()).unwrap());
            let both = Compilations {
                blocks: sides.each_ref(),
                readouts: splits.each_ref().map(|split| &split.readout),
            };
            let truth = true_distance(&circuits[0], &circuits[1], Level::Outcome);
            assert_eq!(
                verdict_within(distance(both, Effort::Quick, &Question::new(&options, 4), &meter()), truth),
                verdict,
                "{end}"
            );
        }
    }
}
