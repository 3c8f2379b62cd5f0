"""Compares survivors with their originals again, where the files can still be found.

Results record their original and their options. A mutant that still has its row's hash under those
options is the file that was judged.

The easiest test to write prepares a basis state and counts outcomes. So that is sought first, and
other inputs only where it fails, always among those that the run allows.
"""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from qcanon import _core
from qcanon.equivalence.comparison import Comparison, MeasurementsWitness, OutcomeWitness
from qcanon.errors import QcanonError, QcanonWarning
from qcanon.options import DEFAULT_TOLERANCE, Equivalence, Level, Measurements, Method, Scope
from qcanon.read.files_read import note
from qcanon.read.readers import read_foreign
from qcanon.read.sources import Source, to_input
from qcanon.reporting.rows import Rows
from qcanon.results.run import equivalence_of
from qcanon.verdicts import Verdict

BUDGET = 2e7
"""The work for one comparison, in amplitude updates."""
_MEMORY = 256
# A basis input that needs more shots than this gives way to another input that needs fewer.
_FEW_SHOTS = 1000


class Evidence(NamedTuple):
    """A survivor against its original."""

    at_level: Comparison
    at_outcome: Comparison | None
    """The easiest way found to show the difference by counts. It is `equivalent` only if counts
    show nothing on any input that the run allows."""


class Pair(NamedTuple):
    """A mutant's original, the mutant, and what its run meant by equivalent."""

    a: _core.Circuit
    b: _core.Circuit
    equivalence: Equivalence


class _Recorded(NamedTuple):
    """The cells of a survivor's row that lead back to its run."""

    path: str
    hash: str
    original: str
    options: str


def _holders(path: str) -> list[str]:
    """The file or archive that holds a mutant, and the folder of originals beside it, if any."""
    folders = Path(path).parents
    if not os.path.isfile(path):
        return [
            path[: path.index(one.name) + len(one.name)] for one in folders if os.path.isfile(one)
        ]
    roots = [one.parent for one in folders if one.name.lower() == "mutated_programs"]
    beside = (one for root in roots[:1] for one in root.iterdir())
    return [path, *(str(one) for one in beside if one.name.lower() == "origin_programs")]


def _pairs(
    paths: Iterable[str], folder: str, original: Source | None
) -> Iterator[tuple[str, _core.Circuit, _core.Circuit]]:
    """Each path that is found, as it stands or from `folder`, with its original and its circuit."""
    wanted, inputs, located = dict[str, str](), dict[str, None](), set[str]()
    for path, base in product(paths, ("", folder)):
        with suppress(OSError, ValueError):
            file = os.path.join(base, _core.text_path(path))
            if path not in located and (holders := _holders(file)):
                located.add(path)
                wanted[_core.path_text(os.path.abspath(file))] = path
                inputs |= dict.fromkeys(map(os.path.abspath, holders))
    first = None if original is None else to_input(original, "original")
    try:
        with warnings.catch_warnings():
            # The run has already said what it passed over.
            warnings.simplefilter("ignore", QcanonWarning)
            corpus = _core.Corpus(list(inputs), first, read_foreign)
    except QcanonError:
        return
    note(corpus.files())
    for program, (_, origin, _) in enumerate(corpus.programs()):
        members = enumerate(corpus.paths(program) if origin else ())
        if found := [(member, wanted[path]) for member, path in members if path in wanted]:
            with suppress(QcanonError):
                circuit = corpus.circuit(program, None)
                for member, path in found:
                    with suppress(QcanonError):
                        yield path, circuit, corpus.circuit(program, member)


def _compare(a: _core.Circuit, b: _core.Circuit, equivalence: Equivalence) -> Comparison:
    fields = _core.compare(a, b, equivalence.for_core(), Method.FULL, (BUDGET, _MEMORY), None)
    return Comparison._from_core(fields, equivalence)


def _inputs_to_count_on(equivalence: Equivalence) -> list[str | None]:
    """The basis states among a run's inputs, and then all its inputs. None is all zeros."""
    allowed = equivalence.inputs or ("any" if equivalence.level is Level.UNITARY else None)
    if allowed is not None and allowed.startswith("any"):
        return [allowed.replace("any", "basis", 1), allowed]
    labels = equivalence.scope.labels
    basis = [label for label in labels if not label.strip("01")]
    return [f"states:{','.join(basis)}", allowed] if 0 < len(basis) < len(labels) else [allowed]


def _shots(counts: Comparison) -> float:
    return counts.witness.shots if isinstance(counts.witness, OutcomeWitness) else math.inf


def evidence(a: _core.Circuit, b: _core.Circuit, equivalence: Equivalence) -> Evidence:
    """How `b` differs from its original `a`, from at most four comparisons of `BUDGET` each.

    Raises:
        QcanonError: If the inputs or the observed qubits do not fit `a`.
    """
    at_level = _compare(a, b, equivalence)
    if isinstance(at_level.witness, MeasurementsWitness):
        return Evidence(at_level, None)
    counting = equivalence._replace(level=Level.OUTCOME)
    is_free = equivalence.measurements is not Measurements.ALL and equivalence.observe is None
    if is_free and equivalence.level is not Level.OUTCOME:
        measures = any(op[0] == "measure" for op in a.ops())
        counting = counting._replace(measurements=Measurements("keep" if measures else "all"))

    def count_on(inputs: str | None) -> Comparison:
        asked = counting._replace(inputs=inputs)
        return at_level if asked == equivalence else _compare(a, b, asked)

    tried = []
    for inputs in _inputs_to_count_on(equivalence):
        tried.append(count_on(inputs))
        if tried[-1].verdict is Verdict.UNKNOWN and (inputs or "").startswith("basis"):
            # All zeros is one of these states, and may be in reach where all of them are not.
            tried.insert(0, count_on(None))
        if min(map(_shots, tried)) <= _FEW_SHOTS:
            break
    best = min(tried, key=_shots)
    # With no outcome to count, only the widest inputs can tell that there is none.
    return Evidence(at_level, best if isinstance(best.witness, OutcomeWitness) else tried[-1])


def _candidates(level: Level, scope: Scope, options: str) -> list[Equivalence]:
    """What the row's run meant by equivalent. A file without `options` may have any usual ones."""
    if options:
        return [equivalence_of(level, options)]
    tolerances = dict.fromkeys([DEFAULT_TOLERANCE, *(float(f"1e-{n}") for n in range(2, 13))])
    usual = product(tolerances, (False, True), Measurements)
    return [
        Equivalence(level, relabel, kept, tolerance, *scope)
        for tolerance, relabel, kept in usual
        if scope.observe is None or kept is not Measurements.ALL
    ]


def _original_file(recorded: str, folder: str) -> str | None:
    """The original, unless the layout of an archive leads to it from its mutants."""
    path = _core.text_path(recorded)
    exists = os.path.isfile if "origin_programs" in path.lower() else _holders
    with suppress(OSError, ValueError):
        return next(filter(exists, (path, os.path.join(folder, path))), None) if path else None
    return None


def find_pairs(
    rows: Rows, chosen: Iterable[int], original: Source | None
) -> Iterator[tuple[int, Pair]]:
    """Each chosen row whose mutant is found and still has its hash, with its two circuits."""
    if rows.level is None:
        return
    folder = os.path.dirname(rows.table.path)
    cells = list(map(rows.table.texts, _Recorded._fields))
    by_original: dict[str | None, dict[str, tuple[int, _Recorded]]] = {}
    for row in chosen:
        recorded = _Recorded(*(column[row] for column in cells))
        if recorded.path:
            file = _original_file(recorded.original, folder) if original is None else None
            by_original.setdefault(file, {})[recorded.path] = row, recorded
    for file, by_path in by_original.items():
        for path, a, b in _pairs(by_path, folder, file or original):
            row, recorded = by_path[path]
            with suppress(ValueError):
                for equivalence in _candidates(rows.level, rows.scope, recorded.options):
                    if _core.Canonical(b, equivalence.for_core()).hash() == recorded.hash:
                        yield row, Pair(a, b, equivalence)
                        break
