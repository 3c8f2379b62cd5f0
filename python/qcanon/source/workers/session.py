"""A pytest session that collects the user's tests, and then runs the ones that it is asked to."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from typing import Any

import pytest


class InOneProcess:
    """A pytest plugin."""

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        """Keeps the tests in this process, where the mutant is, in spite of `-n`."""
        if hasattr(config.option, "numprocesses"):
            config.option.numprocesses = 0
        return (yield)


class Session(InOneProcess):
    """A pytest plugin. `work` takes the place of the loop over the tests."""

    def __init__(self, work: Callable[[Session], None]) -> None:
        self._work = work
        self._failures: list[Any] = []
        self.items: dict[str, pytest.Item] = {}
        self.collection_errors: list[str] = []

    def start(self, arguments: Sequence[str], *plugins: object) -> None:
        """Runs pytest. `work` is not called if that refuses its arguments."""
        pytest.main(list(arguments), plugins=[self, *plugins])

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """Notes a test module that cannot be imported."""
        if report.failed:
            self.collection_errors.append(f"{report.nodeid}\n{report.longreprtext}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Notes a failure in a test, its set-up or its tear-down."""
        if report.failed:
            self._failures.append(report.longrepr)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        """Hands over to `work`."""
        self.items = {item.nodeid: item for item in session.items}
        self._work(self)
        return True

    def run(self, test: str, following: str | None, *, briefly: bool = True) -> str | None:
        """Why a test fails, or None. Fixtures that the `following` test shares stay set up."""
        item, self._failures = self.items[test], []
        # Formatting a traceback takes longer than most tests do.
        item.config.option.tbstyle = "no" if briefly else "short"
        if briefly:
            vars(item)["repr_failure"] = lambda failure: failure.exconly(tryshort=True)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=self.items.get(following or ""))
        if not self._failures:
            return None
        if not briefly:
            return str(self._failures[0])
        crash = getattr(self._failures[0], "reprcrash", None)
        return str(crash.message if crash else self._failures[0]).partition("\n")[0] or "it fails"
