"""A small test suite for a GHZ circuit, run on every mutant in a corpus.

    python run_tests.py CORPUS [TEST_FILE] > kills.csv

Its one test is that the three bits always agree. That lets some real faults through. The tests in a
file that `qcanon suite` has written are run after it.
"""

import csv
import runpy
import sys
from collections.abc import Callable
from pathlib import Path

from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector

Test = Callable[[QuantumCircuit], None]


def test_the_bits_agree(circuit: QuantumCircuit) -> None:
    state = Statevector(circuit.remove_final_measurements(inplace=False))
    chances = state.probabilities_dict()
    assert chances.get("000", 0) + chances.get("111", 0) > 0.999


def tests_in(file: str) -> list[Test]:
    return [test for name, test in runpy.run_path(file).items() if name.startswith("test_")]


def passes(circuit: QuantumCircuit, tests: list[Test]) -> bool:
    try:
        for test in tests:
            test(circuit)
    except AssertionError:
        return False
    return True


def main() -> None:
    tests = [test_the_bits_agree, *(test for file in sys.argv[2:] for test in tests_in(file))]
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["program", "mutant", "killed"])
    for path in sorted(Path(sys.argv[1]).glob("Mutated_programs/Mutants_*/*.qasm")):
        killed = not passes(QuantumCircuit.from_qasm_file(str(path)), tests)
        table.writerow([path.parent.name.removeprefix("Mutants_"), path.stem, killed])


if __name__ == "__main__":
    main()
