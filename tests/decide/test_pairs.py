"""`compare` with `--method full`: witnesses, unrelated circuits, compilations and the budget."""

import re
from random import Random

import pytest
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.quantum_info import Statevector
from qiskit.transpiler import CouplingMap

import oracle
import qcanon
from circuits import (
    LIBRARY,
    Gate,
    dynamic_family,
    edited,
    generic_angle,
    program,
    random_gates,
    renamed,
)

TOLERANCE = 1e-8
every_level = pytest.mark.parametrize("level", oracle.LEVELS)


def replay_input(witness, first, second, width):
    circuits = oracle.load(first), oracle.load(second)
    undone = QuantumCircuit(width)
    for step in circuits[0].data[: witness.undo]:
        undone.append(step.operation, [circuits[0].find_bit(qubit).index for qubit in step.qubits])
    assert len(witness.input) == width
    start = oracle.operator(undone, width).conj().T @ Statevector.from_label(witness.input).data
    distance = oracle.vector_distance(*(oracle.evolve(circuit, start) for circuit in circuits))
    assert distance > TOLERANCE
    assert witness.distance == pytest.approx(distance, 1e-5, 1e-10)


def replay_outcome(witness, first, second):
    pattern = re.compile(witness.outcome.replace("x", "."))
    probabilities = [
        sum(
            probability
            for bits, probability in oracle.outcomes(oracle.load(text)).items()
            if pattern.fullmatch(f"{bits:0{len(witness.outcome)}b}")
        )
        for text in (first, second)
    ]
    assert [witness.probability_a, witness.probability_b] == pytest.approx(probabilities, abs=1e-9)
    gap = abs(probabilities[0] - probabilities[1])
    assert gap > 1e-12
    # Fewer than about 1/gap shots see no difference at all, and about 1/gap² always suffice.
    assert 0.1 / gap <= witness.shots <= 100 / gap**2


def check(result, first, second, level):
    """Holds a comparison to the oracle, and replays its witness."""
    distance, context = oracle.distance(first, second, level), f"{result}\n{first}\n{second}"
    assert result.verdict == ("equivalent" if distance <= TOLERANCE else "distinct"), context
    if result.distance is not None:
        assert result.distance == pytest.approx(distance, 1e-5, TOLERANCE / 4), context
    if result.verdict == "equivalent":
        assert result.witness is None, context
    elif isinstance(result.witness, qcanon.OutcomeWitness):
        replay_outcome(result.witness, first, second)
    else:
        assert level != "outcome" and isinstance(result.witness, qcanon.InputWitness), context
        if level == "state":
            assert (set(result.witness.input), result.witness.undo) == ({"0"}, 0), context
        width = max(oracle.load(text).num_qubits for text in (first, second))
        replay_input(result.witness, first, second, width)


@every_level
def test_witnesses_and_the_strongest_level(compare_texts, level):
    for seed in range(120):
        rng, width = Random(seed), 1 + seed % 5
        gates = random_gates(rng, width, rng.randint(1, 12))
        measured = rng.sample(range(width), rng.randint(1, width))
        mutant = edited(rng, gates, width, 1 + seed % 3)
        texts = program(width, gates, measured), program(width, mutant, measured)
        result = compare_texts(*texts, level=level)
        check(result, *texts, level)
        agreed = (each for each in oracle.LEVELS if oracle.distance(*texts, each) <= TOLERANCE)
        assert result.agree_at == next(agreed, None), "\n".join(texts)


def test_witnesses_of_dynamic_circuits(compare_texts):
    for seed in range(60):
        texts = dynamic_family(Random(seed), 3, 1)
        check(compare_texts(*texts, level="outcome"), *texts, "outcome")


@pytest.mark.parametrize(
    ("corrections", "verdict"),
    [
        ("if (c == 2) x q[2]; if (c == 1) z q[2]; if (c == 3) y q[2];", "equivalent"),
        ("if (c == 2) x q[2]; if (c == 1) z q[2]; if (c == 3) x q[2];", "distinct"),
    ],
)
def test_teleportation(compare_texts, corrections, verdict):
    sent = "u3(1,2,3) q[0]; h q[1]; cx q[1],q[2]; cx q[0],q[1]; h q[0];"
    sent += "measure q[0] -> c[0]; measure q[1] -> c[1];" + corrections
    read = "rx(0.7) q[2]; measure q[2] -> c[2];"
    texts = program(3, sent + read), program(3, "u3(1,2,3) q[2]; h q[0]; h q[1];" + read, [0, 1])
    result = compare_texts(*texts, level="outcome")
    assert result.verdict == verdict
    check(result, *texts, "outcome")


@every_level
def test_unrelated_circuits_of_different_widths(compare_texts, level):
    for seed in range(20):
        rng = Random(seed)
        widths = rng.choices(range(2, 7), k=2)
        texts = [program(width, random_gates(rng, width, 15), [1, 0]) for width in widths]
        check(compare_texts(*texts, level=level), *texts, level)


def test_the_edit_is_reported(compare_texts):
    before, after = "h q[0]; cx q[0],q[1];", "ry(1) q;"
    texts = program(2, before + "t q[1];" + after), program(2, before + "sx q[0];" + after)
    edit = compare_texts(*texts).edit
    assert edit.position == 2
    assert [line.rstrip(";") for line in edit.removed + edit.added] == ["t q[1]", "sx q[0]"]


@pytest.mark.parametrize("level", ["unitary", "state"])
def test_different_measurements_are_a_witness(compare_texts, level):
    texts = program(3, "ry(1) q;", [0, 1]), program(3, "ry(1) q;", [0, 2])
    result = compare_texts(*texts, level=level)
    assert result.verdict == "distinct"
    assert result.witness == qcanon.MeasurementsWitness(bit=1, qubit_a=1, qubit_b=2)


@pytest.mark.parametrize("level", ["unitary", "state"])
def test_relabelling_finds_the_renaming_and_no_other(compare_texts, level):
    """Compiling first changes the hash, and the qubits as numbered do differ."""
    for seed in range(10):
        gates = random_gates(Random(seed), 3, 12, generic_angle)
        nudged = [*gates, Gate("ry", (1e-6,), (0,)), Gate("rx", (1e-6,), (0,))]
        for source, verdict in ((gates, "equivalent"), (nudged, "distinct")):
            other = compiled(program(3, renamed(source, [2, 0, 1])), ["u3", "cx"], 0)
            result = compare_texts(program(3, gates), other, level=level, relabel=True)
            assert result.verdict == verdict, other


@every_level
def test_opaque_gates_leave_a_pair_unknown(compare_texts, level):
    """They might be the identity, or anything else."""
    texts = program(1, "opaque o a; h q; o q;", [0]), program(1, "h q;", [0])
    result = compare_texts(*texts, level=level)
    assert result.verdict == "unknown"
    assert "opaque" in result.detail


def compiled(text, basis, optimization_level, **device):
    circuit = transpile(
        QuantumCircuit.from_qasm_str(text),
        basis_gates=basis,
        optimization_level=optimization_level,
        seed_transpiler=0,
        qubits_initially_zero=False,
        **device,
    )
    return qasm2.dumps(circuit)


@every_level
def test_two_compilations(compare_texts, level):
    equivalent = 0
    for seed in range(8):
        rng = Random(seed)
        gates = random_gates(rng, 5, 15, generic_angle)
        first = compiled(program(5, gates, range(5)), ["rz", "sx", "x", "cz"], 1)
        for source in (gates, edited(rng, gates, 5)):
            second = compiled(program(5, source, range(5)), ["u3", "cx"], 1)
            result = compare_texts(first, second, level=level)
            check(result, first, second, level)
            equivalent += result.verdict == "equivalent"
    assert equivalent >= 8


def test_two_compilations_onto_a_device(compare_texts):
    device = CouplingMap.from_heavy_hex(3)
    for seed in range(6):
        rng = Random(seed)
        text = program(4, random_gates(rng, 4, 12, generic_angle), range(4))
        first, second = (
            compiled(text, ["rz", "sx", "x", "cz"], effort, coupling_map=device)
            for effort in (1, 3)
        )
        # Level 3 drops small angles, so it is held to a looser tolerance.
        result = compare_texts(first, second, level="outcome", tolerance=1e-5)
        assert result.verdict == "equivalent", f"{result}\n{text}"


@pytest.mark.parametrize("name", LIBRARY)
def test_each_gate_against_its_decomposition(compare_texts, name):
    text = program(5, random_gates(Random(name), 5, 1, generic_angle, [name]))
    assert (
        compare_texts(text, compiled(text, ["u3", "cx"], 1), level="unitary").verdict
        == "equivalent"
    )


def scrambler(seed, width):
    """Generic rotations between gates on random pairs: neither Clifford nor of low bond."""
    rng, gates = Random(seed), []
    for _ in range(12):
        for qubit in range(width):
            gates.append(Gate("u3", tuple(generic_angle(rng) for _ in range(3)), (qubit,)))
        order = rng.sample(range(width), width)
        gates += [Gate("cx", (), pair) for pair in zip(order[::2], order[1::2], strict=True)]
    return program(width, gates, range(width))


@pytest.mark.parametrize("level", ["state", "outcome"])
def test_the_budget_stops_a_decision(compare_texts, dedup_texts, level):
    first, second = scrambler(0, 10), scrambler(1, 10)
    result = compare_texts(first, second, level=level, budget=100)
    assert (result.verdict, result.proof, result.distance) == ("unknown", None, None)
    assert "--budget" in result.detail
    stopped, same = dedup_texts(first, [second, first], level=level, budget=100)
    assert (stopped["verdict"], stopped["distance"]) == ("unknown", "")
    assert "--budget" in stopped["detail"]
    assert (same["verdict"], same["proof"]) == ("equivalent", "hash")
    assert compare_texts(first, second, level=level).verdict == "distinct"


@pytest.mark.parametrize("level", ["state", "outcome"])
def test_memory_stops_a_decision(compare_texts, level):
    result = compare_texts(scrambler(0, 40), scrambler(1, 40), level=level, memory=1, budget=1e9)
    assert result.verdict == "unknown"
    assert re.search("--memory|--budget", result.detail)


@every_level
def test_no_budget_gives_a_wrong_verdict(compare_texts, level):
    text = scrambler(0, 6)
    others = {"equivalent": compiled(text, ["rz", "sx", "cz"], 1), "distinct": scrambler(1, 6)}
    for expected, other in others.items():
        verdicts = [
            compare_texts(text, other, level=level, budget=10**k).verdict for k in range(10)
        ]
        assert set(verdicts) <= {expected, "unknown"}
        assert verdicts[-1] == expected
