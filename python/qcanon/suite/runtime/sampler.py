"""Runs a circuit that is all gates."""

from collections import Counter

from numpy.random import Generator
from qiskit import QuantumCircuit
from qiskit.primitives import StatevectorSampler


def run(circuit: QuantumCircuit, shots: int, random: Generator) -> Counter[tuple[int, int]]:
    """How often it ends with each value of its bits and of its qubits. Put your backend here."""
    measured = QuantumCircuit(circuit.qubits)
    for step in circuit.data:
        measured.append(step)
    measured.measure_all()
    result = StatevectorSampler(seed=random).run([measured], shots=shots).result()[0]
    return Counter({(0, qubits): n for qubits, n in result.data.meas.get_int_counts().items()})
