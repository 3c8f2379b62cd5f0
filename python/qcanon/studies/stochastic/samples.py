"""Tables of `circuit,arm,seed,value`, gathered by circuit and arm."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from qcanon.errors import QcanonError
from qcanon.read.tables import Table, column_name, read_table
from qcanon.read.tables.frames import Frame, is_frame, of_frame

SampleSource: TypeAlias = "str | os.PathLike[str] | Frame | Iterable[Mapping[str, object]]"
"""The path of a table, a data frame, or its rows."""


@dataclass
class Runs:
    """One arm of one circuit."""

    values: list[float] = field(default_factory=list)
    seeds: list[str] = field(default_factory=list)
    failed: int = 0


@dataclass
class Measured:
    """One circuit's family, if the table has families, and its runs by arm."""

    family: str | None
    arms: dict[str, Runs]


def _table(source: SampleSource, needed: tuple[str, ...]) -> Table:
    if isinstance(source, str | os.PathLike):
        return read_table(source, needed, keep=("seed", "family"))
    if not isinstance(source, Iterable) or is_frame(source):
        return of_frame("samples", source, [needed], ("seed", "family"))
    rows = list(source)
    columns = {
        name: ["" if row.get(name) is None else str(row[name]) for row in rows]
        for name in (*needed, "seed", "family")
        if any(name in row for row in rows)
    }
    if any(name not in columns for name in needed):
        raise QcanonError("invalid", f"the samples need rows with {', '.join(needed)}")
    return Table("samples", columns, range(1, len(rows) + 1))


def read_samples(source: SampleSource, arms: tuple[str, str], column: str) -> dict[str, Measured]:
    """The circuits that have either arm, in the table's order. An empty value is a failed run."""
    column = column_name(column)
    table = _table(source, ("circuit", "arm", column))
    names = table.names("arm")
    spellings: dict[str, str] = {}
    for arm in arms:
        alike = {name for name in names if _loosely(name) == _loosely(arm)} - set(arms)
        if arm not in names and len(alike) != 1:
            listed = ", ".join(list(dict.fromkeys(names))[:20])
            raise QcanonError("option", f"has no arm {arm!r}; choose from {listed}", table.path)
        spellings |= dict.fromkeys((arm, *alike), arm)

    circuits: dict[str, Measured] = {}
    cells = (table.names("circuit"), table.names("family"), table.names("seed"))
    for row, (name, value, circuit, family, seed) in enumerate(
        zip(names, table.numbers(column), *cells, strict=True)
    ):
        if not (name and circuit):
            raise table.error(row, "has no circuit or no arm; name both in every row")
        if name not in spellings:
            continue
        if value < 0:
            raise table.error(row, f"{column} is {value:g}; a relative change needs 0 or more")
        family = family or circuit
        if circuit not in circuits:
            both = {arm: Runs() for arm in arms}
            circuits[circuit] = Measured(family if "family" in table else None, both)
        if circuits[circuit].family not in (None, family):
            first = circuits[circuit].family
            raise table.error(row, f"{circuit} is in the families {first} and {family}; choose one")
        runs = circuits[circuit].arms[spellings[name]]
        if math.isnan(value):
            runs.failed += 1
        else:
            runs.values.append(value)
            runs.seeds += [seed] if seed else []
    return circuits


def _loosely(arm: str) -> str:
    """An arm's name without what a spreadsheet may change: letter case and the decimal mark."""
    return arm.casefold().replace(",", ".")
