"""The transpiling work, cut into picklable tasks, and the seam behind which they are run.

A task names its circuits and does not hold them: whoever runs it opens the corpus, once. An
executor only runs tasks and says which it lost. Finding the circuit that kills a worker is done
here, so that every executor gets it.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, TypeAlias

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Level, Measurements, Method
from qcanon.read.readers import load_qiskit, read_foreign
from qcanon.read.sources import Piped, Source, Sources, flatten, is_circuit, to_path
from qcanon.read.text import is_script
from qcanon.transpiler.configuration import Configuration

# About half a second of work: enough to hide the messages, and little to repeat or wait for.
_TASK_SIZE = 32

_Portable: TypeAlias = str | tuple[str, bytes | QcanonError]


def _portable(source: Source, name: str) -> _Portable:
    if isinstance(source, Piped):
        if not is_script(source.content):
            return source.name, source.content
        name = source.name
        try:
            source = load_qiskit(source.content, "")
        except QcanonError as error:
            return name, error.in_file(name)
    if not is_circuit(source):
        return to_path(source)

    from qiskit import qpy

    file = io.BytesIO()
    try:
        qpy.dump(source, file)
    except Exception as error:
        return name, QcanonError("invalid", f"cannot be sent to a worker as QPY: {error}", name)
    return name, file.getvalue()


@dataclass(frozen=True)
class Inputs:
    """A corpus as another process can open it: paths, and circuits in memory as QPY."""

    sources: tuple[_Portable, ...]
    original: _Portable | None

    @classmethod
    def of(cls, corpus: Sources, original: Source | None) -> Inputs:
        """From the arguments of `dedup`."""
        sources = tuple(_portable(source, name) for name, source in flatten(corpus))
        return cls(sources, None if original is None else _portable(original, "original"))

    def open(self) -> _core.Corpus:
        """The corpus. Its programs and mutants have the same numbers in every process."""
        return _core.Corpus(self.sources, self.original, read_foreign)


class Equivalence(NamedTuple):
    """The arguments of `_core.Options`, which cannot be pickled."""

    level: Level
    relabel: bool
    measurements: Measurements
    tolerance: float


@dataclass(frozen=True)
class Task:
    """Some circuits of one program, to be transpiled under one configuration."""

    inputs: Inputs
    program: int
    mutants: tuple[int | None, ...]
    """Their numbers within the program. None is the original."""
    configuration: Configuration
    equivalence: Equivalence
    methods: tuple[Method, ...]
    """The digests wanted: `TBE` of the text, `HASH` of the canonical form."""
    hash_seed: int = 0
    """The `PYTHONHASHSEED` of the process that is to run it."""


class Digest(NamedTuple):
    """What one method made of one transpiled circuit."""

    hash: str
    """Empty if there is an error."""
    error: str = ""
    seconds: float = 0.0
    """The CPU time of loading, transpiling and digesting it."""


Digests: TypeAlias = Mapping[Method, Digest]
"""One circuit's digest by each method of its task."""


@dataclass(frozen=True)
class Lost:
    """A task's worker died."""

    reason: str


Outcome: TypeAlias = list[Digests] | Lost
"""What `digest.run` returns for a task, unless its worker died."""


class Executor(Protocol):
    """Has `qcanon.transpiler.digest.run` called on tasks, somewhere."""

    def __call__(self, tasks: Sequence[Task], /) -> Generator[tuple[int, Outcome], None, None]:
        """Yields each task's position and outcome, in any order. Closing it stops the work."""


def split(task: Task, size: int = _TASK_SIZE) -> list[Task]:
    """The same work, as tasks of at most `size` circuits."""
    starts = range(0, len(task.mutants), size)
    return [replace(task, mutants=task.mutants[start : start + size]) for start in starts]


def execute(
    tasks: Sequence[Task], executor: Executor, progress: Callable[[int, int], object] | None
) -> Generator[tuple[Task, list[Digests]], None, None]:
    """Yields parts of the tasks with their digests, until every circuit has had its turn.

    The circuits of a lost task are tried again one by one, and only one that is then lost again
    gets an error.
    """
    done, total = 0, sum(len(task.mutants) for task in tasks)
    pending = [part for task in tasks for part in split(task)]
    for last_try in (False, True):
        if not pending:
            return
        running, pending = pending, []
        with closing(executor(running)) as outcomes:
            for position, outcome in outcomes:
                task = running[position]
                if isinstance(outcome, Lost):
                    if not last_try:
                        pending += split(task, 1)
                        continue
                    error = Digest("", f"the worker that was transpiling it {outcome.reason}")
                    outcome = [dict.fromkeys(task.methods, error)]
                done += len(outcome)
                if progress:
                    progress(done, total)
                yield task, outcome
