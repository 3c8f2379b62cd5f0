"""Kills in every form, which `report` and `evaluate` read alike."""

import json
from pathlib import Path

import pandas
import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

NAMES = ["AddGate_x_inGap_1_", "AddGate_h_inGap_1_", "RemoveGate_2_", "RemoveGate_3_"]
X, H, GONE, UNTESTED = NAMES
HEADER = "program,mutant,killed\n"
COLUMNS = {"Program": ["p"] * 4, "Mutant": NAMES, "Killed": [True, False, False, None]}
FRAME = pandas.DataFrame(COLUMNS)


@pytest.fixture(autouse=True)
def files(write, tmp_path, monkeypatch):
    rows = "".join(f"p,{name},m/{name}.qasm,distinct\n" for name in NAMES)
    write(f"program,mutant,path,verdict\n{rows}", "r.csv")
    write(f"{HEADER}p,{X},no\np,{H},no\n", "k/one.csv")
    write("Origin_program;Operator;Gate;Position;Killed\np;Add;x;1;WOO\n", "k/more/two.CSV")
    write(json.dumps({"program": "p", "mutant": GONE, "killed": False}), "k/three.jsonl")
    write("not a table", "k/.~lock.one.csv")
    monkeypatch.chdir(tmp_path)


FORMS = {
    "folder": "k",
    "files": ["k/more/two.CSV", Path("k/one.csv"), "k/three.jsonl"],
    "mixed": ("k/one.csv", {X: True, GONE: False}),
    "frame": FRAME,
    "nullable frame": FRAME.astype({"Killed": "boolean"}),
    "numeric frame": FRAME.astype({"Killed": float}),
    "indexed frame": FRAME.set_index(["Program", "Mutant"]),
    "series": FRAME.set_index(["Program", "Mutant"])["Killed"],
    "series by name": FRAME.set_index("Mutant")["Killed"],
    "columns": COLUMNS,
    "frame as a dict": FRAME.to_dict(),
    "pairs": {("p", X): True, ("p", H): 0, ("p.qasm", GONE): "survived"},
    "nested": {"p": {X: True, H: False, GONE: False, UNTESTED: None}},
    "texts": {f"p/{X}": True, f"m/{H}.qasm": False, GONE: False},
}


@pytest.mark.parametrize("kills", FORMS.values(), ids=FORMS)
def test_every_form_says_the_same(kills):
    found = qcanon.report("r.csv", kills=kills)
    assert (found.score.raw.killed, found.score.raw.of) == (1, 3)
    assert [one.mutant for one in found.survivors] == [H, GONE]
    assert [warning[:22] for warning in found.warnings] == ["Mutants with no record"]
    score = qcanon.evaluate({"run": "r.csv"}, labels="r.csv", survivors=kills).scores["run"]
    assert (score.confusion.true_negatives, score.left_out) == (2, {"not among the survivors": 2})


@pytest.mark.parametrize("tables", [("k/one.csv", "k/more"), ("k/more", "k/one.csv")])
def test_the_commands_take_several(tables):
    def run(line, flag):
        given = [word for table in tables for word in (flag, table)]
        return json.loads(CliRunner().invoke(main, [*line.split(), *given, "--json"]).stdout)

    assert run("report r.csv", "--kills")["score"]["raw"] == {"killed": 1, "of": 2, "value": 0.5}
    assert run("evaluate r.csv --labels r.csv", "--survivors")["mutants"] == 1


def test_a_kill_overrules_a_list_of_survivors(write):
    listed = write(f"{X}.qasm\n{H}.qasm\n", "s.txt")
    assert qcanon.evaluate("r.csv", labels="r.csv", survivors=[listed, "k/more"]).mutants == 1


def test_a_table_may_be_named_like_a_list(write):
    table = write(f"{HEADER}p,{X},no\np,{H},yes\n", "k.txt")
    assert qcanon.evaluate("r.csv", labels="r.csv", survivors=table).mutants == 1


def test_unread_files_in_a_folder_are_named(write):
    write("", "k/four.xlsx")
    assert "four.xlsx" in qcanon.report("r.csv", kills="k").warnings[-1]
    assert "four.xlsx" in qcanon.evaluate("r.csv", labels="r.csv", survivors="k").warnings[-1]


def test_the_page_never_replaces_a_table_in_a_folder():
    result = CliRunner().invoke(main, ["report", "r.csv", "--kills", "k", "-o", "k/one.csv"])
    assert (result.exit_code, "both an input and an output" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("kills", "message"),
    [
        ("empty", "empty: holds no table"),
        ("missing", "missing: cannot be read"),
        (["k", "r.csv"], "r.csv:1: needs the columns program, mutant, killed"),
        ([], "the list of kills is empty"),
        ({}, "kills: has no rows"),
        (3, "kills: is of the type int; give a path"),
        (["k", {X: "maybe"}], r"kills\[1\]:1: killed is 'maybe'"),
        ({("p", X, 1): True}, r"give \(program, mutant\), or a name"),
        ({**COLUMNS, "Killed": [True]}, "1 under killed; give columns of one length"),
        ({**COLUMNS, "Program": "p"}, "program is one value"),
        (FRAME[["Mutant", "Killed"]], "kills: needs the columns"),
        ([{"a": True}, {"b": True}], "fits no mutant, nor does any other table"),
    ],
)
def test_bad_kills(kills, message):
    Path("empty").mkdir()
    with pytest.raises(qcanon.QcanonError, match=message):
        qcanon.report("r.csv", kills=kills)


def test_a_name_that_two_programs_share_needs_its_program(write):
    results = write("program,mutant,verdict\np,m,distinct\nq,m,distinct\n", "two.csv")
    with pytest.raises(qcanon.QcanonError, match=r"two.csv:3: m in kills fits both .* its program"):
        qcanon.report(results, kills={"m": True})
