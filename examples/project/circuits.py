"""A small library of circuits, for `qcanon test` to mutate."""

from math import acos, pi, sqrt

from qiskit import QuantumCircuit


def ghz(size: int) -> QuantumCircuit:
    """Takes all zeros to an equal superposition of all zeros and all ones."""
    circuit = QuantumCircuit(size)
    circuit.h(0)
    for qubit in range(1, size):
        circuit.cx(qubit - 1, qubit)
    return circuit


def w_state(size: int) -> QuantumCircuit:
    """Takes all zeros to an equal superposition of the states with a single one."""
    circuit = QuantumCircuit(size)
    circuit.x(0)
    for qubit in range(1, size):
        circuit.cry(2 * acos(sqrt(1 / (size - qubit + 1))), qubit - 1, qubit)
        circuit.cx(qubit, qubit - 1)
    return circuit


def fourier(size: int) -> QuantumCircuit:
    """The quantum Fourier transform."""
    circuit = QuantumCircuit(size)
    for target in reversed(range(size)):
        circuit.h(target)
        for control in range(target):
            circuit.cp(pi / 2 ** (target - control), control, target)
    for qubit in range(size // 2):
        circuit.swap(qubit, size - 1 - qubit)
    return circuit


def full_adder() -> QuantumCircuit:
    """Adds the bits on qubits 0, 1 and 2. The sum goes to qubit 2, and the carry to qubit 3."""
    circuit = QuantumCircuit(4)
    circuit.ccx(0, 1, 3)
    circuit.cx(0, 1)
    circuit.ccx(1, 2, 3)
    circuit.cx(1, 2)
    circuit.cx(0, 1)
    return circuit


def reflect(circuit: QuantumCircuit, marked: str) -> None:
    """Flips the sign of one basis state of three qubits."""
    zeros = [qubit for qubit, bit in enumerate(reversed(marked)) if bit == "0"]
    for qubit in zeros:
        circuit.x(qubit)
    circuit.ccz(0, 1, 2)
    for qubit in zeros:
        circuit.x(qubit)


def grover(marked: str) -> QuantumCircuit:
    """Two rounds of Grover's search on three qubits."""
    circuit = QuantumCircuit(3)
    circuit.h(range(3))
    for _ in range(2):
        reflect(circuit, marked)
        circuit.h(range(3))
        reflect(circuit, "000")
        circuit.h(range(3))
    return circuit


def ising_step(size: int, coupling: float, field: float) -> QuantumCircuit:
    """One Trotter step of an Ising chain in a transverse field."""
    circuit = QuantumCircuit(size)
    for qubit in range(1, size):
        circuit.cx(qubit - 1, qubit)
        circuit.rz(2 * coupling, qubit)
        circuit.cx(qubit - 1, qubit)
    circuit.rx(2 * field, range(size))
    return circuit
