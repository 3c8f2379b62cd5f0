"""Results, labels and survivors, each as rows that are known by program and mutant."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from qcanon.errors import QcanonError
from qcanon.options import Level, Scope
from qcanon.read.tables import Table
from qcanon.results.kill_tables import KillsLike
from qcanon.results.kills import Kills
from qcanon.results.program_names import spelling_of
from qcanon.results.reading import KEY, TableSource, level_of, scope_of, table_of, verdicts_of
from qcanon.studies.evaluation.figures import FEATURES
from qcanon.verdicts import Verdict

_TRUTH_COLUMNS = ("equivalent", "label")


def spelling_in(results: Iterable[Table]) -> Callable[[str], str]:
    """Gives a program's name as these results spell it."""
    programs = {program for table in results for program in table.names("program")}
    return spelling_of(program.removesuffix(".qasm") for program in programs)


def _names_of(table: Table, spell: Callable[[str], str] = str) -> list[str]:
    """Each row's `program/mutant`. Neither needs its file's extension, but either may have it."""
    return [
        f"{spell(program.removesuffix('.qasm'))}/{mutant.removesuffix('.qasm')}"
        for program, mutant in zip(*map(table.names, KEY), strict=True)
    ]


def _rows_by_key(table: Table, names: list[str], shared: set[str]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, (name, path) in enumerate(zip(names, table.texts("path"), strict=True)):
        key = f"{name} ({os.path.normpath(path)})" if path and name in shared else name
        if (first := rows.setdefault(key, row)) != row:
            message = f"{key} is also on line {table.lines[first]}; give each mutant one row"
            raise table.error(row, message)
    return rows


def matched(labels: Table, results: Sequence[Table]) -> tuple[dict[str, int], list[dict[str, int]]]:
    """The row of each mutant in the labels and in all the results, by one key.

    That is `program/mutant`, and also the path where some table has several rows of that name.
    """
    names = [_names_of(labels, spelling_in(results)), *map(_names_of, results)]
    shared = {name for own in names for name, count in Counter(own).items() if count > 1}
    tables = zip([labels, *results], names, strict=True)
    first, *others = (_rows_by_key(table, own, shared) for table, own in tables)
    return first, others


def bases_of(table: Table) -> list[tuple[str, ...]]:
    """For each row called equivalent, the basis sets that found it; none if not transpiled."""

    @cache
    def bases(configuration: str, matched: str) -> tuple[str, ...]:
        listed = re.findall(r"basis=(\S+)", configuration)
        if len(set(listed)) < 2:
            return tuple(listed[:1])
        found = (basis for n, basis in enumerate(listed, 1) if str(n) in matched.split())
        return tuple(dict.fromkeys(found)) or ("(a chain through other mutants)",)

    return list(map(bases, table.texts("configuration"), table.texts("matched")))


def read_results(source: TableSource, name: str) -> Table:
    """The columns of a run's results that an evaluation uses."""
    keep = ("level", "options", "configuration", "matched", *FEATURES)
    return table_of(source, name, ["verdict"], (*keep, "path"))


def read_labels(
    source: TableSource, level: Level | None, scope: Scope | None, same: float, apart: float
) -> tuple[Table, list[bool | None]]:
    """The table, and whether each row is equivalent: None if it does not say."""
    is_plain = scope is None or not any(scope)
    distances_under = [level.value, "distance"] if level else ["distance"]
    if not is_plain:
        distances_under.reverse()
    kinds = [*_TRUTH_COLUMNS, "verdict", *distances_under]
    table = table_of(source, "labels", kinds, ("level", "options", "proof", "path", *FEATURES))
    if level and (own := level_of(table)) not in (None, level):
        message = f"has labels at level {own}, but the results are at {level}; use one level"
        raise QcanonError("invalid", message, table.path)
    if scope is not None and (theirs := scope_of(table)) not in (None, scope):
        message = f"has labels under {theirs}, but the results are under {scope}; use the same"
        raise QcanonError("invalid", message, table.path)
    kind = next(kind for kind in kinds if kind in table)
    if kind == level and not is_plain:
        message = (
            f"has distances at level {level} alone, but the results are under {scope}; "
            f"if the column {level} holds for these options, rename it to distance"
        )
        raise QcanonError("invalid", message, table.path)
    if kind in _TRUTH_COLUMNS:
        return table, table.truths(kind, {"equivalent": True, "distinct": False})
    if kind == "verdict":
        if "transpiler" in (proofs := table.names("proof")):
            message = "a transpiler's verdict is no label; use the results of --method full"
            raise table.error(proofs.index("transpiler"), message)
        truths: dict[Verdict | None, bool] = {Verdict.EQUIVALENT: True, Verdict.DISTINCT: False}
        return table, list(map(truths.get, verdicts_of(table)))
    distances = table.numbers(kind)
    for row, distance in enumerate(distances):
        if distance < 0:
            raise table.error(row, f"{kind} is {distance:g}; a distance is 0 or more")
    return table, [True if d <= same else False if d >= apart else None for d in distances]


class Survivors(NamedTuple):
    """The mutants that were tested and not killed."""

    keys: set[str]
    """Each one's `program/mutant`, if it is in some results."""
    strays: list[str]
    """The names of the others."""
    passed_over: list[str]
    """The files in a folder that are no tables."""


def read_survivors(
    source: KillsLike, results: Sequence[Table], rows: Iterable[Iterable[str]]
) -> Survivors:
    """The survivors in tables of kills, in tables that list only survivors, or in plain lists."""
    kills = Kills(source, results, are_survivors=True)
    keys = {
        key
        for table, own in zip(results, rows, strict=True)
        for key, killed in zip(own, kills.match(table), strict=True)
        if killed is False
    }
    strays = [name for name, killed in kills.strays().items() if not killed]
    return Survivors(keys, strays, kills.passed_over)
