"""A table of kills, matched to the rows of a run.

A plain table names each mutant. The QMutBench study's gives an operator, a gate and a position
instead, which are the parts of the mutant's file name: `Position` is the number in that name, and
`Gate` the gate in it. So both forms are matched by name.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from functools import cache

from qcanon.errors import QcanonError
from qcanon.read.tables import Table, read_table
from qcanon.results.program_names import spelling_of

_PLAIN = ("program", "mutant", "killed")
_STUDY = ("origin_program", "operator", "gate", "position", "killed")
_KILLED = {
    **dict.fromkeys(("survivor", "survived", "alive"), False),
    **dict.fromkeys(("killed", "woo", "opo"), True),
}
_OPERATORS = {
    f"{word}{suffix}": word for word in ("add", "remove", "replace") for suffix in ("", "gate")
}
_EXTENSION = re.compile(r"\.(?:qasm[23]?|qpy|py)$", re.IGNORECASE)
_MUSKIT_NAME = re.compile(
    r"[\d_]*(add|remove|replace)gate_(?:([a-z][a-z\d]*)_)??(?:ingap_|inpositionofgate_)?(\d+)_?"
)


def _stem(name: str) -> str:
    return _EXTENSION.sub("", name.replace("\\", "/").rpartition("/")[2])


def _edit(operator: str, gate: str, position: float) -> str:
    return f"{operator} {'gate' if operator == 'remove' else gate.lower()} at {position:.10g}"


def _named_edit(mutant: str) -> str:
    found = _MUSKIT_NAME.fullmatch(_stem(mutant).lower())
    return _edit(found[1], found[2] or "", int(found[3])) if found else mutant


def _keys(table: Table, by_edit: bool, spell: Callable[[str], str]) -> Iterator[str]:
    if "mutant" in table and "program" in table:
        programs = table.names("program")
        mutants = map(cache(_named_edit if by_edit else _stem), table.names("mutant"))
    else:
        programs = table.names("origin_program")
        operators = table.choices("operator", _OPERATORS, "Add, Remove or Replace")
        mutants = map(cache(_edit), operators, table.names("gate"), table.numbers("position"))
    return map("{}/{}".format, map(spell, map(cache(_stem), programs)), mutants)


def read_kills(path: str | os.PathLike[str], results: Table) -> tuple[list[bool | None], list[str]]:
    """For each row of the results, whether it was killed, or None if untested; and warnings.

    Raises:
        QcanonError: If the table cannot be read, fits no mutant, or has a row that fits two.
    """
    table = read_table(path, _PLAIN, _STUDY, keep=())
    by_edit = not all(column in table for column in _PLAIN)
    spell = spelling_of(map(_stem, set(results.names("program"))))
    recorded: dict[str, bool] = {}
    conflicts: dict[str, None] = {}
    kills = table.truths("killed", _KILLED)
    for key, kill in zip(_keys(table, by_edit, spell), kills, strict=True):
        if kill is not None and recorded.setdefault(key, kill) != kill:
            recorded[key], conflicts[key] = True, None
    if not recorded:
        raise QcanonError("invalid", "has nothing under killed; write true or false", table.path)

    keys = list(_keys(results, by_edit, spell))
    rows: dict[str, int] = {}
    for row, key in enumerate(keys):
        if key in recorded and (first := rows.setdefault(key, row)) != row:
            message = f"{key} in {table.path} fits both this mutant and the one on line"
            raise results.error(row, f"{message} {results.lines[first]}; name them apart")
    strays = [key for key in recorded if key not in rows]
    if not rows:
        way = "use the columns program, mutant, killed" if by_edit else "use the same names"
        message = f"fits no mutant: it has {strays[0]} and the results have {keys[0]}; {way}"
        raise QcanonError("invalid", message, table.path)

    untested = [key for key in keys if key not in recorded]
    doubts = (
        ("Mutants with no record in the kills, left out of the scores", untested),
        ("Mutants in the kills that are not in the results, left out", strays),
        ("Mutants recorded both as killed and not, taken as killed", list(conflicts)),
    )
    warnings = [f"{words}: {len(some):,}, such as {some[0]}." for words, some in doubts if some]
    return list(map(recorded.get, keys)), warnings
