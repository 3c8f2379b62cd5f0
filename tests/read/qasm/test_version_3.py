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
    "rx(int(-7 / 2) + -7 % 3) q[0];": "rx(-4) q[0];",
    "int k = 3 / 2; rx(4 / 2 + k + floor(1 / 2)) q[3 / 2];": "rx(3) q[1];",
    "uint[8] a = 200; uint[8] b = 100; if (a + b == 300 && b - a < 0 && -a < 0) x q[0];": "x q[0];",
    "int[4] a = -8; uint[4] b = 2; rx(a / b) q[0]; b *= a + a / a; rx(b) q[0];": "rx(-2) q[0];",
    "array[float, 2] a = {1, 2}; for float b in a { rx(b) q[0]; }": "rx(3) q[0];",
    "const array[int[8], 2, 2] a = {{0, 1}, {2, 0}}; cx q[a[1, 0]], q[a[0][-1]];": "cx q[2], q[1];",
    "array[uint[2], 2, 3] a; a[1, 2] = 7; a[0] = a[1]; rx(a[0, 2] + sizeof(a, 1)) q;": "rx(6) q;",
    "def f(readonly array[float, #dim = 1] a, qubit r) { rx(a[sizeof(a) - 1]) r; }"
    "array[float, 3] a = {1, 2, 3}; f(a[0:1], q[0]);": "rx(2) q[0];",
    "input array[float, 2] a; rx(a[1]) q[0];": "input float[64] _a_1_; rx(_a_1_) q[0];",
    "qubit[0] r; bit[0] d; h r; d = measure r; barrier r; if (d == 0) x q[0];": "x q[0];",
    "def f(qubit r) { x r; end; } for int i in [0:2] { f(q[i]); } h q;": "x q[0];",
    "def f(qubit r) -> int { x r; end; } if (f(q[0]) == 0) { h q; } h q;": "x q[0];",
    "input angle[2] a; h q[0]; pow(4) @ p(a) q[0];": "h q[0];",
    "input angle[3] a; rx(5 * a) q[0];": "input angle[3] a; inv @ pow(3) @ rx(a) q[0];",
    "const angle[4] a = 1; rx(a) q[0];": "rx(3 * π / 8) q[0];",
    "const angle a = 3 * pi / 2; rx((a + a) / 2) q[0];": "rx(pi / 2) q[0];",
    "uint[2] n = 3; n += 2; rx(n) q[n];": "rx(1) q[1];",
    "uint[4] n = 0b0110; rx(rotl(n, 2) + popcount(n) + 0x1_0) q[0];": "rx(27) q[0];",
    "p(pi * 2**199 / 2**200) q[0];": "s q[0];",
    "let r = q[{2, 0}] ++ q[1]; cx r[0], r[-1]; h q[0:2:3];": "cx q[2], q[1]; h q[0]; h q[2];",
    "def f(qubit[2] r, int n) { if (n > 0) { t r[1]; f(r, n - 1); } } f(q[1:2], 2);": "s q[2];",
    "int n = 3; while (true) { t q[0]; n -= 1; if (n == 1) break; }": "s q[0];",
    'for bit b in "011" { if (b) t q[0]; } end; h q;': "s q[0];",
    "stretch d; box[2 * d] { delay[10ns] q; @note any text\n x[4dt] q[0]; }": "x q[0];",
    "ctrl @ U(1, 0, 0) q[0], q[1];": "cry(1) q[0], q[1]; p(0.5) q[0];",
    "ctrl @ u3(1, 2, 3) q[0], q[1];": "cu(1, 2, 3, -2.5) q[0], q[1];",
    "pow(0.5) @ swap q[0], q[1]; pow(0.5) @ swap q[0], q[1];": "swap q[0], q[1];",
    "def m(qubit r) -> bit { h r; return measure r; } c[1] = m(q[0]);": (
        "h q[0]; c[1] = measure q[0];"
    ),
    "def f(float a, qubit r, qubit w) { crx(a) r, w; } f(1) q[1], q[0];": "crx(1) q[1], q[0];",
    'const bit[2] m = "01"; rx(uint(~(m & 3)) + uint((1 | m) << 1)) q[0];': "rx(4) q[0];",
    "input angle[2] a; rx(a + 1.5) q[0];": "input angle[2] a; rx(a + pi / 2) q[0];",
    "input angle[2] a; angle[4] b = a; rx(b * 2) q[0];": "input angle[2] a; rx(a + a) q[0];",
    "input float a; gate g(b) r { rx(b) r; } g(a) q[0];": "input float a; rx(a) q[0];",
}


@pytest.mark.filterwarnings("ignore::qcanon.QcanonWarning")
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


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("ctrl @ U(1, 0, 0) q[0], q[1]; ctrl @ U(2, 0, 0) q[0], q[1];", "Qiskit's importer"),
        ("gate g a { u2(1, 2) a; } pow(0.5) @ g q;", "Qiskit's importer"),
        ("if (int[3](c) == 4) x q;", "never equal"),
    ],
)
def test_a_surprising_reading_is_warned_of_once(write, body, words):
    with pytest.warns(qcanon.QcanonWarning, match=f":2:.*{words}") as caught:
        qcanon.dedup([write(HEAD + body), write(HEAD + "h q;" + body)])
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
def test_a_phase_that_cannot_show_needs_no_warning(hash_of):
    body = "inv @ U(1, 2, 3) q[0]; ctrl @ U(0, 0, 1) q[0], q[1]; pow(0) @ x q;"
    assert hash_of(HEAD + body) == hash_of(HEAD + "u3(-1, -3, -2) q[0]; cp(1) q[0], q[1];")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("input angle[2] a; pow(2) @ rx(a) q[0];", ""),
        ("input angle[3] a; rx(4 * a) q[0];", ""),
        ("input angle[2] a; rx(a) q[0];", "input angle[3] a; rx(a) q[0];"),
        ("input angle[2] a; crx(4 * float(a)) q[0], q[1];", ""),
    ],
)
def test_a_narrow_angle_takes_its_own_values(compare_texts, first, second):
    assert compare_texts(HEAD + first, HEAD + second, level="unitary").verdict == "distinct"


def test_a_narrow_angle_takes_no_other_values(compare_texts):
    text = HEAD + "input angle[1] a; rx(sin(a)) q[0];"
    assert compare_texts(text, HEAD, level="unitary").verdict != "distinct"


@pytest.mark.parametrize(
    "body",
    [
        "bool b = measure q[#];",
        "uint[1] b; b = measure q[#];",
        "int n; c = measure q; n = c[#];",
    ],
)
def test_a_measured_variable_that_nothing_reads_is_an_output(compare_texts, body):
    for declared, verdict in (("", "distinct"), ("output bit result;", "equivalent")):
        a, b = (f"{HEAD} {declared} h q[0]; {body.replace('#', k)} c = measure q;" for k in "01")
        assert compare_texts(a, b, level="outcome").verdict == verdict


@pytest.mark.parametrize(
    ("test", "same"),
    [
        ("c[{0, 0}] == 1", "false"),
        ("c[{0, 0}] != 2", "true"),
        ("c[{0, 0}] == 3", "c[0]"),
        ("~(c & 7) == 6", "c == 1"),
        ("(c ^ 2) << 2 == 4", "c[0]"),
    ],
)
def test_conditions(compare_texts, test, same):
    text = HEAD + "h q[0]; c[0] = measure q[0]; if (#) x q[1]; c[1] = measure q[1];"
    a, b, miss = (text.replace("#", one) for one in (test, same, f"!({same})"))
    verdicts = [compare_texts(a, other, level="outcome").verdict for other in (b, miss)]
    assert verdicts == ["equivalent", "distinct"]


@pytest.mark.parametrize(
    ("body", "same"),
    [
        ("uint[2] a = c[0:1]; if (a + a == 6) x q[2];", "if (c == 3) x q[2];"),
        ("uint[2] a = c[0:1]; uint[2] b = a + a; if (b == 2) x q[2];", "if (c[0]) x q[2];"),
        ("uint[2] a = c[0:1]; uint[3] b = a + a; if (b == 2) x q[2];", "if (c == 1) x q[2];"),
        ("const array[float, 2] a = {0, pi}; rx(a[c[1]]) q[2];", "if (c[1]) x q[2];"),
        ("def f() { end; } if (c[0]) f(); x q[2];", "if (!c[0]) x q[2];"),
        ("def f() -> bool { end; } if (c[0] && f()) h q[2]; x q[2];", "if (!c[0]) x q[2];"),
        ("x q[2]; reset_2 q[2];", ""),
        ("h q[1]; c[1] = measure_2 q[1];", "h q[1]; c[1] = measure q[1];"),
        ("c[2] = measure_reset q[0]; cx q[0], q[2];", ""),
    ],
)
def test_measured_values(compare_texts, body, same):
    text = HEAD + "ry(1) q[0]; ry(2) q[1]; c[0:1] = measure q[0:1]; # c[2] = measure q[2];"
    a, b, miss = (text.replace("#", one) for one in (body, same, f"{same} if (c == 2) x q[2];"))
    verdicts = [compare_texts(a, other, level="outcome").verdict for other in (b, miss)]
    assert verdicts == ["equivalent", "distinct"]


def test_a_subroutine_that_ends_the_program_returns_nothing(compare_texts):
    text = HEAD + "def f(qubit r) -> bit { bit b = measure r; if (b) end; return b; } h q[0];"
    ended, never_set = text + "c[0] = f(q[0]);", text + "c[0] = measure q[1];"
    assert compare_texts(ended, never_set, level="outcome").verdict == "equivalent"


def test_a_loop_is_followed_until_it_has_all_but_surely_ended(compare_texts):
    until = HEAD + "c[0] = 1; while (c[0]) { reset q[0]; ry(1) q[0]; c[0] = measure q[0]; t q[1]; }"
    assert compare_texts(until, HEAD + "c = measure q;", level="outcome").verdict == "equivalent"


def test_outputs_are_part_of_the_outcome_and_working_variables_are_not(compare_texts):
    text = HEAD + "# uint[2] n; h q[0]; c[0] = measure q[0]; n = c[0] + @; if (n > 0) x q[1];"
    for role, verdict in (("output", "distinct"), ("", "equivalent")):
        a, b = (text.replace("#", role).replace("@", added) for added in "12")
        assert compare_texts(a, b, level="outcome").verdict == verdict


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
        ("x q[2:1];", "empty"),
        ("c = measure q[0:1];", "as many"),
        ("break;", "nothing to leave"),
        ("x $0;", "physical"),
        ("def f() { c[0] = 1; } f();", "inside a definition"),
        ("for int i in [0:c] { }", "depends on a measurement"),
        ("let a = c[uint(c[0:1])];", "'let' names must be known"),
        ("input angle[4] a; rx(a / 2) q;", r"rounds a parameter to angle\[4\]"),
        ("pow(1/2) @ x q;", "remainder"),
        ("for int i in [0:1] { rx(i / 2 * pi) q; }", "remainder"),
        ("const float a = 3 / 2;", "remainder"),
        ("float a; a += 1 / 2;", "remainder"),
        ("def f(angle a) { } f(1 / 2);", "remainder"),
        ("def f() -> float { return 1 / 2; } f();", "remainder"),
        ("c = measure q; rx(uint[3](c) / 2) q;", "remainder"),
        ("uint[2] n; c = measure q; n = c[0];", "nothing reads the last value of 'n'"),
        ("/* never closed", "never closed"),
        ("extern f(int) -> int;", "'extern' is not supported"),
        ("defcal x $0 { }", "'defcal' is not supported"),
        ("cal { }", "'cal' is not supported"),
        ("complex[float] z;", "'complex' is not supported"),
        ("array[int, 2] a = {1};", "need 2 items"),
        ("array[int, 2] a; a[0] = c[0];", "cannot depend on a measurement"),
        ("array[int, 2] a; if (c[0]) a[0] = 1;", "cannot depend on a measurement"),
        ("array[int, 65536, 65536] a;", "limit"),
        ("bit[0] d; d = 1;", "has no bits"),
        ("#pragma braket noise bit_flip(0.1) q[0]", "'pragma braket noise' is not supported"),
    ],
)
def test_faults_have_their_line(hash_of, body, words):
    with pytest.raises(qcanon.QcanonError, match=words) as caught:
        hash_of(HEAD + body)
    assert caught.value.line == 2
