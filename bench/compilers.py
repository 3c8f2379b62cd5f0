"""Races qcanon, MQT QCEC and PyZX on compiled circuits, whole and broken, under one CPU limit.

Each case runs in a process of its own, which reads both files within its time and is killed at the
limit. All compare operators. qcanon does so at a tolerance of 1e-2, which covers the rotations that
Qiskit drops and is a fifth of the smallest fault.
"""

import argparse
import multiprocessing
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import pyzx
from mqt import qcec

import harness
import qcanon

RIGHT = {"compiled": "equivalent", "broken": "distinct"}
GOAL = 30
QUICK_SECONDS = 0.25
WARM_UP = Path(__file__).parents[1] / "examples" / "compiled" / "fourier.qasm"

Checker = Callable[[Path, Path], str]


class Answer(NamedTuple):
    """A verdict, and the CPU seconds that it took."""

    verdict: str
    seconds: float


def check_qcanon(a: Path, b: Path) -> str:
    """With the place of a fault and a witness."""
    return str(qcanon.compare(a, b, level="unitary", tolerance=1e-2).verdict)


def check_qcec(a: Path, b: Path) -> str:
    """With its checkers racing on three threads. Only what it has proved counts."""
    found = qcec.verify(str(a), str(b), nthreads=3).equivalence.name
    if found in ("equivalent", "equivalent_up_to_global_phase"):
        return "equivalent"
    return "distinct" if found == "not_equivalent" else "unknown"


def check_pyzx(a: Path, b: Path) -> str:
    """It cannot prove a difference, and takes only circuits of one width."""
    first, second = pyzx.Circuit.load(str(a)), pyzx.Circuit.load(str(b))
    first.qubits = second.qubits = max(first.qubits, second.qubits)
    return "equivalent" if first.verify_equality(second) else "unknown"


CHECKERS = {"qcanon": check_qcanon, "MQT QCEC": check_qcec, "PyZX": check_pyzx}


def timed(checker: Checker, files: tuple[Path, Path]) -> Answer:
    """One run."""
    start = time.process_time()
    return Answer(checker(*files), time.process_time() - start)


def work(checker: Checker, files: tuple[Path, Path], limit: float, parent: Connection) -> None:
    """Reports an answer, unless the timer of CPU time ends the process first."""
    # A new process first has to touch its pages and start its threads, which is no part of a check.
    checker(WARM_UP, WARM_UP)
    signal.setitimer(signal.ITIMER_PROF, limit)
    answer = timed(checker, files)
    # The first run of a quick case still pays for memory that is new to the process.
    if answer.seconds < QUICK_SECONDS:
        signal.setitimer(signal.ITIMER_PROF, limit)
        answer = min(answer, timed(checker, files), key=lambda one: one.seconds)
    parent.send(answer)


def judge(checker: Checker, files: tuple[Path, Path], limit: float) -> Answer:
    """A checker that fails or is stopped has not decided."""
    context = multiprocessing.get_context("fork")  # a new worker costs no imports
    receiver, sender = context.Pipe(duplex=False)
    worker = context.Process(target=work, args=(checker, files, limit, sender))
    worker.start()
    sender.close()
    try:
        answer: Answer = receiver.recv()
    except EOFError:
        answer = Answer("unknown", limit)
    worker.join()
    return answer


def race(folder: Path, names: list[str], limit: float) -> None:
    """Prints the table for the pairs in a folder."""
    cases = [(pair, kind) for pair in sorted(folder.iterdir()) for kind in RIGHT]
    answers: dict[str, list[Answer]] = {name: [] for name in names}
    for pair, kind in cases:
        files = pair / "source.qasm", pair / f"{kind}.qasm"
        for name in names:
            answers[name].append(judge(CHECKERS[name], files, limit))
        said = (
            f"{name} {found[-1].verdict} {found[-1].seconds:.4f}" for name, found in answers.items()
        )
        print(pair.name, kind, *said, sep=", ", file=sys.stderr)

    def row(name: str) -> list[object]:
        said = [
            (kind, answer.verdict) for (_, kind), answer in zip(cases, answers[name], strict=True)
        ]
        right = [said.count(pair) for pair in RIGHT.items()]
        others = sum(verdict not in (RIGHT[kind], "unknown") for kind, verdict in said)
        return [
            name,
            *right,
            others,
            harness.duration(sum(answer.seconds for answer in answers[name])),
        ]

    half = len(cases) // 2
    header = [
        "Checker",
        f"Compiled, of {half}",
        f"Broken, of {half}",
        "The other verdict",
        "CPU time",
    ]
    harness.print_table(header, map(row, names))
    for name in names[1:]:
        both = zip(answers["qcanon"], answers[name], strict=True)
        ratios = [
            theirs.seconds / ours.seconds
            for ours, theirs in both
            if "unknown" not in (ours.verdict, theirs.verdict)
        ]
        median = statistics.median(ratios or [0])
        goal = (
            f" ({harness.against(f'at least {GOAL}', median >= GOAL)})"
            if name == "MQT QCEC"
            else ""
        )
        print(
            f"On the {len(ratios)} cases that both decide, {name} takes {median:.0f} times as long "
            f"at the median{goal}."
        )


def main() -> None:
    """Builds the pairs unless some are given, and runs the race."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--pairs", type=Path, help="a folder of pairs, as compilations.py lays them out"
    )
    parser.add_argument(
        "--limit", type=float, default=5, help="CPU seconds a case; default: %(default)s"
    )
    parser.add_argument("--without", action="append", default=[], choices=["MQT QCEC", "PyZX"])
    arguments = parser.parse_args()
    names = [name for name in CHECKERS if name not in arguments.without]
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.pairs is None:
            from compilations import build

            # Qiskit's threads would not survive the forks.
            harness.in_child(build, Path(scratch))
        race(arguments.pairs or Path(scratch), names, arguments.limit)
    print(
        f"Each case stopped at {arguments.limit:g} CPU s.",
        harness.machine("qiskit", "mqt.qcec", "pyzx"),
    )


if __name__ == "__main__":
    main()
