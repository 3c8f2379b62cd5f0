"""A transpiled circuit, on the qubits of the circuit that it was made from."""

from __future__ import annotations

from qiskit import QuantumCircuit

from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.ops import Op, permuted


def wiring(circuit: QuantumCircuit, *, on_device: bool) -> tuple[list[int], list[Op]]:
    """For each wire the qubit that starts on it, and the swaps that take each qubit back there.

    Ancillas follow the circuit's own qubits. The core still takes a measurement as final when
    only swaps come after it. With `on_device`, the wires stay as they are.
    """
    wires = list(range(circuit.num_qubits))
    if on_device or circuit.layout is None:
        return wires, []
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
    return names, permuted([names[end] for end in ends])
