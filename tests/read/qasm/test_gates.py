"""Each library gate means Qiskit's matrix.

The operator is read back from the canonical form as `hash --show` prints it: rotations, and then a
Clifford that is given by where each X and Z comes from.
"""

import re
from random import Random

import numpy as np
import pytest
from qiskit.quantum_info import Pauli

import oracle
import qcanon
from circuits import LIBRARY, generic_angle, program, random_gate, special_angle


def pauli(spelling, width):
    """The matrix of a signed Pauli such as `-X0 Z3`."""
    letters = {int(qubit): letter for letter, qubit in re.findall(r"([XYZ])(\d+)", spelling)}
    label = "".join(letters.get(qubit, "I") for qubit in reversed(range(width)))
    return Pauli(label).to_matrix() * (-1 if spelling.startswith("-") else 1)


@pytest.mark.parametrize("name", LIBRARY)
def test_gate_has_qiskits_matrix(write, name):
    rng, width = Random(name), LIBRARY[name].num_qubits
    for angle in [generic_angle, special_angle] * 3:
        text = program(width, [random_gate(rng, width, angle, [name])])
        shown = qcanon.canonical_text(write(text), level="unitary", tolerance=1e-10)
        rotations = np.eye(2**width)
        for radians, axis in re.findall(r"rotate (\S+) (.*)", shown):
            half = float(radians) / 2
            rotations = (
                np.cos(half) * rotations - 1j * np.sin(half) * pauli(axis, width) @ rotations
            )
        clifford = oracle.operator(oracle.load(text), width) @ rotations.conj().T
        sources = dict(re.findall(r"([XZ]\d+) <- ([^,\n]+)", shown))
        for output in (f"{letter}{qubit}" for letter in "XZ" for qubit in range(width)):
            source = clifford.conj().T @ pauli(output, width) @ clifford
            assert np.abs(source - pauli(sources.get(output, output), width)).max() < 1e-7, text
