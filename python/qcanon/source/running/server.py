"""A worker process. It does once what all runs of pytest have in common, and then forks for each.

That is importing the installed packages, and starting pytest for as far as that takes none of the
user's code. So each fork is as clean as a new `python -m pytest` is at the same point.
"""

from __future__ import annotations

import atexit
import gc
import importlib
import json
import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from qcanon.execution.forks import Ending, Send, fork
from qcanon.source.running import overlay
from qcanon.source.running.effects import module_files
from qcanon.source.running.messages import NO_TEST, Request, RunResult, Workplace

_LOG_LINES = 30


class Server(Workplace):
    """Answers each `Request` with a `RunResult`."""

    def serve(self, receive: Callable[[], Any], reply: Callable[[object], None]) -> None:
        """The worker stays within pytest. Only its forks get to the end of this function."""
        import pytest

        from qcanon.source.running.plugin import Plugin

        if culprit := self._import_ahead():
            receive()
            return reply(culprit)
        home = Path(tempfile.mkdtemp(dir=self.scratch))
        for stream in (1, 2):
            os.dup2(os.open(home / "log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
        if sys.dont_write_bytecode and self.modules:
            # Without any cache of bytecode, each run would compile all the tests anew.
            sys.pycache_prefix, sys.dont_write_bytecode = f"{self.scratch}/bytecode", False
        sys.argv[:], sys.path[:0] = ["pytest", *self.arguments], [os.getcwd()]
        os.environ["COVERAGE_FILE"] = f"{home}/run/coverage"
        atexit._clear()
        plugin = Plugin(self, lambda: _fork_for_each(home, receive, reply))
        # pytest would warn that its plugins have been imported ahead.
        own = [f"-ocache_dir={home}/run/cache", "-Wignore::pytest.PytestAssertRewriteWarning"]
        try:
            code = pytest.main([*self.arguments, *own], [plugin])
            atexit._run_exitfuncs()
            plugin.finish(code)
        except BaseException:
            sys.__excepthook__(*sys.exc_info())
        os._exit(0)

    def _import_ahead(self) -> str | None:
        checked = set[str]()
        for module in (name for name in self.modules if name not in sys.modules):
            # Some exist only as a side effect of others. A fork that needs one imports it itself.
            with suppress(Exception), warnings.catch_warnings(record=True):
                importlib.import_module(module)
            new = set(module_files().values()) - checked
            if set(map(os.path.realpath, new)).intersection(self.sources):
                return module
            checked |= new
        return None


def _fork_for_each(
    home: Path, receive: Callable[[], Any], reply: Callable[[object], None]
) -> tuple[Request, Send]:
    """Returns only in a fork, which has its own temporary files, and sees the request's source."""
    # The collector would write to every object, and so copy every page, in each fork.
    gc.freeze()
    folder = home / "run"
    while True:
        request: Request = receive()
        shutil.rmtree(folder, ignore_errors=True)
        for name in ("t", "cache"):
            os.makedirs(folder / name, exist_ok=True)
        os.truncate(home / "log", 0)
        overlay.prepare(str(folder), request.files)
        if callable(forked := fork()):
            os.environ["TMPDIR"] = tempfile.tempdir = str(folder / "t")
            if request.files:
                overlay.install(str(folder), is_pytest=True)
            return request, forked
        messages, ending = forked
        last = (messages or [NO_TEST])[-1]
        report = last if ending is Ending.FINISHED else RunResult(killer=last, ending=ending)
        if not report.passed and report.killer not in report.failures:
            log = (home / "log").read_text(errors="replace").strip().splitlines()
            report.failures[report.killer] = "\n".join(log[-_LOG_LINES:])
        with suppress(FileNotFoundError):
            report.reached = list(map(json.loads, (folder / "reached").read_bytes().splitlines()))
        reply(report)
