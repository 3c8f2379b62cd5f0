"""The main job: a corpus of mutants, sorted into equivalence classes."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.equivalence.keywords import Keywords, equivalence_from, with_keywords
from qcanon.equivalence.notes import apply_notes
from qcanon.errors import QcanonError
from qcanon.execution.inputs import Inputs
from qcanon.options import (
    Method,
    Scope,
    check_resources,
)
from qcanon.read.files_read import announce, recording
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


def _refuse_beside(flag: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise QcanonError("option", f"--{name} does not go with {flag}; leave one out")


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
    layout: str | None = None,
    index: str | os.PathLike[str] | None = None,
    export: str | os.PathLike[str] | None = None,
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
        layout: `auto` takes each mutant as routed, under any placement that its measurements
            allow. It does not go with transpiling, `checkpoint` or `client`.
        index: A file that keeps the classes of all the runs that name it, and is made if need be.
            The rows get its class numbers. It does not go with transpiling.
        export: A folder or `.zip` for the originals, one mutant of each class but 0, and the rows.

    Raises:
        QcanonError: If there is no circuit at all, an option is out of range, the
            checkpoint, index or export cannot be written, the index has other options,
            or the cluster cannot do the work.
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

    is_transpiled, is_sharded = (
        transpile or method == Method.TBE,
        not (checkpoint is None and client is None),
    )
    if is_transpiled:
        flag = "--method tbe" if method == Method.TBE else "--transpile"
        _refuse_scope(equivalence.scope, flag)
        _refuse_beside(flag, index=index, layout=layout)
        chosen = configurations(basis, optimization_level, seed, coupling)
    else:
        _refuse(
            basis=basis,
            optimization_level=optimization_level,
            seed=seed,
            coupling=coupling,
            verify=verify or None,
        )
    if any_layout := layout is not None:
        _refuse_beside("--layout", checkpoint=checkpoint, scheduler=client)
        if str(layout).strip().lower() != "auto":
            message = f"the layout is {layout!r}, but each mutant may have its own; give auto"
            raise QcanonError("option", message)
    if (
        index is not None
        and export is not None
        and os.path.realpath(index) == os.path.realpath(export)
    ):
        raise QcanonError("option", "--index and --export go to one place; name two")
    announce(index)
    announce(export)

    sources = Inputs.of(corpus, original, as_files=is_transpiled or bool(index or export))
    opened, threads, new_classes = sources.open(), jobs or 0, None
    # These imports are not at the top, where every run's start-up would pay for them.
    if index is not None:
        from qcanon.equivalence.index import adding, store

        settings = store.Settings(equivalence, Method(method), any_layout, float(budget), memory)
        completed = adding.completed(index, settings, opened)
        # A worker opens the corpus for itself, without the index's originals.
        opened = opened if is_sharded else completed
    with ExitStack() as outputs:
        if export is not None:
            from qcanon.results.destination import LOOSE, RESULTS, destination

            put = outputs.enter_context(destination(os.fspath(export), (LOOSE, RESULTS)))
        if is_transpiled:
            from qcanon.transpiler.classes import classify
            from qcanon.transpiler.resuming import executing
            from qcanon.transpiler.survey import survey
            from qcanon.transpiler.verify import check_claims

            # The hash seed is pinned too, so that a run can be repeated.
            runs, methods = [(configuration, 0) for configuration in chosen], (Method(method),)
            with executing(opened, executor, checkpoint, client, jobs) as running:
                found = survey(sources, opened, equivalence, runs, methods, running, jobs, progress)
            columns = classify(found, Method(method), chosen)
            if verify:
                check_claims(
                    columns, found.programs, opened, options, budget, memory, jobs, progress
                )
            table = _core.Table({**columns})
        elif is_sharded:
            from qcanon.equivalence.sharded.run import dedup_in_shards
            from qcanon.equivalence.sharded.shards import Settings

            shards = Settings(equivalence, Method(method), float(budget), memory)
            table = dedup_in_shards(sources, opened, shards, checkpoint, client, jobs, progress)
        else:
            table = _core.dedup(
                opened, options, method, budget, memory, threads, progress, any_layout
            )
        stated = options_text(equivalence, Method(method), transpile, budget, memory, any_layout)
        table.record(opened, stated)
        apply_notes(opened, table)
        if index is not None:
            new_classes = adding.add(index, settings, opened, table, threads)
        if export is not None:
            from qcanon.equivalence.export import export as write_corpus

            write_corpus(opened, table, put, threads)
    misplaced = None if any_layout else _core.misplaced(opened, table, options, threads)
    paired = any(path is not None for _, path, _ in opened.programs())
    seconds = time.perf_counter() - start
    return Results(table, equivalence, paired, seconds, threads, misplaced, new_classes)
