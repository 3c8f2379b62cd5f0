"""Makes a corpus to benchmark on: every first-order mutant of some MQT Bench circuits.

It needs the `bench` extra. The operators, gates and angles are those of QMutBench, but the circuits
are today's MQT Bench, so figures on it are not figures on that study's data. The corpus is the same
for the same versions of MQT Bench and Qiskit.
"""

import argparse
import math
import sys

from mqt.bench import BenchmarkLevel, get_benchmark
from mqt.bench.benchmarks import get_available_benchmark_names

import qcanon

FAMILIES = (
    "ae,dj,ghz,graphstate,qaoa,qft,qftentangled,qnn,qpeexact,qpeinexact,"
    "vqe_real_amp,vqe_su2,vqe_two_local,wstate"
)
ANGLES = (0, math.pi / 2, math.pi, 3 * math.pi / 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", help="a folder, or a .zip archive")
    parser.add_argument("--families", default=FAMILIES, help="MQT Bench's names, with commas")
    parser.add_argument("--min-qubits", type=int, default=2)
    parser.add_argument("--max-qubits", type=int, default=30)
    parser.add_argument("--sample", type=int, help="mutants of each circuit; by default all")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    families, known = args.families.split(","), get_available_benchmark_names()
    if unknown := [family for family in families if family not in known]:
        parser.error(f"unknown family {unknown[0]}; choose from {', '.join(known)}")

    circuits = {}
    for family in families:
        for qubits in range(args.min_qubits, args.max_qubits + 1):
            name = f"{family}_{qubits}_qubits"
            # MQT Bench leaves the graph of a graph state unseeded.
            seeded = {"seed": args.seed} if family == "graphstate" else {}
            try:
                circuits[name] = get_benchmark(family, BenchmarkLevel.ALG, qubits, **seeded)
            except Exception as error:  # Each family refuses a width in its own way.
                print(f"Skipped {name}: {error}", file=sys.stderr)
    try:
        print(
            qcanon.mutate(circuits, args.output, angles=ANGLES, sample=args.sample, seed=args.seed)
        )
    except qcanon.QcanonError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
