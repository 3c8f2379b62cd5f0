"""The files that a run reads, so that no output of that run replaces one.

A run is a block under `recording`. Readers `note` what they open, and what the run returns keeps
`files_read()` to check the paths that it is asked to write. Files are told apart as the system
does it, so no link or other spelling of a path gets past the check.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError

Path: TypeAlias = "str | os.PathLike[str]"

# To find what circuits include they must be read again, which no earlier output is worth.
_NEVER_INCLUDED = (".csv", ".gz", ".html", ".json", ".jsonl", ".ndjson", ".parquet", ".py", ".zip")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_dev, found.st_ino


class FilesRead:
    """What one run has read so far, and the outputs that it has announced."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.outputs: list[Path] = []
        self._identities: set[tuple[int, int] | None] = set()
        # How many of the paths have been looked up, and how many searched for what they include.
        self._identified = self._searched = 0

    def check(self, output: Path) -> None:
        """Refuses a path that leads to one of the files, or to a file that one includes."""
        if not os.path.isfile(output):
            return
        self._identities.update(map(_identity, self.paths[self._identified :]))
        self._identified = len(self.paths)
        if not os.path.realpath(output).lower().endswith(_NEVER_INCLUDED):
            for path in self.paths[self._searched :]:
                self._identities.update(map(_identity, _core.included_files(path)))
            self._searched = len(self.paths)
        if _identity(output) in self._identities:
            message = "is both an input and an output; write elsewhere"
            raise QcanonError("option", message, os.fspath(output))


_RUN: ContextVar[FilesRead | None] = ContextVar("run", default=None)


def files_read() -> FilesRead:
    """Those of the current run. Outside a run there are none."""
    return _RUN.get() or FilesRead()


@contextmanager
def recording() -> Iterator[None]:
    """Makes a run of a block, or of a function that it decorates. A run within a run joins it."""
    token = _RUN.set(files_read())
    try:
        yield
    finally:
        _RUN.reset(token)


def announce(output: Path | None) -> None:
    """Says where the run will write, so that a clash ends it before its work and not after."""
    if output is not None:
        files_read().outputs.append(output)
        files_read().check(output)


def note(paths: Iterable[Path]) -> None:
    """Says that the run reads these files.

    Raises:
        QcanonError: If one is an output that has been announced.
    """
    run = files_read()
    run.paths += map(os.path.abspath, paths)
    for output in run.outputs:
        run.check(output)
