"""What `evaluate` finds, as data and in words. A positive is a verdict of `equivalent`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from qcanon.errors import QcanonError
from qcanon.options import Scope
from qcanon.read.files_read import FilesRead, files_read
from qcanon.reporting.plots import Plot, Point
from qcanon.reporting.study import Section, Study
from qcanon.results.estimates import Estimate, Interval, wilson
from qcanon.results.frames import import_pandas
from qcanon.results.printing import aligned, percent, share, span

if TYPE_CHECKING:
    import pandas

FEATURES = ("family", "operator", "gate", "qubits", "depth", "position", "program")
FIGURES = {
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "f1": "F1",
    "mcc": "MCC",
}


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix. A figure that would divide by zero is None."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def total(self) -> int:
        """The number of mutants."""
        return self.equivalent + self.false_positives + self.true_negatives

    @property
    def equivalent(self) -> int:
        """The number labelled equivalent."""
        return self.true_positives + self.false_negatives

    def proportions(self) -> dict[str, tuple[int, int]]:
        """The numerator and denominator of precision, recall and accuracy."""
        return {
            "precision": (self.true_positives, self.true_positives + self.false_positives),
            "recall": (self.true_positives, self.equivalent),
            "accuracy": (self.true_positives + self.true_negatives, self.total),
        }

    def intervals(self) -> dict[str, Interval | None]:
        """Wilson's 95% intervals of those three."""
        return {name: wilson(*counts) for name, counts in self.proportions().items()}

    def figures(self) -> dict[str, float | None]:
        """`precision`, `recall`, `accuracy`, `f1` and `mcc`, Matthews' correlation."""
        tp, fp = self.true_positives, self.false_positives
        fn, tn = self.false_negatives, self.true_negatives
        ratios: dict[str, tuple[float, float]] = {
            **self.proportions(),
            "f1": (2 * tp, 2 * tp + fp + fn),
            "mcc": (tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        }
        return {name: top / bottom if bottom else None for name, (top, bottom) in ratios.items()}


@dataclass(frozen=True)
class Trait:
    """Something that missed mutants have more often than found ones."""

    feature: str
    value: str
    misses: int
    share_of_misses: float
    share_of_found: float | None


@dataclass(frozen=True)
class Score:
    """One set of results against the labels."""

    confusion: Confusion
    precision: Estimate
    recall: Estimate
    accuracy: Estimate
    f1: Estimate
    mcc: Estimate
    unknown: int
    """Verdicts of `unknown`. Like errors, they count as negatives."""
    errors: int
    false_distinct: int
    """The false negatives that were called `distinct`, rather than left open."""
    left_out: dict[str, int]
    """The rows that were not scored, by reason."""
    breakdowns: dict[str, dict[str, Confusion]]
    """By feature, then by its value. A feature that no table has is absent."""
    misses: tuple[Trait, ...]
    """What the false negatives have in common, the most telling first."""
    false_equivalents: tuple[str, ...]
    """The first few false positives, as `program/mutant`."""
    bases: tuple[Overlap, ...]
    """For transpiled results: the true positives by the basis sets that found them."""


@dataclass(frozen=True)
class Overlap:
    """The number of true positives that all of `found_by` found, and no other run did."""

    found_by: tuple[str, ...]
    count: int


@dataclass(frozen=True, repr=False)
class Evaluation(Study):
    """The result of `evaluate`. Printing it gives the figures in words."""

    level: str | None
    mutants: int
    """The number scored, which is the same mutants for every set of results."""
    families: int
    scores: dict[str, Score]
    """By the name, or path, of the results."""
    overlap: tuple[Overlap, ...]
    """The mutants labelled equivalent, by who found them; the largest group first."""
    warnings: tuple[str, ...]
    inputs: str | None = None
    """The `--inputs` of the results, if they had any."""
    observe: str | None = None
    """Their `--observe`."""
    _read: FilesRead = field(default_factory=files_read, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `qcanon evaluate --json` prints. Each row of a breakdown gains its figures."""
        data = self._fields()
        for name, score in self.scores.items():
            for feature, groups in score.breakdowns.items():
                for value, confusion in groups.items():
                    row = data["scores"][name]["breakdowns"][feature][value]
                    row |= confusion.figures() | {"wilson": confusion.intervals()}
        return data

    def _rows(self, by: str | None = None) -> list[dict[str, Any]]:
        rows = []
        for name, score in self.scores.items():
            groups = {"": score.confusion} if by is None else score.breakdowns[by]
            for value, confusion in groups.items():
                row = {"results": name, **({by: value} if by else {}), **asdict(confusion)}
                row |= confusion.figures()
                for figure, interval in confusion.intervals().items():
                    row[f"{figure}_low"], row[f"{figure}_high"] = interval or (None, None)
                rows.append(row)
        return rows

    def to_pandas(self, by: str | None = None) -> pandas.DataFrame:
        """A row for each set of results, or for each of them and each value of the feature `by`.

        Raises:
            QcanonError: If pandas is not installed, or no table has that feature.
        """
        if by is not None and by not in self._features:
            message = f"there is no breakdown by {by}; choose from {', '.join(self._features)}"
            raise QcanonError("option", message)
        return import_pandas().DataFrame(self._rows(by))

    @property
    def _features(self) -> dict[str, dict[str, Confusion]]:
        return next(iter(self.scores.values())).breakdowns

    def _heading(self) -> str:
        level = f" at level {self.level}" if self.level else ""
        scope = Scope(self.inputs, self.observe)
        under = f" under {scope}" if any(scope) else ""
        return f"Scored{level}{under}: {self.mutants:,} mutants. Families: {self.families:,}."

    def _cautions(self) -> tuple[str, ...]:
        return self.warnings

    def _side_by_side(self) -> Section:
        rows = [["", *self.scores]]
        columns = {name: _column(score) for name, score in self.scores.items()}
        for title in next(iter(columns.values())):
            rows.append([title, *(column[title] for column in columns.values())])
        shown = ("precision", "recall", "accuracy")
        series = {
            name: [Point(one.value, one.wilson) for one in (getattr(score, f) for f in shown)]
            for name, score in self.scores.items()
        }
        plot = Plot("Scores", [FIGURES[figure] for figure in shown], series, "Score")
        return Section("Scores", rows, [plot], "Intervals are Wilson's, at 95%.")

    def _breakdown(self, feature: str) -> Section:
        groups, series = self._features[feature], {}
        rows = [[feature.capitalize(), "Mutants", "Equivalent"]]
        rows += [
            [value or "(none)", f"{c.total:,}", f"{c.equivalent:,}"] for value, c in groups.items()
        ]
        for name, score in self.scores.items():
            own = list(score.breakdowns[feature].values())
            of = f" of {name}" if len(self.scores) > 1 else ""
            rows[0] += [f"Recall{of} (95%)", "False"]
            for row, one in zip(rows[1:], own, strict=True):
                row += [share(one.true_positives, one.equivalent), f"{one.false_positives:,}"]
            series[name] = [
                Point(one.figures()["recall"], one.intervals()["recall"])
                for one in own
                if one.equivalent
            ]
        labels = [value or "(none)" for value, one in groups.items() if one.equivalent]
        along = feature.capitalize() if feature in ("qubits", "position") else ""
        plot = Plot(f"Recall by {feature}", labels, series, "Recall", along=along)
        return Section(f"By {feature}", rows, [plot] if labels else [])

    def _sections(self) -> list[Section]:
        sections = [self._side_by_side(), *map(self._breakdown, self._features)]
        if len(self.scores) > 1 and self.overlap:
            sections.append(Section("Overlap", _overlap_rows("Found by exactly", self.overlap)))
        return sections

    def __str__(self) -> str:
        return self.describe()

    def describe(self, by: Sequence[str] = ()) -> str:
        """The figures in words, with a breakdown for each feature in `by`."""
        lines = [self._heading()]
        for name, score in self.scores.items():
            lines += ["", name, *_describe_score(score)]
        if len(self.scores) > 1:
            lines += ["", "Side by side", *aligned(self._side_by_side().rows)]
            if self.overlap:
                lines += ["", "Overlap", *aligned(_overlap_rows("Found by exactly", self.overlap))]
        for feature in by:
            missing = [f"  No table has the column {feature}."]
            lines += [
                "",
                *(aligned(self._breakdown(feature).rows) if feature in self._features else missing),
            ]
        return "\n".join(lines)


def _column(score: Score) -> dict[str, str]:
    """A score's figures by their titles."""
    confusion, cells = score.confusion, {}
    proportions = confusion.proportions()
    for name, title in FIGURES.items():
        value = getattr(score, name).value
        cells[title] = share(*proportions[name]) if name in proportions else percent(value, ".3f")
    counts = {
        "Found": confusion.true_positives,
        "False equivalent": confusion.false_positives,
        "False distinct": score.false_distinct,
        "Unknown": score.unknown,
    }
    return cells | {title: f"{count:,}" for title, count in counts.items()}


def _describe_score(score: Score) -> list[str]:
    matrix = score.confusion
    lines = aligned(
        [
            ("", "Labelled equivalent", "Labelled distinct"),
            ("Called equivalent", f"{matrix.true_positives:,}", f"{matrix.false_positives:,}"),
            ("Not", f"{matrix.false_negatives:,}", f"{matrix.true_negatives:,}"),
        ]
    )
    rows = [("", "Value", "Wilson 95%", "Families 95%")]
    for name, title in FIGURES.items():
        figure, form = getattr(score, name), ".3f" if name in ("f1", "mcc") else ".1%"
        intervals = span(figure.wilson, form), span(figure.bootstrap, form)
        rows.append((title, percent(figure.value, form), *intervals))
    lines += ["", *aligned(rows), ""]
    lines.append(
        f"  Unknown: {score.unknown:,}. Errors: {score.errors:,}. "
        f"Wrongly called distinct: {score.false_distinct:,}."
    )
    lines += [f"  Left out, {reason}: {count:,}." for reason, count in score.left_out.items()]
    if score.false_equivalents:
        more = ", ..." if matrix.false_positives > len(score.false_equivalents) else ""
        lines.append(f"  Wrongly called equivalent: {', '.join(score.false_equivalents)}{more}")
    if score.misses:
        rows = [("The misses have in common", "Misses", "Of the missed", "Of the found")]
        for trait in score.misses:
            shares = percent(trait.share_of_misses), percent(trait.share_of_found)
            rows.append((f"{trait.feature} {trait.value}", f"{trait.misses:,}", *shares))
        lines += ["", *aligned(rows)]
    if score.bases:
        lines += ["", *aligned(_overlap_rows("Found under exactly", score.bases))]
    return lines


def _overlap_rows(title: str, overlap: Sequence[Overlap]) -> list[tuple[str, str]]:
    rows = [(" + ".join(group.found_by) or "(none)", f"{group.count:,}") for group in overlap]
    return [(title, "Equivalent mutants"), *rows]
