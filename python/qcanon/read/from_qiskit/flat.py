"""The quick way for a circuit that is a flat list of library gates with numbers for angles.

The general walk makes several Python objects for each gate. This one only fills three lists, which
cross into the core at once. At anything else it gives up, and leaves all errors to that walk.

It looks at each gate's Python object, as that walk does. Qiskit's own record of an instruction
(`name`, `params` and `is_standard_gate`, which is also all that its C API shows) is quicker to
reach, but takes a subclass for its parent, and misses an angle that was changed in place.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Barrier, ControlledGate, Delay, Measure, Reset

from qcanon import _core
from qcanon.read.from_qiskit.layout import wiring
from qcanon.read.from_qiskit.library import CLASSES

_REALS = {float, int, np.float64}


class _Shape(NamedTuple):
    """What an instruction of a known class must have."""

    name: str
    qubits: int
    angles: int = 0
    bits: int = 0
    control_state: int = 0
    """All ones for a gate with controls, and otherwise 0."""


def _shapes() -> dict[type, _Shape]:
    samples = [(Measure(), _Shape("measure", 1, bits=1)), (Reset(), _Shape("reset", 1))]
    for name, kind in CLASSES.items():
        qubits, angles = _core.GATES[name]
        gate = kind(*[0.0] * angles)
        state = gate.ctrl_state if isinstance(gate, ControlledGate) else 0
        samples.append((gate, _Shape(name, qubits, angles, 0, state)))
    # A gate without angles is usually one shared object, whose class is not the public one.
    return {kind: shape for one, shape in samples for kind in (type(one), one.base_class)}


_SHAPES = _shapes()


def read_flat(circuit: QuantumCircuit, *, on_device: bool) -> _core.Circuit | None:
    """The circuit as `convert` gives it, or None if it needs the general walk."""
    phase = circuit.global_phase
    if circuit.num_vars or type(phase) not in _REALS or not math.isfinite(phase):
        return None
    places, swaps = wiring(circuit, on_device=on_device)
    index = dict(zip(circuit.qubits, places, strict=True))
    index |= {bit: position for position, bit in enumerate(circuit.clbits)}

    names: list[str] = []
    operands: list[Any] = []
    angles: list[Any] = []
    # Iterating over `data` itself would call Python for each item.
    for step in circuit.data[:]:
        operation = step.operation
        shape = _SHAPES.get(type(operation))
        if shape is None:
            if type(operation) in (Barrier, Delay):
                continue
            return None
        name, qubit_count, angle_count, bit_count, control_state = shape
        qubits, bits, values = step.qubits, step.clbits, operation.params
        if len(qubits) != qubit_count or len(bits) != bit_count or len(values) != angle_count:
            return None
        if control_state and operation.ctrl_state != control_state:
            return None
        names.append(name)
        operands += qubits + bits
        angles += values
    if not _REALS.issuperset(map(type, angles)):
        return None
    names += ["swap"] * len(swaps)
    wires = [*map(index.__getitem__, operands), *(qubit for op in swaps for qubit in op.qubits)]
    return _core.Circuit.of_columns(circuit.num_qubits, circuit.num_clbits, names, wires, angles)
