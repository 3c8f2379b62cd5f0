"""Measures recall and time at the `state` level beside TBE, MQT QCEC and Qiskit's Statevector.

All judge one seeded sample of a corpus on one core. Those that take a pair at a time run in a
worker process, which is killed at the time limit. `qcanon dedup` shares its work among a program's
mutants, so it runs on the whole corpus and is charged its mean time; `qcanon compare` shows the
cost without that sharing.
"""

import argparse
import csv
import gzip
import multiprocessing
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from mqt import core, qcec
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector

import harness
import qcanon
from harness import Pair
from plain_tbe import Tbe

# Labelled distances between these two are scored neither way.
SAME, APART = 1e-10, 1e-6
STATEVECTOR_QUBITS = 24
WARM_UP_SECONDS = 3

Key = tuple[str, str]
# Does what is not to be timed for a pair, and returns the call that gives its verdict.
Checker = Callable[[Pair], Callable[[], str]]


def without_measurements(text: str) -> QuantumCircuit:
    """The gates of a program."""
    return QuantumCircuit.from_qasm_str(text).remove_final_measurements(inplace=False)


def check_tbe(tbe: Tbe, pair: Pair) -> Callable[[], str]:
    """Different transpiled texts prove nothing."""
    tbe.prepare(pair)
    return lambda: "equivalent" if tbe.matches(pair) else "unknown"


def check_statevector(pair: Pair) -> Callable[[], str]:
    """As for TBE, the original's share of the work is not timed."""
    original = without_measurements(pair.original_text)
    if original.num_qubits > STATEVECTOR_QUBITS:
        return lambda: "unknown"
    expected = Statevector(original)
    return lambda: (
        "equivalent" if expected.equiv(without_measurements(pair.mutant_text)) else "distinct"
    )


def check_qcec(options: dict[str, Any], zero_input: bool, pair: Pair) -> Callable[[], str]:
    """QCEC compares operators, unless every qubit is declared an ancilla, which starts in |0⟩."""

    def load(text: str) -> Any:
        circuit = core.load(without_measurements(text))
        for qubit in range(circuit.num_qubits if zero_input else 0):
            circuit.set_circuit_qubit_ancillary(qubit)
        return circuit

    def verdict() -> str:
        results = qcec.verify(original, load(pair.mutant_text), **options)
        if results.considered_equivalent():  # "probably equivalent" too, in its favour
            return "equivalent"
        return "distinct" if results.equivalence.name == "not_equivalent" else "unknown"

    original = load(pair.original_text)
    return verdict


def check_qcanon(folder: Path, pair: Pair) -> Callable[[], str]:
    """Both files are read within the time."""
    original, mutant = folder / "original.qasm", folder / "mutant.qasm"
    original.write_text(pair.original_text, encoding="utf-8")
    mutant.write_text(pair.mutant_text, encoding="utf-8")
    return lambda: str(qcanon.compare(original, mutant, level="state").verdict)


def checkers(folder: Path) -> dict[str, Checker]:
    """Each checker that takes one pair at a time."""
    # One core gains nothing from racing checkers. The alternating one cannot take these ancillas.
    only = {"parallel": False, "run_zx_checker": False, "run_alternating_checker": False}
    construction = only | {"run_construction_checker": True, "run_simulation_checker": False}
    # The default threshold, 1e-8 of fidelity, passes distances of up to 1e-4.
    simulation = only | {"max_sims": 1, "fidelity_threshold": 1e-12}
    return {
        "`qcanon compare`": partial(check_qcanon, folder),
        "TBE": partial(check_tbe, Tbe()),
        "MQT QCEC, defaults (compares operators)": partial(check_qcec, {}, False),
        "MQT QCEC, zero input, construction": partial(check_qcec, construction, True),
        "MQT QCEC, zero input, one simulation": partial(check_qcec, simulation, True),
        f"Qiskit `Statevector`, to {STATEVECTOR_QUBITS} qubits": check_statevector,
    }


def work(checker: Checker, pairs: list[Pair], parent: Connection) -> None:
    """Reports the start of each pair's timed part, then its verdict and seconds."""
    for pair in pairs:
        verdict = checker(pair)
        parent.send(None)
        start = time.perf_counter()
        parent.send((verdict(), time.perf_counter() - start))


def judge(checker: Checker, pairs: list[Pair], limit: float) -> list[tuple[str, float]]:
    """Each pair's verdict and seconds. One that is stopped, or kills its worker, is `unknown`."""
    context = multiprocessing.get_context("fork")  # a new worker costs no imports
    answers: list[tuple[str, float]] = []
    while len(answers) < len(pairs):
        receiver, sender = context.Pipe(duplex=False)
        worker = context.Process(target=work, args=(checker, pairs[len(answers) :], sender))
        worker.start()
        sender.close()
        try:
            while len(answers) < len(pairs):
                for wait in (limit + WARM_UP_SECONDS, limit):  # to prepare, then to judge
                    start = time.perf_counter()
                    if not receiver.poll(wait):
                        raise TimeoutError
                    answer = receiver.recv()
                answers.append(answer)
        except (TimeoutError, EOFError):
            answers.append(("unknown", min(limit, time.perf_counter() - start)))
        finally:
            worker.kill()
            worker.join()
            receiver.close()
    return answers


def read_column(path: Path, column: str, wanted: set[Key]) -> dict[Key, str]:
    """One column of a CSV file, gzipped or not, for the wanted mutants."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        cells = (((row["program"], row["mutant"]), row[column]) for row in csv.DictReader(file))
        return {key: cell for key, cell in cells if key in wanted}


def labelled_verdict(distance: str) -> str:
    """The verdict that a label's distance calls for."""
    if not distance or SAME < float(distance) < APART:
        return "unknown"
    return "equivalent" if float(distance) <= SAME else "distinct"


def score(verdicts: list[str], truths: list[str]) -> list[str]:
    """Equivalents found, differences proved, wrong verdicts of each kind, and undecided pairs."""
    judged = list(zip(verdicts, truths, strict=True))
    cells = []
    for kind in ("equivalent", "distinct"):
        found, total = judged.count((kind, kind)), truths.count(kind)
        cells.append(f"{found} of {total}" + (f", {found / total:.1%}" if total else ""))
    wrong = judged.count(("equivalent", "distinct")), judged.count(("distinct", "equivalent"))
    return [*cells, *map(str, wrong), str(verdicts.count("unknown"))]


def rows(
    arguments: argparse.Namespace, pairs: list[Pair], total: int, folder: Path
) -> Iterator[list[str]]:
    """A row for each checker."""
    keys, output = [(pair.program, pair.mutant) for pair in pairs], folder / "results.csv"
    truths = []
    if arguments.labels:
        labels = read_column(arguments.labels, "state", set(keys))
        truths = [labelled_verdict(labels.get(key, "")) for key in keys]
    for method in ("full", "hash"):
        seconds, _ = harness.time_dedup(arguments.corpus, "state", method, output)
        found = read_column(output, "verdict", set(keys))
        verdicts = [found[key] for key in keys]
        truths = truths or verdicts
        mean = harness.duration(seconds / total)
        yield [f"`qcanon dedup --method {method}`", *score(verdicts, truths), mean, ""]
    for name, checker in checkers(folder).items():
        print(f"running {name}", file=sys.stderr)
        answers = judge(checker, pairs, arguments.limit)
        times = [seconds for _, seconds in answers]
        averages = map(harness.duration, (statistics.fmean(times), statistics.median(times)))
        yield [name, *score([verdict for verdict, _ in answers], truths), *averages]


def main() -> None:
    """Prints the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder or zip in the QMutBench layout")
    parser.add_argument(
        "--labels",
        type=Path,
        help="a CSV file, gzipped or not, with columns program, mutant and state (the distance); "
        "without it the verdicts of --method full are taken for the truth",
    )
    parser.add_argument("--sample", type=int, default=300, help="mutants; default: %(default)s")
    parser.add_argument(
        "--limit", type=float, default=3, help="seconds a pair; default: %(default)s"
    )
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.sample < 1 or arguments.limit <= 0:
        parser.error("--sample and --limit must be positive")
    harness.use_one_core()
    total, (pairs,) = harness.in_child(
        harness.sample_pairs, arguments.corpus, arguments.sample, [arguments.seed]
    )
    header = ["Checker", "Equivalents found", "Differences found", "False equivalent"]
    header += ["False distinct", "Undecided", "Mean time", "Median time"]
    with tempfile.TemporaryDirectory() as folder:
        harness.print_table(header, list(rows(arguments, pairs, total, Path(folder))))
    truth = arguments.labels.name if arguments.labels else "`--method full`"
    print(
        f"{len(pairs):,} of the {total:,} mutants in {arguments.corpus.name} "
        f"(seed {arguments.seed}) at the `state` level, each stopped at {arguments.limit:g} s. "
        f"Truth from {truth}."
    )
    print(harness.machine("qiskit", "mqt.qcec"))


if __name__ == "__main__":
    main()
