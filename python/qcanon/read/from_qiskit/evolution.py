"""What a `PauliEvolutionGate` is: the circuit that its `synthesis` builds, since that is what runs.

That is exp(−itH) itself only where the terms commute, or where the synthesis is by matrix.
"""

from __future__ import annotations

import itertools
from typing import Any, TypeAlias

from qiskit import QuantumCircuit
from qiskit.quantum_info import SparseObservable, SparsePauliOp
from qiskit.synthesis import LieTrotter, MatrixExponential, QDrift, SuzukiTrotter

Term: TypeAlias = tuple[str, list[int], complex]
"""Pauli letters, the qubit of each, and a weight."""

# Each projector in a term doubles the number of its Pauli terms.
_MOST_PROJECTORS = 8


def _commute(a: dict[int, str], b: dict[int, str]) -> bool:
    return sum(b.get(qubit, letter) != letter for qubit, letter in a.items()) % 2 == 0


def all_commute(terms: list[Term]) -> bool:
    """Whether their order makes no difference."""
    letters = [dict(zip(qubits, paulis, strict=True)) for paulis, qubits, _ in terms]
    return all(_commute(a, b) for a, b in itertools.combinations(letters, 2))


def pauli_terms(gate: Any) -> list[Term]:
    """The gate's operator as a sum of Pauli products."""
    return [
        term
        for part in _parts(gate)
        for term in (
            SparsePauliOp.from_sparse_observable(part)
            if isinstance(part, SparseObservable)
            else part
        ).to_sparse_list()
    ]


def _parts(gate: Any) -> list[Any]:
    return gate.operator if isinstance(gate.operator, list) else [gate.operator]


def is_by_matrix(gate: Any) -> bool:
    """Whether it is synthesised as exp(−itH), whatever its terms."""
    return type(gate.synthesis) is MatrixExponential


def is_exact_product(gate: Any) -> bool:
    """Whether it is one of Qiskit's product formulas over a modest number of commuting terms."""
    formula = gate.synthesis
    if type(formula) not in (LieTrotter, SuzukiTrotter) or formula.atomic_evolution is not None:
        return False
    labels = (label for part in _parts(gate) for label, _, _ in part.to_sparse_list())
    if any(sum(letter not in "XYZ" for letter in label) > _MOST_PROJECTORS for label in labels):
        return False
    return all_commute(pauli_terms(gate))


def synthesised(gate: Any) -> QuantumCircuit:
    """Built anew, since a definition outlives a change to the gate. QDrift's one draw is kept."""
    if isinstance(gate.synthesis, QDrift):
        return gate.definition
    return gate.synthesis.synthesize(gate)
