"""Adds a batch to an index, once the batch has been sorted into classes of its own.

A mutant whose hash is stored joins that hash's class. The other classes of the batch go through one
more run, behind the stored representatives that are candidates for them. A class there is one that
the core has proved, and its first member is a stored one if it has any.
"""

from __future__ import annotations

import itertools
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from qcanon import _core
from qcanon.equivalence.index.store import Program, Settings, Signature, Store, opened
from qcanon.errors import QcanonError, QcanonWarning
from qcanon.options import Method
from qcanon.read.readers import read_foreign
from qcanon.read.whole_files import is_same, whole_file
from qcanon.verdicts import Verdict

_COLUMNS = ("mutant", "hash", "class", "verdict", "distance")
# Class 0 is given by the verdicts of the batch alone, and a file that cannot be read has none.
_NO_CLASS = ("0", "")


@dataclass
class _Batch:
    """The mutants of one program."""

    position: int
    """The program's, in the corpus."""
    program: Program
    is_new: bool
    columns: dict[str, list[str]]
    numbers: dict[int, int] = field(default_factory=dict)
    """The class of each mutant that has one in the index."""
    groups: dict[str, list[int]] = field(default_factory=dict)
    """The others, by their classes in the batch."""
    cut: set[str] = field(default_factory=set)
    """Those classes whose first member has gone to a stored one."""
    signatures: dict[int, Signature] = field(default_factory=dict)

    def distance(self, mutant: int) -> float | None:
        return float(cell) if (cell := self.columns["distance"][mutant]) else None


def _lacks_original(corpus: _core.Corpus, program: int) -> bool:
    try:
        corpus.content(program, None)
    except QcanonError as error:
        return "has no original" in error.message
    return False


def completed(
    path: str | os.PathLike[str], settings: Settings, corpus: _core.Corpus
) -> _core.Corpus:
    """The corpus, with the index's original for each program that came without its own.

    Raises:
        QcanonError: If the file is no index, or one with other options.
    """
    if not os.path.exists(path):
        return corpus
    programs, originals = corpus.programs(), {}
    with opened(path) as store:
        store.check(settings)
        for position, (name, original, _) in enumerate(programs):
            is_missing = original is not None and _lacks_original(corpus, position)
            if is_missing and (stored := store.named(name)) and stored.original:
                originals[position] = stored.original, stored.base
    parts = [(name, originals.get(k), (), k, range(n)) for k, (name, _, n) in enumerate(programs)]
    return corpus.assembled(parts) if originals else corpus


def _program(
    store: Store, corpus: _core.Corpus, position: int, name: str, original: str | None, first: int
) -> tuple[Program, bool]:
    """The stored program with this name and original, and whether it had to be added."""
    member = first if original is None else None
    base = whole_file(corpus, position, member, original or corpus.paths(position)[first])
    stem = re.sub(r"#\d+$", "", name)
    # As in one run over everything, another original of the same name gets a number.
    for name in itertools.chain([stem], (f"{stem}#{k}" for k in itertools.count(2))):
        if (stored := store.named(name)) is None:
            break
        if original is None or stored.original is None:
            if original is stored.original:
                return stored, False
        elif stored.base == base or is_same(
            _core.read((stored.original, stored.base), read_foreign), corpus.circuit(position, None)
        ):
            return stored, False
    if name != stem:
        message = f"{original} is not the index's original {stem}, so it is stored as {name}"
        warnings.warn(message, QcanonWarning, stacklevel=2)
    query = "INSERT INTO programs VALUES (NULL, ?, ?, ?)"
    id = store.database.execute(query, [name, original, base]).lastrowid or 0
    return Program(id, name, original, base), True


def _batches(store: Store, corpus: _core.Corpus, table: _core.Table) -> Iterator[_Batch]:
    """Each program that has a row to store, with its mutants placed as far as hashes tell."""
    columns, stop, by_hash = {name: table.texts(name) for name in _COLUMNS}, 0, cache(store.by_hash)
    for position, (name, original, count) in enumerate(corpus.programs()):
        start, stop = stop, stop + count
        own = {column: cells[start:stop] for column, cells in columns.items()}
        read = [k for k, verdict in enumerate(own["verdict"]) if verdict != Verdict.ERROR.value]
        if not read:
            table.rename(position, name, [None] * count)
            continue
        batch = _Batch(position, *_program(store, corpus, position, name, original, read[0]), own)
        for mutant in read:
            if (label := own["class"][mutant]) == "0":
                batch.numbers[mutant] = 0
            elif batch.is_new or not (number := by_hash(own["hash"][mutant]).get(batch.program.id)):
                batch.groups.setdefault(label, []).append(mutant)
            else:
                batch.numbers[mutant] = number
                if label not in batch.groups:
                    batch.cut.add(label)
        yield batch


def _sign(batches: Sequence[_Batch], corpus: _core.Corpus, settings: Settings, jobs: int) -> None:
    """Gives a signature to the first member of each group."""
    wanted = [
        (batch, firsts)
        for batch in batches
        if (firsts := [one[0] for one in batch.groups.values() if one[0] not in batch.signatures])
    ]
    chosen = corpus.select([(batch.position, firsts) for batch, firsts in wanted])
    for (batch, firsts), found in zip(wanted, settings.signatures(chosen, jobs), strict=True):
        batch.signatures.update(zip(firsts, map(_unchanged, found), strict=True))


def _unchanged(signature: Signature | None) -> Signature:
    if signature is None:
        raise QcanonError("io", "a file changed while it was being indexed; run again")
    return signature


def _join(
    store: Store, batches: Sequence[_Batch], corpus: _core.Corpus, settings: Settings, jobs: int
) -> None:
    """Moves mutants from their groups into the stored classes that they are proved to be in."""
    plans, parts, candidates = [], [], cache(store.candidates)
    for batch in (batch for batch in batches if not batch.is_new):
        stored, labels = set[int](), []
        for label, (first, *_) in batch.groups.items():
            near = candidates(batch.signatures[first], batch.program.id, batch.distance(first))
            if numbers := {number for _, number in near if number}:
                stored |= numbers
                labels.append(label)
        if labels:
            mutants = sorted(mutant for label in labels for mutant in batch.groups[label])
            files = [store.representative(batch.program, number) for number in sorted(stored)]
            plans.append((batch, sorted(stored), labels, mutants))
            parts.append((batch.program.name, None, files, batch.position, mutants))
    cells = iter(settings.decide(corpus.assembled(parts), jobs).texts("class"))
    for batch, ordered, labels, mutants in plans:
        number_of: dict[str, int] = {}
        for number in ordered:
            number_of.setdefault(next(cells), number)
        second = {mutant: next(cells) for mutant in mutants}
        joined = {
            m: number_of[c] for m, c in second.items() if c in number_of and c not in _NO_CLASS
        }
        batch.numbers |= joined
        for label in labels:
            members = batch.groups.pop(label)
            is_cut = label in batch.cut or members[0] in joined
            for mutant in (mutant for mutant in members if mutant not in joined):
                # Those that have lost their first member were proved close to it alone.
                own = f"second {second[mutant]}" if is_cut else label
                if is_cut and second[mutant] in _NO_CLASS:
                    own = batch.columns["hash"][mutant]
                batch.groups.setdefault(own, []).append(mutant)


def _write(store: Store, batch: _Batch, corpus: _core.Corpus, jobs: int) -> None:
    """Numbers the groups that are left, and stores them and every member."""
    id, base, hashes = batch.program.id, batch.program.base, batch.columns["hash"]
    files, paths = (
        _core.differences(corpus, batch.position, base, jobs),
        corpus.paths(batch.position),
    )

    def file(mutant: int) -> tuple[bytes, tuple[int, bytes, int] | None]:
        if (found := files[mutant]) is None:
            raise QcanonError("io", "changed while it was being indexed; run again", paths[mutant])
        return found

    classes = []
    for number, members in enumerate(sorted(batch.groups.values()), store.last_class(id) + 1):
        first = members[0]
        batch.numbers.update(dict.fromkeys(members, number))
        stored = file(first)[1] or (0, whole_file(corpus, batch.position, first, paths[first]), 0)
        invariants = *batch.signatures[first], batch.distance(first)
        classes.append((id, number, *invariants, paths[first], *stored))
    insert, names, numbers = store.database.executemany, batch.columns["mutant"], batch.numbers
    insert("INSERT INTO classes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", classes)
    rows = ((id, number, names[mutant], file(mutant)[0]) for mutant, number in numbers.items())
    insert("INSERT OR IGNORE INTO members VALUES (?, ?, ?, ?)", rows)
    # A hash does not prove class 0: its group may lie across the tolerance.
    proved = {hashes[mutant]: number for mutant, number in numbers.items() if number}
    insert("INSERT OR IGNORE INTO hashes VALUES (?, ?, ?)", ((h, id, n) for h, n in proved.items()))


def _write_originals(
    store: Store, batches: Sequence[_Batch], corpus: _core.Corpus, settings: Settings, jobs: int
) -> None:
    """Each new original represents its class 0."""
    new = [batch for batch in batches if batch.is_new and batch.program.original]
    parts = [("", None, [(str(b.program.original), b.program.base)], b.position, ()) for b in new]
    for batch, (found,) in zip(
        new, settings.signatures(corpus.assembled(parts), jobs), strict=True
    ):
        id, _, path, base = batch.program
        query = "INSERT INTO classes VALUES (?, 0, ?, ?, 0, ?, ?, x'', 0)"
        store.database.execute(query, [id, *_unchanged(found), path, len(base)])


def add(
    path: str | os.PathLike[str],
    settings: Settings,
    corpus: _core.Corpus,
    table: _core.Table,
    jobs: int,
) -> int:
    """Stores a batch, gives its rows the index's classes, and says how many of these are new."""
    with opened(path, writing=True) as store:
        store.prepare(settings)
        batches = list(_batches(store, corpus, table))
        _sign(batches, corpus, settings, jobs)
        if settings.method is Method.FULL:
            _join(store, batches, corpus, settings, jobs)
            _sign(batches, corpus, settings, jobs)
        _write_originals(store, batches, corpus, settings, jobs)
        for batch in batches:
            _write(store, batch, corpus, jobs)
            classes = map(batch.numbers.get, range(len(batch.columns["hash"])))
            table.rename(batch.position, batch.program.name, list(classes))
    return sum(len(batch.groups) for batch in batches)
