"""The example project gives what the docs show, and what plain pytest gives for each mutant."""

import json
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCE = "examples/project/circuits.py"
FIRST, SECOND = re.findall(
    r"```sh\n(.*?)\n```\n\n```text\n(.*?)```", (ROOT / "docs/test.md").read_text("utf-8"), re.DOTALL
)


def copy_example(folder):
    litter = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(ROOT / "examples/project", folder / "examples/project", ignore=litter)


def follow(step, folder, *options):
    """Runs a command of the page. In its output there, a line `…` stands for any lines."""
    line, shown = step
    command = [sys.executable, "-m", "qcanon", "test", *options, *shlex.split(line)[2:]]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert run.returncode == 0 and "warning" not in run.stderr, run.stderr
    pattern = "(.*\n)*".join(map(re.escape, shown.split("…\n")))
    assert re.fullmatch(pattern, run.stdout.partition("Took ")[0]), run.stdout


def written(source, mutant):
    lines = source.split("\n")
    start, end = (
        sum(len(line) + 1 for line in lines[: at["line"] - 1]) + at["column"] - 1
        for at in (mutant["location"]["start"], mutant["location"]["end"])
    )
    return source[:start] + mutant["replacement"] + source[end:]


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    """A folder in which the first command has been run."""
    folder = tmp_path_factory.mktemp("example")
    copy_example(folder)
    follow(FIRST, folder, "-o", "test_survivors.py")
    return folder


def test_stronger_tests_kill_every_survivor(tested):
    follow(SECOND, tested)


def test_the_source_is_shown_and_not_changed(tested):
    assert (tested / SOURCE).read_bytes() == (ROOT / SOURCE).read_bytes()
    page = (tested / "report.html").read_text("utf-8")
    assert "Call ghz(2). " in page and 'href="#line-1-11"' in page and 'id="line-1-11"' in page


def test_tests_are_written_for_the_survivors(tested):
    assert "return ghz(" in (tested / "test_survivors.py").read_text("utf-8")


def test_statuses_are_those_of_plain_pytest(tested, tmp_path):
    report = json.loads((tested / "mutation.json").read_text("utf-8"))
    source, mutants = (report["files"][SOURCE][key] for key in ("source", "mutants"))
    tests = {test["id"] for file in report["testFiles"].values() for test in file["tests"]}
    assert len({one["id"] for one in mutants}) == len(mutants)
    assert {test for one in mutants for test in one["coveredBy"]} == tests
    kinds = {}
    for one in mutants:
        compile(written(source, one), "mutant", "exec")
        kinds.setdefault((one["status"], one["crashed"]), []).append(one)
    assert len(kinds) == 4

    copy_example(tmp_path)
    command = [sys.executable, "-B", "-m", "pytest", "-x", "examples/project/tests"]
    for (status, _), some in kinds.items():
        one = random.Random(0).choice(some)
        assert one["statusReason"].startswith("Proved equivalent") == (status == "Ignored")
        (tmp_path / SOURCE).write_text(written(source, one), "utf-8")
        plain = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert plain.returncode == (status == "Killed"), one


def test_the_readme_shows_the_same_run():
    assert FIRST[1] in (ROOT / "README.md").read_text("utf-8")
