"""The client's side of a Dask cluster. Dask is imported only once one is asked for.

Tasks name their circuits by number, and workers read them. Dask itself runs again what a dead
worker had in hand.
"""

from __future__ import annotations

import itertools
import os
import pickle
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.execution import dask_worker
from qcanon.execution.inputs import Inputs
from qcanon.execution.runner import Expected, Runner, listing, pack
from qcanon.execution.tasks import Lost, Task
from qcanon.versions import __version__

if TYPE_CHECKING:
    from distributed import Client

# Enough for thousands of threads, yet a run of a million tasks does not swamp the scheduler.
_MOST_SUBMITTED = 8192


def _refuse_pipes(inputs: Inputs) -> None:
    for path in (*inputs.sources, inputs.original):
        if isinstance(path, str) and (Path(path).is_fifo() or Path(path).is_char_device()):
            raise QcanonError("option", "a worker cannot read a pipe; save it to a file", path)


class Cluster:
    """An `Executor` for tasks of one corpus, on the workers of a Dask client."""

    def __init__(self, client: Client, expected: Expected) -> None:
        self._client, self._expected = client, expected

    def __call__(self, tasks: Sequence[Task], /) -> Generator[tuple[int, Any], None, None]:
        from distributed import KilledWorker, as_completed

        if not tasks:
            return
        _refuse_pipes(tasks[0].inputs)
        client, run, folder = self._client, uuid.uuid4().hex, os.getcwd()
        # The corpus goes as a task, which Dask can run again if its worker dies, as it cannot
        # scattered data. It goes as bytes, so that Dask does not search it for futures.
        runner = pickle.dumps(Runner(tasks[0].inputs, self._expected))
        shared = client.submit(bytes, runner, key=f"qcanon-corpus-{run}")
        waiting, running = enumerate(tasks), {}
        finished = as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for position, task in itertools.islice(waiting, count):
                key, request = f"qcanon-{run}-{position}", (task.hash_seed, pack(task))
                # In their order, since a worker starts a new process for each hash seed.
                future = client.submit(
                    dask_worker.call, run, folder, shared, *request, key=key, priority=-position
                )
                running[future] = position
                finished.add(future)

        try:
            submit(_MOST_SUBMITTED)
            for future in finished:
                try:
                    outcome = future.result()
                except KilledWorker:
                    outcome = Lost("died")
                except CancelledError as error:
                    message = f"the Dask scheduler dropped the run: {error}"
                    raise QcanonError("io", message) from error
                position = running.pop(future)
                future.release()
                submit(1)
                yield position, outcome
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.cancel([*running, shared])
                    client.run(dask_worker.release, run, on_error="ignore")


@contextmanager
def connect(
    client: Client | str | None, corpus: _core.Corpus, qiskit: str | None = None
) -> Iterator[Cluster | None]:
    """The cluster of a client, which is left open, or at a scheduler's address.

    Its workers must list the same `corpus`, and have this version of `qiskit` if one is given.
    """
    if client is None:
        yield None
        return
    expected = Expected(__version__, qiskit, listing(corpus))
    if not isinstance(client, str):
        yield Cluster(client, expected)
        return
    if not client:
        raise QcanonError("option", "the scheduler's address is empty; give tcp://HOST:PORT")
    try:
        import distributed
    except ImportError as error:
        message = "a cluster needs Dask; install qcanon with its extra, as qcanon[dask]"
        raise QcanonError("option", message) from error
    try:
        own = distributed.Client(client, set_as_default=False)
    except (OSError, ValueError) as error:
        raise QcanonError("io", f"cannot reach a Dask scheduler at {client}: {error}") from error
    try:
        yield Cluster(own, expected)
    finally:
        own.close()
