"""Tests for the survivors of `test`, each of which calls one of the user's own functions.

The tests that exist show how a function can be called. Of those calls, the one whose circuit shows
the most survivors is taken first, and gets the suite that `qcanon suite` would give that circuit.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from qcanon import _core
from qcanon.read.readers import read_foreign
from qcanon.source.triage import Difference, Question
from qcanon.source.workers.pictures import Lowered
from qcanon.suite.findings import Suite
from qcanon.suite.origins import Recipe
from qcanon.suite.plans import Planner, ProgramSuite, Target

# A wider circuit makes a slow test, so it is called only for what the narrow ones leave.
_NARROW = 12
_NO_CALL = "no test gets its circuit from a call that can be written out, as f(3) can"


class Builder(NamedTuple):
    """A call that returns a circuit, and can be written into a test."""

    module: str
    code: str
    bits: int

    def recipe(self, folder: str) -> Recipe:
        """The tests import the module as the user's own do, wherever they are saved."""
        function = self.code.partition("(")[0]
        lines = [f"from {self.module} import {function}", "", f"return {self.code}"]
        return Recipe(self.code, lines, self.bits)


class Gap(NamedTuple):
    """Survivors that build the same circuits."""

    file: str
    ids: tuple[str, ...]
    circuits: Mapping[Builder, tuple[Lowered, Lowered]]
    """The original's and theirs, from each call that shows a difference."""

    @classmethod
    def of(cls, file: str, ids: Sequence[str], differences: Sequence[Difference]) -> Gap:
        """Keeps the differences that a new test can get at."""
        circuits = {
            Builder(call.module, call.literal, original.bits): (original, mutant)
            for call, original, mutant, is_first in differences
            if is_first and call.literal is not None
        }
        return cls(file, tuple(ids), circuits)


@dataclass(frozen=True)
class Gaps:
    """All that a run has left alive."""

    question: Question
    gaps: Sequence[Gap]

    def _plans(self, planner: Planner) -> Iterator[tuple[Builder, ProgramSuite]]:
        """The suite of each call in turn, for the survivors that earlier ones have left."""
        shown = defaultdict[Builder, list[Gap]](list)
        for gap in self.gaps:
            for builder in gap.circuits:
                shown[builder].append(gap)
        # No more than so many calls can get tests, and they share the risk of a false alarm.
        sharing = min(len(shown), len(self.gaps))

        def rank(builder: Builder) -> tuple[bool, int, int]:
            qubits = shown[builder][0].circuits[builder][0].qubits
            return qubits > _NARROW, -len(shown[builder]), qubits

        while shown:
            builder = min(shown, key=rank)
            gaps = shown.pop(builder)
            named = [(f"{k:09}", gap.circuits[builder][1].for_core()) for k, gap in enumerate(gaps)]
            original = "original", gaps[0].circuits[builder][0].for_core()
            corpus = _core.Corpus(named, original, read_foreign)
            targets = [Target(k, gap.ids) for k, gap in enumerate(gaps)]
            plan = planner.plan(corpus, 0, builder.code, targets, sharing)
            yield builder, plan
            killed = plan.killed
            for other, some in list(shown.items()):
                some[:] = (gap for gap in some if gap.ids[0] not in killed)
                if not some:
                    del shown[other]

    def suite(self, shots: int, risk: float) -> Suite:
        """Each survivor is killed, or listed once, under the call that comes nearest to it."""
        start, (equivalence, budget, memory) = time.perf_counter(), self.question
        plans = dict(self._plans(Planner(equivalence, shots, risk, budget, memory)))
        listed = {name for plan in plans.values() for name in plan.killed}
        fewest: dict[str, int] = {}
        for plan in plans.values():
            for name, needed in plan.shots_needed.items():
                fewest[name] = min(needed, fewest.get(name, needed))

        programs, origins = list[ProgramSuite](), list[Builder | None]()
        for builder, plan in plans.items():
            needs = {
                k: n for k, n in plan.shots_needed.items() if k not in listed and n == fewest[k]
            }
            causes = {
                k: c for k, c in plan.obstacles.items() if k not in listed and k not in fewest
            }
            listed.update(needs, causes)
            if plan.tests or needs or causes:
                programs.append(replace(plan, shots_needed=needs, obstacles=causes))
                origins.append(builder)
        out_of_reach = defaultdict[str, list[str]](list)
        for gap in (gap for gap in self.gaps if not gap.circuits):
            out_of_reach[gap.file] += gap.ids
        for file, ids in out_of_reach.items():
            programs.append(ProgramSuite(file, obstacles=dict.fromkeys(ids, _NO_CALL)))
            origins.append(None)
        level, scope, seconds = equivalence.level, equivalence.scope, time.perf_counter() - start
        return Suite(level, *scope, shots, risk, programs, [], seconds, origins)
