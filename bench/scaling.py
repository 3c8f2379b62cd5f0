"""Measures how hashing scales: with ten times the gates, with width, and under --relabel.

Each time is the least of several calls of `qcanon.hash` on a file, parsing included.
"""

import argparse
import math
import tempfile
import timeit
from collections.abc import Callable, Iterator
from itertools import combinations, islice, pairwise
from pathlib import Path
from random import Random

import harness
import qcanon

RATIO_GOAL = 15
RELABEL_GOAL_SECONDS = 0.1
WIDE_LAYERS = 20
LEVELS = ("unitary", "state", "outcome")


def qft_like(width: int, rng: Random) -> Iterator[str]:
    """Fourier transforms, one after another, of a state that makes no gate idle."""
    yield from (f"ry({rng.uniform(0, math.pi)}) q[{qubit}];" for qubit in range(width))
    while True:
        for target in range(width):
            yield f"h q[{target}];"
            for control in range(target + 1, width):
                yield f"cp({math.ldexp(math.pi, target - control)}) q[{control}],q[{target}];"


def qaoa_like(width: int, rng: Random) -> Iterator[str]:
    """Rounds of commuting couplings on a random graph, with a mixer after each."""
    edges = [edge for edge in combinations(range(width), 2) if rng.random() < 0.5]
    yield from (f"h q[{qubit}];" for qubit in range(width))
    while True:
        gamma, beta = rng.uniform(0, math.pi), rng.uniform(0, math.pi)
        yield from (f"rzz({gamma}) q[{a}],q[{b}];" for a, b in edges)
        yield from (f"rx({beta}) q[{qubit}];" for qubit in range(width))


def random_gates(width: int, rng: Random) -> Iterator[str]:
    """Clifford gates, T gates and rotations on random qubits."""
    while True:
        (a, b), angle = rng.sample(range(width), 2), rng.uniform(0, math.tau)
        single = rng.choice(["h", "s", "t", f"rx({angle})", f"rz({angle})"])
        double = rng.choice(["cx", "cz", f"cry({angle})"])
        yield rng.choice([f"{single} q[{a}];", f"{double} q[{a}],q[{b}];"])


def brickwork(width: int, rng: Random) -> Iterator[str]:
    """Layers of a rotation on each qubit, and then `cx` on every other pair of neighbours."""
    for layer in range(WIDE_LAYERS):
        for qubit in range(width):
            yield f"{rng.choice(['rx', 'ry', 'rz'])}({rng.uniform(0, math.tau)}) q[{qubit}];"
        yield from (f"cx q[{a}],q[{a + 1}];" for a in range(layer % 2, width - 1, 2))


FAMILIES: dict[str, Callable[[int, Random], Iterator[str]]] = {
    "QFT-like": qft_like,
    "QAOA-like": qaoa_like,
    "random": random_gates,
}
SYMMETRIC = {
    "GHZ": ["h q[0];", *(f"cx q[{k}],q[{k + 1}];" for k in range(99))],
    "complete graph, `cz`": [
        "h q;",
        *(f"cz q[{a}],q[{b}];" for a, b in combinations(range(100), 2)),
    ],
    "complete graph, `rzz`": [
        "h q;",
        *(f"rzz(0.4) q[{a}],q[{b}];" for a, b in combinations(range(100), 2)),
        "rx(0.7) q;",
    ],
}


def write(path: Path, width: int, lines: list[str]) -> Path:
    """Writes a program that measures nothing, so that no bit tells its qubits apart."""
    path.write_text(
        "\n".join(['OPENQASM 2.0;\ninclude "qelib1.inc";', f"qreg q[{width}];", *lines])
    )
    return path


def time_hash(path: Path, level: str, repeats: int, relabel: bool = False) -> float:
    """The least seconds that hashing `path` took. At `outcome`, every qubit is measured."""
    measurements = "all" if level == "outcome" else "keep"

    def run() -> None:
        qcanon.hash(path, level=level, relabel=relabel, measurements=measurements)

    return min(timeit.repeat(run, number=1, repeat=repeats))


def growth_rows(
    folder: Path, sizes: list[int], arguments: argparse.Namespace
) -> Iterator[list[str]]:
    """A row for each family, width and level."""
    for family, generate in FAMILIES.items():
        for width in arguments.qubits:
            lines = list(islice(generate(width, Random(arguments.seed)), sizes[-1]))
            paths = [write(folder / f"{size}.qasm", width, lines[:size]) for size in sizes]
            for level in arguments.levels:
                times = [time_hash(path, level, arguments.repeats) for path in paths]
                ratios = [longer / shorter for shorter, longer in pairwise(times)]
                yield [
                    f"{family}, {width} qubits",
                    level,
                    *map(harness.duration, times),
                    ", ".join(f"{ratio:.1f}" for ratio in ratios),
                    harness.against(f"at most {RATIO_GOAL}", max(ratios) <= RATIO_GOAL),
                ]


def wide_rows(folder: Path, arguments: argparse.Namespace) -> Iterator[list[str]]:
    """A row for each width and level. A tableau has 2n rows of 2n bits."""
    for width in arguments.wide:
        lines = list(brickwork(width, Random(arguments.seed)))
        path = write(folder / "wide.qasm", width, lines)
        for level in arguments.levels:
            seconds = time_hash(path, level, arguments.repeats)
            times = map(harness.duration, (seconds, seconds / len(lines)))
            tableau = f"{width**2 / 2 / 1024:,.0f} KiB"
            yield [f"{WIDE_LAYERS} layers, {width:,} qubits", level, *times, tableau]


def relabel_rows(folder: Path, arguments: argparse.Namespace) -> Iterator[list[str]]:
    """A row for each symmetric circuit and level."""
    for name, lines in SYMMETRIC.items():
        path = write(folder / "symmetric.qasm", 100, lines)
        for level in arguments.levels:
            seconds = time_hash(path, level, arguments.repeats, relabel=True)
            goal = f"under {RELABEL_GOAL_SECONDS * 1000:.0f} ms"
            result = harness.against(goal, seconds < RELABEL_GOAL_SECONDS)
            yield [f"{name}, 100 qubits", level, harness.duration(seconds), result]


def main() -> None:
    """Prints the three tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gates", type=int, default=10**6, help="the largest of the three sizes")
    parser.add_argument("--qubits", type=int, nargs="+", default=[20, 100])
    parser.add_argument("--wide", type=int, nargs="*", default=[1024, 4096], help="their qubits")
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.gates < 100 or min(arguments.qubits + arguments.wide) < 2 or arguments.repeats < 1:
        parser.error("give at least 100 gates, 2 qubits and 1 repeat")
    harness.use_one_core()
    sizes = [arguments.gates // 100, arguments.gates // 10, arguments.gates]
    with tempfile.TemporaryDirectory() as folder:
        header = ["Circuit", "Level", *(f"{size:,} gates" for size in sizes), "Ratios", "Goal"]
        harness.print_table(header, growth_rows(Path(folder), sizes, arguments))
        header = ["Circuit", "Level", "Hashing", "A gate", "The tableau"]
        harness.print_table(header, wide_rows(Path(folder), arguments))
        header = ["Circuit", "Level", "With `--relabel`", "Goal"]
        harness.print_table(header, relabel_rows(Path(folder), arguments))
    print(f"The least of {arguments.repeats} runs, seed {arguments.seed}. {harness.machine()}")


if __name__ == "__main__":
    main()
