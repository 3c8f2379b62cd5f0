"""`report`: its counts, its scores under both forms of kills, its advice and its page."""

import json
import re
import shutil

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\ncreg c[2];\n'
BELL = "h q[0]; cx q[0],q[1];"
MUTANTS = {
    "AddGate_id_inGap_1_": f"id q[0]; {BELL}",
    "AddGate_swap_inGap_3_": f"{BELL} swap q[0],q[1];",
    "AddGate_x_inGap_3_": f"{BELL} x q[0];",
    "AddGate_x_inGap_4_": f"{BELL} x q[1];",
    "7AddGate_z_inGap_3_": f"{BELL} z q[0];",
    "RemoveGate_1_": "cx q[0],q[1];",
    "ReplaceGate_cz_inPositionOfGate_2": "h q[0]; cz q[0],q[1];",
}
PLAIN = "program,mutant,killed\n" + "".join(
    f"ghz_2_qubits,{name}.qasm,{killed}\n" for name, killed in zip(MUTANTS, "0111001", strict=True)
)
STUDY = """Origin_program;Qubits;Operator;Gate;Position;Killed
ghz_indep_qiskit_2;2;Add;id;1;Survivor
ghz_indep_qiskit_2;2;Add;swap;3;OPO
ghz_indep_qiskit_2;2;Add;x;3;WOO
ghz_indep_qiskit_2;2;Add;x;4;WOO
ghz_indep_qiskit_2;2;Add;z;3;Survivor
ghz_indep_qiskit_2;2;Remove;h;1;Survivor
ghz_indep_qiskit_2;2;Replace;cz;2;OPO
"""


@pytest.fixture
def corpus(write, tmp_path):
    write(f"{HEAD}{BELL} measure q -> c;", "c/Origin_programs/ghz_2_qubits.qasm")
    for name, body in MUTANTS.items():
        path = f"c/Mutated_programs/Mutants_ghz_2_qubits/{name}.qasm"
        write(f"{HEAD}{body} measure q -> c;", path)
    return tmp_path / "c"


def test_counts(corpus):
    found = qcanon.report(qcanon.dedup(corpus))
    assert [found.total.count(kind) for kind in ("killable", "duplicate", "equivalent")] == [
        4,
        1,
        2,
    ]
    sizes = {name: len(tally) for name, tally in found.by["operator"].items()}
    assert sizes == {"add": 5, "remove": 1, "replace": 1}
    assert found.by["gate"]["x"].count("duplicate") == 1
    assert [len(tally) for tally in found.by["position"].values()] == [2, 1, 4]
    assert (found.class_sizes["1"], found.class_sizes["2"]) == (3, 1)
    assert {mark: n for mark, n in found.distances.items() if n} == {"0.75": 1, "1": 1, "1.25+": 2}
    assert (found.score, found.surviving, found.survivors[0].size) == (None, 4, 2)


@pytest.mark.parametrize("kills", [PLAIN, STUDY], ids=["plain", "study"])
def test_scores(corpus, write, kills):
    found = qcanon.report(qcanon.dedup(corpus), kills=write(kills, "kills.csv"))
    ratios = found.score.raw, found.score.corrected, found.score.by_class
    assert [(ratio.killed, ratio.of) for ratio in ratios] == [(4, 7), (3, 5), (2, 4)]
    assert [one.mutant for one in found.false_kills] == ["AddGate_swap_inGap_3_"]
    assert [one.mutant for one in found.survivors] == ["7AddGate_z_inGap_3_", "RemoveGate_1_"]
    assert found.warnings == []
    assert "AddGate_swap_inGap_3_" in found.html().partition('id="false-kills"')[2]


def test_doubtful_kills_are_named(corpus, write):
    rows = ["AddGate_x_inGap_3_,no", "AddGate_x_inGap_3_,yes", "AddGate_x_inGap_4_,no", "lost,no"]
    kills = write("program,mutant,killed\n" + "\n".join(f"ghz_2_qubits,{r}" for r in rows), "k.csv")
    found = qcanon.report(qcanon.dedup(corpus), kills=kills)
    assert (found.score.raw.value, found.score.by_class.value, found.surviving) == (0.5, 1, 0)
    expected = ["no record.*: 5,", "not in the results.*lost", "both as killed", "flaky"]
    assert all(re.search(*pair) for pair in zip(expected, found.warnings, strict=True))


@pytest.mark.parametrize(
    ("kills", "message"),
    [
        ("program,mutant,killed\nother,m,1", "fits no mutant: it has other/m"),
        ("program,mutant,killed\np,m,maybe", "k.csv:2: killed is 'maybe'"),
        ("mutant,result\nm,1", "needs the columns"),
        (STUDY.replace("Remove", "Drop"), "write Add, Remove or Replace"),
    ],
)
def test_bad_kills(corpus, write, kills, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        qcanon.report(qcanon.dedup(corpus), kills=write(kills, "k.csv"))


@pytest.mark.parametrize("options", [{}, {"measurements": "all", "tolerance": 1e-5}])
@pytest.mark.parametrize("zipped", [False, True])
def test_advice_comes_from_a_witness(corpus, zipped, options):
    source = shutil.make_archive(str(corpus), "zip", corpus) if zipped else corpus
    found = qcanon.report(qcanon.dedup(source, **options))
    advice = {one.mutant: one.advice for one in found.survivors if one.witness}
    assert len(advice) == 4
    assert re.match(r"Count .* should be 0.5 and is [01]: about 5 shots", advice["RemoveGate_1_"])
    assert advice["7AddGate_z_inGap_3_"].startswith(
        "Plain counts cannot show it. Start from all zeros"
    )


def test_advice_without_the_files(corpus):
    results = qcanon.dedup(corpus)
    next(corpus.rglob("RemoveGate_1_.qasm")).write_text(f"{HEAD}x q; measure q -> c;")
    changed = [one for one in qcanon.report(results).survivors if not one.witness]
    assert [(one.mutant, one.edit) for one in changed] == [("RemoveGate_1_", "remove h q[0]")]
    assert "inverse and expect zeros" in changed[0].advice
    shutil.rmtree(corpus)
    assert [one.witness for one in qcanon.report(results).survivors] == [None] * 4


def test_a_separate_original(corpus):
    original = next(corpus.rglob("ghz_2_qubits.qasm")).rename(corpus.parent / "bell.qasm")
    results = qcanon.dedup(corpus, original=original)
    assert all(one.witness for one in qcanon.report(results).survivors)
    original = original.rename(corpus.parent / "moved.qasm")
    assert not any(one.witness for one in qcanon.report(results).survivors)
    assert all(one.witness for one in qcanon.report(results, original=original).survivors)


def test_the_page_escapes_text_and_fetches_nothing(write, tmp_path):
    name = "<b id=x>&"
    rows = f"{name},{name},distinct,{name},{name}\n{name},e,error,,\n{name},u,unknown,,\n"
    results = write(f"program,mutant,verdict,edit,gate\n{rows}", "r.csv")
    result = CliRunner().invoke(main, ["report", str(results), "-o", str(tmp_path / "r.html")])
    assert result.exit_code == 0
    assert "1  unreadable" in result.stdout
    assert "not decided: 1" in result.stderr
    page = (tmp_path / "r.html").read_text("utf-8")
    assert name not in page
    assert page.count("&lt;b id=x&gt;&amp;") == 6
    assert not re.search(r"<script|<link|src=|url\(|https?:", page)


def test_the_page_never_replaces_an_input(write):
    results = str(write("program,mutant,verdict\np,m,distinct", "r.csv"))
    result = CliRunner().invoke(main, ["report", results, "-o", results])
    assert result.exit_code == 2
    assert "both an input and an output" in result.stderr


def test_results_lead_back_to_their_original_and_options(write, tmp_path):
    head = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[1];'
    original, mutant = write(head + "h q;", "a/p.qasm"), write(head + "x q;", "b/m.qasm")
    options = {"tolerance": 3.3e-7, "measurements": "all", "level": "outcome"}
    results = qcanon.dedup(mutant, original=original, **options)
    assert list(results["original"]) == [str(original)]
    assert "measurements=all tolerance=3.3e-07" in results["options"][0]
    results.write(tmp_path / "results.csv")
    (survivor,) = qcanon.report(tmp_path / "results.csv").survivors
    assert survivor.witness.probability_a == pytest.approx(0.5)


def run(corpus, write, *options, kills=PLAIN):
    qcanon.dedup(corpus).write(results := corpus.parent / "r.csv")
    given = ["--kills", str(write(kills, "k.csv"))] if kills else []
    return CliRunner().invoke(main, ["report", str(results), *given, *options])


def test_json_has_the_findings(corpus, write):
    found = json.loads(run(corpus, write, "--json").stdout)
    same = qcanon.report(corpus.parent / "r.csv", kills=corpus.parent / "k.csv")
    assert found == same.to_dict()
    assert found["score"]["corrected"] == {"killed": 3, "of": 5, "value": 0.6}
    assert (found["survived"], found["equivalent_survivors"]) == (3, 1)
    assert found["by"]["operator"]["add"]["equivalent"] == 2
    assert (found["survivors"][1]["position"], found["survivors"][1]["witness"]["kind"]) == (
        0,
        "outcome",
    )
    assert "no test can kill them: 1 of 3." in str(same)
    unscored = json.loads(run(corpus, write, "--json", kills=None).stdout)
    assert (unscored["score"], unscored["survived"], unscored["surviving"]) == (None, None, 4)


@pytest.mark.parametrize(
    ("options", "kills", "code", "message"),
    [
        ("--fail-under 60", PLAIN, 0, ""),
        ("--fail-under 60%", PLAIN, 0, ""),
        ("--fail-under 60.01 --json", PLAIN, 1, "60.0% (3 of 5), is under 60.01%."),
        ("--fail-under 100", "program,mutant,killed\nghz_2_qubits,AddGate_id_inGap_1_,0", 0, ""),
        ("--fail-under 0", None, 2, "give --kills"),
        ("--fail-under 101", PLAIN, 2, "give 0 to 100"),
        ("--fail-under nan", PLAIN, 2, "give 0 to 100"),
        ("--json -o -", PLAIN, 2, "both go to standard output"),
    ],
)
def test_exit_codes(corpus, write, options, kills, code, message):
    result = run(corpus, write, *options.split(), kills=kills)
    assert result.exit_code == code
    assert message in result.stderr


def test_undecided_survivors_are_listed_with_their_cause(corpus, write):
    found = qcanon.report(qcanon.dedup(corpus, method="hash"), kills=write(PLAIN, "k.csv"))
    listed = {one.mutant: one.cause for one in found.undecided_survivors}
    cause = "the hashes differ; --method full decides"
    assert listed == dict.fromkeys(["7AddGate_z_inGap_3_", "RemoveGate_1_"], cause)
    assert (found.undecided, found.surviving) == (2, 0)
    assert f"RemoveGate_1_: remove h q[0]\n    Cause: {cause}." in str(found)
    section = found.html().partition('id="undecided"')[2].partition("</section>")[0]
    assert (section.count("<svg"), section.count(cause)) == (2, 2)


def test_every_listed_edit_is_drawn(corpus, write):
    found = qcanon.report(qcanon.dedup(corpus), kills=write(PLAIN, "k.csv"))
    drawn = re.findall(r'aria-label="(.*?)"', found.html())
    assert drawn == ["+ z q[0]", "− h q[0]", "+ swap q[0],q[1]"]
