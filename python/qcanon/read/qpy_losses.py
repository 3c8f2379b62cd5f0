"""What QPY does not keep of a gate.

It stores a gate of Qiskit's library as a class, parameters and a label, and loads it by calling the
class. Any other argument comes back as its default, so two different gates can load as one.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from qiskit import QuantumCircuit
from qiskit.circuit import (
    AnnotatedOperation,
    CircuitInstruction,
    ControlFlowOp,
    ControlledGate,
    Gate,
    Instruction,
    library,
)
from qiskit.synthesis import QDrift

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.library import gives_matrix

# The classes that QPY keeps whole. They go by name, since not every Qiskit has them all.
_KEPT = {
    *(gate.base_class.__name__ for gate in library.get_standard_gate_name_mapping().values()),
    *("C3XGate", "C4XGate", "MCXGate", "MCXGrayCode", "MCXRecursive", "MCPhaseGate", "MCU1Gate"),
    *("DiagonalGate", "HamiltonianGate", "UnitaryGate", "UCRXGate", "UCRYGate", "UCRZGate"),
    *("PauliEvolutionGate", "PauliGate", "PauliProductMeasurement", "PauliProductRotationGate"),
    *("GraphStateGate", "LinearFunction", "PermutationGate", "QFTGate", "RVGate"),
    *("Barrier", "Initialize", "UniformSuperpositionGate"),
}
_INVERTED = "State Preparation Dg"
# What inverting adds to a label of the user's. Inverting again does not take it off.
DAGGER = " Dg"
_CONTROLLED_INVERSE = re.compile(r"state_preparation_dg(_o\d+)?$")

_Labelled: TypeAlias = tuple[Any, str | None]
"""An operation and the label that it was saved with, or None where loading drops that."""


def kind_of(operation: Any) -> type:
    """Its public class."""
    return getattr(operation, "base_class", type(operation))


def _parts(operation: Any, label: str | None) -> Iterator[_Labelled]:
    """The operation, and all that QPY stores inside it."""
    yield operation, label
    if isinstance(operation, ControlFlowOp):
        for block in operation.blocks:
            yield from operations(block)
    elif isinstance(operation, AnnotatedOperation):
        yield from _parts(operation.base_op, None)
    elif kind_of(operation) in (Gate, Instruction, ControlledGate):
        # With open controls, `definition` is a copy.
        if operation._definition is not None:
            yield from operations(operation._definition)
        if getattr(operation, "base_gate", None) is not None:
            is_inverse = _CONTROLLED_INVERSE.search(operation.name)
            yield from _parts(operation.base_gate, _INVERTED if is_inverse else None)


def operations(circuit: QuantumCircuit) -> Iterator[_Labelled]:
    """Every operation at any depth, but for the standard gates."""
    for step in circuit.data:
        if not step.is_standard_gate():
            if step.operation.num_qubits != len(step.qubits):
                raise _refusal(f"the width of '{step.name}'")
            yield from _parts(step.operation, step.label or "")


def _refusal(what: str) -> QcanonError:
    message = f"QPY does not keep {what}; decompose that gate before saving the circuit"
    return QcanonError("invalid", message)


def _loss(operation: Any, label: str) -> str | None:
    """What cannot be known of this operation once it has been through QPY."""
    kind = kind_of(operation)
    name = kind.__name__
    if kind is library.StatePreparation:
        is_unclear = label != _INVERTED and label.endswith(DAGGER)
        return "whether this circuit's StatePreparation is inverted" if is_unclear else None
    if kind is library.PauliEvolutionGate and isinstance(operation.synthesis, QDrift):
        return "the terms that QDrift has drawn"
    if name in _KEPT or getattr(library, name, None) is not kind:
        return None
    if name == "MCXVChain":
        has_ancillas = operation.num_ctrl_qubits > 2
        return "whether the ancillas of an MCXVChain are dirty" if has_ancillas else None
    return f"the arguments of a {name}"


def restore(circuit: QuantumCircuit, content: bytes) -> set[str]:
    """Puts back, in a circuit just loaded from `content`, what its labels tell of what was lost.

    Returns:
        The names of the gates without a definition, which may have had a matrix.

    Raises:
        QcanonError: If it holds a gate that could have been another before it was saved.
    """
    dropped = DAGGER if DAGGER.encode() in content else ""
    undefined = set()
    for operation, label in operations(circuit):
        if loss := _loss(operation, dropped if label is None else label):
            raise _refusal(loss)
        if kind_of(operation) is library.StatePreparation and label == _INVERTED:
            operation._inverse, operation.definition = True, None
            operation.name = "state_preparation_dg"
        elif kind_of(operation) in (Gate, Instruction) and operation.definition is None:
            undefined.add(operation.name)
    return {name for name in undefined if not _core.native_instruction(name)}


def _is_lossy(operation: Any) -> bool:
    """Whether an operation in memory would come back from QPY as another, or be refused."""
    kind = kind_of(operation)
    if kind is library.StatePreparation:
        return bool(operation._inverse) or (operation.label or "").endswith(DAGGER)
    if kind.__module__.startswith("qiskit."):
        return _loss(operation, "") is not None
    # A class of the user's loses its matrix, and is taken for any of Qiskit's that has its name.
    has_only_matrix = gives_matrix(operation) and operation.definition is None
    return has_only_matrix or hasattr(library, kind.__name__)


def _substitute(operation: Any) -> Any:
    """An operation with the same effect that QPY keeps, or None if it keeps this one."""
    if isinstance(operation, ControlFlowOp):
        return with_blocks(operation, without_losses)
    if isinstance(operation, AnnotatedOperation):
        base = _substitute(operation.base_op)
        return None if base is None else AnnotatedOperation(base, operation.modifiers)
    is_lossy = _is_lossy(operation)
    if not is_lossy and hasattr(library, kind_of(operation).__name__):
        return None
    if (definition := getattr(operation, "definition", None)) is None:
        is_matrix = is_lossy and gives_matrix(operation)
        return library.UnitaryGate(operation.to_matrix()) if is_matrix else None
    inner, base = without_losses(definition), getattr(operation, "base_gate", None)
    if not is_lossy and inner is definition and (base is None or _substitute(base) is None):
        return None
    name, qubits, bits = f"{operation.name}_defined", operation.num_qubits, operation.num_clbits
    is_gate = isinstance(operation, Gate)
    plain = Gate(name, qubits, []) if is_gate else Instruction(name, qubits, bits, [])
    plain.definition = QuantumCircuit(qubits, bits).compose(inner)
    return plain


def with_blocks(operation: Any, change: Callable[[QuantumCircuit], QuantumCircuit]) -> Any:
    """Control flow with each of its blocks changed, or None if all stay."""
    old = operation.blocks
    new = list(map(change, old))
    return None if all(map(operator.is_, new, old)) else operation.replace_blocks(new)


def without_losses(circuit: QuantumCircuit) -> QuantumCircuit:
    """The circuit with each gate that QPY would not keep given by its definition or its matrix."""
    return with_replacements(circuit, lambda step: _substitute(step.operation))


def with_replacements(
    circuit: QuantumCircuit, replacement: Callable[[CircuitInstruction], Any]
) -> QuantumCircuit:
    """The circuit with each operation but the standard gates replaced, unless it gets None.

    If all stay, it is the circuit itself.
    """
    new = {
        index: step.replace(operation=other)
        for index, step in enumerate(circuit.data)
        if not step.is_standard_gate() and (other := replacement(step)) is not None
    }
    if not new:
        return circuit
    result = circuit.copy_empty_like()
    for index, step in enumerate(circuit.data):
        result.append(new.get(index, step), copy=False)
    return result
