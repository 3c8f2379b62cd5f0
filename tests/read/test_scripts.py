"""Muskit's scripts mean what their OpenQASM does, and are never run."""

import subprocess
import sys

import pytest
from qiskit import QuantumCircuit

import qcanon
from qcanon.read.readers import load_qiskit

HEAD = """from qiskit import *; import math, numpy as np; from math import pi
q = QuantumRegister(4, 'q'); r = QuantumRegister(2); c = ClassicalRegister(2, name='c')
qc = QuantumCircuit(q, c, r)
"""
QASM = 'include "qelib1.inc"; qreg q[4]; qreg r[2]; creg c[2];'
SAME = {
    "qc.p(math.pi/4, q[3]); qc.cx([0], [1])": "p(pi/4) q[3]; cx q[0],q[1];",
    "qc.u1(1, 0); qc.u2(1, 2, 1); qc.u3(1, 2, 3, -1)": "u1(1) q[0]; u2(1,2) q[1]; u3(1,2,3) r[1];",
    "qc.cu3(1, 2, 3, 0, 4); qc.iden(0); qc.cnot(1, 0)": "cu3(1,2,3) q[0],r[0]; cx q[1],q[0];",
    "qc.toffoli(0, 1, 2); qc.fredkin(3, 1, 2)": "ccx q[0],q[1],q[2]; cswap q[3],q[1],q[2];",
    "qc.mct(q, r[0], mode='noancilla')": "c4x q[0],q[1],q[2],q[3],r[0];",
    "qc.mcu1(1, [0], 1)": "cu1(1) q[0],q[1];",
    "qc.h(q); qc.barrier(); qc.cx(q[0], r)": "h q; cx q[0],r;",
    "qc.cx(q[:1:-1], r); qc.t(range(4, 6))": "cx q[3],r[0]; cx q[2],r[1]; t r;",
    "a = -2**2 / np.sqrt(4); qc.rx(a + 7 // 2 % 2, 0)": "rx(-1) q[0];",
    "qc.measure(r, c); qc.x(q).c_if(c, 2); qc.reset(0)": "measure r->c; if(c==2) x q; reset q[0];",
    "qc.h(0); qc.x(0).c_if(c, 4)": "h q[0];",
    "qc.measure_all()": "creg m[4]; creg n[2]; measure q -> m; measure r -> n;",
}


@pytest.mark.parametrize("body", SAME)
def test_calls(write, hash_of, body):
    expected = hash_of(QASM + SAME[body], level="unitary")
    assert qcanon.hash(write(HEAD + body, "m.py"), level="unitary") == expected
    assert qcanon.hash(load_qiskit((HEAD + body).encode(), ""), level="unitary") == expected
    assert expected != hash_of(QASM, level="unitary")


def test_gates_outside_the_library(write):
    circuit = QuantumCircuit(6, 2)
    circuit.mcx([0, 1, 2, 3, 4], 5)
    circuit.ryy(0.3, 0, 1)
    circuit.mcp(0.2, [0, 1], 2)
    body = "qc.mct(range(5), 5); qc.ryy(0.3, 0, 1); qc.mcp(0.2, [0, 1], 2)"
    path = write(HEAD + body, "m.py")
    assert qcanon.hash(path, level="unitary") == qcanon.hash(circuit, level="unitary")


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("for k in range(2): qc.h(k)", "invalid", "statement is not read"),
        ("qc.global_phase = 1", "invalid", "statement is not read"),
        ("qc = qc.inverse()", "invalid", "expression is not read"),
        ("qc.initialize([0, 1], 0)", "invalid", "'initialize' is not read"),
        ("qc.h(0).inverse()", "invalid", "only c_if"),
        ("qc.cx(0, 1, ctrl_state=0)", "invalid", "'ctrl_state'"),
        ("qc.mct([0, 1], 2, [3], 'v-chain')", "invalid", "got 4 arguments"),
        ("other = QuantumCircuit(1)", "invalid", "second circuit"),
        ("from mine import *", "invalid", "import by name"),
        ("from mine import pi; qc.rx(pi, 0)", "invalid", "need a number"),
        ("qc.rx(theta, 0)", "invalid", "'theta' is not defined"),
        ("qc.h(q[4])", "invalid", "out of range"),
        ("qc.h(6)", "invalid", "out of range"),
        ("qc.h(c[0])", "invalid", "need a qubit"),
        ("s = QuantumRegister(1); qc.h(s)", "invalid", "not in the circuit"),
        ("qc.cx(q, r)", "invalid", "lengths"),
        ("qc.cx(q[0], q)", "invalid", "same qubit twice"),
        ("qc.measure(q, c)", "invalid", "4 qubits into 2"),
        ("qc.rx(1e999, 0)", "invalid", "finite"),
        ("qc.rx(1/0, 0)", "invalid", "finite"),
        ("qc.rx((-1)**0.5, 0)", "invalid", "finite"),
        ("qc.h(0", "syntax", "Python"),
    ],
)
def test_faults_have_their_line(write, body, code, words):
    with pytest.raises(qcanon.QcanonError, match=words) as caught:
        qcanon.hash(write(HEAD + body, "m.py"))
    assert (caught.value.code, caught.value.line) == (code, 4)


def test_nothing_is_run(write, tmp_path):
    mark = tmp_path / "ran"
    with pytest.raises(qcanon.QcanonError):
        qcanon.hash(write(f"{HEAD}open({str(mark)!r}, 'w')", "m.py"))
    assert not mark.exists()


def test_qiskit_is_not_imported(write):
    code = "import qcanon, sys; qcanon.hash(sys.argv[1]); print('qiskit' in sys.modules)"
    path = write(HEAD + "qc.mct([0, 1], 2)", "m.py")
    assert subprocess.check_output([sys.executable, "-c", code, path]).strip() == b"False"
