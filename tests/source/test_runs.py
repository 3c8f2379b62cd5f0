"""Statuses are those of plain pytest, however the suite behaves."""

import json
import signal
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

FLIP = "def flip():\n  c = QuantumCircuit(1)\n  c.x(0)\n  return c\n"
FLIPS = "def test_flips(): assert Statevector(lib.flip()).equiv([0, 1])\n"
CHECK = "def check(c): assert Statevector(c).equiv([0, 1])\n"
# Of y, z, h, s and t in place of x, only the first takes 0 to 1.
RIGHT = ["Survived", *["Killed"] * 4]


def statuses(sources="lib.py", operators="replace", jobs=1, **options):
    return [
        one.status
        for one in qcanon.test(sources, operators=operators, jobs=jobs, **options).mutants
    ]


SUITES = {
    "in order": """
        def test_builds(): lib.BUILT = lib.flip()
        def test_checks(): check(lib.BUILT)
    """,
    "only after another": """
        import time
        def test_prepares(): lib.READY = time.sleep(0.05)
        def test_builds(): lib.READY, lib.flip()
        def test_checks(): check(lib.flip())
    """,
    "random ids": """
        import random
        @pytest.mark.parametrize("seed", [random.random(), random.random()])
        def test_checks(seed): check(lib.flip())
    """,
    "only once a process": """
        def test_checks():
            assert not hasattr(lib, "DONE")
            lib.DONE = True
            check(lib.flip())
    """,
    "forked pool": """
        import multiprocessing
        def test_checks():
            with multiprocessing.get_context("fork").Pool(1) as pool: check(pool.apply(lib.flip))
    """,
    "read as text": """
        def test_checks():
            exec(open("lib.py").read(), names := {})
            check(names["flip"]())
        def test_style(): assert "__" not in open("lib.py").read()
    """,
    "a shared file": """
        import time
        from qiskit import qasm2
        def test_writes(): qasm2.dump(lib.flip(), "out.qasm"), time.sleep(0.02)
        def test_checks(): check(qasm2.load("out.qasm"))
    """,
    "a shared port": """
        import socket, time
        def test_checks():
            with socket.socket() as server:
                server.bind(("127.0.0.1", {port})), time.sleep(0.02), check(lib.flip())
    """,
}


@pytest.mark.parametrize("kind", SUITES)
def test_suites_that_do_not_behave(project, kind):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    project(FLIP, CHECK + textwrap.dedent(SUITES[kind]).replace("{port}", port))
    assert statuses(jobs=1 + ("shared" in kind)) == RIGHT


@pytest.mark.parametrize(
    "command", ["['lib.py']", "['-I', '-c', 'import runpy; runpy.run_path(\"lib.py\")']"]
)
def test_source_that_runs_in_a_new_interpreter(project, command):
    tests = f"""
        import subprocess, sys
        def test_prints():
            assert subprocess.check_output([sys.executable, *{command}], env={{}}) == b"x\\n"
    """
    Path("test_lib.py").write_text(textwrap.dedent(tests))
    Path("lib.py").write_text(
        "class Circuit:\n"
        "  def __getattr__(self, name): return lambda _: name in 'xy' and print('x')\n"
        "qc = Circuit()\nqc.x(0)\n"
    )
    assert statuses() == RIGHT


def test_strict_settings_rewriting_and_bytecode(project, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project(FLIP, FLIPS, conftest="import pytest\npytest.register_assert_rewrite('lib')")
    Path("pytest.ini").write_text(
        "[pytest]\naddopts = --strict-config -n 2\nfilterwarnings = error"
    )
    assert statuses(pytest_args="-p no:cacheprovider") == RIGHT
    assert (
        subprocess.run([sys.executable, "-m", "pytest", "-n0"], capture_output=True).returncode == 0
    )


def test_a_module_of_qiskit_itself(project):
    from qiskit.circuit.library import graph_state

    tests = """
        from qiskit.circuit.library import GraphStateGate
        def test_edge(): assert Statevector(GraphStateGate([[0, 1], [1, 0]]))[3].real < 0
    """
    project("", tests)
    run = qcanon.test(graph_state.__file__, operators="exchange", jobs=1)
    assert "Ignored" in {one.status for one in run.mutants} and run.count("Survived") == 0


def test_a_crash_or_a_hang_costs_one_mutant(project):
    tests = """
        import os
        def test_flips():
            while lib.flip().data[0].name == "h": pass
            if lib.flip().data[0].name == "s": os.abort()
            assert Statevector(lib.flip()).equiv([0, 1])
    """
    project(FLIP, tests)
    assert statuses(timeout=1.5) == ["Survived", "Killed", "Timeout", "Killed", "Killed"]


@pytest.mark.parametrize("pattern", ["PFP", "PPPFFFPPPPPP"])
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
    run = qcanon.test("lib.py", operators="replace", jobs=1)
    assert run.raw.killed == 0 and list(run.flaky) == ["test_lib.py::test_samples"]
    assert "no kill" in run.warnings[0]


def test_a_stale_or_damaged_cache_changes_nothing(project):
    source = FLIP + "def unused(c):\n  c.x(0)\n"
    project(
        source,
        "import os\n"
        + FLIPS.replace("assert", "assert lib.flip() is None or 'WEAK' in os.environ or"),
    )
    assert statuses() == RIGHT + ["NoCoverage"] * 5
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEAK", "1")
        assert statuses(shard="2/5") == ["Survived", "NoCoverage"]
    Path(".qcanon_cache/killers.json").write_text('["", {"a": ')
    assert statuses(shard="2/5") == ["Killed", "NoCoverage"]


def test_the_gate_and_replaying_one_mutant(project, capfd):
    project(FLIP, FLIPS)
    ids = {one.replacement: one.id for one in qcanon.test("lib.py", list=True).mutants}
    gate = CliRunner().invoke(main, "test lib.py -j1 --operators replace --fail-under 100")
    assert gate.exit_code == 1 and "is under 100%" in gate.stderr
    for text, code, words in ("pass", 0, "1 failed"), ("c.y(0)", 1, "1 passed"):
        run = CliRunner().invoke(main, ["test", "lib.py", "--replay", ids[text], "--", "-q"])
        assert (run.exit_code, f"+ {text}" in run.stdout) == (code, True)
        assert words in capfd.readouterr().out


def test_what_has_finished_is_written_after_sigterm(project):
    tests = """
        import time
        def test_flips():
            if lib.flip().data[0].name == "s": open("waiting", "w").close(), time.sleep(60)
            assert Statevector(lib.flip()).equiv([0, 1])
    """
    project(FLIP, tests)
    command = "-m qcanon test lib.py -j1 --operators replace --timeout 60 -o run.json"
    with subprocess.Popen([sys.executable, *command.split()], stdout=subprocess.DEVNULL) as process:
        while not Path("waiting").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.terminate()
    mutants = json.loads(Path("run.json").read_text())["files"]["lib.py"]["mutants"]
    assert process.returncode == 128 + signal.SIGTERM
    assert [one["status"] for one in mutants] == [*RIGHT[:3], "Pending", "Pending"]


@pytest.mark.parametrize(
    ("source", "tests", "arguments", "words"),
    [
        (FLIP, "def test_wrong(): assert lib.flip() is None", "", "test_lib.py::test_wrong fails"),
        (FLIP, "import missing", "", "No module named 'missing'"),
        (FLIP, "", "", "found no tests"),
        (FLIP, "import os\ndef test_exits(): os._exit(3)", "", "in test_lib.py::test_exits"),
        (FLIP, FLIPS, "-- --no-such-flag", "--no-such-flag"),
        (FLIP, FLIPS, "--timeout 1e-6", "give a longer --timeout"),
        ("", "def test_nothing(): pass", "", "found nothing to mutate"),
        ("def broken(:", FLIPS, "", "lib.py:3:12: is not valid Python"),
        (FLIP, FLIPS, "gone.py", "gone.py: cannot be read"),
        (FLIP, FLIPS, "-o report.txt", "end it in .html, .json or .py"),
        (FLIP, FLIPS, "--timeout 0", "the timeout is 0"),
        (FLIP, FLIPS, "--replay 0", "no mutant has the id"),
        (FLIP, FLIPS, "--operators lop", "no operator 'lop'; choose among remove"),
        (FLIP, FLIPS, "--shard 0/2", "K from 1 to N"),
        (FLIP, FLIPS, "--diff main", "git cannot compare with 'main'"),
        (FLIP, FLIPS, "--merge", "is no report of a shard"),
        (FLIP, FLIPS, "--noise 1,2", "the noise is"),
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
