"""The mutants of one order, numbered, so that any can be made without listing the rest.

A mutant of order k has one edit at each of k sites. There are far too many to list beyond the
first order, so a table of counts turns a number into its mutant, and a sample is a sample of
numbers: uniform, and without repeats.
"""

from __future__ import annotations

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from qcanon.mutation.lines import Edit


class Space:
    """All ways to make `order` edits at different sites."""

    def __init__(self, sites: Sequence[Sequence[Edit]], order: int) -> None:
        self._sites = sites
        # `_ways[k][n]` counts the ways to make k edits within the first n sites.
        self._ways = [[1] * (len(sites) + 1)]
        for _ in range(order):
            ending_at = (len(site) * n for site, n in zip(sites, self._ways[-1], strict=False))
            self._ways.append(list(accumulate(ending_at, initial=0)))
        self.size = self._ways[-1][-1]

    def edits(self, number: int) -> list[Edit]:
        """The edits of the mutant with this number, which is below `size`."""
        edits = []
        for ways in reversed(self._ways[1:]):
            site = bisect_right(ways, number) - 1
            number, choice = divmod(number - ways[site], len(self._sites[site]))
            edits.append(self._sites[site][choice])
        return edits[::-1]

    def shuffled(self, draws: random.Random) -> Iterator[int]:
        """Every number once, in random order: a Fisher-Yates shuffle that stores only its swaps."""
        moved: dict[int, int] = {}
        for first in range(self.size):
            chosen = draws.randrange(first, self.size)
            yield moved.get(chosen, chosen)
            moved[chosen] = moved.pop(first, first)
