"""A Dask worker's side: each of its threads hands its task to a child process.

A long-lived worker cannot change its `PYTHONHASHSEED`, should not change its directory, and would
remember a corpus that has changed since. A child serves one run and one hash seed, in the client's
directory, and a crash in it costs the cluster no worker.
"""

from __future__ import annotations

import os
import pickle
import threading
from dataclasses import fields
from typing import Any

from qcanon.equivalence.sharded.shards import Share
from qcanon.errors import QcanonError
from qcanon.execution.processes import Worker
from qcanon.transpiler.tasks import Lost, Task


class _Child:
    def __init__(self, run: str, hash_seed: int, setting: bytes) -> None:
        self.run = run
        folder, self.expected, self.inputs = pickle.loads(setting)
        # Absolute paths need no such folder, and the child will say if relative ones do.
        folder = folder if os.path.isdir(folder) else None
        self.worker = Worker(hash_seed, "qcanon.execution.remote", folder)


_LOCK = threading.Lock()
_IDLE: list[_Child] = []
_BUSY: set[_Child] = set()


def pack(task: Task | Share) -> bytes:
    """A task without its inputs, which each worker is sent only once."""
    rest = {field.name: getattr(task, field.name) for field in fields(task)}
    del rest["inputs"]
    return pickle.dumps((type(task), rest))


def _take(run: str, hash_seed: int, setting: bytes) -> _Child:
    """An idle child that fits, or a new one in place of one that does not."""
    with _LOCK:
        fitting = (c for c in _IDLE if (c.run, c.worker.hash_seed) == (run, hash_seed))
        if child := next(fitting, None):
            _IDLE.remove(child)
        else:
            if _IDLE:
                _IDLE.pop(0).worker.close()
            child = _Child(run, hash_seed, setting)
        _BUSY.add(child)
        return child


def call(run: str, setting: bytes, packed: bytes) -> Any:
    """The outcome of a packed task, or `Lost`."""
    kind, rest = pickle.loads(packed)
    child = _take(run, rest.get("hash_seed", 0), setting)
    reusable = False
    try:
        outcome = child.worker.run((child.expected, kind(inputs=child.inputs, **rest)))
        if isinstance(outcome, QcanonError):
            raise outcome
        reusable = not isinstance(outcome, Lost)
        return outcome
    finally:
        with _LOCK:
            if reusable and child in _BUSY:
                _IDLE.append(child)
            else:
                child.worker.close()
            _BUSY.discard(child)


def release(run: str) -> None:
    """Ends the children of a run."""
    with _LOCK:
        for child in [child for child in _IDLE if child.run == run]:
            _IDLE.remove(child)
            child.worker.close()
        for child in [child for child in _BUSY if child.run == run]:
            _BUSY.remove(child)
            child.worker.process.kill()
