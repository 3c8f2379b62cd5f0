"""The quick way for a circuit that is a flat list of library gates with numbers for angles.

The general walk makes several Python objects for each gate. This one is a loop in the bindings. At
anything else it gives up, and leaves all errors to that walk.

It looks at each gate's Python object, as that walk does. Qiskit's own record of an instruction
(`name`, `params` and `is_standard_gate`, which is also all that its C API shows) is quicker to
reach, but takes a subclass for its parent, and misses an angle that was changed in place.
"""

from __future__ import annotations

import math

from qiskit import QuantumCircuit
from qiskit.circuit import Barrier, CircuitInstruction, ControlledGate, Delay, Measure, Reset
from qiskit.circuit.library import SwapGate

from qcanon import _core
from qcanon.read.from_qiskit.layout import wiring
from qcanon.read.from_qiskit.library import CLASSES


def _classes() -> dict[type, tuple[str, int | None]]:
    """As `_core.Circuit.of_instructions` takes them."""
    samples = {name: kind(*[0.0] * _core.GATES[name][1]) for name, kind in CLASSES.items()}
    classes: dict[type, tuple[str, int | None]] = {Barrier: ("", None), Delay: ("", None)}
    for name, one in {**samples, "measure": Measure(), "reset": Reset()}.items():
        # A gate without angles is usually one shared, immutable object of a private class.
        classes[type(one)] = name, None
        classes[one.base_class] = name, one.ctrl_state if isinstance(one, ControlledGate) else None
    return classes


_CLASSES = _classes()


def read_flat(circuit: QuantumCircuit, *, on_device: bool) -> _core.Circuit | None:
    """The circuit as `convert` gives it, or None if it needs the general walk."""
    phase = circuit.global_phase
    if circuit.num_vars or not isinstance(phase, float | int) or not math.isfinite(phase):
        return None
    positions, swaps = wiring(circuit, on_device=on_device)
    places = dict(zip(circuit.qubits, positions, strict=True))
    # Iterating over `data` itself would call Python for each item.
    steps = circuit.data[:]
    if swaps:
        qubit_at = {position: qubit for qubit, position in places.items()}
        steps += [CircuitInstruction(SwapGate(), [qubit_at[k] for k in op.qubits]) for op in swaps]
    places |= {bit: position for position, bit in enumerate(circuit.clbits)}
    qubits, bits = circuit.num_qubits, circuit.num_clbits
    return _core.Circuit.of_instructions(qubits, bits, steps, _CLASSES, places)
