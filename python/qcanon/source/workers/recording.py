"""The baseline: one run of the unmutated suite on instrumented source."""

from __future__ import annotations

import builtins
import functools
import gc
import os
import sys
import sysconfig
import time
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import pytest
from qiskit.circuit import Gate, QuantumCircuit

from qcanon.source.sites import SiteKey
from qcanon.source.workers.instrument import RECORDER, instrumented
from qcanon.source.workers.patches import Sources
from qcanon.source.workers.protocol import Job, Send
from qcanon.source.workers.recorder import Recorder, Usage
from qcanon.source.workers.session import Session

_ATTEMPTS = 4
"""How often a test is run before it counts as broken. One pass shows chance at work."""


@dataclass
class Test:
    """One test in the baseline."""

    path: str
    usages: list[Usage]
    """Its own, and those of the fixtures that it shares with other tests."""
    seconds: float
    failed_by_chance: bool


@dataclass
class Baseline:
    """All that the baseline has seen."""

    tests: dict[str, Test] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    importing: Usage = field(default_factory=Usage)
    other_sites: set[SiteKey] = field(default_factory=set)
    """Candidates that are called on something other than a circuit."""
    shared_seconds: float = 0
    """The time for collecting and for all shared fixtures."""
    imported: set[str] = field(default_factory=set)
    """The source files that were imported."""
    installed_modules: list[str] = field(default_factory=list)
    local_files: list[str] = field(default_factory=list)
    """The other Python files that were imported, such as tests and their helpers."""


def _modules() -> Iterator[tuple[str, str, bool]]:
    """Each imported module's name and file, and whether it is installed."""
    places = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(path, str) and name.partition(".")[0] not in ("qcanon", "__main__"):
            yield name, os.path.realpath(path), path.startswith(places) or "site-packages" in path


def _report_controls(recorder: Recorder) -> None:
    def reporting(control: Any) -> Any:
        @functools.wraps(control)
        def reported(*arguments: Any, **keywords: Any) -> Any:
            recorder.controlling()
            return control(*arguments, **keywords)

        return reported

    for kind in (Gate, QuantumCircuit):
        kind.control, kind.power = reporting(kind.control), reporting(kind.power)


class Record(Job):
    """Sends each test's name as it starts, and in the end a `Baseline`."""

    def prepare(self, sources: Sources) -> list[object]:
        """Instruments all that is imported from now on. It is its own pytest plugin."""
        self._recorder, self._baseline = Recorder(), Baseline()
        self._fixtures: defaultdict[str, Usage] = defaultdict(Usage)
        self._start = time.perf_counter()
        setattr(builtins, RECORDER, self._recorder)
        sources.compile = instrumented
        _report_controls(self._recorder)
        return [self]

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, Any]:
        """A shared fixture is set up for its first test, but serves all that use it."""
        if fixturedef.scope == "function":
            return (yield)
        recorder, start = self._recorder, time.perf_counter()
        own, recorder.usage = recorder.usage, self._fixtures[fixturedef.argname]
        recorder.shared.append(recorder.usage)
        try:
            return (yield)
        finally:
            recorder.usage = own
            self._baseline.shared_seconds += time.perf_counter() - start

    def _shared_with(self, item: pytest.Item) -> list[Usage]:
        names = getattr(item, "fixturenames", ())
        return [self._fixtures[name] for name in names if name in self._fixtures]

    def _run_test(self, session: Session, name: str, following: str | None) -> None:
        item, usage, start = session.items[name], Usage(), time.perf_counter()
        self._recorder.usage, self._recorder.shared = usage, self._shared_with(item)
        first_failure = failure = session.run(name, following, briefly=False)
        seconds = time.perf_counter() - start
        for _ in range(_ATTEMPTS - 1):
            failure = failure and session.run(name, None)
        if failure and first_failure:
            self._baseline.failures[name] = first_failure
        usages = [usage, *self._shared_with(item)]
        self._baseline.tests[name] = Test(str(item.path), usages, seconds, bool(first_failure))

    def run(self, session: Session, sources: Sources, send: Send) -> None:
        """Runs every test. Caches are emptied in between, or they would hide what it reaches."""
        baseline = self._baseline
        baseline.shared_seconds = time.perf_counter() - self._start
        if session.collection_errors:
            baseline.failures["collecting the tests"] = session.collection_errors[0]
            return send(baseline)
        caches = _caches(sources)
        for name, following in zip_longest(session.items, list(session.items)[1:]):
            send(name)
            for cache in caches:
                cache.cache_clear()
            self._run_test(session, name, following)
        baseline.importing, baseline.other_sites = (
            self._recorder.importing,
            self._recorder.other_sites,
        )
        baseline.imported = sources.imported
        for name, path, is_installed in _modules():
            if is_installed and path not in sources.texts:
                baseline.installed_modules.append(name)
            elif path not in sources.texts:
                baseline.local_files.append(path)
        return send(baseline)


def _caches(sources: Sources) -> list[Any]:
    """The functions of the source and of the tests that `functools` caches."""
    files = {*sources.texts, *(path for _, path, is_installed in _modules() if not is_installed)}
    kind = type(functools.cache(len))
    cached: list[Any] = [one for one in gc.get_objects() if type(one) is kind]
    codes = (getattr(one.__wrapped__, "__code__", None) for one in cached)
    return [
        one
        for one, code in zip(cached, codes, strict=True)
        if code is not None and os.path.realpath(code.co_filename) in files
    ]
