"""What `risk` finds, as data and in words."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from qcanon.options import Word
from qcanon.read.files_read import FilesRead, files_read
from qcanon.reporting.plots import Plot, Point
from qcanon.reporting.study import Section, Study
from qcanon.results.estimates import Estimate, Interval
from qcanon.results.printing import aligned, percent, span

FEWEST_SAMPLES = 5
MOST_RUNS = 10_000
_MOST_CURVES = 6


class Statistic(Word):
    """How the runs of an arm become one number."""

    MEAN = "mean"
    MEDIAN = "median"
    MINIMUM = "minimum"


class Status(Word):
    """How far the samples settle a circuit's long-run verdict."""

    DECIDED = "decided"
    """The interval of the change lies on one side of the threshold."""
    ON_THRESHOLD = "on the threshold"
    """The interval includes the threshold, so the long-run verdict itself is in doubt."""
    CONSTANT = "constant arms"
    """Neither arm varies."""
    TOO_FEW_SAMPLES = "too few samples"
    """An arm has fewer than five values."""
    ZERO_BASELINE = "zero baseline"
    """Only the baseline is always 0, so there is no relative change."""


@dataclass(frozen=True)
class CircuitRisk:
    """One circuit's change from baseline to candidate, and the risk of judging it from few runs."""

    circuit: str
    family: str | None
    status: Status
    samples: tuple[int, int]
    """The number of values of the baseline and of the candidate."""
    notes: tuple[str, ...] = ()
    """What weakens the figures: a constant arm, failed runs or repeated seeds."""
    change: float | None = None
    """The candidate's mean over the baseline's, less 1."""
    change_interval: Interval | None = None
    reaches_threshold: bool | None = None
    """The long-run verdict: whether the change is the threshold or more."""
    risk: dict[int, float] = field(default_factory=dict)
    """For each number of runs an arm, the probability of the other verdict."""
    risk_interval: dict[int, Interval] = field(default_factory=dict)
    runs_needed: int | None = None
    """The runs an arm that reach the wanted risk; None if none do, or if that is not known."""


@dataclass(frozen=True)
class SuiteRisk:
    """Rates over the circuits that have a risk, with a bootstrap over their families."""

    circuits: int
    families: int
    reaches_threshold: Estimate
    """The share of circuits whose long-run change is the threshold or more."""
    risk: dict[int, Estimate]
    """For each number of runs, the expected share of wrong verdicts."""
    unreliable: dict[int, Estimate]
    """For each number of runs, the share of circuits above the wanted risk."""


@dataclass(frozen=True, repr=False)
class Risk(Study):
    """The result of `risk`. Printing it gives the figures in words."""

    baseline: str
    candidate: str
    threshold: float
    statistic: Statistic
    wanted_risk: float
    circuits: tuple[CircuitRisk, ...]
    suite: SuiteRisk | None
    """None unless the samples have a `family` column."""
    _read: FilesRead = field(default_factory=files_read, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `qcanon risk --json` prints."""
        return self._fields()

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        for one in self.circuits:
            low, high = one.change_interval or (None, None)
            row = {"circuit": one.circuit, "family": one.family, "status": str(one.status)}
            change = {
                "change": one.change,
                "change_low": low,
                "change_high": high,
                "runs_needed": one.runs_needed,
            }
            for runs in list(one.risk) or [0]:
                low, high = one.risk_interval.get(runs, (None, None))
                risk = {
                    "runs": runs or None,
                    "risk": one.risk.get(runs),
                    "risk_low": low,
                    "risk_high": high,
                }
                rows.append({**row, **change, **risk})
        return rows

    def _heading(self) -> str:
        return (
            f"From {self.baseline} to {self.candidate}: is the change {self.threshold:+.2%} or "
            f"more, by the {self.statistic} of a few runs?"
        )

    def _sections(self) -> list[Section]:
        assessed = [one for one in self.circuits if one.risk]
        runs = list(assessed[0].risk) if assessed else []
        risks = [["Circuit", *(f"{k:,} run{'s' * (k != 1)}" for k in runs), "Runs needed"]]
        changes = [["Circuit", "Status", "Runs", "Change", "95% interval"]]
        for one in self.circuits:
            cells = (
                f"{percent(one.risk[k])} ({span(one.risk_interval[k])})" if one.risk else "-"
                for k in runs
            )
            risks.append([one.circuit, *cells, f"{one.runs_needed:,}" if one.runs_needed else "-"])
            change = percent(one.change, "+.2%"), span(one.change_interval, "+.2%")
            changes.append([one.circuit, one.status, "{} and {}".format(*one.samples), *change])
        riskiest = sorted(assessed, key=lambda one: -max(one.risk.values()))[:_MOST_CURVES]
        curves = {
            one.circuit: [Point(one.risk[k], one.risk_interval[k]) for k in runs]
            for one in riskiest
        }
        labels, axis = list(map(str, runs)), "Wrong verdicts"
        plots = [Plot("Risk of the riskiest circuits", labels, curves, axis, along="Runs an arm")]
        if self.suite and self.suite.circuits > 1:
            points = [Point(one.value, one.bootstrap) for one in self.suite.risk.values()]
            plots.append(
                Plot("Risk over the suite", labels, {"": points}, axis, along="Runs an arm")
            )
        percents = [
            Point(100 * one.change, (100 * one.change_interval[0], 100 * one.change_interval[1]))
            if one.change is not None and one.change_interval
            else Point(None)
            for one in self.circuits
        ]
        names = [one.circuit for one in self.circuits]
        change_plot = Plot("Long-run change", names, {"": percents}, "Change, in percent", "linear")
        return [
            Section("Wrong verdicts", risks, plots if assessed else [], "Intervals are at 95%."),
            Section("Long-run change", changes, [change_plot]),
        ]

    def __str__(self) -> str:
        lines = [self._heading()]
        for circuit in self.circuits:
            lines += ["", *self._describe(circuit)]
        if self.suite and self.suite.circuits > 1:
            lines += ["", *self._describe_suite(self.suite)]
        return "\n".join(lines)

    def _describe(self, found: CircuitRisk) -> list[str]:
        lines = [
            f"{found.circuit}: {found.status} ({found.samples[0]} and {found.samples[1]} runs)"
        ]
        if found.change_interval:
            side = "at or above" if found.reaches_threshold else "below"
            lines.append(
                f"  Long-run change {found.change:+.2%} (95%: "
                f"{span(found.change_interval, '+.2%')}), {side} the threshold."
            )
            rows = [
                (f"{runs:,}", percent(risk), span(found.risk_interval[runs]))
                for runs, risk in found.risk.items()
            ]
            lines += aligned([("Runs", "Wrong verdicts", "95% interval"), *rows])
        return lines + [f"  {line}" for line in (self._advice(found), *found.notes)]

    def _advice(self, found: CircuitRisk) -> str:
        wanted = f"a risk of {100 * self.wanted_risk:g}%"
        if found.status is Status.TOO_FEW_SAMPLES:
            return f"A risk needs {FEWEST_SAMPLES} values of each arm, and a precise one hundreds."
        if found.status is Status.ZERO_BASELINE:
            return "The baseline is always 0, so there is no relative change."
        if found.status is Status.CONSTANT:
            return "Neither arm varies, so one run decides, provided that the seed has an effect."
        if found.status is Status.ON_THRESHOLD:
            return f"The interval includes the threshold: no number of runs is sure of {wanted}."
        if found.runs_needed is None:
            return f"No number of runs up to {MOST_RUNS:,} reaches {wanted}."
        return f"Runs an arm for {wanted}: {found.runs_needed:,}."

    def _describe_suite(self, suite: SuiteRisk) -> list[str]:
        def shown(estimate: Estimate) -> str:
            return f"{percent(estimate.value)} ({span(estimate.bootstrap)})"

        header = ("Runs", "Wrong verdicts", f"Circuits above {100 * self.wanted_risk:g}% risk")
        rows = [(f"{k:,}", shown(suite.risk[k]), shown(suite.unreliable[k])) for k in suite.risk]
        return [
            f"Suite (circuits: {suite.circuits}, families: {suite.families}; "
            "95% intervals from a bootstrap over families)",
            f"  At or above the threshold: {shown(suite.reaches_threshold)}",
            *aligned([header, *rows]),
        ]
