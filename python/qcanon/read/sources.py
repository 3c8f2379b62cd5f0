"""Paths and Qiskit circuits, as the core takes them.

Paths pass through untouched, for the core to read on its own threads. Qiskit is never imported
just to test a type: whoever holds a `QuantumCircuit` has imported it already.
"""

from __future__ import annotations

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read.readers import read_foreign

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


@dataclass(frozen=True)
class Piped:
    """The content of a circuit file that has no path, such as standard input."""

    name: str
    content: bytes


class Generated(ABC):
    """A whole corpus that qcanon has made, and perhaps not written."""

    @abstractmethod
    def _written_to(self) -> str | None:
        """Its path, if it has one. The other methods are for a corpus that has none."""

    @abstractmethod
    def _open(self) -> _core.Corpus:
        """The corpus as the core takes it."""

    @abstractmethod
    def _files(self) -> list[tuple[str, bytes]]:
        """The path and content that each file would have, with a program's mutants by path."""


Source: TypeAlias = "str | os.PathLike[str] | QuantumCircuit | Piped"
"""One circuit: the path of its file, or a Qiskit circuit."""
Sources: TypeAlias = "Source | Generated | Mapping[str, QuantumCircuit] | Iterable[Sources]"
"""A corpus: files, folders, archives and circuits, alone, in lists, or in dicts by name."""
Input: TypeAlias = "str | tuple[str, bytes | _core.Circuit | QcanonError]"


def is_circuit(source: object) -> bool:
    """Whether it is a `QuantumCircuit`."""
    qiskit = sys.modules.get("qiskit")
    return qiskit is not None and isinstance(source, qiskit.QuantumCircuit)


def to_path(source: Source) -> str:
    """The path that a source must be if it is no circuit."""
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"need a path or a QuantumCircuit but got {type(source).__name__}")
    path: str = os.fspath(source)
    if "\n" in path and ";" in path and not os.path.exists(path):
        raise QcanonError("io", "got a circuit's text but need a path; save it to a file")
    return path


def name_of(source: Source, name: str) -> str:
    """What errors call a source: its path, or `name` if it is a circuit."""
    if isinstance(source, Piped):
        return source.name
    return name if is_circuit(source) else to_path(source)


def to_input(source: Source, name: str, *, on_device: bool = False) -> Input:
    """A path, or a converted circuit under `name`. One that cannot be converted is its error."""
    if isinstance(source, Piped):
        return source.name, source.content
    if not is_circuit(source):
        return to_path(source)

    from qcanon.read.from_qiskit import convert

    try:
        return name, convert(source, on_device=on_device)
    except QcanonError as error:
        return name, error.in_file(name)


def _flatten(sources: Sources) -> Iterator[tuple[str | None, Source]]:
    if isinstance(sources, Mapping):
        for name, circuit in sources.items():
            if not is_circuit(circuit):
                kind = type(circuit).__name__
                raise TypeError(f"{name!r} names a {kind}, not a QuantumCircuit; list paths")
            yield str(name), circuit
    elif isinstance(sources, Generated):
        if (path := sources._written_to()) is None:
            message = "mutants that were not written are a whole corpus, with their originals"
            raise QcanonError("option", f"{message}; give them alone, or give mutate an output")
        yield None, path
    elif isinstance(sources, Iterable) and not isinstance(sources, str | bytes):
        for item in sources:
            yield from _flatten(item)
    else:
        yield None, sources


def flatten(sources: Sources) -> list[tuple[str, Source]]:
    """A corpus as a flat list. A circuit that no dict names is `circuit-N`, by its position.

    `QuantumCircuit.name` will not do: copies share it, and by default it holds a global counter.
    """
    return [
        (f"circuit-{position}" if name is None else name, source)
        for position, (name, source) in enumerate(_flatten(sources))
    ]


def to_inputs(sources: Sources) -> list[Input]:
    """A corpus as the core takes it."""
    return [to_input(source, name) for name, source in flatten(sources)]


def read(source: Source, name: str = "circuit", *, on_device: bool = False) -> _core.Circuit:
    """One circuit. Errors call it `name` if it has no path.

    With `on_device`, one that Qiskit has routed is not read through its layout.
    """
    reader = partial(read_foreign, on_device=on_device)
    return _core.read(to_input(source, name, on_device=on_device), reader)
