"""Comparators are timed and scored, whatever they do."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main
from qcanon.equivalence.keywords import equivalence_from
from qcanon.studies.benchmark.comparators import BUILT_IN
from qcanon.studies.benchmark.scoring import rank_risk

COMPARATORS = """
import os, time

def yes(a, b):
    a.x(0)
    time.sleep(0.02)
    return len(a.data) == 2

def moody(a, b):
    name = b.data[-1].name
    if name == "x":
        os._exit(9)
    if name == "y":
        time.sleep(600)
    return {"z": "no", "s": False}[name]
"""


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(COMPARATORS)
    (tmp_path / "m").mkdir()
    head = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; h q[0];'
    (tmp_path / "o.qasm").write_text(head)
    for gate in ("h", "s", "x", "y", "z", "nonsense"):
        (tmp_path / "m" / f"{gate}.qasm").write_text(f"{head} {gate} q[1];")
    return ["m", "--original", "o.qasm"]


def test_a_crash_or_a_hang_costs_one_mutant(corpus, tmp_path):
    flags = "--against mine:yes mine:moody --repeats 2 --limit 1 -o b.json"
    result = CliRunner().invoke(main, ["bench", *corpus, *flags.split()])
    assert result.exit_code == 0, result.output
    assert "left out as unreadable: 1" in result.stderr
    own, yes, moody = json.loads((tmp_path / "b.json").read_text())["comparators"]
    keys = ("found", "false_equivalent", "false_distinct", "undecided", "timeouts", "errors")
    assert [own[key] for key in keys] == [2, 0, 0, 0, 0, 0]
    assert [yes[key] for key in keys] == [2, 3, 0, 0, 0, 0]
    assert [moody[key] for key in keys] == [0, 0, 1, 4, 1, 3]
    assert yes["seconds"] >= 0.02
    assert yes["ratio"]["value"] == pytest.approx(yes["seconds"] / own["seconds"])
    assert yes["ratio"]["low"] < yes["ratio"]["value"] < yes["ratio"]["high"]


def test_labels_are_the_truth(corpus, tmp_path):
    (tmp_path / "l.csv").write_text("program,mutant,equivalent\no,x,yes\no,z,no\n")
    result = qcanon.bench("m", "tbe", original="o.qasm", labels="l.csv", repeats=1)
    assert (result.equivalent, result.distinct) == (1, 1)
    assert (result["qcanon"].false_equivalent, result["qcanon"].false_distinct) == (1, 1)
    assert result.to_pandas()["name"].tolist() == ["qcanon", "tbe"]
    assert result.to_html().count("Save as SVG") == 2


@pytest.mark.parametrize(
    ("against", "message"),
    [
        ("tbee", "unknown comparator"),
        ("mine:absent", "cannot be started: AttributeError"),
        (lambda a, b: True, "define it in a module"),
        ("tbe,tbe", "two comparators"),
    ],
)
def test_a_comparator_that_cannot_run_is_refused(corpus, against, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        qcanon.bench("m", against, original="o.qasm")


@pytest.mark.parametrize("level", ["unitary", "state", "outcome"])
def test_statevector_reads_through_layouts_and_measurements(level):
    from compilers import routed, source

    original = source(1, 3, 6)
    original.measure_all()
    mutants = [routed(original, 1, 4), *qcanon.mutate(original, operators="all", sample=25)]
    compare = BUILT_IN["statevector"](equivalence_from({"level": level}))
    answers = [compare(original, mutant) for mutant in mutants]
    verdicts = qcanon.dedup(mutants, original=original, level=level).verdict
    assert {True, False} <= set(answers) and answers[0]
    for answer, verdict in zip(answers, verdicts, strict=True):
        assert answer in (None, verdict == "equivalent")


def test_the_risk_of_a_wrong_rank_is_that_of_students_t():
    # With two rounds, t has one degree of freedom, and is Cauchy's distribution.
    expected = 0.5 - math.atan(2) / math.pi
    assert rank_risk(np.ones(2), np.exp([0.1, 0.3])) == pytest.approx(expected)
    assert rank_risk(np.ones(1), np.full(1, 2.0)) is None
