"""Times `qcanon dedup --method hash` on one corpus in OpenQASM 2 and in OpenQASM 3, on one core.

Qiskit writes a sample of the mutants, and their originals, in both versions. The runs alternate,
and each counts at its best.

By default Qiskit's version 3 rounds an angle that is near a fraction of π, and so writes another
circuit than its version 2. The script fails unless the export without that has the same hashes.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from qiskit import QuantumCircuit, qasm2, qasm3

import harness
import qcanon

GOAL = 2
WRITERS: dict[str, Callable[[QuantumCircuit], str]] = {
    "`qasm2.dumps`": qasm2.dumps,
    "`qasm3.dumps`": qasm3.dumps,
    "`qasm3.dumps`, `disable_constants=True`": partial(qasm3.dumps, disable_constants=True),
}


def export(pairs: list[harness.Pair], folder: str) -> list[Path]:
    """Writes the mutants and their originals to a zip for each writer."""
    texts = {f"Origin_programs/{pair.program}.qasm": pair.original_text for pair in pairs}
    for pair in pairs:
        texts[f"Mutated_programs/Mutants_{pair.program}/{pair.mutant}.qasm"] = pair.mutant_text
    paths = [Path(folder, f"{number}.zip") for number in range(len(WRITERS))]
    with ExitStack() as stack:
        archives = [stack.enter_context(ZipFile(path, "w", ZIP_DEFLATED)) for path in paths]
        for name in sorted(texts):
            circuit = QuantumCircuit.from_qasm_str(texts[name])
            for archive, write in zip(archives, WRITERS.values(), strict=True):
                archive.writestr(name, write(circuit))
    return paths


def hashed(corpus: Path, level: str) -> tuple[float, list[str]]:
    """The seconds of one run, without start-up, and its hashes."""
    start = time.perf_counter()
    results = qcanon.dedup(corpus, level=level, method="hash", jobs=1)
    seconds = time.perf_counter() - start
    if results.summary.errors:
        sys.exit("\n".join(results.errors()))
    return seconds, list(results.hash)


def main() -> None:
    """Exports the sample, runs the repeats and prints the table."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--level", choices=("unitary", "state", "outcome"), default="state")
    parser.add_argument("--sample", type=int, default=10_000, help="default: %(default)s mutants")
    parser.add_argument("--repeats", type=int, default=7, help="default: %(default)s")
    arguments = parser.parse_args()
    if min(arguments.sample, arguments.repeats) < 1:
        parser.error("give at least 1 mutant and 1 repeat")
    harness.use_one_core()
    _, [pairs] = harness.sample_pairs(arguments.corpus, arguments.sample, [0])
    with tempfile.TemporaryDirectory() as folder:
        corpora = export(pairs, folder)
        runs = [[hashed(one, arguments.level) for one in corpora] for _ in range(arguments.repeats)]
    best = [min(repeats) for repeats in zip(*runs, strict=True)]
    (base, expected), rows = best[0], []
    for name, (seconds, hashes) in zip(WRITERS, best, strict=True):
        same = sum(a == b for a, b in zip(expected, hashes, strict=True))
        goal = harness.against(f"at most {GOAL}", seconds / base <= GOAL) if rows else ""
        each = harness.duration(seconds / len(pairs))
        rows.append([name, f"{same:,} of {len(pairs):,}", each, f"{seconds / base:.2f}", goal])
    harness.print_table(["Written by", "Hash as in version 2", "A mutant", "Ratio", "Goal"], rows)
    print(f"{arguments.corpus.name} at {arguments.level}, the best of {arguments.repeats} repeats.")
    print(harness.machine("qiskit"))
    if best[-1][1] != expected:
        sys.exit("some mutants have another hash in OpenQASM 3")


if __name__ == "__main__":
    main()
