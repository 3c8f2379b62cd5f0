"""`stability`: its counts and risks, and the processes that it runs."""

import io

import pytest

import qcanon
from qcanon.transpiler.tasks import Digest

# Run by each worker as it starts.
NOTE_HASH_SEED = """
import os
with open(os.environ["HASH_SEEDS"], "a") as file:
    print(os.environ["PYTHONHASHSEED"], file=file)
"""


def test_counts_and_risks_of_known_matches(program):
    by_text = {None: range(4), 0: range(4), 1: [0, 2], 2: [3], 3: []}

    def scripted(tasks):
        def digests(mutant, seed):
            text = "same" if seed in by_text[mutant] else f"own {mutant}"
            return {"tbe": Digest(text), "hash": Digest("own" if mutant == 3 else "same")}

        for position, task in enumerate(tasks):
            yield position, [digests(mutant, task.configuration.seed) for mutant in task.mutants]

    mutants = [program(f"rx({n}) q[0];") for n in range(4)]
    result = qcanon.stability(
        mutants, original=program(""), seeds=4, runs=[1, 2], executor=scripted
    )
    assert (result.tbe.per_seed, result.tbe.always, result.tbe.flipping) == ((2, 1, 2, 2), 1, 2)
    assert result.tbe.risk == pytest.approx({1: (1 / 2 + 3 / 4) / 3, 2: (1 / 4 + 9 / 16) / 3})
    assert (result.hash.always, result.hash.flipping, result.hash.risk) == (3, 0, {1: 0, 2: 0})
    assert [flip.tbe for flip in result.flips()] == [(0, 2), (3,)]
    assert result.to_dict()["untranspiled"] == 1
    assert "41.7%" in str(result)
    result.write(file := io.BytesIO())
    assert file.getvalue().decode().splitlines()[2].endswith(",4,2,4,")


def test_each_seed_agrees_with_dedup(examples, inline):
    options = {"coupling": "line", "executor": inline}
    result = qcanon.stability(examples, seeds=3, **options)
    for seed in range(3):
        for method in ("tbe", "hash"):
            rows = qcanon.dedup(examples, method=method, transpile=True, seed=seed, **options)
            matched = [seed in getattr(mutant, method) for mutant in result.mutants]
            assert matched == list(rows.verdict == "equivalent")


def test_each_seed_has_a_fresh_process(program, write, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(write(NOTE_HASH_SEED, "site/sitecustomize.py").parent))
    monkeypatch.setenv("HASH_SEEDS", str(tmp_path / "seeds"))
    result = qcanon.stability(program("h q[0];"), original=program("h q[0];"), seeds=3, jobs=1)
    assert (tmp_path / "seeds").read_text().split() == ["0", "1", "2"]
    assert result.tbe.per_seed == (1, 1, 1)


def test_errors_are_left_out_of_the_figures(program, inline):
    mutants = [program("opaque o a; o q[0];"), program("cx q[0];"), program("x q[0];")]
    result = qcanon.stability(mutants, original=program("h q[0];"), seeds=2, executor=inline)
    assert [bool(mutant.error) for mutant in result.mutants] == [True, True, False]
    assert (result.tbe.per_seed, result.tbe.risk[1]) == ((0, 0), None)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"seeds": 1}, "give 2 to"), ({"runs": [0]}, "give 1 or more"), ({}, "use --original")],
)
def test_refusals(program, options, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        qcanon.stability(program("h q[0];"), **options)
