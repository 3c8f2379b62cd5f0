"""`mutate`: from circuits to a corpus of their mutants."""

from __future__ import annotations

import math
import os
import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.equivalence.keywords import Keywords, equivalence_from, with_keywords
from qcanon.equivalence.question import QubitsLike, qubit_set
from qcanon.errors import QcanonError
from qcanon.mutation.coupling import CouplingLike, parse_coupling
from qcanon.mutation.distinct import DistinctFilter, Selection
from qcanon.mutation.families import ROOT, Family, Recipe
from qcanon.mutation.mutants import Mutants
from qcanon.mutation.natives import ALIASES, SHAPES
from qcanon.mutation.noting import finishing, noted_files
from qcanon.mutation.operators import (
    DEFAULT_ANGLES,
    DEFAULT_OPERATORS,
    MUSKIT_GATES,
    Mutator,
    Operator,
)
from qcanon.mutation.originals import originals_of
from qcanon.mutation.program import OWN_GATES
from qcanon.mutation.space import Space
from qcanon.options import check_resources
from qcanon.read.files_read import announce, recording
from qcanon.read.limits import QUBITS
from qcanon.read.readers import read_foreign
from qcanon.read.sources import Sources
from qcanon.results.destination import Put, destination
from qcanon.transpiler.configuration import configurations, parse_basis

if TYPE_CHECKING:
    from typing_extensions import Unpack

MOST_MUTANTS = 1_000_000
"""The most that are written of one program."""
MOST_UNWRITTEN = 100_000_000
"""The most of one program without an output. Their rows take tens of gigabytes."""
MOST_ORDER = 32


def _words(kind: str, given: str | Iterable[str], known: Iterable[str]) -> list[str]:
    words = given.replace(",", " ").split() if isinstance(given, str) else given
    chosen, known = list(dict.fromkeys(word.lower() for word in words)), list(known)
    for word in chosen or [""]:
        if word not in known:
            raise QcanonError("option", f"unknown {kind} '{word}'; choose from {', '.join(known)}")
    return chosen


def _angles(given: str | Iterable[float]) -> list[float]:
    try:
        if isinstance(given, str):
            text = "qreg q[1];" + "".join(f"U(0,0,{part}) q;" for part in given.split(","))
            ops = _core.read(("angles.qasm", f"OPENQASM 2.0;{text}".encode()), read_foreign).ops()
            angles = [angle for op in ops for angle in op[2][-1:]]
        else:
            angles = list(map(float, given))
    except ValueError:
        angles = []
    if not angles or not all(map(math.isfinite, angles)):
        message = f"the angles are {given!r}; give finite radians, as in pi/2,0.1"
        raise QcanonError("option", message)
    return list(dict.fromkeys(angles))


def _qubits(given: QubitsLike | None) -> Collection[int] | None:
    if given is None:
        return None
    is_all = isinstance(given, str) and given.strip().lower() == "all"
    return range(QUBITS.most) if is_all else qubit_set(given, "--qubits")


@contextmanager
def _errors_in(path: str) -> Iterator[None]:
    try:
        yield
    except QcanonError as error:
        raise error.in_file(path) from None


def _choose(
    space: Space,
    sample: int | None,
    most: int,
    distinct_filter: DistinctFilter | None,
    draws: random.Random,
) -> Selection:
    if sample is not None:
        numbers = space.shuffled(draws)
        if distinct_filter:
            return distinct_filter.sample(space, numbers, sample)
        return Selection(list(islice(numbers, sample)))
    if space.size > most:
        message = f"has {space.size:,} such mutants, more than {most:,}; add --sample N"
        raise QcanonError("limit", message)
    every = range(space.size)
    return distinct_filter.select(space, every, space.size) if distinct_filter else Selection(every)


@recording()
@with_keywords
def mutate(
    originals: Sources,
    output: str | os.PathLike[str] | None = None,
    *,
    operators: str | Iterable[Operator | str] = DEFAULT_OPERATORS,
    gates: str | Iterable[str] = MUSKIT_GATES,
    angles: str | Iterable[float] = DEFAULT_ANGLES,
    order: int = 1,
    sample: int | None = None,
    seed: int = 0,
    distinct: bool = False,
    budget: float = _core.DEFAULT_BUDGET,
    memory: int = _core.DEFAULT_MEMORY,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    coupling: CouplingLike | None = None,
    qubits: QubitsLike | None = None,
    transpile: bool = False,
    basis: str | Sequence[str] | None = None,
    optimization_level: int | None = None,
    **keywords: Unpack[Keywords],
) -> Mutants:
    """Writes circuits and their mutants as OpenQASM, in the QMutBench layout.

    Without an `output` nothing is written, and the result is a corpus that `dedup` takes.

    Files are version 2 where that can state them, and otherwise version 3. Gates inside
    definitions, branches and loops are mutated too. A program's mutants depend on its name, its
    statements and the options, and not on the other originals. A circuit that Qiskit has routed
    stays on the wires of its device.

    Args:
        originals: Files, folders, archives and `QuantumCircuit`s, as `dedup` takes them. Of a
            corpus in the QMutBench layout, only the originals are taken.
        output: A zip archive, which is replaced, or a folder that holds no corpus yet.
        operators: The kinds of edit, or `all`. This and the next two may be text with commas.
        gates: The gates to add and to replace by; by default Muskit's 19. Those of devices, such as
            `ecr`, are written by their names. `native` stands for the original's own.
        angles: In radians. A new gate draws its angles from these, and `angle` shifts by each.
        order: The number of edits in a mutant, each at a different site.
        sample: Writes at most this many mutants of each original, drawn uniformly.
        seed: Of the sample, and of the angles that are drawn.
        distinct: Writes only mutants that are proved killable, one of each class. The keywords of
            `hash`, `budget` and `memory` matter only with this. `inputs` and
            `observe` are refused without it.
        progress: Called with the number of originals done and their total.
        coupling: The device that the originals were routed onto: `line`, `grid:3x4`, `heavy-hex:5`,
            a file of edges, a `CouplingMap` or a list of pairs. Added gates stay on its edges.
            With `transpile`, it is the device that each mutant is routed onto.
        qubits: The only wires that edits may touch, or `all`. By default, those in use.
        transpile: Compiles each mutant on its own, to QPY with its layout and its edit. `basis`
            and `optimization_level` are those of `dedup`, and `seed` is the transpiler's too.

    Raises:
        QcanonError: If an original cannot be read or has an opaque gate, an option is out of
            range, or there would be no mutant. Nothing is then written.
    """
    kinds = _words("operator", operators, [*Operator, "all"])
    names = [
        ALIASES.get(name, name) for name in _words("gate", gates, [*SHAPES, *ALIASES, OWN_GATES])
    ]
    device, configuration = None if coupling is None else parse_coupling(coupling), None
    if transpile:
        (unrouted,) = configurations(
            basis and ",".join(parse_basis(basis)), optimization_level, seed
        )
        device, configuration = None, replace(unrouted, coupling=device)
    elif basis is not None or optimization_level is not None:
        given = "--optimization-level" if basis is None else "--basis"
        raise QcanonError("option", f"{given} is an option of the transpiler; add --transpile")
    chosen_kinds = set(Operator if "all" in kinds else map(Operator, kinds))
    mutator = Mutator(chosen_kinds, _angles(angles), device, _qubits(qubits))
    if not 1 <= order <= MOST_ORDER:
        raise QcanonError("option", f"the order is {order}; give 1 to {MOST_ORDER}")
    most = MOST_UNWRITTEN if output is None else MOST_MUTANTS
    if sample is not None and not 1 <= sample <= most:
        raise QcanonError("option", f"the sample is {sample}; give 1 to {most}")
    check_resources(budget, memory, jobs)
    inputs, observe = keywords.get("inputs"), keywords.get("observe")
    if not distinct and (inputs is not None or observe is not None):
        given = "--observe" if inputs is None else "--inputs"
        raise QcanonError("option", f"{given} only says which mutants are distinct; add --distinct")
    options = equivalence_from(keywords).for_core()
    distinct_filter = DistinctFilter(options, budget, memory, jobs or 0) if distinct else None

    output = None if output is None else os.fspath(output)
    announce(output)
    programs = list(originals_of(originals, names))
    if isinstance(mutator.qubits, set) and max(mutator.qubits) >= max(
        p.qubits for *_, p in programs
    ):
        message = f"--qubits names qubit {max(mutator.qubits)}, which no original has"
        raise QcanonError("option", f"{message}; count them from 0")
    written, possible, equivalent, duplicates, unknown = dict[str, int](), 0, 0, 0, 0
    families, files = list[Family](), dict[str, bytes]()
    with ExitStack() as stack:
        put: Put | None = None if output is None else stack.enter_context(destination(output))
        if put is None and (transpile or any(program.has_natives for *_, program in programs)):
            # These mutants are no plain edits, so they are held as files.
            put, most = files.__setitem__, MOST_MUTANTS
        finish = stack.enter_context(finishing(configuration, jobs))
        for name, path, program in programs:
            with _errors_in(path):
                recipe = Recipe(name, program, mutator, order, seed)
                space, draws = recipe.space(only_written=put is not None and not distinct)
                chosen = _choose(space, sample, most, distinct_filter, draws)
            if put is None:
                families.append(Family(recipe, chosen.kept, space))
            else:
                is_noted, numbers = transpile or program.has_natives, sorted(chosen.kept)
                made = (
                    noted_files(recipe, space, numbers, finish)
                    if is_noted
                    else recipe.files(space, numbers)
                )
                for file, text in made:
                    put(file, text)
            written[name] = len(chosen.kept)
            possible += space.size
            equivalent += chosen.equivalent
            duplicates += chosen.duplicates
            unknown += chosen.unknown
            if progress:
                progress(len(written), len(programs))
        if not any(written.values()):
            cause = "no mutant was proved killable" if possible else "there is no such mutant"
            raise QcanonError("option", f"{cause}; try other --operators or another --order")
    held = sorted((ROOT + file, text) for file, text in files.items())
    return Mutants(output or "", written, possible, equivalent, duplicates, unknown, families, held)
