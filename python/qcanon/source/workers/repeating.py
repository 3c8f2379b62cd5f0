"""Jobs that repeat recorded calls: as they were, to see whether they can be, and under mutants."""

from __future__ import annotations

import os
import pickle
import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import TYPE_CHECKING

import numpy as np

from qcanon.source.workers.calls import Call, Obstacle, Raised
from qcanon.source.workers.patches import Patch, Sources
from qcanon.source.workers.pictures import Picture, picture_of
from qcanon.source.workers.protocol import Job, Limit, Send

if TYPE_CHECKING:
    from qcanon.source.workers.session import Session

_RUNNING = re.compile(r"/qiskit(/primitives/|/providers/basic_provider/|_aer/|_ibm_runtime/)")
_DRAWING = (random.__file__, os.path.join(os.path.dirname(random.__file__), "secrets.py"))


def _limit(calls: list[Call]) -> Limit:
    return Limit(20 + 30 * sum(call.seconds for call in calls))


def _import(call: Call, sources: Sources) -> None:
    """A module that only a test imports is not there after collecting."""
    if call.function[0] not in sources.imported:
        __import__(call.module)
        sources.find_functions()


def _output(call: Call, sources: Sources) -> object:
    positional, named = arguments = pickle.loads(call.arguments)
    function = sources.functions[call.function][0]
    sources.clear_caches()
    try:
        return function(*positional, **named), arguments
    except Exception as error:
        return Raised.of(error), arguments


@contextmanager
def _watching(test_files: set[str]) -> Iterator[set[Obstacle]]:
    """Gives a set that is filled with what the block does that cannot be repeated."""
    seen: set[Obstacle] = set()

    def watch(frame: FrameType, event: str, _: object) -> None:
        path = frame.f_code.co_filename
        if event != "call":
            return
        if path in _DRAWING:
            seen.add(Obstacle.RANDOM)
        elif path in test_files or path.endswith("conftest.py"):
            seen.add(Obstacle.CALLS_BACK)
        elif _RUNNING.search(path):
            seen.add(Obstacle.RUNS)

    before = pickle.dumps((random.getstate(), np.random.get_state()))
    sys.setprofile(watch)
    try:
        yield seen
    finally:
        sys.setprofile(None)
    if pickle.dumps((random.getstate(), np.random.get_state())) != before:
        seen.add(Obstacle.RANDOM)


@dataclass
class Check(Job):
    """Sends, for each call, its picture if it can be repeated, and otherwise the obstacle."""

    calls: list[Call]

    def run(self, session: Session, sources: Sources, send: Send) -> None:
        """Repeats each twice."""
        test_files = {str(item.path) for item in session.items.values()}
        for call in self.calls:
            send(_limit([call] * 10))
            try:
                send(self._check(call, sources, test_files))
            except Exception:  # The user's classes may raise anything when they are unpickled.
                send(Obstacle.UNPICKLABLE)

    @staticmethod
    def _check(call: Call, sources: Sources, test_files: set[str]) -> Picture | Obstacle:
        _import(call, sources)
        result, _ = recorded = pickle.loads(call.output)
        picture, first = picture_of(recorded), picture_of(_output(call, sources))
        # By now it has imported what it needs, which would look like its own doing.
        sources.find_functions()
        with _watching(test_files) as seen:
            second = _output(call, sources)
        if seen:
            return next(one for one in (Obstacle.RUNS, *Obstacle) if one in seen)
        if not picture.circuits and not isinstance(result, Raised):
            return Obstacle.NO_CIRCUIT
        return picture if picture == first == picture_of(second) else Obstacle.VARIES


@dataclass
class Repeat(Job):
    """Sends, for each mutant, a picture of each call, or None if they cannot be had."""

    calls: list[Call]
    patches: list[Patch]

    def run(self, session: Session, sources: Sources, send: Send) -> None:
        """The calls keep no state, so one process serves for all the mutants."""
        send(_limit(self.calls))
        for call in self.calls:
            _import(call, sources)
            # Whatever it imports or keeps for later must be the original's, not the first mutant's.
            _output(call, sources)
        sources.find_functions()
        for patch in self.patches:
            if patch.path not in sources.imported:
                # It would be imported as the first mutant, and stay so for the others.
                send(None)
                continue
            try:
                with sources.patched(patch):
                    send([picture_of(_output(call, sources)) for call in self.calls])
            except Exception:  # Such as `NeedsImport`, or a circuit that cannot be read.
                send(None)
