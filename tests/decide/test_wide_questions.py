"""Circuits too wide to simulate, at the default budget, each beside a broken twin."""

import math
from collections import defaultdict
from random import Random

import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import efficient_su2
from qiskit.quantum_info import Operator, Statevector
from qiskit.transpiler import CouplingMap

import oracle
import qcanon


def verdicts(original, mutants, **options):
    """Those of `compare`, which `dedup` must share."""
    alone = [qcanon.compare(original, mutant, **options).verdict for mutant in mutants]
    assert list(qcanon.dedup(mutants, original=original, jobs=1, **options).verdict) == alone
    return alone


def teleportations(hops, without=None):
    """From qubit 0 to the last, two qubits at a time. `without` is a hop and a correction."""
    circuit = QuantumCircuit(2 * hops + 1, 2 * hops)
    for hop in range(hops):
        source, middle, target = range(2 * hop, 2 * hop + 3)
        circuit.h(middle)
        circuit.cx(middle, target)
        circuit.cx(source, middle)
        circuit.h(source)
        circuit.measure([source, middle], [source, middle])
        for name, bit in (("x", middle), ("z", source)):
            if (hop, name) != without:
                with circuit.if_test((circuit.clbits[bit], 1)):
                    getattr(circuit, name)(target)
    return circuit


@pytest.mark.parametrize(("fault", "telling"), [((7, "z"), "+-rl"), ((19, "x"), "01rl")])
def test_a_chain_of_teleportations_is_a_swap(fault, telling):
    swap, broken = QuantumCircuit(41), teleportations(20, fault)
    swap.swap(0, 40)
    options = {"inputs": "any:0", "observe": 40}
    assert verdicts(swap, [teleportations(20), broken], **options) == ["equivalent", "distinct"]
    assert verdicts(teleportations(20), [swap, broken], **options) == ["equivalent", "distinct"]
    label = qcanon.compare(swap, broken, **options).witness.input
    assert label[:-1] == "0" * 40
    assert label[-1] in telling


def fourier(width, measures_early, without=None):
    """Without its last swaps. `without` is the control and the target of a phase to leave out."""
    circuit = QuantumCircuit(width, width)
    for control in range(width):
        circuit.h(control)
        if measures_early:
            circuit.measure(control, control)
        for target in range(control + 1, width):
            angle = math.pi / 2 ** (target - control)
            if (control, target) == without:
                continue
            if measures_early:
                with circuit.if_test((circuit.clbits[control], 1)):
                    circuit.p(angle, target)
            else:
                circuit.cp(angle, control, target)
    if not measures_early:
        circuit.measure(range(width), range(width))
    return circuit


@pytest.mark.parametrize("fault", [(0, 1), (11, 14), (22, 23)])
def test_a_fourier_transform_may_measure_early(fault):
    mutants = [fourier(24, True), fourier(24, True, fault)]
    found = verdicts(fourier(24, False), mutants, level="outcome", inputs="any")
    assert found == ["equivalent", "distinct"]


@pytest.mark.parametrize("level", ["unitary", "state"])
@pytest.mark.parametrize("optimization_level", [1, 3])
def test_an_unbound_ansatz_against_its_routing(optimization_level, level):
    ansatz = efficient_su2(56, entanglement="circular")
    routed = transpile(
        ansatz,
        coupling_map=CouplingMap.from_heavy_hex(5),
        basis_gates=["cz", "rz", "sx", "x"],
        optimization_level=optimization_level,
        seed_transpiler=1,
    )
    assert qcanon.compare(ansatz, routed, level=level).verdict == "equivalent"

    lacking, negated = routed.copy(), routed.copy()
    pairs = [at for at, step in enumerate(routed.data) if step.name == "cz"]
    del lacking.data[pairs[len(pairs) // 2]]
    parameter = ansatz.parameters[200]
    negated.assign_parameters({parameter: -parameter}, inplace=True)
    for broken in (lacking, negated):
        result = qcanon.compare(ansatz, broken, level=level)
        assert result.verdict == "distinct"
        assert set(result.witness.parameters) == {one.name for one in ansatz.parameters}


def when_all_are_one(inputs, gate, *angles):
    """A controlled gate onto the last qubit, by a ladder of Toffolis on clean ancillas."""
    ladder = QuantumCircuit(2 * inputs)
    holder = 0
    for qubit in range(1, inputs):
        ladder.ccx(holder, qubit, holder := inputs + qubit - 1)
    circuit = ladder.copy()
    getattr(circuit, gate)(*angles, holder, 2 * inputs - 1)
    return circuit.compose(ladder.inverse())


@pytest.mark.parametrize(
    ("gate", "angles", "distance"),
    [("cx", (), math.sqrt(2)), ("cry", (1e-3,), 2 * math.sin(1e-3 / 4))],
)
def test_one_input_in_two_to_the_39_is_found(gate, angles, distance):
    empty, circuit = QuantumCircuit(78), when_all_are_one(39, gate, *angles)
    assert verdicts(empty, [circuit], inputs="basis:0-38") == ["distinct"]
    result = qcanon.compare(empty, circuit, inputs="basis:0-38")
    assert result.witness.input == "0" * 39 + "1" * 39
    assert result.witness.distance == pytest.approx(distance)
    assert result.distance in (None, pytest.approx(distance))


def test_an_and_is_told_from_nothing_by_just_the_tests_that_see_it():
    empty, circuit = QuantumCircuit(78), when_all_are_one(39, "cx")
    for options, verdict in [
        ({"inputs": "basis"}, "distinct"),
        ({"inputs": "basis:0-37"}, "equivalent"),
        ({"inputs": "basis:0-38", "observe": "0-76"}, "equivalent"),
        ({"inputs": "basis:0-38", "observe": 77, "level": "outcome"}, "distinct"),
    ]:
        assert verdicts(empty, [circuit], **options) == [verdict], options


def test_each_basis_input_has_its_own_phase():
    empty, circuit = QuantumCircuit(78), when_all_are_one(39, "crz", 1.0)
    assert verdicts(empty, [circuit], inputs="basis:0-38") == ["equivalent"]
    assert verdicts(empty, [circuit], inputs="any:0-38") == ["distinct"]


@pytest.mark.parametrize("level", ["state", "outcome"])
@pytest.mark.parametrize("kind", ["basis", "any", "listed"])
def test_the_distance_is_the_worst_input_s_and_not_the_mean(level, kind):
    """One input in 64 is off by 1. The mean, even of squares, is within the tolerance."""
    empty, circuit = QuantumCircuit(12), when_all_are_one(6, "cx")
    inputs = [f"{value:012b}" for value in range(64)] if kind == "listed" else (kind, range(6))
    options = {"level": level, "inputs": inputs, "observe": 11, "tolerance": 0.3}
    results = qcanon.dedup([circuit, empty], original=empty, **options)
    assert list(results.verdict) == ["distinct", "equivalent"]
    assert results.hash[0] != results.hash[1]
    result = qcanon.compare(empty, circuit, **options)
    assert result.verdict == "distinct"
    assert result.distance == pytest.approx(1) or (result.distance is None and kind == "any")


def ripple_adder(bits):
    """Cuccaro's: a on the first qubits and b on the next, then a clean ancilla and the carry."""
    circuit = QuantumCircuit(2 * bits + 2)
    stages = [(bit - 1 if bit else 2 * bits, bits + bit, bit) for bit in range(bits)]
    for carry, b, a in stages:
        circuit.cx(a, b)
        circuit.cx(a, carry)
        circuit.ccx(carry, b, a)
    circuit.cx(bits - 1, 2 * bits + 1)
    for carry, b, a in reversed(stages):
        circuit.ccx(carry, b, a)
        circuit.cx(a, carry)
        circuit.cx(carry, b)
    return circuit


def amplitudes(circuit, start):
    """The final state from a basis state, as the few amplitudes that are not zero."""
    state = {start: 1}
    for step in circuit.data:
        qubits = [circuit.find_bit(qubit).index for qubit in step.qubits]
        matrix, before, state = Operator(step.operation).data, state, defaultdict(complex)
        for value, amplitude in before.items():
            column = sum((value >> qubit & 1) << place for place, qubit in enumerate(qubits))
            rest = value & ~sum(1 << qubit for qubit in qubits)
            for row in matrix[:, column].nonzero()[0].tolist():
                ones = sum((row >> place & 1) << qubit for place, qubit in enumerate(qubits))
                state[rest | ones] += matrix[row, column] * amplitude
    return state


def apart(first, second, start):
    states = amplitudes(first, start), amplitudes(second, start)
    values = states[0].keys() | states[1]
    return oracle.vector_distance(*(np.array([s[v] for v in values]) for s in states))


def test_mutants_of_a_32_bit_adder(tmp_path):
    adder, rng = ripple_adder(32), Random(0)
    assert amplitudes(adder, 7 << 32 | 5) == {12 << 32 | 5: 1}
    qcanon.mutate({"adder": adder}, tmp_path / "corpus", sample=80)
    results = qcanon.dedup(tmp_path / "corpus", inputs="basis:0-63", jobs=1)
    assert set(results.verdict) == {"equivalent", "distinct"}
    for path, verdict in zip(results.path, results.verdict, strict=True):
        mutant = QuantumCircuit.from_qasm_file(path)
        if verdict == "equivalent":
            assert max(apart(adder, mutant, rng.getrandbits(64)) for _ in range(4)) < 1e-8
        else:
            witness = qcanon.compare(adder, mutant, inputs="basis:0-63").witness
            assert witness.input.startswith("00")
            assert apart(adder, mutant, int(witness.input, 2)) == pytest.approx(witness.distance)


@pytest.mark.parametrize(("level", "qubits"), [("outcome", 15), ("state", 18)])
def test_a_few_amplitudes_never_prove_more_than_the_distance(level, qubits):
    def estimation(faults=()):
        circuit, last = QuantumCircuit(qubits, qubits - 1), qubits - 1
        circuit.ry(2, last)
        for qubit in range(last):
            circuit.h(qubit)
            circuit.cp(0.7 * 2**qubit % math.tau, qubit, last)
            circuit.rx(dict(faults).get(qubit, 0), qubit)
        for qubit in range(last):
            for earlier in range(max(0, qubit - 2), qubit):
                circuit.cp(-math.pi / 2 ** (qubit - earlier), earlier, qubit)
            circuit.ry(dict(faults).get(-qubit, 0), qubit)
            circuit.h(qubit)
        state = Statevector(circuit)
        circuit.measure(range(last), range(last))
        return circuit, state.data if level == "state" else state.probabilities(range(last))

    rng, (original, expected) = Random(0), estimation()
    sizes = [1, 0.1, 4e-3, 1e-3, 3e-4]
    made = [estimation([(rng.randint(1, 4), a), (-rng.randint(9, 13), a)]) for a in sizes]
    distances = [
        math.sqrt(2 - 2 * abs(np.vdot(expected, own)))
        if level == "state"
        else np.abs(expected - own).sum() / 2
        for _, own in made
    ]
    for tolerance in 1.02 * distances[0], 1.02 * distances[1], 1e-3:
        options = {"original": original, "level": level, "tolerance": tolerance}
        found = qcanon.dedup([mutant for mutant, _ in made], **options).verdict
        assert list(found) == ["distinct" if d > tolerance else "equivalent" for d in distances]


@pytest.mark.parametrize(
    ("gate", "qubits", "verdict"),
    [("ccx", (4, 20, 25), "equivalent"), ("cx", (3, 7), "equivalent"), ("h", (0,), "distinct")],
)
def test_a_fourier_transform_of_any_basis_state_is_uniform(gate, qubits, verdict):
    original, fault = fourier(30, False), QuantumCircuit(30)
    getattr(fault, gate)(*qubits)
    mutant = original.copy()
    mutant.data.insert(260, fault.data[0])
    assert verdicts(original, [mutant], level="outcome", inputs="basis") == [verdict]


def test_a_wide_distance_next_to_the_tolerance_is_read_with_more_digits():
    def estimation(fault):
        circuit = QuantumCircuit(27)
        circuit.h(range(27))
        for qubit in range(26):
            circuit.rz(0.7 * 2 ** (25 - qubit) % math.tau, qubit)
        for qubit in range(26):
            for earlier in range(qubit):
                circuit.cp(-math.pi / 2 ** (qubit - earlier), earlier, qubit)
            circuit.h(qubit)
        circuit.cz(25, 26)
        # The last qubit is still as likely 0 as 1, so this moves the state by half its angle.
        circuit.rz(fault, 26)
        return circuit

    mutants = [estimation(2e-8 * share) for share in (0.99, 1.01)]
    assert verdicts(estimation(0), mutants) == ["equivalent", "distinct"]


@pytest.mark.parametrize(("slip", "verdict"), [(0, "equivalent"), (1e-6, "distinct")])
def test_every_basis_input_of_twelve_qubits_is_run(slip, verdict):
    def ansatz(sign):
        circuit = QuantumCircuit(12)
        for layer in range(2):
            for qubit in range(12):
                circuit.rx(sign * (0.3 + layer + qubit), qubit)
            circuit.cx(range(11), range(1, 12))
        circuit.ry(0.4, range(12))
        return circuit

    # The complex conjugate of a circuit has its probabilities.
    conjugate = ansatz(-1)
    conjugate.ry(slip, 5)
    options = {"level": "outcome", "inputs": "basis", "measurements": "all"}
    assert qcanon.compare(ansatz(1), conjugate, **options).verdict == verdict
