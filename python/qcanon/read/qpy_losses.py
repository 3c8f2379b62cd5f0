"""What QPY does not keep of a gate.

It stores a gate of Qiskit's library as a class, parameters and a label, and loads it by calling the
class. Any other argument comes back as its default, so two different gates can load as one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from qiskit import QuantumCircuit
from qiskit.circuit import (
    AnnotatedOperation,
    ControlFlowOp,
    ControlledGate,
    Gate,
    Instruction,
    library,
)

from qcanon.errors import QcanonError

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
_DAGGER = " Dg"
_CONTROLLED_INVERSE = re.compile(r"state_preparation_dg(_o\d+)?$")

_Labelled: TypeAlias = tuple[Any, str | None]
"""An operation and the label that it was saved with, or None where loading drops that."""


def _kind(operation: Any) -> type:
    return getattr(operation, "base_class", type(operation))


def _parts(operation: Any, label: str | None) -> Iterator[_Labelled]:
    """The operation, and all that QPY stores inside it."""
    yield operation, label
    if isinstance(operation, ControlFlowOp):
        for block in operation.blocks:
            yield from _operations(block)
    elif isinstance(operation, AnnotatedOperation):
        yield from _parts(operation.base_op, None)
    elif _kind(operation) in (Gate, Instruction, ControlledGate):
        # With open controls, `definition` is a copy.
        if operation._definition is not None:
            yield from _operations(operation._definition)
        if getattr(operation, "base_gate", None) is not None:
            is_inverse = _CONTROLLED_INVERSE.search(operation.name)
            yield from _parts(operation.base_gate, _INVERTED if is_inverse else None)


def _operations(circuit: QuantumCircuit) -> Iterator[_Labelled]:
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
    kind = _kind(operation)
    name = kind.__name__
    if kind is library.StatePreparation:
        is_unclear = label != _INVERTED and label.endswith(_DAGGER)
        return "whether this circuit's StatePreparation is inverted" if is_unclear else None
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
    dropped = _DAGGER if _DAGGER.encode() in content else ""
    undefined = set()
    for operation, label in _operations(circuit):
        if loss := _loss(operation, dropped if label is None else label):
            raise _refusal(loss)
        if _kind(operation) is library.StatePreparation and label == _INVERTED:
            operation._inverse, operation.definition = True, None
            operation.name = "state_preparation_dg"
        elif _kind(operation) in (Gate, Instruction) and operation.definition is None:
            undefined.add(operation.name)
    return undefined


def without_losses(circuit: QuantumCircuit) -> QuantumCircuit:
    """The circuit with its own gates that QPY would not keep given by their definitions."""
    result = circuit
    for index, step in enumerate(circuit.data):
        if not step.is_standard_gate() and _loss(gate := step.operation, step.label or ""):
            plain = Gate(f"{gate.name}_defined", gate.num_qubits, [])
            plain.definition = QuantumCircuit(gate.num_qubits).compose(gate.definition)
            result = circuit.copy() if result is circuit else result
            result.data[index] = step.replace(operation=plain)
    return result
