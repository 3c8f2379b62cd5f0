"""The probability of a wrong verdict from k runs, with each arm's samples as its distribution.

Each arm gives many seeded draws of its statistic, and every draw of one is held against every draw
of the other. No cost grows faster than log k: an order statistic is a beta variate, and a sum of 2k
runs is a pool of sums of k added to a shuffle of itself, which also keeps its mean exact.
"""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from qcanon.results.estimates import Interval, central_interval
from qcanon.studies.stochastic.findings import MOST_RUNS, Statistic

Values: TypeAlias = NDArray[np.float64]

_DRAWS = 100_000
_RESAMPLES = 200
_DRAWS_IN_RESAMPLE = 2_000
# Counts often land exactly on the threshold, as 110 against 100 does, and rounding must not decide.
_TIE = 1 - 1e-12


def reaches(baseline: Values, candidate: Values, threshold: float) -> bool:
    """The long-run verdict. No change from 0 is a change of 0."""
    if not (baseline.any() or candidate.any()):
        return threshold <= 0
    return bool(candidate.mean() >= baseline.mean() * (1 + threshold) * _TIE)


def change_interval(baseline: Values, candidate: Values) -> Interval:
    """The 95% interval of the ratio of means, less 1: the delta method with Welch's t."""
    ratio = candidate.mean() / baseline.mean()
    sizes = np.array([len(baseline), len(candidate)])
    parts = np.array([(ratio * baseline).var(ddof=1), candidate.var(ddof=1)]) / sizes
    margin = 0.0
    if variance := parts.sum():
        freedom = 1 / ((parts / variance) ** 2 / (sizes - 1)).sum()
        margin = stdtrit(freedom, 0.975) * math.sqrt(variance) / baseline.mean()
    return float(max(ratio - margin, 0) - 1), float(ratio + margin - 1)


class _Arm:
    def __init__(self, values: Values, draws: int, random: np.random.Generator) -> None:
        self._values = np.sort(values)
        self._random = random
        self._sums = [np.repeat(self._values, -(-draws // len(values)))]

    def draw(self, statistic: Statistic, runs: int) -> Values:
        """Draws of the statistic of `runs` runs, in order."""
        if statistic is Statistic.MEAN or runs == 1:
            return np.sort(self._sum(runs)) / runs
        rank = 1 if statistic is Statistic.MINIMUM else (runs + 1) // 2
        lower = self._random.beta(rank, runs + 1 - rank, len(self._sums[0]))
        if statistic is Statistic.MINIMUM or runs % 2:
            return np.sort(self._quantile(lower))
        upper = lower + (1 - lower) * self._random.beta(1, runs - rank, len(lower))
        return np.sort(self._quantile(lower) + self._quantile(upper)) / 2

    def _quantile(self, shares: Values) -> Values:
        return self._values.take((shares * len(self._values)).astype(np.intp), mode="clip")

    def _sum(self, runs: int) -> Values:
        while len(self._sums) < runs.bit_length():
            self._sums.append(self._sums[-1] + self._random.permutation(self._sums[-1]))
        total, *others = (sums for power, sums in enumerate(self._sums) if runs >> power & 1)
        for sums in others:
            total = total + self._random.permutation(sums)
        return total


class Experiment:
    """Two arms and the rule that compares them."""

    def __init__(
        self,
        arms: tuple[Values, Values],
        threshold: float,
        statistic: Statistic,
        random: np.random.Generator,
        draws: int = _DRAWS,
    ) -> None:
        self._values, self._threshold, self._statistic = arms, threshold, statistic
        self._random = random
        self._arms = [_Arm(values, draws, random) for values in arms]
        self._risks: dict[int, float] = {}

    def risk(self, runs: int) -> float:
        """The probability that the verdict from `runs` runs an arm is not the long-run one."""
        if runs not in self._risks:
            baseline, candidate = (arm.draw(self._statistic, runs) for arm in self._arms)
            limits = baseline * (1 + self._threshold) * _TIE
            if self._threshold > 0:
                limits[limits == 0] = np.finfo(float).tiny
            below = float(np.searchsorted(candidate, limits).mean()) / len(candidate)
            self._risks[runs] = below if reaches(*self._values, self._threshold) else 1 - below
        return self._risks[runs]

    def intervals(self, runs: list[int]) -> dict[int, Interval]:
        """The 95% bootstrap interval of each risk: how far other samples could move it."""
        risks = []
        for _ in range(_RESAMPLES):
            baseline, candidate = (self._random.choice(arm, len(arm)) for arm in self._values)
            again = Experiment(
                (baseline, candidate),
                self._threshold,
                self._statistic,
                self._random,
                _DRAWS_IN_RESAMPLE,
            )
            risks.append([again.risk(k) for k in runs])
        columns = zip(runs, zip(*risks, strict=True), strict=True)
        return {k: found for k, column in columns if (found := central_interval(column))}

    def runs_needed(self, wanted: float) -> int | None:
        """The fewest runs whose risk is at most `wanted`, or None if there are none.

        The risk can rise and fall while there are few runs, so each small number is tried.
        """
        failed = 0
        for runs in (*range(1, 17), *(1 << power for power in range(5, 14)), MOST_RUNS):
            if self.risk(runs) <= wanted:
                while runs - failed > 1:
                    middle = (failed + runs) // 2
                    failed, runs = (
                        (failed, middle) if self.risk(middle) <= wanted else (middle, runs)
                    )
                return runs
            failed = runs
        return None
