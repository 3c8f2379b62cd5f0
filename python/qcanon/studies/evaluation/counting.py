"""From verdicts and labels, aligned by mutant, to confusion matrices and what they show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from qcanon.reporting.counts import PARTS
from qcanon.results.estimates import Estimate, central_interval, resample_families, wilson
from qcanon.studies.evaluation.figures import FIGURES, Confusion, Overlap, Score, Trait
from qcanon.verdicts import Verdict

_MOST_NAMED = 5
_MOST_TRAITS = 8


@dataclass(frozen=True)
class Grouping:
    """Mutants by the value of a feature."""

    values: list[str]
    codes: NDArray[np.intp]

    @staticmethod
    def of(cells: Sequence[str]) -> Grouping:
        """Sizes and ranges of sizes come in numeric order, and names in alphabetical order."""

        def order(value: str) -> tuple[int, str]:
            if value in PARTS:
                return PARTS.index(value), value
            start = value.partition("-")[0]
            return int(start) if start.isdecimal() else -1, value

        values = sorted(set(cells), key=order)
        codes = {value: code for code, value in enumerate(values)}
        return Grouping(values, np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells)))

    def tally(self, outcomes: NDArray[np.intp]) -> NDArray[np.intp]:
        """A row for each value, with the four counts of its `Confusion`."""
        return np.bincount(self.codes * 4 + outcomes, minlength=4 * len(self.values)).reshape(-1, 4)


def score(
    keys: Sequence[str],
    labels: Sequence[bool],
    verdicts: Sequence[Verdict | None],
    bases: Sequence[tuple[str, ...]],
    features: Mapping[str, Grouping],
    left_out: dict[str, int],
    seed: int,
) -> Score:
    """The figures of one set of results. All the sequences have an entry for each mutant."""
    equivalent = np.array(labels)
    claimed = np.array([verdict is Verdict.EQUIVALENT for verdict in verdicts])
    # Each mutant's cell, in the order of the fields of `Confusion`.
    outcomes = (2 * ~claimed + ~equivalent).astype(np.intp)
    tallies = {feature: grouping.tally(outcomes) for feature, grouping in features.items()}
    breakdowns = {
        feature: {
            value: Confusion(*counts)
            for value, counts in zip(features[feature].values, tally.tolist(), strict=True)
        }
        for feature, tally in tallies.items()
    }
    confusion = Confusion(*tallies["family"].sum(axis=0).tolist())
    resamples = resample_families(tallies["family"].astype(float), seed).astype(int).tolist()
    resampled = [Confusion(*counts).figures() for counts in resamples]
    proportions = confusion.proportions()
    estimates = {
        name: Estimate(
            confusion.figures()[name],
            wilson(*proportions[name]) if name in proportions else None,
            central_interval([figures[name] for figures in resampled]),
        )
        for name in FIGURES
    }
    credited = compress(bases, (outcomes == 0).tolist())
    return Score(
        confusion=confusion,
        **estimates,
        unknown=verdicts.count(Verdict.UNKNOWN),
        errors=verdicts.count(Verdict.ERROR),
        false_distinct=list(compress(verdicts, labels)).count(Verdict.DISTINCT),
        left_out=left_out,
        breakdowns=breakdowns,
        misses=_traits(confusion, breakdowns),
        false_equivalents=tuple(keys[row] for row in np.flatnonzero(outcomes == 1)[:_MOST_NAMED]),
        bases=overlap(filter(None, credited)),
    )


def overlap(finders: Iterable[tuple[str, ...]]) -> tuple[Overlap, ...]:
    """How many mutants each combination found, given who found each mutant."""
    return tuple(Overlap(*group) for group in Counter(finders).most_common())


def _traits(whole: Confusion, breakdowns: Mapping[str, dict[str, Confusion]]) -> tuple[Trait, ...]:
    """The traits that are more common among missed mutants than found ones, most so first."""

    def excess(trait: Trait) -> float:
        return trait.share_of_misses - (trait.share_of_found or 0)

    traits = [
        Trait(
            feature,
            value,
            part.false_negatives,
            part.false_negatives / whole.false_negatives,
            part.true_positives / whole.true_positives if whole.true_positives else None,
        )
        for feature, groups in breakdowns.items()
        for value, part in groups.items()
        if value and part.false_negatives and feature != "program"
    ]
    telling = [trait for trait in traits if excess(trait) > 0]
    return tuple(sorted(telling, key=excess, reverse=True)[:_MOST_TRAITS])
