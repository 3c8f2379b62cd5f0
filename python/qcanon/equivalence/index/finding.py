"""`find`: the classes of an index that a circuit belongs to."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from qcanon import _core
from qcanon.equivalence.index.store import Settings, Signature, Store, opened
from qcanon.errors import QcanonError
from qcanon.options import Word, check_resources
from qcanon.read.readers import read_foreign
from qcanon.read.sources import Input, Sources, flatten, name_of, to_input
from qcanon.results.frames import Tabular
from qcanon.verdicts import Verdict

# More candidates than this in a program are first thinned out by their distances from its original.
_FEW = 4
# All the candidates of one circuit share one budget, and until it is found, this many more.
_BUDGETS = (1, 8)
# A circuit that is a small edit of an original needs little to join one of its classes.
_JOINING_SHARE = 1 / 16


class Presence(Word):
    """Whether an index holds a circuit."""

    FOUND = "found"
    """It is proved equivalent to the representative of some class."""
    NEW = "new"
    """It is proved distinct from all of them."""
    UNKNOWN = "unknown"
    ERROR = "error"


class Match(NamedTuple):
    """A class of an index."""

    program: str
    number: int
    """0 is the original's."""
    representative: str
    """The path from which its first member, or the original, was read."""
    members: list[str]
    """The names of its mutants."""

    def __str__(self) -> str:
        count = f"{len(self.members):,} mutant{'s' * (len(self.members) != 1)}"
        name = f" of {self.program}" if self.program else ""
        return f"class {self.number}{name} ({count}), as {self.representative}"


class Lookup(NamedTuple):
    """What `find` found for one circuit."""

    path: str
    status: Presence
    matches: tuple[Match, ...] = ()
    detail: str = ""
    """The cause of `unknown` or `error`."""


@dataclass(frozen=True)
class Lookups(Tabular):
    """The result of `find`: a `Lookup` for each circuit, in order."""

    circuits: tuple[Lookup, ...]

    def __len__(self) -> int:
        return len(self.circuits)

    def __getitem__(self, position: int) -> Lookup:
        return self.circuits[position]

    def __iter__(self) -> Iterator[Lookup]:
        return iter(self.circuits)

    def to_dict(self) -> dict[str, Any]:
        """What `qcanon find --json` prints."""
        keys = ("program", "class", "representative", "members")
        circuits = [
            one._asdict() | {"matches": [dict(zip(keys, m, strict=True)) for m in one.matches]}
            for one in self
        ]
        return {"circuits": circuits}

    def _rows(self) -> list[dict[str, Any]]:
        keys = ("path", "status", "program", "class", "representative", "detail")
        return [
            dict(zip(keys, (one.path, str(one.status), *match, one.detail), strict=True))
            for one in self
            for match in [list(match[:3]) for match in one.matches] or [[None] * 3]
        ]

    def __str__(self) -> str:
        lines = []
        for one in self:
            lines += [f"{one.status} {one.path}", *(f"  {match}" for match in one.matches)]
            lines += [f"  {one.detail}"] if one.status is Presence.UNKNOWN else []
        return "\n".join(lines)


@dataclass(frozen=True)
class _Search:
    """The search for one circuit, which takes the part of the original in every decision."""

    store: Store
    settings: Settings
    path: str
    circuit: _core.Circuit
    jobs: int

    def _decide(
        self, classes: Sequence[tuple[int, int]], budgets: int
    ) -> list[tuple[str, str, str]]:
        """The verdict, distance and detail of each class's representative."""
        if not classes:
            return []
        programs = {id: self.store.program(id) for id in {id for id, _ in classes}}
        files = [self.store.representative(programs[id], number) for id, number in classes]
        corpus = _core.Corpus(files, (self.path, self.circuit), read_foreign)
        table = self.settings.decide(corpus, self.jobs, min(1.0, budgets / len(files)))
        return list(zip(*map(table.texts, ("verdict", "distance", "detail")), strict=True))

    def _joined(self, id: int, classes: Sequence[tuple[int, int]]) -> int | None:
        """The class that it would join in a batch, where the candidates share their work."""
        program, numbers = self.store.program(id), sorted(number for _, number in classes)
        files: list[Input] = [self.store.representative(program, number) for number in numbers]
        original = str(program.original), program.base
        corpus = _core.Corpus([*files, (self.path, self.circuit)], original, read_foreign)
        *labels, own = self.settings.decide(corpus, self.jobs, _JOINING_SHARE).texts("class")
        return numbers[labels.index(own)] if own in labels and own not in ("", "0") else None

    def _candidates(self, signature: Signature, known: dict[int, int]) -> list[tuple[int, int]]:
        """The classes to decide, in programs where none is `known`. It may add to those."""
        by_program = defaultdict(list)
        for candidate in self.store.candidates(signature):
            if candidate[0] not in known:
                by_program[candidate[0]].append(candidate)
        crowded = [id for id, classes in by_program.items() if len(classes) > _FEW]
        originals = [(id, 0) for id in crowded if self.store.program(id).original]
        for (id, _), (verdict, cell, _) in zip(
            originals, self._decide(originals, _BUDGETS[0]), strict=True
        ):
            if cell or verdict == Verdict.EQUIVALENT:
                by_program[id] = self.store.candidates(signature, id, float(cell or 0))
            if len(by_program[id]) > _FEW and (number := self._joined(id, by_program[id])):
                known[id] = number
                del by_program[id]
        return sorted(one for classes in by_program.values() for one in classes)

    def run(self) -> Lookup:
        store, alone = self.store, _core.Corpus([(self.path, self.circuit)], None, read_foreign)
        found = store.by_hash(
            _core.Canonical(self.circuit, self.settings.equivalence.for_core()).hash()
        )
        ((signature,),) = self.settings.signatures(alone, self.jobs)
        assert signature is not None
        doubts = dict.fromkeys(self._candidates(signature, found), "")
        for budgets in _BUDGETS:
            rows, doubts = zip(doubts, self._decide(list(doubts), budgets), strict=True), {}
            for (id, number), (verdict, _, detail) in rows:
                if verdict == Verdict.EQUIVALENT:
                    found.setdefault(id, number)
                elif verdict == Verdict.ERROR:
                    return Lookup(self.path, Presence.ERROR, detail=detail)
                elif verdict == Verdict.UNKNOWN:
                    doubts[id, number] = detail
            if found:
                matches = sorted(self._match(*one) for one in found.items())
                return Lookup(self.path, Presence.FOUND, tuple(matches))
        if doubts:
            (id, number), cause = next(iter(doubts.items()))
            detail = (
                f"undecided classes: {len(doubts):,}, such as {self._match(id, number)}: {cause}"
            )
            return Lookup(self.path, Presence.UNKNOWN, detail=detail)
        return Lookup(self.path, Presence.NEW)

    def _match(self, id: int, number: int) -> Match:
        program = self.store.program(id)
        path, _ = self.store.representative(program, number)
        return Match(program.name, number, path, self.store.members(id, number))


def _failure(path: str, error: QcanonError) -> Lookup:
    return Lookup(path, Presence.ERROR, detail=str(error.in_file(path)))


def find(circuits: Sources, index: str | os.PathLike[str], *, jobs: int | None = None) -> Lookups:
    """Looks for circuits in every program of an index, under the options that it was built with.

    A circuit is found if it is proved equivalent to an original or to the representative of a
    class, whatever its hash. One that cannot be read has the status `error`.

    Args:
        circuits: Files, folders, archives and `QuantumCircuit`s, as `dedup` takes them.
        index: A file that `dedup` has written.
        jobs: The number of threads; by default, one a core.

    Raises:
        QcanonError: If the index cannot be read.
    """
    check_resources(0, _core.DEFAULT_MEMORY, jobs)
    lookups = []
    with opened(index) as store:
        if store.settings is None:
            raise QcanonError("invalid", "is empty; fill it with dedup --index", store.path)
        for name, source in flatten(circuits):
            try:
                corpus = _core.Corpus([to_input(source, name)], None, read_foreign)
            except QcanonError as error:
                lookups.append(_failure(name_of(source, name), error))
                continue
            for program in range(len(corpus.programs())):
                for mutant, path in enumerate(corpus.paths(program)):
                    try:
                        circuit = corpus.circuit(program, mutant)
                        lookups.append(
                            _Search(store, store.settings, path, circuit, jobs or 0).run()
                        )
                    except QcanonError as error:
                        lookups.append(_failure(path, error))
    return Lookups(tuple(lookups))
