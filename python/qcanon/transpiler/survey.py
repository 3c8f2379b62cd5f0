"""A corpus under several configurations: the core's rows, and every circuit's digests.

The core reads the corpus first. That gives the columns that describe each edit, and errors with
their line and column, and keeps what cannot be read away from Qiskit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from qcanon import _core
from qcanon.execution.inputs import Inputs
from qcanon.options import Equivalence, Method
from qcanon.transpiler.configuration import Configuration
from qcanon.transpiler.digest import Digest
from qcanon.transpiler.tasks import Executor, TranspileTask, transpile_all
from qcanon.verdicts import Verdict


@dataclass(frozen=True)
class Program:
    """One original and its mutants."""

    original: str | None
    """The original's path."""
    rows: range
    """The rows of its mutants, in their order."""
    digests: dict[tuple[Method, Configuration], dict[int | None, Digest]] = field(
        default_factory=dict
    )
    """By mutant, with None for the original. Rows that the core found in error have none."""


@dataclass(frozen=True)
class Survey:
    """A corpus with the digests of all its circuits."""

    columns: dict[str, list[str]]
    """The results of hashing without transpiling."""
    programs: list[Program]


def survey(
    inputs: Inputs,
    corpus: _core.Corpus,
    equivalence: Equivalence,
    runs: Sequence[tuple[Configuration, int]],
    methods: tuple[Method, ...],
    executor: Executor,
    jobs: int | None,
    progress: Callable[[int, int], object] | None,
) -> Survey:
    """Transpiles `corpus`, as opened from `inputs`, under each configuration and hash seed."""
    options = equivalence.for_core()
    table = _core.dedup(corpus, options, Method.HASH, 0, _core.DEFAULT_MEMORY, jobs or 0, None)
    columns = {name: table.texts(name) for name in table.columns()}

    programs, circuits, start = [], [], 0
    for _, original, count in corpus.programs():
        rows = range(start, start := start + count)
        programs.append(Program(original, rows))
        read = [n for n, row in enumerate(rows) if columns["verdict"][row] != Verdict.ERROR]
        circuits.append((None, *read) if read and original is not None else tuple(read))

    tasks = [
        TranspileTask(inputs, number, mutants, configuration, equivalence, methods, hash_seed=seed)
        for configuration, seed in runs
        for number, mutants in enumerate(circuits)
    ]
    for task, results in transpile_all(tasks, executor, progress):
        for method in methods:
            found = programs[task.program].digests.setdefault((method, task.configuration), {})
            found.update(zip(task.mutants, (digests[method] for digests in results), strict=True))
    return Survey(columns, programs)
