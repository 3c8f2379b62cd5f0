"""The Python functions, on paths and on Qiskit circuits."""

import csv
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
import rustworkx
import xxhash
from qiskit import QuantumCircuit, qasm3, qpy

import qcanon
from qcanon import Level, Proof, QcanonError, Verdict

HEADER = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\n'
BELL = "h q[0]; cx q[0],q[1];"
MUTANTS = {
    "a_idle": "z q[1];" + BELL,
    "b_flip": BELL + "x q[0];",
    "c_same_flip": BELL + "h q[0]; z q[0]; h q[0];",
    "d_broken": "cx q[0];",
}


def bell(*extra):
    circuit = QuantumCircuit(2)
    circuit.h(0)
    circuit.cx(0, 1)
    for name in extra:
        getattr(circuit, name)(0)
    return circuit


@pytest.fixture
def bell_file(tmp_path):
    path = tmp_path / "bell.qasm"
    path.write_text(HEADER + BELL)
    return path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mutants").mkdir()
    for name, body in MUTANTS.items():
        (tmp_path / "mutants" / f"{name}.qasm").write_text(HEADER + body)
    return tmp_path / "mutants"


@pytest.fixture
def results(folder, bell_file):
    return qcanon.dedup(folder, original=bell_file, method="hash")


def test_the_version_is_the_packages():
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    assert f'version = "{qcanon.__version__}"' in project


def test_columns(results):
    assert len(results) == 4
    assert list(results.mutant) == list(MUTANTS)
    assert list(results["verdict"]) == ["equivalent", "unknown", "unknown", "error"]
    assert list(results.verdict == Verdict.UNKNOWN) == [False, True, True, False]
    assert results.classes.tolist() == [0, 1, 1, -1]
    assert results.distance.dtype == np.float64
    assert "d_broken.qasm:4:1: " in results.detail[3]
    assert results.errors() == [results.detail[3]]
    for name, column in dict(results).items():
        assert getattr(results, "classes" if name == "class" else name) is column
        assert not column.flags.writeable
    with pytest.raises(KeyError, match="choose from program"):
        results["verdicts"]


def test_summary_and_unique(results, folder):
    summary = results.summary
    assert (summary.equivalent, summary.duplicates, summary.left, summary.errors) == (1, 1, 1, 1)
    assert results.unique() == [str(folder / "b_flip.qasm")]


def test_the_file_holds_the_columns(results, tmp_path):
    stream = io.BytesIO()
    results.write(stream)
    results.write(tmp_path / "results.csv")
    assert (tmp_path / "results.csv").read_bytes() == stream.getvalue()
    rows = list(csv.DictReader(io.StringIO(stream.getvalue().decode())))
    assert tuple(rows[0]) == results.keys()
    assert [row["hash"] for row in rows] == list(results.hash)


def test_a_failed_write_leaves_the_old_file(results, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "out").mkdir()
    path = tmp_path / "out" / "results.csv"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(QcanonError, match="cannot be written: No space left"):
        results.write(path)
    assert [(file, file.read_text()) for file in path.parent.iterdir()] == [(path, "old")]


def test_paths_lists_and_dicts_mix(bell_file):
    broken = bell()
    broken.rx(float("nan"), 0)
    corpus = [bell_file, [bell("x"), bell("h", "h")], {"named": bell("x"), "broken": broken}]
    results = qcanon.dedup(corpus, original=bell(), method="hash")
    assert list(results.mutant) == ["bell", "circuit-1", "circuit-2", "named", "broken"]
    assert results.classes.tolist() == [0, 1, 0, 1, -1]
    assert results.detail[4].startswith("broken: ")


def test_without_an_original_circuits_are_only_grouped():
    results = qcanon.dedup([bell(), bell("x"), bell("s", "sdg")])
    assert results.classes.tolist() == [1, 2, 1]
    assert set(results.verdict) == {""}
    assert "only grouped" in str(results.summary)


def test_progress_reaches_the_total_and_can_stop_the_run(folder):
    calls = []
    qcanon.dedup(folder, jobs=1, progress=lambda done, total: calls.append((done, total)))
    assert calls[-1] == (4, 4)
    with pytest.raises(ZeroDivisionError):
        qcanon.dedup(folder, progress=lambda done, total: 1 / 0)


def test_compare(bell_file):
    same = qcanon.compare(bell_file, bell("t", "tdg"), level=Level.UNITARY)
    assert (same.verdict, same.proof) == (Verdict.EQUIVALENT, Proof.HASH)
    assert same.hash_a == same.hash_b == qcanon.hash(bell_file, level="unitary")
    other = qcanon.compare(bell_file, bell("t"), method="hash")
    assert other.verdict is Verdict.UNKNOWN
    assert "hashes differ" in other.detail
    with pytest.raises(TypeError, match="may be unknown"):
        bool(other)


def test_options_reach_the_hash():
    a, b = QuantumCircuit(2), QuantumCircuit(2)
    a.h(0)
    b.h(1)
    measured = a.measure_all(inplace=False)
    assert qcanon.hash(a) != qcanon.hash(b)
    assert qcanon.hash(a, relabel=True) == qcanon.hash(b, relabel=True)
    assert qcanon.hash(a) != qcanon.hash(measured)
    assert qcanon.hash(a, measurements="ignore") == qcanon.hash(measured, measurements="ignore")


@pytest.mark.parametrize("level", Level)
def test_anyone_can_hash_the_canonical_bytes(level):
    circuit = bell("t").measure_all(inplace=False)
    digits = xxhash.xxh3_128_hexdigest(qcanon.canonical_bytes(circuit, level=level))
    assert qcanon.hash(circuit, level=level) == f"c1:{digits}"


def test_the_dag_orders_what_does_not_commute():
    circuit = QuantumCircuit(2)
    circuit.rz(0.1, 0)
    circuit.rx(0.2, 0)
    circuit.rx(0.3, 1)
    dag = qcanon.canonical_dag(circuit, level="unitary")
    assert isinstance(dag, rustworkx.PyDAG)
    angles = {node.paulis: node.angle for node in dag.nodes()}
    assert angles == pytest.approx({("+Z0",): 0.1, ("+X0",): 0.2, ("+X1",): 0.3})
    assert [(dag[a].paulis, dag[b].paulis) for a, b in dag.edge_list()] == [(("+Z0",), ("+X0",))]
    assert "X1" in qcanon.canonical_text(circuit, level="unitary")


def dumped(*circuits):
    stream = io.BytesIO()
    qpy.dump(list(circuits), stream)
    return stream.getvalue()


def test_openqasm_3_and_qpy_files(tmp_path, bell_file):
    (tmp_path / "three.qasm").write_text(qasm3.dumps(bell()))
    (tmp_path / "binary.qpy").write_bytes(dumped(bell()))
    results = qcanon.dedup(tmp_path, original=bell_file, level="unitary")
    assert list(results.verdict) == ["equivalent"] * 2


@pytest.mark.parametrize(
    ("name", "content", "code", "line", "words"),
    [
        ("a.qasm", b"OPENQASM 3.0;\nqubit q;\nfoo q;", "invalid", 3, "foo"),
        ("a.qasm", b"OPENQASM 3.0;\nqubit q;\nqubit[ ;", "syntax", 3, ";"),
        ("a.qasm", b"OPENQASM 3.0;\nqubit q;\n` q;", "syntax", 3, "`"),
        ("a.qpy", b"QISKIT", "syntax", None, "cannot be read as QPY"),
        ("a.qpy", dumped(bell(), bell()), "invalid", None, "holds 2 circuits"),
        ("a.py", b"print(1)", "invalid", 1, "call is not read"),
    ],
    ids=["unknown gate", "grammar", "character", "cut short", "two circuits", "script"],
)
def test_other_formats_say_what_is_wrong(tmp_path, capfd, name, content, code, line, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(QcanonError, match=words) as caught:
        qcanon.hash(tmp_path / name)
    error = caught.value
    assert (error.code, error.path, error.line) == (code, str(tmp_path / name), line)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ({"level": "exact"}, "choose from unitary, state, outcome"),
        ({"method": "guess"}, "unknown method"),
        ({"tolerance": 0}, "at least 1e-12"),
        ({"budget": float("nan")}, "budget"),
        ({"memory": -1}, "memory"),
    ],
)
def test_bad_options(bell_file, option, words):
    with pytest.raises(QcanonError, match=words):
        qcanon.dedup(bell_file, **option)
    with pytest.raises(QcanonError, match=words):
        qcanon.compare(bell_file, bell_file, **option)


def test_what_is_not_a_circuit():
    with pytest.raises(TypeError, match="got int"):
        qcanon.dedup([3])
    with pytest.raises(TypeError, match="list paths"):
        qcanon.dedup({"name": "file.qasm"})
    with pytest.raises(QcanonError, match="need a path"):
        qcanon.hash(HEADER + BELL)


@pytest.mark.parametrize(
    ("place", "text"),
    [((), "bad"), (("f",), "f: bad"), (("f", 2, 3), "f:2:3: bad"), ((None, 2, 3), "2:3: bad")],
)
def test_errors_print_their_place_and_pickle(place, text):
    error = pickle.loads(pickle.dumps(QcanonError("syntax", "bad", *place)))
    assert isinstance(error, ValueError)
    assert (error.code, error.message, str(error)) == ("syntax", "bad", text)
