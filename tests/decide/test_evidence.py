"""Bounds, steps and advice, and what idle wires and budgets may not change."""

import math
from random import Random

import pytest
from qiskit import QuantumCircuit

import qcanon
from circuits import generic_angle, program, random_gates
from qcanon.equivalence.explain import explain

TELEPORT = "h q[{1}]; cx q[{1}],q[{2}]; cx q[{0}],q[{1}]; h q[{0}]; measure q[{0}] -> c[{0}];"
TELEPORT += "measure q[{1}] -> c[{1}]; if(c[{1}]==1) x q[{2}]; if(c[{0}]==1) z q[{2}];"


def test_the_bounds_hold_the_distance_and_the_steps_say_how(program):
    result = qcanon.compare(program("h q[7];", 27), program("h q[7]; rz(0.2) q[7];", 27))
    assert result.lower <= 2 * math.sin(0.05) <= result.upper < result.lower + 1e-10
    assert result.steps == ["drop the idle wires", "apply the difference to a state vector"]
    assert result.witness.input == "0" * 27


def test_a_hash_bounds_the_distance_too(program):
    result = qcanon.compare(program("h q[0];"), program("u2(0,pi) q[0];"))
    assert (result.lower, result.upper) == (0, 2.5e-9)
    assert result.steps == ["compare the canonical hashes"]


def test_an_unknown_shows_its_bounds_and_advice_that_helps(write):
    gates = random_gates(Random(3), 14, 300, generic_angle, ["u3", "cx"])
    a, b = (write(program(14, some)) for some in (gates, gates[:250] + gates[251:]))
    result = qcanon.compare(a, b, budget=3e5)
    assert result.verdict == "unknown" and "raise --budget" in result.detail
    assert f"The distance is between 0 and {result.upper:.3g}." in explain(result)
    assert qcanon.compare(a, b).distance <= result.upper


def test_a_bell_pair_is_relabelled_on_any_device(program):
    a = program("h q[0]; cx q[0],q[1];", 27)
    for gate, verdict in ("ry(pi/2)", "equivalent"), ("ry(1.5)", "distinct"):
        b = program(f"{gate} q[20]; cx q[20],q[9]; t q[9]; tdg q[20];", 27)
        assert qcanon.compare(a, b, relabel=True).verdict == verdict


@pytest.mark.parametrize("budget", [1e7, 1e9, 1e12])
def test_a_chain_of_teleportations_is_decided_alike_under_any_budget(budget, program):
    hops = "".join(TELEPORT.format(2 * k, 2 * k + 1, 2 * k + 2) for k in range(12))
    a, b = (program(f"ry(1) q[0]; {gate} {hops}", 25) for gate in ("", "t q[0];"))
    assert qcanon.compare(a, b, observe=24, budget=budget).verdict == "distinct"


@pytest.mark.parametrize("level", ["unitary", "state", "outcome"])
def test_idle_wires_change_no_verdict_class_or_distance(level, write, dedup_rows):
    rng, wires = Random(level), [3, 40, 41, 77, 130]
    gates = random_gates(rng, 5, 25, generic_angle, ["u3", "cx", "h", "t"])
    added = random_gates(rng, 5, 40, generic_angle, ["z", "t", "cz", "x", "swap"])
    circuits = [gates] + [[*gates[: k % 26], one, *gates[k % 26 :]] for k, one in enumerate(added)]

    def rows(width, names):
        def text(circuit):
            moved = [one._replace(qubits=tuple(names[q] for q in one.qubits)) for one in circuit]
            reading = "".join(f"measure q[{names[bit]}] -> m[{bit}];\n" for bit in range(4))
            return f"{program(width, moved)}\ncreg m[4];\n{reading}"

        original, *mutants = (write(text(circuit)) for circuit in circuits)
        return dedup_rows(mutants, original=original, level=level)

    for own, spread in zip(rows(5, range(5)), rows(156, wires), strict=True):
        assert (own["verdict"], own["class"]) == (spread["verdict"], spread["class"])
        assert float(own["distance"] or 0) == pytest.approx(
            float(spread["distance"] or 0), abs=1e-9
        )


def test_relabelling_never_loses_a_pair_that_is_equivalent_as_it_stands(program):
    a, b = program("rx(0.2) q[0];", 9), program("rx(-0.2) q[5];", 9)
    for relabel in False, True:
        assert qcanon.compare(a, b, relabel=relabel, tolerance=0.17).verdict == "equivalent"


def test_a_layout_does_not_go_with_a_qubit_that_is_paired_with_a_bit(program):
    a, b = program("x q[0];", 2), program("x q[1]; measure q[0] -> c[0];", 2)
    assert qcanon.compare(a, b, level="outcome", observe="0:c0").verdict == "distinct"
    with pytest.raises(qcanon.QcanonError, match="pair bits with bits"):
        qcanon.compare(a, b, level="outcome", observe="0:c0", layout=[1, 0])


def test_the_bound_of_a_sum_over_paths_holds_every_rounded_angle():
    wires, small, exact = range(1, 401), 1.9e-14, math.pi / 2**20
    a, b = QuantumCircuit(401, 1), QuantumCircuit(401, 1)
    for wire in wires[:20]:
        a.p(0.3, wire)
        b.reset(0)
        b.h(0)
        b.p(0.3, 0)
        b.cx(wire, 0)
        b.measure(0, 0)
        with b.if_test((0, 1)):
            b.p(0.6, wire)
    a.h(wires)
    b.h(wires)
    b.rz(small - exact, wires)
    b.rz(exact, wires)
    options = {"inputs": "any:1-400", "observe": "1-400", "measurements": "perform"}
    result = qcanon.compare(a, b, tolerance=1e-12, budget=1e8, **options)
    assert result.upper >= 0.99 * len(wires) * small / 2
