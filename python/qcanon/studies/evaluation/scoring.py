"""`evaluate`: which mutants to score, and each set of results scored on those same mutants."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, TypeVar

from qcanon.errors import QcanonError
from qcanon.read.files_read import recording
from qcanon.read.tables import Table
from qcanon.read.tables.frames import is_frame
from qcanon.reporting.counts import position_parts
from qcanon.results.estimates import family_of
from qcanon.results.kill_tables import KillsLike
from qcanon.results.reading import TableSource, level_of, scope_of, verdicts_of
from qcanon.results.table import Results
from qcanon.studies.evaluation import sources
from qcanon.studies.evaluation.figures import FEATURES, Evaluation
from qcanon.verdicts import Verdict

_T = TypeVar("_T")

DEFAULT_SAME = 1e-10
DEFAULT_APART = 1e-6


@recording()
def evaluate(
    results: TableSource | Iterable[TableSource] | Mapping[str, TableSource],
    *,
    labels: TableSource,
    survivors: KillsLike | None = None,
    same: float = DEFAULT_SAME,
    apart: float = DEFAULT_APART,
    seed: int = 0,
) -> Evaluation:
    """Scores the verdicts of one or more runs of `dedup` against labels.

    Rows are matched by `program` and `mutant`, and by `path` where several share those.
    A positive is a verdict of `equivalent`; `distinct`,
    `unknown` and `error` are negatives. Only the mutants that have a label, and a verdict in all
    the results, are scored, so that the scores can be compared; each score counts the rest.

    Args:
        results: Results files, data frames or `Results`: one, several, or a dict of them by name.
        labels: A table with true or false under `equivalent`; or with distances, under the name of
            the results' level or `distance`; or the results of the full method.
        survivors: Score only these mutants: those that survive in kills of any form that `report`
            takes; those in a table of only `program` and `mutant`; or those in a `.txt` file with
            a path on each line. One that any table records as killed is no survivor.
        same: A distance up to this is a label of equivalent.
        apart: A distance from this up is a label of distinct. One between the two is no label.
        seed: Of the bootstrap over families.

    Raises:
        QcanonError: If a table cannot be read, the levels, inputs or observed qubits differ, or
            nothing is left to score.
    """
    from qcanon.studies.evaluation.counting import Grouping, overlap, score

    if not 0 <= same <= apart:
        raise QcanonError("option", f"same is {same} and apart is {apart}; need 0 ≤ same ≤ apart")
    if seed < 0:
        raise QcanonError("option", f"the seed is {seed}; give 0 or more")
    tables = {name: sources.read_results(one, name) for name, one in _named(results).items()}
    levels = {level for table in tables.values() if (level := level_of(table))}
    if len(levels) > 1:
        message = f"the results are at the levels {', '.join(sorted(levels))}; use one level"
        raise QcanonError("invalid", message)
    level = levels.pop() if levels else None
    scopes = {scope for table in tables.values() if (scope := scope_of(table)) is not None}
    if len(scopes) > 1:
        message = f"the results are under {' and under '.join(sorted(map(str, scopes)))}"
        raise QcanonError("invalid", f"{message}; evaluate one at a time")
    scope = scopes.pop() if scopes else None
    label_table, truths = sources.read_labels(labels, level, scope, same, apart)
    label_rows, keyed = sources.matched(label_table, list(tables.values()))
    listed = (
        None
        if survivors is None
        else sources.read_survivors(survivors, list(tables.values()), keyed)
    )

    rows = dict(zip(tables, keyed, strict=True))
    verdicts = {name: verdicts_of(table) for name, table in tables.items()}
    keys, left_out = _select(rows, verdicts, label_rows, truths, listed)
    chosen = {name: [rows[name][key] for key in keys] for name in tables}
    label_chosen = [label_rows[key] for key in keys]
    equivalent = [bool(truths[row]) for row in label_chosen]
    described = [(label_table, label_chosen), *((tables[name], chosen[name]) for name in tables)]
    features = {feature: Grouping.of(cells) for feature, cells in _features(described)}

    scores, found = {}, []
    for name, table in tables.items():
        own = _take(verdicts[name], chosen[name])
        bases = _take(sources.bases_of(table), chosen[name])
        scores[name] = score(keys, equivalent, own, bases, features, left_out[name], seed)
        found.append([verdict is Verdict.EQUIVALENT for verdict in compress(own, equivalent)])
    return Evaluation(
        level=level,
        mutants=len(keys),
        families=len(features["family"].values),
        scores=scores,
        overlap=overlap(tuple(compress(tables, by)) for by in zip(*found, strict=True)),
        warnings=tuple(_warnings(equivalent, listed, keys)),
        inputs=scope.inputs if scope else None,
        observe=scope.observe if scope else None,
    )


def _take(cells: Sequence[_T], rows: Iterable[int]) -> list[_T]:
    return list(map(cells.__getitem__, rows))


def _named(
    results: TableSource | Iterable[TableSource] | Mapping[str, TableSource],
) -> Mapping[str, TableSource]:
    if not isinstance(results, Mapping):
        is_one = isinstance(results, str | os.PathLike | Results) or is_frame(results)
        listed: Any = [results] if is_one else results
        results = {
            os.fspath(one) if isinstance(one, str | os.PathLike) else f"results-{number}": one
            for number, one in enumerate(listed, 1)
        }
    if not results:
        raise QcanonError("option", "there are no results; give one or more")
    return results


def _select(
    rows: Mapping[str, dict[str, int]],
    verdicts: Mapping[str, list[Verdict | None]],
    label_rows: dict[str, int],
    truths: list[bool | None],
    survivors: sources.Survivors | None,
) -> tuple[list[str], dict[str, dict[str, int]]]:
    """The mutants to score, and for each set of results how many rows were left out, and why."""
    usable: dict[str, list[str]] = {}
    left_out = {name: Counter[str]() for name in rows}
    for name, own in rows.items():
        usable[name] = []
        for key, verdict in zip(own, verdicts[name], strict=True):
            if survivors is not None and key not in survivors.keys:
                left_out[name]["not among the survivors"] += 1
            elif verdict is None:
                left_out[name]["without a verdict"] += 1
            elif (row := label_rows.get(key)) is None:
                left_out[name]["not in the labels"] += 1
            elif truths[row] is None:
                left_out[name]["with an undecided label"] += 1
            else:
                usable[name].append(key)
    keys, *others = usable.values()
    for other in map(set, others):
        keys = [key for key in keys if key in other]
    for name, own_keys in usable.items():
        left_out[name]["not in all the results"] = len(own_keys) - len(keys)
    reasons = {name: dict(+counts) for name, counts in left_out.items()}
    if not keys:
        name = next(iter(rows))
        why = ", ".join(f"{count:,} {reason}" for reason, count in reasons[name].items())
        message = (
            f"no mutant is left to score ({why}); rows are matched by program and mutant, as in "
            f"{next(iter(rows[name]))} here and {next(iter(label_rows))} in the labels"
        )
        raise QcanonError("invalid", message, name)
    return keys, reasons


def _features(tables: Sequence[tuple[Table, list[int]]]) -> Iterator[tuple[str, list[str]]]:
    """Each feature's value for each mutant, from the first table that gives one."""
    for feature in FEATURES:
        # The labels may spell programs, and count positions, in their own way.
        asked = tables[1:] if feature in ("program", "position") else tables
        columns = [_take(_cells(table, feature), rows) for table, rows in asked if feature in table]
        if feature == "family":
            programs = _take(tables[0][0].names("program"), tables[0][1])
            families = {name: family_of(name.removesuffix(".qasm")) for name in set(programs)}
            columns.append([families[program] for program in programs])
        if columns:
            cells = columns[0]
            for other in columns[1:]:
                cells = [cell or fallback for cell, fallback in zip(cells, other, strict=True)]
            yield feature, cells


def _cells(table: Table, feature: str) -> list[str]:
    if feature == "position":
        return position_parts(table)
    if feature not in ("qubits", "depth"):
        return table.names(feature)
    sizes = table.numbers(feature)
    show = _depth_range if feature == "depth" else str
    shown = {size: show(int(size)) for size in set(sizes) if not math.isnan(size)}
    return [shown.get(size, "") for size in sizes]


def _depth_range(depth: int) -> str:
    """Depths are nearly as many as programs, so they are grouped by powers of two."""
    if depth < 2:
        return str(depth)
    start = 1 << depth.bit_length() - 1
    return f"{start}-{2 * start - 1}"


def _warnings(
    equivalent: list[bool], survivors: sources.Survivors | None, keys: list[str]
) -> Iterator[str]:
    if all(equivalent):
        yield (
            "no scored mutant is labelled distinct, so precision cannot fail; "
            "results used as labels must come from --method full"
        )
    if not any(equivalent):
        yield "no scored mutant is labelled equivalent, so recall cannot be measured"
    if survivors is None:
        return
    if absent := survivors.keys.difference(keys).union(survivors.strays):
        yield f"survivors that were not scored: {len(absent):,}, such as {min(absent)}"
    if unread := survivors.passed_over:
        yield f"files not named as tables, left unread: {len(unread):,}, such as {unread[0]}"
