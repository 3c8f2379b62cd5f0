"""The Python files to mutate. They are read once, and never written."""

from __future__ import annotations

import ast
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from importlib.util import decode_source
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from tokenize import detect_encoding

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
    encoding: str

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
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1


def files_under(top: str, skipped: Iterable[str]) -> Iterator[str]:
    """All files in a folder, but not in virtual environments or folders that match `skipped`."""
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(
            one
            for one in folders
            if not any(fnmatch(one, pattern) for pattern in skipped)
            and not os.path.exists(os.path.join(folder, one, "pyvenv.cfg"))
        )
        yield from (os.path.join(folder, name) for name in sorted(names))


def _is_source(path: str) -> bool:
    return path.endswith(".py") and not any(fnmatch(Path(path).name, one) for one in _NOT_SOURCE)


def _read(path: str) -> SourceFile:
    name = Path(os.path.relpath(path)).as_posix()
    try:
        content = Path(path).read_bytes()
        text = decode_source(content)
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
    encoding, _ = detect_encoding(BytesIO(content).readline)
    return SourceFile(os.path.realpath(path), name, text, encoding)


def find_files(sources: Iterable[str]) -> tuple[list[SourceFile], list[str]]:
    """The files named and those in the folders named, but for tests; and what was passed over.

    Raises:
        QcanonError: If a file that is named cannot be read, or there is none at all.
    """
    files, warnings = dict[str, SourceFile](), list[str]()
    for source in sources:
        found = filter(_is_source, files_under(source, _NOT_SEARCHED))
        for path in found if os.path.isdir(source) else [source]:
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
