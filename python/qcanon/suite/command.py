"""`suite`: from a corpus to the classes that are left to kill, and from those to tests."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.equivalence.keywords import Keywords, equivalence_from, with_keywords
from qcanon.errors import QcanonError
from qcanon.execution.inputs import Inputs
from qcanon.options import Method, check_resources
from qcanon.read.files_read import announce, recording
from qcanon.read.sources import Source, Sources, is_circuit
from qcanon.results.kill_tables import KillsLike
from qcanon.results.kills import read_kills
from qcanon.results.reading import table_of
from qcanon.results.table import Results
from qcanon.suite.destination import check_destination
from qcanon.suite.findings import Suite
from qcanon.suite.noise import NoiseLike
from qcanon.suite.origins import InCorpus
from qcanon.suite.plans import DEFAULT_RISK, DEFAULT_SHOTS, Planner, ProgramSuite, Target
from qcanon.verdicts import Verdict

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_ERRORS = 5
# Above this tolerance the members of a class differ too much for one to stand for the others.
_NEGLIGIBLE = 1e-6


def _targets(
    corpus: _core.Corpus, table: _core.Table, is_wanted: Sequence[bool], by_class: bool
) -> Iterator[list[Target]]:
    """For each program, the wanted mutants that are not proved equivalent, by class or alone."""
    names, classes, verdicts = map(table.texts, ("mutant", "class", "verdict"))
    first_row = 0
    for _, _, count in corpus.programs():
        leaders, members = dict[str, int](), defaultdict[str, list[str]](list)
        for row in range(first_row, first_row + count):
            if verdicts[row] in (Verdict.DISTINCT, Verdict.UNKNOWN) and is_wanted[row]:
                group = classes[row] if by_class else str(row)
                leaders.setdefault(group, row - first_row)
                members[group].append(names[row])
        yield [
            Target(leader, members[number], verdicts[first_row + leader] == Verdict.DISTINCT)
            for number, leader in leaders.items()
        ]
        first_row += count


def _left_out(corpus: _core.Corpus, table: _core.Table) -> Iterator[str]:
    """Warnings of the mutants that cannot be held against an original.

    Raises:
        QcanonError: If that is all of them.
    """
    unpaired = [name for name, original, _ in corpus.programs() if original is None]
    errors, causes = table.counts()["errors"], table.errors(_MOST_ERRORS)
    if len(unpaired) == len(corpus.programs()):
        raise QcanonError("corpus", "there is no original to test; give --original")
    if errors and errors == len(table):
        raise QcanonError("corpus", f"no mutant could be compared: {causes[0]}")
    if unpaired:
        yield f"Programs with no original, left out: {len(unpaired):,}, such as {unpaired[0]}."
    if errors:
        yield "\n  ".join([f"Mutants that could not be compared, left out: {errors:,}.", *causes])


@recording()
@with_keywords
def suite(
    corpus: Sources,
    output: str | os.PathLike[str] | None = None,
    *,
    original: Source | None = None,
    shots: int = DEFAULT_SHOTS,
    risk: float = DEFAULT_RISK,
    kills: KillsLike | None = None,
    noise: NoiseLike | None = None,
    budget: float = _core.DEFAULT_BUDGET,
    memory: int = _core.DEFAULT_MEMORY,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    **keywords: Unpack[Keywords],
) -> Suite:
    """Finds the fewest tests, and then the fewest shots, that kill every killable mutant.

    A test starts from one of `inputs`, and bounds how often some outcomes come up. At `outcome` it
    reads the circuit's own measurements, or `observe`; at the other levels it measures each qubit
    in X, Y or Z. The arguments that are not described here are those of `dedup`.

    Args:
        output: Where to write the suite, if anywhere: JSON to `.json`, pytest tests to `.py`.
        shots: The most that one test may take.
        risk: The highest probability that any test fails on the originals, and that a mutant
            passes a test which is said to kill it.
        kills: What existing tests kill, as `report` takes it. Only survivors are then targeted.
        noise: The highest chances of an error at a one-qubit gate, a wider gate and a readout, as
            text or three numbers; or a Qiskit `Target` or backend. The risk then holds under them.
        progress: Called after each program with the number of classes done and their total.

    Raises:
        QcanonError: If an option is out of range, no mutant has an original that can be read, the
            kills fit no mutant, or `output` cannot be written.
    """
    start = time.perf_counter()
    equivalence = equivalence_from(keywords)
    if equivalence.scope.has_bits:
        raise QcanonError("option", "suite cannot observe bits; name their qubits in --observe")
    check_resources(budget, memory, jobs)
    planner = Planner(equivalence, shots, risk, budget, memory, jobs, noise)
    if output is not None:
        check_destination(output)
        announce(output)

    opened = Inputs.of(corpus, original).open()
    options = equivalence.for_core()
    table = _core.dedup(opened, options, Method.FULL, budget, memory, jobs or 0, None)
    warnings, is_wanted = list(_left_out(opened, table)), [True] * len(table)
    if kills is not None:
        table.record(opened, "")
        results = Results(table, equivalence, True, 0.0, jobs or 0)
        killed, doubts = read_kills(kills, table_of(results, "the corpus", ["verdict"], ("path",)))
        warnings, is_wanted = warnings + doubts, [kill is False for kill in killed]

    # Equivalent mutants have different gates, and so different errors.
    by_class = noise is None and equivalence.tolerance <= _NEGLIGIBLE
    targets = list(_targets(opened, table, is_wanted, by_class))
    sharing, done, total = sum(map(bool, targets)), 0, sum(map(len, targets))
    in_memory = original if is_circuit(original) else None
    programs, origins = list[ProgramSuite](), list[InCorpus]()
    for index, (name, path, _) in enumerate(opened.programs()):
        if path is not None:
            programs.append(planner.plan(opened, index, name, targets[index], sharing))
            origins.append(InCorpus(opened, index, name, path, in_memory))
        done += len(targets[index])
        if progress is not None:
            progress(done, total)

    seconds = time.perf_counter() - start
    scope = equivalence.scope
    found = Suite(equivalence.level, *scope, shots, risk, programs, warnings, seconds, origins)
    if output is not None:
        found.write(output)
    return found
