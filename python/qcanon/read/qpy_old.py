"""QPY from before Qiskit 2, which today's Qiskit loads wrongly in two ways.

Its reader for formats up to 12 drops open controls, the label that marks an inverse, and the
condition on a custom gate. Its reader for later formats keeps those, but turns a gate with `c_if`
into a block whose gate has the wrong qubits. So format 12 goes to the second reader where that can
be done, its blocks are mended, and a file of which the first reader drops something is refused.
"""

from __future__ import annotations

import io
import re
from contextlib import suppress
from typing import Any

from qiskit import QuantumCircuit, qpy
from qiskit.circuit import (
    CircuitInstruction,
    Clbit,
    ControlFlowOp,
    Gate,
    IfElseOp,
    Instruction,
    Qubit,
    library,
)

from qcanon.errors import QcanonError
from qcanon.read.qpy_headers import MAGIC
from qcanon.read.qpy_losses import DAGGER, kind_of, operations, with_blocks, with_replacements

_SECOND_READER = 13
# The record of a gate ends with its number of controls, their state, and its class.
_MANY_CONTROLS = re.compile(
    rb"(\0\0\0.)(....)MC(?:X|Phase|U1)(?:Gate|GrayCode|Recursive|VChain)", re.DOTALL
)


def load(content: bytes) -> QuantumCircuit:
    """The one circuit of a file of any format."""
    version, written_by = content[len(MAGIC) : len(MAGIC) + 2]
    if version == _SECOND_READER - 1:
        # The two formats differ only in expressions over parameters, on which this fails.
        with suppress(qpy.QpyError):
            return load(MAGIC + bytes([_SECOND_READER]) + content[len(MAGIC) + 1 :])
    (circuit,) = qpy.load(io.BytesIO(content))
    if version < _SECOND_READER and (loss := _dropped(circuit, content, version)):
        message = (
            f"from QPY of format {version}, Qiskit 2 does not load {loss}; "
            f"load it in Qiskit 1.4 and save it again with version={_SECOND_READER}"
        )
        raise QcanonError("invalid", message)
    if version >= _SECOND_READER and written_by < 2:
        return _mended(circuit, has_own_blocks=b"IfElseOp" in content)
    return circuit


def _dropped(circuit: QuantumCircuit, content: bytes, version: int) -> str | None:
    """What the first reader has dropped. Before format 5, no record has the state of controls."""
    for record in _MANY_CONTROLS.finditer(content) if version >= 5 else ():
        controls, state = (int.from_bytes(field, "big") for field in record.groups())
        if state != (1 << controls) - 1:
            return "the open controls of a gate with many controls"
    for operation, _ in operations(circuit):
        if kind_of(operation) is library.StatePreparation and DAGGER.encode() in content:
            return "whether a StatePreparation is inverted"
        if not isinstance(operation, ControlFlowOp) and getattr(operation, "condition", None):
            return f"the condition on '{operation.name}'"
    return None


def _mended(circuit: QuantumCircuit, has_own_blocks: bool) -> QuantumCircuit:
    """The circuit with each gate that had `c_if` on its block's wires in order, at any depth."""

    def replacement(step: CircuitInstruction) -> Any:
        operation = step.operation
        if isinstance(operation, ControlFlowOp):
            if (right := _block_of_c_if(step, circuit, has_own_blocks)) is not None:
                return operation.replace_blocks([_mended(right, has_own_blocks)])
            return with_blocks(operation, lambda block: _mended(block, has_own_blocks))
        if kind_of(operation) in (Gate, Instruction) and operation.definition is not None:
            operation.definition = _mended(operation.definition, has_own_blocks)
        return None

    return with_replacements(circuit, replacement)


def _block_of_c_if(
    step: CircuitInstruction, outer: QuantumCircuit, has_own_blocks: bool
) -> QuantumCircuit | None:
    """The right block, if this one's only gate names its wires by their numbers in `outer`."""
    block, *others = step.operation.blocks
    if not isinstance(step.operation, IfElseOp) or others or len(block.data) != 1:
        return None
    if any(bit._register is not None for bit in block.qubits):
        return None
    # Qiskit panics at a gate whose wires the block lacks.
    wide = block.copy()
    wide.add_bits([*(Qubit() for _ in outer.qubits), *(Clbit() for _ in outer.clbits)])
    qubits, bits = _wires(inner := wide.data[0], wide)
    is_in_order = (qubits, bits) == (list(range(len(qubits))), list(range(len(bits))))
    if is_in_order or (qubits, bits) != _wires(step, outer):
        return None
    fits = all(k < len(qubits) for k in qubits) and all(k < len(bits) for k in bits)
    if fits and has_own_blocks:
        message = "Qiskit 2 loads c_if wrongly, and here it cannot be told from if_test"
        raise QcanonError("invalid", f"{message}; export the circuit as OpenQASM 3 from Qiskit 1")
    result = QuantumCircuit(block.qubits[:], block.clbits[:])
    result.append(inner.replace(qubits=result.qubits, clbits=result.clbits))
    return result


def _wires(step: CircuitInstruction, circuit: QuantumCircuit) -> tuple[list[int], list[int]]:
    qubits, bits = ([circuit.find_bit(w).index for w in one] for one in (step.qubits, step.clbits))
    return qubits, bits
