"""The rule for old pieces, at the edge of each of its conditions."""

import pytest

from qcanon import Level, Measurements
from qcanon.execution.revisions import REVISION, is_suspect
from qcanon.options import Equivalence


def row(proof="simulation", distance="", hash="a", number="1", qubits="2"):
    return {"proof": proof, "distance": distance, "hash": hash, "class": number, "qubits": qubits}


@pytest.mark.parametrize(
    ("rows", "level", "tolerance", "suspect"),
    [
        ([row("window", "1")], "state", 9e-10, True),
        ([row("window", "1")], "state", 1e-9, False),
        ([row("hash"), row("", hash="b", number="2")], "state", 1e-12, False),
        ([row(""), row("", hash="b")], "state", 1e-12, True),
        ([row(distance="1.02e-8", qubits="20")], "state", 1e-8, True),
        ([row(distance="0.98e-8", qubits="20")], "state", 1e-8, True),
        ([row(distance="1.03e-8", qubits="20")], "state", 1e-8, False),
        ([row(distance="1e-6", qubits="5000")], "state", 1e-8, False),
        ([row(distance="2e-3")] * 2, "state", 1e-8, True),
        ([row(distance="3e-3")] * 2, "state", 1e-8, False),
        ([row(distance="2e-3"), row(distance="2e-3", hash="b")], "state", 1e-8, False),
        ([row("window", "2e-3")] * 2, "state", 1e-8, False),
        ([row("window", "2e-3")] * 2, "unitary", 1e-8, True),
        ([row("hash")] * 2, "unitary", 1e-8, False),
    ],
)
def test_suspect_rows(rows, level, tolerance, suspect):
    equivalence = Equivalence(Level(level), False, Measurements.KEEP, tolerance)
    assert is_suspect(0, rows, equivalence) == suspect
    assert not is_suspect(REVISION, rows, equivalence)
