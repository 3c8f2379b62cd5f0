"""Where a generated test gets the circuit that it tests."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from qcanon import _core
from qcanon.errors import QcanonError

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_FLOW = ("store", "break_loop", "continue_loop")


class Recipe(NamedTuple):
    """The code of a fixture."""

    name: str
    """Any text, from which the names of the fixture and its tests are made."""
    lines: list[str]
    """Statements that return the circuit."""
    bits: int
    """How many classical bits the circuit has."""
    obstacle: str | None = None
    """Why Qiskit alone cannot run it."""


class Origin(Protocol):
    """A circuit that a test file can come by."""

    def recipe(self, folder: str) -> Recipe:
        """For a test file in this folder."""


def unrunnable(circuit: QuantumCircuit) -> Iterator[str]:
    """The names of the operations that `runtime.running` can carry out only on a sampler."""
    for step in circuit.data:
        if step.is_control_flow():
            for block in step.operation.blocks:
                yield from unrunnable(block)
        elif step.name in _FLOW:
            yield step.name
        elif step.name != "measure" and step.clbits:
            definition = step.operation.definition
            yield from [step.name] if definition is None else unrunnable(definition)


class InCorpus(NamedTuple):
    """An original. Its file is loaded if Qiskit reads it as qcanon does; else the test holds it."""

    corpus: _core.Corpus
    number: int
    name: str
    path: str

    def _loaded(self, source: Path | str) -> QuantumCircuit | None:
        """What a test would load, if that is the right circuit."""
        from qcanon.read.to_qiskit import is_same
        from qcanon.suite.runtime.testing import parse

        try:
            loaded = parse(source)
            is_right = is_same(loaded, self.corpus.circuit(self.number, None))
        except Exception:  # Qiskit's importers raise all kinds.
            return None
        return loaded if is_right else None

    def _text(self) -> str:
        from qcanon.mutation.program import Program
        from qcanon.read.outlines import Outline

        return Program(Outline(*self.corpus.outline(self.number, None)), ()).text().decode()

    def recipe(self, folder: str) -> Recipe:
        """For a test file in this folder."""
        bits, path = self.corpus.circuit(self.number, None).bits, Path(_core.text_path(self.path))
        loaded = self._loaded(path) if path.is_file() else None
        if loaded is not None:
            relative = Path(os.path.relpath(path.resolve(), folder)).as_posix()
            lines = [f"return load(Path(__file__).resolve().parent / {literal(relative)})"]
        else:
            try:
                text = self._text()
            except QcanonError as error:
                return Recipe(self.name, [], bits, f"it cannot be written out: {error.message}")
            loaded = self._loaded(text)
            lines = ["return load(", *(f"    {literal(one)}" for one in text.splitlines(True)), ")"]
        if loaded is None:
            return Recipe(self.name, [], bits, "Qiskit does not read this circuit rightly")
        if flow := next(unrunnable(loaded), None):
            return Recipe(self.name, lines, bits, f"its {flow} needs a sampler of yours")
        return Recipe(self.name, lines, bits)


def literal(text: str) -> str:
    """Any text as a Python string, in double quotes if it has none."""
    written = repr(text)
    return written if '"' in text or "'" in text else f'"{written[1:-1]}"'
