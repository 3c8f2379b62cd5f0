"""Races `qcanon test` against one pytest process for each mutant, on one core.

The plain way writes each mutant into a copy of the project and runs `pytest -x`. It is also the
oracle: the script fails if a status differs. A run with `run_all` shows what equivalence is worth.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness
import qcanon

GOAL = 20
EXAMPLE = Path(__file__).parents[1] / "examples" / "project"


def is_killed_plainly(mutant: qcanon.SourceMutant, source: str) -> bool:
    """Writes a mutant over its file, and runs pytest."""
    lines = source.split("\n")
    start, end = (
        sum(len(text) + 1 for text in lines[: line - 1]) + column - 1
        for line, column in (mutant.start, mutant.end)
    )
    Path(mutant.file).write_text(source[:start] + mutant.replacement + source[end:], "utf-8")
    # Cached bytecode is known by its file's size and second, which two mutants may share.
    shutil.rmtree(Path(mutant.file).with_name("__pycache__"), ignore_errors=True)
    run = subprocess.run([sys.executable, "-m", "pytest", "-x", "-q"], capture_output=True)
    Path(mutant.file).write_text(source, "utf-8")
    return run.returncode != 0


def timed(sources: list[str], **options: object) -> tuple[qcanon.MutationRun, float]:
    """A run, and its seconds. Only a new process shows what importing costs."""
    start = time.perf_counter()
    run = qcanon.test(sources, jobs=1, **options)
    return run, time.perf_counter() - start


def first_run(sources: list[str]) -> tuple[qcanon.MutationRun, float]:
    """With the default options."""
    return timed(sources)


def run_of_all(sources: list[str]) -> tuple[qcanon.MutationRun, float]:
    """Without the time for proofs, which it has no use for."""
    run, seconds = timed(sources, run_all=True, cache=None)
    return run, seconds - run.seconds["proving"]


def main() -> None:
    """Prints the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, default=EXAMPLE)
    parser.add_argument("sources", nargs="*", default=["circuits.py"], help="within the project")
    parser.add_argument("--sample", type=int, help="mutants to run plainly; default: all")
    arguments = parser.parse_args()
    harness.use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "project")
        shutil.copytree(arguments.project, copy, ignore=shutil.ignore_patterns(".qcanon_cache"))
        os.chdir(copy)
        runs = {
            "`qcanon test`, without equivalence": harness.in_child(run_of_all, arguments.sources),
            "`qcanon test`": harness.in_child(first_run, arguments.sources),
            "`qcanon test`, a second time": harness.in_child(first_run, arguments.sources),
        }
        run, seconds = runs["`qcanon test`"]
        count = len(run.mutants)
        sample = random.Random(0).sample(run.mutants, min(arguments.sample or count, count))
        start = time.perf_counter()
        killed = [is_killed_plainly(one, run.sources[one.file]) for one in sample]
        plain = (time.perf_counter() - start) * count / len(sample)
    rows = [["One pytest process a mutant", count, harness.duration(plain), "1"]]
    for way, (one, took) in runs.items():
        rows.append([way, one.run, harness.duration(took), f"{plain / took:.1f}"])
    harness.print_table(["Way", "Mutants run", "Time", "Times as fast"], rows)
    print(f"Goal: {harness.against(f'{GOAL} times', plain >= GOAL * seconds)}.")
    print(", ".join(f"{step} {harness.duration(took)}" for step, took in run.seconds.items()))
    wrong = [
        one.id for one, dead in zip(sample, killed, strict=True) if dead != bool(one.killed_by)
    ]
    print(f"Statuses that plain pytest confirms: {len(sample) - len(wrong)} of {len(sample)}.")
    print(harness.machine("qiskit", "pytest"))
    sys.exit(f"It does not confirm {', '.join(wrong)}." if wrong else 0)


if __name__ == "__main__":
    main()
