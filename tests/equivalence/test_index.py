"""An index has the classes of one run over everything, and `find` decides."""

import random
import sqlite3
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from qiskit import QuantumCircuit

import qcanon
from qcanon import QcanonError, QcanonWarning, _core
from qcanon.cli import main
from qcanon.equivalence.index import adding
from qcanon.read.readers import read_foreign

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{}];\ncreg c[2];\n'
BELL = "h q[0];\ncx q[0],q[1];\nry(0.3) q[2];\n"
MEASURED = "measure q[0] -> c[0];\nmeasure q[1] -> c[1];\n"


def write(path, body, qubits=3):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(HEAD.format(qubits) + body + MEASURED)
    return str(path)


def partition(classes):
    groups = {}
    for path, number in classes.items():
        groups.setdefault(number, set()).add(path)
    return groups.pop(0, set()), {frozenset(group) for group in groups.values()}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def index():
    write("old/Origin_programs/bell.qasm", BELL)
    write("old/Mutated_programs/Mutants_bell/a.qasm", BELL + "rz(0.7) q[0];\n")
    write("old/Mutated_programs/Mutants_bell/b.qasm", BELL + "x q[1];\n")
    write("old/Mutated_programs/Mutants_bell/c.qasm", BELL + "rz(0.7) q[1];\n")
    write("old/Mutated_programs/Mutants_bell/d.qasm", "z q[2];\n" + BELL)
    assert qcanon.dedup("old", index="i.db").classes.tolist() == [1, 2, 1, 0]
    return "i.db"


WIDE = "".join(f"cx q[{k}],q[{k + 1}];\n" for k in range(2, 17))


@pytest.mark.parametrize(
    ("body", "qubits", "options"),
    [
        (BELL, 3, {}),
        (BELL, 40, {}),
        (BELL + WIDE, 18, {}),
        (BELL, 3, {"level": "unitary"}),
        (BELL, 3, {"level": "outcome"}),
        (BELL, 3, {"relabel": True}),
        (BELL, 3, {"inputs": "basis:2", "observe": "1-2"}),
        (BELL + "reset q[2];\nh q[2];\n", 3, {}),
    ],
)
def test_batches_get_the_classes_of_one_run(body, qubits, options):
    original = write("o.qasm", body, qubits)
    qcanon.mutate(original, "all", operators="all", gates="x,z,s,rz,rx,cz,cx", sample=150)
    paths = sorted(map(str, Path("all/Mutated_programs").rglob("*.qasm")))
    random.Random(1).shuffle(paths)
    whole, classes = qcanon.dedup(paths, **options), {}
    for batch in (paths[:50], paths[50:51], paths[51:]):
        before, added = max(classes.values(), default=0), qcanon.dedup(batch, index="i", **options)
        classes |= zip(added.path, added.classes.tolist(), strict=True)
        assert set(classes.values()) - {0} == set(range(1, before + added.summary.new_classes + 1))
    assert partition(classes) == partition(dict(zip(whole.path, whole.classes, strict=True)))
    again = qcanon.dedup(paths, index="i", **options)
    assert dict(zip(again.path, again.classes, strict=True)) == classes
    for lookup in qcanon.find(paths[::10], "i"):
        assert [match.number for match in lookup.matches] == [classes[lookup.path]]


def test_signatures_are_frozen_and_ignore_idle_wires():
    def signature(level, qubits):
        corpus = _core.Corpus([write("a.qasm", BELL, qubits)], None, read_foreign)
        return _core.signatures(corpus, _core.Options(level, False, "keep", 1e-8), 1)[0][0]

    found = [signature(level, qubits) for level in ("state", "unitary") for qubits in (3, 60)]
    digest, state, unitary = 2481679603179911387, 0.2397487906162, 1.4090002241004
    assert found == [
        (digest, pytest.approx(x, abs=1e-12)) for x in (state, state, unitary, unitary)
    ]


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (BELL + "rz(0.7000000009) q[1];\n", 0, "class 1 of bell (2 mutants)"),
        (BELL + "x q[0];\n", 0, "class 2 of bell"),
        (BELL + "x q[0];\nx q[1];\n", 0, "class 0 of bell"),
        (BELL + "rz(0.7000001) q[1];\n", 1, "new new.qasm"),
        (BELL + "nonsense q;\n", 2, "new.qasm:8"),
    ],
)
def test_find_decides(index, body, code, words):
    result = CliRunner().invoke(main, ["find", write("new.qasm", body), "--index", index])
    assert (result.exit_code, words in result.output) == (code, True), result.output


def test_find_does_not_call_new_what_it_cannot_decide():
    write("a.qasm", "opaque g a;\ng q[0];\n")
    qcanon.dedup("a.qasm", index="i")
    (lookup,) = qcanon.find(write("b.qasm", "opaque f a;\nf q[0];\n"), "i")
    assert lookup.status == "unknown"


def test_earlier_files_are_not_needed(index):
    Path("old").rename("gone")
    write("new/Mutated_programs/Mutants_bell/a.qasm", BELL + "y q[2];\n")
    write("new/Mutated_programs/Mutants_bell/b.qasm", BELL + "x q[0];\n")
    assert qcanon.dedup("new", index=index).classes.tolist() == [3, 2]


def test_circuits_in_memory_and_included_files_are_stored():
    Path("own.inc").write_text("gate mine a { ry(0.4) a; }\n")
    circuit = QuantumCircuit.from_qasm_file(write("b.qasm", "rx(0.2) q[0];\n"))
    qcanon.dedup([write("a.qasm", 'include "own.inc";\nmine q[0];\n'), circuit], index="i")
    Path("own.inc").unlink()
    near = [write(f"{gate}.qasm", f"{gate}000000009) q[0];\n") for gate in ("ry(0.4", "rx(0.2")]
    assert [one.matches[0].number for one in qcanon.find(near, "i")] == [1, 2]


def test_another_original_of_one_name_is_another_program(index):
    with pytest.warns(QcanonWarning, match="stored as bell#2"):
        results = qcanon.dedup(write("m.qasm", BELL), original=write("bell.qasm", ""), index=index)
    assert (results.program[0], results.classes[0]) == ("bell#2", 1)


def test_other_options_formats_and_files_are_refused(index):
    with pytest.raises(QcanonError, match="built with --level state, and this run has --level uni"):
        qcanon.dedup("old", index=index, level="unitary")
    Path("notes").write_text("Not a database, and not to be replaced.\n" * 9)
    with pytest.raises(QcanonError, match="cannot be used as an index"):
        qcanon.dedup("old", index="notes")
    sqlite3.connect(index).execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(QcanonError, match="format 2"):
        qcanon.find("old", index)


def test_a_batch_that_fails_leaves_nothing(index, monkeypatch):
    def fill_the_disk(store, *arguments, write=adding._write):
        store.database.execute("PRAGMA max_page_count = 1")
        write(store, *arguments)

    monkeypatch.setattr(adding, "_write", fill_the_disk)
    before = Path(index).read_bytes()
    with pytest.raises(QcanonError, match="disk is full"):
        qcanon.dedup(qcanon.mutate("old"), index=index)
    assert Path(index).read_bytes() == before


def test_writers_take_turns(index):
    command = [sys.executable, "-m", "qcanon", "dedup", "--index", index, "--original"]
    files = [write(f"{k}.qasm", f"{BELL}rx({k}) q[2];\n") for k in (1, 2, 3)]
    original = "old/Origin_programs/bell.qasm"
    runs = [subprocess.Popen([*command, original, file, "-o", f"{file}.csv"]) for file in files]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert sorted(one.matches[0].number for one in qcanon.find(files, index)) == [3, 4, 5]


def test_export_copies_one_file_of_each_class(index):
    write("more/Origin_programs/bell.qasm", BELL)
    Path(
        write("more/Mutated_programs/Mutants_bell/a.qasm", 'include "own.inc";\nmine q[0];\n')
    ).with_name("own.inc").write_text("gate mine a { ry(0.4) a; }\n")
    qcanon.dedup(["more", "old"], export="out.zip")
    with zipfile.ZipFile("out.zip") as archive:
        files = {name.split("/")[-1]: archive.read(name) for name in archive.namelist()}
    assert set(files) == {"bell.qasm", "a.qasm", "own.inc", "a~2.qasm", "b.qasm", "results.csv"}
    assert files["a~2.qasm"] == Path("old/Mutated_programs/Mutants_bell/a.qasm").read_bytes()
    summary = qcanon.dedup("out.zip").summary
    assert (summary.mutants, summary.left) == (3, 3)
    with pytest.raises(QcanonError, match="both an input and an output"):
        qcanon.dedup("out.zip", export="out.zip")


def test_any_layout_forgives_only_where_the_qubits_lie():
    source = QuantumCircuit(3)
    source.ry(0.3, 0)
    source.ry(0.9, 1)
    source.cx(0, 2)

    def routed(wires, angle):
        circuit = QuantumCircuit(3, 3).compose(source, wires)
        circuit.rz(angle, wires[0])
        circuit.measure(wires, range(3))
        return circuit

    mutants = [
        routed([2, 0, 1], 0),
        routed([1, 2, 0], 0.5),
        routed([0, 2, 1], 0.5),
        routed([2, 1, 0], 0.6),
    ]
    plain = qcanon.dedup(mutants, original=routed([0, 1, 2], 0))
    assert (plain.summary.equivalent, plain.summary.misplaced) == (0, "circuit-0")
    assert "--layout auto" in str(plain.summary)
    assert qcanon.dedup(mutants[1:], original=routed([0, 1, 2], 0)).summary.misplaced is None
    placed = qcanon.dedup(mutants, original=routed([0, 1, 2], 0), layout="auto")
    assert placed.verdict.tolist() == ["equivalent", *["distinct"] * 3]
    assert placed.classes.tolist() == [0, 1, 1, 2]
    batches = [
        qcanon.dedup(one, original=routed([0, 1, 2], 0), layout="auto", index="i")
        for one in mutants
    ]
    assert [one.classes[0] for one in batches] == [0, 1, 1, 2]


def test_no_chain_of_near_mutants_leads_across_batches(index):
    # Each step is 0.3 of the tolerance, so the last is too far from the stored rz(0.7).
    steps = [write(f"{k}.qasm", f"{BELL}rz({0.7 + k * 6e-9!r}) q[0];\n") for k in (1, 2, 3, 4)]
    results = qcanon.dedup(steps, original="old/Origin_programs/bell.qasm", index=index)
    assert results.classes[0] == 1 != results.classes[-1]
