"""A program's chosen mutants, as a recipe from which files or a corpus for the core are made.

The core's table of edits is a fraction of the size of Python's, so only that is kept. Python's can
always be made again, since it depends on the program, the options and the seed alone. That is also
how a family reaches another process.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from qcanon import _core
from qcanon.mutation.operators import Mutator
from qcanon.mutation.program import Program
from qcanon.mutation.space import Space
from qcanon.results.destination import MUTANTS, ORIGINALS

ROOT = "<edits>/"
"""What the path of a mutant starts with if it has no file, so that no file is taken for it."""


@dataclass(frozen=True)
class Recipe:
    """All that decides which mutant of a program has which number."""

    name: str
    program: Program
    mutator: Mutator
    order: int
    seed: int

    def space(self, *, only_written: bool) -> tuple[Space, random.Random]:
        """The mutants, and the source of random numbers as drawing their angles has left it."""
        draws = random.Random(f"{self.seed}/{self.name}")
        sites = self.mutator.sites(self.program, draws)
        return Space(self.program, sites, self.order, only_written=only_written), draws

    @property
    def original_path(self) -> str:
        """The original's place in a corpus."""
        return f"{ORIGINALS}/{self.name}.qasm"

    @property
    def folder(self) -> str:
        """What the place of each mutant starts with."""
        return f"{MUTANTS}/Mutants_{self.name}/"

    def files(self, space: Space, numbers: Sequence[int]) -> Iterator[tuple[str, bytes]]:
        """The path and text of the original, and of each of these mutants."""
        yield self.original_path, self.program.text()
        for number in numbers:
            yield f"{self.folder}{space.table.name(number)}.qasm", space.text(number)


class Family:
    """Some mutants of one program. A `range` of numbers stands for all of them."""

    def __init__(self, recipe: Recipe, numbers: Sequence[int], space: Space | None = None) -> None:
        self.recipe, self.numbers = recipe, numbers
        if space is not None:
            self._table = space.table
            if not space.is_spliced:
                self._space = space

    def __reduce__(self) -> tuple[Any, ...]:
        return Family, (self.recipe, self.numbers)

    @cached_property
    def _table(self) -> _core.Space:
        return self.recipe.space(only_written=False)[0].table

    @cached_property
    def _space(self) -> Space:
        return self.recipe.space(only_written=True)[0]

    def for_core(self) -> tuple[str, str, bytes, str, _core.Space, Sequence[int] | None]:
        """The family as `Corpus.of_edits` takes it."""
        recipe, numbers = self.recipe, None if isinstance(self.numbers, range) else self.numbers
        path, folder = ROOT + recipe.original_path, ROOT + recipe.folder
        return recipe.name, path, recipe.program.text(), folder, self._table, numbers

    def circuit(self, number: int) -> _core.Circuit:
        """A mutant that the core cannot splice."""
        return self._space.circuit(number)

    def files(self) -> list[tuple[str, bytes]]:
        """The path and text of the original and of each mutant, by path."""
        files = self.recipe.files(self.recipe.space(only_written=True)[0], self.numbers)
        return sorted((ROOT + path, text) for path, text in files)


def open_corpus(families: Sequence[Family]) -> _core.Corpus:
    """The corpus that the files of these families would be."""
    present = sorted((one for one in families if one.numbers), key=lambda one: one.recipe.name)
    by_folder = {ROOT + family.recipe.folder: family for family in present}

    def read(_: str, path: str, number: bytes) -> _core.Circuit:
        return by_folder[path[: path.rindex("/") + 1]].circuit(int(number))

    return _core.Corpus.of_edits([family.for_core() for family in present], True, read)
