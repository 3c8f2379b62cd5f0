"""Measures `qcanon suite` on a corpus's narrow programs, beside tests of random inputs.

The programs of up to `--max-qubits` qubits get suites on one core, at `state` from all zeros and at
`outcome` over basis inputs. The random tester then draws basis inputs, one at a time, until each
mutant that the suite kills is dead. An input that kills a survivor becomes a test, with the same
exact checks and fewest shots that `suite` gives it when it has no other input to choose.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import harness
import qcanon
from basis_inputs import copy_narrow

GOAL_SECONDS = 600
QUESTIONS = {"state": "zero", "outcome": "basis"}


class Drawn(NamedTuple):
    """What the random tester needed for one program."""

    inputs: int
    tests: int
    shots: int
    missed: int


def draw_at_random(
    files: dict[str, Path], original: Path, qubits: int, risk: float, most: int, seed: int
) -> Drawn:
    """Draws up to `most` different inputs, until all these mutants are dead."""
    alive, inputs, tests, shots = dict(files), 0, 0, 0
    for number in random.Random(seed).sample(range(2**qubits), min(most, 2**qubits)):
        if not alive:
            break
        label, paths = f"{number:0{qubits}b}", list(alive.values())
        suite = qcanon.suite(paths, original=original, level="outcome", inputs=[label], risk=risk)
        inputs, tests, shots = inputs + 1, tests + suite.tests, shots + suite.shots
        for name in suite.programs[0].killed:
            del alive[name]
    return Drawn(inputs, tests, shots, len(alive))


def beside_random(narrow: Path, suite: qcanon.Suite, most: int, seed: int) -> None:
    """Prints the suite's tests and shots beside the random tester's, by the number of qubits."""
    pairs: defaultdict[int, list[tuple[qcanon.ProgramSuite, Drawn]]] = defaultdict(list)
    with harness.files_of(narrow) as (_, read):
        for program in (one for one in suite.programs if one.tests):
            with tempfile.TemporaryDirectory() as folder:
                original, qubits = Path(folder, "original.qasm"), len(program.tests[0].input)
                original.write_bytes(read(f"Origin_programs/{program.program}.qasm"))
                files = {name: Path(folder, f"{name}.qasm") for name in program.killed}
                for name, path in files.items():
                    path.write_bytes(
                        read(f"Mutated_programs/Mutants_{program.program}/{name}.qasm")
                    )
                drawn = draw_at_random(files, original, qubits, suite.risk, most, seed)
            pairs[qubits].append((program, drawn))

    def row(label: object, some: list[tuple[qcanon.ProgramSuite, Drawn]]) -> list[object]:
        counts = [(len(own.tests), own.shots, *drawn[:3]) for own, drawn in some]
        means = [f"{statistics.fmean(column):,.1f}" for column in zip(*counts, strict=True)]
        return [label, len(some), *means, f"{sum(drawn.missed for _, drawn in some):,}"]

    rows = [row(qubits, pairs[qubits]) for qubits in sorted(pairs)]
    rows.append(row("All", [pair for some in pairs.values() for pair in some]))
    header = ["Qubits", "Programs", "Tests", "Shots", "Random inputs", "Of use", "Their shots"]
    harness.print_table([*header, f"Alive after {most}"], rows)
    print("Means a program, but for the last column.")


def summary_row(level: str, suite: qcanon.Suite, seconds: float) -> list[object]:
    """One question's totals."""
    tested = [program for program in suite.programs if program.tests]
    among_tried = sum(len(one.tests) == one.at_least_among_tried for one in tested)
    slight = sum(len(one.shots_needed) for one in suite.programs)
    counts = (suite.tests, suite.shots, suite.killed, slight, suite.unkilled - slight)
    return [
        f"`--level {level} --inputs {QUESTIONS[level]}`",
        *(f"{count:,}" for count in counts),
        f"{sum(one.smallest for one in tested)}, {among_tried} of {len(tested)}",
        f"{seconds:.0f} s",
        harness.against(f"{GOAL_SECONDS} s", seconds < GOAL_SECONDS),
    ]


def main() -> None:
    """Prints both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder or zip in the QMutBench layout")
    parser.add_argument("--max-qubits", type=int, default=12, help="default: %(default)s")
    parser.add_argument("--draws", type=int, default=64, help="the most random inputs a program")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    harness.use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        narrow, rows = Path(folder, "narrow.zip"), []
        if not copy_narrow(arguments.corpus, arguments.max_qubits, narrow):
            sys.exit(f"{arguments.corpus} has no program of up to {arguments.max_qubits} qubits")
        for level, inputs in QUESTIONS.items():
            start = time.perf_counter()
            suite = qcanon.suite(narrow, level=level, inputs=inputs, jobs=1)
            rows.append(summary_row(level, suite, time.perf_counter() - start))
        header = ["Question", "Tests", "Shots", "Killed", "Need more shots", "Not shown"]
        harness.print_table([*header, "Smallest of all, of those tried", "Time", "Goal"], rows)
        beside_random(narrow, suite, arguments.draws, arguments.seed)
    print(harness.machine())


if __name__ == "__main__":
    main()
