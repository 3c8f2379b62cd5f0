"""What each level and option counts as the same, each case beside a near miss."""

import re
from random import Random

import pytest
import xxhash

import oracle
import qcanon
from circuits import HEADER, program, random_gates

MIXED = "ry(0.3) q[0]; ry(0.9) q[1]; cx q[0],q[1]; rx(0.5) q[0];"

# The strongest level at which two bodies agree when both qubits are measured, or None.
PAIRS = [
    ("unitary", "h q[0]; z q[0]; h q[0];", "x q[0];"),
    ("unitary", "t q[0]; t q[0];", "s q[0];"),
    ("unitary", "t q[0];", "s q[0]; tdg q[0];"),
    ("unitary", "rz(0.3) q[0];", "p(0.3) q[0];"),
    ("unitary", "rx(0.1) q[0]; rx(0.2) q[0];", "rx(0.3) q[0];"),
    ("unitary", "rx(2*pi) q[0];", ""),
    ("unitary", "crx(2*pi) q[0],q[1];", "z q[0];"),
    ("unitary", "cp(0.3) q[0],q[1];", "cp(0.3) q[1],q[0];"),
    ("unitary", "cx q[0],q[1]; rz(0.3) q[1]; cx q[0],q[1];", "rzz(0.3) q[0],q[1];"),
    ("unitary", "cx q[0],q[1]; cx q[1],q[0]; cx q[0],q[1];", "swap q[0],q[1];"),
    ("unitary", "h q[0]; barrier q; id q[1];", "u2(0,pi) q[0];"),
    ("state", "crx(2*pi) q[0],q[1];", ""),
    ("state", "t q[0];" + MIXED, MIXED),
    ("state", "h q[1]; ch q[0],q[1];", "h q[1];"),
    ("state", "h q[0]; rx(0.7) q[0];", "h q[0];"),
    ("state", "h q[0]; cx q[0],q[1];", "h q[1]; cx q[1],q[0];"),
    ("state", "h q[0]; cx q[0],q[1]; rzz(0.7) q[0],q[1];", "h q[0]; cx q[0],q[1];"),
    ("outcome", MIXED + "t q[0];", MIXED),
    ("outcome", MIXED + "cp(0.3) q[0],q[1];", MIXED),
    ("outcome", "h q; crz(0.3) q[0],q[1];", "h q; cp(0.3) q[0],q[1];"),
    ("outcome", "h q[0];", "sx q[0];"),
    (None, MIXED + "t q[0]; h q[0];", MIXED + "h q[0];"),
    (None, "x q[0]; cx q[0],q[1];", "x q[0]; cx q[1],q[0];"),
    (None, "x q[0];", "x q[1];"),
    (None, "h q[0]; rz(1e-6) q[0]; sx q[0];", "h q[0]; sx q[0];"),
]


@pytest.mark.parametrize(("strongest", "first", "second"), PAIRS)
def test_strongest_level(hash_of, strongest, first, second):
    first, second = program(2, first, range(2)), program(2, second, range(2))
    expected = oracle.LEVELS[oracle.LEVELS.index(strongest) :] if strongest else ()
    for level in oracle.LEVELS:
        assert (oracle.distance(first, second, level) <= 1e-8) == (level in expected)
        assert (hash_of(first, level=level) == hash_of(second, level=level)) == (level in expected)


@pytest.mark.parametrize("level", oracle.LEVELS)
@pytest.mark.parametrize("measured", [[], [0], [1, 0]])
def test_measurements_option(hash_of, level, measured):
    def hashes(*texts, measurements):
        return {hash_of(text, level=level, measurements=measurements) for text in texts}

    whole, other = program(2, MIXED, [0, 1]), program(2, MIXED, measured)
    assert len(hashes(whole, other, measurements="keep")) == 2
    assert len(hashes(whole, other, measurements="all")) == 1
    assert len(hashes(whole, program(2, MIXED + "h q[1];", measured), measurements="all")) == 2
    if level != "outcome":
        assert len(hashes(whole, other, measurements="ignore")) == 1


def test_ignoring_measurements_keeps_those_in_mid_circuit(hash_of):
    texts = program(1, "h q[0]; measure q[0] -> c[0]; h q[0];"), program(1, "h q[0]; h q[0];")
    assert len({hash_of(text, measurements="ignore") for text in texts}) == 2


@pytest.mark.parametrize("level", oracle.LEVELS)
def test_a_bit_is_known_by_its_position_not_its_register(hash_of, level):
    split = HEADER + "qreg a[1]; qreg b[1]; creg m[1]; creg n[2]; h b[0]; measure b[0] -> n[{}];"
    whole = hash_of(program(2, "h q[1]; measure q[1] -> c[1];"), level=level)
    assert hash_of(split.format(0), level=level) == whole
    assert hash_of(split.format(1), level=level) != whole


def test_an_unwritten_bit_reads_zero(hash_of):
    texts = [program(2, "h q[0];", [0]), program(2, "h q[0];", [0, 1]), program(2, "h q;", [0, 1])]
    hashes = [hash_of(text, level="outcome") for text in texts]
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize("level", ["unitary", "state"])
def test_relabelling_is_off_unless_asked_for(hash_of, level):
    texts = program(2, "ry(1) q[0]; cx q[0],q[1];"), program(2, "ry(1) q[1]; cx q[1],q[0];")
    assert len({hash_of(text, level=level) for text in texts}) == 2
    assert len({hash_of(text, level=level, relabel=True) for text in texts}) == 1


@pytest.mark.parametrize("level", oracle.LEVELS)
def test_relabelling_leaves_bits_in_place(hash_of, level):
    texts = (
        program(2, "x q[0];", [0, 1]),
        program(2, "x q[1];", [1, 0]),
        program(2, "x q[1];", [0, 1]),
    )
    hashes = [hash_of(text, level=level, relabel=True) for text in texts]
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize("level", oracle.LEVELS)
@pytest.mark.parametrize(
    "node", ["measure q[0] -> c[2];", "reset q[0];", "if (c == 0) x q[0];", "o q[0];"]
)
def test_nothing_cancels_across_a_node_on_its_wire(hash_of, level, node):
    def hashed(body):
        return hash_of(program(3, "opaque o a; ry(1) q;" + body + "sx q;", [0, 1]), level=level)

    assert hashed(f"h q[0]; {node} h q[0];") != hashed(node)
    assert hashed(f"h q[1]; {node} h q[1];") == hashed(node)


@pytest.mark.parametrize("level", oracle.LEVELS)
def test_a_condition_stays_behind_the_measurement_that_it_reads(hash_of, level):
    measure, react = "measure q[0] -> c[0];", "if (c == 1) x q[1];"
    texts = [program(2, "h q[0];" + body, [0, 1]) for body in (measure + react, react + measure)]
    assert len({hash_of(text, level=level) for text in texts}) == 2


def test_the_hash_covers_the_options(hash_of):
    options = [{"level": level} for level in oracle.LEVELS]
    options += [{"relabel": True}, {"measurements": "ignore"}, {"tolerance": 1e-6}]
    assert len({hash_of(program(1, "", [0]), **choice) for choice in options}) == len(options)


@pytest.mark.parametrize("level", oracle.LEVELS)
@pytest.mark.parametrize(("width", "count"), [(1, 0), (3, 4), (5, 40), (40, 400)])
def test_the_hash_is_xxh3_of_the_canonical_bytes(write, level, width, count):
    path = write(program(width, random_gates(Random(6), width, count), range(width)))
    value = qcanon.hash(path, level=level)
    assert re.fullmatch("c1:[0-9a-f]{32}", value)
    assert value[3:] == xxhash.xxh3_128_hexdigest(qcanon.canonical_bytes(path, level=level))
