"""A process that pays for imports once, and then forks for each job.

A *collected* server also imports the user's code and collects the tests first, so a job costs only
a fork and the tests themselves. A *bare* one leaves that to each job, for mutants of code that runs
on import. Either way, what a job does to its process is gone when it ends.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import signal
import sys
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe, wait

import numpy as np

from qcanon.source.workers.patches import NeedsImport, Sources
from qcanon.source.workers.protocol import Ending, Job, Limit, Reply, Send, Setup
from qcanon.source.workers.session import Session

Perform = Callable[[Job, Send], Ending]


def _as_child(perform: Perform, job: Job, parent: Connection) -> None:
    """Never returns. In a group of its own, it can be stopped with all that it has started."""
    try:
        os.setpgid(0, 0)
        parent.send(perform(job, parent.send))
    except NeedsImport:
        parent.send(Ending.NEEDS_IMPORT)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(0)


def _listen(child: Connection, run: Connection) -> Reply:
    messages: list[object] = []
    limit = None
    while ready := wait([child, run], limit):
        try:
            # The run sends nothing while it waits, so it is only heard from when it has gone.
            message = Ending.CRASHED if run in ready else child.recv()
        except (EOFError, OSError):
            message = Ending.CRASHED
        if isinstance(message, Ending):
            return Reply(messages, message)
        if isinstance(message, Limit):
            limit = message.seconds
        else:
            messages.append(message)
    return Reply(messages, Ending.TIMED_OUT)


def _serve(run: Connection, perform: Perform) -> None:
    # The collector would write to every object, and so copy every page, in each child.
    gc.freeze()
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            job = run.recv()
            from_child, to_parent = Pipe(duplex=False)
            if (child := os.fork()) == 0:
                run.close()
                _as_child(perform, job, to_parent)
            to_parent.close()
            with from_child:
                reply = _listen(from_child, run)
            for kill in (os.killpg, os.kill):
                with contextlib.suppress(OSError):
                    kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            run.send(reply)
    os._exit(0)


def _import_ahead(modules: list[str]) -> None:
    for module in modules:
        # Some exist only as a side effect of others. A job that needs one imports it itself.
        with contextlib.suppress(Exception):
            importlib.import_module(module)


def _serve_bare(run: Connection, setup: Setup, sources: Sources) -> None:
    def perform(job: Job, send: Send) -> Ending:
        ending = Ending.NOT_COLLECTED

        def work(session: Session) -> None:
            nonlocal ending
            job.run(session, sources, send)
            ending = Ending.FINISHED

        np.random.seed()
        send(Limit(job.import_limit))
        with sources.patched(job.patch):
            Session(work).start(setup.arguments, *job.prepare(sources))
        sys.stdout.flush()
        return ending

    _import_ahead(setup.modules)
    _serve(run, perform)


def _serve_collected(run: Connection, setup: Setup, sources: Sources) -> None:
    unseeded = repr(np.random.get_state())

    def work(session: Session) -> None:
        # Unlike Python's generator, NumPy's would give every child the same numbers.
        reseeds = repr(np.random.get_state()) == unseeded

        def perform(job: Job, send: Send) -> Ending:
            if reseeds:
                np.random.seed()
            with sources.patched(job.patch):
                job.run(session, sources, send)
            return Ending.FINISHED

        _import_ahead(setup.modules)
        sources.find_functions()
        _serve(run, perform)

    Session(work).start(setup.arguments)


def main(descriptor: int) -> None:
    """Serves the run at the other end of a socket, until that closes it."""
    os.set_inheritable(descriptor, False)
    run = Connection(descriptor)
    setup: Setup = run.recv()
    (_serve_collected if setup.is_collected else _serve_bare)(run, setup, Sources(setup.texts))


if __name__ == "__main__":
    main(int(sys.argv[1]))
