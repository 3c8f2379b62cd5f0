"""The one reader of tables: results, labels, kills and samples, as people save them.

The extension chooses JSON Lines or Parquet, and anything else is delimited text. Its header is the
first line that, under some delimiter, has the columns that the caller needs, which settles the
delimiter and passes over titles at once. Cells stay text until a column is asked for as numbers or
words, so that a decimal mark is decided by the whole column and a fault can name its line.
"""

from __future__ import annotations

import codecs
import csv
import gzip
import io
import json
import math
import os
import re
import zlib
from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from qcanon.errors import QcanonError

_T = TypeVar("_T")
_Layouts = Sequence[Sequence[str]]

MOST_BYTES = 1 << 31
"""The largest table, after decompression."""
_MOST_TITLE_LINES = 50
_DELIMITERS = ",;\t|"
# Rows become columns a few at a time, so that they die before the garbage collector sees them.
_BATCH = 256
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{other}]\d*)?")
    for mark, other in (".,", ",.", (" '’\xa0\u202f", ".,"))
}
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none"}
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso"), False),
}


@dataclass(frozen=True)
class Table:
    """Columns of text, named in lower case with `_` for spaces and hyphens. Rows count from 0."""

    path: str
    columns: Mapping[str, list[str]]
    lines: Sequence[int]
    """The line on which each row starts; in Parquet, the row's number from 1."""
    delimiter: str | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def error(self, row: int, message: str) -> QcanonError:
        """A fault in a row, for the caller to raise."""
        return QcanonError("invalid", message, self.path, self.lines[row])

    def texts(self, column: str) -> list[str]:
        """The cells exactly as they were meant; all empty if there is no such column."""
        return self.columns[column] if column in self else [""] * len(self)

    def names(self, column: str) -> list[str]:
        """The cells without the space around them."""
        return list(map(str.strip, self.texts(column)))

    def choices(self, column: str, meanings: Mapping[str, _T], wanted: str = "") -> list[_T]:
        """What each cell means, in any letter case. `wanted` describes the keys in an error."""

        def meaning(cell: str) -> _T:
            if cell.lower() not in meanings:
                raise ValueError(f"write {wanted or ', '.join(filter(None, meanings))}")
            return meanings[cell.lower()]

        return self._convert(column, meaning)

    def truths(self, column: str, others: Mapping[str, bool] | None = None) -> list[bool | None]:
        """True and false, yes and no, 1 and 0, or the `others`. A blank is None."""
        meanings: dict[str, bool | None] = {**_TRUTHS, **dict.fromkeys(_BLANKS)}
        return self.choices(column, {**meanings, **(others or {})}, "true or false")

    def numbers(self, column: str) -> list[float]:
        """Finite numbers, with a decimal point or comma. A blank is NaN."""
        mark = self._decimal_mark(column)
        return self._convert(column, lambda cell: _number(cell, mark))

    def _decimal_mark(self, column: str) -> str | None:
        """The mark that the column's cells prove, or None if `1,234` could go either way."""
        cells = [cell.strip() for cell in set(self.texts(column))]
        for mark, other in (".,", ",."):
            for cell in cells:
                proves = cell.count(mark) == 1 and not _GROUPED[mark].fullmatch(cell)
                if proves or (cell.count(other) > 1 and _GROUPED[other].fullmatch(cell)):
                    return mark
        # Where spreadsheets write semicolons, they also group thousands with a point.
        return None if self.delimiter == ";" or any("," in cell for cell in cells) else "."

    def _convert(self, column: str, convert: Callable[[str], _T]) -> list[_T]:
        cells = self.texts(column)
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = convert(cell.strip())
            except ValueError as cause:
                raise self.error(cells.index(cell), f"{column} is {cell!r}; {cause}") from None
        return list(map(values.__getitem__, cells))


def _number(cell: str, mark: str | None) -> float:
    if cell.lower() in _BLANKS:
        return math.nan
    cell = cell.replace("−", "-")
    for marks, grouped in _GROUPED.items():
        if marks != mark and grouped.fullmatch(cell):
            plain = re.sub(f"[{marks}]", "", cell)
            if mark is None and marks in ".,":
                decimal = cell.replace(marks, ".")
                raise ValueError(f"that could be {plain} or {decimal}; write {plain} or {decimal}0")
            cell = plain
    if mark == "," and "." in cell:
        raise ValueError("other cells have a decimal comma; use one mark in a column")
    if mark == "." and "," in cell:
        raise ValueError("other cells have a decimal point; use one mark in a column")
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or "_" in cell:
        raise ValueError("write a finite number, or leave it empty")
    return number


def escape(cell: str) -> str:
    """Text for a CSV cell that no spreadsheet will run. `read_table` undoes this."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def column_name(cell: str) -> str:
    """A header cell as `Table` names it."""
    return re.sub(r"[\s-]+", "_", cell.strip("\ufeff").strip().lower())


def read_table(
    path: str | os.PathLike[str], *layouts: Sequence[str], keep: Collection[str] | None = None
) -> Table:
    """Reads CSV or its kin, `.jsonl`, `.ndjson` or `.parquet`; any of them may be gzipped.

    Args:
        path: The file.
        layouts: One or more lists of column names. The table must have all of some list.
        keep: The other columns to read if they are there. By default, all.

    Raises:
        QcanonError: If the file cannot be read, has no rows, lacks the columns or is ambiguous.
    """
    name = os.fspath(path)
    wanted = None if keep is None else {*keep, *(column for one in layouts for column in one)}
    extension = os.path.splitext(name.lower().removesuffix(".gz"))[1]
    content = _content(name)
    if extension == ".parquet":
        table = _read_parquet(name, content, layouts, wanted)
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise QcanonError("invalid", "is a workbook or an archive; save the table as CSV", name)
    else:
        reader = _read_json_lines if extension in (".jsonl", ".ndjson") else _read_delimited
        table = reader(name, _lines(name, content), layouts, wanted)
    if not len(table):
        raise QcanonError("invalid", "has no rows", name)
    return table


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    """The lines of a plain list that are not blank, without the space around them."""
    name = os.fspath(path)
    return list(filter(None, map(str.strip, _lines(name, _content(name)))))


def _content(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            content = _bounded(path, file)
        if content.startswith(b"\x1f\x8b"):
            return _bounded(path, gzip.GzipFile(fileobj=io.BytesIO(content)))
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise QcanonError("io", f"cannot be read: {cause}", path) from error
    return content


def _bounded(path: str, file: io.BufferedIOBase) -> bytes:
    content = io.BytesIO()
    while piece := file.read(1 << 20):
        content.write(piece)
        if content.tell() > MOST_BYTES:
            raise QcanonError("limit", f"is larger than {MOST_BYTES >> 20} MiB; split it", path)
    return content.getvalue()


def _lines(path: str, content: bytes) -> io.TextIOWrapper:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif 0 in content[:2]:
        encodings = ["utf-16-be" if content[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252", "latin-1"]
    for encoding in encodings:
        try:
            content.decode(encoding)
        except UnicodeDecodeError:
            continue
        return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    raise QcanonError("syntax", "starts as UTF-16 but is not; save it as UTF-8", path)


def _fits(header: Collection[str], layouts: _Layouts) -> bool:
    return any(all(column in header for column in layout) for layout in layouts)


def _lacks(path: str, header: Iterable[str], layouts: _Layouts, line: int | None) -> QcanonError:
    needed = "; or ".join(", ".join(layout) for layout in layouts)
    found = ", ".join(filter(None, header))[:200] or "none"
    return QcanonError("invalid", f"needs the columns {needed}; but has {found}", path, line)


def _positions(
    path: str, header: Sequence[str], wanted: Collection[str] | None, line: int | None
) -> dict[str, int]:
    names = [name for name in header if name and (wanted is None or name in wanted)]
    for name in names:
        if names.count(name) > 1:
            raise QcanonError("invalid", f"has two columns named {name}; rename one", path, line)
    return {name: header.index(name) for name in names}


def _find_header(
    path: str, text: io.TextIOWrapper, layouts: _Layouts
) -> tuple[int, str, list[str]]:
    """Reads up to the header, and gives its line, its delimiter and its cells."""
    known = {column for layout in layouts for column in layout}
    nearest: tuple[int, int | None, list[str]] = (-1, None, [])
    filled = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    for number, line in islice(filled, _MOST_TITLE_LINES):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:100_000].replace("\0", "")], delimiter=delimiter))
            header = [column_name(cell.strip().strip('"')) for cell in cells]
            if _fits(header, layouts):
                return number, delimiter, cells
            if (shared := len(known.intersection(header))) > nearest[0]:
                nearest = shared, number, header
    raise _lacks(path, nearest[2], layouts, nearest[1])


def _read_delimited(
    path: str, text: io.TextIOWrapper, layouts: _Layouts, wanted: Collection[str] | None
) -> Table:
    top, delimiter, cells = _find_header(path, text, layouts)
    header = [column_name(cell.strip().strip('"')) for cell in cells]
    positions = _positions(path, header, wanted, top)
    width = len(header)
    # Some programs leave out a row's last cells when they are empty.
    least = 1 + max(positions[name] for one in layouts for name in one if name in positions)
    columns: dict[str, list[str]] = {name: [] for name in positions}
    lines, batch = array("q"), list[list[str]]()
    # Most cells repeat, and sharing them saves most of the memory.
    share = dict[str, str]().setdefault

    def flush() -> None:
        for name, column in zip(header, zip(*batch, strict=True), strict=False):
            if name in columns:
                columns[name] += map(share, column, column)
        batch.clear()

    rows = csv.reader(text, delimiter=delimiter, strict=True)
    following = top + 1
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
    flush()
    return Table(path, {name: _unescape(one) for name, one in columns.items()}, lines, delimiter)


def _unescape(cells: list[str]) -> list[str]:
    if "'" not in "".join(cells):
        return cells
    return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _read_json_lines(
    path: str, text: io.TextIOWrapper, layouts: _Layouts, wanted: Collection[str] | None
) -> Table:
    columns: dict[str, list[str]] = {}
    keys: dict[tuple[str, ...], dict[str, int]] = {}
    lines = array("q")
    for number, line in enumerate(text, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise QcanonError("syntax", "is not a JSON object; write one a line", path, number)
        if (shape := tuple(record)) not in keys:
            keys[shape] = _positions(path, list(map(column_name, shape)), wanted, number)
            columns |= {name: [""] * len(lines) for name in keys[shape] if name not in columns}
        positions, values = keys[shape], list(record.values())
        for name, column in columns.items():
            column.append(_text(values[positions[name]]) if name in positions else "")
        lines.append(number)
    if lines and not _fits(columns, layouts):
        raise _lacks(path, next(iter(keys)), layouts, lines[0])
    return Table(path, columns, lines)


def _read_parquet(
    path: str, content: bytes, layouts: _Layouts, wanted: Collection[str] | None
) -> Table:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError as error:
        message = "Parquet needs pyarrow; run pip install 'qcanon[parquet]'"
        raise QcanonError("option", message, path) from error
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(content))
        names = file.schema_arrow.names
        header = list(map(column_name, names))
        if not _fits(header, layouts):
            raise _lacks(path, header, layouts, None)
        positions = _positions(path, header, wanted, None)
        read = file.read([names[position] for position in positions.values()])
    except (pyarrow.ArrowException, OSError) as error:
        raise QcanonError("syntax", f"cannot be read as Parquet: {error}", path) from error
    columns = {
        name: list(map(_text, read[names[position]].to_pylist()))
        for name, position in positions.items()
    }
    return Table(path, columns, range(1, read.num_rows + 1))
