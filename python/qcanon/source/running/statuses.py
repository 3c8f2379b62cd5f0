"""Whether the tests kill a mutant. Only runs of pytest decide that.

A mutant survives when the whole suite has passed, in its own order. To kill it sooner, the likely
tests are tried first: its last killer, those of its neighbours, and those that reach its line. A
failure there counts once the same tests, in the same order, have passed without the mutant.

A test that samples may fail by chance. So a kill takes several failures in a row, and each killer
is also repeated without a mutant. If it ever fails there, it needs a row too long for chance.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from qcanon.errors import QcanonError
from qcanon.execution.forks import Ending
from qcanon.source.mutants.edits import SourceEdit, mutated_files
from qcanon.source.running.baseline import ATTEMPTS, Baseline
from qcanon.source.running.messages import NO_TEST, Request, RunResult
from qcanon.source.running.workers import Workers

_IN_A_ROW, _MOST_IN_A_ROW = 3, 40
_CHANCE = 1e-5
"""How likely a row of failures may be, for a test that also fails without a mutant."""
_CONTROL_RUNS, _CONTROL_SECONDS = 12, 3
"""A killer is repeated so often without a mutant, or if it is slow for about so long."""


class _Control(NamedTuple):
    """How a test behaves without a mutant."""

    row: int
    """How often in a row it must fail for a kill; 0 if it fails too often to show anything."""
    is_repeatable: bool
    """Whether it can be repeated within one process, which is quicker than a new run."""


class Statuses:
    """Runs the suite against mutants."""

    def __init__(
        self, workers: Workers, baseline: Baseline, last_killers: Mapping[str, str]
    ) -> None:
        self._workers, self._baseline, self._last_killers = workers, baseline, last_killers
        self._kills = defaultdict[str | None, Counter[str]](Counter)
        """For each function, how often each test has killed a mutant of it."""
        self._controls: dict[str, _Control] = {}
        self._passes: dict[tuple[Sequence[str] | None, str | None], bool] = {}
        self.near_kills = Counter[str]()
        """How often each test has failed under a mutant, and then passed."""

    def _likely_killers(self, edit: SourceEdit) -> tuple[str, ...]:
        tests, reaching = self._baseline.tests, self._baseline.reached_by.get(edit.site, set())
        kills = self._kills[edit.function].copy()
        proven = [key for key, _ in kills.most_common() if key in reaching]
        chosen = [key for key in (self._last_killers.get(edit.id, ""), *proven[:3]) if key in tests]
        others = [key for key in tests if key in reaching]
        # If they take most of the suite's time, the suite itself is the better next step.
        if 2 * sum(tests[key][1] for key in others) < sum(one for _, one in tests.values()):
            chosen += others
        # A test may read what another writes, and must not find that of an earlier mutant.
        writers = [k for k, effect in self._workers.sharing.items() if effect.startswith("write")]
        if NO_TEST in writers:
            return ()
        if chosen and writers:
            order = list(tests)[: max(map(list(tests).index, chosen)) + 1]
            return tuple(key for key in order if key in chosen or key in writers)
        return tuple(dict.fromkeys(chosen))

    def _passes_unmutated(self, plain: Request) -> bool:
        """What shares a file or a port is checked each time, since a mutant may have spoilt it."""
        key, shares = (plain.tests, plain.last), self._workers.shares(plain.tests)
        if plain.tests is not None and (shares or key not in self._passes):
            self._passes[key] = self._workers.run(plain).passed
        elif shares and not any(self._workers.run(plain).passed for _ in range(ATTEMPTS)):
            message = (
                f"{self._name(plain.last)} now fails without a mutant. An earlier run has left "
                "something behind; have the tests write only to tmp_path"
            )
            raise QcanonError("invalid", message)
        return self._passes.get(key, True)

    def _control(self, plain: Request, killer: str) -> _Control:
        """Repeats a killer without a mutant: within one run if that works, or else in new ones."""
        seconds = self._baseline.tests.get(killer, ("", math.inf))[1] + 1e-3
        runs = max(2, min(_CONTROL_RUNS, int(_CONTROL_SECONDS / seconds)))
        is_suspect = self._baseline.by_chance[killer]
        first = self._workers.run(replace(plain, repeats=runs))
        if first.results == [True] * runs and not is_suspect:
            return _Control(_IN_A_ROW, is_repeatable=True)
        if first.passed and not is_suspect:
            runs = max(2, min(runs, int(_CONTROL_SECONDS / first.seconds)))
        reports = [self._workers.run(plain, alone=not first.passed) for _ in range(runs)]
        failures = sum(not one.passed for one in reports)
        if not failures and not is_suspect:
            return _Control(_IN_A_ROW, is_repeatable=False)
        self._baseline.by_chance[killer] += failures
        # The rate is taken on the high side, since it rests on few runs.
        row = math.ceil(math.log(_CHANCE) / math.log((failures + 2) / (runs + 3)))
        return _Control(row if row <= _MOST_IN_A_ROW else 0, is_repeatable=False)

    def _is_kill(self, request: Request, report: RunResult) -> bool:
        """Whether a failure is due to the mutant, and not to the choice of tests or to chance."""
        killer, tests = report.killer, request.tests
        tests = tests[: tests.index(killer) + 1] if tests and killer in tests else tests
        excused = set(self._baseline.tests) - {killer} if killer else request.excused
        plain = Request(tests=tests, last=killer, excused=excused)
        if not self._passes_unmutated(plain):
            return False
        again = replace(plain, files=request.files)
        if report.ending is not Ending.FINISHED:
            # A hang or a crash may come from a busy machine.
            was_alone = self._workers.jobs == 1 and report.ending is Ending.TIMED_OUT
            return was_alone or not self._workers.run(again, alone=True).passed
        if killer not in self._controls:
            self._controls[killer] = self._control(plain, killer)
        row, is_repeatable = self._controls[killer]
        if is_repeatable and report.results == [False] * row:
            return True
        in_doubt = not killer or any(report.results)
        if row and not any(self._workers.run(again, alone=in_doubt).passed for _ in range(row - 1)):
            return True
        self.near_kills[killer] += 1
        return False

    def _kill(self, edit: SourceEdit) -> RunResult | None:
        """The run that kills a mutant, if there is one."""
        excused = {key for key, control in self._controls.copy().items() if not control.row}
        whole = Request(mutated_files([edit]), excused=excused, repeats=_IN_A_ROW)
        request = replace(whole, tests=self._likely_killers(edit) or None)
        alone = False
        while not (report := self._workers.run(request, alone=alone)).passed or request.tests:
            if not report.passed and self._is_kill(request, report):
                self._kills[edit.function][report.killer] += 1
                return report
            if request.tests is None:
                if report.killer in excused and not report.killer:
                    cause = report.failures[report.killer]
                    raise QcanonError("invalid", f"pytest fails now and then by itself:\n{cause}")
                excused.add(report.killer)
                alone = report.ending is not Ending.FINISHED
            request = whole
        return None

    def judge(self, edits: Sequence[SourceEdit]) -> Iterator[tuple[SourceEdit, RunResult | None]]:
        """Each mutant with the run that kills it, or None, as they finish.

        Those that no test seems to reach share their runs of the suite, one from each site.
        """
        unreached = defaultdict(list)
        for edit in edits:
            if not self._baseline.may_reach(edit.site):
                unreached[edit.site].append(edit)
        yield from self._workers.map(self._kill, (e for e in edits if e.site not in unreached))
        groups = [list(filter(None, group)) for group in zip_longest(*unreached.values())]
        for group, passed in self._workers.map(self._all_survive, groups):
            if passed:
                yield from ((edit, None) for edit in group)
            else:
                yield from self._workers.map(self._kill, group)

    def _all_survive(self, edits: list[SourceEdit]) -> bool:
        return any(self._workers.run(Request(mutated_files(edits))).passed for _ in range(2))

    def _name(self, key: str | None) -> str:
        return self._baseline.tests.get(key or "", ("pytest", 0))[0]

    def flaky(self) -> dict[str, int]:
        """How often each test has failed by chance, by its id."""
        return {self._name(k): n for k, n in (self._baseline.by_chance + self.near_kills).items()}

    def warnings(self) -> Iterator[str]:
        """On the tests that make a run less sure, or slower."""
        for key, count in (self._baseline.by_chance + self.near_kills).items():
            if key in self._controls and not self._controls[key].row:
                words = "fails too often without a mutant, so it counts for nothing"
            elif self._baseline.by_chance[key]:
                words = f"fails by chance ({count:,} seen), which is no kill. Seed it, or add shots"
            else:
                words = f"fails only now and then under {count:,} mutants, which is no kill"
            yield f"{self._name(key)} {words}."
        if self._workers.sharing and self._workers.jobs > 1:
            key, effect = next(iter(self._workers.sharing.items()))
            yield f"{self._name(key)} {effect}, so runs that include it took turns in spite of -j."
