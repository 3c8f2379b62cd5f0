"""The density-matrix oracle itself, against distances that can be worked out on paper."""

import math

import pytest

from circuits import Gate
from density import Question, distance
from families import build

H, X, Z = (Gate(name, (), (0,)) for name in "hxz")
CX, CZ = Gate("cx", (), (0, 1)), Gate("cz", (), (0, 1))
MEASURE = ("measure", 0, 0)
COPY = ("if", ("bit", 0, 0, 1), [Gate("x", (), (1,))], [])


@pytest.mark.parametrize(
    ("first", "second", "question", "expected"),
    [
        ([], [CX], Question("state", "zero"), 0),
        ([], [CX], Question("state", "basis"), math.sqrt(2)),
        ([], [CX], Question("state", "basis", (1,)), 0),
        ([], [CX], Question("state", "basis", None, (0,)), 0),
        ([], [CX], Question("state", "any", (0,), (0,)), 0.5),
        ([], [CX], Question("outcome", "any", None, (1,)), 1),
        ([], [CZ], Question("state", "basis"), 0),
        ([], [CZ], Question("state", "states", ("00", "++")), 1),
        ([], [Gate("rz", (0.2,), (0,))], Question("unitary", "any"), 2 * math.sin(0.05)),
        ([H, MEASURE], [MEASURE], Question("outcome", "zero"), 0.5),
        ([MEASURE], [("measure", 1, 0)], Question("state", "zero"), math.inf),
        ([H, MEASURE, COPY], [H, CX, MEASURE], Question("unitary", "any"), math.inf),
        ([H, MEASURE, COPY], [H, CX, MEASURE], Question("unitary", "any", performs=True), 0),
        ([H, ("reset", 0)], [H], Question("state", "zero"), math.sqrt(0.5)),
        ([X, MEASURE, ("while", 0, [H, MEASURE])], [], Question("state", "zero"), 0),
    ],
)
def test_known_distances(first, second, question, expected):
    bounds = distance(build(2, first), build(2, second), question)
    assert bounds == pytest.approx((expected, expected), abs=1e-9)
