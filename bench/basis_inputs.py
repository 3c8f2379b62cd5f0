"""Measures `dedup --level outcome --inputs basis` on a corpus's narrow programs, beside TBE.

This is the question of a tester who feeds in every basis state and counts the results. The programs
of up to `--max-qubits` qubits are copied into a zip of their own. The rest is as in `throughput`:
one core, and in each repeat TBE on a fresh sample and then the whole command.
"""

import argparse
import csv
import statistics
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import harness
from throughput import against_goal, time_tbe, times_tbe

GOAL = 20


def copy_narrow(corpus: Path, most_qubits: int, target: Path) -> int:
    """Writes the narrow programs and their mutants to a zip, and gives the number of programs."""
    from qiskit import QuantumCircuit

    with harness.files_of(corpus) as (names, read):
        originals = {one[1]: one[0] for one in map(harness.ORIGINAL.fullmatch, names) if one}
        narrow = {
            program: name
            for program, name in originals.items()
            if QuantumCircuit.from_qasm_str(read(name).decode()).num_qubits <= most_qubits
        }
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for program, name in narrow.items():
                archive.writestr(f"Origin_programs/{program}.qasm", read(name))
            for one in map(harness.MUTANT.fullmatch, names):
                if one and one[1] in narrow:
                    path = f"Mutated_programs/Mutants_{one[1]}/{one[2]}.qasm"
                    archive.writestr(path, read(one[0]))
    return len(narrow)


def parse_arguments() -> argparse.Namespace:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder or zip in the QMutBench layout")
    parser.add_argument("--max-qubits", type=int, default=10, help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=5, help="default: %(default)s")
    parser.add_argument("--sample", type=int, default=500, help="TBE's mutants in each repeat")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.repeats < 2 or arguments.sample < 1:
        parser.error("a range needs --repeats of at least 2 and --sample of at least 1")
    return arguments


def main() -> None:
    """Runs the repeats and prints the table."""
    arguments = parse_arguments()
    harness.use_one_core()
    seeds = range(arguments.seed, arguments.seed + arguments.repeats)
    tbe: list[float] = []
    ours: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        narrow, output = Path(folder, "narrow.zip"), Path(folder, "results.csv")
        programs = harness.in_child(copy_narrow, arguments.corpus, arguments.max_qubits, narrow)
        if not programs:
            sys.exit(f"{arguments.corpus} has no program of up to {arguments.max_qubits} qubits")
        total, samples = harness.in_child(harness.sample_pairs, narrow, arguments.sample, seeds)
        for sample in samples:
            tbe.append(total * harness.in_child(time_tbe, sample))
            flags = ("--inputs", "basis")
            ours.append(harness.time_dedup(narrow, "outcome", "full", output, flags=flags)[0])
            print(f"repeat {len(tbe)}: TBE {tbe[-1]:.1f} s, ours {ours[-1]:.1f} s", file=sys.stderr)
        with output.open(encoding="utf-8", newline="") as file:
            verdicts = Counter(row["verdict"] for row in csv.DictReader(file))

    def times(seconds: list[float]) -> list[str]:
        median = statistics.median(seconds)
        return [harness.duration(median / total), f"{median:,.1f} s"]

    speed = [times_tbe(ours, tbe), against_goal(ours, tbe, GOAL)]
    unknown = [f"{verdicts['unknown']:,}", harness.against("0", not verdicts["unknown"])]
    harness.print_table(
        ["Method", "A mutant", "All", "Times TBE (range)", "Goal", "Unknown", "Goal"],
        [
            ["TBE, scaled from its samples", *times(tbe), "1", "", "", ""],
            ["`--level outcome --inputs basis`", *times(ours), *speed, *unknown],
        ],
    )
    print(
        f"{arguments.corpus.name}: {total:,} mutants of {programs:,} programs of up to "
        f"{arguments.max_qubits} qubits, {verdicts['equivalent']:,} of them equivalent. "
        f"{arguments.repeats} repeats, each with TBE on {len(samples[0]):,} mutants "
        f"(seeds from {arguments.seed})."
    )
    print(harness.machine("qiskit"))


if __name__ == "__main__":
    main()
