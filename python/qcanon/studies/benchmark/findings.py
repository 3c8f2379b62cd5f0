"""What `bench` finds, as data, in words and on a page."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from qcanon.options import Level
from qcanon.read.files_read import FilesRead, files_read
from qcanon.reporting.plots import Plot, Point
from qcanon.reporting.study import Section, Study
from qcanon.results.estimates import Interval
from qcanon.results.printing import aligned, percent, share


class Speedup(NamedTuple):
    """A time over qcanon's, with a 95% interval from resampling the mutants and the rounds."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Performance:
    """One comparator's. The counts are of mutants: an answer in any round counts."""

    name: str
    seconds: float
    """A mutant's mean. One that was stopped counts with the limit."""
    median_seconds: float
    ratio: Speedup
    next_faster: str | None
    """The comparator before it in the order of `seconds`."""
    rank_risk: float | None
    """The chance that endless rounds would put the two the other way round. It needs two rounds."""
    found: int
    """The equivalent mutants that it called so."""
    recall: float | None
    recall_interval: Interval | None
    """Wilson's."""
    false_equivalent: int
    false_distinct: int
    undecided: int
    """Those with no answer, for whatever reason."""
    timeouts: int
    errors: int
    """Those on which it raised an exception or crashed."""


def _duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{_rounded(seconds * scale)} {unit}"


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


@dataclass(frozen=True, repr=False)
class Benchmark(Study):
    """The result of `bench`. Printing it gives the comparators side by side."""

    level: Level
    mutants: int
    """The size of the sample."""
    population: int
    """The number that it was drawn from."""
    equivalent: int
    distinct: int
    """The mutants of the sample that are truly so. The others' truth is not known."""
    truth: str
    """Where that comes from."""
    repeats: int
    limit: float
    seed: int
    comparators: tuple[Performance, ...]
    """qcanon first, then the others as they were given."""
    versions: dict[str, str]
    warnings: tuple[str, ...]
    _read: FilesRead = field(default_factory=files_read, compare=False)

    def __getitem__(self, name: str) -> Performance:
        return {one.name: one for one in self.comparators}[name]

    def to_dict(self) -> dict[str, Any]:
        """What `qcanon bench --json` prints."""
        comparators = [asdict(one) | {"ratio": one.ratio._asdict()} for one in self.comparators]
        return self._fields() | {"comparators": comparators}

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for one in self.comparators:
            row = asdict(one) | {"ratio": one.ratio.value}
            del row["recall_interval"]
            low, high = one.recall_interval or (None, None)
            bounds = {"ratio_low": one.ratio.low, "ratio_high": one.ratio.high}
            rows.append(row | bounds | {"recall_low": low, "recall_high": high})
        return rows

    def _heading(self) -> str:
        return (
            f"{self.mutants:,} of {self.population:,} mutants at level {self.level}: "
            f"{self.equivalent:,} equivalent and {self.distinct:,} distinct, by {self.truth}. "
            f"Rounds: {self.repeats:,}. Limit: {self.limit:g} s."
        )

    def _cautions(self) -> tuple[str, ...]:
        return self.warnings

    def _sections(self) -> list[Section]:
        names = [one.name for one in self.comparators]
        times = [
            ("Comparator", "A mutant", "Median", "qcanon's speed-up (95%)", "Risk of a wrong rank")
        ]
        answers = [
            (
                "Comparator",
                "Recall (95%)",
                "False equivalent",
                "False distinct",
                "Undecided",
                "Timeouts",
                "Errors",
            )
        ]
        for one in self.comparators:
            value, low, high = map(_rounded, one.ratio)
            ratio = "" if one is self.comparators[0] else f"{value} ({low} to {high})"
            risk = (
                f"{percent(one.rank_risk)} against {one.next_faster}"
                if one.rank_risk is not None
                else "-"
            )
            times.append(
                (one.name, _duration(one.seconds), _duration(one.median_seconds), ratio, risk)
            )
            counts = (
                one.false_equivalent,
                one.false_distinct,
                one.undecided,
                one.timeouts,
                one.errors,
            )
            a, b, c, d, e = map("{:,}".format, counts)
            answers.append((one.name, share(one.found, self.equivalent), a, b, c, d, e))
        ratios = [Point(one.ratio.value, one.ratio[1:]) for one in self.comparators]
        recalls = [Point(one.recall, one.recall_interval) for one in self.comparators]
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        return [
            Section(
                "Time",
                times,
                [Plot("Time over qcanon's", names, {"": ratios}, "Time over qcanon's", "log")],
                f"On one core, with {versions}.",
            ),
            Section(
                "Answers",
                answers,
                [Plot("Recall", names, {"": recalls}, "Equivalent mutants found")],
            ),
        ]

    def __str__(self) -> str:
        tables = ("\n".join(aligned(section.rows)) for section in self._sections())
        return "\n\n".join([self._heading(), *tables])
