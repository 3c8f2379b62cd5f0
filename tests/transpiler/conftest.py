"""Short programs, and an executor that saves most tests the start of a process."""

import pickle
from pathlib import Path

import pytest

from qcanon.transpiler import digest


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples" / "corpus"


@pytest.fixture
def inline():
    """Runs tasks in this process, last first, after the round trip that a cluster would make."""

    def inline(tasks):
        for position, task in reversed(list(enumerate(tasks))):
            yield position, pickle.loads(pickle.dumps(digest.run(pickle.loads(pickle.dumps(task)))))

    return inline


@pytest.fixture
def program(write):
    """Writes statements as a program on `q` and `c`."""

    def program(body, qubits=3):
        head = f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{qubits}];\ncreg c[{qubits}];\n'
        return write(f"{head}{body}\n")

    return program


@pytest.fixture
def rows_of(program, dedup_rows, inline):
    """The rows for the statements of an original and its mutants; by default, by TBE."""

    def rows_of(original, mutants, qubits=3, **options):
        first = None if original is None else program(original, qubits)
        options = {"method": "tbe", "executor": inline, **options}
        return dedup_rows([program(body, qubits) for body in mutants], original=first, **options)

    return rows_of
