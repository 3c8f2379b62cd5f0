"""One program's rows, gathered from a checkpoint and from shards as they finish.

Under the full method any mutant may change another's class, so a program is kept whole. Under
`hash` a row depends only on its mutant and the original, once the classes are numbered again.

Rows in error are never kept. They name paths, their cause may pass, and they cost only a read.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from qcanon import _core
from qcanon.equivalence.sharded.shards import COLUMNS, Part, Row, Settings
from qcanon.execution.checkpoint import Checkpoint, content_keys
from qcanon.execution.revisions import is_suspect, may_be_misjudged, may_be_misread
from qcanon.options import Method
from qcanon.verdicts import Verdict

_VERDICT = COLUMNS.index("verdict")


def _is_sound(row: Row) -> bool:
    return row[_VERDICT] != Verdict.ERROR


class Program:
    """The rows of one program. `table` is set when all are there."""

    def __init__(
        self,
        corpus: _core.Corpus,
        number: int,
        name: str,
        count: int,
        settings: Settings,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.table: _core.Table | None = None
        self._corpus, self._number, self._name, self._count = corpus, number, name, count
        self._settings, self._checkpoint = settings, checkpoint
        self._whole = settings.method is Method.FULL
        self._rows: dict[int, Row] = {}
        self._keys: list[str] = []
        self._key = ""

    def resume(self, read: Callable[[Part], list[Row]]) -> Sequence[int]:
        """Takes what the checkpoint has, and gives the mutants that are left.

        A piece has no rows for mutants in error, so `read` is called to make those rows again.
        """
        everything = range(self._count)
        if self._checkpoint is None:
            return everything
        self._keys = content_keys(self._corpus, self._number, everything)
        equivalence, method, *limits = self._settings
        settings = (equivalence.stated(), method)
        if self._whole:
            self._key = self._checkpoint.key(COLUMNS, (*settings, *limits), self._keys)
            piece = self._checkpoint.load(self._key)
            if not piece:
                return everything
            kept = piece["rows"]
            named = (dict(zip(COLUMNS, row, strict=True)) for row in kept if row)
            if is_suspect(piece["revision"], named, equivalence):
                return everything
            if any(self._may_be_misread(piece["revision"], one) for one in (None, *everything)):
                return everything
            if may_be_misjudged(piece["revision"], self._corpus, self._number, equivalence):
                return everything
            failed = [mutant for mutant in everything if kept[mutant] is None]
            errors = read((self._number, failed)) if failed else []
            if any(map(_is_sound, errors)):
                return everything
            self._rows = {**dict(enumerate(kept)), **dict(zip(failed, errors, strict=True))}
        else:
            self._key = self._checkpoint.key(COLUMNS, settings, self._keys[0])
            self._rows = self._trusted(self._checkpoint.load_with_revisions(self._key))
        left = [mutant for mutant in everything if mutant not in self._rows]
        self._finish()
        return left

    def _may_be_misread(self, revision: int, circuit: int | None) -> bool:
        return may_be_misread(revision, self._corpus, self._number, circuit)

    def _trusted(self, kept: Mapping[str, tuple[int, Row]]) -> dict[int, Row]:
        """The kept rows that rest on no misreading, of their mutant or of the original."""
        misread_original = cache(lambda revision: self._may_be_misread(revision, None))
        found = ((n, *kept[key]) for n, key in enumerate(self._keys[1:]) if key in kept)
        return {
            mutant: row
            for mutant, revision, row in found
            if not (misread_original(revision) or self._may_be_misread(revision, mutant))
        }

    def add(self, mutants: Sequence[int], rows: Sequence[Row]) -> None:
        """Takes new rows, and keeps them unless a file changed while they were being made."""
        self._rows.update(zip(mutants, rows, strict=True))
        if self._checkpoint is not None:
            keys = [self._keys[0], *(self._keys[mutant + 1] for mutant in mutants)]
            if keys == content_keys(self._corpus, self._number, mutants):
                self._checkpoint.save(self._key, self._piece(keys[1:], rows))
        self._finish()

    def _piece(self, keys: Sequence[str], rows: Sequence[Row]) -> dict[str, object]:
        if self._whole:
            return {"rows": [row if _is_sound(row) else None for row in rows]}
        return {key: row for key, row in zip(keys, rows, strict=True) if key and _is_sound(row)}

    def _finish(self) -> None:
        if len(self._rows) < self._count:
            return
        cells = zip(*(self._rows[mutant] for mutant in range(self._count)), strict=True)
        columns: dict[str, Sequence[str]] = dict(zip(COLUMNS, cells, strict=True))
        columns["program"] = [self._name] * self._count
        columns["path"] = self._corpus.paths(self._number)
        if not self._whole:
            # Each shard numbered its own classes. The table numbers them again, by their hashes.
            labels = zip(columns["class"], columns["hash"], strict=True)
            columns["class"] = [label if label in ("", "0") else hash for label, hash in labels]
        self.table = _core.Table(columns)
        # A table holds its rows in a fraction of the memory.
        self._rows, self._keys = {}, []
