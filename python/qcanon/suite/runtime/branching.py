"""Runs a dynamic circuit, which Qiskit's own sampler refuses."""

from collections import Counter
from typing import Any

from numpy.random import Generator
from qiskit import QuantumCircuit
from qiskit.circuit import Clbit
from qiskit.quantum_info import Operator, Statevector


def steps_of(block: QuantumCircuit, wires: list[int], bits: list[int]) -> list[Any]:
    """Each operation with its qubits, its bits, and the value that its condition wants of each."""
    place = dict(zip([*block.qubits, *block.clbits], [*wires, *bits], strict=True))
    steps = []
    for step in block.data:
        tested, value = getattr(step.operation, "condition", None) or ([], 0)
        tested = [tested] if isinstance(tested, Clbit) else tested
        wanted = {place[bit]: value >> k & 1 for k, bit in enumerate(tested)}
        places = [[place[one] for one in some] for some in (step.qubits, step.clbits)]
        steps.append((step.operation, *places, None if value >> len(tested) else wanted))
    return steps


def run(circuit: QuantumCircuit, shots: int, random: Generator) -> Counter[tuple[int, int]]:
    """How often it ends with each value of its bits and of its qubits. Put your backend here.

    Each measurement and reset divides the shots between its two results.
    """
    whole = steps_of(circuit, list(range(circuit.num_qubits)), list(range(circuit.num_clbits)))
    branches = [(whole, Statevector.from_int(0, 2**circuit.num_qubits), 0, shots)]
    counts: Counter[tuple[int, int]] = Counter()
    while branches:
        steps, state, bits, shots = branches.pop()
        if not steps:
            chances = state.probabilities()
            drawn = random.multinomial(shots, chances / chances.sum())
            counts.update({(bits, int(at)): int(drawn[at]) for at in drawn.nonzero()[0]})
            continue
        (operation, qubits, clbits, wanted), rest = steps[0], steps[1:]
        if operation.name in ("if_else", "while_loop"):
            holds = wanted is not None and all(bits >> at & 1 == wanted[at] for at in wanted)
            chosen = operation.blocks[:1] if holds else operation.blocks[1:]
            inner = [step for block in chosen for step in steps_of(block, qubits, clbits)]
            again = holds and operation.name == "while_loop"
            branches.append((inner + (steps if again else rest), state, bits, shots))
        elif operation.name in ("measure", "reset"):
            chances = state.probabilities(qubits)
            for result, share in enumerate(random.multinomial(shots, chances / chances.sum())):
                left = result if clbits else 0
                collapse = [[(row, at) == (left, result) for at in (0, 1)] for row in (0, 1)]
                written = bits & ~(1 << clbits[0]) | result << clbits[0] if clbits else bits
                if share:
                    after = state.evolve(Operator(collapse), qubits) / chances[result] ** 0.5
                    branches.append((rest, after, written, share))
        else:
            branches.append((rest, state.evolve(operation, qubits), bits, shots))
    return counts
