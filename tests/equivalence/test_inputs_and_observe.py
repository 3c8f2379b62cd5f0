"""`inputs` and `observe`: their forms, their errors, and what is said and recorded of them."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

import qcanon
from qcanon.cli import main
from qcanon.equivalence.explain import explain

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[3];\ncreg c[3];\n'
BODIES = {
    "a": "x q[2];",
    "m/cx": "cx q[0],q[1]; x q[2];",
    "m/cz": "cz q[0],q[1]; x q[2];",
    "m/flip": "x q[1]; x q[2];",
}


@pytest.fixture(autouse=True)
def files(write, tmp_path, monkeypatch):
    for name, body in BODIES.items():
        write(f"{HEAD}{body} measure q -> c;", f"{name}.qasm")
    write("001\n0+0\n", "in.txt")
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(main, line.split())


def compare(**options):
    return qcanon.compare("a.qasm", "m/cx.qasm", **options)


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ("zero", None),
        ("Basis", "basis"),
        ("any: 2, 0-1,1", "any:0-2"),
        (("basis", [2, 0]), "basis:0,2"),
        (["any", "1"], "any:1"),
        (("any", range(2)), "any:0-1"),
        (["0+0", "001", "|001>"], "states:0+0,001"),
        (np.array(["001", "0+0"]), "states:0+0,001"),
        ("states:001,0+0", "states:0+0,001"),
        ("in.txt", "states:0+0,001"),
        (Path("in.txt"), "states:0+0,001"),
    ],
)
def test_forms_of_inputs(given, text):
    result = compare(inputs=given)
    assert result.inputs == text
    assert result.hash_a == qcanon.hash("a.qasm", inputs=text)


@pytest.mark.parametrize("given", ["0-1", "1,0,1", [1, 0], range(2), {0, 1}, np.arange(2)])
def test_forms_of_observe(given):
    assert compare(observe=given).observe == "0-1"


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf01+\r\n0-r\r\n",
        "01+\r\n0-r".encode("utf-16"),
        b"01+\r0-r\r",
        b"# the tests' inputs, caf\xe9\n\n  01+  # first\n\t0-r // second\n\n",
        "|01+⟩\n| 0−R >\n".encode(),
        b"\"01+\",\n'0-r'\n01+\n",
    ],
)
def test_files_as_people_save_them(write, content):
    assert compare(inputs=write(content, "saved.txt")).inputs == "states:0-r,01+"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("001\n\n012\n", r"bad.txt:3: '012' is not an input state; give a letter of 0, 1, \+"),
        ("001\r\n1\r\n", "bad.txt:2: the input '1' has length 1, but the first has length 3; give"),
        ("001 010\n", "bad.txt:1: '001 010' has several parts; give one input at a time"),
        ("# none yet\n", "bad.txt: has no inputs; write one on each line"),
    ],
)
def test_faults_in_a_file(write, content, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        compare(inputs=write(content, "bad.txt"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": "bases"}, "'bases' is no known word and no file; give zero, basis, basis:Q"),
        ({"inputs": "zero:1"}, "no known word"),
        ({"inputs": ""}, "no known word"),
        ({"inputs": "m"}, "m: cannot be read as a file of inputs"),
        ({"inputs": "basis:"}, "--inputs names no qubit"),
        ({"inputs": "any:2-1"}, "--inputs has '2-1' in its list of qubits"),
        ({"inputs": []}, "the list of inputs is empty"),
        ({"inputs": [1, 2]}, "the input 1 is not text"),
        ({"inputs": 3}, "--inputs is 3; give a list of labels"),
        ({"observe": "0 1"}, "--observe has '0 1' in its list"),
        ({"observe": "q[0]"}, "give numbers and rising ranges"),
        ({"observe": "0-999999999"}, "give 0 to 16383"),
        ({"observe": []}, "--observe names no qubit"),
        ({"observe": [-1]}, "give whole numbers"),
        ({"observe": [True, False]}, "give whole numbers"),
        ({"inputs": "basis", "level": "unitary"}, "unitary"),
        ({"inputs": "zero", "level": "unitary"}, "unitary"),
        ({"observe": 0, "measurements": "all"}, "--measurements"),
    ],
)
def test_bad_options(options, message):
    for call in (compare, lambda **rest: qcanon.dedup("m", **rest)):
        with pytest.raises(qcanon.QcanonError, match=message):
            call(**options)


@pytest.mark.parametrize("flags", ["--observe 3", "--inputs basis:1-3", "--inputs states:01"])
def test_options_that_do_not_fit_the_circuit(flags):
    for line in ("compare a.qasm m/cx.qasm", "hash a.qasm", "dedup m --original a.qasm"):
        result = run(f"{line} {flags}")
        assert result.exit_code == 2
        assert result.stderr.startswith("error: a.qasm: ")


@pytest.mark.parametrize("method", ["--method tbe", "--method hash --transpile --verify"])
@pytest.mark.parametrize("flags", ["--inputs basis", "--observe 0"])
def test_transpiling_refuses_them(method, flags):
    result = run(f"dedup m --original a.qasm {method} {flags}")
    assert result.exit_code == 2
    assert f"{flags.split()[0]} does not go with" in result.stderr


def test_the_file_of_inputs_is_never_overwritten():
    result = run("dedup m --inputs in.txt -o in.txt")
    assert "in.txt: is both an input and an output" in result.stderr
    assert Path("in.txt").read_text() == "001\n0+0\n"


def test_every_form_of_a_hash_takes_them():
    options = {"inputs": "basis", "observe": [0, 2]}
    for form in (qcanon.hash, qcanon.canonical_bytes, qcanon.canonical_text):
        assert form("a.qasm", **options) == form("m/flip.qasm", **options)
        assert form("a.qasm") != form("m/flip.qasm")
    turned = QuantumCircuit(3)
    turned.rx(0.3, 1)
    assert [len(qcanon.canonical_dag(turned, observe=qubit)) for qubit in (0, 1)] == [0, 1]
    printed = run("hash a.qasm --inputs basis --observe 0,2").stdout
    assert printed == f"{qcanon.hash('a.qasm', **options)}  a.qasm\n"


@pytest.mark.parametrize(
    ("flags", "meaning", "equivalent"),
    [
        ("--inputs zero", "the same final state from all zeros", "cx cz"),
        ("--inputs basis", "the same final state from each basis state", "cz"),
        ("--inputs any", "the same final state from every input state", ""),
        ("--inputs in.txt", "the same final state from each of the 2 listed inputs", "cz"),
        ("--inputs states:0+0", "the same final state from the input |0+0>", "cx cz flip"),
        (
            "--level unitary --inputs any:1-2",
            "the same effect on every state of qubits 1-2, with any others starting in 0",
            "cx cz",
        ),
        (
            "--level unitary --observe 0",
            "the same final state of qubit 0 from every input state",
            "flip",
        ),
        (
            "--level outcome --inputs basis --observe 0,2",
            "the same distribution of outcomes on qubits 0,2 from each basis state",
            "cx cz flip",
        ),
    ],
)
def test_summaries_say_what_was_held_equal(flags, meaning, equivalent):
    assert (
        f"equivalent means {meaning}." in run(f"dedup m --original a.qasm -o r.csv {flags}").stderr
    )
    rows = [line.split(",") for line in Path("r.csv").read_text().splitlines()]
    assert [row[1] for row in rows if "equivalent" in row] == equivalent.split()
    assert f"equivalent means {meaning}." in run("report r.csv").stdout
    assert f"have {meaning}." in run(f"compare a.qasm m/cx.qasm {flags}").stdout


def test_a_witness_names_its_input():
    line = "compare a.qasm m/cx.qasm --level outcome --inputs in.txt --observe 1-2"
    assert "Witness: on the input |001> (highest qubit first), the outcome 1" in run(line).stdout
    assert "(qubits 1-2, highest first) has probability" in run(line).stdout
    data = json.loads(run(f"{line} --json").stdout)
    assert (data["inputs"], data["observe"]) == ("states:0+0,001", "1-2")
    assert (data["witness"]["input"], data["witness"]["parameters"]) == ("001", None)


@pytest.mark.parametrize(("count", "rest"), [(1, ", on the input"), (10, "and 2 more (compare")])
def test_a_witness_names_its_parameters(count, rest):
    first, second = QuantumCircuit(1), QuantumCircuit(1)
    for number in range(count):
        first.rx(Parameter(f"t{number}"), 0)
    result = qcanon.compare(first, second)
    assert len(result.witness.parameters) == count
    assert f"Witness: with t0 = {result.witness.parameters['t0']!r}" in explain(result)
    assert rest in explain(result)


def test_results_record_them_only_when_given():
    plain, zero, given = (
        qcanon.dedup("m", original="a.qasm", **options)
        for options in ({}, {"inputs": "zero"}, {"inputs": "in.txt", "observe": [2, 1]})
    )
    assert plain.keys() == given.keys()
    assert plain.options[0] == zero.options[0]
    assert given.options[0].replace(" inputs=states:0+0,001 observe=1-2", "") == plain.options[0]
    assert (given.summary.inputs, given.summary.observe) == ("states:0+0,001", "1-2")


def test_input_and_observed_qubits_keep_their_names_under_relabel():
    first, second = QuantumCircuit(3), QuantumCircuit(3)
    first.cx(0, 1)
    second.cx(0, 2)
    for options, verdict in [
        ({"inputs": "any:0"}, "equivalent"),
        ({"inputs": "any:0-1"}, "distinct"),
        ({"inputs": "basis:0", "observe": 1}, "distinct"),
    ]:
        assert qcanon.compare(first, second, relabel=True, **options).verdict == verdict, options
