"""`--layout`: a routed circuit that was saved without its layout."""

from random import Random

import pytest
from qiskit import QuantumCircuit, qasm2

import qcanon
from compilers import bare, layout_of, nudged, routed, source
from qcanon.equivalence.explain import explain

OPTIONS = {"level": "unitary", "tolerance": 1e-3}


@pytest.mark.parametrize("optimisation", range(4))
@pytest.mark.parametrize(("width", "wires"), [(4, 4), (9, 9), (25, 31)])
def test_a_layout_is_taken_found_and_suggested(width, wires, optimisation):
    first = source(width + optimisation, width, 12 * width)
    compiled = routed(first, optimisation, wires)
    second, layout = bare(compiled), layout_of(compiled)
    for given in layout, str(layout), (layout.initial, layout.final), "auto":
        result = qcanon.compare(first, second, layout=given, **OPTIONS)
        assert (result.verdict, result.layout) == ("equivalent", layout)
    assert f"Layout: {layout}" in explain(result)
    assert qcanon.compare(first, compiled, layout=layout, **OPTIONS).verdict == "equivalent"

    result = qcanon.compare(first, second, budget=2e8, **OPTIONS)
    assert result.verdict != "equivalent" and result.passing_layout == layout
    assert f"--layout {layout} passes" in explain(result)
    broken = nudged(second, Random(1), 0.2)
    assert qcanon.compare(first, broken, layout=layout, **OPTIONS).verdict == "distinct"
    assert qcanon.compare(first, broken, budget=2e7, **OPTIONS).passing_layout is None
    verdict = qcanon.compare(first, broken, layout="auto", budget=1e8, **OPTIONS).verdict
    assert verdict == ("distinct" if wires <= 5 else "unknown")


def test_measurements_settle_a_placement():
    first = source(2, 14, 100, range(14))
    second = bare(routed(first, 1, 16))
    assert qcanon.compare(first, second, layout="auto").verdict == "equivalent"
    assert (
        qcanon.compare(first, nudged(second, Random(2), 0.2), layout="auto").verdict == "distinct"
    )
    # The gates fit under a renaming, but the measurements do not follow it.
    texts = [f"h q[{k}]; measure q -> c;" for k in (0, 1)]
    pair = [qasm2.loads(f'include "qelib1.inc"; qreg q[2]; creg c[2]; {text}') for text in texts]
    assert qcanon.compare(*pair, layout="auto").verdict == "distinct"


def test_alike_parts_are_told_apart_by_their_gates_on_one_qubit():
    first, names = QuantumCircuit(25), Random(4).sample(range(25), 25)
    for qubit in range(0, 20, 2):
        first.ry(0.1 + qubit / 10, qubit)
        first.cz(qubit, qubit + 1)
    for qubit in range(20, 25):
        first.rx(qubit / 10, qubit)
    result = qcanon.compare(
        first, QuantumCircuit(25).compose(first, names), layout="auto", **OPTIONS
    )
    assert (result.verdict, result.layout) == ("equivalent", qcanon.Layout(names, names))


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("0,1", "places 2 qubits but A has 3"),
        ("0,1,1", "two qubits on wire 1"),
        ("0-2:0,1", "different lengths"),
        ("0,1,7", "names wire 7 but B has 3 wires"),
        ("0;1;2", "as in 0-3,7"),
        ("", "as in 0-3,7"),
        ([0, 1, -2], "as in 0-3,7"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused(program, layout, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        qcanon.compare(program("h q[0];"), program("h q[1];"), layout=layout)


def test_spare_wires_may_end_anywhere_however_they_were_swapped():
    first, second = QuantumCircuit(1), QuantumCircuit(3)
    first.h(0)
    second.h(0)
    # Together these swap wires 1 and 2.
    for pair in (0, 1), (1, 0), (0, 2), (0, 1), (2, 0), (0, 1), (0, 2), (1, 0), (0, 1):
        second.cx(*pair)
    assert qcanon.compare(first, second, layout="0", **OPTIONS).verdict == "equivalent"
    second.cz(1, 2)
    assert qcanon.compare(first, second, layout="0", **OPTIONS).verdict == "distinct"
