"""Runs that transpile, from short programs."""

import pytest


@pytest.fixture
def rows_of(program, dedup_rows, inline):
    """The rows for the statements of an original and its mutants; by default, by TBE."""

    def rows_of(original, mutants, qubits=3, **options):
        first = None if original is None else program(original, qubits)
        options = {"method": "tbe", "executor": inline, **options}
        return dedup_rows([program(body, qubits) for body in mutants], original=first, **options)

    return rows_of
