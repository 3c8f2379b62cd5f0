"""What earlier runs have found, so that a run redoes only what a change touches.

A test's *footprint* is a digest of all that its result can depend on: its own text, the source
functions that it enters, the code around those, other local modules, and the installed packages.
A result is stored under the footprints that it rests on, so a stale one is never looked up.
"""

from __future__ import annotations

import ast
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import xxhash

from qcanon.results.output import atomic_write
from qcanon.source.files import SourceFile
from qcanon.source.workers.instrument import outer_functions
from qcanon.source.workers.patches import FunctionKey
from qcanon.source.workers.recording import Baseline

FORMAT = 1
_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")


def digest(*parts: object) -> str:
    """A key for values that have a stable `repr`."""
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


def _content(path: str) -> bytes:
    with suppress(OSError):
        return Path(path).read_bytes()
    return b""


def _taken_apart(text: str | bytes, prefix: str) -> tuple[str, dict[tuple[int, str], str]]:
    """A digest of a file without the functions that are named so, and one of each of those.

    They are of the tree, so comments, layout and line numbers do not count.
    """
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return digest(text), {}
    functions = {}
    for function in list(outer_functions(tree)):
        if function.name.startswith(prefix):
            line = min(node.lineno for node in (function, *function.decorator_list))
            functions[line, function.name] = digest(ast.dump(function))
            function.body = []
    if prefix:
        # Nothing but pytest calls a test, so even its coming and going changes no other.
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef):
                node.body = [one for one in node.body if getattr(one, "body", None) != []]
    return digest(ast.dump(tree)), functions


def footprints(
    files: list[SourceFile], baseline: Baseline, arguments: Sequence[str]
) -> dict[str, str]:
    """The footprint of each test."""
    parts = {
        file.path: _taken_apart(file.text, "") for file in files if file.path in baseline.imported
    }
    test_files = {os.path.realpath(test.path) for test in baseline.tests.values()}
    common = digest(
        sys.version,
        sorted(f"{one.name} {one.version}" for one in distributions()),
        list(arguments),
        [
            digest(_content(path))
            for path in (*_SETTINGS, *sorted({*baseline.local_files} - test_files))
        ],
        [around for around, _ in parts.values()],
    )

    @cache
    def test_file(path: str) -> tuple[str, dict[tuple[int, str], str]]:
        content = _content(path)
        around, tests = _taken_apart(content, "test")
        others = sorted(test_files - {os.path.realpath(path)})
        named = [digest(_content(one)) for one in others if os.fsencode(Path(one).stem) in content]
        return digest(around, named), tests

    def entered(keys: set[FunctionKey]) -> list[str]:
        return sorted(parts[path][1][line, name] for path, line, name in keys)

    found = {}
    for name, test in baseline.tests.items():
        around, tests = test_file(test.path)
        function = name.partition("[")[0].rpartition("::")[2]
        own = [text for (_, other), text in tests.items() if other == function]
        keys = baseline.importing.functions.union(*(usage.functions for usage in test.usages))
        found[name] = digest(common, name, around, own or _content(test.path), entered(keys))
    return found


class Memory:
    """JSON values by their keys, in a folder. What a whole run has not used is dropped."""

    def __init__(self, folder: str | os.PathLike[str] | None) -> None:
        self._file = None if folder is None else Path(folder, f"test-{FORMAT}.json")
        self._stored: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        if self._file is not None:
            # A file that is missing or damaged only means that all is done again.
            with suppress(OSError, ValueError, LookupError, TypeError):
                checksum, stored = json.loads(self._file.read_bytes())
                self._stored = stored if checksum == digest(json.dumps(stored)) else {}

    def get(self, key: str) -> Any:
        """The value, or None."""
        if key in self._stored:
            self._used.setdefault(key, self._stored[key])
        return self._used.get(key)

    def put(self, key: str, value: Any) -> None:
        """Keeps a value."""
        self._used[key] = value

    def save(self, *, is_complete: bool) -> None:
        """Writes the file, atomically. A run that was stopped drops nothing."""
        if self._file is None:
            return
        if not self._file.parent.exists():
            self._file.parent.mkdir(parents=True)
            (self._file.parent / ".gitignore").write_text("*\n")
        kept = dict(self._used) if is_complete else {**self._stored, **self._used}
        with atomic_write(self._file) as file:
            file.write(json.dumps([digest(json.dumps(kept)), kept]).encode())
