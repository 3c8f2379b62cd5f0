"""Mutants of circuits with unbound parameters, against the same edits made in Qiskit."""

import math

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm3, qpy
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.library import efficient_su2
from qiskit.quantum_info import Operator

import oracle
import qcanon
from circuits import LIBRARY

HEAD = 'OPENQASM 3; include "stdgates.inc"; input float a; input float b; qubit[5] q;'
OPERATORS = "exchange-parameter,negate-parameter,scale-parameter"
THETA = ParameterVector("θ", 11)


def ansatz(first=THETA[2], second=THETA[10] / 4 - THETA[0] + 1):
    circuit = QuantumCircuit(2)
    circuit.ry(first, 0)
    circuit.rzz(second, 0, 1)
    circuit.rx(THETA[3], 1)
    return circuit


def matrix(circuit):
    """Each parameter gets a value from the digits of its name, which Qiskit's importer keeps."""
    values = {one: math.sqrt(2 + int(one.name.strip("_θ[]"))) for one in circuit.parameters}
    return Operator(circuit.assign_parameters(values)).data


@pytest.mark.parametrize(
    ("name", "intended"),
    [
        ("p", ansatz()),
        ("ExchangeParameter_1_inPositionOfGate_1", ansatz(THETA[0])),
        ("ExchangeParameter_2_inPositionOfGate_1", ansatz(THETA[3])),
        ("ExchangeParameter_1_inPositionOfGate_2", ansatz(second=1 - 0.75 * THETA[10])),
        ("NegateParameter_1_inPositionOfGate_1", ansatz(-THETA[2])),
        ("NegateParameter_2_inPositionOfGate_2", ansatz(second=1 - THETA[10] / 4 - THETA[0])),
        ("ScaleParameter_1_inPositionOfGate_1", ansatz(2 * THETA[2])),
        ("ScaleParameter_2_inPositionOfGate_1", ansatz(THETA[2] / 2)),
        ("ChangeAngle_2_inPositionOfGate_1", ansatz(THETA[2] + math.pi)),
    ],
)
def test_a_mutant_is_what_its_name_says(mutants_of, hash_of, name, intended):
    text = mutants_of(ansatz(), operators=f"angle,{OPERATORS}")[name]
    assert hash_of(text, level="unitary") == qcanon.hash(intended, level="unitary")
    assert oracle.operator_distance(matrix(qasm3.loads(text)), matrix(intended)) < 1e-12


def test_each_edit_is_described_as_its_name_says(mutants_of, tmp_path):
    mutants = mutants_of(ansatz(), operators="all", gates="x,rz,rxx")
    assert len(set(mutants.values())) > 40
    results = qcanon.dedup(tmp_path / "m.zip", method="hash")
    for name, operator in zip(results.mutant, results.operator, strict=True):
        assert name.lower().startswith(operator) or (operator == "angle" and "Gate_" in name)
        assert qasm3.loads(mutants[name]).num_qubits == 2
    assert "rz(_θ_2_) q[0];" in mutants["ReplaceGate_rz_inPositionOfGate_1"]


def test_every_format_gives_the_same_files(mutants_of, tmp_path):
    circuit = efficient_su2(2, reps=1)
    with open(tmp_path / "p.qpy", "wb") as file:
        qpy.dump(circuit, file)
    mutants = mutants_of(circuit, operators="all")
    assert mutants_of(tmp_path / "p.qpy", operators="all") == mutants
    assert mutants_of(mutants["p"], operators="all") == mutants


def test_any_name_is_kept_and_stays_text(mutants_of, hash_of):
    names = ["x", "pi", "q", "a b", "a_b", "_a_b", "t;\nx q[0];", "50%", " // ", "1", "é", "x_0"]
    circuit = QuantumCircuit(1)
    for name in names:
        circuit.rx(Parameter(name), 0)
        circuit.t(0)
    text = mutants_of(circuit, operators="remove")["p"]
    assert hash_of(text, level="unitary") == qcanon.hash(circuit, level="unitary")
    loaded = qasm3.loads(text)
    assert (loaded.num_parameters, loaded.count_ops()) == (len(names), circuit.count_ops())


@pytest.mark.parametrize(
    ("angle", "is_for_qiskit"),
    [
        ("1e-30*a - 3*pi/4", True),
        ("a*b*(a + 1e22) - a/b/3", True),
        ("-(a - b)**2", True),
        ("sin(a)**b + (-2)**a - sqrt(exp(-b))", False),
        ("angle(a) / 2", False),
    ],
)
def test_a_formula_is_written_exactly(mutants_of, hash_of, angle, is_for_qiskit):
    source = f"{HEAD} h q; crz({angle}) q[0], q[1];"
    text = mutants_of(source, operators="remove")["p"]
    assert hash_of(text, level="unitary") == hash_of(source, level="unitary")
    assert not is_for_qiskit or qasm3.loads(text).num_parameters > 0


def test_an_edit_that_changes_nothing_or_divides_by_zero_is_not_made(mutants_of):
    squared = mutants_of(f"{HEAD} rz(a*a) q[0]; rz(b) q[0];", operators="negate-parameter")
    assert sorted(squared) == ["NegateParameter_1_inPositionOfGate_2", "p"]
    divided = mutants_of(f"{HEAD} rz(1/(a - b)) q[0]; rz(b) q[0];", operators="exchange-parameter")
    assert sorted(divided) == ["ExchangeParameter_1_inPositionOfGate_2", "p"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_every_gate_of_the_library_is_itself_in_version_3(mutants_of, hash_of):
    source = f"{HEAD} rz(a) q[0];"
    mutants = mutants_of(
        source, operators="add", qubits="all", gates=list(LIBRARY), angles=[0.3, 1.1, -2.0]
    )
    for name in LIBRARY:
        text = mutants[f"AddGate_{name}_inGap_1_"]
        line = text.splitlines()[-2]
        assert hash_of(text, level="unitary") == hash_of(
            f"{HEAD} {line} rz(a) q[0];", level="unitary"
        )
        plain = oracle.load(f'include "qelib1.inc"; qreg q[5]; {line}')
        loaded = qasm3.loads(text).assign_parameters([0])
        assert oracle.operator_distance(Operator(loaded).data, Operator(plain).data) < 1e-12, name


def test_distinct_keeps_one_mutant_of_each_other_function(mutants_of):
    def operators(texts):
        found = (matrix(qasm3.loads(text)) for name, text in texts.items() if name != "p")
        return sorted((np.kron(one, one.conj()).round(6) + 0).tobytes() for one in found)

    circuit = QuantumCircuit(1)
    circuit.rz(THETA[0], 0)
    circuit.rz(THETA[0], 0)
    circuit.rx(THETA[1], 0)
    options = {"operators": f"remove,replace,{OPERATORS}", "gates": "p,ry", "level": "unitary"}
    others = set(operators(mutants_of(circuit, **options))) - set(
        operators({"": qasm3.dumps(circuit)})
    )
    assert operators(mutants_of(circuit, distinct=True, **options)) == sorted(others)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("@qcanon.name t\nh q;", r"\.qasm:3:1: @qcanon.name names an input"),
        ("@qcanon.name 50%\ninput float t;", r"\.qasm:2:2: .* write a % as %25"),
        ("@qcanon.rolled\nh q;", "marks a while loop"),
        ("@qcanon.name %ff\ninput float t;", "not UTF-8"),
        ("{\n@qcanon.name t\ninput float t; }", "only at the top level"),
    ],
)
def test_a_misplaced_annotation_is_an_error(hash_of, lines, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        hash_of(f"{HEAD}\n{lines}")
