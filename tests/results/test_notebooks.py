"""What a notebook shows of results, comparisons and reports, and results as a data frame."""

import re
import sys

import pandas
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

import qcanon

NAME = "<b id=x>&"


def circuit(*gates):
    built = QuantumCircuit(2)
    for name, *arguments in gates:
        getattr(built, name)(*arguments)
    return built


BELL = circuit(("h", 0), ("cx", 0, 1))


def words(shown):
    return " ".join(re.sub("<.*?>", " ", shown._repr_html_()).split())


def test_output_is_escaped_and_styles_nothing_else():
    results = qcanon.dedup({NAME: circuit()}, original=BELL)
    comparison = qcanon.compare(circuit(("rx", Parameter(NAME), 0)), circuit())
    for shown in (results, comparison, qcanon.report(results)):
        markup = shown._repr_html_()
        assert "&lt;b id=x&gt;&amp;" in markup
        assert not re.search("<b |<style|<script|<link|<html|<body", markup)


def test_output_stays_small():
    results = qcanon.dedup(qcanon.mutate({"p" * 100: BELL}, order=2))
    assert f"The first 10 of {len(results):,}." in words(results)
    comparison = qcanon.compare(BELL, circuit(*[("rx", 0.1, 0), ("cz", 0, 1)] * 2000))
    for shown in (results, comparison, qcanon.report(results, survivors=1000)):
        assert len(shown._repr_html_()) < 20_000


@pytest.mark.parametrize(
    ("other", "options", "expected"),
    [
        (BELL, {}, "Equivalent at level state .* Proof hash"),
        (circuit(("h", 0)), {}, r"Distinct .* Only in A cx q\[0\],q\[1\].* Start from \|00⟩"),
        (circuit(), {"level": "outcome", "measurements": "all"}, "probability 0.5 in A, [01] in B"),
        (circuit(), {"method": "hash"}, "Unknown at level state .* Reason the hashes differ"),
    ],
)
def test_a_comparison_shows_its_reasons(other, options, expected):
    assert re.search(expected, words(qcanon.compare(BELL, other, **options)))


def test_a_report_shows_its_scores_and_survivors():
    results = qcanon.dedup({"same": BELL, "a": circuit(), "b": circuit(("h", 0))}, original=BELL)
    shown = words(qcanon.report(results, kills={"same": False, "a": True, "b": False}))
    assert "50.0% corrected, without equivalents: 1 of 2" in shown
    assert "no test can kill them: 1 of 2." in shown
    assert "/b remove cx q[0],q[1] Start from all zeros" in shown


def test_a_data_frame_has_numbers(write):
    results = qcanon.dedup([write("nonsense", "bad.qasm"), {"h": circuit(("h", 0))}], original=BELL)
    frame = results.to_pandas().set_index("mutant", drop=False)
    assert tuple(frame.columns) == results.keys()
    numeric = {name: str(kind) for name, kind in frame.select_dtypes("number").dtypes.items()}
    whole = dict.fromkeys(["class", "position", "qubits", "depth"], "Int64")
    assert numeric == {**whole, "distance": "Float64"}
    assert list(frame.loc["h", ["class", "position", "qubits", "detail"]]) == [1, 1, 2, ""]
    assert frame.loc["h", "distance"] == pytest.approx(1)
    assert all(frame.loc["bad", name] is pandas.NA for name in ("class", "position", "distance"))
    assert qcanon.report(results, kills=frame.assign(killed=[True, False])).score.raw.value == 0.5


def test_a_data_frame_needs_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(qcanon.QcanonError, match=r"pip install 'qcanon\[pandas\]'"):
        qcanon.dedup(BELL).to_pandas()
