"""No output replaces a file that its run reads, however that file is reached."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
ORIGINAL = "corpus/Origin_programs/p.qasm"
MUTANT = "corpus/Mutated_programs/Mutants_p/m.qasm"
INCLUDED = "corpus/Origin_programs/inner.txt"
REFUSAL = "is both an input and an output"


@pytest.fixture(autouse=True)
def files(write, tmp_path, monkeypatch):
    """Sets up a corpus, and sees afterwards that nothing in it has changed."""
    monkeypatch.chdir(tmp_path)
    write(f'{HEAD}include "outer.inc";\nqreg q[2];\nmine q[0];\n', ORIGINAL)
    write('include "inner.txt";\n', "corpus/Origin_programs/outer.inc")
    write("gate mine a { h a; }\n", INCLUDED)
    write(f"{HEAD}qreg q[2];\nx q[0];\n", MUTANT)
    write(f"{HEAD}qreg q[2];\ny q[0];\n", "elsewhere/far.json")
    Path(MUTANT).with_name("linked.qasm").symlink_to(tmp_path / "elsewhere/far.json")
    Path("link.json").symlink_to(MUTANT)
    os.link(ORIGINAL, "hard.json")
    with zipfile.ZipFile("corpus/more.zip", "w") as archive:
        archive.writestr("Origin_programs/z.qasm", Path(MUTANT).read_text())
        archive.writestr("Mutated_programs/Mutants_z/m.qasm", f"{HEAD}qreg q[2];\n")
    write("00\n", "labels.json")
    write("0 1\n", "edges.zip")
    write("program,mutant,killed\np,m,false\n", "kills/kills.csv")
    qcanon.dedup("corpus").write("results.csv")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    yield
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "line",
    [
        *(f"dedup corpus -o {one}" for one in (ORIGINAL, MUTANT, INCLUDED, "corpus/more.zip")),
        *(f"dedup corpus -o {one}" for one in ("link.json", "hard.json", "elsewhere/far.json")),
        f"dedup corpus --unique {MUTANT}",
        f"dedup corpus/Mutated_programs -o {ORIGINAL}",
        "dedup corpus/more.zip/Mutated_programs/Mutants_z/m.qasm -o corpus/more.zip",
        "dedup corpus --method tbe --coupling edges.zip -o edges.zip",
        f"stability corpus -o {MUTANT}",
        f"sample {ORIGINAL} -o {INCLUDED}",
        f"sample {ORIGINAL} --arm a --coupling edges.zip -o edges.zip",
        "suite corpus -o link.json",
        "suite corpus --inputs labels.json -o labels.json",
        "mutate corpus -o corpus/more.zip",
        f"mutate {MUTANT} --coupling edges.zip -o edges.zip",
        *(f"report results.csv -o {one}" for one in (ORIGINAL, MUTANT, "corpus/more.zip")),
        "report results.csv --kills kills -o kills/kills.csv",
    ],
)
def test_commands(line):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 2 and REFUSAL in result.stderr


@pytest.mark.parametrize(
    "call",
    [
        lambda: qcanon.dedup("corpus").write(MUTANT),
        lambda: qcanon.dedup("corpus").write(Path(INCLUDED)),
        lambda: qcanon.dedup("corpus", inputs=Path("labels.json")).write("labels.json"),
        lambda: qcanon.suite("corpus", "elsewhere/far.json"),
        lambda: qcanon.suite("corpus").write("link.json"),
        lambda: qcanon.report("results.csv", "results.csv"),
        lambda: qcanon.report("results.csv", kills="kills").write("kills/kills.csv"),
        lambda: qcanon.report(qcanon.dedup("corpus")).write(ORIGINAL),
        lambda: qcanon.mutate("corpus", "corpus/more.zip"),
    ],
)
def test_python(call):
    with pytest.raises(qcanon.QcanonError, match=REFUSAL):
        call()


def test_what_another_run_has_read_may_be_replaced():
    shutil.copy("results.csv", "corpus/results.csv")
    qcanon.report("corpus/results.csv")
    qcanon.dedup("corpus", level="unitary").write("corpus/results.csv")
    assert ",unitary," in Path("corpus/results.csv").read_text()
