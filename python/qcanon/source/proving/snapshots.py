"""A *snapshot* of all that a call leaves behind: its circuits, and every other value.

Whatever a snapshot misses can become a false `equivalent`. So it follows every reference, whether
or not the object can be pickled, and the rest must match even where the circuits are equivalent.
"""

from __future__ import annotations

import gc
import io
import re
from collections.abc import Iterator, Mapping
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, circuit
from qiskit.circuit import Gate, Instruction
from qiskit.converters import dag_to_circuit
from qiskit.dagcircuit import DAGCircuit
from qiskit.providers import Backend

from qcanon.errors import QcanonError
from qcanon.source.proving.circuits import PlainCircuit, Strictness

_USUAL_ATTRIBUTES = {*vars(QuantumCircuit()), *vars(Gate("gate", 1, []))}
_BY_TEXT = (str, bytes, int, range, type(None), circuit.Bit, circuit.Register)
_BY_TEXT += (circuit.ParameterExpression, circuit.ParameterVector)  # type: ignore[assignment]
_BY_NAME = (type, ModuleType, BuiltinFunctionType, Backend)
_MOST_VALUES = 500_000


def _gates_with_matrices(value: Any) -> Iterator[Instruction]:
    """The user's gates in a circuit or a gate, at any depth, that have a matrix of their own."""
    if isinstance(value, QuantumCircuit):
        parts = [one.operation for one in value.data if not one.is_standard_gate()]
    elif isinstance(value, Instruction) and not value.base_class.__module__.startswith("qiskit."):
        yield from [value] * hasattr(value, "__array__")
        parts = [value.definition]
    else:
        # Qiskit's lazy definitions are left unbuilt: they hold none of the user's gates.
        parts = [getattr(value, name, None) for name in ("base_op", "base_gate", "_definition")]
        parts += getattr(value, "blocks", ())
    for part in (one for one in parts if one is not None):
        yield from _gates_with_matrices(part)


class Snapshot:
    """`kept` is how strictly to compare a circuit that an object keeps for later use."""

    def __init__(self, kept: Strictness) -> None:
        self.circuits: list[PlainCircuit] = []
        self.numbers: list[complex] = []
        self.rest: list[str] = []
        self._kept, self._seen = kept, dict[int, object]()

    def forget(self) -> None:
        """Lets go of the objects seen so far, which may change, and may then be added again."""
        self._seen.clear()

    def has_the_rest_of(self, other: Snapshot) -> bool:
        """Whether the two differ in nothing but their circuits and the rounding of numbers."""
        return self.rest == other.rest and np.allclose(
            self.numbers, other.numbers, rtol=1e-12, atol=1e-12, equal_nan=True
        )

    def add(self, value: Any, path: str | None, strictness: Strictness) -> None:
        """Adds a value. `path` is the code by which a test would get at it, if there is any."""
        if len(self.rest) > _MOST_VALUES:
            raise QcanonError("limit", "its function's results are too large to compare")
        self.rest.append(type(value).__name__)
        if isinstance(value, float | complex | np.inexact):
            self.numbers.append(complex(value))
        elif isinstance(value, _BY_TEXT):
            # Qiskit names registers and circuits by a counter, which a mutant may advance.
            is_named = isinstance(value, circuit.Bit | circuit.Register)
            self.rest.append(re.sub(r"\d+(?=['\"])", "", repr(value)) if is_named else repr(value))
        elif isinstance(value, _BY_NAME):
            self.rest.append(getattr(value, "__name__", ""))
        elif isinstance(value, np.ndarray) and value.dtype.kind in "fc":
            self.rest.append(str(value.shape))
            self.numbers += value.ravel().tolist()
        elif id(value) not in self._seen:
            # The value is held, so that no other gets its id.
            self._seen[id(value)] = value
            for part, step, how in self._parts(value, path, strictness):
                self.add(part, path and step and path + step, how)

    def _parts(
        self, value: Any, path: str | None, strictness: Strictness
    ) -> Iterator[tuple[object, str | None, Strictness]]:
        """What a value holds, each with the code that leads from the value to it."""
        unnamed: Any = ()
        attributes = dict(getattr(value, "__dict__", ()))
        if isinstance(value, QuantumCircuit | Instruction):
            self.circuits.append(PlainCircuit.of(value, path, strictness))
            # The core reads such a gate by its matrix, but a compiler takes its definition.
            for gate in _gates_with_matrices(value):
                yield gate.definition, ".definition" if gate is value else None, Strictness.EXACT
            if isinstance(value, QuantumCircuit):
                unnamed = [value.qregs, value.cregs, value.metadata, [*value.parameters]]
            attributes = {k: v for k, v in vars(value).items() if k not in _USUAL_ATTRIBUTES}
        elif isinstance(value, DAGCircuit):
            unnamed = [dag_to_circuit(value)]
        elif isinstance(value, Mapping | list | tuple):
            for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
                yield key, None, strictness
                yield item, f"[{key!r}]" if isinstance(key, int | str) else None, strictness
        elif isinstance(value, set | frozenset):
            unnamed = sorted(value, key=repr)
        elif isinstance(value, FunctionType):
            unnamed = [value.__qualname__, value.__defaults__, *(value.__closure__ or ())]
        elif isinstance(value, io.IOBase) and not isinstance(value, io.StringIO | io.BytesIO):
            raise QcanonError("limit", "its function is given a file")
        elif isinstance(value, Iterator) and path == "result":
            unnamed = [item for _, item in zip(range(1000), value, strict=False)]
        elif type(value).__module__ != "logging":
            try:
                unnamed = [[*p] if isinstance(p, Iterator) else p for p in value.__reduce_ex__(4)]
            except Exception:  # What cannot be pickled still shows its references.
                unnamed = gc.get_referents(value)
        else:
            return
        for name, item in attributes.items():
            yield item, f".{name}" if name.isidentifier() else None, max(strictness, self._kept)
        yield from ((item, None, strictness) for item in unnamed)
