"""Jobs that run tests: against a mutant until its first kill, or again and again without one."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from qcanon.source.workers.patches import Patch, Sources
from qcanon.source.workers.protocol import Job, Limit, Send

if TYPE_CHECKING:
    from qcanon.source.workers.session import Session

COLLECTING = "collecting the tests"
"""Stands for a test's name where a mutant breaks an import."""


class Planned(NamedTuple):
    """A test to run."""

    name: str
    seconds: float
    """The time limit of one run."""
    runs: int
    """How often in a row it must fail for a kill, or in a `Control` how often it is run."""


class Outcome(NamedTuple):
    """What came of a test."""

    name: str
    failures: int
    runs: int
    message: str = ""

    @property
    def is_kill(self) -> bool:
        """Whether it failed every time."""
        return self.failures == self.runs > 0


@dataclass
class Trial(Job):
    """Sends an `Outcome` for each test, up to the first kill."""

    tests: list[Planned]
    patch: Patch | None = None
    import_limit: float | None = None

    def run(self, session: Session, sources: Sources, send: Send) -> None:
        """A test that is not collected, as where a mutant renames it, has no runs."""
        if session.collection_errors:
            return send(Outcome(COLLECTING, 1, 1, session.collection_errors[0].splitlines()[-1]))
        names = [test.name for test in self.tests]
        for test, following in zip_longest(self.tests, names[1:]):
            if test.name not in session.items:
                send(Outcome(test.name, 0, 0))
                continue
            send(Limit(test.seconds * test.runs))
            message = session.run(test.name, following)
            failures = 0 if message is None else 1
            # The repeats set up every fixture again, since the chance may lie in one of them.
            while 0 < failures < test.runs and session.run(test.name, None) is not None:
                failures += 1
            send(Outcome(test.name, failures, min(failures + 1, test.runs), message or ""))
            if failures == test.runs:
                break
        return None


@dataclass
class Control(Job):
    """Sends, for each run of a test on the unmutated source, whether it failed."""

    test: Planned

    def run(self, session: Session, sources: Sources, send: Send) -> None:
        """It runs alone, as it may under a mutant."""
        send(Limit(self.test.seconds))
        for _ in range(self.test.runs):
            send(session.run(self.test.name, None) is not None)
