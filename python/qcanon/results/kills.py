"""Tables of kills, matched to the rows of a run. A mutant is killed if any table says so.

A plain table names each mutant. The QMutBench study's gives an operator, a gate and a position
instead, which are the parts of the mutant's file name: `Position` is the number in that name, and
`Gate` the gate in it. So every form is matched by name: each record is filed under its way of
naming, and the results are named in each way that occurs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache, cached_property
from itertools import repeat

from qcanon.errors import QcanonError
from qcanon.read.tables import Table
from qcanon.results.kill_tables import KEYED, LISTED, PLAIN, KillsLike, tables_of
from qcanon.results.program_names import spelling_of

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


class _Naming(Enum):
    """How a record names its mutant."""

    PROGRAM_AND_MUTANT = auto()
    EDIT = auto()
    PATH = auto()
    MUTANT = auto()
    """By its name alone, which only one program may have."""
    IN_EVERY_PROGRAM = auto()
    """By its name alone, in a plain list of survivors."""


def _stem(name: str) -> str:
    return _EXTENSION.sub("", name.replace("\\", "/").rpartition("/")[2])


def _edit(operator: str, gate: str, position: float) -> str:
    return f"{operator} {'gate' if operator == 'remove' else gate.lower()} at {position:.10g}"


def _named_edit(mutant: str) -> str:
    found = _MUSKIT_NAME.fullmatch(_stem(mutant).lower())
    return _edit(found[1], found[2] or "", int(found[3])) if found else mutant


class Kills:
    """What some tables record of the mutants of one or more runs.

    Raises:
        QcanonError: If a table cannot be read, or says of no mutant whether it was killed.
    """

    def __init__(self, kills: KillsLike, runs: Sequence[Table], are_survivors: bool) -> None:
        self._runs = runs
        programs = {program for run in runs for program in run.names("program")}
        self._spell = spelling_of(map(_stem, programs))
        self._killed: dict[_Naming, dict[str, bool]] = {}
        self._matched: dict[_Naming, set[str]] = {}
        self.sources: list[str] = []
        """The name of each table."""
        self.conflicts: dict[str, None] = {}
        """The mutants that one table records both ways. Two tables may well be of two tests."""
        self.passed_over: list[str] = []
        """The files in a folder that are no tables."""
        for table in tables_of(kills, are_survivors, self.passed_over):
            self._add(table)

    @cached_property
    def _paths(self) -> set[str]:
        return {path for run in self._runs for path in run.texts("path") if path}

    def _joined(self, programs: list[str], mutants: Iterator[str]) -> Iterator[str]:
        return map("{}/{}".format, map(self._spell, map(cache(_stem), programs)), mutants)

    def _of_text(self, text: str, is_listed: bool) -> tuple[_Naming, str]:
        """A key of a dict or a line of a list: a path, `program/mutant`, or only a mutant."""
        if not is_listed and text in self._paths:
            return _Naming.PATH, text
        parent = _stem(text.replace("\\", "/").rpartition("/")[0])
        if parent.startswith("Mutants_") or (parent and not is_listed):
            program = self._spell(parent.removeprefix("Mutants_"))
            return _Naming.PROGRAM_AND_MUTANT, f"{program}/{_stem(text)}"
        return _Naming.IN_EVERY_PROGRAM if is_listed else _Naming.MUTANT, _stem(text)

    def _records(self, table: Table) -> Iterator[tuple[_Naming, str]]:
        if LISTED in table:
            return (self._of_text(line, True) for line in table.texts(LISTED))
        if KEYED in table:
            pairs = zip(table.names(KEYED), self._names(table), strict=True)
            return (
                self._of_text(key, False) if key else (_Naming.PROGRAM_AND_MUTANT, name)
                for key, name in pairs
            )
        if all(column in table for column in PLAIN[:2]):
            return zip(repeat(_Naming.PROGRAM_AND_MUTANT), self._names(table))
        operators = table.choices("operator", _OPERATORS, "Add, Remove or Replace")
        edits = map(cache(_edit), operators, table.names("gate"), table.numbers("position"))
        return zip(repeat(_Naming.EDIT), self._joined(table.names("origin_program"), edits))

    def _add(self, table: Table) -> None:
        kills = table.truths("killed", _KILLED) if "killed" in table else [False] * len(table)
        own: dict[tuple[_Naming, str], bool] = {}
        for record, kill in zip(self._records(table), kills, strict=True):
            if kill is not None and own.setdefault(record, kill) != kill:
                own[record], self.conflicts[record[1]] = True, None
        if not own and "killed" in table:
            message = "has nothing under killed; write true or false"
            raise QcanonError("invalid", message, table.path)
        for (naming, name), kill in own.items():
            killed = self._killed.setdefault(naming, {})
            killed[name] = kill or killed.get(name, False)
        self.sources.append(table.path)

    def _names(self, table: Table, naming: _Naming = _Naming.PROGRAM_AND_MUTANT) -> list[str]:
        """Each row of a table that has `program` and `mutant`, named in one way."""
        if naming is _Naming.PATH:
            return table.texts("path")
        shorten = _named_edit if naming is _Naming.EDIT else _stem
        mutants = map(cache(shorten), table.names("mutant"))
        if naming in (_Naming.MUTANT, _Naming.IN_EVERY_PROGRAM):
            return list(mutants)
        return list(self._joined(table.names("program"), mutants))

    def names(self, run: Table) -> list[str]:
        """Each row of a run, named as the first table names mutants."""
        return self._names(run, next(iter(self._killed), _Naming.PROGRAM_AND_MUTANT))

    def match(self, run: Table) -> list[bool | None]:
        """For each row of a run, whether it was killed, or None if no table records it.

        Raises:
            QcanonError: If a record fits two rows.
        """
        fates: list[bool | None] = [None] * len(run)
        for naming, killed in self._killed.items():
            rows: dict[str, int] = {}
            for row, name in enumerate(self._names(run, naming)):
                if name not in killed:
                    continue
                first = rows.setdefault(name, row)
                if first != row and naming is not _Naming.IN_EVERY_PROGRAM:
                    source = self.sources[0] if len(self.sources) == 1 else "the kills"
                    way = "give its program too" if naming is _Naming.MUTANT else "name them apart"
                    message = f"{name} in {source} fits both this mutant and the one on line"
                    raise run.error(row, f"{message} {run.lines[first]}; {way}")
                fates[row] = fates[row] or killed[name]
            self._matched.setdefault(naming, set()).update(rows)
        return fates

    def strays(self) -> dict[str, bool]:
        """The records that no `match` has used, and whether each is of a kill."""
        return {
            name: kill
            for naming, killed in self._killed.items()
            for name, kill in killed.items()
            if name not in self._matched.get(naming, ())
        }

    def misfit(self, run: Table) -> QcanonError:
        """The error for kills of which none is of this run."""
        by_edit = next(iter(self._killed)) is _Naming.EDIT
        way = "use the columns program, mutant, killed" if by_edit else "use the same names"
        theirs, ours = next(iter(self.strays())), self.names(run)[:1] or ["none"]
        others = ", nor does any other table" if len(self.sources) > 1 else ""
        message = f"fits no mutant{others}: it has {theirs} and the results have {ours[0]}; {way}"
        return QcanonError("invalid", message, self.sources[0])


def read_kills(kills: KillsLike, results: Table) -> tuple[list[bool | None], list[str]]:
    """For each row of the results, whether it was killed, or None if untested; and warnings.

    Raises:
        QcanonError: If a table cannot be read, none fits any mutant, or a row fits two.
    """
    recorded = Kills(kills, [results], are_survivors=False)
    fates = recorded.match(results)
    if fates.count(None) == len(fates):
        raise recorded.misfit(results)
    names = recorded.names(results) if None in fates else []
    untested = [name for name, fate in zip(names, fates, strict=False) if fate is None]
    doubts = (
        ("Mutants with no record in the kills, left out of the scores", untested),
        ("Mutants in the kills that are not in the results, left out", list(recorded.strays())),
        ("Mutants recorded both as killed and not, taken as killed", list(recorded.conflicts)),
        ("Files among the kills that are not named as tables, left unread", recorded.passed_over),
    )
    warnings = [f"{words}: {len(some):,}, such as {some[0]}." for words, some in doubts if some]
    return fates, warnings
