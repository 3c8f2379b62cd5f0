"""Kills in every form that callers give, each turned into a table of text.

Files, folders, data frames and dicts all become a `Table`, so one piece of code reads their cells
and a fault has the same words wherever it is. In memory, a row's number stands for its line.
"""

from __future__ import annotations

import os
import posixpath
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from qcanon.errors import QcanonError
from qcanon.read.tables import Table, read_lines, read_table
from qcanon.read.tables.frames import Frame, cell_text, is_frame, of_columns, of_frame
from qcanon.read.tables.header import Layouts, column_name, fits

PLAIN = ("program", "mutant", "killed")
STUDY = ("origin_program", "operator", "gate", "position", "killed")
KEYED = "key"
"""In the table of a dict, the column of the keys that are one piece of text."""
LISTED = "listed"
"""In the table of a plain list of survivors, the column of its lines."""

_TABLE_EXTENSIONS = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")
_FORMS = "give a path, a data frame, a dict such as {(program, mutant): True}, or a list of these"


_One: TypeAlias = "str | os.PathLike[str] | Frame | Mapping[Any, Any]"
KillsLike: TypeAlias = "_One | Iterable[_One]"
"""A table's file, a folder of them, a data frame, a dict, or several of these."""


def _is_hidden(name: str) -> bool:
    """Whether a file is an operating system's or a spreadsheet's own."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def files_in(path: str) -> tuple[list[str], list[str]]:
    """The tables in a folder and below it, and its other files. A file is its own one table."""
    if not os.path.isdir(path):
        return [path], []

    def refuse(error: OSError) -> None:
        raise QcanonError("io", f"cannot be read: {error.strerror}", error.filename)

    tables, others = list[str](), list[str]()
    for folder, folders, names in os.walk(path, onerror=refuse):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        for name in sorted(name for name in names if not _is_hidden(name)):
            is_table = name.lower().removesuffix(".gz").endswith(_TABLE_EXTENSIONS)
            (tables if is_table else others).append(os.path.join(folder, name))
    if not tables:
        message = f"holds no table; put files in it that end in {', '.join(_TABLE_EXTENSIONS)}"
        raise QcanonError("invalid", message, path)
    return tables, others


def _of_dict(name: str, kills: Mapping[Any, Any], layouts: Layouts) -> Table:
    titles = {column_name(key) for key in kills if isinstance(key, str)}
    are_lists = all(isinstance(value, list | tuple) for value in kills.values())
    if fits(titles, layouts) or (kills and are_lists):
        return of_columns(name, list(kills.items()), layouts)
    rows: list[tuple[object, ...]] = []
    for key, value in kills.items():
        if isinstance(value, Mapping):
            rows += [(key, mutant, "", killed) for mutant, killed in value.items()]
        elif not isinstance(key, tuple):
            rows.append(("", "", key, value))
        elif len(key) == 2:
            rows.append((*key, "", value))
        else:
            message = f"has the key {reprlib.repr(key)}; give (program, mutant), or a name"
            raise QcanonError("invalid", message, name)
    header = ("program", "mutant", KEYED, "killed")
    columns = {column: [cell_text(row[at]) for row in rows] for at, column in enumerate(header)}
    return Table(name, columns, range(1, len(rows) + 1))


def _in_memory(name: str, source: Any, layouts: Layouts) -> Table:
    if isinstance(source, Mapping):
        table = _of_dict(name, source, layouts)
    elif is_frame(source):
        table = of_frame(name, source, layouts)
    elif hasattr(source, "isna") and hasattr(source, "items"):
        # A series may repeat a key, which a dict of it would lose.
        keys = [key if source.index.nlevels > 1 else (key,) for key in source.index]
        if source.index.nlevels > 2:
            raise QcanonError("invalid", "needs an index of names, or of program and mutant", name)
        header = ("program", "mutant") if source.index.nlevels == 2 else (KEYED,)
        named = [(column, [key[at] for key in keys]) for at, column in enumerate(header)]
        table = of_columns(name, [*named, ("killed", source)], [(*header, "killed")])
    else:
        raise QcanonError("option", f"is of the type {type(source).__name__}; {_FORMS}", name)
    if not len(table):
        raise QcanonError("invalid", "has no rows", name)
    return table


def _of_file(path: str, layouts: Layouts, are_survivors: bool) -> Table:
    if not (are_survivors and path.lower().endswith(".txt")):
        return read_table(path, *layouts, keep=())
    lines = read_lines(path)
    if lines and "killed" in lines[0].lower() and not posixpath.splitext(lines[0])[1]:
        return read_table(path, *layouts, keep=())
    return Table(path, {LISTED: lines}, range(1, len(lines) + 1))


def tables_of(kills: KillsLike, are_survivors: bool, passed_over: list[str]) -> Iterator[Table]:
    """Each table in turn. Files in a folder that are no tables are added to `passed_over`.

    Args:
        are_survivors: Whether a table with no `killed` column, or a `.txt` file of paths, may
            stand for the mutants that survived.

    Raises:
        QcanonError: If there is no table, or one cannot be read or lacks the columns.
    """
    name = "survivors" if are_survivors else "kills"
    layouts = (PLAIN, STUDY, PLAIN[:2]) if are_survivors else (PLAIN, STUDY)
    is_one = isinstance(kills, str | bytes | Mapping) or hasattr(kills, "columns")
    is_several = isinstance(kills, Iterable) and not is_one and not hasattr(kills, "isna")
    sources = list(kills) if is_several and isinstance(kills, Iterable) else [kills]
    if not sources:
        raise QcanonError("option", f"the list of {name} is empty; {_FORMS}")
    for number, source in enumerate(sources):
        if isinstance(source, str | os.PathLike):
            files, others = files_in(os.fspath(source))
            passed_over += others
            yield from (_of_file(file, layouts, are_survivors) for file in files)
        else:
            yield _in_memory(f"{name}[{number}]" if is_several else name, source, layouts)
