"""The executor of a run that transpiles: local or a cluster, and perhaps behind a checkpoint.

Each circuit's digests are kept on their own, by configuration, so more mutants, seeds or bases
cost only themselves. Errors are not kept, since their cause may pass.
"""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import xxhash

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.execution.checkpoint import Checkpoint, content_keys
from qcanon.execution.cluster import connect
from qcanon.execution.local import Processes
from qcanon.execution.revisions import may_be_misread
from qcanon.execution.tasks import Lost
from qcanon.transpiler.digest import Digest, Digests
from qcanon.transpiler.tasks import Executor, Outcome, TranspileTask
from qcanon.versions import qiskit_version

if TYPE_CHECKING:
    from distributed import Client


class _Resuming:
    """An `Executor` that passes on to another only the circuits that the checkpoint lacks."""

    def __init__(self, executor: Executor, checkpoint: Checkpoint, corpus: _core.Corpus) -> None:
        self._executor, self._checkpoint, self._corpus = executor, checkpoint, corpus
        self._names = [name for name, _, _ in corpus.programs()]

    def _key(self, task: TranspileTask) -> str:
        settings = (
            astuple(task.configuration),
            task.equivalence.stated(),
            task.methods,
            task.hash_seed,
        )
        return self._checkpoint.key(qiskit_version(), settings, self._names[task.program])

    def _content_keys(self, program: int, circuits: Sequence[int | None]) -> list[str]:
        """The core's key of each circuit, and a hash of its bytes for what only Qiskit heeds."""
        mutants = [circuit for circuit in circuits if circuit is not None]
        keys = dict(
            zip((None, *mutants), content_keys(self._corpus, program, mutants), strict=True)
        )

        def with_bytes(circuit: int | None) -> str:
            try:
                content = self._corpus.content(program, circuit)
            except QcanonError:
                return ""
            return keys[circuit] and f"{xxhash.xxh3_128_hexdigest(content)} {keys[circuit]}"

        return [with_bytes(circuit) for circuit in circuits]

    def _save(self, task: TranspileTask, keys: Sequence[str], results: Sequence[Digests]) -> None:
        if keys != self._content_keys(task.program, task.mutants):
            return
        piece = {
            key: [digests[method] for method in task.methods]
            for key, digests in zip(keys, results, strict=True)
            if key and not any(digest.error for digest in digests.values())
        }
        self._checkpoint.save(self._key(task), piece)

    def __call__(
        self, tasks: Sequence[TranspileTask], /
    ) -> Generator[tuple[int, Outcome], None, None]:
        # A program's tasks under one configuration are neighbours, and recur under the next.
        load = lru_cache(maxsize=1)(self._checkpoint.load_with_revisions)
        keys_of = lru_cache(maxsize=None)(self._content_keys)
        remainders: list[TranspileTask] = []
        waiting: list[tuple[int, list[str], dict[int | None, Digests]]] = []
        for position, task in enumerate(tasks):
            kept = load(self._key(task))
            keys = dict(zip(task.mutants, keys_of(task.program, task.mutants), strict=True))
            found: dict[int | None, Digests] = {
                circuit: dict(zip(task.methods, map(Digest._make, kept[key][1]), strict=True))
                for circuit, key in keys.items()
                if key in kept
                and not may_be_misread(kept[key][0], self._corpus, task.program, circuit)
            }
            if left := tuple(circuit for circuit in task.mutants if circuit not in found):
                remainders.append(replace(task, mutants=left))
                waiting.append((position, [keys[circuit] for circuit in left], found))
            else:
                yield position, list(found.values())
        if not remainders:
            return
        with closing(self._executor(remainders)) as outcomes:
            for index, outcome in outcomes:
                remainder, (position, wanted, found) = remainders[index], waiting[index]
                if not isinstance(outcome, Lost):
                    self._save(remainder, wanted, outcome)
                    found = {**found, **dict(zip(remainder.mutants, outcome, strict=True))}
                    outcome = [found[circuit] for circuit in tasks[position].mutants]
                yield position, outcome


@contextmanager
def executing(
    corpus: _core.Corpus,
    executor: Executor | None,
    checkpoint: str | os.PathLike[str] | None,
    client: Client | str | None,
    jobs: int | None,
) -> Iterator[Executor]:
    """The executor that these arguments of `dedup` or `stability` ask for."""
    if executor is not None and client is not None:
        raise QcanonError("option", "got both an executor and a client; give one of them")
    kept = None if checkpoint is None else Checkpoint(checkpoint)
    with connect(client, corpus, qiskit_version()) as cluster:
        chosen: Executor = cluster or executor or Processes(jobs)
        yield chosen if kept is None else _Resuming(chosen, kept, corpus)
