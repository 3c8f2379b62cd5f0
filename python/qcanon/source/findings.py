"""What `qcanon test` has found: as values, as a terminal summary, as JSON and as a page."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

from qcanon.options import Level, Scope, Word
from qcanon.reporting.counts import Ratio
from qcanon.results.output import atomic_write
from qcanon.results.printing import aligned, percent
from qcanon.suite.findings import Suite
from qcanon.suite.plans import DEFAULT_RISK, DEFAULT_SHOTS
from qcanon.versions import __version__

if TYPE_CHECKING:
    from qcanon.source.gaps import Gaps


class Status(Word):
    """What became of a mutant. The values are those of Stryker's report schema."""

    KILLED = "Killed"
    TIMEOUT = "Timeout"
    """A test hung, which counts as a kill."""
    SURVIVED = "Survived"
    NO_COVERAGE = "NoCoverage"
    """No test reaches its line, which counts as surviving."""
    EQUIVALENT = "Ignored"


_MEANINGS = {
    Status.KILLED: "killed",
    Status.TIMEOUT: "killed by the time limit",
    Status.SURVIVED: "survived",
    Status.NO_COVERAGE: "reached by no test",
    Status.EQUIVALENT: "equivalent to the original",
}
_DEAD = (Status.KILLED, Status.TIMEOUT)


@dataclass(frozen=True)
class SourceMutant:
    """One mutant of a gate call."""

    id: str
    """What `--replay` takes."""
    file: str
    start: tuple[int, int]
    """The line and the column of the call, both from 1."""
    end: tuple[int, int]
    """Those of the character after it."""
    operator: str
    """`remove`, `replace`, `add`, `exchange` or `angle`."""
    original: str
    replacement: str
    status: Status
    reason: str
    """Its proof, its killer's message, or how to kill it."""
    killed_by: str | None = None
    covered_by: tuple[str, ...] = ()
    duplicate_of: str | None = None
    """A mutant that builds the same circuits, and was run in its place."""
    drawing: str = field(default="", repr=False, compare=False)
    """For a survivor, markup that shows its edit among the gates around it."""

    @property
    def place(self) -> str:
        """As in `src/adder.py:12`."""
        return f"{self.file}:{self.start[0]}"

    @property
    def diff(self) -> str:
        """The call after `-`, and what takes its place after `+`."""
        sides = (("-", self.original), ("+", self.replacement))
        return "\n".join(f"{sign} {line}" for sign, text in sides for line in text.split("\n"))

    def _as_stryker(self) -> dict[str, Any]:
        ends = {"start": self.start, "end": self.end}
        like = f"Builds the same circuits as {self.duplicate_of}. " if self.duplicate_of else ""
        return {
            "id": self.id,
            "mutatorName": self.operator,
            "replacement": self.replacement,
            "location": {end: {"line": at[0], "column": at[1]} for end, at in ends.items()},
            "status": self.status.value,
            "statusReason": like + self.reason,
            "coveredBy": list(self.covered_by),
            "killedBy": [self.killed_by] if self.killed_by in self.covered_by else [],
        }


@dataclass(frozen=True, repr=False)
class MutationRun:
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
    """How many mutants the tests had to be run against."""
    seconds: Mapping[str, float]
    """The time for the `baseline`, for `proving`, for `testing` and for `advice`."""
    warnings: list[str]
    _gaps: Gaps = field(compare=False)

    def count(self, *statuses: Status | str) -> int:
        """The number of mutants with any of these."""
        return sum(mutant.status in statuses for mutant in self.mutants)

    @property
    def raw(self) -> Ratio:
        """The share of all mutants that were killed."""
        return Ratio(self.count(*_DEAD), len(self.mutants))

    @property
    def corrected(self) -> Ratio:
        """The same, without the equivalent mutants."""
        return Ratio(self.count(*_DEAD), len(self.mutants) - self.count(Status.EQUIVALENT))

    @property
    def survivors(self) -> list[SourceMutant]:
        """The mutants that tests reach and do not kill, although they are not equivalent."""
        return [mutant for mutant in self.mutants if mutant.status is Status.SURVIVED]

    @property
    def meaning(self) -> str:
        """What equivalent meant in the run, in plain words."""
        return Scope(self.inputs, self.observe).meaning(self.level)

    def suite(self, *, shots: int = DEFAULT_SHOTS, risk: float = DEFAULT_RISK) -> Suite:
        """Tests that kill the survivors, by calling the source's functions as the old tests do.

        `shots` and `risk` are those of `qcanon.suite`. A program is a call, and a mutant an id.

        Raises:
            QcanonError: If an option is out of range.
        """
        return self._gaps.suite(shots, risk)

    def __repr__(self) -> str:
        score = percent(self.corrected.value)
        return f"<MutationRun: {len(self.mutants)} mutants, corrected score {score}>"

    def _listing(self) -> Iterator[str]:
        for one in self.survivors:
            yield f"{one.place}: mutant {one.id} survived"
            yield from (f"    {line}" for line in one.diff.split("\n"))
            like = f"It builds the same circuits as {one.duplicate_of}, and dies with it."
            yield f"  {like if one.duplicate_of else one.reason}"
        unreached = defaultdict(list)
        for one in self.mutants:
            if one.status is Status.NO_COVERAGE:
                unreached[one.file].append(one.start[0])
        for file, lines in unreached.items():
            first, *others = map(str, sorted(set(lines)))
            more = f" or line{'s' * (len(others) > 1)} {', '.join(others)}" if others else ""
            yield f"{file}:{first}: no test reaches this line{more}: {len(lines):,} mutants survive"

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
        if any(gap.circuits for gap in self._gaps.gaps):
            listing.append("With -o test_survivors.py, qcanon writes tests that kill survivors.")
        return "\n".join([*listing, *[""] * bool(listing), self.summary()])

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
            "config": {"level": self.level.value, "inputs": self.inputs, "observe": self.observe},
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
