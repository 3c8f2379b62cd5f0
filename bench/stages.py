"""Shows where the time of `qcanon dedup` goes, on one core.

A run can be stopped after reading, after parsing, after hashing or after deciding, so each of
these stages costs the difference between two runs. Each run counts at its best of the repeats.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import harness
import qcanon
from qcanon import _core
from qcanon.read.readers import read_foreign

T = TypeVar("T")


def time_runs(corpus: Path, level: str) -> dict[str, float]:
    """The seconds of each run. Hashing and deciding start with a listing of their own."""
    seconds: dict[str, float] = {}

    def timed(name: str, run: Callable[[], T]) -> T:
        start = time.perf_counter()
        result = run()
        seconds[name] = time.perf_counter() - start
        return result

    command = [sys.executable, "-m", "qcanon", "--version"]
    timed("start", lambda: subprocess.run(command, capture_output=True, check=True))
    opened = timed("list", lambda: _core.Corpus([corpus], None, read_foreign))
    timed("read", lambda: _core.read_only(opened, 1, parse=False))
    timed("parse", lambda: _core.read_only(opened, 1, parse=True))
    timed("hash", lambda: qcanon.dedup(corpus, level=level, method="hash", jobs=1))
    results = timed("full", lambda: qcanon.dedup(corpus, level=level, method="full", jobs=1))
    with tempfile.TemporaryDirectory() as folder:
        timed("write", lambda: results.write(Path(folder, "results.csv")))
    return seconds


def main() -> None:
    """Runs the repeats and prints the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--level", choices=("unitary", "state", "outcome"), default="state")
    parser.add_argument("--repeats", type=int, default=3, help="default: %(default)s")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("give at least 1 repeat")
    harness.use_one_core()
    runs = [
        harness.in_child(time_runs, arguments.corpus, arguments.level)
        for _ in range(arguments.repeats)
    ]
    best = {name: min(run[name] for run in runs) for name in runs[0]}
    of_hash = {
        "Starting up": best["start"],
        "Listing the corpus": best["list"],
        "Reading, inflating and checking": best["read"],
        "Parsing": best["parse"] - best["read"],
        "Canonical form, hash and edit": best["hash"] - best["list"] - best["parse"],
        "Writing the rows": best["write"],
    }
    of_full = of_hash | {"Deciding": best["full"] - best["hash"]}
    mutants = len(_core.Corpus([arguments.corpus], None, read_foreign))

    def share(stage: str, stages: dict[str, float]) -> str:
        return f"{stages[stage] / sum(stages.values()):.0%}" if stage in stages else ""

    rows = (
        [stage, harness.duration(seconds / mutants), share(stage, of_hash), share(stage, of_full)]
        for stage, seconds in of_full.items()
    )
    harness.print_table(["Stage", "A mutant", "Share of `hash`", "Share of `full`"], rows)
    print(f"{arguments.corpus.name} at {arguments.level}, the best of {arguments.repeats} repeats.")
    print(harness.machine())


if __name__ == "__main__":
    main()
