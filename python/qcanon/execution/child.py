"""A worker process: pickled tasks in on stdin, and pickled replies out on stdout."""

from __future__ import annotations

import importlib
import os
import pickle
import sys


def main(module: str) -> None:
    """Says that it is ready, then answers tasks with the `run` of `module` until stdin ends."""
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a pass prints must not be taken for a reply.
    os.dup2(2, 1)

    run = importlib.import_module(module).run
    tasks = pickle.Unpickler(sys.stdin.buffer)
    reply: object = "ready"
    while True:
        try:
            pickle.dump(reply, replies)
            replies.flush()
            task = tasks.load()
        except (EOFError, BrokenPipeError):
            return
        reply = run(task)
