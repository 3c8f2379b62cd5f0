"""What `evaluate` finds, as data and in words. A positive is a verdict of `equivalent`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from qcanon.options import Scope
from qcanon.results.estimates import Estimate
from qcanon.results.printing import aligned, percent, span

FEATURES = ("family", "operator", "gate", "qubits", "depth")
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


@dataclass(frozen=True)
class Evaluation:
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

    def to_dict(self) -> dict[str, Any]:
        """What `qcanon evaluate --json` prints. Each row of a breakdown gains its figures."""
        data = asdict(self)
        for name, score in self.scores.items():
            for feature, groups in score.breakdowns.items():
                for value, confusion in groups.items():
                    data["scores"][name]["breakdowns"][feature][value] |= confusion.figures()
        return data

    def __str__(self) -> str:
        return self.describe()

    def describe(self, by: Sequence[str] = ()) -> str:
        """The figures in words, with a breakdown for each feature in `by`."""
        level = f" at level {self.level}" if self.level else ""
        scope = Scope(self.inputs, self.observe)
        under = f" under {scope}" if any(scope) else ""
        lines = [f"Scored{level}{under}: {self.mutants:,} mutants. Families: {self.families:,}."]
        for name, score in self.scores.items():
            lines += ["", name, *_describe_score(score)]
            for feature in by:
                lines += ["", *_describe_breakdown(feature, score.breakdowns.get(feature))]
        if len(self.scores) > 1 and self.overlap:
            lines += ["", "Overlap", *_describe_overlap("Found by exactly", self.overlap)]
        return "\n".join(lines)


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
        lines += ["", *_describe_overlap("Found under exactly", score.bases)]
    return lines


def _describe_breakdown(feature: str, groups: dict[str, Confusion] | None) -> list[str]:
    if groups is None:
        return [f"  No table has the column {feature}."]
    rows = [
        (feature.capitalize(), "Mutants", "Equivalent", "Found", "False", "Precision", "Recall")
    ]
    for value, matrix in groups.items():
        figures = matrix.figures()
        rows.append(
            (
                value or "(none)",
                f"{matrix.total:,}",
                f"{matrix.equivalent:,}",
                f"{matrix.true_positives:,}",
                f"{matrix.false_positives:,}",
                percent(figures["precision"]),
                percent(figures["recall"]),
            )
        )
    return aligned(rows)


def _describe_overlap(title: str, overlap: Sequence[Overlap]) -> list[str]:
    rows = [(" + ".join(group.found_by) or "(none)", f"{group.count:,}") for group in overlap]
    return aligned([(title, "Equivalent mutants"), *rows])
