"""What the survivors of `tests` call for: whole operators, where those look at a few outcomes."""

from itertools import product

import numpy as np
import pytest
from qiskit.quantum_info import Operator, Pauli

from circuits import fourier, full_adder, ghz, grover, ising_step, w_state


def operator(size, image):
    """`image` takes the bits of a basis state, lowest first, and gives amplitudes by their bits."""
    matrix = np.zeros((2**size, 2**size))
    for bits in product([0, 1], repeat=size):
        for others, amplitude in image(*bits).items():
            matrix[number(others), number(bits)] = amplitude
    return Operator(matrix)


def number(bits):
    return sum(bit << place for place, bit in enumerate(bits))


def test_ghz_on_every_input():
    def image(a, b, c):
        return {(0, b, b ^ c): 0.5**0.5, (1, 1 - b, 1 - (b ^ c)): (-1) ** a * 0.5**0.5}

    assert Operator(ghz(3)).equiv(operator(3, image))


def test_w_state_on_every_input():
    def image(a, b):
        return {(b, b): 1} if a else {(1, 0): (-1) ** b * 0.5**0.5, (0, 1): 0.5**0.5}

    assert Operator(w_state(2)).equiv(operator(2, image))


def test_fourier_on_more_qubits():
    assert Operator(fourier(4)).equiv(np.fft.ifft(np.eye(16), norm="ortho"))


def test_full_adder_on_every_input():
    def image(a, b, carry, out):
        return {(a, b, (a + b + carry) % 2, out ^ (a + b + carry) // 2): 1}

    assert Operator(full_adder()).equiv(operator(4, image))


@pytest.mark.parametrize("marked", ["101", "001"])
def test_grover_on_every_input(marked):
    hadamard = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
    spread = np.kron(np.kron(hadamard, hadamard), hadamard)
    oracle = np.diag([-1 if state == int(marked, 2) else 1 for state in range(8)])
    step = (np.eye(8) - 2 / 8) @ oracle
    assert Operator(grover(marked)).equiv(step @ step @ spread)


def test_ising_step_on_a_longer_chain():
    expected = np.eye(8)
    for label, angle in ("IZZ", 0.3), ("ZZI", 0.3), ("IIX", 0.2), ("IXI", 0.2), ("XII", 0.2):
        factor = np.cos(angle) * np.eye(8) - 1j * np.sin(angle) * Pauli(label).to_matrix()
        expected = factor @ expected
    assert Operator(ising_step(3, 0.3, 0.2)).equiv(expected)
