"""The mutants of one order, numbered, so that any can be made without listing the rest.

A mutant of order k has one edit at each of k sites. There are far too many to list beyond the
first order, so the core turns a number into its mutant, and a sample is a sample of numbers:
uniform, and without repeats.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence

from qcanon import _core
from qcanon.mutation.lines import Edit
from qcanon.mutation.program import Program


class Space:
    """All ways to make `order` edits at different sites of a program.

    Attributes:
        table: The edits as the core holds them.
        is_spliced: Whether the core makes the mutants from that alone. It does so where the
            program allows it, unless they are `only_written`.
    """

    def __init__(
        self, program: Program, sites: Sequence[Sequence[Edit]], order: int, *, only_written: bool
    ) -> None:
        self.program, self._sites = program, sites
        original = None if only_written else program.flat_circuit()
        self.is_spliced = original is not None
        self.table = _core.Space(sites, order, original)
        self.size = self.table.size

    def edits(self, number: int) -> list[Edit]:
        """Those of the mutant with this number, which is below `size`."""
        return [self._sites[site][k] for site, k in self.table.choices(number)]

    def text(self, number: int) -> bytes:
        """Its file."""
        return self.program.text(self.edits(number))

    def circuit(self, number: int) -> _core.Circuit:
        """What that file is read as."""
        return _core.parse(self.text(number).decode(), "")

    def shuffled(self, draws: random.Random) -> Iterator[int]:
        """Every number once, in random order: a Fisher-Yates shuffle that stores only its swaps."""
        moved: dict[int, int] = {}
        for first in range(self.size):
            chosen = draws.randrange(first, self.size)
            yield moved.get(chosen, chosen)
            moved[chosen] = moved.pop(first, first)
