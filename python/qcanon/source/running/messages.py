"""What is asked of one run of pytest, and what comes back.

A test is known by a *key*: its id without its parameters, and its number among the tests of that
function. Unlike the id, this is the same in every run even if the parameters are random.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from qcanon.execution.forks import Ending

NO_TEST = ""
"""The key for all that happens outside the tests, such as collecting them."""


class ForkPoint(Enum):
    """How far into pytest's start a worker gets before it forks."""

    START = auto()
    CONFTESTS = auto()
    COLLECTION = auto()


@dataclass(frozen=True)
class Workplace:
    """What all runs of one worker have in common."""

    arguments: Sequence[str]
    sources: tuple[str, ...]
    """The paths of all source files."""
    scratch: str
    """A folder for the workers' files."""
    modules: tuple[str, ...] = ()
    """The installed modules to import ahead. One that imports the source is named in reply."""
    fork_point: ForkPoint = ForkPoint.START


@dataclass(frozen=True)
class Request:
    """One run of pytest, which stops at its first failure."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    """Other contents for some source files, by their paths."""
    tests: Sequence[str] | None = None
    """The tests to run, in this order. None is the whole suite, in its own."""
    last: str | None = None
    """The test after which to stop."""
    excused: Collection[str] | None = ()
    """Tests whose failures are noted, but do not count. None is all of them."""
    repeats: int = 1
    """How often to run the last test, for as long as it has the same result."""
    limits: Mapping[str, float] = field(default_factory=dict)
    is_baseline: bool = False
    """Whether to note in full why tests fail, and what they share with other processes."""
    listener: bytes | None = None
    """A pickled callable. It makes a plugin that listens to the `Probe`, and has `findings`."""


@dataclass
class RunResult:
    """The result of a run."""

    passed: bool = False
    killer: str = NO_TEST
    """If it has not passed, the test at which it stopped."""
    ending: Ending = Ending.FINISHED
    exit_code: int | None = None
    failures: dict[str, str] = field(default_factory=dict)
    """The message of each test that failed."""
    raised_in_source: bool = False
    """Whether the killer failed by an exception from the source, and not by a check of its own."""
    results: list[bool] = field(default_factory=list)
    """Whether the last test passed, each time that it was run."""
    tests: dict[str, tuple[str, float]] = field(default_factory=dict)
    """The id and the seconds of each test that was run."""
    seconds: float = 0
    setup_seconds: float = 0
    """The time that fixtures took."""
    sharing: dict[str, str] = field(default_factory=dict)
    """For each test that may disturb another run, what it does."""
    modules: list[str] = field(default_factory=list)
    """The installed modules that were imported."""
    fork_point: ForkPoint = ForkPoint.START
    """The last one at which none of the user's code had been imported."""
    reached: list[list[str]] = field(default_factory=list)
    """The log of the `Probe`."""
    findings: object = None

    @property
    def reason(self) -> str:
        """Why it has not passed, in one line."""
        if self.ending is not Ending.FINISHED:
            return "timed out" if self.ending is Ending.TIMED_OUT else "the process crashed"
        lines = self.failures[self.killer].strip().splitlines() or ["it fails"]
        return lines[0 if self.killer else -1]
