"""`mutate`: which mutants it writes, and that they are what their names say."""

import math
import zipfile
from collections import Counter
from itertools import combinations

import pytest
from click.testing import CliRunner
from qiskit import QuantumCircuit
from qiskit.circuit import Gate
from qiskit.quantum_info import Statevector

import qcanon
from qcanon.cli import main

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[3];\n'
BODY = "h q[0];\nrz(0.3) q[0];\ncx q[0],q[1];\n"
PROGRAM = f"{HEAD}creg c[2];\n{BODY}measure q[0] -> c[0];\nmeasure q[1] -> c[1];\n"


@pytest.fixture
def mutate(write, tmp_path):
    """The texts of a program's mutants, by name."""

    def mutate(text=PROGRAM, **options):
        qcanon.mutate(write(text, "p.qasm"), tmp_path / "m.zip", **options)
        with zipfile.ZipFile(tmp_path / "m.zip") as archive:
            names = [name for name in archive.namelist() if "/Mutants_p/" in name]
            return {name.split("/")[-1][:-5]: archive.read(name).decode() for name in names}

    return mutate


def test_every_operator_makes_one_edit_that_qiskit_reads(mutate, tmp_path):
    mutants = mutate(operators="all", qubits="all")
    assert Counter(name.split("_")[0] for name in mutants) == {
        "AddGate": 6 * 19,
        "RemoveGate": 3,
        "ReplaceGate": 11 + 11 + 4,
        "ChangeAngle": 3,
        "AddMeasurement": 3 + 1,
        "RemoveMeasurement": 2,
    }
    results = qcanon.dedup(tmp_path / "m.zip", method="hash")
    for name, operator in zip(results.mutant, results.operator, strict=True):
        assert name.lower().removeprefix("change").startswith(operator)
        assert QuantumCircuit.from_qasm_str(mutants[name]).num_qubits == 3


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("AddGate_x_inGap_1_", "h q", "x q[0];\nh q"),
        ("AddGate_ccx_inGap_3_", "cx q", "ccx q[2],q[0],q[1];\ncx q"),
        ("AddGate_x_inGap_6_", "measure q[0]", "x q[2];\nmeasure q[0]"),
        ("RemoveGate_2_", "rz(0.3) q[0];\n", ""),
        ("ReplaceGate_rx_inPositionOfGate_2", "rz(", "rx("),
        ("ChangeAngle_2_inPositionOfGate_2", "0.3", repr(0.3 + math.pi)),
        ("AddMeasurement_inGap_3_", "cx q", "measure q[1] -> c[1];\ncx q"),
        ("RemoveMeasurement_2_", "measure q[1] -> c[1];\n", ""),
    ],
)
def test_a_mutant_is_what_its_name_says(mutate, name, old, new):
    assert mutate(operators="all", qubits="all")[name] == PROGRAM.replace(old, new)


def test_a_last_gate_comes_before_its_qubits_measurement(mutate):
    text = f"{HEAD}creg c[1];\nmeasure q[0] -> c[0];\nh q[1];\n"
    assert mutate(text, gates="x")["AddGate_x_inGap_2_"] == text.replace("meas", "x q[0];\nmeas")


@pytest.mark.parametrize(
    "body",
    [
        "u3(1e-5,-3*pi/4,1e22) q[0]; cu(pi/3,0.1,2*pi,0) q[1],q[2];",
        "gate g(t) a,b { rx(t/7) a; cx a,b; } g(1) q[2],q[0]; barrier q;",
        "creg a[1]; creg b[2]; h q; measure q[0] -> b[1]; if(b==2) x q[1]; reset q[0];",
    ],
)
def test_the_original_is_written_faithfully(write, tmp_path, body):
    original = write(HEAD + body, "p.qasm")
    qcanon.mutate(original, tmp_path / "out", operators="remove")
    copy = tmp_path / "out/Origin_programs/p.qasm"
    assert qcanon.hash(copy, level="unitary") == qcanon.hash(original, level="unitary")
    assert QuantumCircuit.from_qasm_file(str(copy)).num_qubits == 3


def test_a_higher_order_is_every_choice_of_different_sites(mutate):
    options = {"operators": "remove,replace", "gates": "x,y,cz"}
    singles = mutate(**options)
    pairs = [(a, b) for a, b in combinations(singles, 2) if a.strip("_")[-1] != b.strip("_")[-1]]
    doubles = mutate(order=2, **options)
    assert sorted(doubles) == sorted(map("+".join, pairs))
    expected = PROGRAM.replace("h q[0];\n", "").replace("cx q", "cz q")
    assert doubles["RemoveGate_1_+ReplaceGate_cz_inPositionOfGate_3"] == expected


def test_a_sample_is_seeded_and_part_of_the_whole(mutate):
    sample = mutate(sample=20, seed=1)
    assert len(sample) == 20
    assert sample == mutate(sample=20, seed=1)
    assert sample.keys() != mutate(sample=20, seed=2).keys()
    assert sample.items() <= mutate(seed=1).items()
    assert mutate(sample=1000) == mutate()
    assert len(mutate(HEAD + BODY * 20, order=30, sample=5)) == 5


def test_distinct_keeps_one_mutant_of_each_other_state(mutate):
    def states(texts):
        vectors = (Statevector(QuantumCircuit.from_qasm_str(text)) for text in texts)
        return [(v.to_operator().data.round(6) + 0).tobytes() for v in vectors]

    text = HEAD + BODY
    others = set(states(mutate(text).values())) - set(states([text]))
    assert sorted(states(mutate(text, distinct=True).values())) == sorted(others)
    assert len(set(states(mutate(text, distinct=True, sample=25).values())) & others) == 25


def test_circuits_in_memory_get_safe_names(tmp_path):
    circuit = QuantumCircuit(1)
    circuit.h(0)
    written = qcanon.mutate({"..": circuit, "a:b": circuit}, tmp_path / "out", operators="remove")
    assert written.programs == {"_.": 1, "a_b": 1}
    assert qcanon.dedup(tmp_path / "out").summary.left == 2

    circuit.append(Gate("oracle", 1, []), [0])
    with pytest.raises(qcanon.QcanonError, match="'oracle' is opaque; define it"):
        qcanon.mutate(circuit, tmp_path / "other")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--gates x,foo", "unknown gate 'foo'"),
        ("--operators swap", "unknown operator 'swap'"),
        ("--angles pi,half", "give finite radians"),
        ("--order 0", "the order is 0"),
        ("--order 6", "add --sample N"),
        ("--sample 0", "the sample is 0"),
        ("--operators remove-measurement", "no such mutant"),
        ("--inputs basis", "add --distinct"),
        ("--observe 0", "add --distinct"),
        ("--distinct --observe 2-1", "rising ranges"),
        ("--distinct --level outcome", "--measurements all"),
    ],
)
def test_a_refusal_leaves_nothing_behind(write, tmp_path, arguments, message):
    command = ["mutate", str(write(HEAD + BODY)), "-o", str(tmp_path / "out"), *arguments.split()]
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_corpora_and_namesakes_are_not_mixed(write, tmp_path):
    original = write(PROGRAM, "p.qasm")
    qcanon.mutate(original, tmp_path / "out", sample=1)
    with pytest.raises(qcanon.QcanonError, match="already holds a corpus"):
        qcanon.mutate(original, tmp_path / "out")
    with pytest.raises(qcanon.QcanonError, match="same name"):
        qcanon.mutate([original, write(PROGRAM, "b/p.qasm")], tmp_path / "m.zip")
