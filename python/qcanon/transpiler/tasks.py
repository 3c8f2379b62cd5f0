"""The transpiling work as tasks, and what the `executor` argument of `dedup` must do with them.

`Executor`, `Task`, `Lost`, `Outcome` and `Digest` can be imported from here to write one.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Protocol, TypeAlias

from qcanon import _core
from qcanon.execution.tasks import Lost, Task, execute
from qcanon.options import Equivalence, Method
from qcanon.transpiler.configuration import Configuration
from qcanon.transpiler.digest import Digest, Digests, digest_circuits

# About half a second of work: enough to hide the messages, and little to repeat or wait for.
_TASK_SIZE = 32


@dataclass(frozen=True)
class TranspileTask(Task):
    """Some circuits of one program, to be transpiled under one configuration."""

    program: int
    mutants: tuple[int | None, ...]
    """Their numbers within the program. None is the original."""
    configuration: Configuration
    equivalence: Equivalence
    methods: tuple[Method, ...]
    """The digests wanted: `TBE` of the text, `HASH` of the canonical form."""

    def run(self, corpus: _core.Corpus) -> list[Digests]:
        """The digests of each circuit. One that fails has its error in them."""
        settings = self.configuration, self.equivalence, self.methods
        return digest_circuits(corpus, self.program, self.mutants, *settings)

    def split(self, size: int) -> list[TranspileTask]:
        """The same work, as tasks of at most `size` circuits."""
        starts = range(0, len(self.mutants), size)
        return [replace(self, mutants=self.mutants[start : start + size]) for start in starts]

    def retries(self) -> list[TranspileTask]:
        """One circuit at a time, so that only one that kills its worker again gets an error."""
        return self.split(1)


Outcome: TypeAlias = list[Digests] | Lost
"""What `digest.run` returns for a task, unless its worker died."""


class Executor(Protocol):
    """Has `qcanon.transpiler.digest.run` called on tasks, somewhere."""

    def __call__(
        self, tasks: Sequence[TranspileTask], /
    ) -> Generator[tuple[int, Outcome], None, None]:
        """Yields each task's position and outcome, in any order. Closing it stops the work."""


def transpile_all(
    tasks: Sequence[TranspileTask],
    executor: Executor,
    progress: Callable[[int, int], object] | None,
) -> Generator[tuple[TranspileTask, list[Digests]], None, None]:
    """Yields parts of the tasks with their digests, until every circuit has had its turn."""
    done, total = 0, sum(len(task.mutants) for task in tasks)
    parts = [part for task in tasks for part in task.split(_TASK_SIZE)]
    with closing(execute(parts, executor)) as outcomes:
        for task, outcome in outcomes:
            if isinstance(outcome, Lost):
                error = Digest("", f"the worker that was transpiling it {outcome.reason}")
                outcome = [dict.fromkeys(task.methods, error)]
            done += len(outcome)
            if progress:
                progress(done, total)
            yield task, outcome
