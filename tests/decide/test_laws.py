"""Laws that verdicts obey whatever the truth is, so that a mistake shared with an oracle shows.

Each is tried on seeded groups of four small circuits that differ little. `QCANON_GROUPS=N` tries
more groups than the few that are kept here.
"""

import os
from functools import cache
from itertools import combinations, pairwise
from random import Random

import pytest
from qiskit import qasm3, qpy

import qcanon

WIDTH = 3
HEAD = f'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[{WIDTH}] q;\nbit[{WIDTH}] c;\n'
SEEDS = range(int(os.environ.get("QCANON_GROUPS", "60")))
GATES = ["h A;", "h A;", "z A;", "s A;", "t A;", "x A;", "cx A, B;", "cz A, B;", "swap A, B;"]
DYNAMIC = ["K = measure A;", "K = measure A;", "reset A;", "if (K) z A;", "if (K) x A;"]
IDLE = ["id A;", "h A; h A;", "if (K) id A;", "h B; cz A, B; h B; cx A, B;", "barrier A, B;"]
VARIANTS = [
    {},
    {},
    {"measurements": "perform"},
    {"measurements": "ignore"},
    {"observe": "1"},
    {"observe": "1", "measurements": "perform"},
    {"relabel": True},
]


def statement(rng, forms):
    a, b = rng.sample(range(WIDTH), 2)
    text = rng.choice(forms).replace("A", f"q[{a}]").replace("B", f"q[{b}]")
    return text.replace("K", f"c[{rng.randrange(WIDTH)}]")


class Group:
    """Four circuits, as tuples of statements, and options to compare them under."""

    def __init__(self, seed, folder):
        rng = self.rng = Random(seed)
        forms = GATES + DYNAMIC * (seed % 3)
        finals = [f"c[{q}] = measure q[{q}];" for q in rng.sample(range(WIDTH), rng.randint(1, 3))]
        self.circuits = [("h q[0];", *(statement(rng, forms) for _ in range(5)), *finals)]
        while len(self.circuits) < 4:
            parent = rng.choice(self.circuits)
            at, keeps = rng.randrange(len(parent) + 1), rng.random() < 0.7
            self.circuits.append((*parent[:at], statement(rng, forms), *parent[at + (not keeps) :]))
        self.pairs = list(combinations(self.circuits, 2))
        self.options = {"level": rng.choice(["unitary", "state", "outcome"])} | rng.choice(VARIANTS)
        if self.options["level"] != "unitary":
            self.options["inputs"] = rng.choice([None, None, "basis", "any:1"])
        self.file = cache(lambda circuit: self.write(folder, circuit))
        self.written = 0

    def write(self, folder, circuit):
        self.written += 1
        path = folder / f"{id(self)}_{self.written}.qasm"
        path.write_text(HEAD + "\n".join(circuit))
        return path

    def same(self, a, b, **options):
        """Whether two circuits are equivalent. None if there are no outcomes to compare."""
        a, b = (self.file(one) if isinstance(one, tuple) else one for one in (a, b))
        try:
            verdict = qcanon.compare(a, b, **options or self.options).verdict
        except qcanon.QcanonError as error:
            assert "measures nothing" in str(error)
            return None
        assert verdict != "unknown"
        return verdict == "equivalent"

    def agree(self, *answers):
        assert len(set(answers) - {None}) <= 1, (self.options, self.circuits)

    def weaker_and_weaker(self, *chain):
        for pair in self.pairs:
            for answers in pairwise(self.same(*pair, **options) for options in chain):
                assert answers != (True, False), (chain, pair)


@pytest.fixture
def groups(tmp_path):
    return [Group(seed, tmp_path) for seed in SEEDS]


def test_the_groups_have_both_verdicts(groups):
    answers = [group.same(*pair) for group in groups for pair in group.pairs]
    assert min(answers.count(True), answers.count(False)) > len(answers) / 8


def test_order_does_not_matter(groups):
    for group in groups:
        for a, b in group.pairs:
            group.agree(group.same(a, b), group.same(b, a))


def test_equivalent_circuits_agree_about_a_third(groups):
    for group in groups:
        for a, b in (pair for pair in group.pairs if group.same(*pair)):
            for c in group.circuits:
                group.agree(group.same(a, c), group.same(b, c))


def test_each_level_implies_the_next(groups):
    for group in groups:
        group.weaker_and_weaker(*({"level": level} for level in ("unitary", "state", "outcome")))


def test_fewer_inputs_show_no_more(groups):
    for group in groups:
        options = group.options | {"level": group.rng.choice(["state", "outcome"])}
        chain = ["any", group.rng.choice(["basis", "any:1"]), "basis:1", "zero"]
        group.weaker_and_weaker(*(options | {"inputs": inputs} for inputs in chain))


def test_fewer_observed_qubits_show_no_more(groups):
    for group in groups:
        level = group.options["level"]
        chain = ([] if level == "outcome" else [None]) + ["0-2", "1-2", "1"]
        group.weaker_and_weaker(*({"level": level, "observe": seen} for seen in chain))


def test_what_does_nothing_changes_no_verdict(groups):
    for group in groups:
        a, *others = group.circuits
        # What follows a measurement bears on whether it is final, unless all are carried out.
        measured = next(at for at, line in enumerate(a) if "measure" in line)
        anywhere = group.options.get("measurements") == "perform"
        at = group.rng.randint(0, len(a) if anywhere else measured)
        padded = (*a[:at], statement(group.rng, IDLE), *a[at:])
        group.agree(True, group.same(a, padded))
        for other in others:
            group.agree(group.same(a, other), group.same(padded, other))


def test_a_common_start_changes_no_verdict_on_operators(groups):
    for group in groups:
        start = tuple(statement(group.rng, GATES) for _ in range(3))
        for a, b in group.pairs:
            group.agree(*(group.same(s + a, s + b, level="unitary") for s in ((), start)))


def test_one_hash_means_equivalent(groups):
    for group in groups:
        for pair in group.pairs:
            if len({qcanon.hash(group.file(one), **group.options) for one in pair}) == 1:
                group.agree(True, group.same(*pair))


def test_classes_are_what_compare_says(groups):
    for group in groups:
        original, *mutants = dict.fromkeys(group.circuits)
        files = [group.file(one) for one in mutants]
        results = qcanon.dedup(files, original=group.file(original), jobs=1, **group.options)
        by_path = dict(zip(results.path, results.classes, strict=True))
        classes = {original: 0} | {one: by_path[str(group.file(one))] for one in mutants}
        for a, b in combinations(classes, 2):
            group.agree(classes[a] == classes[b], group.same(a, b))


def test_the_format_changes_no_verdict(groups):
    def forms(path):
        circuit = qasm3.load(path)
        with path.with_suffix(".qpy").open("wb") as file:
            qpy.dump(circuit, file)
        path.with_suffix(".qasm3").write_text(qasm3.dumps(circuit))
        return path, circuit, path.with_suffix(".qpy"), path.with_suffix(".qasm3")

    for group in groups[::3]:
        first, *others = (forms(group.file(one)) for one in group.circuits)
        for other in others:
            group.agree(*map(group.same, first, other))
