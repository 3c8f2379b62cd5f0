"""Operations in the form that the core takes, and two more for global phases.

Phases are carried along because a control turns them into gates. They are dropped at the end.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from qcanon import _core
from qcanon.read import limits

OPAQUE = "opaque:"
PHASE = "gphase"
FLOW = "flow"

Condition: TypeAlias = tuple[tuple[tuple[int, bool], ...], bool]
"""Bits with the value that each must have, and whether the test is negated."""


class Op(NamedTuple):
    """A library gate, `measure`, `reset`, a phase, `FLOW`, or `OPAQUE` and a label."""

    name: str
    qubits: tuple[int, ...]
    angles: tuple[float, ...] = ()
    bits: tuple[int, ...] = ()
    condition: Condition | None = None
    detail: tuple[Any, ...] | None = None
    """What control flow or a gate with parameters really is, as `_core.pyi` describes."""
    unlabelled: tuple[str, Any] | None = None
    """A pattern for its label, and the unbound value that goes into it. Such a label is slow to
    make, and is needed only under a modifier."""

    @property
    def is_phase(self) -> bool:
        """Whether it is a global phase, bound or not: it acts on no qubit and no bit."""
        return not self.qubits and not self.bits and self.name != FLOW

    @property
    def is_known_unitary(self) -> bool:
        """Whether its matrix is known."""
        return self.condition is None and (self.name == PHASE or self.name in _core.GATES)


def phase(angle: float) -> list[Op]:
    """Multiplication by exp(i·angle)."""
    return [Op(PHASE, (), (float(angle),))] if angle else []


def opaque(label: str, qubits: Iterable[int], bits: Iterable[int] = ()) -> Op:
    """An operation of which only the label is known. Equal labels must mean equal effects."""
    return Op(OPAQUE + label, tuple(qubits), (), tuple(bits))


def placed(ops: Iterable[Op], qubits: Sequence[int]) -> list[Op]:
    """The operations with each qubit k moved to `qubits[k]`."""
    return [Op(op.name, tuple([qubits[k] for k in op.qubits]), *op[2:]) for op in ops]


def permuted(sources: Sequence[int]) -> list[Op]:
    """Swaps that bring to each qubit k what `sources[k]` held."""
    held = list(range(len(sources)))
    places = list(held)
    swaps = []
    for qubit, source in enumerate(sources):
        if (other := places[source]) != qubit:
            swaps.append(Op("swap", (qubit, other)))
            held[other] = held[qubit]
            places[held[other]] = other
    return swaps


def check_count(count: int) -> None:
    """Refuses more operations than the core would take, before they are written out."""
    limits.OPERATIONS.check(count)
