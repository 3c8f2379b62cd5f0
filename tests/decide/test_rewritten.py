"""Circuits with ancillas and gadgets, far too wide to simulate, and the twins that lack a gate."""

import random

import pytest
from qiskit import QuantumCircuit, synthesis, transpile
from qiskit.quantum_info import Statevector
from qiskit.transpiler.passes import LitinskiTransformation

import qcanon

BUDGET = 1e8


def plain(circuit):
    options = {"basis_gates": ["u", "cx"], "qubits_initially_zero": False}
    return transpile(circuit, optimization_level=1, **options)


def clifford_t(qubits, gates, seed):
    draw, circuit = random.Random(seed), QuantumCircuit(qubits)
    for name in draw.choices(["h", "t", "s", "cx", "cx", "h"], k=gates):
        getattr(circuit, name)(*draw.sample(range(qubits), 2 if name == "cx" else 1))
    return circuit


@pytest.mark.parametrize(
    ("a", "b", "inputs"),
    [
        (synthesis.synth_mcx_n_dirty_i15(20), synthesis.synth_mcx_1_dirty_kg24(20), "any"),
        (synthesis.synth_mcx_n_dirty_i15(20), synthesis.synth_mcx_1_clean_kg24(20), "any:0-20"),
        (synthesis.adder_qft_d00(12, "fixed"), synthesis.adder_ripple_c04(12, "fixed"), "any:0-23"),
    ],
)
def test_two_syntheses_of_one_gate(a, b, inputs):
    a, b = plain(a), plain(b)
    assert qcanon.compare(a, b, inputs=inputs, budget=BUDGET).verdict == "equivalent"
    b.cp(1e-3, 3, 17)
    assert qcanon.compare(a, b, inputs=inputs, budget=BUDGET).verdict == "distinct"


def test_a_fault_on_one_input_in_a_thousand_has_a_witness_that_replays():
    a, b = synthesis.synth_mcx_1_clean_kg24(10), synthesis.synth_mcx_1_clean_kg24(10)
    b.compose(synthesis.synth_mcx_1_dirty_kg24(10), [*range(1, 11), 0, 11], inplace=True)
    a, b = plain(a), plain(b)
    result = qcanon.compare(a, b, level="unitary", budget=BUDGET)
    assert result.verdict == "distinct"
    start = Statevector.from_label(result.witness.input)
    assert abs(start.evolve(a).inner(start.evolve(b))) == pytest.approx(
        1 - result.witness.distance**2 / 2, abs=1e-9
    )


@pytest.mark.parametrize("forgotten", [None, 20])
def test_injected_t_gates(forgotten):
    source, injected, count = clifford_t(30, 240, 1), QuantumCircuit(31, 1), 0
    for one in source.data:
        qubits = [source.find_bit(qubit).index for qubit in one.qubits]
        if one.name != "t":
            injected.append(one.operation, qubits)
            continue
        injected.reset(30)
        injected.h(30)
        injected.t(30)
        injected.cx(qubits[0], 30)
        injected.measure(30, 0)
        if (count := count + 1) != forgotten:
            with injected.if_test((injected.clbits[0], 1)):
                injected.s(qubits[0])
    result = qcanon.compare(source, injected, inputs="any:0-29", observe="0-29", budget=BUDGET)
    assert result.verdict == ("distinct" if forgotten else "equivalent")
    # Half of the time an S is missing, which moves a state by at most sin(π/4).
    assert not forgotten or 0 < result.witness.distance <= 0.5**1.5 + 1e-6


def test_pauli_product_measurements():
    circuit = QuantumCircuit(24, 24).compose(clifford_t(24, 300, 2))
    circuit.measure(circuit.qubits, circuit.clbits)
    measured = LitinskiTransformation(fix_clifford=False)(circuit)
    assert qcanon.compare(circuit, measured, level="outcome", budget=BUDGET).verdict == "equivalent"


def test_a_fault_is_placed_where_no_block_matches():
    source = clifford_t(16, 200, 3)
    rotations = LitinskiTransformation()(source)
    rewritten = transpile(rotations, basis_gates=["h", "sx", "rz", "cx"], optimization_level=0)
    flips = [at for at, one in enumerate(rewritten.data) if one.name == "cx"]
    at = flips[len(flips) // 3]
    del rewritten.data[at]
    place = qcanon.compare(source, rewritten, level="unitary", budget=BUDGET).place
    assert len(place.b) <= 24
    assert min(abs(op.position - at) for op in place.b) <= 5
