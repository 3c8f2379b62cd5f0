"""Work in a fork of a child process, so that it starts at once and leaves no trace in the child.

A fork stays in its child's process group, so the manager in `processes` ends it with the child.
"""

from __future__ import annotations

import math
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

from qcanon.execution.child import die_with_parent

Send = Callable[[object], None]


class Limit(NamedTuple):
    """A message by which a fork says how long it may take from now on."""

    seconds: float = math.inf


class Ending(Enum):
    """How a fork has ended."""

    FINISHED = auto()
    CRASHED = auto()
    TIMED_OUT = auto()


def _listen(process: int, pipe: Connection, messages: list[Any]) -> Ending:
    deadline = math.inf
    while (left := deadline - time.monotonic()) > 0:
        if not pipe.poll(min(left, 1)):
            # What a crashed fork has started may still hold the pipe open.
            if os.waitpid(process, os.WNOHANG)[0] and not pipe.poll():
                return Ending.CRASHED
            continue
        try:
            message = pipe.recv()
        except (EOFError, OSError):
            return Ending.CRASHED
        if isinstance(message, Ending):
            return message
        if isinstance(message, Limit):
            deadline = time.monotonic() + message.seconds
        else:
            messages.append(message)
    return Ending.TIMED_OUT


def fork() -> Send | tuple[list[Any], Ending]:
    """In the fork, gives a function to send messages with, the last of which is `FINISHED`.

    In the parent, waits for the fork, and gives its messages and how it has ended.
    """
    from_fork, to_parent = Pipe(duplex=False)
    if (process := os.fork()) == 0:
        die_with_parent()
        return to_parent.send
    to_parent.close()
    messages: list[Any] = []
    try:
        with from_fork:
            return messages, _listen(process, from_fork, messages)
    finally:
        with suppress(ChildProcessError):
            if not os.waitpid(process, os.WNOHANG)[0]:
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)


def in_fork(work: Callable[[Send], object]) -> list[Any]:
    """The messages that `work` sends from a fork, before it returns, raises, crashes or hangs."""
    if not callable(forked := fork()):
        return forked[0]
    try:
        work(forked)
    finally:
        os._exit(0)
