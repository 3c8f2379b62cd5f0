"""Tables in memory: data frames, and columns by name. A row's number stands for its line."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Protocol

from qcanon.errors import QcanonError
from qcanon.read.tables.header import Layouts, column_name, fits, lacks, positions_of
from qcanon.read.tables.table import Table


class Frame(Protocol):
    """A data frame or a series of pandas, which is not imported to recognise one."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...

    def isna(self) -> Any: ...


def is_frame(source: object) -> bool:
    """Whether it is a data frame."""
    return hasattr(source, "isna") and hasattr(source, "columns")


def cell_text(value: object) -> str:
    """A value as a file would hold it."""
    return "" if value is None else str(value)


def of_columns(
    name: str, named: Sequence[tuple[Any, Any]], layouts: Layouts, keep: Collection[str] = ()
) -> Table:
    """The columns of the layouts, and those to `keep`, from pairs of a title and its cells."""
    header = [column_name(str(title)) for title, _ in named]
    if not fits(header, layouts):
        raise lacks(name, header, layouts, None)
    wanted = {column for layout in layouts for column in layout}.union(keep)
    columns = {}
    for column, position in positions_of(name, header, wanted, None).items():
        cells = named[position][1]
        if isinstance(cells, str) or not isinstance(cells, Iterable):
            raise QcanonError("invalid", f"{column} is one value; give a list of them", name)
        if hasattr(cells, "isna"):
            cells = (None if gap else cell for cell, gap in zip(cells, cells.isna(), strict=True))
        columns[column] = list(
            map(cell_text, cells.values() if isinstance(cells, Mapping) else cells)
        )
    lengths = {column: len(cells) for column, cells in columns.items()}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{length:,} under {column}" for column, length in lengths.items())
        raise QcanonError("invalid", f"has {found}; give columns of one length", name)
    return Table(name, columns, range(1, max(lengths.values()) + 1))


def of_frame(name: str, frame: Any, layouts: Layouts, keep: Collection[str] = ()) -> Table:
    """Named levels of the index count as columns, as they do after `groupby`."""
    named = list(frame.items())
    for level in frame.index.names:
        if level is not None and level not in frame.columns:
            named.append((level, frame.index.get_level_values(level)))
    return of_columns(name, named, layouts, keep)
