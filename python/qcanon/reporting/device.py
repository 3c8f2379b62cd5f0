"""The mutants of a run that a noisy device cannot be relied on to show, as `suite` finds them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from qcanon import _core
from qcanon.errors import QcanonError
from qcanon.read.readers import read_foreign
from qcanon.read.sources import Source
from qcanon.reporting.rows import Rows
from qcanon.reporting.witnesses import find_pairs
from qcanon.suite.noise import Noise
from qcanon.suite.plans import DEFAULT_RISK, DEFAULT_SHOTS, Planner, Target


class OnDevice(NamedTuple):
    """Rows of the results. Those in neither set can be shown."""

    hidden: set[int]
    """The noise can hide their difference from every test that was tried, at any shots."""
    unjudged: set[int]
    """Their files were not found unchanged, or no test showed them even without noise."""


def on_device(rows: Rows, chosen: Iterable[int], original: Source | None, noise: Noise) -> OnDevice:
    """Judges the chosen rows, one program at a time.

    Raises:
        QcanonError: If the files of none are found.
    """
    found = OnDevice(set(), set(chosen))
    pairs, any_found = find_pairs(rows, sorted(found.unjudged), original), not found.unjudged
    for _, group in groupby(pairs, lambda one: (id(one[1].a), one[1].equivalence)):
        family, any_found = dict(group), True
        a, _, equivalence = next(iter(family.values()))
        mutants = [(str(row), pair.b) for row, pair in family.items()]
        corpus = _core.Corpus(mutants, ("original", a), read_foreign)
        limits = _core.DEFAULT_BUDGET, _core.DEFAULT_MEMORY
        planner = Planner(equivalence, DEFAULT_SHOTS, DEFAULT_RISK, *limits, noise=noise)
        targets = [Target(number, [name]) for number, (name, _) in enumerate(mutants)]
        plan = planner.plan(corpus, 0, "", targets, 1)
        found.hidden.update(map(int, plan.hidden))
        found.unjudged.difference_update(map(int, [*plan.killed, *plan.shots_needed, *plan.hidden]))
    if not any_found:
        message = "its circuits were not found unchanged, and --noise needs them; run dedup again"
        raise QcanonError("option", message, rows.table.path)
    return found
