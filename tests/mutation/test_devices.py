"""Mutants of a routed circuit stay on its device."""

import pytest
from qiskit import qasm2
from qiskit.transpiler import CouplingMap

import oracle
import qcanon
from compilers import routed, source

LINE = [(0, 1), (1, 2), (2, 3), (3, 4)]


def written(folder):
    return {path.name: path.read_text() for path in folder.rglob("*.qasm")}


def test_the_original_keeps_its_wires_and_added_gates_keep_to_edges(tmp_path):
    compiled = routed(source(1, 4, 8), 1, 5)
    qcanon.mutate({"x": compiled}, tmp_path, gates="h,cx,ccx", coupling=CouplingMap(LINE))
    texts = written(tmp_path)
    assert list(oracle.load(texts["x.qasm"])) == list(oracle.load(qasm2.dumps(compiled)))
    assert any(name.startswith("AddGate_cx") for name in texts)
    for text in texts.values():
        circuit = oracle.load(text)
        wide = (item.qubits for item in circuit.data if len(item.qubits) > 1)
        assert all(tuple(sorted(circuit.find_bit(q).index for q in op)) in LINE for op in wide)


def test_every_way_to_write_a_map_gives_the_same_mutants(tmp_path, program, write):
    original = program("h q[0]; cx q[1],q[2];")
    forms = ["line", write("[[0, 1], [1, 2]]"), [(0, 1), (1, 2)], write("\ufeff0 1\r\n1,2\r\n")]
    for number, form in enumerate(forms):
        qcanon.mutate(original, tmp_path / f"out{number}", coupling=form)
        assert written(tmp_path / f"out{number}") == written(tmp_path / "out0")


@pytest.mark.parametrize(
    ("coupling", "message"),
    [
        ("line:2", "cx on qubits 1, 2, which is no edge"),
        ("ring", "a coupling is line"),
        ([(1, 1)], "no list of edges"),
        ([(0, 1, 2)], "no list of edges"),
    ],
)
def test_a_map_that_does_not_fit_is_refused(tmp_path, program, coupling, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        qcanon.mutate(program("cx q[1],q[2];"), tmp_path / "out", coupling=coupling)
