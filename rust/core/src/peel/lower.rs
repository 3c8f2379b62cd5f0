//! Gates on three or more qubits, as gates on one and two.
//!
//! Blocks match best if they are cut as a compiler cuts them, so the common gates take their textbook forms.

use crate::circuit::{Gate, GateOp, PauliRotation, Qubit};
use crate::pauli::ones;

/// Gates without angles, each with the positions of its qubits among the operands of a wider gate.
type Recipe = [(Gate, &'static [usize])];

#[rustfmt::skip]
const TOFFOLI: &Recipe = &[
    (Gate::H, &[2]), (Gate::Cx, &[1, 2]), (Gate::Tdg, &[2]), (Gate::Cx, &[0, 2]), (Gate::T, &[2]),
    (Gate::Cx, &[1, 2]), (Gate::Tdg, &[2]), (Gate::Cx, &[0, 2]), (Gate::T, &[1]), (Gate::T, &[2]), (Gate::H, &[2]),
    (Gate::Cx, &[0, 1]), (Gate::T, &[0]), (Gate::Tdg, &[1]), (Gate::Cx, &[0, 1]),
];

#[rustfmt::skip]
const RELATIVE_TOFFOLI: &Recipe = &[
    (Gate::H, &[2]), (Gate::T, &[2]), (Gate::Cx, &[1, 2]), (Gate::Tdg, &[2]), (Gate::Cx, &[0, 2]), (Gate::T, &[2]),
    (Gate::Cx, &[1, 2]), (Gate::Tdg, &[2]), (Gate::H, &[2]),
];

const FREDKIN: &Recipe = &[(Gate::Cx, &[2, 1]), (Gate::Ccx, &[0, 1, 2]), (Gate::Cx, &[2, 1])];

/// Calls `emit` with gates on one or two qubits whose product is `gate`, up to phase.
pub fn lower(gate: &GateOp, emit: &mut impl FnMut(GateOp)) {
    // Each of these gates is its own inverse.
    let recipe = match gate.gate {
        _ if gate.qubits().len() <= 2 => return emit(*gate),
        Gate::Ccx => TOFFOLI,
        Gate::Rccx => RELATIVE_TOFFOLI,
        Gate::Cswap => FREDKIN,
        _ => return gate.for_each_rotation(|rotation| lower_rotation(rotation, gate, emit)),
    };
    for (part, places) in recipe {
        let operand = |k: usize| gate.operands[places[k.min(places.len() - 1)]];
        lower(&GateOp::new(*part, &[0, 1, 2].map(operand)[..places.len()], &[]), emit);
    }
}

fn lower_rotation(rotation: PauliRotation, gate: &GateOp, emit: &mut impl FnMut(GateOp)) {
    let letters: Vec<_> =
        ones(rotation.support().into()).map(|k| (gate.operands[k], rotation.letter(k))).collect();
    rotation_gates(&letters, rotation.angle.radians()).into_iter().for_each(emit);
}

/// exp(−iθP/2) as gates, where P has a letter on each of some qubits: 1 for X, 2 for Z and 3 for Y.
pub fn rotation_gates(letters: &[(Qubit, u8)], angle: f64) -> Vec<GateOp> {
    let Some((&(last, _), others)) = letters.split_last() else { return Vec::new() };
    let to_z = letters.iter().filter_map(|&(qubit, letter)| match letter {
        1 => Some(GateOp::new(Gate::H, &[qubit], &[])),
        3 => Some(GateOp::new(Gate::Sx, &[qubit], &[])),
        _ => None,
    });
    let parity = others.iter().map(|(qubit, _)| GateOp::new(Gate::Cx, &[*qubit, last], &[]));
    let there: Vec<_> = to_z.chain(parity).collect();
    let back = there.iter().rev().map(GateOp::inverse);
    there.iter().copied().chain([GateOp::new(Gate::Rz, &[last], &[angle])]).chain(back).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::circuit::matrix::distance_up_to_phase;
    use crate::sim::Subcircuit;

    #[test]
    fn every_gate_is_the_product_of_its_parts() {
        for gate in Gate::ALL {
            let record = gate.record();
            let op = GateOp::new(*gate, &[3, 0, 4, 1, 2][..record.qubits], &[0.3; 4][..record.angles]);
            for op in [op, op.inverse()] {
                let mut parts = Vec::new();
                lower(&op, &mut |part| parts.push(part));
                assert!(parts.iter().all(|part| part.qubits().len() <= 2));
                let [whole, parts] = [vec![op], parts].map(|gates| Subcircuit::new(gates).matrix());
                assert!(distance_up_to_phase(whole.entries(), parts.entries()) < 1e-13, "{gate:?}");
            }
        }
    }
}
