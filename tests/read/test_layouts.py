"""Where circuits are found, how they are paired, and what a bad one costs."""

import zipfile
from pathlib import Path
from random import Random

import pytest

import qcanon
from circuits import edited, program, random_gates

BELL, FLIP = program(2, "h q[0]; cx q[0],q[1];"), program(2, "x q[0];")
IDLE = program(2, "t q[1]; h q[0]; cx q[0],q[1];")

# The same two mutants under two originals, so that a wrong pairing changes the verdicts.
CORPUS = {
    "Origin_programs/bell.qasm": BELL,
    "Origin_programs/flip.qasm": FLIP,
    "Mutated_programs/Mutants_bell/a.qasm": IDLE,
    "Mutated_programs/Mutants_bell/b.qasm": FLIP,
    "Mutated_programs/Mutants_flip/a.qasm": IDLE,
    "Mutated_programs/Mutants_flip/b.qasm": FLIP,
}
PAIRED = [
    ("bell", "a", "0", "equivalent"),
    ("bell", "b", "1", "unknown"),
    ("flip", "a", "1", "unknown"),
    ("flip", "b", "0", "equivalent"),
]


@pytest.fixture
def folder(write, tmp_path):
    def make(files, name="corpus"):
        for path, content in files.items():
            write(content, f"{name}/{path}")
        return tmp_path / name

    return make


@pytest.fixture
def archive(tmp_path):
    def make(files, name="corpus", compression=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w", compression) as file:
            for path, content in files.items():
                file.writestr(path, content)
        return tmp_path / f"{name}.zip"

    return make


@pytest.fixture(params=["folder", "archive"])
def pack(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def rows_of(dedup_rows):
    return lambda *inputs, **options: dedup_rows(list(inputs), method="hash", **options)


def brief(rows):
    return [(row["program"], row["mutant"], row["class"], row["verdict"]) for row in rows]


def under(prefix, files):
    return {prefix + path: content for path, content in files.items()}


@pytest.mark.parametrize("prefix", ["", "study/", "deep/er/études, 2/"])
def test_pairing_at_any_depth(pack, rows_of, prefix):
    corpus = pack(under(prefix, CORPUS))
    rows = rows_of(corpus)
    assert brief(rows) == PAIRED
    assert Path(rows[0]["path"]) == corpus / prefix / "Mutated_programs/Mutants_bell/a.qasm"


def test_files_named_one_by_one(folder, rows_of):
    corpus = folder(CORPUS)
    assert brief(rows_of(*(corpus / path for path in reversed(CORPUS)))) == PAIRED


def test_originals_and_mutants_from_different_inputs(folder, archive, rows_of):
    files = list(CORPUS.items())
    assert brief(rows_of(archive(dict(files[2:])), folder(dict(files[:2])))) == PAIRED


def test_a_file_reached_twice_has_one_row(folder, rows_of):
    corpus = folder(CORPUS)
    assert brief(rows_of(corpus, corpus / "Mutated_programs")) == PAIRED


def test_programs_of_one_name_keep_their_own_originals(pack, rows_of):
    other = CORPUS | {"Origin_programs/bell.qasm": FLIP}
    rows = rows_of(pack(under("one/", CORPUS) | under("two/", other)))
    found = [row for row in rows if "bell" in row["program"] and row["verdict"] == "equivalent"]
    assert [(Path(row["path"]).parts[-4], row["program"], row["mutant"]) for row in found] == [
        ("one", "bell", "a"),
        ("two", "bell#2", "b"),
    ]


def test_other_files_are_passed_over(pack, rows_of):
    litter = ["README.md", "__MACOSX/x.qasm", "Mutated_programs/Mutants_bell/._a.qasm"]
    assert brief(rows_of(pack(CORPUS | dict.fromkeys(litter, "no circuit")))) == PAIRED


def test_original_option(pack, write, rows_of):
    rows = rows_of(pack({"a.qasm": IDLE, "in/b.qasm": FLIP}), original=write(BELL, "bell.qasm"))
    assert brief(rows) == PAIRED[:2]


def test_the_original_is_not_its_own_mutant(folder, rows_of):
    corpus = folder({"a.qasm": IDLE, "b.qasm": FLIP, "bell.qasm": BELL})
    assert brief(rows_of(corpus, original=corpus / "bell.qasm")) == PAIRED[:2]


def test_without_an_original_circuits_are_only_grouped(pack, rows_of):
    rows = rows_of(pack({"a.qasm": BELL, "b.qasm": FLIP, "c.qasm": IDLE}))
    assert brief(rows) == [("", "a", "1", ""), ("", "b", "2", ""), ("", "c", "1", "")]


def test_includes_within_a_corpus(pack, rows_of):
    including = program(2, 'include "../lib/flip.inc"; flip q[0];')
    files = {"in/a.qasm": including, "in/b.qasm": FLIP, "lib/flip.inc": "gate flip a { x a; }"}
    assert [row["class"] for row in rows_of(pack(files))] == ["1", "1"]


def test_a_corpus_with_no_circuits_is_refused(pack, rows_of):
    with pytest.raises(qcanon.QcanonError, match="no circuits were found"):
        rows_of(pack({"README.md": ""}))


def test_a_malformed_mutant_costs_only_its_row(pack, rows_of):
    rows = rows_of(
        pack(CORPUS | {"Mutated_programs/Mutants_bell/ab.qasm": program(2, "  cx q[0];")})
    )
    bad = rows.pop(1)
    assert (bad["verdict"], bad["hash"], bad["class"]) == ("error", "", "")
    assert bad["detail"].startswith(f"{bad['path']}:5:3: cx takes 2 qubits but got 1")
    assert brief(rows) == PAIRED


@pytest.mark.parametrize(
    ("original", "message"),
    [
        ({"Origin_programs/bell.qasm": program(2, "nope q;")}, "bell.qasm:5:1: the gate 'nope'"),
        ({}, "Mutants_bell has no original; add Origin_programs/bell.qasm, or pass --original"),
    ],
    ids=["malformed", "missing"],
)
def test_a_bad_original_costs_only_its_program(pack, rows_of, original, message):
    rows = rows_of(pack(dict(list(CORPUS.items())[1:]) | original))
    assert all(row["verdict"] == "error" and message in row["detail"] for row in rows[:2])
    assert brief(rows[2:]) == PAIRED[2:]


def test_outcomes_need_an_original_that_measures(folder, rows_of):
    corpus = folder(CORPUS)
    rows = rows_of(corpus, level="outcome")
    assert [row["verdict"] for row in rows] == ["error"] * 4
    assert all("--measurements all" in row["detail"] for row in rows)
    assert brief(rows_of(corpus, level="outcome", measurements="all")) == PAIRED


def test_a_zip_member_with_a_wrong_checksum(archive, rows_of):
    """The damaged text is a valid circuit, so only the checksum can tell."""
    extra = {"Mutated_programs/Mutants_flip/c.qasm": program(2, "y q[0];")}
    path = archive(CORPUS | extra, compression=zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"y q[0];", b"x q[0];"))
    *rows, bad = rows_of(path)
    assert brief(rows) == PAIRED
    assert bad["verdict"] == "error"
    assert "c.qasm: the zip archive is damaged (wrong checksum)" in bad["detail"]


def test_a_zip_member_compressed_in_another_way(archive, rows_of):
    path = archive(CORPUS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_BZIP2) as file:
        file.writestr("Mutated_programs/Mutants_flip/c.qasm", FLIP)
    *rows, bad = rows_of(path)
    assert brief(rows) == PAIRED
    assert "pack it again with plain zip" in bad["detail"]


def test_a_truncated_zip_costs_one_row(archive, folder, rows_of):
    path = archive(CORPUS)
    path.write_bytes(path.read_bytes()[:500])
    bad, *rows = rows_of(path, folder(CORPUS))
    assert "corpus.zip: the zip archive is damaged" in bad["detail"]
    assert brief(rows) == PAIRED


def test_damage_anywhere_in_a_zip_never_changes_a_hash(archive, rows_of):
    path = archive(CORPUS)
    whole, hashes = path.read_bytes(), {row["hash"] for row in rows_of(path)}
    errors = 0
    for at in range(0, len(whole), 3):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            rows = rows_of(path)
        except qcanon.QcanonError:
            continue
        assert {row["hash"] for row in rows} <= hashes | {""}
        errors += any(row["verdict"] == "error" for row in rows)
    assert errors >= 100


def test_rows_do_not_depend_on_jobs_or_packing(folder, archive, rows_of):
    rng, files = Random(0), {}
    for name in "abcd":
        gates = random_gates(rng, 4, 10)
        files[f"Origin_programs/{name}.qasm"] = program(4, gates)
        for k in range(100):
            text = program(4, edited(rng, gates, 4))
            files[f"Mutated_programs/Mutants_{name}/{k}.qasm"] = text
    shuffled = archive(dict(rng.sample(sorted(files.items()), len(files))))
    rows = rows_of(shuffled, jobs=1)
    assert len(rows) == 400
    for jobs in (2, 7):
        assert rows_of(shuffled, jobs=jobs) == rows
    loose = rows_of(folder(files))
    nowhere = {"path": "", "original": ""}
    assert [row | nowhere for row in loose] == [row | nowhere for row in rows]
