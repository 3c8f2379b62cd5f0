"""Fixtures that take programs as text to qcanon's public API, through files."""

import csv
import io
from itertools import count

import pytest

import qcanon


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
