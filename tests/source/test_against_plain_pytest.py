"""Each status is what pytest gives once the mutant is written into the source."""

import json
import random
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from qcanon.cli import main


def written(source, mutant):
    lines = source.split("\n")
    start, end = (
        sum(len(line) + 1 for line in lines[: at["line"] - 1]) + at["column"] - 1
        for at in (mutant["location"]["start"], mutant["location"]["end"])
    )
    return source[:start] + mutant["replacement"] + source[end:]


def test_the_example_project(example):
    before = Path("circuits.py").read_bytes()
    line = "test circuits.py -o mutation.json -o report.html --fail-under 100 -j 2 -- -q"
    run = CliRunner().invoke(main, line.split())
    assert (run.exit_code, Path("circuits.py").read_bytes()) == (1, before)
    assert "circuits.py:11: mutant " in run.stdout and "+ circuit.h(0); circuit.z(0)" in run.stdout
    assert "Call ghz(2). " in Path("report.html").read_text("utf-8")

    report = json.loads(Path("mutation.json").read_text("utf-8"))
    source, mutants = (report["files"]["circuits.py"][key] for key in ("source", "mutants"))
    tests = {test["id"] for file in report["testFiles"].values() for test in file["tests"]}
    assert len({one["id"] for one in mutants}) == len(mutants)
    assert {test for one in mutants for test in one["coveredBy"]} == tests
    kinds = {}
    for one in mutants:
        compile(written(source, one), "mutant", "exec")
        kinds.setdefault((one["status"], one["statusReason"].startswith("Builds")), []).append(one)
    assert len(kinds) == 5
    for (status, _), some in kinds.items():
        for one in random.Random(0).sample(some, min(2, len(some))):
            assert one["statusReason"].startswith("Proved equivalent") == (status == "Ignored")
            Path("circuits.py").write_text(written(source, one), "utf-8")
            plain = subprocess.run(
                [sys.executable, "-B", "-m", "pytest", "-x"], capture_output=True
            )
            assert plain.returncode == (status == "Killed"), one
