"""Asks the `Prover` about mutants, and puts its answers into words."""

from __future__ import annotations

import math
import pickle
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from qcanon.errors import QcanonError
from qcanon.reporting.drawing import drawn_edit
from qcanon.reporting.survivors import advice
from qcanon.reporting.witnesses import evidence as witnesses
from qcanon.source.mutants.edits import Edit
from qcanon.source.proving.circuits import Question, Strictness
from qcanon.source.proving.prover import HANDED_OUT, Evidence, Prover
from qcanon.source.running.baseline import Baseline
from qcanon.source.running.messages import NO_TEST, Request
from qcanon.source.running.runner import Runner


def _examine(
    runner: Runner, baseline: Baseline, question: Question, edits: Sequence[Edit]
) -> dict[str, Evidence]:
    """First at the calls that the tests make. Where those cannot be compared, as when they write a
    file, then at the calls of each mutant's own function."""
    found = {edit.id: Evidence(doubt=HANDED_OUT) for edit in edits}
    edits = [edit for edit in edits if edit.function and "" not in baseline.entries[edit.site]]
    is_controlling = any(
        re.search(rb"\.(control|power)\(", t) for t in baseline.instrumented.values()
    )
    kept = Strictness.EXACT if is_controlling else Strictness.AS_ASKED
    for is_inner in (False, True):
        suspects = defaultdict(list)
        for edit in edits:
            for place in [edit.function or ""] if is_inner else baseline.entries[edit.site]:
                suspects[place].append(edit)
        if not suspects:
            break
        keys = set[str]().union(*(baseline.reached_by[edit.site] for edit in edits))
        limits = {key: 2 + 4 * baseline.tests.get(key, ("", 1))[1] for key in keys}
        last = (
            None
            if NO_TEST in keys
            else next((k for k in reversed(baseline.tests) if k in keys), None)
        )
        prover = pickle.dumps(partial(Prover, question, dict(suspects), limits, is_inner, kept))
        report = runner.run(
            Request(baseline.instrumented, last=last, excused=None, listener=prover)
        )
        findings: Any = report.findings or {}
        for edit in edits:
            new = findings.get(edit.id, Evidence())
            if new.is_proof or new.differences or not is_inner:
                found[edit.id] = new
        edits = [
            edit
            for edit in edits
            if not (one := found[edit.id]).is_proof and not one.differences
            if one.doubt != HANDED_OUT and baseline.entries[edit.site] != {edit.function}
        ]
    return found


def examine(
    runner: Runner, baseline: Baseline, question: Question, edits: Sequence[Edit]
) -> Iterator[tuple[Edit, Evidence]]:
    """The evidence on each of these mutants that the tests reach."""
    reached = [edit for edit in edits if edit.site in baseline.reached_by]
    size = math.ceil(len(reached) / (1 if runner.shares(None) else runner.jobs)) or 1
    groups = (reached[start : start + size] for start in range(0, len(reached), size))
    for group, found in runner.map(partial(_examine, runner, baseline, question), groups):
        yield from ((edit, found[edit.id]) for edit in group)


def explained(found: Evidence, question: Question) -> tuple[str, str]:
    """A mutant's proof, or how to kill it; and a drawing of its edit."""
    if found.is_proof:
        calls = "the one call that reaches it" if found.calls == 1 else f"{found.calls:,} calls"
        return f"Proved equivalent on {calls}: those of the tests, and their neighbours.", ""
    if not found.differences:
        cause = found.doubt or "no call that reaches it could be made again"
        return f"Assert on what this code does. It may be equivalent: {cause}.", ""
    call, _, original, mutant, error = min(found.differences, key=lambda one: one.code is None)
    if original is None or mutant is None:
        words = (
            f"The mutant raises {error}" if error else "Assert on all that it returns or changes"
        )
        return f"Call {call}. {words.rstrip('.')}.", ""
    a, b, asked = original.for_core(), mutant.for_core(), question.about(original)
    text = "Check its whole operator."
    with suppress(QcanonError):
        seen = witnesses(a, b, asked)
        text, _ = advice(asked.level, asked.scope, seen.at_level.distance or math.nan, seen)
    if original.form == "control":
        text = f"Its global phase is wrong, so control it by a new highest qubit. {text}"
    return f"Call {call}. {text}", drawn_edit(a, b)
