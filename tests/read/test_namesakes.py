"""Originals of one name are one program if they hold one circuit, and only then."""

import io

import pytest
from qiskit import QuantumCircuit, qpy

import qcanon

HEAD = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[1];'
INCLUDING = f'{HEAD} include "own.inc"; own q[0];'


def as_qpy(name):
    circuit, file = QuantumCircuit(1, name=name), io.BytesIO()
    circuit.h(0)
    qpy.dump(circuit, file)
    return file.getvalue()


H, X = {"p.qasm": f"{HEAD} h q[0];"}, {"p.qasm": f"{HEAD} x q[0];"}


@pytest.mark.parametrize(
    ("batches", "programs"),
    [
        ([H, {"p.qasm": f"// Again.\r\n{HEAD}\r\nh q;"}], "p p"),
        ([{"p.qpy": as_qpy("a")}, {"p.qpy": as_qpy("b")}, H], "p p p"),
        ([H, {"p.qasm": 'OPENQASM 3; include "stdgates.inc"; qubit a; h a;'}], "p p"),
        ([H, X, H, X], "p p#2 p p#2"),
        ([H | {"p.qpy": as_qpy("a")}], "p"),
        ([H, H, {}], "p p p"),
        ([{"p.qasm": INCLUDING, "own.inc": f"gate own a {{ {g} a; }}"} for g in "hxh"], "p p#2 p"),
    ],
)
def test_programs(write, tmp_path, batches, programs):
    for number, originals in enumerate(batches):
        write(f"{HEAD} y q[0];", f"{number}/Mutated_programs/Mutants_p/m{number}.qasm")
        for name, content in originals.items():
            write(content, f"{number}/Origin_programs/{name}")
    results = qcanon.dedup(tmp_path)
    by_mutant = sorted(zip(results.mutant, results.program, strict=True))
    assert [program for _, program in by_mutant] == programs.split()
    assert not results.errors()
