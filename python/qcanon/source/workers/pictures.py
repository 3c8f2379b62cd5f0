"""A *picture* of what came out of a call: its circuits, and a digest of everything else.

Whatever a picture leaves out can become a false `equivalent`. So it is taken by pickling, which
reaches all that an object holds, and only circuits and gates are set aside for the core.
"""

from __future__ import annotations

import io
import pickle
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import xxhash
from qiskit import QuantumCircuit
from qiskit.circuit import (
    AnnotatedOperation,
    Bit,
    ControlFlowOp,
    ControlledGate,
    Gate,
    Instruction,
    ParameterExpression,
    ParameterVector,
    Register,
)

from qcanon import _core
from qcanon.read.from_qiskit import lowered

_USUAL_ATTRIBUTES = {*vars(QuantumCircuit()), *vars(Gate("gate", 1, []))}


class Lowered(NamedTuple):
    """A circuit as the core's statements, which can be pickled."""

    qubits: int
    bits: int
    ops: list[Any]
    variable_bits: int
    is_gate: bool
    """Whether it stands for a gate, which may meet any state."""

    def for_core(self) -> _core.Circuit:
        """The same, as the core takes it."""
        return _core.Circuit(self.qubits, self.bits, self.ops, self.variable_bits)


class Picture(NamedTuple):
    """The output of a call."""

    circuits: list[Lowered]
    rest: str


def _unnumbered(value: object) -> str:
    """Qiskit names registers and circuits by a counter, which differs from run to run."""
    return re.sub(r"""(["'][a-z]+)-?\d+(["'])""", r"\1\2", repr(value))


def _added_attributes(value: object) -> dict[str, object]:
    """What a subclass or its user has put on a circuit or a gate, such as another circuit."""
    return {name: one for name, one in vars(value).items() if name not in _USUAL_ATTRIBUTES}


def _own_gates(operation: object) -> Iterator[Instruction]:
    """The gates, at any depth, whose classes are not Qiskit's."""
    parts: list[Any] = []
    if isinstance(operation, QuantumCircuit):
        parts = [one.operation for one in operation.data if not one.is_standard_gate()]
    elif isinstance(operation, ControlFlowOp):
        parts = list(operation.blocks)
    elif isinstance(operation, AnnotatedOperation):
        parts = [operation.base_op]
    elif isinstance(operation, Instruction):
        if not operation.base_class.__module__.startswith("qiskit."):
            yield operation
            parts = [operation.definition]
        else:
            # Qiskit's lazy definitions are left unbuilt: they hold none of the user's gates.
            is_controlled = isinstance(operation, ControlledGate)
            parts = [operation.base_gate if is_controlled else operation._definition]
    for part in parts:
        yield from _own_gates(part)


class _Photographer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        # Without the memo, the bytes do not depend on which equal objects are the same object.
        self.fast = True
        self.circuits: list[Lowered] = []

    def _set_aside(self, circuit: QuantumCircuit, *, is_gate: bool) -> None:
        sizes = circuit.num_qubits, circuit.num_clbits
        self.circuits.append(Lowered(*sizes, *lowered(circuit), is_gate))

    def _circuit(self, circuit: QuantumCircuit, *, is_gate: bool) -> list[object]:
        """Sets a circuit aside, and gives all of it that the core does not see."""
        self._set_aside(circuit, is_gate=is_gate)
        unseen: list[object] = [
            _unnumbered((circuit.qregs, circuit.cregs)),
            [parameter.name for parameter in circuit.parameters],
            circuit.metadata,
            _added_attributes(circuit),
        ]
        for gate in _own_gates(circuit):
            unseen.append(_added_attributes(gate))
            # The core reads such a gate by its matrix, but a compiler takes its definition.
            if hasattr(gate, "__array__") and gate.definition is not None:
                self._set_aside(gate.definition, is_gate=True)
        return unseen

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, Instruction):
            holder = QuantumCircuit(value.num_qubits, value.num_clbits)
            holder.append(value, holder.qubits, holder.clbits)
            return type(value).__name__, self._circuit(holder, is_gate=True)
        if isinstance(value, QuantumCircuit):
            return self._circuit(value, is_gate=False)
        if isinstance(value, Bit | Register):
            return _unnumbered(value)
        # A parameter's pickle has a random identity in it.
        return str(value) if isinstance(value, ParameterExpression | ParameterVector) else None


def picture_of(output: object) -> Picture:
    """Finds the circuits and gates in any object that can be pickled."""
    file = io.BytesIO()
    photographer = _Photographer(file)
    photographer.dump(output)
    return Picture(photographer.circuits, xxhash.xxh3_128_hexdigest(file.getvalue()))
