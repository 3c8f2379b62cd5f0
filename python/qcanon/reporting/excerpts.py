"""The small parts of a circuit in which a mutant differs from it.

The two lists of operations are merged as in a unified diff. Each run of changes then gets its
nearest neighbours on its own wires, and on the wires that those reach. An excerpt leaves out no
operation between its first and last on any wire that it shows, so it can be read as a circuit.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from qcanon import _core
from qcanon.options import Word

_NEIGHBOURS = 3
"""The operations shown on each side of a change."""
_MOST_CHANGED = 12
_MOST_WIRES = 10
_MOST_WIRES_FOR_NEIGHBOURS = 5
_MOST_EXCERPTS = 4
_AGREEMENT = 4
"""So many equal operations in a row end a run of changes."""
_REACH = 2000
"""How far to look for a neighbour."""


class Change(Word):
    """What an edit does to an operation, as the sign that a drawing puts above it."""

    KEPT = ""
    REMOVED = "−"
    ADDED = "+"


class Step(NamedTuple):
    """An operation of either circuit."""

    change: Change
    name: str
    qubits: Sequence[int]
    angles: Sequence[float]
    bits: Sequence[int]
    condition: tuple[Sequence[tuple[int, bool]], bool] | None


class Excerpt(NamedTuple):
    """A run of changes among its neighbours."""

    before: list[Step]
    changes: list[Step]
    """These begin and end with a change, and may have kept operations between."""
    after: list[Step]
    open_before: set[int]
    """The wires on which the circuit has earlier operations."""
    open_after: set[int]


def _steps(change: Change, ops: Iterable[_core._Op]) -> list[Step]:
    return [Step(change, *op) for op in ops]


def _wires(steps: Iterable[Step]) -> set[int]:
    return {qubit for step in steps for qubit in step.qubits}


def _rejoin(a: list[_core._Op], b: list[_core._Op], i: int, j: int) -> tuple[int, int] | None:
    """The nearest places after `i` and `j` from which the two agree again, or both end."""
    for changed in range(1, _MOST_CHANGED + 1):
        for removed in range(changed + 1):
            x, y = i + removed, j + changed - removed
            if x <= len(a) and y <= len(b) and a[x : x + _AGREEMENT] == b[y : y + _AGREEMENT]:
                return x, y
    return None


def _changes(a: list[_core._Op], b: list[_core._Op]) -> list[Step]:
    steps = []
    matcher = SequenceMatcher(None, list(map(repr, a)), list(map(repr, b)), autojunk=False)
    for tag, i, x, j, y in matcher.get_opcodes():
        if tag == "equal":
            steps += _steps(Change.KEPT, a[i:x])
        else:
            steps += _steps(Change.REMOVED, a[i:x]) + _steps(Change.ADDED, b[j:y])
    return steps


def _runs(a: list[_core._Op], b: list[_core._Op]) -> list[tuple[int, int, list[Step]]]:
    """Each run of changes with its start and end in `a`; none if they are too many to draw."""
    start, shorter = 0, min(len(a), len(b))
    while start < shorter and a[start] == b[start]:
        start += 1
    # Without their common end, a repeating circuit cannot be matched one period off.
    shared = 0
    while shared < shorter - start and a[-1 - shared] == b[-1 - shared]:
        shared += 1
    a, b = a[: len(a) - shared], b[: len(b) - shared]
    runs: list[tuple[int, int, list[Step]]] = []
    i = j = start
    while i < len(a) or j < len(b):
        if a[i : i + 1] == b[j : j + 1]:
            i, j = i + 1, j + 1
        elif len(runs) < _MOST_EXCERPTS and (ends := _rejoin(a, b, i, j)):
            runs.append((i, ends[0], _changes(a[i : ends[0]], b[j : ends[1]])))
            i, j = ends
        else:
            return []
    return runs


def _nearest(side: Sequence[Step], wires: set[int]) -> list[Step]:
    """The first few steps on these wires, up to one that also needs another wire."""
    found: list[Step] = []
    for step in side:
        if not wires.isdisjoint(step.qubits):
            found.append(step)
            if len(found) == _NEIGHBOURS or not wires.issuperset(step.qubits):
                break
    return found


def _neighbours(sides: Sequence[Sequence[Step]], wires: set[int]) -> list[list[Step]]:
    """The steps to show on each side. Wires are added for them while there is room."""
    most = max(_MOST_WIRES_FOR_NEIGHBOURS, len(wires))
    while True:
        found = [_nearest(side, wires) for side in sides]
        wider = (wires | _wires(steps) for steps in found)
        grown = next((one for one in wider if len(wires) < len(one) <= most), None)
        if grown is None:
            return [[step for step in steps if wires.issuperset(step.qubits)] for steps in found]
        wires = grown


def _beyond(side: Sequence[Step], shown: list[Step]) -> set[int]:
    taken = set(map(id, shown))
    return _wires(step for step in side if id(step) not in taken)


def excerpts(a: _core.Circuit, b: _core.Circuit) -> list[Excerpt]:
    """Where `b` differs from `a`. None are given if it does so nowhere, or too widely to draw."""
    ops = a.ops()
    runs = _runs(ops, b.ops())
    found = []
    for number, (start, end, changes) in enumerate(runs):
        wires = _wires(changes)
        if len(wires) > _MOST_WIRES or not all(step.qubits for step in changes):
            return []
        # Neighbours stop at the next run, which has an excerpt of its own.
        first = runs[number - 1][1] if number else 0
        last = runs[number + 1][0] if number + 1 < len(runs) else len(ops)
        earlier = _steps(Change.KEPT, reversed(ops[max(first, start - _REACH) : start]))
        later = _steps(Change.KEPT, ops[end : min(last, end + _REACH)])
        before, after = _neighbours((earlier, later), wires)
        shown = wires | _wires(before + after)
        open_before = shown if start > len(earlier) else _beyond(earlier, before)
        open_after = shown if end + len(later) < len(ops) else _beyond(later, after)
        found.append(Excerpt(before[::-1], changes, after, open_before, open_after))
    return found
