"""The servers of one run. Each thread starts its own when it first needs one."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from socket import SHUT_RDWR, socketpair
from typing import TypeVar

from qcanon.errors import QcanonError
from qcanon.source.workers.protocol import Ending, Job, Reply, Setup

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Threads do not survive a fork, and the cores are taken anyway.
_ONE_THREAD = {
    "QISKIT_IN_PARALLEL": "TRUE",
    "QISKIT_PARALLEL": "FALSE",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
_QISKIT = ["qiskit", "qiskit.quantum_info"]
_LOG_LINES = 30


def environment() -> dict[str, str]:
    """That of the workers. One hash seed gives sets the same order in all of them."""
    return {"PYTHONHASHSEED": "0", **os.environ, **_ONE_THREAD}


class _Server:
    def __init__(self, setup: Setup, folder: str) -> None:
        own = Path(tempfile.mkdtemp(dir=folder))
        self._log = own / "log"
        self._socket, theirs = socketpair()
        with theirs, self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.server", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env=environment(),
                start_new_session=True,
            )
        self._connection = Connection(os.dup(self._socket.fileno()))
        apart = [f"--basetemp={own / 'temporary'}", "-o", f"cache_dir={own / 'cache'}"]
        self._connection.send(setup._replace(arguments=[*apart, *setup.arguments]))

    def log(self) -> str:
        return "\n".join(self._log.read_text(errors="replace").strip().splitlines()[-_LOG_LINES:])

    def run(self, job: Job) -> Reply:
        try:
            self._connection.send(job)
            reply: Reply = self._connection.recv()
        except (EOFError, OSError):
            raise QcanonError(
                "invalid", f"pytest stopped before its tests:\n{self.log()}"
            ) from None
        return reply

    def stop(self) -> None:
        """A server that hears its socket close stops its job, and then itself."""
        with suppress(OSError):
            self._socket.shutdown(SHUT_RDWR)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._process.kill()
        self._process.wait()
        self._socket.close()


class Pool:
    """Runs jobs on some threads, each with its servers. It is a context manager."""

    def __init__(self, texts: dict[str, str], arguments: Sequence[str], jobs: int) -> None:
        self._setup = Setup(texts, list(arguments), is_collected=False, modules=_QISKIT)
        self._threads = ThreadPoolExecutor(jobs)
        self._folder = tempfile.TemporaryDirectory(prefix="qcanon-", ignore_cleanup_errors=True)
        self._servers: dict[tuple[int, bool], _Server] = {}
        self._lock, self._is_closed = threading.Lock(), False
        self.modules: list[str] = []
        """The installed modules that the tests import, for collected servers to have ready."""

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
        for server in self._servers.values():
            server.stop()
        self._threads.shutdown()
        self._folder.cleanup()

    def _server(self, is_collected: bool) -> _Server:
        key = threading.get_ident(), is_collected
        with self._lock:
            if self._is_closed:
                raise QcanonError("invalid", "the run has been stopped")
            if key not in self._servers:
                collected = self._setup._replace(is_collected=True, modules=self.modules)
                setup = collected if is_collected else self._setup
                self._servers[key] = _Server(setup, self._folder.name)
            return self._servers[key]

    def run(self, job: Job, *, afresh: bool = False) -> Reply:
        """Runs a job for the calling thread. With `afresh`, it imports the user's code anew."""
        reply = self._server(not afresh).run(job)
        if reply.ending is Ending.NEEDS_IMPORT and not afresh:
            return self.run(job, afresh=True)
        return reply

    def log(self) -> str:
        """The end of what the calling thread's last fresh job printed."""
        return self._server(False).log()

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        """The results of `work`, which may call `run`, in the order of the items."""
        return self._threads.map(work, items)
