"""Hands runs of pytest to the workers, several at once unless they might disturb one another."""

from __future__ import annotations

import os
import pickle
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from qcanon.errors import QcanonError
from qcanon.execution.forks import Ending
from qcanon.execution.processes import Children, Died, Setup, cores
from qcanon.execution.runner import ONE_THREAD
from qcanon.source.running.messages import NO_TEST, Request, RunResult
from qcanon.source.running.server import Server

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
# Threads do not survive a fork, so Qiskit must start none.
_ENVIRONMENT = {**ONE_THREAD, "QISKIT_IN_PARALLEL": "TRUE"}


class Workers:
    """The workers of one `qcanon test`. `run` is for the threads that `map` calls."""

    def __init__(self, server: Server, children: Children, threads: Executor, jobs: int) -> None:
        self._server, self._children, self._threads, self.jobs = server, children, threads, jobs
        self._queue, self._seats = threading.Lock(), threading.Semaphore(jobs)
        self.limits: dict[str, float] = {}
        """The seconds that each test may take."""
        self.sharing: dict[str, str] = {}
        """The tests that use what other processes see too, such as a file or a port."""
        self.configure()

    def configure(self, **changes: Any) -> None:
        """Changes the `Server`. Each worker is replaced when it is next needed."""
        self._server, seed = replace(self._server, **changes), os.getenv("PYTHONHASHSEED", "")
        handler, hash_seed = pickle.dumps(self._server), int(seed) if seed.isdecimal() else 0
        self._setup = Setup(handler, hash_seed, environment=_ENVIRONMENT)

    def shares(self, tests: Sequence[str] | None) -> bool:
        """Whether a run of these tests, or of all, may disturb another."""
        return any(tests is None or key in (*tests, NO_TEST) for key in self.sharing)

    def run(self, request: Request, *, alone: bool = False) -> RunResult:
        """Runs pytest. With `alone`, or with tests that share something, nothing else runs."""
        request = request if request.listener else replace(request, limits=self.limits)
        with ExitStack() as seats:
            with self._queue:
                for _ in range(self.jobs if alone or self.shares(request.tests) else 1):
                    seats.enter_context(self._seats)
            try:
                while not isinstance(reply := self._children.ask(self._setup, request), RunResult):
                    package = reply.partition(".")[0]
                    others = (one for one in self._server.modules if one.split(".")[0] != package)
                    self.configure(modules=tuple(others))
            except Died as death:
                raise QcanonError("invalid", f"a worker ended with the code {death.code}") from None
            if reply.ending is not Ending.FINISHED:
                # Its fixtures were not torn down, so it may have left processes behind.
                self._children.dismiss()
        return reply

    def map(
        self, work: Callable[[_Item], _Result], items: Iterable[_Item]
    ) -> Iterator[tuple[_Item, _Result]]:
        """Each item with the result of `work`, as they finish."""
        futures = {self._threads.submit(work, item): item for item in items}
        return ((futures[done], done.result()) for done in as_completed(futures))


@contextmanager
def start_workers(arguments: list[str], sources: list[str], jobs: int | None) -> Iterator[Workers]:
    """Those for pytest with these arguments. Their processes and files go when the block ends."""
    children, jobs = Children(), jobs or cores()
    scratch = tempfile.TemporaryDirectory(prefix="qcanon-", ignore_cleanup_errors=True)
    with scratch as folder, children.threads(jobs) as threads:
        yield Workers(Server(arguments, (*sources,), folder), children, threads, jobs)
