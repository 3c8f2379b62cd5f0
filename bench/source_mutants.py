"""Races `qcanon test` against one pytest process for each mutant, on one core.

The plain way writes each mutant into a copy of the project and runs `pytest -x`. It is also the
oracle: the script fails if a status differs. Times are those of the processor, children included.
"""

import argparse
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import harness
import qcanon

GOAL = 12
EXAMPLE = Path(__file__).parents[1] / "examples" / "project"


def is_killed_plainly(mutant: qcanon.SourceMutant, source: str, arguments: str) -> bool:
    """Writes a mutant over its file, and runs pytest."""
    lines = source.split("\n")
    start, end = (
        sum(len(text) + 1 for text in lines[: line - 1]) + column - 1
        for line, column in (mutant.start, mutant.end)
    )
    Path(mutant.file).write_text(source[:start] + mutant.replacement + source[end:], "utf-8")
    # Cached bytecode is known by its file's size and second, which two mutants may share.
    shutil.rmtree(Path(mutant.file).with_name("__pycache__"), ignore_errors=True)
    command = [sys.executable, "-m", "pytest", "-xq", *shlex.split(arguments)]
    run = subprocess.run(command, capture_output=True)
    Path(mutant.file).write_text(source, "utf-8")
    return run.returncode != 0


def processor_seconds() -> float:
    """Those of this process, and of the children that have ended."""
    return sum(os.times()[:4])


def timed(sources: list[str], options: dict[str, object]) -> tuple[list, dict[str, str], float]:
    """A run's mutants, its sources and its seconds. Only a new process shows what imports cost."""
    start = processor_seconds()
    run = qcanon.test(sources, jobs=1, **options)
    return run.mutants, run.sources, processor_seconds() - start


def main() -> None:
    """Prints the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, default=EXAMPLE)
    parser.add_argument("sources", nargs="*", default=["circuits.py"], help="within the project")
    parser.add_argument("--pytest", default="", help="its arguments")
    parser.add_argument("--shard", help="judge only this part of the mutants, as in 1/10")
    parser.add_argument("--sample", type=int, help="mutants to run plainly; default: all")
    arguments = parser.parse_args()
    harness.use_one_core()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "project")
        shutil.copytree(arguments.project, copy, ignore=shutil.ignore_patterns(".qcanon_cache"))
        os.chdir(copy)
        options = {"pytest_args": arguments.pytest, "shard": arguments.shard}
        mutants, sources, seconds = harness.in_child(timed, arguments.sources, options)
        count = len(mutants)
        sample = random.Random(0).sample(mutants, min(arguments.sample or count, count))
        start = processor_seconds()
        killed = [is_killed_plainly(one, sources[one.file], arguments.pytest) for one in sample]
        plain = (processor_seconds() - start) * count / len(sample)
    ways = {"One pytest process a mutant": plain, "`qcanon test`": seconds}
    rows = [[way, count, harness.duration(t), f"{plain / t:.1f}"] for way, t in ways.items()]
    harness.print_table(["Way", "Mutants", "Time", "Times as fast"], rows)
    print(f"Goal: {harness.against(f'{GOAL} times', plain >= GOAL * seconds)}.")
    wrong = [
        one.id
        for one, is_killed in zip(sample, killed, strict=True)
        if is_killed != (one.status in ("Killed", "Timeout"))
    ]
    print(f"Statuses that plain pytest confirms: {len(sample) - len(wrong)} of {len(sample)}.")
    alive = [one for one in mutants if one.status in ("Survived", "Ignored")]
    unanalysed = sum("It may be equivalent" in one.reason for one in alive)
    print(f"Survivors with neither a proof nor a call to show them: {unanalysed} of {len(alive)}.")
    print(harness.machine("qiskit", "pytest"))
    sys.exit(f"It does not confirm {', '.join(wrong)}." if wrong else 0)


if __name__ == "__main__":
    main()
