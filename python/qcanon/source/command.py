"""`test` and `replay`: the ways in. They import Qiskit and pytest only when they are called."""

from __future__ import annotations

import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec

from qcanon import _core
from qcanon.equivalence.question import InputsLike, QubitsLike, question
from qcanon.errors import QcanonError
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements, check_resources
from qcanon.source.findings import MutationRun

DEFAULT_CACHE = ".qcanon_cache"

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Interrupted(KeyboardInterrupt):
    """What `test` raises after Ctrl-C. `run` has the mutants that had finished by then."""

    run: MutationRun


def _listed(sources: Paths) -> list[str]:
    if find_spec("pytest") is None:
        raise QcanonError("option", "testing needs pytest; run pip install 'qcanon[pytest]'")
    several = [sources] if isinstance(sources, str | os.PathLike) else sources
    return [os.fspath(source) for source in several]


def _shard(shard: str | tuple[int, int]) -> tuple[int, int]:
    text = shard if isinstance(shard, str) else "/".join(map(str, shard))
    found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise QcanonError(
            "option", f"the shard is {text!r}; give K/N with K from 1 to N, as in 1/4"
        )
    return int(found[1]), int(found[2])


def test(
    sources: Paths,
    *,
    pytest_args: str | Sequence[str] = (),
    operators: str | Iterable[str] | None = None,
    diff: str | None = None,
    shard: str | tuple[int, int] | None = None,
    list: bool = False,
    level: Level | str = Level.UNITARY,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
    inputs: InputsLike | None = None,
    observe: QubitsLike | None = None,
    budget: float = _core.DEFAULT_BUDGET,
    memory: int = _core.DEFAULT_MEMORY,
    run_all: bool = True,
    skip_equivalent: bool = False,
    timeout: float | None = None,
    cache: str | os.PathLike[str] | None = DEFAULT_CACHE,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> MutationRun:
    """Mutates the code that builds circuits, and runs a pytest suite against the mutants.

    pytest runs in other processes, from the current folder. No source file is changed. `level` and
    the keywords up to `memory` are those of `dedup`, and apply to the circuits that calls return.

    Args:
        sources: Python files and folders.
        pytest_args: What to pass to pytest, as a list or as a shell would take it.
        operators: The names of those to use; by default all.
        diff: Mutates only the lines that have changed since this git revision.
        shard: Judges only the Kth of N parts of the mutants, counted from 1.
        list: Runs nothing, and leaves each mutant `Pending`.
        skip_equivalent: Proves first, and runs no equivalent mutant. So does `run_all=False`.
        timeout: The seconds that one test may take. By default, ten times its usual and 5 more.
        cache: A folder that keeps each mutant's killer, to be tried first next time; or None.
        jobs: The number of processes; by default, one a core.
        progress: Called with the number of mutants done and their total.

    Raises:
        QcanonError: If an option is out of range, there is nothing to mutate, or the tests do not
            pass on the unmutated source.
    """
    paths, (part, parts) = _listed(sources), _shard(shard or (1, 1))
    equivalence = question(level, relabel, measurements, tolerance, inputs, observe)
    check_resources(budget, memory, jobs)
    if timeout is not None and not (math.isfinite(timeout) and timeout > 0):
        raise QcanonError("option", f"the timeout is {timeout}; give some seconds, more than 0")
    if not hasattr(os, "fork"):
        raise QcanonError("option", "testing needs a system that can fork; on Windows, use WSL")

    from qcanon.source.judging import Judging
    from qcanon.source.mutants.edits import choose_edits, digest
    from qcanon.source.mutants.files import find_files
    from qcanon.source.proving.circuits import Question
    from qcanon.source.running.cache import read_killers, write_killers
    from qcanon.source.running.workers import start_workers

    files, warnings = find_files(paths)
    edits = choose_edits(files, operators, diff)
    identity = digest(sorted((edit.id, edit.span) for edit in edits), equivalence)
    settings = {"level": str(equivalence.level), **equivalence.scope._asdict()}
    settings |= {"run": identity, "shard": (part, parts)}
    edits = edits[part - 1 :: parts]
    arguments = shlex.split(pytest_args) if isinstance(pytest_args, str) else [*pytest_args]
    judging = Judging(edits, Question(equivalence, budget, memory), read_killers(cache), progress)
    if list or not edits:
        return judging.findings(warnings, settings)
    try:
        with start_workers(arguments, [file.path for file in files], jobs) as workers:
            judging.run(workers, files, timeout, proves_first=skip_equivalent or not run_all)
    except KeyboardInterrupt:
        interrupted = Interrupted()
        interrupted.run = judging.findings(warnings, settings)
        raise interrupted from None
    finally:
        warnings += write_killers(cache, judging.killers)
    return judging.findings(warnings, settings)


# Where a test module imports this function, pytest must not take it for a test.
vars(test)["__test__"] = False


def replay(
    sources: Paths, mutant: str, arguments: Sequence[str], show: Callable[[str], None]
) -> int:
    """Shows one mutant, and runs plain pytest against it. Gives pytest's exit code."""
    from qcanon.source.mutants.edits import choose_edits, mutated_files
    from qcanon.source.mutants.files import find_files
    from qcanon.source.running import overlay

    edits = choose_edits(find_files(_listed(sources))[0], None, None)
    if (edit := next((one for one in edits if one.id == mutant.strip().lower()), None)) is None:
        message = (
            f"no mutant has the id {mutant!r}; an id changes with its statement, so see --list"
        )
        raise QcanonError("option", message)
    show(f"{edit.file.name}:{edit.lines.start}: mutant {edit.id}")
    show(f"    - {edit.file.text[slice(*edit.span)]}\n    + {edit.replacement}")
    with tempfile.TemporaryDirectory() as folder:
        overlay.prepare(folder, mutated_files([edit]))
        command = [sys.executable, "-m", "pytest", *arguments]
        return subprocess.call(command, env=overlay.environment(folder, os.environ))
