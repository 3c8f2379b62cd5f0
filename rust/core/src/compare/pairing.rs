//! Makes a circuit give its outputs where another gives those that they are paired with.

use std::collections::{BTreeMap, BTreeSet};

use crate::circuit::{Circuit, Condition, Gate, GateOp, Op, Qubit, Split};
use crate::error::{Code, Error, Result, counted};
use crate::peel::swaps_to;
use crate::question::{Output, Scope};

/// Refuses a list that names what its circuit lacks. A's qubits are the scope's own concern.
pub fn check([a, b]: [&Circuit; 2], scope: &Scope, has_layout: bool) -> Result<()> {
    let refusal = |message: String| Err(Error::new(Code::Option, message));
    if has_layout && scope.pairs.iter().flatten().any(|output| output.qubit().is_some()) {
        return refusal(
            "the layout and --observe both say where B's qubits end; give only A's list, or pair bits with bits".to_owned(),
        );
    }
    let own = scope.with_bits.iter().map(|output| ("A", a, output));
    for (name, circuit, output) in own.chain(scope.pairs.iter().map(|[_, theirs]| ("B", b, theirs))) {
        let (kind, number, has) = match *output {
            Output::Qubit(qubit) => ("qubit", usize::from(qubit), circuit.qubits),
            Output::Bit(bit) => ("bit", bit as usize, circuit.bits),
        };
        if number >= has {
            let has = counted(has, kind);
            return refusal(format!(
                "--observe names {kind} {number} but {name} has {has}; count them from 0"
            ));
        }
    }
    Ok(())
}

/// The circuit with the second output of each pair in the place of the first. Its operations keep their positions.
pub fn conformed(circuit: &Circuit, pairs: &[[Output; 2]]) -> Circuit {
    let of_bits = pairs.iter().filter_map(|[ours, theirs]| theirs.bit().zip(ours.bit()));
    let names = permutation(of_bits.collect());
    let mut name = |bit| *names.get(&bit).unwrap_or(&bit);
    let mut ops: Vec<_> = circuit.ops.iter().map(|op| op.with_bits(&mut name)).collect();

    let widest =
        pairs.iter().filter_map(|[ours, _]| ours.qubit()).max().map_or(0, |qubit| usize::from(qubit) + 1);
    let mut qubits = circuit.qubits.max(widest);
    let mut moves: BTreeMap<_, _> =
        pairs.iter().filter_map(|[ours, theirs]| theirs.qubit().zip(ours.qubit())).collect();
    let finals = Split::as_written(circuit.qubits, &circuit.ops).readout;
    for (ours, bit) in pairs.iter().filter_map(|[ours, theirs]| ours.qubit().zip(theirs.bit())) {
        // A bit is on the qubit that it is finally measured from, or else is copied onto a new one.
        let measured = finals.iter().find(|(own, qubit)| *own == bit && !moves.contains_key(qubit));
        let holder = measured.map_or(qubits as Qubit, |(_, qubit)| *qubit);
        if measured.is_none() {
            let is_set = Condition { bits: vec![(name(bit), true)], negated: false };
            ops.extend([
                Op::Reset(holder),
                Op::If(is_set.into(), Op::Gate(GateOp::new(Gate::X, &[holder], &[])).into()),
            ]);
            qubits += 1;
        }
        moves.insert(holder, ours);
    }
    let readings = pairs.iter().filter_map(|[ours, theirs]| theirs.qubit().zip(ours.bit()));
    ops.extend(readings.map(|(qubit, bit)| Op::Measure(qubit, bit)));

    let moves = permutation(moves);
    let destinations: Vec<_> =
        (0..qubits as Qubit).map(|qubit| *moves.get(&qubit).unwrap_or(&qubit)).collect();
    ops.extend(swaps_to(&destinations).into_iter().map(Op::Gate));
    let bits = pairs
        .iter()
        .filter_map(|[ours, _]| ours.bit())
        .fold(circuit.bits, |bits, bit| bits.max(bit as usize + 1));
    Circuit { qubits, bits, ops, ..*circuit }
}

/// Completes a one-to-one map: what it displaces takes the places that it frees.
fn permutation<T: Copy + Ord>(mut map: BTreeMap<T, T>) -> BTreeMap<T, T> {
    let taken: BTreeSet<T> = map.values().copied().collect();
    let displaced = taken.iter().filter(|place| !map.contains_key(place)).copied();
    let rest: Vec<_> = displaced.zip(map.keys().filter(|place| !taken.contains(place)).copied()).collect();
    map.extend(rest);
    map
}
