"""A generated test sees a circuit as `dedup` does: it kills what it says, and no equivalent."""

import inspect
import runpy
from itertools import product
from random import Random

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm3
from qiskit.circuit import Instruction, Parameter, ParameterVector
from qiskit.circuit.classical import expr
from qiskit.circuit.library import get_standard_gate_name_mapping

import qcanon
from qcanon.suite.runtime.splitting import split


def passes(file, circuit):
    tests = [test for name, test in file.items() if name.startswith("test_")]
    tests[0].__globals__["RANDOM"] = np.random.default_rng(0)
    try:
        for test in tests:
            test(circuit)
    except AssertionError:
        return False
    return True


def assert_tests_do_as_they_say(tmp_path, original, mutants, **question):
    """Returns the suite. At this risk no run should go against it."""
    path = tmp_path / "test_generated.py"
    suite = qcanon.suite(mutants, path, original=original, risk=1e-7, **question)
    results, file = qcanon.dedup(mutants, original=original, **question), runpy.run_path(str(path))
    equivalent = set(results["mutant"][results["verdict"] == "equivalent"])
    assert passes(file, original) and not suite.programs[0].obstacles
    assert {name for name in suite.programs[0].killed if passes(file, mutants[name])} == set()
    assert {name for name in equivalent if not passes(file, mutants[name])} == set()
    return suite.programs[0]


def built(statements, qubits=2):
    head = f'OPENQASM 2.0; include "qelib1.inc"; qreg q[{qubits}]; creg c[2]; gate nothing a {{ }}'
    return QuantumCircuit.from_qasm_str(head + statements)


def assert_final_as_in_the_core(circuit):
    """The core says where two maps of final measurements differ, so it can confirm one."""
    body, readout = split(circuit)
    rebuilt = body.copy_empty_like()
    for bit, qubit in readout.items():
        rebuilt.measure(qubit, bit)
    witness = qcanon.compare(circuit, rebuilt).witness
    assert not isinstance(witness, qcanon.MeasurementsWitness), circuit.draw()
    return bool(readout)


def test_any_gate_after_a_measurement_is_undone_as_in_the_core():
    finals = []
    for gate in get_standard_gate_name_mapping().values():
        if gate.name in ("measure", "reset", "delay", "global_phase"):
            continue
        known = gate.base_class(*[0.3, 0.5, 0.7, 0.9][: len(gate.params)])
        wires = list(range(gate.num_qubits))
        for first, order in product([known, *[gate] * bool(gate.params)], (wires, wires[::-1])):
            for second in (first, first.inverse()):
                circuit = QuantumCircuit(gate.num_qubits, 1)
                circuit.measure(0, 0)
                circuit.append(first, wires)
                circuit.append(second, order)
                finals.append(assert_final_as_in_the_core(circuit))
    assert 0.2 < np.mean(finals) < 0.8


def test_random_endings_are_split_as_in_the_core():
    rng = Random(1)
    words = ["measure q[A] -> c[0]", "measure q[A] -> c[1]", "swap q[A],q[B]", "id q[A]", "h q[A]"]
    words += [*["cx q[A],q[B]"] * 5, "nothing q[A]", "barrier q", "if (c==1) x q[A]", "reset q[A]"]
    finals = []
    for _ in range(300):
        chosen = [(word, rng.sample("012", 2)) for word in [words[0], *rng.choices(words, k=4)]]
        text = "".join(f"{word.replace('A', a).replace('B', b)};" for word, (a, b) in chosen)
        finals.append(assert_final_as_in_the_core(built(text, 3)))
    assert 0.2 < np.mean(finals) < 0.8


ENDINGS = [
    "measure q -> c;",
    "measure q -> c; id q[0];",
    "measure q -> c; h q[0]; h q[0];",
    "measure q -> c; s q[0];",
    "measure q -> c; x q[1];",
    "measure q -> c; cx q[0],q[1]; cx q[1],q[0]; cx q[0],q[1];",
    "swap q[0],q[1]; measure q[0] -> c[1]; measure q[1] -> c[0];",
    "measure q[0] -> c[0];",
    "measure q[0] -> c[0]; if (c==1) x q[1]; measure q[1] -> c[1];",
    "cx q[0],q[1]; measure q -> c;",
    "creg more[1]; measure q -> c;",
    "",
]


@pytest.mark.parametrize(
    "question",
    [
        {},
        {"measurements": "ignore"},
        {"measurements": "perform"},
        {"measurements": "perform", "observe": "0"},
        {"measurements": "perform", "level": "unitary"},
        {"observe": "1"},
        {"level": "outcome"},
        {"level": "outcome", "measurements": "all"},
    ],
    ids=str,
)
@pytest.mark.parametrize("ending", [ENDINGS[1], ENDINGS[8]], ids=["static", "dynamic"])
def test_final_measurements_in_every_mode(tmp_path, question, ending):
    starts = ("h q[0]; ry(1) q[1];", "x q[0]; ry(1) q[1];")
    mutants = {f"m{k}": built(a + b) for k, (a, b) in enumerate(product(starts, ENDINGS))}
    found = assert_tests_do_as_they_say(tmp_path, built(starts[0] + ending), mutants, **question)
    assert len(found.killed) >= len(ENDINGS) / 2 and not found.unkilled


def test_branches_and_loops_of_every_kind_are_run(tmp_path):
    def circuit(case=1, rounds=3, limit=2):
        circuit = QuantumCircuit(3, 3)
        (c,), angle = circuit.cregs, Parameter("angle")
        circuit.h([0, 1])
        circuit.measure([0, 1], [0, 1])
        with circuit.switch(c) as when:
            with when(case):
                circuit.x(2)
            with when(when.DEFAULT):
                circuit.z(2)
        with circuit.if_test(expr.less(expr.bit_and(expr.bit_not(c), 3), limit)):
            circuit.h(2)
        with circuit.for_loop(range(rounds), angle):
            circuit.ry(angle / 2, 2)
        circuit.measure(2, 2)
        return circuit

    mutants = {"case": circuit(case=0), "rounds": circuit(rounds=2), "limit": circuit(limit=1)}
    assert assert_tests_do_as_they_say(tmp_path, circuit(), mutants).killed == set(mutants)
    # No OpenQASM that Qiskit reads can state it, so the file holds it as QPY.
    file = runpy.run_path(str(tmp_path / "test_generated.py"))
    assert passes(file, inspect.unwrap(file["original_circuit"])())


@pytest.mark.parametrize("name", ["θ[0]", "t"])
def test_parameters_keep_their_values_through_an_export(write, tmp_path, name):
    angle = Parameter("t") if name == "t" else ParameterVector("θ", 1)[0]
    original, mutant = QuantumCircuit(1), QuantumCircuit(1)
    original.ry(angle, 0)
    mutant.ry(-angle, 0)
    first, second = (write(qasm3.dumps(one)) for one in (original, mutant))
    assert qcanon.suite(second, tmp_path / "test_it.py", original=first, risk=1e-7).killed == 1
    file = runpy.run_path(str(tmp_path / "test_it.py"))
    assert passes(file, original) and passes(file, file["parse"](first))
    assert not passes(file, file["parse"](second))


def test_a_device_has_its_own_measurements_and_resets(tmp_path):
    def circuit(*names):
        circuit = QuantumCircuit(1, 1)
        circuit.x(0)
        for name in names:
            bits = [0] * name.startswith("measure")
            circuit.append(Instruction(name, 1, len(bits), []), [0], bits)
        return circuit

    mutants = {"same": circuit("measure_2", "reset_2"), "kept": circuit("measure_2")}
    found = assert_tests_do_as_they_say(tmp_path, circuit("measure_reset"), mutants)
    assert found.killed == {"kept"}


def test_tests_that_are_skipped_get_a_warning(tmp_path):
    original = QuantumCircuit(1, 1)
    with original.for_loop(range(2)):
        original.h(0)
        original.measure(0, 0)
        with original.if_test((0, 1)):
            original.break_loop()
    suite = qcanon.suite(QuantumCircuit(1, 1), tmp_path / "test_it.py", original=original)
    assert "tests of original are skipped" in suite.warnings[0]


@pytest.mark.parametrize(
    "question",
    [
        {},
        {"level": "unitary"},
        {"level": "outcome"},
        {"level": "outcome", "measurements": "all", "inputs": "basis"},
        {"measurements": "perform", "observe": "100-155"},
    ],
    ids=str,
)
def test_idle_wires_of_a_device_are_not_simulated(tmp_path, question):
    bell, end = "h q[150]; cx q[150],q[7];", "measure q[150] -> c[0]; measure q[7] -> c[1];"
    edits = [f"{gate} q[{wire}];" for gate in ("h", "z") for wire in (7, *range(0, 156, 5))]
    edits += ["cx q[150],q[155];", "cx q[155],q[150];", "rxx(1) q[101],q[102];", "ry(1) q[150];"]
    mutants = {edit: built(bell + edit + end, 156) for edit in edits}
    mutants["elsewhere"] = built(bell + end.replace("q[7]", "q[8]"), 156)

    found = assert_tests_do_as_they_say(tmp_path, built(bell + end, 156), mutants, **question)

    assert not found.unkilled and set(found.view.qubits) <= {7, 150}
    assert all(len(test.input) == len(test.basis) == 156 for test in found.tests)


def test_a_suite_is_the_same_on_any_wires():
    def suite(wires, width):
        def placed(text):
            return built(text.format(*wires), width)

        start = "ry(1) q[{0}]; cx q[{0}],q[{1}]; rx(2) q[{2}]; cz q[{1}],q[{2}];"
        edits = [f"{gate} q[{{{wire}}}];" for gate in ("t", "sx", "y") for wire in range(3)]
        mutants = {edit: placed(start + edit) for edit in edits}
        (found,) = qcanon.suite(mutants, original=placed(start), inputs="basis").programs
        assert found.view.qubits == wires and found.tried_all
        return [
            ([(one.input[-1 - at], one.basis[-1 - at]) for at in wires], one.checks, one.kills)
            for one in found.tests
        ]

    assert suite((0, 1, 2), 3) == suite((5, 99, 130), 156)
