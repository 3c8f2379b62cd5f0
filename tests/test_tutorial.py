"""The tutorial's commands run, and print what it shows."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROGRAMS = {"qcanon": [sys.executable, "-m", "qcanon"], "python": [sys.executable]}


def test_the_tutorial(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    steps = re.findall(r"```sh\n(.*?)\n```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL)
    assert len(steps) == 5
    for line, shown in steps:
        command, _, saved = line.partition(" > ")
        program, *arguments = shlex.split(command)
        run = subprocess.run(
            PROGRAMS[program] + arguments, cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        assert run.returncode == 0, run.stderr
        if saved:
            (tmp_path / saved).write_text(run.stdout)
        else:
            assert re.sub(r"Took .*\n", "", run.stdout + run.stderr) == shown
    assert "Corrected score" in (tmp_path / "report.html").read_text("utf-8")
