"""The pairs of qubits on which a device has a gate."""

from __future__ import annotations

import operator
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from qcanon.errors import QcanonError
from qcanon.mutation.program import Program
from qcanon.read.devices import Coupling

CouplingLike: TypeAlias = str | os.PathLike[str] | Iterable[Sequence[int]]


def parse_coupling(given: CouplingLike) -> Coupling:
    """A device as `--coupling` names it, or from its edges."""
    if isinstance(given, str | os.PathLike):
        return Coupling.parse(given)
    try:
        edges = tuple((operator.index(a), operator.index(b)) for a, b in given)
    except (TypeError, ValueError):
        edges = ()
    if not edges or any(a == b or min(a, b) < 0 for a, b in edges):
        message = "the coupling map is no list of edges; give pairs of different qubits"
        raise QcanonError("option", message)
    return Coupling("edges", "file", listed=edges)


class Edges:
    """The edges of a device among the qubits of one program.

    Raises:
        QcanonError: If the program was not routed onto that device.
    """

    def __init__(self, coupling: Coupling, program: Program) -> None:
        self._neighbours: dict[int, set[int]] = defaultdict(set)
        for a, b in coupling.edges(program.qubits):
            if max(a, b) < program.qubits:
                self._neighbours[a].add(b)
                self._neighbours[b].add(a)
        for op in program.ops:
            if len(op.qubits) > 1 and self.edge_at(op.qubits, op.qubits) != list(op.qubits):
                where = ", ".join(map(str, op.qubits))
                message = f"has {op.gate} on qubits {where}, which is no edge of the coupling map"
                raise QcanonError("option", f"{message}; route it onto that map first")

    def edge_at(self, beside: Sequence[int], wires: Iterable[int]) -> list[int] | None:
        """An edge from one of `wires` to the last of `beside`: their own, if they are one."""
        neighbours = self._neighbours[beside[-1]].intersection(wires)
        start = min(neighbours, key=lambda qubit: (qubit not in beside, qubit), default=None)
        return None if start is None else [start, beside[-1]]
