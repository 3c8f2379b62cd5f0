"""Races qcanon, MQT QCEC, QuPRS and Quokka-Sharp on circuits with ancillas or measurements.

Each case runs in a process of its own, which reads both files within its time. QuPRS needs
Qiskit 1, so the peers run under another Python: `pip install mqt.qcec QuPRS quokka-sharp` there.
They get the questions that they can be asked: whole operators, and for QCEC also clean ancillas.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from qiskit import QuantumCircuit, qasm2, qasm3

import harness
from rewritings import Rewriting, with_ancillas, with_measurements

KINDS = {
    "qcanon": ("Whole operators", "Clean ancillas", "Measured gadgets"),
    "MQT QCEC": ("Whole operators", "Clean ancillas"),
    "QuPRS": ("Whole operators",),
    "Quokka-Sharp": ("Whole operators",),
}
WORKER = Path(__file__).with_name("rewritten_worker.py")
# The clock that stops a checker which waits on another program, in times the limit of CPU time.
PATIENCE = 4


def ask(python: str, checker: str, case: dict[str, Any]) -> tuple[str, float]:
    """A verdict and its CPU seconds. A checker that fails or is stopped has not decided."""
    command = [python, str(WORKER), checker, json.dumps(case, default=list)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ) as worker:
        try:
            printed = worker.communicate(timeout=10 + PATIENCE * case["limit"])[0]
            verdict, seconds = json.loads(printed.splitlines()[-1])
        except (subprocess.TimeoutExpired, IndexError, ValueError):
            verdict, seconds = "unknown", case["limit"]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
    return (verdict, seconds) if seconds <= case["limit"] else ("unknown", case["limit"])


def cases(pair: Rewriting, folder: Path, limit: float) -> Iterator[tuple[str, dict[str, Any]]]:
    """The right verdict and the question, for a pair and for its broken twin."""

    def saved(circuit: QuantumCircuit, name: str) -> str:
        path = folder / f"{name}.qasm"
        path.write_text((qasm3 if circuit.clbits else qasm2).dumps(circuit), encoding="utf-8")
        return str(path)

    for right, circuit in ("equivalent", pair.rewritten), ("distinct", pair.broken):
        files = [saved(pair.source, "a"), saved(circuit, "b")]
        yield right, {"files": files, "options": pair.options, "limit": limit}


def main() -> None:
    """Prints how many of each kind each checker decides."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="the Python that has the peers")
    parser.add_argument("--limit", type=float, default=5, help="CPU seconds a case")
    arguments = parser.parse_args()
    pythons = dict.fromkeys(KINDS if arguments.peers else [], arguments.peers)
    pythons["qcanon"] = sys.executable
    counts, seconds = Counter[tuple[str, str]](), dict.fromkeys(pythons, 0.0)
    with tempfile.TemporaryDirectory() as scratch:
        for pair in (*with_ancillas(), *with_measurements()):
            for right, case in cases(pair, Path(scratch), arguments.limit):
                counts["", pair.kind] += 1
                for name in (name for name in pythons if pair.kind in KINDS[name]):
                    verdict, taken = ask(pythons[name], name, case)
                    print(
                        pair.name, right, name, verdict, f"{taken:.3f}", sep=", ", file=sys.stderr
                    )
                    counts[name, pair.kind] += verdict == right
                    counts[name, "other"] += verdict not in (right, "unknown")
                    seconds[name] += taken if pair.kind == "Whole operators" else 0

    def row(name: str) -> list[object]:
        decided = [counts[name, kind] if kind in KINDS[name] else "" for kind in KINDS["qcanon"]]
        return [name, *decided, counts[name, "other"], harness.duration(seconds[name])]

    kinds = [f"{kind}, of {counts['', kind]}" for kind in KINDS["qcanon"]]
    header = ["Checker", *kinds, "The other verdict", "CPU time on whole operators"]
    harness.print_table(header, map(row, pythons))
    print(f"Each case stopped at {arguments.limit:g} CPU s.", harness.machine("qiskit"))


if __name__ == "__main__":
    main()
