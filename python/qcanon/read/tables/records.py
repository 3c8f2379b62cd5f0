"""JSON Lines and Parquet, whose typed values become text like any other table's."""

from __future__ import annotations

import io
import json
from array import array
from collections.abc import Collection

from qcanon.errors import QcanonError
from qcanon.read.tables.header import Layouts, column_name, fits, lacks, positions_of
from qcanon.read.tables.table import Table


def _text(value: object) -> str:
    return "" if value is None else str(value)


def read_json_lines(
    path: str, text: io.TextIOWrapper, layouts: Layouts, wanted: Collection[str] | None
) -> Table:
    """One object a line. A key that an object lacks is an empty cell."""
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
            keys[shape] = positions_of(path, list(map(column_name, shape)), wanted, number)
            columns |= {name: [""] * len(lines) for name in keys[shape] if name not in columns}
        positions, values = keys[shape], list(record.values())
        for name, column in columns.items():
            column.append(_text(values[positions[name]]) if name in positions else "")
        lines.append(number)
    if lines and not fits(columns, layouts):
        raise lacks(path, next(iter(keys)), layouts, lines[0])
    return Table(path, columns, lines)


def read_parquet(
    path: str, content: bytes, layouts: Layouts, wanted: Collection[str] | None
) -> Table:
    """The `wanted` columns, or all, through pyarrow."""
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
        if not fits(header, layouts):
            raise lacks(path, header, layouts, None)
        positions = positions_of(path, header, wanted, None)
        read = file.read([names[position] for position in positions.values()])
    except (pyarrow.ArrowException, OSError) as error:
        raise QcanonError("syntax", f"cannot be read as Parquet: {error}", path) from error
    columns = {
        name: list(map(_text, read[names[position]].to_pylist()))
        for name, position in positions.items()
    }
    return Table(path, columns, range(1, read.num_rows + 1))
