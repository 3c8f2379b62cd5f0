"""The guides' commands run, and print what they show."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROGRAMS = {"qcanon": [sys.executable, "-m", "qcanon"], "python": [sys.executable]}


def follow(name, count, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    page = (ROOT / "docs" / name).read_text("utf-8")
    steps = re.findall(r"```sh\n(.*?)\n```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL)
    assert len(steps) == count
    for line, shown in steps:
        command, _, saved = line.partition(" > ")
        program, *arguments = shlex.split(command)
        run = subprocess.run(
            PROGRAMS[program] + arguments, cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        assert run.returncode == shown.startswith("distinct"), run.stderr
        if saved:
            (tmp_path / saved).write_text(run.stdout)
        elif shown:
            assert re.sub(r"Took .*\n", "", run.stdout + run.stderr) == shown


def test_checking_a_compiler(tmp_path):
    follow("compilers.md", 1, tmp_path)


def test_writing_tests(tmp_path):
    follow("suite.md", 1, tmp_path)
    assert (tmp_path / "test_corpus.py").read_text("utf-8").count("def test_") == 3


def test_a_corpus_for_a_device(tmp_path):
    follow("corpus.md", 11, tmp_path)
    for page in ("recall.html", "bench.html"):
        assert "Save as SVG" in (tmp_path / page).read_text("utf-8")


def test_the_tutorial(tmp_path):
    follow("tutorial.md", 7, tmp_path)
    assert "Corrected score" in (tmp_path / "report.html").read_text("utf-8")
