"""What a Dask worker's child does: check that it sees what the client sees, and run tasks."""

from __future__ import annotations

import json
import socket
from functools import lru_cache
from typing import NamedTuple

import xxhash

from qcanon import __version__, _core
from qcanon.equivalence.sharded.shards import Given, Row, Share
from qcanon.errors import QcanonError
from qcanon.transpiler.configuration import qiskit_version
from qcanon.transpiler.tasks import Digests, Inputs, Task


class Expected(NamedTuple):
    """What the client has, and a worker must have for its rows to be the client's."""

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


@lru_cache(maxsize=1)
def _open(expected: Expected, inputs: Inputs | Given) -> _core.Corpus:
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
        corpus = inputs.open()
    except QcanonError as error:
        raise QcanonError("corpus", f"{worker} finds no circuits; {advice}") from error
    if listing(corpus) != expected.listing:
        raise QcanonError("corpus", f"{worker} finds other files than the client; {advice}")
    return corpus


def run(job: tuple[Expected, Task | Share]) -> list[Digests] | list[list[Row]] | QcanonError:
    """A task's digests, a share's rows, or the reason that this machine can give neither."""
    expected, task = job
    try:
        corpus = _open(expected, task.inputs)
    except QcanonError as error:
        return error
    if isinstance(task, Share):
        return task.rows(corpus)

    from qcanon.transpiler import digest

    return digest.run(task, corpus)
