"""A corpus in a form that can be pickled, for another process to open."""

from __future__ import annotations

import io
import warnings
from dataclasses import dataclass
from typing import TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError, QcanonWarning
from qcanon.read.files_read import note
from qcanon.read.readers import load_qiskit, read_foreign
from qcanon.read.sources import (
    Generated,
    Input,
    Piped,
    Source,
    Sources,
    flatten,
    is_circuit,
    to_input,
    to_path,
)


@dataclass(frozen=True, eq=False)
class _InMemory:
    """A circuit that has no path. It compares by identity, since circuits cannot be hashed."""

    source: Source
    name: str


_Entry: TypeAlias = str | _InMemory | tuple[str, bytes | QcanonError]


def _as_file(source: Source, name: str) -> _Entry:
    """A circuit that has no path, as the name and content of a file that Qiskit can load."""
    if isinstance(source, Piped):
        if _core.format_of(source.content) != "script":
            return source.name, source.content
        name = source.name
        try:
            source = load_qiskit(source.content, "")
        except QcanonError as error:
            return name, error.in_file(name)

    from qiskit import qpy

    from qcanon.read.qpy_losses import without_losses

    file = io.BytesIO()
    try:
        qpy.dump(without_losses(source), file)
    except Exception as error:
        return name, QcanonError("invalid", f"cannot be sent to a worker as QPY: {error}", name)
    return name, file.getvalue()


def _for_core(entry: _Entry) -> Input:
    return to_input(entry.source, entry.name) if isinstance(entry, _InMemory) else entry


@dataclass(frozen=True)
class Inputs:
    """The paths and circuits of a corpus. Only the circuits are copied when it is pickled."""

    sources: tuple[_Entry, ...]
    original: _Entry | None
    unwritten: Generated | None = None
    """The whole corpus, in place of both."""

    @classmethod
    def of(cls, corpus: Sources, original: Source | None, *, as_files: bool = False) -> Inputs:
        """From the arguments of `dedup`.

        With `as_files`, circuits in memory become QPY, so that each has bytes for the transpiler
        to load. Other runs avoid that, since QPY renames custom gates and so can change a hash.
        """
        if isinstance(corpus, Generated) and corpus._written_to() is None and original is None:
            return cls(tuple(corpus._files()), None) if as_files else cls((), None, corpus)

        def entry(source: Source, name: str) -> _Entry:
            if not (is_circuit(source) or isinstance(source, Piped)):
                return to_path(source)
            return _as_file(source, name) if as_files else _InMemory(source, name)

        sources = tuple(entry(source, name) for name, source in flatten(corpus))
        return cls(sources, None if original is None else entry(original, "original"))

    def open(self) -> _core.Corpus:
        """The corpus. Its programs and mutants have the same numbers in every process."""
        if self.unwritten is not None:
            return self.unwritten._open()
        original = None if self.original is None else _for_core(self.original)
        corpus = _core.Corpus(list(map(_for_core, self.sources)), original, read_foreign)
        note(corpus.files())
        return corpus

    def reopen(self) -> _core.Corpus:
        """The corpus, for a worker. Whoever opened it first has heard its warnings."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", QcanonWarning)
            return self.open()
