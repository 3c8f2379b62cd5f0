"""What runs in the process of one comparator. Its parent calls one method at a time."""

from __future__ import annotations

import importlib
import os
import pickle
import sys
import time
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from qcanon import _core
from qcanon.options import Equivalence, Method
from qcanon.read.readers import load_qiskit, read_foreign
from qcanon.studies.benchmark.comparators import BUILT_IN

File: TypeAlias = tuple[str, bytes]
ANSWERS = {"equivalent": True, "distinct": False}
"""The verdicts that a comparator's answers stand for."""


class Attempt(NamedTuple):
    """One call of a comparator."""

    answer: bool | None
    seconds: float
    failure: str = ""
    timed_out: bool = False


def _cause(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]


class Worker:
    """Answers a request, which is a method's name and arguments, or says why it cannot."""

    def __call__(self, request: Sequence[Any]) -> Any:
        name, *arguments = request
        start = time.perf_counter()
        try:
            return getattr(self, name)(*arguments)
        except BaseException as error:  # A comparator may exit, or panic in native code.
            return Attempt(None, time.perf_counter() - start, _cause(error))


class Own(Worker):
    """qcanon, which takes a program's mutants together, as files."""

    def __init__(self, equivalence: Equivalence) -> None:
        self._equivalence = equivalence

    def start(self) -> None:
        """There is nothing to import."""

    def load(self, original: File, mutants: list[File], _: bool) -> None:
        """Takes the files. Reading them is timed, unless Qiskit has to do it."""

        def given(file: File) -> tuple[str, bytes | _core.Circuit]:
            is_text = _core.format_of(file[1]) in ("qasm2", "qasm3")
            return file if is_text else (file[0], _core.read(file, read_foreign))

        self._corpus = _core.Corpus(list(map(given, mutants)), given(original), read_foreign)

    def run(self) -> list[Attempt]:
        """The full method on one thread. The mutants share its time evenly."""
        options, limits = self._equivalence.for_core(), (_core.DEFAULT_BUDGET, _core.DEFAULT_MEMORY)
        start = time.perf_counter()
        table = _core.dedup(self._corpus, options, Method.FULL, *limits, 1, None)
        seconds = (time.perf_counter() - start) / len(table)
        return [Attempt(ANSWERS.get(verdict), seconds) for verdict in table.texts("verdict")]


class Other(Worker):
    """A comparator by its name, or a function's pickle. It takes one mutant at a time."""

    def __init__(self, source: str | bytes, equivalence: Equivalence) -> None:
        self._source, self._equivalence = source, equivalence
        self._file: File | None = None

    def start(self) -> None:
        """Imports it."""
        from qiskit import QuantumCircuit

        sys.path.insert(0, os.getcwd())
        if isinstance(self._source, bytes):
            self._compare = pickle.loads(self._source)
        elif self._source in BUILT_IN:
            self._compare = BUILT_IN[self._source](self._equivalence)
            # The first call imports the rest.
            bell = QuantumCircuit(2)
            bell.h(0)
            bell.cx(0, 1)
            self._compare(bell, bell)
        else:
            module, _, name = self._source.partition(":")
            self._compare = getattr(importlib.import_module(module), name)
        if not callable(self._compare):
            raise TypeError("it is no function")

    def load(self, original: File, mutants: list[File], is_first: bool) -> None:
        """Gives Qiskit the files. A function of the user's may change its circuits."""
        if is_first or self._file != original:
            self._original, self._file = load_qiskit(original[1], ""), original
        own = self._original if self._source in BUILT_IN else self._original.copy()
        self._pair = own, load_qiskit(mutants[0][1], "")

    def run(self) -> list[Attempt]:
        """Calls it."""
        import numpy as np

        start = time.perf_counter()
        answer = self._compare(*self._pair)
        seconds = time.perf_counter() - start
        if answer is None or isinstance(answer, bool | np.bool_):
            return [Attempt(None if answer is None else bool(answer), seconds)]
        return [
            Attempt(None, seconds, f"it returned a {type(answer).__name__}, not a bool or None")
        ]
