"""What a Dask worker runs: each of its threads hands its task to a child process.

A long-lived worker cannot change its `PYTHONHASHSEED`, should not change its directory, and would
remember a corpus that has changed since. A child serves one run and one hash seed, in the client's
directory, and a crash in it costs the cluster no worker.
"""

from __future__ import annotations

import os
from typing import Any

from qcanon.execution.processes import Children, Setup
from qcanon.execution.runner import ONE_THREAD, run_in_child

_CHILDREN = Children()


def call(run: str, folder: str, runner: bytes, hash_seed: int, packed: bytes) -> Any:
    """The result of a packed task, or `Lost`. `folder` is the client's directory."""
    # Absolute paths need no such folder, and the child will say if relative ones do.
    start = folder if os.path.isdir(folder) else None
    setup = Setup(runner, hash_seed, folder=start, environment=ONE_THREAD, run=run)
    return run_in_child(_CHILDREN, setup, packed)


def release(run: str) -> None:
    """Ends the children of a run."""
    _CHILDREN.release(run)
