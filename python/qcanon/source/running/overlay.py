"""Makes a Python process read other files in place of source files, which stay as they are.

Every way of loading Python code opens its file: `import`, pytest's rewriting of asserts, `runpy`.
So `open` is redirected, and the file's cached bytecode is hidden. A copy of this module, named
`sitecustomize`, does the same in each interpreter that a test starts. It needs no other package.
"""

from __future__ import annotations

import builtins
import functools
import importlib
import io
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, ClassVar

PROBE = "__qcanon__"
"""The name by which instrumented source finds the `Probe`."""
TEST_VARIABLE = "QCANON_TEST"
_RUN_SCRIPT = (
    "import os, runpy, sys; del sys.argv[0]; sys.path[0] = os.path.dirname(sys.argv[0]) or '.'; "
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)


class Probe(threading.local):
    """What instrumented source reports to. Each thread has its own stack of source functions."""

    listener: Any = None
    """Hears of all that happens. Without one, the sites that are reached go into the log."""
    functions: ClassVar[dict[str, Any]] = {}
    """Those of the source that have been defined, by their places."""

    def __init__(self, log: str, pytest_process: int | None) -> None:
        self.stack: list[str] = []
        self._log, self._process, self._logged = log, pytest_process, set[tuple[str, str, str]]()

    def watch(self, place: str, is_plain: bool) -> Callable[[Any], Any]:
        """A decorator for each function. A generator runs in pieces, so it is not followed."""

        def decorate(function: Any) -> Any:
            @functools.wraps(function)
            def followed(*arguments: Any, **keywords: Any) -> Any:
                if self.listener:
                    self.listener.entering(place, function, arguments, keywords, self.stack)
                self.stack.append(place)
                try:
                    return function(*arguments, **keywords)
                finally:
                    self.stack.pop()

            self.functions[place] = function
            if self.listener:
                self.listener.swap_code()
            return followed if is_plain else function

        return decorate

    def reach(self, site: str) -> None:
        """Logs a site with its test, and the function by which that has entered the source."""
        if self.listener:
            return self.listener.reached.add(site)  # type: ignore[no-any-return]
        entry = self.stack[0] if self.stack and os.getpid() == self._process else ""
        if (row := (os.environ.get(TEST_VARIABLE, ""), site, entry)) not in self._logged:
            self._logged.add(row)
            # Not through `open`, which a test may have mocked.
            with io.FileIO(self._log, "a") as log:
                log.write(f"{json.dumps(row)}\n".encode())


class _Open:
    """An object and no function, since a class that stores it must not turn it into a method."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files, self._open = files, io.open
        self._stems = {os.path.basename(path).partition(".")[0] for path in files}

    def __call__(self, file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
        if isinstance(file, str | bytes | os.PathLike) and not set(mode) & set("wax+"):
            stem, _, ending = os.path.basename(path := os.fsdecode(file)).partition(".")
            if stem in self._stems and ending.endswith("pyc") and ending != "pyc":
                raise FileNotFoundError(file)
            if stem in self._stems or ending == "py":
                file = self._files.get(os.path.realpath(path), file)
        return self._open(file, mode, *arguments, **keywords)


def prepare(folder: str, files: Mapping[str, bytes]) -> None:
    """Writes what `install` needs to put these contents in place of the files at these paths."""
    stand_ins = {path: os.path.join(folder, f"{at}.txt") for at, path in enumerate(files)}
    for path, content in files.items():
        Path(stand_ins[path]).write_bytes(content)
    Path(folder, "overlay.json").write_text(json.dumps(stand_ins))
    Path(folder, "sitecustomize.py").write_bytes(Path(__file__).read_bytes())


def environment(folder: str, given: Mapping[str, str]) -> dict[str, str]:
    """One in which a new interpreter installs the overlay that is prepared in `folder`."""
    paths = os.pathsep.join(filter(None, [folder, given.get("PYTHONPATH")]))
    return {**given, "PYTHONPATH": paths, TEST_VARIABLE: os.environ.get(TEST_VARIABLE, "")}


def _pass_on(folder: str) -> None:
    """Hands the overlay to each new interpreter, even if a test gives that its own environment."""

    def start(self: Any, args: Any, *others: Any, env: Any = None, **keywords: Any) -> None:
        env = os.environ if env is None else env
        if isinstance(args, list | tuple) and args and "python" in os.path.basename(str(args[0])):
            flags = list(takewhile(lambda word: str(word).startswith("-"), args[1:]))
            # These two ignore the PYTHON variables. Leaving those out has the same effect.
            if "-I" in flags or "-E" in flags:
                env = {name: value for name, value in env.items() if not name.startswith("PYTHON")}
                env |= {"PYTHONSAFEPATH": "1", "PYTHONNOUSERSITE": "1"} if "-I" in flags else {}
                args = [
                    args[0],
                    *(f for f in flags if f not in ("-I", "-E")),
                    *args[1 + len(flags) :],
                ]
        plain_start(self, args, *others, env=environment(folder, env), **keywords)

    plain_start: Any = subprocess.Popen.__init__
    subprocess.Popen.__init__ = start  # type: ignore[method-assign]
    os.environ.update(environment(folder, os.environ))


def install(folder: str, *, is_pytest: bool = False) -> dict[str, str]:
    """Installs what is prepared in a folder. Gives each file that is replaced, and its stand-in."""
    files: dict[str, str] = json.loads(Path(folder, "overlay.json").read_bytes())
    sys.dont_write_bytecode = True
    redirected = _Open(files)
    for module in (builtins, io, sys.modules["_io"]):
        vars(module)["open"] = redirected
    # These two have kept the first `open`.
    vars(importlib.import_module("tokenize"))["_builtin_open"] = redirected
    if accessor := getattr(sys.modules.get("pathlib"), "_NormalAccessor", None):
        accessor.open = redirected
    vars(builtins)[PROBE] = Probe(
        os.path.join(folder, "reached"), os.getpid() if is_pytest else None
    )
    _pass_on(folder)
    return files


if __name__ == "sitecustomize":
    _folder = os.path.dirname(__file__)
    if os.path.realpath(sys.argv[0]) in install(_folder):
        # The interpreter reads a script without `open`.
        _options = sys.orig_argv[1 : -len(sys.argv)]
        os.execv(sys.executable, [sys.executable, *_options, "-c", _RUN_SCRIPT, *sys.argv])
    # The user's own module of this name, if there is one, still has to run.
    sys.path[:] = (entry for entry in sys.path if entry != _folder)
    _own = sys.modules.pop(__name__)
    with suppress(ImportError):
        importlib.import_module(__name__)
    sys.modules.setdefault(__name__, _own)
