"""Measures `dedup` on every level and kind of input beside plain-Qiskit TBE, on one core.

Each repeat times TBE on a fresh seeded sample of the corpus and then each row of `workloads`, so
the spread of the ratios holds both the sampling error and the machine's noise. Every row is set
against that one rate of TBE, which includes no start-up, reading or writing.
`qcanon.risk` says whether the repeats decide each goal, which takes at least five of them.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import harness
import qcanon
import samples
import workloads
from workloads import Measurement, Workload

LEVELS = ("unitary", "state", "outcome")
METHODS = ("hash", "full")
WORKS = ("files", "transpiled", "qiskit", "edits")
MEMORY_GOAL_MIB = 400


def time_tbe(pairs: list[harness.Pair]) -> float:
    """TBE's seconds a mutant. Only the child process that calls this imports Qiskit."""
    from plain_tbe import seconds_per_mutant

    return seconds_per_mutant(pairs)


def time_reading(corpus: Path) -> float:
    """The seconds that listing, inflating and checking every file takes, with nothing more."""
    from qcanon import _core
    from qcanon.read.readers import read_foreign

    start = time.perf_counter()
    _core.read_only(_core.Corpus([corpus], None, read_foreign), 1, parse=False)
    return time.perf_counter() - start


def times_tbe(ours: Sequence[float], tbe: Sequence[float]) -> str:
    """The median ratio and its range. That of five repeats holds the true median 15 times in 16."""
    ratios = [theirs / own for theirs, own in zip(tbe, ours, strict=True)]
    return f"{statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"


def against_goal(ours: Sequence[float], tbe: Sequence[float], goal: int) -> str:
    """Whether TBE takes `goal` times as long, and whether these repeats decide that."""
    arms = {"qcanon": ours, "TBE": tbe}
    rows = [{"circuit": "corpus", "arm": arm, "value": each} for arm in arms for each in arms[arm]]
    (found,) = qcanon.risk(
        rows, baseline="qcanon", candidate="TBE", threshold=goal - 1, runs=[len(ours)]
    ).circuits
    if found.status not in ("decided", "constant arms"):
        return f"{goal}: UNDECIDED ({found.status})"
    verdict = harness.against(str(goal), bool(found.reaches_threshold))
    return f"{verdict} (decided; risk {found.risk[len(ours)]:.1%})"


def parse_arguments() -> argparse.Namespace:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder or zip in the QMutBench layout")
    parser.add_argument("--works", nargs="+", choices=WORKS, default=WORKS, help="default: all")
    for flag, choices in ("--levels", LEVELS), ("--methods", METHODS):
        parser.add_argument(
            flag, nargs="+", choices=choices, help="of files, in place of the goals'"
        )
    parser.add_argument(
        "--transpiled",
        type=Path,
        metavar="FOLDER",
        help=f"holds {', '.join(samples.TRANSPILINGS)}, as zips or folders; default: made anew",
    )
    parser.add_argument(
        "--mutants", type=int, default=1000, help="to transpile, and to give as Qiskit circuits"
    )
    parser.add_argument("--repeats", type=int, default=5, help="default: %(default)s")
    parser.add_argument("--sample", type=int, default=500, help="TBE's mutants in each repeat")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.repeats < 2 or min(arguments.sample, arguments.mutants) < 1:
        parser.error("give --repeats of at least 2, and --sample and --mutants of at least 1")
    return arguments


def given_sets(folder: Path) -> dict[str, Path]:
    """The transpiled corpora that a folder holds."""
    paths = (folder / f"{name}{end}" for name in samples.TRANSPILINGS for end in ("", ".zip"))
    if not (sets := {path.stem: path for path in paths if path.exists()}):
        sys.exit(f"{folder} holds none of {', '.join(samples.TRANSPILINGS)}")
    return sets


def prepare(arguments: argparse.Namespace, folder: Path) -> Iterator[Workload]:
    """The rows that were asked for. What they need is written into `folder`."""
    corpus, works, seed = arguments.corpus, arguments.works, arguments.seed
    if "files" in works:
        chosen = product(arguments.methods or METHODS, arguments.levels or LEVELS)
        runs = chosen if arguments.methods or arguments.levels else workloads.CORPUS_GOALS
        yield from workloads.of_files(corpus, runs, folder)
    transpiles = "transpiled" in works and not arguments.transpiled
    families = []
    if transpiles or "qiskit" in works:
        families = harness.in_child(samples.draw_families, corpus, arguments.mutants, seed)
    for name, how in samples.TRANSPILINGS.items() if transpiles else ():
        print(f"transpiling {name}", file=sys.stderr)
        harness.in_child(samples.write_transpiled, families, folder / f"{name}.zip", how, seed)
    if "transpiled" in works:
        yield from workloads.of_transpiled(given_sets(arguments.transpiled or folder))
    if "qiskit" in works:
        yield from workloads.of_qiskit(families, folder)
    if "edits" in works:
        yield from workloads.of_edits(corpus, folder)


def row_of(workload: Workload, runs: Sequence[Measurement], tbe: Sequence[float]) -> list[str]:
    """A workload's cells. `tbe` has the seconds a mutant of each repeat."""
    times = [run.seconds / run.mutants for run in runs]
    unknown, peak = max(run.unknown for run in runs), max(run.peak_mib for run in runs)
    none_unknown = f" ({harness.against('none', not unknown)})" if workload.must_decide_all else ""
    memory_goal = harness.against(str(MEMORY_GOAL_MIB), peak < MEMORY_GOAL_MIB)
    return [
        workload.work,
        f"`{workload.method}`",
        workload.level,
        f"{runs[0].mutants:,}",
        harness.duration(statistics.median(times)),
        times_tbe(times, tbe),
        against_goal(times, tbe, workload.goal) if workload.goal else "",
        f"{unknown:,}{none_unknown}" if workload.method == "full" else "",
        f"{peak:.0f} MiB ({memory_goal})" if workload.is_whole else "",
    ]


def main() -> None:
    """Runs the repeats and prints the table."""
    arguments = parse_arguments()
    harness.use_one_core()
    seeds = range(arguments.seed, arguments.seed + arguments.repeats)
    total, drawn = harness.in_child(harness.sample_pairs, arguments.corpus, arguments.sample, seeds)
    tbe: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        runs = {one: list[Measurement]() for one in prepare(arguments, Path(folder))}
        for sample in drawn:
            tbe.append(harness.in_child(time_tbe, sample))
            print(f"repeat {len(tbe)}: TBE {harness.duration(tbe[-1])} a mutant", file=sys.stderr)
            for workload, measured in runs.items():
                measured.append(workload.measure())
                print(f"  {', '.join(workload[:3])}: {measured[-1].seconds:.1f} s", file=sys.stderr)

    median = statistics.median(tbe)
    reading = harness.in_child(time_reading, arguments.corpus) / total
    rows = [
        [work, "", "", f"{count:,}", harness.duration(each), f"{median / each:.0f}", "", "", ""]
        for work, count, each in (("TBE", len(drawn[0]), median), ("Reading alone", total, reading))
    ]
    rows += [row_of(workload, measured, tbe) for workload, measured in runs.items()]
    header = ["Work", "Method", "Level", "Mutants", "A mutant", "Times TBE (range)", "Goal"]
    harness.print_table([*header, "Unknown", "Peak memory"], rows)
    print(f"{arguments.corpus.name}: {arguments.repeats} repeats, seeds from {arguments.seed}.")
    print(harness.machine("qiskit"))


if __name__ == "__main__":
    main()
