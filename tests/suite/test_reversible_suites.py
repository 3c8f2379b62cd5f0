"""On Boolean circuits, a suite kills all that can be killed and is as small as any."""

from itertools import combinations
from random import Random

import numpy as np
import pytest

import qcanon
from circuits import edited, program, random_gates

BOOLEAN = ("x", "cx", "ccx", "ccx", "c3x", "c4x", "cswap", "swap")


def outputs(gates, inputs, seen):
    """The output for each basis input, as numbers."""
    values = np.arange(2**inputs)
    for name, _, qubits in gates:
        count = 2 if name.endswith("swap") else 1
        controls, targets = qubits[:-count], qubits[-count:]
        mask = sum(1 << qubit for qubit in controls)
        flips = values & mask == mask
        if count == 2:
            flips &= (values >> targets[0] ^ values >> targets[1]) & 1 == 1
        values = values ^ flips * sum(1 << qubit for qubit in targets)
    return values & sum(1 << qubit for qubit in seen)


def can_cover(killers, room):
    """Whether so many inputs kill all. Some input that kills the first mutant must be chosen."""
    if not killers or not room:
        return not killers
    first = min(killers, key=len)
    rests = {frozenset(one for one in killers if chosen not in one) for chosen in first}
    return any(can_cover(rest, room - 1) for rest in rests)


@pytest.mark.parametrize("level", ["outcome", "state"])
@pytest.mark.parametrize(
    ("inputs", "width", "mutants"), [(3, 3, 40), (4, 6, 60), (6, 6, 60), (8, 40, 60), (10, 11, 30)]
)
def test_as_small_as_brute_force_finds(write, level, inputs, width, mutants):
    rng = Random(inputs)
    used = min(width, inputs + 2)
    gates = random_gates(rng, used, 14, names=BOOLEAN)
    family = [edited(rng, gates, used, names=BOOLEAN) for _ in range(mutants)]
    seen = range(1, used) if level == "outcome" else range(used)
    paths = [write(program(width, one, seen)) for one in family]
    original = write(program(width, gates, seen))

    suite = qcanon.suite(paths, original=original, level=level, inputs=f"basis:0-{inputs - 1}")

    right = outputs(gates, inputs, seen)
    killers = {
        path.stem: frozenset(np.flatnonzero(outputs(one, inputs, seen) != right).tolist())
        for path, one in zip(paths, family, strict=True)
    }
    killers = {name: some for name, some in killers.items() if some}
    (found,) = suite.programs
    assert found.killed == set(killers) and not found.unkilled
    for test in found.tests:
        assert test.shots == 1
        assert set(test.kills) == {name for name in killers if int(test.input, 2) in killers[name]}
    assert found.smallest and found.has_fewest_shots
    assert not can_cover(frozenset(killers.values()), len(found.tests) - 1)

    dominating = [killers[name] for name in found.dominators]
    assert all(any(one <= some for one in dominating) for some in killers.values())
    assert not any(a <= b or b <= a for a, b in combinations(dominating, 2))


def test_a_fault_on_one_input_in_a_million_gets_its_witness(write):
    """The original computes an AND of 20 inputs, three of them negated. The mutant stops short."""
    lines = ["x q[1];", "x q[6];", "x q[11];"]
    for k in range(6):
        controls = ",".join(f"q[{4 * k + at}]" for at in range(4))
        lines.append(f"c4x {controls},q[{20 + k}];")
    original = write(program(27, "\n".join([*lines, "ccx q[24],q[25],q[26];"]), [26]))
    mutant = write(program(27, "\n".join(lines), [26]))

    suite = qcanon.suite(mutant, original=original, level="outcome", inputs="basis:0-19")

    (found,) = suite.programs
    assert [test.input for test in found.tests] == [f"{2**20 - 1 - 2 - 64 - 2048:027b}"]
    assert found.smallest and not found.tried_all
