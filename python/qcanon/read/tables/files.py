"""Opening a table's file: unpacking it, and choosing its reader by its extension."""

from __future__ import annotations

import gzip
import io
import os
import zlib
from collections.abc import Collection, Sequence

from qcanon.errors import QcanonError
from qcanon.read.files_read import note
from qcanon.read.tables.delimited import read_delimited
from qcanon.read.tables.records import read_json_lines, read_parquet
from qcanon.read.tables.table import Table
from qcanon.read.text import open_text

MOST_BYTES = 1 << 31
"""The largest table, after decompression."""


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
        table = read_parquet(name, content, layouts, wanted)
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise QcanonError("invalid", "is a workbook or an archive; save the table as CSV", name)
    else:
        reader = read_json_lines if extension in (".jsonl", ".ndjson") else read_delimited
        table = reader(name, open_text(content), layouts, wanted)
    if not len(table):
        raise QcanonError("invalid", "has no rows", name)
    return table


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    """The lines of a plain list that are not blank, without the space around them."""
    return list(filter(None, map(str.strip, open_text(_content(os.fspath(path))))))


def _content(path: str) -> bytes:
    note([path])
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
