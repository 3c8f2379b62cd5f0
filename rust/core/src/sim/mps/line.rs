//! Chooses the order of the qubits along a chain.
//!
//! A compiler places qubits as its device needs them, and a chain in that order can have far larger bonds than one in
//! the author's. The author's order still shows in the bits that are measured, and in the order in which qubits join in.

use crate::circuit::{GateOp, Qubit, Readout};

/// The site of each qubit, such that qubits that are strongly coupled lie close together.
pub fn sites_for(qubits: usize, gates: &[GateOp], readout: &Readout) -> Vec<Qubit> {
    let couplings: Vec<_> = gates.iter().filter(|gate| gate.qubits().len() == 2).collect();
    let as_named = sites_in_order(qubits, []);
    let as_measured = sites_in_order(qubits, readout.iter().map(|(_, qubit)| *qubit));
    let as_coupled = sites_in_order(qubits, couplings.iter().flat_map(|gate| gate.qubits()).copied());
    let strengths: Vec<_> = couplings.iter().map(|gate| strength(gate)).collect();
    let stretch = |sites: &[Qubit]| -> f64 {
        let length = |gate: &GateOp| {
            sites[usize::from(gate.operands[0])].abs_diff(sites[usize::from(gate.operands[1])])
        };
        couplings.iter().zip(&strengths).map(|(gate, strength)| strength * f64::from(length(gate))).sum()
    };
    let candidates = [as_named, as_measured, as_coupled].into_iter();
    candidates.min_by(|a, b| stretch(a).total_cmp(&stretch(b))).expect("there are three")
}

/// Gives sites to qubits as they first occur, and then to the rest.
fn sites_in_order(qubits: usize, order: impl IntoIterator<Item = Qubit>) -> Vec<Qubit> {
    let (mut sites, mut next) = (vec![None; qubits], 0);
    for qubit in order.into_iter().map(usize::from).chain(0..qubits) {
        if sites[qubit].is_none() {
            sites[qubit] = Some(next as Qubit);
            next += 1;
        }
    }
    sites.into_iter().flatten().collect()
}

/// How much a gate on two qubits can entangle them: 1 for a `cx`, and about its angle for a small rotation.
fn strength(gate: &GateOp) -> f64 {
    let mut total = 0.0;
    gate.for_each_rotation(|rotation| {
        if rotation.support().count_ones() == 2 {
            total += libm::sin(rotation.angle.radians()).abs();
        }
    });
    total
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::only_gates;
    use crate::read::qasm::tests::circuit;

    fn sites(body: &str, measured: &[Qubit]) -> Vec<Qubit> {
        let readout = (0..).zip(measured.iter().copied()).collect();
        sites_for(4, &only_gates(&circuit(4, body).ops).unwrap(), &readout)
    }

    #[test]
    fn a_good_order_stays_and_a_scrambled_one_is_found_again() {
        assert_eq!(sites("cx q[1],q[2]; cx q[0],q[1]; cx q[2],q[3];", &[3, 0, 1, 2]), [0, 1, 2, 3]);
        assert_eq!(sites("cx q[2],q[0]; cx q[0],q[3]; cx q[3],q[1];", &[]), [1, 3, 0, 2]);
        let weak_first = "cp(0.01) q[2],q[1]; cx q[0],q[3]; cx q[2],q[0]; cx q[3],q[1];";
        assert_eq!(sites(weak_first, &[2, 0, 3, 1]), [1, 3, 0, 2]);
    }
}
