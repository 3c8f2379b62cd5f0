"""The report's figures: mutants by kind, scores, and the two histograms."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from qcanon.read.tables import Table
from qcanon.reporting.rows import Kind, Rows

PARTS = ("first fifth", "second fifth", "middle fifth", "fourth fifth", "last fifth")
# Each bin of a histogram is named by its lower edge.
_SIZES = {1: "1", 2: "2", 3: "3–4", 5: "5–9", 10: "10–19", 20: "20–49", 50: "50–99", 100: "100+"}
_DISTANCES = {
    0: "<1e-5",
    1e-5: "1e-5",
    1e-3: "0.001",
    0.01: "0.01",
    0.1: "0.1",
    0.25: "0.25",
    0.5: "0.5",
    0.75: "0.75",
    1: "1",
    1.25: "1.25+",
}


@dataclass(frozen=True)
class Ratio:
    """How many were killed, of how many."""

    killed: int
    of: int

    @property
    def value(self) -> float | None:
        """The share, or None if there was nothing to kill."""
        return self.killed / self.of if self.of else None

    def is_under(self, percent: float) -> bool:
        """Whether the share is below this percentage, exactly. With nothing to kill, it is not."""
        return 100 * self.killed < Fraction(str(percent)) * self.of

    def to_dict(self) -> dict[str, float | None]:
        """`killed`, `of` and `value`."""
        return {"killed": self.killed, "of": self.of, "value": self.value}


@dataclass(frozen=True)
class Score:
    """Mutation scores, over the mutants that the table of kills records."""

    raw: Ratio
    corrected: Ratio
    """Without the equivalent mutants, killed or not. Undecided and unreadable ones stay in."""
    by_class: Ratio
    """Also with each class counted once, and as killed if any member was."""
    on_device: Ratio | None = None
    """The corrected score without the mutants that the given noise can hide, killed or not."""


@dataclass
class Tally:
    """Some mutants, counted by kind and by whether they were killed (None: not recorded)."""

    counts: Counter[tuple[Kind, bool | None]] = field(default_factory=Counter)

    def __len__(self) -> int:
        return self.counts.total()

    def count(self, kind: Kind | str) -> int:
        """The number of one kind."""
        return sum(number for (own, _), number in self.counts.items() if own == kind)

    @property
    def raw(self) -> Ratio:
        """The score over all that were tested."""
        return self._ratio(list(Kind))

    @property
    def corrected(self) -> Ratio:
        """The score over those that are not equivalent."""
        return self._ratio([kind for kind in Kind if kind is not Kind.EQUIVALENT])

    def to_dict(self, scored: bool) -> dict[str, Any]:
        """The number of mutants and of each kind, and the two scores if there are kills."""
        kinds = {kind.value: self.count(kind) for kind in Kind}
        raw, corrected = (one.to_dict() if scored else None for one in (self.raw, self.corrected))
        return {"mutants": len(self), **kinds, "raw": raw, "corrected": corrected}

    def _ratio(self, kinds: Sequence[Kind]) -> Ratio:
        killed = sum(self.counts[kind, True] for kind in kinds)
        return Ratio(killed, killed + sum(self.counts[kind, False] for kind in kinds))


def position_parts(table: Table) -> list[str]:
    """Where each edit falls, between its program's start and the last place that was edited."""
    places = list(zip(table.texts("program"), table.numbers("position"), strict=True))
    known = sorted({place for place in places if place[1] >= 0})
    last = dict(known)
    parts = {
        (program, at): PARTS[int(len(PARTS) * at / (last[program] + 1))] for program, at in known
    }
    return [parts.get(place, "") for place in places]


def breakdowns(rows: Rows, killed: Sequence[bool | None]) -> dict[str, dict[str, Tally]]:
    """Tallies by program, operator, gate and position, for those that the results state."""
    features = {name: rows.table.texts(name) for name in ("program", "operator", "gate")}
    found = {}
    for feature, values in {**features, "position": position_parts(rows.table)}.items():
        groups: defaultdict[str, Tally] = defaultdict(Tally)
        counts = Counter(zip(values, rows.kinds, killed, strict=True))
        for (value, kind, kill), number in counts.items():
            groups[value].counts[kind, kill] = number
        if feature == "position":
            order = [part for part in (*PARTS, "") if part in groups]
        elif feature == "program":
            order = list(groups)
        else:
            order = [name for _, name in sorted((-len(groups[name]), name) for name in groups)]
        if any(order):
            found[feature] = {name: groups[name] for name in order}
    return found


def class_fates(rows: Rows, killed: Sequence[bool | None]) -> tuple[set[int], set[int]]:
    """The first rows of the classes with a killed member, and of those with a surviving one."""
    dead, alive = set[int](), set[int]()
    for leader, kind, kill in zip(rows.leaders, rows.kinds, killed, strict=True):
        if kill is not None and kind is not Kind.EQUIVALENT:
            (dead if kill else alive).add(leader)
    return dead, alive


def _histogram(
    values: Sequence[float], bins: Mapping[int, str] | Mapping[float, str]
) -> dict[str, int]:
    edges = list(bins)[1:]
    # Rounding keeps a distance of exactly 1, as computed, on one side of that edge.
    counts = Counter(bisect_right(edges, round(value, 9)) for value in values)
    return {label: counts[index] for index, label in enumerate(bins.values())}


def class_sizes(sizes: Mapping[int, int]) -> dict[str, int]:
    """The number of classes of each size."""
    return _histogram(list(sizes.values()), _SIZES)


def distance_spread(rows: Rows) -> dict[str, int]:
    """The number of killable classes from each distance to the next, where it was computed."""
    pairs = zip(rows.kinds, rows.distances, strict=True)
    known = [d for kind, d in pairs if kind is Kind.KILLABLE and not math.isnan(d)]
    return _histogram(known, _DISTANCES)
