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
_MOST_LABELS_SHOWN = 4


class Word(str, Enum):
    """An enum whose members equal, and print as, the words used in options and results."""

    def __str__(self) -> str:
        return str(self.value)


class Level(Word):
    """What two circuits must share. Each level implies those after it."""

    UNITARY = "unitary"
    """The operator, up to global phase. Distance: operator norm at the best phase."""
    STATE = "state"
    """The final state from each input, up to global phase. Distance: 2-norm at the best phase."""
    OUTCOME = "outcome"
    """The distribution of the classical bits from each input. Distance: total variation."""

    @property
    def meaning(self) -> str:
        """What equivalent circuits share, in plain words."""
        return Scope().meaning(self)


class Measurements(Word):
    """What becomes of a circuit's final measurements."""

    KEEP = "keep"
    """They are taken off, and must be the same in both circuits. `outcome` carries them out."""
    IGNORE = "ignore"
    """They are dropped."""
    ALL = "all"
    """They are replaced by qubit i into bit i."""
    PERFORM = "perform"
    """They are carried out like any other measurement."""


class Method(Word):
    """How far to go for a verdict."""

    FULL = "full"
    """Hash, and decide what that leaves open."""
    HASH = "hash"
    """Only hash. Circuits whose hashes differ are `unknown`."""
    TBE = "tbe"
    """For `dedup` only: transpile, and compare the text. Its claims may be false."""


def _named(outputs: str) -> str:
    kinds = {"bit" if part.startswith("c") else "qubit" for part in outputs.split(",")}
    if len(kinds) > 1:
        return f"qubits and bits {outputs}"
    return f"{kinds.pop()}{'' if outputs.lstrip('c').isdecimal() else 's'} {outputs}"


class Scope(NamedTuple):
    """What tests feed in and what they look at: the last two fields of an `Equivalence`."""

    inputs: str | None = None
    observe: str | None = None

    def __str__(self) -> str:
        """The options, as an error names them."""
        words = [] if self.observe is None else [f"--observe {self.observe}"]
        if self.inputs is not None:
            is_long = len(self.labels) > _MOST_LABELS_SHOWN
            shown = ",".join(self.labels[:_MOST_LABELS_SHOWN])
            inputs = f"states:{shown},... ({len(self.labels):,} in all)" if is_long else self.inputs
            words.insert(0, f"--inputs {inputs}")
        return " ".join(words) or "neither --inputs nor --observe"

    @property
    def labels(self) -> list[str]:
        """The input states, if they were listed."""
        kind, _, labels = (self.inputs or "").partition(":")
        return labels.split(",") if kind == "states" else []

    @property
    def has_bits(self) -> bool:
        """Whether a bit is among what is observed."""
        return "c" in (self.observe or "")

    @property
    def has_only_bits(self) -> bool:
        """Whether bits are observed, and no qubit."""
        parts = (self.observe or "").replace(":", ",").split(",")
        return all(part.startswith("c") for part in parts)

    def starts(self, level: Level) -> str:
        """The inputs in plain words."""
        if labels := self.labels:
            listed = f"each of the {len(labels):,} listed inputs"
            return f"the input |{labels[0]}>" if len(labels) == 1 else listed
        if self.inputs is None:
            return "every input state" if level is Level.UNITARY else "all zeros"
        kind, _, qubits = self.inputs.partition(":")
        if not qubits:
            return "each basis state" if kind == "basis" else "every input state"
        states = "each basis state" if kind == "basis" else "every state"
        return f"{states} of {_named(qubits)}, with any others starting in 0"

    def observed(self) -> str:
        """The observed qubits and bits in plain words."""
        first, _, second = (self.observe or "").partition(":")
        if second:
            return f"{_named(first)} of A and {_named(second)} of B"
        return _named(self.observe) if self.observe else "all qubits"

    def final_state(self) -> str:
        """What `state` compares, in plain words."""
        return "final state" + (f" of {self.observed()}" if self.observe else "")

    def meaning(self, level: Level) -> str:
        """What circuits share that are equivalent at this level, in plain words."""
        if level is Level.OUTCOME:
            seen = f"outcomes on {self.observed()}" if self.observe else "measured bits"
            starts = f" from {self.starts(level)}" if any(self) else ""
            return f"the same distribution of {seen}{starts}"
        if level is Level.UNITARY and self.observe is None:
            return f"the same effect on {self.starts(level)}"
        return f"the same {self.final_state()} from {self.starts(level)}"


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
    """The qubits and bits that are looked at, as in `0-3,7,c2`, or two such lists, as `A:B`."""

    @property
    def scope(self) -> Scope:
        """The inputs and the observed qubits."""
        return Scope(self.inputs, self.observe)

    def stated(self) -> tuple[Any, ...]:
        """The fields as a checkpoint's key holds them. Format 1 has only the first four, so the
        others are there only if one of them was given."""
        return tuple(self if any(self.scope) else self[:4])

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
