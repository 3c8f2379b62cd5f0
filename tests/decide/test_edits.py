"""Mutants as lists of edits: their description, their own distances, and the memory limit."""

import math
from random import Random

import pytest

import oracle
from circuits import Gate, generic_angle, program, random_gates


def test_distant_edits_are_described_apart(dedup_texts):
    gates = random_gates(Random(0), 3, 60, generic_angle, ["rx", "crz"])
    mutant = [Gate("h", (), (0,)), *gates[:50], Gate("t", (), (2,)), *gates[50:]]
    (row,) = dedup_texts(program(3, gates), [program(3, mutant)])
    assert (row["operator"], row["position"]) == ("several", "0")
    assert row["edit"] == "add h q[0]; add t q[2]"


def test_members_of_a_hash_class_have_their_own_distances(dedup_texts):
    angles = [1.0, *(1 + 3e-9 + step * 1e-10 for step in range(8)), 1.5, 1.5 + 1e-10, 1.5 + 2e-10]
    texts = [program(1, f"ry({angle!r}) q[0]; t q[0]; reset q[0];", []) for angle in angles]
    texts = [text.replace("reset", "measure q[0] -> c[0]; reset") for text in texts]
    rows = dedup_texts(texts[0], texts[1:], level="outcome")
    assert len({row["hash"] for row in rows}) < len(rows) - 2
    for row, angle in zip(rows, angles[1:], strict=True):
        expected = math.sin((angle + 1) / 2) * math.sin((angle - 1) / 2)
        assert float(row["distance"]) == pytest.approx(expected, rel=0, abs=1e-14)


@pytest.mark.parametrize("level", oracle.LEVELS)
def test_mutants_that_do_not_fit_in_memory_are_read_again(write, dedup_rows, level):
    """Each of these unrelated circuits takes 100 KB, and two are one circuit in other words."""
    texts = [random_gates(Random(seed), 2, 2000, generic_angle, ["u3", "cx"]) for seed in range(12)]
    texts.append([Gate("x", (), (0,)), Gate("u3", (math.pi, 0, math.pi), (0,)), *texts[-1]])
    original, *mutants = (write(program(2, gates, range(2))) for gates in texts)
    roomy, tight = (
        dedup_rows(mutants, original=original, level=level, memory=memory) for memory in (256, 1)
    )
    assert [row["class"] for row in tight] == [*map(str, range(1, 12)), "11"]
    for a, b in zip(roomy, tight, strict=True):
        assert (a["verdict"], a["class"]) == (b["verdict"], b["class"])
        assert float(a["distance"]) == pytest.approx(float(b["distance"]))


def test_residues_that_do_not_fit_in_memory_are_peeled_again(write, dedup_rows):
    """Nothing peels off these unrelated circuits, so each leaves a residue of some 50 KB."""
    texts = [random_gates(Random(seed), 13, 500, generic_angle, ["u3", "cx"]) for seed in range(12)]
    texts.append([Gate("x", (), (0,)), Gate("u3", (math.pi, 0, math.pi), (0,)), *texts[-1]])
    original, *mutants = (write(program(13, gates)) for gates in texts)
    roomy, tight = (dedup_rows(mutants, original=original, memory=memory) for memory in (256, 1))
    assert [row["class"] for row in tight] == [*map(str, range(1, 12)), "11"]
    for a, b in zip(roomy, tight, strict=True):
        assert float(a["distance"]) == pytest.approx(float(b["distance"]), abs=1e-10)


def test_distant_edits_to_a_wide_entangled_circuit(compare_texts):
    """No simulator holds what lies between the two, and the window between them is all of it."""
    middle = random_gates(Random(1), 40, 1500, generic_angle, ["u3", "cx"])

    def verdict(first, last):
        edited = [Gate("rx", (first,), (0,)), *middle, Gate("rx", (last,), (1,))]
        texts = program(40, middle), program(40, edited)
        return compare_texts(*texts, level="unitary", budget=1e6).verdict

    assert verdict(4e-9, 8e-9) == "equivalent"
    assert verdict(0.5, 0.1) == "distinct"
