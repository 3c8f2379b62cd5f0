"""Measures recall and time at the `state` level beside TBE, MQT QCEC and Qiskit's Statevector.

It is `qcanon bench`, with the figures as a table for docs/benchmarks.md.
"""

import argparse
from pathlib import Path

import harness
import qcanon


def main() -> None:
    """Prints the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder or zip in the QMutBench layout")
    parser.add_argument("--labels", type=Path, help="as `qcanon evaluate` takes them")
    parser.add_argument("--sample", type=int, default=300, help="mutants; default: %(default)s")
    parser.add_argument("--repeats", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--limit", type=float, default=3, help="seconds; default: %(default)s")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    harness.use_one_core()
    result = qcanon.bench(against=["tbe", "qcec", "statevector"], **vars(arguments))
    header = ["Checker", "Equivalents found", "False equivalent", "False distinct", "Undecided"]
    harness.print_table(
        [*header, "Mean time", "Median time"],
        (
            (
                one.name,
                f"{one.found} of {result.equivalent}",
                *(one.false_equivalent, one.false_distinct, one.undecided),
                *map(harness.duration, (one.seconds, one.median_seconds)),
            )
            for one in result.comparators
        ),
    )
    print(
        f"{result.mutants:,} of the {result.population:,} mutants in {arguments.corpus.name} "
        f"(seed {result.seed}), each stopped at {result.limit:g} s. The truth is {result.truth}."
    )
    print(harness.machine("qiskit", "mqt.qcec"))


if __name__ == "__main__":
    main()
