"""Qiskit circuits as the core's flat lists of library gates.

Whatever is lost here can become a false `equivalent`, so nothing is taken on trust: library
gates are known by class and never by name, Qiskit's approximate syntheses give way to exact
ones, and what is not understood becomes an opaque operation whose label says all about it.
"""

from __future__ import annotations

from typing import Any

from qiskit import QuantumCircuit
from qiskit.exceptions import QiskitError

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read import limits
from qcanon.read.from_qiskit.flat import read_flat
from qcanon.read.from_qiskit.layout import wiring
from qcanon.read.from_qiskit.lower import Lowering
from qcanon.read.from_qiskit.ops import placed
from qcanon.read.from_qiskit.parameters import named_as_before_export


def convert(circuit: QuantumCircuit, *, on_device: bool = False) -> _core.Circuit:
    """The core's circuit for what `lowered` gives."""
    if (flat := read_flat(circuit, on_device=on_device)) is not None:
        return flat
    ops, variable_bits = lowered(circuit, on_device=on_device)
    return _core.Circuit(circuit.num_qubits, circuit.num_clbits, ops, variable_bits)


def lowered(circuit: QuantumCircuit, *, on_device: bool = False) -> tuple[list[Any], int]:
    """The circuit's statements, and the number of hidden bits that its variables take.

    It is read up to global phase, and through its transpiler layout if it has one.
    With `on_device`, it stays on the wires that it was routed onto.

    Raises:
        QcanonError: If it is malformed or over a limit.
    """
    limits.QUBITS.check(circuit.num_qubits)
    limits.BITS.check(circuit.num_clbits)
    # Qiskit's importer leaves the item θ[3] of an exported vector named _θ_3_.
    escaped = [one.name for one in circuit.parameters if one.name.startswith("_")]
    circuit = named_as_before_export(circuit, escaped)
    lowering = Lowering()
    try:
        ops = [op for op in lowering.circuit(circuit) if not op.is_phase]
        if circuit.layout is not None:
            places, swaps = wiring(circuit, on_device=on_device)
            ops = placed(ops, places) + swaps
    except RecursionError:
        raise QcanonError("limit", "its gates are nested too deeply; flatten them") from None
    except QiskitError as error:
        raise QcanonError("invalid", f"Qiskit cannot expand it: {error.message}") from error
    return ops, lowering.variables.count
