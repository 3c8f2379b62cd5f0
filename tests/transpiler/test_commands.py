"""The transpiling commands, as a user runs them."""

import csv
import io
import json

from click.testing import CliRunner

from qcanon.cli import main

START = "ry(1) q[0]; ry(2) q[1];"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_dedup_reports_false_claims(program):
    original, mutant = program(START), program(START + "swap q[0],q[1];")
    options = ["--method", "tbe", "--basis", "u3,cx", "--basis", "rz,sx,cz", "--seed", "4"]
    result = run("dedup", mutant, "--original", original, *options, "--verify", "-j", "1")
    assert result.exit_code == 0
    (row,) = csv.DictReader(io.StringIO(result.stdout))
    assert row["configuration"] == "basis=u3,cx level=3 seed=4; basis=rz,sx,cz level=3 seed=4"
    assert f"{mutant}: false claim" in result.stderr
    assert "0 true, 1 false, 0 undecided" in result.stderr


def test_dedup_says_that_unverified_claims_may_be_false(program):
    options = ["--method", "hash", "--transpile", "--optimization-level", "1"]
    result = run("dedup", program(START), "--original", program(START), *options)
    assert ",equivalent,transpiler," in result.stdout
    assert "--verify checks them" in result.stderr


def test_stability_prints_json_and_exits_2_on_an_error(program, tmp_path):
    output = tmp_path / "matches.csv"
    options = ["--seeds", "2", "--runs", "1,4", "--json", "-o", output]
    result = run("stability", program(START), program("h"), "--original", program(START), *options)
    assert result.exit_code == 2
    figures = json.loads(result.stdout)
    assert (figures["errors"], figures["tbe"]["risk"]) == (1, {"1": 0, "4": 0})
    assert [row["tbe"] for row in csv.DictReader(output.read_text().splitlines())] == ["2", ""]


def test_compare_does_not_offer_tbe(program):
    result = run("compare", program(START), program(START), "--method", "tbe")
    assert result.exit_code == 2
    assert "'tbe' is not one of" in result.stderr
