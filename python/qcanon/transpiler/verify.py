"""Holding the transpiler's claims against the core's own decision.

Each row in class 0 claims that its mutant is equivalent to the original, and each later member of
another class that it is equivalent to the first. One run of the full method on those mutants
settles nearly all of them; duplicates that it leaves apart are then compared in pairs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Method
from qcanon.transpiler.survey import Program
from qcanon.verdicts import Verdict

_WORDS = {Verdict.EQUIVALENT: "true", Verdict.DISTINCT: "false"}


def _claims(classes: Sequence[str]) -> dict[int, int | None]:
    """The mutant that each is said to equal, or None for the original."""
    first: dict[str, int | None] = {"0": None}
    pairs = ((n, first.setdefault(label, n)) for n, label in enumerate(classes) if label)
    return {mutant: other for mutant, other in pairs if mutant != other}


def check_claims(
    columns: dict[str, list[str]],
    programs: Sequence[Program],
    corpus: _core.Corpus,
    options: _core.Options,
    budget: float,
    memory: int,
    jobs: int | None,
    progress: Callable[[int, int], object] | None,
) -> None:
    """Adds the column `verified`, and says in `detail` why a claim is not `true`."""
    verified = columns["verified"] = [""] * len(columns["path"])
    claims = [_claims([columns["class"][row] for row in program.rows]) for program in programs]
    parts = [
        (number, sorted({*pairs, *(other for other in pairs.values() if other is not None)}))
        for number, pairs in enumerate(claims)
        if pairs
    ]
    if not parts:
        return
    chosen = corpus.select(parts)
    table = _core.dedup(chosen, options, Method.FULL, budget, memory, jobs or 0, progress)
    decided = zip(*map(table.texts, ("class", "verdict", "distance", "detail")), strict=True)
    for number, mutants in parts:
        rows = programs[number].rows
        found = {mutant: next(decided) for mutant in mutants}
        for mutant, other in claims[number].items():
            row = rows[mutant]
            label, verdict, distance, detail = found[mutant]
            if other is None:
                columns["distance"][row] = distance
            elif label and label == found[other][0]:
                verdict = Verdict.EQUIVALENT
            else:
                a, b = corpus.circuit(number, other), corpus.circuit(number, mutant)
                verdict, distance, detail = _compare(a, b, options, budget, memory)
            verified[row] = _WORDS.get(Verdict(verdict), "unknown")
            name = "the original" if other is None else columns["path"][rows[other]]
            if verdict == Verdict.DISTINCT:
                apart = f", at distance {float(distance):.3g}" if distance else ""
                columns["detail"][row] = f"false claim: it is distinct from {name}{apart}"
            elif verdict != Verdict.EQUIVALENT:
                columns["detail"][row] = f"not verified against {name}: {detail}"


def _compare(
    a: _core.Circuit, b: _core.Circuit, options: _core.Options, budget: float, memory: int
) -> tuple[str, str, str]:
    """The verdict, distance and detail, as a table would have them."""
    try:
        result = _core.compare(a, b, options, Method.FULL, (budget, memory), None)
    except QcanonError as error:
        return Verdict.UNKNOWN, "", error.message
    distance = result["distance"]
    return result["verdict"], "" if distance is None else repr(distance), result["detail"]
