"""`test` and `replay`: the ways in. They import Qiskit and pytest only when they are called."""

from __future__ import annotations

import math
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec

from qcanon import _core
from qcanon.equivalence.question import InputsLike, QubitsLike, question
from qcanon.errors import QcanonError
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements, check_resources
from qcanon.source.findings import MutationRun

DEFAULT_CACHE = ".qcanon_cache"

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def _listed(sources: Paths) -> list[str]:
    if find_spec("pytest") is None:
        raise QcanonError("option", "testing needs pytest; run pip install 'qcanon[pytest]'")
    several = [sources] if isinstance(sources, str | os.PathLike) else sources
    return [os.fspath(source) for source in several]


def test(
    sources: Paths,
    *,
    pytest_args: str | Sequence[str] = (),
    level: Level | str = Level.UNITARY,
    relabel: bool = False,
    measurements: Measurements | str = Measurements.KEEP,
    tolerance: float = DEFAULT_TOLERANCE,
    inputs: InputsLike | None = None,
    observe: QubitsLike | None = None,
    budget: float = _core.DEFAULT_BUDGET,
    memory: int = _core.DEFAULT_MEMORY,
    run_all: bool = False,
    timeout: float | None = None,
    cache: str | os.PathLike[str] | None = DEFAULT_CACHE,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> MutationRun:
    """Mutates the gate calls in Python files, and runs a pytest suite against the mutants.

    pytest runs in other processes, from the current folder. No source file is changed. `level`,
    `relabel`, `measurements`, `tolerance`, `inputs`, `observe`, `budget` and `memory` are those of
    `dedup`, and apply to each circuit that the tests have the source build.

    Args:
        sources: Python files and folders.
        pytest_args: What to pass to pytest, as a list or as a shell would take it.
        run_all: Runs equivalent and duplicate mutants too, for tests that look at a circuit's
            gates or its global phase.
        timeout: The seconds that one test may take. By default, ten times its usual and 5 more.
        cache: A folder that keeps results for the next run, or None.
        jobs: The number of processes; by default, one a core.
        progress: Called with the number of mutants done and their total.

    Raises:
        QcanonError: If an option is out of range, there is nothing to mutate, or the tests do not
            pass on the unmutated source.
    """
    paths = _listed(sources)
    equivalence = question(level, relabel, measurements, tolerance, inputs, observe)
    check_resources(budget, memory, jobs)
    if timeout is not None and not (math.isfinite(timeout) and timeout > 0):
        raise QcanonError("option", f"the timeout is {timeout}; give some seconds, more than 0")
    if not hasattr(os, "fork"):
        raise QcanonError("option", "testing needs a system that can fork; on Windows, use WSL")

    from qcanon.source.files import find_files
    from qcanon.source.judging import Judging
    from qcanon.source.memory import Memory
    from qcanon.source.triage import Question
    from qcanon.source.workers.pool import Pool

    files, warnings = find_files(paths)
    arguments = shlex.split(pytest_args) if isinstance(pytest_args, str) else list(pytest_args)
    asked, remembered = Question(equivalence, budget, memory), Memory(cache)
    judging = Judging(files, arguments, asked, remembered, timeout, run_all, progress, warnings)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    found = None
    try:
        with Pool({file.path: file.text for file in files}, arguments, jobs or cores or 1) as pool:
            found = judging.run(pool)
    finally:
        try:
            remembered.save(is_complete=found is not None)
        except (OSError, QcanonError) as error:
            if found is not None:
                found.warnings.append(f"Nothing is kept for the next run: {error}")
    return found


# Where a test module imports this function, pytest must not take it for a test.
vars(test)["__test__"] = False


def replay(
    sources: Paths, mutant: str, arguments: Sequence[str], show: Callable[[str], None]
) -> int:
    """Shows one mutant, and runs plain pytest against it. Gives pytest's exit code.

    Raises:
        QcanonError: If no mutant has this id.
    """
    from qcanon.source.edits import edits_of
    from qcanon.source.files import find_files
    from qcanon.source.sites import find_sites

    files, _ = find_files(_listed(sources))
    edits = (edit for file in files for site in find_sites(file) for edit in edits_of(site))
    edit = next((edit for edit in edits if edit.id == mutant.strip().lower()), None)
    if edit is None:
        message = (
            f"no mutant has the id {mutant!r}; ids change with their calls, so run the tests again"
        )
        raise QcanonError("option", message)
    site = edit.site
    show(f"{site.file.name}:{site.file.position(site.span[0])[0]}: mutant {edit.id}")
    show(f"    - {site.text()}\n    + {edit.replacement}")
    module = f"{__package__}.workers.replaying"
    return subprocess.call([sys.executable, "-m", module, *map(str, edit.patch), *arguments])
