"""What fails costs its own row, and options that cannot work are refused before the run."""

import pytest
from qiskit import QuantumCircuit, transpile

import qcanon

BELL = "h q[0]; cx q[0],q[1];"
OPAQUE = "opaque o a; o q[0];"

# Run by each worker as it starts. It makes the worker exit on a marked circuit.
FATAL = """
import os
from qcanon.transpiler import digest

def load_qiskit(content, folder, load=digest.load_qiskit):
    if b"// fatal" in content:
        os._exit(9)
    return load(content, folder)

digest.load_qiskit = load_qiskit
"""


def test_an_unreadable_or_rejected_circuit_costs_its_row(rows_of):
    rows = rows_of(BELL, [BELL, OPAQUE, "cx q[0];", "x q[0];"], verify=True)
    assert [row["verdict"] for row in rows] == ["equivalent", "error", "error", "unknown"]
    assert [row["class"] for row in rows] == ["0", "", "", "1"]
    assert rows[1]["detail"].startswith(f"{rows[1]['path']}: Qiskit rejects it: ")
    assert rows[2]["detail"].startswith(f"{rows[2]['path']}:5:1: cx takes 2 qubits")


@pytest.mark.parametrize("original", [OPAQUE, "cx q[0];"])
def test_a_bad_original_costs_its_mutants(rows_of, original):
    (row,) = rows_of(original, [BELL], verify=True)
    assert row["verdict"] == "error"
    assert "00000.qasm" in row["detail"]


def test_one_configuration_that_works_is_enough(rows_of):
    rows = rows_of(BELL, [BELL, "x q[0];"], basis=["cx", "u3,cx"])
    assert [(row["verdict"], row["matched"]) for row in rows] == [
        ("equivalent", "2"),
        ("unknown", ""),
    ]
    assert "configuration 1 failed" in rows[1]["detail"]


def test_a_circuit_wider_than_the_device_is_an_error(rows_of):
    (row,) = rows_of(None, [BELL], coupling="line:2")
    assert row["verdict"] == "error"


def test_a_circuit_with_a_layout_is_not_transpiled_again(inline):
    circuit = QuantumCircuit(2)
    circuit.x(0)
    laid_out = transpile(circuit, coupling_map=[[0, 1]], initial_layout=[1, 0])
    results = qcanon.dedup([laid_out, circuit], original=circuit, method="tbe", executor=inline)
    assert list(results.verdict) == ["error", "equivalent"]
    assert "it has a layout" in results.detail[0]


def test_a_worker_that_dies_costs_one_row(rows_of, write, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write(FATAL, "site/sitecustomize.py").parent))
    rows = rows_of(BELL, [BELL, BELL + "// fatal", "x q[0];", BELL], executor=None, jobs=1)
    assert [row["verdict"] for row in rows] == ["equivalent", "error", "unknown", "equivalent"]
    assert rows[1]["detail"].endswith("the worker that was transpiling it exited with code 9")


def test_workers_that_cannot_start_end_the_run(rows_of, write, monkeypatch):
    site = write("import os; os._exit(4)", "site/sitecustomize.py")
    monkeypatch.setenv("PYTHONPATH", str(site.parent))
    with pytest.raises(qcanon.QcanonError, match="exited with code 4 before it had started"):
        rows_of(BELL, [BELL], executor=None)


def test_an_exception_from_progress_stops_the_run(examples):
    def progress(done, total):
        raise LookupError(f"{done < total} of {total}")

    with pytest.raises(LookupError, match="True of 33"):
        qcanon.dedup(examples, method="tbe", jobs=1, progress=progress)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"basis": "u3,cnot"}, "unknown gate 'cnot'"),
        ({"basis": ","}, "basis is empty"),
        ({"optimization_level": 4}, "give 0 to 3"),
        ({"seed": -1}, "the seed is -1"),
        ({"coupling": "ring"}, "a coupling is line"),
        ({"coupling": "heavy-hex:4"}, "even distance"),
        ({"coupling": "grid:0x3"}, "must have 2 to"),
        ({"method": "full", "transpile": True}, "add --method hash"),
        ({"method": "full", "verify": True}, "--verify needs --method tbe"),
        ({"method": "hash", "seed": 0}, "--seed needs --method tbe"),
    ],
)
def test_bad_options(rows_of, options, message):
    with pytest.raises(qcanon.QcanonError, match=message) as caught:
        rows_of(BELL, [BELL], **options)
    assert caught.value.code == "option"


@pytest.mark.parametrize(
    "edges",
    ["0 1\n1 2 # the last\n", "[[1, 0], [1, 2]]", b"0 1 # \xe9\r1 2", "0 1 1 2".encode("utf-16")],
)
def test_a_file_of_edges_is_the_device(rows_of, write, edges):
    body = "cx q[0],q[1]; h q[1]; cx q[1],q[2]; h q[2]; cx q[2],q[0];"
    devices = (write(edges, "edges"), "line", None)
    file, line, none = (rows_of(None, [body], coupling=device)[0]["hash"] for device in devices)
    assert file == line != none


@pytest.mark.parametrize("edges", ["", "0 1 2", "0 a", "0 -1", "1 1", "0 99999999"])
def test_a_bad_file_of_edges_is_refused(rows_of, write, edges):
    with pytest.raises(qcanon.QcanonError, match=r"edges: (is no list of edges|has the edge)"):
        rows_of(BELL, [BELL], coupling=write(edges, "edges"))
