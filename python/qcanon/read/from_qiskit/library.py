"""The Qiskit classes of the core's gates, and the matrices of lists of them."""

from __future__ import annotations

import cmath
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from qiskit.circuit import ControlledGate, library
from qiskit.quantum_info import Operator

from qcanon import _core
from qcanon.read.from_qiskit.ops import PHASE, Op

Matrix: TypeAlias = NDArray[np.complex128]
"""Bit k of an index is qubit k, as in Qiskit."""

STANDARD: dict[str, Any] = {
    name: gate.base_class for name, gate in library.get_standard_gate_name_mapping().items()
}
"""Qiskit's standard gates. Their definitions are closed formulas, and exact."""

_OTHER_NAMES = {
    "c3x": library.C3XGate,
    "c4x": library.C4XGate,
    "c3sqrtx": library.C3SXGate,
    "rc3x": library.RC3XGate,
}
CLASSES: dict[str, Any] = {name: _OTHER_NAMES.get(name) or STANDARD[name] for name in _core.GATES}
NAMES: dict[Any, str] = {kind: name for name, kind in CLASSES.items()}

CONTROLLED_X = ("x", "cx", "ccx", "c3x", "c4x")
"""The gates that flip their last qubit, by their number of controls."""


def gives_matrix(gate: Any) -> bool:
    """Whether the class gives a matrix. Every `Gate` has `to_matrix`, if only to raise."""
    if type(gate).__module__ == "qiskit.qasm2.parse":
        # An OpenQASM 2 `gate` only multiplies out its definition, and fails on an opaque part.
        return False
    method = getattr(type(gate), "to_matrix", None)
    return hasattr(gate, "__array__") or method not in (None, ControlledGate.to_matrix)


@lru_cache(maxsize=256)
def gate_matrix(name: str, angles: tuple[float, ...]) -> Matrix:
    """The matrix of a library gate, global phase included."""
    return np.asarray(Operator(CLASSES[name](*angles)).data, dtype=np.complex128)


def evolve(ops: Iterable[Op], columns: Matrix) -> Matrix:
    """Each of the columns after the operations, which must be known unitaries."""
    qubits = len(columns).bit_length() - 1
    tensor = columns.reshape((2,) * qubits + (-1,))
    for op in ops:
        if op.name == PHASE:
            tensor = tensor * cmath.exp(1j * op.angles[0])
            continue
        axes = [qubits - 1 - qubit for qubit in reversed(op.qubits)]
        front = np.moveaxis(tensor, axes, range(len(axes)))
        product = gate_matrix(op.name, op.angles) @ front.reshape(1 << len(axes), -1)
        tensor = np.moveaxis(product.reshape(front.shape), range(len(axes)), axes)
    return tensor.reshape(columns.shape)


def matrix_of(ops: Iterable[Op], qubits: int) -> Matrix:
    """The matrix of operations that are known unitaries."""
    return evolve(ops, np.eye(1 << qubits, dtype=np.complex128))
