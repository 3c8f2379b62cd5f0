"""Results as CSV, JSON Lines or Parquet, chosen by extension as `read_table` chooses.

The last two have types: numbers are numbers, and null where CSV is empty. No spreadsheet runs
their text, so it is stored as it is.
"""

from __future__ import annotations

import gzip
import importlib.util
import json
import os
from collections.abc import Callable, Sequence
from typing import BinaryIO, cast

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.results.output import atomic_write

_NUMBERS: dict[str, type[float]] = {"integer": int, "real": float}


def typed(table: _core.Table, column: str) -> Sequence[str | float | None]:
    """A column's cells. Those of a numeric one are numbers, or None where it is empty."""
    texts, number = table.texts(column), _NUMBERS.get(table.columns()[column])
    return texts if number is None else [number(text) if text else None for text in texts]


def _write_json_lines(table: _core.Table, file: BinaryIO) -> None:
    columns = table.columns()
    encode = json.JSONEncoder(separators=(",", ":")).encode
    for row in zip(*(typed(table, column) for column in columns), strict=True):
        file.write(f"{encode(dict(zip(columns, row, strict=True)))}\n".encode())


def _write_parquet(table: _core.Table, file: BinaryIO) -> None:
    import pyarrow
    from pyarrow import parquet

    types = {"integer": pyarrow.int64(), "real": pyarrow.float64()}
    arrays = {
        column: pyarrow.array(typed(table, column), types.get(kind, pyarrow.string()))
        for column, kind in table.columns().items()
    }
    parquet.write_table(pyarrow.table(arrays), file)


def writer_for(
    path: str | os.PathLike[str], jobs: int = 1
) -> Callable[[_core.Table, BinaryIO], None]:
    """The writer that an extension names. Calling this before a long run checks that it works."""
    name = os.fspath(path)
    extension = os.path.splitext(name.lower().removesuffix(".gz"))[1]
    if extension in (".jsonl", ".ndjson"):
        return _write_json_lines
    if extension != ".parquet":
        return lambda table, file: table.write_csv(file.write, jobs)
    if importlib.util.find_spec("pyarrow") is None:
        message = "Parquet needs pyarrow; run pip install 'qcanon[parquet]'"
        raise QcanonError("option", message, name)
    return _write_parquet


def write_table(table: _core.Table, path: str | os.PathLike[str], jobs: int) -> None:
    """Writes atomically, and through gzip if the name ends in `.gz`."""
    write = writer_for(path, jobs)
    with atomic_write(path) as file:
        if os.fspath(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                write(table, cast(BinaryIO, packed))
        else:
            write(table, file)
