"""Compares survivors with their originals again, where the files can still be found.

Results record their original and their options. A mutant that still has its row's hash under those
options is the file that was judged.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from qcanon import _core
from qcanon.equivalence.comparison import Comparison, InputWitness
from qcanon.errors import QcanonError, QcanonWarning
from qcanon.options import DEFAULT_TOLERANCE, Equivalence, Level, Measurements, Method, Scope
from qcanon.read.readers import read_foreign
from qcanon.read.sources import Source, to_input
from qcanon.results.run import equivalence_of

BUDGET = 2e7
"""The work for one comparison, in amplitude updates."""
_MEMORY = 256


class Evidence(NamedTuple):
    """A survivor against its original."""

    at_level: Comparison
    at_outcome: Comparison | None
    """Whether counts can show a difference that was found at another level."""


class Recorded(NamedTuple):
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
    wanted, inputs = dict[str, str](), dict[str, None]()
    for path, base in product(paths, ("", folder)):
        with suppress(OSError, ValueError):
            file = os.path.join(base, _core.text_path(path))
            if path not in wanted.values() and (holders := _holders(file)):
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


def _evidence(a: _core.Circuit, b: _core.Circuit, equivalence: Equivalence) -> Evidence:
    at_level = _compare(a, b, equivalence)
    if equivalence.level is Level.OUTCOME or not isinstance(at_level.witness, InputWitness | None):
        return Evidence(at_level, None)
    counting = equivalence._replace(level=Level.OUTCOME)
    if equivalence.measurements is not Measurements.ALL and equivalence.observe is None:
        measures = any(op[0] == "measure" for op in a.ops())
        counting = counting._replace(measurements=Measurements("keep" if measures else "all"))
    return Evidence(at_level, _compare(a, b, counting))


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


def gather(
    rows: Iterable[Recorded], level: Level, scope: Scope, folder: str, original: Source | None
) -> dict[str, Evidence]:
    """The evidence for each mutant that is found and still has its hash, by its path."""
    by_original: dict[str | None, dict[str, Recorded]] = {}
    for row in rows:
        file = _original_file(row.original, folder) if original is None else None
        by_original.setdefault(file, {})[row.path] = row
    found = {}
    for file, by_path in by_original.items():
        for path, a, b in _pairs(by_path, folder, file or original):
            with suppress(ValueError):
                for equivalence in _candidates(level, scope, by_path[path].options):
                    if _core.Canonical(b, equivalence.for_core()).hash() == by_path[path].hash:
                        found[path] = _evidence(a, b, equivalence)
                        break
    return found
