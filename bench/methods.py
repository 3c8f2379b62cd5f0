"""TBE, the hash of transpiled circuits, the hash alone and the full method, on one sample.

    python bench/methods.py CORPUS LABELS [--sample 20000]

CORPUS is a folder or zip in the QMutBench layout. LABELS is a CSV, plain or gzipped, with the
columns `program`, `mutant` and `state`: each mutant's state distance to its original. A second
table gives the stability of verdicts over transpiler seeds, with and without a coupling map.
"""

import argparse
import csv
import gzip
import random
import re
import tempfile
import time
from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import qcanon
from harness import Pair, duration, machine, print_table, sample_pairs
from qcanon import Method
from qcanon.execution.local import Processes
from qcanon.results.printing import percent
from qcanon.studies.evaluation.scoring import DEFAULT_APART as APART
from qcanon.studies.evaluation.scoring import DEFAULT_SAME as SAME
from qcanon.transpiler.tasks import Lost, Outcome, TranspileTask

BASIS = "u3,cx"
SMALL_QUBITS = range(4, 7)

Labels = dict[tuple[str, str], bool]


class TranspileOnce:
    """An executor that lets TBE and the hash share each transpilation, and charges both for it."""

    def __init__(self, jobs: int | None) -> None:
        self._processes = Processes(jobs)
        self._outcomes: dict[TranspileTask, Outcome] = {}
        self.seconds = 0.0

    def __call__(
        self, tasks: Sequence[TranspileTask]
    ) -> Generator[tuple[int, Outcome], None, None]:
        both = [replace(task, methods=(Method.TBE, Method.HASH)) for task in tasks]
        new = [task for task in both if task not in self._outcomes]
        for position, outcome in self._processes(new):
            self._outcomes[new[position]] = outcome
        for position, task in enumerate(tasks):
            outcome = self._outcomes[both[position]]
            if not isinstance(outcome, Lost):
                self.seconds += sum(digests[task.methods[0]].seconds for digests in outcome)
            yield position, outcome


def read_labels(path: Path, pairs: Iterable[Pair]) -> Labels:
    """Whether each mutant is equivalent, for those that can be scored."""
    wanted = {(pair.program, pair.mutant) for pair in pairs}
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return {
            key: float(row["state"]) <= SAME
            for row in csv.DictReader(file)
            if (key := (row["program"], row["mutant"])) in wanted
            and row["state"]
            and not SAME < float(row["state"]) < APART
        }


def write_corpus(pairs: Iterable[Pair], folder: Path) -> Path:
    """Writes the pairs in the QMutBench layout."""
    for pair in pairs:
        original = folder / "Origin_programs" / f"{pair.program}.qasm"
        mutant = folder / "Mutated_programs" / f"Mutants_{pair.program}" / f"{pair.mutant}.qasm"
        for path, text in ((original, pair.original_text), (mutant, pair.mutant_text)):
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
    return folder


def method_rows(corpus: Path, labels: Path, jobs: int | None) -> Iterable[Sequence[object]]:
    """Each method's score and CPU time."""
    shared = TranspileOnce(jobs)
    for name, options in {
        "TBE": {"method": "tbe"},
        "Hash of transpiled circuits": {"method": "hash", "transpile": True},
        "Hash alone": {"method": "hash"},
        "Full": {"method": "full"},
    }.items():
        transpiles = options["method"] == "tbe" or "transpile" in options
        if transpiles:
            options |= {"basis": BASIS, "executor": shared}
        shared.seconds, start = 0.0, time.process_time()
        results = qcanon.dedup(corpus, level="state", jobs=jobs, **options)
        # The workers' time alone, so that TBE is charged for nothing that qcanon adds to it.
        seconds = shared.seconds if transpiles else time.process_time() - start
        (score,) = qcanon.evaluate(results, labels=labels).scores.values()
        found, false = score.confusion.true_positives, score.confusion.false_positives
        yield (
            name,
            f"{found:,}",
            f"{false:,}",
            f"{results.summary.equivalent - found - false:,}",
            *(percent(one.value) for one in (score.precision, score.recall, score.accuracy)),
            f"{results.summary.errors:,}",
            f"{seconds:,.1f} s",
            duration(seconds / len(results)),
        )


def is_small(pair: Pair) -> bool:
    """Whether the original is wide enough to need routing, and narrow enough to be quick."""
    return sum(map(int, re.findall(r"qreg \w+\[(\d+)\]", pair.original_text))) in SMALL_QUBITS


def stability_rows(
    corpus: Path, labels: Labels, seeds: int, jobs: int | None
) -> Iterable[Sequence[object]]:
    """The spread of each method's verdicts, on each device."""
    for coupling in (None, "line"):
        result = qcanon.stability(
            corpus, basis=BASIS, coupling=coupling, seeds=seeds, runs=(1, 3), jobs=jobs
        )
        for name, key in (("TBE", "tbe"), ("Hash of transpiled circuits", "hash")):
            spread = getattr(result, key)
            matched = (m for m in result.mutants if getattr(m, key))
            yield (
                coupling or "none",
                name,
                f"{min(spread.per_seed)} to {max(spread.per_seed)}",
                spread.always,
                spread.flipping,
                *("-" if risk is None else f"{risk:.1%}" for risk in spread.risk.values()),
                sum(not labels[m.program, m.mutant] for m in matched),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--sample", type=int, default=20_000, help="mutants in the first table")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--small", type=int, default=120, help="mutants in the second table")
    parser.add_argument("--seeds", type=int, default=8, help="transpiler seeds in the second table")
    parser.add_argument("-j", "--jobs", type=int)
    arguments = parser.parse_args()

    total, (pairs,) = sample_pairs(arguments.corpus, arguments.sample, [arguments.seed])
    labels = read_labels(arguments.labels, pairs)
    if not labels:
        parser.error("the labels name no mutant of the sample")
    # Verdicts flip mostly where there is a match to find, so half of these are equivalent.
    small = []
    for truth in (True, False):
        pool = [p for p in pairs if labels.get((p.program, p.mutant)) is truth and is_small(p)]
        small += random.Random(arguments.seed).sample(pool, min(arguments.small // 2, len(pool)))

    with tempfile.TemporaryDirectory() as folder:
        print(
            f"{len(pairs):,} of {total:,} mutants, seed {arguments.seed}; {len(labels):,} scored, "
            f"{sum(labels.values()):,} of them equivalent. Level state, basis {BASIS}.\n"
        )
        print_table(
            (
                *("Method", "Found", "False", "Unscored", "Precision", "Recall", "Accuracy"),
                *("Errors", "CPU time", "Per mutant"),
            ),
            method_rows(
                write_corpus(pairs, Path(folder, "sample")), arguments.labels, arguments.jobs
            ),
        )
        if small:
            equivalent = sum(labels[pair.program, pair.mutant] for pair in small)
            print(
                f"{len(small)} mutants of {SMALL_QUBITS[0]} to {SMALL_QUBITS[-1]} qubits, "
                f"{equivalent} of them equivalent, under {arguments.seeds} seeds.\n"
            )
            corpus = write_corpus(small, Path(folder, "small"))
            print_table(
                (
                    *("Coupling", "Method", "Matches under one seed", "Under every seed", "Flip"),
                    *("Risk, 1 seed", "Risk, 3 seeds", "False under some seed"),
                ),
                stability_rows(corpus, labels, arguments.seeds, arguments.jobs),
            )
    print(machine("qiskit").replace("One core of", "CPU time on", 1))


if __name__ == "__main__":
    main()
