"""Qiskit circuits as the core's flat lists of library gates.

Whatever is lost here can become a false `equivalent`, so nothing is taken on trust: library
gates are known by class and never by name, Qiskit's approximate syntheses give way to exact
ones, and what is not understood becomes an opaque operation whose label says all about it.
"""

from __future__ import annotations

from qiskit import QuantumCircuit
from qiskit.exceptions import QiskitError

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read import limits
from qcanon.read.from_qiskit.layout import through_layout
from qcanon.read.from_qiskit.lower import Lowering


def convert(circuit: QuantumCircuit, *, on_device: bool = False) -> _core.Circuit:
    """The circuit, up to global phase, read through its transpiler layout if it has one.

    With `on_device`, it stays on the wires that it was routed onto.

    Raises:
        QcanonError: If it is malformed or over a limit.
    """
    qubits, bits = circuit.num_qubits, circuit.num_clbits
    limits.QUBITS.check(qubits)
    limits.BITS.check(bits)
    lowering = Lowering()
    try:
        ops = [op for op in lowering.circuit(circuit) if not op.is_phase]
        ops = ops if on_device else through_layout(ops, circuit)
    except RecursionError:
        raise QcanonError("limit", "its gates are nested too deeply; flatten them") from None
    except QiskitError as error:
        raise QcanonError("invalid", f"Qiskit cannot expand it: {error.message}") from error
    return _core.Circuit(qubits, bits, ops, lowering.variables.count)
