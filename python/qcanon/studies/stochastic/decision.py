"""`risk`: how often a verdict from a few runs differs from the verdict of the long-run mean."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from qcanon.errors import QcanonError
from qcanon.read.files_read import recording
from qcanon.results.estimates import Estimate, central_interval, resample_families, wilson
from qcanon.studies.stochastic.findings import (
    FEWEST_SAMPLES,
    MOST_RUNS,
    CircuitRisk,
    Risk,
    Statistic,
    Status,
    SuiteRisk,
)
from qcanon.studies.stochastic.samples import Measured, SampleSource, read_samples

DEFAULT_RUNS = (1, 3, 5, 10, 20)


@recording()
def risk(
    samples: SampleSource,
    *,
    baseline: str,
    candidate: str,
    threshold: float = 0.10,
    runs: Iterable[int] = DEFAULT_RUNS,
    statistic: Statistic | str = Statistic.MEAN,
    wanted_risk: float = 0.05,
    column: str = "value",
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
) -> Risk:
    """Finds the risk of deciding from a few runs whether a benchmark changed by `threshold`.

    The change is the candidate over the baseline, less 1, and the verdict is whether that is
    `threshold` or more. The risk is the probability that the verdict from the `statistic` of k
    independent runs an arm differs from the verdict of the means of all the samples.

    Args:
        samples: A table with `circuit`, `arm` and `value`, and perhaps `seed` and `family`; or
            its rows, as `sample` returns them. Values are 0 or more, and empty for a failed run.
        baseline: The arm to compare against.
        candidate: The arm that may have changed.
        threshold: The relative change that counts: 0.10 is 10% more.
        runs: Each k to give a risk for.
        statistic: `mean`, `median` or `minimum`.
        wanted_risk: The risk to find the number of runs for.
        column: The column that holds the values.
        seed: Of the resampling, which moves a risk by about a tenth of a point.
        progress: Called with the number of circuits done and their total.

    Raises:
        QcanonError: If the table cannot be read, lacks an arm, or an option is out of range.
    """
    counts = sorted(set(runs))
    if baseline == candidate:
        raise QcanonError("option", f"both arms are {baseline!r}; name two different arms")
    if not (math.isfinite(threshold) and threshold > -1):
        raise QcanonError("option", f"the threshold is {threshold}; give a number above -1")
    if not (counts and counts[0] >= 1 and counts[-1] <= MOST_RUNS):
        raise QcanonError("option", f"the runs are {counts}; give numbers from 1 to {MOST_RUNS}")
    if not 0 < wanted_risk < 1:
        raise QcanonError("option", f"the wanted risk is {wanted_risk}; give one between 0 and 1")
    if statistic not in list(Statistic):
        raise QcanonError("option", f"the statistic is {statistic!r}; give {', '.join(Statistic)}")
    if seed < 0:
        raise QcanonError("option", f"the seed is {seed}; give 0 or more")

    question = Risk(baseline, candidate, threshold, Statistic(statistic), wanted_risk, (), None)
    measured = read_samples(samples, (baseline, candidate), column)
    circuits = []
    for name, one in measured.items():
        circuits.append(_assess(name, one, question, counts, seed))
        if progress:
            progress(len(circuits), len(measured))
    return replace(question, circuits=tuple(circuits), suite=_suite(circuits, wanted_risk, seed))


def _notes(measured: Measured) -> Iterator[str]:
    for arm, runs in measured.arms.items():
        if len(runs.values) >= FEWEST_SAMPLES and len(set(runs.values)) == 1:
            yield f"Constant arm: {arm} is always {runs.values[0]:g}."
        if runs.failed:
            yield f"Failed runs: {runs.failed} of {arm} have no value, and are left out."
        if len(set(runs.seeds)) < len(runs.seeds):
            yield f"Repeated seeds: runs of {arm} that share a seed may not be independent."


def _assess(
    name: str, measured: Measured, question: Risk, runs: list[int], seed: int
) -> CircuitRisk:
    import numpy as np

    from qcanon.studies.stochastic.resampling import Experiment, change_interval, reaches

    baseline, candidate = (np.sort(arm.values) for arm in measured.arms.values())
    sizes = len(baseline), len(candidate)
    found = CircuitRisk(name, measured.family, Status.DECIDED, sizes, tuple(_notes(measured)))
    if baseline.any() and len(candidate):
        found = replace(found, change=float(candidate.mean() / baseline.mean() - 1))
    if min(sizes) < FEWEST_SAMPLES:
        return replace(found, status=Status.TOO_FEW_SAMPLES)
    if candidate.any() and not baseline.any():
        return replace(found, status=Status.ZERO_BASELINE)
    found = replace(found, reaches_threshold=reaches(baseline, candidate, question.threshold))
    if not (np.ptp(baseline) or np.ptp(candidate)):
        change = found.change or 0.0
        return replace(
            found,
            status=Status.CONSTANT,
            change=change,
            change_interval=(change, change),
            risk=dict.fromkeys(runs, 0.0),
            risk_interval=dict.fromkeys(runs, (0.0, 0.0)),
            runs_needed=1,
        )

    # A circuit's figures depend neither on its name nor on which others are in the table.
    random = np.random.default_rng(seed)
    experiment = Experiment((baseline, candidate), question.threshold, question.statistic, random)
    low, high = change_interval(baseline, candidate)
    decided = not low <= question.threshold <= high
    return replace(
        found,
        status=Status.DECIDED if decided else Status.ON_THRESHOLD,
        change_interval=(low, high),
        risk={k: experiment.risk(k) for k in runs},
        runs_needed=experiment.runs_needed(question.wanted_risk) if decided else None,
        risk_interval=experiment.intervals(runs),
    )


def _suite(circuits: Sequence[CircuitRisk], wanted: float, seed: int) -> SuiteRisk | None:
    import numpy as np

    rated = [circuit for circuit in circuits if circuit.risk and circuit.family is not None]
    if not rated:
        return None
    families, codes = np.unique([str(circuit.family) for circuit in rated], return_inverse=True)

    def mean(values: Sequence[float]) -> Estimate:
        # Sorted by their figures, the families are resampled alike whatever they are called.
        totals = np.array(sorted(zip(np.bincount(codes, values), np.bincount(codes), strict=True)))
        interval = central_interval([part / size for part, size in resample_families(totals, seed)])
        return Estimate(sum(values) / len(values), None, interval)

    def share(flags: Sequence[bool]) -> Estimate:
        return replace(mean(flags), wilson=wilson(sum(flags), len(flags)))

    return SuiteRisk(
        circuits=len(rated),
        families=len(families),
        reaches_threshold=share([bool(circuit.reaches_threshold) for circuit in rated]),
        risk={k: mean([circuit.risk[k] for circuit in rated]) for k in rated[0].risk},
        unreliable={k: share([one.risk[k] > wanted for one in rated]) for k in rated[0].risk},
    )
