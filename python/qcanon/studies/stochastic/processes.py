"""A fresh interpreter for each request, so that no run can warm, disturb or end another."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from typing import Any

_WORKER = os.path.join(os.path.dirname(__file__), "worker.py")


class Launcher:
    """Runs workers from any thread, until it is stopped."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def ask(
        self, python: str | None, request: dict[str, Any], seed: int, timeout: float | None
    ) -> dict[str, Any]:
        """The worker's reply. Any failure is a reply with `detail`."""
        environment = {**os.environ, "PYTHONHASHSEED": str(seed % 2**32)}
        if python is not None:
            # These would lend our Qiskit to an interpreter that was chosen for its own.
            environment.pop("PYTHONPATH", None)
            environment.pop("PYTHONHOME", None)
        with self._lock:
            if self._stopped:
                return {"detail": "interrupted"}
            try:
                process = subprocess.Popen(
                    [python or sys.executable, _WORKER],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env=environment,
                )
            except OSError as error:
                return {"detail": f"cannot be started: {error.strerror}"}
            self._running.add(process)
        with process:
            try:
                output, errors = process.communicate(json.dumps(request).encode(), timeout)
            except subprocess.TimeoutExpired:
                return {"detail": f"stopped after {timeout:g} s; raise --timeout"}
            finally:
                process.kill()
                with self._lock:
                    self._running.remove(process)
        try:
            return dict(json.loads(output.splitlines()[-1]))
        except (IndexError, TypeError, ValueError):
            code = process.returncode
            cause = f"signal {-code}" if code < 0 else f"exit code {code}"
            last = errors.decode(errors="replace").strip().splitlines()[-1:]
            return {"detail": ": ".join([f"the worker died with {cause}", *last])}

    def stop(self) -> None:
        """Ends the running workers, and starts no more."""
        with self._lock:
            self._stopped = True
            for process in self._running:
                process.kill()
