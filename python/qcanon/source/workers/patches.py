"""Puts other code in place of a source file's, without touching the file.

A module that is yet to be imported gets it from the loader. In one that is already there, the
functions around the edit are given new code objects, which every reference to them then sees.
"""

from __future__ import annotations

import functools
import gc
import inspect
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import Any, NamedTuple

FunctionKey = tuple[str, int, str]
"""A function's file, first line and name."""
_CACHE = type(functools.cache(len))


class Patch(NamedTuple):
    """Text to write over a stretch of a file."""

    path: str
    start: int
    end: int
    replacement: str

    def applied_to(self, text: str) -> str:
        """The whole mutated file."""
        return text[: self.start] + self.replacement + text[self.end :]


class NeedsImport(Exception):
    """The patch changes what a closure holds, so it only works on a fresh import."""


def key_of(code: CodeType) -> FunctionKey:
    """What a function is known by in every process."""
    return code.co_filename, code.co_firstlineno, code.co_name


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _holds_line(code: CodeType, line: int) -> bool:
    lines = [at for one in _codes(code) for _, _, at in one.co_lines() if at is not None]
    return code.co_firstlineno <= line <= max(lines, default=0)


def _compile(path: str, text: str) -> CodeType:
    return compile(text, path, "exec", dont_inherit=True)


class Sources:
    """The source files of one process. It must be made before any of them is imported."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = dict(texts)
        self.compile: Callable[[str, str], CodeType] = _compile
        self.imported: set[str] = set()
        self.functions: dict[FunctionKey, list[FunctionType]] = defaultdict(list)
        self._caches: set[Any] = set()
        names, from_disk = set(map(os.path.basename, texts)), SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, module: str) -> CodeType | None:
            path = loader.path
            if os.path.basename(path) in names and (path := os.path.realpath(path)) in self.texts:
                self.imported.add(path)
                return self.compile(path, self.texts[path])
            return from_disk(loader, module)

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010

    def find_functions(self) -> None:
        """Adds the functions that exist by now, however they are wrapped or stored.

        Those found before are kept, since the collector does not list what has been frozen.
        """
        objects: list[Any] = gc.get_objects()
        for one in objects:
            if type(one) is FunctionType and one.__code__.co_filename in self.texts:
                known = self.functions[key_of(one.__code__)]
                known += [one] * (one not in known)
            elif type(one) is _CACHE:
                code = getattr(inspect.unwrap(one), "__code__", None)
                if code is not None and code.co_filename in self.texts:
                    self._caches.add(one)

    def clear_caches(self) -> None:
        """Empties those of `functools` on the functions found, which would outlast a patch."""
        for one in self._caches:
            one.cache_clear()

    def _swaps(self, patch: Patch, text: str) -> Iterator[tuple[FunctionType, CodeType]]:
        line = text.count("\n", 0, patch.start) + 1
        new = list(_codes(_compile(patch.path, text)))
        for key, functions in self.functions.items():
            if key[0] != patch.path or key[1] > line:
                continue
            for function in (one for one in functions if _holds_line(one.__code__, line)):
                codes = [code for code in new if key_of(code) == key]
                if len(codes) != 1 or codes[0].co_freevars != function.__code__.co_freevars:
                    raise NeedsImport
                yield function, codes[0]

    @contextmanager
    def patched(self, patch: Patch | None) -> Iterator[None]:
        """Within the block, the source is the mutant's.

        Raises:
            NeedsImport: If the functions that exist cannot take it.
        """
        if patch is None:
            yield
            return
        before = self.texts[patch.path]
        text = patch.applied_to(before)
        swaps = [(one, one.__code__, code) for one, code in self._swaps(patch, text)]
        self.texts[patch.path] = text
        for function, _, code in swaps:
            function.__code__ = code
        try:
            yield
        finally:
            self.texts[patch.path] = before
            for function, code, _ in swaps:
                function.__code__ = code
