"""Measures how proving a routed Trotter circuit of 127 qubits grows with its gates.

The source is a Heisenberg chain with random fields. Qiskit routes it onto a heavy-hex device at
level 3, and both files are read within the time.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.transpiler import CouplingMap

import harness
import qcanon

QUBITS = 127


def write_pair(steps: int, folder: Path) -> tuple[int, qcanon.Layout]:
    """Writes the source and its compilation, and gives the number of gates and the layout."""
    draws, source = random.Random(1), QuantumCircuit(QUBITS)
    for _ in range(steps):
        for qubit in [*range(0, QUBITS - 1, 2), *range(1, QUBITS - 1, 2)]:
            for couple, angle in (source.rxx, 0.2), (source.ryy, 0.15), (source.rzz, 0.1):
                couple(angle, qubit, qubit + 1)
        for qubit in range(QUBITS):
            source.rx(draws.random(), qubit)
    device = {"coupling_map": CouplingMap.from_heavy_hex(9), "basis_gates": ["cz", "rz", "sx", "x"]}
    routed = transpile(source, optimization_level=3, seed_transpiler=1, **device)
    qasm2.dump(source, folder / "source.qasm")
    qasm2.dump(routed, folder / "routed.qasm")
    starts = routed.layout.initial_index_layout(filter_ancillas=True)
    return routed.size(), qcanon.Layout(starts, routed.layout.final_index_layout())


def prove(steps: int) -> tuple[int, float]:
    """The number of gates of the routed circuit, and the best of three times."""
    with tempfile.TemporaryDirectory() as name:
        folder, times = Path(name), []
        gates, layout = write_pair(steps, folder)
        for _ in range(3):
            start = time.process_time()
            files = folder / "source.qasm", folder / "routed.qasm"
            result = qcanon.compare(*files, level="unitary", layout=layout)
            times.append(time.process_time() - start)
            if result.verdict != "equivalent":
                sys.exit(f"{gates:,} gates were not proved: {result}")
    return gates, min(times)


def main() -> None:
    """Prints the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--steps", type=int, default=46, help="of the shorter; default: %(default)s"
    )
    steps = parser.parse_args().steps
    (few, short), (many, long) = prove(steps), prove(10 * steps)
    growth = long / short * 10 * few / many
    rows = [
        [f"{few:,}", harness.duration(short), harness.against("under 1 s", short < 1)],
        [
            f"{many:,}",
            harness.duration(long),
            harness.against(
                f"{growth:.1f} times for ten times the gates; at most 15", growth <= 15
            ),
        ],
    ]
    harness.print_table(["Gates", "Time to prove", "Goal"], rows)
    print(harness.machine("qiskit"))


if __name__ == "__main__":
    main()
