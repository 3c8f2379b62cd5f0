"""Library gates that stand for a native gate while a circuit is read.

An `rz` by an angle that no circuit has says which gate it is. One more `rz` follows for each angle,
and a `z` on each further qubit.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from qcanon.errors import QcanonError
from qcanon.mutation.lines import Line, Op, gate
from qcanon.mutation.natives import NATIVES

_TAGS = {name: 7_654_321.125 + number for number, name in enumerate(NATIVES)}
_NAMES = {tag: name for name, tag in _TAGS.items()}


def marker_steps(
    name: str, qubits: Sequence[Any], angles: Sequence[Any]
) -> list[tuple[str, Any, list[Any]]]:
    """The name, qubit and angles of each marker."""
    rotations = [("rz", qubits[0], [angle]) for angle in (_TAGS[name], *angles)]
    return rotations + [("z", qubit, []) for qubit in qubits[1:]]


def marker_definition(called: str, name: str) -> str:
    """A gate of OpenQASM that consists of them."""
    native = NATIVES[name]
    qubits, angles = (
        [f"a{k}" for k in range(native.qubits)],
        [f"p{k}" for k in range(native.angles)],
    )
    steps = marker_steps(name, qubits, angles)
    body = "".join(f"{one}({own[0]}) {q}; " if own else f"{one} {q}; " for one, q, own in steps)
    return f"gate {native.call(called)} {{ {body}}}\n"


def unmarked(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines, with native gates in place of their markers."""
    rest = iter(lines)
    for line in rest:
        if not (
            isinstance(line, Op) and line.name == "rz" and line.angles and line.angles[0] in _NAMES
        ):
            yield line
            continue
        name = _NAMES[line.angles[0]]
        qubits, angles = NATIVES[name][:2]
        ops = [op for op in islice(rest, angles + qubits - 1) if isinstance(op, Op)]
        formulas = [formula for op in ops[:angles] for formula in op.formulas]
        operands = [*line.qubits, *(qubit for op in ops[angles:] for qubit in op.qubits)]
        if (len(formulas), len(operands), len(set(operands))) != (angles, qubits, qubits):
            raise QcanonError("invalid", f"{name} was not read as one gate")
        yield gate(name, operands, formulas)._replace(condition=line.condition)
