"""A file has one canonical form whether our parser reads it or Qiskit's legacy loader does."""

from random import Random

import pytest
from qiskit import QuantumCircuit

import qcanon
from circuits import HEADER, program, random_gates

REGISTERS = "qreg q[3]; creg c[3];\n"

# A name, a program, and an edit to it that must change the form.
PROGRAMS = [
    ("builtins", "U(0.1,0.2,0.3) q[0]; CX q[0],q[1];", "0.2,0.3", "0.3,0.2"),
    ("empty_parentheses", "h() q[0]; gate g() a { x() a; } g() q[1];", "x()", "y()"),
    ("definition", "gate g(s,t) a,b { rx(s) a; crz(t/2) a,b; } g(1,2) q[2],q[0];", "1,2", "2,1"),
    (
        "nested_definitions",
        "gate f(s) a,b { ry(s*s) a; cx a,b; } gate g(s,t) a,b,d { f(s-t) d,a; barrier a,b; "
        "f(-t) b,d; } g(0.3,1.1) q[1],q[2],q[0];",
        "d,a",
        "a,d",
    ),
    ("empty_definition", "gate g a { } g q[0]; t q[1];", "{ }", "{ x a; }"),
    ("formals_shadow_registers", "gate g(c) q { rx(c) q; } g(0.5) q[1];", "q[1]", "q[2]"),
    ("registers", "qreg a[1]; creg m[2]; qreg b[2]; cx a[0],b[1]; t q[2];", "b[1]", "b[0]"),
    ("empty_register", "qreg a[0]; qreg b[1]; h a; x b;", "x b", "x a"),
    ("broadcast", "rx(0.3) q;", " q;", " q[0];"),
    ("broadcast_pairs", "qreg r[3]; cx q,r;", "q,r", "r,q"),
    ("broadcast_one_to_many", "qreg r[2]; ch q[1],r; cry(1) r,q[0];", "q[1],r", "r,q[1]"),
    ("broadcast_definition", "qreg r[3]; gate g a,b { h a; cx a,b; } g q,r;", "q,r", "r,q"),
    ("measure_register", "h q[0]; measure q -> c;", "q -> c", "q[0] -> c[0]"),
    ("measure_second_register", "creg d[2]; measure q[0] -> d[1];", "-> d[1]", "-> c[1]"),
    ("measure_midway", "h q[0]; measure q[0] -> c[1]; h q[0];", "c[1]", "c[2]"),
    ("reset", "h q; reset q[1]; cx q[1],q[0];", "reset q[1]", "reset q[0]"),
    ("reset_register", "h q; reset q; x q[0];", "reset q;", "reset q[0];"),
    ("if_gate", "h q; measure q -> c; if (c == 6) rx(0.2) q[0];", "== 6", "== 3"),
    ("if_broadcast", "h q; measure q -> c; if (c == 1) x q;", "x q;", "x q[0];"),
    ("if_reset", "h q; measure q -> c; if (c == 1) reset q[2];", "== 1", "== 4"),
    ("if_measure", "creg d[1]; measure q -> c; if (c==2) measure q[0] -> d[0];", "==2", "==1"),
    ("if_second_register", "creg d[3]; measure q -> d; if (d == 1) x q[0];", "(d", "(c"),
    (
        "if_definition",
        "gate g a,b { h a; cx a,b; } measure q -> c; if (c==1) g q[0],q[1];",
        "h a",
        "x a",
    ),
    ("opaque", "opaque o a,b; h q[0]; o q[0],q[1];", "o q[0],q[1]", "o q[1],q[0]"),
    ("opaque_with_angles", "opaque o(s,t) a; o(0.5,pi) q[0];", "0.5", "0.6"),
    ("opaque_in_definition", "opaque o(s) a; gate g(s) a { o(2*s) a; } g(1) q[0];", "2*", "3*"),
    ("barriers", "h q[0]; barrier q; barrier q[0],q[2]; t q[0];", "t q", "s q"),
    ("waiting", "opaque delay(t) a; u0(2) q[0]; delay(10) q[1]; t q[0];", "t q", "s q"),
    ("comments", "h q[0]; // x q[0];\nt // ;\n q[0]; // no newline", "// x", "x"),
    ("spacing", "cx\tq [ 0 ]\r\n,\nq[1] ;;t q[1];", "t q", "s q"),
    ("trailing_commas", "u2(1,2,) q[0],; gate g(s,) a, { rx(s,) a,; } g(1) q[1];", "1,2", "2,1"),
]

EXPRESSIONS = """
    1  1.  .5  0.25  1e-3  1E+1  2.5e0  pi  -pi/3  +1  --1  1-2-4  8/2/3  1+2*3  (1+2)*3  2*-3  1/3
    2^3  2^3^0.5  -2^2  2^-1  2^-1*3  (-2)^3  2*3^2  sin(1)  cos(1)  tan(1)  exp(1)  ln(3)
    sqrt(2)  asin(0.3)  acos(0.3)  atan(3)  -sin(cos(pi/5))^2  123456789012/1e11
"""


def form(source):
    return qcanon.canonical_bytes(source, level="unitary")


def assert_read_alike(path):
    assert form(path) == form(QuantumCircuit.from_qasm_file(path))


@pytest.mark.parametrize(
    ("body", "old", "new"), [pytest.param(*case, id=name) for name, *case in PROGRAMS]
)
def test_statements(write, body, old, new):
    paths = [write(HEADER + REGISTERS + text) for text in (body, body.replace(old, new))]
    for path in paths:
        assert_read_alike(path)
    assert form(paths[0]) != form(paths[1])


@pytest.mark.parametrize("expression", EXPRESSIONS.split())
def test_expressions(write, expression):
    assert_read_alike(write(program(1, f"rx({expression}) q[0];")))
    in_definition = expression.replace("(1)", "(s)")
    assert_read_alike(write(program(1, f"gate g(s) a {{ rx({in_definition}) a; }} g(1) q[0];")))


@pytest.mark.parametrize("seed", range(10))
def test_random_programs(write, seed):
    assert_read_alike(write(program(6, random_gates(Random(seed), 6, 40), range(6))))


def test_version_line_and_library_include_are_optional(write):
    assert_read_alike(write("qreg q[2]; U(1,2,3) q[0]; CX q[0],q[1]; rzz(1) q[0],q[1];"))


def test_includes_are_found_beside_the_file(write):
    write("gate inner(s) a { ry(s) a; }", "lib/inner.inc")
    write('include "inner.inc"; gate outer a,b { inner(0.4) a; cx a,b; }', "lib/outer.inc")
    path = write(program(2, 'include "outer.inc"; outer q[1],q[0];'), "lib/main.qasm")
    assert form(path) == form(write(program(2, "ry(0.4) q[1]; cx q[1],q[0];")))


def test_a_files_own_definition_of_an_extended_gate_holds(write):
    """Qiskit ignores such a definition, which would hide a mutation inside it."""
    mutated = program(2, "gate swap a,b { cx a,b; cx b,a; } swap q[0],q[1];")
    assert form(write(mutated)) == form(write(program(2, "cx q[0],q[1]; cx q[1],q[0];")))
    assert form(write(mutated)) != form(write(program(2, "swap q[0],q[1];")))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_with_a_byte_order_mark(write, encoding):
    text = program(1, "t q[0]; // π/8")
    assert form(write(text.encode(encoding))) == form(write(text))
