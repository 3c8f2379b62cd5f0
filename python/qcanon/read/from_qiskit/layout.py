"""A transpiled circuit, on the qubits of the circuit that it was made from."""

from __future__ import annotations

from qiskit import QuantumCircuit

from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.ops import Op, permuted, placed


def through_layout(ops: list[Op], circuit: QuantumCircuit) -> list[Op]:
    """Names each wire after the qubit that starts on it, then swaps each qubit back to its wire.

    Ancillas follow the circuit's own qubits. The core still takes a measurement as final when
    only swaps come after it.
    """
    if circuit.layout is None:
        return ops
    wires = list(range(circuit.num_qubits))
    starts = circuit.layout.initial_index_layout(filter_ancillas=False)
    ends = starts
    if circuit.layout.final_layout is not None:
        routing = circuit.layout.routing_permutation()
        ends = [routing[start] for start in starts]
    # Qubits that were added after transpiling stay where they are.
    starts, ends = starts + wires[len(starts) :], ends + wires[len(ends) :]
    if sorted(starts) != wires or sorted(ends) != wires:
        raise QcanonError("invalid", "its layout does not match its qubits; transpile it again")
    names = sorted(wires, key=starts.__getitem__)
    return placed(ops, names) + permuted([names[end] for end in ends])
