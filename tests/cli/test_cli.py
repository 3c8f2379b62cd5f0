"""The command line: what it prints, where, and its exit codes."""

import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import qcanon
from qcanon import _core
from qcanon.cli import main

HEADER = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\n'
BELL = "h q[0]; cx q[0],q[1];"
FILES = {
    "bell.qasm": BELL,
    "broken.qasm": "cx q[0];",
    "m/flip.qasm": BELL + "x q[0];",
    "m/flip_too.qasm": BELL + "h q[0]; z q[0]; h q[0];",
    "m/idle.qasm": "z q[1];" + BELL,
}
COMMAND = [sys.executable, "-m", "qcanon"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes or terminals")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m").mkdir()
    for name, body in FILES.items():
        Path(name).write_text(HEADER + body)


def run(line):
    return CliRunner().invoke(main, line.split())


def test_dedup_prints_rows_on_stdout_and_a_summary_on_stderr():
    result = run("dedup m --original bell.qasm --method hash")
    assert result.exit_code == 0
    assert [row["class"] for row in csv.DictReader(result.stdout.splitlines())] == ["1", "1", "0"]
    for words in (
        "the same final state",
        "3  mutants read",
        "1  equivalent to the original",
        "1  duplicates of one another",
        "1  left to test",
        "0  errors",
        "mutants a second",
    ):
        assert words in result.stderr


def test_dedup_writes_every_row_before_it_fails():
    result = run("dedup m broken.qasm --original bell.qasm -j 2 -o out.csv --unique left.txt")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "error: broken.qasm:4:1: " in result.stderr
    assert len(Path("out.csv").read_text().splitlines()) == 5
    assert Path("left.txt").read_text() == f"{Path('m/flip.qasm')}\n"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-o missing/out.csv", "missing/out.csv: cannot be written"),
        ("--unique missing/left.txt", "missing/left.txt: cannot be written"),
        ("-o m", "it is a folder"),
        ("--original bell.qasm -o ./bell.qasm", "both an input and an output"),
        ("-o out.csv --unique out.csv", "go to one place"),
        ("-j 0", "number of jobs is 0"),
        ("--tolerance 0", "at least 1e-12"),
        ("--level exact", "'exact' is not one of"),
    ],
)
def test_dedup_refuses_before_the_run(options, words, monkeypatch):
    monkeypatch.delattr(_core, "Corpus")
    before = sorted(Path().rglob("*"))
    result = run(f"dedup m {options}")
    assert result.exit_code == 2
    assert words in result.stderr
    assert sorted(Path().rglob("*")) == before


@posix_only
def test_output_follows_links_and_keeps_permissions():
    Path("real.csv").touch(mode=0o600)
    Path("link.csv").symlink_to("real.csv")
    assert run("dedup m -o link.csv").exit_code == 0
    assert Path("link.csv").is_symlink()
    assert Path("real.csv").read_text().startswith("program,")
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600


@posix_only
@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_leaves_the_old_results():
    os.mkfifo("slow.qasm")
    Path("out.csv").write_text("old")
    command = [*COMMAND, "dedup", "slow.qasm", "-o", "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        # Opening the pipe waits until the run is reading it.
        with open("slow.qasm", "w") as pipe:
            process.send_signal(signal.SIGINT)
            pipe.write(HEADER)
        assert process.communicate(timeout=30)[1] == "Interrupted.\n"
    assert process.returncode == 130
    assert Path("out.csv").read_text() == "old"


@posix_only
def test_a_closed_pipe_is_not_a_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "dedup", "m"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@posix_only
def test_a_terminal_gets_a_progress_bar():
    screen, terminal = os.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    result = subprocess.run(
        [*COMMAND, "dedup", "m"], stdout=subprocess.PIPE, stderr=terminal, env=environment
    )
    assert b"Mutants" in os.read(screen, 1 << 16)
    assert result.stdout.startswith(b"program,")
    os.close(screen)
    os.close(terminal)


def test_hash_goes_on_past_a_bad_file():
    result = run("hash bell.qasm broken.qasm missing.qasm m/idle.qasm")
    expected = qcanon.hash("bell.qasm")
    assert result.stdout == f"{expected}  bell.qasm\n{expected}  m/idle.qasm\n"
    assert (result.exit_code, result.stderr.count("error: ")) == (2, 2)


def test_compare_names_the_original_that_measures_nothing():
    result = run("compare bell.qasm m/idle.qasm --level outcome")
    assert "bell.qasm: the original measures nothing" in result.output


def test_hash_shows_the_form():
    result = run("hash bell.qasm --show --level unitary")
    assert qcanon.canonical_text("bell.qasm", level="unitary").strip() in result.stdout


@pytest.mark.parametrize(
    ("arguments", "code", "verdict"),
    [
        ("m/idle.qasm", 0, "equivalent"),
        ("m/idle.qasm --level unitary --method hash", 3, "unknown"),
        ("m/idle.qasm --level outcome --measurements all", 0, "equivalent"),
        ("m/idle.qasm --level outcome", 2, "error"),
        ("broken.qasm", 2, "error"),
    ],
)
def test_compare(arguments, code, verdict):
    words, data = (run(f"compare bell.qasm {arguments} {flag}") for flag in ("", "--json"))
    assert words.exit_code == data.exit_code == code
    assert words.output.startswith(verdict)
    assert json.loads(data.stdout)["verdict"] == verdict


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"distance": 3e-7}, "rounding of printed angles; --tolerance"),
        ({"agree_at": "outcome"}, "They agree at level outcome"),
        (
            {"edit": {"position": 2, "removed": ["h q[0]"], "added": ["x q[0]"] * 12}},
            "operation 2 (counted from 0):\n  - h q[0]\n" + "  + x q[0]\n" * 10 + "  + and 2 more",
        ),
        (
            {"witness": {"kind": "input", "input": "0+", "undo": 3, "distance": 0.5}},
            "|0+> (highest qubit first), after the inverse of A's first 3 gates",
        ),
        (
            {
                "witness": {"kind": "outcome", "outcome": "x1", "shots": 1234.5}
                | {"probability_a": 0.5, "probability_b": 0.500002}
            },
            "x for either value) has probability 0.5 in A and 0.500002 in B. About 1,235 shots",
        ),
        (
            {"steps": ["drop the idle wires", "tabulate every outcome"]},
            "Steps: drop the idle wires; tabulate every outcome.",
        ),
    ],
)
def test_compare_puts_each_reason_in_words(fields, words, monkeypatch):
    answer = {"verdict": "distinct", "proof": "window", "distance": 0.5, "detail": ""}
    answer |= {"hash_a": "a", "hash_b": "b", "agree_at": None, "edit": None, "witness": None}
    answer |= dict.fromkeys(("place", "layout", "passing_layout", "passing_tolerance"))
    answer |= {"lower": 0.5, "upper": 0.5, "steps": [], "mismatch": None}
    monkeypatch.setattr(_core, "compare", lambda *arguments: answer | fields)
    result = run("compare bell.qasm m/flip.qasm")
    assert result.exit_code == 1
    assert words in result.stdout
    assert ("rounding" in result.stdout) == ("distance" in fields)
    data = json.loads(run("compare bell.qasm m/flip.qasm --json").stdout)
    witness = data.pop("witness") or {}
    assert fields.get("witness", {}).items() <= witness.items()
    expected = answer | fields | {"level": "state", "inputs": None, "observe": None}
    assert data | {"witness": expected["witness"]} == expected


def test_a_crash_does_not_read_as_distinct(monkeypatch):
    monkeypatch.setattr(_core, "compare", lambda *arguments: 1 / 0)
    result = run("compare bell.qasm bell.qasm")
    assert result.exit_code == 2
    assert "ZeroDivisionError" in result.stderr


@pytest.mark.parametrize("line", ["dedup m", "hash bell.qasm", "compare bell.qasm bell.qasm"])
def test_openqasm_2_needs_no_heavy_import(line):
    command = [sys.executable, "-X", "importtime", "-m", "qcanon", *line.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "qcanon._core" in imported
    assert not imported & {"qiskit", "numpy", "scipy", "rich", "rustworkx"}
