"""Every format gives one circuit one hash, however it was saved, packed or piped."""

import csv
import io
import subprocess
import sys
import tarfile
import zipfile
from math import pi

import pytest
from qiskit import QuantumCircuit, qpy

import qcanon

QASM2 = """OPENQASM 2.0;
include "qelib1.inc"; // café
qreg q[3]; creg c[3];
h q; cu1(pi/4) q[0],q[2]; ccx q[0],q[1],q[2]; measure q -> c;
"""
QASM3 = """OPENQASM 3.0;
include "stdgates.inc"; // café
qubit[3] q; bit[3] c;
h q; ctrl @ p(pi/4) q[0],q[2]; ctrl(2) @ x q[0],q[1],q[2]; c = measure q;
"""
SCRIPT = """from qiskit import *  # café
from math import pi
q = QuantumRegister(3)
c = ClassicalRegister(3)
qc = QuantumCircuit(q, c)
qc.h(q)
qc.cu1(pi/2**(2), q[0], q[2])
qc.mct([q[0], q[1]], q[2])
qc.measure(q, c)
"""
TEXTS = {"two.qasm": QASM2, "three.qasm": QASM3, "script.py": SCRIPT}


def circuit(angle=pi / 4):
    result = QuantumCircuit(3, 3)
    result.h(range(3))
    result.cp(angle, 0, 2)
    result.ccx(0, 1, 2)
    result.measure(range(3), range(3))
    return result


def files(near_miss=False):
    qpy.dump(circuit(pi / 8 if near_miss else pi / 4), binary := io.BytesIO())
    texts = {
        name: text.replace("pi/4", "pi/8").replace("(2), q", "(3), q") if near_miss else text
        for name, text in TEXTS.items()
    }
    return {
        "binary.qpy": binary.getvalue(),
        **{name: text.encode() for name, text in texts.items()},
    }


@pytest.mark.parametrize("level", ["unitary", "state", "outcome"])
def test_one_circuit_has_one_hash(write, level):
    hashes = {qcanon.hash(write(content, name), level=level) for name, content in files().items()}
    assert hashes == {qcanon.hash(circuit(), level=level)}


SAVES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no version": lambda text: text.partition("\n")[2] if "OPENQASM" in text else text,
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("save", SAVES)
def test_files_as_people_save_them(write, name, save):
    path = write(SAVES[save](TEXTS[name]), f"mes données/{name.upper()}")
    assert qcanon.hash(path) == qcanon.hash(circuit())


def zstd(content):
    """A Zstandard frame of one raw block."""
    return b"\x28\xb5\x2f\xfd\x00\x38" + (len(content) << 3 | 1).to_bytes(3, "little") + content


@pytest.mark.parametrize("kind", ["folder", "ZIP", "tar", "tar.gz", "tar.zst"])
def test_a_mixed_corpus_with_litter(write, tmp_path, dedup_rows, kind):
    mutants = "étude 1/Mutated_programs/Mutants_p"
    members = {
        "étude 1/Origin_programs/p.py": SCRIPT.encode("utf-16"),
        **{f"{mutants}/same_{name}": content for name, content in files().items()},
        **{f"{mutants}/other_{name}": content for name, content in files(True).items()},
        f"{mutants}/same_included.QASM": QASM2.replace("h q;", 'include "h.inc";').encode(),
        f"{mutants}/h.inc": b"h q;",
        f"{mutants}/.DS_Store": b"\0\1",
        f"{mutants}/._same_two.qasm": b"\0\5",
        f"__MACOSX/{mutants}/same_two.qasm": b"\0\5",
    }
    path = tmp_path / f"corpus.{kind}"
    if kind == "folder":
        for name, content in members.items():
            write(content, f"{path.name}/{name}")
    elif kind == "ZIP":
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    else:
        with tarfile.open(path, "w:gz" if kind == "tar.gz" else "w") as archive:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        if kind == "tar.zst":
            path.write_bytes(zstd(path.read_bytes()))
    rows = [
        (row["program"], row["mutant"], row["class"], row["verdict"]) for row in dedup_rows(path)
    ]
    others, same = (
        ["binary", "script", "three", "two"],
        ["binary", "included", "script", "three", "two"],
    )
    assert rows == [
        *(("p", f"other_{name}", "1", "distinct") for name in others),
        *(("p", f"same_{name}", "0", "equivalent") for name in same),
    ]


def test_mutants_with_no_original(write, tmp_path, dedup_rows):
    write(SCRIPT, "Mutated_programs/Mutants_p/m.py")
    [row] = dedup_rows(tmp_path)
    assert row["verdict"] == "error"
    assert "Origin_programs" in row["detail"]


def run(*arguments, stdin):
    command = [sys.executable, "-m", "qcanon", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.mark.parametrize("name", ["two.qasm", "script.py", "binary.qpy"])
def test_hash_of_standard_input(name):
    assert run("hash", "-", stdin=files()[name]) == (0, f"{qcanon.hash(circuit())}  <stdin>\n", "")


def test_standard_input_in_compare_and_dedup(write):
    path, other = write(QASM2), files(True)["two.qasm"]
    assert run("compare", path, "-", stdin=other)[0] == 1
    [row] = csv.DictReader(run("dedup", "-", "--original", path, stdin=other)[1].splitlines())
    assert (row["path"], row["verdict"]) == ("<stdin>", "distinct")
    [row] = csv.DictReader(run("dedup", path, "--original", "-", stdin=other)[1].splitlines())
    assert (row["program"], row["verdict"]) == ("<stdin>", "distinct")


@pytest.mark.parametrize(
    ("arguments", "stdin", "words"),
    [
        (["compare", "-", "-"], b"", "only once"),
        (["dedup", "-"], b"PK\x03\x04", "<stdin>: an archive"),
        (["hash", "-"], b"import qiskit\nwhile 1: pass", "<stdin>:2:1: "),
    ],
)
def test_faults_in_standard_input(arguments, stdin, words):
    status, _, errors = run(*arguments, stdin=stdin)
    assert status == 2
    assert words in errors
