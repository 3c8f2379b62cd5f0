"""Studies as pages, data frames and notebook cells, and data frames as their input."""

import base64
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

HOSTILE = "<b>$x^$&</b>"


@pytest.fixture
def runs(examples):
    return qcanon.dedup(examples), qcanon.dedup(examples, method="hash")


def texts_of_plots(page):
    images = re.findall(r'href="data:image/svg\+xml;base64,([^"]+)" download="[\w-]+\.svg"', page)
    return ["".join(ElementTree.fromstring(base64.b64decode(one)).itertext()) for one in images]


def test_methods_stand_side_by_side(runs):
    full, hashed = runs
    evaluation = qcanon.evaluate(
        {"full": full, HOSTILE: hashed.to_pandas()}, labels=full.to_pandas()
    )
    found = [full.summary.equivalent, hashed.summary.equivalent]
    assert evaluation.to_pandas()["true_positives"].tolist() == found
    for feature in ("position", "program"):
        frame = evaluation.to_pandas(by=feature)
        assert frame.groupby("results", sort=False)["true_positives"].sum().tolist() == found
    page = evaluation.to_html()
    assert HOSTILE not in page + evaluation._repr_html_()
    assert [HOSTILE in text for text in texts_of_plots(page)] == [True] * 8
    assert len(repr(evaluation)) < 100


def test_batches_may_share_a_name(tmp_path, program):
    original = program("h q[0];")
    for batch, gate in (("a", "z"), ("b", "x")):
        (tmp_path / batch).mkdir()
        (tmp_path / batch / "m.qasm").write_text(f"{original.read_text()} {gate} q[1];")
    results = qcanon.dedup([tmp_path / "a", tmp_path / "b"], original=original)
    labels = results.to_pandas()[::-1]
    confusion = qcanon.evaluate(results, labels=labels).scores["results-1"].confusion
    assert (confusion.true_positives, confusion.true_negatives, confusion.total) == (1, 1, 2)


def test_risk_takes_a_frame_and_writes_a_page(tmp_path):
    rows = [("c", arm, k, base + k % 5) for arm, base in (("a", 9), ("b", 11)) for k in range(20)]
    frame = pd.DataFrame(rows, columns=["circuit", "arm", "seed", "value"])
    result = qcanon.risk(frame, baseline="a", candidate="b", runs=[1, 3])
    assert result.to_pandas()["change"].tolist() == pytest.approx([2 / 11] * 2)
    frame.to_csv(tmp_path / "s.csv")
    command = ["risk", str(tmp_path / "s.csv"), "--baseline", "a", "--candidate", "b", "-o"]
    assert CliRunner().invoke(main, [*command, str(tmp_path / "r.html")]).exit_code == 0
    assert "Runs an arm" in texts_of_plots((tmp_path / "r.html").read_text("utf-8"))[0]
    assert "end it in .html" in CliRunner().invoke(main, [*command, "r.txt"]).stderr


def test_reports_take_and_give_frames(runs):
    frame = qcanon.report(runs[0].to_pandas()).to_pandas()
    assert frame[frame["by"] == "program"]["mutants"].sum() == len(runs[0])
