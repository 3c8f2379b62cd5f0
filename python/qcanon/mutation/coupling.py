"""The pairs of qubits on which a device has a gate."""

from __future__ import annotations

import operator
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from qcanon.errors import QcanonError
from qcanon.mutation.qasm import Program
from qcanon.read.text import decode

CouplingLike: TypeAlias = str | os.PathLike[str] | Iterable[Sequence[int]]

# Two numbers, as in `0-1`, `0 1`, `[0, 1]` or `(0, 1)`.
_EDGE = re.compile(r"(\d{1,5})(?:[ \t]*-[ \t]*|\s*,\s*|[ \t]+)(\d{1,5})(?![\d-])")
_PUNCTUATION = re.compile(r"[\s,;()\[\]]*")
_EXAMPLE = "give pairs of qubits, as in 0-1,1-2, or a file that has them"


def _parsed(given: str | os.PathLike[str]) -> list[tuple[int, int]]:
    text, path = os.fspath(given), None
    if os.path.isfile(text):
        try:
            text, path = decode(Path(text).read_bytes()), text
        except OSError as error:
            raise QcanonError("io", f"cannot be read: {error.strerror}", text) from None
    if not _PUNCTUATION.fullmatch(_EDGE.sub("", text)):
        raise QcanonError("option", f"the coupling map is {text[:40]!r}; {_EXAMPLE}", path)
    return [(int(a), int(b)) for a, b in _EDGE.findall(text)]


class Coupling:
    """A coupling map. A gate that is added on an edge has its qubits in the order given.

    Raises:
        QcanonError: If it is not a list of pairs of two different qubits.
    """

    def __init__(self, given: CouplingLike) -> None:
        pairs = _parsed(given) if isinstance(given, str | os.PathLike) else given
        try:
            edges = [(operator.index(a), operator.index(b)) for a, b in pairs]
        except (TypeError, ValueError):
            edges = []
        if not edges or any(a == b or min(a, b) < 0 for a, b in edges):
            raise QcanonError("option", f"the coupling map is not a list of edges; {_EXAMPLE}")
        self._edges = set(edges)
        self._edges_at: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for edge in sorted(self._edges):
            for qubit in edge:
                self._edges_at[qubit].append(edge)

    def check(self, program: Program) -> None:
        """Refuses a program that was not routed onto this map."""
        for op in program.ops:
            qubits = tuple(op.qubits)
            if len(qubits) > 1 and not {qubits, qubits[::-1]} & self._edges:
                where = ", ".join(map(str, qubits))
                message = f"has {op.name} on qubits {where}, which is no edge of the coupling map"
                raise QcanonError("option", f"{message}; route it onto that map first")

    def edge_at(self, beside: Sequence[int], qubits: int) -> tuple[int, int] | None:
        """An edge at the last of `beside`, among `qubits` qubits: their own, if they have one."""
        edges = [edge for edge in self._edges_at[beside[-1]] if max(edge) < qubits]
        return min(edges, key=lambda edge: (set(edge) != set(beside), edge[1] != beside[-1]), default=None)
