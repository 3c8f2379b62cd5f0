"""Puts one case of `rewritten.py` to one checker, and prints its verdict and its CPU seconds.

It imports only that checker, since they do not all install side by side. Imports are not timed.
"""

import json
import math
import os
import resource
import signal
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

Check = Callable[[list[str], dict[str, Any]], str]


def by_qcanon() -> Check:
    """With the place of a fault and a witness."""
    from qcanon import compare

    return lambda files, options: str(compare(files[0], files[1], **options).verdict)


def by_qcec() -> Check:
    """With its checkers racing on three threads. Only what it has proved counts."""
    from mqt import core, qcec

    def check(files: list[str], options: dict[str, Any]) -> str:
        circuits = [core.load(file) for file in files]
        for circuit in circuits if "inputs" in options else []:
            for qubit in range(len(options["inputs"][1]), circuit.num_qubits):
                circuit.set_circuit_qubit_ancillary(qubit)
        found = qcec.verify(*circuits, nthreads=3).equivalence.name
        if found in ("equivalent", "equivalent_up_to_global_phase"):
            return "equivalent"
        return "distinct" if found == "not_equivalent" else "unknown"

    return check


def by_quprs() -> Check:
    """Path sums and then model counting, as is its default."""
    from QuPRS import check_equivalence

    said = {"equivalent": "equivalent", "equivalent*": "equivalent", "not_equivalent": "distinct"}
    return lambda files, _: said.get(check_equivalence(*files).equivalent, "unknown")


def by_quokka() -> Check:
    """In the computational basis, with the build of the model counter GPMC that QuPRS ships."""
    from quokka_sharp import functionalities

    if (quprs := find_spec("QuPRS")) and quprs.origin:
        os.environ["PATH"] += f"{os.pathsep}{Path(quprs.origin).parent / 'utils' / 'wmc_tools'}"
    said = {True: "equivalent", False: "distinct"}
    return lambda files, _: said.get(functionalities.eq(*files, "comp", "cyclic"), "unknown")


CHECKERS = {"qcanon": by_qcanon, "MQT QCEC": by_qcec, "QuPRS": by_quprs, "Quokka-Sharp": by_quokka}


def spent() -> float:
    """The CPU seconds of this process, and of the programs that it has waited for."""
    both = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return sum(sum(resource.getrusage(who)[:2]) for who in both)


if __name__ == "__main__":
    check, case = CHECKERS[sys.argv[1]](), json.loads(sys.argv[2])
    start = spent()
    signal.setitimer(signal.ITIMER_PROF, case["limit"])
    # A model counter inherits this limit, and so ends even where it has left the process group.
    resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(start + case["limit"]),) * 2)
    print(f"\n{json.dumps([check(case['files'], case['options']), spent() - start])}")
