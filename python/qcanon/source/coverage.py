"""What the baseline says of each gate call: the tests that reach it, and the calls that hold it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from qcanon.errors import QcanonError
from qcanon.source.files import SourceFile
from qcanon.source.sites import SiteKey
from qcanon.source.workers.calls import Call, Obstacle
from qcanon.source.workers.pool import Pool
from qcanon.source.workers.protocol import Ending
from qcanon.source.workers.recorder import Usage
from qcanon.source.workers.recording import Baseline, Record

_FAILURES_SHOWN = 5


@dataclass
class Reach:
    """How the tests reach one site."""

    tests: list[str] = field(default_factory=list)
    """In the order of the suite."""
    calls: dict[str, Call] = field(default_factory=dict)
    """The different calls during which it runs, by their keys."""
    obstacle: Obstacle | None = None
    runs_on_import: bool = False


def _broken(failures: dict[str, str]) -> QcanonError:
    (first, cause), *others = failures.items()
    lines = [f"the tests must pass before anything is mutated, but {first} fails:", cause]
    lines += [f"It also fails in {name}." for name, _ in others[:_FAILURES_SHOWN]]
    if len(others) > _FAILURES_SHOWN:
        lines.append(f"And in {len(others) - _FAILURES_SHOWN:,} more.")
    lines.append("Mend that, or leave tests out after --, as in: -- -k 'not slow'")
    return QcanonError("invalid", "\n".join(lines))


def _not_imported(files: list[SourceFile], baseline: Baseline) -> QcanonError:
    message = "the tests import none of the source files"
    packages = {Path(file.path).parent.name for file in files}
    if copies := packages.intersection(baseline.installed_modules):
        message += f", but an installed copy of {min(copies)}; install it with pip install -e"
    else:
        message += "; name the files that they test"
    return QcanonError("corpus", message)


def run_baseline(pool: Pool, files: list[SourceFile]) -> Baseline:
    """Runs the suite once.

    Raises:
        QcanonError: Unless it has tests, passes, and imports some of the files.
    """

    def record(_: None) -> Baseline:
        messages, ending = pool.run(Record(), afresh=True)
        if ending is Ending.FINISHED:
            found: Baseline = messages[-1]
            return found
        where = f"in {messages[-1]}" if messages else "before its tests"
        raise QcanonError("invalid", f"pytest stopped {where}, with nothing mutated:\n{pool.log()}")

    (baseline,) = pool.map(record, [None])
    if baseline.failures:
        raise _broken(baseline.failures)
    if not baseline.tests:
        raise QcanonError("corpus", "pytest found no tests; name them after --, as in: -- tests/")
    if not baseline.imported:
        raise _not_imported(files, baseline)
    pool.modules = baseline.installed_modules
    return baseline


def reach_of_sites(baseline: Baseline) -> dict[SiteKey, Reach]:
    """An entry for each site that acted on a circuit."""
    reaches: defaultdict[SiteKey, Reach] = defaultdict(Reach)
    usages: dict[int, Usage] = {id(baseline.importing): baseline.importing}
    for name, test in baseline.tests.items():
        usages |= {id(usage): usage for usage in test.usages}
        for site in set().union(*(usage.sites for usage in test.usages)):
            reaches[site].tests.append(name)
    for usage in usages.values():
        for site in usage.loose_sites:
            reaches[site].obstacle = reaches[site].obstacle or Obstacle.LOOSE
        for call in usage.calls:
            key = call.key
            for reach in map(reaches.__getitem__, call.sites):
                if reach.calls.setdefault(key, call).sites != call.sites:
                    reach.obstacle = reach.obstacle or Obstacle.VARIES
                if call.obstacle is Obstacle.STATEFUL or reach.obstacle is None:
                    reach.obstacle = call.obstacle
    for site in baseline.importing.sites:
        reaches[site].runs_on_import = True
    for site, reach in reaches.items():
        if site in baseline.other_sites:
            reach.obstacle = reach.obstacle or Obstacle.VARIES
        # What is built once and kept may be seen by any test.
        if reach.runs_on_import or reach.obstacle is Obstacle.STATEFUL:
            reach.tests = list(dict.fromkeys([*reach.tests, *baseline.tests]))
    return dict(reaches)
