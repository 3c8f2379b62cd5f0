"""Measures how `qcanon dedup` grows with cores and with mutants, and how quickly it starts.

Each figure is a ratio of two timings from this run. The tenfold corpus is ten links to the given
one, so each program has ten times its mutants. The single program is the middle one of that corpus,
by its number of mutants, with a sample of the lowest order that has enough.
"""

import argparse
import filecmp
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import harness
import qcanon
import samples

EXAMPLES = Path(__file__).parents[1] / "examples" / "corpus" / "Origin_programs"


def cores(corpus: Path, method: str, repeats: int, folder: Path) -> tuple[list[str], float]:
    """The row for two cores against one, and the seconds on two. Each is a median.

    Two separate runs side by side show what the machine's second core is worth to any program.
    """

    def run(name: str, jobs: int = 1) -> float:
        return harness.time_dedup(corpus, "state", method, folder / f"{name}.csv", jobs)[0]

    times = []
    with ThreadPoolExecutor(2) as pool:
        for _ in range(repeats):
            times.append((run("one"), run("two", 2), max(pool.map(run, ["left", "right"]))))
    if not filecmp.cmp(folder / "one.csv", folder / "two.csv", shallow=False):
        sys.exit("The rows depend on the number of threads.")
    ratios = [one / two for one, two, _ in times]
    ceiling = median(2 * one / both for one, _, both in times)
    row = [
        f"Two cores against one: {corpus.name}",
        f"{median(ratios):.2f} times as fast ({min(ratios):.2f} to {max(ratios):.2f}); "
        f"separate runs, {ceiling:.2f}",
        harness.against("at least 1.7", median(ratios) >= 1.7),
    ]
    return row, median(two for _, two, _ in times)


def single_program(corpus: Path, mutants: int, folder: Path) -> Path:
    """Writes a corpus of one program with this many mutants."""
    counts = samples.copy_originals(corpus, folder / "originals")
    program = sorted(counts, key=lambda name: (counts[name], name))[len(counts) // 2]
    original, order = folder / "originals" / f"{program}.qasm", 1
    while qcanon.mutate(original, order=order, sample=1).possible < mutants:
        order += 1
    output = folder / f"{program}, {mutants:,} mutants of order {order}.zip"
    qcanon.mutate(original, output, order=order, sample=mutants)
    return output


def tenfold(corpus: Path, method: str, folder: Path, once: float) -> list[list[str]]:
    """The rows for ten times the mutants, on two cores."""
    (folder / "ten").mkdir()
    for number in range(10):
        (folder / "ten" / f"copy{number}{corpus.suffix}").symlink_to(corpus.resolve())
    seconds, memory = harness.time_dedup(folder / "ten", "state", method, folder / "one.csv", 2)
    ratio = seconds / once
    return [
        [
            "Ten times the mutants",
            f"{ratio:.1f} times as long",
            harness.against("at most 12", ratio <= 12),
        ],
        ["Their peak memory", f"{memory / 1024:.2f} GiB", harness.against("3 GiB", memory < 3072)],
    ]


def start_up() -> list[str]:
    """The row for a small `compare` against importing Qiskit, each at its best of five."""

    def best(*command: str | Path) -> float:
        times = []
        for _ in range(5):
            start = time.perf_counter()
            if subprocess.run(command, capture_output=True).returncode not in (0, 1):
                sys.exit(f"{command} failed")
            times.append(time.perf_counter() - start)
        return min(times)

    a, b, *_ = sorted(EXAMPLES.iterdir())
    ours = best(*harness.COMMAND, "compare", a, b)
    ratio = ours / best(sys.executable, "-c", "import qiskit")
    what = "`qcanon compare` against `import qiskit`"
    return [what, f"{ratio:.2f} times as long", harness.against("below 1", ratio < 1)]


def main() -> None:
    """Runs the measurements and prints the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="the first is also taken tenfold")
    parser.add_argument("--method", choices=("hash", "full"), default="full")
    parser.add_argument("--no-tenfold", action="store_true")
    parser.add_argument(
        "--single", type=int, default=100_000, help="the mutants of the single program; 0 for none"
    )
    parser.add_argument("--repeats", type=int, default=3, help="for each number of cores")
    arguments = parser.parse_args()
    if arguments.repeats < 1 or not 0 <= arguments.single <= 1_000_000:
        parser.error("give at least 1 repeat, and --single of 0 to 1,000,000")
    with tempfile.TemporaryDirectory() as name:
        corpora = list(arguments.corpora)
        if arguments.single:
            corpora += [harness.in_child(single_program, corpora[0], arguments.single, Path(name))]
        measured = [cores(one, arguments.method, arguments.repeats, Path(name)) for one in corpora]
        rows = [row for row, _ in measured]
        if not arguments.no_tenfold:
            rows += tenfold(arguments.corpora[0], arguments.method, Path(name), measured[0][1])
    harness.print_table([f"`--method {arguments.method}`", "Result", "Goal"], [*rows, start_up()])
    print(harness.machine("qiskit"))


if __name__ == "__main__":
    main()
