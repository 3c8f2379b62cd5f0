"""A suite that looks thorough, and still has gaps."""

from itertools import product

import numpy as np
import pytest
from qiskit.quantum_info import Operator, Pauli, Statevector

from circuits import fourier, full_adder, ghz, grover, ising_step, w_state


@pytest.mark.parametrize("size", [2, 3])
def test_ghz_gives_all_zeros_or_all_ones(size):
    found = Statevector(ghz(size)).probabilities()
    assert found[[0, -1]] == pytest.approx([0.5, 0.5])


def test_w_state_has_equal_amplitudes():
    expected = np.zeros(8)
    expected[[1, 2, 4]] = 1 / np.sqrt(3)
    assert Statevector(w_state(3)).equiv(expected)


@pytest.mark.parametrize("size", [2, 3])
def test_fourier_is_the_discrete_transform(size):
    assert Operator(fourier(size)).equiv(np.fft.ifft(np.eye(2**size), norm="ortho"))


def test_full_adder_adds():
    adder = full_adder()
    for a, b, carry in product([0, 1], repeat=3):
        found = Statevector.from_label(f"0{carry}{b}{a}").evolve(adder).probabilities()
        assert found[4 * (a + b + carry) + 2 * b + a] == pytest.approx(1)


@pytest.mark.parametrize("marked", ["101", "010"])
def test_grover_finds_what_is_marked(marked):
    found = Statevector(grover(marked)).probabilities_dict()
    assert found.get(marked, 0) == pytest.approx(121 / 128)


def test_ising_step_is_a_product_of_exponentials():
    def exponential(label, angle):
        return np.cos(angle) * np.eye(4) - 1j * np.sin(angle) * Pauli(label).to_matrix()

    expected = exponential("XI", 0.2) @ exponential("IX", 0.2) @ exponential("ZZ", 0.3)
    assert Operator(ising_step(2, 0.3, 0.2)).equiv(expected)
