"""Distances between circuits, computed from Qiskit's gate matrices and sharing no code with qcanon.

Qiskit's own comparisons are too loose for a tolerance of 1e-8, and so is 1 - |overlap|, which has
no digits left by then. Every distance here is the norm of a difference or comes from eigenphases.
"""

import math
from collections import defaultdict
from functools import lru_cache

import numpy as np
from qiskit import QuantumCircuit, qasm2
from qiskit.quantum_info import Operator

LEVELS = ("unitary", "state", "outcome")


@lru_cache(maxsize=4096)
def load(text: str) -> QuantumCircuit:
    """Reads OpenQASM 2 with Qiskit's legacy loader."""
    return qasm2.loads(
        text,
        custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS,
        custom_classical=qasm2.LEGACY_CUSTOM_CLASSICAL,
    )


def _steps(circuit):
    for step in circuit.data:
        if step.name not in ("barrier", "delay"):
            qubits = [circuit.find_bit(qubit).index for qubit in step.qubits]
            yield step.operation, qubits, [circuit.find_bit(bit).index for bit in step.clbits]


def _apply(matrix, qubits, columns):
    """Applies `matrix` to a vector or to each column. As in Qiskit, qubit 0 is the lowest bit."""
    width, count = len(columns).bit_length() - 1, len(qubits)
    axes = [width - 1 - qubit for qubit in reversed(qubits)]
    tensor = np.moveaxis(columns.reshape([2] * width + [-1]), axes, range(count))
    product = (matrix @ tensor.reshape(2**count, -1)).reshape(tensor.shape)
    return np.moveaxis(product, range(count), axes).reshape(columns.shape)


def evolve(circuit, columns):
    """Runs the gates of a circuit whose measurements are all final."""
    for operation, qubits, _ in _steps(circuit):
        if operation.name != "measure":
            columns = _apply(Operator(operation).data, qubits, columns)
    return columns


def operator(circuit, width):
    return evolve(circuit, np.eye(2**width, dtype=complex))


def _zero(width):
    return np.eye(1, 2**width, dtype=complex)[0]


def state(circuit, width):
    return evolve(circuit, _zero(width))


def _branches(circuit, wires, places, branches):
    """Follows each (bits, unnormalised vector) through every result of every measurement."""
    for operation, qubits, bits in _steps(circuit):
        qubits, bits = [wires[qubit] for qubit in qubits], [places[bit] for bit in bits]
        if operation.name == "if_else":
            register, value = operation.condition
            tested = [places[circuit.find_bit(bit).index] for bit in register]
            taken, skipped = [], []
            for branch in branches:
                held = sum((branch[0] >> bit & 1) << k for k, bit in enumerate(tested))
                (taken if held == value else skipped).append(branch)
            branches = skipped + _branches(operation.blocks[0], qubits, bits, taken)
        elif operation.name in ("measure", "reset"):
            before, branches = branches, []
            for record, vector in before:
                for result in (0, 1):
                    collapse, written = np.zeros((2, 2)), record
                    collapse[result if bits else 0, result] = 1
                    if bits:
                        written = record & ~(1 << bits[0]) | result << bits[0]
                    part = _apply(collapse, qubits, vector)
                    if np.linalg.norm(part) > 1e-14:
                        branches.append((written, part))
        else:
            matrix = Operator(operation).data
            branches = [(record, _apply(matrix, qubits, vector)) for record, vector in branches]
    return branches


def outcomes(circuit) -> dict[int, float]:
    """The probability of each value of the classical bits, bit 0 lowest. Dynamic circuits too."""
    start = [(0, _zero(circuit.num_qubits))]
    wires, places = range(circuit.num_qubits), range(circuit.num_clbits)
    distribution = defaultdict(float)
    for record, vector in _branches(circuit, wires, places, start):
        distribution[record] += np.linalg.norm(vector) ** 2
    return dict(distribution)


def operator_distance(first, second) -> float:
    """The best phase is the middle of the shortest arc that holds every eigenvalue of U†V."""
    phases = np.sort(np.angle(np.linalg.eigvals(first.conj().T @ second)))
    arc = math.tau - np.diff(phases, append=phases[0] + math.tau).max()
    return abs(2 * math.sin(arc / 4))


def vector_distance(first, second) -> float:
    return float(np.linalg.norm(first - np.exp(1j * np.angle(np.vdot(second, first))) * second))


def total_variation(first, second) -> float:
    return sum(abs(first.get(key, 0) - second.get(key, 0)) for key in first.keys() | second) / 2


def _readout(circuit):
    return {bits[0]: qubits[0] for gate, qubits, bits in _steps(circuit) if gate.name == "measure"}


@lru_cache(maxsize=4096)
def _behaviour(text, level, width):
    circuit = load(text)
    if level == "outcome":
        return outcomes(circuit)
    return (operator if level == "unitary" else state)(circuit, width)


def distance(first: str, second: str, level: str) -> float:
    """The distance between two programs. Above `outcome`, infinite if they measure differently."""
    if level != "outcome" and _readout(load(first)) != _readout(load(second)):
        return math.inf
    width = max(load(first).num_qubits, load(second).num_qubits)
    measure = {"unitary": operator_distance, "state": vector_distance, "outcome": total_variation}
    return measure[level](_behaviour(first, level, width), _behaviour(second, level, width))
