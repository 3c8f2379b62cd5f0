"""What `qcanon test` has found: as values, as a terminal summary, as JSON and as a page."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

from qcanon.errors import QcanonError
from qcanon.options import Level, Scope, Word
from qcanon.reporting.counts import Ratio
from qcanon.results.frames import Tabular
from qcanon.results.output import atomic_write
from qcanon.results.printing import aligned, percent
from qcanon.suite.findings import Suite
from qcanon.suite.noise import NoiseLike
from qcanon.suite.plans import DEFAULT_RISK, DEFAULT_SHOTS
from qcanon.versions import __version__


class Status(Word):
    """What became of a mutant. The values are those of Stryker's report schema."""

    KILLED = "Killed"
    TIMEOUT = "Timeout"
    """A test hung, which counts as a kill."""
    SURVIVED = "Survived"
    NO_COVERAGE = "NoCoverage"
    """No test reaches its line, which counts as surviving."""
    EQUIVALENT = "Ignored"
    PENDING = "Pending"
    """It has not been run, and is in no score."""


_MEANINGS = {
    Status.KILLED: "killed",
    Status.TIMEOUT: "killed by the time limit",
    Status.SURVIVED: "survived",
    Status.NO_COVERAGE: "reached by no test",
    Status.EQUIVALENT: "equivalent to the original",
    Status.PENDING: "not run",
}
_DEAD = (Status.KILLED, Status.TIMEOUT)
ALIVE = (Status.SURVIVED, Status.NO_COVERAGE)


@dataclass(frozen=True)
class SourceMutant:
    """One mutant, and what became of it."""

    id: str
    """What `--replay` takes."""
    file: str
    start: tuple[int, int]
    """The line and the column of the text that it replaces, both from 1."""
    end: tuple[int, int]
    """Those of the character after it."""
    operator: str
    original: str
    replacement: str
    status: Status
    reason: str
    """Its proof, its killer's message, or how to kill it."""
    killed_by: str | None = None
    covered_by: tuple[str, ...] = ()
    duplicate_of: str | None = None
    """For a survivor, an earlier one that builds the same circuits where they show its fault."""
    crashed: bool = False
    """Whether it was killed by an exception from the source, and not by a test's check."""
    around: tuple[str, str] = field(default=("", ""), repr=False, compare=False)
    """The rest of its first and of its last line."""
    drawing: str = field(default="", repr=False, compare=False)
    """For a survivor, markup that shows its edit among the gates around it."""

    @property
    def place(self) -> str:
        """As in `src/adder.py:12`."""
        return f"{self.file}:{self.start[0]}"

    @property
    def diff(self) -> str:
        """Its lines after `-`, and what takes their place after `+`."""
        sides = (("-", self.original.join(self.around)), ("+", self.replacement.join(self.around)))
        return "\n".join(f"{sign} {line}" for sign, text in sides for line in text.split("\n"))

    def _as_stryker(self) -> dict[str, Any]:
        ends = {"start": self.start, "end": self.end}
        return {
            "id": self.id,
            "mutatorName": self.operator,
            "replacement": self.replacement,
            "location": {end: {"line": at[0], "column": at[1]} for end, at in ends.items()},
            "status": self.status.value,
            "statusReason": self.reason,
            "coveredBy": list(self.covered_by),
            "killedBy": [self.killed_by] if self.killed_by else [],
            "crashed": self.crashed,
        }


@dataclass(frozen=True, repr=False)
class MutationRun(Tabular):
    """The findings of `test`. Printing it gives the survivors and the scores."""

    level: Level
    inputs: str | None
    observe: str | None
    sources: Mapping[str, str]
    """The text of each file that has mutants."""
    mutants: list[SourceMutant]
    tests: list[str]
    flaky: Mapping[str, int]
    """How often each test failed by chance. No such failure counts as a kill."""
    run: int
    """How many mutants the tests were run against."""
    seconds: Mapping[str, float]
    """The time for the `baseline`, for `testing` and for `proving`."""
    warnings: list[str]
    _settings: Mapping[str, Any] = field(compare=False)
    """What the reports of several shards must agree on, and the `shard`."""
    _write_tests: Callable[..., Suite] | None = field(default=None, compare=False)

    def count(self, *statuses: Status | str) -> int:
        """The number of mutants with any of these."""
        return sum(mutant.status in statuses for mutant in self.mutants)

    @property
    def raw(self) -> Ratio:
        """The share of all finished mutants that were killed."""
        return Ratio(self.count(*_DEAD), len(self.mutants) - self.count(Status.PENDING))

    @property
    def corrected(self) -> Ratio:
        """The same, without the equivalent mutants."""
        return Ratio(self.count(*_DEAD), self.count(*_DEAD, *ALIVE))

    @property
    def survivors(self) -> list[SourceMutant]:
        """The mutants that tests reach and do not kill, although they are not equivalent."""
        return [mutant for mutant in self.mutants if mutant.status is Status.SURVIVED]

    @property
    def meaning(self) -> str:
        """What equivalent meant in the run, in plain words."""
        return Scope(self.inputs, self.observe).meaning(self.level)

    def suite(
        self,
        *,
        shots: int = DEFAULT_SHOTS,
        risk: float = DEFAULT_RISK,
        noise: NoiseLike | None = None,
    ) -> Suite:
        """Tests that kill the survivors, each by a call on which some of them differ.

        The keywords are those of `qcanon.suite`. A program is a call, and a mutant an id.
        """
        if self._write_tests is None:
            raise QcanonError("option", "tests can be written only by the run that found survivors")
        return self._write_tests(shots=shots, risk=risk, noise=noise)

    def __repr__(self) -> str:
        score = percent(self.corrected.value)
        return f"<MutationRun: {len(self.mutants)} mutants, corrected score {score}>"

    def _listing(self) -> Iterator[str]:
        for one in self.survivors:
            yield f"{one.place}: mutant {one.id} survived"
            yield from (f"    {line}" for line in one.diff.split("\n"))
            like = f"It differs as {one.duplicate_of} does."
            yield f"  {like if one.duplicate_of else one.reason}"
        unreached = defaultdict(list)
        for one in self.mutants:
            if one.status is Status.NO_COVERAGE:
                unreached[one.file].append(one.start[0])
        for file, lines in unreached.items():
            first, *others = map(str, sorted(set(lines)))
            more = f" or line{'s' * (len(others) > 1)} {', '.join(others)}" if others else ""
            yield f"{file}:{first}: no test reaches this line{more}: {len(lines):,} mutants survive"

    def by_operator(self) -> list[str]:
        """A table of how many mutants each operator has made, and what became of them."""
        groups = defaultdict(list)
        for one in self.mutants:
            groups[one.operator].append("crashed" if one.crashed else one.status)
        columns = {"killed": _DEAD, "only crashed": ["crashed"], "alive": ALIVE}
        columns = {**columns, "equivalent": [Status.EQUIVALENT]} if self.raw.of else {}
        rows = [
            [name, *(f"{sum(map(all.count, kinds)):,}" for kinds in ({*all}, *columns.values()))]
            for name, all in sorted(groups.items(), key=lambda group: -len(group[1]))
        ]
        return aligned([["operator", "mutants", *columns], *rows]) if rows else []

    def summary(self) -> str:
        """The counts and the scores."""
        counts = [(len(self.mutants), "mutants")]
        always = (Status.KILLED, Status.SURVIVED, Status.EQUIVALENT)
        counts += [
            (self.count(s), words) for s, words in _MEANINGS.items() if s in always or self.count(s)
        ]
        width, seconds = len(f"{len(self.mutants):,}"), sum(self.seconds.values())
        scores = (("raw", self.raw), ("corrected, without equivalents", self.corrected))
        return "\n".join(
            [
                f"Level {self.level}: equivalent means {self.meaning}.",
                *(f"  {count:>{width},}  {words}" for count, words in counts),
                "Mutation score:",
                *aligned([(n, percent(r.value), f"{r.killed:,} of {r.of:,}") for n, r in scores]),
                f"Took {seconds:.1f} s, and ran tests against {self.run:,} of them.",
            ]
        )

    def __str__(self) -> str:
        listing = list(self._listing())
        if self.survivors and self._write_tests:
            listing.append("With -o test_survivors.py, qcanon writes tests that kill survivors.")
        return "\n\n".join(
            filter(None, map("\n".join, [listing, self.by_operator(), [self.summary()]]))
        )

    def to_dict(self) -> dict[str, Any]:
        """The report in the mutation-testing report schema of the Stryker project."""
        files = {
            name: {
                "language": "python",
                "source": text,
                "mutants": [one._as_stryker() for one in self.mutants if one.file == name],
            }
            for name, text in self.sources.items()
        }
        tests = defaultdict(list)
        for test in self.tests:
            file, _, name = test.partition("::")
            tests[file].append({"id": test, "name": name or test})
        return {
            "schemaVersion": "1",
            "thresholds": {"high": 80, "low": 60},
            "framework": {"name": "qcanon", "version": __version__},
            "config": dict(self._settings),
            "files": files,
            "testFiles": {file: {"tests": listed} for file, listed in tests.items()},
        }

    def html(self) -> str:
        """One page with the source, annotated. It needs no network, and all text is escaped."""
        from qcanon.reporting.pages import render

        by_line: dict[str, defaultdict[int, list[SourceMutant]]] = {
            name: defaultdict(list) for name in self.sources
        }
        for mutant in self.mutants:
            by_line[mutant.file][mutant.start[0]].append(mutant)
        return render("source.html", run=self, by_line=by_line, meanings=_MEANINGS)

    def _rows(self) -> list[dict[str, Any]]:
        names = ("id", "place", "operator", "original", "replacement", "status", "reason")
        return [{name: str(getattr(one, name)) for name in names} for one in self.mutants]

    def _repr_html_(self) -> str:
        """In a frame, so that its styles stay out of the notebook."""
        page = escape(self.html())
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:640px;border:0"></iframe>'

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes JSON to a path that ends in `.json`, and the page to any other, atomically.

        Raises:
            QcanonError: If the path cannot be written. What it held is then untouched.
        """
        is_json = os.fspath(path).lower().endswith(".json")
        text = json.dumps(self.to_dict(), indent=1) if is_json else self.html()
        with atomic_write(path) as file:
            file.write(text.encode(errors="replace"))


def mutant_at(
    source: str, start: tuple[int, int], end: tuple[int, int], **fields: Any
) -> SourceMutant:
    """A mutant of the text between two positions in the source of its file."""
    lines = source.split("\n", end[0])[start[0] - 1 : end[0]]
    before, after, text = lines[0][: start[1] - 1], lines[-1][end[1] - 1 :], "\n".join(lines)
    original, around = text[len(before) : len(text) - len(after)], (before.lstrip(), after)
    return SourceMutant(start=start, end=end, original=original, around=around, **fields)
