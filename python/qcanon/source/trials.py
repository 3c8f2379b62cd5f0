"""Runs tests against mutants, and tells a kill from a failure by chance.

A test kills a mutant only if it fails several times in a row. Each test that kills is also run
again and again on the unmutated source, as a *control*. If it ever fails there, it has to fail for
so many more times in a row that chance cannot explain it.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from qcanon.source.coverage import Reach
from qcanon.source.edits import SourceEdit
from qcanon.source.memory import Memory, digest
from qcanon.source.sites import SiteKey
from qcanon.source.workers.pool import Pool
from qcanon.source.workers.protocol import Ending
from qcanon.source.workers.recording import Baseline
from qcanon.source.workers.testing import COLLECTING, Control, Outcome, Planned, Trial

_IN_A_ROW = 3
_MOST_IN_A_ROW = 40
_CHANCE = 1e-5
"""How likely a row of failures may be, for a test that also fails without a mutant."""
_CONTROL_RUNS = 12
_CONTROL_SECONDS = 10
"""A slow test gets fewer runs, down to two, so that they take about this long."""
_TIMED_OUT = "timed out"


class Verdict(NamedTuple):
    """What the tests made of one mutant."""

    killer: str | None = None
    message: str = ""
    timed_out: bool = False


class Trials:
    """The verdicts of a run's tests."""

    def __init__(
        self,
        pool: Pool,
        baseline: Baseline,
        reaches: Mapping[SiteKey, Reach],
        memory: Memory,
        footprints: Mapping[str, str],
        timeout: float | None,
    ) -> None:
        self._pool, self._baseline, self._reaches = pool, baseline, reaches
        self._memory, self._footprints, self._timeout = memory, footprints, timeout
        self._in_a_row: dict[str, int] = {}
        """For each test that has had its control. It is 0 for one that can prove nothing."""
        self.by_chance = Counter(
            name for name, test in baseline.tests.items() if test.failed_by_chance
        )
        """How often each test has failed, and passed when it was repeated."""
        self.near_kills = Counter[str]()
        """How often that was under a mutant."""
        self.run_now: set[str] = set()
        """The mutants for which the memory was not enough."""

    @property
    def useless(self) -> list[str]:
        """The tests that fail too often on their own, unmutated, to show anything."""
        return [name for name, count in self._in_a_row.items() if count == 0]

    def _planned(self, name: str, runs: int) -> Planned:
        usual = self._baseline.tests[name].seconds + self._baseline.shared_seconds
        return Planned(name, self._timeout or 5 + 10 * usual, runs)

    def _key(self, edit: SourceEdit, test: Planned) -> str:
        return digest("trial", edit.id, self._footprints[test.name], test.runs, self._timeout)

    def _run(self, edit: SourceEdit, tests: list[Planned]) -> list[Outcome]:
        limit = 30 + 10 * self._baseline.shared_seconds
        afresh = self._reaches[edit.site.key].runs_on_import
        outcomes, ending = self._pool.run(Trial(tests, edit.patch, limit), afresh=afresh)
        if ending is Ending.FINISHED or len(outcomes) == len(tests):
            return outcomes
        if ending is Ending.NOT_COLLECTED and not outcomes:
            return [Outcome(COLLECTING, 1, 1, ending.value)]
        message = _TIMED_OUT if ending is Ending.TIMED_OUT else "the process crashed"
        return [*outcomes, Outcome(tests[len(outcomes)].name, 1, 1, message)]

    def _try(self, edit: SourceEdit) -> tuple[Verdict, list[Outcome]]:
        names = self._reaches[edit.site.key].tests
        planned = (self._planned(name, self._in_a_row.get(name, _IN_A_ROW)) for name in names)
        tests = {test.name: test for test in planned if test.runs}
        stored = (self._memory.get(self._key(edit, test)) for test in tests.values())
        outcomes = [Outcome(*fields) for fields in stored if fields]
        done = {outcome.name for outcome in outcomes}
        left = [test for name, test in tests.items() if name not in done]
        if left and not any(outcome.is_kill for outcome in outcomes):
            self.run_now.add(edit.id)
            for outcome in self._run(edit, left):
                outcomes.append(outcome)
                # A time limit depends on how busy the machine is, so it is not remembered.
                if outcome.message != _TIMED_OUT:
                    self._memory.put(self._key(edit, tests.get(outcome.name, left[0])), outcome)
        kill = next((outcome for outcome in outcomes if outcome.is_kill), None)
        verdict = (
            Verdict(kill.name, kill.message, kill.message == _TIMED_OUT) if kill else Verdict()
        )
        return verdict, outcomes

    def _control(self, name: str) -> int:
        """How often in a row a test has to fail."""
        test, key = self._baseline.tests[name], digest("control", self._footprints[name])
        if self._memory.get(key) is None:
            runs = max(2, min(_CONTROL_RUNS, int(_CONTROL_SECONDS / max(test.seconds, 1e-9))))
            failed, ending = self._pool.run(Control(self._planned(name, runs)))
            self._memory.put(key, (sum(failed) if ending is Ending.FINISHED else runs, runs))
        failures, runs = self._memory.get(key)
        if not failures and not test.failed_by_chance:
            return _IN_A_ROW
        # The rate is taken on the high side, since it rests on few runs.
        needed = math.ceil(math.log(_CHANCE) / math.log((failures + 2) / (runs + 3)))
        if failures < runs:
            self.by_chance[name] += failures
        return needed if failures < runs and needed <= _MOST_IN_A_ROW else 0

    def judge(self, edits: Sequence[SourceEdit], advance: Callable[[], None]) -> dict[str, Verdict]:
        """The verdict on each mutant. `advance` is called once for each."""
        found: dict[str, tuple[Verdict, list[Outcome]]] = {}
        pending = list(edits)
        while pending:
            for edit, result in zip(pending, self._pool.map(self._try, pending), strict=True):
                if edit.id not in found:
                    advance()
                found[edit.id] = result
            killers = {found[edit.id][0].killer for edit in pending}
            new = [
                name
                for name in self._baseline.tests
                if name in killers and name not in self._in_a_row
            ]
            counts = dict(zip(new, self._pool.map(self._control, new), strict=True))
            self._in_a_row |= counts
            doubtful = {name for name, count in counts.items() if count != _IN_A_ROW}
            pending = [edit for edit in edits if found[edit.id][0].killer in doubtful]
        for _, outcomes in found.values():
            self.near_kills.update(one.name for one in outcomes if one.failures and not one.is_kill)
        self.by_chance += self.near_kills
        return {name: verdict for name, (verdict, _) in found.items()}
