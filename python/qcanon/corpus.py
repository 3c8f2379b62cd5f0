"""The main job: a corpus of mutants, sorted into equivalence classes."""

from __future__ import annotations

import time
from collections.abc import Callable

from qcanon import _core
from qcanon.inputs import Source, Sources, to_input, to_inputs
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements, Method, check_resources
from qcanon.readers import read_foreign
from qcanon.results import Results


def dedup(
    corpus: Sources,
    *,
    original: Source | None = None,
    level: Level | str = Level.STATE,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
    method: Method | str = Method.FULL,
    budget: float = _core.DEFAULT_BUDGET,
    memory: int = _core.DEFAULT_MEMORY,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Results:
    """Finds the mutants that are equivalent to their original, and those that repeat another.

    A circuit that cannot be read gets an `error` row, and the run goes on. `level`, `relabel`,
    `measurements` and `tolerance` are those of `hash`.

    Args:
        corpus: Files, folders, archives and `QuantumCircuit`s: one, a list, a dict of circuits
            by name, or any mix. A circuit that no dict names is `circuit-N`, by its position.
        original: The circuit of which all are mutants. Without it, mutants in the QMutBench
            layout are paired with their originals; other circuits are only grouped, and their
            verdicts are empty.
        method: `hash` only compares hashes; `full` also decides what they leave open.
        budget: The work allowed for one decision, in amplitude updates.
        memory: The memory allowed to each thread for deciding, in MiB.
        jobs: The number of threads; by default, one a core. No result depends on it.
        progress: Called about ten times a second, on the calling thread, with the number of
            mutants done and their total. An exception from it stops the run.

    Raises:
        QcanonError: If there is no circuit at all, or an option is out of range.
    """
    start = time.perf_counter()
    options = _core.Options(level, relabel, measurements, tolerance)
    check_resources(budget, memory, jobs)
    first = None if original is None else to_input(original, "original")
    opened = _core.Corpus(to_inputs(corpus), first, read_foreign)
    table = _core.dedup(opened, options, method, budget, memory, jobs or 0, progress)
    paired = any(path is not None for _, path, _ in opened.programs())
    return Results(table, Level(level), paired, time.perf_counter() - start)
