"""No circuit is lost, stale or misread for the folder or archive that it lies in."""

import gzip
import io
import os
import struct
import subprocess
import sys
import tarfile
import warnings
import zipfile
import zlib

import pytest

import qcanon
from circuits import program
from qcanon.errors import QcanonWarning

X, H, Y = (program(1, f"{gate} q[0];") for gate in "xhy")
ORIGINAL, MUTANTS = "Origin_programs/p.qasm", "Mutated_programs/Mutants_p"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes, and links")


def packed(kind, members):
    file = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(file, "w") as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name, text in members:
                archive.writestr(name, text)
    else:
        with tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as archive:
            for name, text in members:
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
    return file.getvalue()


@pytest.fixture
def pack(write, tmp_path):
    def pack(kind, *members):
        if kind != "folder":
            return write(packed(kind, members), f"c.{kind}")
        for name, text in members:
            write(text, f"c/{name}")
        return tmp_path / "c"

    return pack


def verdicts(corpus, **options):
    results = qcanon.dedup(corpus, **options)
    return list(zip(results.mutant, results.verdict, strict=True))


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "qcanon", *arguments], capture_output=True)


@pytest.mark.parametrize("kind", ["zip", "tar", "folder"])
@pytest.mark.parametrize("separator", ["/", "\\"])
@pytest.mark.parametrize("include", ["g.inc", "./g.inc", "lib/g.inc", "lib\\g.inc"])
def test_includes_whatever_the_separators(pack, kind, separator, include):
    using, file = program(1, f'include "{include}"; g q[0];'), include.replace("\\", "/")
    members = {
        ORIGINAL: using,
        f"Origin_programs/{file}": "gate g a { x a; }",
        f"{MUTANTS}/m.qasm": using,
        f"{MUTANTS}/{file}": "gate g a { h a; }",
        file: "gate g a { y a; }",
    }
    named = ((os.path.normpath(name).replace("/", separator), t) for name, t in members.items())
    assert verdicts(pack(kind, *named)) == [("m", "distinct")]


@pytest.mark.parametrize("include", ["/g.inc", "../g.inc"])
def test_an_include_outside_the_archive_is_not_found_inside(pack, include):
    corpus = pack("zip", ("m.qasm", program(1, f'include "{include}";')), ("g.inc", ""))
    assert "cannot find the include file" in qcanon.dedup(corpus).detail[0]


@pytest.mark.parametrize("kind", ["zip", "tar"])
@pytest.mark.parametrize("again", ["{}/m.qasm", "./{}/m.qasm", "{}//m.qasm", "{}\\m.qasm"])
def test_the_last_member_of_a_name_wins(pack, recwarn, kind, again):
    members = (ORIGINAL, H), (f"{MUTANTS}/m.qasm", X), (ORIGINAL, X), (again.format(MUTANTS), H)
    assert verdicts(pack(kind, *members)) == [("m", "distinct")]
    assert any("repeats names" in str(one.message) for one in recwarn) == (kind == "zip")


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_tar_cut_anywhere_is_an_error(write, compress):
    whole = packed("tar", [("a.qasm", X), ("notes", "n" * 600), ("b.qasm", H)])
    for length in [*range(0, 4096, 256), 520]:
        [detail] = qcanon.dedup(write(compress(whole[:length]), "c.tar")).detail
        assert "ends early" in detail
    assert len(qcanon.dedup(write(compress(whole[:4096]), "c.tar"))) == 2


def test_a_tar_that_goes_on_after_its_end(write):
    with pytest.warns(QcanonWarning, match="goes on after its end mark"):
        qcanon.dedup(write(packed("tar", [("a.qasm", X)]) * 2, "c.tar"))


@pytest.mark.parametrize("magic", [0x184D2A50, 0x184D2A5F])
def test_skippable_zstd_frames(write, magic):
    tar = packed("tar", [(ORIGINAL, X), (f"{MUTANTS}/m.qasm", X)])
    frames = (
        struct.pack("<II4x", magic, 4)
        + b"\x28\xb5\x2f\xfd\x00\x38"
        + (len(part) << 3 | 1).to_bytes(3, "little")
        + part
        for part in (tar[:700], tar[700:])
    )
    assert verdicts(write(b"".join(frames), "c.tar.zst")) == [("m", "equivalent")]


def test_zip_names_in_code_page_437(write):
    content = packed("zip", [("m#.qasm", X), ("m$.qasm", H)])
    content = content.replace(b"m#.", b"m\x84.").replace(b"m$.", b"m\x94.")
    assert list(qcanon.dedup(write(content, "c.zip")).mutant) == ["mä", "mö"]


@pytest.mark.parametrize(("stands_for", "name"), [(b"m_.qasm", "mπ"), (b"renamed", "m_")])
def test_the_unicode_path_field(pack, stands_for, name):
    member, field = zipfile.ZipInfo("m_.qasm"), "mπ.qasm".encode()
    member.extra = struct.pack("<HHBI", 0x7075, 5 + len(field), 1, zlib.crc32(stands_for)) + field
    assert list(qcanon.dedup(pack("zip", (member, X))).mutant) == [name]


@pytest.mark.parametrize("at", [6, 8, 14, 18, 22, 30])
@pytest.mark.parametrize("name", ["a.qasm", "a.txt"])
def test_a_zip_whose_directory_disagrees_with_a_header(write, name, at):
    content = bytearray(packed("zip", [(name, X), ("b.qasm", H)]))
    content[at] ^= 1
    assert "directory disagrees with the header" in qcanon.dedup(write(content, "c.zip")).detail[0]


def test_a_zip_whose_directory_lacks_a_member(write):
    content = bytearray(packed("zip", [("a.qasm", X)]))
    content[-14] = content[-12] = 2
    assert "lists 1 of 2 members" in qcanon.dedup(write(content, "c.zip")).detail[0]


@pytest.mark.parametrize("zip64", [False, True])
def test_a_streamed_zip(write, zip64):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    for file in (Pipe(), io.BytesIO()):
        with (
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open("a.qasm", "w", force_zip64=zip64) as member,
        ):
            member.write(X.encode())
        assert qcanon.dedup(write(file.getvalue(), "c.zip")).summary.errors == 0


@pytest.mark.parametrize(("kind", "inner"), [("zip", "zip"), ("tar", "tgz"), ("folder", "tar.xz")])
def test_each_archive_that_is_not_read_is_named(pack, kind, inner):
    corpus = pack(kind, ("a.qasm", X), (f"one.{inner}", ""), (f"two.{inner}", ""), (".x.zip", ""))
    with pytest.warns(QcanonWarning) as heard:
        qcanon.dedup(corpus)
    named = [str(one.message).partition(" is not read")[0] for one in heard]
    assert named == [str(corpus / f"{name}.{inner}") for name in ("one", "two")]


@linux
def test_a_dangling_link_is_an_error_only_if_it_is_named_as_a_circuit(pack):
    corpus = pack("folder", ("a.qasm", X))
    for name in ("latest", ".#a.qasm", "lost.qasm"):
        (corpus / name).symlink_to("nowhere")
    assert verdicts(corpus) == [("a", ""), ("lost", "error")]


@linux
@pytest.mark.parametrize("kind", ["folder", "tar"])
def test_names_that_are_not_utf8(pack, dedup_rows, tmp_path, kind):
    names = [os.fsdecode(name) for name in (b"m\xe8.qasm", b"m\xe9.qasm")]
    corpus = pack(kind, (ORIGINAL, X), (f"{MUTANTS}/{names[0]}", H), (f"{MUTANTS}/{names[1]}", Y))
    results, rows = qcanon.dedup(corpus, level="unitary"), dedup_rows(corpus, level="unitary")
    assert list(results.path) == results.unique() == [f"{corpus}/{MUTANTS}/{n}" for n in names]
    assert [row["mutant"] for row in rows] == ["m\ufffdE8", "m\ufffdE9"]
    for row, path in zip(rows, results.path, strict=True):
        assert {qcanon.hash(one, level="unitary") for one in (row["path"], path)} == {row["hash"]}
    results.write(tmp_path / "r.csv")
    for source in (results, tmp_path / "r.csv"):
        assert [bool(one.witness) for one in qcanon.report(source).survivors] == [True, True]
    assert run("report", tmp_path / "r.csv", "-o", tmp_path / "r.html").returncode == 0


@linux
@pytest.mark.parametrize("kind", ["folder", "zip", "tar"])
def test_what_unique_lists_can_be_given_back(pack, tmp_path, kind):
    names = ['=a, "b"', "line\nfeed", "é" if kind == "zip" else os.fsdecode(b"\xe8")]
    mutants = [
        (f"{MUTANTS}/{name}.qasm", program(1, f"rx({angle}) q[0];"))
        for angle, name in enumerate(names)
    ]
    corpus = pack(kind, (ORIGINAL, X), *mutants)
    results = qcanon.dedup(corpus)
    run("dedup", corpus, "--unique", tmp_path / "left")
    listed = (tmp_path / "left").read_bytes().splitlines()
    assert listed[::2] == [os.fsencode(corpus / name) for name, _ in mutants[::2]]
    assert [line[:35] for line in run("hash", *listed).stdout.splitlines()] == [
        digest.encode() for digest in results.hash
    ]
    assert run("compare", corpus / ORIGINAL, listed[1]).returncode == 1
    paths = list(map(os.fsdecode, listed))
    assert verdicts(paths) == verdicts(paths, original=corpus / ORIGINAL) == verdicts(corpus)


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_a_member_as_the_original(pack, kind):
    corpus = pack(kind, ("a.qasm", X), ("b.qasm", H))
    results = qcanon.dedup(corpus, original=corpus / "a.qasm")
    assert list(results.mutant) == ["b"]
    assert qcanon.report(results).survivors[0].witness
    with pytest.raises(qcanon.QcanonError, match="the archive has no circuit of that name"):
        qcanon.hash(corpus / "c.qasm")
