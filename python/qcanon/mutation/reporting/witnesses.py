"""Compares survivors with their originals again, where the files can still be found.

Results state their level but not their other options. The hash covers those, so finding the
options that give a row's hash both recovers them and shows that the file is unchanged.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from qcanon import _core
from qcanon.equivalence.comparison import Comparison, InputWitness
from qcanon.errors import QcanonError
from qcanon.options import DEFAULT_TOLERANCE, Level, Measurements, Method
from qcanon.read.readers import read_foreign
from qcanon.read.sources import Source, to_input

BUDGET = 2e7
"""The work for one comparison, in amplitude updates."""
_MEMORY = 256
_MOST_SEARCHES = 3
_TOLERANCES = dict.fromkeys([DEFAULT_TOLERANCE, *(float(f"1e-{n}") for n in range(2, 13))])


class Evidence(NamedTuple):
    """A survivor against its original."""

    at_level: Comparison
    at_outcome: Comparison | None
    """Whether counts can show a difference that was found at another level."""


class _Settings(NamedTuple):
    tolerance: float
    relabel: bool
    measurements: Measurements

    def at(self, level: Level) -> _core.Options:
        return _core.Options(level, self.relabel, self.measurements, self.tolerance)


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
            if path not in wanted.values() and (holders := _holders(os.path.join(base, path))):
                wanted[os.path.abspath(os.path.join(base, path))] = path
                inputs |= dict.fromkeys(map(os.path.abspath, holders))
    first = None if original is None else to_input(original, "original")
    try:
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


def _compare(a: _core.Circuit, b: _core.Circuit, level: Level, settings: _Settings) -> Comparison:
    fields = _core.compare(a, b, settings.at(level), Method.FULL, BUDGET, _MEMORY)
    return Comparison._from_core(fields, level)


def _evidence(a: _core.Circuit, b: _core.Circuit, level: Level, settings: _Settings) -> Evidence:
    at_level = _compare(a, b, level, settings)
    if level is Level.OUTCOME or not isinstance(at_level.witness, InputWitness | None):
        return Evidence(at_level, None)
    if settings.measurements is not Measurements.ALL:
        measures = any(op[0] == "measure" for op in a.ops())
        settings = settings._replace(measurements=Measurements("keep" if measures else "all"))
    return Evidence(at_level, _compare(a, b, Level.OUTCOME, settings))


def gather(
    hashes: Mapping[str, str], level: Level, folder: str, original: Source | None
) -> dict[str, Evidence]:
    """The evidence for each mutant, given by path, that is found and still has its hash."""
    every = [_Settings(*one) for one in product(_TOLERANCES, (False, True), Measurements)]
    settings, searches, found = every[0], 0, {}
    for path, a, b in _pairs(hashes, folder, original):
        with suppress(QcanonError):
            for one in [settings, *(every if searches < _MOST_SEARCHES else ())]:
                if _core.Canonical(b, one.at(level)).hash() == hashes[path]:
                    settings = one
                    found[path] = _evidence(a, b, level, settings)
                    break
            else:
                searches += 1
    return found
