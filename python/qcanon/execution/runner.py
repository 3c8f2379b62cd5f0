"""Running a task in a child process: what the parent sends, and what the child does with it.

The corpus is sent once, inside the `Runner`, and each task then travels without it.
"""

from __future__ import annotations

import json
import pickle
import socket
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import xxhash

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.execution.inputs import Inputs
from qcanon.execution.processes import Children, Died, Setup
from qcanon.execution.tasks import Lost, Task
from qcanon.versions import __version__, qiskit_version

ONE_THREAD = {
    **dict.fromkeys(("RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    "QISKIT_PARALLEL": "FALSE",
}
"""The environment that keeps Qiskit and NumPy to one core."""


class Expected(NamedTuple):
    """What the client has, and another machine must have for its rows to be the client's."""

    qcanon: str
    qiskit: str | None
    """None in a run that does not transpile."""
    listing: str


def listing(corpus: _core.Corpus) -> str:
    """A digest of the paths, by whose numbers tasks name their circuits."""
    digest = xxhash.xxh3_128()
    for number, program in enumerate(corpus.programs()):
        digest.update(json.dumps([program, corpus.paths(number)]).encode())
    return digest.hexdigest()


def pack(task: Task) -> bytes:
    """A task without its inputs."""
    rest = {field.name: getattr(task, field.name) for field in fields(task)}
    del rest["inputs"]
    return pickle.dumps((type(task), rest))


def run_in_child(children: Children, setup: Setup, packed: bytes) -> Any:
    """The result of a packed task, or `Lost`. The handler of `setup` is a pickled `Runner`."""
    try:
        result = children.ask(setup, packed)
    except Died as death:
        code = death.code
        reason = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        if not death.started:
            raise QcanonError("io", f"a worker {reason} before it had started") from None
        return Lost(reason)
    if isinstance(result, QcanonError):
        raise result
    return result


@dataclass
class Runner:
    """The child's side. It opens the corpus once, and runs packed tasks on it."""

    inputs: Inputs
    expected: Expected | None = None
    """Given if the child may be on another machine."""

    def __call__(self, packed: bytes) -> Any:
        """The task's result, or the `QcanonError` that says why this machine can give none."""
        try:
            corpus = self._corpus
        except QcanonError as error:
            return error
        kind, rest = pickle.loads(packed)
        return kind(inputs=self.inputs, **rest).run(corpus)

    @cached_property
    def _corpus(self) -> _core.Corpus:
        return (
            _open_as_expected(self.inputs, self.expected) if self.expected else self.inputs.reopen()
        )


def _open_as_expected(inputs: Inputs, expected: Expected) -> _core.Corpus:
    worker = f"the worker on {socket.gethostname()}"
    for name, wanted, found in (
        ("qcanon", expected.qcanon, __version__),
        ("Qiskit", expected.qiskit, expected.qiskit and qiskit_version()),
    ):
        if found != wanted:
            message = f"{worker} has {name} {found} but the client has {wanted}; install the same"
            raise QcanonError("option", message)
    advice = "put the corpus at the same path on every machine, and leave it unchanged"
    try:
        corpus = inputs.reopen()
    except QcanonError as error:
        raise QcanonError("corpus", f"{worker} finds no circuits; {advice}") from error
    if listing(corpus) != expected.listing:
        raise QcanonError("corpus", f"{worker} finds other files than the client; {advice}")
    return corpus
