"""The baseline of the speed goals: the `tbe` comparator of `qcanon bench`, from a file's text."""

import time

from qiskit import QuantumCircuit

from harness import Pair
from qcanon.equivalence.keywords import equivalence_from
from qcanon.studies.benchmark.comparators import Tbe


def seconds_per_mutant(pairs: list[Pair]) -> float:
    """The mean time to load, transpile and dump a mutant. A whole run shares its original's."""
    tbe, seconds = Tbe(equivalence_from({})), 0.0
    tbe.text(QuantumCircuit.from_qasm_str(pairs[0].original_text))
    for pair in pairs:
        start = time.perf_counter()
        tbe.text(QuantumCircuit.from_qasm_str(pair.mutant_text))
        seconds += time.perf_counter() - start
    return seconds / len(pairs)
