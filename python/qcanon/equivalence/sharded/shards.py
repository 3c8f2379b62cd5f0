"""The core's work, cut into shards that can be done here or on a worker."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from qcanon import _core
from qcanon.execution.tasks import Task
from qcanon.options import Equivalence, Method

COLUMNS = (
    *("level", "hash", "class", "verdict", "proof", "distance", "detail"),
    *("operator", "gate", "position", "edit", "qubits", "depth"),
)
"""The columns of a checkpoint's rows. Their names are part of its keys, so format 1 fixes them.

Only the detail of an error depends on where the corpus lies.
"""

Row: TypeAlias = Sequence[str]
"""A mutant's cells in `COLUMNS`."""
Part: TypeAlias = tuple[int, Sequence[int]]
"""A program's number, and those of some of its mutants."""


class Settings(NamedTuple):
    """All that rows depend on, besides the circuits."""

    equivalence: Equivalence
    method: Method
    budget: float
    memory: int


@dataclass(frozen=True)
class Shard(Task):
    """Parts of programs, for one call of the core."""

    parts: tuple[Part, ...]
    settings: Settings
    threads: int
    """0 is one a core."""

    def run(
        self, corpus: _core.Corpus, progress: Callable[[int, int], object] | None = None
    ) -> list[list[Row]]:
        """The rows of each part, with classes numbered within the part."""
        equivalence, method, budget, memory = self.settings
        chosen, options = corpus.select(self.parts), equivalence.for_core()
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
