"""Where a generated test gets the circuit that it tests."""

from __future__ import annotations

import base64
import io
import os
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from qcanon import _core
from qcanon.errors import QcanonError

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_LINE = 88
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
    from qcanon.suite.runtime.splitting import written_out

    for step in written_out(circuit).data:
        if step.is_control_flow():
            for block in step.operation.blocks:
                yield from unrunnable(block)
        elif step.name in _FLOW or (step.clbits and step.name != "measure"):
            yield step.name


class InCorpus(NamedTuple):
    """An original. Its file is loaded if Qiskit reads it as qcanon does; else the test holds it."""

    corpus: _core.Corpus
    number: int
    name: str
    path: str
    in_memory: QuantumCircuit | None = None

    def _sources(self, folder: str) -> Iterator[tuple[Path | str | bytes, list[str]]]:
        """What a test might load, each with its code: the file, its text, and last its QPY."""
        from qiskit import qpy

        from qcanon.mutation.program import Program
        from qcanon.read.outlines import Outline
        from qcanon.read.readers import load_qiskit

        path = Path(_core.text_path(self.path))
        if self.in_memory is None and path.is_file():
            relative = Path(os.path.relpath(path.resolve(), folder)).as_posix()
            yield path, [f"Path(__file__).resolve().parent / {literal(relative)}"]
        with suppress(QcanonError):
            text = Program(Outline(*self.corpus.outline(self.number, None)), ()).text().decode()
            yield text, list(map(literal, text.splitlines(True)))
        with suppress(QcanonError, qpy.QpyError):
            circuit, file = self.in_memory, io.BytesIO()
            if circuit is None:
                circuit = load_qiskit(self.corpus.content(self.number, None), str(path.parent))
            qpy.dump(circuit, file, version=qpy.QPY_COMPATIBILITY_VERSION)
            packed = base64.b64encode(file.getvalue())
            yield packed, [f'b"{line}"' for line in textwrap.wrap(packed.decode(), _LINE)]

    def recipe(self, folder: str) -> Recipe:
        """For a test file in this folder."""
        from qcanon.read.from_qiskit.parameters import named_as_before_export
        from qcanon.read.to_qiskit import is_same
        from qcanon.suite.runtime.testing import parse

        circuit = self.corpus.circuit(self.number, None)
        for source, code in self._sources(folder):
            try:
                loaded = parse(source)
                names = [parameter.name for parameter in loaded.parameters]
                forms = loaded, named_as_before_export(loaded, names)
                if not any(is_same(one, circuit) for one in forms):
                    continue
            except Exception:  # Qiskit's importers raise all kinds.
                continue
            lines = ["return load(", *(f"    {line}" for line in code), ")"]
            if isinstance(source, Path):
                lines = [f"return load({code[0]})"]
            flow = next(unrunnable(loaded), None)
            return Recipe(self.name, lines, circuit.bits, flow and f"its {flow} needs a sampler")
        return Recipe(self.name, [], circuit.bits, "Qiskit does not read this circuit rightly")


def literal(text: str) -> str:
    """Any text as a Python string, in double quotes if it has none."""
    written = repr(text)
    return written if '"' in text or "'" in text else f'"{written[1:-1]}"'
