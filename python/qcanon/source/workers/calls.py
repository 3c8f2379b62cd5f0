"""A recorded call into the source, and why one may not be repeated."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import xxhash

from qcanon.source.sites import SiteKey
from qcanon.source.workers.patches import FunctionKey


class Obstacle(Enum):
    """Why the circuits of a gate call cannot be compared. Each value ends that sentence."""

    LOOSE = "it runs on import, in a generator, or in a function that is handed out"
    UNPICKLABLE = "its function's arguments or results cannot be pickled"
    STATEFUL = "its module keeps state"
    CONTROLLED = "a circuit is controlled or raised to a power, which shows its global phase"
    RANDOM = "its function draws random numbers"
    RUNS = "its function runs a circuit"
    CALLS_BACK = "its function calls back into the tests"
    NO_CIRCUIT = "no circuit leaves its function"
    HIDDEN = "its gate is in no circuit that leaves its function"
    VARIES = "its function gives something else when it is called again"


@dataclass
class Call:
    """One outermost call during which gates were added."""

    function: FunctionKey
    arguments: bytes
    """A pickle of the positional and the keyword arguments, as they were before."""
    output: bytes
    """A pickle of the result and the arguments, as they were afterwards."""
    sites: frozenset[SiteKey]
    seconds: float
    text: str
    """The call, for a person to read."""
    module: str
    literal: str | None
    """The call as code, if it is of a module's function, on literals, and returns a circuit."""
    obstacle: Obstacle | None

    @property
    def key(self) -> str:
        """The same for calls of one function on the same arguments."""
        path, _, name = self.function
        return xxhash.xxh3_128_hexdigest(repr((path, name, self.text)).encode() + self.arguments)


class Raised(NamedTuple):
    """An exception, as the result of a call."""

    kind: str
    message: str

    @classmethod
    def of(cls, error: BaseException) -> Raised:
        """What a test could assert of it."""
        return cls(type(error).__qualname__, str(error))
