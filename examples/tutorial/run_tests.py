"""A small test suite for a GHZ circuit, run on every mutant in a corpus.

    python run_tests.py CORPUS > kills.csv

Its one test is that the three bits always agree. That lets some real faults through.
"""

import csv
import sys
from pathlib import Path

from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector


def passes(circuit: QuantumCircuit) -> bool:
    state = Statevector(circuit.remove_final_measurements(inplace=False))
    chances = state.probabilities_dict()
    return chances.get("000", 0) + chances.get("111", 0) > 0.999


def main() -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["program", "mutant", "killed"])
    for path in sorted(Path(sys.argv[1]).glob("Mutated_programs/Mutants_*/*.qasm")):
        killed = not passes(QuantumCircuit.from_qasm_file(str(path)))
        table.writerow([path.parent.name.removeprefix("Mutants_"), path.stem, killed])


if __name__ == "__main__":
    main()
