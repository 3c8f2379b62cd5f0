"""The rows of the throughput table: each way of giving mutants to `dedup`, with its goal.

A whole corpus of files goes through the command, from start-up to the written results. The other
rows time the call of `qcanon.dedup` in a new process, since start-up would swamp a small sample.
"""

import csv
import resource
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import harness
import qcanon
import samples

# How many times TBE's throughput is the goal, by method and level.
CORPUS_GOALS = {("hash", "state"): 800, ("full", "state"): 600, ("full", "outcome"): 220}
TRANSPILED_GOALS = {"level1": 70, "level3": 45, "routed": 30}
QISKIT_GOAL = 80
EDITS_GOAL = 700
# This covers the transpiler's own approximations.
TRANSPILED_TOLERANCE = 1e-3


class Measurement(NamedTuple):
    """One run."""

    seconds: float
    mutants: int
    unknown: int
    peak_mib: float


class Workload(NamedTuple):
    """A row of the table."""

    work: str
    method: str
    level: str
    measure: Callable[[], Measurement]
    goal: int | None
    must_decide_all: bool = False
    is_whole: bool = False
    """Whether it is as large as the corpus, so that its peak memory is of interest."""


def _measured(start: float, runs: Iterable[qcanon.Results]) -> Measurement:
    summaries = [results.summary for results in runs]
    seconds = time.perf_counter() - start
    if errors := sum(summary.errors for summary in summaries):
        sys.exit(f"{errors} mutants could not be read")
    return Measurement(
        seconds,
        sum(summary.mutants for summary in summaries),
        sum(summary.unknown for summary in summaries),
        harness.peak_mib(resource.getrusage(resource.RUSAGE_SELF)),
    )


def _time_command(corpus: Path, method: str, level: str, output: Path) -> Measurement:
    seconds, peak = harness.time_dedup(corpus, level, method, output)
    mutants = unknown = 0
    with output.open(newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        verdict = next(rows).index("verdict")
        for row in rows:
            mutants, unknown = mutants + 1, unknown + (row[verdict] == "unknown")
    return Measurement(seconds, mutants, unknown, peak)


def _time_call(corpus: Path, options: dict[str, Any]) -> Measurement:
    dedup = qcanon.dedup  # imported on first use, which is start-up
    return _measured(time.perf_counter(), [dedup(corpus, jobs=1, **options)])


def _time_circuits(families: list[samples.Family], copied: bool) -> Measurement:
    def load(text: str) -> Any:
        return samples.load(text).copy() if copied else samples.load(text)

    circuits = [
        (load(original), {name: load(text) for name, text in mutants.items()})
        for _, original, mutants in families
    ]
    # The first call imports what it needs of Qiskit and SciPy.
    qcanon.hash(load(families[0].original))
    runs = (qcanon.dedup(some, original=one, method="hash", jobs=1) for one, some in circuits)
    return _measured(time.perf_counter(), runs)


def _time_edits(originals: Path, with_mutate: bool) -> Measurement:
    start = time.perf_counter()
    mutants = qcanon.mutate(originals)
    return _measured(start if with_mutate else time.perf_counter(), [qcanon.dedup(mutants, jobs=1)])


def of_files(corpus: Path, runs: Iterable[tuple[str, str]], folder: Path) -> Iterator[Workload]:
    """The corpus itself, by each of these methods and levels."""
    for method, level in runs:
        measure = partial(_time_command, corpus, method, level, folder / "results.csv")
        goal, decides = CORPUS_GOALS.get((method, level)), (method, level) == ("full", "outcome")
        yield Workload("Files", method, level, measure, goal, decides, is_whole=True)


def of_transpiled(sets: dict[str, Path]) -> Iterator[Workload]:
    """Corpora that were transpiled, by their names in `samples.TRANSPILINGS`."""
    for name, corpus in sets.items():
        level = samples.TRANSPILINGS[name].level
        options = {"level": level, "tolerance": TRANSPILED_TOLERANCE}
        measure = partial(harness.in_child, _time_call, corpus, options)
        goal = TRANSPILED_GOALS[name]
        yield Workload(f"Transpiled, `{name}`", "full", level, measure, goal, name != "level1")


def of_qiskit(families: list[samples.Family], folder: Path) -> Iterator[Workload]:
    """A sample as circuits in memory, and as QPY. A copy has no Python objects for its gates."""
    for work, copied in (
        ("`QuantumCircuit`s, as loaded", False),
        ("`QuantumCircuit`s, copied", True),
    ):
        measure = partial(harness.in_child, _time_circuits, families, copied)
        yield Workload(work, "hash", "state", measure, QISKIT_GOAL)
    harness.in_child(samples.write_qpy, families, folder / "qpy.zip")
    measure = partial(harness.in_child, _time_call, folder / "qpy.zip", {"method": "hash"})
    yield Workload("QPY", "hash", "state", measure, QISKIT_GOAL)


def of_edits(corpus: Path, folder: Path) -> Iterator[Workload]:
    """The first-order mutants that `mutate` makes of the corpus's originals, with no files."""
    harness.in_child(samples.copy_originals, corpus, folder / "originals")
    measure = partial(harness.in_child, _time_edits, folder / "originals")
    yield Workload("Edits", "full", "state", partial(measure, False), EDITS_GOAL, is_whole=True)
    yield Workload("Edits, with `mutate`", "full", "state", partial(measure, True), None)
