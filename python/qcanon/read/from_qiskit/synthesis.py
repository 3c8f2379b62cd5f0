"""Exact decompositions into `ry`, `rz` and `cx`, global phase included.

Qiskit's own synthesis snaps a matrix to a cheaper one nearby, which can erase a difference of
1e-5. This is the plain quantum Shannon decomposition, with no shortcut: every step is backward
stable, so the error is that of double-precision arithmetic.

The core decomposes the matrices of OpenQASM files by other rules. The two cannot share them: a hash
depends on the gates that a matrix becomes, and released hashes are frozen.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cossin, schur

from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.library import Matrix
from qcanon.read.from_qiskit.ops import Op, phase, placed

# Qiskit takes matrices that are unitary to about 1e-5, such as those typed with few digits.
_UNITARITY = 1e-4


def _rotation(name: str, angle: float, qubit: int) -> list[Op]:
    return [Op(name, (qubit,), (float(angle),))] if angle else []


def multiplexed(
    name: str, angles: NDArray[np.float64], controls: Sequence[int], target: int
) -> list[Op]:
    """`ry` or `rz` by `angles[k]` where the controls, lowest bit first, hold k."""
    if not controls:
        return _rotation(name, angles[0], target)
    low, high = np.split(angles, 2)
    common = multiplexed(name, (low + high) / 2, controls[:-1], target)
    signed = multiplexed(name, (low - high) / 2, controls[:-1], target)
    flip = Op("cx", (controls[-1], target))
    return [*common, flip, *signed, flip] if signed else common


def diagonal(phases: NDArray[np.float64]) -> list[Op]:
    """Multiplies basis state k by exp(i·phases[k])."""
    ops = []
    for qubit in reversed(range(len(phases).bit_length() - 1)):
        low, high = np.split(phases, 2)
        ops += multiplexed("rz", high - low, range(qubit), qubit)
        phases = (low + high) / 2
    return ops + phase(phases[0])


def pauli_rotation(paulis: str, qubits: Sequence[int], angle: float) -> list[Op]:
    """exp(−i·angle·P/2), where P has the letter `paulis[k]` (X, Y or Z) on `qubits[k]`."""
    if not qubits:
        return phase(-angle / 2)
    turned = [
        (letter, qubit) for letter, qubit in zip(paulis, qubits, strict=True) if letter != "Z"
    ]
    into = [Op("h" if letter == "X" else "sx", (qubit,)) for letter, qubit in turned]
    back = [Op("h" if letter == "X" else "sxdg", (qubit,)) for letter, qubit in turned]
    parity = [Op("cx", (qubit, qubits[-1])) for qubit in qubits[:-1]]
    return [*into, *parity, *_rotation("rz", angle, qubits[-1]), *parity, *back]


def _euler_angles(matrix: Matrix) -> tuple[float, float, float, float]:
    """The angles of `rz`, `ry` and `rz` in the order applied, and the global phase."""
    overall = cmath.phase(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]) / 2
    sine, cosine = matrix[1] * cmath.exp(-1j * overall)
    total, difference = (cmath.phase(entry) if entry else 0.0 for entry in (cosine, sine))
    return total - difference, 2 * math.atan2(abs(sine), abs(cosine)), total + difference, overall


def multiplexer(blocks: Sequence[Matrix], controls: Sequence[int]) -> list[Op]:
    """The 2×2 `blocks[k]` on qubit 0 where the controls, lowest bit first, hold k."""
    first, middle, last, overall = np.array([_euler_angles(block) for block in blocks]).T
    return [
        *multiplexed("rz", first, controls, 0),
        *multiplexed("ry", middle, controls, 0),
        *multiplexed("rz", last, controls, 0),
        *placed(diagonal(overall), controls),
    ]


def _block_diagonal(low: Matrix, high: Matrix, top: int) -> list[Op]:
    """low ⊕ high = (V ⊕ V)(D ⊕ D†)(W ⊕ W), where low·high† = V D² V†."""
    # Schur vectors stay orthogonal where eigenvalues coincide; those of `eig` do not.
    triangle, vectors = schur(low @ high.conj().T, output="complex")
    angles = np.angle(np.diag(triangle))
    first = np.exp(0.5j * angles)[:, None] * (vectors.conj().T @ high)
    return _shannon(first) + multiplexed("rz", -angles, range(top), top) + _shannon(vectors)


def _shannon(matrix: Matrix) -> list[Op]:
    if len(matrix) == 1:
        return phase(cmath.phase(matrix[0, 0]))
    if len(matrix) == 2:
        return multiplexer([matrix], ())
    half = len(matrix) // 2
    top = half.bit_length() - 1
    after, angles, before = cossin(matrix, p=half, q=half, separate=True)
    return [
        *_block_diagonal(before[0], before[1], top),
        *multiplexed("ry", 2 * angles, range(top), top),
        *_block_diagonal(after[0], after[1], top),
    ]


def decompose(matrix: Matrix) -> list[Op]:
    """The unitary nearest to `matrix`, in under 3·4ⁿ gates on qubits 0 to n − 1."""
    identity = np.eye(len(matrix))
    fault = np.abs(matrix.conj().T @ matrix - identity).max()
    if not fault <= _UNITARITY:
        raise QcanonError("invalid", "a gate's matrix is not unitary; give it a unitary one")
    if fault > 1e-14:
        left, _, right = np.linalg.svd(matrix)
        matrix = left @ right
    return _shannon(matrix)
