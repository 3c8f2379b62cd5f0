"""Crashes, hangs, chance, second runs, replays and errors."""

from pathlib import Path

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

FLIP = "def flip():\n  c = QuantumCircuit(1)\n  c.x(0)\n  return c\n"
FLIPS = "def test_flips(): assert Statevector(lib.flip()).equiv([0, 1])\n"


def statuses(run):
    return {one.replacement: one.status for one in run.mutants}


def test_a_crash_or_a_hang_costs_one_mutant(project):
    source = """
        import os
        def flip():
            c = QuantumCircuit(1)
            c.x(0)
            if not c.data: os.abort()
            return c
    """
    tests = """
        def test_flips():
            while lib.flip().data[0].name == "h": pass
            assert Statevector(lib.flip()).equiv([0, 1])
    """
    project(source, tests)
    found = statuses(qcanon.test("lib.py", timeout=1.5, jobs=2))
    assert [found[text] for text in ("pass", "c.h(0)", "c.y(0)", "c.z(0)")] == [
        "Killed",
        "Timeout",
        "Survived",
        "Killed",
    ]


@pytest.mark.parametrize("pattern", ["FP", "FFFPPPPPP"])
def test_a_failure_by_chance_is_reported_and_is_no_kill(project, pattern):
    tests = f"""
        def test_samples():
            lib.flip()
            with open("runs", "a") as runs:
                count = runs.tell()
                runs.write(".")
            assert {pattern!r}[count % {len(pattern)}] == "P"
    """
    project(FLIP, tests)
    run = qcanon.test("lib.py", jobs=1)
    assert run.raw.killed == 0 and list(run.flaky) == ["test_lib.py::test_samples"]
    assert "fails by chance" in run.warnings[0]


def test_a_second_run_redoes_only_what_has_changed(project):
    source, tests = FLIP + FLIP.replace("flip", "other"), FLIPS + FLIPS.replace("flip", "other")
    project(source, tests)
    first = qcanon.test("lib.py")
    project("# A remark moves every line.\n" + source, tests)
    same = qcanon.test("lib.py")
    assert same.run == 0 < first.run
    assert [(one.id, one.status) for one in same.mutants] == [
        (one.id, one.status) for one in first.mutants
    ]

    project(source, FLIPS + "def test_others(): lib.other()\n")
    weaker = qcanon.test("lib.py")
    assert (weaker.run, weaker.raw.killed) == (first.run // 2, first.raw.killed // 2)
    project(
        source.replace("  return c", "  c = c.copy()\n  return c", 1),
        FLIPS + "def test_others(): lib.other()\n",
    )
    assert qcanon.test("lib.py").run == first.run // 2
    next(Path(".qcanon_cache").glob("*.json")).write_text('["", {"a": ')
    assert qcanon.test("lib.py").run == first.run


def test_the_gate_and_replaying_one_mutant(project, capfd):
    project(FLIP, FLIPS)
    ids = {one.replacement: one.id for one in qcanon.test("lib.py", pytest_args="-n 2").mutants}
    gate = CliRunner().invoke(main, ["test", "lib.py", "--fail-under", "100", "--", "-n", "2"])
    assert gate.exit_code == 1 and "is under 100%" in gate.stderr
    for text, code, words in ("pass", 0, "1 failed"), ("c.y(0)", 1, "1 passed"):
        run = CliRunner().invoke(main, ["test", "lib.py", "--replay", ids[text], "--", "-q"])
        assert (
            run.exit_code == code and f"+ {text}" in run.stdout and words in capfd.readouterr().out
        )


@pytest.mark.parametrize(
    ("source", "tests", "arguments", "words"),
    [
        (FLIP, "def test_wrong(): assert lib.flip() is None", "", "test_lib.py::test_wrong fails"),
        (FLIP, "import missing", "", "No module named 'missing'"),
        (FLIP, "", "", "found no tests"),
        (
            FLIP,
            "import os\ndef test_exits(): os._exit(3)",
            "",
            "stopped in test_lib.py::test_exits",
        ),
        (FLIP, FLIPS, "-- --no-such-flag", "--no-such-flag"),
        ("", "def test_nothing(): pass", "", "found no gate call"),
        ("def broken(:", FLIPS, "", "lib.py:3:12: is not valid Python"),
        (FLIP, FLIPS, "gone.py", "gone.py: cannot be read"),
        (FLIP, FLIPS, "-o report.txt", "end it in .html, .json or .py"),
        (FLIP, FLIPS, "--timeout 0", "the timeout is 0"),
        (FLIP, FLIPS, "--replay 0", "no mutant has the id"),
    ],
)
def test_errors(project, source, tests, arguments, words):
    project(source, tests)
    run = CliRunner().invoke(main, ["test", "lib.py", *arguments.split()])
    assert run.exit_code == 2 and words in run.stderr and "score" not in run.stdout


def test_source_that_the_tests_never_import(project):
    project(FLIP, FLIPS, unused=FLIP)
    with pytest.raises(qcanon.QcanonError, match="import none of the source"):
        qcanon.test("unused.py")
