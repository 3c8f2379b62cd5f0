"""False alarms and misses stay within the risk: by exact calculation, and on Qiskit's sampler."""

import runpy
from itertools import combinations, product
from random import Random

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import Pauli, Statevector
from scipy.stats import binom

import oracle
import qcanon
from circuits import Gate, dynamic_family, edited, program, random_gates

RISK = 0.05
GATES = ("h", "x", "s", "t", "ry", "rz", "cx", "cz", "cp", "swap", "ccx")
QUESTIONS = [
    {"level": "state"},
    {"level": "outcome"},
    {"level": "unitary"},
    {"level": "outcome", "inputs": "basis"},
    {"level": "outcome", "inputs": "any:0", "measurements": "all"},
    {"level": "outcome", "inputs": "basis:1", "observe": "0,2"},
    {"level": "state", "inputs": "basis:0,1", "observe": "1,2"},
]


def family_of(write, seed, width, mutants):
    rng = Random(seed)
    gates = [Gate("ry", (rng.uniform(0.5, 2.5),), (qubit,)) for qubit in range(1, width)]
    gates += random_gates(rng, width, 3 * width, names=GATES)
    measured = rng.sample(range(width), width - 1)
    edits = [edited(rng, gates, width, names=GATES) for _ in range(mutants)]
    original, *paths = [write(program(width, one, measured)) for one in [gates, *edits]]
    return original, paths, measured


def chances_of_failing(path, test, qubits):
    """For each check, from Qiskit's state and SciPy's binomial distribution."""
    circuit = QuantumCircuit.from_qasm_file(str(path)).remove_final_measurements(inplace=False)
    for qubit, letter in enumerate(reversed(test.basis)):
        for gate in {"X": ["h"], "Y": ["sdg", "h"], "Z": []}[letter]:
            getattr(circuit, gate)(qubit)
    chances = Statevector.from_label(test.input).evolve(circuit).probabilities_dict(qubits)
    for check in test.checks:
        if check.odd is None:
            p = sum(chances.get(outcome, 0) for outcome in check.outcomes)
        else:
            ones = {o: list(zip(o, check.odd, strict=True)).count(("1", "*")) for o in chances}
            p = sum(chances[outcome] for outcome in chances if ones[outcome] % 2)
        counts = binom(test.shots, min(p, 1))
        yield counts.cdf(check.least - 1) + counts.sf(check.most)


@pytest.mark.parametrize("width", [3, 7])
@pytest.mark.parametrize("question", QUESTIONS, ids=str)
def test_exact_probabilities_keep_the_promise(write, question, width):
    original, paths, measured = family_of(write, width, width, 30)
    (found,) = qcanon.suite(paths, original=original, risk=RISK, shots=3000, **question).programs

    qubits = measured if found.view.keeps_measurements else list(found.view.qubits)
    assert sum(sum(chances_of_failing(original, test, qubits)) for test in found.tests) <= RISK
    by_name = {path.stem: path for path in paths}
    for test in found.tests:
        assert test.shots <= 3000
        for name in test.kills:
            assert max(chances_of_failing(by_name[name], test, qubits)) >= 1 - RISK
    results = qcanon.dedup(paths, original=original, **question)
    killable = set(results["mutant"][results["verdict"] == "distinct"])
    assert found.killed | set(found.unkilled) == killable
    assert found.killed and not found.obstacles
    # A difference of 0.2 takes under a thousand shots where it is measured at all well.
    assert not set(found.unkilled) & set(results["mutant"][results["distance"] > 0.2])


def failures(file, circuit, seeds):
    """For how many seeds some test of a generated file fails on a circuit."""
    tests = [test for name, test in runpy.run_path(str(file)).items() if name.startswith("test_")]
    failed = 0
    for seed in seeds:
        tests[0].__globals__["RANDOM"] = np.random.default_rng(seed)
        try:
            for test in tests:
                test(circuit)
        except AssertionError:
            failed += 1
    return failed


def assert_sampling_keeps_the_promise(tmp_path, original, mutants, **question):
    """Within what chance allows: each bound fails for one seed in 10,000 if the promise is kept."""
    file = tmp_path / "test_generated.py"
    suite = qcanon.suite(mutants, file, original=original, risk=RISK, shots=500, **question)
    killed = suite.programs[0].killed
    assert len(killed) >= len(mutants) / 5
    assert failures(file, original, range(40)) <= binom.isf(1e-4, 40, RISK)
    misses = [6 - failures(file, mutants[name], range(6)) for name in sorted(killed)]
    assert max(misses) <= binom.isf(1e-4 / len(killed), 6, RISK)
    assert sum(misses) <= binom.isf(1e-4, 6 * len(killed), RISK)


def loaded(paths):
    return {path.stem: QuantumCircuit.from_qasm_file(str(path)) for path in paths}


@pytest.mark.parametrize("question", QUESTIONS, ids=str)
def test_generated_tests_on_the_sampler(write, tmp_path, question):
    original, paths, _ = family_of(write, 2, 4, 30)
    (circuit,) = loaded([original]).values()
    assert_sampling_keeps_the_promise(tmp_path, circuit, loaded(paths), **question)


@pytest.mark.parametrize(
    "question",
    [
        {"level": "outcome"},
        {"level": "outcome", "measurements": "all", "inputs": "basis"},
        {"level": "state"},
        {"level": "unitary", "observe": "0,1"},
    ],
    ids=str,
)
def test_generated_tests_of_a_dynamic_circuit(tmp_path, question):
    original, *mutants = map(oracle.load, dynamic_family(Random(2), 3, 30))
    named = {f"m{k}": one for k, one in enumerate(mutants)}
    assert_sampling_keeps_the_promise(tmp_path, original, named, **question)


def test_generated_tests_bind_parameters(tmp_path):
    a, b = Parameter("a"), Parameter("b")

    def build(first, second):
        circuit = QuantumCircuit(2)
        circuit.ry(first, 0)
        circuit.cx(0, 1)
        circuit.rz(second, 1)
        return circuit

    mutants = {"swapped": build(b, a), "negated": build(a, -b), "scaled": build(2 * a, b)}
    assert_sampling_keeps_the_promise(tmp_path, build(a, b), mutants)


def test_a_phase_that_only_one_basis_in_thousands_shows(write):
    """After a chain of `cx`, a sign on a cat state shows only in the parity of all ten qubits."""
    cat = ["h q[0];", *(f"cx q[{k}],q[{k + 1}];" for k in range(9)), "h q[2];", "sx q[7];"]
    original = write(program(10, "\n".join(cat)))
    mutant = write(program(10, "\n".join([*cat, "z q[0];"])))

    (found,) = qcanon.suite(mutant, original=original, budget=1e5).programs

    (test,) = found.tests
    assert test.shots == 1 and test.checks[0].odd == "*" * 10
    assert list(chances_of_failing(mutant, test, list(range(10)))) == [pytest.approx(1)]


def test_a_slight_mutant_is_listed_with_shots_that_do_kill_it(program):
    original, slight = program("h q[0];"), program("h q[0]; rz(0.01) q[0];")
    (found,) = qcanon.suite(slight, original=original).programs
    assert not found.tests and found.unkilled == [slight.stem]

    needed = found.shots_needed[slight.stem]
    (found,) = qcanon.suite(slight, original=original, shots=needed).programs
    assert found.killed == {slight.stem} and needed / 2 < found.shots <= needed


def can_be_killed(p, q, shots):
    """By the best bound on one count, with all of the risk to itself."""
    p, q = (p, q) if q > p else (1 - p, 1 - q)
    return binom.cdf(binom.isf(RISK, shots, min(p, 1)), shots, min(q, 1)) <= RISK


def test_no_fewer_tests_than_the_lower_bound_kill_as_much():
    """On one qubit a test can only bound one count, so every suite can be tried."""
    rng, proved = Random(3), set()
    settings = list(product("01+-rl", map(Pauli, "XYZ")))

    def rotated(circuit, most):
        circuit = circuit.copy()
        circuit.rv(*(rng.uniform(-most, most) for _ in range(3)), 0)
        return circuit

    def chances(circuit):
        states = {label: Statevector.from_label(label).evolve(circuit) for label in "01+-rl"}
        return [(1 + states[label].expectation_value(axis).real) / 2 for label, axis in settings]

    for _ in range(25):
        original = rotated(QuantumCircuit(1), 2)
        mutants = {f"m{k}": rotated(original, 0.4) for k in range(8)}
        options = {"level": "unitary", "risk": RISK, "shots": 300}
        (found,) = qcanon.suite(mutants, original=original, **options).programs
        killers = [
            {at for at, pair in enumerate(pairs) if can_be_killed(*pair, 300)}
            for pairs in (
                zip(chances(original), chances(mutants[one]), strict=True) for one in found.killed
            )
        ]
        for fewer in combinations(range(len(settings)), found.at_least - 1):
            assert not all(one.intersection(fewer) for one in killers)
        proved.add((found.smallest, len(found.tests) > 1))
    assert {(True, True), (False, True)} <= proved


def test_a_test_that_just_fits_the_shots_is_found(program):
    original = program("ry(2) q[0];", 1)
    mutants = [program(f"ry(2) q[0]; {edit} q[0];", 1) for edit in ("ry(-0.1)", "rz(0.7)")]
    (roomy,) = qcanon.suite(mutants, original=original).programs[0].tests
    (found,) = qcanon.suite(mutants, original=original, shots=roomy.shots + 100).programs
    assert len(found.tests) == 1 and not found.unkilled


def test_a_wide_tolerance_claims_no_kill_for_a_whole_class(program):
    original = program("h q[0];", 1)
    paths = [program(f"h q[0]; ry({angle}) q[0];", 1) for angle in (0.8, 0.6, 0.42, 0.98)]
    (found,) = qcanon.suite(paths, original=original, tolerance=0.2, risk=RISK).programs
    assert found.killed == {path.stem for path in paths}
    for test in found.tests:
        for path in (path for path in paths if path.stem in test.kills):
            assert max(chances_of_failing(path, test, [0])) >= 1 - RISK
