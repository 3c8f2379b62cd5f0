"""The default executor: child processes on this machine."""

from __future__ import annotations

import pickle
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from qcanon.execution.processes import Children, Setup
from qcanon.execution.runner import ONE_THREAD, Runner, pack, run_in_child
from qcanon.execution.tasks import Task


@dataclass(frozen=True)
class Processes:
    """An `Executor` for tasks of one corpus, with `jobs` children; by default, one a core."""

    jobs: int | None = None

    def __call__(self, tasks: Sequence[Task], /) -> Generator[tuple[int, Any], None, None]:
        if not tasks:
            return
        children, runner = Children(), pickle.dumps(Runner(tasks[0].inputs))

        def run(task: Task) -> Any:
            setup = Setup(runner, task.hash_seed, environment=ONE_THREAD)
            return run_in_child(children, setup, pack(task))

        yield from children.map(run, tasks, self.jobs)
