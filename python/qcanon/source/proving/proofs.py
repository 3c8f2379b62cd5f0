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
from qcanon.reporting.witnesses import evidence
from qcanon.source.mutants.edits import SourceEdit
from qcanon.source.proving.circuits import Question, Strictness
from qcanon.source.proving.observing import Difference
from qcanon.source.proving.prover import HANDED_OUT, Analysis, Prover
from qcanon.source.running.baseline import Baseline
from qcanon.source.running.messages import NO_TEST, Request
from qcanon.source.running.workers import Workers


def _ask(
    workers: Workers,
    baseline: Baseline,
    question: Question,
    edits: Sequence[SourceEdit],
    is_inner: bool,
) -> defaultdict[str, Analysis]:
    """Runs the `Prover` at the calls that tests make, or at those of each mutant's own function."""
    suspects, tests = defaultdict(list), set[str]()
    for edit in edits:
        tests |= baseline.reached_by[edit.site]
        for place in [edit.function or ""] if is_inner else baseline.entries[edit.site]:
            suspects[place].append(edit)
    limits = {key: 2 + 4 * baseline.tests.get(key, ("", 1))[1] for key in tests}
    last = next((key for key in (NO_TEST, *reversed(baseline.tests)) if key in tests), None)
    controls = any(
        re.search(rb"\.(control|power)\(", one) for one in baseline.instrumented.values()
    )
    kept = Strictness.EXACT if controls else Strictness.AS_ASKED
    prover = pickle.dumps(partial(Prover, question, dict(suspects), limits, is_inner, kept))
    request = Request(baseline.instrumented, last=last, excused=None, listener=prover)
    findings: Any = edits and workers.run(request).findings
    return findings or defaultdict(Analysis)


def _examine(
    workers: Workers, baseline: Baseline, question: Question, edits: Sequence[SourceEdit]
) -> dict[str, Analysis]:
    """Looks from the outside first, and then at the function around each mutant that is left."""
    within = [edit for edit in edits if edit.function and "" not in baseline.entries[edit.site]]
    outer = _ask(workers, baseline, question, within, is_inner=False)
    left = [
        edit
        for edit in within
        if not outer[edit.id].differences and outer[edit.id].doubt != HANDED_OUT
        if baseline.entries[edit.site] != {edit.function}
    ]
    for name, inner in _ask(workers, baseline, question, left, is_inner=True).items():
        if outer[name].is_proof:
            # Callers may cancel a difference. But one that their arguments only hide is a fault.
            faults = [
                d for d in inner.differences if not d.original or d.original.form != "control"
            ]
            outer[name].differences = [] if inner.differs_live else faults
        elif inner.is_proof or inner.differences:
            outer[name] = inner
    return {edit.id: outer.get(edit.id) or Analysis(doubt=HANDED_OUT) for edit in edits}


def examine(
    workers: Workers, baseline: Baseline, question: Question, edits: Sequence[SourceEdit]
) -> Iterator[tuple[SourceEdit, Analysis]]:
    """The analysis of each of these mutants that the tests reach."""
    reached = [edit for edit in edits if edit.site in baseline.reached_by]
    size = math.ceil(len(reached) / (1 if workers.shares(None) else workers.jobs)) or 1
    groups = (reached[start : start + size] for start in range(0, len(reached), size))
    for group, found in workers.map(partial(_examine, workers, baseline, question), groups):
        yield from ((edit, found[edit.id]) for edit in group)


def _obscurity(difference: Difference) -> tuple[bool, int]:
    """A call that can be written is the best advice, and then one with few `<objects>`."""
    return difference.code is None, difference.call.count("<")


def explained(found: Analysis, question: Question) -> tuple[str, str]:
    """A mutant's proof, or how to kill it; and a drawing of its edit."""
    if found.is_proof:
        return f"Proved equivalent on {found.calls:,} calls: the tests', and their neighbours.", ""
    if not found.differences:
        cause = found.doubt or "its call cannot be made anew, to try other arguments"
        return f"Assert on what this code does. It may be equivalent: {cause}.", ""
    call, _, original, mutant, error = min(found.differences, key=_obscurity)
    if original is None or mutant is None:
        words = (
            f"The mutant raises {error}" if error else "Assert on all that it returns or changes"
        )
        return f"Call {call}. {words.rstrip('.')}.", ""
    a, b, asked = original.for_core(), mutant.for_core(), question.about(original)
    text = "Check its whole operator."
    with suppress(QcanonError):
        seen = evidence(a, b, asked)
        text, _ = advice(asked.level, asked.scope, seen.at_level.distance or math.nan, seen)
    if original.form == "control":
        text = f"Its global phase is wrong, so control it by a new highest qubit. {text}"
    return f"Call {call}. {text}", drawn_edit(a, b)
