"""The default executor: fresh Python processes on this machine, each fed by one thread.

`multiprocessing` will not do. Its pools break as a whole when one worker dies, cannot give each
worker its own `PYTHONHASHSEED`, and run the caller's main module again.
"""

from __future__ import annotations

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from qcanon.errors import QcanonError
from qcanon.transpiler.tasks import Lost, Outcome, Task

# A worker imports what its parent would.
_START = (
    "import sys; sys.path[:] = sys.argv[2:];"
    "from qcanon.execution.child import main; main(sys.argv[1])"
)
_ONE_THREAD = {
    **dict.fromkeys(("RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    "QISKIT_PARALLEL": "FALSE",
}
_BROKEN = (EOFError, OSError, pickle.UnpicklingError)


class Worker:
    """A process in `folder` that passes each task to the function `run` of `module`."""

    def __init__(
        self, hash_seed: int, module: str = "qcanon.transpiler.digest", folder: str | None = None
    ) -> None:
        self.hash_seed = hash_seed
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, module, *map(os.path.abspath, sys.path)],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": str(hash_seed)},
            # Ctrl-C is for the parent, which then ends its workers.
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self._tasks, self._replies = self.process.stdin, self.process.stdout
        # One pickler remembers what it has sent, so the inputs cross only once.
        self._pickler = pickle.Pickler(self._tasks)
        self._ready = False

    def run(self, task: object) -> Any:
        """The reply to a task, or `Lost` if the process died over it."""
        try:
            self._ready = self._ready or pickle.load(self._replies) == "ready"
            self._pickler.dump(task)
            self._tasks.flush()
            outcome = pickle.load(self._replies)
        except _BROKEN:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(5)
            code = self.close()
            reason = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
            if not self._ready:
                raise QcanonError("io", f"a worker {reason} before it had started") from None
            return Lost(reason)
        return outcome

    def close(self) -> int:
        """Ends the process, and gives its exit code."""
        self.process.kill()
        for pipe in (self._tasks, self._replies):
            with suppress(OSError):
                pipe.close()
        return self.process.wait()


class _Run:
    """What the threads of one call share."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.results = queue.SimpleQueue[tuple[int, Outcome] | BaseException]()
        self._waiting = deque(enumerate(tasks))
        self._workers: list[Worker] = []
        self._lock = threading.Lock()

    def feed(self) -> None:
        worker = None
        try:
            while True:
                with self._lock:
                    if not self._waiting:
                        return
                    position, task = self._waiting.popleft()
                    if worker and worker.hash_seed != task.hash_seed:
                        worker.close()
                    if worker is None or worker.process.returncode is not None:
                        worker = Worker(task.hash_seed)
                        self._workers.append(worker)
                self.results.put((position, worker.run(task)))
        except BaseException as error:
            self.results.put(error)
        finally:
            if worker:
                worker.close()

    def stop(self) -> None:
        with self._lock:
            self._waiting.clear()
            for worker in self._workers:
                worker.process.kill()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass(frozen=True)
class Processes:
    """An `Executor` with `jobs` single-threaded workers; by default, one a core."""

    jobs: int | None = None

    def __call__(self, tasks: Sequence[Task], /) -> Generator[tuple[int, Outcome], None, None]:
        run = _Run(tasks)
        count = min(self.jobs or _cores(), len(tasks))
        threads = [threading.Thread(target=run.feed, daemon=True) for _ in range(count)]
        for thread in threads:
            thread.start()
        try:
            for _ in tasks:
                result = run.results.get()
                if isinstance(result, BaseException):
                    raise result
                yield result
        finally:
            run.stop()
            for thread in threads:
                thread.join()
