"""`dedup` by the core's methods, share by share, with a checkpoint, a cluster or both."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.equivalence.sharded.programs import Program
from qcanon.equivalence.sharded.shards import Given, Part, Row, Settings, Share, batches
from qcanon.errors import QcanonError
from qcanon.execution.checkpoint import Checkpoint
from qcanon.execution.cluster import Cluster, connect
from qcanon.options import Method
from qcanon.transpiler.tasks import Lost

if TYPE_CHECKING:
    from distributed import Client

# Many shares keep a cluster busy and make a kill cheap; large ones hide what each costs to set up.
_SHARES = 256
_LEAST_SIZE = 16
_MOST_SIZE = 4096

_Finished = Generator[tuple[Share, list[list[Row]]], None, None]


def _here(shares: Sequence[Share], corpus: _core.Corpus, tick: Callable[[int], None]) -> _Finished:
    for share in shares:
        yield share, share.rows(corpus, lambda done, _: tick(done))


def _on_cluster(shares: Sequence[Share], corpus: _core.Corpus, cluster: Cluster) -> _Finished:
    """A share that is lost is tried once more."""
    for last_try in (False, True):
        running, lost = shares, []
        with closing(cluster(running)) as outcomes:
            for position, outcome in outcomes:
                if not isinstance(outcome, Lost):
                    yield running[position], outcome
                elif last_try:
                    program, mutants = running[position].parts[0]
                    message = (
                        f"the worker that had the share starting here {outcome.reason}, twice; "
                        "give the workers more memory, or lower --memory"
                    )
                    raise QcanonError("io", message, corpus.paths(program)[mutants[0]])
                else:
                    lost.append(running[position])
        shares = lost


def sort(
    given: Given,
    corpus: _core.Corpus,
    settings: Settings,
    checkpoint: str | os.PathLike[str] | None,
    client: Client | str | None,
    jobs: int | None,
    progress: Callable[[int, int], object] | None,
) -> _core.Table:
    """The table that one call of the core would give for `corpus`, as opened from `given`."""
    kept = None if checkpoint is None else Checkpoint(checkpoint)
    programs = [
        Program(corpus, number, name, count, settings, kept)
        for number, (name, _, count) in enumerate(corpus.programs())
    ]
    done, total = 0, len(corpus)

    def tick(more: int = 0) -> None:
        if progress:
            progress(done + more, total)

    def read(part: Part) -> list[Row]:
        hashing = settings._replace(method=Method.HASH)
        return Share(given, (part,), hashing, jobs or 0).rows(corpus)[0]

    with connect(client, corpus) as cluster:
        parts = []
        for number, (_, _, count) in enumerate(corpus.programs()):
            if left := programs[number].resume(read):
                parts.append((number, left))
            done += count - len(left)
            tick()

        threads = jobs or (1 if cluster else 0)
        least = _LEAST_SIZE * (threads or os.cpu_count() or 1)
        size = max(least, min((total - done) // _SHARES, _MOST_SIZE))
        cut = batches(parts, size, divisible=settings.method is Method.HASH)
        shares = [Share(given, batch, settings, threads) for batch in cut]
        finished = _on_cluster(shares, corpus, cluster) if cluster else _here(shares, corpus, tick)
        with closing(finished):
            for share, results in finished:
                for (number, mutants), rows in zip(share.parts, results, strict=True):
                    programs[number].add(mutants, rows)
                    done += len(rows)
                tick()
    return _core.Table.joined([program.table for program in programs if program.table])
