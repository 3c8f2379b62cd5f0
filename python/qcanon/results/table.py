"""The results of `dedup`. Rows stay in Rust, and a column becomes an array when asked for."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

from qcanon import _core
from qcanon.options import Equivalence, Level, Scope
from qcanon.read.files_read import files_read
from qcanon.results import notebook
from qcanon.results.formats import typed, write_table
from qcanon.results.frames import import_pandas

if TYPE_CHECKING:
    import numpy as np
    import pandas
    from numpy.typing import NDArray

PATH_COLUMNS = ("path", "original")
_PANDAS_TYPES = {"integer": "Int64", "real": "Float64"}
_ROWS_IN_NOTEBOOK = 10
_COLUMNS_IN_NOTEBOOK = ("program", "mutant", "class", "verdict", "distance", "edit", "detail")


def _openable(texts: list[str]) -> list[str]:
    """Paths as `open` takes them. The core's text escapes what is not UTF-8."""
    return [text if text.isascii() else _core.text_path(text) for text in texts]


@dataclass(frozen=True)
class Verification:
    """What became of the transpiler's claims of equivalence, to the original or another mutant."""

    true: int
    false: int
    unknown: int

    def __str__(self) -> str:
        counts = f"{self.true:,} true, {self.false:,} false, {self.unknown:,} undecided"
        return f"The transpiler's claims, verified: {counts}."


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
    transpiled: bool = False
    """Whether the matches are the transpiler's claims, and not proofs."""
    verification: Verification | None = None
    """Given if those claims were verified."""
    inputs: str | None = None
    """The inputs asked for, as `--inputs` takes them; None is the level's own."""
    observe: str | None = None
    """The qubits that were observed, as `--observe` takes them."""
    misplaced: str | None = None
    """The path of a distinct mutant that differs only by its layout, if one was seen."""
    new_classes: int | None = None
    """How many classes were added to the index, if there is one."""

    @property
    def _noun(self) -> str:
        return "mutants" if self.paired else "circuits"

    def _heading(self) -> str:
        meaning = Scope(self.inputs, self.observe).meaning(self.level)
        return f"Level {self.level}: equivalent means {meaning}."

    def _counts(self) -> list[tuple[int, str]]:
        rows = [(self.mutants, f"{self._noun} read")]
        if self.paired:
            rows.append((self.equivalent, "equivalent to the original"))
        rows += [
            (self.duplicates, "duplicates of one another"),
            (self.left, "left to test"),
            (self.errors, "error" if self.errors == 1 else "errors"),
        ]
        return rows

    def _remarks(self) -> list[str]:
        lines = []
        if self.unknown:
            lines.append(f"Not proved to differ from the original (unknown): {self.unknown:,}.")
        if self.transpiled:
            unchecked = (
                "These matches rest on the transpiler and may be false; --verify checks them."
            )
            lines.append(str(self.verification or unchecked))
        if self.misplaced:
            lines.append(
                "Some distinct mutants differ from their original only by where their qubits lie, "
                f"such as {self.misplaced}; --layout auto allows for that."
            )
        if self.new_classes is not None:
            lines.append(f"Classes that are new to the index: {self.new_classes:,}.")
        if not self.paired:
            lines.append("There is no original, so the circuits were only grouped.")
        return lines

    def __str__(self) -> str:
        width = len(f"{self.mutants:,}")
        counts = [f"  {count:>{width},}  {words}" for count, words in self._counts()]
        lines = [self._heading(), *counts, *self._remarks()]
        rate = self.mutants / max(self.seconds, 1e-9)
        lines.append(f"Took {self.seconds:.2f} s, {rate:,.0f} {self._noun} a second.")
        return "\n".join(lines)


class Results:
    """One row for each mutant, as read-only NumPy columns.

    A column is `results["verdict"]` or `results.verdict`; `class` is `results.classes`, and the
    columns that transpiling adds have only the first form. All but `class` and `distance` are
    arrays of `str` objects, with "" where the results file is empty.
    `dict(results)` gives all columns, and `to_pandas()` a data frame with numbers as numbers.
    """

    def __init__(
        self,
        table: _core.Table,
        equivalence: Equivalence,
        paired: bool,
        seconds: float,
        jobs: int,
        misplaced: str | None = None,
        new_classes: int | None = None,
    ) -> None:
        self._table = table
        self._jobs = jobs
        self._read = files_read()
        self._columns: dict[str, NDArray[Any]] = {}
        verification = None
        if "verified" in table.columns():
            verification = Verification(
                *map(table.texts("verified").count, ("true", "false", "unknown"))
            )
        self.summary = Summary(
            level=equivalence.level,
            inputs=equivalence.inputs,
            observe=equivalence.observe,
            paired=paired,
            seconds=seconds,
            transpiled="configuration" in table.columns(),
            verification=verification,
            misplaced=misplaced,
            new_classes=new_classes,
            **table.counts(),
        )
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

    def _repr_html_(self) -> str:
        """The counts and the first few rows, for a notebook."""
        heads = {name: self._table.texts(name)[:_ROWS_IN_NOTEBOOK] for name in _COLUMNS_IN_NOTEBOOK}
        heads["distance"] = [cell and f"{float(cell):.3g}" for cell in heads["distance"]]
        shown = {name: cells for name, cells in heads.items() if any(cells)}
        return notebook.card(
            "Results",
            notebook.line(self.summary._heading()),
            notebook.figures([(f"{count:,}", words) for count, words in self.summary._counts()]),
            *map(notebook.line, self.summary._remarks()),
            notebook.table(list(shown), list(zip(*shown.values(), strict=True)), len(self)),
        )

    # The length counts rows and the keys are columns, so iterating could mean either.
    __iter__ = None

    def keys(self) -> tuple[str, ...]:
        """The names of the columns, in the order of the results file."""
        return tuple(self._table.columns())

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in self.keys():
            raise KeyError(f"no column {column!r}; choose from {', '.join(self.keys())}")
        if column not in self._columns:
            self._columns[column] = self._fetch(column)
        return self._columns[column]

    def _fetch(self, column: str) -> NDArray[Any]:
        import numpy as np

        if column == "class":
            return np.frombuffer(self._table.classes(), dtype=np.int64)
        if column == "distance":
            return np.frombuffer(self._table.distances(), dtype=np.float64)
        cells = self._table.texts(column)
        texts = np.array(_openable(cells) if column in PATH_COLUMNS else cells, dtype=object)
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

    @property
    def operator(self) -> NDArray[np.object_]:
        """The kind of edit that makes each mutant from its original."""
        return self["operator"]

    @property
    def gate(self) -> NDArray[np.object_]:
        """The gate of each edit."""
        return self["gate"]

    @property
    def position(self) -> NDArray[np.object_]:
        """Where each edit starts among the original's operations, counted from 0."""
        return self["position"]

    @property
    def edit(self) -> NDArray[np.object_]:
        """Each edit in words."""
        return self["edit"]

    @property
    def qubits(self) -> NDArray[np.object_]:
        """The number of qubits of each mutant's original."""
        return self["qubits"]

    @property
    def depth(self) -> NDArray[np.object_]:
        """The depth of each mutant's original."""
        return self["depth"]

    @property
    def original(self) -> NDArray[np.object_]:
        """Where each mutant's original was read."""
        return self["original"]

    @property
    def options(self) -> NDArray[np.object_]:
        """The options of the run, other than the level."""
        return self["options"]

    def to_pandas(self) -> pandas.DataFrame:
        """A data frame of all columns, which is the caller's to change.

        Whole numbers are `Int64` and `distance` is `Float64`, each with `pandas.NA` where the
        results file is empty. The other columns are text, with "" there.

        Raises:
            QcanonError: If pandas is not installed.
        """
        pandas, columns = import_pandas(), {}
        for column, kind in self._table.columns().items():
            if kind in _PANDAS_TYPES:
                columns[column] = pandas.array(typed(self._table, column), _PANDAS_TYPES[kind])
            elif column in PATH_COLUMNS:
                # A path need not be valid Unicode, which pandas' own type for text requires.
                columns[column] = pandas.Series(_openable(self._table.texts(column)), dtype=object)
            else:
                columns[column] = pandas.Series(self._table.texts(column), dtype=str)
        return pandas.DataFrame(columns)

    def unique(self) -> list[str]:
        """The path, or name, of the first member of each class that is left to test."""
        return _openable(self._table.unique())

    def errors(self, most: int = 10) -> list[str]:
        """The first `most` different errors, each with its file, line and column."""
        return self._table.errors(most)

    def false_claims(self) -> list[str]:
        """Each claim of the transpiler that `verify` found false, with its mutant's path."""
        if self.summary.verification is None:
            return []
        rows = zip(*map(self._table.texts, ("verified", "path", "detail")), strict=True)
        return [f"{path}: {detail}" for verified, path, detail in rows if verified == "false"]

    def write(self, file: str | os.PathLike[str] | BinaryIO) -> None:
        """Writes the rows to a path, atomically, or as UTF-8 CSV to an open binary file.

        A path that ends in `.jsonl` or `.ndjson` gets JSON Lines, one in `.parquet` gets Parquet,
        and any other CSV. A further `.gz` compresses it.

        Raises:
            QcanonError: If the path cannot be written, or the run read it. It is then untouched.
        """
        if isinstance(file, str | os.PathLike):
            self._read.check(file)
            write_table(self._table, file, self._jobs)
        else:
            self._table.write_csv(file.write, self._jobs)
