"""Differences that Qiskit's printing and synthesis would erase."""

import itertools

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, library
from qiskit.quantum_info import Operator, random_unitary

import qcanon


def holding(gate):
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate, circuit.qubits)
    return circuit


def test_formulas_that_print_alike():
    def hashes():
        a, b, c = map(Parameter, "abc")
        formulas = [a / (-b * c), a / (-b) * c, a / (-b / c), a / (-b) / c, (-a) ** b, -(a**b)]
        formulas += [(a**b) ** c, a ** (b**c)]
        return [qcanon.hash(holding(library.RXGate(formula))) for formula in formulas]

    # The first and the fourth are one function, and so are the second and the third.
    assert [hashes().index(one) for one in hashes()] == [0, 1, 1, 0, 4, 5, 6, 7]
    assert hashes() == hashes()


def ry(angle):
    return library.RYGate(angle).to_matrix()


def amplitudes(gap):
    return np.concatenate([ry(0.4)[:, 0], ry(0.4 + gap)[:, 0]]) / np.sqrt(2)


NEARLY = {
    "multiplexer": lambda gap: library.UCGate([ry(0.4), ry(0.4 + gap)], mux_simp=False),
    "up to diagonal": lambda gap: library.UCGate([ry(0.4), ry(0.4 + gap)], True, mux_simp=False),
    "rotations": lambda gap: library.UCRYGate([0.4, 0.4 + gap]),
    "diagonal": lambda gap: library.DiagonalGate([1, 1, 1, np.exp(1j * gap)]),
    "isometry": lambda gap: library.Isometry(amplitudes(gap), 0, 0),
    "isometry with an ancilla": lambda gap: library.Isometry(amplitudes(gap), 1, 0),
    "preparation": lambda gap: library.StatePreparation(amplitudes(gap)),
}


@pytest.mark.parametrize(("kind", "gap"), list(itertools.product(NEARLY, [3e-6, 1e-10])))
def test_nearly_equal_blocks(kind, gap):
    a, b = (holding(NEARLY[kind](size)) for size in (0, gap))
    assert qcanon.compare(a, b, level="unitary", tolerance=1e-12).verdict == "distinct"


U, V, W, X = (random_unitary(2, seed=seed).data for seed in range(4))


@pytest.mark.parametrize(
    "gate",
    [
        library.UCGate([U, V, W, X]),
        library.UCGate([U, V, W, X], up_to_diagonal=True),
        library.UCGate([U, V, U, V, W, X, W, X]),
        library.UCGate([U, U, V, V], up_to_diagonal=True),
        library.UCGate([U, U]),
        *(library.UCPauliRotGate([0.1, 0.5, 0.7, 2.0], axis) for axis in "XYZ"),
        library.Isometry(random_unitary(4, seed=1).data[:, :2], 0, 1),
    ],
)
def test_multiplexers_keep_their_meaning(gate):
    matrix = holding(library.UnitaryGate(Operator(gate)))
    assert qcanon.compare(holding(gate), matrix, level="unitary").verdict == "equivalent"


def test_blocks_that_the_constructor_merges_are_read_as_qiskit_runs_them():
    merged = library.UCGate([ry(0.4), ry(0.4 + 3e-6)])
    matrix = holding(library.UnitaryGate(Operator(merged)))
    assert qcanon.compare(holding(merged), matrix, level="unitary").verdict == "equivalent"
