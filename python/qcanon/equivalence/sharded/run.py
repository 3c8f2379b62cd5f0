"""`dedup` by the core's methods, shard by shard, with a checkpoint, a cluster or both."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.equivalence.sharded.programs import Program
from qcanon.equivalence.sharded.shards import Part, Row, Settings, Shard, batches
from qcanon.errors import QcanonError
from qcanon.execution.checkpoint import Checkpoint
from qcanon.execution.cluster import connect
from qcanon.execution.inputs import Inputs
from qcanon.execution.tasks import Lost, execute
from qcanon.options import Method

if TYPE_CHECKING:
    from distributed import Client

# Many shards keep a cluster busy and make a kill cheap; large ones hide what each costs to set up.
_SHARDS = 256
_LEAST_SIZE = 16
_MOST_SIZE = 4096


def _lost_twice(shard: Shard, lost: Lost, corpus: _core.Corpus) -> QcanonError:
    program, mutants = shard.parts[0]
    message = (
        f"the worker that had the shard starting here {lost.reason}, twice; "
        "give the workers more memory, or lower --memory"
    )
    return QcanonError("io", message, corpus.paths(program)[mutants[0]])


def dedup_in_shards(
    inputs: Inputs,
    corpus: _core.Corpus,
    settings: Settings,
    checkpoint: str | os.PathLike[str] | None,
    client: Client | str | None,
    jobs: int | None,
    progress: Callable[[int, int], object] | None,
) -> _core.Table:
    """The table that one call of the core would give for `corpus`, as opened from `inputs`."""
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
        return Shard(inputs, (part,), hashing, jobs or 0).run(corpus)[0]

    def run_here(shards: Sequence[Shard]) -> Generator[tuple[int, list[list[Row]]], None, None]:
        for position, shard in enumerate(shards):
            yield position, shard.run(corpus, lambda more, _: tick(more))

    with connect(client, corpus) as cluster:
        parts = []
        for number, (_, _, count) in enumerate(corpus.programs()):
            if left := programs[number].resume(read):
                parts.append((number, left))
            done += count - len(left)
            tick()

        threads = jobs or (1 if cluster else 0)
        least = _LEAST_SIZE * (threads or os.cpu_count() or 1)
        size = max(least, min((total - done) // _SHARDS, _MOST_SIZE))
        cut = batches(parts, size, divisible=settings.method is Method.HASH)
        shards = [Shard(inputs, batch, settings, threads) for batch in cut]
        with closing(execute(shards, cluster or run_here)) as outcomes:
            for shard, results in outcomes:
                if isinstance(results, Lost):
                    raise _lost_twice(shard, results, corpus)
                for (number, mutants), rows in zip(shard.parts, results, strict=True):
                    programs[number].add(mutants, rows)
                    done += len(rows)
                tick()
    return _core.Table.joined([program.table for program in programs if program.table])
