"""The drawing of an edit: which gates it shows, and that it is well-formed and escaped."""

from xml.etree import ElementTree

import pytest
from qiskit import QuantumCircuit, qpy
from qiskit.circuit import Parameter

import qcanon

HEAD = 'OPENQASM 3;\ninclude "stdgates.inc";\ninput float t;\nqubit[14] q;\nbit[2] c;\n'
CHAIN = "h q[0]; s q[0]; t q[0]; sx q[0]; sdg q[0];"


def drawing(original, mutant):
    found = qcanon.report(qcanon.dedup(mutant, original=original, method="hash", level="unitary"))
    (listed,) = found.undecided_survivors
    return listed.drawing


def gates(markup):
    """Each picture's gates, by their tooltips."""
    pictures = ElementTree.fromstring(f"<all>{markup}</all>")
    return ["; ".join(title.text for title in one.iter("title")) for one in pictures]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("", "x q[3];", ["+ x q[3]"]),
        ("rx(pi/2) q[0];", "rx(0.3) q[0];", ["− rx(π/2) q[0]; + rx(0.3) q[0]"]),
        ("cx q[0],q[1];", "cx q[1],q[0];", ["− cx q[0],q[1]; + cx q[1],q[0]"]),
        ("h q[0]; h q[9]; y q[0];", "h q[0]; h q[9];", ["h q[0]; − y q[0]"]),
        (CHAIN, f"{CHAIN} y q[0];", ["t q[0]; sx q[0]; sdg q[0]; + y q[0]"]),
        (
            "h q[1]; cx q[1],q[0]; y q[0];",
            "h q[1]; cx q[1],q[0];",
            ["h q[1]; cx q[1],q[0]; − y q[0]"],
        ),
        (CHAIN, f"y q[1]; {CHAIN} y q[2];", ["+ y q[1]", "+ y q[2]"]),
        ("c[0] = measure q[0]; if (c[0]) x q[1];", "c[0] = measure q[0];", ["− if c0=1 x q[1]"]),
        ("crz(t) q[0],q[1];", "", ["− crz(t) q[0],q[1]"]),
        ("", "h q;", []),
    ],
)
def test_an_edit_is_drawn_among_its_neighbours(write, a, b, expected):
    assert gates(drawing(write(HEAD + a), write(HEAD + b))) == expected


def test_a_drawing_does_not_grow_with_its_circuit(write):
    half = "".join(f"cx q[{n % 14}],q[{(n * 5 + 1) % 14}]; t q[{n % 13}];" for n in range(3000))
    markup = drawing(write(HEAD + half + half), write(f"{HEAD}{half} h q[3]; {half}"))
    (picture,) = gates(markup)
    assert "+ h q[3]" in picture
    assert len(markup) < 5000


def test_names_in_a_drawing_are_escaped(tmp_path):
    name = '<b a="&">'
    original, mutant = QuantumCircuit(1), QuantumCircuit(1)
    mutant.rx(Parameter(name), 0)
    for file, circuit in (("a.qpy", original), ("b.qpy", mutant)):
        with open(tmp_path / file, "wb") as stream:
            qpy.dump(circuit, stream)
    markup = drawing(tmp_path / "a.qpy", tmp_path / "b.qpy")
    assert "<b " not in markup
    assert "<b a=" in gates(markup)[0]
