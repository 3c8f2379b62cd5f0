"""CSV and its kin, and the apostrophe that keeps a spreadsheet from running a cell as a formula.

The header is the first line that has the columns that the caller needs, which passes over titles.
The delimiter is taken from that line alone, since cells may hold lists such as `1|0|0|1`.
"""

from __future__ import annotations

import csv
import io
import re
from array import array
from collections.abc import Collection
from itertools import islice

from qcanon.errors import QcanonError
from qcanon.read.limits import FILE_BYTES
from qcanon.read.tables.header import Layouts, column_name, fits, lacks, positions_of
from qcanon.read.tables.table import Table

_MOST_TITLE_LINES = 50
# Where two are as common in the header, the first is likelier to be no part of a name.
_DELIMITERS = "\t;,|"
_ENCLOSED = re.compile(r'"[^"]*"|\([^()]*\)')
# Rows become columns a few at a time, so that they die before the garbage collector sees them.
_BATCH = 256
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def escape(cell: str) -> str:
    """Text for a CSV cell that no spreadsheet will run. `read_table` undoes this."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _names(cells: list[str]) -> list[str]:
    return [column_name(cell.strip().strip('"')) for cell in cells]


def _find_header(path: str, text: io.TextIOWrapper, layouts: Layouts) -> tuple[int, str, list[str]]:
    """Reads up to the header, and gives its line, its delimiter and its cells."""
    known = {column for layout in layouts for column in layout}
    nearest: tuple[int, int | None, list[str]] = (-1, None, [])
    filled = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    for number, line in islice(filled, _MOST_TITLE_LINES):
        delimiter = max(_DELIMITERS, key=_ENCLOSED.sub("", line).count)
        cells = next(csv.reader([line[:100_000].replace("\0", "")], delimiter=delimiter))
        header = _names(cells)
        if fits(header, layouts):
            return number, delimiter, cells
        if (shared := len(known.intersection(header))) > nearest[0]:
            nearest = shared, number, header
    raise lacks(path, nearest[2], layouts, nearest[1])


def read_delimited(
    path: str, text: io.TextIOWrapper, layouts: Layouts, wanted: Collection[str] | None
) -> Table:
    """The `wanted` columns, or all. Empty rows and repeats of the header are passed over."""
    top, delimiter, cells = _find_header(path, text, layouts)
    header = _names(cells)
    positions = positions_of(path, header, wanted, top)
    width = len(header)
    # Some programs leave out a row's last cells when they are empty.
    least = 1 + max(positions[name] for one in layouts for name in one if name in positions)
    columns: dict[str, list[str]] = {name: [] for name in positions}
    lines, batch = array("q"), list[list[str]]()
    # Most cells repeat, and keeping one copy of each saves most of the memory.
    intern = dict[str, str]().setdefault

    def flush() -> None:
        for name, column in zip(header, zip(*batch, strict=True), strict=False):
            if name in columns:
                columns[name] += map(intern, column, column)
        batch.clear()

    rows = csv.reader(text, delimiter=delimiter, strict=True)
    following = top + 1
    # The `options` of a run hold its inputs, which may be many.
    limit = csv.field_size_limit(FILE_BYTES.most)
    try:
        for row in rows:
            line, following = following, top + rows.line_num + 1
            if not (row and (row[0].strip() or "".join(row).strip())) or row == cells:
                continue
            if len(row) != width:
                if len(row) < least or "".join(row[width:]).strip():
                    message = (
                        f"has {len(row)} cells but the header has {width}; "
                        f"complete the row, and quote any cell that holds {delimiter!r}"
                    )
                    raise QcanonError("syntax", message, path, line)
                row = (row + [""] * width)[:width]
            lines.append(line)
            batch.append(row)
            if len(batch) == _BATCH:
                flush()
    except csv.Error as error:
        message = f"is not valid CSV ({error}); check its quotes"
        raise QcanonError("syntax", message, path, following) from error
    finally:
        csv.field_size_limit(limit)
    flush()
    return Table(path, {name: _unescape(one) for name, one in columns.items()}, lines, delimiter)


def _unescape(cells: list[str]) -> list[str]:
    if "'" not in "".join(cells):
        return cells
    return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
