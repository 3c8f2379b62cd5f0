"""A fault in a file is reported with its place, what was found and the way out."""

import re
from random import Random

import pytest

import qcanon
from circuits import HEADER, program

# The fifth line of a program on q[2] and c[2], the column at fault, the code and the message.
FAULTS = [
    ("cx q[0];", 1, "invalid", "cx takes 2 qubits but got 1; add 1 qubit"),
    ("h q[0],q[1];", 1, "invalid", "h takes 1 qubit but got 2; remove 1 qubit"),
    ("rx q[0];", 1, "invalid", "rx takes 1 angle but got 0; add 1 angle"),
    ("  h(1) q[0];", 3, "invalid", "h takes 0 angles but got 1; remove 1 angle"),
    ("cx q[1],q[1];", 1, "invalid", "cx has a repeated qubit"),
    ("cx q[1],q;", 1, "invalid", "cx has a repeated qubit"),
    ("h q[0]; hh q[0];", 9, "invalid", "the gate 'hh' is not defined; check its spelling"),
    ("h r[0];", 3, "invalid", "the register 'r' is not declared; add 'qreg r[size];'"),
    ("h c[0];", 3, "invalid", "'c' is not a quantum register"),
    ("h q[2];", 5, "invalid", "q[2] is out of range: 'q' has size 2"),
    (f"h q[{2**64}];", 5, "invalid", f"q[{2**64}] is out of range"),
    ("h q[-1];", 5, "syntax", "expected a whole number but found '-'"),
    ("h q[0] x q[1];", 8, "syntax", "expected ',' or ';' but found 'x'"),
    ("h q[0;", 6, "syntax", "expected ']' but found ';'"),
    ("qreg r[3]; cx q,r;", 12, "invalid", "cx pairs registers of 2 and 3 qubits"),
    ("qreg q[1];", 6, "invalid", "'q' is already defined; choose another name"),
    ("qreg pi[1];", 6, "invalid", "'pi' is a keyword"),
    ("qreg r[1000000];", 1, "limit", "over the limit of 16384 qubits"),
    ("creg d[1000000];", 1, "limit", "over the limit of 65536 classical bits"),
    ("measure q -> c[0];", 1, "invalid", "one qubit and one bit, or two registers of one size"),
    ("measure q[0] c[0];", 14, "syntax", "expected '->' but found 'c'"),
    ("measure q[0] -> q[1];", 17, "invalid", "'q' is not a classical register"),
    ("if (c = 1) x q[0];", 7, "syntax", "expected '==' but found '='"),
    ("if (d == 1) x q[0];", 5, "invalid", "add 'creg d[size];'"),
    ("rx(theta) q[0];", 4, "invalid", "'theta' is not a parameter or a function"),
    ("rx(1+) q[0];", 6, "syntax", "expected a number, 'pi' or '(' but found ')'"),
    ("rx(1.2.3) q[0];", 4, "syntax", "'1.2.3' is not a number"),
    ("rx(π) q[0];", 4, "syntax", "found 'π' (U+03C0)"),
    ("rx(1/0) q[0];", 4, "invalid", "an angle is not finite"),
    ("rx(1e999) q[0];", 4, "invalid", "an angle is not finite"),
    ("rx(sqrt(-1)) q[0];", 4, "invalid", "an angle is not finite"),
    ("gate g(s) a { rx(1/s) a; } g(0) q[0];", 28, "invalid", "an angle is not finite"),
    ("gate h a { x a; }", 6, "invalid", "'h' is already defined"),
    ("gate g a,a { }", 10, "invalid", "'a' is already defined"),
    ("gate g a { g a; }", 12, "invalid", "the gate 'g' is not defined"),
    ("gate g a { x b; }", 14, "invalid", "'b' is not a qubit of g"),
    ("gate g a { qreg a; }", 12, "syntax", "'qreg' cannot stand in a gate definition"),
    ('include "absent.inc";', 1, "io", "cannot find the include file 'absent.inc'"),
    ('include "open;', 9, "syntax", "this quote is not closed"),
    ("OPENQASM 2.0;", 1, "syntax", "the version line must come first"),
    ("\0", 1, "syntax", "expected a statement but found the byte 0x00"),
]


def refusal(path):
    with pytest.raises(qcanon.QcanonError) as caught:
        qcanon.hash(path)
    return caught.value


@pytest.mark.parametrize(("line", "column", "code", "message"), FAULTS, ids=repr)
def test_fault_is_located_and_explained(write, line, column, code, message):
    path = write(program(2, line))
    error = refusal(path)
    assert str(error).startswith(f"{path}:5:{column}: ")
    assert message in str(error)
    assert error.code == code


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ":1:1: there is no circuit here"),
        ("OPENQASM 7.0;", ":1:10: unknown version"),
        ("qreg q[1];\nh q[0];", ":2:1: the gate 'h' is not defined; add include \"qelib1.inc\";"),
        (HEADER + "qreg q[1];\nh q[0]", ":4:7: expected ',' or ';' but found the end of the file"),
        ("qreg q[1];\r\n\r\n\t?", ":3:2: expected a statement but found '?'"),
    ],
)
def test_fault_in_the_file_as_a_whole(write, text, expected):
    assert expected in str(refusal(write(text)))


def test_fault_in_an_include_names_that_file(write):
    write("\ngate g a { nope a; }", "gates.inc")
    error = refusal(write(program(1, 'include "gates.inc";')))
    assert "gates.inc:2:12: the gate 'nope' is not defined" in str(error)


def test_include_cycle(write):
    write('include "loop.inc";', "loop.inc")
    assert "'loop.inc' includes itself" in str(refusal(write(program(1, 'include "loop.inc";'))))


def test_missing_file(tmp_path):
    error = refusal(tmp_path / "absent.qasm")
    assert "absent.qasm: cannot be read" in str(error)
    assert error.code == "io"


def definitions(depth, calls):
    lines = [f"gate g{k + 1} a {{ {f'g{k} a; ' * calls}}}" for k in range(depth)]
    return "\n".join(["gate g0 a { t a; }", *lines, f"g{depth} q[0];"])


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        pytest.param(f"rx({'(' * 50_000}1{')' * 50_000}) q[0];", "nesting", id="parentheses"),
        pytest.param(f"rx({'-' * 50_000}1) q[0];", "nesting", id="signs"),
        pytest.param(definitions(1000, 1), "nesting", id="deep_definitions"),
        pytest.param(definitions(100, 2), "operations after expansion", id="doubling_definitions"),
    ],
)
def test_input_that_would_exhaust_the_machine_is_refused(write, body, limit):
    error = refusal(write(program(1, body)))
    assert re.search(rf":\d+:\d+: over the limit of \d+ .*{limit}", str(error))
    assert error.code == "limit"


def test_damaged_text_reads_the_same_alone_and_beside_its_original(write, dedup_texts):
    """A mutant is parsed from where it leaves its original, which must change nothing."""
    rng = Random(0)
    original = program(
        3,
        "gate g(s) a,b { rx(s/2) a; cx a,b; }\nh q; // x q[0];\ng(0.5) q[0],q[1];\nqreg r[1];\n"
        "measure q[0] -> c[0];\nif (c == 1) cx q[2],r[0];\nrz(-1.5e-1) q[2];",
        range(3),
    )
    texts = []
    for _ in range(400):
        at = rng.randrange(len("OPENQASM 2.0;"), len(original))
        insert = rng.choice(["", "", "//", "\n", ";", "1", "x", "{", "}", "(", "x q[1];", "é"])
        texts.append(original[:at] + insert + original[at + rng.choice([0, 1, 1, 9]) :])
    rows = dedup_texts(original, texts, method="hash", level="unitary")
    for row in rows:
        if row["verdict"] == "error":
            assert row["detail"] == str(refusal(row["path"]))
            assert re.match(rf"{re.escape(row['path'])}:\d+:\d+: ", row["detail"])
        else:
            assert row["hash"] == qcanon.hash(row["path"], level="unitary")
    assert {row["verdict"] for row in rows} == {"equivalent", "unknown", "error"}
