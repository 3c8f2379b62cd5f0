"""The survivors that are most worth a test, and how to kill each; and those that were not decided.

Only the few that are listed are read again, to draw their edits and to find a witness.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from qcanon.equivalence.comparison import MeasurementsWitness, OutcomeWitness, Witness
from qcanon.equivalence.explain import ROUNDING_DISTANCE, binding, told_apart
from qcanon.errors import QcanonError
from qcanon.options import Level, Scope
from qcanon.read.sources import Source
from qcanon.reporting import witnesses
from qcanon.reporting.drawing import drawn_edit
from qcanon.reporting.rows import Rows, readable
from qcanon.reporting.witnesses import Evidence
from qcanon.verdicts import Verdict


@dataclass(frozen=True)
class Survivor:
    """A killable class that no test has killed, by its first member."""

    program: str
    mutant: str
    edit: str
    position: str
    size: int
    """The mutants in its class. A test that kills one kills them all."""
    distance: float | None
    advice: str
    """How to kill it."""
    witness: Witness | None
    """What the advice rests on. None if it rests on the level and the distance alone."""
    drawing: str = field(default="", repr=False)
    """The edit among its neighbours, as safe markup; empty if its files were not found."""


@dataclass(frozen=True)
class Undecided:
    """A class that no test has killed and that may be equivalent, by its first member."""

    program: str
    mutant: str
    edit: str
    position: str
    size: int
    cause: str
    """What stopped the decision."""
    drawing: str = field(default="", repr=False)
    """As for a `Survivor`."""


def ranked(rows: Rows, leaders: Iterable[int], sizes: Mapping[int, int]) -> list[int]:
    """Large classes first, then distant ones; but each program's best before any second best."""

    def worth(row: int) -> tuple[bool, int, float, int]:
        distance = rows.distances[row]
        known = 0 if math.isnan(distance) else round(distance, 6)
        return distance < ROUNDING_DISTANCE, -sizes[row], -known, row

    programs, taken, turns = rows.table.texts("program"), Counter[str](), {}
    for row in sorted(leaders, key=worth):
        turns[row] = taken[programs[row]]
        taken[programs[row]] += 1
    return sorted(turns, key=turns.__getitem__)


def _shots(shots: float) -> str:
    if shots <= 1:
        return "one shot shows it"
    count = f"{math.ceil(shots):,}" if shots < 1e6 else f"{shots:.0e}"
    return f"about {count} shots show it"


def _needed(right: float, wrong: float) -> float:
    """The shots after which one outcome tells two probabilities apart, 19 times in 20."""
    gap = max(abs(right - wrong), 1e-30)
    spreads = [math.sqrt(max(p * (1 - p), 0)) for p in (right, wrong)]
    if min(spreads) < 1e-6 * gap:
        # One circuit always or never gives the outcome, so one shot that differs settles it.
        return math.log(0.05) / math.log1p(-min(gap, 0.999))
    return (1.645 * sum(spreads) / gap) ** 2


def _from_witness(witness: Witness, scope: Scope) -> str:
    if isinstance(witness, OutcomeWitness):
        right, wrong = told_apart(
            round(witness.probability_a, 15), round(witness.probability_b, 15)
        )
        count = f"Start from |{witness.input}⟩ and count" if witness.input else "Count"
        where = f" on {scope.observed()}" if scope.observe else ""
        needed = _needed(witness.probability_a, witness.probability_b)
        # Among many outcomes each is rare, although together they differ plainly.
        is_rare = needed > max(100 * witness.shots, 1000)
        together = f" If every outcome is counted, {_shots(witness.shots)}." if is_rare else ""
        return (
            f"{count} the outcome {witness.outcome}{where}. "
            f"Its probability should be {right} and is "
            f"{wrong}: {_shots(needed)}.{together}"
        )
    if isinstance(witness, MeasurementsWitness):
        right, wrong = (
            "nothing" if qubit is None else f"qubit {qubit}"
            for qubit in (witness.qubit_a, witness.qubit_b)
        )
        return f"Check bit {witness.bit}. It should measure {right} and measures {wrong}."
    start = f"|{witness.input}⟩" if witness.input.strip("0") else "all zeros"
    if witness.undo:
        start += f" with the original's gates 1 to {witness.undo:,} undone"
    check = f"check the {scope.final_state()}"
    return f"Start from {start} and {check}, which is off by {witness.distance:.3g}."


def _from_distance(level: Level | None, scope: Scope, distance: float) -> str:
    if level and any(scope):
        counts = "the counts" + (f" on {scope.observed()}" if scope.observe else "")
        check = (
            f"compare {counts}" if level is Level.OUTCOME else f"check the {scope.final_state()}"
        )
        return f"Start from {scope.starts(level)}, and {check}."
    if level is Level.UNITARY:
        return "Choose an input that the edited gate acts on, and check the final state."
    if level is Level.OUTCOME:
        shots = f": at worst {_shots(9 / distance**2)}" if distance > 1e-12 else ""
        return f"Compare the counts of the outcomes that the edit favours{shots}."
    text = "Start from all zeros and check the final state"
    if not distance > 1e-12:
        return f"{text}."
    # States a distance d apart have the overlap 1 − d²/2.
    failure = distance**2 * (1 - distance**2 / 4)
    return f"{text}, or append the original's inverse and expect zeros: {_shots(3 / failure)}."


def advice(
    level: Level | None, scope: Scope, distance: float, evidence: Evidence | None
) -> tuple[str, Witness | None]:
    """How to kill a mutant, and the witness behind that, if any. `distance` may be NaN."""
    witness = evidence.at_level.witness if evidence else None
    counts = evidence.at_outcome if evidence else None
    if counts is not None and isinstance(counts.witness, OutcomeWitness):
        witness = counts.witness
    text = _from_witness(witness, scope) if witness else _from_distance(level, scope, distance)
    if witness and witness.parameters:
        text = f"Bind {binding(witness.parameters)}. {text}"
    if counts is not None and counts.verdict is Verdict.EQUIVALENT:
        text = f"Plain counts cannot show it. {text}"
    if distance < ROUNDING_DISTANCE:
        text += " So small a difference may be the rounding of printed angles."
    return text, witness


def examine(
    rows: Rows, killable: Iterable[int], others: Iterable[int], original: Source | None
) -> tuple[dict[int, str], dict[int, Evidence]]:
    """By row, the drawings of all these mutants and the evidence for the killable ones."""
    to_kill = dict.fromkeys(killable)
    drawings, evidence = {}, {}
    for row, pair in witnesses.find_pairs(rows, [*to_kill, *others], original):
        drawings[row] = drawn_edit(pair.a, pair.b)
        if row in to_kill:
            with suppress(QcanonError):
                evidence[row] = witnesses.evidence(*pair)
    return drawings, evidence


def _cell(rows: Rows, column: str, row: int) -> str:
    return rows.table.texts(column)[row] if column in rows.table else ""


def _named(rows: Rows, row: int) -> tuple[str, str, str, str]:
    program, mutant, edit, position = (
        _cell(rows, column, row) for column in ("program", "mutant", "edit", "position")
    )
    return program, mutant, readable(edit), position


def survivor(rows: Rows, row: int, size: int, evidence: Evidence | None, drawing: str) -> Survivor:
    """The killable class with this first row."""
    distance = rows.distances[row]
    text, witness = advice(rows.level, rows.scope, distance, evidence)
    known = None if math.isnan(distance) else distance
    return Survivor(*_named(rows, row), size, known, text, witness, drawing)


def undecided(rows: Rows, row: int, size: int, drawing: str) -> Undecided:
    """The undecided class with this first row."""
    has_original = bool(_cell(rows, "verdict", row).strip())
    unstated = "the results give no cause" if has_original else "it has no original"
    return Undecided(*_named(rows, row), size, _cell(rows, "detail", row) or unstated, drawing)
