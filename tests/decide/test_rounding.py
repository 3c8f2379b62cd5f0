"""Verdicts at the least tolerance on flat states, where the roundings in a long sum line up."""

import math

import pytest

from circuits import program

WIDTH = 19
# Two layers, so that the tableau gives up and every amplitude has to be summed.
FLAT = "".join(f"h q[{k}]; t q[{k}]; rz(0.3) q[{k}];" for k in range(1, WIDTH))


@pytest.mark.parametrize("dynamic", ["", f"reset q[{WIDTH}];"], ids=["static", "dynamic"])
@pytest.mark.parametrize(("shift", "verdict"), [(0, "equivalent"), (4e-12, "distinct")])
def test_one_qubit_of_many_is_measured(compare_texts, dynamic, shift, verdict):
    first = program(WIDTH + 1, f"{dynamic} ry(1.1) q[0]; {FLAT}", [0])
    second = program(WIDTH + 1, f"ry({1.1 + shift!r}) q[0]; t q[0]; rx(0.2) q[1];", [0])
    result = compare_texts(first, second, level="outcome", tolerance=1e-12)
    assert result.verdict == verdict
    if verdict == "distinct":
        assert result.distance == pytest.approx(math.sin(1.1) * shift / 2, abs=2e-14)


def test_a_witness_among_millions_of_equally_likely_outcomes(compare_texts):
    coins = "".join(f"h q[{k}];" for k in range(22))
    for last in range(3, 22):
        parity = "".join(f"cx q[{k}],q[22];" for k in (0, 1, 2, last))
        texts = (program(23, body, range(23)) for body in (coins, coins + parity))
        witness = compare_texts(*texts, level="outcome").witness
        bits = [int(bit) for bit in reversed(witness.outcome)]
        expected = [bits[22] == 0, bits[22] == (sum(bits[:3]) + bits[last]) % 2]
        assert expected[0] != expected[1]
        assert [witness.probability_a, witness.probability_b] == [one / 2**22 for one in expected]
