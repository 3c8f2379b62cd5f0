"""The Python files to mutate. They are read once, and never written."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from importlib.util import decode_source
from itertools import accumulate
from pathlib import Path

from qcanon.errors import QcanonError

_NOT_SOURCE = ("test_*.py", "*_test.py", "conftest.py", "setup.py")
_NOT_SEARCHED = (".*", "__pycache__", "build", "site-packages", "test", "tests")

Span = tuple[int, int]
"""The offsets of the first character of some text, and of the one after its last."""


@dataclass(frozen=True)
class SourceFile:
    """One file, with its line ends as Python reads them."""

    path: str
    """Absolute, with links followed."""
    name: str
    """From the current folder, with forward slashes."""
    text: str

    @cached_property
    def lines(self) -> list[str]:
        """Without their ends."""
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def span(self, node: ast.expr | ast.stmt) -> Span:
        """Where a node of its tree stands. The tree counts columns in UTF-8 bytes."""

        def offset(line: int, column: int) -> int:
            before = self.lines[line - 1].encode()[:column].decode()
            return self._line_starts[line - 1] + len(before)

        assert node.end_lineno is not None and node.end_col_offset is not None
        return offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, both from 1."""
        line = self.text.count("\n", 0, offset) + 1
        return line, offset - self._line_starts[line - 1] + 1


def _python_files(source: str) -> Iterator[str]:
    if not os.path.isdir(source):
        yield source
        return
    for folder, folders, names in os.walk(source):
        folders[:] = sorted(
            one
            for one in folders
            if not any(fnmatch(one, pattern) for pattern in _NOT_SEARCHED)
            and not Path(folder, one, "pyvenv.cfg").exists()
        )
        for name in sorted(names):
            if name.endswith(".py") and not any(fnmatch(name, one) for one in _NOT_SOURCE):
                yield os.path.join(folder, name)


def _read(path: str) -> SourceFile:
    name = Path(os.path.relpath(path)).as_posix()
    try:
        text = decode_source(Path(path).read_bytes())
        ast.parse(text)
    except OSError as error:
        message = f"cannot be read: {error.strerror}; name a Python file or a folder"
        raise QcanonError("io", message, name) from None
    except SyntaxError as error:
        # An error with no line is one in the bytes.
        message = f"is not valid Python: {error.msg}{'' if error.lineno else '; save it as UTF-8'}"
        raise QcanonError("syntax", message, name, error.lineno, error.offset) from None
    except ValueError as error:
        raise QcanonError(
            "syntax", f"is not valid Python: {error}; save it as UTF-8", name
        ) from None
    return SourceFile(os.path.realpath(path), name, text)


def find_files(sources: Iterable[str]) -> tuple[list[SourceFile], list[str]]:
    """The files named and those in the folders named, but for tests; and what was passed over.

    Raises:
        QcanonError: If a file that is named cannot be read, or there is none at all.
    """
    files, warnings = dict[str, SourceFile](), list[str]()
    for source in sources:
        for path in _python_files(source):
            try:
                file = _read(path)
                files.setdefault(file.path, file)
            except QcanonError as error:
                if path == source:
                    raise
                warnings.append(f"{error}. It is not mutated.")
    if not files:
        raise QcanonError("corpus", "found no Python source; name your package, not its tests")
    return list(files.values()), warnings
