"""`bench`: the sample, its truth, and the comparators that are to judge it."""

from __future__ import annotations

import importlib.util
import pickle
import random
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from qcanon import _core
from qcanon.equivalence.keywords import Keywords, equivalence_from, with_keywords
from qcanon.errors import QcanonError
from qcanon.execution.inputs import Inputs
from qcanon.options import Equivalence, Method
from qcanon.read.files_read import recording
from qcanon.read.sources import Source, Sources
from qcanon.read.tables import Table
from qcanon.read.whole_files import whole_file
from qcanon.results.reading import KEY, TableSource
from qcanon.studies.benchmark.comparators import BUILT_IN, Comparator
from qcanon.studies.benchmark.findings import Benchmark
from qcanon.studies.benchmark.running import Program, run_rounds
from qcanon.studies.benchmark.workers import ANSWERS, Other, Own, Worker
from qcanon.studies.evaluation import sources
from qcanon.studies.evaluation.scoring import DEFAULT_APART, DEFAULT_SAME
from qcanon.verdicts import Verdict
from qcanon.versions import __version__, qiskit_version

if TYPE_CHECKING:
    from typing_extensions import Unpack

DEFAULT_SAMPLE, DEFAULT_REPEATS, DEFAULT_LIMIT = 200, 3, 10.0
_OWN = "qcanon"
_MOST_SAMPLE, _MOST_REPEATS, _MOST_SECONDS = 100_000, 1000, 86_400


def _source(given: str | Comparator, equivalence: Equivalence) -> str | bytes:
    """A comparator as another process can get it."""
    if not isinstance(given, str):
        try:
            if getattr(given, "__module__", None) != "__main__":
                return pickle.dumps(given)
        except (pickle.PicklingError, AttributeError, TypeError):
            pass
        message = f"another process cannot import the comparator {given!r}; define it in a module"
    elif given not in BUILT_IN and not all(given.partition(":")):
        message = f"unknown comparator '{given}'; give {', '.join(BUILT_IN)} or MODULE:FUNCTION"
    elif given in BUILT_IN and (any(equivalence.scope) or equivalence.relabel):
        message = f"{given} knows nothing of --inputs, --observe or --relabel; give a function"
    elif given == "qcec" and not (
        importlib.util.find_spec("mqt") and importlib.util.find_spec("mqt.qcec")
    ):
        message = "qcec needs MQT QCEC; run pip install 'qcanon[qcec]'"
    else:
        return given
    raise QcanonError("option", message)


def _workers(
    against: str | Comparator | Iterable[str | Comparator] | Mapping[str, str | Comparator],
    equivalence: Equivalence,
) -> dict[str, Worker]:
    named: list[tuple[str, str | Comparator]] = []
    if isinstance(against, Mapping):
        named += against.items()
    else:
        for one in [against] if isinstance(against, str) or callable(against) else against:
            if isinstance(one, str):
                named += [(word, word) for word in one.replace(",", " ").split()]
            else:
                named.append((getattr(one, "__name__", type(one).__name__), one))
    workers: dict[str, Worker] = {_OWN: Own(equivalence)}
    for name, one in named:
        if name in workers:
            raise QcanonError("option", f"two comparators are called {name}; give each once")
        workers[name] = Other(_source(one, equivalence), equivalence)
    if not named:
        raise QcanonError("option", "there is no comparator; give one or more")
    return workers


def _drawn(corpus: _core.Corpus, size: int, seed: int) -> tuple[_core.Corpus, int]:
    """A uniform sample of the mutants that have an original, and the number of those."""
    counts = [0 if original is None else count for _, original, count in corpus.programs()]
    if not (total := sum(counts)):
        raise QcanonError("corpus", "no circuit has an original, so no verdict; use --original")
    chosen, parts, start = sorted(random.Random(seed).sample(range(total), min(size, total))), [], 0
    for program, count in enumerate(counts):
        if own := chosen[bisect_left(chosen, start) : bisect_left(chosen, start + count)]:
            parts.append((program, [number - start for number in own]))
        start += count
    return corpus.select(parts), total


def _programs(corpus: _core.Corpus, is_read: Iterator[bool]) -> Iterator[Program]:
    for number, (_, original, _) in enumerate(corpus.programs()):
        paths = [
            (mutant, path) for mutant, path in enumerate(corpus.paths(number)) if next(is_read)
        ]
        if paths and original is not None:
            mutants = [(path, whole_file(corpus, number, mutant, path)) for mutant, path in paths]
            yield Program((original, whole_file(corpus, number, None, original)), mutants)


def _labelled(
    labels: TableSource, rows: _core.Table, equivalence: Equivalence
) -> list[bool | None]:
    drawn = Table(
        "the sample", {name: rows.texts(name) for name in (*KEY, "path")}, range(len(rows))
    )
    limits = equivalence.level, equivalence.scope, DEFAULT_SAME, DEFAULT_APART
    table, truths = sources.read_labels(labels, *limits)
    label_rows, (own,) = sources.matched(table, [drawn])
    if label_rows.keys().isdisjoint(own):
        message = f"has no label for any mutant of the sample, such as {next(iter(own))}"
        raise QcanonError(
            "invalid", f"{message}; rows are matched by program and mutant", table.path
        )
    return [truths[label_rows[key]] if key in label_rows else None for key in own]


@recording()
@with_keywords
def bench(
    corpus: Sources,
    against: str | Comparator | Iterable[str | Comparator] | Mapping[str, str | Comparator],
    *,
    original: Source | None = None,
    sample: int = DEFAULT_SAMPLE,
    repeats: int = DEFAULT_REPEATS,
    limit: float = DEFAULT_LIMIT,
    labels: TableSource | None = None,
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
    **keywords: Unpack[Keywords],
) -> Benchmark:
    """Times comparators beside qcanon on one sample, and counts what they find and get wrong.

    Each has a process of its own, with one thread, and they take turns. A comparator that crashes
    or passes the limit loses that one mutant. `corpus`, `original` and the keywords that say what
    equivalent means are those of `dedup`.

    Args:
        against: One comparator, several, or a dict of them by name. Each is `tbe`, `statevector`,
            `qcec`, `MODULE:FUNCTION`, or a function of a module. It takes the original and a
            mutant as `QuantumCircuit`s, and returns True, False or None.
        sample: The number of mutants to draw.
        repeats: The number of rounds over them.
        limit: The seconds for one mutant.
        labels: The truth, as `evaluate` takes it. By default, qcanon's proved verdicts.
        seed: Of the sample and the bootstrap.

    Raises:
        QcanonError: If a comparator cannot be imported, an option is out of range, or no mutant
            can be read beside an original.
    """
    from qcanon.studies.benchmark.scoring import performances

    equivalence = equivalence_from(keywords)
    for name, value, most in (
        ("sample", sample, _MOST_SAMPLE),
        ("repeats", repeats, _MOST_REPEATS),
        ("limit", limit, _MOST_SECONDS),
    ):
        if not 0 < value <= most:
            raise QcanonError("option", f"--{name} is {value}; give more than 0, up to {most}")
    if seed < 0:
        raise QcanonError("option", f"the seed is {seed}; give 0 or more")
    workers = _workers(against, equivalence)
    drawn, population = _drawn(Inputs.of(corpus, original, as_files=True).open(), sample, seed)
    limits = _core.DEFAULT_BUDGET, _core.DEFAULT_MEMORY
    rows = _core.dedup(drawn, equivalence.for_core(), Method.FULL, *limits, 0, None)
    verdicts = rows.texts("verdict")
    is_read = [verdict != Verdict.ERROR for verdict in verdicts]
    if not any(is_read):
        raise QcanonError("corpus", f"no mutant of the sample can be read: {rows.errors(1)[0]}")
    every = map(ANSWERS.get, verdicts) if labels is None else _labelled(labels, rows, equivalence)
    truths = [truth for truth, is_kept in zip(every, is_read, strict=True) if is_kept]
    programs = list(_programs(drawn, iter(is_read)))
    rounds = run_rounds(workers, programs, repeats, limit, progress)

    warnings = [
        f"left out as unreadable: {is_read.count(False):,}, such as {e}" for e in rows.errors(1)
    ]
    paths: Sequence[str] = [path for program in programs for path, _ in program.mutants]
    for name, made in rounds.items():
        failed = [
            (path, one.failure) for path, one in zip(paths, made[-1], strict=True) if one.failure
        ]
        warnings += [
            f"{name} failed on {len(failed):,}, such as {path}: {why}" for path, why in failed[:1]
        ]
    return Benchmark(
        level=equivalence.level,
        mutants=len(truths),
        population=population,
        equivalent=truths.count(True),
        distinct=truths.count(False),
        truth="qcanon's proofs" if labels is None else "the labels",
        repeats=repeats,
        limit=limit,
        seed=seed,
        comparators=performances(rounds, truths, seed),
        versions={"qcanon": __version__, "Qiskit": qiskit_version()},
        warnings=tuple(warnings),
    )
