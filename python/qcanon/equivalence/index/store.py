"""The index file: its tables, and the classes in it that a circuit may belong to.

A class is a *candidate* for a circuit unless something that equivalent circuits share rules it out:
the signature that the core computes, or the distance from the original. Candidates are then decided
by the core, so nothing here can make a class wrong.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Equivalence, Level, Measurements, Method

FORMAT = 1
_APPLICATION = int.from_bytes(b"qcan", "big")
_TABLES = """
CREATE TABLE options (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE programs (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, original TEXT, base BLOB NOT NULL);
CREATE TABLE classes (
    program INTEGER, class INTEGER, measurements INTEGER NOT NULL, overlap REAL, distance REAL,
    path TEXT NOT NULL, prefix INTEGER NOT NULL, middle BLOB NOT NULL, suffix INTEGER NOT NULL,
    PRIMARY KEY (program, class));
CREATE INDEX by_overlap ON classes (measurements, overlap, program, distance);
CREATE INDEX by_distance ON classes (program, distance);
CREATE TABLE members (
    program INTEGER, class INTEGER, name TEXT, digest BLOB,
    PRIMARY KEY (program, class, name, digest)) WITHOUT ROWID;
CREATE TABLE hashes (
    hash TEXT, program INTEGER, class INTEGER NOT NULL, PRIMARY KEY (hash, program)) WITHOUT ROWID
"""
# Far more than the error of a computed distance or overlap.
_DISTANCE_ERROR, _OVERLAP_ERROR = 1e-6, 1e-7
_CACHE_KIB = 256 << 10

Signature: TypeAlias = tuple[int, float | None]
"""As `_core.signatures` gives it."""


class Settings(NamedTuple):
    """The options of an index. All but the last two must be those of every run that adds to it."""

    equivalence: Equivalence
    method: Method
    any_layout: bool
    budget: float
    memory: int

    def by_name(self) -> dict[str, Any]:
        """Those that must agree, by their flags."""
        layout = "auto" if self.any_layout else None
        return {**self.equivalence._asdict(), "method": self.method, "layout": layout}

    def decide(self, corpus: _core.Corpus, jobs: int, share: float = 1.0) -> _core.Table:
        """The full method's rows, on a share of the budget."""
        options, budget = self.equivalence.for_core(), share * self.budget
        return _core.dedup(
            corpus, options, Method.FULL, budget, self.memory, jobs, None, self.any_layout
        )

    def signatures(self, corpus: _core.Corpus, jobs: int) -> list[list[Signature | None]]:
        """Those of each program's mutants. A layout could change any, so then all are alike."""
        if self.any_layout:
            return [[(0, None)] * count for *_, count in corpus.programs()]
        return _core.signatures(corpus, self.equivalence.for_core(), jobs)


class Program(NamedTuple):
    """A row of `programs`."""

    id: int
    name: str
    original: str | None
    """The original's path, if there is one."""
    base: bytes
    """Its file, or else the first circuit's. A representative is stored as it differs from this."""


def _flag(name: str, value: object) -> str:
    if value is None or value is False:
        return f"no --{name}"
    return f"--{name}" if value is True else f"--{name} {value}"


class Store:
    """An open index, within one transaction."""

    def __init__(self, path: str, database: sqlite3.Connection) -> None:
        self.path, self.database = path, database
        self.settings = self._read_settings()
        """None while the file is empty."""

    def _one(self, query: str, *values: object) -> Any:
        return self.database.execute(query, values).fetchone()[0]

    def _read_settings(self) -> Settings | None:
        if not self._one("SELECT count(*) FROM sqlite_master"):
            return None
        if self._one("PRAGMA application_id") != _APPLICATION:
            raise QcanonError("invalid", "is a database, but no index; name another", self.path)
        if (version := self._one("PRAGMA user_version")) != FORMAT:
            message = f"is an index of format {version}, and this qcanon knows {FORMAT}; upgrade it"
            raise QcanonError("invalid", message, self.path)
        rows = self.database.execute("SELECT name, value FROM options")
        got = {name: json.loads(value) for name, value in rows}
        got |= {"level": Level(got["level"]), "measurements": Measurements(got["measurements"])}
        equivalence = Equivalence(*(got[name] for name in Equivalence._fields))
        any_layout = got["layout"] == "auto"
        return Settings(
            equivalence, Method(got["method"]), any_layout, got["budget"], got["memory"]
        )

    def check(self, settings: Settings) -> None:
        """Refuses options other than its own."""
        own, given = (self.settings or settings).by_name(), settings.by_name()
        if names := [name for name in own if own[name] != given[name]]:
            its, run = (", ".join(_flag(name, one[name]) for name in names) for one in (own, given))
            message = f"was built with {its}, and this run has {run}; give the same, or a new index"
            raise QcanonError("option", message, self.path)

    def prepare(self, settings: Settings) -> None:
        """Checks the options, and makes the tables if there are none."""
        self.check(settings)
        if self.settings is None:
            for statement in _TABLES.split(";"):
                self.database.execute(statement)
            self.database.execute(f"PRAGMA application_id = {_APPLICATION}")
            self.database.execute(f"PRAGMA user_version = {FORMAT}")
            values = settings.by_name() | {"budget": settings.budget, "memory": settings.memory}
            rows = [(name, json.dumps(value)) for name, value in values.items()]
            self.database.executemany("INSERT INTO options VALUES (?, ?)", rows)
            self.settings = settings

    def named(self, name: str) -> Program | None:
        """The program of this name."""
        query = "SELECT * FROM programs WHERE name = ?"
        row = self.settings and self.database.execute(query, [name]).fetchone()
        return Program(*row) if row else None

    def program(self, id: int) -> Program:
        """The program with this key."""
        return Program(*self.database.execute("SELECT * FROM programs WHERE id=?", [id]).fetchone())

    def last_class(self, program: int) -> int:
        """The highest number that it has given."""
        return int(self._one("SELECT max(class) FROM classes WHERE program = ?", program) or 0)

    def members(self, program: int, number: int) -> list[str]:
        """The names of the mutants in a class."""
        query = "SELECT name FROM members WHERE program = ? AND class = ?"
        return [name for (name,) in self.database.execute(query, [program, number])]

    def by_hash(self, hash: str) -> dict[int, int]:
        """By program, the class that every circuit with this hash is proved to belong to."""
        return dict(self.database.execute("SELECT program, class FROM hashes WHERE hash=?", [hash]))

    def representative(self, program: Program, number: int) -> tuple[str, bytes]:
        """The path and the content of a class's first member."""
        query = "SELECT path, prefix, middle, suffix FROM classes WHERE program = ? AND class = ?"
        path, prefix, middle, suffix = self.database.execute(query, [program.id, number]).fetchone()
        return path, program.base[:prefix] + middle + program.base[len(program.base) - suffix :]

    def candidates(
        self, signature: Signature, program: int | None = None, distance: float | None = None
    ) -> list[tuple[int, int]]:
        """The program and number of each class that a circuit may be close to.

        `distance` is that from the original of `program`. The reach is twice the tolerance, so that
        one member of a class may ask for all.
        """
        assert self.settings is not None
        reach, (measurements, overlap) = 2 * self.settings.equivalence.tolerance, signature
        values = {"measurements": measurements, "overlap": overlap, "program": program}
        values |= {"distance": distance, "far": reach + _DISTANCE_ERROR}
        values["wide"] = _core.OVERLAP_SPREAD * reach + _OVERLAP_ERROR
        near = "distance BETWEEN :distance - :far AND :distance + :far"
        is_known = distance is not None and not self.settings.any_layout
        distances = [near, "distance IS NULL"] if is_known else ["1"]
        alike = "overlap BETWEEN :overlap - :wide AND :overlap + :wide"
        overlaps = ["1"] if overlap is None else [alike, "overlap IS NULL"]
        index = "by_distance" if overlap is None and program is not None else "by_overlap"
        start = f"SELECT program, class FROM classes INDEXED BY {index}"
        start += " WHERE measurements = :measurements"
        start += "" if program is None else " AND program = :program"
        queries = (f"{start} AND {one} AND {other}" for one in overlaps for other in distances)
        return self.database.execute(" UNION ALL ".join(queries), values).fetchall()


def _begin(database: sqlite3.Connection, *statements: str) -> None:
    """Waits for another writer in short steps, between which Ctrl-C is heard."""
    for statement in statements:
        while True:
            try:
                database.execute(statement).fetchall()
                break
            except sqlite3.OperationalError as error:
                if "locked" not in str(error):
                    raise


@contextmanager
def opened(path: str | os.PathLike[str], *, writing: bool = False) -> Iterator[Store]:
    """The index. What the block writes is kept whole if it ends well, and otherwise not at all.

    Raises:
        QcanonError: If the file is no index, or cannot be read or written.
    """
    name = os.fspath(path)
    if not writing and not os.path.exists(name):
        raise QcanonError("io", "there is no such index; make it with dedup --index", name)
    # Even a reader may have to undo what a killed writer left.
    address = f"{Path(name).absolute().as_uri()}?mode={'rwc' if writing else 'rw'}"
    try:
        with closing(sqlite3.connect(address, 0.2, isolation_level=None, uri=True)) as database:
            begin = "BEGIN IMMEDIATE" if writing else "BEGIN"
            # The last of these takes the lock that a reader needs.
            _begin(database, f"PRAGMA cache_size = -{_CACHE_KIB}", begin, "PRAGMA schema_version")
            yield Store(name, database)
            _begin(database, "COMMIT")
    except sqlite3.Error as error:
        message = f"cannot be used as an index, and was left as it was: {error}"
        raise QcanonError("io", message, name) from error
