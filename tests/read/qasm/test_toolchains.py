"""Other toolchains' gates, against the matrices in their documentation, first operand highest."""

import numpy as np
import pytest
from qiskit import QuantumCircuit
from scipy.linalg import block_diag, expm, sqrtm

import qcanon

X, Y, Z = np.array([[0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])
XX, YY, ZZ, ID = np.kron(X, X), np.kron(Y, Y), np.kron(Z, Z), np.eye(2)
SWAP, SX = np.eye(4)[[0, 2, 1, 3]], sqrtm(X.astype(complex))
A, B, C = 0.3, 0.7, 1.1


def turn(axis, angle):
    return expm(-0.5j * angle * axis)


def equator(angle):
    return np.cos(angle) * X + np.sin(angle) * Y


def phases(*angles):
    return np.diag(np.exp(1j * np.array(angles)))


def under(controls, matrix):
    return block_diag(np.eye(len(matrix) * (2**controls - 1)), matrix)


BRAKET = {
    **{"i": ID, "si": phases(0, -np.pi / 2), "ti": phases(0, -np.pi / 4), "v": SX},
    **{"vi": SX.conj(), "phaseshift(A)": phases(0, A), "prx(A,B)": turn(equator(B), A)},
    **{"gpi(A)": equator(A), "gpi2(A)": turn(equator(A), np.pi / 2), "cnot": under(1, X)},
    **{"cv": under(1, SX), "cphaseshift(A)": phases(0, 0, 0, A), "ccnot": under(2, X)},
    **{"cphaseshift00(A)": phases(A, 0, 0, 0), "cphaseshift01(A)": phases(0, A, 0, 0)},
    **{"cphaseshift10(A)": phases(0, 0, A, 0), "xy(A)": turn(XX + YY, -A / 2)},
    **{"xx(A)": turn(XX, A), "yy(A)": turn(YY, A), "zz(A)": turn(ZZ, A)},
    **{"iswap": turn(XX + YY, -np.pi / 2), "pswap(A)": SWAP @ phases(0, A, A, 0)},
    "ecr": (np.kron(X, ID) - np.kron(Y, X)) / 2**0.5,
    "ms(A,B,C)": turn(np.kron(equator(A), equator(B)), C),
    "U(A,B,C)": phases(0, B) @ turn(Y, A) @ phases(0, C),
}
QUANTINUUM = {
    **{"Rz(A)": turn(Z, A), "U1q(A,B)": turn(equator(B), A), "ZZ": turn(ZZ, np.pi / 2)},
    **{"RZZ(A)": turn(ZZ, A), "Rxxyyzz(A,B,C)": turn(A * XX + B * YY + C * ZZ, 1)},
    **{"cs": phases(0, 0, 0, np.pi / 2), "csdg": phases(0, 0, 0, -np.pi / 2)},
    **{"c3sqrtx": under(3, SX.conj()), "sxdg": SX.conj()},
}
UNDECLARED = {
    **{"ccz": under(2, Z), "csxdg": under(1, SX.conj()), "gphase(A)": ID, "cnot": under(1, X)},
    **{"ryy(A)": turn(YY, A), "cs": phases(0, 0, 0, np.pi / 2), "ct": phases(0, 0, 0, np.pi / 4)},
    **{"iswap": turn(XX + YY, -np.pi / 2), "sqisw": turn(XX + YY, -np.pi / 4)},
    **{"st": phases(0, np.pi / 8), "sydg": turn(Y, -np.pi / 2), "U1q(A,B)": turn(equator(B), A)},
    **{"b": turn(2 * XX + YY, -np.pi / 4), "diag(A,B,C)": phases(0, A, B, C)},
    **{"ccp(A)": under(2, phases(0, A)), "iccx": under(2, 1j * X)},
    **{"mcx": under(5, X), "mcy": under(2, Y), "mcz": under(3, Z), "mcrx(A)": under(2, turn(X, A))},
    "pxz(A,B,C)": turn(Z, np.pi * B) @ turn(equator(np.pi * C), np.pi * A),
    "fsim(A,B)": turn(XX + YY, A) @ phases(0, 0, 0, -B),
    "syc": turn(XX + YY, np.pi / 2) @ phases(0, 0, 0, -np.pi / 6),
}
CASES = [
    # Under a control, so that the global phase counts.
    *(("OPENQASM 3.0; qubit[#] q; i q; ctrl @", g, under(1, m)) for g, m in BRAKET.items()),
    *(('OPENQASM 2.0; include "hqslib1.inc"; qreg q[#];', *one) for one in QUANTINUUM.items()),
    *(('OPENQASM 2.0; include "qelib1.inc"; qreg q[#];', *one) for one in UNDECLARED.items()),
]


def circuit_of(matrix):
    circuit = QuantumCircuit(len(matrix).bit_length() - 1)
    circuit.unitary(matrix, circuit.qubits[::-1])
    return circuit


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("head", "gate", "matrix"), CASES, ids=[case[1] for case in CASES])
def test_each_gate(write, head, gate, matrix):
    expected = circuit_of(matrix)
    name, bracket, angles = gate.partition("(")
    angles = angles.replace("A", str(A)).replace("B", str(B)).replace("C", str(C))
    operands = ",".join(f"q[{k}]" for k in range(expected.num_qubits))
    text = f"{head.replace('#', str(expected.num_qubits))} {name}{bracket}{angles} {operands};"
    assert qcanon.compare(write(text), expected, level="unitary").verdict == "equivalent"


def test_brakets_unitary_and_verbatim_pragmas(write):
    matrix = np.kron(turn(equator(A), B), ID) @ under(1, turn(Y, C))
    rows = ", ".join(
        "[" + ", ".join(f"{z.real!r} + {z.imag!r}im" for z in row) + "]" for row in matrix.tolist()
    )
    text = f"OPENQASM 3.0;\n#pragma braket verbatim\nbox{{\n#pragma braket unitary([{rows}]) #\n}}"
    for operands, verdict in (("$0, $1", "equivalent"), ("$1, $0", "distinct")):
        path = write(text.replace(" #\n", f" {operands}\n"))
        assert qcanon.compare(path, circuit_of(matrix), level="unitary").verdict == verdict


def test_a_files_own_definition_wins(hash_of):
    for head in ('include "qelib1.inc"; qreg q[2];', "OPENQASM 3; qubit[2] q;"):
        own = head + "gate iswap a, b { h a; } iswap q[0], q[1];"
        assert hash_of(own) == hash_of(head + "h q[0];")


def test_pytket_tests_single_bits(compare_texts):
    head = 'include "hqslib1.inc"; qreg q[3]; creg c[2]; creg d[1]; h q[0]; h q[1];'
    head += "measure q[0] -> c[0]; measure q[1] -> c[1]; # measure q[2] -> d[0];"
    tested = head.replace("#", "if(c[0]==1) x q[2];")
    for control, verdict in ((0, "equivalent"), (1, "distinct")):
        other = head.replace("#", f"cx q[{control}],q[2];")
        assert compare_texts(tested, other, level="outcome").verdict == verdict


@pytest.mark.parametrize(
    "text",
    [
        'include "qelib1.inc"; qreg q[2]; ecr q[0], q[1];',
        'include "hqslib1.inc"; qreg q[2]; iswap q[0], q[1];',
        'OPENQASM 3; include "stdgates.inc"; qubit q; v q;',
        "OPENQASM 3; qubit q; sdg q;",
    ],
)
def test_a_like_name_from_another_toolchain_is_not_borrowed(hash_of, text):
    with pytest.raises(qcanon.QcanonError, match="is not defined"):
        hash_of(text)
