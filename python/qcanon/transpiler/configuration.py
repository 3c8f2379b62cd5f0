"""One way to run Qiskit's transpiler: a basis, an optimisation level, a seed and a device."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from qcanon.errors import QcanonError
from qcanon.read.devices import Coupling

DEFAULT_BASIS = ("u3", "cx")
DEFAULT_OPTIMIZATION_LEVEL = 3
DEFAULT_SEED = 0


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
