"""Under noise both risks hold, by exact density matrices, for any errors within the rates."""

import json
import runpy
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner
from qiskit import QuantumCircuit
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import DensityMatrix, Kraus, pauli_basis
from scipy.stats import binom

import qcanon
from qcanon.cli import main

RATES = (0.001, 0.01, 0.02)
RISK = 0.01
GATES = get_standard_gate_name_mapping()
PREPARING = {"0": "", "1": "x", "+": "h", "-": "x h", "r": "h s", "l": "h sdg"}
TURNING = {"Z": "", "X": "h", "Y": "sdg h"}


def flips(rate, qubits):
    return [(1 - rate) ** 0.5 * np.eye(2**qubits), rate**0.5 * np.eye(2**qubits)[::-1]]


def depolarising(rate, qubits):
    identity, *errors = (pauli.to_matrix() for pauli in pauli_basis(qubits))
    return [(1 - rate) ** 0.5 * identity, *((rate / len(errors)) ** 0.5 * one for one in errors)]


def damping(rate, qubits):
    """Of its first qubit, at the whole rate."""
    one = np.diag([1, (1 - rate) ** 0.5]), np.array([[0, rate**0.5], [0, 0]])
    return [np.kron(np.eye(2 ** (qubits - 1)), part) for part in one]


def nothing(_, qubits):
    return [np.eye(2**qubits)]


CHANNELS = (nothing, flips, depolarising, damping)


def circuit_of(gates):
    circuit = QuantumCircuit(4, 4)
    for name, angles, qubits in gates:
        circuit.append(GATES[name].base_class(*angles), qubits)
    circuit.measure(range(4), range(4))
    return circuit


def family(seed, mutants):
    """Gates of an original that uses four qubits, and of mutants by their names."""
    rng = Random(seed)

    def gate(names=("h", "x", "s", "t", "ry", "rx", "rz", "cx", "cz", "cx")):
        name = rng.choice(names)
        angles = [rng.uniform(0.3, 3) for _ in GATES[name].params]
        return name, angles, rng.sample(range(4), GATES[name].num_qubits)

    gates = [("ry", [rng.uniform(0.5, 2.5)], [qubit]) for qubit in range(4)]
    gates += [gate() for _ in range(6)]
    edited = {}
    for number in range(mutants):
        at, removed = rng.randrange(10), rng.randrange(2)
        edited[f"m{number}"] = [*gates[:at], gate(), *gates[at + removed :]]
    # As the first but for its errors, which the bounds must allow for.
    edited["padded"] = [*edited["m0"], *[("cx", [], [0, 1])] * 30]
    return gates, edited


def suite_of(gates, edited, **options):
    mutants = {name: circuit_of(one) for name, one in edited.items()}
    return qcanon.suite(mutants, original=circuit_of(gates), **options).programs[0]


def chances_of_failing(gates, test, channel, rates):
    """For each check, with the channel after every gate and before every measurement."""
    errors = [Kraus(channel(rate, qubits)) for rate, qubits in zip(rates, (1, 2, 1), strict=True)]
    before, after = (
        [(name, [], [at]) for at, one in enumerate(text[::-1]) for name in names[one].split()]
        for text, names in ((test.input, PREPARING), (test.basis, TURNING))
    )
    state = DensityMatrix.from_label("0000")
    for name, angles, qubits in [*before, *gates, *after]:
        state = state.evolve(GATES[name].base_class(*angles).to_matrix(), qubits)
        state = state.evolve(errors[len(qubits) - 1], qubits)
    for qubit in range(4):
        state = state.evolve(errors[2], [qubit])
    chances = state.probabilities()
    for check in test.checks:
        among = [int(outcome, 2) for outcome in check.outcomes]
        if check.odd:
            digits = int(check.odd.replace("*", "1").replace("-", "0"), 2)
            among = [outcome for outcome in range(16) if (outcome & digits).bit_count() % 2]
        p = min(chances[among].sum(), 1)
        yield binom.cdf(check.least - 1, test.shots, p) + binom.sf(check.most, test.shots, p)


def false_alarms(found, gates, channel, rates):
    return sum(sum(chances_of_failing(gates, test, channel, rates)) for test in found.tests)


@pytest.mark.parametrize(
    ("rates", "question"),
    [
        (RATES, {}),
        (RATES, {"level": "outcome", "inputs": "basis"}),
        ((0.03, 0, 0), {"level": "unitary"}),
        ((0, 0.05, 0.001), {}),
    ],
    ids=str,
)
def test_both_risks_hold_under_each_kind_of_error(rates, question):
    gates, edited = family(len(str(question)), 8)
    found = suite_of(gates, edited, noise=rates, **question)
    assert len(found.killed) > 4
    for channel in CHANNELS:
        assert false_alarms(found, gates, channel, rates) <= RISK
        for test in found.tests:
            for name in test.kills:
                assert max(chances_of_failing(edited[name], test, channel, rates)) >= 1 - RISK


@pytest.mark.parametrize("channel", CHANNELS[1:])
def test_bounds_that_are_not_widened_break_the_promise(channel):
    gates, edited = family(2, 60)
    assert false_alarms(suite_of(gates, edited), gates, channel, RATES) > 2 * RISK


@pytest.mark.parametrize("level", ["state", "outcome"])
def test_a_distance_of_three_tenths_is_killed(level):
    for seed in range(5):
        gates, edited = family(seed, 60)
        del edited["padded"]
        mutants = {name: circuit_of(one) for name, one in edited.items()}
        results = qcanon.dedup(mutants, original=circuit_of(gates), level=level)
        far = set(results["mutant"][results["distance"] >= 0.3])
        assert len(far) > 5 and far <= suite_of(gates, edited, noise=RATES, level=level).killed


def test_a_hidden_mutant_is_killed_at_the_rates_that_it_is_listed_with():
    gates, _ = family(0, 1)
    edited = {f"m{angle}": [*gates, ("ry", [angle], [2])] for angle in (3e-3, 0.03, 0.06)}
    found = suite_of(gates, edited, noise=RATES)
    assert set(found.hidden) == set(found.unkilled) == set(edited)
    for name, (share, rates, shots) in found.hidden.items():
        assert 0 < share < 1 and rates == pytest.approx([share * rate for rate in RATES])
        alone = {name: edited[name]}
        assert suite_of(gates, alone, noise=rates, shots=shots).killed == {name}


def test_a_wide_circuit_is_checked_on_the_bits_that_differ(program):
    """All 60 readouts together would err more often than not."""
    original = program("x q; measure q -> c;", 60)
    mutant = program("x q; x q[41]; measure q -> c;", 60)
    (found,) = qcanon.suite(mutant, original=original, level="outcome", noise=RATES).programs
    ((check,),) = (test.checks for test in found.tests)
    assert check.odd == "-" * 18 + "*" + "-" * 41 and found.shots < 10


def test_errors_reach_a_check_through_a_measured_bit(program):
    def shots(noisy):
        body = f"{noisy * 40} measure q[0] -> c[0]; if (c==1) x q[1]; measure q[1] -> c[1];"
        original, mutant = program(body), program(f"x q[1]; {body}")
        return qcanon.suite(mutant, original=original, level="outcome", noise=(0.005, 0, 0)).shots

    assert shots("z q[2];") == shots("") < shots("z q[0];")


def test_a_device_has_its_own_rate_for_each_qubit(program):
    backend = GenericBackendV2(3, coupling_map=[[0, 1], [1, 2]], seed=1)
    backend.target["measure"][2,].error = 0.3
    body = "x q[0]; cx q[0],q[1]; x q[2];"
    original = program(f"{body} measure q -> c;")
    mutants = [program(f"{body} ry(1) q[{qubit}]; measure q -> c;") for qubit in (0, 2)]
    options = {"original": original, "level": "outcome"}

    (found,) = qcanon.suite(mutants, noise=backend, **options).programs

    assert found.killed == {mutants[0].stem} and list(found.hidden) == [mutants[1].stem]
    assert qcanon.suite(mutants, noise=backend.target, **options).programs[0].tests == found.tests
    options["original"] = program("cx q[0],q[2]; measure q -> c;")
    assert "no way to run the original's cx on 0, 2" in str(
        qcanon.suite(mutants, noise=backend, **options)
    )


def test_generated_tests_state_their_noise_and_take_a_sampler(program, tmp_path, monkeypatch):
    original, mutant = program("x q[0]; h q[2];"), program("x q[1]; h q[2];")
    path = tmp_path / "test_noisy.py"
    qcanon.suite(mutant, path, original=original, noise="0.1%, 1%, 2%", risk=1e-6)
    assert "0.1% a one-qubit gate, 1% a wider gate and 2% a readout" in path.read_text()
    (tmp_path / "my_device.py").write_text(
        "from qiskit.primitives import StatevectorSampler\n"
        "class Counting(StatevectorSampler):\n"
        "    def run(self, pubs, shots):\n"
        "        jobs.append(shots)\n"
        "        return super().run(pubs, shots=shots)\n"
        "sampler, jobs = Counting(), []\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("QCANON_SAMPLER", "my_device:sampler")
    (test,) = (one for name, one in runpy.run_path(str(path)).items() if name.startswith("test_"))

    test(QuantumCircuit.from_qasm_file(str(original)))
    with pytest.raises(AssertionError):
        test(QuantumCircuit.from_qasm_file(str(mutant)))
    assert len(__import__("my_device").jobs) == 2


@pytest.mark.parametrize("noise", ["0.01", "1,2,3", "0.1,0.1,-0.1", "a,b,c", "0,0,nan", "0,0,0,0"])
def test_other_noise_than_three_rates_is_refused(examples, noise):
    result = CliRunner().invoke(main, ["suite", str(examples), "--noise", noise])
    assert result.exit_code == 2 and "as in 0.001,0.01,0.02" in result.stderr


def test_a_report_scores_what_the_device_can_show(program, write, tmp_path):
    original = program("h q[0];")
    edits = ("z q[0];", "s q[0];", "rz(0.01) q[0];", "x q[0];")
    mutants = [program(f"h q[0]; {edit}") for edit in edits]
    qcanon.dedup(mutants, original=original).write(tmp_path / "results.csv")
    rows = [f"{original.stem},{one.stem},{one == mutants[0]}" for one in mutants]
    kills = write("\n".join(["program,mutant,killed", *rows]), "kills.csv")
    command = ["report", tmp_path / "results.csv", "--kills", kills, "--noise", "0.001,0.01,0.02"]
    command += ["--json", "-o", tmp_path / "page.html", "--fail-under", 50]

    result = CliRunner().invoke(main, list(map(str, command)))

    found = json.loads(result.stdout)
    assert (result.exit_code, found["hidden"], found["score"]["corrected"]["of"]) == (0, 1, 3)
    assert found["score"]["on_device"] == {"killed": 1, "of": 2, "value": 0.5}
    assert [one["mutant"] for one in found["survivors"]] == [mutants[1].stem]
    assert "Score on the device" in (tmp_path / "page.html").read_text()
    original.unlink()
    assert "not found unchanged" in CliRunner().invoke(main, list(map(str, command))).stderr
