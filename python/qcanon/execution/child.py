"""The script that every child process runs: it answers requests until its parent is gone.

Each message, on stdin or stdout, is a pickle of bytes that hold another pickle. The first says
which function answers the others. An interpreter without qcanon may run this file, so it uses only
the standard library, of Python 3.8 or later.
"""

from __future__ import annotations

import os
import pickle
import queue
import runpy
import signal
import sys
import threading
from contextlib import suppress
from typing import IO, Any

PROTOCOL = 4
READY = b"qcanon-child-ready\n"
"""Ends what an interpreter, or a script that wraps one, prints as it starts."""
_PR_SET_PDEATHSIG = 1


def send(stream: IO[bytes], message: bytes) -> None:
    """Writes one message."""
    pickle.dump(message, stream, PROTOCOL)
    stream.flush()


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[bytes]) -> None:
    """Reads even while a request is being answered, since the pipe ends when the parent dies."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def die_with_parent() -> None:
    """Has Linux kill this process, which works even while native code keeps `_listen` waiting."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _load_handler(message: bytes) -> Any:
    path, handler = pickle.loads(message)
    own = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = path or [entry for entry in sys.path if os.path.realpath(entry) != own]
    return runpy.run_path(handler)["answer"] if isinstance(handler, str) else pickle.loads(handler)


def main() -> None:
    """Says that it is ready, then answers each request in turn."""
    die_with_parent()
    if sys.stderr is None:
        # Takes the free descriptor 2, which the copy of a pipe would get otherwise.
        os.open(os.devnull, os.O_WRONLY)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What Qiskit or a plugin reads or prints must stay out of the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    answer = _load_handler(inbox.get())
    with suppress(BrokenPipeError):
        replies.write(READY)
        replies.flush()

    def receive() -> Any:
        return pickle.loads(inbox.get())

    def reply(value: object) -> None:
        with suppress(BrokenPipeError):
            send(replies, pickle.dumps(value, PROTOCOL))

    # A handler that has to stay within one call between requests takes them itself.
    if hasattr(answer, "serve"):
        answer.serve(receive, reply)
    while True:
        reply(answer(receive()))


if __name__ == "__main__":
    main()
