"""Verdicts, distances and classes of `--method full` against the oracle."""

import math
from itertools import combinations
from random import Random

import pytest
from qiskit.synthesis import OneQubitEulerDecomposer

import oracle
from circuits import (
    CLIFFORD,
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

TOLERANCE = 1e-8
every_level = pytest.mark.parametrize("level", oracle.LEVELS)


def check_verdicts(rows, texts, level):
    """Holds each row to the distance of its mutant from `texts[0]`."""
    original, *mutants = texts
    for row, mutant in zip(rows, mutants, strict=True):
        distance = oracle.distance(original, mutant, level)
        context = f"{row}\n{original}\n{mutant}"
        assert row["verdict"] == ("equivalent" if distance <= TOLERANCE else "distinct"), context
        assert (row["class"] == "0") == (distance <= TOLERANCE), context
        if row["distance"] or (distance > TOLERANCE and level != "outcome"):
            assert float(row["distance"]) == pytest.approx(distance, 1e-5, TOLERANCE / 4), context


def check_classes(rows, texts, level, complete=True):
    """A class holds only equivalent mutants and, if `complete`, all of them."""
    for (row, text), (other_row, other) in combinations(zip(rows, texts[1:], strict=True), 2):
        merged = row["class"] == other_row["class"]
        if merged or complete:
            assert merged == (oracle.distance(text, other, level) <= TOLERANCE), f"{text}\n{other}"


@every_level
@pytest.mark.parametrize("edits", [1, 2, 3])
@pytest.mark.parametrize("angle", [generic_angle, special_angle])
def test_edits_over_the_whole_library(dedup_texts, level, edits, angle):
    for seed in range(10):
        rng, width = Random(f"{edits} {seed}"), 1 + seed % 5
        gates = random_gates(rng, width, rng.randint(1, 14), angle)
        family = [gates] + [edited(rng, gates, width, edits, angle) for _ in range(20)]
        texts = [program(width, member, range(width)) for member in family]
        rows = dedup_texts(texts[0], texts[1:], level=level, method="full")
        check_verdicts(rows, texts, level)
        check_classes(rows, texts, level, complete=width <= 4 or level != "unitary")


@pytest.mark.parametrize("edits", [1, 3])
def test_outcomes_of_some_qubits(dedup_texts, edits):
    for seed in range(15):
        rng = Random(seed)
        measured, gates = rng.sample(range(6), rng.randint(1, 4)), random_gates(rng, 6, 20)
        family = [gates] + [edited(rng, gates, 6, edits) for _ in range(20)]
        texts = [program(6, member, measured) for member in family]
        texts.append(program(6, gates, rng.sample(range(6), 3)))
        rows = dedup_texts(texts[0], texts[1:], level="outcome", method="full")
        check_verdicts(rows, texts, "outcome")
        check_classes(rows, texts, "outcome")


def test_dynamic_circuits_at_outcome(dedup_texts):
    for seed in range(20):
        texts = dynamic_family(Random(seed), 3, 15)
        rows = dedup_texts(texts[0], texts[1:], level="outcome", method="full")
        check_verdicts(rows, texts, "outcome")
        check_classes(rows, texts, "outcome", complete=False)


@every_level
def test_mutants_with_different_hashes_are_merged(dedup_texts, level):
    """One rotation written with two sets of Euler angles, which no reordering relates."""
    written = "rz(0.3) q[0]; rx(0.8) q[0]; rz(0.5) q[0];"
    theta, phi, lam = OneQubitEulerDecomposer("XZX").angles(
        oracle.operator(oracle.load(program(1, written)), 1)
    )
    spellings = [written, f"rx({lam}) q[0]; rz({theta}) q[0]; rx({phi}) q[0];"]
    start = "ry(1) q; cx q[0],q[1]; rx(2) q;"
    texts = [program(2, start + edit + "ch q[1],q[0];", range(2)) for edit in ["", *spellings]]
    first, second = rows = dedup_texts(texts[0], texts[1:], level=level, method="full")
    assert first["hash"] != second["hash"]
    assert first["class"] == second["class"] != "0"
    check_classes(rows, texts, level)


@every_level
@pytest.mark.parametrize("tolerance", [1e-11, 1e-8, 1e-4])
def test_either_side_of_the_tolerance_and_no_chains(dedup_texts, level, tolerance):
    """Neighbours are 0.3 of the tolerance apart, so a chain of them would join all."""
    angles = [math.pi / 2 + step * 0.6 * tolerance for step in range(16)]
    texts = [program(2, f"ry({angle!r}) q[0]; cx q[0],q[1];", range(2)) for angle in angles]
    rows = dedup_texts(texts[0], texts[1:], level=level, method="full", tolerance=tolerance)
    assert [row["verdict"] for row in rows] == ["equivalent"] * 3 + ["distinct"] * 12
    representatives = {"0": texts[0]}
    for row, text in zip(rows, texts[1:], strict=True):
        representative = representatives.setdefault(row["class"], text)
        assert oracle.distance(representative, text, level) <= tolerance


def clifford_tail(rng, width):
    """Entangles every cut far beyond a matrix-product state."""
    return random_gates(rng, width, 25 * width, names=CLIFFORD)


def low_bond_tail(rng, width):
    """Two layers of generic rotations and a ladder, which no tableau can follow."""
    gates = []
    for _ in range(2):
        gates += [Gate("ry", (generic_angle(rng),), (qubit,)) for qubit in range(width)]
        gates += [Gate("cx", (), (qubit, qubit + 1)) for qubit in range(width - 1)]
    return gates


@pytest.mark.parametrize("level", ["unitary", "state"])
@pytest.mark.parametrize("width", [30, 40, 70])
@pytest.mark.parametrize("clifford", [True, False], ids=["clifford", "low_bond"])
def test_wide_circuits(dedup_texts, level, width, clifford):
    """Edits on five qubits, with gates on the others before them and on all after.

    Neither changes a distance at these levels, so the oracle needs only the five.
    """
    rng, tail = Random(width), clifford_tail if clifford else low_bond_tail
    core = random_gates(rng, 5, 20, names=CLIFFORD) if clifford else random_gates(rng, 5, 12)
    family = [core] + [edited(rng, core, 5, 1, mixed_angle) for _ in range(30)]
    before, after = tail(rng, width - 5), tail(rng, width)
    places = range(width - 5, width)
    wide = [program(width, before + renamed(gates, places) + after) for gates in family]
    rows = dedup_texts(wide[0], wide[1:], level=level, method="full")
    narrow = [program(5, gates) for gates in family]
    check_verdicts(rows, narrow, level)
    check_classes(rows, narrow, level, complete=False)


@pytest.mark.parametrize("width", [30, 70])
@pytest.mark.parametrize("angle", [math.pi / 2, 0.7], ids=["clifford", "low_bond"])
def test_edits_to_a_wide_entangled_state(dedup_texts, width, angle):
    """On a|0…0⟩ + b|1…1⟩, an edit to five qubits acts as it does with six in all."""
    rng = Random(width)
    edits = [[], *(random_gates(rng, 5, 1) for _ in range(40))]
    edits += [[Gate("rzz", (0.4,), (0, 4))], [Gate("cswap", (), (1, 2, 3))]]

    def texts(size, places):
        cat = [Gate("ry", (angle,), (0,))] + [Gate("cx", (), (k, k + 1)) for k in range(size - 1)]
        return [program(size, cat + renamed(edit, places)) for edit in edits]

    wide = texts(width, rng.sample(range(width), 5))
    rows = dedup_texts(wide[0], wide[1:], level="state", method="full")
    check_verdicts(rows, texts(6, range(5)), "state")


@every_level
def test_rows_do_not_depend_on_jobs(write, dedup_rows, level):
    rng = Random(0)
    gates = random_gates(rng, 6, 25)
    original = write(program(6, gates, range(6)))
    mutants = [write(program(6, edited(rng, gates, 6, 1 + k % 2), range(6))) for k in range(120)]
    tables = [
        dedup_rows(mutants, original=original, level=level, method="full", jobs=jobs)
        for jobs in (1, 2, 5)
    ]
    assert tables[0] == tables[1] == tables[2]
