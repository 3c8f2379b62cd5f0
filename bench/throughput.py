"""Measures `qcanon dedup` on a whole corpus beside plain-Qiskit TBE on samples of it, on one core.

Each repeat times TBE on a fresh seeded sample and then the command at each level and method, so the
spread of the ratios holds both the sampling error and the machine's noise. qcanon's time includes
starting up, reading the corpus and writing the results; TBE's includes none of these.
`qcanon.risk` says whether the repeats decide each goal, which takes at least five of them.
"""

import argparse
import math
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import harness
import qcanon

LEVELS = ("unitary", "state", "outcome")
METHODS = ("hash", "full")
# How many times TBE's throughput is the goal, on a corpus large enough to hide the start-up.
SPEED_GOALS = {("hash", level): 200 for level in LEVELS} | {
    ("hash", "state"): 400,
    ("full", "state"): 250,
    ("full", "outcome"): 10,
}
MEMORY_GOAL_MIB = 1024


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


def interval(ratios: list[float]) -> tuple[float, float, float]:
    """The geometric mean, and its 95% Student's t interval."""
    from scipy import stats  # only once all memory has been measured

    logs = [math.log(ratio) for ratio in ratios]
    mean, error = statistics.fmean(logs), statistics.stdev(logs) / math.sqrt(len(logs))
    margin = stats.t.ppf(0.975, len(logs) - 1) * error
    return math.exp(mean), math.exp(mean - margin), math.exp(mean + margin)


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
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--repeats", type=int, default=5, help="default: %(default)s")
    parser.add_argument("--sample", type=int, default=500, help="TBE's mutants in each repeat")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.repeats < 2 or arguments.sample < 1:
        parser.error("an interval needs --repeats of at least 2 and --sample of at least 1")
    return arguments


def main() -> None:
    """Runs the repeats and prints the table."""
    arguments = parse_arguments()
    harness.use_one_core()
    seeds = range(arguments.seed, arguments.seed + arguments.repeats)
    total, samples = harness.in_child(
        harness.sample_pairs, arguments.corpus, arguments.sample, seeds
    )
    tbe: list[float] = []
    runs: dict[tuple[str, str], list[tuple[float, float]]] = {
        (method, level): [] for method in arguments.methods for level in arguments.levels
    }
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "results.csv")
        for sample in samples:
            tbe.append(harness.in_child(time_tbe, sample))
            print(f"repeat {len(tbe)}: TBE {harness.duration(tbe[-1])} a mutant", file=sys.stderr)
            for (method, level), measured in runs.items():
                measured.append(harness.time_dedup(arguments.corpus, level, method, output))
                print(f"  {method}, {level}: {measured[-1][0]:.1f} s", file=sys.stderr)

    reading = harness.in_child(time_reading, arguments.corpus)
    mean = statistics.fmean(tbe)
    rows = [["TBE", "", harness.duration(mean), f"{mean * total:,.0f} s (scaled)", "1", "", "", ""]]
    floor = [
        harness.duration(reading / total),
        f"{reading:,.1f} s",
        f"{mean * total / reading:.0f}",
    ]
    rows.append(["Reading alone", "", *floor, "", "", ""])
    for (method, level), measured in runs.items():
        times, memories = zip(*measured, strict=True)
        ratio, low, high = interval([t * total / ours for t, ours in zip(tbe, times, strict=True)])
        goal, mean, peak = SPEED_GOALS.get((method, level)), statistics.fmean(times), max(memories)
        rows.append(
            [
                f"`{method}`",
                level,
                harness.duration(mean / total),
                f"{mean:,.1f} s",
                f"{ratio:.1f} ({low:.1f} to {high:.1f})",
                against_goal(times, [t * total for t in tbe], goal) if goal else "",
                f"{peak:.0f} MiB",
                harness.against("1 GiB", peak < MEMORY_GOAL_MIB),
            ]
        )
    header = ["Method", "Level", "A mutant", "The corpus", "Times TBE (95% interval)", "Goal"]
    harness.print_table([*header, "Peak memory", "Goal"], rows)
    print(
        f"{arguments.corpus.name}: {total:,} mutants. {arguments.repeats} repeats, "
        f"each with TBE on {len(samples[0]):,} mutants (seeds from {arguments.seed})."
    )
    print(harness.machine("qiskit"))


if __name__ == "__main__":
    main()
