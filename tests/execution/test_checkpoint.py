"""A checkpoint saves work and never changes a row."""

import shutil
import signal
import subprocess
import sys

import pytest
from qiskit import QuantumCircuit

import qcanon
from qcanon import _core
from qcanon.transpiler import digest
from qcanon.transpiler.tasks import Lost

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\n'
QUICK = {"optimization_level": 0}
methods = pytest.mark.parametrize("method", ["full", "hash"])
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")

KILLED = """
import os, pathlib, signal, sys, qcanon
corpus, method, folder = sys.argv[1:]

def progress(done, total):
    if any(pathlib.Path(folder).glob("*/*.piece")):
        os.kill(os.getpid(), signal.SIGKILL)

qcanon.dedup(corpus, method=method, checkpoint=folder, jobs=1, progress=progress)
"""
FULL_DISK = """
import resource, qcanon.cli
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
qcanon.cli.main()
"""


def python(*arguments):
    command = [sys.executable, "-B", "-c", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "checkpoint"


@pytest.fixture
def resume(csv_of, folder, monkeypatch):
    """Checks a checkpointed run against a plain one. Gives the number of mutants that it did."""

    def resume(corpus, **options):
        expected, counts, dedup = csv_of(corpus, **options), [], _core.dedup

        def counting(part, *arguments):
            counts.append(len(part))
            return dedup(part, *arguments)

        with monkeypatch.context() as patch:
            patch.setattr(_core, "dedup", counting)
            assert csv_of(corpus, checkpoint=folder, jobs=1, **options) == expected
        return sum(counts)

    return resume


@pytest.fixture
def retranspile(csv_of, folder):
    """The same for runs that transpile, here in this process. It counts originals too."""

    def retranspile(corpus, **options):
        counts = []

        def executor(tasks):
            for position, task in enumerate(tasks):
                counts.append(len(task.mutants))
                yield position, digest.run(task, task.inputs.open())

        expected = csv_of(corpus, executor=executor, **options)
        counts.clear()
        assert csv_of(corpus, executor=executor, checkpoint=folder, **options) == expected
        return sum(counts)

    return retranspile


@methods
def test_only_errors_are_done_again_even_after_a_move(make_corpus, resume, method):
    corpus = make_corpus(3)
    assert resume(corpus, method=method) == 73
    assert resume(corpus, method=method) == 1
    assert resume(corpus.rename(corpus.with_name("moved")), method=method) == 1


@pytest.mark.parametrize(("method", "cost"), [("full", 25), ("hash", 1)])
def test_a_grown_corpus_pays_for_what_is_new(make_corpus, resume, write, method, cost):
    resume(make_corpus(2), method=method)
    corpus = make_corpus(3)
    assert resume(corpus, method=method) == 1 + 24
    # It sorts first, and so renumbers its program's classes.
    write(HEAD + "y q[1];", "corpus/Mutated_programs/Mutants_p1/a.qasm")
    assert resume(corpus, method=method) == 1 + cost


@pytest.mark.parametrize(("method", "cost"), [("full", 24), ("hash", 1)])
def test_changed_files_and_options_are_done_again(make_corpus, resume, write, method, cost):
    corpus = make_corpus(2)
    resume(corpus, method=method)
    write(HEAD + "y q[1];", "corpus/Mutated_programs/Mutants_p1/m00.qasm")
    assert resume(corpus, method=method) == 1 + cost
    write(HEAD + "y q[1];", "corpus/Origin_programs/p1.qasm")
    assert resume(corpus, method=method) == 1 + 24
    for options in ({"level": "unitary"}, {"tolerance": 1e-3}, {"relabel": True}):
        assert resume(corpus, method=method, **options) == 49


def test_another_budget_or_format_is_done_again(make_corpus, resume, monkeypatch):
    corpus = make_corpus(1)
    resume(corpus, budget=0)
    assert resume(corpus) == 25
    monkeypatch.setattr("qcanon.execution.checkpoint.FORMAT", 0)
    assert resume(corpus) == 25


@methods
def test_a_changed_include_is_noticed(write, resume, method):
    mutant, original = write(HEAD + 'include "g.inc"; g q[0];'), write(HEAD + "x q[0];")
    for gate, cost in (("x", 1), ("x", 0), ("h", 1)):
        write(f"gate g a {{ {gate} a; }}", "g.inc")
        assert resume(mutant, original=original, method=method) == cost


@methods
def test_corpora_without_a_sound_original_and_circuits(make_corpus, resume, write, method):
    corpus = make_corpus(2)
    loose = shutil.copytree(corpus / "Mutated_programs/Mutants_p0", corpus.with_name("loose"))
    write("nonsense", "corpus/Origin_programs/p1.qasm")
    circuit = QuantumCircuit(2)
    circuit.h(0)
    assert resume([corpus, loose, circuit], method=method) == 75
    assert resume([corpus, loose, circuit], method=method) == 2 + 24


@methods
def test_a_missing_original_is_not_the_same_as_none(write, resume, tmp_path, method):
    mutant = write(HEAD + "x q[0];")
    assert resume(mutant, method=method) == 1
    assert resume(mutant, original=tmp_path / "missing.qasm", method=method) == 1


@methods
@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "misplaced"])
def test_a_damaged_piece_is_done_again(make_corpus, resume, folder, method, damage):
    corpus = make_corpus(2)
    resume(corpus, method=method)
    pieces = sorted(folder.glob("*/*.piece"))
    whole = pieces[0].read_bytes()
    damaged = {
        "empty": b"",
        "cut": whole[:-9],
        "flipped": whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:],
        "misplaced": pieces[-1].read_bytes(),
    }
    pieces[0].write_bytes(damaged[damage])
    assert 1 < resume(corpus, method=method) < 49
    assert resume(corpus, method=method) == 1


@methods
def test_a_file_that_changes_in_mid_run_is_not_kept(write, resume, folder, method):
    mutant, original = write(HEAD + "x q[0];"), write(HEAD + "x q[0];")

    def change(done, total):
        mutant.write_text(HEAD + "h q[0];")

    qcanon.dedup(mutant, original=original, method=method, checkpoint=folder, progress=change)
    mutant.write_text(HEAD + "x q[0];")
    assert resume(mutant, original=original, method=method) == 1


@posix
@methods
def test_a_killed_run_resumes(make_corpus, resume, folder, method):
    corpus = make_corpus(4)
    assert python(KILLED, corpus, method, folder).returncode == -signal.SIGKILL
    assert 1 < resume(corpus, method=method) < 97


@posix
def test_a_killed_transpiling_run_resumes(make_corpus, retranspile, folder):
    corpus = make_corpus(2)
    assert python(KILLED, corpus, "tbe", folder).returncode == -signal.SIGKILL
    assert retranspile(corpus, method="tbe") == 25


def test_transpiling_pays_for_new_circuits_and_seeds(make_corpus, retranspile, write):
    corpus, options = make_corpus(1), {"method": "hash", "transpile": True, **QUICK}
    assert retranspile(corpus, **options) == 25
    assert retranspile(corpus, **options) == 0
    write(HEAD + "y q[1];", "corpus/Mutated_programs/Mutants_p0/a.qasm")
    assert retranspile(corpus, **options) == 1
    assert retranspile(corpus, seed=[0, 1], **options) == 26
    assert retranspile(corpus, method="tbe", **QUICK) == 26


def test_stability_pays_for_new_seeds(make_corpus, retranspile):
    corpus = make_corpus(1)
    assert retranspile(corpus, run=qcanon.stability, seeds=2, **QUICK) == 50
    assert retranspile(corpus, run=qcanon.stability, seeds=3, **QUICK) == 25


def test_what_a_dead_worker_lost_is_not_kept(make_corpus, retranspile, folder):
    def dying(tasks):
        yield from enumerate([Lost("died")] * len(tasks))

    corpus = make_corpus(1)
    results = qcanon.dedup(corpus, method="tbe", executor=dying, checkpoint=folder, **QUICK)
    assert results.summary.errors == 25
    assert retranspile(corpus, method="tbe", **QUICK) == 25


@posix
@pytest.mark.parametrize(("programs", "culprit"), [(3, ".piece"), (2, "results.csv")])
def test_a_full_disk_leaves_earlier_results_whole(
    make_corpus, resume, folder, write, tmp_path, programs, culprit
):
    resume(make_corpus(2))
    corpus, output = make_corpus(programs), write("earlier results", "results.csv")
    before = files(tmp_path)
    run = python(FULL_DISK, "dedup", corpus, "--checkpoint", folder, "-o", output)
    assert run.returncode == 2
    assert run.stderr.endswith(f"{culprit}: cannot be written: File too large\n")
    assert files(tmp_path) == before
    assert resume(corpus) == 1 + 24 * (programs - 2)


def test_a_checkpoint_must_be_a_folder(make_corpus, write):
    with pytest.raises(qcanon.QcanonError, match="cannot be made a checkpoint folder"):
        qcanon.dedup(make_corpus(1), checkpoint=write("a file"))


def test_dask_is_needed_only_for_a_cluster(make_corpus, folder):
    script = "import sys; sys.modules.update(dask=None, distributed=None); import qcanon.cli as c"
    command = (f"{script}; c.main()", "dedup", make_corpus(2) / "Mutated_programs/Mutants_p1")
    original = ("--original", command[-1] / "m00.qasm")
    assert python(*command, *original, "--checkpoint", folder).returncode == 0
    refused = python(*command, "--scheduler", "tcp://127.0.0.1:0")
    assert (refused.returncode, "qcanon[dask]" in refused.stderr) == (2, True)


@methods
def test_work_is_reused_only_for_the_same_inputs_and_qubits(resume, make_corpus, write, method):
    corpus, inputs = make_corpus(1), write("01\n+0\n", "inputs.txt")

    def redone(**options):
        # The mutant that cannot be read is always tried again.
        return resume(corpus, method=method, **options) > 1

    questions = [{}, {"inputs": "basis"}, {"inputs": "basis:0"}, {"observe": 0}, {"inputs": inputs}]
    assert [redone(**options) for options in questions * 2] == [True] * 5 + [False] * 5
    assert not redone(inputs="zero")
    assert not redone(inputs=["+0", "01"])
    inputs.write_text("01\n+1\n")
    assert redone(inputs=inputs)
