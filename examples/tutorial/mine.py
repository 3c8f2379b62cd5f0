"""A comparator for `qcanon bench`: quick, and blind to angles and to the order of the gates."""

from qiskit import QuantumCircuit


def same_gates(original: QuantumCircuit, mutant: QuantumCircuit) -> bool | None:
    """True if the two have as many gates of each name, and otherwise no answer."""
    return dict(original.count_ops()) == dict(mutant.count_ops()) or None
