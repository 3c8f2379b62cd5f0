"""Every command, with a standard stream that is closed or cannot be written."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell's redirections")

HEADER = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[1];\n'
FILES = {
    "a.qasm": HEADER + "h q[0];",
    "b.qasm": HEADER + "x q[0];",
    "results.csv": "program,mutant,verdict\na,b,distinct\n",
    "samples.csv": "circuit,arm,value\nq,a,1\nq,b,2\n",
}
# Each command, its exit code, and words that it writes to stdout or to the file `out`.
COMMANDS = [
    ("dedup b.qasm --original a.qasm -o out", 0, "distinct"),
    ("dedup b.qasm --original a.qasm --method tbe -o out", 0, "t1:"),
    ("compare a.qasm b.qasm", 1, "distinct"),
    ("hash a.qasm", 0, "c1:"),
    ("stability b.qasm --original a.qasm --seeds 2 -o out", 0, "b.qasm,2,0,0"),
    ("sample a.qasm --seeds 1 -o out", 0, "a,default,0,0"),
    ("mutate a.qasm --sample 1 -o out.zip", 0, "Origin_programs"),
    ("report results.csv -o out", 0, "<html"),
    ("evaluate results.csv --labels results.csv", 0, "Precision"),
    ("risk samples.csv --baseline a --candidate b", 0, "too few samples"),
]


@pytest.fixture
def shell(write, tmp_path):
    """Runs qcanon with the arguments and redirections of a line of shell."""
    for name, text in FILES.items():
        write(text, name)

    def shell(line, **streams):
        command = ["sh", "-c", f'exec "$0" -m qcanon {line}', sys.executable]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        return subprocess.run(command, cwd=tmp_path, text=True, timeout=120, **streams)

    return shell


def written(folder):
    return "".join(path.read_text("latin-1") for path in folder.glob("out*"))


@pytest.mark.parametrize(("line", "code", "words"), COMMANDS)
def test_closed_stderr_changes_nothing_else(shell, tmp_path, line, code, words):
    result = shell(f"{line} 2>&-")
    assert result.returncode == code
    assert words in result.stdout + written(tmp_path)


@pytest.mark.parametrize(("line", "code", "words"), COMMANDS)
def test_files_and_exit_codes_need_no_stream(shell, tmp_path, line, code, words):
    assert shell(f"{line} <&- >&- 2>&-").returncode == code
    assert words in written(tmp_path) or "-o" not in line


@pytest.mark.parametrize(
    "line",
    [
        "dedup a.qasm",
        "dedup a.qasm -o out --unique -",
        "sample a.qasm",
        "stability b.qasm --original a.qasm -o -",
        "report results.csv -o -",
    ],
)
def test_results_for_a_closed_stdout_are_refused(shell, line):
    result = shell(f"{line} >&-")
    assert result.returncode == 2
    assert result.stderr == "error: <stdout>: is closed; write to a file instead\n"


@pytest.mark.parametrize("line", ["dedup -", "hash -", "compare a.qasm -", "mutate - -o out"])
def test_a_circuit_from_a_closed_stdin_is_refused(shell, line):
    result = shell(f"{line} <&-")
    assert result.returncode == 2
    assert result.stderr == "error: <stdin>: is closed; pipe a circuit in\n"


@pytest.mark.parametrize(
    ("line", "code"),
    [("dedup a.qasm", 0), ("compare a.qasm missing.qasm", 2), ("compare --no-such-flag", 2)],
)
def test_a_broken_stderr_leaves_the_exit_code(shell, line, code):
    reader, writer = os.pipe()
    os.close(reader)
    result = shell(line, stderr=writer)
    os.close(writer)
    assert result.returncode == code


def test_workers_need_no_stderr_in_a_program_of_ones_own(write):
    script = "import sys, qcanon; print(*qcanon.dedup(sys.argv[1], method='tbe').hash)"
    command = ["sh", "-c", 'exec "$@" 2>&-', "sh", sys.executable, "-c", script]
    output = subprocess.check_output([*command, write(FILES["a.qasm"])], text=True)
    assert output.startswith("t1:")
