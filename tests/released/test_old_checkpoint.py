"""A checkpoint that version 0.1.0 wrote is reused, but for the pieces that could be wrong."""

import csv
import shutil
from pathlib import Path

import pytest

from qcanon.equivalence.sharded.shards import Shard
from qcanon.execution.checkpoint import Checkpoint

HERE = Path(__file__).parent
OUTCOME = {"level": "outcome", "measurements": "all"}


def released_rows(name):
    with open(HERE / name, newline="") as file:
        return list(csv.DictReader(file))


def assert_same(rows, released, but=()):
    """Compares the released columns, except in the rows of errors and of the programs in `but`."""
    for row, old in zip(rows, released, strict=True):
        if old["verdict"] != "error" and old["program"] not in but:
            assert {name: row[name] for name in old} == old | {"path": str(Path(old["path"]))}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(HERE)
    return shutil.copytree("checkpoint", tmp_path / "checkpoint")


@pytest.fixture
def resume(folder, dedup_rows, monkeypatch):
    """Gives the rows of a run from the checkpoint, and the programs that it worked on again."""
    redone, run = set(), Shard.run

    def noting(shard, corpus, *arguments):
        for program, mutants in shard.parts:
            # A mutant in error is never kept, and is read again in every run.
            if any("broken" not in corpus.paths(program)[mutant] for mutant in mutants):
                redone.add(corpus.programs()[program][0])
        return run(shard, corpus, *arguments)

    def resume(**options):
        redone.clear()
        return dedup_rows("corpus", checkpoint=folder, **options), set(redone)

    monkeypatch.setattr(Shard, "run", noting)
    return resume


def test_hash_pieces_are_reused(resume):
    rows, redone = resume(method="hash")
    assert redone == set()
    assert_same(rows, released_rows("hash.csv"))


def test_tbe_pieces_are_reused(folder, dedup_rows, monkeypatch):
    def refuse(tasks):
        pytest.fail(f"{len(tasks)} tasks were to be transpiled again")

    released = released_rows("tbe.csv")
    # The pieces belong to the Qiskit that made them, whichever is installed now.
    monkeypatch.setattr("qiskit.__version__", released[0]["qiskit"])
    rows = dedup_rows("corpus", method="tbe", checkpoint=folder, executor=refuse)
    for row in released:
        del row["verified"], row["distance"], row["detail"]
    assert_same(rows, released)


def test_sound_full_pieces_give_the_released_rows(resume):
    assert_same(resume()[0], released_rows("full.csv"), but=["borderline"])


@pytest.mark.parametrize(
    ("options", "suspect"),
    [
        # `borderline` has 26 qubits and a distance of twice the tolerance. `copied` has two mutants
        # with one hash and one small distance: by a window at `state`, by simulation at `outcome`.
        ({}, {"borderline"}),
        ({"level": "unitary"}, {"borderline", "copied"}),
        (OUTCOME, {"borderline", "copied"}),
        ({"tolerance": 1e-10}, {"borderline", "copied", "plain"}),
    ],
)
def test_only_suspect_full_pieces_are_done_again_and_only_once(resume, options, suspect):
    rows, redone = resume(**options)
    assert redone == suspect
    assert resume(**options) == (rows, set())


def test_the_latest_revision_wins_whatever_the_names_of_the_pieces(tmp_path, monkeypatch):
    checkpoint = Checkpoint(tmp_path)
    for revision in (3, 9, 1, 7, 5):
        monkeypatch.setattr("qcanon.execution.checkpoint.REVISION", revision)
        checkpoint.save("key", {"rows": [revision]})
    assert checkpoint.load("key") == {"revision": 9, "rows": [9]}
