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


def entangled_by_phases(angle=0.0):
    """18 qubits whose state is far too entangled for a chain, but only by diagonal gates."""
    circuit = QuantumCircuit(18)
    circuit.ry(1, range(18))
    for first in range(18):
        for second in range(first):
            circuit.rzz(0.2 + (first * second + first) % 11 / 10, first, second)
    if angle:
        circuit.rx(angle, 0)
    circuit.measure_all()
    return circuit


def test_a_prefix_may_cost_more_than_the_outcomes_of_the_whole():
    mutants = [entangled_by_phases(1e-3), entangled_by_phases(2.2e-8)]
    results = qcanon.dedup(mutants, original=entangled_by_phases(), level="outcome")
    assert list(results.verdict) == ["distinct", "equivalent"]


def with_parameters(gates, kind="float"):
    declared = f"input {kind} a; input {kind} b; qubit[2] q;"
    return f'OPENQASM 3; include "stdgates.inc"; {declared} {gates}'


def test_rounding_inside_a_function_is_no_difference(write):
    factored, expanded = "cos((pi-a)*(pi-b))", "cos(pi*pi-pi*a-pi*b+a*b)"
    angles = [factored, expanded, f"{expanded}+1e-6"]
    first, same, other = (write(with_parameters(f"rx({angle}) q[0];")) for angle in angles)
    assert qcanon.compare(first, same).verdict != "distinct"
    assert qcanon.compare(first, other).verdict == "distinct"


def test_an_angle_is_bound_within_one_turn(write):
    first, same, other = (
        write(with_parameters(f"h q[0]; crx({angle}) q[0], q[1];", "angle"))
        for angle in ["a", "a+b-b", "a+b"]
    )
    assert qcanon.compare(first, same).verdict != "distinct"
    assert qcanon.compare(first, other).verdict == "distinct"


@pytest.mark.parametrize(
    "pair",
    [
        ("rx(a) q[0];", "rx(a) q[0]; rx(1e-17*a) q[0];"),
        ("rx(1e308*a) q[0];" * 2, "rx(1e308*a) q[0];" * 3),
    ],
)
def test_no_coefficient_is_lost_in_a_sum(pair, write):
    first, second = (write(with_parameters(gates)) for gates in pair)
    assert qcanon.compare(first, second).verdict != "equivalent"


def test_spare_wires_of_a_dynamic_circuit_may_end_anywhere():
    source, routed = QuantumCircuit(1), QuantumCircuit(4)
    for circuit in (source, routed):
        circuit.ry(0.3, 0)
        circuit.reset(0)
    for control, target in [(1, 2), (2, 3), (2, 1), (2, 3), (1, 2)]:
        routed.cx(control, target)
    assert qcanon.compare(source, routed, level="unitary", layout="0").verdict == "equivalent"


@pytest.mark.parametrize("relabel", [False, True])
def test_other_final_measurements_are_distinct_unless_performed(relabel):
    first = QuantumCircuit(2, 1)
    first.h(0)
    first.reset(0)
    first.h(0)
    first.cx(0, 1)
    second = first.copy()
    second.s(0)
    first.measure(0, 0)
    second.measure(1, 0)
    for measurements, verdict in ("keep", "distinct"), ("perform", "equivalent"):
        result = qcanon.compare(first, second, relabel=relabel, measurements=measurements)
        assert result.verdict == verdict
