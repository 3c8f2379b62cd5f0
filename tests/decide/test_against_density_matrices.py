"""Every kind of inputs, at each level, with and without observed qubits, against `density`.

`QCANON_SEEDS=FIRST:LAST` runs other seeds than the few that are kept here.
"""

import math
import os
from collections import Counter
from itertools import combinations
from random import Random

import pytest
from qiskit import qasm3

import density
import families
import qcanon
from circuits import Gate
from density import Question
from replay import bound, replay

TOLERANCE = 1e-8
SEEDS = range(*map(int, os.environ.get("QCANON_SEEDS", "0:2").split(":")))
INPUTS = ("zero", "basis", "basis:Q", "any", "any:Q", "file")
CASES = [
    (level, inputs, observes)
    for level in ("unitary", "state", "outcome")
    for inputs in (("any", "any:Q") if level == "unitary" else INPUTS)
    for observes in ("whole", "observed")
]
cases = pytest.mark.parametrize("case", CASES, ids="-".join)
kinds = pytest.mark.parametrize("draw", [families.static, families.dynamic])
seeds = pytest.mark.parametrize("seed", SEEDS)


@pytest.fixture
def ask(write):
    """Draws a question of one case, for the oracle and as qcanon's options."""

    def ask(rng, case, width):
        def some_qubits(most):
            return tuple(rng.sample(range(width), rng.randint(1, most)))

        level, inputs, observes = case
        kind, named = inputs.removesuffix(":Q"), None
        if inputs == "file":
            kind = "states"
            named = tuple("".join(rng.choices("0011+-rl", k=width)) for _ in range(3))
            inputs = write("\n".join(named), "inputs.txt")
        elif inputs.endswith(":Q"):
            named = some_qubits(width - 1)
            inputs = kind, named
        observe = some_qubits(width) if observes == "observed" else None
        options = {"level": level, "inputs": inputs, "observe": observe}
        if performs := rng.random() < 0.25:
            options["measurements"] = "perform"
        return Question(level, kind, named, observe, performs), options

    return ask


def text_of(circuit):
    return qasm3.dumps(circuit, disable_constants=True)


def check(verdict, distance, bounds):
    low, high = bounds
    assert high <= TOLERANCE or low > TOLERANCE, "the oracle cannot tell"
    assert verdict == ("distinct" if low > TOLERANCE else "equivalent")
    if distance is not None and not math.isnan(distance):
        # Circuits with one hash, which may be a quarter of the tolerance apart, share a distance.
        slack = TOLERANCE / 4
        assert low * (1 - 1e-5) - slack <= distance <= high * (1 + 1e-5) + slack


def check_pair(first, second, question, options, bounds):
    result = qcanon.compare(first, second, **options)
    check(result.verdict, result.distance, bounds)
    # A witness is a product state, and just over the tolerance the worst input may not be one.
    if question.kind != "any" or not TOLERANCE < bounds[0] < 2 * TOLERANCE:
        assert (result.witness is not None) == (result.verdict == "distinct")
    if result.witness:
        replay(result.witness, first, second, question, TOLERANCE)
    assert result.hash_a != result.hash_b or bounds[0] <= TOLERANCE


def check_merges(results, original, mutants, least_distance):
    """Equal hashes are equivalent, and so is each mutant to the one that is tested in its place."""
    for (i, first), (j, second) in combinations(enumerate(mutants), 2):
        if results.hash[i] == results.hash[j]:
            assert least_distance(first, second) <= TOLERANCE
    representatives = {0: original}
    for number, mutant in zip(results.classes, mutants, strict=True):
        assert least_distance(representatives.setdefault(number, mutant), mutant) <= TOLERANCE


def check_family(circuits, sources, question, options):
    original, *mutants = circuits
    results = qcanon.dedup(sources[1:], original=sources[0], jobs=1, **options)
    for row, mutant in enumerate(mutants):
        bounds = density.distance(original, mutant, question)
        check_pair(original, mutant, question, options, bounds)
        check(results.verdict[row], results.distance[row], bounds)
        assert (results.classes[row] == 0) == (results.verdict[row] == "equivalent")
    check_merges(results, original, mutants, lambda *pair: density.distance(*pair, question)[0])


@seeds
@kinds
@cases
def test_mutants(case, draw, seed, ask, write):
    name = f"{case} {seed}"
    circuits = families.family(name, draw, 8)
    sources = [write(text_of(circuit)) for circuit in circuits] if seed % 2 else circuits
    check_family(circuits, sources, *ask(Random(name), case, circuits[0].num_qubits))


def near_misses(rng, width, draw, question):
    """An original, and mutants with a rotation that is just too small, and just large enough.

    Tries rotations until it has one whose distance is proportional to its angle.
    """
    body, finals = families.original(rng, width, draw), families.readout(rng, width)
    original = families.build(width, body + finals)
    for _ in range(20):
        at, name, qubit = rng.randint(0, len(body)), rng.choice("xyz"), rng.randrange(width)

        def turned(angle, at=at, name=name, qubit=qubit):
            gate = Gate(f"r{name}", (angle,), (qubit,))
            return families.build(width, [*body[:at], gate, *body[at:], *finals])

        low, high = (end / 1e-7 for end in density.distance(original, turned(1e-7), question))
        if 0.02 < low <= high < 10:
            above = turned(1.4 * TOLERANCE / low)
            if density.distance(original, above, question)[0] > 1.1 * TOLERANCE:
                return [original, turned(0.7 * TOLERANCE / high), above]
    return near_misses(rng, width, draw, question)


@seeds
@kinds
@cases
def test_near_misses(case, draw, seed, ask):
    rng = Random(f"near {case} {seed}")
    width = rng.randint(2, 4)
    question, options = ask(rng, case, width)
    circuits = near_misses(rng, width, draw, question)
    below, above = (density.distance(circuits[0], mutant, question) for mutant in circuits[1:])
    assert below[1] < TOLERANCE < above[0]
    check_family(circuits, circuits, question, options)


def test_parameterised_mutants(ask, write):
    verdicts = Counter()
    for seed in SEEDS:
        for case in CASES:
            verdicts += check_parameterised(
                f"{case} {seed}", case, ask, write if seed % 2 else None
            )
    for way in ("compare", "dedup"):
        assert verdicts[way, "equivalent"] > verdicts[way, "distinct"] / 10
        total = sum(count for (one, _), count in verdicts.items() if one == way)
        assert verdicts[way, "unknown"] <= 0.02 * total


def check_parameterised(name, case, ask, write):
    """Counts the verdicts. Agreement at a few bindings is no proof, but a test needs none."""
    rng, verdicts = Random(name), Counter()
    original, *mutants = circuits = families.family(name, families.parameterised, 6)
    question, options = ask(rng, case, original.num_qubits)
    bindings = [{one.name: rng.uniform(-7, 7) for one in families.PARAMETERS} for _ in range(3)]

    def least_distance(*pair):
        pairs = ([bound(circuit, values) for circuit in pair] for values in bindings)
        return max(density.distance(*one, question)[0] for one in pairs)

    sources = [write(text_of(circuit)) for circuit in circuits] if write else circuits
    results = qcanon.dedup(sources[1:], original=sources[0], jobs=1, **options)
    for mutant, verdict in zip(mutants, results.verdict, strict=True):
        truth = "distinct" if least_distance(original, mutant) > TOLERANCE else "equivalent"
        result = qcanon.compare(original, mutant, **options)
        assert {verdict, result.verdict} <= {truth, "unknown"}, name
        if result.verdict == "distinct":
            replay(result.witness, original, mutant, question, TOLERANCE)
        verdicts.update([("compare", result.verdict), ("dedup", verdict)])
    check_merges(results, original, mutants, least_distance)
    return verdicts
