"""The main job: a corpus of mutants, sorted into equivalence classes."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.equivalence.keywords import Keywords, equivalence_from, with_keywords
from qcanon.errors import QcanonError
from qcanon.execution.inputs import Inputs
from qcanon.options import (
    Method,
    Scope,
    check_resources,
)
from qcanon.read.files_read import recording
from qcanon.read.sources import Source, Sources
from qcanon.results.run import options_text
from qcanon.results.table import Results
from qcanon.transpiler.configuration import configurations

if TYPE_CHECKING:
    from distributed import Client
    from typing_extensions import Unpack

    from qcanon.transpiler.tasks import Executor


def _refuse(**options: object) -> None:
    """Refuses the transpiler's options in a run that does not transpile."""
    for name, value in options.items():
        if value not in (None, ()):
            message = f"--{name.replace('_', '-')} needs --method tbe, or --method hash --transpile"
            raise QcanonError("option", message)


def _refuse_scope(scope: Scope, flag: str) -> None:
    """Qiskit takes idle qubits for clean ancillas, and moves swaps out of the circuit. Matches
    that rest on that may not hold for other inputs, or for the qubits that are observed."""
    if any(scope):
        given = "--observe" if scope.inputs is None else "--inputs"
        message = (
            f"{given} does not go with {flag}, since the transpiler starts from all zeros and "
            "moves qubits about; use --method full, or --method hash without --transpile"
        )
        raise QcanonError("option", message)


@recording()
@with_keywords
def dedup(
    corpus: Sources,
    *,
    original: Source | None = None,
    method: Method | str = Method.FULL,
    budget: float = _core.DEFAULT_BUDGET,
    memory: int = _core.DEFAULT_MEMORY,
    transpile: bool = False,
    basis: str | Sequence[str] | None = None,
    optimization_level: int | None = None,
    seed: int | Iterable[int] | None = None,
    coupling: str | os.PathLike[str] | None = None,
    verify: bool = False,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    client: Client | str | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    **keywords: Unpack[Keywords],
) -> Results:
    """Finds the mutants that are equivalent to their original, and those that repeat another.

    A circuit that cannot be read gets an `error` row, and the run goes on. `level`, `relabel`,
    `measurements`, `tolerance`, `inputs` and `observe` are those of `hash`.

    Args:
        corpus: Files, folders, archives and `QuantumCircuit`s: one, a list, a dict of circuits
            by name, or any mix. A circuit that no dict names is `circuit-N`, by its position.
            Or what `mutate` returns.
        original: The circuit of which all are mutants. Without it, mutants in the QMutBench
            layout are paired with their originals; other circuits are only grouped, and their
            verdicts are empty.
        method: `hash` only compares hashes; `full` also decides what they leave open; `tbe`
            compares the OpenQASM text of the transpiled circuits.
        budget: The work allowed for one decision, in amplitude updates.
        memory: The memory allowed to each thread for deciding, in MiB.
        transpile: With `hash`, hashes the transpiled circuits, read through their layouts. The
            next six arguments need this or `tbe`, whose claims inherit Qiskit's approximations.
            Neither goes with `inputs` or `observe`.
        basis: A comma-separated list of gates, by default `u3,cx`, or several such lists.
        optimization_level: Qiskit's; by default 3.
        seed: The transpiler's seed, by default 0, or several. Every basis is run under every
            seed, and circuits that match under any of these share a class.
        coupling: `line[:N]`, `grid[:RxC]`, `heavy-hex[:D]`, or a file of edges.
        verify: Checks each claim by the full method, into the column `verified`.
        executor: Runs the transpiling; by default, `jobs` processes on this machine.
        checkpoint: A folder that keeps each finished piece of work, for this and later runs.
        client: A Dask client, or a scheduler's address, whose workers are to do the work. They
            must see the corpus at the same paths.
        jobs: The number of threads or processes; by default, one a core. No result depends on it.
        progress: Called about ten times a second, on the calling thread, with the number of
            mutants done and their total. An exception from it stops the run. While transpiling,
            it is called after each batch, and counts circuits times configurations.

    Raises:
        QcanonError: If there is no circuit at all, an option is out of range, the
            checkpoint cannot be written, or the cluster cannot do the work.
    """
    start = time.perf_counter()
    equivalence = equivalence_from(keywords)
    options = equivalence.for_core()
    check_resources(budget, memory, jobs)
    if method not in list(Method):
        raise QcanonError("option", f"unknown method '{method}'; choose from {', '.join(Method)}")
    if transpile and method == Method.FULL:
        raise QcanonError(
            "option", "--transpile does not go with the full method; add --method hash"
        )

    if transpile or method == Method.TBE:
        _refuse_scope(equivalence.scope, "--method tbe" if method == Method.TBE else "--transpile")
        # Not at the top, where every command's start-up would pay for them.
        from qcanon.transpiler.classes import classify
        from qcanon.transpiler.resuming import executing
        from qcanon.transpiler.survey import survey
        from qcanon.transpiler.verify import check_claims

        chosen = configurations(basis, optimization_level, seed, coupling)
        sources = Inputs.of(corpus, original, as_files=True)
        opened = sources.open()
        # The hash seed is pinned too, so that a run can be repeated.
        runs = [(configuration, 0) for configuration in chosen]
        methods = (Method(method),)
        with executing(opened, executor, checkpoint, client, jobs) as running:
            found = survey(sources, opened, equivalence, runs, methods, running, jobs, progress)
        columns = classify(found, Method(method), chosen)
        if verify:
            check_claims(columns, found.programs, opened, options, budget, memory, jobs, progress)
        table = _core.Table({**columns})
    else:
        _refuse(
            basis=basis,
            optimization_level=optimization_level,
            seed=seed,
            coupling=coupling,
            verify=verify or None,
        )
        sources = Inputs.of(corpus, original)
        opened = sources.open()
        if checkpoint is None and client is None:
            table = _core.dedup(opened, options, method, budget, memory, jobs or 0, progress)
        else:
            from qcanon.equivalence.sharded.run import dedup_in_shards
            from qcanon.equivalence.sharded.shards import Settings

            settings = Settings(equivalence, Method(method), float(budget), memory)
            table = dedup_in_shards(sources, opened, settings, checkpoint, client, jobs, progress)
    table.record(opened, options_text(equivalence, Method(method), transpile, budget, memory))
    paired = any(path is not None for _, path, _ in opened.programs())
    return Results(table, equivalence, paired, time.perf_counter() - start, jobs or 0)
