"""A corpus without its equivalent and duplicate mutants, in the QMutBench layout."""

from __future__ import annotations

import io
import itertools
import posixpath
import re

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.results.destination import LOOSE, MUTANTS, ORIGINALS, RESULTS, Put
from qcanon.verdicts import Verdict

_EXTENSION = re.compile(r"\.(?:qasm[23]?|qpy|py)$", re.IGNORECASE)


class _Writer:
    def __init__(self, corpus: _core.Corpus, put: Put) -> None:
        self._corpus, self._put = corpus, put
        self._taken, self._included = set[str](), dict[str, bytes]()

    def copy(self, program: int, mutant: int | None, source: str, stem: str) -> None:
        """Writes a circuit and what it includes. A name that is taken gets a number."""
        content = self._corpus.content(program, mutant)
        if found := _EXTENSION.search(source):
            extension = found[0]
        else:
            extension = {"qpy": ".qpy", "script": ".py"}.get(_core.format_of(content), ".qasm")
        stems = itertools.chain([stem], (f"{stem}~{k}" for k in itertools.count(2)))
        stem = next(one for one in stems if one.casefold() not in self._taken)
        self._taken.add(stem.casefold())
        self._put(stem + extension, content)
        for name, text in self._corpus.included(program, mutant):
            path = posixpath.normpath(
                posixpath.join(posixpath.dirname(stem), name.replace("\\", "/"))
            )
            is_inside = not path.startswith(("/", "../")) and ":" not in name
            if not is_inside or self._included.get(path, text) != text:
                message = f"includes {name}, which has no place in the export; put its text into it"
                raise QcanonError("invalid", message, source)
            if path not in self._included:
                self._included[path] = text
                self._put(path, text)


def export(corpus: _core.Corpus, table: _core.Table, put: Put, jobs: int) -> None:
    """Copies the originals and the first mutant of each class but 0, and adds all the rows."""
    writer, stop = _Writer(corpus, put), 0
    names, mutants, classes, verdicts = map(table.texts, ("program", "mutant", "class", "verdict"))
    for program, (_, original, count) in enumerate(corpus.programs()):
        start, stop = stop, stop + count
        firsts: dict[str, int] = {}
        for row in range(start, stop):
            if verdicts[row] != Verdict.ERROR.value:
                firsts.setdefault(classes[row], row)
        if not firsts:
            continue
        folder, paths = LOOSE, corpus.paths(program)
        if original is not None:
            folder = f"{MUTANTS}/Mutants_{names[start]}"
            writer.copy(program, None, original, f"{ORIGINALS}/{names[start]}")
        for row in (row for label, row in firsts.items() if label != "0"):
            writer.copy(program, row - start, paths[row - start], f"{folder}/{mutants[row]}")
    rows = io.BytesIO()
    table.write_csv(rows.write, jobs)
    put(RESULTS, rows.getvalue())
