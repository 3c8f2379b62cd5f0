"""Two runs of the unmutated suite: one to see what the tests reach, and one to see that they pass.

For the first, the source is *instrumented* to report to the `Probe`:

    def build(circuit):                 @__qcanon__.watch("lib.py:1:0", True)
        circuit.h(0)            →       def build(circuit):
                                            __qcanon__.reach("lib.py:2:4") or circuit.h(0)
"""

from __future__ import annotations

import ast
import copy
import os
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from qcanon.errors import QcanonError
from qcanon.source.mutants.edits import heads, outer_functions, place
from qcanon.source.mutants.files import SourceFile, files_under
from qcanon.source.running.messages import NO_TEST, ForkPoint, Request, RunResult
from qcanon.source.running.overlay import PROBE
from qcanon.source.running.workers import Workers

ATTEMPTS = 5
"""A test that fails so often in a row without a mutant does not fail by chance."""
_IMPORTED = "imported"
_NO_TESTS = 5


@dataclass
class Baseline:
    """What is known of the suite before any mutant."""

    instrumented: dict[str, bytes]
    tests: dict[str, tuple[str, float]]
    """The id and the seconds of each, in the order of the suite."""
    reached_by: dict[str, set[str]]
    """The tests that reach each site."""
    entries: dict[str, set[str]]
    """For each site, the functions that tests call to get there, and "" for any other way."""
    is_complete: bool
    """False if the tests notice the probes, so that they may reach more than was seen."""
    by_chance: Counter[str]
    """How often each test has failed, and then passed."""

    def may_reach(self, site: str) -> bool:
        """Whether some test reaches a site, or might."""
        return site in self.reached_by or not self.is_complete


def _instrumented(file: SourceFile, sites: Collection[str]) -> bytes:
    def probe(method: str, *arguments: object) -> ast.expr:
        return ast.parse(f"{PROBE}.{method}(*{arguments!a})", mode="eval").body

    tree = ast.parse(file.text)
    for _, function in outer_functions(tree):
        # A compiler such as Numba's could not compile the probes.
        if any("jit" in ast.unparse(one) for one in function.decorator_list):
            continue
        nodes = list(ast.walk(function))
        is_plain = not any(isinstance(one, ast.Yield | ast.YieldFrom) for one in nodes)
        is_plain &= isinstance(function, ast.FunctionDef)
        function.decorator_list.append(probe("watch", place(file, function), is_plain))
    for head in [one for statement in ast.walk(tree) for one in heads(statement)]:
        if (site := place(file, head)) in sites:
            values = [probe("reach", site), copy.copy(head)]
            head.__class__, head.__dict__ = ast.BoolOp, {"op": ast.Or(), "values": values}
    return f"{ast.unparse(tree)}\n{PROBE}.reach({_IMPORTED!r})\n".encode()


def _check(workers: Workers, report: RunResult) -> None:
    """Raises unless the suite passes, but for tests that pass when they are run again."""
    if not report.passed:
        log = report.failures[report.killer]
        if report.exit_code == _NO_TESTS:
            raise QcanonError(
                "corpus", "pytest found no tests; name them after --, as in: -- tests/"
            )
        where = f"in {report.killer.rpartition('#')[0]}" if report.killer else "outside its tests"
        raise QcanonError("invalid", f"pytest stopped {where}, with nothing mutated:\n{log}")
    for key, cause in report.failures.items():
        again = Request(last=key, excused=None)
        if all(key in workers.run(again).failures for _ in range(ATTEMPTS - 1)):
            others = len(report.failures) - 1
            raise QcanonError(
                "invalid",
                f"the tests must pass before anything is mutated, but {report.tests[key][0]} fails"
                f"{f', as do {others:,} more' * bool(others)}:\n{cause}\n"
                "Mend that, or leave tests out after --, as in: -- -k 'not slow'",
            )


def _written_since(start: float) -> str | None:
    """A file of the project that has changed. Native code writes without an audit event."""
    for path in files_under(".", (".*", "__pycache__", "node_modules")):
        with suppress(OSError):
            if os.stat(path).st_mtime >= start:
                return path
    return None


def run_baseline(
    workers: Workers, files: Sequence[SourceFile], sites: Collection[str], timeout: float | None
) -> Baseline:
    """Runs the suite. Tells the workers what to import ahead, what to keep apart, and the limits.

    Raises:
        QcanonError: Unless the suite has tests, passes, and imports some of the files.
    """
    instrumented = {file.path: _instrumented(file, sites) for file in files}
    survey = workers.run(Request(instrumented, excused=None, is_baseline=True))
    workers.configure(modules=tuple(survey.modules), fork_point=survey.fork_point)
    is_complete = survey.passed and not survey.failures
    start, plain = time.time(), Request(excused=None, is_baseline=True)
    report = workers.run(plain)
    try:
        _check(workers, report)
    except QcanonError:
        if not is_complete:
            raise
        # A suite may have to set something up before a package is imported.
        workers.configure(modules=(), fork_point=ForkPoint.START)
        _check(workers, report := workers.run(plain))

    reached_by, entries = defaultdict(set), defaultdict(set)
    for key, site, entry in survey.reached:
        reached_by[site].add(key)
        entries[site].add(entry)
    if is_complete and _IMPORTED not in reached_by:
        copies = {Path(file.path).parent.name for file in files}.intersection(survey.modules)
        advice = "; name the files that they test"
        if copies:
            advice = f", but an installed copy of {min(copies)}; install it with pip install -e"
        raise QcanonError("corpus", f"the tests import none of the source files{advice}")

    workers.sharing = report.sharing
    if not workers.sharing and (path := _written_since(start)):
        workers.sharing = {NO_TEST: f"writes {path}"}
    times = {key: seconds for key, (_, seconds) in report.tests.items()}
    if timeout and max(times.values(), default=0) > timeout:
        message = (
            f"a test takes {max(times.values()):.2g} s with no mutant; give a longer --timeout"
        )
        raise QcanonError("option", message)
    # A test that runs without the others may have to set up all the fixtures that they share.
    shared = report.seconds - sum(times.values()) + report.setup_seconds
    workers.limits = {key: timeout or 5 + 10 * (one + shared) for key, one in times.items()}
    workers.limits[NO_TEST] = 30 + 10 * shared
    by_chance = Counter(list(report.failures))
    return Baseline(instrumented, report.tests, {**reached_by}, {**entries}, is_complete, by_chance)
