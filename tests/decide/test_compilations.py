"""Circuits against what Qiskit makes of them, whole and broken, too wide to be taken whole."""

import math
from random import Random

import pytest
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.quantum_info import Statevector
from qiskit.transpiler import CouplingMap

import oracle
import qcanon
from circuits import generic_angle, program, random_gates
from compilers import DEVICE, NAMES, bare, layout_of, nudged, routed, source, taken_home
from qcanon.equivalence.explain import explain

# Idle qubits make a circuit too wide to be taken whole, and leave it narrow enough for the oracle.
PADDED = 14
TOLERANCE = 1e-3


@pytest.mark.parametrize("level", oracle.LEVELS)
@pytest.mark.parametrize("optimisation", range(4))
def test_verdicts_on_both_sides_of_the_tolerance(level, optimisation):
    for seed, factor in enumerate([0, 0.3, 0.9, 1.1, 3, 300] * 2):
        first = source(seed, 6, 30, range(6) if level == "outcome" else ())
        compiled = routed(first, optimisation)
        layout = layout_of(compiled)
        second = nudged(compiled, Random(seed), 2 * factor * TOLERANCE)
        if level != "outcome":
            second = taken_home(second, layout)
        truth = oracle.distance(qasm2.dumps(first), qasm2.dumps(second), level)
        result = qcanon.compare(first, bare(second, PADDED), level=level, tolerance=TOLERANCE)
        assert result.verdict == ("equivalent" if truth <= TOLERANCE else "distinct"), (seed, truth)
        if result.distance is not None:
            assert result.distance == pytest.approx(truth, 1e-5, 1e-9), seed


@pytest.mark.parametrize("optimisation", range(4))
def test_a_wide_fault_is_found_at_its_line(write, optimisation):
    first = source(optimisation, 30, 300)
    compiled = routed(first, optimisation, 34)
    options = {"level": "unitary", "tolerance": TOLERANCE, "layout": layout_of(compiled)}
    lines = qasm2.dumps(compiled).splitlines()
    assert qcanon.compare(first, write("\n".join(lines)), **options).verdict == "equivalent"
    for at in Random(1).sample([at for at, line in enumerate(lines) if line.startswith("cz")], 4):
        extra = f"rx(0.123) {lines[at].split(',')[1]}"
        result = qcanon.compare(
            first, write("\n".join([*lines[:at], extra, *lines[at:]])), **options
        )
        assert result.verdict == "distinct" and len(result.place.qubits) <= 2
        assert [op.line for op in result.place.b] == [at + 1]
        assert result.place.distance == pytest.approx(2 * math.sin(0.123 / 4), abs=1e-3)
        assert f"B, line {at + 1}: rx(0.123)" in explain(result)

        result = qcanon.compare(first, write("\n".join(lines[:at] + lines[at + 1 :])), **options)
        assert result.verdict == "distinct" and len(result.place.qubits) <= 3
        assert result.place.b[0].line <= at + 1 <= result.place.b[-1].line + 1
        assert len(explain(result).splitlines()) < 30 and len(repr(result)) < 2000


def test_a_witness_next_to_the_fault_replays():
    undone = set()
    for seed in range(4):
        first = source(seed, 10, 600)
        compiled = routed(first, 1)
        second = taken_home(nudged(compiled, Random(seed), 0.3), layout_of(compiled))
        wide = bare(second, 20)
        wide.id(range(10, 20))
        witness = qcanon.compare(first, wide, level="unitary").witness
        lead = first.copy_empty_like()
        lead.data = first.data[: witness.undo]
        start = Statevector.from_label(witness.input[-10:]).evolve(lead.inverse())
        truth = oracle.vector_distance(start.evolve(first).data, start.evolve(second).data)
        assert witness.distance == pytest.approx(truth, 1e-6) and truth > 1e-8
        undone.add(witness.undo > 0)
    assert True in undone


def fourier(width, smallest=0.0):
    circuit = QuantumCircuit(width)
    for target in reversed(range(width)):
        circuit.h(target)
        for control in reversed(range(target)):
            if (angle := math.pi / 2 ** (target - control)) > smallest:
                circuit.cp(angle, control, target)
    return circuit


def test_dropped_rotations_name_a_tolerance_that_passes():
    first, second = fourier(20), transpile(fourier(20, 1e-4), basis_gates=DEVICE)
    result = qcanon.compare(first, second, level="unitary")
    assert result.verdict != "equivalent" and 1e-5 < result.passing_tolerance <= 1e-2
    assert f"--tolerance {result.passing_tolerance:g} passes" in explain(result)
    again = qcanon.compare(first, second, level="unitary", tolerance=result.passing_tolerance)
    assert again.verdict == "equivalent"
    second.x(3)
    result = qcanon.compare(first, second, level="unitary")
    assert (result.verdict, result.passing_tolerance) == ("distinct", None)


@pytest.mark.parametrize("optimisation", [1, 3])
def test_a_wide_circuit_that_was_measured_before_transpiling(optimisation):
    rng, first = Random(3), QuantumCircuit(30)
    first.h(range(30))
    for layer in 1, 2:
        for _ in range(60):
            first.rzz(0.4 * layer, *rng.sample(range(30), 2))
        first.rx(0.7 / layer, range(30))
    # Qiskit drops these, since they change no outcome.
    first.rzz(0.9, 0, 29)
    first.t(range(1, 29))
    first.add_bits(QuantumCircuit(1, 30).clbits)
    first.measure(range(30), range(30))
    options = {"level": "outcome", "tolerance": TOLERANCE, "budget": 1e8}
    second = bare(routed(first, optimisation, 33))
    assert qcanon.compare(first, second, **options).verdict == "equivalent"
    assert qcanon.compare(first, nudged(second, rng, 0.5), **options).verdict != "equivalent"


@pytest.mark.parametrize("level", oracle.LEVELS)
def test_dedup_of_mutants_that_were_each_transpiled(write, dedup_rows, level):
    def compiled(gates, seed):
        circuit = oracle.load(program(6, gates, range(6)))
        if level == "outcome":
            return bare(routed(circuit, 2, seed=seed))
        return transpile(circuit, basis_gates=DEVICE, optimization_level=seed % 2)

    gates = random_gates(Random(5), 6, 30, generic_angle, NAMES)
    added = ["id q[0];", "t q[1];", "cz q[2],q[4];", "rx(0.001) q[3];", "swap q[0],q[5];"]
    lists = [[*gates[:at], gate, *gates[at:]] for at in (0, 11, 30) for gate in added] * 2
    original, *mutants = (compiled(one, seed) for seed, one in enumerate([gates, *lists]))
    rows = dedup_rows(
        [write(qasm2.dumps(bare(mutant, PADDED))) for mutant in mutants],
        original=write(qasm2.dumps(bare(original, PADDED))),
        level=level,
        tolerance=1e-4,
    )
    texts, leaders = [qasm2.dumps(mutant) for mutant in mutants], {}
    for row, text in zip(rows, texts, strict=True):
        truth = oracle.distance(qasm2.dumps(original), text, level)
        assert row["verdict"] == ("equivalent" if truth <= 1e-4 else "distinct"), truth
        assert oracle.distance(leaders.setdefault(row["class"], text), text, level) <= 2e-4
    assert len(leaders) <= len(lists) // 2


def test_a_witness_has_its_true_distance_where_the_fault_is_a_small_rotation():
    first, second = QuantumCircuit(22), QuantumCircuit(22)
    for qubit in range(21):
        first.cx(qubit, qubit + 1)
        second.h(qubit + 1)
        second.cz(qubit, qubit + 1)
        second.h(qubit + 1)
    second.cp(1e-3, 0, 1)
    witness = qcanon.compare(first, second, level="unitary").witness
    assert (witness.input, witness.distance) == ("+" * 22, pytest.approx(3**0.5 / 4e3, 1e-6))


def test_a_witness_to_a_rewriting_of_clifford_gates_replays():
    rng = Random(8)
    gates = random_gates(rng, 9, 400, generic_angle, ("h", "t", "cx", "cx"))
    # Each t commutes with the cx around it.
    spelled = [
        f"cx q[{(at := gate.qubits[0])}],q[{(at + 4) % 9}]; {gate} cx q[{at}],q[{(at + 4) % 9}];"
        if gate.name == "t"
        else gate
        for gate in gates
    ]
    spelled.insert(250, "rz(0.2) q[3];")
    first, second = (oracle.load(program(9, body)) for body in (gates, spelled))
    result = qcanon.compare(first, bare(second, 20), level="unitary")
    lead = first.copy_empty_like()
    lead.data = first.data[: result.witness.undo]
    start = Statevector.from_label(result.witness.input[-9:]).evolve(lead.inverse())
    truth = oracle.vector_distance(start.evolve(first).data, start.evolve(second).data)
    assert result.witness.distance == pytest.approx(truth, 1e-6) and truth > 1e-8
    assert [op.statement for op in result.place.b] == ["rz(0.2) q[3]"]


@pytest.mark.parametrize("level", ["state", "outcome"])
@pytest.mark.parametrize("optimisation", [1, 3])
def test_distances_of_a_family_that_was_compiled_alike(level, optimisation):
    """Most of these mutants share exact ends with the original, and the others are peeled."""
    rng, source = Random(optimisation), QuantumCircuit(10)
    for _ in range(30):
        first, second = rng.sample(range(10), 2)
        source.ry(rng.random(), first)
        source.cp(rng.choice([math.pi, 0.5]), first, second)
    circuits = [source]
    for name, arity in [("t", 1), ("y", 1), ("cx", 2), ("swap", 2), ("ccx", 3)] * 3:
        fault, mutant = QuantumCircuit(10), source.copy()
        getattr(fault, name)(*rng.sample(range(10), arity))
        mutant.data.insert(rng.randrange(60), fault.data[0])
        circuits.append(mutant)
    texts = []
    for circuit in circuits:
        compiled = transpile(
            circuit.measure_all(inplace=False),
            basis_gates=["rz", "sx", "x", "cz"],
            coupling_map=CouplingMap.from_line(10) if level == "outcome" else None,
            optimization_level=optimisation if level == "outcome" else optimisation // 3,
            seed_transpiler=0,
        )
        texts.append(qasm2.dumps(compiled))
    original, *mutants = map(QuantumCircuit.from_qasm_str, texts)
    results = qcanon.dedup(mutants, original=original, level=level)
    for text, verdict, distance in zip(texts[1:], results.verdict, results.distance, strict=True):
        truth = oracle.distance(texts[0], text, level)
        assert verdict == ("distinct" if truth > 1e-8 else "equivalent")
        assert verdict == "equivalent" or distance == pytest.approx(truth)
