"""Instructions of IBM's devices, of Aer and of Qiskit's router, which have no definition."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from qiskit.circuit import CircuitInstruction, Qubit

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.library import gives_matrix
from qcanon.read.from_qiskit.ops import Op
from qcanon.read.from_qiskit.parameters import is_unbound

# These take any name with their prefix.
_IBM_CLASSES = {
    "MidCircuitMeasure": "measure",
    "MidCircuitReset": "reset",
    "MeasureReset": "measure_reset",
}


def native(operation: Any, bits: Sequence[int]) -> list[Op] | None:
    """What a device's own measurement or reset does, or one of Aer's `save_…`. None for others."""
    kind = getattr(operation, "base_class", type(operation))
    is_ibms = kind.__module__.startswith("qiskit_ibm_runtime.") and kind.__name__ in _IBM_CLASSES
    meaning = _IBM_CLASSES[kind.__name__] if is_ibms else _core.native_instruction(operation.name)
    if not meaning or getattr(operation, "definition", None) is not None or gives_matrix(operation):
        return None
    match meaning, operation.num_qubits, len(bits), len(getattr(operation, "params", ())):
        case "save", _, 0, _:
            return []
        case "reset", 1, 0, 0:
            return [Op("reset", (0,))]
        case "measure", 1, 1, 0:
            return [Op("measure", (0,), (), (bits[0],))]
        case "measure_reset", 1, 1, 0:
            return [Op("measure", (0,), (), (bits[0],)), Op("reset", (0,))]
    return None


def is_commuting_block(operation: Any) -> bool:
    """Whether it is a `Commuting2qBlock`. Importing that class would import the transpiler."""
    kind = type(operation)
    return kind.__name__ == "Commuting2qBlock" and kind.__module__.startswith("qiskit.")


def block_steps(step: CircuitInstruction, positions: Mapping[Qubit, int]) -> list[Any]:
    """The gates of a `Commuting2qBlock`. They name the qubits of the circuit that it was made for.

    Neither moving the block nor binding its parameters reaches them, so both are refused.
    """
    nodes = step.operation.node_block
    steps = [CircuitInstruction(node.op, node.qargs) for node in nodes]
    operands = [positions[qubit] for qubit in step.qubits]
    used = {qubit for inner in steps for qubit in inner.qubits}
    unbound = (value for inner in steps for value in inner.params if is_unbound(value))
    parameters = {parameter for value in unbound for parameter in value.parameters}
    is_in_place = used and used <= set(step.qubits) and operands == sorted(operands)
    if not is_in_place or not parameters.issuperset(step.params):
        message = "a Commuting2qBlock was moved or bound after it was made, and its gates were not"
        raise QcanonError("invalid", f"{message}; make the block last, or route it first")
    if isinstance(nodes, set):
        # The order of a set differs from run to run.
        steps.sort(key=lambda one: ([positions[q] for q in one.qubits], one.label or one.name))
    return steps
