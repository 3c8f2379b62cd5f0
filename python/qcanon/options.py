"""What "equivalent" is to mean, and how far to go for a verdict."""

from __future__ import annotations

import math
from enum import Enum
from typing import Any, NamedTuple

from qcanon import _core
from qcanon.errors import QcanonError

DEFAULT_TOLERANCE = 1e-8
# Far past any machine, and small enough that the core can count the bytes.
_MOST_MEMORY = 1 << 30
_MOST_JOBS = 4096


class Word(str, Enum):
    """An enum whose members equal, and print as, the words used in options and results."""

    def __str__(self) -> str:
        return str(self.value)


class Level(Word):
    """What two circuits must share. Each level implies those after it."""

    UNITARY = "unitary"
    """The operator, up to global phase. Distance: operator norm at the best phase."""
    STATE = "state"
    """The final state from |0…0⟩, up to global phase. Distance: 2-norm at the best phase."""
    OUTCOME = "outcome"
    """The distribution of the classical bits from |0…0⟩. Distance: total variation."""

    @property
    def meaning(self) -> str:
        """What equivalent circuits share, in plain words."""
        return {
            Level.UNITARY: "the same effect on every input state",
            Level.STATE: "the same final state from all zeros",
            Level.OUTCOME: "the same distribution of measured bits",
        }[self]


class Measurements(Word):
    """What becomes of a circuit's final measurements."""

    KEEP = "keep"
    """They stay as written."""
    IGNORE = "ignore"
    """They are dropped."""
    ALL = "all"
    """They are replaced by qubit i into bit i."""


class Method(Word):
    """How far to go for a verdict."""

    FULL = "full"
    """Hash, and decide what that leaves open."""
    HASH = "hash"
    """Only hash. Circuits whose hashes differ are `unknown`."""
    TBE = "tbe"
    """For `dedup` only: transpile, and compare the text. Its claims may be false."""


class Equivalence(NamedTuple):
    """What equivalent means: the arguments of `_core.Options`, in a form that can be pickled."""

    level: Level
    relabel: bool
    measurements: Measurements
    tolerance: float
    inputs: str | None = None
    """`basis` or `any`, perhaps with `:QUBITS`, or `states:` and labels with commas between.
    None is the level's own: all zeros, or at `unitary` every state."""
    observe: str | None = None
    """The qubits that take the place of the final measurements, as in `0-3,7`."""

    def stated(self) -> tuple[Any, ...]:
        """The fields as a checkpoint's key holds them. Format 1 has only the first four, so the
        others are there only if one of them was given."""
        return tuple(self[:4] if self.inputs is None and self.observe is None else self)

    def for_core(self) -> _core.Options:
        """The same, as the core takes it.

        Raises:
            QcanonError: If an option is out of range, or does not go with another.
        """
        return _core.Options(*self.stated())


def check_resources(budget: float, memory: int, jobs: int | None = None) -> None:
    """Refuses amounts of work, memory or threads that are out of range."""
    if not (math.isfinite(budget) and budget >= 0):
        raise QcanonError("option", f"the budget is {budget}; give a finite number, 0 or more")
    if not 1 <= memory <= _MOST_MEMORY:
        raise QcanonError("option", f"the memory is {memory} MiB; give 1 to {_MOST_MEMORY}")
    if jobs is not None and not 1 <= jobs <= _MOST_JOBS:
        raise QcanonError("option", f"the number of jobs is {jobs}; give 1 to {_MOST_JOBS}")
