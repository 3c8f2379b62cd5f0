"""Mutants of a routed circuit stay on its device."""

from pathlib import Path

import pytest
from qiskit import QuantumCircuit, qasm2, qasm3
from qiskit.circuit import Parameter
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import Operator
from qiskit.transpiler import CouplingMap

import oracle
import qcanon
from compilers import routed, source
from qcanon.mutation.natives import NATIVES

LINE = [(0, 1), (1, 2), (2, 3), (3, 4)]


def written(folder):
    return {path.name: path.read_text() for path in folder.rglob("*.qasm")}


def test_the_original_keeps_its_wires_and_added_gates_keep_to_edges(tmp_path):
    compiled = routed(source(1, 4, 8), 1, 5)
    qcanon.mutate({"x": compiled}, tmp_path, gates="h,cx,ccx", coupling=CouplingMap(LINE))
    texts = written(tmp_path)
    assert list(oracle.load(texts["x.qasm"])) == list(oracle.load(qasm2.dumps(compiled)))
    assert any(name.startswith("AddGate_cx") for name in texts)
    for text in texts.values():
        circuit = oracle.load(text)
        wide = (item.qubits for item in circuit.data if len(item.qubits) > 1)
        assert all(tuple(sorted(circuit.find_bit(q).index for q in op)) in LINE for op in wide)


def test_every_way_to_write_a_map_gives_the_same_mutants(tmp_path, program, write):
    original = program("h q[0]; cx q[1],q[2];")
    forms = ["line", write("[[0, 1], [1, 2]]"), [(0, 1), (1, 2)], write("\ufeff0 1\r\n1,2\r\n")]
    for number, form in enumerate(forms):
        qcanon.mutate(original, tmp_path / f"out{number}", coupling=form)
        assert written(tmp_path / f"out{number}") == written(tmp_path / "out0")


@pytest.mark.parametrize(
    ("coupling", "message"),
    [
        ("line:2", "cx on qubits 1, 2, which is no edge"),
        ("ring", "a coupling is line"),
        ([(1, 1)], "no list of edges"),
        ([(0, 1, 2)], "no list of edges"),
    ],
)
def test_a_map_that_does_not_fit_is_refused(tmp_path, program, coupling, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        qcanon.mutate(program("cx q[1],q[2];"), tmp_path / "out", coupling=coupling)


def device_circuit():
    circuit = QuantumCircuit(9, 2)
    circuit.r(0.3, 0.5, 2)
    circuit.ecr(2, 6)
    circuit.rz(0.2, 6)
    circuit.iswap(6, 4)
    circuit.measure([2, 6], [0, 1])
    return circuit


def wires_of(mutants):
    return {one.find_bit(q).index for one in mutants for step in one.data for q in step.qubits}


@pytest.mark.parametrize(
    ("qubits", "wires"), [(None, {2, 4, 6}), ("6-7", {2, 4, 6, 7}), ("all", set(range(9)))]
)
def test_idle_wires_are_edited_only_when_asked(qubits, wires):
    assert wires_of(qcanon.mutate(device_circuit(), gates="h,cx,ccx", qubits=qubits)) == wires


def test_every_format_gives_the_same_native_mutants(tmp_path):
    circuit, found = device_circuit(), []
    head = 'OPENQASM 2.0; // A line of old Mac OS.\rinclude "qelib1.inc"; qreg r[9]; creg c[2];'
    body = "r(0.3,0.5) r[2]; ecr r[2],r[6]; rz(0.2) r[6]; iswap r[6],r[4];"
    undeclared = f"{head} {body} measure r[2] -> c[0]; measure r[6] -> c[1];"
    for number, text in enumerate([None, qasm2.dumps(circuit), qasm3.dumps(circuit), undeclared]):
        (tmp_path / "x.qasm").write_text(text or "")
        original = tmp_path / "x.qasm" if text else {"x": circuit}
        qcanon.mutate(original, tmp_path / f"out{number}", gates="native", operators="all")
        found.append(written(tmp_path / f"out{number}"))
    assert all(one == found[0] for one in found)
    assert "\necr q[2],q[6];\n" in found[0]["x.qasm"]
    assert oracle.distance(found[0]["x.qasm"], qasm2.dumps(circuit), "state") < 1e-12


def test_results_describe_an_edit_of_a_native_gate():
    mutants = qcanon.mutate(device_circuit(), gates="ecr,gpi", operators="add,remove,replace,angle")
    results = qcanon.dedup(mutants)
    assert [one.name for one in mutants] == results.mutant.tolist()
    rows = dict(
        zip(
            results.mutant,
            zip(results.operator, results.gate, results.position, strict=True),
            strict=True,
        )
    )
    assert rows["RemoveGate_2_"] == ("remove", "ecr", "3")
    assert rows["AddGate_gpi_inGap_3_"] == ("add", "gpi", "7")
    assert rows["ReplaceGate_ecr_inPositionOfGate_4"] == ("replace", "ecr", "8")
    assert rows["ChangeAngle_1_inPositionOfGate_1"] == ("angle", "r", "0")
    assert rows["RemoveGate_3_"] == ("remove", "rz", "7")


@pytest.mark.parametrize("version", [2, 3])
def test_each_native_gate_is_defined_as_qiskit_has_it(version):
    standard = get_standard_gate_name_mapping()
    original = QuantumCircuit(3)
    if version == 3:
        original.rz(Parameter("r"), 0)
    names = sorted(NATIVES.keys() & standard.keys())
    added = qcanon.mutate(original, gates=names, operators="add", qubits="all", angles=[0.7])
    seen = set()
    for mutant in added:
        name = mutant.name.removeprefix("AddGate_").partition("_inGap")[0]
        if name not in seen:
            seen.add(name)
            (step,) = (step for step in mutant.data if step.name == name)
            assert Operator(step.operation.definition).equiv(
                standard[name].base_class(*step.params)
            )
    assert seen == set(names) >= {"ecr", "r", "iswap"}


@pytest.mark.parametrize(
    ("definition", "is_kept"),
    [("x a; rz(2*t) a;", True), ("x a; rz(4*pi*t) a;", True), ("x a; rz(2.000001*t) a;", False)],
)
def test_a_name_is_not_taken_on_trust(tmp_path, program, definition, is_kept):
    original = program(f"gate gpi(t) a {{ {definition} }} h q[0]; gpi(0.1) q[0];")
    qcanon.mutate(original, tmp_path / "out", operators="remove")
    (text,) = written(tmp_path / "out" / "Origin_programs").values()
    assert ("gpi(0.1)" in text) == is_kept
    assert oracle.distance(text, Path(original).read_text(), "unitary") < 1e-12


def test_native_gates_keep_their_parameters_and_conditions():
    circuit = QuantumCircuit(2, 1)
    circuit.r(Parameter("w"), 0.5, 0)
    circuit.measure(0, 0)
    with circuit.if_test((circuit.clbits[0], True)):
        circuit.ecr(0, 1)
    results = qcanon.dedup(qcanon.mutate(circuit, operators="remove,negate-parameter"))
    assert results.edit.tolist() == [
        "remove r(w, 0.5) q[0]; add r(-w, 0.5) q[0]",
        "remove r(w, 0.5) q[0]",
        "remove ecr q[0],q[1]",
    ]


def test_transpiled_mutants_keep_their_verdicts_and_edits(tmp_path, program):
    original = program("h q[0]; cx q[0],q[2]; cx q[2],q[1]; cx q[1],q[0]; t q[1]; measure q -> c;")
    options = {"gates": "z,swap", "sample": 16, "jobs": 1}
    device = {"transpile": True, "basis": "rz,sx,ecr", "coupling": "line:4"}
    compiled = qcanon.mutate(original, tmp_path / "m.zip", **options, **device)
    plain, routed = qcanon.dedup(qcanon.mutate(original, **options)), qcanon.dedup(compiled)
    for column in ("mutant", "verdict", "class", "operator", "gate", "position", "edit"):
        assert routed[column].tolist() == plain[column].tolist()
    assert set(plain.verdict) == {"equivalent", "distinct"}
    for circuit in compiled:
        assert circuit.layout is not None
        assert set(circuit.count_ops()) <= {"rz", "sx", "ecr", "measure"}
    other = qcanon.dedup(compiled, original=program("x q[0];"))
    assert set(other.operator) == {"several"}
