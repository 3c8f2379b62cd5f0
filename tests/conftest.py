"""Fixtures that take programs as text to qcanon's public API, through files."""

import csv
import io
import pickle
from itertools import count
from pathlib import Path

import pytest

import qcanon
from qcanon.transpiler import digest


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a new file and gives its path. Unnamed files sort as written."""
    numbers = count()

    def write(content, name=None):
        path = tmp_path / (name or f"{next(numbers):05}.qasm")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def hash_of(write):
    """`qcanon.hash` of a program's text."""
    return lambda text, **options: qcanon.hash(write(text), **options)


@pytest.fixture
def compare_texts(write):
    """`qcanon.compare` of two programs' texts."""
    return lambda first, second, **options: qcanon.compare(write(first), write(second), **options)


@pytest.fixture
def dedup_rows():
    """`qcanon.dedup`, as the rows of its results file."""

    def dedup_rows(corpus, **options):
        file = io.BytesIO()
        qcanon.dedup(corpus, **options).write(file)
        return list(csv.DictReader(io.StringIO(file.getvalue().decode(), newline="")))

    return dedup_rows


@pytest.fixture
def dedup_texts(write, dedup_rows):
    """The rows for the texts of an original and its mutants, in the order given."""
    return lambda original, mutants, **options: dedup_rows(
        [write(text) for text in mutants], original=write(original), **options
    )


@pytest.fixture
def examples():
    return Path(__file__).parents[1] / "examples" / "corpus"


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
