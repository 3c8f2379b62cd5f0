"""One run of `test`, step by step, once its options are checked."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from qcanon.errors import QcanonError
from qcanon.reporting.drawing import drawn_edit
from qcanon.reporting.survivors import advice
from qcanon.reporting.witnesses import evidence
from qcanon.source.coverage import reach_of_sites, run_baseline
from qcanon.source.edits import SourceEdit, edits_of
from qcanon.source.files import SourceFile
from qcanon.source.findings import MutationRun, SourceMutant, Status
from qcanon.source.gaps import Gap, Gaps
from qcanon.source.memory import Memory, footprints
from qcanon.source.sites import find_sites
from qcanon.source.triage import Difference, Fate, Question, Triage
from qcanon.source.trials import Trials, Verdict
from qcanon.source.workers.pool import Pool

_NOT_COMPARED = "Assert on what this gate does. It may be equivalent: no proof was tried, since"
_NOT_IN_CIRCUITS = "Assert on all that its function returns or raises, beside the circuits."


@dataclass
class Judging:
    """The state of a run."""

    files: list[SourceFile]
    arguments: Sequence[str]
    question: Question
    memory: Memory
    timeout: float | None
    run_all: bool
    progress: Callable[[int, int], object] | None
    warnings: list[str]
    differences: dict[str, list[Difference]] = field(default_factory=dict)
    """For the first survivor of each class, the circuits that it builds otherwise."""
    _seconds: dict[str, float] = field(default_factory=dict)
    _halves: int = 0

    @contextmanager
    def _timing(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds[step] = time.perf_counter() - start

    def _advance(self, halves: int = 1) -> None:
        """Each mutant counts once when it has its class, and once more when it has its status."""
        self._halves += halves
        if self.progress is not None:
            self.progress(self._halves // 2, len(self._edits))

    def run(self, pool: Pool) -> MutationRun:
        """Takes all the steps."""
        with self._timing("baseline"):
            baseline = run_baseline(pool, self.files)
            self._reaches = reach_of_sites(baseline)
            self._edits = [
                edit
                for file in self.files
                for site in find_sites(file)
                if site.key in self._reaches
                or (site.is_plainly_a_gate and site.key not in baseline.other_sites)
                for edit in edits_of(site)
            ]
            if not self._edits:
                message = (
                    "found no gate call, such as circuit.h(0); name the files that build circuits"
                )
                raise QcanonError("corpus", message)
            prints = footprints(self.files, baseline, self.arguments)

        with self._timing("proving"):
            triage, self._fates = Triage(pool, self._reaches, self.question), dict[str, Fate]()
            groups = triage.groups(self._edits)
            for fates in pool.map(
                lambda group: triage.remembered(group, self.memory, prints), groups
            ):
                self._fates |= fates
                self._advance(len(fates))

        with self._timing("testing"):
            chosen = [edit for edit in self._edits if self._is_run(edit)]
            self._advance(2 * len(self._edits) - self._halves - len(chosen))
            trials = Trials(pool, baseline, self._reaches, self.memory, prints, self.timeout)
            self._verdicts = trials.judge(chosen, self._advance)

        with self._timing("advice"):
            alive = [one for one in chosen if self._status(one) is Status.SURVIVED]
            found = pool.map(triage.differences_of, alive)
            self.differences = {edit.id: some for edit, some in zip(alive, found, strict=True)}
            mutants = [self._mutant(edit) for edit in self._edits]

        equivalence, names = self.question.equivalence, {mutant.file for mutant in mutants}
        return MutationRun(
            level=equivalence.level,
            inputs=equivalence.inputs,
            observe=equivalence.observe,
            sources={file.name: file.text for file in self.files if file.name in names},
            mutants=mutants,
            tests=list(baseline.tests),
            flaky=dict(+trials.by_chance),
            run=len(trials.run_now),
            seconds=self._seconds,
            warnings=[*self.warnings, *_doubts(trials)],
            _gaps=Gaps(self.question, list(self._gaps(mutants))),
        )

    def _gaps(self, mutants: Sequence[SourceMutant]) -> Iterator[Gap]:
        classes = defaultdict[str, list[SourceMutant]](list)
        for one in mutants:
            if one.status in (Status.SURVIVED, Status.NO_COVERAGE):
                classes[one.duplicate_of or one.id].append(one)
        for leader, members in classes.items():
            ids = [one.id for one in members]
            yield Gap.of(members[0].file, ids, self.differences.get(leader, []))

    def _is_run(self, edit: SourceEdit) -> bool:
        fate = self._fates.get(edit.id)
        return fate is not None and (self.run_all or not (fate.proof or fate.duplicate_of))

    def _stand_in(self, edit: SourceEdit) -> str | None:
        """The mutant that is run in its place."""
        return None if self.run_all else self._fates.get(edit.id, Fate()).duplicate_of

    def _verdict(self, edit: SourceEdit) -> Verdict:
        return self._verdicts.get(self._stand_in(edit) or edit.id, Verdict())

    def _status(self, edit: SourceEdit) -> Status:
        verdict = self._verdict(edit)
        if edit.id not in self._fates:
            return Status.NO_COVERAGE
        if verdict.killer is not None:
            return Status.TIMEOUT if verdict.timed_out else Status.KILLED
        return Status.EQUIVALENT if self._fates[edit.id].proof else Status.SURVIVED

    def _advice(self, edit: SourceEdit) -> tuple[str, str]:
        """How to kill a survivor, and a drawing of it."""
        if obstacle := self._fates[edit.id].obstacle:
            return f"{_NOT_COMPARED} {obstacle}.", ""
        differences = self.differences[self._stand_in(edit) or edit.id]
        if not differences:
            return _NOT_IN_CIRCUITS, ""
        call, before, after, _ = differences[0]
        original, mutant, equivalence = (
            before.for_core(),
            after.for_core(),
            self.question.about(before),
        )
        found = evidence(original, mutant, equivalence)
        distance = float("nan") if found.at_level.distance is None else found.at_level.distance
        text, _ = advice(equivalence.level, equivalence.scope, distance, found)
        if found.at_level.verdict == "unknown":
            text = f"It may be equivalent: {found.at_level.detail}."
        return f"Call {call.text}. {text}", drawn_edit(original, mutant)

    def _mutant(self, edit: SourceEdit) -> SourceMutant:
        site, status, verdict = edit.site, self._status(edit), self._verdict(edit)
        reason, drawing = verdict.message, ""
        if status is Status.NO_COVERAGE:
            reason = "No test reaches this line."
        elif status is Status.EQUIVALENT:
            reason = self._fates[edit.id].proof or ""
        elif status is Status.SURVIVED:
            reason, drawing = self._advice(edit)
        return SourceMutant(
            id=edit.id,
            file=site.file.name,
            start=site.file.position(site.span[0]),
            end=site.file.position(site.span[1]),
            operator=edit.operator,
            original=site.text(),
            replacement=edit.replacement,
            status=status,
            reason=reason,
            killed_by=verdict.killer,
            covered_by=tuple(self._reaches[site.key].tests) if site.key in self._reaches else (),
            duplicate_of=self._stand_in(edit),
            drawing=drawing,
        )


def _doubts(trials: Trials) -> Iterator[str]:
    for name in trials.useless:
        yield f"{name} fails too often alone and unmutated, so it counts for nothing."
    for name, count in (+trials.by_chance).items():
        if count == trials.near_kills[name]:
            yield (
                f"{name} fails only now and then under {count:,} of the mutants, and those "
                "failures are no kills. More shots would catch them every time."
            )
        elif name not in trials.useless:
            yield (
                f"{name} fails by chance ({count:,} seen), and those failures are no kills. "
                "Seed it, or give it more shots."
            )
