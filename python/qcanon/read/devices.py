"""The `--coupling` option: a device's shape, or a file of its edges."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from qcanon.errors import QcanonError
from qcanon.read.files_read import note
from qcanon.read.text import decode

_MOST_QUBITS = 16_384
_SHAPE = re.compile(r"(line|heavy-hex)(?::(\d+))?|(grid)(?::(\d+)x(\d+))?")


def _heavy_hex_qubits(distance: int) -> int:
    return (5 * distance * distance - 2 * distance - 1) // 2


def _read_edges(path: str) -> tuple[tuple[int, int], ...]:
    note([path])
    try:
        text = re.sub(r"#[^\r\n]*", "", decode(Path(path).read_bytes()))
    except OSError as error:
        shapes = "line[:N], grid[:RxC], heavy-hex[:D] or a file of edges"
        raise QcanonError("option", f"{error.strerror}; a coupling is {shapes}", path) from error
    words = re.findall(r"[^\s,\[\]()]+", text)
    if not words or len(words) % 2 or not all(word.isdecimal() for word in words):
        message = "is no list of edges; give pairs of qubit numbers, as `0 1` lines or as JSON"
        raise QcanonError("option", message, path)
    ends = [int(word) for word in words]
    edges = tuple(zip(ends[::2], ends[1::2], strict=True))
    for a, b in edges:
        if a == b or max(a, b) >= _MOST_QUBITS:
            message = f"has the edge {a} {b}; join two different qubits below {_MOST_QUBITS}"
            raise QcanonError("option", message, path)
    return edges


@dataclass(frozen=True)
class Coupling:
    """The pairs of qubits that a device can entangle. Every edge works in both directions."""

    name: str
    """As it was given."""
    shape: str
    """`line`, `grid`, `heavy-hex` or `file`."""
    size: tuple[int, ...] = ()
    """Length; rows and columns; or distance. If empty, the smallest that fits each circuit."""
    listed: tuple[tuple[int, int], ...] = ()
    """A file's edges."""

    @classmethod
    def parse(cls, text: str | os.PathLike[str]) -> Coupling:
        """Reads `line[:N]`, `grid[:RxC]`, `heavy-hex[:D]`, or the path of a file of edges.

        Raises:
            QcanonError: If it is none of these.
        """
        found = _SHAPE.fullmatch(text) if isinstance(text, str) else None
        if found is None:
            return cls(os.fspath(text), "file", listed=_read_edges(os.fspath(text)))
        shape, *numbers = filter(None, found.groups())
        size = tuple(map(int, numbers))
        if size:
            if shape == "heavy-hex" and size[0] % 2 == 0:
                raise QcanonError("option", f"the coupling {text} has an even distance; use an odd")
            qubits = _heavy_hex_qubits(size[0]) if shape == "heavy-hex" else math.prod(size)
            if not 2 <= qubits <= _MOST_QUBITS:
                message = f"the coupling {text} must have 2 to {_MOST_QUBITS} qubits"
                raise QcanonError("option", message)
        return cls(found[0], shape, size)

    def edges(self, qubits: int) -> list[list[int]]:
        """The directed edges of the device for a circuit of this width."""
        from qiskit.transpiler import CouplingMap

        qubits = max(qubits, 2)
        if self.shape == "line":
            device = CouplingMap.from_line(*self.size or (qubits,))
        elif self.shape == "grid":
            rows = math.isqrt(qubits)
            device = CouplingMap.from_grid(*self.size or (rows, -(-qubits // rows)))
        elif self.shape == "heavy-hex":
            fits = next(d for d in range(3, qubits + 3, 2) if _heavy_hex_qubits(d) >= qubits)
            device = CouplingMap.from_heavy_hex(*self.size or (fits,))
        else:
            both = {*self.listed, *((b, a) for a, b in self.listed)}
            return [list(edge) for edge in sorted(both)]
        return [list(edge) for edge in device.get_edges()]
