"""From attempts to each comparator's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from qcanon.results.estimates import wilson
from qcanon.studies.benchmark.findings import Performance, Speedup
from qcanon.studies.benchmark.workers import Attempt

_RESAMPLES = 1000
# Keeps ratios finite where a clock has seen no time pass.
_LEAST_SECONDS = 1e-9


def rank_risk(faster: NDArray[np.float64], slower: NDArray[np.float64]) -> float | None:
    """The chance that the long-run order is the other, by Student's t on the rounds' log ratios."""
    gaps = np.log(slower / faster)
    if len(gaps) < 2:
        return None
    if not (spread := stats.sem(gaps)):
        return 0.0 if gaps.any() else 0.5
    return float(stats.t.sf(gaps.mean() / spread, len(gaps) - 1))


def performances(
    rounds: Mapping[str, Sequence[Sequence[Attempt]]], truths: Sequence[bool | None], seed: int
) -> tuple[Performance, ...]:
    """The first comparator is qcanon."""
    times = {
        name: np.maximum([[one.seconds for one in made] for made in own], _LEAST_SECONDS)
        for name, own in rounds.items()
    }
    base, random = next(iter(times.values())), np.random.default_rng(seed)
    by_round, by_mutant = (random.multinomial(n, [1 / n] * n, _RESAMPLES) for n in base.shape)
    resampled = {name: ((by_round @ own) * by_mutant).sum(axis=1) for name, own in times.items()}
    order, equivalent = sorted(times, key=lambda name: times[name].mean()), truths.count(True)

    def performance(name: str) -> Performance:
        own, mutants = times[name], list(zip(*rounds[name], strict=True))
        ratio = float(own.mean() / base.mean())
        low, high = np.quantile(resampled[name] / next(iter(resampled.values())), [0.025, 0.975])
        faster = order[order.index(name) - 1] if name != order[0] else None
        answers = [{one.answer for one in made} - {None} for made in mutants]

        def count(answer: bool, truth: bool) -> int:
            return sum(
                answer in given and truth is t for given, t in zip(answers, truths, strict=True)
            )

        found, timeouts = count(True, True), sum(made[-1].timed_out for made in mutants)
        return Performance(
            name=name,
            seconds=float(own.mean()),
            median_seconds=float(np.median(own.mean(axis=0))),
            ratio=Speedup(ratio, min(float(low), ratio), max(float(high), ratio)),
            next_faster=faster,
            rank_risk=None
            if faster is None
            else rank_risk(times[faster].mean(axis=1), own.mean(axis=1)),
            found=found,
            recall=found / equivalent if equivalent else None,
            recall_interval=wilson(found, equivalent),
            false_equivalent=count(True, False),
            false_distinct=count(False, True),
            undecided=answers.count(set()),
            timeouts=timeouts,
            errors=sum(bool(made[-1].failure) for made in mutants) - timeouts,
        )

    return tuple(map(performance, rounds))
