"""A table's header, and whether it has the columns that the caller needs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

from qcanon.errors import QcanonError

Layouts: TypeAlias = Sequence[Sequence[str]]
"""Lists of column names. A table must have all the columns of one of them."""


def column_name(cell: str) -> str:
    """A header cell as `Table` names it."""
    return re.sub(r"[\s-]+", "_", cell.strip("\ufeff").strip().lower())


def fits(header: Collection[str], layouts: Layouts) -> bool:
    """Whether the header has every column of some layout."""
    return any(all(column in header for column in layout) for layout in layouts)


def lacks(path: str, header: Iterable[str], layouts: Layouts, line: int | None) -> QcanonError:
    """The error for a header that fits no layout."""
    needed = "; or ".join(", ".join(layout) for layout in layouts)
    found = ", ".join(filter(None, header))[:200] or "none"
    return QcanonError("invalid", f"needs the columns {needed}; but has {found}", path, line)


def positions_of(
    path: str, header: Sequence[str], wanted: Collection[str] | None, line: int | None
) -> dict[str, int]:
    """Where each wanted column is. None wants them all."""
    names = [name for name in header if name and (wanted is None or name in wanted)]
    for name in names:
        if names.count(name) > 1:
            raise QcanonError("invalid", f"has two columns named {name}; rename one", path, line)
    return {name: header.index(name) for name in names}
