"""Sampling the transpiler in fresh processes."""

import csv
import os
import sys

import pytest
from click.testing import CliRunner
from qiskit import QuantumCircuit, transpile

import qcanon
from qcanon.cli import main

TRIANGLE = """OPENQASM 2.0; include "qelib1.inc"; qreg q[3];
h q[0]; cx q[0],q[1]; cx q[1],q[2]; cx q[2],q[0]; barrier q[0],q[1];"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a shell script as an interpreter")


@pytest.fixture
def interpreter(write):
    """An interpreter that first runs a line of shell."""

    def interpreter(line):
        path = write(f'#!/bin/sh\n{line}\nexec "{sys.executable}" "$@"\n', "other python")
        path.chmod(0o755)
        return path

    return interpreter


def test_command_measures_what_plain_qiskit_does(write, tmp_path):
    output = tmp_path / "samples.csv"
    command = ["sample", str(write(TRIANGLE, "ring_3.qasm")), "-o", str(output), "--seeds", "1"]
    command += ["--first-seed", "7", "--arm", "full", "--arm", "on a line coupling=line level=0"]
    assert CliRunner().invoke(main, command).exit_code == 0
    full, line = csv.DictReader(output.read_text().splitlines())
    assert list(full.items())[:5] == [
        *(("circuit", "ring_3"), ("arm", "full"), ("seed", "7")),
        *(("value", "3"), ("family", "ring")),
    ]
    expected = transpile(
        QuantumCircuit.from_qasm_str(TRIANGLE),
        basis_gates=["u3", "cx"],
        coupling_map=[[0, 1], [1, 0], [1, 2], [2, 1]],
        optimization_level=0,
        seed_transpiler=7,
    )
    assert (int(line["value"]), int(line["depth"])) == (
        expected.count_ops()["cx"],
        expected.depth(),
    )
    assert qcanon.risk(output, baseline="full", candidate="on a line").circuits[0].change == 1


def test_unreadable_and_rejected_circuits_cost_only_their_rows(write):
    pair = QuantumCircuit(2)
    pair.cx(0, 1)
    circuits = [write("cx", "broken.qasm"), write(TRIANGLE, "wide.qasm"), pair]
    broken, wide, fine = qcanon.sample(circuits, coupling="line:2", seeds=1, metric="depth")
    assert (broken["value"], wide["value"], fine["value"]) == (None, None, 1)
    assert broken["detail"].startswith("cannot be read")
    assert "qubits" in wide["detail"]


@posix_only
def test_a_worker_that_dies_costs_only_its_row(write, interpreter):
    python = interpreter('[ "$PYTHONHASHSEED" = 1 ] && kill -9 $$')
    command = ["sample", str(write(TRIANGLE)), "--arm", f"other python={python}"]
    result = CliRunner().invoke(main, [*command, "--seeds", "2", "--first-seed", "1"])
    dead, alive = csv.DictReader(result.stdout.splitlines())
    assert (dead["value"], dead["detail"]) == ("", "the worker died with signal 9")
    assert (alive["value"], result.exit_code) == ("3", 2)


@posix_only
def test_a_worker_that_hangs_is_stopped(write, interpreter):
    arm = qcanon.Arm("stuck", interpreter('[ "$PYTHONHASHSEED" = 1 ] && exec sleep 600'))
    (row,) = qcanon.sample(write(TRIANGLE), arms=[arm], seeds=1, first_seed=1, timeout=0.1)
    assert row["detail"].startswith("stopped after 0.1 s")


@posix_only
def test_an_interpreter_without_qiskit_is_refused_at_once(write, interpreter):
    arm = qcanon.Arm("bare", interpreter('set -- -S "$@"'))
    with pytest.raises(qcanon.QcanonError, match=r"No module named 'qiskit'.* the arm bare"):
        qcanon.sample(write(TRIANGLE), arms=[arm])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--arm", "a", "--arm", "a"], "a name of its own"),
        (["--arm", "a speed=3"], "give a name, then any of"),
        (["--arm", "a python=no-such-python"], "cannot be started"),
        (["--arm", "a basis=nand"], "unknown gate"),
        (["--seeds", "0"], "number of seeds"),
    ],
)
def test_bad_options(write, options, message):
    result = CliRunner().invoke(main, ["sample", str(write(TRIANGLE)), *options])
    assert result.exit_code == 2
    assert message in result.stderr


@posix_only
def test_what_an_interpreter_prints_is_no_reply(write, interpreter):
    arm = qcanon.Arm("chatty", interpreter('echo "activating"; printf "no line end"'))
    (row,) = qcanon.sample(write(TRIANGLE), arms=[arm], seeds=1)
    assert (row["value"], row["detail"]) == (3, "")


@posix_only
def test_a_death_is_reported_with_the_last_line_of_stderr(write, interpreter):
    arm = qcanon.Arm("broken", interpreter("echo first >&2; echo no licence >&2; exit 7"))
    with pytest.raises(qcanon.QcanonError, match="died with exit code 7: no licence; the arm"):
        qcanon.sample(write(TRIANGLE), arms=[arm])
