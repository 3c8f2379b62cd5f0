"""One run of `test`, step by step, once its mutants are chosen."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from qcanon import _core
from qcanon.execution.forks import Ending
from qcanon.source.findings import ALIVE, MutationRun, SourceMutant, Status, mutant_at
from qcanon.source.mutants.edits import SourceEdit
from qcanon.source.mutants.files import SourceFile
from qcanon.source.proving.circuits import Question
from qcanon.source.proving.proofs import examine, explained
from qcanon.source.proving.prover import Analysis
from qcanon.source.proving.writing import tests_for
from qcanon.source.running.baseline import Baseline, run_baseline
from qcanon.source.running.messages import RunResult
from qcanon.source.running.statuses import Statuses
from qcanon.source.running.workers import Workers
from qcanon.suite.findings import Suite
from qcanon.suite.plans import Planner


@dataclass
class Judging:
    """All that is known of some mutants. `findings` can be asked for at any moment."""

    edits: Sequence[SourceEdit]
    question: Question
    killers: dict[str, str]
    """The test that has last killed each mutant, in this run or an earlier one."""
    progress: Callable[[int, int], object] | None
    _kills: dict[str, RunResult | None] = field(default_factory=dict)
    _analyses: dict[str, Analysis] = field(default_factory=dict)
    _seconds: dict[str, float] = field(default_factory=dict)
    _baseline: Baseline | None = None
    _statuses: Statuses | None = None

    @contextmanager
    def _timing(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self._seconds[step] = time.perf_counter() - start

    def run(
        self,
        workers: Workers,
        files: Sequence[SourceFile],
        timeout: float | None,
        proves_first: bool,
    ) -> None:
        """Takes the steps: the baseline, the tests, and proofs for the survivors."""
        with self._timing("baseline"):
            sites = {edit.site for edit in self.edits}
            ((_, baseline),) = workers.map(
                lambda _: run_baseline(workers, files, sites, timeout), [0]
            )
        self._baseline, self._statuses = baseline, Statuses(workers, baseline, dict(self.killers))

        def prove(edits: Sequence[SourceEdit]) -> None:
            with self._timing("proving"):
                for edit, analysis in examine(workers, baseline, self.question, edits):
                    self._analyses[edit.id] = analysis

        if proves_first:
            prove(self.edits)
        left = [edit for edit in self.edits if self._status(edit) is Status.PENDING]
        with self._timing("testing"):
            for edit, kill in self._statuses.judge(left):
                self._kills[edit.id] = kill
                self.killers |= {edit.id: kill.killer} if kill else {}
                if self.progress:
                    self.progress(len(self.edits) - len(left) + len(self._kills), len(self.edits))
        if not proves_first:
            prove([edit for edit in left if not self._kills[edit.id]])

    def _status(self, edit: SourceEdit) -> Status:
        if kill := self._kills.get(edit.id):
            return Status.TIMEOUT if kill.ending is Ending.TIMED_OUT else Status.KILLED
        if self._analyses.get(edit.id, Analysis()).is_proof:
            return Status.EQUIVALENT
        if edit.id not in self._kills or self._baseline is None:
            return Status.PENDING
        return Status.SURVIVED if self._baseline.may_reach(edit.site) else Status.NO_COVERAGE

    def _mutant(self, edit: SourceEdit, firsts: dict[object, str]) -> SourceMutant:
        status, kill, drawing = self._status(edit), self._kills.get(edit.id), ""
        analysis = self._analyses.get(edit.id, Analysis(doubt="no proof has been tried"))
        tests = self._baseline.tests if self._baseline else {}
        reaching = self._baseline.reached_by.get(edit.site, ()) if self._baseline else ()
        reason = "No test reaches this line." if status is Status.NO_COVERAGE else ""
        if kill:
            reason = kill.reason
        elif status in (Status.SURVIVED, Status.EQUIVALENT):
            reason, drawing = explained(analysis, self.question)
        shown = [
            (d.call, d.mutant.for_core()) for d in analysis.differences if d.mutant and not kill
        ]
        options = self.question.equivalence._replace(inputs=None, observe=None).for_core()
        fault = tuple((call, _core.Canonical(circuit, options).hash()) for call, circuit in shown)
        first = firsts.setdefault(fault or edit.id, edit.id)
        return mutant_at(
            edit.file.text,
            *map(edit.file.position, edit.span),
            id=edit.id,
            file=edit.file.name,
            operator=edit.operator,
            replacement=edit.replacement,
            status=status,
            reason=reason,
            killed_by=tests[kill.killer][0] if kill and kill.killer in tests else None,
            covered_by=tuple(name for key, (name, _) in tests.items() if key in reaching),
            duplicate_of=None if first == edit.id else first,
            crashed=bool(kill and kill.raised_in_source),
            drawing=drawing,
        )

    def findings(self, warnings: Sequence[str], settings: Mapping[str, Any]) -> MutationRun:
        """A mutant that has not been judged is `Pending`."""
        firsts, (asked, budget, memory) = dict[object, str](), self.question
        mutants = [self._mutant(edit, firsts) for edit in self.edits]
        alive = {one.id: one.file for one in mutants if one.status in ALIVE}
        differences = {k: one.differences for k, one in self._analyses.items() if k in alive}

        def write_tests(**options: Any) -> Suite:
            return tests_for(
                Planner(asked, budget=budget, memory=memory, **options), alive, differences
            )

        return MutationRun(
            asked.level,
            *asked.scope,
            sources={edit.file.name: edit.file.text for edit in self.edits},
            mutants=mutants,
            tests=[name for name, _ in self._baseline.tests.values()] if self._baseline else [],
            flaky=self._statuses.flaky() if self._statuses else {},
            run=len(self._kills),
            seconds=self._seconds,
            warnings=[*warnings, *(self._statuses.warnings() if self._statuses else ())],
            _settings=settings,
            _write_tests=write_tests,
        )
