"""Transpiler-based equivalence (TBE) in plain Qiskit: the baseline, with no qcanon in it."""

import time
from functools import cached_property

from qiskit import QuantumCircuit, generate_preset_pass_manager, qasm2
from qiskit.transpiler import PassManager

from harness import Pair


class Tbe:
    """Loads, transpiles at level 3 to `u3 cx` with one pass manager, dumps and compares."""

    def __init__(self) -> None:
        self._originals: dict[str, str] = {}

    @cached_property
    def _passes(self) -> PassManager:
        # Built on first use: it starts Qiskit's threads, which would not survive a fork.
        return generate_preset_pass_manager(
            optimization_level=3, basis_gates=["u3", "cx"], seed_transpiler=0
        )

    def _transpiled(self, text: str) -> str:
        return str(qasm2.dumps(self._passes.run(QuantumCircuit.from_qasm_str(text))))

    def prepare(self, pair: Pair) -> None:
        """Transpiles the original. This is never timed: a whole run shares it among all mutants."""
        if pair.original_text not in self._originals:
            self._originals[pair.original_text] = self._transpiled(pair.original_text)

    def matches(self, pair: Pair) -> bool:
        """Whether the mutant transpiles to the text of its prepared original."""
        return self._transpiled(pair.mutant_text) == self._originals[pair.original_text]


def seconds_per_mutant(pairs: list[Pair]) -> float:
    """The mean time of TBE on mutants that are already in memory."""
    tbe = Tbe()
    for pair in pairs:
        tbe.prepare(pair)
    start = time.perf_counter()
    for pair in pairs:
        tbe.matches(pair)
    return (time.perf_counter() - start) / len(pairs)
