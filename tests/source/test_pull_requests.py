"""Settings, `--list`, `--diff`, shards and annotations."""

import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

TWO = "def flip():\n  c = QuantumCircuit(1)\n  c.x(0)\n  return c\ndef other(c):\n  c.h(0)\n"
FLIPS = "def test_flips(): assert Statevector(lib.flip()).equiv([0, 1])\n"


def invoke(line, **environment):
    return CliRunner().invoke(main, f"test {line}", env=environment)


def git(line):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *line.split()], check=True, capture_output=True)


def test_settings_are_defaults_that_the_command_line_overrides(project):
    project(TWO, "raise SystemExit('listing runs no test')")
    Path("pyproject.toml").write_text(
        '[tool.qcanon.test]\nsources = ["lib.py"]\noperators = ["remove", "index"]\n'
        'fail_under = 100\noutput = "list.json"\nskip-equivalent = true\npytest-args = "-q"\n'
    )
    assert invoke("--list").stdout.endswith("6 mutants.\n")
    listed = invoke("--list --operators remove")
    first, second = json.loads(Path("list.json").read_text())["files"]["lib.py"]["mutants"]
    assert listed.exit_code == 0 and f"lib.py:5: {first['id']} remove: pass\n" in listed.stdout
    assert first["status"] == second["status"] == "Pending"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("job = 2", "has job: no option has this name"),
        ("jobs = 1.5", "has jobs: '1.5' is not a valid integer"),
        ("fail-under = 101", "give 0 to 100"),
        ("jobs = ", "cannot be read as TOML"),
    ],
)
def test_wrong_settings(project, line, words):
    project(TWO)
    Path("pyproject.toml").write_text(f"[tool.qcanon.test]\n{line}\n")
    run = invoke("lib.py --list")
    assert run.exit_code == 2 and words in run.stderr


def test_diff_takes_the_lines_of_this_branch_committed_or_not(project):
    def lines():
        run = qcanon.test(".", diff="base", list=True)
        return {one.place for one in run.mutants}

    project(TWO, moved=TWO + "# " + "long " * 50)
    for line in "init -b base", "add .", "commit -m 1", "checkout -b work", "checkout base":
        git(line)
    Path("lib.py").write_text(Path("lib.py").read_text().replace("c.x(0)", "c.z(0)"))
    git("commit -am elsewhere"), git("checkout work"), git("mv moved.py renamed.py")
    assert lines() == set()
    assert invoke(". --diff base --fail-under 100").exit_code == 0

    Path("lib.py").write_text("# Moves every line.\n" + Path("lib.py").read_text() + "  c.s(0)\n")
    git("commit -am 2")
    Path("renamed.py").write_text(
        Path("renamed.py").read_text().replace("c.h", "c.t"), newline="\r\n"
    )
    Path("nouveau é.py").write_text("def new(c): c.y(0)\n")
    assert lines() == {"lib.py:10", "renamed.py:8", "nouveau é.py:1"}


def test_shards_merge_into_one_report_and_one_gate(project, tmp_path):
    project(TWO, FLIPS)
    options = "lib.py -j1 --operators replace"
    for part in 1, 2:
        assert invoke(f"{options} --shard {part}/2 -o {part}.json").exit_code == 0
    workflow = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(tmp_path.parent)}
    merged = invoke("--merge 2.json 1.json --fail-under 41 -o page.html", **workflow)
    assert merged.exit_code == 1 and "40.0% (4 of 10), is under 41%" in merged.stderr
    assert "c.y(0)" in Path("page.html").read_text("utf-8")
    survivor, unreached = (line for line in merged.stdout.split("\n") if line.startswith("::"))
    assert survivor.startswith(f"::warning file={tmp_path.name}/lib.py,line=5,title=1 mutant ")
    assert "%0A- c.x(0)%0A+ c.y(0)%0ACall flip(). " in survivor
    assert "line=8,title=5 mutants survived::" in unreached

    invoke(f"{options} --shard 2/2 --list -o pending.json")
    invoke("lib.py --shard 2/2 --list -o other.json")
    refusals = {"": "are 1/2;", "1.json": "are 1/2, 1/2;", "pending.json": "not run"}
    for second, words in {**refusals, "other.json": "other sources or options"}.items():
        refused = invoke(f"--merge 1.json {second}")
        assert refused.exit_code == 2 and words in refused.stderr
