"""Sorts mutants into classes by the circuits that they build, before any test is run.

Each recorded call is repeated under each mutant of its sites, and the core sorts each circuit that
comes out. A mutant's *signature* lists where it differs from the original, and its class there.
With an empty one it is equivalent, and two with the same one are duplicates.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.options import Equivalence, Level, Measurements, Method
from qcanon.read.readers import read_foreign
from qcanon.source.coverage import Reach
from qcanon.source.edits import SourceEdit
from qcanon.source.memory import Memory, digest
from qcanon.source.sites import SiteKey
from qcanon.source.workers.calls import Call, Obstacle
from qcanon.source.workers.pictures import Lowered, Picture
from qcanon.source.workers.pool import Pool
from qcanon.source.workers.protocol import Job
from qcanon.source.workers.repeating import Check, Repeat


class Fate(NamedTuple):
    """What the circuits say of one mutant. With no field set, it has to be run."""

    proof: str | None = None
    """Why it is equivalent."""
    duplicate_of: str | None = None
    obstacle: str | None = None
    """Why its circuits could not be compared."""


class Difference(NamedTuple):
    """A circuit that a mutant does not build as the original does."""

    call: Call
    original: Lowered
    mutant: Lowered
    is_first: bool
    """Whether it is the call's first circuit, which is its result if it returns one."""


class Question(NamedTuple):
    """What the core is asked, and what it may spend."""

    equivalence: Equivalence
    budget: float
    memory: int

    def about(self, circuit: Lowered) -> Equivalence:
        """A gate may stand anywhere in a circuit, so only its whole operator will do."""
        if not circuit.is_gate:
            return self.equivalence
        return Equivalence(Level.UNITARY, False, Measurements.KEEP, self.equivalence.tolerance)

    def classes(self, original: Lowered, others: Sequence[Lowered]) -> list[int | None]:
        """The class of each of the others: 0 is the original's, and None is not known."""
        try:
            named = [(f"{k:09}", one.for_core()) for k, one in enumerate(others)]
            corpus = _core.Corpus(named, ("original", original.for_core()), read_foreign)
            options = self.about(original).for_core()
            table = _core.dedup(corpus, options, Method.FULL, self.budget, self.memory, 1, None)
        except QcanonError:
            return [None] * len(others)
        rows = sorted(zip(*map(table.texts, ("mutant", "verdict", "class")), strict=True))
        return [None if verdict == "error" else int(number) for _, verdict, number in rows]


def _each(pool: Pool, job: Callable[[int], Job], count: int) -> list[Any]:
    """A message for each of some items, from jobs that start at a given one. An item at which a
    job crashes or hangs gets None, and a new job goes on after it."""
    messages: list[Any] = []
    while len(messages) < count:
        messages += pool.run(job(len(messages))).messages
        messages += [None] * (len(messages) < count)
    return messages


class Triage:
    """The fates of a run's mutants."""

    def __init__(self, pool: Pool, reaches: Mapping[SiteKey, Reach], question: Question) -> None:
        self._pool, self._reaches, self._question = pool, reaches, question
        self._pictures: dict[str, Picture] = {}

    def groups(self, edits: Sequence[SourceEdit]) -> list[list[SourceEdit]]:
        """The mutants that tests reach, with those of sites that share a call together."""
        leader = {site: site for site in self._reaches}

        def find(site: SiteKey) -> SiteKey:
            while leader[site] != site:
                site = leader[site] = leader[leader[site]]
            return site

        first_site: dict[str, SiteKey] = {}
        for site, reach in self._reaches.items():
            for key in reach.calls:
                leader[find(site)] = find(first_site.setdefault(key, site))
        groups = defaultdict(list)
        for edit in edits:
            if edit.site.key in self._reaches:
                groups[find(edit.site.key)].append(edit)
        return list(groups.values())

    def remembered(
        self, group: list[SourceEdit], memory: Memory, footprints: Mapping[str, str]
    ) -> dict[str, Fate]:
        """The fates of a group, from an earlier run if nothing has changed for it."""
        reaches = [self._reaches[site] for site in dict.fromkeys(edit.site.key for edit in group)]
        rests_on = [
            ([footprints[test] for test in one.tests], sorted(one.calls), one.obstacle)
            for one in reaches
        ]
        key = digest("triage", self._question, [edit.id for edit in group], rests_on)
        if memory.get(key) is None:
            memory.put(key, self._fates(group))
        return {name: Fate(*fields) for name, fields in memory.get(key).items()}

    def _obstacle(self, reach: Reach, known: dict[str, Obstacle]) -> Obstacle | None:
        """Checks that the calls of a site can be repeated, and keeps their pictures."""
        if reach.obstacle is not None:
            return reach.obstacle
        new = [key for key in reach.calls if key not in self._pictures and key not in known]
        calls = [reach.calls[key] for key in new]
        found = _each(self._pool, lambda start: Check(calls[start:]), len(calls))
        for key, one in zip(new, found, strict=True):
            if isinstance(one, Picture):
                self._pictures[key] = one
            else:
                known[key] = one or Obstacle.VARIES
        return next((known[key] for key in reach.calls if key in known), None)

    def _repeat(self, edits: Sequence[SourceEdit]) -> list[list[Picture] | None]:
        calls, patches = (
            list(self._reaches[edits[0].site.key].calls.values()),
            [one.patch for one in edits],
        )
        return _each(self._pool, lambda start: Repeat(calls, patches[start:]), len(edits))

    def _fates(self, group: list[SourceEdit]) -> dict[str, Fate]:
        by_site, obstacles = defaultdict(list), dict[str, Obstacle]()
        for edit in group:
            by_site[edit.site.key].append(edit)
        fates, by_call = dict[str, Fate](), defaultdict[str, dict[str, Picture]](dict)
        circuits: dict[str, int] = {}
        for site, edits in by_site.items():
            reach = self._reaches[site]
            obstacle = self._obstacle(reach, obstacles)
            repeated = [] if obstacle else self._repeat(edits)
            # Its circuit may leave by a way that no picture shows, such as a file.
            if not obstacle and repeated == [[self._pictures[k] for k in reach.calls]] * len(edits):
                obstacle = Obstacle.HIDDEN
            if obstacle:
                fates |= dict.fromkeys((edit.id for edit in edits), Fate(obstacle=obstacle.value))
                continue
            for edit, pictures in zip(edits, repeated, strict=True):
                fates[edit.id] = Fate()
                if pictures is not None:
                    circuits[edit.id] = sum(len(picture.circuits) for picture in pictures)
                    for key, picture in zip(reach.calls, pictures, strict=True):
                        by_call[key][edit.id] = picture

        signatures: dict[str, list[object]] = {name: [] for name in circuits}
        for key, pictures_by_name in by_call.items():
            for name, difference in self._differences(self._pictures[key], pictures_by_name):
                signatures[name].append((key, difference))
        firsts: dict[tuple[object, ...], str] = {}
        for name, signature in signatures.items():
            if not signature:
                fates[name] = Fate(proof=self._proof(circuits[name]))
            elif (first := firsts.setdefault(tuple(signature), name)) != name:
                fates[name] = Fate(duplicate_of=first)
        return fates

    def _differences(
        self, original: Picture, mutants: Mapping[str, Picture]
    ) -> Iterator[tuple[str, object]]:
        """How mutants differ in one call. One that is in no known class differs by its name."""
        alike = {name: one for name, one in mutants.items() if one.rest == original.rest}
        yield from ((name, name) for name in mutants if name not in alike)
        for index, circuit in enumerate(original.circuits):
            changed = {
                n: one.circuits[index] for n, one in alike.items() if one.circuits[index] != circuit
            }
            classes = self._question.classes(circuit, list(changed.values())) if changed else []
            for name, number in zip(changed, classes, strict=True):
                if number != 0:
                    yield name, name if number is None else (index, number)

    def _proof(self, circuits: int) -> str:
        level, scope = self._question.equivalence.level, self._question.equivalence.scope
        which = "the one circuit" if circuits == 1 else f"each of the {circuits:,} circuits"
        return f"Proved equivalent: {which} that the tests build here has {scope.meaning(level)}."

    def differences_of(self, edit: SourceEdit) -> list[Difference]:
        """The circuits that a mutant builds otherwise, the smallest first."""
        reach = self._reaches[edit.site.key]
        if self._obstacle(reach, {}) or (pictures := self._repeat([edit])[0]) is None:
            return []
        found = [
            Difference(call, a, b, index == 0)
            for (key, call), picture in zip(reach.calls.items(), pictures, strict=True)
            for index, (a, b) in enumerate(
                zip(self._pictures[key].circuits, picture.circuits, strict=False)
            )
            if a != b and self._question.classes(a, [b]) not in ([0], [None])
        ]
        return sorted(found, key=lambda one: (one.call.literal is None, one.original.qubits))
