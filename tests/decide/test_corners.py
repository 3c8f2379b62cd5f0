"""Pairs that random circuits do not reach."""

from math import pi

import pytest
from qiskit import QuantumCircuit

import qcanon


def test_angles_whose_squares_underflow_hide_nothing():
    circuit = QuantumCircuit(3)
    circuit.cry(pi, 1, 2)
    circuit.ry(2e-152, 0)
    circuit.ry(4e-85, 1)
    result = qcanon.compare(QuantumCircuit(3), circuit, level="unitary")
    assert (result.verdict, result.distance) == ("distinct", pytest.approx(2**0.5))


@pytest.mark.parametrize("measurements", ["keep", "ignore", "all"])
def test_gates_that_cancel_leave_a_measurement_final(measurements):
    plain = QuantumCircuit(1, 1)
    plain.h(0)
    plain.measure(0, 0)
    padded = plain.copy()
    padded.x(0)
    assert qcanon.compare(plain, padded, measurements=measurements).verdict != "equivalent"
    padded.x(0)
    assert qcanon.compare(plain, padded, measurements=measurements).verdict == "equivalent"


def test_padding_qubits_are_measured_with_all_the_others():
    narrow, wide = QuantumCircuit(1, 2), QuantumCircuit(2, 2)
    for circuit in (narrow, wide):
        circuit.x(0)
        circuit.measure(0, 1)
        circuit.x(0)
    assert qcanon.compare(narrow, wide, level="outcome", measurements="all").verdict == "equivalent"
    wide.x(1)
    assert qcanon.compare(narrow, wide, level="outcome", measurements="all").verdict == "distinct"


def flat(angle):
    """30 qubits with 2^30 nearly equal outcomes, none of which moves by the tolerance."""
    circuit = QuantumCircuit(30)
    for qubit in range(30):
        circuit.ry(1.5 + qubit / 200, qubit)
    for qubit in range(29):
        circuit.cp(0.3, qubit, qubit + 1)
    circuit.ry(angle, 29)
    circuit.measure_all()
    return circuit


def test_a_flat_distribution_is_told_apart_by_sampling():
    results = qcanon.dedup([flat(0.11), flat(0.1 + 1e-9)], original=flat(0.1), level="outcome")
    assert list(results.verdict) == ["distinct", "equivalent"]
