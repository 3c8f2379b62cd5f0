"""OpenQASM 3, beside plainer programs that mean the same and near misses that do not."""

import pytest

import qcanon

HEAD = 'OPENQASM 3.0; include "stdgates.inc"; qubit[3] q; bit[3] c;\n'
SAME = {
    "inv @ s q[0]; pow(2) @ t q[1];": "sdg q[0]; s q[1];",
    "pow(0.5) @ z q[0];": "s q[0];",
    "negctrl @ ctrl @ x q[0], q[1], q[2];": "x q[0]; ccx q[0], q[1], q[2]; x q[0];",
    "gphase(1); ctrl @ gphase(0.3) q[1];": "p(0.3) q[1];",
    "gate g a { gphase(0.3); } ctrl @ inv @ g q[0], q[1];": "p(-0.3) q[0];",
    "gate g(b, a) r { rx(b) r; ry(a) r; } g(1, 2) q[0];": "rx(1) q[0]; ry(2) q[0];",
    "gate f(a) r { rx(a) r; } gate g(a) r, w { ctrl @ f(a + 1) r, w; } g(1) q[0], q[1];": (
        "crx(2) q[0], q[1];"
    ),
    "const int n = 3; for int i in [0:n - 2] { cp(pi / 2**i) q[i], q[i + 1]; }": (
        "cz q[0], q[1]; cp(pi / 2) q[1], q[2];"
    ),
    "for uint i in {2, 0} { for int j in [i:-1:1] { t q[j]; } }": "t q[2]; t q[1];",
    "const float k = 1; gate g r { rx(k / 2) r; } for int k in {5} { g q[0]; }": "rx(0.5) q[0];",
    "h q[1:-1]; rx(arccos(0)) q[0];": "h q[1]; h q[2]; sx q[0];",
    "input float a; gate g(b) r { rx(b) r; } g(a) q[0];": "input float a; rx(a) q[0];",
}


@pytest.mark.parametrize("body", SAME)
def test_same_meaning(compare_texts, body):
    assert compare_texts(HEAD + body, HEAD + SAME[body], level="unitary").verdict == "equivalent"
    assert compare_texts(HEAD + body, HEAD, level="unitary").verdict != "equivalent"


@pytest.mark.parametrize(
    ("body", "first", "second"),
    [
        ("gate g r, w { cx r, w; rz(#) w; } pow(0.5) @ g q[0], q[1];", "1e-6", "0"),
        ("input float a; input float b; rx(#) q[0];", "a", "b"),
        ("input float a; input float b; input float d; rx(#) q[0];", "a/(-b*d)", "a/(-b)*d"),
        ("for int i in [#] { rx(i) q[0]; c[0] = measure q[0]; if (c[0]) break; }", "0:1", "1:2"),
    ],
)
def test_near_misses(compare_texts, body, first, second):
    a, b = (HEAD + body.replace("#", part) for part in (first, second))
    assert compare_texts(a, a, level="unitary").verdict == "equivalent"
    assert compare_texts(a, b, level="unitary").verdict != "equivalent"


def test_include_files(write, hash_of):
    write("gate g a { h a; }".encode("utf-16"), "mine.inc")
    assert hash_of(HEAD + 'include "mine.inc"; g q;') == hash_of(HEAD + "h q;")
    write('\n\ninclude "loop.inc";', "loop.inc")
    with pytest.raises(qcanon.QcanonError, match=r"loop\.inc:3:1: .*includes itself"):
        hash_of(HEAD + 'include "loop.inc";')


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('include "absent.inc";', "cannot find"),
        ("rx(1e999) q[0];", "finite"),
        ("rx(1.0 / 0) q[0];", "division"),
        ("cx q[0], q[0];", "same qubit twice"),
        ("ctrl @ x q[0];", "takes 2 qubits"),
        ("h q[0:3];", "out of range"),
        ("gate g a { g a; }", "'g' is not defined"),
        ("const uint[2] n = 4;", "does not fit"),
        ("const angle[4] a = 1;", "64 bits"),
        ("def f() { }", "not supported"),
    ],
)
def test_faults_have_their_line(hash_of, body, words):
    with pytest.raises(qcanon.QcanonError, match=words) as caught:
        hash_of(HEAD + body)
    assert caught.value.line == 2
