"""The inverse and the controlled form of a list of operations, exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from qcanon.errors import QcanonError
from qcanon.read.from_qiskit.labels import labelled
from qcanon.read.from_qiskit.library import CLASSES, CONTROLLED_X, NAMES, gate_matrix
from qcanon.read.from_qiskit.ops import FLOW, OPAQUE, PHASE, Op, check_count, opaque, placed
from qcanon.read.from_qiskit.synthesis import decompose, pauli_rotation

# Each controlled gate as its number of controls and the gate that they control.
_PARTS = {
    **{name: (count, "x") for count, name in enumerate(CONTROLLED_X)},
    **{f"c{name}": (1, name) for name in ("y", "z", "h", "sx", "swap")},
    **{f"c{name}": (1, name) for name in ("rx", "ry", "rz", "p", "u1", "u3")},
    "c3sqrtx": (3, "sx"),
}
_WHOLES = {parts: name for name, parts in _PARTS.items()}


def _check_modifiable(op: Op) -> None:
    if op.bits or op.condition or op.name in ("reset", FLOW):
        message = "only gates can be inverted or controlled, not measurements, resets or conditions"
        raise QcanonError("invalid", message)


def _inverse(op: Op) -> list[Op]:
    _check_modifiable(op)
    if op.name == PHASE:
        return [op._replace(angles=(-op.angles[0],))]
    if op.name.startswith(OPAQUE):
        return [opaque(f"inv @ {labelled(op).name.removeprefix(OPAQUE)}", op.qubits)]
    gate = CLASSES[op.name](*op.angles).inverse()
    if name := NAMES.get(gate.base_class):
        return [Op(name, op.qubits, tuple(map(float, gate.params)))]
    return placed(decompose(gate_matrix(op.name, op.angles).conj().T), op.qubits)


def inverse(ops: Sequence[Op]) -> list[Op]:
    """The operations that undo `ops`."""
    return [undone for op in reversed(ops) for undone in _inverse(op)]


def on_state(ops: list[Op], controls: Sequence[int], state: int) -> list[Op]:
    """Operations that fire on all ones, made to fire where control k holds bit k of `state`."""
    flips = [Op("x", (qubit,)) for k, qubit in enumerate(controls) if not state >> k & 1]
    return flips + ops + flips


def controlled(
    ops: Iterable[Op], controls: tuple[int, ...], wide_x: Callable[[int], list[Op]]
) -> list[Op]:
    """`ops` where the controls are all 1. `wide_x(n)` is X on qubit n under n controls."""
    result: list[Op] = []
    for op in ops:
        result += _controlled(op, controls, wide_x)
        check_count(len(result))
    return result


def _controlled(op: Op, controls: tuple[int, ...], wide_x: Callable[[int], list[Op]]) -> list[Op]:
    _check_modifiable(op)
    if not controls:
        return [op]
    if op.name.startswith(OPAQUE):
        label = f"ctrl({len(controls)}) @ {labelled(op).name.removeprefix(OPAQUE)}"
        return [opaque(label, controls + op.qubits)]
    if op.name == PHASE:
        return _controlled(Op("p", controls[-1:], op.angles), controls[:-1], wide_x)

    own, name = _PARTS.get(op.name, (0, op.name))
    controls, targets = controls + op.qubits[:own], op.qubits[own:]
    if whole := _WHOLES.get((len(controls), name)):
        return [Op(whole, controls + targets, op.angles)]
    if name == "x":
        return placed(wide_x(len(controls)), controls + targets)
    if name in ("ry", "rz"):
        # X R(−θ/2) X R(θ/2) = R(θ), and without the two X it is nothing.
        flip = _controlled(Op("x", targets), controls, wide_x)
        half = op.angles[0] / 2
        return [Op(name, targets, (half,)), *flip, Op(name, targets, (-half,)), *flip]
    if name == "swap":
        outer = Op("cx", targets[::-1])
        return [outer, *_controlled(Op("cx", targets), controls, wide_x), outer]
    if name in ("rxx", "rzz"):
        parts = pauli_rotation(name[1:].upper(), targets, op.angles[0])
    else:
        parts = placed(decompose(gate_matrix(name, op.angles)), targets)
    return controlled(parts, controls, wide_x)
