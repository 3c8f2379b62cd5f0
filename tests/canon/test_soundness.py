"""Equal hashes mean a distance within the tolerance."""

import math
from random import Random

import pytest

import oracle
from circuits import (
    Gate,
    dynamic_family,
    edited,
    generic_angle,
    mixed_angle,
    program,
    random_gates,
    renamed,
    special_angle,
)

every_level = pytest.mark.parametrize("level", oracle.LEVELS)


def checked_merges(hashes, texts, level, tolerance=1e-8):
    """Holds each text to the first with its hash, and counts the different texts so merged."""
    first, merges = {}, 0
    for value, text in zip(hashes, texts, strict=True):
        other = first.setdefault(value, text)
        if other != text:
            assert oracle.distance(other, text, level) <= tolerance, f"{other}\n{text}"
            merges += 1
    return merges


def family(rng, width, angle):
    gates = random_gates(rng, width, rng.randint(1, 10), angle)
    return [gates] + [edited(rng, gates, width, rng.randint(1, 2), angle) for _ in range(40)]


@every_level
@pytest.mark.parametrize("angle", [generic_angle, special_angle, mixed_angle])
def test_mutants_over_the_whole_library(hash_of, level, angle):
    merges = 0
    for seed in range(20):
        rng, width = Random(seed), 1 + seed % 5
        measured = rng.sample(range(width), rng.randint(1, width))
        texts = [program(width, gates, measured) for gates in family(rng, width, angle)]
        merges += checked_merges([hash_of(text, level=level) for text in texts], texts, level)
    assert merges >= 30


@every_level
@pytest.mark.parametrize("width", [31, 32, 33, 64, 65, 130])
def test_mutants_on_a_few_qubits_of_a_wide_circuit(hash_of, level, width):
    """The other qubits hold a fixed circuit, which as a tensor factor changes no distance."""
    merges = 0
    for seed in range(5):
        rng = Random(f"{width} {seed}")
        places = [width - 1, *rng.sample(range(width - 1), width - 1)]
        rest = renamed(random_gates(rng, width - 5, 20), places[5:])
        members = family(rng, 5, mixed_angle)
        wide = [program(width, rest + renamed(gates, places), places) for gates in members]
        narrow = [program(5, gates, range(5)) for gates in members]
        merges += checked_merges([hash_of(text, level=level) for text in wide], narrow, level)
    assert merges >= 5


@every_level
def test_short_clifford_and_t_words(hash_of, level):
    """Such short words collide often, and T gates sit on the tie between two Cliffords."""
    rng, names = Random(1), ("h", "s", "t", "tdg", "x", "sx", "cx", "ch", "csx", "swap")
    words = [random_gates(rng, 2, rng.randint(1, 5), names=names) for _ in range(600)]
    texts = [program(2, word, range(2)) for word in words]
    assert checked_merges([hash_of(text, level=level) for text in texts], texts, level) >= 50


def test_dynamic_circuits(hash_of):
    merges = 0
    for seed in range(25):
        texts = dynamic_family(Random(seed), 3, 25)
        for level in oracle.LEVELS:
            hashes = [hash_of(text, level=level) for text in texts]
            merges += checked_merges(hashes, texts, "outcome")
    assert merges >= 100


@every_level
@pytest.mark.parametrize("tolerance", [1e-12, 1e-8, 1e-4, 1e-1])
def test_angle_just_past_the_tolerance(hash_of, level, tolerance):
    rng = Random(2)
    for angle in [k * math.pi / 4 for k in range(8)] + [generic_angle(rng) for _ in range(20)]:
        # The second rotation brings the qubit to the equator, where outcomes are most sensitive.
        texts = [
            program(1, f"ry({angle + shift!r}) q[0]; ry({math.pi / 2 - angle!r}) q[0];", [0])
            for shift in (0, 2.1 * tolerance, -2.1 * tolerance)
        ]
        assert min(oracle.distance(texts[0], text, level) for text in texts[1:]) > tolerance
        assert len({hash_of(text, level=level, tolerance=tolerance) for text in texts}) == 3


@every_level
@pytest.mark.parametrize(("count", "step"), [(30, 1e-9), (3000, 1e-11), (300_000, 1e-13)])
def test_negligible_angles_that_add_up(hash_of, level, count, step):
    """Together they turn the qubit by 3e-8, a distance of 1.5e-8 at each level."""
    drift = f"ry({step}) q[0];\n" * count
    assert hash_of(program(1, "h q[0];" + drift, [0]), level=level) != hash_of(
        program(1, "h q[0];", [0]), level=level
    )


def test_small_shifts_of_many_angles_that_add_up(hash_of):
    """Each of 400 rotations on its own qubit moves by 1e-10, and the operator by 2e-8."""
    layers = [[Gate("rx", (0.3 + shift,), (k,)) for k in range(400)] for shift in (0, 1e-10)]
    assert len({hash_of(program(400, gates), level="unitary") for gates in layers}) == 2


@pytest.mark.parametrize("name", ["rx", "p", "crx", "cp", "rzz"])
@pytest.mark.parametrize("angle", [1e3, -1e6, 1e9 + 0.5, 2.0**53, 1e22, 1e300])
def test_huge_angles_are_reduced_exactly(hash_of, name, angle):
    exact = 2 * math.atan2(math.sin(angle / 2), math.cos(angle / 2))
    naive = math.fmod(angle, 2 * math.tau)
    qubits = (0,) if name in ("rx", "p") else (0, 1)
    texts = [program(2, [Gate(name, (value,), qubits)]) for value in (angle, exact, naive)]
    hashes = [hash_of(text, level="unitary") for text in texts]
    assert hashes[0] == hashes[1]
    assert hashes[0] != hashes[2] or oracle.distance(texts[0], texts[2], "unitary") <= 1e-8
