"""One way to run Qiskit's transpiler: a basis, an optimisation level, a seed and a device."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qcanon.errors import QcanonError
from qcanon.read.text import decode

DEFAULT_BASIS = ("u3", "cx")
DEFAULT_OPTIMIZATION_LEVEL = 3
DEFAULT_SEED = 0
_MOST_QUBITS = 16_384
_SHAPE = re.compile(r"(line|heavy-hex)(?::(\d+))?|(grid)(?::(\d+)x(\d+))?")


def _heavy_hex_qubits(distance: int) -> int:
    return (5 * distance * distance - 2 * distance - 1) // 2


def _read_edges(path: str) -> tuple[tuple[int, int], ...]:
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


def parse_basis(basis: str | Iterable[str]) -> tuple[str, ...]:
    """The gates of a basis, from a comma-separated list or from their names.

    Raises:
        QcanonError: If there is none, or Qiskit does not know one of them.
    """
    from qiskit.circuit.library import get_standard_gate_name_mapping

    names = tuple(basis.replace(",", " ").split() if isinstance(basis, str) else basis)
    known = get_standard_gate_name_mapping()
    wrong = [name for name in names if name not in known]
    if wrong or not names:
        fault = f"has the unknown gate '{wrong[0]}'" if wrong else "is empty"
        raise QcanonError("option", f"the basis {fault}; list Qiskit's gates, as in rz,sx,x,cz")
    return names


@dataclass(frozen=True)
class Configuration:
    """The arguments of one `qiskit.transpile`. It is hashable and picklable."""

    basis: tuple[str, ...] = DEFAULT_BASIS
    optimization_level: int = DEFAULT_OPTIMIZATION_LEVEL
    seed: int = DEFAULT_SEED
    coupling: Coupling | None = None
    """None connects every pair of qubits."""

    def __post_init__(self) -> None:
        if self.optimization_level not in range(4):
            message = f"the optimization level is {self.optimization_level}; give 0 to 3"
            raise QcanonError("option", message)
        if not (isinstance(self.seed, int) and 0 <= self.seed < 1 << 63):
            raise QcanonError("option", f"the seed is {self.seed}; give 0 to 2^63 - 1")

    def __str__(self) -> str:
        text = f"basis={','.join(self.basis)} level={self.optimization_level} seed={self.seed}"
        return f"{text} coupling={self.coupling.name}" if self.coupling else text

    def keywords(self, qubits: int) -> dict[str, Any]:
        """The keywords of `qiskit.transpile` for a circuit of this width, as plain JSON values."""
        return {
            "basis_gates": list(self.basis),
            "optimization_level": self.optimization_level,
            "seed_transpiler": self.seed,
            "coupling_map": self.coupling.edges(qubits) if self.coupling else None,
        }


def configurations(
    basis: str | Sequence[str] | None = None,
    optimization_level: int | None = None,
    seed: int | Iterable[int] | None = None,
    coupling: str | os.PathLike[str] | None = None,
) -> list[Configuration]:
    """Every basis under every seed, without repeats. What is None or empty takes its default.

    Args:
        basis: A comma-separated list of gates, or several such lists.
        optimization_level: Qiskit's, 0 to 3.
        seed: One `seed_transpiler`, or several.
        coupling: As `Coupling.parse` reads it.

    Raises:
        QcanonError: If one of them is out of range.
    """
    bases = [parse_basis(text) for text in ([basis] if isinstance(basis, str) else basis or ())]
    seeds = [seed] if isinstance(seed, int) else list(seed or ())
    level = DEFAULT_OPTIMIZATION_LEVEL if optimization_level is None else optimization_level
    device = None if coupling is None else Coupling.parse(coupling)
    return [
        Configuration(gates, level, number, device)
        for gates in dict.fromkeys(bases or [DEFAULT_BASIS])
        for number in dict.fromkeys(seeds or [DEFAULT_SEED])
    ]
