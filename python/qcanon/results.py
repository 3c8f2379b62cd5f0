"""The results of `dedup`. Rows stay in Rust, and a column becomes an array when asked for."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

from qcanon import _core
from qcanon.options import Level
from qcanon.output import atomic_write

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

COLUMNS = (
    *("program", "mutant", "path", "level", "hash"),
    *("class", "verdict", "proof", "distance", "detail"),
)


@dataclass(frozen=True)
class Summary:
    """The counts of a run: `mutants` = `equivalent` + `duplicates` + `left` + `errors`."""

    level: Level
    programs: int
    mutants: int
    equivalent: int
    """Mutants proved equivalent to their original."""
    duplicates: int
    """Other mutants proved equivalent to an earlier one."""
    left: int
    """The classes that are left to test."""
    errors: int
    unknown: int
    """Mutants, duplicates included, that were proved neither equivalent nor distinct."""
    paired: bool
    """Whether any circuit had an original."""
    seconds: float
    """The time that the run took, reading included."""

    def __str__(self) -> str:
        noun = "mutants" if self.paired else "circuits"
        rows = [(self.mutants, f"{noun} read")]
        if self.paired:
            rows.append((self.equivalent, "equivalent to the original"))
        rows += [
            (self.duplicates, "duplicates of one another"),
            (self.left, "left to test"),
            (self.errors, "error" if self.errors == 1 else "errors"),
        ]
        width = len(f"{self.mutants:,}")
        lines = [f"Level {self.level}: equivalent means {self.level.meaning}."]
        lines += [f"  {count:>{width},}  {words}" for count, words in rows]
        if self.unknown:
            lines.append(f"Not proved to differ from the original (unknown): {self.unknown:,}.")
        if not self.paired:
            lines.append("There is no original, so the circuits were only grouped.")
        rate = self.mutants / max(self.seconds, 1e-9)
        lines.append(f"Took {self.seconds:.2f} s, {rate:,.0f} {noun} a second.")
        return "\n".join(lines)


class Results:
    """One row for each mutant, as read-only NumPy columns.

    A column is `results["verdict"]` or `results.verdict`; `class` is `results.classes`. Text
    columns are arrays of `str` objects, with "" where the results file is empty.
    `dict(results)` gives all columns, as a data frame's constructor takes them.
    """

    def __init__(self, table: _core.Table, level: Level, paired: bool, seconds: float) -> None:
        self._table = table
        self._columns: dict[str, NDArray[Any]] = {}
        self.summary = Summary(level=level, paired=paired, seconds=seconds, **table.counts())
        """The counts. Printing it gives them in words."""

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        summary = self.summary
        return (
            f"<Results at {summary.level}: {summary.mutants} mutants, "
            f"{summary.equivalent} equivalent, {summary.duplicates} duplicates, "
            f"{summary.left} left, {summary.errors} errors>"
        )

    # The length counts rows and the keys are columns, so iterating could mean either.
    __iter__ = None

    def keys(self) -> tuple[str, ...]:
        """The names of the columns, in the order of the results file."""
        return COLUMNS

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in COLUMNS:
            raise KeyError(f"no column {column!r}; choose from {', '.join(COLUMNS)}")
        if column not in self._columns:
            self._columns[column] = self._fetch(column)
        return self._columns[column]

    def _fetch(self, column: str) -> NDArray[Any]:
        import numpy as np

        if column == "class":
            return np.frombuffer(self._table.classes(), dtype=np.int64)
        if column == "distance":
            return np.frombuffer(self._table.distances(), dtype=np.float64)
        texts = np.array(self._table.texts(column), dtype=object)
        texts.flags.writeable = False
        return texts

    @property
    def program(self) -> NDArray[np.object_]:
        """The name of each mutant's original."""
        return self["program"]

    @property
    def mutant(self) -> NDArray[np.object_]:
        """Each mutant's file name, without its extension."""
        return self["mutant"]

    @property
    def path(self) -> NDArray[np.object_]:
        """Where each mutant was read."""
        return self["path"]

    @property
    def level(self) -> NDArray[np.object_]:
        """The level asked for."""
        return self["level"]

    @property
    def hash(self) -> NDArray[np.object_]:
        """Each mutant's canonical hash."""
        return self["hash"]

    @property
    def classes(self) -> NDArray[np.int64]:
        """Each mutant's class within its program: 0 is the original's, −1 is unreadable."""
        return self["class"]

    @property
    def verdict(self) -> NDArray[np.object_]:
        """Each mutant's `Verdict` against its original."""
        return self["verdict"]

    @property
    def proof(self) -> NDArray[np.object_]:
        """The `Proof` of each verdict."""
        return self["proof"]

    @property
    def distance(self) -> NDArray[np.float64]:
        """Each mutant's distance to its original; NaN where it was not computed."""
        return self["distance"]

    @property
    def detail(self) -> NDArray[np.object_]:
        """Why a verdict is `unknown` or `error`."""
        return self["detail"]

    def unique(self) -> list[str]:
        """The path, or name, of the first member of each class that is left to test."""
        return self._table.unique()

    def errors(self, most: int = 10) -> list[str]:
        """The first `most` different errors, each with its file, line and column."""
        return self._table.errors(most)

    def write(self, file: str | os.PathLike[str] | BinaryIO) -> None:
        """Writes the rows as UTF-8 CSV, to a path (atomically) or to an open binary file.

        Raises:
            QcanonError: If the path cannot be written. What it held is then untouched.
        """
        if isinstance(file, str | os.PathLike):
            with atomic_write(file) as opened:
                self._table.write_csv(opened.write)
        else:
            self._table.write_csv(file.write)
