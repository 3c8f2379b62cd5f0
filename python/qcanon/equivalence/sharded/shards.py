"""The core's work, cut into shares that can be done here or on a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from qcanon import _core
from qcanon.options import Level, Method
from qcanon.read.readers import read_foreign
from qcanon.read.sources import (
    Input,
    Piped,
    Source,
    Sources,
    flatten,
    is_circuit,
    to_input,
    to_path,
)
from qcanon.transpiler.tasks import Equivalence

PLACE = ("program", "mutant", "path")
COLUMNS = [name for name in _core.Table({"level": [Level.STATE]}).columns() if name not in PLACE]
"""The columns that do not depend on where the corpus lies, but for the details of errors."""

Row: TypeAlias = Sequence[str]
"""A mutant's cells in `COLUMNS`."""
Part: TypeAlias = tuple[int, Sequence[int]]
"""A program's number, and those of some of its mutants."""


_Held: TypeAlias = "str | tuple[Source, str]"


def _held(source: Source, name: str) -> _Held:
    return (source, name) if is_circuit(source) or isinstance(source, Piped) else to_path(source)


def _opened(held: _Held) -> Input:
    return held if isinstance(held, str) else to_input(*held)


class Given:
    """A corpus as it was given, for another process to open. It is pickled whole.

    Circuits in memory do not go as QPY, which renames custom gates and so could change a hash.
    """

    def __init__(self, corpus: Sources, original: Source | None) -> None:
        self.sources = [_held(source, name) for name, source in flatten(corpus)]
        self.original = None if original is None else _held(original, "original")

    def open(self) -> _core.Corpus:
        """The corpus. Its programs and mutants have the same numbers in every process."""
        original = None if self.original is None else _opened(self.original)
        return _core.Corpus([_opened(held) for held in self.sources], original, read_foreign)


class Settings(NamedTuple):
    """All that rows depend on, besides the circuits."""

    equivalence: Equivalence
    method: Method
    budget: float
    memory: int


@dataclass(frozen=True)
class Share:
    """Parts of programs, for one call of the core."""

    inputs: Given
    parts: tuple[Part, ...]
    settings: Settings
    threads: int
    """0 is one a core."""

    def rows(
        self, corpus: _core.Corpus, progress: Callable[[int, int], object] | None = None
    ) -> list[list[Row]]:
        """The rows of each part, with classes numbered within the part."""
        equivalence, method, budget, memory = self.settings
        chosen, options = corpus.select(self.parts), _core.Options(*equivalence)
        table = _core.dedup(chosen, options, method, budget, memory, self.threads, progress)
        rows = zip(*map(table.texts, COLUMNS), strict=True)
        return [[next(rows) for _ in mutants] for _, mutants in self.parts]


def batches(parts: Iterable[Part], size: int, divisible: bool) -> Iterator[tuple[Part, ...]]:
    """Gathers parts until they hold `size` mutants. Larger ones are cut if they are `divisible`."""
    batch: list[Part] = []
    count = 0
    for program, mutants in parts:
        step = size if divisible else len(mutants)
        for start in range(0, len(mutants), step):
            batch.append((program, mutants[start : start + step]))
            count += len(batch[-1][1])
            if count >= size:
                yield tuple(batch)
                batch, count = [], 0
    if batch:
        yield tuple(batch)
