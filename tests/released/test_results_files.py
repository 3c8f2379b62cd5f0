"""Results that version 0.1.0 wrote open in `report` and `evaluate`."""

from dataclasses import astuple
from pathlib import Path

import pytest

import qcanon

FULL = ["full.csv", "full.jsonl", "full.parquet"]
KILLS = """program,mutant,killed
plain,add_id,no
plain,add_swap,no
plain,add_x,yes
plain,add_x_too,yes
plain,add_z,no
"""
LABELS = """program,mutant,equivalent
borderline,add_ry,no
copied,first,no
hashed,add_id,yes
plain,add_id,yes
plain,add_swap,yes
plain,add_x,no
"""


@pytest.fixture(autouse=True)
def beside_the_corpus(monkeypatch):
    """The results name their mutants by relative paths."""
    monkeypatch.chdir(Path(__file__).parent)


@pytest.mark.parametrize(
    ("name", "by_class"), [*((name, (1, 2)) for name in FULL), ("tbe.csv", (2, 3))]
)
def test_report_corrects_the_score(write, name, by_class):
    score = qcanon.report(name, kills=write(KILLS, "kills.csv")).score
    ratios = [(one.killed, one.of) for one in (score.raw, score.corrected, score.by_class)]
    assert ratios == [(2, 5), (2, 3), by_class]


@pytest.mark.parametrize("name", FULL)
def test_report_finds_a_way_to_kill_a_survivor(write, name):
    report = qcanon.report(name, kills=write(KILLS, "kills.csv"))
    (survivor,) = (one for one in report.survivors if one.mutant == "add_z")
    assert survivor.distance == pytest.approx(2**0.5)
    assert survivor.witness.distance == pytest.approx(2**0.5)
    assert "add_z" in report.html()


@pytest.mark.parametrize(
    ("name", "confusion"),
    [*((name, (3, 0, 0, 3)) for name in [*FULL, "hash.csv"]), ("tbe.csv", (3, 1, 0, 2))],
)
def test_evaluate_scores_the_verdicts(write, name, confusion):
    (score,) = qcanon.evaluate([name], labels=write(LABELS, "labels.csv")).scores.values()
    assert astuple(score.confusion) == confusion


@pytest.mark.parametrize("name", FULL)
def test_full_results_serve_as_labels(name):
    (score,) = qcanon.evaluate(["tbe.csv"], labels=name).scores.values()
    assert score.false_equivalents == ("borderline/add_ry",)
    assert [(one.found_by, one.count) for one in score.bases] == [(("u3,cx",), 3)]
