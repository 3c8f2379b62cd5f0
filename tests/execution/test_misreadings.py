"""Old pieces are done again where they could rest on a misreading, and nowhere else."""

import io
import zipfile

import pytest
from qiskit import QuantumCircuit, qpy

import qcanon
from circuits import program
from qcanon.equivalence.sharded.shards import Shard

PLAIN, INCLUDING = program(1, "x q[0];"), program(1, 'include "g.inc";')


@pytest.fixture
def sources(write, tmp_path):
    circuit = QuantumCircuit(1)
    circuit.x(0)
    qpy.dump(circuit, binary := io.BytesIO())
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        for name, text in {"a.qasm": PLAIN, "b.qasm": INCLUDING, "g.inc": "x q[0];"}.items():
            archive.writestr(name, text)
    write("x q[0];", "g.inc")
    return {
        "plain": write(PLAIN),
        "including": write(INCLUDING),
        "script": write("from qiskit import *\nqc = QuantumCircuit(1)\nqc.x(0)\n", "s.py"),
        "member": tmp_path / "c.zip/a.qasm",
        "including member": tmp_path / "c.zip/b.qasm",
        "qasm3": write('OPENQASM 3.0; include "stdgates.inc"; qubit q; x q;'),
        "qpy": write(binary.getvalue(), "b.qpy"),
        "memory": circuit,
    }


@pytest.fixture
def redone(monkeypatch, tmp_path, inline):
    """How many circuits are worked on in each of two runs, after one by revision 1."""
    counts, run = [], Shard.run

    def noting(shard, *arguments):
        counts[-1] += sum(len(mutants) for _, mutants in shard.parts)
        return run(shard, *arguments)

    def executor(tasks):
        counts[-1] += sum(len(task.mutants) for task in tasks)
        return inline(tasks)

    def redone(mutants, original, method):
        for revision in (1, 2, 2):
            monkeypatch.setattr("qcanon.execution.checkpoint.REVISION", revision)
            counts.append(0)
            options = {"method": method, "executor": executor, "checkpoint": tmp_path / "kept"}
            assert not qcanon.dedup(mutants, original=original, **options).summary.errors
        return counts[1:]

    monkeypatch.setattr(Shard, "run", noting)
    return redone


SUSPECT = ["qasm3", "qpy", "memory", "including member"]


@pytest.mark.parametrize("kind", ["plain", "including", "script", "member", *SUSPECT])
@pytest.mark.parametrize(("method", "count"), [("full", 2), ("hash", 1), ("tbe", 1)])
def test_a_mutant(sources, redone, write, kind, method, count):
    if (kind, method) == ("including member", "tbe"):
        pytest.skip("Qiskit cannot include from an archive")
    expected = count if kind in SUSPECT else 0
    assert redone([sources[kind], write(PLAIN)], write(PLAIN), method) == [expected, 0]


@pytest.mark.parametrize(("method", "count"), [("full", 2), ("hash", 2), ("tbe", 1)])
def test_an_original(sources, redone, write, method, count):
    assert redone([write(PLAIN), write(PLAIN)], sources["qpy"], method) == [count, 0]
