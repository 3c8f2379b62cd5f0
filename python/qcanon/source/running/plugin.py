"""The pytest plugin that carries out a `Request`. It only chooses the tests, and listens."""

from __future__ import annotations

import math
import os
import pickle
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest

from qcanon.execution.forks import Ending, Limit, Send
from qcanon.source.running.effects import Randomness, is_installed, module_files, outside_effect
from qcanon.source.running.messages import NO_TEST, ForkPoint, Request, RunResult, Workplace
from qcanon.source.running.overlay import TEST_VARIABLE, Probe

Wrapper = Generator[None, Any, Any]


class Plugin:
    """`fork` returns in a new process for each request. That sends each test's key as it starts."""

    def __init__(self, workplace: Workplace, fork: Callable[[], tuple[Request, Send]]) -> None:
        self._workplace, self._fork, self._report = workplace, fork, RunResult()
        self._request, self._has_killer = Request(), False
        self._first_modules = set(sys.modules)
        self._last: pytest.Item | None = None
        self._pass(ForkPoint.START)

    def _pass(self, point: ForkPoint) -> None:
        if point is self._workplace.fork_point:
            self._request, self._send = self._fork()
            self._start, self._randomness = time.perf_counter(), Randomness()
            # Every fork would otherwise draw the same numbers from NumPy.
            self._randomness.seed(None)
            self._first_state = self._randomness.state()
            self._files = {key.partition("::")[0] for key in self._request.tests or ()}
            self._begin(NO_TEST)
            Probe.listener = self._request.listener and pickle.loads(self._request.listener)()
            if self._request.is_baseline:
                sys.addaudithook(self._note_sharing)
        if self._request.is_baseline and threading.active_count() == 1:
            new = [path for name, path in module_files().items() if name not in self._first_modules]
            has_source = {*map(os.path.realpath, new)}.intersection(self._workplace.sources)
            if all(map(is_installed, new)) and not has_source:
                self._report.fork_point = point

    def _begin(self, key: str) -> None:
        self._key = os.environ[TEST_VARIABLE] = key
        self._has_failed, limits = False, self._request.limits
        self._send(key)
        self._send(Limit(limits.get(key, limits.get(NO_TEST, math.inf))))

    def _note_sharing(self, event: str, arguments: tuple[Any, ...]) -> None:
        scratch = self._workplace.scratch
        if effect := outside_effect(event, arguments, (scratch, os.path.realpath(scratch))):
            self._report.sharing.setdefault(self._key, effect)

    def finish(self, code: int) -> None:
        """Sends the report, once pytest has returned this exit code."""
        report = self._report
        # A part of the suite may miss what the whole must reach, such as a share of coverage.
        is_explained = bool(report.failures or self._request.tests or self._request.last)
        is_excused = code in (1, 5) and is_explained and NO_TEST not in report.failures
        report.passed = not self._has_killer and (code == 0 or is_excused)
        report.exit_code, report.seconds = int(code), time.perf_counter() - self._start
        report.findings = Probe.listener and Probe.listener.findings
        if self._request.is_baseline:
            report.modules = [name for name, path in module_files().items() if is_installed(path)]
        self._send(report)
        self._send(Ending.FINISHED)

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        parser.addini("cache_dir", "Each run has its own, even under -p no:cacheprovider.")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Wrapper:
        self._pass(ForkPoint.CONFTESTS)
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Wrapper:
        """Keeps the tests in this process, in spite of `-n`."""
        config.option.numprocesses = 0
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Wrapper:
        self._pass(ForkPoint.COLLECTION)
        self._session, options = session, session.config.option
        options.maxfail, options.tbstyle = 0, "short" if self._request.is_baseline else "no"
        if Probe.listener:
            session.config.pluginmanager.register(Probe.listener)
        return (yield)

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """Saves importing the files that have none of the chosen tests."""
        is_file = self._files and collection_path.suffix == ".py"
        name = os.path.relpath(collection_path, config.rootpath)
        return True if is_file and name not in self._files else None

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Wrapper:
        counts, items = Counter[str](), dict[str, pytest.Item]()
        for item in session.items:
            file, _, name = item.nodeid.partition("::")
            counts[function := f"{file}::{name.partition('[')[0]}"] += 1
            items[f"{function}#{counts[function]}"] = item
        self._keys = {item: key for key, item in items.items()}
        chosen = [key for key in self._request.tests or items if key in items]
        if (last := self._request.last) in chosen:
            del chosen[chosen.index(last) + 1 :]
        session.items[:] = (items[key] for key in chosen)
        return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Wrapper:
        try:
            return (yield)
        finally:
            item, results = self._last, self._report.results
            # Random numbers that were drawn before the test would be the same in each repeat.
            if item and self._is_independent and (self._has_killer or self._request.last):
                while len(results) < self._request.repeats and results[-1] == results[0]:
                    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            self._begin(NO_TEST)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        self._begin(self._keys.get(item, item.nodeid))
        if item is not self._last:
            self._last, self._report.results = item, []
            self._is_independent = self._randomness.state() == self._first_state
        if not self._request.is_baseline:
            # Formatting a traceback takes longer than most tests do.
            vars(item)["repr_failure"] = lambda failure: failure.exconly(tryshort=True)
        start = time.perf_counter()
        try:
            return (yield)
        finally:
            self._report.tests[self._key] = item.nodeid, time.perf_counter() - start
            self._report.results.append(not self._has_failed)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo and not isinstance(call.excinfo.value, AssertionError):
            paths = (os.path.realpath(str(entry.path)) for entry in call.excinfo.traceback)
            self._report.raised_in_source = any(path in self._workplace.sources for path in paths)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._report.failures.setdefault(NO_TEST, f"{report.nodeid}\n{report.longreprtext}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._report.setup_seconds += report.duration * (report.when == "setup")
        if not report.failed:
            return
        crash = None if self._request.is_baseline else getattr(report.longrepr, "reprcrash", None)
        self._report.failures.setdefault(self._key, crash.message if crash else report.longreprtext)
        self._has_failed = True
        if self._request.excused is not None and self._key not in self._request.excused:
            self._report.killer, self._has_killer = self._key, True
            self._session.shouldfail = "stopping after the first failure"
