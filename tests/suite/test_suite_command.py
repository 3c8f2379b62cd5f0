"""`qcanon suite` as a user meets it: its files, its kills and its refusals."""

import ast
import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import qcanon
from qcanon.cli import main

MEASURED = "measure q -> c;"


def run(*arguments):
    return CliRunner().invoke(main, ["suite", *map(str, arguments)])


def run_pytest(file, **variables):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(file)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def test_json_lists_each_killable_mutant_and_is_the_same_on_any_threads(examples, tmp_path):
    assert run(examples, "-o", tmp_path / "one.json", "-j", 1).exit_code == 0
    assert run(examples, "-o", tmp_path / "two.json", "-j", 3).exit_code == 0
    text = (tmp_path / "one.json").read_text()
    assert text == (tmp_path / "two.json").read_text()

    results = qcanon.dedup(examples)
    rows = zip(results["program"], results["mutant"], results["verdict"], strict=True)
    listed = {
        (one["program"], name)
        for one in json.loads(text)["programs"]
        for name in one["unkilled"] + [name for test in one["tests"] for name in test["kills"]]
    }
    assert listed == {(program, name) for program, name, verdict in rows if verdict == "distinct"}


def test_the_file_passes_on_the_original_and_fails_on_a_mutant(write, program, tmp_path):
    original = program(f"x q[0]; cx q[0],q[1]; {MEASURED}")
    name = 'a"""\'\\ b; import os'
    mutant = write(program(f"x q[0]; {MEASURED}").read_text(), f"{name}.qasm")
    file = tmp_path / "deep" / "test_suite.py"
    file.parent.mkdir()
    assert run(mutant, "--original", original, "-o", file).exit_code == 0

    nodes = list(ast.walk(ast.parse(file.read_text())))
    imported = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert "qiskit" in imported and not any("qcanon" in module for module in imported)
    assert "1 passed in" in run_pytest(file).stdout
    assert "1 failed in" in run_pytest(file, QCANON_CIRCUIT=str(mutant)).stdout


def test_an_original_that_qiskit_cannot_load_is_held_in_the_file(write, tmp_path):
    text = "OPENQASM 3; qubit[2] q; x q[0]; cnot q[0], q[1];"
    original, mutant = write(text, "1 class.qasm"), write(text + "x q[1];")
    qcanon.suite(mutant, tmp_path / "test_it.py", original=original)
    original.unlink()
    assert "1 passed in" in run_pytest(tmp_path / "test_it.py").stdout


def test_kills_leave_only_the_survivors(examples):
    results = qcanon.dedup(examples)
    kills = dict.fromkeys(zip(results["program"], results["mutant"], strict=True), True)
    kills |= {("ghz_3", "add_z_at_3"): False, ("ghz_3", "add_id_at_2"): False}
    suite = qcanon.suite(examples, kills=kills)
    assert {one.program: one.killed for one in suite.programs if one.tests} == {
        "ghz_3": {"add_z_at_3"}
    }
    assert (suite.tests, suite.shots, suite.unkilled) == (1, 1, 0)


def test_other_final_measurements_are_asserted(program, tmp_path):
    original, mutant = program("measure q[0] -> c[0];"), program("measure q[1] -> c[0];")
    suite = qcanon.suite(mutant, tmp_path / "test_it.py", original=original)
    assert suite.programs[0].final_measurements == {0: 0} and suite.killed == 1
    assert "1 passed in" in run_pytest(tmp_path / "test_it.py").stdout
    assert "1 failed in" in run_pytest(tmp_path / "test_it.py", QCANON_CIRCUIT=str(mutant)).stdout


def test_mutants_that_cannot_be_read_or_run_cost_only_themselves(program):
    original, fine = program("x q[0];"), program("x q[1];")
    broken, opaque = program("x q[9];"), program("opaque box a; box q[0];")
    suite = qcanon.suite([broken, fine, opaque], original=original)
    assert suite.programs[0].killed == {fine.stem}
    assert "opaque gate" in suite.programs[0].obstacles[opaque.stem]
    assert broken.name in suite.warnings[0]


def test_a_program_too_wide_to_simulate_says_so(program):
    original, mutant = program("h q;", 40), program("h q; z q[0];", 40)
    suite = qcanon.suite(mutant, original=original)
    assert suite.unkilled == 1 and "raise --memory" in str(suite)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shots", "0"], "the shots are 0"),
        (["--risk", "5"], "as 0.01 for 1%"),
        (["--risk", "nan"], "the risk is nan"),
        (["--relabel"], "leave out --relabel"),
        (["-o", "suite.csv"], "end it in .json or .py"),
        (["--observe", "9"], "--observe names qubit 9"),
    ],
)
def test_refusals(examples, options, message):
    result = run(examples, *options)
    assert result.exit_code == 2 and message in result.stderr


def test_circuits_without_an_original_are_refused(program):
    assert "give --original" in run(program("x q[0];"), program("x q[1];")).stderr


def test_only_a_generated_file_is_written_over(examples, write):
    own = write("def test_mine(): ...\n", "test_mine.py")
    assert "holds code of your own" in run(examples, "-o", own).stderr
    assert own.read_text() == "def test_mine(): ...\n"
    generated = own.with_name("test_generated.py")
    assert [run(examples, "-o", generated).exit_code for _ in range(2)] == [0, 0]
    text = generated.read_bytes()
    generated.write_bytes(text.replace(b"\n", b"\r\n"))
    assert run(examples, "-o", generated).exit_code == 0
    for edited in (text + b"MINE = 1\n", text.replace(b"Any = None", b"Any = MINE"), text[:-70]):
        generated.write_bytes(edited)
        assert "was edited" in run(examples, "-o", generated).stderr
        with pytest.raises(qcanon.QcanonError, match="was edited"):
            qcanon.suite(examples).write(generated)
        assert generated.read_bytes() == edited


def test_peak_memory_follows_the_limit(program, tmp_path):
    """A state of 17 qubits takes 2 MiB, and each basis that is tried has one."""
    chain = "".join(f"cx q[{k}],q[{k + 1}];" for k in range(16))
    mutants = [program(f"h q[0]; {chain} {gate} q[3];", 17) for gate in ("z", "s", "h", "x")]
    measure = "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[2][2])"

    def peak(*arguments):
        command = [sys.executable, "-m", "qcanon", *map(str, arguments)]
        done = subprocess.run([sys.executable, "-c", measure, *command], capture_output=True)
        *printed, size = done.stdout.decode().splitlines()
        return printed, int(size) / (2**20 if sys.platform == "darwin" else 2**10)

    original = program(f"h q[0]; {chain}", 17)
    printed, used = peak("suite", *mutants, "--original", original, "-j", 1, "--memory", 32)
    assert "kill 4 of 4" in " ".join(printed).replace("kills", "kill")
    assert used - peak("hash", original)[1] < 2 * 32


def test_an_undecided_mutant_that_no_test_shows_is_said_to_be_undecided(program):
    mixing = "".join(f"ry(0.{k + 1}) q[{k}]; cx q[{k}],q[{(k + 1) % 12}];" for k in range(12))
    original = program(f"h q; {mixing} measure q -> c;", qubits=12)
    mutant = program(f"h q; z q[0]; x q[0]; z q[0]; {mixing} measure q -> c;", qubits=12)
    question = {"original": original, "level": "outcome", "inputs": "basis", "budget": 2e5}
    assert qcanon.dedup(mutant, **question)["verdict"][0] == "unknown"
    assert "it may be equivalent" in str(qcanon.suite(mutant, **question))
