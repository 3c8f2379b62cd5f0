"""Results read back, from their file or from memory, for a report or an evaluation."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Level, Scope
from qcanon.read.tables import Table, read_table
from qcanon.read.tables.frames import Frame, is_frame, of_frame
from qcanon.results.run import equivalence_of
from qcanon.results.table import PATH_COLUMNS, Results
from qcanon.verdicts import Verdict

TableSource: TypeAlias = "str | os.PathLike[str] | Frame | Results"
"""The path of a table, a data frame, or what `dedup` returned."""

KEY = ("program", "mutant")
_VERDICTS: dict[str, Verdict | None] = {"": None, **{verdict.value: verdict for verdict in Verdict}}


def table_of(source: TableSource, name: str, kinds: list[str], keep: tuple[str, ...]) -> Table:
    """A table with `program`, `mutant` and one of `kinds`. One in memory is called `name`."""
    layouts = [(*KEY, kind) for kind in kinds]
    if isinstance(source, str | os.PathLike):
        return read_table(source, *layouts, keep=keep)
    if not isinstance(source, Results):
        if not is_frame(source):
            raise TypeError(f"need a path, a data frame or Results but got {type(source).__name__}")
        if not len(table := of_frame(name, source, layouts, keep)):
            raise QcanonError("invalid", "has no rows", name)
        return table
    held = set(source.keys()).intersection((*KEY, *kinds, *keep))
    columns = {column: list(map(str, source[column].tolist())) for column in held}
    for column in held.intersection(PATH_COLUMNS):
        columns[column] = list(map(_core.path_text, columns[column]))
    return Table(name, columns, range(1, len(source) + 1))


def verdicts_of(table: Table) -> list[Verdict | None]:
    """Each row's verdict, or None where it had no original."""
    return table.choices("verdict", _VERDICTS)


def level_of(table: Table) -> Level | None:
    """The one level of a table, if it states any."""
    levels = table.choices("level", {"": None, **{level.value: level for level in Level}})
    stated = [level for level in dict.fromkeys(levels) if level]
    if len(stated) > 1:
        message = f"mixes the levels {stated[0]} and {stated[1]}; evaluate one at a time"
        raise table.error(levels.index(stated[1]), message)
    return stated[0] if stated else None


def scope_of(table: Table) -> Scope | None:
    """The inputs and observed qubits of a table's run, if its `options` are those of `dedup`."""
    cells, first_cells = table.texts("options"), dict[Scope, str]()
    for cell in dict.fromkeys(cells):
        # A table of labels may have a column of its own by that name.
        with suppress(ValueError):
            first_cells.setdefault(equivalence_of(Level.STATE, cell).scope, cell)
    stated = list(first_cells)
    if len(stated) > 1:
        message = f"mixes a run under {stated[0]} with one under {stated[1]}; take one at a time"
        raise table.error(cells.index(first_cells[stated[1]]), message)
    return stated[0] if stated else None
