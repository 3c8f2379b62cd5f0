"""The mutants that are killable and unlike each other, as `dedup` finds them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.mutation.space import Space
from qcanon.options import Method
from qcanon.verdicts import Verdict

# Sampling gives up after this many draws for each mutant wanted, but never before `_LEAST_DRAWS`.
_DRAWS_EACH = 16
_LEAST_DRAWS = 4096


@dataclass(frozen=True)
class Selection:
    """The numbers of the mutants to keep, and how many others were passed over."""

    kept: Sequence[int]
    equivalent: int = 0
    duplicates: int = 0
    unknown: int = 0


@dataclass(frozen=True)
class DistinctFilter:
    """Keeps one mutant of each killable class, by the full method under these settings."""

    options: _core.Options
    budget: float
    memory: int
    jobs: int

    def select(self, space: Space, numbers: Sequence[int], most: int) -> Selection:
        """The first of each class that is proved to differ from the original, up to `most`."""
        if not numbers:
            return Selection([])
        edits = space.table.under_one_scheme()
        family = "original", "original", space.program.text(), "", edits, numbers
        corpus = _core.Corpus.of_edits([family], False, lambda _, __, n: space.circuit(int(n)))
        table = _core.dedup(
            corpus, self.options, Method.FULL, self.budget, self.memory, self.jobs, None
        )
        if errors := table.errors(1):
            raise QcanonError("invalid", errors[0].partition(": ")[2])

        kept: dict[str, int] = {}
        equivalent = duplicates = unknown = 0
        rows = zip(numbers, table.texts("verdict"), table.texts("class"), strict=True)
        for number, verdict, group in rows:
            if len(kept) == most:
                break
            if verdict == Verdict.EQUIVALENT:
                equivalent += 1
            elif group in kept:
                duplicates += 1
            elif verdict == Verdict.DISTINCT:
                kept[group] = number
            else:
                unknown += 1
        return Selection(list(kept.values()), equivalent, duplicates, unknown)

    def sample(self, space: Space, draws: Iterator[int], wanted: int) -> Selection:
        """Selects from twice as many draws each round, until enough are kept or none is left."""
        draws = islice(draws, max(_DRAWS_EACH * wanted, _LEAST_DRAWS))
        numbers: list[int] = []
        selection = Selection([])
        while len(selection.kept) < wanted and (
            more := list(islice(draws, len(numbers) or 2 * wanted))
        ):
            numbers += more
            selection = self.select(space, numbers, wanted)
        return selection
