"""The rows of a run, each with its kind (killable, duplicate and so on) and its class."""

from __future__ import annotations

import re
from dataclasses import dataclass

from qcanon.equivalence.question import InputsLike, QubitsLike, question
from qcanon.errors import QcanonError
from qcanon.mutation.qasm import angle_text
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements, Scope, Word
from qcanon.read.tables import Table
from qcanon.results.reading import TableSource, level_of, scope_of, table_of, verdicts_of
from qcanon.verdicts import Verdict

_COLUMNS = ("path", "level", "hash", "class", "proof", "distance", "original", "options")
_EDIT_COLUMNS = ("operator", "gate", "position", "edit")
_LONG_NUMBER = re.compile(r"-?\d{1,3}\.\d{7,}(?:e-\d+)?")


class Kind(Word):
    """What a mutant is to a tester. Each has exactly one kind."""

    KILLABLE = "killable"
    """The first of a class that is proved to differ from the original."""
    DUPLICATE = "duplicate"
    """Equivalent to an earlier mutant."""
    EQUIVALENT = "equivalent"
    UNKNOWN = "unknown"
    """The first of a class that was not decided."""
    ERROR = "error"


@dataclass(frozen=True)
class Rows:
    """A table of results, and lists with an item for each of its rows."""

    table: Table
    level: Level | None
    scope: Scope
    kinds: list[Kind]
    leaders: list[int]
    """The first row of the class. Equivalent and unreadable mutants stand alone."""
    distances: list[float]


def readable(edit: str) -> str:
    """An edit with each long angle as a fraction of pi, or else to six digits."""

    def short(number: re.Match[str]) -> str:
        text = angle_text(float(number[0]))
        return text if "pi" in text else f"{float(number[0]):.6g}"

    return _LONG_NUMBER.sub(short, edit)


def _scope(
    table: Table, level: Level | None, inputs: InputsLike | None, observe: QubitsLike | None
) -> Scope:
    """What the results record, which what is given must match. Older results record nothing."""
    given = question(
        level or Level.STATE, False, Measurements.KEEP, DEFAULT_TOLERANCE, inputs, observe
    ).scope
    recorded = scope_of(table)
    if recorded is None:
        return given
    wanted = Scope(
        recorded.inputs if inputs is None else given.inputs,
        recorded.observe if observe is None else given.observe,
    )
    if wanted != recorded:
        message = (
            f"has verdicts under {recorded}, which do not hold under {wanted}; "
            "run dedup again with the options of the tests"
        )
        raise QcanonError("option", message, table.path)
    return recorded


def read_rows(source: TableSource, inputs: InputsLike | None, observe: QubitsLike | None) -> Rows:
    """Reads results, of which only `program`, `mutant` and `verdict` are needed."""
    table = table_of(source, "results", ["verdict"], (*_COLUMNS, "detail", *_EDIT_COLUMNS))
    verdicts = verdicts_of(table)
    kinds, leaders = list[Kind](), list[int]()
    firsts: dict[tuple[str, str], int] = {}
    classes = zip(table.texts("program"), table.texts("class"), strict=True)
    for row, (verdict, group) in enumerate(zip(verdicts, classes, strict=True)):
        leader = row
        if verdict is Verdict.EQUIVALENT:
            kind = Kind.EQUIVALENT
        elif verdict is Verdict.ERROR:
            kind = Kind.ERROR
        elif group[1] and (leader := firsts.setdefault(group, row)) != row:
            kind = Kind.DUPLICATE
        else:
            kind = Kind.KILLABLE if verdict is Verdict.DISTINCT else Kind.UNKNOWN
        kinds.append(kind)
        leaders.append(leader)
    level = level_of(table)
    scope = _scope(table, level, inputs, observe)
    return Rows(table, level, scope, kinds, leaders, table.numbers("distance"))
