"""The unit of work, what runs it, and the second try after a worker's death.

A task names its circuits by number and does not hold them: whoever runs it opens the corpus, once.
An executor only runs tasks and says which it lost. Trying again is done here, for every executor.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from qcanon import _core
from qcanon.execution.inputs import Inputs

_Task = TypeVar("_Task", bound="Task")


@dataclass(frozen=True)
class Task(ABC):
    """Picklable work on some circuits of a corpus."""

    inputs: Inputs
    hash_seed: int = field(default=0, kw_only=True)
    """The `PYTHONHASHSEED` of the process that is to run it."""

    @abstractmethod
    def run(self, corpus: _core.Corpus) -> Any:
        """Does the work on `corpus`, which was opened from `inputs`. The result is picklable."""

    def retries(self: _Task) -> Sequence[_Task]:
        """The tasks to run in place of this one if its worker dies."""
        return [self]


@dataclass(frozen=True)
class Lost:
    """The outcome of a task whose worker died."""

    reason: str


Executor: TypeAlias = Callable[[Sequence[_Task]], Generator[tuple[int, Any], None, None]]
"""Yields each task's position with its result or `Lost`, in any order. Closing it stops them."""


def execute(
    tasks: Sequence[_Task], executor: Executor[_Task]
) -> Generator[tuple[_Task, Any], None, None]:
    """Yields each task with its result, in any order.

    A task that is lost gives way to its `retries`. One of those that is lost too comes with `Lost`.
    """
    for last_try in (False, True):
        if not tasks:
            return
        retries: list[_Task] = []
        with closing(executor(tasks)) as outcomes:
            for position, outcome in outcomes:
                if isinstance(outcome, Lost) and not last_try:
                    retries += tasks[position].retries()
                else:
                    yield tasks[position], outcome
        tasks = retries
