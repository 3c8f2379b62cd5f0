"""Final measurements, layouts and classes, where looking at both circuits once decided."""

from itertools import combinations

import pytest

import qcanon
from qcanon.equivalence.explain import explain

TELEPORT = """ry(1) q[0]; h q[1]; cx q[1],q[2]; cx q[0],q[1]; h q[0];
measure q[0] -> c[0]; measure q[1] -> c[1];
if(c[1]==1) x q[2];
{}
measure q[2] -> c[2];"""


def test_teleportation_needs_its_z_correction(program):
    right, wrong = (program(TELEPORT.format(z)) for z in ("if(c[0]==1) z q[2];", ""))
    result = qcanon.compare(right, wrong)
    assert (result.verdict, result.agree_at) == ("distinct", "outcome")
    assert result.witness == qcanon.MeasurementsWitness(0, None, 0)
    assert (result.mismatch.blamed_a.line, result.mismatch.blamed_b) == (8, None)
    words = explain(result)
    assert "into bit 0, A measures nothing and B measures qubit 0" in words
    assert "not final, because of line 8: if (c[0]) z q[2]" in words
    assert "--measurements perform passes" in words and "--level outcome passes" in words
    assert qcanon.compare(right, wrong, measurements="perform").verdict == "equivalent"


def test_no_option_is_named_that_does_not_pass(program):
    result = qcanon.compare(*(program(f"x q[0]; measure q[{q}] -> c[0];") for q in (0, 1)))
    assert (result.mismatch.qubit_a, result.mismatch.qubit_b) == (0, 1)
    assert "passes" not in explain(result)


def test_a_measurement_is_final_or_not_whatever_it_is_compared_with(program):
    bodies = "measure q[0] -> c[0];", "measure q[0] -> c[0]; s q[0];", ""
    final, earlier, empty = map(program, bodies)
    pairs = list(combinations((final, earlier, empty), 2))
    assert [qcanon.compare(*pair).verdict for pair in pairs] == ["distinct"] * 2 + ["equivalent"]
    assert {qcanon.compare(*pair, measurements="perform").verdict for pair in pairs} == {
        "equivalent"
    }


@pytest.mark.parametrize("options", [{"level": "unitary"}, {"inputs": "any"}, {"inputs": "basis"}])
def test_a_layout_hides_no_change_on_a_spare_wire(options, program):
    source = program("cx q[0],q[1];", 2)
    borrowing = program("cx q[0],q[2]; cx q[2],q[1]; cx q[0],q[2];", 3)
    assert qcanon.compare(source, borrowing, layout="0,1", **options).verdict == "distinct"
    assert qcanon.compare(source, borrowing, layout="0,1", inputs="any:0-1").verdict == "equivalent"
    shuffled = program("cx q[0],q[1]; cx q[2],q[3]; cx q[3],q[4]; cx q[3],q[2];" * 7, 5)
    moving = qcanon.compare(source, shuffled, layout="0,1", **options)
    assert moving.verdict == qcanon.compare(source, shuffled, layout="0,1", level="unitary").verdict


@pytest.mark.parametrize(
    ("source", "routed", "options"),
    [
        ("swap q[0],q[2];", "reset q[0];", {"inputs": "any:0", "observe": "2"}),
        ("", "x q[0];", {"observe": "0"}),
        ("swap q[1],q[2];", "", {"level": "unitary"}),
    ],
)
def test_no_qubit_is_placed_on_a_wire_that_b_lacks(source, routed, options, program):
    a, b = program(source, 3), program(routed, 1)
    result = qcanon.compare(a, b, layout="auto", **options)
    assert (result.verdict, result.passing_layout) == ("distinct", None)
    with pytest.raises(qcanon.QcanonError, match="names wire"):
        qcanon.compare(a, b, layout="1,0,2:2,0,1", **options)


def test_idle_qubits_may_lie_on_the_padding(program):
    a, b = program("h q[2];", 3), program("h q[0];", 1)
    assert qcanon.compare(a, b, layout="auto", level="unitary").verdict == "equivalent"


@pytest.mark.parametrize("width", [2, 6, 10])
@pytest.mark.parametrize(
    ("options", "twins", "other"),
    [
        ({"level": "outcome", "inputs": "basis"}, ("rx(1) q[0]; @", "ry(1) q[0]; @"), "h q[0]; @"),
        ({"observe": "1"}, ("h q[0]; @", "h q[0]; t q[0]; @ h q[0];"), "ry(1) q[0]; @"),
        ({}, ("x q[0]; @", "h q[1]; reset q[1]; x q[0]; @"), "h q[0]; reset q[0]; h q[0]; @"),
        (
            {},
            ("h q[0]; @ t q[0]; measure q[0] -> c[1];", "h q[0]; @ t q[1]; measure q[0] -> c[1];"),
            "h q[0]; @ t q[1]; measure q[1] -> c[1];",
        ),
    ],
)
def test_classes_are_complete(width, options, twins, other, program):
    chain = "".join(f"cx q[{q}],q[{q + 1}];" for q in range(width - 1))
    end = "measure q -> c;" if "level" in options else ""
    original, *mutants = (
        program(one.replace("@", chain) + end, width) for one in ("@", *twins, other)
    )
    assert list(qcanon.dedup(mutants, original=original, **options).classes) == [1, 1, 2]
