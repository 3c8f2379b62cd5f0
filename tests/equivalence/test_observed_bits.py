"""`--observe` with bits, and with a list for each circuit."""

import itertools
import math

import pytest
from qiskit import QuantumCircuit

import qcanon

ANGLES = (0.4, 1.1, 2.0)


def coins(order, *, is_dynamic=False):
    """Three biased coins. Coin k is on qubit `order[k]`, and is read into the bit after that."""
    circuit = QuantumCircuit(3, 4)
    for angle, qubit in zip(ANGLES, order, strict=True):
        circuit.ry(angle, qubit)
        circuit.measure(qubit, qubit + 1)
        if is_dynamic:
            circuit.z(qubit)
    return circuit


def distance(ours, theirs):
    def chance(numbers, values):
        ones = (math.sin(ANGLES[number] / 2) ** 2 for number in numbers)
        return math.prod(p if value else 1 - p for p, value in zip(ones, values, strict=True))

    outcomes = itertools.product((0, 1), repeat=len(ours))
    return sum(abs(chance(ours, values) - chance(theirs, values)) for values in outcomes) / 2


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize("kinds", list(itertools.product(["{0}", "c{1}"], repeat=4)))
def test_each_pairing_compares_the_coins_that_it_names(kinds, is_dynamic):
    order = (2, 0, 1)
    a, b = coins((0, 1, 2)), coins(order, is_dynamic=is_dynamic)
    for theirs in itertools.permutations(range(3), 2):
        wires = (2, 0, *(order[coin] for coin in theirs))
        names = [kind.format(wire, wire + 1) for kind, wire in zip(kinds, wires, strict=True)]
        result = qcanon.compare(a, b, level="outcome", observe=(names[:2], names[2:]))
        right = distance((2, 0), theirs)
        assert result.verdict == ("distinct" if right else "equivalent")
        assert result.lower - 1e-12 <= right <= result.upper + 1e-12


def test_bits_alone_are_compared_by_their_distribution_at_any_level():
    a, b = coins((0, 1, 2)), coins((0, 2, 1), is_dynamic=True)
    assert qcanon.compare(a, b, observe="c1").verdict == "equivalent"
    assert qcanon.compare(a, b, observe={"c2": "c3", "c3": "c2"}).verdict == "equivalent"
    result = qcanon.compare(a, b, observe="c2,c1")
    assert (result.verdict, result.observe, len(result.witness.outcome)) == ("distinct", "c1-2", 2)
    phased = QuantumCircuit(3, 4)
    phased.z(0)
    phased.compose(a, inplace=True)
    assert qcanon.compare(a, phased, observe="c1").verdict == "equivalent"
    assert qcanon.compare(a, phased, observe="c1", level="unitary").verdict == "distinct"


def test_a_hash_depends_on_the_observed_bits_alone():
    a, b = coins((0, 1, 2)), coins((0, 2, 1))
    assert qcanon.hash(a, observe="c1") == qcanon.hash(b, observe="c1")
    assert qcanon.hash(a, observe="c2") != qcanon.hash(b, observe="c2")
    assert qcanon.hash(a, observe="c2") != qcanon.hash(b, observe="c3")


def test_paired_qubits_are_compared_as_states():
    a, b = QuantumCircuit(1), QuantumCircuit(3)
    b.swap(0, 2)
    assert qcanon.compare(a, b, inputs="any:0", observe="0:2").verdict == "equivalent"
    b.s(2)
    assert qcanon.compare(a, b, inputs="any:0", observe="0:2").verdict == "distinct"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observe": "0:c2"}, "give --level outcome"),
        ({"observe": "0,c2"}, "give --level outcome"),
        ({"observe": "c1-2:c1"}, "names 2 for A and 1 for B"),
        ({"observe": "0,1:2,2"}, "twice"),
        ({"observe": "c4"}, "names bit 4 but A has 4 bits"),
        ({"observe": "c1:c9"}, "names bit 9 but B has 4 bits"),
        ({"observe": "0:3"}, "names qubit 3 but B has 3 qubits"),
        ({"observe": "c0"}, "writes none of the bits"),
        ({"observe": "c1", "measurements": "ignore"}, "leave out --measurements"),
        ({"observe": "0:1", "layout": "0-2"}, "give only A's list"),
        ({"observe": "1-c2"}, "and bits as in c0-2"),
    ],
)
def test_lists_that_do_not_fit_are_refused(options, message):
    with pytest.raises(qcanon.QcanonError, match=message):
        qcanon.compare(coins((0, 1, 2)), coins((0, 1, 2)), **options)


def test_only_compare_takes_two_lists():
    with pytest.raises(qcanon.QcanonError, match="only compare takes"):
        qcanon.hash(coins((0, 1, 2)), observe="c1:c2")
