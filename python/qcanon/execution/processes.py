"""The one manager of child processes. Each thread that asks for work has a child of its own.

The pools of `concurrent.futures` and loky will not do. They break as a whole when one worker dies,
without saying which task killed it; all their workers have one environment, where ours each need a
`PYTHONHASHSEED`; and they cannot drive another interpreter, in which only Qiskit is installed.
"""

from __future__ import annotations

import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from qcanon.execution import child

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_BROKEN = (EOFError, OSError, pickle.UnpicklingError)


@dataclass(frozen=True)
class Setup:
    """How to start a child. A thread keeps its child for as long as it asks with an equal setup."""

    handler: bytes | str
    """What answers requests: the path of a script that defines `answer`, or the pickle of a
    callable or of an object with the method `serve(receive, reply)`."""
    hash_seed: int
    python: str | None = None
    """Another interpreter, which keeps to its own packages."""
    folder: str | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables to add to those of this process."""
    single_use: bool = False
    """Whether it ends after one request. Its stderr is then kept for `Died`, and not shown."""
    run: str = ""
    """A name by which `Children.release` finds it."""


class Died(Exception):
    """A child ended without replying."""

    def __init__(self, code: int, started: bool, timed_out: bool, last_line: str) -> None:
        self.code = code
        """Its exit code, or minus the signal that killed it."""
        self.started = started
        """Whether it got as far as waiting for a request."""
        self.timed_out = timed_out
        self.last_line = last_line
        """Of the stderr of a single-use child."""


class _Child:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.killed = self._started = False
        environment = {**os.environ, **setup.environment, "PYTHONHASHSEED": str(setup.hash_seed)}
        if setup.python is not None:
            # These would lend our Qiskit to an interpreter that was chosen for its own.
            environment.pop("PYTHONPATH", None)
            environment.pop("PYTHONHOME", None)
        with ExitStack() as files:
            self._log = files.enter_context(tempfile.TemporaryFile()) if setup.single_use else None
            self._process = subprocess.Popen(
                [setup.python or sys.executable, child.__file__],
                cwd=setup.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=environment,
                # Ctrl-C is for the parent, which then ends its children.
                start_new_session=True,
            )
            assert self._process.stdin and self._process.stdout
            self._requests = files.enter_context(self._process.stdin)
            self._replies = files.enter_context(self._process.stdout)
            self._files = files.pop_all()

    def ask(self, request: object, timeout: float | None) -> Any:
        timer = threading.Timer(timeout or 0, self.kill)
        if timeout is not None:
            timer.start()
        try:
            if not self._started:
                self._start()
            child.send(self._requests, pickle.dumps(request, child.PROTOCOL))
            return pickle.loads(pickle.load(self._replies))
        except _BROKEN:
            raise self._death(timed_out=self.killed and timeout is not None) from None
        finally:
            timer.cancel()

    def _start(self) -> None:
        path = None if self.setup.python else list(map(os.path.abspath, sys.path))
        child.send(self._requests, pickle.dumps((path, self.setup.handler), child.PROTOCOL))
        if not any(line.endswith(child.READY) for line in self._replies):
            raise EOFError
        self._started = True

    def _death(self, timed_out: bool) -> Died:
        # A process closes its pipes a moment before it has its own exit code.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self.kill()
        code, last_line = self._process.wait(), ""
        if self._log:
            self._log.seek(0)
            last_line = "".join(self._log.read().decode(errors="replace").strip().splitlines()[-1:])
        return Died(code, self._started, timed_out, last_line)

    def kill(self) -> None:
        """Ends the process and, where there are process groups, those that it started."""
        self.killed = True
        if sys.platform == "win32":
            self._process.kill()
        elif self._process.returncode is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        with suppress(OSError):
            self._files.close()


class Children:
    """Child processes, one for each thread that asks. None outlives this process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # By thread, because Linux ends a child when the thread that started it ends.
        self._idle: dict[threading.Thread, _Child] = {}
        self._busy: set[_Child] = set()
        self._stopped = False

    def ask(self, setup: Setup, request: object, timeout: float | None = None) -> Any:
        """The reply of the calling thread's child, which is started or replaced if need be.

        Raises:
            Died: If the child ends first, or takes more than `timeout` seconds.
            OSError: If the interpreter cannot be started.
        """
        thread, reusable = threading.current_thread(), False
        with self._lock:
            if self._stopped:
                raise InterruptedError("the run has ended")
            mine = self._idle.pop(thread, None)
            if mine and mine.setup != setup:
                mine.close()
                mine = None
            mine = mine or _Child(setup)
            self._busy.add(mine)
        try:
            reply = mine.ask(request, timeout)
            reusable = not setup.single_use
            return reply
        finally:
            with self._lock:
                self._busy.remove(mine)
                if reusable and not mine.killed:
                    self._idle[thread] = mine
                else:
                    mine.close()

    def release(self, run: str = "") -> None:
        """Ends the children whose setup names this run, even in the middle of a request."""
        with self._lock:
            for thread in [thread for thread, one in self._idle.items() if one.setup.run == run]:
                self._idle.pop(thread).close()
            for one in self._busy:
                if one.setup.run == run:
                    one.kill()

    def dismiss(self) -> None:
        """Ends the calling thread's child, with all that it has started."""
        with self._lock:
            if mine := self._idle.pop(threading.current_thread(), None):
                mine.close()

    @contextmanager
    def threads(self, jobs: int) -> Iterator[ThreadPoolExecutor]:
        """Threads from which to `ask`. The children end with the block, and no more can start."""
        threads = ThreadPoolExecutor(jobs)
        try:
            yield threads
        finally:
            self._stopped = True
            self.release()
            threads.shutdown(cancel_futures=True)

    def map(
        self, function: Callable[[_Item], _Result], items: Iterable[_Item], jobs: int | None
    ) -> Generator[tuple[int, _Result], None, None]:
        """Calls `function`, which uses `ask`, on each item, in `jobs` threads or one a core.

        Yields each item's position and result as it finishes. When the generator ends or is closed,
        so are the children, and no more can be started.
        """
        jobs = jobs or cores()
        waiting, running = enumerate(items), dict[Future[_Result], int]()
        finished = queue.SimpleQueue[Future[_Result]]()
        with self.threads(jobs) as threads:
            while True:
                # A few at a time: a run may have a million items, and a future takes kilobytes.
                for position, item in itertools.islice(waiting, 4 * jobs - len(running)):
                    future = threads.submit(function, item)
                    running[future] = position
                    future.add_done_callback(finished.put)
                if not running:
                    return
                future = finished.get()
                yield running.pop(future), future.result()


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
